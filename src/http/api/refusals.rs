//! Lists the latest writes that rules have refused.

use std::cmp::Reverse;

use axum::Json;
use axum::extract::State;
use serde::Serialize;
use triplewire_engine::statistics::RefusedWrite;
use utoipa::ToSchema;

use super::extract::{ApiResult, AppState};
use super::types::{Row, Timestamp};
use crate::inspect::ListRefusals;

#[derive(Serialize, ToSchema)]
pub struct Refusals {
    items: Vec<Refusal>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Refusal {
    time: Timestamp,
    /// The authenticated name of the writer, or the empty string
    user: String,
    origin: String,
    /// The rules that have refused it
    rules: Vec<String>,
    /// What the writer was told
    message: String,
    /// The first results of its SHACL report, with the fields of a Violation rule
    violations: Vec<Row>,
    /// How many results that report has in all
    violation_count: usize,
}

impl From<&RefusedWrite> for Refusal {
    fn from(write: &RefusedWrite) -> Self {
        Self {
            time: Timestamp(write.time),
            user: write.user.to_string(),
            origin: write.origin.to_string(),
            rules: write.rules.iter().map(ToString::to_string).collect(),
            message: write.message.clone(),
            violations: write.violations.iter().map(Row::from).collect(),
            violation_count: write.violation_count,
        }
    }
}

/// The latest writes that rules with ev:refuse have refused, newest first
#[utoipa::path(get, path = "/-/api/refusals", operation_id = "listRefusals",
    responses((status = 200, description = "The refused writes", body = Refusals)))]
pub async fn list(State(app): AppState) -> ApiResult<Json<Refusals>> {
    let by_member = app.shards.survey(ListRefusals).await?.value;
    let mut items =
        Vec::from_iter(by_member.iter().flatten().rev().map(|write| Refusal::from(&**write)));
    items.sort_by_key(|item| Reverse(item.time.0));
    Ok(Json(Refusals { items }))
}
