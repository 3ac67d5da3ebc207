//! Opens an engine on a store, and saves what has changed since.

use std::sync::Arc;

use triplewire_sparql::term::Time;

use super::Engine;
use super::context::{Header, Shared, make_room};
use super::listeners::Listeners;
use super::rule_state::RuleState;
use super::slow_inputs::SlowInputs;
use super::versions::{AllRetired, read_retired};
use crate::rules::RuleSet;
use crate::state::{Overlay, Pager, StateStore, Stored, Upkeep, plain};

/// The name of the header's row. No rule can have it.
const HEADER: &str = "";

plain!(Header);

impl Engine {
    /// Reads one row for each rule, however much the rules hold. The store does not have the rules, which must
    /// be those that the engine had when it was saved. An empty store gives an engine without state.
    pub fn open(rules: Arc<RuleSet>, store: Arc<dyn StateStore>, cache_bytes: usize) -> Self {
        let pager = Pager::new(store, cache_bytes);
        let retired = read_retired(&rules, pager.pages(0));
        let listeners = Listeners::of_all(&rules, &retired).into();
        let slow_inputs = SlowInputs::of_all(&rules, &retired).into();
        Self::open_with(rules, listeners, slow_inputs, retired, pager)
    }

    fn open_with(
        rules: Arc<RuleSet>,
        listeners: Arc<Vec<Listeners>>,
        slow_inputs: Arc<Vec<SlowInputs>>,
        retired: AllRetired,
        pager: Pager,
    ) -> Self {
        let pages = pager.pages(0);
        let header: Header = pages.read(&pages.named_key(HEADER)).unwrap_or_default().0;
        pager.last_number.set(header.last_page);
        let states =
            rules.rules.iter().map(|rule| match pages.read(&pages.named_key(&rule.name)) {
                Some((state, _)) => state,
                None => RuleState::new(&pager),
            });
        let states = states.map(Box::new).collect();
        let shared = Shared { header, ..Shared::default() };
        let mut engine = Self {
            rules,
            listeners,
            slow_inputs,
            retired,
            has_unsaved_versions: false,
            states,
            shared,
            pager,
            latest_position: 0,
            found: Vec::new(),
        };
        engine.index_rules();
        engine
    }

    /// An engine without rules, in memory.
    pub fn starting_at(now: Time) -> Self {
        let mut engine = Self::default();
        engine.shared.header.now = now;
        engine
    }

    /// Works out what is kept by the positions of the rules.
    pub(super) fn index_rules(&mut self) {
        let Shared { header, schedule, requesting, .. } = &mut self.shared;
        *schedule =
            Vec::from_iter(self.states.iter().map(|state| state.next_deadline(header))).into();
        requesting.clear();
        for (position, state) in self.states.iter_mut().enumerate() {
            state.has_retired = !self.retired[position].is_empty();
            state.has_slow_inputs =
                !self.slow_inputs[position].is_empty() || !state.input_queue.is_empty();
            if state.conditions.held() > 0 {
                requesting.insert(position);
            }
        }
    }

    /// Writes about this many bytes of the rows and pages that have changed, and tells whether that was all.
    /// If so, the store holds the engine's whole state until the engine is next used.
    pub fn save(&mut self, quota: usize) -> bool {
        let is_whole = self.write_changes(quota);
        // What is written is also measured, and may count for more than it did.
        make_room(&self.pager, &mut self.states, &mut self.shared);
        is_whole
    }

    fn write_changes(&mut self, quota: usize) -> bool {
        let pages = self.pager.pages(0);
        self.pager.set_quota(quota);
        let mut changed = self.states.iter_mut().filter(|state| state.is_changed);
        if !changed.all(|state| state.upkeep(Upkeep::SaveSome, pages)) {
            return false;
        }
        for (rule, state) in self.rules.rules.iter().zip(&mut self.states) {
            if std::mem::take(&mut state.is_changed) {
                pages.write(pages.named_key(&rule.name), pages.encode(&mut **state));
            }
        }
        if std::mem::take(&mut self.has_unsaved_versions) {
            self.write_retired();
        }
        self.shared.header.last_page = self.pager.last_number.get();
        pages.write(pages.named_key(HEADER), pages.encode(&mut self.shared.header));
        self.pager.note_measured();
        true
    }

    /// A copy on which to try events out. It reads this engine's store and keeps its own changes apart,
    /// so it must be dropped before this engine is used again.
    pub fn fork(&mut self) -> Self {
        let space = self.pager.next_number();
        self.save(usize::MAX);
        let store = Arc::new(Overlay::new(self.pager.store(), space));
        let pager = Pager::new(store, self.pager.capacity() / 4);
        Self::open_with(
            self.rules.clone(),
            self.listeners.clone(),
            self.slow_inputs.clone(),
            self.retired.clone(),
            pager,
        )
    }

    /// A fork that shows what new events will lead to in the end, apart from the events that wait already.
    /// In it, conditions that need an answer hold, and nothing waits for a watermark or is gathered.
    pub fn fork_without_waiting(&mut self) -> Self {
        let mut fork = self.fork();
        fork.shared.skips_waiting = true;
        fork
    }

    /// An estimate of the memory that the cached state takes, and the most that it should.
    pub fn cache_bytes(&self) -> (usize, usize) {
        (self.pager.cached(), self.pager.capacity())
    }
}
