//! Offers events to the instances of one complex event, and starts new ones.

use smallvec::SmallVec;
use triplewire_sparql::term::{Fields, Millis, Miss, Time, is_same};

use super::instance::{Instance, OperandMatch, Waiting, open_counts};
use super::key_context::KeyContext;
use super::open_instances::{Place, StoredInstance};
use super::timers::Deadline;
use super::versions::Version;
use crate::event::Event;
use crate::limits::{ALL_UNINDEXED_INSTANCES, UNINDEXED_INSTANCES};
use crate::rules::Pattern;
use crate::state::Slot;

/// Up to this many instances of a rule are never indexed for searches, however many rules there are.
const FEWEST_UNINDEXED: usize = 2;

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

/// What an event has done to the instances that its key had.
pub struct Offered {
    /// Whether any took it, or why none did.
    pub outcome: Result<(), Miss>,
    pub may_start: bool,
}

impl Default for Offered {
    #[inline]
    fn default() -> Self {
        Self { outcome: Err(Miss::NotAwaited), may_start: true }
    }
}

/// The instances of one stage that are yet to be visited.
struct Visit {
    next: Place,
    /// The ids of the later ones, the oldest last, unless all are visited.
    found: Option<Vec<u64>>,
}

impl KeyContext<'_, '_> {
    /// Offers an event to the instances of its key, and lets it start one if it may.
    #[inline(never)]
    pub fn match_event(&mut self, pattern: &Pattern, event: &Event) {
        let offered = self.offer(pattern, event);
        self.start_if_allowed(pattern, event, offered);
    }

    /// Offers an event to those instances of its key that are of the version at hand.
    #[inline(always)]
    pub fn offer(&mut self, pattern: &Pattern, event: &Event) -> Offered {
        let clock = (self.now, self.clock_offset());
        let (instances, pages) = self.state.instances.open(self.engine.pager);
        let Some(row) = instances.find(self.key, pages) else { return Offered::default() };
        // Most keys have one instance, which leaves most events alone.
        let (place, verdict) = match instances.only(row) {
            Some(&(place, ref stored)) if place.version() == self.version => {
                match judge_operands(pattern, place.stage(), stored, event, clock) {
                    Err(why) => (place, Err(why)),
                    Ok(operands) => {
                        let verdict = self.take_event(pattern, event, row, place, operands);
                        self.state.instances.remove_if_empty(row, pages);
                        (place, verdict)
                    }
                }
            }
            _ => return self.offer_to_all(pattern, event, row),
        };
        let may_start = !is_blocking(pattern, place.stage()) || has_failed(verdict);
        Offered { outcome: verdict.map(drop), may_start }
    }

    #[inline(always)]
    pub fn start_if_allowed(&mut self, pattern: &Pattern, event: &Event, offered: Offered) {
        let Offered { mut outcome, may_start } = offered;
        if may_start {
            let started = self.start(pattern, event);
            outcome = if started == Err(Miss::NotAwaited) { outcome } else { outcome.or(started) };
        }
        if let Err(why) = outcome {
            self.missed(why, &event.fields);
            if why == Miss::ExpressionError {
                let cause = self.filter_error(pattern, event);
                self.explain_error(cause);
            }
        }
    }

    /// Why a filter raises an error for an event: that of the first stage, or of where the key's oldest instance waits.
    #[cold]
    fn filter_error(&mut self, pattern: &Pattern, event: &Event) -> Option<String> {
        let error_in = |stage: usize, fields: &Fields| {
            let operands =
                pattern.stages[pattern.takers(stage)].iter().flat_map(|own| &own.operands);
            let awaiting = operands.filter(|operand| operand.event == event.rule);
            (awaiting.flat_map(|operand| &operand.filter))
                .find_map(|filter| filter.error(event.time, &[&event.fields, fields]))
        };
        let (instances, pages) = self.state.instances.open(self.engine.pager);
        let oldest = instances
            .find(self.key, pages)
            .and_then(|row| instances.first_from(row, Place::new(self.version, 0, 0), pages))
            .filter(|(place, _)| place.version() == self.version);
        let error =
            oldest.and_then(|(place, stored)| error_in(place.stage(), stored.waiting().fields));
        error.or_else(|| {
            let mut fields = Fields::default();
            open_counts(pattern, 0, &mut fields);
            error_in(0, &fields)
        })
    }

