//! Compares quads whose blank nodes have other labels in each answer of the store.
//!
//! The quads that blank nodes join make a group. A group is known if a known one has the same content. Otherwise all its
//! quads count as inserted, and those of a known group that is gone count as deleted.

use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;

use foldhash::quality::RandomState;
use indexmap::{IndexMap, IndexSet};
use oxrdf::{BlankNode, Term};
use triplewire_sparql::limits::memory;
use triplewire_sparql::term::{Quad, Value, nested};

use super::{Found, ReconcileError, Reconciler};
use crate::config::BLANK_NODE_ROUNDS;
use crate::disk;
use crate::store::upstream::{Property, Session, UpstreamError, Wanted};
use crate::store::{Change, Known};
use crate::trigger::Reads;

impl Reconciler {
    /// `known` are such quads as they were known when the scan began. Writes wait meanwhile.
    pub(super) fn compare_by_content(
        &self,
        session: &Session<'_>,
        reads: &Reads,
        mut known: Vec<Quad>,
    ) -> Result<Found, ReconcileError> {
        let mut proxy = self.hold_writes()?;
        let touched = proxy.touched();
        let snapshot = self.store.known()?;
        known.retain(|quad| !touched.contains(&Property::of(quad)));
        for property in &touched {
            let quads = snapshot.matching(&property.pattern())?.into_iter();
            known.extend(quads.filter(|quad| !session.can_compare(quad) && reads.keeps(quad)));
        }
        proxy.fire(session, difference(known, self.stored_by_content(session, reads)?))
    }

    /// The stored quads with blank nodes, as they are kept.
    pub(super) fn stored_by_content(
        &self,
        session: &Session<'_>,
        reads: &Reads,
    ) -> Result<Vec<Quad>, ReconcileError> {
        let mut quads = IndexSet::new();
        let is_one_answer = self.scan(session, reads, Wanted::WithBlankNodes, |quad| {
            quads.extend(reads.kept(&quad).filter(|quad| !session.can_compare(quad)));
            Ok(memory::has_room()?)
        })?;
        if !is_one_answer {
            let cause = "has more quads with blank nodes than fit one answer, and labels them anew in each; raise its cap on rows";
            return Err(UpstreamError::Unusable(cause.into()).into());
        }
        Ok(Vec::from_iter(quads))
    }
}

/// A new group keeps the store's labels where it can, since they may turn out to be stable.
fn difference(known: Vec<Quad>, stored: Vec<Quad>) -> Change {
    let hasher = RandomState::default();
    let known_quads = IndexSet::<_>::from_iter(known.iter().cloned());
    let mut gone = groups_by_content(known, &hasher);
    let mut stored = groups(stored);
    stored.sort_by_cached_key(|group| !group.iter().all(|quad| known_quads.contains(quad)));
    let mut taken = HashSet::new();
    let mut added = Vec::new();
    for group in stored {
        match gone.get_mut(&content(&group, &hasher)).filter(|same| !same.is_empty()) {
            Some(same) => {
                let position = same.iter().position(|known| known.contains(&group[0]));
                let known = same.swap_remove(position.unwrap_or_default());
                taken.extend(known.iter().flat_map(|quad| split(quad).0));
            }
            None => added.extend(group),
        }
    }
    let added = IndexSet::<_>::from_iter(relabel(&added, &taken));
    let removed = IndexSet::<_>::from_iter(gone.into_values().flatten().flatten());
    Change::of(Vec::from_iter(&removed - &added), Vec::from_iter(&added - &removed))
}

/// A change of whole groups that a peer has found, with the labels under which they are known here.
pub fn with_known_labels(known: &Known, change: Change) -> disk::Result<Change> {
    let hasher = RandomState::default();
    let mut with_nodes = Vec::new();
    for quad in known.quads_where(|_| true) {
        with_nodes.extend(Some(quad?).filter(Quad::has_blank_node));
    }
    let taken = HashSet::from_iter(with_nodes.iter().flat_map(|quad| split(quad).0));
    let mut candidates = groups_by_content(with_nodes, &hasher);
    let removed = groups(change.removed)
        .into_iter()
        .filter_map(|group| candidates.get_mut(&content(&group, &hasher))?.pop());
    Ok(Change::of(removed.flatten().collect(), relabel(&change.added, &taken)))
}

fn groups_by_content(quads: Vec<Quad>, hasher: &RandomState) -> IndexMap<u64, Vec<Vec<Quad>>> {
    let mut by_content = IndexMap::<_, Vec<_>>::new();
    for group in groups(quads) {
        by_content.entry(content(&group, hasher)).or_default().push(group);
    }
    by_content
}

