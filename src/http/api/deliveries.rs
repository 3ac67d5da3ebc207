//! Deliveries that wait, and dead letters.

use axum::Json;
use axum::extract::State;
use axum::response::IntoResponse;
use http::StatusCode as Status;
use serde_json::json;

use super::{Answer, Segment, Shared, page};
use crate::http::App;
use crate::http::failure::{HttpError, Result};
use crate::http::incoming::Incoming;
use crate::inspect::{ListDeliveries, Resolution, ResolveDeadLetters, RunCommand};
use crate::outbox::{Delivery, firing_id};
use crate::pipeline::AdminCommand;

pub async fn list(State(app): Shared, request: Result<Incoming>) -> Answer {
    let request = request?;
    request.allow_only(&["state", "after", "limit"])?;
    let dead = request.either("state", ["pending", "dead"])? == Some("dead");
    let (after, limit) = page::range(&app.parts, &request)?;
    let describe = |directory: &str, delivery: Delivery| {
        json!({
            "id": delivery.id,
            "action": delivery.action,
            "attempts": delivery.failure.as_ref().map_or(0, |failure| failure.attempts),
            "nextAttempt": delivery.next_attempt().map(|time| time.to_string()),
            "error": delivery.failure.map(|failure| failure.error),
            "firing": firing_id(directory, delivery.notice.anchor()),
            "event": delivery.notice.cloud_event(directory),
        })
    };
    let page = app
        .parts
        .list((after, limit), false, |after| ListDeliveries { dead, after, limit })
        .await?;
    Ok(page::respond(page, |delivery| describe(app.parts.source(), delivery)))
}

pub async fn retry(State(app): Shared, Segment(id): Segment<u64>) -> Answer {
    order_one(&app, id, AdminCommand::Retry(vec![id]), "delivery of an action").await
}

pub async fn discard(State(app): Shared, Segment(id): Segment<u64>) -> Answer {
    order_one(&app, id, AdminCommand::Discard(vec![id]), "delivery").await
}

pub async fn order_one(app: &App, id: u64, order: AdminCommand, what: &str) -> Answer {
    match app.parts.one(id, RunCommand(order)).await? {
        0 => Err(HttpError::new(Status::NOT_FOUND, format!("no {what} has the id {id}")).into()),
        _ => Ok(Status::NO_CONTENT.into_response()),
    }
}

/// Retries the dead letters, or else discards them.
pub async fn order_dead(State(app): Shared, request: Result<Incoming>, retry: bool) -> Answer {
    let request = request?;
    request.allow_only(&["action"])?;
    let resolution = if retry { Resolution::Retry } else { Resolution::Discard };
    let order = ResolveDeadLetters { action: request.one("action")?.map(Into::into), resolution };
    let count: usize = app.parts.all(|_| order.clone()).await?.into_iter().sum();
    Ok(Json(json!({"count": count})).into_response())
}
