//! Random stages and sets, against a plain model that has no indexes.

use std::collections::VecDeque;
use std::sync::Arc;

use fastrand::Rng;
use oxrdf::Literal;
use triplewire_sparql::term::{Fields, Miss, Misses, Name, Time, Value};

use super::{fixed, load, reopened};
use crate::engine::{Engine, Firing, Sink};
use crate::event::Event;
use crate::rules::{Kind, Pattern, Problems, RuleSet};

/// A firing's rule, time and key.
type Fired = (Name, Time, String);

#[test]
fn the_engine_fires_as_the_plain_model_does_across_snapshots() {
    let mut complex_firings = 0;
    for seed in 0..300 {
        let mut random = Rng::with_seed(seed);
        let rules =
            std::iter::repeat_with(|| random_rules(&mut random)).find_map(Result::ok).unwrap();
        let (rules, mut engine, mut fired) =
            (Arc::new(rules), Engine::default(), Recorded::default());
        engine.replace_rules(rules.clone(), &mut crate::engine::Discard);
        let mut model = Model {
            rules: &rules,
            now: Time(0),
            open: Vec::new(),
            fired: Vec::new(),
            queue: VecDeque::new(),
        };
        for _ in 0..60 {
            let time = engine.now() + random.i64(0..3) * 1_000;
            let (rule, key) =
                (Name::from(["A", "B", "C"][random.usize(..3)]), random.u8(..2).to_string());
            let fields = Fields::from_iter([("k".into(), Value::new(Literal::from(&*key)))]);
            engine.fire(&mut Event::new(rule.clone(), time, fields), &mut fired);
            model.post(rule, time, key);
            if random.u8(..20) == 0 {
                engine = reopened(engine);
            }
        }
        assert_eq!(fired.0, model.fired, "seed {seed}:\n{}", rules.sources[0].text);
        complex_firings += fired.0.len() - 60;
    }
    assert!(complex_firings > 3_000, "the rules are too tame");
}

#[derive(Default)]
struct Recorded(Vec<Fired>);

impl Sink for Recorded {
    fn fired(&mut self, Firing { event, .. }: Firing<'_>) {
        self.0.push((event.rule.clone(), event.time, event.fields.get("k").unwrap().text()));
    }
}

impl Misses for Recorded {
    fn missed(&mut self, _: &Name, _: Miss, _: &Fields) {}
}

fn random_rules(random: &mut Rng) -> Result<RuleSet, Problems> {
    let (mut text, mut operands) = (String::new(), vec!["A", "B", "C"]);
    for name in ["Y", "X"] {
        let mut stages = String::new();
        for _ in 0..random.u8(1..4) {
            let (set, within, waits) =
                (random_set(random, &operands, 2), random.u8(0..6), random.u8(..5) == 0);
            let deadline = if random.bool() {
                format!("ev:within {within} ; ev:waitTillEnd {waits}")
            } else {
                String::new()
            };
            stages += &format!("[ ev:await {set} ; {deadline} ] ");
        }
        let within =
            if random.bool() { format!("ev:within {}", random.u8(1..12)) } else { String::new() };
        let overlap = random.bool();
        text += &format!(
            ":{name} a ev:ComplexEvent ; ev:partitionBy '?k' ; ev:overlappingEvent {overlap} ;"
        );
        text += &format!(" ev:stages ( {stages}) ; {within} .\n");
        operands.push(name);
    }
    load(&text)
}

pub fn random_set(random: &mut Rng, operands: &[&str], depth: u8) -> String {
    if depth == 0 || random.bool() {
        let bounds = [
            "",
            "",
            "ev:minRecurrence 2",
            "ev:maxRecurrence 1",
            "ev:minRecurrence 0 ; ev:maxRecurrence 2",
        ];
        return format!(
            "[ ev:event :{} ; {} ]",
            random.choice(operands).unwrap(),
            random.choice(bounds).unwrap()
        );
    }
    let operator = random.choice(["And", "Or", "Xor", "Not"]).unwrap();
    let members = [(); 2].map(|()| random_set(random, operands, depth - 1));
    format!("[ ev:operator ev:{operator} ; ev:operands {} ]", members.join(", "))
}

