//! The work of one rule for one key, which waits in order while a condition is being answered.

use std::collections::{BTreeMap, VecDeque};

use super::memory::{Backlog, Candidate, Deadline, Hold, Memory, Task};
use super::{Capacity, Firing, Occasion, Sink};
use crate::event::{Event, Fields, Key, Miss, Name, Time};
use crate::rules::{Finish, Kind, Rule, RuleSet};

/// Deadlines in the order in which they pass: by time, rule and age.
pub type Agenda = BTreeMap<(Time, usize, u64), (Deadline, Key)>;

/// What all rules share while the clock stands at one time.
pub struct Step<'a> {
    pub rules: &'a RuleSet,
    pub now: Time,
    /// The time that the clock is on its way to.
    pub horizon: Time,
    pub capacity: Capacity,
    /// The last number of a firing or a question.
    pub numbers: &'a mut u64,
    /// The last id of an instance, or of anything else that waits.
    pub ids: &'a mut u64,
    pub agenda: &'a mut Agenda,
    /// Events that are yet to be delivered.
    pub fired: VecDeque<Event>,
    pub sink: &'a mut dyn Sink,
}

pub struct Turn<'t, 'a> {
    pub position: usize,
    pub rule: &'a Rule,
    pub key: Key,
    pub memory: &'t mut Memory,
    pub step: &'t mut Step<'a>,
    /// The time of the work at hand. It is behind the clock while the key catches up.
    pub now: Time,
    /// What is left to catch up on.
    pub backlog: Option<Backlog>,
}