    /// Visits the instances oldest first, and each once, even if it moves to a later stage.
    #[inline(never)]
    fn offer_to_all(&mut self, pattern: &Pattern, event: &Event, row: Slot) -> Offered {
        let pages = self.state.instances.pages(self.engine.pager);
        let mut outcome = Err(Miss::NotAwaited);
        let mut visits = SmallVec::<[Visit; 2]>::new();
        let mut blocks_a_start = false;
        let mut from = Place::new(self.version, 0, 0);
        while let Some(&(first, _)) = self.state.instances.first_from(row, from, pages)
            && first.version() == self.version
        {
            let stage = first.stage();
            from = Place::new(self.version, stage + 1, 0);
            blocks_a_start |= is_blocking(pattern, stage);
            if !pattern.contiguous && !awaits(pattern, stage, event) {
                continue;
            }
            let Some(mut found) = self.search_instances(pattern, row, stage, event) else {
                visits.push(Visit { next: first, found: None });
                continue;
            };
            found.reverse();
            match found.pop() {
                Some(id) => visits.push(Visit { next: first.with_id(id), found: Some(found) }),
                None => outcome = Err(Miss::FilterFalse),
            }
        }
        let clock = (self.now, self.clock_offset());
        let mut has_freed_a_start = false;
        while let Some(oldest) = (0..visits.len()).min_by_key(|index| visits[*index].next.id()) {
            let place = visits[oldest].next;
            let following = match &mut visits[oldest].found {
                Some(found) => found.pop().map(|id| place.with_id(id)),
                None => {
                    (self.state.instances.first_from(row, place.with_id(place.id() + 1), pages))
                        .map(|(later, _)| *later)
                        .filter(|later| later.with_id(0) == place.with_id(0))
                }
            };
            match following {
                Some(next) => visits[oldest].next = next,
                None => drop(visits.swap_remove(oldest)),
            }
            let Some(stored) = self.state.instances.get(row, place, pages) else { continue };
            let verdict = judge_operands(pattern, place.stage(), stored, event, clock)
                .and_then(|operands| self.take_event(pattern, event, row, place, operands));
            has_freed_a_start |= is_blocking(pattern, place.stage()) && has_failed(verdict);
            outcome = outcome.or(verdict.map(drop));
        }
        self.state.instances.remove_if_empty(row, pages);
        Offered { outcome, may_start: !blocks_a_start || has_freed_a_start }
    }

    /// Without operands, the event interrupts the instance.
    #[inline(never)]
    fn take_event(
        &mut self,
        pattern: &Pattern,
        event: &Event,
        row: Slot,
        place: Place,
        operands: Option<OperandMatch>,
    ) -> Result<Verdict, Miss> {
        let at = place.stage();
        let mut instance = self.unpark(row, place).ok_or(Miss::NotAwaited)?;
        let taker = operands.as_ref().map_or(at, |operands| operands.stage);
        let verdict = operands.map_or(Verdict::Interruption, |operands| {
            instance.record(pattern, at, &self.rule.key, &operands, event);
            judge(pattern, at, operands.stage, &instance)
        });
        if verdict == Verdict::Open && taker == at {
            self.park_without_timer(at, instance);
            return Ok(verdict);
        }
        if let Some(deadline) = instance.deadline() {
            self.cancel_timer(deadline, place.id());
        }
        self.follow(verdict, pattern, at.max(taker), instance, event);
        Ok(verdict)
    }

    #[inline(always)]
    fn start(&mut self, pattern: &Pattern, event: &Event) -> Result<(), Miss> {
        let mut fields = Fields::default();
        open_counts(pattern, 0, &mut fields);
        let waiting = Waiting { since: self.now, fields: &fields, has_begun: false };
        let operands = OperandMatch::find(pattern, 0, waiting, event, (self.now, 0))?;
        self.open_instance(pattern, event, &operands, fields);
        Ok(())
    }

    #[inline(never)]
    fn open_instance(
        &mut self,
        pattern: &Pattern,
        event: &Event,
        operands: &OperandMatch,
        fields: Fields,
    ) {
        if self.format1_dropped_instance() {
            return;
        }
        let mut instance =
            Instance { id: self.next_id(), version: self.version, fields, ..Instance::default() };
        instance.enter(pattern, 0, self.now);
        instance.record(pattern, 0, &self.rule.key, operands, event);
        instance.fields.merge_key(&self.rule.key, self.key);
        instance.rule_deadline = self.deadline_after(&pattern.within, &instance.fields);
        instance.stage_deadline = self.deadline_after(&pattern.stages[0].within, &instance.fields);
        self.follow(judge(pattern, 0, 0, &instance), pattern, 0, instance, event);
    }

