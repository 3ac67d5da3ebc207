//! Lists, retries and discards pending deliveries and dead letters.

use axum::Json;
use axum::extract::State;
use http::StatusCode;
use serde::Serialize;
use utoipa::{IntoParams, ToSchema};

use super::bulk::{BulkCount, BulkParameters};
use super::extract::{ApiResult, AppState, Both, Parameters, Params, Segment};
use super::filter::{RuleFilter, SearchParameters};
use super::page::{self, Page};
use super::types::{Firing, Timestamp};
use crate::history::firing_id;
use crate::http::App;
use crate::http::error::{HttpError, Result};
use crate::http::request::HttpRequest;
use crate::http::shards::{Cursor, Order, Shards};
use crate::inspect::{ListDeliveries, Resolution, ResolveDeliveries, RunCommand};
use crate::log::AdminCommand;
use crate::outbox::{DeliveryFilter, ListedDelivery};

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

/// The parameters that choose deliveries, beside those of a search.
#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FilterParameters {
    /// The default for a list is `pending`. Elsewhere it must agree with the path.
    #[param(inline)]
    state: Option<Queue>,
    /// Only the deliveries of these rules, and the events that they have set aside
    #[param(value_type = Option<Vec<String>>)]
    rule: RuleFilter,
    /// Only the deliveries of the action with this id
    action: Option<String>,
    /// Only the events that a rule has set aside, such as late ones
    #[param(rename = "set-aside", required = false)]
    set_aside: bool,
}

impl Parameters for FilterParameters {
    fn parse(request: &HttpRequest, _: &Shards) -> Result<Self> {
        Ok(Self {
            state: request.either("state", [("pending", Queue::Pending), ("dead", Queue::Dead)])?,
            rule: RuleFilter::of(request),
            action: request.one("action")?.map(str::to_owned),
            set_aside: request.flag("set-aside")?,
        })
    }
}

/// All parameters that choose deliveries, and those of one operation.
type Filtered<P> = Params<Both<Both<FilterParameters, SearchParameters>, P>>;

impl FilterParameters {
    async fn into_filter(
        self,
        app: &App,
        queue: Queue,
        search: SearchParameters,
    ) -> Result<DeliveryFilter> {
        if self.state.is_some_and(|state| state != queue) {
            return Err(HttpError::bad_request("state does not agree with the path"));
        }
        Ok(DeliveryFilter {
            dead: queue == Queue::Dead,
            rules: self.rule.check(app).await?,
            action: self.action.map(Into::into),
            set_aside: self.set_aside,
            search: search.into(),
        })
    }
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ListParameters {
    /// A page's `next` or `end`, or outside a cluster an item's id
    #[param(value_type = Option<String>)]
    after: Cursor,
    #[param(required = false, minimum = 1, default = 100)]
    limit: usize,
}

impl Parameters for ListParameters {
    fn parse(request: &HttpRequest, shards: &Shards) -> Result<Self> {
        Ok(Self { after: page::after(request, shards)?, limit: page::limit(request)? })
    }
}

/// Pending deliveries or dead letters, oldest first
#[utoipa::path(get, path = "/-/api/deliveries", operation_id = "listDeliveries",
    params(FilterParameters, SearchParameters, ListParameters),
    responses((status = 200, description = "A page of deliveries", body = Page<Delivery>)))]
pub async fn list(
    State(app): AppState,
    Params(Both(Both(filter, search), ListParameters { after, limit })): Filtered<ListParameters>,
) -> ApiResult<Json<Page<Delivery>>> {
    let queue = filter.state.unwrap_or(Queue::Pending);
    let filter = filter.into_filter(&app, queue, search).await?;
    let query = |after| ListDeliveries { filter: filter.clone(), after, limit };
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

/// Try the dead letters that pass a filter again
#[utoipa::path(post, path = "/-/api/deliveries/dead/retry", operation_id = "retryDeadLetters",
    params(FilterParameters, SearchParameters, BulkParameters),
    responses((status = 200, description = "How many it concerned", body = BulkCount)))]
pub async fn retry_dead(
    State(app): AppState,
    request: Filtered<BulkParameters>,
) -> ApiResult<Json<BulkCount>> {
    resolve(&app, request, Queue::Dead, Resolution::Retry).await
}

/// Discard the dead letters that pass a filter
#[utoipa::path(delete, path = "/-/api/deliveries/dead", operation_id = "discardDeadLetters",
    params(FilterParameters, SearchParameters, BulkParameters),
    responses((status = 200, description = "How many it concerned", body = BulkCount)))]
pub async fn discard_dead(
    State(app): AppState,
    request: Filtered<BulkParameters>,
) -> ApiResult<Json<BulkCount>> {
    resolve(&app, request, Queue::Dead, Resolution::Discard).await
}

/// Make the pending deliveries that pass a filter due now, apart from delayed ones
#[utoipa::path(post, path = "/-/api/deliveries/pending/retry", operation_id = "retryPendingDeliveries",
    params(FilterParameters, SearchParameters, BulkParameters),
    responses((status = 200, description = "How many it concerned", body = BulkCount)))]
pub async fn retry_pending(
    State(app): AppState,
    request: Filtered<BulkParameters>,
) -> ApiResult<Json<BulkCount>> {
    resolve(&app, request, Queue::Pending, Resolution::Retry).await
}

/// Discard the pending deliveries that pass a filter
#[utoipa::path(delete, path = "/-/api/deliveries/pending", operation_id = "discardPendingDeliveries",
    params(FilterParameters, SearchParameters, BulkParameters),
    responses((status = 200, description = "How many it concerned", body = BulkCount)))]
pub async fn discard_pending(
    State(app): AppState,
    request: Filtered<BulkParameters>,
) -> ApiResult<Json<BulkCount>> {
    resolve(&app, request, Queue::Pending, Resolution::Discard).await
}

async fn resolve(
    app: &App,
    Params(Both(Both(filter, search), bulk)): Filtered<BulkParameters>,
    queue: Queue,
    resolution: Resolution,
) -> ApiResult<Json<BulkCount>> {
    let filter = filter.into_filter(app, queue, search).await?;
    let command = |shard| ResolveDeliveries {
        filter: filter.clone(),
        as_of: bulk.as_of(shard),
        resolution,
        is_dry: bulk.dry_run,
    };
    Ok(Json(bulk.count(&app.shards.ask_all(command).await?)))
}
