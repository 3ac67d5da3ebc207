//! Moves the instances of one complex event through its stages.

use std::collections::{BTreeMap, HashMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::instance::Instance;
use super::{Firing, Open, Sink};
use crate::event::{Event, Fields, Key, Miss, Name, Time, Write};
use crate::rules::{Complex, Kind, Rule, RuleSet};

/// Deadlines in the order in which they pass: by time, rule and age. Each has its stage and key.
pub type Agenda = BTreeMap<(Time, usize, u64), (usize, Key)>;

/// A rule's open instances by stage and key, oldest first. An event visits only the stages that
/// await its type.
#[derive(Serialize, Deserialize)]
pub struct Waiting(Vec<HashMap<Key, VecDeque<Instance>>>);

impl Waiting {
    fn iter(&self) -> impl Iterator<Item = (usize, &Key, &Instance)> {
        let keys = self
            .0
            .iter()
            .enumerate()
            .flat_map(|(stage, keys)| keys.iter().map(move |entry| (stage, entry)));
        keys.flat_map(|(stage, (key, queue))| {
            queue.iter().map(move |instance| (stage, key, instance))
        })
    }

    pub fn len(&self) -> usize {
        self.0.iter().flat_map(HashMap::values).map(VecDeque::len).sum()
    }

    pub fn schedule(&self, position: usize, agenda: &mut Agenda) {
        for (stage, key, instance) in self.iter() {
            agenda.extend(
                instance.deadline().map(|due| ((due, position, instance.id), (stage, key.clone()))),
            );
        }
    }

    pub fn describe(&self) -> Vec<Open> {
        let by_age: BTreeMap<_, _> =
            self.iter().map(|(stage, _, instance)| (instance.id, (stage, instance))).collect();
        let open = |(stage, it): (usize, &Instance)| Open {
            stage: stage + 1,
            deadline: it.deadline(),
            fields: it.fields.clone(),
        };
        by_age.into_values().map(open).collect()
    }

    fn get(&mut self, stage: usize, key: &Key, id: u64) -> Option<&mut Instance> {
        let queue = self.0[stage].get_mut(key)?;
        queue.get_mut(queue.binary_search_by_key(&id, |instance| instance.id).ok()?)
    }

    fn insert(&mut self, stage: usize, key: &Key, instance: Instance) {
        let queue = self.0[stage].entry(key.clone()).or_insert_with(|| VecDeque::with_capacity(1));
        queue.insert(queue.partition_point(|older| older.id < instance.id), instance);
    }

    fn remove(&mut self, stage: usize, key: &Key, id: u64) -> Option<Instance> {
        let queue = self.0[stage].get_mut(key)?;
        let instance = queue.remove(queue.binary_search_by_key(&id, |instance| instance.id).ok()?);
        if queue.is_empty() {
            self.0[stage].remove(key);
        }
        instance
    }
}

/// What all rules share while the clock stands at one time.
pub struct Step<'a> {
    pub now: Time,
    pub firings: &'a mut u64,
    pub instances: &'a mut u64,
    pub agenda: &'a mut Agenda,
    /// Events that are yet to be delivered.
    pub fired: &'a mut VecDeque<Event>,
    pub sink: &'a mut dyn Sink,
}

pub struct Matcher<'m, 'a> {
    position: usize,
    rule: &'m Rule,
    complex: &'m Complex,
    waiting: &'m mut Waiting,
    step: &'m mut Step<'a>,
}

/// What an event that a stage took does to it.
#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Open,
    Complete,
    SettledFalse,
}

impl<'m, 'a> Matcher<'m, 'a> {
    pub fn new(
        rules: &'m RuleSet,
        position: usize,
        all: &'m mut HashMap<Name, Waiting>,
        step: &'m mut Step<'a>,
    ) -> Self {
        let rule = &rules.rules[position];
        let Kind::Complex(complex) = &rule.kind else { unreachable!("only complex events await") };
        let empty = || Waiting(complex.pattern.stages.iter().map(|_| HashMap::new()).collect());
        Self {
            position,
            rule,
            complex,
            waiting: all.entry(rule.name.clone()).or_insert_with(empty),
            step,
        }
    }

