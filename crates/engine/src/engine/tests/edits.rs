//! Edits of a rule that holds state, against rules that were never edited.

use std::sync::Arc;

use fastrand::Rng;
use triplewire_sparql::term::{Fields, Time};

use super::sequences::random_sequence;
use super::windows::Spec;
use super::{Firings, engine_of, load, random_events, reopened};
use crate::engine::Engine;
use crate::event::Event;

fn fire_all(engine: &mut Engine, events: &[Event], fired: &mut Firings) {
    for event in events {
        engine.fire(&mut event.clone(), fired);
    }
}

fn summary<'e>(firings: impl IntoIterator<Item = &'e Event>) -> Vec<(Time, Fields)> {
    firings.into_iter().map(|event| (event.time, event.fields.clone())).collect()
}

#[test]
fn instances_that_were_open_at_an_edit_fire_as_if_there_had_been_none() {
    let mut count = 0;
    for seed in 0..600 {
        let mut random = Rng::with_seed(seed);
        let [old, new] = [(); 2].map(|()| {
            let key =
                random.choice(["ev:partitionBy '?k' ;", "ev:partitionBy '?k' ;", ""]).unwrap();
            format!(":R {key} {} ; ev:within 9 .", random_sequence(&mut random, ""))
        });
        let (Ok(_), Ok(new_rules)) = (load(&old), load(&new)) else { continue };
        let events = random_events(&mut random, 40);
        let (before, after) = events.split_at(20);
        let [plain, edited] = [None, Some(Arc::new(new_rules))].map(|edit| {
            let (mut engine, mut fired) = (engine_of(load(&old).unwrap()), Firings::default());
            fire_all(&mut engine, before, &mut fired);
            let earlier = fired.0.len();
            if let Some(rules) = edit {
                assert!(engine.replace_rules(rules, &mut fired).is_empty(), "seed {seed}");
                engine = reopened(engine);
            }
            fire_all(&mut engine, after, &mut fired);
            engine.advance(Time(1_000_000), &mut fired);
            assert!(!engine.has_state("R"), "seed {seed}");
            let was_open =
                |event: &&Event| event.causes[0].fields.get("n").unwrap().integer() < Some(20);
            summary(fired.0[earlier..].iter().filter(was_open))
        });
        assert_eq!(edited, plain, "seed {seed}:\n{old}\n{new}");
        count += plain.len();
    }
    assert!(count > 100, "the rules are too tame: {count}");
}

#[test]
fn a_stream_that_held_all_its_events_goes_on_as_if_it_had_always_been_the_new_one() {
    let mut count = 0;
    for seed in 0..600 {
        let mut random = Rng::with_seed(seed);
        let new =
            load(&format!(":R ev:partitionBy '?k' ; {} .", Spec::random(&mut random).terms()))
                .unwrap();
        let crate::rules::Kind::Stream(stream) = &new.get("R").unwrap().kind else {
            unreachable!()
        };
        // Which duplicates are ignored, and where a count of events stands, depend on more than the window.
        let is_counted = matches!(stream.slide, Some(crate::rules::Slide::Count(_)));
        if is_counted || stream.inputs.iter().any(|input| !input.distinct_by.is_empty()) {
            continue;
        }
        let sources = stream.inputs.iter().map(|input| match &input.alias {
            Some(alias) => format!("[ ev:event :{} ; ev:as '{alias}' ]", input.event),
            None => format!(":{}", input.event),
        });
        let old = format!(
            ":R a ev:Stream ; ev:partitionBy '?k' ; ev:from {} ; ev:range 'P1D' ; ev:select 'SELECT (COUNT(*) AS ?all) {{}}' .",
            Vec::from_iter(sources).join(", ")
        );
        let new = Arc::new(new);
        let events = random_events(&mut random, 40);
        let (before, after) = events.split_at(20);
        let [plain, edited] = [new.clone(), load(&old).unwrap().into()].map(|first| {
            let (mut engine, mut fired) = (Engine::default(), Firings::default());
            engine.replace_rules(first, &mut fired);
            fire_all(&mut engine, before, &mut fired);
            assert!(engine.replace_rules(new.clone(), &mut fired).is_empty(), "seed {seed}");
            fired.0.clear();
            let mut engine = reopened(engine);
            fire_all(&mut engine, after, &mut fired);
            // Keys take their turns in a slide, and rows without ORDER BY have no order.
            let mut firings =
                Vec::from_iter(summary(&fired.0).iter().map(|firing| format!("{firing:?}")));
            firings.sort();
            firings
        });
        assert_eq!(edited, plain, "seed {seed}: {}", new.sources[0].text);
        count += plain.len();
    }
    assert!(count > 1_000, "the rules are too tame: {count}");
}

#[test]
fn a_batch_of_aggregates_is_finished_and_totals_go_on() {
    let batch =
        |select| format!("ev:length 3 ; ev:slide 3 ; ev:select 'SELECT ({select}(?n) AS ?x) {{}}'");
    let total =
        |least| format!("ev:select 'SELECT (SUM(?n) AS ?x) {{}} HAVING(SUM(?n) > {least})'");
    for (old, new, expected) in
        [(batch("SUM"), batch("MAX"), [3, 5]), (total(100), total(9), [10, 15])]
    {
        let [old, new] = [old, new]
            .map(|terms| load(&format!(":R a ev:Stream ; ev:from :A ; {terms} .")).unwrap());
        let events = (0..6).map(|n: u64| {
            Event::new("A".into(), Time(0), Fields::from_iter([("n".into(), n.into())]))
        });
        let events = Vec::from_iter(events);
        let (mut engine, mut fired) = (engine_of(old), Firings::default());
        fire_all(&mut engine, &events[..2], &mut fired);
        assert!(engine.replace_rules(new.into(), &mut fired).is_empty());
        fire_all(&mut engine, &events[2..], &mut fired);
        let results = fired.0.iter().map(|event| event.fields.get("x").unwrap().integer().unwrap());
        assert_eq!(Vec::from_iter(results), expected);
    }
}

#[test]
fn an_edit_of_only_the_base_of_a_stream_reaches_the_rows_of_its_window() {
    let rules = |base: &str| {
        let select = format!("BASE <{base}> SELECT (MIN(STR(IRI(?v))) AS ?least) {{}}");
        load(&format!(
            ":R a ev:Stream ; ev:from [ ev:event :A ; ev:length 2 ] ; ev:select '{select}' ."
        ))
        .unwrap()
    };
    let event = |text: &str| {
        Event::new("A".into(), Time(0), Fields::from_iter([("v".into(), text.into())]))
    };
    let mut engine = engine_of(rules("http://a.example/"));
    let mut fired = Firings::default();
    fire_all(&mut engine, &[event("1")], &mut fired);
    engine.replace_rules(rules("http://b.example/").into(), &mut fired);
    fire_all(&mut engine, &[event("2")], &mut fired);
    let least = fired.0.iter().map(|event| event.fields.get("least").unwrap().text());
    assert_eq!(Vec::from_iter(least), ["http://a.example/1", "http://b.example/1"]);
}
