//! The quads that rules read, and the form in which we keep what we know of them.

use std::array::from_fn;
use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use oxrdf::{Literal, NamedNodeRef, Term, TermRef};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use spargebra::Query;
use spargebra::algebra::GraphPattern;
use spargebra::term::{TermPattern, TriplePattern};
use triplewire_engine::rules::{Kind, On, Rule, Slot, Trigger};
use triplewire_sparql::term::{Quad, Value, nested};
use triplewire_sparql::{Constants, Part, Usage, footprint, pattern_of};

use super::Triggers;
use super::index::constants;
use super::watch::may_change;
use crate::store::{Request, however_spelled};

/// The datatype of a value that is kept as its digest. Stores hold this IRI, so it cannot change.
const DIGEST: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("urn:triplewire:digest");

/// Patterns of the quads in one store. The names of its fields are stored.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reads {
    /// The location of the store.
    pub store: String,
    /// Each pattern, and whether a rule needs the objects of its quads. A literal stands for all that a
    /// store might respell it as.
    patterns: IndexMap<Constants, bool>,
    /// The combinations of positions that some pattern fixes.
    masks: BTreeSet<[bool; 4]>,
}

impl Reads {
    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    fn insert(&mut self, pattern: Constants, needs_objects: bool) {
        self.masks.insert(pattern.each_ref().map(Option::is_some));
        *self.patterns.entry(pattern).or_default() |= needs_objects;
    }

    pub fn has_digests(&self) -> bool {
        self.patterns.values().any(|needs_objects| !needs_objects)
    }

    /// Adds patterns whose objects are needed.
    pub fn add(&mut self, patterns: &[Constants]) {
        patterns.iter().filter_map(as_read).for_each(|pattern| self.insert(pattern, true));
    }

    /// Whether all quads of some patterns are kept, with their objects.
    pub fn covers(&self, patterns: &[Constants]) -> bool {
        patterns.iter().filter_map(as_read).all(|pattern| self.includes(&pattern, true))
    }

    fn includes(&self, pattern: &Constants, needs_objects: bool) -> bool {
        self.including(pattern.each_ref().map(Option::as_ref)).max() >= Some(needs_objects)
    }

    /// The fewest patterns without literals that include all these quads.
    pub fn widest_patterns(&self) -> Vec<Constants> {
        let mut open = Self::default();
        for pattern in self.patterns.keys() {
            open.insert(pattern.clone().map(|term| term.filter(Value::is_named_node)), true);
        }
        let is_widest = |pattern: &&Constants| {
            open.including(pattern.each_ref().map(Option::as_ref)).count() == 1
        };
        open.patterns.keys().filter(is_widest).cloned().collect()
    }

    /// A quad as it is kept, or nothing if no rule reads it.
    pub fn kept(&self, quad: &Quad) -> Option<Quad> {
        let has_digest = has_digest(quad);
        let [graph, subject, predicate, object] = quad.terms();
        match (
            self.including([graph, subject, predicate, object.filter(|_| !has_digest)]).max()?,
            has_digest,
        ) {
            (true, true) => None,
            (false, false) => Some(with_digest(quad)),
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
                        || quad[at]
                            .as_ref()
                            .is_none_or(|term| term.as_ref().map(however_spelled) == pattern[at])
                })
            }),
        })
    }

    /// For each pattern whose constants are among these terms, whether a rule needs its objects.
    fn including(&self, terms: [Option<&Value>; 4]) -> impl Iterator<Item = bool> {
        let masks =
            self.masks.iter().filter(move |mask| (0..4).all(|at| !mask[at] || terms[at].is_some()));
        masks.filter_map(move |mask| {
            let pattern: Constants =
                from_fn(|at| terms[at].filter(|_| mask[at]).map(however_spelled));
            self.patterns.get(&pattern).copied()
        })
    }
}

/// Whether the object of a quad that we keep is only a digest, or is a triple term with one.
pub fn has_digest(quad: &Quad) -> bool {
    let is_digest =
        |leaf| matches!(leaf, TermRef::Literal(literal) if literal.datatype() == DIGEST);
    quad.object.shared().is_some_and(|object| nested::leaves(object).any(is_digest))
}

/// The subject and the predicate go into the digest, so that it does not show who has the same value. The label of a
/// blank node may change, and so is in no digest.
fn with_digest(quad: &Quad) -> Quad {
    let subject =
        if quad.subject.is_blank_node() { String::new() } else { quad.subject.to_string() };
    let digest = |term: Term| {
        let digest = Sha256::digest(format!("{subject} {} {term}", quad.predicate));
        let text = format!("{:032x}", u128::from_be_bytes(digest.as_chunks().0[0]));
        Term::from(Literal::new_typed_literal(text, DIGEST))
    };
    let object = quad.object.clone().into_term();
    let object = match quad.object.has_blank_node() {
        true => nested::map_leaves(object, &mut |leaf| {
            if leaf.is_literal() { digest(leaf) } else { leaf }
        }),
        false => digest(object),
    };
    Quad { object: Value::new(object), ..quad.clone() }
}

