//! Finds the triggers whose constants a quad has, without looking at the others.

use std::array::from_fn;
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::hash::BuildHasher;

use foldhash::quality::RandomState;
use foldhash::{HashMap, HashSet};
use oxrdf::{BlankNode, Literal, Term};
use spargebra::Query;
use spargebra::algebra::{Expression, GraphPattern};
use triplewire_engine::rules::{Kind, On, Rule, Slot, Trigger};
use triplewire_sparql::term::{Quad, Value};
use triplewire_sparql::{Constants, TYPED_STRING};

/// The positions of a quad, as far as they are known. A known graph may be the default graph.
pub type PartialQuad = [Option<Option<Value>>; 4];

/// The position of a rule, and which of its patterns is meant.
type PatternRef = (usize, usize);

/// The patterns of all standing queries are filed under [`On::Appear`], also those of Disappear
/// rules.
#[derive(Default)]
pub struct TriggerIndex {
    /// For each kind, the combinations of positions that some trigger fixes. There are 16 at most.
    masks: HashMap<On, BTreeSet<[bool; 4]>>,
    /// Patterns, by the hash of their kind and constants. Matching rules out collisions.
    rules: HashMap<u64, Vec<PatternRef>>,
    /// The hashes of every rule's kind, its positions, and each subset of its constants.
    parts: HashSet<u64>,
    hasher: RandomState,
}

impl TriggerIndex {
    /// Indexes the active ones among some rules, which come with their positions in the rule set.
    pub fn new<'r>(rules: impl IntoIterator<Item = (usize, &'r Rule)>) -> Self {
        let mut index = Self::default();
        for (position, rule) in rules.into_iter().filter(|(_, rule)| rule.active) {
            match &rule.kind {
                Kind::Trigger(trigger) => index.add(trigger.on, &constants(trigger), (position, 0)),
                Kind::Standing(_, standing) => {
                    for (at, constants) in standing.patterns.iter().enumerate() {
                        index.add(On::Appear, constants, (position, at));
                    }
                }
                _ => {}
            }
        }
        index
    }

    fn add(&mut self, on: On, constants: &Constants, found: PatternRef) {
        let mask = constants.each_ref().map(Option::is_some);
        let keys = constants.each_ref().map(|term| term.as_ref().map(MatchKey::of));
        self.masks.entry(on).or_default().insert(mask);
        self.rules.entry(self.hasher.hash_one((on, &keys))).or_default().push(found);
        for subset in 0..16 {
            let part: [_; 4] = from_fn(|at| keys[at].as_ref().filter(|_| subset >> at & 1 == 1));
            self.parts.insert(self.hasher.hash_one((on, mask, part)));
        }
    }

    /// Whether any rule of this kind is active.
    pub fn watches(&self, on: On) -> bool {
        self.masks.contains_key(&on)
    }

    /// The patterns whose constants the quad may have, in the order of the rules' names.
    pub fn candidates(&self, on: On, quad: &Quad) -> Vec<PatternRef> {
        let Some(masks) = self.masks.get(&on) else { return Vec::new() };
        let terms = quad.terms().map(|term| term.map(MatchKey::of));
        let lists = masks.iter().filter_map(|mask| {
            let constants: [_; 4] = from_fn(|at| terms[at].as_ref().filter(|_| mask[at]));
            self.rules.get(&self.hasher.hash_one((on, constants)))
        });
        let mut candidates: Vec<_> = lists.flatten().copied().collect();
        candidates.sort_unstable();
        candidates.dedup();
        candidates
    }

    /// Whether some trigger's constants agree with what is known of a quad.
    pub fn may_match(&self, on: On, quad: &PartialQuad) -> bool {
        let terms = quad.each_ref().map(|term| term.as_ref()?.as_ref().map(MatchKey::of));
        let mut masks = self.masks.get(&on).into_iter().flatten();
        masks.any(|mask| {
            let part: [_; 4] = from_fn(|at| terms[at].as_ref().filter(|_| mask[at]));
            !(mask[0] && quad[0] == Some(None))
                && self.parts.contains(&self.hasher.hash_one((on, mask, part)))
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

/// The terms that a quad must have to match a trigger.
pub fn constants(trigger: &Trigger) -> Constants {
    let mut constants = trigger.slots.each_ref().map(|slot| match slot {
        Slot::Term(term) => Some(term.clone()),
        _ => None,
    });
    let mut required: Vec<_> = trigger.filters.iter().map(|filter| &filter.0).collect();
    if let Some(Query::Ask { pattern, .. }) = &trigger.ask {
        required_filters(pattern, &mut required);
    }
    // `FILTER(?pred = :email)` fixes a position as well as a constant in the pattern does.
    while let Some(expression) = required.pop() {
        match expression {
            Expression::And(left, right) => required.extend([&**left, &**right]),
            Expression::Equal(left, right) | Expression::SameTerm(left, right) => {
                if let (Expression::Variable(variable), Expression::NamedNode(iri))
                | (Expression::NamedNode(iri), Expression::Variable(variable)) =
                    (&**left, &**right)
                    && let Some(position) = trigger.position_of(variable.as_str())
                {
                    constants[position].get_or_insert_with(|| Value::new(iri.clone()));
                }
            }
            _ => {}
        }
    }
    constants
}

/// Collects the filters without which a pattern has no solution.
fn required_filters<'a>(pattern: &'a GraphPattern, filters: &mut Vec<&'a Expression>) {
    match pattern {
        GraphPattern::Filter { expr, inner } => {
            filters.push(expr);
            required_filters(inner, filters);
        }
        GraphPattern::Join { left, right } => {
            required_filters(left, filters);
            required_filters(right, filters);
        }
        GraphPattern::Project { inner, .. } | GraphPattern::Graph { inner, .. } => {
            required_filters(inner, filters)
        }
        _ => {}
    }
}
