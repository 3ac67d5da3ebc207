//! The work of one rule for one key.

use triplewire_sparql::term::{Fields, Key, Miss, Name, Time};

use super::conditions::{Backlog, Candidate, Task};
use super::context::EngineContext;
use super::rule_state::RuleState;
use super::timers::Deadline;
use super::{Firing, Occasion};
use crate::event::Event;
use crate::rules::{Completion, Kind, Rule};

pub struct KeyContext<'k, 'a> {
    /// The position of the rule.
    pub position: usize,
    pub rule: &'a Rule,
    pub key: &'k Key,
    pub state: &'k mut RuleState,
    pub engine: &'k mut EngineContext<'a>,
    /// The time of the work at hand. It is behind the clock while the key catches up.
    pub now: Time,
    /// What the key has left to catch up on, after the answer to a condition.
    pub backlog: Option<Backlog>,
}

impl<'a> KeyContext<'_, 'a> {
    /// The same rule's context for another key and time.
    pub fn for_key<'k>(&'k mut self, key: &'k Key, now: Time) -> KeyContext<'k, 'a> {
        let Self { position, rule, .. } = *self;
        KeyContext {
            position,
            rule,
            key,
            state: self.state,
            engine: self.engine,
            now,
            backlog: None,
        }
    }

    /// Does a task now, or once the key no longer waits for a condition.
    pub fn run(&mut self, task: Task) {
        if self.format1_dropped_task(&task) {
            return;
        }
        if self.is_held() {
            return self.defer(task);
        }
        match task {
            Task::Check(candidate) => self.check(candidate),
            Task::Pass(id, Deadline::Stage(stage)) => self.expire(stage, id),
            Task::Pass(id, Deadline::Gather) => self.release_gathered(id),
            Task::Pass(id, Deadline::Throttle) => self.unthrottle(id),
            Task::Pass(id, Deadline::Window) => self.slide(id),
            Task::Pass(_, Deadline::Tick) => self.tick(),
            Task::Deliver(event) => self.process(&event),
        }
    }

    /// Takes another rule's event, which is copied only if it has to wait.
    #[inline(always)]
    pub fn handle_event(&mut self, event: &Event) {
        if self.key.iter().any(Option::is_none) {
            self.missed(Miss::NoKey, &event.fields);
        } else if let Some(event_time) = &self.rule.event_time {
            self.reorder(event_time, event.clone());
        } else if self.is_held() || self.engine.shared.header.format1.is_some() {
            self.run(Task::Deliver(event.clone()));
        } else {
            self.process(event);
        }
    }

    #[inline(always)]
    fn process(&mut self, event: &Event) {
        match (self.why_inactive(), &self.rule.kind) {
            (Some(why), _) => self.missed(why, &event.fields),
            (None, Kind::Complex(complex)) => self.match_event(&complex.pattern, event),
            (None, Kind::Stream(stream)) => self.add_to_stream(stream, event),
            (None, _) => self.propose_copy(event),
        }
    }

    #[inline(never)]
    fn propose_copy(&mut self, event: &Event) {
        self.propose(&mut event.clone());
    }

    /// Fires an event, once the rule's conditions and its rate limits allow.
    #[inline]
    pub fn propose(&mut self, event: &mut Event) {
        if self.rule.is_unconditional() && !self.is_held() {
            self.engine.fire(self.position, event);
            self.engine.enqueue(self.position, event);
        } else {
            self.run(Task::Check(Candidate { event: event.clone(), stage: None, passed: 0 }));
        }
    }

    /// The time that the rule's clock is on its way to.
    pub fn target_time(&self) -> Time {
        self.state.reorder.watermark.unwrap_or(self.engine.target_time)
    }

    /// Runs the actions of a stage, if it has any.
    pub fn emit(&mut self, event: &mut Event, occasion: Occasion, completion: &Completion) {
        let actions: &[Name] = match occasion {
            Occasion::TimedOut(_) => &completion.on_timeout,
            _ => &completion.actions,
        };
        if !actions.is_empty() {
            event.number = self.engine.shared.header.next_number();
            let declared = &completion.declared;
            self.engine.sink.fired(Firing { rule: self.rule, event, occasion, actions, declared });
        }
    }

    #[inline]
    pub fn missed(&mut self, why: Miss, fields: &Fields) {
        self.engine.sink.missed(&self.rule.name, why, fields);
    }

    #[inline]
    pub fn next_id(&mut self) -> u64 {
        self.engine.shared.header.next_id()
    }
}