impl Triggers {
    /// What the active rules match, and what their queries read in a write.
    pub fn reads(&self, store: String) -> Reads {
        let mut reads = Reads { store, ..Reads::default() };
        for (pattern, needs_objects) in self.rules.rules.iter().flat_map(|rule| reads_of(rule)) {
            reads.insert(pattern, needs_objects);
        }
        reads
    }

    /// The literals in the patterns of the active rules.
    pub fn literals(&self) -> Vec<Value> {
        let objects = self
            .rules
            .rules
            .iter()
            .flat_map(|rule| patterns_of(rule))
            .filter_map(|([.., object], _)| object);
        Vec::from_iter(IndexSet::<_>::from_iter(objects.filter(Value::is_literal)))
    }

    /// Whether the rules read nothing but these quads.
    pub fn read_only(&self, known: &Reads) -> bool {
        self.rules
            .rules
            .iter()
            .flat_map(|rule| reads_of(rule))
            .all(|(pattern, needs_objects)| known.includes(&pattern, needs_objects))
    }

    /// Whether some rule queries the store when a quad changes.
    pub fn have_queries(&self) -> bool {
        self.rules.rules.iter().filter(|rule| rule.active).any(|rule| match &rule.kind {
            Kind::Trigger(trigger) => trigger.ask.is_some() || trigger.select.is_some(),
            kind => matches!(kind, Kind::Standing(..) | Kind::Validation(_)),
        })
    }
}

/// The patterns of a rule as [`Reads`] holds them.
fn reads_of(rule: &Rule) -> impl Iterator<Item = (Constants, bool)> {
    let patterns = patterns_of(rule).into_iter();
    patterns.filter_map(|(pattern, needs_objects)| Some((as_read(&pattern)?, needs_objects)))
}

/// A pattern as [`Reads`] holds it, unless no quad can fit it.
fn as_read(pattern: &Constants) -> Option<Constants> {
    let is_possible = pattern[..3].iter().flatten().all(Value::is_named_node);
    is_possible.then(|| pattern.each_ref().map(|term| term.as_ref().map(however_spelled)))
}

fn patterns_of(rule: &Rule) -> Vec<(Constants, bool)> {
    let mut patterns = Vec::new();
    match &rule.kind {
        _ if !rule.active => {}
        Kind::View(view) => {
            let all = view.standing.patterns.iter().cloned().chain([view.own_pattern()]);
            patterns.extend(all.map(|pattern| (pattern, true)));
        }
        Kind::Validation(validation) => {
            patterns.extend(validation.patterns.iter().map(|pattern| (pattern.clone(), true)))
        }
        // While a value and its digest are both known, they would count twice.
        Kind::Standing(_, standing) if standing.counts_solutions() => {
            patterns.extend(standing.patterns.iter().map(|pattern| (pattern.clone(), true)))
        }
        Kind::Standing(_, standing) => {
            let read = patterns_of_query(&standing.query);
            patterns.extend(standing.patterns.iter().map(|pattern| {
                let same = read.iter().filter(|(other, _)| other[1..] == pattern[1..]);
                (
                    pattern.clone(),
                    same.map(|(_, needs_objects)| *needs_objects).max().unwrap_or(true),
                )
            }));
        }
        Kind::Trigger(trigger) => {
            let [graph, subject, predicate, object] = constants(trigger);
            if trigger.on == On::Update && object.is_some() {
                // Any old value makes the new one an update.
                patterns.push(([graph.clone(), subject.clone(), predicate.clone(), None], true));
            }
            patterns.push(([graph, subject, predicate, object], needs_objects(trigger)));
            patterns.extend(trigger.ask.iter().chain(&trigger.select).flat_map(patterns_of_query));
        }
        _ => {}
    }
    patterns
}

fn patterns_of_query(query: &Query) -> Vec<(Constants, bool)> {
    let mut marked = query.clone();
    mark_unused_objects(Part::Pattern(pattern_of(&mut marked)), &query.to_string());
    let mark = Value::new(DIGEST);
    let patterns = footprint(pattern_of(&mut marked)).into_iter().map(|mut pattern| {
        let is_unused = pattern[3].take_if(|object| *object == mark).is_some();
        (pattern, !is_unused)
    });
    patterns.collect()
}

/// Puts [`DIGEST`] in place of each object that is a blank node, and that the text of the query has only once.
fn mark_unused_objects(part: Part<'_>, text: &str) {
    let Part::Pattern(GraphPattern::Bgp { patterns }) = part else {
        return part.children().into_iter().for_each(|child| mark_unused_objects(child, text));
    };
    for TriplePattern { object, .. } in patterns {
        if matches!(object, TermPattern::BlankNode(node) if text.matches(&node.to_string()).count() == 1)
        {
            *object = DIGEST.into_owned().into();
        }
    }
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
