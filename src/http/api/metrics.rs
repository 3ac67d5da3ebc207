//! Prometheus metrics, and the log of requests.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::Instant;

use axum::extract::State;
use axum::response::{IntoResponse, Response};
use http::header::CONTENT_TYPE;
use http::{Method, StatusCode, Uri};
use prometheus::{
    HistogramVec, IntCounterVec, IntGaugeVec, Opts, Registry, TEXT_FORMAT, TextEncoder,
    register_histogram_vec,
};
use triplewire_sparql::limits::memory;
use triplewire_sparql::term::Name;

use super::extract::{ApiResult, AppState};
use crate::http::App;
use crate::inspect::Totals;
use crate::pipeline::RuleCounts;

static REQUESTS: LazyLock<HistogramVec> = LazyLock::new(|| {
    register_histogram_vec!(
        "triplewire_http_request_duration_seconds",
        "Time until the head of an answer",
        &["area", "status"],
        vec![0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0]
    )
    .expect("no other metric has this name")
});

/// Times and logs a request whose response has begun. The query string is not logged, since it may hold anything.
pub fn observe(method: &Method, uri: &Uri, status: StatusCode, start: Instant) {
    let seconds = start.elapsed().as_secs_f64();
    let path = uri.path();
    let area = if path.starts_with("/-/events/") {
        "events"
    } else if path.starts_with("/-/") {
        "api"
    } else {
        "dataset"
    };
    REQUESTS.with_label_values(&[area, status.as_str()]).observe(seconds);
    tracing::debug!(%method, path, status = status.as_u16(), seconds, "request");
}

/// The metrics whose values are kept outside Prometheus's registry, as they stand at one scrape.
struct Scrape(Registry);

impl Scrape {
    /// Adds a counter if the name ends in `_total`, and else a gauge.
    fn add<const N: usize>(
        &self,
        name: &str,
        help: &str,
        labels: [&str; N],
        values: impl IntoIterator<Item = ([String; N], u64)>,
    ) -> prometheus::Result<()> {
        let options = Opts::new(format!("triplewire_{name}"), help);
        if name.ends_with("_total") {
            let counters = IntCounterVec::new(options, &labels)?;
            for (labels, value) in values {
                counters.with_label_values(&labels).inc_by(value);
            }
            return self.0.register(Box::new(counters));
        }
        let gauges = IntGaugeVec::new(options, &labels)?;
        for (labels, value) in values {
            gauges.with_label_values(&labels).set(value as i64);
        }
        self.0.register(Box::new(gauges))
    }

    /// Adds a metric without labels.
    fn add_one(&self, name: &str, help: &str, value: impl Into<u64>) -> prometheus::Result<()> {
        self.add(name, help, [], [([], value.into())])
    }

    fn add_rules(&self, rules: &BTreeMap<Name, RuleCounts>) -> prometheus::Result<()> {
        type Figure = fn(&RuleCounts) -> usize;
        let figures: [(_, _, Figure); _] = [
            ("firings_total", "Firings", |counts| counts.stats.firings as usize),
            ("open_instances", "Open instances", RuleCounts::open_instances),
            ("gathered_firings", "Firings that ev:gather holds back", |counts| counts.gathered),
            ("held_events", "Events that wait for a condition", |counts| counts.held),
            ("window_events", "Events in a stream's windows", |counts| counts.windowed),
            ("events_ahead", "Events that wait for a rule's own clock", |counts| {
                counts.clock.map_or(0, |(_, ahead)| ahead)
            }),
        ];
        for (name, help, figure) in figures {
            let values =
                rules.iter().map(|(rule, counts)| ([rule.to_string()], figure(counts) as u64));
            self.add(name, help, ["rule"], values)?;
        }
        let misses = rules.iter().flat_map(|(rule, counts)| {
            let misses = counts.stats.misses.iter();
            misses.map(|(why, missed)| ([rule.to_string(), why.name().to_string()], missed.count))
        });
        self.add("misses_total", "Events that did not make a rule fire", ["rule", "reason"], misses)
    }
}

