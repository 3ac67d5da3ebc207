//! Searches a tree by halving it, where the caller can rule out whole ranges of keys.

use std::ops::{ControlFlow, Range};

use super::node::{Node, Seek};
use super::{Tree, TreeKey};
use crate::state::{Pages, Stored};

/// The first and the last key of a range.
type Bounds<'k, K> = [&'k K; 2];

struct Search<'s, K> {
    pages: Pages<'s>,
    may_have: &'s mut dyn FnMut(&K, &K) -> bool,
    visit: &'s mut dyn FnMut(&K) -> ControlFlow<()>,
}

impl<K: TreeKey, V: Stored> Tree<K, V> {
    /// Visits the keys within `bounds` in order, but none of a range whose ends `may_have` refuses.
    pub fn search<'s>(
        &mut self,
        bounds: Bounds<'_, K>,
        pages: Pages<'s>,
        may_have: &'s mut dyn FnMut(&K, &K) -> bool,
        visit: &'s mut dyn FnMut(&K) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.trim(pages);
        Search { pages, may_have, visit }.node(&mut self.root, bounds)
    }
}

impl<K: TreeKey> Search<'_, K> {
    fn node<V: Stored>(&mut self, node: &mut Node<K, V>, bounds: Bounds<'_, K>) -> ControlFlow<()> {
        let [low, high] = bounds;
        let positions = match node {
            Node::Leaf(entries) => {
                entries.partition_point(|(key, _)| key < low)
                    ..entries.partition_point(|(key, _)| key <= high)
            }
            Node::Branch(children) => {
                Seek::Key(low).in_branch(children)..Seek::Key(high).in_branch(children) + 1
            }
        };
        self.part(node, positions, bounds)
    }

    /// Searches some of a node's entries or children.
    fn part<V: Stored>(
        &mut self,
        node: &mut Node<K, V>,
        Range { start, end }: Range<usize>,
        bounds: Bounds<'_, K>,
    ) -> ControlFlow<()> {
        let [low, high] = match &*node {
            _ if start >= end => return ControlFlow::Continue(()),
            Node::Leaf(entries) => [&entries[start].0, &entries[end - 1].0],
            Node::Branch(_) => bounds,
        };
        if !(self.may_have)(low, high) {
            return ControlFlow::Continue(());
        }
        let middle = start.midpoint(end);
        let divider = match node {
            Node::Leaf(entries) if middle == start => return (self.visit)(&entries[start].0),
            Node::Branch(children) if middle == start => {
                return self.node(&mut children[start].load(self.pages).node, bounds);
            }
            Node::Leaf(entries) => entries[middle].0.clone(),
            Node::Branch(children) => children[middle].least.clone(),
        };
        self.part(node, start..middle, [bounds[0], &divider])?;
        self.part(node, middle..end, [&divider, bounds[1]])
    }
}
