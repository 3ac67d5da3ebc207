//! Shows the earlier versions of a rule under which instances still finish.

use axum::Json;
use axum::extract::State;
use serde::Serialize;
use utoipa::ToSchema;

use super::extract::{ApiResult, AppState, Segment};
use super::outline::Outline;
use super::rules::find;
use super::types::Timestamp;
use crate::inspect::ListVersions;

#[derive(Serialize, ToSchema)]
pub struct RuleVersions {
    items: Vec<RuleVersion>,
}

#[derive(Serialize, ToSchema)]
struct RuleVersion {
    /// When the next version took its place
    replaced: Timestamp,
    /// How many of the open instances it has started
    instances: usize,
    /// The document that declared it
    turtle: String,
    outline: Outline,
}

/// The earlier versions of a rule that still have open instances, oldest first
#[utoipa::path(get, path = "/-/api/rules/{name}/versions", operation_id = "listRuleVersions",
    params(("name" = String, Path)),
    responses((status = 200, description = "The versions", body = RuleVersions)))]
pub async fn list(State(app): AppState, Segment(name): Segment) -> ApiResult<Json<RuleVersions>> {
    find(&app.rulebook.rules(), &name)?;
    let by_shard = app.shards.ask_all(|_| ListVersions(name.as_str().into())).await?;
    let mut items = Vec::<RuleVersion>::new();
    for version in by_shard.into_iter().flatten() {
        let rule = find(&version.rules, &name)?;
        // Each partition of a cluster has its own copy of a version.
        match items.iter_mut().find(|item| item.turtle == rule.source.text) {
            Some(item) => item.instances += version.instances,
            None => items.push(RuleVersion {
                replaced: Timestamp(version.replaced),
                instances: version.instances,
                turtle: rule.source.text.clone(),
                outline: Outline::new(rule, &version.rules),
            }),
        }
    }
    items.sort_by_key(|item| item.replaced.0);
    Ok(Json(RuleVersions { items }))
}
