//! One firing: the quads and events that led to it, and what became of its deliveries.

use std::collections::BTreeSet;

use axum::Json;
use axum::extract::State;
use axum::response::IntoResponse;
use http::StatusCode as Status;
use serde_json::{Value, json};
use triplewire_engine::event::Cause;
use triplewire_sparql::term::Fields;
use triplewire_sparql::term::json::bindings;

use super::{Answer, Segment, Shared, page};
use crate::config::try_acquire;
use crate::http::App;
use crate::http::failure::{HttpError, Result};
use crate::http::incoming::Incoming;
use crate::inspect::{CheckFiringsKept, Evidence, GetEvidence, GetFiring, ListDeliveryLogs};
use crate::outbox::{AttemptEvent, DeliveryLog, Entry, add_stage, cause, firing_id};

pub async fn firing(State(app): Shared, Segment(id): Segment) -> Answer {
    let (number, source) = (number_in(&app, &id)?, app.parts.source());
    let _place = try_acquire(&app.queries, "max-queries", "queries are running")?;
    let notice = app.parts.one(number, GetFiring(number)).await?.ok_or_else(|| {
        let message = format!("no firing has the id {id}, or it is no longer kept (keep-firings)");
        HttpError::new(Status::NOT_FOUND, message)
    })?;
    let causes = &notice.event.causes;
    let numbers = Vec::from_iter(causes.iter().map(|cause| cause.number));
    let kept = app.parts.all(|_| CheckFiringsKept(numbers.clone())).await?;
    let mut changes = changes(&app, &[&causes[..], &[(&notice.event).into()]].concat()).await?;
    let change = changes.pop();
    let steps = causes.iter().zip(changes).enumerate().map(|(at, (own, change))| {
        let mut step = cause(own);
        step["id"] = firing_id(source, own.number).into();
        step["isKept"] = kept.iter().any(|part| part[at]).into();
        step["stage"] = json!(own.stage);
        step["change"] = change;
        step
    });
    let steps = Value::from_iter(steps);
    Ok(Json(json!({"event": notice.cloud_event(source), "causes": steps, "change": change}))
        .into_response())
}

/// For each firing of a rule that watches a store, what made it fire.
async fn changes(app: &App, firings: &[Cause]) -> Result<Vec<Value>> {
    let mut changes = vec![Value::Null; firings.len()];
    for front in BTreeSet::from_iter(firings.iter().map(|it| it.front)) {
        let places = Vec::from_iter((0..firings.len()).filter(|at| firings[*at].front == front));
        let look = GetEvidence(places.iter().map(|at| firings[*at].clone()).collect());
        let found = match app.parts.at_front(front, look).await {
            // The rest can be told while that front end is away.
            Err(_) if front != app.parts.front_id() => continue,
            found => found?,
        };
        for (at, shown) in places.into_iter().zip(found) {
            let (commit, quads) =
                (firings[at].commit, |it: &[Fields]| Value::from_iter(it.iter().map(bindings)));
            changes[at] = match shown {
                None => Value::Null,
                Some(Evidence::Backfill) => json!({"commit": commit, "state": "backfill"}),
                Some(Evidence::Forgotten) => json!({"commit": commit, "state": "forgotten"}),
                Some(Evidence::Kept { origin, size, deleted, inserted }) => json!({
                    "commit": commit,
                    "state": "kept",
                    "origin": origin,
                    "size": size,
                    "deleted": quads(&deleted),
                    "inserted": quads(&inserted),
                }),
            };
        }
    }
    Ok(changes)
}

pub async fn deliveries(
    State(app): Shared,
    Segment(id): Segment,
    request: Result<Incoming>,
) -> Answer {
    let request = request?;
    request.allow_only(&["after", "limit"])?;
    let (firing, limit) = (number_in(&app, &id)?, page::limit(&request)?);
    let after = request.one("after")?.map_or(Ok(0), str::parse);
    let after = after.map_err(|_| HttpError::bad_request("after must be a page's next"))?;
    let page = app.parts.one(firing, ListDeliveryLogs { firing, after, limit }).await?;
    let (items, next) =
        (Value::from_iter(page.items.into_iter().map(trail)), page.next.map(|it| it.to_string()));
    Ok(Json(json!({"items": items, "next": next, "isWhole": !page.has_gap})).into_response())
}

fn trail(DeliveryLog { entries, left }: DeliveryLog) -> Value {
    let has = |is_it: fn(&AttemptEvent) -> bool| entries.iter().any(|entry| is_it(&entry.what));
    let state = match &left {
        Some(delivery) if delivery.is_dead() => "dead",
        Some(_) => "pending",
        None if has(|it| matches!(it, AttemptEvent::Discarded)) => "discarded",
        None if has(|it| matches!(it, AttemptEvent::Split { .. })) => "split",
        None => "done",
    };
    let line = |Entry { time, what, .. }: &Entry| match what {
        AttemptEvent::Tried { millis, succeeded, answer } => {
            let what = if *succeeded { "succeeded" } else { "failed" };
            json!({"time": time.to_string(), "what": what, "millis": millis, "answer": answer})
        }
        AttemptEvent::Split { rows } => {
            json!({"time": time.to_string(), "what": "split", "rows": rows})
        }
        AttemptEvent::Queued => json!({"time": time.to_string(), "what": "queued"}),
        AttemptEvent::Retried => json!({"time": time.to_string(), "what": "retried"}),
        AttemptEvent::Discarded => json!({"time": time.to_string(), "what": "discarded"}),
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
    let rest = id.strip_prefix(&**app.parts.source()).and_then(|rest| rest.strip_prefix('-'));
    let number = rest.and_then(|rest| rest.split('_').next()?.parse().ok());
    number.ok_or_else(|| {
        HttpError::new(Status::NOT_FOUND, format!("{id:?} is no id of this data directory"))
    })
}
