//! Moves the instances of one complex event through its stages.

use std::mem::take;

use super::Occasion;
use super::instance::Instance;
use super::memory::{Candidate, Deadline, Task};
use super::turn::Turn;
use crate::event::{Event, Fields, Miss, Trace};
use crate::rules::{Complex, Kind, Pattern};

/// What an event does to an instance.
#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Open,
    /// It completes this stage.
    Complete(usize),
    Repeat,
    SettledFalse,
    /// It is not taken, and so breaks `ev:contiguous`.
    Interruption,
}

impl Turn<'_, '_> {
    /// Offers an event to the instances of its key, and lets it start one if it may.
    pub fn deliver(&mut self, Complex { pattern, .. }: &Complex, event: &Event) {
        let waiting = &self.memory.waiting;
        let awaits = |at: &usize| {
            let mut operands =
                pattern.stages[pattern.takers(*at)].iter().flat_map(|it| &it.operands);
            operands.any(|it| it.event == event.rule)
        };
        // An open instance keeps another from starting. With overlap, only in the first stage.
        let blocking = if pattern.overlapping { 1 } else { pattern.stages.len() + 1 };
        let mut may_start = !waiting.has(&self.key, blocking);
        let stages = (0..waiting.stages()).filter(|at| pattern.contiguous || awaits(at));
        let mut found: Vec<_> =
            stages.flat_map(|at| waiting.ids(at, &self.key).map(move |id| (id, at))).collect();
        found.sort_unstable();
        let mut outcome = Err(Miss::NotAwaited);
        for (id, at) in found {
            let verdict = self.offer(pattern, event, at, id);
            may_start |= matches!(verdict, Ok(Verdict::SettledFalse | Verdict::Interruption))
                && at < blocking;
            outcome = outcome.or(verdict.map(drop));
        }
        if may_start && awaits(&0) {
            outcome = outcome.or(self.start(pattern, event));
        }
        if let Err(why) = outcome {
            self.missed(why, &event.fields);
        }
    }

    fn offer(
        &mut self,
        pattern: &Pattern,
        event: &Event,
        at: usize,
        id: u64,
    ) -> Result<Verdict, Miss> {
        let instance = self.memory.waiting.get(at, &self.key, id).ok_or(Miss::NotAwaited)?;
        let verdict = match instance.take(pattern, at, &self.rule.key, event, self.now) {
            Err(_) if pattern.contiguous => Verdict::Interruption,
            taker => judge(pattern, at, taker?, instance),
        };
        if verdict != Verdict::Open
            && let Some(instance) = self.unpark(at, id)
        {
            self.follow(verdict, pattern, at, instance, event);
        }
        Ok(verdict)
    }

    fn start(&mut self, pattern: &Pattern, event: &Event) -> Result<(), Miss> {
        let (fields, end) =
            (Fields::of_key(&self.rule.key, &self.key), pattern.within.map(|it| self.now + it));
        let mut instance = Instance::new(0, fields, end);
        instance.enter(pattern, 0, self.now);
        instance.take(pattern, 0, &self.rule.key, event, self.now)?;
        if self.memory.waiting.weight() >= self.step.capacity.instances {
            self.missed(Miss::TooManyInstances, &event.fields);
            return Ok(());
        }
        instance.id = self.next_id();
        self.follow(judge(pattern, 0, 0, &instance), pattern, 0, instance, event);
        Ok(())
    }

    fn follow(
        &mut self,
        verdict: Verdict,
        pattern: &Pattern,
        at: usize,
        mut instance: Instance,
        event: &Event,
    ) {
        match verdict {
            Verdict::Open => self.park(at, instance),
            Verdict::Complete(stage) => self.complete(Some(stage), instance, event.trace.clone()),
            Verdict::Repeat => {
                instance.enter(pattern, at, self.now);
                self.park(at, instance);
            }
            Verdict::SettledFalse => self.missed(Miss::SettledFalse, &instance.fields),
            Verdict::Interruption if pattern.is_enough(at) => {
                self.complete(None, instance, event.trace.clone())
            }
            Verdict::Interruption => self.missed(Miss::Interrupted, &instance.fields),
        }
    }

