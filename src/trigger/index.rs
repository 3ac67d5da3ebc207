//! Finds the rules whose constants a quad has, without looking at the others.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use spargebra::Query;
use spargebra::algebra::{Expression, GraphPattern};
use triplewire_engine::rules::{Addition, Kind, On, Rule, Slot, Trigger};
use triplewire_sparql::Constants;
use triplewire_sparql::standing::Changed;
use triplewire_sparql::term::{Quad, Value};

use crate::store::{Change, PartialQuad, PatternIndex};

/// Its callers know each rule by its position in the rule set. Its patterns know it by a number, which stays the same
/// when other rules are added.
#[derive(Clone, Default)]
pub struct TriggerIndex {
    triggers: HashMap<On, PatternIndex<usize>>,
    /// Standing queries, and validations.
    standing: PatternIndex<usize>,
    views: PatternIndex<usize>,
    /// The position of the rule with each number.
    positions: Vec<usize>,
    /// Whether an active rule has `ev:refuse`.
    pub may_refuse: bool,
}

impl TriggerIndex {
    pub fn new<'r>(rules: impl IntoIterator<Item = (usize, &'r Arc<Rule>)>) -> Self {
        let mut index = Self::default();
        rules.into_iter().for_each(|(position, rule)| index.add(position, rule));
        index
    }

    pub fn with(&self, addition: &Addition) -> Self {
        let mut index = self.clone();
        index.positions.iter_mut().for_each(|at| *at = addition.moved(*at));
        for (position, rule) in addition.positions.iter().zip(&addition.rules) {
            index.add(*position, rule);
        }
        index
    }

    fn add(&mut self, position: usize, rule: &Rule) {
        let number = self.positions.len();
        self.positions.push(position);
        match &rule.kind {
            Kind::View(view) => {
                // No write to its graph may pass unseen, even while it is switched off.
                self.views.add(&view.own_pattern(), number);
                view.standing.patterns.iter().for_each(|pattern| self.views.add(pattern, number));
            }
            _ if !rule.active => {}
            Kind::Trigger(trigger) => {
                self.triggers.entry(trigger.on).or_default().add(&constants(trigger), number)
            }
            Kind::Standing(_, standing) => {
                standing.patterns.iter().for_each(|pattern| self.standing.add(pattern, number))
            }
            Kind::Validation(validation) => {
                validation.patterns.iter().for_each(|pattern| self.standing.add(pattern, number))
            }
            _ => {}
        }
        self.may_refuse |= rule.active && rule.refusal.is_some();
    }

    /// Whether any trigger of this kind is active.
    pub fn watches(&self, on: On) -> bool {
        self.triggers.contains_key(&on)
    }

    /// The triggers whose constants the quad may have, in the order of their names.
    pub fn candidates(&self, on: On, quad: &Quad) -> Vec<usize> {
        let Some(index) = self.triggers.get(&on) else { return Vec::new() };
        let mut found = index.candidates(quad.terms());
        found.iter_mut().for_each(|number| *number = self.positions[*number]);
        found.sort_unstable();
        found
    }

    pub fn affected_queries<'c>(&self, change: &'c Change) -> BTreeMap<usize, Changed<'c>> {
        self.by_position(self.standing.affected(change))
    }

    pub fn affected_views<'c>(&self, change: &'c Change) -> BTreeMap<usize, Changed<'c>> {
        self.by_position(self.views.affected(change))
    }

    fn by_position<T>(&self, by_number: BTreeMap<usize, T>) -> BTreeMap<usize, T> {
        by_number.into_iter().map(|(number, item)| (self.positions[number], item)).collect()
    }

    /// Whether the constants of a trigger of these kinds agree with what is known of a quad.
    pub fn may_match(&self, kinds: &[On], quad: &PartialQuad) -> bool {
        kinds.iter().filter_map(|on| self.triggers.get(on)).any(|index| index.may_match(quad))
    }

    /// The same for standing queries and views.
    pub fn may_be_read(&self, quad: &PartialQuad) -> bool {
        self.standing.may_match(quad) || self.views.may_match(quad)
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
