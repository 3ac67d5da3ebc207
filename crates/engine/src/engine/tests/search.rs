//! The index of a key's instances finds those that a visit of all would find, and reads few others.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use oxrdf::vocab::xsd;
use oxrdf::{Literal, NamedNode};
use triplewire_sparql::term::{Fields, Time, Value};

use super::{Firings, engine_of, load};
use crate::engine::Engine;
use crate::event::Event;
use crate::rules::RuleSet;
use crate::state::{MemoryStore, StateStore};

fn jump(filter: &str) -> RuleSet {
    let rule = format!(
        r#":R a ev:ComplexEvent ; ev:overlappingEvent true ; ev:stages (
            [ ev:await [ ev:event :A ; ev:as "s" ] ] [ ev:await [ ev:event :A ; ev:where "{filter}" ] ] ) ."#
    );
    load(&rule).unwrap_or_else(|problems| panic!("{problems}"))
}

fn event(fields: impl IntoIterator<Item = (&'static str, Value)>) -> Event {
    Event::new(
        "A".into(),
        Time(0),
        Fields::from_iter(fields.into_iter().map(|(name, value)| (name.into(), value))),
    )
}

fn random_value(random: &mut Rng, kinds: u8) -> Option<Value> {
    let number = random.i64(-6..7);
    let typed = |text: String, datatype| Value::new(Literal::new_typed_literal(text, datatype));
    Some(match random.u8(..kinds) {
        0 | 1 => Value::new(Literal::from(number)),
        2 => typed(format!("{number}.{}", random.choice(["5", "50", "0", "1"])?), xsd::DECIMAL),
        3 => Value::new(Literal::from(number as f64 / 10.0)),
        4 => typed(format!("{number}.1"), xsd::FLOAT),
        5 => typed(random.choice(["NaN", "INF", "-INF"])?.into(), xsd::DOUBLE),
        6 => Value::new(Literal::from(random.choice(["", "a", "B", "é", "10", "9"])?)),
        7 => Value::new(NamedNode::new_unchecked(format!("urn:{number}"))),
        8 => typed(
            format!("2026-01-01T{}:00:00{}", number + 16, random.choice(["Z", "", "+03:00"])?),
            xsd::DATE_TIME,
        ),
        9 => typed("x".into(), xsd::INTEGER),
        10 => Value::new(Literal::from(number > 0)),
        _ => return None,
    })
}

fn random_term(random: &mut Rng, depth: u8) -> String {
    match random.u8(..if depth == 0 { 5 } else { 9 }) {
        0..5 => {
            random.choice(["?v", "?v", "?s_v", "?s_v", "?s_w", "2", "-1.5", "0"]).unwrap().into()
        }
        5 => format!("ABS({})", random_term(random, depth - 1)),
        _ => {
            let [a, b] = [(); 2].map(|()| random_term(random, depth - 1));
            format!("({a} {} {b})", random.choice(["+", "-", "*", "/"]).unwrap())
        }
    }
}

fn random_filter(random: &mut Rng, depth: u8) -> String {
    match random.u8(..if depth == 0 { 4 } else { 7 }) {
        0..4 => {
            let depth = random.u8(..3);
            let [a, b] = [(); 2].map(|()| random_term(random, depth));
            format!("{a} {} {b}", random.choice(["<", "<=", "=", "=", "!=", ">", ">="]).unwrap())
        }
        4 => format!("!({})", random_filter(random, depth - 1)),
        choice => {
            let [a, b] = [(); 2].map(|()| random_filter(random, depth - 1));
            format!("({a}) {} ({b})", if choice == 5 { "&&" } else { "||" })
        }
    }
}

#[test]
fn a_search_fires_what_a_visit_of_all_instances_fires() {
    let mut count = 0;
    for seed in 0..250 {
        let mut random = Rng::with_seed(seed);
        let filter = random_filter(&mut random, 2);
        let kinds = random.choice([2, 5, 12]).unwrap();
        let events = Vec::from_iter((0..24).map(|_| {
            event(
                ["v", "w"]
                    .into_iter()
                    .filter_map(|name| Some((name, random_value(&mut random, kinds)?))),
            )
        }));
        // No range can be ruled out through IF.
        let [searched, visited] =
            [filter.clone(), format!("IF({filter}, true, false)")].map(|filter| {
                let (mut engine, mut fired) = (engine_of(jump(&filter)), Firings::default());
                for event in &events {
                    engine.fire(&mut event.clone(), &mut fired);
                }
                Vec::from_iter(fired.0.iter().map(|event| serde_json::to_string(event).unwrap()))
            });
        assert_eq!(searched, visited, "seed {seed}: {filter}");
        count += searched.len();
    }
    assert!(count > 1_000, "the filters are too tame: {count}");
}

#[derive(Default)]
struct CountingStore(MemoryStore, AtomicUsize);

impl StateStore for CountingStore {
    fn get(&self, key: &[u8]) -> io::Result<Option<Vec<u8>>> {
        self.1.fetch_add(1, Ordering::Relaxed);
        self.0.get(key)
    }

    fn set(&self, key: Vec<u8>, value: Option<Vec<u8>>) -> io::Result<()> {
        self.0.set(key, value)
    }

    fn delete_prefix(&self, prefix: &[u8]) -> io::Result<()> {
        self.0.delete_prefix(prefix)
    }
}

/// How many pages one event reads from a cold store, where its key has this many instances and it advances none.
fn pages_read(filter: &str, instances: u64) -> usize {
    let store = Arc::new(CountingStore::default());
    let rules = Arc::new(jump(filter));
    let mut engine = Engine::open(rules.clone(), store.clone(), usize::MAX);
    let mut fired = Firings::default();
    let quote = |n: u64| event([("v", Value::from(1_000 + n * 7 % 50)), ("w", Value::from(n))]);
    for n in 0..instances {
        engine.fire(&mut quote(n), &mut fired);
    }
    engine.save(usize::MAX);
    let mut engine = Engine::open(rules, store.clone(), usize::MAX);
    store.1.store(0, Ordering::Relaxed);
    engine.fire(&mut quote(instances), &mut fired);
    assert!(fired.0.is_empty(), "{filter}");
    store.1.load(Ordering::Relaxed)
}

#[test]
fn an_event_reads_few_of_the_instances_that_it_cannot_advance() {
    for filter in
        ["?v > 1.1 * ?s_v", "ABS(?v - ?s_v) / ?s_v > 0.1", "?w = ?s_w && ?v >= ?s_v", "?v > 5000"]
    {
        let [few, many] = [200, 2_000].map(|instances| pages_read(filter, instances));
        assert!(
            many < 3 * few,
            "{filter} reads {few} pages, and {many} for ten times the instances"
        );
    }
}
