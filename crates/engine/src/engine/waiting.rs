//! The open instances of one complex event.

use std::hash::BuildHasher;
use std::iter::successors;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize, Serializer};
use slab::Slab;
use triplewire_sparql::term::{Key, Name};

use super::instance::Instance;
use super::parked::Parked;

/// Where an instance is kept. It is used again once that has gone.
pub type Slot = u32;

/// Instances by stage and key. An event visits only the stages that await its type.
#[derive(Default, Deserialize)]
#[serde(from = "Stored")]
pub struct Waiting {
    /// The fields that are the key. An instance has them, so it needs no key beside them.
    pub names: Vec<Name>,
    nodes: Slab<Node>,
    /// For each stage, the instance of each key that has been there longest.
    stages: Vec<HashTable<Slot>>,
    /// How many instances each stage has.
    counts: Vec<usize>,
    bulk: usize,
    hasher: RandomState,
}

/// The instances of one stage and key form a ring.
struct Node {
    instance: Parked,
    stage: u32,
    /// That of its key.
    hash: u32,
    previous: Slot,
    next: Slot,
}

/// The form on disk.
#[derive(Deserialize)]
struct Stored {
    stages: Vec<IndexMap<Key, Vec<Instance>>>,
}

impl From<Stored> for Waiting {
    fn from(stored: Stored) -> Self {
        let mut waiting = Self::default();
        for (stage, keys) in stored.stages.into_iter().enumerate() {
            for (key, instances) in keys {
                let (hash, mut first) = (waiting.hash(&key), None);
                for instance in instances {
                    let slot = waiting.join(first, stage, hash, instance);
                    first.get_or_insert(slot);
                }
            }
        }
        waiting
    }
}

impl Waiting {
    /// Each with its slot and its stage.
    pub fn iter(&self) -> impl Iterator<Item = (Slot, usize, &Parked)> {
        self.nodes.iter().map(|(slot, node)| (slot as Slot, node.stage as usize, &node.instance))
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn counts(&self) -> &[usize] {
        &self.counts
    }

    /// What counts towards [`super::Capacity::instances`].
    pub fn weight(&self) -> usize {
        self.len() + self.bulk
    }

    /// The stages that have any instance.
    #[inline]
    pub fn stages(&self) -> impl Iterator<Item = usize> {
        (0..self.stages.len()).filter(|stage| !self.stages[*stage].is_empty())
    }

    /// The instances of a stage and key, in the order in which they came there.
    #[inline]
    pub fn slots(&self, stage: usize, key: &Key) -> impl Iterator<Item = Slot> + use<'_> {
        self.ring(self.first(stage, key, self.hash(key)))
    }

    pub fn find(&self, stage: usize, key: &Key, id: u64) -> Option<Slot> {
        self.slots(stage, key).find(|slot| self.get(*slot).id() == id)
    }

    pub fn holds(&self, slot: Slot, id: u64) -> bool {
        self.nodes.get(slot as usize).is_some_and(|node| node.instance.id() == id)
    }

    #[inline]
    pub fn get(&self, slot: Slot) -> &Parked {
        &self.nodes[slot as usize].instance
    }

    pub fn get_mut(&mut self, slot: Slot) -> &mut Instance {
        self.node(slot).instance.as_mut()
    }

    #[inline]
    pub fn stage(&self, slot: Slot) -> usize {
        self.nodes[slot as usize].stage as usize
    }

    pub fn key(&self, slot: Slot) -> Key {
        self.get(slot).standing().1.key(&self.names)
    }

    pub fn insert(&mut self, stage: usize, key: &Key, mut instance: Instance) -> Slot {
        let hash = self.hash(key);
        instance.weigh();
        self.join(self.first(stage, key, hash), stage, hash, instance)
    }

    /// Puts an instance at the end of a ring, or into a new one.
    fn join(&mut self, first: Option<Slot>, stage: usize, hash: u32, instance: Instance) -> Slot {
        if stage >= self.stages.len() {
            self.stages.resize_with(stage + 1, HashTable::new);
            self.counts.resize(stage + 1, 0);
        }
        self.counts[stage] += 1;
        self.bulk += instance.bulk;
        let slot = self.nodes.vacant_key() as Slot;
        let instance = instance.into();
        self.nodes.insert(Node { instance, stage: stage as u32, hash, previous: slot, next: slot });
        match first {
            Some(first) => {
                self.link(self.nodes[first as usize].previous, slot);
                self.link(slot, first);
            }
            None => {
                let hash_of = |slot: &Slot| spread(self.nodes[*slot as usize].hash);
                self.stages[stage].insert_unique(spread(hash), slot, hash_of);
            }
        }
        slot
    }

    pub fn remove(&mut self, slot: Slot) -> Instance {
        let Node { stage, hash, previous, next, .. } = *self.node(slot);
        self.link(previous, next);
        match self.stages[stage as usize].find_entry(spread(hash), |first| *first == slot) {
            Ok(entry) if next == slot => drop(entry.remove()),
            Ok(entry) => *entry.into_mut() = next,
            Err(_) => {}
        }
        let instance = Instance::from(self.nodes.remove(slot as usize).instance);
        self.counts[stage as usize] -= 1;
        self.bulk -= instance.bulk;
        instance
    }

    fn node(&mut self, slot: Slot) -> &mut Node {
        &mut self.nodes[slot as usize]
    }

    fn link(&mut self, previous: Slot, next: Slot) {
        self.node(previous).next = next;
        self.node(next).previous = previous;
    }

    #[inline]
    fn first(&self, stage: usize, key: &Key, hash: u32) -> Option<Slot> {
        let has_key = |slot: &Slot| self.get(*slot).standing().1.has_key(&self.names, key);
        self.stages.get(stage)?.find(spread(hash), has_key).copied()
    }

    #[inline]
    fn ring(&self, first: Option<Slot>) -> impl Iterator<Item = Slot> {
        successors(first, move |slot| {
            Some(self.nodes[*slot as usize].next).filter(|it| Some(*it) != first)
        })
    }

    #[inline]
    fn hash(&self, key: &Key) -> u32 {
        self.hasher.hash_one(key) as u32
    }
}

/// The table reads the highest bits of a hash, and the lowest.
#[inline]
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// Writes the form of [`Stored`], one key at a time.
impl Serialize for Waiting {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stages = self.stages.iter().map(|firsts| Stage(self, firsts));
        serializer.collect_map([("stages", Vec::from_iter(stages))])
    }
}

struct Stage<'a>(&'a Waiting, &'a HashTable<Slot>);

impl Serialize for Stage<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (waiting, mut firsts) = (self.0, Vec::from_iter(self.1.iter().copied()));
        // In the order of memory, which spares a cache miss for each key.
        firsts.sort_unstable();
        serializer.collect_map(firsts.into_iter().map(|first| {
            let ring = waiting.ring(Some(first)).map(|slot| waiting.get(slot).to_instance());
            (waiting.key(first), Vec::from_iter(ring))
        }))
    }
}
