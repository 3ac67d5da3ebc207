//! Finds the patterns whose constants a quad has, without looking at the others.

use std::array::from_fn;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use foldhash::quality::RandomState;
use oxrdf::{BlankNode, Literal, Term};
use rpds::{HashTrieMapSync, RedBlackTreeSetSync};
use triplewire_sparql::standing::{Changed, Side};
use triplewire_sparql::term::Value;
use triplewire_sparql::{Constants, TYPED_STRING};

use super::Change;
use super::alias::Alias;

/// The positions of a quad, as far as they are known. A known graph may be the default graph.
pub type PartialQuad = [Option<Option<Value>>; 4];

/// Which positions a pattern fixes.
type Mask = [bool; 4];

/// Patterns, each with its owner. It may give an owner in vain, but leaves none out.
///
/// A clone shares nearly all of its memory with the original.
#[derive(Clone)]
pub struct PatternIndex<T: Ord> {
    /// There are 16 at most.
    masks: BTreeSet<Mask>,
    /// The owners, by the hash of a pattern's constants.
    owners: HashTrieMapSync<u64, RedBlackTreeSetSync<T>>,
    /// How many patterns have each hash of a mask and a subset of the constants.
    parts: HashTrieMapSync<u64, usize>,
    hasher: RandomState,
}

impl<T: Ord> Default for PatternIndex<T> {
    fn default() -> Self {
        let (masks, owners, parts, hasher) = Default::default();
        Self { masks, owners, parts, hasher }
    }
}

impl<T: Copy + Ord> PatternIndex<T> {
    pub fn add(&mut self, pattern: &Constants, owner: T) {
        let (mask, whole, parts) = self.hashes(pattern);
        self.masks.insert(mask);
        let owners = self.owners.get(&whole).cloned().unwrap_or_default();
        if owners.contains(&owner) {
            return;
        }
        self.owners.insert_mut(whole, owners.insert(owner));
        for part in parts {
            self.parts.insert_mut(part, self.parts.get(&part).map_or(1, |count| count + 1));
        }
    }

    pub fn remove(&mut self, pattern: &Constants, owner: &T) {
        let (_, whole, parts) = self.hashes(pattern);
        if !self.owners.get_mut(&whole).is_some_and(|owners| owners.remove_mut(owner)) {
            return;
        }
        if self.owners[&whole].is_empty() {
            self.owners.remove_mut(&whole);
        }
        for part in parts {
            match self.parts.get_mut(&part) {
                Some(count @ 2..) => *count -= 1,
                _ => _ = self.parts.remove_mut(&part),
            }
        }
    }

    fn hashes(&self, pattern: &Constants) -> (Mask, u64, [u64; 16]) {
        let mut keys = pattern.each_ref().map(|term| term.as_ref().map(MatchKey::of));
        // No quad has such a name, which stands for other graphs.
        keys[0].take_if(|_| pattern[0].as_ref().and_then(Alias::of).is_some());
        let mask = keys.each_ref().map(Option::is_some);
        let part = |subset: usize| {
            let part: [_; 4] = from_fn(|at| keys[at].as_ref().filter(|_| subset >> at & 1 == 1));
            self.hasher.hash_one((mask, part))
        };
        (mask, self.hasher.hash_one(&keys), from_fn(part))
    }

    /// The owners of the patterns whose constants are among these terms, in their order.
    pub fn candidates(&self, terms: [Option<&Value>; 4]) -> Vec<T> {
        let keys = terms.map(|term| term.map(MatchKey::of));
        let lists = self.masks.iter().filter_map(|mask| {
            let constants: [_; 4] = from_fn(|at| keys[at].as_ref().filter(|_| mask[at]));
            self.owners.get(&self.hasher.hash_one(constants))
        });
        let mut candidates: Vec<_> = lists.flatten().copied().collect();
        candidates.sort_unstable();
        candidates.dedup();
        candidates
    }

    /// For each owner, the part of a change that fits its patterns.
    pub fn affected<'c>(&self, change: &'c Change) -> BTreeMap<T, Changed<'c>> {
        let mut all = BTreeMap::<_, Changed<'_>>::new();
        if self.owners.is_empty() {
            return all;
        }
        for (quad, is_added) in change.quads() {
            let side = if is_added { Side::After } else { Side::Before };
            for owner in self.candidates(quad.terms()) {
                all.entry(owner).or_default().quads.push((side, quad));
            }
        }
        for graph in change.created_graphs.iter().chain(&change.dropped_graphs) {
            for owner in self.candidates([Some(graph), None, None, None]) {
                all.entry(owner).or_default().graphs.push(graph);
            }
        }
        all
    }

    /// Whether some pattern's constants agree with what is known of a quad.
    pub fn may_match(&self, quad: &PartialQuad) -> bool {
        let terms = quad.each_ref().map(|term| term.as_ref()?.as_ref().map(MatchKey::of));
        self.masks.iter().any(|mask| {
            let part: [_; 4] = from_fn(|at| terms[at].as_ref().filter(|_| mask[at]));
            !(mask[0] && quad[0] == Some(None))
                && self.parts.contains_key(&self.hasher.hash_one((mask, part)))
        })
    }
}

/// The part of a term that stays the same however an upstream store spells it.
#[derive(Hash)]
enum MatchKey<'a> {
    Text(Cow<'a, str>),
    Number(u32),
    Other,
}

impl<'a> MatchKey<'a> {
    fn of(value: &'a Value) -> Self {
        match value.shared() {
            Some(Term::NamedNode(iri)) => Self::Text(iri.as_str().into()),
            Some(Term::BlankNode(_) | Term::Triple(_)) => Self::Other,
            Some(Term::Literal(literal))
                if literal.language().is_some() || literal.datatype() == TYPED_STRING =>
            {
                Self::Text(literal.value().into())
            }
            _ if let Some(text) = value.string() => Self::Text(text),
            _ => match &*value.text() {
                "true" => Self::Number(1_f32.to_bits()),
                "false" => Self::Number(0),
                text => text
                    .parse()
                    .map_or(Self::Other, |number: f32| Self::Number((number + 0.0).to_bits())),
            },
        }
    }
}

/// One term for all that have the same [`MatchKey`], or else the IRI itself.
pub fn however_spelled(term: &Value) -> Value {
    match MatchKey::of(term) {
        _ if term.is_named_node() => term.clone(),
        MatchKey::Text(text) => Value::new(Literal::from(&*text)),
        MatchKey::Number(bits) => Value::new(Literal::from(f32::from_bits(bits))),
        MatchKey::Other => Value::new(BlankNode::new_from_unique_id(0)),
    }
}
