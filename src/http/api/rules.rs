//! Shows the state of the rules, switches them on and off, and starts backfills.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use http::StatusCode;
use indexmap::IndexMap;
use serde::Serialize;
use triplewire_engine::rules::{self as model, Problem, RuleSet};
use triplewire_sparql::term::{Name, Time};
use utoipa::{IntoParams, ToSchema};

use super::extract::{ApiRequest, ApiResult, AppState, Parameters, Segment};
use super::filter::no_such_rule;
use super::outline::{Outline, RuleKind};
use super::types::{Fields, Row, Timestamp};
use crate::http::App;
use crate::http::error::{HttpError, Result};
use crate::http::graphs::{WriteHeaders, write_headers};
use crate::http::request::HttpRequest;
use crate::http::shards::Shards;
use crate::pipeline::{Origin, RuleCounts, WriteRequest};
use crate::rulebook::switch_warnings;
use crate::store::Request;
use crate::store::upstream::Credentials;
use crate::trigger::Triggers;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Rules {
    items: Vec<Rule>,
    /// False while the counts lack a partition of the cluster
    is_whole: bool,
    warnings: Vec<String>,
    /// Why the last reload of the rule files failed
    #[schema(required)]
    reload_error: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Rule {
    name: String,
    /// The rule's IRI
    #[serde(rename = "type")]
    iri: String,
    kind: RuleKind,
    active: bool,
    /// Whether `active` overrides the rule's ev:isActive
    switched: bool,
    /// The active rules that miss its events, directly or through others, because it is switched off
    affects: Vec<String>,
    /// The rules that are switched off, and whose events it misses. An absence of those always holds.
    awaits_inactive: Vec<String>,
    /// Firings since the server started
    firings: u64,
    /// Attempts at the rule's actions that succeeded, since the server started
    delivered: u64,
    /// Attempts that failed
    failed: u64,
    /// Events that wait for a condition
    held_events: usize,
    /// Events that a stream's windows stand for
    window_events: usize,
    /// Firings that ev:gather holds back
    gathered_firings: usize,
    #[schema(required)]
    clock: Option<RuleClock>,
    #[schema(required)]
    last_error: Option<DatedError>,
    #[schema(required)]
    last_delivery_error: Option<DatedError>,
    open_instances: usize,
    /// Those of them that an earlier version of the rule has started, and that finish under it
    outdated_instances: usize,
    instances_by_stage: Vec<usize>,
    /// Counts by reason
    misses: IndexMap<String, u64>,
}

/// With ev:timeFrom, the clock of the key that is furthest ahead, and how many events wait for their keys
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct RuleClock {
    time: Timestamp,
    events_ahead: usize,
}

#[derive(Serialize, ToSchema)]
struct DatedError {
    time: Timestamp,
    error: String,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RuleDetail {
    #[serde(flatten)]
    rule: Rule,
    /// The active rules that await its events, directly or through others
    awaited_by: Vec<String>,
    /// The latest misses for each reason, oldest first
    samples: Vec<Miss>,
    outline: Outline,
}

/// An event that did not make a rule fire
#[derive(Serialize, ToSchema)]
struct Miss {
    time: Timestamp,
    reason: String,
    explanation: String,
    fields: Fields,
    /// The fields with their types
    bindings: Row,
}

/// See [`RuleSet::affected_by_inactive`].
type Affected<'r> = BTreeMap<&'r Name, BTreeSet<&'r Name>>;

impl Rule {
    fn new(
        rule: &model::Rule,
        rules: &RuleSet,
        affected: &Affected<'_>,
        counts: &RuleCounts,
    ) -> Self {
        let stats = &counts.stats;
        let dated = |(time, error): &(Time, String)| DatedError {
            time: Timestamp(*time),
            error: error.clone(),
        };
        let clock = |(time, events_ahead)| RuleClock { time: Timestamp(time), events_ahead };
        let misses =
            stats.misses.iter().map(|(why, missed)| (why.name().to_string(), missed.count));
        Self {
            name: rule.name.to_string(),
            iri: rule.iri.to_string(),
            kind: RuleKind::from(&rule.kind),
            active: rule.active,
            switched: rules.switched.contains_key(&rule.name),
            affects: affected
                .get(&rule.name)
                .into_iter()
                .flatten()
                .map(ToString::to_string)
                .collect(),
            awaits_inactive: (affected.iter().filter(|(_, others)| others.contains(&rule.name)))
                .map(|(inactive, _)| inactive.to_string())
                .collect(),
            firings: stats.firings,
            delivered: stats.delivered,
            failed: stats.failed,
            held_events: counts.held,
            window_events: counts.windowed,
            gathered_firings: counts.gathered,
            outdated_instances: counts.outdated,
            clock: counts.clock.map(clock),
            last_error: stats.error.as_ref().map(dated),
            last_delivery_error: stats.delivery_error.as_ref().map(dated),
            open_instances: counts.open_instances(),
            instances_by_stage: counts.stages.clone(),
            misses: misses.collect(),
        }
    }
}

impl RuleDetail {
    async fn read(app: &App, name: &str) -> Result<Self> {
        let mut survey = app.shards.rule_counts(Some(name.into())).await?;
        let counts = survey.value.remove(name).unwrap_or_default();
        let samples = counts.stats.samples().map(|(time, why, fields)| Miss {
            time: Timestamp(time),
            reason: why.name().to_string(),
            explanation: why.explanation().into(),
            fields: Fields::from(fields),
            bindings: Row::from(fields),
        });
        let mut samples = Vec::from_iter(samples);
        samples.sort_by_key(|sample| sample.time.0);
        let rules = app.rulebook.rules();
        let rule = find(&rules, name)?;
        let outline = Outline::new(rule, &rules);
        let awaiting = rules.awaiting([&rule.name]).into_values().flatten();
        Ok(Self {
            rule: Rule::new(rule, &rules, &rules.affected_by_inactive(), &counts),
            awaited_by: awaiting.map(ToString::to_string).collect(),
            samples,
            outline,
        })
    }
}

/// The state of every rule
#[utoipa::path(get, path = "/-/api/rules", operation_id = "listRules",
    responses((status = 200, description = "All rules", body = Rules)))]
