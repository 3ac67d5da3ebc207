//! Lists, retries and discards pending deliveries and dead letters.

use axum::Json;
use axum::extract::State;
use http::StatusCode;
use serde::Serialize;
use utoipa::{IntoParams, ToSchema};

use super::extract::{ApiResult, AppState, Parameters, Params, Segment};
use super::page::{self, Page};
use super::types::{Firing, Timestamp};
use crate::history::firing_id;
use crate::http::App;
use crate::http::error::{HttpError, Result};
use crate::http::request::HttpRequest;
use crate::http::shards::{Cursor, Order, Shards};
use crate::inspect::{ListDeliveries, Resolution, ResolveDeadLetters, RunCommand};
use crate::log::AdminCommand;
use crate::outbox::ListedDelivery;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Delivery {
    id: u64,
    /// Null for an event that a rule has set aside
    #[schema(required)]
    action: Option<String>,
    attempts: u32,
    #[schema(required)]
    next_attempt: Option<Timestamp>,
    /// Whether it waits for the end of its action's ev:delay. A retry would send it before its time.
    delayed: bool,
    #[schema(required)]
    error: Option<String>,
    /// The rule that could not take the event at its time, or could not read the message. A retry gives it the event again.
    #[schema(required)]
    set_aside_by: Option<String>,
    /// Whether later deliveries wait until this dead letter is retried or discarded
    holds_later: bool,
    /// The id of the dead letter that this delivery waits for
    #[schema(required)]
    waits_behind: Option<u64>,
    /// The id of the firing that has its log
    firing: String,
    event: Firing,
}

impl Delivery {
    fn new(
        ListedDelivery { delivery, next_attempt, waits_behind }: ListedDelivery,
        source: &str,
    ) -> Self {
        Self {
            id: delivery.id,
            action: delivery.action.as_deref().map(str::to_owned),
            attempts: delivery.failure.as_ref().map_or(0, |failure| failure.attempts),
            next_attempt: next_attempt.map(Timestamp),
            delayed: delivery.is_delayed(),
            set_aside_by: delivery.set_aside_by.as_deref().map(str::to_owned),
            holds_later: delivery.is_dead() && delivery.is_in_order(),
            waits_behind,
            firing: firing_id(source, delivery.firing.anchor()),
            event: Firing::new(&delivery.firing, source),
            error: delivery.failure.map(|failure| failure.error),
        }
    }
}

#[derive(Clone, Copy, PartialEq, ToSchema)]
#[schema(rename_all = "lowercase")]
enum Queue {
    Pending,
    Dead,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ListParameters {
    #[param(inline, required = false)]
    state: Queue,
    /// A page's `next` or `end`, or outside a cluster an item's id
    #[param(value_type = Option<String>)]
    after: Cursor,
    #[param(required = false, minimum = 1, default = 100)]
    limit: usize,
}

impl Parameters for ListParameters {
    fn parse(request: &HttpRequest, shards: &Shards) -> Result<Self> {
        let state =
            request.either("state", [("pending", Queue::Pending), ("dead", Queue::Dead)])?;
        Ok(Self {
            state: state.unwrap_or(Queue::Pending),
            after: page::after(request, shards)?,
            limit: page::limit(request)?,
        })
    }
}

/// Pending deliveries or dead letters, oldest first
#[utoipa::path(get, path = "/-/api/deliveries", operation_id = "listDeliveries",
    params(ListParameters),
    responses((status = 200, description = "A page of deliveries", body = Page<Delivery>)))]
pub async fn list(
    State(app): AppState,
    Params(parameters): Params<ListParameters>,
) -> ApiResult<Json<Page<Delivery>>> {
    let ListParameters { state, after, limit } = parameters;
    let query = |after| ListDeliveries { dead: state == Queue::Dead, after, limit };
    let page = app.shards.list(after, limit, Order::Oldest, query).await?;
    Ok(Json(Page::new(page, |delivery| Delivery::new(delivery, app.shards.source()))))
}

