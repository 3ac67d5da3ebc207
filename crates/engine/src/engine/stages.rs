//! What happens when an instance completes a stage, or its deadline passes.

use std::mem::take;

use triplewire_sparql::term::{Fields, Miss, Time};

use super::Occasion;
use super::instance::Instance;
use super::key_context::KeyContext;
use super::open_instances::Place;
use crate::event::{Event, Trace};
use crate::limits::CATCH_UP_SLIDES;
use crate::rules::{Complex, Kind, OCCURRENCE, Pattern, Wait};

impl KeyContext<'_, '_> {
    /// Passes the deadline of the instance with this id, if it is still in this stage.
    pub fn expire(&mut self, at: usize, id: u64) {
        let (instances, pages) = self.state.instances.open(self.engine.pager);
        let Some(row) = instances.find(self.key, pages) else { return };
        let place = match self.state.has_retired {
            true => {
                self.state.instances.place_of(row, id, pages).filter(|place| place.stage() == at)
            }
            false => Some(Place::new(self.state.version, at, id)),
        };
        let Some(place) = place else { return };
        // An event that waited in the key's backlog may have repeated a stage, and moved the deadline.
        let deadline =
            self.state.instances.get(row, place, pages).and_then(|stored| stored.deadline());
        if deadline.is_some_and(|due| due <= self.now)
            && let Kind::Complex(complex) = &self.rule_of(place.version()).1.kind
            && let Some(instance) = self.unpark(row, place)
        {
            self.state.instances.remove_if_empty(row, pages);
            self.under(place.version(), |context| context.time_out(complex, at, instance));
        }
    }

    /// A stage's own deadline is judged before the rule's.
    fn time_out(
        &mut self,
        Complex { pattern, completions }: &Complex,
        at: usize,
        mut instance: Instance,
    ) {
        let trace = Trace { chain: instance.chain.clone(), ..Trace::default() };
        if pattern.is_enough(at) {
            return self.complete_rule(instance, trace);
        }
        let stage = pattern.closing(at);
        let awaited = &pattern.stages[stage];
        let is_stage_deadline = instance.stage_deadline == instance.deadline();
        if is_stage_deadline && awaited.set.holds(&awaited.operands, &instance.counts) {
            return self.complete_stage(stage, instance, trace);
        }
        self.discard(&instance, Miss::Deadline);
        if is_stage_deadline && self.why_inactive().is_none() {
            let mut event = self.event_of(&mut instance, trace);
            self.emit(&mut event, Occasion::TimedOut(stage + 1), &completions[stage]);
        }
    }

    pub(super) fn complete_stage(&mut self, stage: usize, mut instance: Instance, trace: Trace) {
        let Kind::Complex(complex) = &self.rule.kind else { return };
        if complex.pattern.stages[stage].fires_each_time {
            instance.occurrences += 1;
            instance.fields.set(OCCURRENCE.into(), instance.occurrences.into());
        }
        let event = self.event_of(&mut instance, trace);
        if complex.completions[stage].conditions.is_empty() && !self.is_held() {
            return self.leave_stage(stage, instance, event);
        }
        self.count_if_new(&instance);
        let (instances, pages) = self.state.instances.open(self.engine.pager);
        instances.hold(self.key, stage, &mut instance, pages);
        self.submit(event, Some((stage, instance.into())));
    }

    /// Ends an instance whose remaining stages are all optional.
    pub(super) fn complete_rule(&mut self, mut instance: Instance, trace: Trace) {
        self.close(&instance);
        let event = self.event_of(&mut instance, trace);
        self.submit(event, None);
    }

    #[inline(always)]
    fn event_of(&self, instance: &mut Instance, trace: Trace) -> Event {
        let event =
            Event::new(self.rule.name.clone(), self.event_time(), take(&mut instance.fields));
        Event { trace, causes: take(&mut instance.causes), ..event }
    }

    /// Goes on from a stage whose conditions have held.
    pub fn leave_stage(&mut self, stage: usize, mut instance: Instance, mut event: Event) {
        let Kind::Complex(Complex { pattern, completions }) = &self.rule.kind else { return };
        self.emit(&mut event, Occasion::Completed(stage + 1), &completions[stage]);
        if pattern.stages[stage].fires_each_time {
            instance.fields = event.fields.clone();
            instance.causes = event.causes.clone();
            self.start_again(pattern, stage, instance);
            return self.propose(&mut event);
        }
        if stage + 1 == pattern.stages.len() && !pattern.stages[stage].repeats {
            self.close(&instance);
            return self.propose(&mut event);
        }
        instance.fields = event.fields;
        instance.causes = event.causes;
        self.enter(pattern, stage + 1, &mut instance);
        self.park(stage + 1, instance);
    }

    /// Lets a last stage that has fired wait again. One that waits for a time which has come would do so without end.
    fn start_again(&mut self, pattern: &Pattern, stage: usize, mut instance: Instance) {
        self.enter(pattern, stage, &mut instance);
        if pattern.stages[stage].wait_till_end
            && let Some(deadline) = instance.stage_deadline
        {
            let period = deadline.0 - self.now.0;
            if period == 0 {
                return self.close(&instance);
            }
            let skipped = (self.target_time().0 - deadline.0) / period - CATCH_UP_SLIDES;
            if skipped > 0 {
                instance.stage_deadline = Some(deadline + skipped * period);
                self.missed(Miss::SlidesSkipped, &instance.fields);
            }
        }
        self.park(stage, instance);
    }

    #[inline(always)]
    pub(super) fn enter(&mut self, pattern: &Pattern, at: usize, instance: &mut Instance) {
        instance.enter(pattern, at, self.now);
        let within = &pattern.stages[pattern.closing(at)].within;
        instance.stage_deadline = self.deadline_after(within, &instance.fields);
    }

    /// The end of a wait that starts now. If its expression gives no time, it has none.
    #[inline(always)]
    pub(super) fn deadline_after(&mut self, wait: &Option<Wait>, fields: &Fields) -> Option<Time> {
        let length = wait.as_ref()?.length(self.event_time(), fields);
        if length.is_none() {
            self.missed(Miss::NoDeadline, fields);
        }
        Some(self.now + length?)
    }
}
