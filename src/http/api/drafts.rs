//! Checks a draft of a rule document, and tries it on a sample or on the history. None of these changes anything.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use http::StatusCode;
use oxrdf::NamedNode;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use triplewire_engine::rules::{Problems, RuleDocument, RuleSet, Switches};
use utoipa::ToSchema;

use super::documents::{DEFAULT_GRAPH, base_named};
use super::extract::{ApiResult, AppState, JsonBody};
use super::replay::{self, Replayed};
use super::types::{Fields, Row, Timestamp};
use crate::action::KINDS;
use crate::http::App;
use crate::http::error::{HttpError, Result};
use crate::http::stream::stream_json;
use crate::inspect::CountLosses;
use crate::rule_tests::trial;
use crate::rulebook::with_draft;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Draft {
    /// The graph that it would replace: an IRI, or `default`
    graph: String,
    turtle: String,
    /// For a trial: a rule test's data, steps, replies, fails and endpoints
    #[schema(value_type = Option<Object>)]
    sample: Option<Value>,
}

/// What is wrong with a draft, and what a trial of it did
#[derive(Serialize, ToSchema)]
struct Verdict {
    valid: bool,
    /// What the problems call the draft
    document: String,
    problems: Vec<RuleProblem>,
    /// Those of the draft's rules, and of the rules that they await, that are switched off
    inactive: Vec<String>,
    /// The names of the draft's rules
    rules: Vec<String>,
    /// The rules that saving the draft would remove
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    removes: Option<Vec<String>>,
    /// How many open instances and waiting events each rule would lose by that
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    drops: Option<BTreeMap<String, usize>>,
    /// The hosts that an administrator must allow before the draft can be saved
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    hosts: BTreeSet<String>,
    /// What each step of a trial did
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<TrialStep>>, nullable = false)]
    steps: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    replayed: Option<Replayed>,
}

/// An error or a warning, and where in a document it is
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct RuleProblem {
    #[schema(inline)]
    severity: Severity,
    message: String,
    help: String,
    #[schema(required)]
    rule: Option<String>,
    document: String,
    #[schema(minimum = 1)]
    line: usize,
    /// In characters
    #[schema(minimum = 1)]
    column: usize,
    end_column: usize,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Severity {
    Error,
    Warning,
}

/// What one step did
#[derive(ToSchema)]
#[allow(dead_code, reason = "it describes what `trial` writes")]
struct TrialStep {
    fired: Excerpt<TrialEvent>,
    calls: Excerpt<TrialEvent>,
    failures: Excerpt<String>,
    misses: Excerpt<TrialMiss>,
    open: Excerpt<TrialInstance>,
    time: Timestamp,
    #[schema(required)]
    error: Option<String>,
}

/// The first `items` of a list, and how many `more` it has
#[derive(ToSchema)]
#[allow(dead_code, reason = "it describes what `trial` writes")]
struct Excerpt<T> {
    items: Vec<T>,
    more: u64,
}

#[derive(ToSchema)]
#[allow(dead_code, reason = "it describes what `trial` writes")]
struct TrialEvent {
    name: String,
    time: Timestamp,
    fields: Fields,
    bindings: Row,
}

#[derive(ToSchema)]
#[allow(dead_code, reason = "it describes what `trial` writes")]
struct TrialMiss {
    name: String,
    explanation: String,
    fields: Fields,
    bindings: Row,
}

#[derive(ToSchema)]
#[allow(dead_code, reason = "it describes what `trial` writes")]
struct TrialInstance {
    name: String,
    stage: usize,
    #[schema(required)]
    deadline: Option<Timestamp>,
    fields: Fields,
    bindings: Row,
}

/// What a PUT of this Turtle would be refused or warned for. Nothing changes.
#[utoipa::path(post, path = "/-/api/drafts/check", operation_id = "checkDraft", request_body = Draft,
    responses((status = 200, description = "What is wrong with the draft", body = Verdict)))]
pub async fn check(State(app): AppState, JsonBody(draft): JsonBody<Draft>) -> ApiResult<Response> {
    let response = stream_json(app, move |app, _| {
        let old = app.rulebook.rules();
        let (sources, draft) = draft.into_sources(app)?;
        let loaded = app.rulebook.policy.load(sources.clone(), old.switched.clone(), &old);
        let mut verdict = Verdict::new(&loaded, &draft)?;
        if let Ok(new) = loaded {
            let removed = old.rules.iter().filter(|rule| new.get(&rule.name).is_none());
            verdict.removes = Some(removed.map(|rule| rule.name.to_string()).collect());
            verdict.drops = Some(count_losses(app, new)?);
        } else if !app.allowed_hosts.is_fixed {
            verdict.hosts = app.rulebook.policy.missing_hosts(sources, &draft);
        }
        Ok(verdict)
    });
    Ok(response.await?)
}

/// Run a draft on a sample, with an empty store and a virtual clock. Nothing changes.
#[utoipa::path(post, path = "/-/api/drafts/try", operation_id = "tryDraft", request_body = Draft,
    responses((status = 200, description = "What is wrong with the draft, and what the trial did", body = Verdict)))]
