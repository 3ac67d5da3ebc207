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

use std::sync::Arc;
use std::time::Duration;

use super::{catch_failure, run_on_all_cores, seeds};
use crate::cluster::{ClusterError, PartitionLog};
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
    let summaries = run_on_all_cores(seeds(QUICK_SEEDS), run);
    let sum = |count: fn(&Summary) -> usize| summaries.iter().map(count).sum::<usize>();
    let runs = summaries.len();
    let firings = sum(|summary| summary.firings);
    let claims = sum(|summary| summary.claims);
    let snapshots = sum(|summary| summary.snapshots);
    let lost_leases = sum(|summary| summary.lost_leases);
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

#[test]
fn a_reader_that_meets_the_hole_of_an_unfinished_trim_starts_again() {
    let world = World::new(0);
    let process = world.scheduler.process(0);
    let cluster = Arc::new(world.setup.cluster(&process, &world.network.connect()));
    let limits = world.setup.limits.clone();
    let mut reader = process.runtime().start(async move {
        let (mut log, _state) = PartitionLog::replay(cluster, 0, &limits).await.unwrap();
        loop {
            if let Err(error) = log.receive().await {
                return error;
            }
        }
    });
    world.scheduler.run_for(Duration::from_secs(3));
    {
        let jetstream = &mut world.network.state().jetstream;
        let prefix = jetstream.stream("triplewire-0").prefix.clone();
        for subject in ["piece", "piece", "snapshot.2"] {
            jetstream
                .publish(format!("{prefix}{subject}"), Vec::new(), None, Duration::ZERO)
                .unwrap();
        }
        jetstream.stream("triplewire-0").messages.remove(&2);
    }
    world.scheduler.run_for(Duration::from_secs(10));
    assert!(matches!(reader.try_join(), Some(Ok(ClusterError::Trimmed))));
}
