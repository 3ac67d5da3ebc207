//! Where the state is when it is not in the cache.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};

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

#[derive(Default)]
pub struct MemoryStore {
    entries: Mutex<BTreeMap<Vec<u8>, Vec<u8>>>,
}

impl MemoryStore {
    /// How many keys it has.
    pub fn keys(&self) -> usize {
        self.entries().len()
    }

    /// The bytes of all its keys and values.
    pub fn bytes(&self) -> usize {
        self.entries().iter().map(|(key, value)| key.len() + value.len()).sum()
    }

    fn entries(&self) -> MutexGuard<'_, BTreeMap<Vec<u8>, Vec<u8>>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl StateStore for MemoryStore {
    fn get(&self, key: &[u8]) -> io::Result<Option<Vec<u8>>> {
        Ok(self.entries().get(key).cloned())
    }

    fn set(&self, key: Vec<u8>, value: Option<Vec<u8>>) -> io::Result<()> {
        match value {
            Some(value) => self.entries().insert(key, value),
            None => self.entries().remove(&key),
        };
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
