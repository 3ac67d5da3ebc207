//! Lists and aborts open instances.

use axum::Json;
use axum::extract::State;
use http::StatusCode;
use serde::Serialize;
use triplewire_engine::engine::OpenInstance;
use triplewire_engine::search::Search;
use utoipa::{IntoParams, ToSchema};

use super::bulk::{BulkCount, BulkParameters};
use super::extract::{ApiResult, AppState, Both, Parameters, Params, Segment};
use super::filter::{RuleFilter, SearchParameters};
use super::page::{self, Page};
use super::types::{Cause, Fields, Row, Timestamp};
use crate::http::error::{HttpError, Result};
use crate::http::request::HttpRequest;
use crate::http::shards::{Cursor, Order, Shards};
use crate::inspect::{AbortInstances, InstanceFilter, ListInstances, RunCommand};
use crate::log::AdminCommand;

#[derive(Serialize, ToSchema)]
pub struct Instance {
    id: u64,
    rule: String,
    #[schema(minimum = 1)]
    stage: usize,
    /// Whether its stage is complete, and waits for a condition
    checking: bool,
    #[schema(required)]
    deadline: Option<Timestamp>,
    fields: Fields,
    /// The fields with their types
    bindings: Row,
    causes: Vec<Cause>,
    /// The time of its first event
    started: Timestamp,
    /// When the version of the rule under which it finishes was replaced, or null for the current version
    #[schema(required)]
    replaced: Option<Timestamp>,
}

impl From<OpenInstance> for Instance {
    fn from(instance: OpenInstance) -> Self {
        Self {
            id: instance.id,
            rule: instance.rule.to_string(),
            stage: instance.stage,
            checking: instance.is_checking,
            deadline: instance.deadline.map(Timestamp),
            fields: Fields::from(&instance.fields),
            bindings: Row::from(&instance.fields),
            started: Timestamp(instance.start()),
            replaced: instance.replaced.map(Timestamp),
            causes: instance.causes.iter().map(Cause::from).collect(),
        }
    }
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ListParameters {
    /// Only the instances of these rules. 404 for a name that no rule has, and that has never fired.
    #[param(value_type = Option<Vec<String>>)]
    rule: RuleFilter,
    /// A page's `next` or `end`, or outside a cluster an item's id
    #[param(value_type = Option<String>)]
    after: Cursor,
    #[param(required = false, minimum = 1, default = 100)]
    limit: usize,
}

impl Parameters for ListParameters {
    fn parse(request: &HttpRequest, shards: &Shards) -> Result<Self> {
        Ok(Self {
            rule: RuleFilter::of(request),
            after: page::after(request, shards)?,
            limit: page::limit(request)?,
        })
    }
}

/// The open instances, oldest first
#[utoipa::path(get, path = "/-/api/instances", operation_id = "listInstances",
    params(ListParameters, SearchParameters),
    responses((status = 200, description = "A page of instances", body = Page<Instance>)))]
pub async fn list(
    State(app): AppState,
    Params(Both(parameters, search)): Params<Both<ListParameters, SearchParameters>>,
) -> ApiResult<Json<Page<Instance>>> {
    let ListParameters { rule, after, limit } = parameters;
    let filter = InstanceFilter { rules: rule.check(&app).await?, search: search.into() };
    let query = |after| ListInstances { filter: filter.clone(), after, limit };
    let page = app.shards.list(after, limit, Order::Oldest, query).await?;
    Ok(Json(Page::new(page, Instance::from)))
}

/// Abort an instance
#[utoipa::path(delete, path = "/-/api/instances/{id}", operation_id = "abortInstance",
    params(("id" = u64, Path)), responses((status = 204, description = "Done")))]
pub async fn abort(State(app): AppState, Segment(id): Segment<u64>) -> ApiResult<StatusCode> {
    match app.shards.ask(id, RunCommand(AdminCommand::Abort(id))).await? {
        0 => Err(HttpError::not_found(format!("no open instance has the id {id}")).into()),
        _ => Ok(StatusCode::NO_CONTENT),
    }
}

/// Abort all open instances of a rule, or those that a search finds
#[utoipa::path(delete, path = "/-/api/rules/{name}/instances", operation_id = "abortInstances",
    params(("name" = String, Path), SearchParameters, BulkParameters),
    responses((status = 200, description = "How many were open", body = BulkCount)))]
pub async fn abort_all(
    State(app): AppState,
    Segment(name): Segment,
    Params(Both(search, bulk)): Params<Both<SearchParameters, BulkParameters>>,
) -> ApiResult<Json<BulkCount>> {
    if app.rulebook.rules().get(&name).is_none() {
        return Err(HttpError::not_found(format!("no rule is named {name:?}")).into());
    }
    let search = Search::from(search);
    let command = |shard| AbortInstances {
        rule: name.as_str().into(),
        search: search.clone(),
        as_of: bulk.as_of(shard),
        is_dry: bulk.dry_run,
    };
    Ok(Json(bulk.count(&app.shards.ask_all(command).await?)))
}
