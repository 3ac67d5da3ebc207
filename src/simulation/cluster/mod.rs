//! Real front ends and workers over a simulated JetStream, through kills, pauses, cut connections, and
//! requests that are lost, late or never acknowledged.
//!
//! `SEEDS=17..18 cargo test simulation::cluster` repeats one run.

mod jetstream;
mod members;
mod network;
mod scheduler;
mod verdict;
mod world;

use super::{catch_failure, seeds};
use verdict::Summary;
use world::World;

/// How many steps of a run have clients and faults.
const STEPS: usize = 40;
const QUICK_SEEDS: u64 = 12;

fn run(seed: u64) -> Summary {
    let result = catch_failure(seed, || {
        let mut world = World::new(seed);
        world.run_with_faults(STEPS);
        world.recover();
        verdict::check(&world)
    });
    result.unwrap_or_else(|cause| panic!("seed {seed}: {cause}"))
}

#[test]
fn every_acknowledged_event_fires_once_whatever_fails() {
    let mut runs = 0;
    let mut firings = 0;
    let mut claims = 0;
    let mut snapshots = 0;
    let mut lost_leases = 0;
    for seed in seeds(QUICK_SEEDS) {
        let summary = run(seed);
        runs += 1;
        firings += summary.firings.len();
        claims += summary.claims;
        snapshots += summary.snapshots;
        lost_leases += summary.lost_leases;
    }
    println!(
        "{runs} runs, {firings} firings, {claims} claims, {snapshots} snapshots, {lost_leases} lost leases"
    );
    let is_varied =
        firings > 30 * runs && claims > 4 * runs && snapshots > runs && lost_leases > runs;
    assert!(runs < QUICK_SEEDS as usize || is_varied, "the runs are too tame");
}

#[test]
fn a_run_repeats_from_its_seed() {
    for seed in 0..3 {
        assert_eq!(run(seed), run(seed), "seed {seed}");
    }
}
