//! A store for the changes of a fork, which must not touch the rows that it reads.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::StateStore;

/// How many bytes of changes stay in memory.
const MEMORY_BYTES: usize = if cfg!(test) { 1 << 10 } else { 4 << 20 };
/// What a change counts for beside its bytes.
const CHANGE_OVERHEAD: usize = 100;

/// Reads through to another store. Changes that outgrow the memory go to a space of their own in that store,
/// which is deleted with the overlay.
pub struct Overlay {
    base: Arc<dyn StateStore>,
    prefix: [u8; 8],
    changes: Mutex<Changes>,
}

#[derive(Default)]
struct Changes {
    /// A key without a value hides that key of the base. In the space, an empty value does.
    recent: HashMap<Vec<u8>, Option<Vec<u8>>>,
    recent_bytes: usize,
    uses_space: bool,
}

impl Overlay {
    /// Nothing else may use the number of the space.
    pub fn new(base: Arc<dyn StateStore>, space: u64) -> Self {
        Self { base, prefix: space.to_be_bytes(), changes: Mutex::default() }
    }

    fn changes(&self) -> MutexGuard<'_, Changes> {
        self.changes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn in_space(&self, key: &[u8]) -> Vec<u8> {
        [&self.prefix, key].concat()
    }
}

impl StateStore for Overlay {
    fn get(&self, key: &[u8]) -> io::Result<Option<Vec<u8>>> {
        let changes = self.changes();
        if let Some(value) = changes.recent.get(key) {
            return Ok(value.clone());
        }
        if changes.uses_space
            && let Some(value) = self.base.get(&self.in_space(key))?
        {
            return Ok(Some(value).filter(|value| !value.is_empty()));
        }
        self.base.get(key)
    }

    fn set(&self, key: Vec<u8>, value: Option<Vec<u8>>) -> io::Result<()> {
        let mut changes = self.changes();
        changes.recent_bytes += key.len() + value.as_ref().map_or(0, Vec::len) + CHANGE_OVERHEAD;
        changes.recent.insert(key, value);
        if changes.recent_bytes > MEMORY_BYTES {
            changes.recent_bytes = 0;
            changes.uses_space = true;
            for (key, value) in changes.recent.drain() {
                self.base.set(self.in_space(&key), Some(value.unwrap_or_default()))?;
            }
        }
        Ok(())
    }

    /// Such keys are never read again, and go with the overlay.
    fn delete_prefix(&self, _: &[u8]) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Overlay {
    fn drop(&mut self) {
        if self.changes().uses_space {
            // A store that has failed says so again to the engine that owns it.
            _ = self.base.delete_prefix(&self.prefix);
        }
    }
}
