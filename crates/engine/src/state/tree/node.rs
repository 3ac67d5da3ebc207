//! Searches and changes the nodes of a tree.
//!
//! A node is split when it is too large, and removed when it is empty. Nodes are never merged.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use super::page::{Child, upkeep_children};
use super::{FANOUT, TreeKey};
use crate::state::{Pages, Stored, Upkeep};

/// Only a root can be empty.
#[derive(Serialize, Deserialize)]
pub enum Node<K, V> {
    Leaf(VecDeque<(K, V)>),
    Branch(Vec<Child<K, V>>),
}

pub enum Seek<'k, K> {
    First,
    Last,
    Key(&'k K),
}

pub struct Inserted<V> {
    pub replaced: Option<V>,
    /// Whether the entry came after all others.
    pub is_last: bool,
}

impl<K, V> Default for Node<K, V> {
    #[inline]
    fn default() -> Self {
        Self::Leaf(VecDeque::new())
    }
}

impl<K: TreeKey> Seek<'_, K> {
    #[inline(always)]
    fn in_leaf<V>(&self, entries: &VecDeque<(K, V)>) -> Option<usize> {
        match self {
            Self::First => Some(0),
            Self::Last => entries.len().checked_sub(1),
            Self::Key(key) if entries.front()?.0 == **key => Some(0),
            Self::Key(key) => entries.binary_search_by(|(own, _)| own.cmp(key)).ok(),
        }
    }

    #[inline]
    pub fn in_branch<V>(&self, children: &[Child<K, V>]) -> usize {
        let last = children.len() - 1;
        match self {
            Self::First => 0,
            Self::Last => last,
            Self::Key(key) if children[last].least <= **key => last,
            Self::Key(key) => children[1..].partition_point(|child| child.least <= **key),
        }
    }
}

