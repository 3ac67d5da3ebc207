//! Moves the instances of one complex event through its stages.

use std::mem::take;

use smallvec::SmallVec;
use triplewire_sparql::term::{Fields, Miss};

use super::Occasion;
use super::agenda::Due;
use super::instance::{Instance, Takers, open_counts};
use super::memory::{Candidate, Task};
use super::turn::Turn;
use super::waiting::Slot;
use crate::event::{Event, Trace};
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
    #[inline(never)]
    pub fn deliver(&mut self, Complex { pattern, .. }: &Complex, event: &Event) {
        let waiting = &self.memory.waiting;
        // An open instance keeps another from starting. With overlap, only in the first stage.
        let blocking = if pattern.overlapping { 1 } else { usize::MAX };
        let (mut may_start, mut found) = (true, SmallVec::<[Slot; 8]>::new());
        for at in waiting.stages() {
            let mut slots = waiting.slots(at, self.key).peekable();
            may_start &= at >= blocking || slots.peek().is_none();
            if slots.peek().is_some() && (pattern.contiguous || awaits(pattern, at, event)) {
                slots.for_each(|slot| found.push(slot));
            }
        }
        found.sort_unstable_by_key(|slot| waiting.get(*slot).id());
        let mut outcome = Err(Miss::NotAwaited);
        for slot in &found {
            let at = self.memory.waiting.stage(*slot);
            let verdict = self.offer(pattern, event, at, *slot);
            may_start |= matches!(verdict, Ok(Verdict::SettledFalse | Verdict::Interruption))
                && at < blocking;
            outcome = outcome.or(verdict.map(drop));
        }
        if may_start {
            let started = self.start(pattern, event);
            outcome = if started == Err(Miss::NotAwaited) { outcome } else { outcome.or(started) };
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
        slot: Slot,
    ) -> Result<Verdict, Miss> {
        let waiting = &mut self.memory.waiting;
        let verdict = match Takers::find(pattern, at, waiting.get(slot).standing(), event, self.now)
        {
            Err(_) if pattern.contiguous => Verdict::Interruption,
            Err(why) => return Err(why),
            Ok(takers) => {
                let instance = waiting.get_mut(slot);
                instance.take(pattern, at, &self.rule.key, &takers, event);
                judge(pattern, at, takers.0, instance)
            }
        };
        if verdict != Verdict::Open {
            let instance = self.unpark(slot);
            self.follow(verdict, pattern, at, instance, event);
        }
        Ok(verdict)
    }

    fn start(&mut self, pattern: &Pattern, event: &Event) -> Result<(), Miss> {
        let mut fields = Fields::default();
        open_counts(pattern, 0, &mut fields);
        let takers = Takers::find(pattern, 0, (self.now, &fields), event, self.now)?;
        if self.memory.waiting.weight() >= self.step.capacity.instances {
            self.missed(Miss::TooManyInstances, &event.fields);
            return Ok(());
        }
        let (id, rule_deadline) = (self.next_id(), pattern.within.map(|it| self.now + it));
        let mut instance = Instance { id, fields, rule_deadline, ..Instance::default() };
        instance.enter(pattern, 0, self.now);
        instance.take(pattern, 0, &self.rule.key, &takers, event);
        instance.fields.merge_key(&self.rule.key, self.key);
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
    pub fn expire(&mut self, slot: Slot) {
        // An event that waited in the key's backlog may have repeated a stage, and moved the deadline.
        let is_due = self.memory.waiting.get(slot).deadline().is_some_and(|due| due <= self.now);
        let (Kind::Complex(Complex { pattern, completions }), true) = (&self.rule.kind, is_due)
        else {
            return;
        };
        let (at, mut instance) =
            (self.memory.waiting.stage(slot), self.memory.waiting.remove(slot));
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
            self.emit(&mut event, Occasion::TimedOut(stage + 1), &completions[stage]);
        }
    }

    /// Completes a stage, or with none the whole rule.
    fn complete(&mut self, stage: Option<usize>, mut instance: Instance, trace: Trace) {
        let event = self.event_of(&mut instance, trace);
        match (stage, &self.rule.kind) {
            (Some(stage), Kind::Complex(it))
                if it.completions[stage].conditions.is_empty() && !self.is_held() =>
            {
                self.advance(stage, instance, event)
            }
            _ => {
                let stage = stage.map(|stage| (stage, instance.into()));
                self.run(Task::Check(Candidate { event, stage, passed: 0 }))
            }
        }
    }

    fn event_of(&self, instance: &mut Instance, trace: Trace) -> Event {
        let event = Event::new(self.rule.name.clone(), self.now, take(&mut instance.fields));
        Event { trace, causes: take(&mut instance.causes), ..event }
    }

    /// Goes on from a stage whose conditions have held.
    pub fn advance(&mut self, stage: usize, mut instance: Instance, mut event: Event) {
        let Kind::Complex(Complex { pattern, completions }) = &self.rule.kind else { return };
        self.emit(&mut event, Occasion::Completed(stage + 1), &completions[stage]);
        if stage + 1 == pattern.stages.len() && !pattern.stages[stage].repeats {
            return self.propose(&mut event);
        }
        (instance.fields, instance.causes) = (event.fields, event.causes);
        instance.enter(pattern, stage + 1, self.now);
        self.park(stage + 1, instance);
    }

    /// Discards the instance that is in `stage`, wherever it waits.
    pub fn abort(&mut self, stage: usize, id: u64) {
        if let Some(slot) = self.memory.waiting.find(stage, self.key, id) {
            let instance = self.unpark(slot);
            return self.missed(Miss::Aborted, &instance.fields);
        }
        let is_it =
            |candidate: &Candidate| candidate.stage.as_ref().is_some_and(|(_, it)| it.id == id);
        match self.memory.holds.get_mut(self.key) {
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
        let (due, id) = (instance.deadline(), instance.id);
        let slot = self.memory.waiting.insert(stage, self.key, instance);
        due.into_iter().for_each(|due| self.enter_deadline(due, id, Due::Instance(slot)));
    }

    fn unpark(&mut self, slot: Slot) -> Instance {
        let instance = self.memory.waiting.remove(slot);
        let place = instance.deadline().map(|due| (due, self.position as u32, instance.id));
        place.into_iter().for_each(|place| self.agenda().cancel(place, slot));
        instance
    }
}

/// Whether an instance at this stage awaits events of this one's rule.
fn awaits(pattern: &Pattern, at: usize, event: &Event) -> bool {
    let mut stages = pattern.stages[pattern.takers(at)].iter();
    stages.any(|stage| stage.operands.iter().any(|it| it.event == event.rule))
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
