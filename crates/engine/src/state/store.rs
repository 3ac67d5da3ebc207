//! Where the state is when it is not in the cache.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A map of bytes, which reads what it was last given.
///
/// Its content is a whole state only just after [`crate::engine::Engine::save`] has returned true. So a store
/// on disk must fall back to such a moment after a crash.
pub trait StateStore: Send + Sync {
    fn get(&self, key: &[u8]) -> io::Result<Option<Vec<u8>>>;

    /// Deletes the key if there is no value.
    fn set(&self, key: Vec<u8>, value: Option<Vec<u8>>) -> io::Result<()>;

    /// No key with this prefix is read or written again, so the store may take its time.
    fn delete_prefix(&self, prefix: &[u8]) -> io::Result<()>;
}

/// A store in memory. It may lie over another store, which it reads and never changes.
#[derive(Default)]
pub struct MemoryStore {
    base: Option<Arc<dyn StateStore>>,
    /// A key without a value hides that key of `base`.
    entries: Mutex<BTreeMap<Vec<u8>, Option<Vec<u8>>>>,
}

impl MemoryStore {
    pub fn over(base: Arc<dyn StateStore>) -> Self {
        Self { base: Some(base), entries: Mutex::default() }
    }

    /// How many keys it has of its own.
    pub fn keys(&self) -> usize {
        self.entries().len()
    }

    /// The bytes of all its own keys and values.
    pub fn bytes(&self) -> usize {
        self.entries()
            .iter()
            .map(|(key, value)| key.len() + value.as_ref().map_or(0, Vec::len))
            .sum()
    }

    fn entries(&self) -> MutexGuard<'_, BTreeMap<Vec<u8>, Option<Vec<u8>>>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl StateStore for MemoryStore {
    fn get(&self, key: &[u8]) -> io::Result<Option<Vec<u8>>> {
        match (self.entries().get(key), &self.base) {
            (Some(value), _) => Ok(value.clone()),
            (None, Some(base)) => base.get(key),
            (None, None) => Ok(None),
        }
    }

    fn set(&self, key: Vec<u8>, value: Option<Vec<u8>>) -> io::Result<()> {
        if value.is_none() && self.base.is_none() {
            self.entries().remove(&key);
        } else {
            self.entries().insert(key, value);
        }
        Ok(())
    }

    fn delete_prefix(&self, prefix: &[u8]) -> io::Result<()> {
        let mut entries = self.entries();
        while let Some((key, _)) = entries.range(prefix.to_vec()..).next()
            && key.starts_with(prefix)
        {
            let key = key.clone();
            entries.remove(&key);
        }
        Ok(())
    }
}
