//! Takes in the rules of a new graph, and leaves the state of all other rules as it is.

use std::iter::repeat_with;
use std::mem::take;
use std::sync::Arc;

use super::listeners::Listeners;
use super::rule_state::RuleState;
use super::slow_inputs::SlowInputs;
use super::{Engine, Sink};
use crate::rules::{Addition, RuleSet};

impl Engine {
    /// As [`Self::replace_rules`], but quicker if `rules` are an addition to the engine's own.
    pub fn add_rules(&mut self, rules: Arc<RuleSet>, sink: &mut dyn Sink) {
        let addition = rules.addition_to(&self.rules);
        let Some(addition) = addition.filter(|added| !self.was_awaited(added)) else {
            self.replace_rules(rules, sink);
            return;
        };
        let new_states = Vec::from_iter(addition.rules.iter().map(|rule| {
            let mut state = Box::new(RuleState::new(&self.pager));
            self.start_ticking(rule, &mut state);
            state
        }));
        let shared = &mut self.shared;
        let deadlines = addition.merge(
            shared.schedule.deadlines().take(self.states.len()),
            new_states.iter().map(|state| state.next_deadline(&shared.header)),
        );
        shared.schedule = deadlines.into();
        shared.requesting = shared.requesting.iter().map(|at| addition.moved(*at)).collect();
        let releasable = take(&mut shared.releasable).into_iter();
        shared.releasable = releasable.map(|(at, key)| (addition.moved(at), key)).collect();
        self.states = addition.merge(take(&mut self.states), new_states);

        make_places(&mut self.retired, addition, |_| {});
        let listeners = make_places(&mut self.listeners, addition, |own| own.renumber(addition));
        if !Listeners::add(listeners, &rules, &self.retired, addition.positions.iter().copied()) {
            *listeners = Listeners::of_all(&rules, &self.retired);
        }
        let slow_inputs =
            make_places(&mut self.slow_inputs, addition, |own| own.renumber(addition));
        SlowInputs::add(slow_inputs, &rules, &self.retired, addition.positions.iter().copied());
        for &position in &addition.positions {
            self.states[position].has_slow_inputs = !slow_inputs[position].is_empty();
        }
        self.rules = rules.clone();
        for &position in &addition.positions {
            self.start_empty_window(position, sink);
        }
    }

    /// Whether a retired version awaits an earlier rule that had the name of a new one.
    fn was_awaited(&self, addition: &Addition) -> bool {
        let mut awaited = self.retired.iter().flatten().flat_map(|old| old.rule().operands());
        awaited.any(|name| addition.rules.binary_search_by(|new| new.name.cmp(name)).is_ok())
    }
}

/// Gives each new rule an empty item in a list that has one for each rule.
fn make_places<'a, T: Clone + Default>(
    list: &'a mut Arc<Vec<T>>,
    addition: &Addition,
    renumber: impl Fn(&mut T),
) -> &'a mut Vec<T> {
    let list = Arc::make_mut(list);
    list.iter_mut().for_each(renumber);
    *list = addition.merge(take(list), repeat_with(T::default));
    list
}