/// Prometheus metrics
#[utoipa::path(get, path = "/-/metrics", operation_id = "metrics",
    responses((status = 200, description = "Plain text", body = String)))]
pub async fn show(State(app): AppState) -> ApiResult<Response> {
    let (own, counts, totals) = tokio::join!(
        app.data.commits.counts(None),
        app.shards.rule_counts(None),
        app.shards.totals()
    );
    let own = own?;
    let counts = counts?;
    let totals = totals?.value;
    let scrape = Scrape(Registry::new());
    // A sum that lacks a partition would look like a counter that has started again.
    if counts.is_whole {
        scrape.add_rules(&counts.value)?;
    }
    let rules = app.rulebook.rules();
    let active = rules.rules.iter().map(|rule| ([rule.name.to_string()], rule.active.into()));
    scrape.add("rule_active", "Whether a rule is active", ["rule"], active)?;
    let progress = app.history.progress.borrow().clone();
    if app.shards.front.is_some() {
        scrape.add_one("cluster_whole", "Whether every partition has a worker", counts.is_whole)?;
        let help = "Events that this front end keeps until JetStream has them";
        scrape.add_one("unrelayed_events", help, progress.cluster.unrelayed)?;
    }
    scrape.add_one(
        "commits_total",
        "The number of the last commit",
        progress.retention.last_commit,
    )?;
    scrape.add_one("pending_deliveries", "Deliveries that wait or run", totals.pending)?;
    scrape.add_one("dead_letters", "Dead letters", totals.dead)?;
    let help = "Whether a write to the upstream store awaits its outcome";
    scrape.add_one("upstream_write_open", help, own.has_intent)?;
    if let Some(reconciler) = app.data.proxy.as_ref().and_then(|proxy| proxy.reconciler.as_ref()) {
        let help = "When the last whole scan for outside writes ended";
        let seconds = reconciler.last_success.borrow().0 / 1_000;
        scrape.add_one("last_reconcile_timestamp_seconds", help, seconds as u64)?;
    }
    let help = "Whether writes are refused because the journal cannot be written";
    scrape.add_one("disk_full", help, own.is_journal_full)?;
    let help = "Whether the last reload of the rule files failed";
    scrape.add_one("rule_files_broken", help, app.rulebook.reload_error.borrow().is_some())?;
    let used = usage(&app, &totals).map(|(name, used)| ([name.into()], used));
    scrape.add("limit_used", "How much of a limit is in use", ["setting"], used)?;
    let values = app.limits.values().into_iter().map(|(name, value)| ([name], value));
    scrape.add("limit", "The value of a limit", ["setting"], values)?;
    let text = TextEncoder.encode_to_string(&[scrape.0.gather(), prometheus::gather()].concat())?;
    Ok(([(CONTENT_TYPE, TEXT_FORMAT)], text).into_response())
}

/// How much of each limit is in use, by the name of its setting.
pub fn usage(app: &App, totals: &Totals) -> [(&'static str, u64); 12] {
    let progress = app.history.progress.borrow().clone();
    let limits = &app.limits;
    let taken = |most: u32, free: usize| u64::from(most) - free as u64;
    [
        ("max-memory", memory::used() as u64),
        ("max-connections", taken(limits.max_connections, app.connections.available_permits())),
        (
            "max-waiting-writes",
            taken(limits.max_waiting_writes, app.data.commits.available_permits()),
        ),
        ("max-queries", taken(limits.max_queries, app.queries.available_permits())),
        ("max-followers", taken(limits.max_followers, app.followers.available_permits())),
        (
            "max-subscriptions",
            taken(limits.max_subscriptions, app.subscriptions.available_permits()),
        ),
        ("max-instances", totals.most_instances),
        ("max-window", totals.most_events),
        ("max-backlog", totals.longest_backlog.max(progress.cluster.unrelayed)),
        ("max-journal", progress.offsets.log_bytes),
        ("keep-changes", progress.retention.change_bytes),
        ("keep-firings", totals.kept_firings),
    ]
}
