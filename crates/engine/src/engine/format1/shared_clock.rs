//! In format 1, all keys of a rule with `ev:timeFrom` shared one clock. It is kept as that of the empty key.

use triplewire_sparql::term::{Key, Time};

use crate::engine::conditions::Task;
use crate::engine::event_time::{EventClocks, KeyTask};
use crate::engine::key_context::KeyContext;
use crate::engine::rule_state::RuleState;
use crate::engine::timers::Deadline;
use crate::engine::{Discard, Engine};
use crate::rules::Rule;
use crate::state::{Pager, Pages, Tree};

impl RuleState {
    pub(super) fn set_format1_timer(
        &mut self,
        rule: &Rule,
        (time, id): (Time, u64),
        deadline: Deadline,
        key: &Key,
        pager: &Pager,
    ) {
        if rule.event_time.is_some() {
            let (clocks, pages) = self.clocks.open(pager);
            let slot = clocks.find_or_insert(&Key::Empty, pages);
            clocks.push(slot, time, id, KeyTask(key.clone(), Task::Pass(id, deadline)), pages);
        } else {
            let (timers, pages) = self.timers.open(pager);
            timers.insert(time, id, deadline, key.clone(), pages);
        }
    }
}

impl EventClocks {
    /// Drops some of what waits for the shared clock.
    pub(super) fn retain_shared(&mut self, keeps: fn(&Task) -> bool, pages: Pages<'_>) {
        let Some(slot) = self.find(&Key::Empty, pages) else { return };
        let mut kept = Tree::default();
        while let Some((place, task)) = self.pop(slot, Time(i64::MAX), pages) {
            if keeps(&task.1) {
                kept.insert(place, task, pages);
            }
        }
        while let Some(((time, _, id), task)) = kept.pop_first(pages) {
            self.push(slot, time, id, task, pages);
        }
    }
}

impl KeyContext<'_, '_> {
    /// The key whose clock this key follows.
    #[inline]
    pub fn clock_key(&self) -> Key {
        if self.engine.shared.header.format1.is_some() { Key::Empty } else { self.key.clone() }
    }
}

impl Engine {
    /// Gives each key that has anything to wait for a clock of its own, at the time of the shared one.
    pub(super) fn split_shared_clocks(&mut self) {
        for position in 0..self.states.len() {
            let (clocks, pages) = self.states[position].clocks.open(&self.pager);
            let Some(slot) = clocks.find(&Key::Empty, pages) else { continue };
            let (watermark, mut tasks) = clocks.remove(slot, pages);
            let space = self.states[position].clocks.number();
            while let Some(((time, _, id), task)) = tasks.pop_first(self.pager.pages(space)) {
                self.step_for_key(position, task.0.clone(), &mut Discard, |context| {
                    context.wait_for_clock(time, id, task.1, watermark);
                });
            }
        }
    }
}
