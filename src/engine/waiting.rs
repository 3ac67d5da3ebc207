//! The open instances of one complex event.

use std::collections::VecDeque;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::instance::Instance;
use crate::event::Key;

/// Instances by stage and key, oldest first. An event visits only the stages that await its type.
#[derive(Default, Serialize, Deserialize)]
pub struct Waiting {
    /// These maps grow and are saved in the order of allocation, which spares a cache miss for each key.
    stages: Vec<IndexMap<Key, VecDeque<Instance>>>,
    count: usize,
    #[serde(default)]
    bulk: usize,
}

impl Waiting {
    pub fn iter(&self) -> impl Iterator<Item = (usize, &Key, &Instance)> {
        let keys = self
            .stages
            .iter()
            .enumerate()
            .flat_map(|(stage, keys)| keys.iter().map(move |entry| (stage, entry)));
        keys.flat_map(|(stage, (key, queue))| {
            queue.iter().map(move |instance| (stage, key, instance))
        })
    }

    pub fn len(&self) -> usize {
        self.count
    }

    /// What counts towards [`super::Capacity::instances`].
    pub fn weight(&self) -> usize {
        self.count + self.bulk
    }

    /// How many stages have ever had an instance.
    pub fn stages(&self) -> usize {
        self.stages.len()
    }

    /// Whether the key has an instance in one of the first `stages`.
    pub fn has(&self, key: &Key, stages: usize) -> bool {
        self.stages.iter().take(stages).any(|keys| keys.contains_key(key))
    }

    pub fn ids(&self, stage: usize, key: &Key) -> impl Iterator<Item = u64> + use<'_> {
        self.stages.get(stage).and_then(|keys| keys.get(key)).into_iter().flatten().map(|it| it.id)
    }

    pub fn get(&mut self, stage: usize, key: &Key, id: u64) -> Option<&mut Instance> {
        let queue = self.stages.get_mut(stage)?.get_mut(key)?;
        queue.get_mut(queue.binary_search_by_key(&id, |instance| instance.id).ok()?)
    }

    pub fn insert(&mut self, stage: usize, key: &Key, mut instance: Instance) {
        self.stages.resize_with(self.stages.len().max(stage + 1), IndexMap::new);
        let queue =
            self.stages[stage].entry(key.clone()).or_insert_with(|| VecDeque::with_capacity(1));
        instance.weigh();
        self.count += 1;
        self.bulk += instance.bulk;
        queue.insert(queue.partition_point(|older| older.id < instance.id), instance);
    }

    pub fn remove(&mut self, stage: usize, key: &Key, id: u64) -> Option<Instance> {
        let queue = self.stages.get_mut(stage)?.get_mut(key)?;
        let instance =
            queue.remove(queue.binary_search_by_key(&id, |instance| instance.id).ok()?)?;
        self.count -= 1;
        self.bulk -= instance.bulk;
        if queue.is_empty() {
            self.stages[stage].swap_remove(key);
        }
        Some(instance)
    }
}
