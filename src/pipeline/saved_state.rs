//! A state machine in a keyed store: the engine's own rows, and beside them the rules, the statistics, the open
//! intent and which of an upstream store's quads are known.

use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use triplewire_engine::engine::Engine;
use triplewire_engine::engine::format1::Snapshot;
use triplewire_engine::state::{StateStore, catch_state_error};
use triplewire_engine::statistics::Statistics;

use super::StateMachine;
use crate::action::LoadedRules;
use crate::disk::{self, Result};
use crate::storage::KeyedStore;

// The keys of the engine's rows start with a zero byte.
const RULES: &str = "rules";
const INTENT: &str = "intent";
const RECORDED: &str = "recorded";
const SHARED: &str = "shared";
const STATISTICS: &str = "statistics";
const REFUSALS: &str = "refusals";

/// How many bytes of state one step of a checkpoint saves at least.
pub const SAVE_STEP_BYTES: usize = if cfg!(test) { 100 } else { 128 << 10 };

pub fn read_row<T: DeserializeOwned>(store: &KeyedStore, key: &str) -> Result<Option<T>> {
    store.get(key.as_bytes())?.map(|bytes| disk::decode(&bytes)).transpose()
}

pub fn write_row(store: &KeyedStore, key: &str, value: &impl Serialize) -> Result<()> {
    Ok(store.set(key.into(), Some(disk::encode(value)?))?)
}

impl StateMachine {
    /// An empty store gives a machine without rules.
    pub fn open(store: &Arc<KeyedStore>, cache_bytes: usize) -> Result<Self> {
        let rules = read_row::<LoadedRules>(store, RULES)?.map(Arc::from).unwrap_or_default();
        let engine = catch_state_error(|| Engine::open(rules, store.clone(), cache_bytes))?;
        let recorded = read_row(store, RECORDED)?.unwrap_or_default();
        let shared = read_row(store, SHARED)?.unwrap_or_default();
        let intent = read_row(store, INTENT)?.flatten();
        let mut statistics: Statistics = read_row(store, STATISTICS)?.unwrap_or_default();
        statistics.refusals = read_row(store, REFUSALS)?.unwrap_or_default();
        Ok(Self { engine, intent, recorded, shared, statistics, ..Self::default() })
    }

    /// Moves a snapshot of format 1 into an empty store.
    pub fn import(
        mut snapshot: Snapshot<LoadedRules>,
        store: &Arc<KeyedStore>,
        cache_bytes: usize,
    ) -> Result<Self> {
        let rules = Arc::new(std::mem::take(&mut snapshot.rules.0));
        let engine = catch_state_error(|| snapshot.import(rules, store.clone(), cache_bytes))?;
        Ok(Self { engine, has_unsaved_rules: true, ..Self::default() })
    }

    /// Writes about `quota` bytes of what has changed, and tells whether the store then has the whole state.
    pub fn save(&mut self, store: &KeyedStore, quota: usize) -> Result<bool> {
        if !catch_state_error(|| self.engine.save(quota))? {
            return Ok(false);
        }
        if std::mem::take(&mut self.has_unsaved_rules) {
            write_row(store, RULES, self.engine.rules())?;
        }
        write_row(store, RECORDED, &self.recorded)?;
        write_row(store, STATISTICS, &self.statistics.to_saved())?;
        write_row(store, REFUSALS, &self.statistics.refusals)?;
        write_row(store, SHARED, &self.shared)?;
        write_row(store, INTENT, &self.intent).map(|()| true)
    }
}