impl<'a> Turn<'_, 'a> {
    pub fn run(&mut self, task: Task) {
        let is_held = self.memory.holds.contains_key(&self.key);
        // What a key catches up on was counted when it came.
        if let (Task::Deliver(event), None, 0) = (&task, &self.backlog, self.room())
            && (is_held || self.rule.asks())
        {
            return self.missed(Miss::TooManyEvents, &event.fields);
        }
        if is_held {
            let age = if let Task::Pass(id, _) = task { id } else { self.next_id() };
            let Memory { holds, weight, .. } = self.memory;
            let backlog = holds.get_mut(&self.key).map(|hold| &mut hold.backlog);
            let replaced = backlog.and_then(|it| it.insert((self.now, task.rank(), age), task));
            return *weight += usize::from(replaced.is_none());
        }
        match task {
            Task::Check(candidate) => self.check(candidate),
            Task::Pass(id, Deadline::Stage(stage)) => self.expire(stage, id),
            Task::Pass(id, Deadline::Gather) => self.release(id),
            Task::Pass(id, Deadline::Throttle) => self.unthrottle(id),
            Task::Pass(id, Deadline::Window) => self.slide(id),
            Task::Pass(_, Deadline::Tick) => self.tick(),
            Task::Deliver(event) => match (self.refusal(), &self.rule.kind) {
                (Some(why), _) => self.missed(why, &event.fields),
                (None, Kind::Complex(complex)) => self.deliver(complex, &event),
                (None, Kind::Stream(stream)) => self.arrive(stream, event),
                (None, _) => self.check(Candidate { event, stage: None, passed: 0 }),
            },
        }
    }

    /// Checks conditions until one fails or must be asked.
    pub fn check(&mut self, mut candidate: Candidate) {
        for condition in &candidate.finish(self.rule).conditions[candidate.passed..] {
            if condition.inquiry.is_some() {
                *self.step.numbers += 1;
                let hold =
                    Hold { question: *self.step.numbers, candidate, backlog: Backlog::new() };
                hold.question(self.step.rules, self.rule, &self.key)
                    .into_iter()
                    .for_each(|it| self.step.sink.asked(it));
                self.memory.weight += 1;
                return drop(self.memory.holds.insert(self.key.clone(), hold));
            }
            if let Err(why) = candidate.pass(self.rule) {
                return self.missed(why, &candidate.event.fields);
            }
        }
        match candidate {
            Candidate { event, stage: Some((stage, instance)), .. } => {
                self.advance(stage, instance, event)
            }
            Candidate { event, .. } => self.admit(event),
        }
    }

    /// Takes the answer that the key waits for, and catches up as far as no other is needed.
    pub fn resume(&mut self, answer: Result<Fields, Miss>) {
        let Some(Hold { mut candidate, backlog, .. }) = self.memory.holds.remove(&self.key) else {
            return;
        };
        self.memory.weight -= 1 + backlog.len();
        (self.now, self.backlog) = (candidate.event.time, Some(backlog));
        let passed = answer.and_then(|row| {
            candidate.event.fields.merge(&row);
            candidate.event.fields.merge(&Fields::of_key(&self.rule.key, &self.key));
            candidate.pass(self.rule)
        });
        match passed {
            Ok(()) => self.check(candidate),
            Err(why) => self.missed(why, &candidate.event.fields),
        }
        while !self.memory.holds.contains_key(&self.key)
            && let Some(((time, ..), task)) = self.backlog.as_mut().and_then(Backlog::pop_first)
        {
            self.now = time;
            self.run(task);
        }
        if let (Some(hold), Some(rest)) =
            (self.memory.holds.get_mut(&self.key), self.backlog.take())
        {
            let newer = std::mem::replace(&mut hold.backlog, rest);
            self.memory.weight -= newer.len();
            hold.backlog.extend(newer);
            self.memory.weight += hold.backlog.len();
        }
    }

    /// How many more events the rule may hold.
    pub fn room(&self) -> usize {
        self.step.capacity.events.saturating_sub(self.memory.events())
    }

    pub fn schedule(&mut self, due: Time, id: u64, deadline: Deadline) {
        let clock = self.memory.timeline.clock.unwrap_or(self.step.now);
        if let Some(backlog) = self.backlog.as_mut().filter(|_| due <= clock) {
            let task = Task::Pass(id, deadline);
            return drop(backlog.insert((due, task.rank(), id), task));
        }
        let (place, key) = ((due, self.position, id), self.key.clone());
        self.agenda().insert(place, (deadline, key));
    }

    /// The deadlines of the clock that the rule follows.
    pub fn agenda(&mut self) -> &mut Agenda {
        if self.rule.own_clock.is_some() {
            &mut self.memory.timeline.agenda
        } else {
            self.step.agenda
        }
    }

    /// The time that this clock is on its way to.
    pub fn horizon(&self) -> Time {
        self.memory.timeline.clock.unwrap_or(self.step.horizon)
    }

    pub fn emit(&mut self, event: &mut Event, occasion: Occasion, finish: &Finish) {
        let actions: &[Name] =
            if let Occasion::TimedOut(_) = occasion { &finish.on_timeout } else { &finish.actions };
        if occasion == Occasion::Fired || !actions.is_empty() {
            *self.step.numbers += 1;
            event.number = *self.step.numbers;
            self.step.sink.fired(Firing {
                rule: self.rule,
                event,
                occasion,
                actions,
                declared: &finish.declared,
            });
        }
    }

    pub fn missed(&mut self, why: Miss, fields: &Fields) {
        self.step.sink.missed(&self.rule.name, why, fields);
    }

    pub fn next_id(&mut self) -> u64 {
        *self.step.ids += 1;
        *self.step.ids
    }
}

impl Candidate {
    pub fn finish<'r>(&self, rule: &'r Rule) -> &'r Finish {
        match (&self.stage, &rule.kind) {
            (Some((stage, _)), Kind::Complex(complex)) => &complex.finishes[*stage],
            _ => &rule.finish,
        }
    }

    /// Tests the expression of its next condition, and moves past that.
    fn pass(&mut self, rule: &Rule) -> Result<(), Miss> {
        let (condition, Event { time, fields, .. }) =
            (&self.finish(rule).conditions[self.passed], &self.event);
        self.passed += 1;
        let truth = condition
            .filter
            .iter()
            .try_for_each(|it| it.test(*time, &|name| fields.get(name).into()));
        truth.map_err(|why| if why == Miss::FilterFalse { Miss::ConditionFalse } else { why })
    }
}
