//! Fires a rule for what the store holds, or says how often that would fire it.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Instant;

use axum::Json;
use axum::extract::State;
use http::StatusCode;
use serde::Serialize;
use tokio::runtime::Handle;
use tokio::task::spawn_blocking;
use triplewire_engine::event::Event;
use triplewire_engine::rules::{Condition, ConditionSource, RuleSet, StoredRules};
use triplewire_sparql::term::Fields;
use utoipa::{IntoParams, ToSchema};

use super::extract::{ApiRequest, ApiResult, AppState, Parameters, Segment};
use super::rules::find;
use crate::action::DatasetClient;
use crate::dispatch::LocalDataset;
use crate::http::App;
use crate::http::error::{HttpError, Result};
use crate::http::graphs::{WriteHeaders, write_headers};
use crate::http::request::HttpRequest;
use crate::http::shards::Shards;
use crate::pipeline::{Origin, WriteRequest};
use crate::replay::Replay;
use crate::store::Request;
use crate::store::upstream::Credentials;
use crate::trigger::Triggers;

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct BackfillParameters {
    /// Only count
    #[param(rename = "dry-run", required = false)]
    dry_run: bool,
}

impl Parameters for BackfillParameters {
    fn parse(request: &HttpRequest, _: &Shards) -> Result<Self> {
        Ok(Self { dry_run: request.flag("dry-run")? })
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Backfill {
    /// The number of events, before conditions and limits on firing
    count: usize,
    dry_run: bool,
    /// Only after a dry run
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    firings: Option<Estimate>,
}

/// How many of the events pass the rule's conditions
#[derive(Serialize, ToSchema)]
struct Estimate {
    count: usize,
    /// False if fewer may fire, because of a condition that could not be tried or a limit on firing
    exact: bool,
}

/// Fire an Insert, Change, Appear or Violation rule for what the store holds
#[utoipa::path(post, path = "/-/api/rules/{name}/backfill", operation_id = "backfillRule",
    params(("name" = String, Path), BackfillParameters),
    responses((status = 200, description = "How many it concerned", body = Backfill)))]
pub async fn post(
    State(app): AppState,
    Segment(name): Segment,
    ApiRequest(request): ApiRequest,
) -> ApiResult<(WriteHeaders, Json<Backfill>)> {
    let BackfillParameters { dry_run } = BackfillParameters::read(&request, &app.shards)?;
    if !find(&app.rulebook.rules(), &name)?.can_backfill() {
        let message = Triggers::cannot_backfill(&name);
        return Err(HttpError::new(StatusCode::CONFLICT, message).into());
    }
    let write = WriteRequest {
        request: Request { operations: Vec::new(), origin: request.origin()? },
        by: Origin::Backfill { rule: name.as_str().into(), is_dry: dry_run },
        user: request.caller.user(),
    };
    let permit = app.data.commits.reserve()?;
    let applied = app.data.write(write, Credentials::Own, &[], Some(permit)).await?;
    let (headers, count) = (write_headers(&applied), applied.count);
    let firings = match dry_run {
        true => Some(spawn_blocking(move || estimate(&app, &name, applied.tried)).await??),
        false => None,
    };
    Ok((headers, Json(Backfill { count, dry_run, firings })))
}

/// Puts the events through the rule's conditions, in an engine of their own. It blocks, for up to `query-timeout`.
fn estimate(app: &App, name: &str, events: Vec<Event>) -> Result<Estimate> {
    let running = app.rulebook.rules();
    let rule = find(&running, name)?;
    let conditions = &rule.completion.conditions;
    let local = conditions.iter().take_while(|condition| is_local(condition)).count();
    let limits = &rule.rate_limits;
    let is_limited = limits.throttle.is_some()
        || limits.gather.is_some()
        || limits.recurrences.is_some()
        || limits.start.is_some();
    let mut exact = local == conditions.len() && !is_limited;
    if local == 0 {
        return Ok(Estimate { count: events.len(), exact });
    }
    let rules = alone(&running, name, local)?;
    let dataset = LocalDataset::new(app.data.clone(), app.allowed_hosts.clone(), &app.limits)
        .map_err(HttpError::internal)?;
    let has_failed = Cell::new(false);
    let rows = |query, _| {
        Handle::current().block_on(dataset.rows(query)).or_else(|_| {
            has_failed.set(true);
            Ok(vec![Fields::default()])
        })
    };
    let mut count = 0;
    let mut listener = |_: &Event| {
        count += 1;
        Ok(())
    };
    let start = events.first().map(|event| event.time).unwrap_or_default();
    let mut replay = Replay::new(rules.into(), start, &rows, &mut listener);
    let end = Instant::now() + app.limits.query_timeout;
    let mut untried = events.into_iter();
    while Instant::now() < end
        && let Some(event) = untried.next()
    {
        replay.fire(event, "the store").map_err(HttpError::internal)?;
    }
    drop(replay);
    exact &= untried.len() == 0 && !has_failed.get();
    Ok(Estimate { count: count + untried.len(), exact })
}

/// Whether a condition can be judged without a call to another server.
fn is_local(condition: &Condition) -> bool {
    let source = condition.query.as_ref().map(|query| &query.source);
    matches!(source, None | Some(ConditionSource::Query(_, None)))
}

/// The rules with only this one active, which has only its first conditions and no limits on firing.
fn alone(running: &RuleSet, name: &str, conditions: usize) -> Result<RuleSet> {
    let mut rules = StoredRules::from(running).load(running.kinds).map_err(HttpError::internal)?;
    for rule in &mut rules.rules {
        let rule = Arc::get_mut(rule).expect("the rules were loaded for this estimate");
        rule.active = rule.name == name;
        rule.completion.conditions.truncate(conditions);
        rule.rate_limits = Default::default();
    }
    Ok(rules)
}
