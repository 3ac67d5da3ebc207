//! Starts the parts of a server, and stops them in order.

use std::error::Error;
use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::time::Instant;

use tokio::net::TcpListener;
use tokio::sync::{Semaphore, watch};
use tokio::task::block_in_place;
use tracing::{info, warn};

use super::files::rule_sources;
use super::settings::{LogFormat, Settings};
use super::{Outcome, reload};
use crate::accounts::Accounts;
use crate::action::{Dispatcher, Mailer, Publisher, Runner, Secrets, Server};
use crate::commit::{Committer, Dataset, Durable, Proxy, Writer};
use crate::endpoint::{self, App};
use crate::journal::Directory;
use crate::limits::{ALL_RULE_QUERIES, Limits, memory};
use crate::outside::{AllowList, Fetcher};
use crate::postgres::Databases;
use crate::rulebook::{Gate, Rulebook};
use crate::rules::{Effect, RuleSet};
use crate::upstream::Upstream;

pub fn serve(settings: Settings, secrets: Secrets) -> Outcome {
    let log = tracing_subscriber::fmt().with_writer(io::stderr).with_max_level(settings.log);
    let log = log.with_target(false).log_internal_errors(false);
    match settings.log_format {
        LogFormat::Text => log.with_ansi(io::stderr().is_terminal()).init(),
        LogFormat::Json => log.json().flatten_event(true).init(),
    }
    super::set_up_tls()?;
    let Settings { limits, .. } = &settings;
    let threads =
        limits.max_queries as usize + limits.max_waiting_writes as usize + ALL_RULE_QUERIES + 64;
    let stack = limits.syntax.stack_bytes();
    let threads = threads.min(memory::address_space() / 6 / stack).max(4);
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime = runtime
        .enable_all()
        .thread_stack_size(stack)
        .on_thread_stop(memory::retire_thread)
        .max_blocking_threads(threads)
        .build()?;
    let outcome = runtime.block_on(run(settings, secrets));
    // A query that is still running has nothing to save.
    runtime.shutdown_background();
    outcome
}

