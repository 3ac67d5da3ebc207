//! Looks for the writes that went past this server.

use axum::Json;
use axum::extract::State;

use super::extract::{ApiResult, AppState};
use crate::pipeline::Found;

/// Compare the upstream store with what was last known of it, and fire the difference
#[utoipa::path(post, path = "/-/api/reconcile", operation_id = "reconcile",
    responses((status = 200, description = "How many quads had changed", body = Found)))]
pub async fn post(State(app): AppState) -> ApiResult<Json<Found>> {
    // Nothing gets past the embedded store.
    let Some(reconciler) = app.data.proxy.as_ref().and_then(|proxy| proxy.reconciler.as_ref())
    else {
        return Ok(Json(Found::default()));
    };
    let found = reconciler.reconcile().await?;
    let refresh = move || {
        app.data.refresh_stale_views(&app.rulebook.rules(), &tokio::runtime::Handle::current())
    };
    // The upkeep tries again, and reports what fails.
    drop(tokio::task::spawn_blocking(refresh).await?);
    Ok(Json(found))
}
