//! How a server joins a cluster, and leaves it.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::timeout;
use tracing::warn;
use triplewire_engine::rules::RuleSet;

use super::settings::SharedSettings;
use crate::action::NatsServers;
use crate::cluster::{Cluster, Front};
use crate::inspect::Node;
use crate::pipeline::{CommitError, Storage};

/// Joins the cluster, if the server is to be a front end. A flag that was added or left out must lose
/// nothing, so some starts are refused. `check` tells whether this server's files go with
/// the rules that it would join.
pub async fn find(
    storage: &Storage,
    nats: Option<NatsServers>,
    SharedSettings { cluster: options, limits, .. }: &SharedSettings,
    may_leave: bool,
    check: Option<impl Fn(&RuleSet) -> Result<RuleSet, String>>,
) -> Result<Option<Arc<Front>>, String> {
    let engine = &storage.machine.engine;
    let history = storage.outbox.history();
    let failed = |error| format!("cannot join the cluster: {error}");
    let servers = match (nats, engine.partition()) {
        (None, Some(_)) if !may_leave => {
            return Err("the data directory is a cluster's front end; give --nats again, or --leave-cluster".into());
        }
        (None, _) => return Ok(None),
        (Some(servers), Some(assignment)) => {
            let cluster =
                Cluster::rejoin(&servers, options, limits, assignment).await.map_err(failed)?;
            return Ok(Some(Front::new(cluster, &history.directory).into()));
        }
        (Some(servers), None) => servers,
    };
    if let Some(rule) = engine.rules().rules.iter().find(|rule| engine.has_state(&rule.name)) {
        let help = "let them end, or switch the rule off, before you give --nats";
        return Err(format!(
            "rule {} has open instances or windows, which cannot move to a cluster; {help}",
            rule.name
        ));
    } else if history.count_deliveries().map_err(|error| error.to_string())? != (0, 0) {
        return Err("deliveries or dead letters wait here; let them end, or discard them, before you give --nats".into());
    }
    let (cluster, _) = Cluster::join(&servers, options, limits).await.map_err(failed)?;
    let front = Front::new(cluster, &history.directory);
    let shared = front.shared_rules().first().await.map_err(failed)?;
    let joined = shared.as_ref().unwrap_or(engine.rules());
    if let Some(Err(problems)) = check.map(|check| check(joined)) {
        return Err(problems.replacen("error: ", "", 1));
    }
    let mut stored = engine.rules().sources.iter().filter(|source| !source.is_file);
    match shared.and_then(|shared| stored.find(|source| !shared.sources.contains(source))) {
        Some(source) => Err(format!(
            "the rules of {} are stored here and not in the cluster; write them there, or delete them here",
            source.name
        )),
        None => Ok(Some(front.into())),
    }
}

/// Makes the engine a front end's, or a single server's.
pub async fn sit(node: &Node, front: Option<&Front>) -> Result<(), CommitError> {
    Front::assign(front, node).await
}

/// Ends the front end's tasks, once the events that are left are relayed or the time is up.
pub async fn stop<T: 'static>(
    front: &Front,
    mut tasks: JoinSet<T>,
    node: &Node,
    time_allowed: Duration,
) {
    let last = node.history.progress.borrow().cluster.last_export;
    let is_relayed = timeout(time_allowed, front.has_relayed(last)).await.is_ok();
    tasks.shutdown().await;
    if is_relayed {
        front.resign(node, last).await;
    } else {
        warn!("some events are not relayed yet, and wait for the next start (shutdown-timeout)");
    }
}