pub async fn try_out(
    State(app): AppState,
    JsonBody(mut draft): JsonBody<Draft>,
) -> ApiResult<Response> {
    let sample =
        draft.sample.take().ok_or_else(|| HttpError::bad_request("the body has no sample"))?;
    let response = stream_json(app, move |app, cancel| {
        let (sources, draft) = draft.into_sources(app)?;
        let loaded = load_for_trial(app, sources, app.rulebook.rules().switched.clone());
        let verdict = Verdict::new(&loaded, &draft)?;
        let steps = match loaded {
            Ok(rules) => trial(rules, &draft, sample, &app.limits, cancel)
                .map_err(|cause| HttpError::new(StatusCode::UNPROCESSABLE_ENTITY, cause))?,
            Err(_) => Value::Array(Vec::new()),
        };
        Ok(Verdict { steps: Some(steps), ..verdict })
    });
    Ok(response.await?)
}

/// Run a draft's complex events and streams on the kept firings of the rules that they await. No action runs.
#[utoipa::path(post, path = "/-/api/drafts/replay", operation_id = "replayDraft", request_body = Draft,
    responses((status = 200, description = "What is wrong with the draft, and what it would have fired", body = Verdict)))]
pub async fn replay(State(app): AppState, JsonBody(draft): JsonBody<Draft>) -> ApiResult<Response> {
    let response = stream_json(app, move |app, cancel| {
        let (sources, draft) = draft.into_sources(app)?;
        let loaded = load_for_trial(app, sources, Switches::default());
        let verdict = Verdict::new(&loaded, &draft)?;
        let replayed = loaded.ok().map(|rules| replay::replay(app, rules, &draft, cancel));
        Ok(Verdict { replayed: replayed.transpose()?, ..verdict })
    });
    Ok(response.await?)
}

/// A trial reaches no host, so it needs no host to be allowed, and no secret.
fn load_for_trial(
    app: &App,
    sources: Vec<Arc<RuleDocument>>,
    switched: Switches,
) -> Result<RuleSet, Problems> {
    let running = app.rulebook.rules();
    RuleSet::load_under(sources, KINDS, switched, &running.sources, &|_, _| Ok(()))
}

/// How many instances and events each rule would lose on all shards under `rules`. It blocks.
fn count_losses(app: &App, rules: RuleSet) -> Result<BTreeMap<String, usize>> {
    let query = CountLosses(rules.into());
    let by_shard =
        tokio::runtime::Handle::current().block_on(app.shards.ask_all(|_| query.clone()))?;
    let mut losses = BTreeMap::new();
    for (rule, count) in by_shard.into_iter().flatten() {
        *losses.entry(rule.to_string()).or_default() += count;
    }
    Ok(losses)
}

impl Draft {
    /// The documents of the running rules with the draft among them, and the draft's own.
    fn into_sources(self, app: &App) -> Result<(Vec<Arc<RuleDocument>>, Arc<RuleDocument>)> {
        let Self { graph, turtle, .. } = self;
        if graph != DEFAULT_GRAPH
            && let Err(error) = NamedNode::new(&graph)
        {
            return Err(HttpError::bad_request(format!(
                "the graph {graph:?} is not an IRI: {error}"
            )));
        }
        let base = base_named(&graph);
        Ok(with_draft(&app.rulebook.rules(), base, turtle.trim_start_matches('\u{feff}').into()))
    }
}

impl Verdict {
    fn new(loaded: &Result<RuleSet, Problems>, draft: &Arc<RuleDocument>) -> Result<Self> {
        let document = draft.name.clone();
        let found = loaded.as_ref().map_or_else(|problems| &problems.0, |set| &set.warnings);
        let mut problems = Vec::new();
        for problem in found {
            let problem = RuleProblem::deserialize(problem.to_json())?;
            // Only the draft can cause an error in another document, but that document's warnings are
            // its own.
            if loaded.is_err() || problem.document == document {
                problems.push(problem);
            }
        }
        let rules = loaded
            .iter()
            .flat_map(|set| &set.rules)
            .filter(|rule| Arc::ptr_eq(&rule.source, draft));
        let names = BTreeSet::from_iter(rules.clone().map(|rule| &rule.name));
        let awaited = loaded.iter().flat_map(RuleSet::affected_by_inactive);
        let awaited =
            awaited.filter(|(_, awaiting)| !awaiting.is_disjoint(&names)).map(|(name, _)| name);
        let own = rules.clone().filter(|rule| !rule.active).map(|rule| &rule.name);
        let inactive = BTreeSet::from_iter(own.chain(awaited));
        Ok(Self {
            valid: loaded.is_ok(),
            document,
            problems,
            inactive: inactive.into_iter().map(ToString::to_string).collect(),
            rules: rules.map(|rule| rule.name.to_string()).collect(),
            removes: None,
            drops: None,
            hosts: BTreeSet::new(),
            steps: None,
            replayed: None,
        })
    }
}
