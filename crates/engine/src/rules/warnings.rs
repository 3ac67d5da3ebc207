//! Warnings about rules that are sound, but probably not what was meant.

use spargebra::algebra::Function;
use triplewire_sparql::standing::Standing;
use triplewire_sparql::term::{Fields, Name, Time};

use super::node::{Result, RuleNode};
use super::shape::Shape;
use super::stage::OperandRef;
use super::{
    ConditionSource, Extent, Kind, On, Problem, RateLimits, Rule, Slot, Step, Stream, query,
    validation,
};

pub fn of_rule(rule: &Rule, node: RuleNode<'_>) -> Vec<Problem> {
    let value_of = |term| node.all(&[term]).first().copied().unwrap_or(node);
    let mut warnings =
        Vec::from_iter(of_rate_limits(rule).map(|(message, help)| node.problem(message, help)));
    match &rule.kind {
        Kind::Trigger(trigger)
            if trigger.slots.iter().flat_map(Slot::leaves).any(|slot| *slot == Slot::Origin) =>
        {
            let message = "?origin is pre-bound, so here it matches only the request's origin";
            warnings.push(value_of("match").problem(message, "for a field, choose another name"));
        }
        Kind::Standing(_, standing) => warnings.extend(of_standing(standing, value_of("select"))),
        Kind::View(view) => warnings.extend(of_standing(&view.standing, value_of("construct"))),
        Kind::Validation(own) => warnings.extend(validation::warnings(own, node)),
        Kind::Stream(stream) => {
            warnings.extend(of_stream(stream, node));
            warnings.extend(of_empty_window(stream, value_of("select")));
        }
        _ => {}
    }
    let mut queries =
        rule.completion.conditions.iter().filter_map(|condition| condition.query.as_ref());
    if rule.kind.on() == Some(On::Delete)
        && queries.any(|query| matches!(query.source, ConditionSource::Query(_, None)))
    {
        warnings.push(value_of("hasCondition").problem(
            "a condition reads the store after the quad was deleted",
            "to read it as it was before, put ev:ask on the rule itself",
        ));
    }
    warnings
}

fn of_rate_limits(rule: &Rule) -> Option<(&'static str, &'static str)> {
    match rule.rate_limits {
        RateLimits { recurrences: Some(0), .. } => {
            Some(("with ev:recurrences 0 it never fires", "raise it, or remove it for no limit"))
        }
        RateLimits { recurrences: None, period: Some(_), .. }
            if !matches!(rule.kind, Kind::Timer(_)) =>
        {
            Some((
                "ev:period changes nothing without ev:recurrences",
                "add that, or use ev:throttle",
            ))
        }
        _ => None,
    }
}

fn of_standing(standing: &Standing, literal: RuleNode<'_>) -> impl Iterator<Item = Problem> {
    let cost = standing.unlinked_pattern().map(|pattern| {
        literal.problem(
            format!("for some writes the query is run again over all matches of {pattern}, since no shared variable leads there"),
            "link the triple patterns by variables",
        )
    });
    let reads_clock = query::usage(&standing.query).functions.contains(&Function::Now);
    cost.into_iter().chain(reads_clock.then(|| {
        literal.problem(
            "NOW() is the time of each write, and no row appears or disappears just because time passes",
            "for that, use an ev:Timer with an ev:forEach, or a stage's ev:within",
        )
    }))
}

fn of_stream(stream: &Stream, node: RuleNode<'_>) -> Option<Problem> {
    let is_endless = stream
        .inputs
        .iter()
        .any(|input| input.extent == Extent::Unbounded && input.distinct_by.is_empty());
    (stream.inputs.len() > 1 && is_endless).then(|| {
        node.problem(
            "a side of this join has no bound, so it keeps every event for ever",
            "give it ev:range, ev:length or ev:distinctBy",
        )
    })
}

/// Warns of a `HAVING` that a count of 0 passes and a count of 1 does not, where no window is ever seen empty.
fn of_empty_window(stream: &Stream, literal: RuleNode<'_>) -> Option<Problem> {
    let grouping = stream.select.grouping.as_ref()?;
    let passes = |count: u64| {
        let counts = grouping.aggregates.iter().filter(|aggregate| aggregate.argument.is_none());
        let fields =
            Fields::from_iter(counts.map(|aggregate| (aggregate.name.clone(), count.into())));
        grouping.steps.iter().all(|step| match step {
            Step::Filter(filter) => filter.test(Time::default(), &fields).is_ok(),
            Step::Bind(..) => true,
        })
    };
    let is_filtered = stream.select.steps.iter().any(|step| matches!(step, Step::Filter(_)));
    let sees_no_rows = stream.fires.when_empty || stream.fires.on_departure || is_filtered;
    (!sees_no_rows && passes(0) && !passes(1)).then(|| {
        literal.problem(
            "HAVING asks for an empty window, and an empty window fires nothing",
            "add ev:fireWhenEmpty true to the stream",
        )
    })
}

/// Warnings about the rules that a complex event or a stream takes events from.
pub fn of_operands(
    node: RuleNode<'_>,
    key: &[Name],
    operands: &[(&OperandRef<'_>, &(Rule, Shape))],
) -> Result<Vec<Problem>> {
    let mut warnings = Vec::new();
    let is_on = node.get("isActive", RuleNode::flag)? != Some(false);
    for (awaited, _) in operands.iter().filter(|(_, (rule, _))| is_on && !rule.active) {
        let effect = if awaited.negated { ", so its absence always holds" } else { "" };
        warnings.push(awaited.node.problem(
            format!("it awaits {}, which is switched off{effect}", awaited.name),
            "remove that rule's ev:isActive, or switch this one off too",
        ));
    }
    let watches_store = operands.iter().any(|(_, (rule, _))| rule.kind.on().is_some());
    for field in key.iter().filter(|_| watches_store) {
        if let Some((OperandRef { name, .. }, _)) =
            operands.iter().find(|(_, (_, shape))| !shape.declares(field))
        {
            warnings.push(node.all(&["partitionBy"])[0].problem(
                format!(
                    "?{field} of {name} is not declared, and a posted string never equals an IRI"
                ),
                format!("declare it with ev:field [ ev:name \"{field}\" ; ev:datatype ev:IRI ]"),
            ));
        }
    }
    Ok(warnings)
}
