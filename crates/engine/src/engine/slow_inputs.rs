//! Makes a rule wait for the rules that it awaits, while those wait for a condition.
//!
//! A firing that has waited for a condition has the time at which it would have come without the wait. A rule that
//! awaits it must not have gone past that time. So its later events and deadlines wait in a queue, each with its own
//! time, and the firing takes its place among them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Key, Name, Time};

use super::Engine;
use super::conditions::{BacklogKey, Task};
use super::context::EngineContext;
use super::event_time::KeyTask;
use super::key_context::KeyContext;
use super::rule_state::RuleState;
use super::versions::Retired;
use crate::rules::{Addition, Rule, RuleSet};
use crate::state::{Pages, Stored, Tree, Upkeep};

/// How one rule depends on conditions.
#[derive(Clone, Default)]
pub struct SlowInputs {
    /// The positions of the rules that it awaits, directly or not, and whose firings may be delayed.
    inputs: Vec<usize>,
    /// The positions of the rules that have this one among their `inputs`.
    dependents: Vec<usize>,
    /// Whether all `inputs` have its key, so that each key waits only for itself. Otherwise all keys wait together.
    is_by_key: bool,
}

/// The events and deadlines of one rule that wait for its inputs.
#[derive(Default, Serialize, Deserialize)]
pub struct InputQueue {
    /// By the key that waits, which is empty if all wait together.
    tasks: Tree<(Key, BacklogKey), KeyTask>,
    places: Tree<BacklogKey, ()>,
    events: usize,
    /// Up to this time the rule has gone on without waiting, so no firing can count as earlier.
    not_before: Time,
}

impl SlowInputs {
    /// Those of each rule, in the order of the rules.
    pub fn of_all(set: &RuleSet, retired: &[Vec<Retired>]) -> Vec<Self> {
        let mut all = vec![Self::default(); set.rules.len()];
        Self::add(&mut all, set, retired, 0..set.rules.len());
        all
    }

    /// Works out those of the rules at some positions, which no other rule awaits. A rule with `ev:timeFrom` is no slow
    /// input, since other rules get its firings at the time when they come.
    pub fn add(
        all: &mut [Self],
        set: &RuleSet,
        retired: &[Vec<Retired>],
        positions: impl Iterator<Item = usize> + Clone,
    ) {
        let versions = |position: usize| {
            retired[position].iter().map(Retired::rule).chain([&*set.rules[position]])
        };
        let asks = |position: &usize| versions(*position).any(Rule::asks);
        let awaited = |position| {
            let names = versions(position).flat_map(Rule::operands);
            let inputs = names.filter_map(|name| set.position(name));
            inputs.filter(|input| set.rules[*input].event_time.is_none())
        };
        for position in positions.clone() {
            let inputs = reachable(position, awaited);
            if inputs.iter().any(asks) {
                all[position].inputs = Vec::from_iter(inputs);
            }
        }
        for position in positions {
            let is_slow = |input: &usize| asks(input) || !all[*input].is_empty();
            let inputs = Vec::from_iter(all[position].inputs.iter().copied().filter(is_slow));
            inputs.iter().for_each(|input| all[*input].dependents.push(position));
            let has_own_key = |rule: &Rule| rule.key == set.rules[position].key;
            all[position].is_by_key =
                inputs.iter().copied().chain([position]).flat_map(versions).all(has_own_key);
            all[position].inputs = inputs;
        }
    }

    pub fn renumber(&mut self, addition: &Addition) {
        self.inputs.iter_mut().chain(&mut self.dependents).for_each(|at| *at = addition.moved(*at));
    }

    pub fn is_empty(&self) -> bool {
        self.inputs.is_empty()
    }

    /// What it waits for, in a form that outlasts a change of the rules.
    pub fn describe(&self, set: &RuleSet) -> (Vec<Name>, bool) {
        (self.inputs.iter().map(|input| set.rules[*input].name.clone()).collect(), self.is_by_key)
    }

    fn waiting_key(&self, key: &Key) -> Key {
        if self.is_by_key { key.clone() } else { Key::Empty }
    }
}

/// The rules that one awaits, directly or through others.
fn reachable<I: Iterator<Item = usize>>(
    from: usize,
    awaited: impl Fn(usize) -> I,
) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    let mut unvisited = vec![from];
    while let Some(position) = unvisited.pop() {
        unvisited.extend(awaited(position).filter(|input| found.insert(*input)));
    }
    found
}

impl InputQueue {
    #[inline]
    pub fn events(&self) -> usize {
        self.events
    }

    pub fn is_empty(&self) -> bool {
        self.tasks.is_empty()
    }

    fn push(&mut self, key: Key, place: BacklogKey, task: KeyTask, pages: Pages<'_>) {
        self.events += task.1.held();
        self.places.insert(place, (), pages);
        self.tasks.insert((key, place), task, pages);
    }

    fn remove(&mut self, key: Key, place: BacklogKey, pages: Pages<'_>) -> Option<KeyTask> {
        let task = self.tasks.remove(&(key, place), pages)?;
        self.places.remove(&place, pages);
        self.events -= task.1.held();
        Some(task)
    }