impl<K: TreeKey, V: Stored> Node<K, V> {
    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Self::Leaf(entries) => entries.len(),
            Self::Branch(children) => children.len(),
        }
    }

    #[inline]
    pub fn is_branch(&self) -> bool {
        matches!(self, Self::Branch(_))
    }

    /// Whether it has enough for two nodes. Branches keep two children each, or the tree would get too deep.
    pub fn can_split(&self) -> bool {
        self.len() >= if self.is_branch() { 4 } else { 2 }
    }

    /// A leaf keeps its memory, for the next entries.
    pub fn clear(&mut self) {
        match self {
            Self::Leaf(entries) => entries.clear(),
            Self::Branch(_) => *self = Self::default(),
        }
    }

    /// No key of the node is less than this, unless the node is the first of its parent.
    pub fn least(&self) -> &K {
        match self {
            Self::Leaf(entries) => &entries[0].0,
            Self::Branch(children) => &children[0].least,
        }
    }

    #[inline(always)]
    pub fn find(
        &mut self,
        seek: Seek<'_, K>,
        will_change: bool,
        pages: Pages<'_>,
    ) -> Option<&mut (K, V)> {
        let mut node = self;
        loop {
            match node {
                Self::Leaf(entries) => return entries.get_mut(seek.in_leaf(entries)?),
                Self::Branch(children) => {
                    let index = seek.in_branch(children);
                    let page = children[index].load(pages);
                    page.is_changed |= will_change;
                    node = &mut page.node;
                }
            }
        }
    }

    #[inline]
    pub fn first_from(&mut self, key: &K, pages: Pages<'_>) -> Option<&(K, V)> {
        let mut node = self;
        loop {
            match node {
                Self::Leaf(entries) => {
                    return entries.get(entries.partition_point(|(own, _)| own < key));
                }
                Self::Branch(children) => {
                    let index = Seek::Key(key).in_branch(children);
                    let last = children[index].load(pages).node.find(Seek::Last, false, pages)?;
                    let index = index + usize::from(last.0 < *key);
                    node = &mut children.get_mut(index)?.load(pages).node;
                }
            }
        }
    }

    pub fn last_until(&mut self, key: &K, pages: Pages<'_>) -> Option<&(K, V)> {
        match self {
            Self::Leaf(entries) => {
                entries.get(entries.partition_point(|(own, _)| own <= key).checked_sub(1)?)
            }
            Self::Branch(children) => {
                let index = Seek::Key(key).in_branch(children);
                let first = children[index].load(pages).node.find(Seek::First, false, pages)?;
                let index = index.checked_sub(usize::from(first.0 > *key))?;
                children[index].load(pages).node.last_until(key, pages)
            }
        }
    }

    pub fn scan(
        &self,
        pages: Pages<'_>,
        visit: &mut impl FnMut(&K, &V) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        match self {
            Self::Leaf(entries) => entries.iter().try_for_each(|(key, value)| visit(key, value)),
            Self::Branch(children) => children
                .iter()
                .try_for_each(|child| child.peek(pages, |node| node.scan(pages, visit))),
        }
    }

    /// The node may be too large afterwards.
    #[inline(always)]
    pub fn insert(&mut self, key: K, value: V, pages: Pages<'_>) -> Inserted<V> {
        match self {
            Self::Leaf(entries) if entries.back().is_none_or(|(last, _)| *last < key) => {
                // Most trees never get a second entry.
                if entries.capacity() == 0 {
                    entries.reserve_exact(1);
                }
                entries.push_back((key, value));
                Inserted { replaced: None, is_last: true }
            }
            _ => self.insert_within(key, value, pages),
        }
    }

    fn insert_within(&mut self, key: K, value: V, pages: Pages<'_>) -> Inserted<V> {
        match self {
            Self::Leaf(entries) => {
                let replaced = match entries.binary_search_by(|(own, _)| own.cmp(&key)) {
                    Ok(index) => Some(std::mem::replace(&mut entries[index].1, value)),
                    Err(index) => {
                        entries.insert(index, (key, value));
                        None
                    }
                };
                Inserted { replaced, is_last: false }
            }
            Self::Branch(children) => {
                let index = Seek::Key(&key).in_branch(children);
                let is_last_child = index + 1 == children.len();
                let page = children[index].load(pages);
                page.is_changed = true;
                let mut inserted = page.node.insert(key, value, pages);
                inserted.is_last &= is_last_child;
                if page.node.len() > FANOUT {
                    let sibling = page.node.split(inserted.is_last, pages);
                    children.insert(index + 1, sibling);
                }
                inserted
            }
        }
    }

    /// Moves the later half to a new page. After an append it moves only the last entry, since more
    /// appends are likely, and so leaves full pages behind.
    pub fn split(&mut self, was_append: bool, pages: Pages<'_>) -> Child<K, V> {
        let at = if was_append { self.len() - 1 } else { self.len() / 2 };
        let later = match self {
            Self::Leaf(entries) => {
                let mut later = VecDeque::with_capacity(FANOUT + 1);
                later.extend(entries.drain(at..));
                Self::Leaf(later)
            }
            Self::Branch(children) => Self::Branch(children.split_off(at)),
        };
        Child::new(later, pages)
    }

    #[inline(always)]
    pub fn remove(&mut self, seek: Seek<'_, K>, pages: Pages<'_>) -> Option<(K, V)> {
        match self {
            Self::Leaf(entries) => match seek.in_leaf(entries)? {
                0 => entries.pop_front(),
                index => entries.remove(index),
            },
            Self::Branch(children) => Self::remove_below(children, seek, pages),
        }
    }

    fn remove_below(
        children: &mut Vec<Child<K, V>>,
        seek: Seek<'_, K>,
        pages: Pages<'_>,
    ) -> Option<(K, V)> {
        let index = seek.in_branch(children);
        let page = children[index].load(pages);
        let entry = page.node.remove(seek, pages)?;
        page.is_changed = true;
        if page.node.len() == 0 {
            children.remove(index).into_node(pages);
        }
        Some(entry)
    }

    /// Makes a root the only child of a new one.
    pub fn push_down(&mut self, pages: Pages<'_>) {
        *self = Self::Branch(vec![Child::new(std::mem::take(self), pages)]);
    }

    /// Splits a root.
    #[cold]
    pub fn grow(&mut self, was_append: bool, pages: Pages<'_>) {
        let later = self.split(was_append, pages);
        *self = Self::Branch(vec![Child::new(std::mem::take(self), pages), later]);
    }

    /// Puts a root's only child in its place.
    #[cold]
    pub fn shrink(&mut self, pages: Pages<'_>) {
        while let Self::Branch(children) = self
            && children.len() <= 1
        {
            *self = children.pop().map(|child| child.into_node(pages)).unwrap_or_default();
        }
    }
}

impl<K: TreeKey, V: Stored> Stored for Node<K, V> {
    fn upkeep(&mut self, upkeep: Upkeep, pages: Pages<'_>) -> bool {
        match self {
            Self::Leaf(_) if V::IS_PLAIN => true,
            Self::Leaf(entries) => {
                let unfinished = entries.iter_mut().map(|(_, value)| value.upkeep(upkeep, pages));
                unfinished.filter(|is_done| !is_done).count() == 0
            }
            Self::Branch(children) => upkeep_children(children, upkeep, pages),
        }
    }
}
