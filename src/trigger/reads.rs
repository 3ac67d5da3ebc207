//! The quads that rules read, and the form in which we keep what we know of them.

use std::array::from_fn;
use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use oxrdf::{Literal, NamedNodeRef, Term};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use triplewire_engine::rules::{Kind, On, Rule, Slot, Trigger};
use triplewire_sparql::term::{Quad, Value};
use triplewire_sparql::{Constants, Part, Usage, footprint, pattern_of};

use super::Triggers;
use super::index::{TriggerIndex, constants};
use super::watch::may_change;
use crate::store::Request;

/// The datatype of a value that is kept as its digest. Stores hold this IRI, so it cannot change.
const DIGEST: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("urn:triplewire:digest");

/// Patterns of the quads in one store. The names of its fields are stored.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reads {
    /// The address of the store.
    pub store: String,
    /// Each pattern, and whether a rule needs the objects of its quads. None has a literal, since a store may keep
    /// that in another spelling.
    patterns: IndexMap<Constants, bool>,
    /// The combinations of positions that some pattern fixes.
    masks: BTreeSet<[bool; 4]>,
}

impl Reads {
    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    /// The patterns that no other one includes.
    pub fn widest_patterns(&self) -> Vec<Constants> {
        let is_widest = |pattern: &&Constants| {
            self.including(pattern.each_ref().map(Option::as_ref)).count() == 1
        };
        self.patterns.keys().filter(is_widest).cloned().collect()
    }

    /// A quad as it is kept, or nothing if no rule reads it.
    pub fn kept(&self, quad: &Quad) -> Option<Quad> {
        match (self.including(quad.terms()).max()?, has_digest(quad)) {
            (true, true) => None,
            (false, false) if !quad.object.has_blank_node() => Some(with_digest(quad)),
            _ => Some(quad.clone()),
        }
    }

    /// Whether a quad is one that [`Self::kept`] can give.
    pub fn keeps(&self, quad: &Quad) -> bool {
        self.kept(quad).as_ref() == Some(quad)
    }

    /// Whether a request may change one of these quads, as far as its text tells.
    pub fn may_be_changed_by(&self, request: &Request) -> bool {
        may_change(request, |quad, _| match &quad {
            [Some(g), Some(s), Some(p), Some(o)] => {
                self.including([g, s, p, o].map(Option::as_ref)).next().is_some()
            }
            _ => self.patterns.keys().any(|pattern| {
                (0..4).all(|at| {
                    pattern[at].is_none()
                        || quad[at].as_ref().is_none_or(|term| *term == pattern[at])
                })
            }),
        })
    }

    /// For each pattern whose constants are among these terms, whether a rule needs its objects.
    fn including(&self, terms: [Option<&Value>; 4]) -> impl Iterator<Item = bool> {
        let masks =
            self.masks.iter().filter(move |mask| (0..4).all(|at| !mask[at] || terms[at].is_some()));
        masks.filter_map(move |mask| {
            let pattern: Constants = from_fn(|at| terms[at].filter(|_| mask[at]).cloned());
            self.patterns.get(&pattern).copied()
        })
    }
}

/// Whether the object of a quad that we keep is only a digest.
pub fn has_digest(quad: &Quad) -> bool {
    matches!(quad.object.shared(), Some(Term::Literal(literal)) if literal.datatype() == DIGEST)
}

/// The subject and the predicate go into the digest, so that it does not show who has the same value.
fn with_digest(quad: &Quad) -> Quad {
    let digest = Sha256::digest(format!("{} {} {}", quad.subject, quad.predicate, quad.object));
    let text = format!("{:032x}", u128::from_be_bytes(digest.as_chunks().0[0]));
    Quad { object: Value::new(Literal::new_typed_literal(text, DIGEST)), ..quad.clone() }
}

impl Triggers {
    /// What the active rules match, and what their queries read in a write.
    pub fn reads(&self, store: String) -> Reads {
        let mut reads = Reads { store, ..Reads::default() };
        for (pattern, needs_objects) in self.rules.rules.iter().flat_map(reads_of) {
            reads.masks.insert(pattern.each_ref().map(Option::is_some));
            *reads.patterns.entry(pattern).or_default() |= needs_objects;
        }
        reads
    }

    /// The literals in the patterns of the active rules.
    pub fn literals(&self) -> Vec<Value> {
        let objects =
            self.rules.rules.iter().flat_map(patterns_of).filter_map(|([.., object], _)| object);
        Vec::from_iter(IndexSet::<_>::from_iter(objects.filter(Value::is_literal)))
    }

    /// Only the triggers that read nothing but these quads.
    pub fn within(&self, known: &Reads) -> Self {
        let is_known = |(pattern, needs_objects): (Constants, bool)| {
            known.including(pattern.each_ref().map(Option::as_ref)).max() >= Some(needs_objects)
        };
        let rules =
            self.rules.rules.iter().enumerate().filter(|(_, rule)| reads_of(rule).all(is_known));
        Self { rules: self.rules.clone(), index: TriggerIndex::new(rules), backfilled: None }
    }
}

/// The patterns of a rule as [`Reads`] holds them.
fn reads_of(rule: &Rule) -> impl Iterator<Item = (Constants, bool)> {
    let is_iri = |term: &Option<Value>| term.as_ref().is_none_or(Value::is_named_node);
    let possible =
        patterns_of(rule).into_iter().filter(move |(pattern, _)| pattern[..3].iter().all(is_iri));
    possible.map(|(pattern, needs_objects)| {
        (pattern.map(|term| term.filter(Value::is_named_node)), needs_objects)
    })
}

fn patterns_of(rule: &Rule) -> Vec<(Constants, bool)> {
    let mut patterns = Vec::new();
    match &rule.kind {
        _ if !rule.active => {}
        Kind::Standing(_, standing) => {
            patterns.extend(standing.patterns.iter().map(|it| (it.clone(), true)))
        }
        Kind::Trigger(trigger) => {
            let [graph, subject, predicate, object] = constants(trigger);
            if trigger.on == On::Update && object.is_some() {
                // Any old value makes the new one an update.
                patterns.push(([graph.clone(), subject.clone(), predicate.clone(), None], true));
            }
            patterns.push(([graph, subject, predicate, object], needs_objects(trigger)));
            for query in trigger.ask.iter().chain(&trigger.select) {
                let read = footprint(pattern_of(&mut query.clone()));
                patterns.extend(read.into_iter().map(|pattern| (pattern, true)));
            }
        }
        _ => {}
    }
    patterns
}

/// Whether a trigger does more with the object of a quad than to match it by `[]`.
fn needs_objects(trigger: &Trigger) -> bool {
    let [others @ .., object] = &trigger.slots;
    let filters =
        trigger.filters.iter().map(|filter| Usage::of(Part::Expression(&mut filter.0.clone())));
    let queries = trigger.ask.iter().chain(&trigger.select);
    let queries = queries.map(|query| Usage::of(Part::Pattern(pattern_of(&mut query.clone()))));
    !matches!(object, Slot::Hidden(_))
        || others.contains(object)
        || filters.chain(queries).any(|usage| usage.read.contains("obj"))
}
