//! Looks for the writes that went past this server.

use axum::Json;
use axum::extract::State;
use http::StatusCode;

use super::extract::{ApiResult, AppState};
use crate::http::error::HttpError;
use crate::pipeline::{Found, ReconcileError};

/// Compare the upstream store with what was last known of it, and fire the difference
#[utoipa::path(post, path = "/-/api/reconcile", operation_id = "reconcile",
    responses((status = 200, description = "How many quads had changed", body = Found)))]
pub async fn post(State(app): AppState) -> ApiResult<Json<Found>> {
    // Nothing gets past the embedded store.
    let Some(reconciler) = app.data.proxy.as_ref().and_then(|proxy| proxy.reconciler.as_ref())
    else {
        return Ok(Json(Found::default()));
    };
    let found = reconciler.reconcile().await.map_err(|error| match error {
        ReconcileError::Upstream(error) => HttpError::from(error),
        ReconcileError::Commit(error) => error.into(),
        ReconcileError::Limit(exceeded) => exceeded.into(),
        ReconcileError::Disk(error) => error.into(),
        ReconcileError::Forgotten => HttpError::new(StatusCode::SERVICE_UNAVAILABLE, error),
    })?;
    Ok(Json(found))
}