pub async fn list(State(app): AppState) -> ApiResult<Json<Rules>> {
    let rules = app.rulebook.rules();
    let mut survey = app.shards.rule_counts(None).await?;
    let affected = rules.affected_by_inactive();
    let items = rules.rules.iter().map(|rule| {
        let counts = survey.value.remove(&rule.name).unwrap_or_default();
        Rule::new(rule, &rules, &affected, &counts)
    });
    Ok(Json(Rules {
        items: items.collect(),
        is_whole: survey.is_whole,
        warnings: rules
            .warnings
            .iter()
            .map(Problem::summary)
            .chain(switch_warnings(&rules))
            .collect(),
        reload_error: app.rulebook.reload_error.borrow().clone(),
    }))
}

/// The state of a rule, with its outline and samples of why it did not fire
#[utoipa::path(get, path = "/-/api/rules/{name}", operation_id = "getRule",
    params(("name" = String, Path)),
    responses((status = 200, description = "The rule", body = RuleDetail)))]
pub async fn get(State(app): AppState, Segment(name): Segment) -> ApiResult<Json<RuleDetail>> {
    Ok(Json(RuleDetail::read(&app, &name).await?))
}

/// Switch a rule on
#[utoipa::path(post, path = "/-/api/rules/{name}/activate", operation_id = "activateRule",
    params(("name" = String, Path)),
    responses((status = 200, description = "The rule", body = RuleDetail)))]
pub async fn activate(
    State(app): AppState,
    Segment(name): Segment,
) -> ApiResult<(WriteHeaders, Json<RuleDetail>)> {
    set_active(app, &name, true).await
}

/// Switch a rule off, and drop its open instances
#[utoipa::path(post, path = "/-/api/rules/{name}/deactivate", operation_id = "deactivateRule",
    params(("name" = String, Path)),
    responses((status = 200, description = "The rule", body = RuleDetail)))]
pub async fn deactivate(
    State(app): AppState,
    Segment(name): Segment,
) -> ApiResult<(WriteHeaders, Json<RuleDetail>)> {
    set_active(app, &name, false).await
}

async fn set_active(
    app: Arc<App>,
    name: &str,
    active: bool,
) -> ApiResult<(WriteHeaders, Json<RuleDetail>)> {
    let rule: Name = find(&app.rulebook.rules(), name)?.name.clone();
    let (applied, _) = app.prepare(move |app| Ok(app.rulebook.switch(&rule, active)?)).await?;
    Ok((write_headers(&applied), Json(RuleDetail::read(&app, name).await?)))
}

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
}

/// Fire an Insert, Change, Appear or Violation rule for what the store holds
#[utoipa::path(post, path = "/-/api/rules/{name}/backfill", operation_id = "backfillRule",
    params(("name" = String, Path), BackfillParameters),
    responses((status = 200, description = "How many it concerned", body = Backfill)))]
pub async fn backfill(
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
        by: Origin::Backfill { rule: name.into(), is_dry: dry_run },
        user: request.caller.user(),
    };
    let permit = app.data.commits.reserve()?;
    let applied = app.data.write(write, Credentials::Own, &[], Some(permit)).await?;
    Ok((write_headers(&applied), Json(Backfill { count: applied.count, dry_run })))
}

fn find<'r>(rules: &'r RuleSet, name: &str) -> Result<&'r model::Rule> {
    rules.get(name).ok_or_else(|| no_such_rule(name, rules))
}
