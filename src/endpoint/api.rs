//! Triplewire's own paths: posted events, firings, deliveries and the state of the rules.

use std::sync::Arc;

use axum::Json;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use http::StatusCode as Status;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::task::spawn_blocking;

use super::App;
use super::failure::{Failure, Problem, Result};
use super::incoming::Incoming;
use crate::commit::Input;
use crate::limits::PAGE_ITEMS;
use crate::outbox::{Delivery, Page};

type Answer = Result<Response, Problem>;

/// The server answers only between recovery and shutdown, so only an upstream can make it unready.
pub async fn ready(State(app): State<Arc<App>>) -> Answer {
    if let Some(proxy) = &app.proxy {
        proxy
            .upstream
            .check()
            .await
            .map_err(|cause| Failure::new(Status::SERVICE_UNAVAILABLE, cause))?;
    }
    Ok("ok\n".into_response())
}

pub async fn post_events(
    State(app): State<Arc<App>>,
    rule: Result<Path<String>, PathRejection>,
    request: Result<Incoming>,
) -> Answer {
    let (Path(rule), request) = (rule.map_err(Failure::bad_request)?, request?);
    if !request.is("application/json") {
        return Err(request
            .wrong_media_type("application/json; other formats are not supported yet")
            .into());
    }
    // These two promise that a repeat is not fired again, so they must not be ignored.
    if let Some(header) =
        ["Idempotency-Key", "ce-id"].iter().find(|name| request.head.headers.contains_key(**name))
    {
        return Err(
            Failure::bad_request(format!("the header {header} is not supported yet")).into()
        );
    }
    request.allow_only(&["wait"])?;
    let list_fired = request.either("wait", ["true", "false"])? == Some("true");
    let prepared = app.prepare(move |_| {
        let not_json = |error| Failure::bad_request(format!("the body is not JSON: {error}"));
        let posted = serde_json::from_str(request.text()?).map_err(not_json)?;
        Ok(Input::Events { rule, posted, list_fired })
    });
    let (events, place) = prepared.await?;
    let applied = app.commits.submit(events, Some(place)).await?;
    if !list_fired {
        return Ok((Status::ACCEPTED, Json(json!({"accepted": applied.accepted}))).into_response());
    }
    #[derive(Serialize)]
    struct Fired {
        fired: Vec<Box<RawValue>>,
    }
    Ok(Json(Fired {
        fired: applied.fired.into_iter().map(RawValue::from_string).collect::<Result<_, _>>()?,
    })
    .into_response())
}

pub async fn firings(State(app): State<Arc<App>>, request: Result<Incoming>) -> Answer {
    let request = request?;
    request.allow_only(&["rule", "after", "limit"])?;
    let ((after, limit), rule) = (range(&request)?, request.one("rule")?.map(str::to_owned));
    let page = spawn_blocking(move || app.history.firings(rule.as_deref(), after, limit)).await??;
    respond(page, RawValue::from_string)
}

pub async fn deliveries(State(app): State<Arc<App>>, request: Result<Incoming>) -> Answer {
    let request = request?;
    request.allow_only(&["state", "after", "limit"])?;
    let dead = request.either("state", ["pending", "dead"])? == Some("dead");
    let (after, limit) = range(&request)?;
    let page = spawn_blocking(move || app.history.deliveries(dead, after, limit)).await??;
    respond(page, |(action, Delivery { event, failure, .. })| {
        Ok(json!({
            "action": Some(action).filter(|action| !action.is_empty()),
            "attempts": failure.as_ref().map_or(0, |failure| failure.attempts),
            "nextAttempt": failure.as_ref().and_then(|failure| Some(failure.retry_at?.to_string())),
            "error": failure.map(|failure| failure.error),
            "event": serde_json::from_str::<Value>(&event)?,
        }))
    })
}

pub async fn rules(State(app): State<Arc<App>>) -> Answer {
    let items = app.commits.inspect(|engine, misses| {
        let rules = engine.rules().rules.iter().map(|rule| {
            json!({
                "name": rule.name,
                "type": rule.iri,
                "active": rule.active,
                "openInstances": engine.open_count(&rule.name),
                "misses": misses.0.get(&rule.name).cloned().unwrap_or_default(),
            })
        });
        rules.collect::<Value>()
    });
    let items = items.await?;
    Ok(Json(json!({"items": items, "reloadError": *app.reload_error.borrow()})).into_response())
}

/// The number to start after, and how many items to give.
fn range(request: &Incoming) -> Result<(u64, usize)> {
    // A firing's id ends in its number, so a poller can go on from the last item that it saw.
    let after =
        request.one("after")?.map_or(Some(0), |cursor| cursor.rsplit('-').next()?.parse().ok());
    let after = after
        .ok_or_else(|| Failure::bad_request("after must be a page's next, or a firing's id"))?;
    let limit = request
        .one("limit")?
        .map_or(Some(100), |limit| limit.parse().ok().filter(|limit| *limit > 0));
    Ok((
        after,
        limit
            .ok_or_else(|| Failure::bad_request("limit must be a whole number, 1 or more"))?
            .min(PAGE_ITEMS),
    ))
}

fn respond<T, J: Serialize>(page: Page<T>, item: impl Fn(T) -> serde_json::Result<J>) -> Answer {
    #[derive(Serialize)]
    struct Body<J> {
        items: Vec<J>,
        next: Option<String>,
    }
    let items = page.items.into_iter().map(item).collect::<Result<_, _>>()?;
    Ok(Json(Body { items, next: page.next.map(|number| number.to_string()) }).into_response())
}
