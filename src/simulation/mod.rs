//! The real journal, store, engine, outbox and proxy, over a faulty disk, clock and network.
//!
//! A run is a function of its seed. `SEEDS=17..18 cargo test simulation` repeats one. The tests here run
//! a single server, and those of `cluster` run front ends and workers.

mod checks;
mod cluster;
mod disk;
mod io;
mod migration;
mod node;
mod outside;
mod script;
mod verdict;
mod workload;
mod world;

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use serde_json::{Value as Json, json};
use triplewire_sparql::term::Time;

use crate::clock::Source;
use crate::log::journal::Journal;
use world::World;

const STEPS: usize = 250;
/// 2026-01-01T00:00:00Z
const START: Time = Time(1_767_225_600_000);

/// The seeds that the variable `SEEDS` names, or else the first `quick` ones.
pub fn seeds(quick: u64) -> Range<u64> {
    let Ok(given) = std::env::var("SEEDS") else { return 0..quick };
    let (first, end) = given.split_once("..").expect("write SEEDS as 0..100");
    first.parse().unwrap()..end.parse().unwrap()
}

fn run_on_all_cores<T: Send>(seeds: Range<u64>, run: fn(u64) -> T) -> Vec<T> {
    let seeds = Mutex::new(seeds);
    let next_seed = || seeds.lock().unwrap().next();
    let cores = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        let work = || Vec::from_iter(std::iter::from_fn(next_seed).map(run));
        let threads = Vec::from_iter((0..cores).map(|_| scope.spawn(work)));
        threads.into_iter().flat_map(|thread| thread.join().expect("a run has failed")).collect()
    })
}

/// The message of the assertion that a run has failed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Failure(String);

fn catch_failure<T>(seed: u64, run: impl FnOnce() -> T) -> Result<T, Failure> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let _inside = runtime.enter();
    // The jitter of retries comes from this thread's generator.
    fastrand::seed(seed);
    catch_unwind(AssertUnwindSafe(run)).map_err(|cause| match cause.downcast::<String>() {
        Ok(text) => Failure(*text),
        Err(cause) => Failure(cause.downcast_ref::<&str>().unwrap_or(&"it panicked").to_string()),
    })
}

/// Returns the firings, and the numbers of starts and of retried dead letters. Odd seeds have an upstream store.
fn run(seed: u64, unsynced_file: Option<usize>) -> Result<(Vec<Json>, usize, usize), Failure> {
    catch_failure(seed, || {
        let rules = workload::rules();
        let mut world = World::new(seed, &rules, seed % 2 == 1);
        world.disk.state().unsynced_file = unsynced_file;
        world.run_with_faults(STEPS);
        world.rest();
        verdict::check(&world, World::new(0, &rules, false));
        (verdict::firings(&world), world.lives, world.retried)
    })
}

/// The journal of a run without faults on each kind of store. The first frame has the rules.
pub fn frames() -> Vec<Vec<u8>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let _inside = runtime.enter();
    let mut frames = Vec::new();
    let mut random = fastrand::Rng::with_seed(0);
    for has_upstream in [false, true] {
        let mut world = World::new(0, &workload::rules(), has_upstream);
        world.limits.max_journal = u64::MAX;
        for number in 0..20 {
            world.round();
            world.call_as(number, workload::Call::random(&mut random, number));
        }
        world.rest();
        Journal::open(world.disk.files().journal, 0, |frame| {
            frames.push(frame.to_vec());
            Ok(())
        })
        .unwrap();
    }
    frames
}

#[test]
fn nothing_is_lost_or_invented_whatever_fails() {
    let counts = run_on_all_cores(seeds(40), |seed| {
        let (firings, starts, retried) =
            run(seed, None).unwrap_or_else(|cause| panic!("seed {seed}: {cause}"));
        [firings.len(), starts, retried]
    });
    let runs = counts.len();
    let [firings, starts, retried] =
        [0, 1, 2].map(|column| counts.iter().map(|run| run[column]).sum::<usize>());
    println!("{runs} runs, {starts} starts, {firings} firings, {retried} dead letters retried");
    assert!(
        runs < 40 || (firings > 40 * runs && starts > 5 * runs && retried > runs),
        "the runs are too tame"
    );
}

#[test]
fn a_run_repeats_from_its_seed() {
    for seed in 0..4 {
        assert_eq!(run(seed, None).unwrap(), run(seed, None).unwrap(), "seed {seed}");
    }
}

#[test]
fn a_missing_sync_of_any_file_is_caught() {
    for file in [disk::JOURNAL, disk::SECOND_JOURNAL, disk::STORE, disk::OUTBOX, disk::ENGINE] {
        assert!((0..20).any(|seed| run(seed, Some(file)).is_err()), "file {file}");
    }
}

