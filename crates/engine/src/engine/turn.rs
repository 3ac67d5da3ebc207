//! The work of one rule for one key, which waits in order while a condition is being answered.

use triplewire_sparql::term::{Fields, Key, Miss, Name, Time};

use super::agenda::{Agenda, Due};
use super::memory::{Backlog, Candidate, Deadline, Hold, Memory, Task};
use super::step::Step;
use super::{Firing, Occasion, PartitionAssignment};
use crate::event::Event;
use crate::rules::{Completion, Kind, Rule};

pub struct Turn<'t, 'a> {
    pub position: usize,
    pub rule: &'a Rule,
    pub key: &'t Key,
    pub memory: &'t mut Memory,
    pub step: &'t mut Step<'a>,
    /// The time of the work at hand. It is behind the clock while the key catches up.
    pub now: Time,
    /// What is left to catch up on.
    pub backlog: Option<Backlog>,
}

impl<'a> Turn<'_, 'a> {
    #[inline]
    pub fn is_held(&self) -> bool {
        !self.memory.holds.is_empty() && self.memory.holds.contains_key(self.key)
    }

    pub fn run(&mut self, task: Task) {
        let is_held = self.is_held();
        // What a key catches up on was counted when it came.
        if let (Task::Deliver(event), None, 0) = (&task, &self.backlog, self.room())
            && (is_held || self.rule.asks())
        {
            return self.missed(Miss::TooManyEvents, &event.fields);
        }
        if is_held {
            let age = if let Task::Pass(id, _) = task { id } else { self.next_id() };
            let Memory { holds, weight, .. } = self.memory;
            let backlog = holds.get_mut(self.key).map(|hold| &mut hold.backlog);
            let replaced = backlog.and_then(|it| it.insert((self.now, task.rank(), age), task));
            return *weight += usize::from(replaced.is_none());
        }
        match task {
            Task::Check(candidate) => self.check(candidate),
            Task::Pass(id, Deadline::Stage(stage)) => self
                .memory
                .waiting
                .find(stage, self.key, id)
                .into_iter()
                .for_each(|it| self.expire(it)),
            Task::Pass(id, Deadline::Gather) => self.release(id),
            Task::Pass(id, Deadline::Throttle) => self.unthrottle(id),
            Task::Pass(id, Deadline::Window) => self.slide(id),
            Task::Pass(_, Deadline::Tick) => self.tick(),
            Task::Deliver(event) => self.take(&event),
        }
    }

    /// Offers it another rule's event, which is copied only if it has to wait.
    #[inline]
    pub fn hear(&mut self, event: &Event) {
        match &self.rule.event_time {
            _ if self.key.iter().any(Option::is_none) => self.missed(Miss::NoKey, &event.fields),
            Some(own) => self.receive(own, event.clone()),
            None if self.is_held() || self.room() == 0 => self.run(Task::Deliver(event.clone())),
            None => self.take(event),
        }
    }

    #[inline(always)]
    fn take(&mut self, event: &Event) {
        match (self.refusal(), &self.rule.kind) {
            (Some(why), _) => self.missed(why, &event.fields),
            (None, Kind::Complex(complex)) => self.deliver(complex, event),
            (None, Kind::Stream(stream)) => self.arrive(stream, event),
            (None, _) => self.propose_copy(event),
        }
    }

    #[inline(never)]
    fn propose_copy(&mut self, event: &Event) {
        self.propose(&mut event.clone());
    }

    /// The same rule's turn for another key and time.
    pub fn turn_to<'t>(&'t mut self, key: &'t Key, now: Time) -> Turn<'t, 'a> {
        let Self { position, rule, .. } = *self;
        Turn { position, rule, key, memory: self.memory, step: self.step, now, backlog: None }
    }

    /// Passes a deadline, whatever its key.
    pub fn pass(&mut self, time: Time, id: u64, due: Due) {
        match due {
            Due::Other(deadline, key) => self.turn_to(&key, time).run(Task::Pass(id, deadline)),
            // A start enters a deadline again that the key's backlog has too, and may pass first.
            Due::Instance(slot) if !self.memory.waiting.holds(slot, id) => {}
            Due::Instance(slot) => {
                let key = self.memory.waiting.key(slot);
                let task = Task::Pass(id, Deadline::Stage(self.memory.waiting.stage(slot)));
                let mut turn = self.turn_to(&key, time);
                if turn.is_held() { turn.run(task) } else { turn.expire(slot) }
            }
        }
    }

    /// Fires an event, once the rule's conditions and its pace allow.
    #[inline]
    pub fn propose(&mut self, event: &mut Event) {
        if self.rule.is_unconditional() && !self.is_held() {
            self.step.fire(self.position, event);
            self.step.pass_on(self.position, event);
        } else {
            self.run(Task::Check(Candidate { event: event.clone(), stage: None, passed: 0 }));
        }
    }

    /// Checks conditions until one fails or must be asked.
    pub fn check(&mut self, mut candidate: Candidate) {
        for condition in &candidate.finish(self.rule).conditions[candidate.passed..] {
            if condition.inquiry.is_some() {
                let hold =
                    Hold { question: self.step.next_number(), candidate, backlog: Backlog::new() };
                hold.question(self.step.rules, self.rule, self.key)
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
                self.advance(stage, *instance, event)
            }
            Candidate { event, .. } => self.admit(event),
        }
    }

    /// Takes the answer that the key waits for, and catches up as far as no other is needed.
    pub fn resume(&mut self, answer: Result<Fields, Miss>) {
        let Some(Hold { mut candidate, backlog, .. }) = self.memory.holds.remove(self.key) else {
            return;
        };
        self.memory.weight -= 1 + backlog.len();
        (self.now, self.backlog) = (candidate.event.time, Some(backlog));
        let passed = answer.and_then(|row| {
            candidate.event.fields.merge(&row);
            candidate.event.fields.merge_key(&self.rule.key, self.key);
            candidate.pass(self.rule)
        });
        match passed {
            Ok(()) => self.check(candidate),
            Err(why) => self.missed(why, &candidate.event.fields),
        }
        while !self.is_held()
            && let Some(((time, ..), task)) = self.backlog.as_mut().and_then(Backlog::pop_first)
        {
            self.now = time;
            self.run(task);
        }
        if let (Some(hold), Some(rest)) = (self.memory.holds.get_mut(self.key), self.backlog.take())
        {
            let newer = std::mem::replace(&mut hold.backlog, rest);
            self.memory.weight -= newer.len();
            hold.backlog.extend(newer);
            self.memory.weight += hold.backlog.len();
        }
    }

    /// How many more events the rule may hold.
    #[inline]
    pub fn room(&self) -> usize {
        self.step.capacity.events.saturating_sub(self.memory.events())
    }

    pub fn schedule(&mut self, time: Time, id: u64, deadline: Deadline) {
        self.enter_deadline(time, id, Due::Other(deadline, self.key.clone()));
    }

    pub fn enter_deadline(&mut self, time: Time, id: u64, due: Due) {
        let clock = self.memory.timeline.clock.unwrap_or(self.step.now);
        let place = (time, self.position as u32, id);
        let Some(backlog) = self.backlog.as_mut().filter(|_| time <= clock) else {
            return self.agenda().insert(place, due);
        };
        let task = match due {
            Due::Instance(slot) => Task::Pass(id, Deadline::Stage(self.memory.waiting.stage(slot))),
            Due::Other(deadline, _) => Task::Pass(id, deadline),
        };
        backlog.insert((time, task.rank(), id), task);
    }

    /// The deadlines of the clock that the rule follows.
    pub fn agenda(&mut self) -> &mut Agenda {
        if self.rule.event_time.is_some() {
            &mut self.memory.timeline.agenda
        } else {
            self.step.agenda
        }
    }

    /// The time that this clock is on its way to.
    pub fn horizon(&self) -> Time {
        self.memory.timeline.clock.unwrap_or(self.step.horizon)
    }

    /// Runs the actions of a stage, if it has any.
    pub fn emit(&mut self, event: &mut Event, occasion: Occasion, finish: &Completion) {
        let actions: &[Name] =
            if let Occasion::TimedOut(_) = occasion { &finish.on_timeout } else { &finish.actions };
        if !actions.is_empty() {
            event.number = self.step.next_number();
            let (rule, declared) = (self.rule, &finish.declared);
            self.step.sink.fired(Firing { rule, event, occasion, actions, declared });
        }
    }

    #[inline]
    pub fn missed(&mut self, why: Miss, fields: &Fields) {
        self.step.sink.missed(&self.rule.name, why, fields);
    }

    pub fn next_id(&mut self) -> u64 {
        *self.step.ids += PartitionAssignment::stride(self.step.seat);
        *self.step.ids
    }
}

impl Candidate {
    pub fn finish<'r>(&self, rule: &'r Rule) -> &'r Completion {
        match (&self.stage, &rule.kind) {
            (Some((stage, _)), Kind::Complex(complex)) => &complex.completions[*stage],
            _ => &rule.finish,
        }
    }

    /// Tests the expression of its next condition, and moves past that.
    fn pass(&mut self, rule: &Rule) -> Result<(), Miss> {
        let (condition, Event { time, fields, .. }) =
            (&self.finish(rule).conditions[self.passed], &self.event);
        self.passed += 1;
        let truth = condition.filter.iter().try_for_each(|it| it.test(*time, fields));
        truth.map_err(|why| if why == Miss::FilterFalse { Miss::ConditionFalse } else { why })
    }
}
