//! Random streams, against a model that keeps every event and works each window out from scratch.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use triplewire_sparql::term::{Fields, Time};

use super::select::{Select, describe};
use super::{Firings, engine_of, load, random_events, reopened};
use crate::engine::Engine;
use crate::event::Event;
use crate::state::MemoryStore;

pub struct Spec {
    sides: Vec<Side>,
    /// The slide, in seconds or in events.
    period: Option<i64>,
    count: Option<usize>,
    select: Select,
}

struct Side {
    event: &'static str,
    alias: Option<&'static str>,
    is_filtered: bool,
    range: Option<i64>,
    length: Option<usize>,
    /// With `ev:distinctBy`, whether the last one is kept.
    keeps_last: Option<bool>,
    is_passive: bool,
}

/// The rows that fire at each time for each key.
type Results = BTreeMap<(Time, String), Vec<String>>;

#[test]
fn each_window_gives_what_its_select_gives_from_scratch() {
    let mut count = 0;
    for seed in 0..600 {
        let mut random = Rng::with_seed(seed);
        let (spec, events) = (Spec::random(&mut random), random_events(&mut random, 50));
        let rule = format!(":R ev:partitionBy '?k' ; {} .", spec.terms());
        let mut engine = engine_of(load(&rule).unwrap_or_else(|it| panic!("{it}")));
        for (index, event) in events.iter().enumerate() {
            let (since, mut fired, mut got) = (engine.now(), Firings::default(), Results::new());
            engine.fire(&mut event.clone(), &mut fired);
            for Event { time, fields, .. } in fired.0 {
                got.entry((time, fields.get("k").unwrap().text()))
                    .or_default()
                    .push(describe(&fields));
            }
            let mut expected = spec.results(&events[..=index], since);
            for rows in
                got.values_mut().chain(expected.values_mut()).filter(|_| !spec.select.is_ordered)
            {
                rows.sort();
            }
            assert_eq!(got, expected, "seed {seed}, event {index}: {rule}");
            count += got.len();
            if random.u8(..25) == 0 {
                engine = reopened(engine);
            }
        }
        if spec.always_empties() {
            engine.advance(engine.now() + 10_000, &mut Firings::default());
            assert!(!engine.has_state("R"), "seed {seed}: idle keys stay");
        }
    }
    assert!(count > 5_000, "the rules are too tame: {count}");
}

#[test]
fn an_unbounded_aggregate_takes_constant_memory_and_a_sum_does_not_drift() {
    let select =
        "SELECT (SUM(?v) AS ?sum) (MAX(?v) AS ?max) (SAMPLE(?v) AS ?one) (ev:stddev(?v) AS ?sd) {}";
    let run = |extent: &str, values: &mut dyn Iterator<Item = f64>| {
        let rule = format!(":R a ev:Stream ; ev:from :A ; ev:select '{select}' ; {extent} .");
        let store = Arc::new(MemoryStore::default());
        let mut engine = Engine::open(load(&rule).unwrap().into(), store.clone(), usize::MAX);
        let mut fired = Firings::default();
        for value in values.map(|it| triplewire_sparql::term::Value::new(oxrdf::Literal::from(it)))
        {
            engine.fire(
                &mut Event::new("A".into(), Time(0), Fields::from_iter([("v".into(), value)])),
                &mut fired,
            );
        }
        engine.save(usize::MAX);
        (store.bytes(), fired.0.pop().unwrap().fields)
    };
    let [few, many] = [10, 10_000].map(|count| run("", &mut (0..count).rev().map(f64::from)).0);
    assert!(many < few + 50, "{few} and {many} bytes");
    let (_, last) = run(
        "ev:length 2",
        &mut [0.1, 1e300, f64::INFINITY, -1e17, f64::NAN, 0.5, 0.25].into_iter(),
    );
    assert_eq!(last.get("sum").unwrap().text(), "0.75");
}

impl Spec {
    /// Whether time alone empties its windows.
    pub fn always_empties(&self) -> bool {
        self.sides.iter().all(|side| side.range.is_some())
    }

    pub fn random(random: &mut Rng) -> Self {
        let aliases: &[_] = if random.u8(..3) == 0 { &[Some("l"), Some("r")] } else { &[None] };
        let passive = random.usize(..6);
        let side = |(index, alias): (usize, &Option<&'static str>)| {
            let (extent, size) = (random.u8(..5), random.u8(1..6));
            Side {
                event: if index == 1 && random.bool() { "B" } else { "A" },
                alias: *alias,
                is_filtered: random.u8(..4) == 0,
                range: (extent < 2).then_some(size.into()),
                length: (2..4).contains(&extent).then_some(size.into()),
                keeps_last: (random.u8(..3) == 0).then(|| random.bool()),
                is_passive: alias.is_some() && passive == index,
            }
        };
        let sides = Vec::from_iter(aliases.iter().enumerate().map(side));
        let (slide, size) = (random.u8(..3), random.u8(1..5));
        // A slide as long as the window makes batches.
        let size = sides[0].length.filter(|_| random.bool()).map_or(size, |it| it as u8);
        let period = (slide == 0).then_some(size.into());
        let count =
            (slide == 1 && sides.iter().all(|it| it.range.is_none())).then_some(size.into());
        let select = Select::random(random, sides.len() > 1, period.is_some() || count.is_some());
        Self { sides, period, count, select }
    }

