//! One firing in detail: the quads and events that led to it, and what became of its deliveries.

use std::collections::BTreeSet;
use std::num::NonZeroU32;

use axum::Json;
use axum::extract::State;
use serde::Serialize;
use triplewire_engine::engine::Occasion;
use triplewire_engine::event;
use triplewire_sparql::term::Fields;
use utoipa::{IntoParams, ToSchema};

use super::extract::{ApiResult, AppState, Parameters, Params, Segment};
use super::page;
use super::types::{Cause, Firing, Row, Timestamp};
use crate::config::try_acquire;
use crate::history::{AttemptEntry, AttemptEvent, firing_id};
use crate::http::App;
use crate::http::error::{HttpError, Result};
use crate::http::request::HttpRequest;
use crate::http::shards::Shards;
use crate::inspect::{CheckFiringsKept, Evidence, GetEvidence, GetFiring, ListDeliveryLogs};
use crate::outbox;

#[derive(Serialize, ToSchema)]
pub struct Timeline {
    event: Firing,
    causes: Vec<TimelineCause>,
    #[schema(required)]
    change: Option<Change>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct TimelineCause {
    #[serde(flatten)]
    cause: Cause,
    /// Its fields with their types
    bindings: Row,
    /// The id of the firing that the cause was
    id: String,
    /// Whether that firing is still kept
    is_kept: bool,
    /// The stage that took it
    #[schema(required)]
    stage: Option<u32>,
    #[schema(required)]
    change: Option<Change>,
}

/// The commit behind a rule that watches the store, and those of its quads that fit the firing
#[derive(Serialize, ToSchema)]
struct Change {
    commit: u64,
    #[serde(flatten)]
    #[schema(inline)]
    quads: ChangedQuads,
}

#[derive(Serialize, ToSchema)]
#[serde(tag = "state", rename_all = "lowercase")]
enum ChangedQuads {
    Kept {
        origin: String,
        /// The authenticated name of the writer, or the empty string
        user: String,
        time: Timestamp,
        /// How many quads the commit changed in all
        size: usize,
        deleted: Vec<Row>,
        inserted: Vec<Row>,
    },
    Forgotten,
    Backfill,
}

impl From<Evidence> for ChangedQuads {
    fn from(evidence: Evidence) -> Self {
        match evidence {
            Evidence::Backfill => Self::Backfill,
            Evidence::Forgotten => Self::Forgotten,
            Evidence::Kept { origin, user, time, size, deleted, inserted } => Self::Kept {
                origin: origin.to_string(),
                user: user.to_string(),
                time: Timestamp(time),
                size,
                deleted: deleted.iter().map(Row::from).collect(),
                inserted: inserted.iter().map(Row::from).collect(),
            },
        }
    }
}

/// A firing, with the events and quads that led to it
#[utoipa::path(get, path = "/-/api/firings/{id}", operation_id = "getFiring",
    params(("id" = String, Path)),
    responses((status = 200, description = "A firing and what led to it", body = Timeline)))]
pub async fn get(State(app): AppState, Segment(id): Segment) -> ApiResult<Json<Timeline>> {
    let source = app.shards.source();
    let number = firing_number(&id, source)?;
    let _permit = try_acquire(&app.queries, "max-queries", "queries are running")?;
    let Some(record) = app.shards.ask(number, GetFiring(number)).await? else {
        let message = format!("no firing has the id {id}, or it is no longer kept (keep-firings)");
        return Err(HttpError::not_found(message).into());
    };
    let causes = &record.event.causes;
    let check = CheckFiringsKept(causes.iter().map(|cause| cause.number).collect());
    let kept_by_shard = app.shards.ask_all(|_| check.clone()).await?;
    let mut firings = Vec::from_iter(causes.iter().map(|cause| (cause.clone(), Vec::new())));
    let rows = record.event.quads.iter().flat_map(|rows| rows.inserted.iter().chain(&rows.deleted));
    firings.push(((&record.event).into(), rows.cloned().collect()));
    let mut changes = changes_behind(&app, &firings).await?;
    let change = changes.pop().flatten();
    let causes =
        causes.iter().zip(changes).enumerate().map(|(index, (cause, change))| TimelineCause {
            cause: Cause::from(cause),
            bindings: Row::from(&cause.fields),
            id: firing_id(source, cause.number),
            is_kept: kept_by_shard.iter().any(|kept| kept[index]),
            stage: cause.stage.map(NonZeroU32::get),
            change,
        });
    Ok(Json(Timeline { event: Firing::new(&record, source), causes: causes.collect(), change }))
}

