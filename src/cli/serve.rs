//! Starts the parts of a server, and stops them in order.

use std::io::{self, IsTerminal};
use std::net::SocketAddr;
use std::sync::Arc;

use axum::serve::ListenerExt;
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, oneshot, watch};
use tracing::{info, warn};

use super::Outcome;
use super::files::rule_sources;
use super::reload::{self, Watcher};
use super::settings::Settings;
use crate::action::{Runner, Secrets};
use crate::commit::{Committer, Durable, Proxy, Writer};
use crate::endpoint::{self, App};
use crate::journal::Directory;
use crate::limits::STACK_BYTES;
use crate::outside::Fetcher;
use crate::rules::RuleSet;
use crate::trigger::Triggers;
use crate::upstream::Upstream;

pub fn serve(settings: Settings, secrets: Secrets) -> Outcome {
    let log =
        tracing_subscriber::fmt().with_writer(io::stderr).with_ansi(io::stderr().is_terminal());
    log.with_max_level(settings.log).with_target(false).log_internal_errors(false).init();
    #[allow(deprecated, reason = "the other provider needs a long C build")]
    rustls::crypto::ring::default_provider()
        .install_default()
        .map_err(|_| "TLS is set up twice")?;
    // Wrong rules are refused before anything on disk is touched.
    let rules = match reload::load(rule_sources(&settings.rules)?, &secrets) {
        Ok(rules) => rules,
        Err(problems) => return super::refuse_rules(problems),
    };
    let Settings { limits, .. } = &settings;
    let threads = limits.max_queries as usize + limits.max_waiting_writes as usize + 64;
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime = runtime
        .enable_all()
        .thread_stack_size(STACK_BYTES)
        .max_blocking_threads(threads)
        .build()?;
    let outcome = runtime.block_on(run(settings, secrets, rules));
    // A query that is still running has nothing to save.
    runtime.shutdown_background();
    outcome
}

async fn run(settings: Settings, secrets: Secrets, rules: RuleSet) -> Outcome {
    let Settings { listen, data, limits, dataset, .. } = settings;
    let in_data = |error: &dyn std::error::Error| {
        format!("cannot use the data directory {}: {error}", data.display())
    };
    let upstream = Upstream::new(settings.upstream, limits.clone())?.map(Arc::new);
    let directory = Directory::open(&data).map_err(|error| in_data(&error))?;
    let listener = TcpListener::bind(&listen)
        .await
        .map_err(|error| format!("cannot listen on {listen}: {error}"))?;
    let runner = Arc::new(Runner::new(secrets, directory.id.clone(), limits.clone())?);
    let durable = Durable::recover(directory, &limits).map_err(|error| in_data(&error))?;
    let engine = &durable.engine;
    if settings.rules.is_empty()
        && let Some(rule) =
            engine.rules().rules.iter().find(|rule| engine.open_count(&rule.name) > 0)
    {
        let help = "give --rules again, or an empty folder to drop them";
        return Err(format!(
            "rule {} has open instances, and no rules are given; {help}",
            rule.name
        )
        .into());
    }
    if upstream.is_none() && durable.has_intent() {
        return Err(
            "a write to an upstream store is in doubt; give --upstream again to settle it".into()
        );
    }
    let (store, history) = (durable.store.clone(), durable.outbox.history());

    let fetcher = Fetcher::new(&settings.allow_hosts, limits.clone())?;
    let triggers = Triggers::new(durable.engine.rules().clone()).into();
    let writer = Writer { triggers, evaluator: fetcher.evaluator(), limits: limits.clone() };
    let (committer, commits) = Committer::new(durable, writer, runner.clone());
    let proxy = upstream.clone().map(|upstream| Proxy::start(upstream, &committer)).transpose()?;
    let mut committer = tokio::task::spawn_blocking(|| committer.run());

    let (sources, (error, reload_error)) = (rules.sources.clone(), watch::channel(None));
    reload::install(rules, &commits).await?;
    let watcher = tokio::spawn(
        Watcher { paths: settings.rules, commits: commits.clone(), runner, error }.run(sources),
    );

    let stop_signal = stop_signal()?;
    info!("listening on http://{}/{dataset}", listener.local_addr()?);
    if let Some(upstream) = upstream {
        tokio::spawn(async move {
            if let Err(cause) = upstream.check().await {
                warn!("not ready in front of {}: {cause}", upstream.address());
            }
        });
    }
    let router = endpoint::router(App {
        dataset,
        store,
        proxy,
        commits: commits.clone(),
        history,
        evaluator: fetcher.evaluator(),
        fetcher,
        queries: Arc::new(Semaphore::new(limits.max_queries as usize)),
        allowed_origins: settings.allow_origins,
        reload_error,
        limits: limits.clone(),
    });
    let (close, closed) = oneshot::channel::<()>();
    let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
    let server = axum::serve(listener, router.into_make_service_with_connect_info::<SocketAddr>());
    let server =
        tokio::spawn(server.with_graceful_shutdown(async { drop(closed.await) }).into_future());

    let ended = tokio::select! {
        ended = &mut committer => ended,
        () = stop_signal => {
            info!("stopping");
            watcher.abort();
            drop(close);
            if tokio::time::timeout(limits.shutdown_timeout, server).await.is_err() {
                warn!("some requests did not finish in time (shutdown-timeout)");
            }
            commits.stop();
            committer.await
        }
    };
    ended?.map_err(|error| in_data(&error))?;
    info!("stopped");
    Ok(true)
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
