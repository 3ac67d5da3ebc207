//! Checks one step against its expectations, and says why it failed.

use toml::Table;
use triplewire_engine::event::Event;
use triplewire_engine::explanation::explain;

use super::compare::are_as_expected;
use super::file::{Refused, Step};
use super::notation::Notation;
use super::step::Observed;
use super::watched::Watched;
use crate::pipeline::StateMachine;

/// How many lines a list shows.
const SHOWN: usize = 20;

/// Returns the report of what is wrong with a step, which is empty if nothing is.
pub fn check_step(
    step: &Step,
    observed: &Observed,
    watched: &Watched<'_>,
    machine: &mut StateMachine,
) -> String {
    let rules = machine.engine.rules().clone();
    let notation = Notation(&rules.prefixes);
    let mut report = match (&observed.refusal, &step.refused) {
        (Some(cause), Refused::Whether(false)) => format!("it was refused: {cause}\n"),
        (Some(cause), Refused::With(part)) if !cause.contains(part) => {
            format!("it was refused, but not with {part:?}: {cause}\n")
        }
        (None, refused) if refused.is_expected() => {
            "it was expected to be refused, and was accepted\n".to_owned()
        }
        _ => String::new(),
    };
    for name in &watched.rules {
        let events = observed.fired.iter().filter(|event| *event.rule == **name);
        report += &difference(
            &format!("fires.{name}"),
            step.fires.get(*name),
            events.collect(),
            notation,
        );
    }
    for name in &watched.actions {
        let calls = observed.calls.iter().filter(|(action, _)| **action == **name);
        report += &difference(
            &format!("calls.{name}"),
            step.calls.get(*name),
            calls.map(|(_, event)| event).collect(),
            notation,
        );
    }
    if !report.is_empty() {
        report += &diagnostics(observed, machine, notation);
    }
    report
}

fn difference(
    what: &str,
    expected: Option<&Vec<Table>>,
    events: Vec<&Event>,
    notation: Notation<'_>,
) -> String {
    let expected = expected.map_or(&[][..], Vec::as_slice);
    if are_as_expected(expected, &events, notation) {
        return String::new();
    }
    let wanted = expected.iter().map(|fields| toml::Value::Table(fields.clone()).to_string());
    let got =
        events.iter().map(|event| format!("{} at {}", notation.show_event(event), event.time));
    list(&format!("{what} expected"), wanted) + &list(&format!("{what} got"), got)
}

/// Lists what fired, what did not and why, and what still waits.
fn diagnostics(
    observed: &Observed,
    StateMachine { engine, statistics, .. }: &mut StateMachine,
    notation: Notation<'_>,
) -> String {
    let fired = observed
        .fired
        .iter()
        .map(|event| format!("{} {}", event.rule, notation.show(&event.fields)));
    let mut open = engine.open_instances();
    open.sort_by(|left, right| left.rule.cmp(&right.rule));
    let rules = engine.rules().rules.iter();
    let misses = rules.filter_map(|rule| Some((rule, statistics.get(&rule.name)?)));
    let misses = misses.flat_map(|(rule, statistics)| {
        statistics.samples().map(|(why, sample)| {
            let explanation = explain(rule, why, sample, &open);
            format!("{} {}: {explanation}", rule.name, notation.show(&sample.1))
        })
    });
    let open = open.iter().map(|open| {
        let until = open.deadline.map(|deadline| format!(" until {deadline}")).unwrap_or_default();
        format!(
            "{} {} waits in stage {}{until}",
            open.rule,
            notation.show(&open.fields),
            open.stage
        )
    });
    list("fired in this step", fired)
        + &list("did not fire", misses)
        + &String::from_iter(
            observed.failures.iter().take(SHOWN).map(|cause| format!("failed: {cause}\n")),
        )
        + &list("open instances", open)
}

fn list(title: &str, mut lines: impl Iterator<Item = String>) -> String {
    let shown: String = lines.by_ref().take(SHOWN).map(|line| format!("\n  {line}")).collect();
    match lines.count() {
        _ if shown.is_empty() => format!("{title}: none\n"),
        0 => format!("{title}:{shown}\n"),
        more => format!("{title}:{shown}\n  and {more} more\n"),
    }
}