    #[inline(always)]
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
            Verdict::Complete(stage) => self.complete_stage(stage, instance, event.trace.clone()),
            Verdict::Repeat => {
                self.enter(pattern, at, &mut instance);
                self.park(at, instance);
            }
            Verdict::SettledFalse => self.discard(&instance, Miss::SettledFalse),
            Verdict::Interruption if pattern.is_enough(at) => {
                self.complete_rule(instance, event.trace.clone())
            }
            Verdict::Interruption => self.discard(&instance, Miss::Interrupted),
        }
    }

    /// Discards an instance of this key, wherever it waits.
    pub fn abort(&mut self, id: u64) {
        let (instances, pages) = self.state.instances.open(self.engine.pager);
        if let Some(row) = instances.find(self.key, pages)
            && let Some(place) = instances.place_of(row, id, pages)
            && let Some(instance) = self.unpark(row, place)
        {
            self.state.instances.remove_if_empty(row, pages);
            if let Some(deadline) = instance.deadline() {
                self.cancel_timer(deadline, id);
            }
            self.discard(&instance, Miss::Aborted);
        } else {
            self.abort_candidate(id);
        }
    }

    #[inline(always)]
    pub(super) fn park(&mut self, stage: usize, mut instance: Instance) {
        instance.format1_bulk = self.format1_bulk(&instance);
        if let Some(deadline) = instance.deadline() {
            self.set_timer(deadline, instance.id, Deadline::Stage(stage));
        }
        self.count_if_new(&instance);
        self.park_without_timer(stage, instance);
    }

    #[inline(always)]
    fn park_without_timer(&mut self, stage: usize, instance: Instance) {
        let place = Place::new(instance.version, stage, instance.id);
        let (instances, pages) = self.state.instances.open(self.engine.pager);
        let row = instances.park(self.key, stage, instance, pages);
        if instances.len() > FEWEST_UNINDEXED {
            let share = ALL_UNINDEXED_INSTANCES / self.engine.rules.rules.len();
            instances.index_oldest(share.clamp(FEWEST_UNINDEXED, UNINDEXED_INSTANCES), pages);
        }
        let len = instances.len_of(row);
        self.index_instance(row, place, len);
    }

    #[inline(always)]
    pub(super) fn unpark(&mut self, row: Slot, place: Place) -> Option<Instance> {
        let (instances, pages) = self.state.instances.open(self.engine.pager);
        let instance = instances.unpark(row, place, pages)?;
        let len = instances.len_of(row);
        self.unindex_instance(place, &instance.fields, len);
        Some(instance)
    }

    /// An event that has waited may open an instance under a retired version.
    #[inline(always)]
    pub(super) fn count_if_new(&mut self, instance: &Instance) {
        if instance.version != self.state.version && instance.counted_in.is_none() {
            self.state.instances.count_retired(instance.version, 1);
        }
    }

    pub fn version_of_instance(&mut self, id: u64) -> Option<Version> {
        let (instances, pages) = self.state.instances.open(self.engine.pager);
        let place =
            instances.find(self.key, pages).and_then(|row| instances.place_of(row, id, pages));
        let (conditions, pages) = self.state.conditions.open(self.engine.pager);
        place.map(Place::version).or_else(|| {
            conditions.get(self.key, pages)?.find_instance(id, pages, |candidate| candidate.version)
        })
    }

    pub(super) fn discard(&mut self, instance: &Instance, why: Miss) {
        self.close(instance);
        self.missed(why, &instance.fields);
    }

    pub fn close(&mut self, instance: &Instance) {
        if instance.version != self.state.version && instance.counted_in.is_some() {
            self.state.instances.count_retired(instance.version, -1);
        }
        let (instances, pages) = self.state.instances.open(self.engine.pager);
        instances.close(instance, pages);
    }
}

/// An open instance keeps another from starting. With overlap, it does so only in the first stage.
#[inline]
fn is_blocking(pattern: &Pattern, stage: usize) -> bool {
    stage == 0 || !pattern.overlapping
}

/// Whether the event has ended the instance without being a part of it, and so may start another.
#[inline]
fn has_failed(verdict: Result<Verdict, Miss>) -> bool {
    matches!(verdict, Ok(Verdict::SettledFalse | Verdict::Interruption))
}

/// The operands that take an event, nothing if it interrupts the instance, or why it leaves the instance alone.
#[inline(always)]
fn judge_operands(
    pattern: &Pattern,
    at: usize,
    stored: &StoredInstance,
    event: &Event,
    clock: (Time, Millis),
) -> Result<Option<OperandMatch>, Miss> {
    match OperandMatch::find(pattern, at, stored.waiting(), event, clock) {
        Err(why) if !pattern.contiguous => Err(why),
        operands => Ok(operands.ok()),
    }
}

/// Whether an instance at this stage awaits events of this one's rule.
#[inline]
fn awaits(pattern: &Pattern, at: usize, event: &Event) -> bool {
    let mut stages = pattern.stages[pattern.takers(at)].iter();
    stages.any(|stage| stage.operands.iter().any(|operand| is_same(&operand.event, &event.rule)))
}

/// What it means for an instance at the stage `at` that the stage `taker` has taken an event.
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