    /// Passes an instance's deadline. A stage's own is judged before the rule's.
    pub fn expire(&mut self, at: usize, id: u64) {
        // An event that waited in the key's backlog may have repeated a stage, and moved the deadline.
        let due = self.memory.waiting.get(at, &self.key, id).and_then(|it| it.deadline());
        let instance = due.filter(|due| *due <= self.now).and_then(|_| self.unpark(at, id));
        let (Kind::Complex(Complex { pattern, finishes }), Some(mut instance)) =
            (&self.rule.kind, instance)
        else {
            return;
        };
        let trace = Trace { chain: instance.chain.clone(), ..Trace::default() };
        if pattern.is_enough(at) {
            return self.complete(None, instance, trace);
        }
        let (stage, is_own) = (pattern.closing(at), instance.stage_deadline == instance.deadline());
        let awaited = &pattern.stages[stage];
        if is_own && awaited.set.holds(&awaited.operands, &instance.counts) {
            return self.complete(Some(stage), instance, trace);
        }
        self.missed(Miss::Deadline, &instance.fields);
        if is_own && self.refusal().is_none() {
            let mut event = self.event_of(&mut instance, trace);
            self.emit(&mut event, Occasion::TimedOut(stage + 1), &finishes[stage]);
        }
    }

    /// Completes a stage, or with none the whole rule.
    fn complete(&mut self, stage: Option<usize>, mut instance: Instance, trace: Trace) {
        let event = self.event_of(&mut instance, trace);
        let stage = stage.map(|stage| (stage, instance));
        self.run(Task::Check(Candidate { event, stage, passed: 0 }));
    }

    fn event_of(&self, instance: &mut Instance, trace: Trace) -> Event {
        let event = Event::new(self.rule.name.clone(), self.now, take(&mut instance.fields));
        Event { trace, causes: take(&mut instance.causes), ..event }
    }

    /// Goes on from a stage whose conditions have held.
    pub fn advance(&mut self, stage: usize, mut instance: Instance, mut event: Event) {
        let Kind::Complex(Complex { pattern, finishes }) = &self.rule.kind else { return };
        self.emit(&mut event, Occasion::Completed(stage + 1), &finishes[stage]);
        if stage + 1 == pattern.stages.len() && !pattern.stages[stage].repeats {
            return self.check(Candidate { event, stage: None, passed: 0 });
        }
        (instance.fields, instance.causes) = (event.fields, event.causes);
        instance.enter(pattern, stage + 1, self.now);
        self.park(stage + 1, instance);
    }

    /// Discards the instance that is in `stage`, wherever it waits.
    pub fn abort(&mut self, stage: usize, id: u64) {
        if let Some(instance) = self.unpark(stage, id) {
            return self.missed(Miss::Aborted, &instance.fields);
        }
        let is_it =
            |candidate: &Candidate| candidate.stage.as_ref().is_some_and(|(_, it)| it.id == id);
        match self.memory.holds.get_mut(&self.key) {
            Some(hold) if is_it(&hold.candidate) => self.resume(Err(Miss::Aborted)),
            Some(hold) => {
                let aborted = hold
                    .backlog
                    .extract_if(.., |_, task| matches!(task, Task::Check(it) if is_it(it)));
                self.memory.weight -= aborted.count();
            }
            None => {}
        }
    }

    fn park(&mut self, stage: usize, instance: Instance) {
        if let Some(due) = instance.deadline() {
            self.schedule(due, instance.id, Deadline::Stage(stage));
        }
        self.memory.waiting.insert(stage, &self.key, instance);
    }

    fn unpark(&mut self, stage: usize, id: u64) -> Option<Instance> {
        let instance = self.memory.waiting.remove(stage, &self.key, id)?;
        let place = instance.deadline().map(|due| (due, self.position, id));
        place.and_then(|place| self.agenda().remove(&place));
        Some(instance)
    }
}

/// What it means that the stage `taker` has taken an event.
fn judge(pattern: &Pattern, at: usize, taker: usize, instance: &Instance) -> Verdict {
    let stage = &pattern.stages[taker];
    if taker < at {
        Verdict::Repeat
    } else if stage.set.is_settled_false(&stage.operands, &instance.counts) {
        Verdict::SettledFalse
    } else if !stage.wait_till_end && stage.set.holds(&stage.operands, &instance.counts) {
        Verdict::Complete(taker)
    } else {
        Verdict::Open
    }
}
