//! Checks conditions. While one waits for an answer its key is held, and the key's later work waits in order.

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Fields, Key, Miss, Time};

use super::Answer;
use super::instance::Instance;
use super::key_context::KeyContext;
use super::request::Question;
use super::timers::Deadline;
use super::versions::Version;
use crate::event::Event;
use crate::rules::{Completion, Condition, Kind, Rule};
use crate::state::{KeyedTable, Pages, Slot, Stored, Tree, Upkeep};

/// The held keys of one rule.
#[derive(Default, Serialize, Deserialize)]
pub struct Conditions {
    by_key: KeyedTable<PendingCondition>,
    keys_by_request: Tree<u64, Key>,
    /// The time and the request of each held key.
    times: Tree<(Time, u64), ()>,
    /// How many events and instances wait for a condition, their own or an earlier one's.
    held: usize,
    /// What format 1 counted: the held keys and all that is in their backlogs, unless a key is catching up on it.
    pub format1_weight: usize,
    /// The number of the last request that was handed out since the engine was opened.
    #[serde(skip)]
    pub last_handed_out: u64,
    /// How many of those have no answer yet.
    #[serde(skip)]
    pub open_requests: usize,
}

#[derive(Serialize, Deserialize)]
pub struct PendingCondition {
    /// The number of the request whose answer the key waits for.
    pub request: u64,
    /// The key's time when it was held, from which it catches up.
    pub since: Time,
    pub candidate: Candidate,
    pub backlog: Backlog,
}

/// What a key has yet to do, in order: by time, by [`Task::rank`], and by age.
pub type Backlog = Tree<BacklogKey, Task>;
pub type BacklogKey = (Time, u8, u64);

/// The names of the variants are stored.
#[derive(Serialize, Deserialize)]
pub enum Task {
    Check(Candidate),
    /// A deadline, with the id of what has it.
    Pass(u64, Deadline),
    Deliver(Event),
}

/// A stage that completes, or a rule that fires, if its conditions hold.
#[derive(Serialize, Deserialize)]
pub struct Candidate {
    pub event: Event,
    /// The stage, and the instance, whose fields and causes are in `event` meanwhile.
    pub stage: Option<(usize, Box<Instance>)>,
    /// How many of the conditions have held.
    pub passed: usize,
    /// The version of the rule whose conditions those are.
    #[serde(default)]
    pub version: Version,
}

/// What becomes of the condition that a key waits for.
enum Outcome {
    /// Its query or call has added these fields.
    Answered(Fields),
    Fails(Miss),
    AskAgain,
    /// The candidate is checked from the start, under the current version.
    StartOver,
}

impl Task {
    pub fn rank(&self) -> u8 {
        match self {
            Self::Check(_) => 0,
            Self::Pass(..) => 1,
            Self::Deliver(_) => 2,
        }
    }

    /// How many events or instances it holds.
    pub fn held(&self) -> usize {
        usize::from(!matches!(self, Self::Pass(..)))
    }
}

impl Candidate {
    pub fn is_instance(&self, id: u64) -> bool {
        self.stage.as_ref().is_some_and(|(_, instance)| instance.id == id)
    }

    fn completion<'r>(&self, rule: &'r Rule) -> &'r Completion {
        match (&self.stage, &rule.kind) {
            (Some((stage, _)), Kind::Complex(complex)) => &complex.completions[*stage],
            _ => &rule.completion,
        }
    }

    pub fn next_condition<'r>(&self, rule: &'r Rule) -> Option<&'r Condition> {
        self.completion(rule).conditions.get(self.passed)
    }

    /// Tests the expression of its next condition, and moves past that condition.
    fn pass(&mut self, rule: &Rule) -> Result<(), Miss> {
        let filter = self.next_condition(rule).and_then(|condition| condition.filter.as_ref());
        self.passed += 1;
        match filter.map_or(Ok(()), |filter| filter.test(self.event.time, &self.event.fields)) {
            Err(Miss::FilterFalse) => Err(Miss::ConditionFalse),
            result => result,
        }
    }
}

impl PendingCondition {
    /// Finds an instance that waits for this condition, or behind it.
    pub fn find_instance<T>(
        &self,
        id: u64,
        pages: Pages<'_>,
        read: impl Fn(&Candidate) -> T,
    ) -> Option<T> {
        if self.candidate.is_instance(id) {
            return Some(read(&self.candidate));
        }
        self.find_in_backlog(id, pages, |_, candidate| read(candidate))
    }

    /// Finds an instance that waits for its turn. Those are at the start of the backlog.
    fn find_in_backlog<T>(
        &self,
        id: u64,
        pages: Pages<'_>,
        mut read: impl FnMut(&BacklogKey, &Candidate) -> T,
    ) -> Option<T> {
        let mut found = None;
        self.backlog.scan(pages, |key, task| match task {
            Task::Check(candidate) if candidate.is_instance(id) => {
                found = Some(read(key, candidate));
                std::ops::ControlFlow::Break(())
            }
            _ => std::ops::ControlFlow::Continue(()),
        });
        found
    }
}

