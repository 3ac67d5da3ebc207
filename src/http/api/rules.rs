//! Shows the state of the rules, and switches them on and off.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use indexmap::IndexMap;
use serde::Serialize;
use tokio::time::{Instant, timeout_at};
use triplewire_engine::engine::OpenInstance;
use triplewire_engine::explanation::{explain, searches_for};
use triplewire_engine::rules::{self as model, Kind, Problem, RuleSet};
use triplewire_engine::search::Search;
use triplewire_engine::statistics::Sample;
use triplewire_sparql::term::{Name, Time};
use utoipa::ToSchema;

use super::extract::{ApiResult, AppState, Segment};
use super::filter::no_such_rule;
use super::outline::{Outline, RuleKind};
use super::types::{Fields, Row, Timestamp};
use crate::config::{EXPLANATION_TIME, SHOWN_ITEMS};
use crate::http::App;
use crate::http::error::Result;
use crate::http::graphs::{WriteHeaders, write_headers};
use crate::inspect::{InstanceFilter, ListInstances};
use crate::pipeline::RuleCounts;
use crate::rulebook::switch_warnings;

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
    /// All of them, also across restarts
    firings: u64,
    /// Attempts at the rule's actions that succeeded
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
    /// Null once its cause is gone
    #[schema(required)]
    last_error: Option<DatedError>,
    /// Null unless the rule has deliveries that wait for a retry, or dead letters
    #[schema(required)]
    last_delivery_error: Option<DatedError>,
    /// Deliveries that have failed, and wait for a retry
    retrying: u64,
    /// Among them are the events that the rule has set aside
    dead_letters: u64,
    /// The graph that a view keeps
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    into: Option<String>,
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
            retrying: counts.failures.retrying,
            dead_letters: counts.failures.dead,
            into: if let Kind::View(view) = &rule.kind { Some(view.graph.text()) } else { None },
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
        let rules = app.rulebook.rules();
        let rule = find(&rules, name)?;
        let end = Instant::now() + EXPLANATION_TIME;
        let mut samples = Vec::new();
        for (why, sample @ Sample(time, fields, _)) in counts.stats.samples() {
            let searches = searches_for(rule, why, sample).into_iter();
            let mut open = Vec::new();
            for search in searches.filter(|_| survey.is_whole && counts.open_instances() > 0) {
                open.extend(find_instances(app, rule, search, end).await);
            }
            samples.push(Miss {
                time: Timestamp(*time),
                reason: why.name().to_string(),
                explanation: explain(rule, why, sample, &open),
                fields: Fields::from(fields),
                bindings: Row::from(fields),
            });
        }
        samples.sort_by_key(|sample| sample.time.0);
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

/// The first of a rule's instances that a search finds. A rule's state is shown without them if they take long.
async fn find_instances(
    app: &App,
    rule: &model::Rule,
    search: Search,
    end: Instant,
) -> Vec<OpenInstance> {
    let filter = InstanceFilter { rules: vec![rule.name.clone()], search };
    let query = |_| ListInstances { filter: filter.clone(), after: 0, limit: SHOWN_ITEMS };
    let pages = timeout_at(end, app.shards.ask_all(query)).await.ok().and_then(Result::ok);
    pages.into_iter().flatten().flat_map(|page| page.items).collect()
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

pub fn find<'r>(rules: &'r RuleSet, name: &str) -> Result<&'r model::Rule> {
    rules.get(name).ok_or_else(|| no_such_rule(name, rules))
}
