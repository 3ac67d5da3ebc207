//! Random sequences, against a model that steps through time and keeps no deadlines.

use fastrand::Rng;
use triplewire_sparql::term::Time;

use super::{Firings, engine_of, fixed, load, random_events};
use crate::event::Event;
use crate::rules::{Kind, Pattern, Stage, Wait};

/// `extra` is added to some of its stages.
pub fn random_sequence(random: &mut Rng, extra: &str) -> String {
    let stage = |index| {
        let (event, repeats) = (random.choice(["A", "B", "C"]).unwrap(), random.u8(..3) == 0);
        let (optional, extra) =
            (index > 0 && random.u8(..3) == 0, if random.bool() { extra } else { "" });
        let within =
            if random.bool() { format!("; ev:within {}", random.u8(1..5)) } else { String::new() };
        format!(
            "[ ev:await [ ev:event :{event} ; ev:as 's{index}' ] ; ev:repeat {repeats} ; ev:optional {optional} {within} {extra} ] "
        )
    };
    let stages = String::from_iter(
        (0..4).map(stage).collect::<Vec<_>>().into_iter().take(random.usize(1..5)),
    );
    format!("a ev:ComplexEvent ; ev:stages ( {stages}) ; ev:contiguous {}", random.bool())
}

#[test]
fn sequences_fire_as_the_plain_model_does() {
    let mut count = 0;
    for seed in 0..1_000 {
        let mut random = Rng::with_seed(seed);
        let (overlaps, within) = (random.bool(), random.choice(["", "ev:within 6"]).unwrap());
        let rule = format!(
            ":R {} ; ev:overlappingEvent {overlaps} ; {within} .",
            random_sequence(&mut random, "")
        );
        let Ok(rules) = load(&rule) else { continue };
        let (mut engine, mut fired) = (engine_of(rules), Firings::default());
        let rules = engine.rules().clone();
        let Kind::Complex(complex) = &rules.get("R").unwrap().kind else { panic!("{rule}") };
        let mut model =
            Model { pattern: &complex.pattern, now: Time(0), open: Vec::new(), fired: Vec::new() };
        for event in random_events(&mut random, 60) {
            model.post(&event);
            engine.fire(&mut event.clone(), &mut fired);
        }
        let counts = |event: &Event| {
            let count = |stage| {
                event.fields.get(&format!("s{stage}_count")).unwrap().text().parse().unwrap()
            };
            (event.time, (0..complex.pattern.stages.len()).map(count).collect())
        };
        assert_eq!(Vec::from_iter(fired.0.iter().map(counts)), model.fired, "seed {seed}: {rule}");
        count += model.fired.len();
    }
    assert!(count > 5_000, "the rules are too tame: {count}");
}

struct Model<'a> {
    pattern: &'a Pattern,
    now: Time,
    open: Vec<Run>,
    /// Each firing's time, and how many events each stage took.
    fired: Vec<(Time, Vec<u64>)>,
}

struct Run {
    started: Time,
    /// When it took its latest event, and in which stage.
    latest: (Time, usize),
    counts: Vec<u64>,
}

impl Model<'_> {
    fn post(&mut self, event: &Event) {
        while self.now < event.time {
            self.now = self.now + 500;
            for run in std::mem::take(&mut self.open) {
                let stages = &self.pattern.stages;
                let required = stages[run.latest.1 + 1..].iter().find(|it| !it.optional);
                let has_passed = |since: Time, within: &Option<Wait>| {
                    fixed(within).is_some_and(|it| since + it <= self.now)
                };
                let within = &required.unwrap_or(&stages[stages.len() - 1]).within;
                match has_passed(run.latest.0, within)
                    || has_passed(run.started, &self.pattern.within)
                {
                    true => self.end(run),
                    false => self.open.push(run),
                }
            }
        }
        let (pattern, mut may_start) = (self.pattern, true);
        let awaits = |stage: &Stage| stage.operands[0].event == event.rule;
        for run in std::mem::take(&mut self.open) {
            let (since, last) = run.latest;
            let can_take = |at: &usize| {
                let stage = &pattern.stages[*at];
                let is_reached =
                    *at > last && pattern.stages[last + 1..*at].iter().all(|it| it.optional);
                let is_open = fixed(&stage.within).is_none_or(|within| self.now < since + within);
                awaits(stage) && ((*at == last && stage.repeats) || (is_reached && is_open))
            };
            match (0..pattern.stages.len()).rfind(can_take) {
                Some(stage) => self.take(run, stage),
                None if pattern.contiguous && pattern.stages.iter().any(awaits) => {
                    self.end(run);
                    continue;
                }
                None => self.open.push(run),
            }
            may_start = pattern.overlapping;
        }
        if may_start && awaits(&pattern.stages[0]) {
            self.take(
                Run {
                    started: self.now,
                    latest: (self.now, 0),
                    counts: vec![0; pattern.stages.len()],
                },
                0,
            );
        }
    }

    fn take(&mut self, mut run: Run, stage: usize) {
        run.counts[stage] += 1;
        run.latest = (self.now, stage);
        match self.pattern.stages[stage..] {
            [Stage { repeats: false, .. }] => self.end(run),
            _ => self.open.push(run),
        }
    }

    fn end(&mut self, run: Run) {
        if self.pattern.stages[run.latest.1 + 1..].iter().all(|it| it.optional) {
            self.fired.push((self.now, run.counts));
        }
    }
}
