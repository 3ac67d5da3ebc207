//! Reads when a stream fires: at its slides, or as events arrive and leave.

use super::node::{Result, RuleNode};
use super::{Extent, Fires, Select, Slide, StreamInput, calendar};

/// With a calendar or a gap, an input that has no bound of its own is emptied at each slide.
pub fn slide(rule: RuleNode<'_>, inputs: &mut [StreamInput]) -> Result<Option<Slide>> {
    let slides = [
        rule.get("slide", |value| period_or_count(value, inputs))?,
        calendar::read(rule)?.map(|calendar| Slide::Calendar(calendar.into())),
        rule.get("gap", RuleNode::positive_duration)?.map(Slide::Gap),
    ];
    let mut slides = slides.into_iter().flatten();
    let slide = slides.next();
    if slides.next().is_some() {
        let help = "keep one of ev:slide, ev:cron and ev:gap";
        return Err(rule.problem("the stream has two schedules", help));
    }
    for input in inputs {
        match (&slide, input.extent) {
            (Some(Slide::Calendar(_) | Slide::Gap(_)), Extent::Unbounded) => {
                input.extent = Extent::UntilSlide;
            }
            (Some(Slide::Gap(_)), _) => {
                let help = "remove ev:range and ev:length";
                return Err(rule.problem("a session of ev:gap has all of its events", help));
            }
            _ => {}
        }
    }
    Ok(slide)
}

/// Beside a range, a whole number is seconds.
fn period_or_count(value: RuleNode<'_>, inputs: &[StreamInput]) -> Result<Slide> {
    let has_range = inputs.iter().any(|input| matches!(input.extent, Extent::Range(_)));
    let is_whole_number = value.text().is_ok_and(|text| text.parse::<i128>().is_ok());
    if is_whole_number && !has_range {
        value.positive_count().map(Slide::Count)
    } else {
        value.positive_duration().map(Slide::Time)
    }
}

pub fn fires(
    rule: RuleNode<'_>,
    inputs: &[StreamInput],
    slide: Option<&Slide>,
    select: &Select,
) -> Result<Fires> {
    let moments = rule.each("fireOn")?;
    let mut fires =
        Fires { on_arrival: moments.is_empty(), on_departure: false, when_empty: false };
    let can_leave =
        inputs.iter().any(|input| input.extent != Extent::Unbounded || input.keeps_last);
    for moment in moments {
        match moment.ev_term() {
            _ if slide.is_some() => {
                let message =
                    "a stream with a slide fires its whole result, and not for single events";
                return Err(moment.problem(message, "remove ev:fireOn, or the slide"));
            }
            Some("Arrival") => fires.on_arrival = true,
            Some("Departure") if can_leave => fires.on_departure = true,
            Some("Departure") => {
                return Err(
                    moment.problem("no event leaves this window", "add ev:range or ev:length")
                );
            }
            _ => {
                return Err(moment.wrong("ev:Arrival or ev:Departure", "use one of these, or both"));
            }
        }
    }
    if let Some(flag) = rule.one(&["fireWhenEmpty"])?
        && flag.flag()?
    {
        check_when_empty(flag, inputs, slide, select)?;
        fires.when_empty = true;
    }
    Ok(fires)
}

fn check_when_empty(
    flag: RuleNode<'_>,
    inputs: &[StreamInput],
    slide: Option<&Slide>,
    select: &Select,
) -> Result<()> {
    let empties =
        |input: &StreamInput| matches!(input.extent, Extent::Range(_) | Extent::UntilSlide);
    match (&select.grouping, slide) {
        _ if !inputs.iter().any(empties) || matches!(slide, Some(Slide::Gap(_))) => {
            Err(flag.problem("time never empties this window", "give it ev:range or ev:cron"))
        }
        (None, _) => Err(flag.problem(
            "without an aggregate, an empty window has no row to fire",
            "add ev:select \"SELECT (COUNT(*) AS ?count) {}\"",
        )),
        (Some(grouping), Some(_)) if !grouping.by.is_empty() => Err(flag.problem(
            "with GROUP BY, an empty window has no row to fire at a slide",
            "move those fields to ev:partitionBy",
        )),
        _ => Ok(()),
    }
}
