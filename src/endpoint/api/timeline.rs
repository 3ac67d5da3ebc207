//! One firing: the quads and events that led to it, and what became of its deliveries.

use std::num::NonZeroU64;

use axum::Json;
use axum::extract::State;
use axum::response::IntoResponse;
use http::StatusCode as Status;
use serde_json::{Value, json};
use tokio::task::spawn_blocking;

use super::{Answer, Segment, Shared, compute, page};
use crate::endpoint::App;
use crate::endpoint::failure::{Failure, Result};
use crate::endpoint::incoming::Incoming;
use crate::event::Cause;
use crate::event::json::bindings;
use crate::limits::SHOWN_ITEMS;
use crate::outbox::{Entry, Happening, Patch, Trail, add_stage, cause, firing_id};
use crate::store::Side;
use crate::trigger::evidence;

pub async fn firing(State(app): Shared, Segment(id): Segment) -> Answer {
    let number = number_in(&app, &id)?;
    compute(app, move |app| {
        let (history, mut patch) = (&app.history, None);
        let notice = history.firing(number)?.ok_or_else(|| {
            let message = format!("no firing has the id {id}, or it is no longer kept (keep-firings)");
            Failure::new(Status::NOT_FOUND, message)
        })?;
        let mut step = |own: &Cause| -> Result<Value> {
            let mut step = cause(own);
            step["id"] = firing_id(&history.directory, own.number).into();
            step["isKept"] = history.firing(own.number)?.is_some().into();
            step["stage"] = json!(own.stage);
            step["change"] = change(app, own, &mut patch)?;
            Ok(step)
        };
        let causes = notice.event.causes.iter().map(&mut step).collect::<Result<Value>>()?;
        let change = change(app, &(&notice.event).into(), &mut patch)?;
        Ok(json!({"event": notice.cloud_event(&history.directory), "causes": causes, "change": change}))
    })
    .await
}

/// What made a rule that watches the store fire. `patch` is the last one that was read.
fn change(app: &App, firing: &Cause, patch: &mut Option<Patch>) -> Result<Value> {
    let rules = app.rulebook.rules();
    let rule = rules.get(&firing.rule).filter(|rule| rule.kind.on().is_some());
    let Some((rule, commit)) = rule.zip(firing.commit.map(NonZeroU64::get)) else {
        return Ok(Value::Null);
    };
    patch.take_if(|it| it.commit != commit);
    if patch.is_none() {
        *patch = app.history.change(commit)?;
    }
    let Some(Patch { change, origin, time, .. }) = patch else {
        let is_backfill = commit > app.history.progress.borrow().forgotten_commit;
        return Ok(
            json!({"commit": commit, "state": if is_backfill { "backfill" } else { "forgotten" }}),
        );
    };
    let quads = evidence(rule, &firing.fields, (change, origin, *time), SHOWN_ITEMS);
    let side =
        |side| Value::from_iter(quads.iter().filter(|it| it.0 == side).map(|it| bindings(&it.1)));
    Ok(json!({
        "commit": commit,
        "state": "kept",
        "origin": origin,
        "size": change.removed.len() + change.added.len(),
        "deleted": side(Side::Before),
        "inserted": side(Side::After),
    }))
}

pub async fn deliveries(
    State(app): Shared,
    Segment(id): Segment,
    request: Result<Incoming>,
) -> Answer {
    let request = request?;
    request.allow_only(&["after", "limit"])?;
    let (number, (after, limit)) = (number_in(&app, &id)?, page::range(&request)?);
    let page = spawn_blocking(move || app.history.trails(number, after, limit)).await??;
    let is_whole = !page.has_gap;
    let mut body = page::body(page, trail);
    body["isWhole"] = is_whole.into();
    Ok(Json(body).into_response())
}

fn trail(Trail { entries, left }: Trail) -> Value {
    let has = |is_it: fn(&Happening) -> bool| entries.iter().any(|entry| is_it(&entry.what));
    let state = match &left {
        Some(delivery) if delivery.is_dead() => "dead",
        Some(_) => "pending",
        None if has(|it| matches!(it, Happening::Discarded)) => "discarded",
        None if has(|it| matches!(it, Happening::Split { .. })) => "split",
        None => "done",
    };
    let line = |Entry { time, what, .. }: &Entry| match what {
        Happening::Tried { millis, succeeded, answer } => {
            let what = if *succeeded { "succeeded" } else { "failed" };
            json!({"time": time.to_string(), "what": what, "millis": millis, "answer": answer})
        }
        Happening::Split { rows } => {
            json!({"time": time.to_string(), "what": "split", "rows": rows})
        }
        Happening::Queued => json!({"time": time.to_string(), "what": "queued"}),
        Happening::Retried => json!({"time": time.to_string(), "what": "retried"}),
        Happening::Discarded => json!({"time": time.to_string(), "what": "discarded"}),
    };
    let Entry { delivery, action, rule, occasion, .. } = &entries[0];
    let mut trail = json!({
        "id": delivery,
        "action": action,
        "rule": rule,
        "state": state,
        "nextAttempt": left.and_then(|it| it.next_attempt()).map(|time| time.to_string()),
        "log": Value::from_iter(entries.iter().map(line)),
    });
    add_stage(*occasion, &mut trail);
    trail
}

/// A row's id, and that of an action after another, stand for their firing.
fn number_in(app: &App, id: &str) -> Result<u64> {
    let rest = id.strip_prefix(&*app.history.directory).and_then(|rest| rest.strip_prefix('-'));
    let number = rest.and_then(|rest| rest.split('_').next()?.parse().ok());
    number.ok_or_else(|| {
        Failure::new(Status::NOT_FOUND, format!("{id:?} is no id of this data directory"))
    })
}
