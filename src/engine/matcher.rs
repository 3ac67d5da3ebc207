//! Moves the instances of one complex event through its stages.

use std::mem::take;

use super::Occasion;
use super::instance::Instance;
use super::memory::{Candidate, Deadline, Task};
use super::turn::Turn;
use crate::event::{Event, Fields, Miss, Name, Trace};
use crate::rules::{Complex, Kind, Stage};

/// What an event that a stage took does to it.
#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Open,
    Complete,
    SettledFalse,
}

impl Turn<'_, '_> {
    /// Offers an event to the instances of its key, and lets it start one if it may.
    pub fn deliver(&mut self, complex: &Complex, event: &Event) {
        let (pattern, waiting) = (&complex.pattern, &self.memory.waiting);
        let awaits =
            |stage: &usize| pattern.stages[*stage].operands.iter().any(|it| it.event == event.rule);
        // An open instance keeps another from starting. With overlap, only in the first stage.
        let blocking = if pattern.overlapping { 1 } else { pattern.stages.len() };
        let mut may_start = !waiting.has(&self.key, blocking);
        let stages = (0..pattern.stages.len()).filter(awaits);
        let mut found: Vec<_> = stages
            .flat_map(|stage| waiting.ids(stage, &self.key).map(move |id| (id, stage)))
            .collect();
        found.sort_unstable();
        let mut outcome = Err(Miss::NotAwaited);
        for (id, stage) in found {
            let verdict = self.offer(complex, event, stage, id);
            may_start |= verdict == Ok(Verdict::SettledFalse) && stage < blocking;
            outcome = outcome.or(verdict.map(drop));
        }
        if may_start && awaits(&0) {
            outcome = outcome.or(self.start(complex, event));
        }
        if let Err(why) = outcome {
            self.missed(why, &event.fields);
        }
    }

    fn offer(
        &mut self,
        complex: &Complex,
        event: &Event,
        stage: usize,
        id: u64,
    ) -> Result<Verdict, Miss> {
        let instance = self.memory.waiting.get(stage, &self.key, id).ok_or(Miss::NotAwaited)?;
        let verdict = judge(&complex.pattern.stages[stage], &self.rule.key, instance, event)?;
        if verdict != Verdict::Open
            && let Some(instance) = self.unpark(stage, id)
        {
            self.follow(verdict, stage, instance, event);
        }
        Ok(verdict)
    }

    fn start(&mut self, Complex { pattern, .. }: &Complex, event: &Event) -> Result<(), Miss> {
        let (fields, end) =
            (Fields::of_key(&self.rule.key, &self.key), pattern.within.map(|it| self.now + it));
        let mut instance = Instance::new(0, fields, end);
        instance.enter(&pattern.stages[0], self.now);
        let verdict = judge(&pattern.stages[0], &self.rule.key, &mut instance, event)?;
        instance.id = self.next_id();
        self.follow(verdict, 0, instance, event);
        Ok(())
    }

    fn follow(&mut self, verdict: Verdict, stage: usize, instance: Instance, event: &Event) {
        match verdict {
            Verdict::Open => self.park(stage, instance),
            Verdict::Complete => self.complete(stage, instance, event.trace.clone()),
            Verdict::SettledFalse => self.missed(Miss::SettledFalse, &instance.fields),
        }
    }

    /// Passes an instance's deadline. A stage's own is judged before the rule's.
    pub fn expire(&mut self, stage: usize, id: u64) {
        let (Kind::Complex(complex), Some(mut instance)) =
            (&self.rule.kind, self.unpark(stage, id))
        else {
            return;
        };
        let (awaited, is_own) =
            (&complex.pattern.stages[stage], instance.stage_deadline == instance.deadline());
        let trace = Trace { chain: instance.chain.clone(), ..Trace::default() };
        if is_own && awaited.set.holds(&awaited.operands, &instance.counts) {
            return self.complete(stage, instance, trace);
        }
        self.missed(Miss::Deadline, &instance.fields);
        if is_own && self.refusal().is_none() {
            let mut event = self.event_of(&mut instance, trace);
            self.emit(&mut event, Occasion::TimedOut(stage + 1), &complex.finishes[stage]);
        }
    }

    fn complete(&mut self, stage: usize, mut instance: Instance, trace: Trace) {
        let event = self.event_of(&mut instance, trace);
        self.run(Task::Check(Candidate { event, stage: Some((stage, instance)), passed: 0 }));
    }

    fn event_of(&self, instance: &mut Instance, trace: Trace) -> Event {
        let event = Event::new(self.rule.name.clone(), self.now, take(&mut instance.fields));
        Event { trace, causes: take(&mut instance.causes), ..event }
    }

    /// Goes on from a stage whose conditions have held.
    pub fn advance(&mut self, stage: usize, mut instance: Instance, mut event: Event) {
        let Kind::Complex(complex) = &self.rule.kind else { return };
        self.emit(&mut event, Occasion::Completed(stage + 1), &complex.finishes[stage]);
        let Some(next) = complex.pattern.stages.get(stage + 1) else {
            return self.check(Candidate { event, stage: None, passed: 0 });
        };
        (instance.fields, instance.causes) = (event.fields, event.causes);
        instance.enter(next, self.now);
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
                hold.backlog.retain(|_, task| !matches!(task, Task::Check(it) if is_it(it)))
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
        instance.deadline().and_then(|due| self.step.agenda.remove(&(due, self.position, id)));
        Some(instance)
    }
}

fn judge(
    stage: &Stage,
    key: &[Name],
    instance: &mut Instance,
    event: &Event,
) -> Result<Verdict, Miss> {
    instance.take(stage, key, event)?;
    Ok(if stage.set.is_settled_false(&stage.operands, &instance.counts) {
        Verdict::SettledFalse
    } else if !stage.wait_till_end && stage.set.holds(&stage.operands, &instance.counts) {
        Verdict::Complete
    } else {
        Verdict::Open
    })
}
