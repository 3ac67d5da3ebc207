//! Event time and restarts, over streams and sequences.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use oxrdf::Literal;
use triplewire_sparql::term::{Fields, Time, Value};

use super::sequences::random_sequence;
use super::windows::Spec;
use super::{Firings, engine_of, load, random_events, reopened};
use crate::engine::Engine;
use crate::event::Event;

const OWN_CLOCK: &str = "ev:timeFrom '?at' ; ev:lateness 3";

fn random_rule(random: &mut Rng) -> String {
    let kind = match random.bool() {
        true => Spec::random(random).terms(),
        false => random_sequence(random, "") + " ; ev:within 6",
    };
    let rate_limits = random.choice(["", "", "; ev:throttle 2", "; ev:gather 2"]).unwrap();
    format!(":R ev:partitionBy '?k' ; {kind} {rate_limits}")
}

/// Each event comes up to 3 s late, but those of one time keep their order.
fn delayed(random: &mut Rng, events: &[Event]) -> Vec<Event> {
    let mut late = Vec::new();
    for together in events.chunk_by(|a, b| a.time == b.time) {
        let delay = random.i64(0..3_000);
        late.extend(
            together.iter().map(|event| Event { time: event.time + delay, ..event.clone() }),
        );
    }
    late.sort_by_key(|event| event.time);
    late
}

#[test]
fn events_within_the_lateness_fire_what_they_would_fire_in_order() {
    let mut count = 0;
    for seed in 0..800 {
        let mut random = Rng::with_seed(seed);
        let (rule, events) = (random_rule(&mut random), random_events(&mut random, 50));
        let run = |terms: &str, events: &[Event]| {
            let (mut engine, mut fired) =
                (engine_of(load(&format!("{rule} ; {terms} .")).unwrap()), Firings::default());
            events.iter().for_each(|event| engine.fire(&mut event.clone(), &mut fired));
            (engine, fired)
        };
        // One key's clock is far ahead, which changes nothing for the other.
        let skew = |event: &Event| 7_200_000 * event.fields.get("k").unwrap().integer().unwrap();
        let mut late = delayed(&mut random, &events);
        for event in &mut late {
            let at = event.fields.get("at").unwrap().integer().unwrap() + skew(event);
            event.fields.set("at".into(), Value::new(Literal::from(at)));
        }
        let end = events[events.len() - 1].time + 20_000;
        let (mut engine, mut got) = run(&format!("{OWN_CLOCK} ; ev:idleAfter false"), &late);
        engine.advance_watermarks(end, &mut got);
        let (mut engine, mut expected) = run("", &events);
        engine.advance(end, &mut expected);
        let [got, expected] = [got, expected].map(|fired| {
            let own = fired.0.into_iter().filter(|event| skew(event) == 0);
            Vec::from_iter(own.map(|event| (event.time, event.fields)))
        });
        assert_eq!(got, expected, "seed {seed}: {rule}");
        count += got.len();
    }
    assert!(count > 3_000, "the rules are too tame: {count}");
}

#[test]
fn a_restart_at_any_point_changes_no_later_firing() {
    let mut count = 0;
    for seed in 0..250 {
        let mut random = Rng::with_seed(seed);
        let rule =
            format!("{} ; {} .", random_rule(&mut random), random.choice(["", OWN_CLOCK]).unwrap());
        let events = random_events(&mut random, 40);
        let events = delayed(&mut random, &events);
        let [plain, interrupted] = [false, true].map(|restores| {
            let (mut engine, mut fired) = (engine_of(load(&rule).unwrap()), Firings::default());
            for event in &events {
                engine.fire(&mut event.clone(), &mut fired);
                engine = if restores { reopened(engine) } else { engine };
            }
            engine.advance(Time(200_000), &mut fired);
            Vec::from_iter(fired.0.iter().map(|it| serde_json::to_string(it).unwrap()))
        });
        assert_eq!(interrupted, plain, "seed {seed}: {rule}");
        count += plain.len();
    }
    assert!(count > 1_500, "the rules are too tame: {count}");
}

#[test]
fn a_restart_changes_nothing_for_keys_that_wait_for_an_answer() {
    const ASKS: &str = "; ev:hasCondition [ ev:ask 'ASK {}' ]";
    let mut count = 0;
    for seed in 0..400 {
        let mut random = Rng::with_seed(seed);
        let kind = match random.u8(..4) {
            0 => Spec::random(&mut random).terms(),
            _ => random_sequence(&mut random, ASKS) + " ; ev:within 6 ; ev:overlappingEvent true",
        };
        let [rate_limits, asks, clock] =
            [["; ev:throttle 2", "; ev:gather 2", ""], [ASKS, "", ""], [OWN_CLOCK, OWN_CLOCK, ""]]
                .map(|choices| random.choice(choices).unwrap());
        let rule = format!(":R ev:partitionBy '?k' ; {kind} {rate_limits} {asks} ; {clock} .");
        let (Ok(rules), events) = (load(&rule).map(Arc::new), random_events(&mut random, 40))
        else {
            continue;
        };
        let [plain, interrupted] = [false, true].map(|restores| {
            let (mut engine, mut fired) = (Engine::default(), Firings::default());
            let mut random = random.clone();
            let mut requests = BTreeMap::new();
            engine.replace_rules(rules.clone(), &mut crate::engine::Discard);
            for event in &events {
                engine.fire(&mut event.clone(), &mut fired);
                engine = if restores { reopened(engine) } else { engine };
                // A restart hands out the open requests again.
                let take = |engine: &mut Engine| {
                    engine
                        .take_requests()
                        .into_iter()
                        .map(|request| (request.event.number, request))
                };
                requests.extend(take(&mut engine));
                while !requests.is_empty()
                    && random.bool()
                    && let Some((_, request)) = requests.pop_first()
                {
                    engine.answer(request.answer(Ok(Some(Fields::default()))), &mut fired);
                    requests.extend(take(&mut engine));
                }
            }
            Vec::from_iter(fired.0.iter().map(|it| serde_json::to_string(it).unwrap()))
        });
        assert_eq!(interrupted, plain, "seed {seed}: {rule}");
        count += plain.len();
    }
    assert!(count > 1_000, "the rules are too tame: {count}");
}
