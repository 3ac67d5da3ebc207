//! The real journal, store, engine, outbox and proxy, over a faulty disk, clock and network.
//!
//! A run is a function of its seed. `SEEDS=17..18 cargo test simulation` repeats one.

mod drive;
mod migration;
mod node;
mod outside;
mod verdict;
mod workload;
mod world;

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::{Value as Json, json};

use crate::log::journal::Journal;
use world::World;

const STEPS: usize = 250;

/// `SEEDS`, or else a share that is quick.
pub fn seeds(quick: u64) -> Range<u64> {
    let given = std::env::var("SEEDS").ok();
    let ends = given.as_ref().map(|it| it.split_once("..").expect("write SEEDS as 0..100"));
    ends.map_or(0..quick, |(first, end)| first.parse().unwrap()..end.parse().unwrap())
}

/// Gives the firings and the number of starts, or what went wrong. Odd seeds have an upstream store.
fn run(seed: u64, forgotten_sync: Option<usize>) -> Result<(Vec<Json>, usize), String> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let _inside = runtime.enter();
    // The jitter of retries comes from there.
    fastrand::seed(seed);
    let result = catch_unwind(AssertUnwindSafe(|| {
        let rules = workload::rules();
        let mut world = World::new(seed, &rules, seed % 2 == 1);
        world.drive.platter().forgotten = forgotten_sync;
        world.suffer(STEPS);
        world.rest();
        verdict::judge(&world, World::new(0, &rules, false));
        (verdict::firings(&world), world.lives)
    }));
    result.map_err(|cause| cause.downcast::<String>().map_or("it panicked".into(), |text| *text))
}

/// The journal of a run without faults on each kind of store. The first frame has the rules.
pub fn frames() -> Vec<Vec<u8>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let (_inside, mut frames, mut random) =
        (runtime.enter(), Vec::new(), fastrand::Rng::with_seed(0));
    for has_upstream in [false, true] {
        let mut world = World::new(0, &workload::rules(), has_upstream);
        world.limits.max_journal = u64::MAX;
        for number in 0..20 {
            world.round();
            world.call_as(number, workload::Call::random(&mut random, number));
        }
        world.rest();
        Journal::open(world.drive.files().journal, 0, |frame| {
            frames.push(frame.to_vec());
            Ok(())
        })
        .unwrap();
    }
    frames
}

#[test]
fn nothing_is_lost_or_invented_whatever_fails() {
    let (mut firings, mut starts) = (0, 0);
    for seed in seeds(40) {
        let (own, lives) = run(seed, None).unwrap_or_else(|cause| panic!("seed {seed}: {cause}"));
        (firings, starts) = (firings + own.len(), starts + lives);
    }
    let runs = seeds(40).count();
    println!("{runs} runs, {starts} starts, {firings} firings");
    assert!(runs < 40 || (firings > 40 * runs && starts > 5 * runs), "the runs are too tame");
}

#[test]
fn a_run_repeats_from_its_seed() {
    for seed in 0..4 {
        assert_eq!(run(seed, None).unwrap(), run(seed, None).unwrap(), "seed {seed}");
    }
}

#[test]
fn a_missing_sync_of_any_file_is_caught() {
    for file in [drive::JOURNAL, drive::SECOND_JOURNAL, drive::STORE, drive::OUTBOX, drive::ENGINE]
    {
        assert!((0..20).any(|seed| run(seed, Some(file)).is_err()), "file {file}");
    }
}

/// Posts three events with one key, of which the second panics in its action or its condition.
fn with_a_panic(more: &str) -> World {
    let posted = r#":Posted a ev:AtomicEvent ; ev:on ev:External ; ev:partitionBy "?k""#;
    let mut world = World::new(0, &workload::load(&format!("{posted} ; {more} .")), false);
    world.outside.state().panics = [false, true].into();
    world.round();
    for number in 0..3 {
        world.call_as(number, workload::Call::Post(0));
    }
    world.rest();
    world
}

fn numbers(firings: &[Json]) -> Json {
    firings.iter().map(|firing| firing["data"]["fields"]["n"].clone()).collect()
}

#[test]
fn a_delivery_that_panics_is_a_dead_letter_and_its_lane_goes_on() {
    let world =
        with_a_panic(r#"ev:takeAction [ a ev:Webhook ; ev:url "http://receiver.invalid/" ]"#);
    assert_eq!(numbers(&world.outside.state().received), json!([0, 2]));
    let dead = world.node().history.deliveries(true, 0, 10).unwrap().items;
    let dead = Vec::from_iter(dead.iter().map(|delivery| delivery.notice.cloud_event("")));
    assert_eq!(numbers(&dead), json!([1]));
}

#[test]
fn a_condition_that_panics_has_failed_and_its_key_goes_on() {
    let world =
        with_a_panic(r#"ev:hasCondition [ ev:ask "ASK { FILTER NOT EXISTS { ?k :off true } }" ]"#);
    assert_eq!(numbers(&verdict::firings(&world)), json!([0, 2]));
}