impl Conditions {
    #[inline]
    pub fn held(&self) -> usize {
        self.held
    }

    pub fn get(&mut self, key: &Key, pages: Pages<'_>) -> Option<&PendingCondition> {
        let slot = self.by_key.find(key, pages)?;
        Some(self.by_key.read(slot))
    }

    /// The time since which a key is held, or the earliest of all keys.
    pub fn earliest(&mut self, key: Option<&Key>, pages: Pages<'_>) -> Option<Time> {
        match key {
            Some(key) if self.held > 0 => self.get(key, pages).map(|pending| pending.since),
            _ => self.times.first(pages).map(|((since, _), ())| *since),
        }
    }

    /// The number and the key of the first request after this one.
    pub fn request_after(&mut self, request: u64, pages: Pages<'_>) -> Option<(u64, Key)> {
        self.keys_by_request.first_from(&(request + 1), pages).cloned()
    }

    pub fn hold(
        &mut self,
        key: &Key,
        request: u64,
        since: Time,
        candidate: Candidate,
        pages: Pages<'_>,
    ) -> Slot {
        self.held += 1;
        self.format1_weight += 1;
        self.keys_by_request.insert(request, key.clone(), pages);
        self.times.insert((since, request), (), pages);
        self.by_key.insert(
            key,
            PendingCondition { request, since, candidate, backlog: Backlog::default() },
            pages,
        )
    }

    pub fn defer(&mut self, slot: Slot, place: BacklogKey, task: Task, pages: Pages<'_>) {
        self.held += task.held();
        let replaced = self.by_key.edit(slot, pages).backlog.insert(place, task, pages);
        self.format1_weight += usize::from(replaced.is_none());
    }

    /// The tasks of the backlog still count as held.
    fn release(&mut self, slot: Slot, pages: Pages<'_>) -> PendingCondition {
        let pending = self.by_key.remove(slot, pages);
        self.held -= 1;
        self.format1_weight -= 1 + pending.backlog.len();
        self.keys_by_request.remove(&pending.request, pages);
        self.times.remove(&(pending.since, pending.request), pages);
        self.open_requests -= usize::from(pending.request <= self.last_handed_out);
        pending
    }
}

impl KeyContext<'_, '_> {
    #[inline]
    pub fn is_held(&mut self) -> bool {
        !self.state.conditions.by_key.is_empty() && self.held_slot().is_some()
    }

    #[inline(never)]
    fn held_slot(&mut self) -> Option<Slot> {
        let (conditions, pages) = self.state.conditions.open(self.engine.pager);
        conditions.by_key.find(self.key, pages).filter(|_| !self.engine.shared.skips_waiting)
    }

    /// Adds a task to the backlog of the key, which must be held.
    pub fn defer(&mut self, task: Task) {
        let Some(slot) = self.held_slot() else { return };
        let age = if let Task::Pass(id, _) = task { id } else { self.next_id() };
        let (conditions, pages) = self.state.conditions.open(self.engine.pager);
        conditions.defer(slot, (self.now, task.rank(), age), task, pages);
    }

    /// Checks conditions until one fails, or needs an answer from outside.
    pub fn check(&mut self, candidate: Candidate) {
        self.under(candidate.version, |context| context.check_conditions(candidate));
    }

    fn check_conditions(&mut self, mut candidate: Candidate) {
        while let Some(condition) = candidate.next_condition(self.rule) {
            if condition.query.is_some() && self.engine.shared.skips_waiting {
                candidate.passed += 1;
                continue;
            }
            if condition.query.is_some() {
                let request = self.engine.shared.header.next_number();
                let (conditions, pages) = self.state.conditions.open(self.engine.pager);
                conditions.hold(self.key, request, self.now, candidate, pages);
                self.engine.shared.requesting.insert(self.position);
                return;
            }
            if let Err(why) = candidate.pass(self.rule) {
                return self.reject(candidate, why);
            }
        }
        match candidate.stage {
            Some((stage, instance)) => self.leave_stage(stage, *instance, candidate.event),
            None => self.apply_rate_limits(candidate.event),
        }
    }

    fn reject(&mut self, candidate: Candidate, why: Miss) {
        if let Some((_, instance)) = &candidate.stage {
            self.close(instance);
        }
        let Event { time, fields, .. } = &candidate.event;
        self.missed(why, fields);
        if why == Miss::ExpressionError {
            let conditions = &candidate.completion(self.rule_of(candidate.version).1).conditions;
            let filter = conditions[candidate.passed - 1].filter.as_ref();
            self.explain_error(filter.and_then(|filter| filter.error(*time, fields)));
        }
    }

