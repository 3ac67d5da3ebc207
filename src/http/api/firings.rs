//! Lists the latest firings, and streams them as they happen.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Extension, State};
use axum::response::{IntoResponse, Response};
use triplewire_sparql::term::Name;
use utoipa::IntoParams;

use super::extract::{ApiResult, AppState, Both, Parameters, Params};
use super::feed::{self, CHUNK_ITEMS};
use super::filter::{RuleFilter, SearchParameters};
use super::page::{self, Page};
use super::types::Firing;
use crate::history::{FiringFilter, FiringRecord, firing_id};
use crate::http::App;
use crate::http::accounts::Caller;
use crate::http::error::{HttpError, Result};
use crate::http::fanout::{Chunk, Feed};
use crate::http::request::HttpRequest;
use crate::http::shards::{Cursor, MergedPage, Order, Shards};
use crate::inspect::{GetLatestFirings, ListFirings};

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ListParameters {
    /// Only the firings of these rules. 404 for a name that no rule has, and that has never fired.
    #[param(value_type = Option<Vec<String>>)]
    rule: RuleFilter,
    /// Only the firings that this write completed
    commit: Option<u64>,
    #[param(inline, required = false)]
    order: Order,
    /// A page's `next` or `end`, or outside a cluster an item's id
    #[param(value_type = Option<String>)]
    after: Cursor,
    #[param(required = false, minimum = 1, default = 100)]
    limit: usize,
}

impl Parameters for ListParameters {
    fn parse(request: &HttpRequest, shards: &Shards) -> Result<Self> {
        let commit = request.one("commit")?.map(str::parse).transpose();
        Ok(Self {
            rule: RuleFilter::of(request),
            commit: commit
                .map_err(|_| HttpError::bad_request("commit must be a commit's number"))?,
            after: page::after(request, shards)?,
            limit: page::limit(request)?,
            order: page::order(request)?,
        })
    }
}

/// The latest firings
#[utoipa::path(get, path = "/-/api/firings", operation_id = "listFirings", params(ListParameters, SearchParameters),
    responses((status = 200, description = "A page of firings", body = Page<Firing>)))]
pub async fn list(
    State(app): AppState,
    Params(Both(parameters, search)): Params<Both<ListParameters, SearchParameters>>,
) -> ApiResult<Json<Page<Firing>>> {
    let ListParameters { rule, commit, order, after, limit } = parameters;
    let choice = FiringFilter {
        commit: commit.map(|number| (app.shards.front_id(), number)),
        search: search.into(),
        is_newest_first: order == Order::Newest,
        ..FiringFilter::default()
    };
    let rules = rule.check(&app).await?;
    let page = read_page(&app, choice, &rules, after, limit, None).await?;
    Ok(Json(Page::new(page, |record| Firing::new(&record, app.shards.source()))))
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct StreamParameters {
    /// Only the firings of these rules. 404 for a name that no rule has, and that has never fired.
    #[param(value_type = Option<Vec<String>>)]
    rule: RuleFilter,
    /// A page's `next` or `end`, or the id of one of the stream's events
    after: Option<String>,
}

impl Parameters for StreamParameters {
    fn parse(request: &HttpRequest, _: &Shards) -> Result<Self> {
        Ok(Self { rule: RuleFilter::of(request), after: feed::resume_id(request)? })
    }
}

/// Firings as they happen. 410 if some after the given id are no longer kept.
#[utoipa::path(get, path = "/-/stream", operation_id = "streamFirings",
    params(
        StreamParameters,
        ("Last-Event-ID" = Option<String>, Header, nullable = false, description = "In place of `after`"),
    ),
    responses((status = 200, description = "A CloudEvent in each message", content(("text/event-stream")))))]
pub async fn stream(
    State(app): AppState,
    Extension(caller): Extension<Caller>,
    Params(parameters): Params<StreamParameters>,
) -> ApiResult<Response> {
    let latest = app.shards.ask_all(|_| GetLatestFirings { count: 0 }).await?;
    let last = Cursor(latest.iter().map(|range| range.last).collect());
    let after = parameters.after.map(|id| cursor_in(&id, &app.shards, &last)).transpose()?;
    let rules: Arc<[Name]> = parameters.rule.check(&app).await?.into();
    let start = firing_id(app.shards.source(), after.as_ref().unwrap_or(&last));
    let first_id = after.is_none().then(|| start.clone());
    let events =
        feed::follow(app, &caller, Feed::Firings(rules), after.unwrap_or(last), first_id).await?;
    Ok(([("triplewire-after", start)], events).into_response())
}

/// The id of a stream's event holds a cursor. On a single server, it is also the firing's id.
fn cursor_in(id: &str, shards: &Shards, last: &Cursor) -> Result<Cursor> {
    let text = match id.rsplit_once('-') {
        Some((source, _)) if source != shards.source() => {
            return Err(feed::gone(format!("{id:?} is no id of this data directory")));
        }
        Some((_, text)) => text,
        None => id,
    };
    feed::check_cursor(text, shards.cursor(text), last)
}

/// `follower` is the id of one for which the partitions of a cluster must keep the later firings.
pub async fn read_chunk(
    app: &App,
    rules: &[Name],
    mut cursor: Cursor,
    follower: Option<u64>,
) -> Result<Chunk> {
    let latest = app.history.progress.borrow().retention.last_firing;
    let MergedPage { items, end, has_more, has_gap } =
        read_page(app, FiringFilter::default(), rules, cursor.clone(), CHUNK_ITEMS, follower)
            .await?;
    let source = app.shards.source();
    let mut text = String::new();
    for record in items {
        cursor.advance_to(record.event.number);
        let data = serde_json::to_string(&Firing::new(&record, source))?;
        feed::write_event(&mut text, firing_id(source, &cursor), &data);
    }
    Ok(Chunk { text: text.into(), end, has_more, has_gap, latest })
}

pub async fn read_page(
    app: &App,
    choice: FiringFilter,
    rules: &[Name],
    after: Cursor,
    limit: usize,
    follower: Option<u64>,
) -> Result<MergedPage<FiringRecord>> {
    let order = if choice.is_newest_first { Order::Newest } else { Order::Oldest };
    let query = |after| ListFirings {
        choice: FiringFilter { after, ..choice.clone() },
        rules: rules.to_vec(),
        limit,
        follower,
    };
    app.shards.list(after, limit, order, query).await
}
