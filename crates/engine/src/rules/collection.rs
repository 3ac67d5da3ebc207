//! Reads what an operand keeps of all the events that it takes: some by their positions, and aggregates.

use triplewire_sparql::term::Name;

use super::node::{Result, RuleNode};
use super::shape::Shape;
use super::{Function, Select, Step, select};
use crate::limits::PICKS_FROM_END;

#[derive(Debug, Default, PartialEq)]
pub struct Collection {
    pub picks: Vec<Pick>,
    /// It has a grouping without `GROUP BY`, and no aggregate that keeps values.
    pub select: Option<Select>,
}

/// An `ev:pick`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pick {
    pub alias: Name,
    pub position: Position,
}

/// Both count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Position {
    FromStart(u64),
    FromEnd(usize),
}

/// Gives the operand's collection, if it has one, with the fields that it adds. `events` are the fields of its events.
pub fn read(operand: RuleNode<'_>, events: &Shape) -> Result<Option<(Collection, Shape)>> {
    let mut picks = operand.each("pick")?.into_iter().map(pick).collect::<Result<Vec<_>>>()?;
    picks.sort();
    if let Some([twice, _]) = picks.array_windows().find(|[one, next]| one.alias == next.alias) {
        let message = format!("two ev:pick have the alias {}", twice.alias);
        return Err(operand.problem(message, "give each an ev:as of its own"));
    }
    let mut fields = picks
        .iter()
        .fold(Shape::default(), |fields, pick| fields.with(&events.aliased(&pick.alias)));
    let mut collection = Collection { picks, select: None };
    if let Some(literal) = operand.one(&["select"])? {
        let (select, columns) = select::read(literal, events.clone(), &[])?;
        check_select(literal, &select)?;
        collection.select = Some(select);
        fields = fields.with(&columns);
    }
    Ok((collection != Collection::default()).then_some((collection, fields)))
}

fn pick(node: RuleNode<'_>) -> Result<Pick> {
    let alias = node.required("as", "\"first\"")?;
    let literal = node.required("nth", "1")?;
    let position = match literal.text().ok().and_then(|text| text.parse::<i32>().ok()) {
        Some(number @ 1..) => Position::FromStart(number.unsigned_abs().into()),
        Some(number @ ..=-1) if number.unsigned_abs() <= PICKS_FROM_END => {
            Position::FromEnd(number.unsigned_abs() as usize)
        }
        _ => {
            let help = format!("count from 1, or from the end with -1 to -{PICKS_FROM_END}");
            return Err(literal.wrong("a position", &help));
        }
    };
    Ok(Pick { alias: alias.variable(alias.text()?)?, position })
}

/// An instance has a bounded size, so it cannot keep a value of each event.
fn check_select(literal: RuleNode<'_>, select: &Select) -> Result<()> {
    let is_one_row = |grouping: &&super::Grouping| {
        grouping.by.is_empty()
            && grouping.steps.iter().all(|step| matches!(step, Step::Bind(..)))
            && (select.order.is_empty() && select.limit.is_none() && select.offset == 0)
    };
    let Some(grouping) = select.grouping.as_ref().filter(is_one_row) else {
        return Err(literal.problem(
            "an operand's ev:select gives one row of aggregates, without GROUP BY, HAVING or a slice",
            "write it as \"SELECT (AVG(?price) AS ?mean) {}\", and test that in a condition",
        ));
    };
    let keeps_values = grouping.aggregates.iter().any(|aggregate| {
        aggregate.distinct
            || matches!(aggregate.function, Function::Median | Function::Concat { .. })
    });
    if keeps_values {
        return Err(literal.problem(
            "an operand's ev:select cannot have DISTINCT, GROUP_CONCAT or ev:median, which keep every value",
            "use a stream with ev:gap, whose window is on disk",
        ));
    }
    Ok(())
}
