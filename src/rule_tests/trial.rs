//! Runs a draft through the steps of a test, and reports what happened without checking it.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value as Json, json};
use toml::Value as Toml;
use triplewire_engine::event::Event;
use triplewire_engine::explanation::explain;
use triplewire_engine::rules::{Kind, Rule, RuleDocument, RuleSet, prefixes_of};
use triplewire_sparql::guard::{Cancel, Deadline};
use triplewire_sparql::term::json::{bindings, plain};
use triplewire_sparql::term::{Fields, Name};

use super::error::{Result, TestError};
use super::file::Test;
use super::sandbox::Sandbox;
use super::step::Observed;
use crate::action::ConditionIo;
use crate::config::{Limits, SHOWN_ITEMS};
use crate::pipeline::StateMachine;

/// Tries the source of `rules` at the position `draft`. `sample` is a test as JSON. The trial ends at
/// the first step that fails.
pub fn trial(
    mut rules: RuleSet,
    draft: &RuleDocument,
    sample: Json,
    limits: &Limits,
    cancel: &Cancel,
) -> Result<Json> {
    let Some(Toml::Table(mut sample)) = to_toml(sample)? else {
        return Err(TestError::Malformed("the sample must be an object"));
    };
    sample.insert("name".into(), "".into());
    let test = Test::deserialize(sample).map_err(TestError::Sample)?;
    keep_needed_rules(&mut rules, draft);
    rules.prefixes.extend(prefixes_of(std::slice::from_ref(draft)));
    let limits = Limits { query_timeout: limits.trigger_timeout, ..limits.clone() };
    let end = Some(Deadline::after(limits.trigger_timeout));
    let runner = Sandbox::start(Arc::new(rules), &test, limits, end, cancel.clone())?;
    let mut steps = Vec::new();
    for step in &test.steps {
        let result = runner.step(step);
        let empty = Observed::default();
        let mut report =
            report(result.as_ref().unwrap_or(&empty), &mut runner.io.machine.borrow_mut());
        report["time"] = runner.io.now().to_string().into();
        report["error"] = result
            .as_ref()
            .map_or_else(|error| error.to_string().into(), |observed| json!(observed.refusal));
        steps.push(report);
        if result.is_err() {
            break;
        }
    }
    Ok(steps.into())
}

/// Switches off all rules but the draft's, those that they await, and those that can be posted to.
fn keep_needed_rules(set: &mut RuleSet, draft: &RuleDocument) {
    let is_drafted = |rule: &Rule| std::ptr::eq(&*rule.source, draft);
    let is_needed = |at: &usize| {
        let rule = &set.rules[*at];
        rule.active && (is_drafted(rule) || matches!(rule.kind, Kind::External(_)))
    };
    let mut active = vec![false; set.rules.len()];
    let mut needed = Vec::from_iter((0..set.rules.len()).filter(is_needed));
    while let Some(at) = needed.pop() {
        active[at] = true;
        let operands = set.rules[at].operands().into_iter().filter_map(|name| set.position(name));
        needed.extend(operands.filter(|at| !active[*at] && set.rules[*at].active));
    }
    for (rule, active) in set.rules.iter_mut().zip(active) {
        Arc::get_mut(rule).expect("the rules were loaded for this trial").active = active;
    }
}

fn report(Observed { fired, calls, failures, .. }: &Observed, machine: &mut StateMachine) -> Json {
    let open = machine.engine.open_instances();
    let event = |name: &Name, event: &Event| {
        let time = event.time.to_string();
        with_fields(json!({"name": name, "time": time}), &event.fields)
    };
    let rules = machine.engine.rules().rules.iter();
    let misses = rules.filter_map(|rule| Some((rule, machine.statistics.get(&rule.name)?)));
    let missed =
        misses.clone().flat_map(|(_, stats)| stats.misses.values()).map(|missed| missed.count);
    let misses = misses.flat_map(|(rule, statistics)| {
        statistics.samples().map(|(why, sample)| {
            let explanation = explain(rule, why, sample, &open);
            with_fields(json!({"name": rule.name, "explanation": explanation}), &sample.1)
        })
    });
    let misses = Vec::from_iter(misses.take(SHOWN_ITEMS));
    let open = open.iter().map(|open| {
        let deadline = open.deadline.map(|time| time.to_string());
        with_fields(
            json!({"name": open.rule, "stage": open.stage, "deadline": deadline}),
            &open.fields,
        )
    });
    json!({
        "fired": excerpt(fired.iter().map(|firing| event(&firing.rule, firing))),
        "calls": excerpt(calls.iter().map(|(action, call)| event(action, call))),
        "failures": excerpt(failures.iter().map(|cause| json!(cause))),
        "misses": {"more": missed.sum::<u64>() - misses.len() as u64, "items": misses},
        "open": excerpt(open),
    })
}

fn with_fields(mut item: Json, fields: &Fields) -> Json {
    item["fields"] = plain(fields);
    item["bindings"] = bindings(fields);
    item
}

/// The first items of a list, and how many more there are.
fn excerpt(mut all: impl Iterator<Item = Json>) -> Json {
    json!({"items": Json::from_iter(all.by_ref().take(SHOWN_ITEMS)), "more": all.count()})
}

/// TOML has no null, which here means as much as a field that is left out.
fn to_toml(json: Json) -> Result<Option<Toml>> {
    Ok(Some(match json {
        Json::Null => return Ok(None),
        Json::Bool(flag) => flag.into(),
        Json::Number(number) => {
            let is_integer = !number.as_str().contains(['.', 'e', 'E']);
            let value = if is_integer {
                number.as_i64().map(Toml::from)
            } else {
                number.as_f64().map(Toml::from)
            };
            let help = "a number of the sample does not fit into 64 bits; put it in quotes, and give its field an ev:datatype";
            value.ok_or(TestError::Malformed(help))?
        }
        Json::String(text) => text.into(),
        Json::Array(items) => Toml::Array(
            items
                .into_iter()
                .filter_map(|item| to_toml(item).transpose())
                .collect::<Result<_>>()?,
        ),
        Json::Object(members) => {
            let mut table = toml::Table::new();
            for (key, value) in members {
                table.extend(to_toml(value)?.map(|value| (key, value)));
            }
            Toml::Table(table)
        }
    }))
}
