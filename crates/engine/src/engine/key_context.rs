//! The work of one rule for one key.

use triplewire_sparql::term::{Fields, Key, Millis, Miss, Name, Time};

use super::conditions::{Backlog, Candidate, Task};
use super::context::EngineContext;
use super::instance::Instance;
use super::rule_state::RuleState;
use super::timers::Deadline;
use super::versions::Version;
use super::{Firing, Occasion};
use crate::event::Event;
use crate::rules::{Completion, Kind, Rule};

pub struct KeyContext<'k, 'a> {
    /// The position of the rule.
    pub position: usize,
    /// The version of the rule that the work at hand belongs to, and its number.
    pub rule: &'a Rule,
    pub version: Version,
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
        let Self { position, rule, version, .. } = *self;
        KeyContext {
            position,
            rule,
            version,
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
        } else if let Some(event_time) = &self.current_rule().event_time {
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
            _ if self.state.has_retired => self.process_for_all_versions(event),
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
        if self.rule.is_unconditional() && self.version == self.state.version && !self.is_held() {
            self.put_out(event);
        } else {
            self.submit(event.clone(), None);
        }
    }

    /// Fires an event, and puts it in line for the rules that await it.
    #[inline]
    pub fn put_out(&mut self, event: &mut Event) {
        self.engine.fire(self.rule, event);
        let time = if self.rule.event_time.is_none() { self.now } else { self.engine.now() };
        self.engine.enqueue(self.position, time, event);
    }

    /// Puts a stage that is complete, or else the rule's firing, through its conditions.
    pub fn submit(&mut self, event: Event, stage: Option<(usize, Box<Instance>)>) {
        self.run(Task::Check(Candidate { event, stage, passed: 0, version: self.version }));
    }

    /// How far the times of the rule's events are ahead of [`Self::now`].
    #[inline]
    pub fn clock_offset(&self) -> Millis {
        let offset = self.engine.shared.header.clock_offset;
        if offset != 0 && self.current_rule().event_time.is_none() { offset } else { 0 }
    }

    /// The time of an event that the rule fires now.
    #[inline]
    pub fn event_time(&self) -> Time {
        self.now + self.clock_offset()
    }

    /// The time that the rule's clock is on its way to.
    pub fn target_time(&mut self) -> Time {
        self.watermark().unwrap_or(self.engine.target_time)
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
            let now = self.engine.now();
            self.engine.sink.fired(Firing {
                rule: self.rule,
                event,
                occasion,
                actions,
                declared,
                now,
            });
        }
    }

    #[inline]
    pub fn missed(&mut self, why: Miss, fields: &Fields) {
        let now = if self.rule.event_time.is_none() { self.now } else { self.engine.now() };
        let time = self.engine.shared.header.wall_time(now);
        self.engine.sink.missed_at(time, &self.rule.name, why, fields);
    }

    /// Follows a [`Miss::ExpressionError`].
    pub fn explain_error(&mut self, cause: Option<String>) {
        if let Some(cause) = cause {
            self.engine.sink.explain_error(&self.rule.name, cause);
        }
    }

    #[inline]
    pub fn next_id(&mut self) -> u64 {
        self.engine.shared.header.next_id()
    }
}