    pub fn terms(&self) -> String {
        let side = |side: &Side| {
            let keep = |last| {
                format!("ev:distinctBy '?g' ; ev:keep ev:{} ;", if last { "Last" } else { "First" })
            };
            let terms = [
                side.alias.map(|it| format!("ev:as '{it}' ;")),
                side.is_filtered.then(|| "ev:where '?v >= 1' ;".into()),
                side.range.map(|it| format!("ev:range {it} ;")),
                side.length.map(|it| format!("ev:length {it} ;")),
                side.keeps_last.map(keep),
                side.is_passive.then(|| "ev:passive true".into()),
            ];
            format!(
                "ev:from [ ev:event :{} ; {} ] ; ",
                side.event,
                String::from_iter(terms.into_iter().flatten())
            )
        };
        let slide =
            self.period.map(|it| format!("'PT{it}S'")).or(self.count.map(|it| it.to_string()));
        let slide = slide.map(|it| format!("ev:slide {it} ;")).unwrap_or_default();
        format!(
            "a ev:Stream ; {} {slide} ev:select \"{}\"",
            String::from_iter(self.sides.iter().map(side)),
            self.select.text("")
        )
    }

    /// What fires after `since`, up to and with the last of the events.
    fn results(&self, events: &[Event], since: Time) -> Results {
        let (mut results, last) = (Results::new(), &events[events.len() - 1]);
        for key in ["0", "1"] {
            let own = Vec::from_iter(
                events.iter().filter(|it| it.fields.get("k").unwrap().text() == key),
            );
            let mut add = |time, rows: Vec<Fields>| {
                for mut row in rows {
                    row.set("k".into(), own[0].fields.get("k").unwrap().clone());
                    results.entry((time, key.into())).or_default().push(describe(&row));
                }
            };
            if let Some(period) = self.period {
                for time in
                    (since.0 + 1..=last.time.0).filter(|it| it % (period * 1_000) == 0).map(Time)
                {
                    add(time, self.whole(&own[..own.partition_point(|it| it.time < time)], time));
                }
            } else if last.fields.get("k").unwrap().text() == key && self.enters(&own) {
                add(last.time, self.on_arrival(&own, last.time));
            }
        }
        results
    }

    fn on_arrival(&self, events: &[&Event], now: Time) -> Vec<Fields> {
        if let Some(count) = self.count {
            let entered = (1..=events.len()).filter(|end| self.enters(&events[..*end])).count();
            return if entered % count == 0 { self.whole(events, now) } else { Vec::new() };
        }
        let rows =
            self.rows(events, now).into_iter().filter_map(|(row, is_new)| is_new.then_some(row));
        let own = Vec::from_iter(rows);
        let Some(group) = self.select.group else { return self.select.results(&own) };
        let own = self.select.passing(&own);
        let is_own = |result: &Fields| own.iter().any(|row| row.get(group) == result.get(group));
        self.whole(events, now).into_iter().filter(is_own).collect()
    }

    fn whole(&self, events: &[&Event], now: Time) -> Vec<Fields> {
        let rows = Vec::from_iter(self.rows(events, now).into_iter().map(|(row, _)| row));
        if rows.is_empty() { rows } else { self.select.results(&rows) }
    }

    /// Whether the last event enters a side that is not passive.
    fn enters(&self, events: &[&Event]) -> bool {
        let last = events[events.len() - 1];
        let has_it = |side: &Side| {
            self.held(side, events, last.time).iter().any(|it| it.fields == last.fields)
        };
        self.sides.iter().filter(|side| !side.is_passive).any(has_it)
    }

    /// Each with whether the last event makes it fire.
    fn rows(&self, events: &[&Event], now: Time) -> Vec<(Fields, bool)> {
        self.sides.iter().fold(vec![(Fields::default(), false)], |rows, side| {
            let held = self.held(side, events, now);
            let pairs =
                rows.iter().flat_map(|row| held.iter().map(move |event| (row.clone(), event)));
            let join = |((mut row, is_new), event): ((Fields, bool), &&Event)| {
                row.merge(&side.alias.map_or(event.fields.clone(), |it| event.fields.aliased(it)));
                (
                    row,
                    is_new || (!side.is_passive && event.fields == events[events.len() - 1].fields),
                )
            };
            pairs.map(join).collect()
        })
    }

    fn held<'e>(&self, side: &Side, events: &[&'e Event], now: Time) -> Vec<&'e Event> {
        let passes = |it: &Event| {
            it.fields.get("v").and_then(|it| it.number()).is_some_and(|it| it.double() >= 1.0)
        };
        let is_within =
            |it: &Event, time: Time| side.range.is_none_or(|range| it.time + range * 1_000 >= time);
        let are_twins = |a: &Event, b: &Event| a.fields.get("g") == b.fields.get("g");
        let mut held = Vec::<&Event>::new();
        for event in
            events.iter().filter(|it| *it.rule == *side.event && (!side.is_filtered || passes(it)))
        {
            match side.keeps_last.filter(|_| self.period.is_none()) {
                Some(true) => held.retain(|it| !are_twins(it, event)),
                Some(false)
                    if held
                        .iter()
                        .any(|it| are_twins(it, event) && is_within(it, event.time + 1)) =>
                {
                    continue;
                }
                _ => {}
            }
            held.push(event);
            held.drain(..held.len().saturating_sub(side.length.unwrap_or(usize::MAX)));
        }
        held.retain(|it| is_within(it, now + i64::from(self.period.is_none())));
        let is_kept = |at: &usize| match side.keeps_last {
            Some(true) => !held[at + 1..].iter().any(|it| are_twins(it, held[*at])),
            Some(false) => !held[..*at].iter().any(|it| are_twins(it, held[*at])),
            None => true,
        };
        (0..held.len()).filter(is_kept).map(|at| held[at]).collect()
    }
}
