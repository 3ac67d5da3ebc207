//! Finds the rules that may take an event, without looking at those that want another constant.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use triplewire_sparql::term::{Fields, Name, Value};
use triplewire_sparql::{Demands, Expr};

use super::versions::Retired;
use crate::limits::INDEXED_CONSTANTS;
use crate::rules::{Addition, Kind, Rule, RuleSet};

/// The positions of the rules that await one rule.
#[derive(Clone, Default)]
pub struct Listeners {
    always: Vec<usize>,
    by_field: HashMap<Name, HashMap<Value, Vec<usize>>>,
    /// The constants that the listeners want in each field. A listener is found by its field that has the most.
    variety: BTreeMap<Name, HashSet<Value>>,
}

impl Listeners {
    /// The listeners of each rule, in the order of the rules.
    pub fn of_all(set: &RuleSet, retired: &[Vec<Retired>]) -> Vec<Self> {
        let mut all = vec![Self::default(); set.rules.len()];
        Self::add(&mut all, set, retired, 0..set.rules.len());
        all
    }

    /// Makes the rules at some positions listen, and tells whether the result is that of [`Self::of_all`]. A replay needs
    /// that, since an event that is offered in vain may still take an id.
    pub fn add(
        all: &mut [Self],
        set: &RuleSet,
        retired: &[Vec<Retired>],
        positions: impl Iterator<Item = usize>,
    ) -> bool {
        let mut demands = HashMap::<_, Vec<(usize, Demands<'_>)>>::default();
        for position in positions.filter(|position| set.rules[*position].active) {
            let rule = &*set.rules[position];
            let versions = retired.get(position).into_iter().flatten().map(Retired::rule);
            let inputs = versions.chain([rule]).flat_map(|version| {
                let is_selective = ignores_the_rest(version) && rule.event_time.is_none();
                version
                    .inputs()
                    .into_iter()
                    .map(move |(event, filter)| (event, filter.filter(|_| is_selective)))
            });
            for (event, filter) in inputs {
                let Some(listeners) = set.position(event).map(|at| demands.entry(at).or_default())
                else {
                    continue;
                };
                let mut ways = filter.map_or(vec![Vec::new()], Expr::demands);
                ways.iter_mut().for_each(|way| way.retain(|(_, constant)| is_exact(constant)));
                match listeners.last_mut().filter(|(last, _)| *last == position) {
                    Some((_, earlier)) => earlier.extend(ways),
                    None => listeners.push((position, ways)),
                }
            }
        }
        let mut is_alike = true;
        for (awaited, listeners) in demands {
            is_alike &= all[awaited].extend(&listeners);
        }
        is_alike
    }

    pub fn renumber(&mut self, addition: &Addition) {
        let indexed = self.by_field.values_mut().flat_map(HashMap::values_mut).flatten();
        self.always.iter_mut().chain(indexed).for_each(|at| *at = addition.moved(*at));
    }

    /// Whether a rule of the set is offered all events of the rules that it awaits, whatever their fields.
    pub fn offer_all_to(rule: &Rule, set: &RuleSet) -> bool {
        let all = Self::of_all(set, &[]);
        let is_offered_all = |name: &&Name| {
            let positions = set.position(name).zip(set.position(&rule.name));
            positions.is_some_and(|(from, own)| all[from].always.contains(&own))
        };
        rule.operands().iter().all(is_offered_all)
    }

    /// Tells whether each earlier listener is still found by its best field.
    fn extend(&mut self, listeners: &[(usize, Demands<'_>)]) -> bool {
        let ranks = (!self.is_empty()).then(|| self.ranks());
        for (field, constant) in listeners.iter().flat_map(|(_, ways)| ways).flatten() {
            self.variety.entry((*field).clone()).or_default().insert((*constant).clone());
        }
        for (position, ways) in listeners {
            let constants = |field| -> Option<Vec<_>> {
                ways.iter().map(|way| Some(way.iter().find(|(own, _)| *own == field)?.1)).collect()
            };
            let fields = ways[0].iter().map(|(field, _)| (self.variety[*field].len(), *field));
            let best = fields
                .filter(|(variety, _)| *variety >= INDEXED_CONSTANTS)
                .filter_map(|(variety, field)| Some((variety, field, constants(field)?)))
                .min_by_key(|(variety, ..)| Reverse(*variety));
            let Some((_, field, constants)) = best else {
                self.always.push(*position);
                continue;
            };
            let by_constant = self.by_field.entry(field.clone()).or_default();
            for constant in constants {
                by_constant.entry(constant.clone()).or_default().push(*position);
            }
        }
        self.always.sort();
        ranks.is_none_or(|ranks| ranks == self.ranks())
    }

    /// Each field that has enough constants for an index, with the number of fields that have more.
    fn ranks(&self) -> Vec<(Name, usize)> {
        let sizes = || self.variety.iter().map(|(field, constants)| (field, constants.len()));
        let rank = |size| sizes().filter(|(_, other)| *other > size).count();
        let indexed = sizes().filter(|(_, size)| *size >= INDEXED_CONSTANTS);
        indexed.map(|(field, size)| (field.clone(), rank(size))).collect()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.always.is_empty() && self.by_field.is_empty()
    }

    /// The listeners that may take an event with these fields, in the order of their names. `found` is a buffer.
    #[inline]
    pub fn of<'a>(&'a self, fields: &Fields, found: &'a mut Vec<usize>) -> &'a [usize] {
        if self.by_field.is_empty() { &self.always } else { self.search(fields, found) }
    }

    fn search<'a>(&self, fields: &Fields, found: &'a mut Vec<usize>) -> &'a [usize] {
        found.clone_from(&self.always);
        for (field, by_constant) in &self.by_field {
            match fields.get(field).filter(|value| is_exact(value)) {
                Some(value) => found.extend(by_constant.get(value).into_iter().flatten()),
                // It may be a constant in another spelling, or an instance may have the field.
                None => found.extend(by_constant.values().flatten()),
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

/// Whether a value equals another only if both are the same term.
fn is_exact(value: &Value) -> bool {
    value.is_string() || value.integer().is_some() || !value.is_literal()
}

/// Whether an event that its filters refuse leaves a rule as it was.
fn ignores_the_rest(rule: &Rule) -> bool {
    rule.event_time.is_none()
        && !matches!(&rule.kind, Kind::Complex(complex) if complex.pattern.contiguous)
}
