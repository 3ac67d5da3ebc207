//! Starts the parts of a server, and stops them in order.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use tokio::net::TcpListener;
use tokio::sync::{Semaphore, watch};
use tokio::task::{JoinError, JoinSet, block_in_place};
use tracing::{info, warn};
use triplewire_engine::rules::{ActionKind, RuleSet};
use triplewire_sparql::limits::memory;

use super::files::rule_sources;
use super::settings::Settings;
use super::{Outcome, front, process, reload, store_check};
use crate::action::{Dispatcher, LiveIo, LocalDataset, Mailer, Publisher, Runner, Secrets};
use crate::disk;
use crate::http::accounts::Accounts;
use crate::http::{self, App, Shards};
use crate::inspect::Node;
use crate::outside::Fetcher;
use crate::pipeline::{Committer, Dataset, Proxy, Storage, Writer};
use crate::rulebook::{RuleError, RulePolicy, Rulebook};
use crate::source::postgres::Databases;
use crate::storage::Directory;
use crate::store::upstream::Upstream;

pub fn serve(settings: Settings, secrets: Secrets) -> Outcome {
    process::run(&settings.common.clone(), run(settings, secrets))
}

async fn run(settings: Settings, secrets: Secrets) -> Outcome {
    let Settings { listen, data: path, dataset, common, .. } = settings;
    let (mut limits, acts) = (common.limits.clone(), !common.no_actions);
    process::prepare(&mut limits)?;
    let in_data =
        |error: &dyn Error| format!("cannot use the data directory {}: {error}", path.display());
    let (secrets, nats) = (Arc::new(secrets), common.nats()?);
    let (links, allowed) = (common.links(secrets.clone())?, common.allowed());
    let mut files = rule_sources(&settings.rules)?;
    let databases = Databases::new(settings.postgres)?;
    let gate = RulePolicy {
        secrets,
        allowed: allowed.clone(),
        databases: databases.names(),
        runtime: tokio::runtime::Handle::current(),
    };
    let load = |old: &RuleSet| block_in_place(|| gate.with_files(files.clone(), old));
    // Wrong rules make no data directory. In one that is there, stored rules may complete them.
    let is_fresh = !Directory::exists(&path) && nats.is_none();
    if let Some(Err(problems)) = is_fresh.then(|| load(&RuleSet::default())) {
        return super::refuse_rules(problems);
    }
    let tls = settings
        .tls_cert
        .zip(settings.tls_key)
        .map(|(chain, key)| http::tls(&chain, &key))
        .transpose()?;
    let upstream = Upstream::new(settings.upstream.clone(), limits.clone())?.map(Arc::new);
    let mut directory = Directory::open(&path).map_err(|error| in_data(&error))?;
    let accounts = Accounts::open(directory.accounts()).map_err(|error| in_data(&error))?;
    let listener = TcpListener::bind(&listen)
        .await
        .map_err(|error| format!("cannot listen on {listen}: {error}"))?;
    let durable = Storage::recover(directory.files().map_err(|error| in_data(&error))?, &limits)
        .map_err(|error| in_data(&error))?;
    let location = store_check::check(directory.store(), &settings.upstream, &durable)
        .map_err(|error| in_data(&error))?;
    let old_rules = durable.core.engine.rules().clone();
    let check = (!settings.rules.is_empty()).then_some(load);
    let front = front::find(&durable, nats, &common, settings.leave_cluster, check).await?;
    // A front end's rules are its cluster's.
    let rules = match front.is_none().then(|| load(&old_rules)).transpose() {
        Ok(rules) => rules,
        Err(problems) => return super::refuse_rules(problems),
    };
    let stored = rules.as_ref().filter(|_| settings.rules.is_empty());
    check_nothing_is_forgotten(&durable, stored)?;
    let is_move = directory.store().is_some_and(|old| !old.admits(&location));
    match directory.record_settings(location) {
        // A server must be able to start on a full disk. The next start records its settings.
        Err(error) if disk::is_full(&error) && !is_move => {}
        recorded => recorded.map_err(|error| in_data(&error))?,
    }
    let has = |is_it: fn(&ActionKind) -> bool| {
        rules.iter().flat_map(|it| it.actions.values()).any(|it| is_it(&it.effect))
    };
    if !links.mailer.is_set() && has(|it| matches!(it, ActionKind::Mail(_))) {
        warn!("mail will wait, since {}", Mailer::NOT_SET);
    }
    if !links.publisher.is_set() && has(|it| matches!(it, ActionKind::Publish(_))) {
        warn!("messages will wait, since {}", Publisher::NOT_SET);
    }

    let (store, history) = (durable.store.clone(), durable.outbox.history());
    let fetcher = Fetcher::new(Some(allowed.clone()), limits.clone())?;
    let writer = Writer::new(old_rules.clone(), fetcher.evaluator(), limits.clone());
    let (committer, commits, effects) =
        Committer::new(durable, writer, Arc::new(Instant::now()), acts);
    let proxy = upstream
        .clone()
        .map(|upstream| Proxy::start(upstream, settings.change_feed, &committer))
        .transpose()?;
    let mut committer = tokio::task::spawn_blocking(|| committer.run());
    let data = Arc::new(Dataset { store, proxy, commits: commits.clone() });
    let node = Node { commits: commits.clone(), history: history.clone() };
    front::sit(&node, front.as_deref()).await?;
    let shelf = front.as_ref().map(|it| it.shelf());
    let rulebook = Arc::new(Rulebook::new(old_rules, gate, commits.clone(), limits.clone(), shelf));
    let given = (!settings.rules.is_empty()).then(|| files.clone());
    let supplied = history.progress.borrow().supplied;
    match block_in_place(|| match rules {
        Some(rules) => rulebook.start(rules),
        None => rulebook.join(given, supplied, settings.main_front_end),
    }) {
        Err(RuleError::Invalid(problems)) => return super::refuse_rules(problems),
        Err(error @ RuleError::Cluster(_))
            if rulebook.rules().edition.number > 0 && !settings.main_front_end =>
        {
            warn!("the rule files have changed, and the old rules run while {error}");
            files.clear();
        }
        started => started?,
    }
    let ground = Arc::new(LocalDataset::new(data.clone(), allowed.clone(), &limits)?);
    let reach = LiveIo {
        links: links.into(),
        ground: ground.clone(),
        commits: commits.clone(),
        rules: rulebook.watch(),
    };
    let runner = Runner { reach, directory: history.directory.clone(), limits: limits.clone() };
    let mut dispatcher = tokio::spawn(Dispatcher::new(runner, acts).serve(effects));
    commits.start_dispatch();
    let mut rule_tasks = JoinSet::new();
    rule_tasks.spawn(rulebook.clone().follow());
    rule_tasks.spawn(reload::watch(settings.rules, rulebook.clone(), files));

    // Recovery must never be refused, so this comes after it.
    memory::set_limit(limits.max_memory);
    let mut tables = databases.watch(rulebook.watch(), &commits, &history).await;
    let (stop_signal, address) = (process::stop_signal()?, listener.local_addr()?);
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
    let mut duties = front.as_ref().map_or_else(JoinSet::new, |front| {
        info!("this is front end {} of the cluster {}", front.id, front.cluster.name);
        front.start(node.clone(), ground, format!("{scheme}://{address}"))
    });
    let (close, closing) = watch::channel(());
    let app = App {
        dataset,
        data,
        rulebook,
        accounts,
        history,
        parts: Shards { own: node.clone(), front: front.clone() },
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
    let mut server = tokio::spawn(http::listen(listener, tls, app));

    // Without one of these tasks the server would look healthy, and leave work undone until a restart.
    let ended = tokio::select! {
        ended = &mut committer => ended,
        Err(panic) = &mut dispatcher => Err(panic),
        Err(panic) = &mut server => Err(panic),
        Some(panic) = first_panic(&mut rule_tasks) => Err(panic),
        Some(panic) = first_panic(&mut tables) => Err(panic),
        Some(panic) = first_panic(&mut duties) => Err(panic),
        () = stop_signal => {
            info!("stopping");
            rule_tasks.abort_all();
            tables.abort_all();
            drop(close);
            if tokio::time::timeout(limits.shutdown_timeout, server).await.is_err() {
                warn!("some requests did not finish in time (shutdown-timeout)");
            }
            if let Some(front) = front {
                front::stop(&front, duties, &node, limits.shutdown_timeout).await;
            }
            commits.stop();
            committer.await
        }
    };
    ended?.map_err(|error| in_data(&error))?;
    info!("stopped");
    Ok(true)
}

/// Waits until one of the tasks panics, or all have ended.
async fn first_panic<T: 'static>(tasks: &mut JoinSet<T>) -> Option<JoinError> {
    loop {
        if let Err(panic) = tasks.join_next().await? {
            return Some(panic);
        }
    }
}

/// A flag that was left out must lose nothing. `stored` are the rules if no files are given.
fn check_nothing_is_forgotten(durable: &Storage, stored: Option<&RuleSet>) -> Result<(), String> {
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
    Ok(())
}
