//! Prometheus metrics, and the log of requests.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::Instant;

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use http::header::CONTENT_TYPE;
use prometheus::{
    HistogramVec, IntCounterVec, IntGaugeVec, Opts, Registry, TEXT_FORMAT, TextEncoder,
    register_histogram_vec,
};
use triplewire_sparql::limits::memory;
use triplewire_sparql::term::Name;

use super::{Answer, Shared};
use crate::http::App;
use crate::inspect::{RuleCounts, Totals};

static REQUESTS: LazyLock<HistogramVec> = LazyLock::new(|| {
    let (help, buckets) =
        ("Time until the head of an answer", vec![0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0]);
    register_histogram_vec!(
        "triplewire_http_request_duration_seconds",
        help,
        &["area", "status"],
        buckets
    )
    .expect("its name is its own")
});

/// The query string is not logged, since it may hold anything.
pub async fn observe(request: Request, next: Next) -> Response {
    let (start, method, uri) = (Instant::now(), request.method().clone(), request.uri().clone());
    let response = next.run(request).await;
    let (path, status, seconds) = (uri.path(), response.status(), start.elapsed().as_secs_f64());
    let area = if path.starts_with("/-/events/") {
        "events"
    } else if path.starts_with("/-/") {
        "api"
    } else {
        "dataset"
    };
    REQUESTS.with_label_values(&[area, status.as_str()]).observe(seconds);
    tracing::debug!(%method, path, status = status.as_u16(), seconds, "request");
    response
}

/// The figures that are kept elsewhere, as they stand at one scrape.
struct Scrape(Registry);

impl Scrape {
    /// A name that ends in `_total` is a counter's.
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
            values
                .into_iter()
                .for_each(|(labels, value)| counters.with_label_values(&labels).inc_by(value));
            return self.0.register(Box::new(counters));
        }
        let gauges = IntGaugeVec::new(options, &labels)?;
        values
            .into_iter()
            .for_each(|(labels, value)| gauges.with_label_values(&labels).set(value as i64));
        self.0.register(Box::new(gauges))
    }

    fn add_rules(&self, states: &BTreeMap<Name, RuleCounts>) -> prometheus::Result<()> {
        type Figure = fn(&RuleCounts) -> usize;
        let figures: [(_, _, Figure); _] = [
            ("firings_total", "Firings", |it| it.stats.firings as usize),
            ("open_instances", "Open instances", |it| it.open_instances()),
            ("held_events", "Events that wait for a condition", |it| it.held),
            ("window_events", "Events in a stream's windows", |it| it.windowed),
            ("events_ahead", "Events that wait for a rule's own clock", |it| {
                it.clock.map_or(0, |it| it.1)
            }),
        ];
        for (name, help, figure) in figures {
            let values = states.iter().map(|(rule, it)| ([rule.to_string()], figure(it) as u64));
            self.add(name, help, ["rule"], values)?;
        }
        let misses = states.iter().flat_map(|(rule, state)| {
            state.stats.misses.iter().map(|(why, it)| ([rule.to_string(), why.name()], it.count))
        });
        self.add("misses_total", "Events that did not make a rule fire", ["rule", "reason"], misses)
    }
}

pub async fn show(State(app): Shared) -> Answer {
    let own = app.data.commits.inspect(|core| (core.intent.is_some(), core.is_journal_full));
    let ((has_intent, is_journal_full), scrape) = (own.await?, Scrape(Registry::new()));
    let ((states, is_whole), (total, _)) =
        tokio::try_join!(app.parts.states(None), app.parts.total())?;
    // A sum that lacks a partition would look like a counter that has started again.
    if is_whole {
        scrape.add_rules(&states)?;
    }
    let (rules, progress, limits) =
        (app.rulebook.rules(), app.history.progress.borrow().clone(), &app.limits);
    let active = rules.rules.iter().map(|rule| ([rule.name.to_string()], rule.active.into()));
    scrape.add("rule_active", "Whether a rule is active", ["rule"], active)?;
    if app.parts.front.is_some() {
        scrape.add(
            "cluster_whole",
            "Whether every partition has a worker",
            [],
            [([], is_whole.into())],
        )?;
        let help = "Events that this front end keeps until JetStream has them";
        scrape.add("unrelayed_events", help, [], [([], progress.unrelayed)])?;
    }
    for (name, help, value) in [
        ("commits_total", "The number of the last commit", progress.last_commit),
        ("pending_deliveries", "Deliveries that wait or run", total.pending),
        ("dead_letters", "Dead letters", total.dead),
        (
            "upstream_write_open",
            "Whether a write to the upstream store awaits its outcome",
            has_intent.into(),
        ),
        (
            "disk_full",
            "Whether writes are refused because the journal cannot be written",
            is_journal_full.into(),
        ),
        (
            "rule_files_broken",
            "Whether the last reload of the rule files failed",
            app.rulebook.reload_error.borrow().is_some().into(),
        ),
    ] {
        scrape.add(name, help, [], [([], value)])?;
    }
    let used = usage(&app, &total).map(|(name, used)| ([name.into()], used));
    scrape.add("limit_used", "How much of a limit is in use", ["setting"], used)?;
    let values = limits.values().into_iter().map(|(name, value)| ([name], value));
    scrape.add("limit", "The value of a limit", ["setting"], values)?;
    let text = TextEncoder.encode_to_string(&[scrape.0.gather(), prometheus::gather()].concat())?;
    Ok(([(CONTENT_TYPE, TEXT_FORMAT)], text).into_response())
}

/// How much of each limit is in use.
pub fn usage(app: &App, total: &Totals) -> [(&'static str, u64); 11] {
    let (progress, limits) = (app.history.progress.borrow().clone(), &app.limits);
    let taken = |most: u32, free: usize| u64::from(most) - free as u64;
    [
        ("max-memory", memory::used() as u64),
        ("max-connections", taken(limits.max_connections, app.connections.available_permits())),
        ("max-waiting-writes", taken(limits.max_waiting_writes, app.data.commits.free_places())),
        ("max-queries", taken(limits.max_queries, app.queries.available_permits())),
        ("max-followers", taken(limits.max_followers, app.followers.available_permits())),
        ("max-instances", total.most_instances),
        ("max-window", total.most_events),
        ("max-backlog", total.longest_backlog.max(progress.unrelayed)),
        ("max-journal", progress.journal_bytes),
        ("keep-changes", progress.change_bytes),
        ("keep-firings", total.kept_firings),
    ]
}
