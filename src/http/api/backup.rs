//! Streams a backup of the data directory.

use axum::extract::State;
use axum::response::Response;

use super::extract::{ApiResult, AppState};
use crate::http::error::HttpError;
use crate::http::stream::stream;
use crate::storage::backup;
use crate::store::upstream::StoreLocation;

/// The data directory at one commit, with its users and sources, for `triplewire restore`
#[utoipa::path(get, path = "/-/api/backup", operation_id = "backup",
    responses((status = 200, description = "The backup", content(("application/octet-stream")))))]
pub async fn save(State(app): AppState) -> ApiResult<Response> {
    let snapshot = app.data.commits.freeze().await?;
    let response = stream(app, |app, output| {
        let accounts = toml::to_string(&*app.accounts.roster()).map_err(HttpError::internal)?;
        output.set_content_type("application/octet-stream");
        let upstream = app.data.proxy.as_ref().map(|proxy| &proxy.upstream.options);
        let store = upstream.map_or(StoreLocation::Embedded, StoreLocation::of);
        Ok(backup::save(snapshot, &app.history.directory, accounts, store, output)?)
    });
    Ok(response.await?)
}
