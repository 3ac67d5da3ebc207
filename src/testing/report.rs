//! Judges one step, and says why it failed.

use std::collections::BTreeSet;

use toml::Table;
use triplewire_engine::event::Event;

use super::compare::agree;
use super::file::Step;
use super::step::Observed;
use super::terms::Prefixes;
use crate::pipeline::StateMachine;

/// How many lines a list shows.
const SHOWN: usize = 20;

/// The names of the rules and actions that a test names anywhere.
#[derive(Default)]
pub struct Watched<'a> {
    pub rules: BTreeSet<&'a str>,
    pub actions: BTreeSet<&'a str>,
}

/// What is wrong with a step. It is empty if nothing is.
pub fn judge(
    step: &Step,
    observed: &Observed,
    watched: &Watched<'_>,
    core: &mut StateMachine,
) -> String {
    let rules = core.engine.rules().clone();
    let prefixes = Prefixes(&rules.prefixes);
    let mut report = match (&observed.refusal, step.refused) {
        (Some(cause), false) => format!("it was refused: {cause}\n"),
        (None, true) => "it was expected to be refused, and was accepted\n".to_owned(),
        _ => String::new(),
    };
    for name in &watched.rules {
        let events = observed.fired.iter().filter(|event| *event.rule == **name);
        report += &difference(
            &format!("fires.{name}"),
            step.fires.get(*name),
            events.collect(),
            prefixes,
        );
    }
    for name in &watched.actions {
        let calls = observed.calls.iter().filter(|(own, _)| **own == **name);
        report += &difference(
            &format!("calls.{name}"),
            step.calls.get(*name),
            calls.map(|(_, it)| it).collect(),
            prefixes,
        );
    }
    if !report.is_empty() {
        report += &circumstances(observed, core, prefixes);
    }
    report
}

fn difference(
    what: &str,
    expected: Option<&Vec<Table>>,
    events: Vec<&Event>,
    prefixes: Prefixes<'_>,
) -> String {
    let expected = expected.map_or(&[][..], Vec::as_slice);
    if agree(expected, &events, prefixes) {
        return String::new();
    }
    let wanted = expected.iter().map(|fields| toml::Value::Table(fields.clone()).to_string());
    let got =
        events.iter().map(|event| format!("{} at {}", prefixes.show(&event.fields), event.time));
    list(&format!("{what} expected"), wanted) + &list(&format!("{what} got"), got)
}

fn circumstances(
    observed: &Observed,
    StateMachine { engine, tally, .. }: &mut StateMachine,
    prefixes: Prefixes<'_>,
) -> String {
    let fired = observed
        .fired
        .iter()
        .map(|event| format!("{} {}", event.rule, prefixes.show(&event.fields)));
    let mut open = engine.open_instances(|_| true, 0, usize::MAX);
    open.sort_by(|own, other| own.rule.cmp(&other.rule));
    let rules = || engine.rules().rules.iter().map(|rule| &rule.name);
    let misses = rules().filter_map(|rule| Some((rule, tally.0.get(rule)?)));
    let misses = misses.flat_map(|(rule, tally)| {
        tally.samples().map(move |(_, why, fields)| {
            format!("{rule} {}: {}", prefixes.show(fields), why.explanation())
        })
    });
    let open = open.iter().map(|open| {
        let until = open.deadline.map(|deadline| format!(" until {deadline}")).unwrap_or_default();
        format!(
            "{} {} waits in stage {}{until}",
            open.rule,
            prefixes.show(&open.fields),
            open.stage
        )
    });
    list("fired in this step", fired)
        + &list("did not fire", misses)
        + &String::from_iter(
            observed.failures.iter().take(SHOWN).map(|it| format!("failed: {it}\n")),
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