async fn run(settings: Settings, secrets: Secrets) -> Outcome {
    let Settings { listen, data: path, mut limits, dataset, .. } = settings;
    prepare_process(&mut limits)?;
    let in_data =
        |error: &dyn Error| format!("cannot use the data directory {}: {error}", path.display());
    let (allowed, files) = (AllowList(settings.allow_hosts.into()), rule_sources(&settings.rules)?);
    let databases = Databases::new(settings.postgres)?;
    let gate = Gate {
        secrets: secrets.into(),
        allowed: allowed.clone(),
        databases: databases.names(),
        runtime: tokio::runtime::Handle::current(),
    };
    let load = |old: &RuleSet| block_in_place(|| gate.with_files(files.clone(), old));
    // Wrong rules make no data directory. In one that is there, stored rules may complete them.
    if let Some(Err(problems)) = (!Directory::exists(&path)).then(|| load(&RuleSet::default())) {
        return super::refuse_rules(problems);
    }
    let tls = settings
        .tls_cert
        .zip(settings.tls_key)
        .map(|(chain, key)| endpoint::tls(&chain, &key))
        .transpose()?;
    let (mailer, publisher) = (Mailer::new(settings.mail)?, Publisher::new(settings.nats)?);
    let upstream = Upstream::new(settings.upstream, limits.clone())?.map(Arc::new);
    let directory = Directory::open(&path).map_err(|error| in_data(&error))?;
    let accounts = Accounts::open(directory.accounts()).map_err(|error| in_data(&error))?;
    let listener = TcpListener::bind(&listen)
        .await
        .map_err(|error| format!("cannot listen on {listen}: {error}"))?;
    let durable = Durable::recover(directory.files().map_err(|error| in_data(&error))?, &limits)
        .map_err(|error| in_data(&error))?;
    let old_rules = durable.core.engine.rules().clone();
    let rules = match load(&old_rules) {
        Ok(rules) => rules,
        Err(problems) => return super::refuse_rules(problems),
    };
    check_nothing_is_forgotten(
        &durable,
        settings.rules.is_empty().then_some(&rules),
        upstream.is_some(),
    )?;
    let has = |is_it: fn(&Effect) -> bool| rules.actions.values().any(|it| is_it(&it.effect));
    if !mailer.is_set() && has(|it| matches!(it, Effect::Mail(_))) {
        warn!("mail will wait, since {}", Mailer::NOT_SET);
    }
    if !publisher.is_set() && has(|it| matches!(it, Effect::Publish(_))) {
        warn!("messages will wait, since {}", Publisher::NOT_SET);
    }

    let (store, history, acts) =
        (durable.store.clone(), durable.outbox.history(), !settings.no_actions);
    let fetcher = Fetcher::new(Some(allowed.clone()), limits.clone())?;
    let writer = Writer::new(old_rules.clone(), fetcher.evaluator(), limits.clone());
    let (committer, commits, errands) =
        Committer::new(durable, writer, Arc::new(Instant::now()), acts);
    let proxy = upstream
        .clone()
        .map(|upstream| Proxy::start(upstream, settings.change_feed, &committer))
        .transpose()?;
    let mut committer = tokio::task::spawn_blocking(|| committer.run());
    let data = Arc::new(Dataset { store, proxy, commits: commits.clone() });
    let rulebook =
        Arc::new(Rulebook::new(old_rules, gate.clone(), commits.clone(), limits.clone()));
    block_in_place(|| rulebook.start(rules))?;
    let reach = Server::new(
        data.clone(),
        rulebook.watch(),
        gate.secrets,
        mailer,
        publisher,
        allowed.clone(),
        &limits,
    )?;
    let runner = Runner { reach, directory: history.directory.clone(), limits: limits.clone() };
    tokio::spawn(Dispatcher::new(runner, commits.clone(), acts).serve(errands));
    let watcher = tokio::spawn(reload::watch(settings.rules, rulebook.clone(), files));

    // Recovery must never be refused, so this comes after it.
    memory::set_limit(limits.max_memory);
    let mut tables = databases.watch(rulebook.watch(), &commits, &history).await;
    let (stop_signal, address) = (stop_signal()?, listener.local_addr()?);
    let scheme = if tls.is_some() { "https" } else { "http" };
    if !acts {
        warn!("firings are recorded, and no action runs (no-actions)");
    }
    if !accounts.roster().users.is_empty() && tls.is_none() && !address.ip().is_loopback() {
        warn!("passwords cross the network in the clear (tls-cert)");
    }
    let store = upstream.as_ref().map_or("embedded".into(), |it| format!("at {}", it.address()));
    info!("the store is {store}, and the data directory is {}", path.display());
    info!("the SPARQL endpoint is listening on {scheme}://{address}/{dataset}");
    info!("the console is at {scheme}://{address}/-/ui");
    if accounts.roster().users.is_empty() && !address.ip().is_loopback() {
        warn!("with no users, only this machine gets the console; see `triplewire user --help`");
    }
    if let Some(upstream) = upstream {
        tokio::spawn(async move {
            if let Err(cause) = upstream.check().await {
                warn!("not ready in front of {}: {cause}", upstream.address());
            }
        });
    }
    let (close, closing) = watch::channel(());
    let app = App {
        dataset,
        data,
        rulebook,
        accounts,
        history,
        chronicle: Default::default(),
        allowed_hosts: allowed,
        allowed_origins: settings.allow_origins,
        evaluator: fetcher.evaluator(),
        fetcher,
        connections: Semaphore::new(limits.max_connections as usize).into(),
        queries: Semaphore::new(limits.max_queries as usize).into(),
        followers: Semaphore::new(limits.max_followers as usize).into(),
        scheme,
        closing,
        limits: limits.clone(),
    };
    let server = tokio::spawn(endpoint::listen(listener, tls, app));

    let ended = tokio::select! {
        ended = &mut committer => ended,
        () = stop_signal => {
            info!("stopping");
            watcher.abort();
            tables.abort_all();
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

/// A flag that was left out must lose nothing. `stored` are the rules if no files are given.
fn check_nothing_is_forgotten(
    durable: &Durable,
    stored: Option<&RuleSet>,
    has_upstream: bool,
) -> Result<(), String> {
    let engine = &durable.core.engine;
    let is_lost = |name: &str| {
        stored.is_some_and(|rules| rules.get(name).is_none()) && engine.is_waiting(name)
    };
    if let Some(rule) = engine.rules().rules.iter().find(|rule| is_lost(&rule.name)) {
        let help = "give --rules again, or an empty folder to drop them";
        return Err(format!(
            "rule {} has open instances or windows, and no rules are given; {help}",
            rule.name
        ));
    }
    if !has_upstream && durable.has_intent() {
        return Err(
            "a write to an upstream store is in doubt; give --upstream again to settle it".into()
        );
    }
    Ok(())
}

/// Opens as many files as the system lets it, and takes a file that may not grow for a full disk.
fn prepare_process(limits: &mut Limits) -> io::Result<()> {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, Signal, getrlimit, setrlimit};
        use tokio::signal::unix::{SignalKind, signal};
        let maximum = getrlimit(Resource::Nofile).maximum;
        _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
        // The rest is for files, for calls to others, and for telling clients of the limit.
        let room = getrlimit(Resource::Nofile).current.and_then(|it| u32::try_from(it / 2).ok());
        if let Some(room) = room.filter(|room| *room < limits.max_connections) {
            warn!("the limit on open files leaves room for {room} connections (max-connections)");
            limits.max_connections = room;
        }
        drop(signal(SignalKind::from_raw(Signal::XFSZ.as_raw()))?);
    }
    Ok(())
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