/// Posts three events with one key, of which the second panics in its action or its condition.
fn with_a_panic(more: &str) -> World {
    let posted = r#":Posted a ev:AtomicEvent ; ev:on ev:External ; ev:partitionBy "?k""#;
    let rules = workload::load(&format!("{posted} ; {more} .")).into();
    let mut world = World::new(0, &rules, false);
    world.outside.state().panics = [false, true].into();
    world.round();
    for number in 0..3 {
        world.call_as(number, workload::Call::Post(0));
    }
    world.settle();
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
    let dead = Vec::from_iter(dead.iter().map(|delivery| delivery.firing.cloud_event("")));
    assert_eq!(numbers(&dead), json!([1]));
}

#[test]
fn a_condition_that_panics_is_asked_again() {
    let world =
        with_a_panic(r#"ev:hasCondition [ ev:ask "ASK { FILTER NOT EXISTS { ?k :off true } }" ]"#);
    assert_eq!(numbers(&verdict::firings(&world)), json!([0, 1, 2]));
}

#[test]
fn a_wall_clock_that_is_set_passes_no_deadline_and_dates_what_follows() {
    const YEAR: i64 = 365 * 86_400_000;
    let rules = r#":Posted a ev:AtomicEvent ; ev:on ev:External .
        :Stamped a ev:AtomicEvent ; ev:on ev:Insert ; ev:match ":a :at ?at" .
        :Daily a ev:AtomicEvent ; ev:on ev:Timer ; ev:period "P1D" .
        :Overdue a ev:ComplexEvent ; ev:partitionBy "?k" ;
          ev:stages ( [ ev:await :Posted ] [ ev:await [ ev:operator ev:Not ; ev:operands :Posted ] ; ev:within 60 ] ) ."#;
    let rules = workload::load(rules).into();
    let mut world = World::new(0, &rules, false);
    world.round();
    world.call_as(0, workload::Call::Post(0));
    let stamp = |number| {
        workload::Call::update(number, "INSERT { :a :at ?now } WHERE { BIND(NOW() AS ?now) }")
    };
    for (number, jump, seconds) in [(1, YEAR, 2), (2, -YEAR, 57), (3, 86_300_000, 1), (4, 0, 41)] {
        world.round();
        let wall = world.outside.wall();
        world.outside.state().wall = wall + jump;
        world.call_as(number, stamp(number));
        world.round();
        world.outside.sleep(Duration::from_secs(seconds));
    }
    world.round();
    let firings = verdict::firings(&world);
    let times = firings.iter().map(|firing| {
        let time = Time::read(firing["time"].as_str().unwrap()).unwrap();
        let now = firing["data"]["fields"]["at"].as_str().map(|now| Time::read(now).unwrap());
        assert!(now.is_none_or(|now| now == time), "{firing}");
        (checks::rule(firing), time.0 - START.0)
    });
    let expected = [
        ("Posted", 0),
        ("Stamped", YEAR),
        ("Stamped", 2_000),
        ("Stamped", 86_359_000),
        ("Overdue", 86_360_000),
        ("Stamped", 86_360_000),
        ("Daily", 86_400_000),
    ];
    assert_eq!(Vec::from_iter(times), expected);
}

#[test]
fn a_wall_clock_that_is_corrected_passes_no_deadline_and_uses_up_no_quota() {
    const YEAR: i64 = 365 * 86_400_000;
    let rules = r#":Posted a ev:AtomicEvent ; ev:on ev:External ; ev:recurrences 1 ; ev:period 2 .
        :Overdue a ev:ComplexEvent ; ev:partitionBy "?k" ; ev:stages (
          [ ev:await :Posted ] [ ev:await [ ev:operator ev:Not ; ev:operands :Posted ] ; ev:within "P14D" ] ) ."#;
    let mut world = World::new(0, &workload::load(rules).into(), false);
    let steps = [(0, false), (YEAR, false), (-YEAR, false), (-YEAR, true), (YEAR, true)];
    for (number, (jump, is_down)) in steps.into_iter().enumerate() {
        if is_down {
            world.disk.state().is_dead = true;
            world.round();
        }
        let wall = world.outside.wall();
        world.outside.state().wall = wall + jump;
        world.round();
        world.call_as(number, workload::Call::Post(number as u8));
        world.round();
        world.outside.sleep(Duration::from_secs(3));
    }
    let firings = verdict::firings(&world);
    assert_eq!(Vec::from_iter(firings.iter().map(checks::rule)), ["Posted"; 5]);
}