/// Try a delivery or a dead letter now
#[utoipa::path(post, path = "/-/api/deliveries/{id}/retry", operation_id = "retryDelivery",
    params(("id" = u64, Path)), responses((status = 204, description = "Done")))]
pub async fn retry(State(app): AppState, Segment(id): Segment<u64>) -> ApiResult<StatusCode> {
    match app.shards.ask(id, RunCommand(AdminCommand::Retry(vec![id]))).await? {
        0 => {
            Err(HttpError::not_found(format!("no delivery that can be retried has the id {id}; one that a rule has set aside needs that rule to be active, and to be able to read it"))
                .into())
        }
        _ => Ok(StatusCode::NO_CONTENT),
    }
}

/// Discard a delivery or a dead letter
#[utoipa::path(delete, path = "/-/api/deliveries/{id}", operation_id = "discardDelivery",
    params(("id" = u64, Path)), responses((status = 204, description = "Done")))]
pub async fn discard(State(app): AppState, Segment(id): Segment<u64>) -> ApiResult<StatusCode> {
    match app.shards.ask(id, RunCommand(AdminCommand::Discard(vec![id]))).await? {
        0 => Err(HttpError::not_found(format!("no delivery has the id {id}")).into()),
        _ => Ok(StatusCode::NO_CONTENT),
    }
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct DeadLetterParameters {
    /// Only the dead letters of this action
    action: Option<String>,
    /// Only count
    #[param(rename = "dry-run", required = false)]
    dry_run: bool,
    /// The `asOf` of a dry run. Deliveries that have become dead letters since are left alone.
    #[param(rename = "as-of", value_type = Option<String>)]
    as_of: Option<Cursor>,
}

impl Parameters for DeadLetterParameters {
    fn parse(request: &HttpRequest, shards: &Shards) -> Result<Self> {
        let as_of = request.one("as-of")?.map(|text| {
            shards
                .cursor(text)
                .ok_or_else(|| HttpError::bad_request("as-of must be the asOf of a dry run"))
        });
        Ok(Self {
            action: request.one("action")?.map(str::to_owned),
            dry_run: request.flag("dry-run")?,
            as_of: as_of.transpose()?,
        })
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeadLetterCount {
    count: usize,
    /// Only after a dry run
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    as_of: Option<String>,
}

/// Try all dead letters again
#[utoipa::path(post, path = "/-/api/deliveries/dead/retry", operation_id = "retryDeadLetters",
    params(DeadLetterParameters),
    responses((status = 200, description = "How many it concerned", body = DeadLetterCount)))]
pub async fn retry_dead(
    State(app): AppState,
    Params(parameters): Params<DeadLetterParameters>,
) -> ApiResult<Json<DeadLetterCount>> {
    resolve(&app, parameters, Resolution::Retry).await
}

/// Discard all dead letters
#[utoipa::path(delete, path = "/-/api/deliveries/dead", operation_id = "discardDeadLetters",
    params(DeadLetterParameters),
    responses((status = 200, description = "How many it concerned", body = DeadLetterCount)))]
pub async fn discard_dead(
    State(app): AppState,
    Params(parameters): Params<DeadLetterParameters>,
) -> ApiResult<Json<DeadLetterCount>> {
    resolve(&app, parameters, Resolution::Discard).await
}

async fn resolve(
    app: &App,
    DeadLetterParameters { action, dry_run, as_of }: DeadLetterParameters,
    resolution: Resolution,
) -> ApiResult<Json<DeadLetterCount>> {
    let command = |shard: usize| ResolveDeadLetters {
        action: action.as_deref().map(Into::into),
        as_of: as_of.as_ref().map(|cursor| cursor.0[shard]),
        resolution: if dry_run { Resolution::Count } else { resolution },
    };
    let by_shard = app.shards.ask_all(command).await?;
    let as_of = Cursor(by_shard.iter().map(|resolved| resolved.as_of).collect());
    Ok(Json(DeadLetterCount {
        count: by_shard.iter().map(|resolved| resolved.count).sum(),
        as_of: dry_run.then(|| as_of.to_string()),
    }))
}