    /// Offers an event to the instances of its key in `stages`, and lets it start one if it may.
    pub fn deliver(&mut self, event: &Event, stages: &[usize]) {
        let key = event.fields.key(&self.rule.key);
        if key.contains(&None) {
            return self.step.sink.missed(&self.rule.name, Miss::NoKey, &event.fields);
        }
        // An open instance keeps another from starting. With overlap, only in the first stage.
        let blocking = if self.complex.pattern.overlapping { 1 } else { self.waiting.0.len() };
        let mut may_start = !self.waiting.0[..blocking].iter().any(|keys| keys.contains_key(&key));

        let queues =
            stages.iter().filter_map(|stage| Some((*stage, self.waiting.0[*stage].get(&key)?)));
        let mut found: Vec<_> =
            queues.flat_map(|(stage, queue)| queue.iter().map(move |it| (it.id, stage))).collect();
        found.sort_unstable();
        let mut outcome = Err(Miss::NotAwaited);
        for (id, stage) in found {
            let verdict = self.offer(event, stage, &key, id);
            may_start |= verdict == Ok(Verdict::SettledFalse) && stage < blocking;
            outcome = outcome.or(verdict.map(drop));
        }
        if may_start && stages.first() == Some(&0) {
            outcome = outcome.or(self.start(event, &key));
        }
        if let Err(why) = outcome {
            self.step.sink.missed(&self.rule.name, why, &event.fields);
        }
    }

    fn offer(&mut self, event: &Event, stage: usize, key: &Key, id: u64) -> Result<Verdict, Miss> {
        let instance = self.waiting.get(stage, key, id).ok_or(Miss::NotAwaited)?;
        let verdict = judge(self.complex, &self.rule.key, stage, instance, event)?;
        if verdict != Verdict::Open
            && let Some(instance) = self.waiting.remove(stage, key, id)
        {
            if let Some(due) = instance.deadline() {
                self.step.agenda.remove(&(due, self.position, id));
            }
            self.follow(verdict, stage, key, instance, event);
        }
        Ok(verdict)
    }

    fn start(&mut self, event: &Event, key: &Key) -> Result<(), Miss> {
        let (pattern, now) = (&self.complex.pattern, self.step.now);
        let fields = Fields::of_key(&self.rule.key, key);
        let mut instance =
            Instance::new(*self.step.instances, fields, pattern.within.map(|within| now + within));
        instance.enter(&pattern.stages[0], now);
        let verdict = judge(self.complex, &self.rule.key, 0, &mut instance, event)?;
        *self.step.instances += 1;
        self.follow(verdict, 0, key, instance, event);
        Ok(())
    }

    fn follow(
        &mut self,
        verdict: Verdict,
        stage: usize,
        key: &Key,
        instance: Instance,
        event: &Event,
    ) {
        match verdict {
            Verdict::Open => self.park(stage, key, instance),
            Verdict::Complete => self.complete(stage, key, instance, event.write.as_ref()),
            Verdict::SettledFalse => {
                self.step.sink.missed(&self.rule.name, Miss::SettledFalse, &instance.fields)
            }
        }
    }

    /// Passes an instance's deadline. A stage's own is judged before the rule's.
    pub fn expire(&mut self, stage: usize, key: &Key, id: u64) {
        let Some(instance) = self.waiting.remove(stage, key, id) else { return };
        let awaited = &self.complex.pattern.stages[stage];
        if instance.stage_deadline == instance.deadline()
            && awaited.set.holds(&awaited.operands, &instance.counts)
        {
            self.complete(stage, key, instance, None);
        } else {
            self.step.sink.missed(&self.rule.name, Miss::Deadline, &instance.fields);
        }
    }

    fn complete(&mut self, stage: usize, key: &Key, mut instance: Instance, write: Option<&Write>) {
        let (rule, now) = (self.rule, self.step.now);
        let event = |instance: &Instance| Event {
            write: write.cloned(),
            causes: instance.causes.clone(),
            ..Event::new(rule.name.clone(), now, instance.fields.clone())
        };
        let actions = &self.complex.stage_actions[stage];
        if !actions.is_empty() {
            self.emit(&event(&instance), Some(stage + 1), actions);
        }
        if let Some(next) = self.complex.pattern.stages.get(stage + 1) {
            instance.enter(next, now);
            self.park(stage + 1, key, instance);
        } else {
            let event = event(&instance);
            self.emit(&event, None, &rule.actions);
            self.step.fired.push_back(event);
        }
    }

    fn emit(&mut self, event: &Event, stage: Option<usize>, actions: &[Name]) {
        *self.step.firings += 1;
        self.step.sink.fired(Firing {
            number: *self.step.firings,
            rule: self.rule,
            event,
            stage,
            actions,
        });
    }

    fn park(&mut self, stage: usize, key: &Key, instance: Instance) {
        if let Some(due) = instance.deadline() {
            self.step.agenda.insert((due, self.position, instance.id), (stage, key.clone()));
        }
        self.waiting.insert(stage, key, instance);
    }
}

fn judge(
    complex: &Complex,
    key: &[Name],
    stage: usize,
    instance: &mut Instance,
    event: &Event,
) -> Result<Verdict, Miss> {
    let stage = &complex.pattern.stages[stage];
    instance.take(stage, key, event)?;
    Ok(if stage.set.is_settled_false(&stage.operands, &instance.counts) {
        Verdict::SettledFalse
    } else if !stage.wait_till_end && stage.set.holds(&stage.operands, &instance.counts) {
        Verdict::Complete
    } else {
        Verdict::Open
    })
}
