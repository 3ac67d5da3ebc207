//! The health checks, which anybody may call.

use std::time::SystemTime;

use axum::extract::State;
use http::StatusCode;
use triplewire_sparql::term::Time;

use super::extract::{ApiResult, AppState};
use crate::http::error::HttpError;

const OK: &str = "ok\n";

/// The time
#[utoipa::path(get, path = "/$/ping", operation_id = "ping", responses(
    (status = 200, description = "Plain text", body = String),
    (status = "default", description = "Plain text", body = String),
))]
pub async fn ping() -> String {
    format!("{}\n", Time::from(SystemTime::now()))
}

/// The time
#[utoipa::path(post, path = "/$/ping", operation_id = "postPing", responses(
    (status = 200, description = "Plain text", body = String),
    (status = "default", description = "Plain text", body = String),
))]
pub async fn post_ping() -> String {
    ping().await
}

/// Whether the server runs
#[utoipa::path(get, path = "/-/healthy", operation_id = "healthy",
    responses((status = 200, description = "Plain text", body = String)))]
pub async fn healthy() -> &'static str {
    OK
}

/// Whether the server can take writes
#[utoipa::path(get, path = "/-/ready", operation_id = "ready",
    responses((status = 200, description = "Plain text", body = String)))]
pub async fn ready(State(app): AppState) -> ApiResult<&'static str> {
    // The server answers only between recovery and shutdown, so only an upstream can make it unready.
    let Some(proxy) = &app.data.proxy else { return Ok(OK) };
    if let Some(Err(cause)) = proxy.turns.as_ref().map(|turns| turns.check_ready()) {
        return Err(HttpError::new(StatusCode::SERVICE_UNAVAILABLE, cause).into());
    }
    if let Err(cause) = proxy.upstream.readiness().await {
        return Err(HttpError::new(StatusCode::SERVICE_UNAVAILABLE, cause).into());
    }
    Ok(OK)
}
