//! Seeded random rules and events, against plain readings of the rule language.

mod additions;
mod cache;
mod calendars;
mod clocks;
mod departures;
mod edits;
mod format1;
mod late;
mod partitions;
mod search;
mod select;
mod sequences;
mod shortcuts;
mod stages;
mod windows;

use std::sync::Arc;

use fastrand::Rng;
use oxrdf::Literal;
use triplewire_sparql::term::{Fields, Miss, Misses, Name, Time, Value};

use super::{Engine, Firing, Sink};
use crate::event::Event;
use crate::rules::{Problems, RuleDocument, RuleSet, Wait, test_kinds};

const PREFIXES: &str = "PREFIX ev: <http://EventFramework/Schema/> PREFIX : <urn:rule:>\n";

/// Rules that may await the External rules A, B and C.
fn load(rules: &str) -> Result<RuleSet, Problems> {
    let externals =
        ["A", "B", "C"].map(|it| format!(":{it} a ev:AtomicEvent ; ev:on ev:External .\n"));
    let text = [PREFIXES, &externals.concat(), rules].concat();
    RuleSet::load(
        vec![RuleDocument { name: "random".into(), base: "urn:rule".into(), text, is_file: true }],
        test_kinds::KINDS,
    )
}

fn fixed(within: &Option<Wait>) -> Option<i64> {
    within.as_ref().and_then(Wait::fixed)
}

fn engine_of(rules: RuleSet) -> Engine {
    let mut engine = Engine::default();
    engine.replace_rules(Arc::new(rules), &mut crate::engine::Discard);
    engine
}

/// The engine as a restart finds it, with a cache so small that it evicts all the time.
fn reopened(mut engine: Engine) -> Engine {
    assert!(engine.save(usize::MAX));
    Engine::open(engine.rules.clone(), engine.pager.store(), 6_000)
}

/// Events at whole and half seconds, with a key `k`, a number `n` of their own, a time `at`, and
/// mostly a group `g` and a value `v`.
fn random_events(random: &mut Rng, count: i64) -> Vec<Event> {
    let (mut time, is_messy) = (Time(0), random.u8(..3) == 0);
    let event = |n: i64| {
        time = time + random.choice([0, 0, 500, 1_000, 1_000, 2_000, 7_000]).unwrap();
        let whole = random.i64(-2..6);
        let value = match random.u8(..if is_messy { 16 } else { 14 }) {
            0..10 => Some(Literal::from(whole)),
            10 | 11 => Some(format!("{whole}.5").parse::<oxsdatatypes::Decimal>().unwrap().into()),
            12 | 13 => Some((whole as f64 + 0.25).into()),
            14 => Some("text".into()),
            _ => None,
        };
        let group = random.choice(["a", "a", "b", "b", "c", ""]).filter(|it| !it.is_empty());
        let fields = [
            ("k", Some(random.i64(..).rem_euclid(2).into())),
            ("n", Some(n.into())),
            ("at", Some(time.0.into())),
            ("g", group.map(Literal::from)),
            ("v", value),
        ];
        let fields =
            fields.into_iter().filter_map(|(name, it)| Some((name.into(), Value::new(it?))));
        Event::new(random.choice(["A", "A", "B", "B", "C"]).unwrap().into(), time, fields.collect())
    };
    (0..count).map(event).collect()
}

/// Keeps the firings of the rule R.
#[derive(Default)]
struct Firings(Vec<Event>);

impl Sink for Firings {
    fn fired(&mut self, Firing { event, .. }: Firing<'_>) {
        self.0.extend((&*event.rule == "R").then(|| event.clone()));
    }
}

impl Misses for Firings {
    fn missed(&mut self, _: &Name, _: Miss, _: &Fields) {}
}
