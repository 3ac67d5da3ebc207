//! Deliveries that wait, and dead letters.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::response::IntoResponse;
use http::StatusCode as Status;
use serde_json::json;
use tokio::task::spawn_blocking;

use super::{Answer, Segment, Shared, page};
use crate::commit::{Input, Order};
use crate::endpoint::App;
use crate::endpoint::failure::{Failure, Result};
use crate::endpoint::incoming::Incoming;
use crate::limits::PAGE_ITEMS;
use crate::outbox::{Delivery, firing_id};

pub async fn list(State(app): Shared, request: Result<Incoming>) -> Answer {
    let request = request?;
    request.allow_only(&["state", "after", "limit"])?;
    let (dead, (after, limit)) =
        (request.either("state", ["pending", "dead"])? == Some("dead"), page::range(&request)?);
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
    let history = app.history.clone();
    let page = spawn_blocking(move || history.deliveries(dead, after, limit)).await??;
    Ok(page::respond(page, |delivery| describe(&app.history.directory, delivery)))
}

pub async fn retry(State(app): Shared, Segment(id): Segment<u64>) -> Answer {
    order_one(&app, Order::Retry(vec![id]), format!("no delivery of an action has the id {id}"))
        .await
}

pub async fn discard(State(app): Shared, Segment(id): Segment<u64>) -> Answer {
    order_one(&app, Order::Discard(vec![id]), format!("no delivery has the id {id}")).await
}

async fn order_one(app: &App, order: Order, missing: String) -> Answer {
    match app.data.commits.submit(Input::Order(order), None).await?.count {
        0 => Err(Failure::new(Status::NOT_FOUND, missing).into()),
        _ => Ok(Status::NO_CONTENT.into_response()),
    }
}

pub async fn retry_dead(State(app): Shared, request: Result<Incoming>) -> Answer {
    order_dead(app, request?, Order::Retry).await
}

pub async fn discard_dead(State(app): Shared, request: Result<Incoming>) -> Answer {
    order_dead(app, request?, Order::Discard).await
}

/// Takes those that were there when the request came, so that it ends even if they die again.
async fn order_dead(app: Arc<App>, request: Incoming, order: fn(Vec<u64>) -> Order) -> Answer {
    request.allow_only(&["action"])?;
    let (action, last) = (request.one("action")?, app.history.progress.borrow().last_delivery);
    let (mut next, mut count) = (Some(0), 0);
    while let Some(after) = next.filter(|after| *after < last) {
        let history = app.history.clone();
        let page = spawn_blocking(move || history.deliveries(true, after, PAGE_ITEMS)).await??;
        let chosen = page
            .items
            .iter()
            .filter(|it| it.id <= last && action.is_none_or(|id| it.action.as_deref() == Some(id)));
        count += app
            .data
            .commits
            .submit(Input::Order(order(chosen.map(|it| it.id).collect())), None)
            .await?
            .count;
        next = page.next;
    }
    Ok(Json(json!({"count": count})).into_response())
}
