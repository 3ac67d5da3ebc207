//! The state of the rules, their switches, backfill, and open instances.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::State;
use axum::response::IntoResponse;
use http::StatusCode as Status;
use serde_json::{Value, json};

use super::outline::outline;
use super::{Answer, Segment, Shared, page};
use crate::commit::{By, Core, Input, Order, RuleTally, Work};
use crate::endpoint::App;
use crate::endpoint::failure::{Failure, Result};
use crate::endpoint::graphs::report;
use crate::endpoint::incoming::Incoming;
use crate::event::json::plain;
use crate::event::{Miss, Time};
use crate::outbox::{Page, cause};
use crate::rules::{Problem, Rule, RuleSet, hint};
use crate::store::Request;
use crate::trigger::Triggers;
use crate::upstream::Credentials;

pub async fn list(State(app): Shared) -> Answer {
    let items = app.data.commits.inspect(|core| {
        Value::from_iter(core.engine.rules().rules.iter().map(|rule| state(rule, core)))
    });
    let (items, warnings) =
        (items.await?, Vec::from_iter(app.rulebook.rules().warnings.iter().map(Problem::summary)));
    Ok(Json(json!({"items": items, "warnings": warnings, "reloadError": *app.rulebook.reload_error.borrow()})).into_response())
}

pub async fn get(State(app): Shared, Segment(name): Segment) -> Answer {
    Ok(Json(one(&app, name).await?).into_response())
}

pub async fn switch(State(app): Shared, Segment(name): Segment, active: bool) -> Answer {
    let rule = known(&app, &name, |rule, _| rule.name.clone())?;
    let (applied, _) = app.prepare(move |app| Ok(app.rulebook.switch(&rule, active)?)).await?;
    Ok((report(&applied), Json(one(&app, name).await?)).into_response())
}

pub async fn backfill(
    State(app): Shared,
    Segment(name): Segment,
    request: Result<Incoming>,
) -> Answer {
    let request = request?;
    request.allow_only(&["dry-run"])?;
    let is_dry = request.either("dry-run", ["true", "false"])? == Some("true");
    let rule = known(&app, &name, |rule, _| rule.can_backfill().then(|| rule.name.clone()))?
        .ok_or_else(|| Failure::new(Status::CONFLICT, Triggers::cannot_backfill(&name)))?;
    let work = Work {
        request: Request { operations: Vec::new(), origin: request.origin() },
        by: By::Backfill { rule, is_dry },
    };
    let applied =
        app.data.write(work, Credentials::Own, &[], Some(app.data.commits.reserve()?)).await?;
    Ok((report(&applied), Json(json!({"count": applied.count, "dryRun": is_dry}))).into_response())
}

pub async fn instances(State(app): Shared, request: Result<Incoming>) -> Answer {
    let request = request?;
    request.allow_only(&["rule", "after", "limit"])?;
    let (after, limit) = page::range(&request)?;
    let only = request
        .one("rule")?
        .map(|name| known(&app, name, |rule, _| rule.name.clone()))
        .transpose()?;
    let page = app.data.commits.inspect(move |Core { engine, .. }| {
        let mut oldest = BTreeMap::new();
        for rule in engine
            .rules()
            .rules
            .iter()
            .filter(|rule| only.as_ref().is_none_or(|name| *name == rule.name))
        {
            for open in engine.open(&rule.name).filter(|open| open.id > after) {
                oldest.insert(open.id, (rule, open));
                if oldest.len() > limit + 1 {
                    oldest.pop_last();
                }
            }
        }
        let next = oldest.keys().nth(limit - 1).copied().filter(|_| oldest.len() > limit);
        let items = oldest.into_values().take(limit).map(|(rule, open)| {
            json!({
                "id": open.id,
                "rule": rule.name,
                "stage": open.stage,
                "checking": open.is_checking,
                "deadline": open.deadline.map(|time| time.to_string()),
                "fields": plain(open.fields),
                "causes": Value::from_iter(open.causes.iter().map(cause)),
            })
        });
        Page { items: items.collect(), next, has_gap: false }
    });
    Ok(page::respond(page.await?, |item| item))
}

pub async fn abort(State(app): Shared, Segment(id): Segment<u64>) -> Answer {
    match app.data.commits.submit(Input::Order(Order::Abort(id)), None).await?.count {
        0 => {
            Err(Failure::new(Status::NOT_FOUND, format!("no open instance has the id {id}")).into())
        }
        _ => Ok(Status::NO_CONTENT.into_response()),
    }
}

fn known<T>(app: &App, name: &str, read: impl FnOnce(&Rule, &RuleSet) -> T) -> Result<T> {
    let rules = app.rulebook.rules();
    rules.get(name).map(|rule| read(rule, &rules)).ok_or_else(|| {
        let hint = hint(name, rules.rules.iter().map(|rule| &*rule.name));
        Failure::new(Status::NOT_FOUND, format!("no rule is named {name:?}{hint}"))
    })
}

/// A rule's state, with samples of its misses, and its outline.
async fn one(app: &App, name: String) -> Result<Value> {
    let outline = known(app, &name, outline)?;
    let found = app.data.commits.inspect(move |core| {
        let mut state = state(core.engine.rules().get(&name)?, core);
        let mut samples = Vec::from_iter(core.tally.0.get(&*name).into_iter().flat_map(RuleTally::samples));
        samples.sort_by_key(|(time, ..)| *time);
        let sample = |(time, why, fields): (Time, Miss, _)| {
            json!({"time": time.to_string(), "reason": why.name(), "explanation": why.explanation(), "fields": plain(fields)})
        };
        (state["samples"], state["outline"]) = (samples.into_iter().map(sample).collect(), outline);
        Some(state)
    });
    found.await?.ok_or_else(|| Failure::new(Status::NOT_FOUND, "the rule has just been removed"))
}

fn state(rule: &Rule, Core { engine, tally, .. }: &Core) -> Value {
    let nothing = RuleTally::default();
    let RuleTally { firings, misses, error, delivered, failed, delivery_error } =
        tally.0.get(&rule.name).unwrap_or(&nothing);
    let dated = |(time, error): &(Time, String)| json!({"time": time.to_string(), "error": error});
    let stages = engine.count_open(&rule.name);
    json!({
        "name": rule.name,
        "type": rule.iri,
        "kind": rule.kind.name(),
        "active": rule.active,
        "switched": engine.rules().switched.contains_key(&rule.name),
        "firings": firings,
        "delivered": delivered,
        "failed": failed,
        "heldEvents": engine.held_events(&rule.name),
        "windowEvents": engine.windowed_events(&rule.name),
        "clock": engine.own_clock(&rule.name).map(|(time, ahead)| json!({"time": time.to_string(), "eventsAhead": ahead})),
        "lastError": error.as_ref().map(dated),
        "lastDeliveryError": delivery_error.as_ref().map(dated),
        "openInstances": stages.iter().sum::<usize>(),
        "instancesByStage": stages,
        "misses": Value::from_iter(misses.iter().map(|(why, missed)| (why.name(), missed.count))),
    })
}