    pub fn handle_answer(&mut self, answer: Answer) {
        let (conditions, pages) = self.state.conditions.open(self.engine.pager);
        let pending =
            conditions.get(self.key, pages).filter(|pending| pending.request == answer.request);
        let retired = &self.engine.retired[self.position];
        let Some(question) = pending.and_then(|pending| {
            Question::of(&pending.candidate, self.engine.rules, self.position, retired)
        }) else {
            return;
        };
        self.resume(match (answer.result, question.condition.on_error) {
            (Ok(row), _) => row.map_or(Outcome::Fails(Miss::ConditionFalse), Outcome::Answered),
            (Err(_), Some(true)) => Outcome::Answered(Fields::default()),
            (Err(_), None) if answer.is_missing && question.is_withdrawn => Outcome::StartOver,
            (Err(_), None) if answer.is_missing => Outcome::AskAgain,
            (Err(_), _) => Outcome::Fails(Miss::ConditionFailed),
        });
    }

    /// Discards an instance whose stage is complete, and waits for a condition.
    pub fn abort_candidate(&mut self, id: u64) {
        let Some(slot) = self.held_slot() else { return };
        let (conditions, pages) = self.state.conditions.open(self.engine.pager);
        let pending = conditions.by_key.edit(slot, pages);
        if pending.candidate.is_instance(id) {
            return self.resume(Outcome::Fails(Miss::Aborted));
        }
        if let Some(place) = pending.find_in_backlog(id, pages, |place, _| *place)
            && let Some(Task::Check(candidate)) = pending.backlog.remove(&place, pages)
        {
            conditions.held -= 1;
            conditions.format1_weight -= 1;
            self.reject(candidate, Miss::Aborted);
        }
    }

    /// Takes the outcome that the key waits for, and catches up until the key is held again.
    fn resume(&mut self, outcome: Outcome) {
        let Some(slot) = self.held_slot() else { return };
        let (conditions, pages) = self.state.conditions.open(self.engine.pager);
        let PendingCondition { since, candidate, backlog, .. } = conditions.release(slot, pages);
        self.release_dependents();
        self.now = since;
        self.backlog = Some(backlog);
        self.conclude(candidate, outcome);
        while !self.is_held()
            && let Some(((time, _, age), task)) =
                self.backlog.as_mut().and_then(|rest| rest.pop_first(pages))
        {
            self.state.conditions.held -= task.held();
            self.now = time;
            let version = match task {
                Task::Pass(..) if self.current_rule().event_time.is_none() => {
                    self.version_at_time(time)
                }
                Task::Deliver(_) => self.version_at_id(age),
                _ => self.state.version,
            };
            self.under(version, |context| context.run(task));
        }
        if let (Some(slot), Some(rest)) = (self.held_slot(), self.backlog.take()) {
            self.state.conditions.format1_weight += rest.len();
            let backlog = &mut self.state.conditions.by_key.edit(slot, pages).backlog;
            let mut newer = std::mem::replace(backlog, rest);
            while let Some((place, task)) = newer.pop_first(pages) {
                backlog.insert(place, task, pages);
            }
        }
    }

    fn conclude(&mut self, mut candidate: Candidate, outcome: Outcome) {
        let rule = self.rule_of(candidate.version).1;
        let passed = match outcome {
            Outcome::Answered(row) => {
                candidate.event.fields.merge(&row);
                candidate.event.fields.merge_key(&rule.key, self.key);
                candidate.pass(rule)
            }
            Outcome::Fails(why) => Err(why),
            Outcome::AskAgain => Ok(()),
            Outcome::StartOver => {
                if let Some((_, instance)) = &mut candidate.stage {
                    self.state.instances.count_retired(instance.version, -1);
                    instance.version = self.state.version;
                }
                candidate.version = self.state.version;
                candidate.passed = 0;
                Ok(())
            }
        };
        match passed {
            Ok(()) => self.check(candidate),
            Err(why) => self.reject(candidate, why),
        }
    }
}

impl Stored for Conditions {
    fn upkeep(&mut self, upkeep: Upkeep, pages: Pages<'_>) -> bool {
        self.keys_by_request.upkeep(upkeep, pages)
            & self.times.upkeep(upkeep, pages)
            & self.by_key.upkeep(upkeep, pages)
    }
}

impl Stored for PendingCondition {
    fn upkeep(&mut self, upkeep: Upkeep, pages: Pages<'_>) -> bool {
        self.candidate.event.upkeep(upkeep, pages) & self.backlog.upkeep(upkeep, pages)
    }
}

impl Stored for Task {
    fn upkeep(&mut self, upkeep: Upkeep, pages: Pages<'_>) -> bool {
        match self {
            Self::Check(Candidate { event, .. }) | Self::Deliver(event) => {
                event.upkeep(upkeep, pages)
            }
            Self::Pass(..) => true,
        }
    }
}
