//! An ordered map that is a sorted list while it is small, and a B+ tree of cached pages once it is large.
//!
//! Even reading takes `&mut self`, since it may load a page. The order of the keys is part of the stored format.

mod node;
mod page;
mod search;

use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use super::{Pages, Stored, Upkeep};
use node::{Node, Seek};

/// The most entries of a leaf, and the most children of a branch.
const FANOUT: usize = if cfg!(test) { 3 } else { 64 };

pub trait TreeKey: Ord + Clone + Serialize + serde::de::DeserializeOwned {}

impl<K: Ord + Clone + Serialize + serde::de::DeserializeOwned> TreeKey for K {}

/// Its root is stored with its owner. Dropping one that has pages leaks them, so clear it first.
#[derive(Serialize, Deserialize)]
pub struct Tree<K, V> {
    len: usize,
    root: Node<K, V>,
}

impl<K, V> Default for Tree<K, V> {
    #[inline]
    fn default() -> Self {
        Self { len: 0, root: Node::default() }
    }
}

impl<K, V> Tree<K, V> {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// The entry of a tree that has exactly one. Such a tree has no pages.
    #[inline(always)]
    pub fn only(&self) -> Option<&(K, V)> {
        match &self.root {
            Node::Leaf(entries) if self.len == 1 => entries.front(),
            _ => None,
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}

impl<K: TreeKey, V: Stored> Tree<K, V> {
    pub fn from_entries(entries: impl IntoIterator<Item = (K, V)>, pages: Pages<'_>) -> Self {
        let mut tree = Self::default();
        for (key, value) in entries {
            tree.insert(key, value, pages);
        }
        tree
    }

    #[inline]
    pub fn first(&mut self, pages: Pages<'_>) -> Option<&(K, V)> {
        self.find(Seek::First, false, pages).map(|entry| &*entry)
    }

    #[inline]
    pub fn last(&mut self, pages: Pages<'_>) -> Option<&(K, V)> {
        self.find(Seek::Last, false, pages).map(|entry| &*entry)
    }

    #[inline]
    pub fn get(&mut self, key: &K, pages: Pages<'_>) -> Option<&V> {
        self.find(Seek::Key(key), false, pages).map(|(_, value)| &*value)
    }

    #[inline]
    pub fn get_mut(&mut self, key: &K, pages: Pages<'_>) -> Option<&mut V> {
        self.find(Seek::Key(key), true, pages).map(|(_, value)| value)
    }

    #[inline]
    pub fn first_mut(&mut self, pages: Pages<'_>) -> Option<&mut V> {
        self.find(Seek::First, true, pages).map(|(_, value)| value)
    }

    /// The first entry whose key is not less than `key`.
    #[inline]
    pub fn first_from(&mut self, key: &K, pages: Pages<'_>) -> Option<&(K, V)> {
        self.trim(pages);
        self.root.first_from(key, pages)
    }

    /// The last entry whose key is not greater than `key`.
    pub fn last_until(&mut self, key: &K, pages: Pages<'_>) -> Option<&(K, V)> {
        self.trim(pages);
        self.root.last_until(key, pages)
    }

    /// Visits the entries in order. Pages that it has to read are not cached.
    pub fn scan(&self, pages: Pages<'_>, mut visit: impl FnMut(&K, &V) -> ControlFlow<()>) {
        _ = self.root.scan(pages, &mut visit);
    }

    pub fn for_each(&self, pages: Pages<'_>, mut visit: impl FnMut(&K, &V)) {
        self.scan(pages, |key, value| {
            visit(key, value);
            ControlFlow::Continue(())
        });
    }

    /// Gives the value that it replaces.
    #[inline]
    pub fn insert(&mut self, key: K, value: V, pages: Pages<'_>) -> Option<V> {
        self.trim(pages);
        let inserted = self.root.insert(key, value, pages);
        if self.root.len() > FANOUT {
            self.root.grow(inserted.is_last, pages);
        }
        self.len += usize::from(inserted.replaced.is_none());
        inserted.replaced
    }

    #[inline]
    pub fn remove(&mut self, key: &K, pages: Pages<'_>) -> Option<V> {
        self.take(Seek::Key(key), pages).map(|(_, value)| value)
    }

    #[inline]
    pub fn pop_first(&mut self, pages: Pages<'_>) -> Option<(K, V)> {
        self.take(Seek::First, pages)
    }

    #[inline]
    pub fn pop_last(&mut self, pages: Pages<'_>) -> Option<(K, V)> {
        self.take(Seek::Last, pages)
    }

    #[inline]
    pub fn clear(&mut self, pages: Pages<'_>) {
        if self.len > 0 {
            self.upkeep(Upkeep::Delete, pages);
            self.len = 0;
            self.root.clear();
        }
    }

    #[inline(always)]
    fn find(
        &mut self,
        seek: Seek<'_, K>,
        will_change: bool,
        pages: Pages<'_>,
    ) -> Option<&mut (K, V)> {
        self.trim(pages);
        self.root.find(seek, will_change, pages)
    }

    #[inline(always)]
    fn take(&mut self, seek: Seek<'_, K>, pages: Pages<'_>) -> Option<(K, V)> {
        self.trim(pages);
        let entry = self.root.remove(seek, pages)?;
        self.len -= 1;
        if self.root.is_branch() && self.root.len() <= 1 {
            self.root.shrink(pages);
        }
        Some(entry)
    }

    /// The engine evicts between events, but one event may go through all of a large tree.
    #[inline(always)]
    fn trim(&mut self, pages: Pages<'_>) {
        if self.root.is_branch() && pages.must_trim() {
            self.evict_own_pages(pages);
        }
    }

    #[cold]
    fn evict_own_pages(&mut self, pages: Pages<'_>) {
        if pages.must_measure() {
            self.upkeep(Upkeep::Save, pages);
        }
        self.upkeep(Upkeep::Evict { unused_since: u64::MAX }, pages);
    }
}

impl<K: TreeKey, V: Stored> Stored for Tree<K, V> {
    fn upkeep(&mut self, upkeep: Upkeep, pages: Pages<'_>) -> bool {
        if upkeep == Upkeep::Spill && self.root.can_split() {
            self.root.push_down(pages);
            return true;
        }
        self.root.upkeep(upkeep, pages)
    }
}
