//! The state of the rules, their switches, backfill, and open instances.

use axum::Json;
use axum::extract::State;
use axum::response::IntoResponse;
use http::StatusCode as Status;
use serde_json::{Value, json};
use triplewire_engine::rules::{Problem, Rule, RuleSet, hint};
use triplewire_sparql::term::json::plain;
use triplewire_sparql::term::{Miss, Time};

use super::deliveries::order_one;
use super::outline::outline;
use super::{Answer, Segment, Shared, filter, page};
use crate::http::App;
use crate::http::failure::{HttpError, Result};
use crate::http::graphs::report;
use crate::http::incoming::Incoming;
use crate::inspect::{ListInstances, RuleCounts};
use crate::outbox::cause;
use crate::pipeline::{AdminCommand, Origin, RuleStats, WriteRequest};
use crate::store::Request;
use crate::store::upstream::Credentials;
use crate::trigger::Triggers;

pub async fn list(State(app): Shared) -> Answer {
    let (rules, (mut states, is_whole)) = (app.rulebook.rules(), app.parts.states(None).await?);
    let items = rules
        .rules
        .iter()
        .map(|it| state(it, &rules, &states.remove(&it.name).unwrap_or_default()));
    Ok(Json(json!({
        "items": Value::from_iter(items),
        "isWhole": is_whole,
        "warnings": Vec::from_iter(rules.warnings.iter().map(Problem::summary)),
        "reloadError": *app.rulebook.reload_error.borrow(),
    }))
    .into_response())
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
        .ok_or_else(|| HttpError::new(Status::CONFLICT, Triggers::cannot_backfill(&name)))?;
    let work = WriteRequest {
        request: Request { operations: Vec::new(), origin: request.origin() },
        by: Origin::Backfill { rule, is_dry },
    };
    let applied =
        app.data.write(work, Credentials::Own, &[], Some(app.data.commits.reserve()?)).await?;
    Ok((report(&applied), Json(json!({"count": applied.count, "dryRun": is_dry}))).into_response())
}

pub async fn instances(State(app): Shared, request: Result<Incoming>) -> Answer {
    let request = request?;
    request.allow_only(&["rule", "after", "limit"])?;
    let (after, limit) = page::range(&app.parts, &request)?;
    let rules = filter::rules(&app, &request).await?;
    let look = |after| ListInstances { rules: rules.clone(), after, limit };
    Ok(page::respond(app.parts.list((after, limit), false, look).await?, |open| {
        json!({
            "id": open.id,
            "rule": open.rule,
            "stage": open.stage,
            "checking": open.is_checking,
            "deadline": open.deadline.map(|time| time.to_string()),
            "fields": plain(&open.fields),
            "causes": Value::from_iter(open.causes.iter().map(cause)),
        })
    }))
}

pub async fn abort(State(app): Shared, Segment(id): Segment<u64>) -> Answer {
    order_one(&app, id, AdminCommand::Abort(id), "open instance").await
}

fn known<T>(app: &App, name: &str, read: impl FnOnce(&Rule, &RuleSet) -> T) -> Result<T> {
    let rules = app.rulebook.rules();
    rules.get(name).map(|rule| read(rule, &rules)).ok_or_else(|| no_such_rule(name, &rules))
}

pub fn no_such_rule(name: &str, rules: &RuleSet) -> HttpError {
    let hint = hint(name, rules.rules.iter().map(|rule| &*rule.name));
    HttpError::new(Status::NOT_FOUND, format!("no rule is named {name:?}{hint}"))
}

/// A rule's state, with samples of its misses, and its outline.
async fn one(app: &App, name: String) -> Result<Value> {
    let (mut states, _) = app.parts.states(Some(name.as_str().into())).await?;
    let own = states.remove(&*name).unwrap_or_default();
    let mut samples = Vec::from_iter(own.stats.samples());
    samples.sort_by_key(|(time, ..)| *time);
    let sample = |(time, why, fields): (Time, Miss, _)| json!({"time": time.to_string(), "reason": why.name(), "explanation": why.explanation(), "fields": plain(fields)});
    known(app, &name, |rule, rules| {
        let mut state = state(rule, rules, &own);
        state["samples"] = samples.into_iter().map(sample).collect();
        state["outline"] = outline(rule, rules);
        state
    })
}

fn state(rule: &Rule, rules: &RuleSet, state: &RuleCounts) -> Value {
    let RuleCounts { stats, stages, held, windowed, clock } = state;
    let RuleStats { firings, misses, error, delivered, failed, delivery_error } = stats;
    let dated = |(time, error): &(Time, String)| json!({"time": time.to_string(), "error": error});
    json!({
        "name": rule.name,
        "type": rule.iri,
        "kind": rule.kind.name(),
        "active": rule.active,
        "switched": rules.switched.contains_key(&rule.name),
        "firings": firings,
        "delivered": delivered,
        "failed": failed,
        "heldEvents": held,
        "windowEvents": windowed,
        "clock": clock.map(|(time, ahead)| json!({"time": time.to_string(), "eventsAhead": ahead})),
        "lastError": error.as_ref().map(dated),
        "lastDeliveryError": delivery_error.as_ref().map(dated),
        "openInstances": stages.iter().sum::<usize>(),
        "instancesByStage": stages,
        "misses": Value::from_iter(misses.iter().map(|(why, missed)| (why.name(), missed.count))),
    })
}