struct Model<'a> {
    rules: &'a RuleSet,
    now: Time,
    /// Oldest first.
    open: Vec<Run<'a>>,
    fired: Vec<Fired>,
    queue: VecDeque<Fired>,
}

struct Run<'a> {
    rule: &'a Name,
    pattern: &'a Pattern,
    key: String,
    started: Time,
    stage: usize,
    entered: Time,
    taken: Vec<Name>,
    has_ended: bool,
}

impl Run<'_> {
    fn stage_deadline(&self) -> Option<Time> {
        fixed(&self.pattern.stages[self.stage].within).map(|within| self.entered + within)
    }

    fn deadline(&self) -> Option<Time> {
        self.stage_deadline()
            .into_iter()
            .chain(fixed(&self.pattern.within).map(|within| self.started + within))
            .min()
    }

    /// Whether the stage is true, and whether it is settled false.
    fn truth(&self) -> (bool, bool) {
        let stage = &self.pattern.stages[self.stage];
        let count = |event: &Name| self.taken.iter().filter(|taken| *taken == event).count() as u64;
        let counts: Vec<_> = stage.operands.iter().map(|operand| count(&operand.event)).collect();
        (
            stage.set.holds(&stage.operands, &counts),
            stage.set.is_settled_false(&stage.operands, &counts),
        )
    }
}

impl<'a> Model<'a> {
    fn post(&mut self, rule: Name, time: Time, key: String) {
        self.settle();
        while self.now < time {
            self.now = self.now + 1_000;
            self.settle();
        }
        self.fire((rule, time, key));
        self.settle();
    }

    fn fire(&mut self, event: Fired) {
        self.fired.push(event.clone());
        self.queue.push_back(event);
    }

    fn settle(&mut self) {
        loop {
            self.open.retain(|run| !run.has_ended);
            let due =
                (0..self.open.len()).filter(|index| self.open[*index].deadline() == Some(self.now));
            if let Some(index) = due.min_by_key(|index| self.open[*index].rule) {
                let run = &mut self.open[index];
                run.has_ended = run.stage_deadline() != Some(self.now) || !run.truth().0;
                if !run.has_ended {
                    self.complete(index);
                }
            } else if let Some((event, _, key)) = self.queue.pop_front() {
                for rule in &self.rules.rules {
                    if let Kind::Complex(complex) = &rule.kind {
                        self.deliver(&rule.name, &complex.pattern, &event, &key);
                    }
                }
            } else {
                return;
            }
        }
    }

    fn deliver(&mut self, rule: &'a Name, pattern: &'a Pattern, event: &Name, key: &str) {
        let mut may_start = true;
        for index in 0..self.open.len() {
            let run = &self.open[index];
            if run.rule == rule && run.key == key {
                let blocks = !pattern.overlapping || run.stage == 0;
                may_start &= self.offer(index, event) || !blocks;
            }
        }
        if may_start && pattern.stages[0].operands.iter().any(|operand| operand.event == *event) {
            let (key, started, entered, taken) = (key.to_owned(), self.now, self.now, Vec::new());
            self.open.push(Run {
                rule,
                pattern,
                key,
                started,
                stage: 0,
                entered,
                taken,
                has_ended: false,
            });
            self.offer(self.open.len() - 1, event);
        }
    }

    /// Tells whether the event settled the stage false.
    fn offer(&mut self, index: usize, event: &Name) -> bool {
        let run = &mut self.open[index];
        run.taken.push(event.clone());
        let (holds, is_settled_false) = run.truth();
        run.has_ended = is_settled_false;
        if holds && !run.pattern.stages[run.stage].wait_till_end {
            self.complete(index);
        }
        is_settled_false
    }

    fn complete(&mut self, index: usize) {
        let run = &mut self.open[index];
        (run.stage, run.entered, run.taken) = (run.stage + 1, self.now, Vec::new());
        run.has_ended = run.stage == run.pattern.stages.len();
        if run.has_ended {
            let event = (run.rule.clone(), self.now, run.key.clone());
            self.fire(event);
        }
    }
}
