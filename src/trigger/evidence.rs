//! Finds, afterwards, the quads of a change that a firing is about.

use std::collections::HashSet;

use triplewire_engine::rules::{Kind, On, Rule};
use triplewire_sparql::term::{Fields, Quad, Time, Value};

use super::Requester;
use super::matching::{Match, property};
use crate::store::{Change, Side};

/// The quads that fit a rule and agree with the fields of one of its firings. What a trigger
/// matches with `[]` is left out. `rows` are those that a standing query has gained or lost in that firing.
pub fn evidence(
    rule: &Rule,
    (fields, rows): (&Fields, &[Fields]),
    (change, requester, time): (&Change, &Requester, Time),
    most: usize,
) -> Vec<(Side, Fields)> {
    let on = rule.kind.on();
    // Other firings have every field of their match.
    let may_lack = matches!(on, Some(On::Change));
    let agrees = |own: &Fields| {
        own.iter().all(|(name, value)| fields.get(name).map_or(may_lack, |fired| fired == value))
    };
    let of_result = match &rule.kind {
        Kind::Standing(_, standing) => {
            standing.evidence(change.quads().map(|(quad, _)| quad), fields, rows)
        }
        _ => HashSet::new(),
    };
    let fits = |quad: &Quad| match &rule.kind {
        Kind::Standing(..) => of_result.contains(quad),
        Kind::Validation(_) => {
            let mut nodes = ["focus", "value"].into_iter().filter_map(|name| fields.get(name));
            nodes.any(|node| [&quad.subject, &quad.object].contains(&node))
        }
        _ => Match::new(rule, quad, fields.get("old"), requester, Value::eq)
            .is_some_and(|found| agrees(&found.fields) && found.filter(time).is_ok()),
    };
    let added = change.added.iter().filter(|quad| on != Some(On::Delete) && fits(quad));
    let added = Vec::from_iter(added.take(most));
    let replaced: HashSet<_> = added.iter().map(|quad| property(quad)).collect();
    let removed = change.removed.iter().filter(|quad| match on {
        Some(On::Insert) => false,
        Some(On::Update) => replaced.contains(&property(quad)),
        _ => fits(quad),
    });
    let removed = removed.map(|quad| (Side::Before, quad));
    let quads = removed.chain(added.into_iter().map(|quad| (Side::After, quad))).take(most);
    let shown = |quad: &Quad| match &rule.kind {
        Kind::Trigger(trigger) => trigger.visible(quad),
        _ => quad.to_fields(),
    };
    quads.map(|(side, quad)| (side, shown(quad))).collect()
}
