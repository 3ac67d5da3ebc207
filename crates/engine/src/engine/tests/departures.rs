//! Sessions, and streams that fire as events leave, against models that keep every event.

use std::collections::BTreeMap;

use fastrand::Rng;
use triplewire_sparql::term::Time;

use super::{Firings, engine_of, load, random_events, reopened};
use crate::event::Event;

/// The time, the key and the field `n` of each firing, sorted.
type Results = Vec<(Time, String, String)>;

fn key(event: &Event) -> String {
    event.fields.get("k").unwrap().text()
}

/// Compares a stream of A, by the key `k`, with a model that gets the events of one key and gives times and counts.
fn check(terms: &str, model: impl Fn(&[Event]) -> Vec<(Time, usize)>) {
    let rule = format!(":R a ev:Stream ; ev:from :A ; ev:partitionBy '?k' ; {terms} .");
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let (mut engine, mut fired) = (engine_of(load(&rule).unwrap()), Firings::default());
        let mut by_key = BTreeMap::<_, Vec<_>>::new();
        for event in random_events(&mut random, 80).into_iter().filter(|event| event.rule == "A") {
            engine.fire(&mut event.clone(), &mut fired);
            by_key.entry(key(&event)).or_default().push(event);
            if random.u8(..15) == 0 {
                engine = reopened(engine);
            }
        }
        engine.advance(engine.now() + 60_000, &mut fired);
        let describe =
            |event: &Event| (event.time, key(event), event.fields.get("n").unwrap().text());
        let mut got = Results::from_iter(fired.0.iter().map(describe));
        let mut expected = Results::from_iter(by_key.iter().flat_map(|(key, events)| {
            model(events).into_iter().map(|(time, n)| (time, key.clone(), n.to_string()))
        }));
        got.sort();
        expected.sort();
        assert_eq!(got, expected, "seed {seed}: {terms}");
        assert!(!got.is_empty() && !engine.has_state("R"), "seed {seed}: {terms}");
    }
}

const COUNT: &str = "ev:select 'SELECT (COUNT(*) AS ?n) {}'";

/// The times at which events leave a window of three seconds, each with how many are left.
fn departures(events: &[Event]) -> Vec<(Time, usize)> {
    let left = |time: Time| {
        events.iter().filter(|event| event.time < time && event.time + 3_000 > time).count()
    };
    let mut all =
        Vec::from_iter(events.iter().map(|event| (event.time + 3_000, left(event.time + 3_000))));
    all.dedup();
    all
}

#[test]
fn a_session_ends_one_gap_after_its_last_event() {
    check(&format!("ev:gap 3 ; {COUNT}"), |events| {
        let sessions = events.chunk_by(|one, next| next.time < one.time + 3_000);
        sessions.map(|session| (session[session.len() - 1].time + 3_000, session.len())).collect()
    });
}

#[test]
fn each_event_fires_when_it_leaves() {
    check("ev:range 3 ; ev:fireOn ev:Departure", |events| {
        let number = |event: &Event| event.fields.get("n").unwrap().text().parse().unwrap();
        events.iter().map(|event| (event.time + 3_000, number(event))).collect()
    });
}

#[test]
fn an_aggregate_fires_whenever_events_leave_down_to_the_empty_window() {
    check(&format!("ev:range 3 ; ev:fireOn ev:Departure ; {COUNT}"), departures);
}

#[test]
fn a_window_without_a_slide_fires_when_it_becomes_empty() {
    let select = "ev:select 'SELECT (COUNT(*) AS ?n) {} HAVING(COUNT(*) = 0)'";
    check(&format!("ev:range 3 ; ev:fireWhenEmpty true ; {select}"), |events| {
        departures(events).into_iter().filter(|(_, count)| *count == 0).collect()
    });
}

#[test]
fn a_key_fires_for_the_first_of_its_empty_slides() {
    check(&format!("ev:range 2 ; ev:slide 2 ; ev:fireWhenEmpty true ; {COUNT}"), |events| {
        let count = |end: i64| {
            events.iter().filter(|event| (end - 2_000..end).contains(&event.time.0)).count()
        };
        let ends = (2_000..events[events.len() - 1].time.0 + 10_000).step_by(2_000);
        ends.filter(|end| count(*end) + count(end - 2_000) > 0)
            .map(|end| (Time(end), count(end)))
            .collect()
    });
}