    fn first_of(&mut self, key: &Key, pages: Pages<'_>) -> Option<BacklogKey> {
        let first = self.tasks.first_from(&(key.clone(), (Time(i64::MIN), 0, 0)), pages);
        first.filter(|((own, _), _)| own == key).map(|((_, place), _)| *place)
    }

    /// The time of the first task of a key, or of all keys.
    fn earliest(&mut self, key: Option<&Key>, pages: Pages<'_>) -> Option<Time> {
        match key {
            Some(key) => self.first_of(key, pages).map(|(time, ..)| time),
            None => self.places.first(pages).map(|((time, ..), ())| *time),
        }
    }
}

impl EngineContext<'_> {
    /// Does an event or a deadline of a rule with slow inputs, or puts it in the rule's queue.
    #[inline(never)]
    pub fn run_after_inputs(
        &mut self,
        states: &mut [Box<RuleState>],
        position: usize,
        time: Time,
        KeyTask(key, task): KeyTask,
    ) {
        let now = self.now();
        let waiting_key = self.slow_inputs[position].waiting_key(&key);
        let is_behind = self.awaits_inputs(states, position, &key, now);
        let state = &mut states[position];
        state.is_changed = true;
        let (queue, pages) = state.input_queue.open(self.pager);
        let is_format1 = self.shared.header.format1.is_some();
        if is_format1 {
            queue.not_before = now;
        }
        let must_wait = is_behind || time < now || queue.first_of(&waiting_key, pages).is_some();
        if !must_wait || is_format1 || self.shared.skips_waiting {
            let mut context = self.for_key(states, position, &key);
            return match task {
                Task::Deliver(event) => context.handle_event(&event),
                task => context.for_key(&key, time).run(task),
            };
        }
        let place = match task {
            Task::Pass(id, _) => (time, task.rank(), id),
            _ => (time.max(queue.not_before), task.rank(), self.shared.header.next_id()),
        };
        queue.push(waiting_key.clone(), place, KeyTask(key, task), pages);
        self.shared.releasable.insert((position, waiting_key));
    }

    /// Whether an input of a rule may yet fire for this key, with a time before `time`.
    pub fn awaits_inputs(
        &mut self,
        states: &mut [Box<RuleState>],
        position: usize,
        key: &Key,
        time: Time,
    ) -> bool {
        let SlowInputs { inputs, is_by_key, .. } = &self.slow_inputs[position];
        let key = is_by_key.then_some(key);
        inputs.iter().any(|input| {
            let state = &mut states[*input];
            let (conditions, pages) = state.conditions.open(self.pager);
            let held = conditions.earliest(key, pages);
            let (queue, pages) = state.input_queue.open(self.pager);
            held.into_iter().chain(queue.earliest(key, pages)).any(|earliest| earliest < time)
        })
    }

    /// Does the first task of a key's queue, unless that still has to wait.
    pub fn release_next(
        &mut self,
        states: &mut [Box<RuleState>],
        position: usize,
        waiting_key: Key,
    ) {
        let (queue, pages) = states[position].input_queue.open(self.pager);
        let Some(place @ (time, _, id)) = queue.first_of(&waiting_key, pages) else { return };
        if self.awaits_inputs(states, position, &waiting_key, time) {
            return;
        }
        let queue = &mut states[position].input_queue;
        let Some(KeyTask(key, task)) = queue.remove(waiting_key.clone(), place, pages) else {
            return;
        };
        self.shared.releasable.insert((position, waiting_key));
        let mut context = self.for_key(states, position, &key);
        context.now = time;
        context.release_dependents();
        match task {
            Task::Deliver(event) => {
                let version = context.version_at_id(id).min(context.version_at_time(time + 1));
                context.under(version, |context| context.handle_event(&event));
            }
            task => context.under(context.version_at_time(time), |context| context.run(task)),
        }
    }
}

impl KeyContext<'_, '_> {
    /// Lets the rules that wait for this key look at their queues again, at the end of the step.
    pub fn release_dependents(&mut self) {
        let all = self.engine.slow_inputs;
        for dependent in &all[self.position].dependents {
            let key = all[*dependent].waiting_key(self.key);
            self.engine.shared.releasable.insert((*dependent, key));
        }
    }
}

impl Engine {
    /// Fits a rule's queue to new rules. The next step releases what no longer has to wait.
    pub(super) fn adapt_input_queue(&mut self, position: usize, has_other_inputs: bool) {
        let state = &mut self.states[position];
        let (queue, pages) = state.input_queue.open(&self.pager);
        if has_other_inputs {
            queue.not_before = self.shared.header.now;
        }
        let mut tasks = std::mem::take(&mut queue.tasks);
        state.is_changed |= has_other_inputs || !tasks.is_empty();
        while let Some(((_, place), task)) = tasks.pop_first(pages) {
            let key = self.slow_inputs[position].waiting_key(&task.0);
            state.input_queue.tasks.insert((key.clone(), place), task, pages);
            self.shared.releasable.insert((position, key));
            state.make_room(&self.pager);
        }
    }
}

impl Stored for InputQueue {
    fn upkeep(&mut self, upkeep: Upkeep, pages: Pages<'_>) -> bool {
        self.places.upkeep(upkeep, pages) & self.tasks.upkeep(upkeep, pages)
    }
}