/// The change behind each of these firings, if its rule watches a store.
async fn changes_behind(
    app: &App,
    firings: &[(event::Cause, Vec<Fields>)],
) -> Result<Vec<Option<Change>>> {
    let mut changes = Vec::from_iter(firings.iter().map(|_| None));
    for front in BTreeSet::from_iter(firings.iter().map(|(firing, _)| firing.front)) {
        let indexes = (0..firings.len()).filter(|index| firings[*index].0.front == front);
        let indexes = Vec::from_iter(indexes);
        let query = GetEvidence(indexes.iter().map(|index| firings[*index].clone()).collect());
        let found = match app.shards.ask_front(front, query).await {
            // The rest of the timeline can be shown while that front end is away.
            Err(_) if front != app.shards.front_id() => continue,
            found => found?,
        };
        for (index, evidence) in indexes.into_iter().zip(found) {
            if let Some((commit, evidence)) = firings[index].0.commit.zip(evidence) {
                changes[index] = Some(Change { commit: commit.get(), quads: evidence.into() });
            }
        }
    }
    Ok(changes)
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeliveryLogs {
    items: Vec<DeliveryLog>,
    #[schema(required)]
    next: Option<String>,
    /// False if lines may be past keep-attempts
    is_whole: bool,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct DeliveryLog {
    /// The delivery's id
    id: u64,
    action: String,
    rule: String,
    state: DeliveryState,
    #[schema(required)]
    next_attempt: Option<Timestamp>,
    /// Whether it waits for the end of its action's ev:delay
    delayed: bool,
    log: Vec<LogLine>,
    /// The stage whose action it is
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    stage: Option<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    timed_out: bool,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum DeliveryState {
    Pending,
    Dead,
    Done,
    Split,
    Discarded,
}

#[derive(Serialize, ToSchema)]
struct LogLine {
    time: Timestamp,
    #[serde(flatten)]
    #[schema(inline)]
    event: LogEvent,
}

#[derive(Serialize, ToSchema)]
#[serde(tag = "what", rename_all = "lowercase")]
enum LogEvent {
    Queued,
    Succeeded {
        millis: u64,
        answer: String,
    },
    Failed {
        millis: u64,
        answer: String,
    },
    Split {
        /// How many deliveries `ev:forEach` split it into
        rows: usize,
    },
    Retried,
    Discarded,
}

impl From<outbox::DeliveryLog> for DeliveryLog {
    fn from(outbox::DeliveryLog { entries, left }: outbox::DeliveryLog) -> Self {
        let events = || entries.iter().map(|entry| &entry.what);
        let state = match &left {
            Some(delivery) if delivery.is_dead() => DeliveryState::Dead,
            Some(_) => DeliveryState::Pending,
            None if events().any(|event| matches!(event, AttemptEvent::Discarded)) => {
                DeliveryState::Discarded
            }
            None if events().any(|event| matches!(event, AttemptEvent::Split { .. })) => {
                DeliveryState::Split
            }
            None => DeliveryState::Done,
        };
        let AttemptEntry { delivery, action, rule, occasion, .. } = &entries[0];
        Self {
            id: *delivery,
            action: action.to_string(),
            rule: rule.to_string(),
            state,
            delayed: left.as_ref().is_some_and(outbox::Delivery::is_delayed),
            next_attempt: left.and_then(|delivery| delivery.next_attempt()).map(Timestamp),
            log: entries.iter().map(LogLine::from).collect(),
            stage: match *occasion {
                Occasion::Fired => None,
                Occasion::Completed(stage) | Occasion::TimedOut(stage) => Some(stage),
            },
            timed_out: matches!(occasion, Occasion::TimedOut(_)),
        }
    }
}

impl From<&AttemptEntry> for LogLine {
    fn from(entry: &AttemptEntry) -> Self {
        let event = match entry.what.clone() {
            AttemptEvent::Queued => LogEvent::Queued,
            AttemptEvent::Tried { millis, succeeded: true, answer } => {
                LogEvent::Succeeded { millis, answer }
            }
            AttemptEvent::Tried { millis, succeeded: false, answer } => {
                LogEvent::Failed { millis, answer }
            }
            AttemptEvent::Split { rows } => LogEvent::Split { rows },
            AttemptEvent::Retried => LogEvent::Retried,
            AttemptEvent::Discarded => LogEvent::Discarded,
        };
        Self { time: Timestamp(entry.time), event }
    }
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct LogParameters {
    /// A page's `next`, or a delivery's id
    #[param(value_type = Option<String>)]
    after: u64,
    #[param(required = false, minimum = 1, default = 100)]
    limit: usize,
}

impl Parameters for LogParameters {
    fn parse(request: &HttpRequest, _: &Shards) -> Result<Self> {
        let limit = page::limit(request)?;
        let after = request.one("after")?.map_or(Ok(0), str::parse);
        let after = after.map_err(|_| HttpError::bad_request("after must be a page's next"))?;
        Ok(Self { after, limit })
    }
}

/// Each attempt at a firing's actions, and at those of the stages of the instances that it started
#[utoipa::path(get, path = "/-/api/firings/{id}/deliveries", operation_id = "listFiringDeliveries",
    params(("id" = String, Path), LogParameters),
    responses((status = 200, description = "A page of deliveries, each with its log", body = DeliveryLogs)))]
pub async fn deliveries(
    State(app): AppState,
    Segment(id): Segment,
    Params(parameters): Params<LogParameters>,
) -> ApiResult<Json<DeliveryLogs>> {
    let LogParameters { after, limit } = parameters;
    let firing = firing_number(&id, app.shards.source())?;
    let page = app.shards.ask(firing, ListDeliveryLogs { firing, after, limit }).await?;
    Ok(Json(DeliveryLogs {
        items: page.items.into_iter().map(DeliveryLog::from).collect(),
        next: page.next.map(|id| id.to_string()),
        is_whole: !page.has_gap,
    }))
}

/// The number in a firing's id. The id of a run for a row, or after another action, stands for its
/// firing.
fn firing_number(id: &str, source: &str) -> Result<u64> {
    let rest = id.strip_prefix(source).and_then(|rest| rest.strip_prefix('-'));
    let number = rest.and_then(|rest| rest.split('_').next()?.parse().ok());
    number.ok_or_else(|| HttpError::not_found(format!("{id:?} is no id of this data directory")))
}