/// Gives new labels to those blank nodes whose labels are taken.
fn relabel(quads: &[Quad], taken: &HashSet<BlankNode>) -> Vec<Quad> {
    let mut labels = HashMap::<BlankNode, BlankNode>::new();
    let mut free =
        |node| if taken.contains(&node) { labels.entry(node).or_default().clone() } else { node };
    quads.iter().map(|quad| map_nodes(quad, &mut free)).collect()
}

fn map_nodes(quad: &Quad, map: &mut impl FnMut(BlankNode) -> BlankNode) -> Quad {
    let mut leaf = |term| if let Term::BlankNode(node) = term { map(node).into() } else { term };
    let mut value =
        |term: &Value| Value::new(nested::map_leaves(term.clone().into_term(), &mut leaf));
    Quad {
        graph: quad.graph.as_ref().map(&mut value),
        subject: value(&quad.subject),
        predicate: quad.predicate.clone(),
        object: value(&quad.object),
    }
}

/// The blank nodes of a quad in order, and the quad without their labels.
fn split(quad: &Quad) -> (Vec<BlankNode>, Quad) {
    let mut nodes = Vec::new();
    let shape = map_nodes(quad, &mut |node| {
        nodes.push(node);
        BlankNode::new_from_unique_id(0)
    });
    (nodes, shape)
}

fn groups(quads: Vec<Quad>) -> Vec<Vec<Quad>> {
    let mut quads_of_node = HashMap::<_, Vec<usize>>::new();
    for (position, quad) in quads.iter().enumerate() {
        for node in split(quad).0 {
            quads_of_node.entry(node).or_default().push(position);
        }
    }
    let mut ungrouped = Vec::from_iter(quads.into_iter().map(Some));
    let mut groups = Vec::new();
    for start in 0..ungrouped.len() {
        let mut group = Vec::new();
        let mut next = vec![start];
        while let Some(position) = next.pop() {
            let Some(quad) = ungrouped[position].take() else { continue };
            next.extend(
                split(&quad).0.iter().filter_map(|node| quads_of_node.remove(node)).flatten(),
            );
            group.push(quad);
        }
        groups.extend((!group.is_empty()).then_some(group));
    }
    groups
}

/// A hash of a group that does not depend on its labels. In each round, a node takes in the hashes of its quads.
fn content(group: &[Quad], hasher: &RandomState) -> u64 {
    let quads = Vec::from_iter(
        group.iter().map(split).map(|(nodes, shape)| (nodes, hasher.hash_one(shape))),
    );
    let mut hashes = HashMap::<&BlankNode, u64>::new();
    for _ in 0..group.len().min(BLANK_NODE_ROUNDS) {
        let mut next = HashMap::<_, u64>::new();
        for (nodes, shape) in &quads {
            let quad =
                hasher.hash_one((shape, Vec::from_iter(nodes.iter().map(|node| hashes.get(node)))));
            for (position, node) in nodes.iter().enumerate() {
                let hash = next.entry(node).or_default();
                *hash = hash.wrapping_add(hasher.hash_one((quad, position)));
            }
        }
        hashes = next;
    }
    hashes.values().fold(0, |sum, hash| sum.wrapping_add(hasher.hash_one(hash)))
}

#[cfg(test)]
mod tests {
    use oxrdfio::{RdfFormat, RdfParser};

    use super::*;

    fn quads(turtle: &str) -> Vec<Quad> {
        let text = format!("PREFIX : <urn:x:> {turtle}");
        let parsed =
            RdfParser::from_format(RdfFormat::Turtle).rename_blank_nodes().for_slice(&text);
        let quad = |quad: oxrdf::Quad| Quad {
            graph: None,
            subject: Value::new(quad.subject),
            predicate: Value::new(quad.predicate),
            object: Value::new(quad.object),
        };
        parsed.map(Result::unwrap).map(quad).collect()
    }

    #[test]
    fn only_groups_with_other_content_differ() {
        for (known, stored, expected) in [
            (":a :p [ :q 1 ], [ :q 2 ] .", ":a :p [ :q 2 ], [ :q 1 ] .", [0, 0]),
            (":a :p [ :q 1 ], [ :q 2 ] .", ":a :p [ :q 1 ], [ :q 3 ] .", [2, 2]),
            (":a :p [ :q 1 ], [ :q 1 ] .", ":a :p [ :q 1 ] .", [2, 0]),
            (":a :p (1 2 3) .", ":a :p (1 3 2) .", [7, 7]),
            ("_:a :p _:a .", "_:a :p _:b .", [1, 1]),
            (":a :p <<( _:a :q 1 )>> . _:a :r 2 .", ":a :p <<( _:b :q 1 )>> . _:b :r 2 .", [0, 0]),
        ] {
            let Change { removed, added, .. } = difference(quads(known), quads(stored));
            assert_eq!([removed.len(), added.len()], expected, "{known} and {stored}");
        }
    }
}
