//! Prometheus metrics, and the log of requests.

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

use super::{Answer, Shared};
use crate::commit::Core;
use crate::disk;
use crate::endpoint::App;
use crate::engine::Capacity;
use crate::limits::memory;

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

    fn of_rules(Core { engine, tally, intent, is_jammed, .. }: &Core) -> prometheus::Result<Self> {
        let scrape = Self(Registry::new());
        let rules = || engine.rules().rules.iter().map(|rule| (rule, tally.0.get(&rule.name)));
        let each =
            |value: &dyn Fn(&crate::rules::Rule, Option<&crate::commit::RuleTally>) -> u64| {
                Vec::from_iter(
                    rules().map(|(rule, tally)| ([rule.name.to_string()], value(rule, tally))),
                )
            };
        scrape.add(
            "rule_active",
            "Whether a rule is active",
            ["rule"],
            each(&|rule, _| rule.active.into()),
        )?;
        scrape.add(
            "firings_total",
            "Firings",
            ["rule"],
            each(&|_, tally| tally.map_or(0, |it| it.firings)),
        )?;
        scrape.add(
            "open_instances",
            "Open instances",
            ["rule"],
            each(&|rule, _| engine.count_open(&rule.name).iter().sum::<usize>() as u64),
        )?;
        scrape.add(
            "held_events",
            "Events that wait for a condition",
            ["rule"],
            each(&|rule, _| engine.held_events(&rule.name) as u64),
        )?;
        scrape.add(
            "window_events",
            "Events in a stream's windows",
            ["rule"],
            each(&|rule, _| engine.windowed_events(&rule.name) as u64),
        )?;
        scrape.add(
            "events_ahead",
            "Events that wait for a rule's own clock",
            ["rule"],
            each(&|rule, _| engine.own_clock(&rule.name).map_or(0, |(_, ahead)| ahead as u64)),
        )?;
        let misses = rules().flat_map(|(rule, tally)| {
            tally
                .into_iter()
                .flat_map(|it| &it.misses)
                .map(|(why, missed)| ([rule.name.to_string(), why.name()], missed.count))
        });
        scrape.add(
            "misses_total",
            "Events that did not make a rule fire",
            ["rule", "reason"],
            misses,
        )?;
        scrape.add(
            "upstream_write_open",
            "Whether a write to the upstream store awaits its outcome",
            [],
            [([], intent.is_some().into())],
        )?;
        let help = "Whether writes are refused because the journal cannot be written";
        scrape.add("disk_full", help, [], [([], (*is_jammed).into())])?;
        Ok(scrape)
    }
}

pub async fn show(State(app): Shared) -> Answer {
    let scrape = app.data.commits.inspect(|core| (Scrape::of_rules(core), core.engine.fullest()));
    let (scrape, fullest) = scrape.await?;
    let scrape = scrape?;
    let (progress, (pending, dead), limits) =
        (app.history.progress.borrow().clone(), app.history.count_deliveries()?, &app.limits);
    for (name, help, value) in [
        ("commits_total", "The number of the last commit", progress.last_commit),
        ("pending_deliveries", "Deliveries that wait or run", pending),
        ("dead_letters", "Dead letters", dead),
        (
            "rule_files_broken",
            "Whether the last reload of the rule files failed",
            app.rulebook.reload_error.borrow().is_some().into(),
        ),
    ] {
        scrape.add(name, help, [], [([], value)])?;
    }
    let used = usage(&app, fullest)?.map(|(name, used)| ([name.into()], used));
    scrape.add("limit_used", "How much of a limit is in use", ["setting"], used)?;
    let values = limits.values().into_iter().map(|(name, value)| ([name], value));
    scrape.add("limit", "The value of a limit", ["setting"], values)?;
    let text = TextEncoder.encode_to_string(&[scrape.0.gather(), prometheus::gather()].concat())?;
    Ok(([(CONTENT_TYPE, TEXT_FORMAT)], text).into_response())
}

/// How much of each limit is in use.
pub fn usage(app: &App, fullest: Capacity) -> disk::Result<[(&'static str, u64); 11]> {
    let (progress, limits) = (app.history.progress.borrow().clone(), &app.limits);
    let taken = |most: u32, free: usize| u64::from(most) - free as u64;
    Ok([
        ("max-memory", memory::used() as u64),
        ("max-connections", taken(limits.max_connections, app.connections.available_permits())),
        ("max-waiting-writes", taken(limits.max_waiting_writes, app.data.commits.free_places())),
        ("max-queries", taken(limits.max_queries, app.queries.available_permits())),
        ("max-followers", taken(limits.max_followers, app.followers.available_permits())),
        ("max-instances", fullest.instances as u64),
        ("max-window", fullest.events as u64),
        ("max-backlog", progress.backlog.values().copied().max().unwrap_or(0)),
        ("max-journal", progress.journal_bytes),
        ("keep-changes", progress.change_bytes),
        ("keep-firings", app.history.count_firings()?),
    ])
}
