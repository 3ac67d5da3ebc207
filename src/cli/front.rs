//! How a server joins a cluster, and leaves it.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::timeout;
use tracing::warn;
use triplewire_engine::engine::Role;
use triplewire_engine::rules::RuleSet;

use super::settings::Common;
use crate::action::NatsServers;
use crate::cluster::{Cluster, Front};
use crate::inspect::Node;
use crate::pipeline::{AdminCommand, CommitError, Proposal, Storage};

/// A flag that was added or left out must lose nothing. `check` tells whether this server's files go with
/// the rules that it would join.
pub async fn find(
    durable: &Storage,
    nats: Option<NatsServers>,
    Common { cluster: options, limits, .. }: &Common,
    may_leave: bool,
    check: Option<impl Fn(&RuleSet) -> Result<RuleSet, String>>,
) -> Result<Option<Arc<Front>>, String> {
    let (engine, history) = (&durable.core.engine, durable.outbox.history());
    let failed = |trouble| format!("cannot join the cluster: {trouble}");
    let servers = match (nats, engine.seat()) {
        (None, Some(_)) if !may_leave => {
            return Err("the data directory is a cluster's front end; give --nats again, or --leave-cluster".into());
        }
        (None, _) => return Ok(None),
        (Some(servers), Some(seat)) => {
            let cluster = Cluster::rejoin(&servers, options, limits, seat).await.map_err(failed)?;
            return Ok(Some(Front::new(cluster, &history.directory).into()));
        }
        (Some(servers), None) => servers,
    };
    if let Some(rule) = engine.rules().rules.iter().find(|rule| engine.is_waiting(&rule.name)) {
        let help = "let them end, or switch the rule off, before you give --nats";
        return Err(format!(
            "rule {} has open instances or windows, which cannot move to a cluster; {help}",
            rule.name
        ));
    } else if history.count_deliveries().map_err(|error| error.to_string())? != (0, 0) {
        return Err("deliveries or dead letters wait here; let them end, or discard them, before you give --nats".into());
    }
    let front = Front::new(
        Cluster::join(&servers, options, limits).await.map_err(failed)?.0,
        &history.directory,
    );
    let shared = front.shelf().first().await.map_err(failed)?;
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
    let seat = front.map(|front| front.cluster.seat(Role::Front(front.id)));
    let progress = node.history.progress.borrow().clone();
    if progress.seat != seat {
        node.commits.submit(Proposal::Order(AdminCommand::Sit(seat)), None).await?;
        if progress.unrelayed > 0 {
            warn!(
                "left the cluster, which may not have got the last {} events",
                progress.unrelayed
            );
        }
    }
    if let Some(bytes) = front.and_then(|front| front.cluster.max_event) {
        node.commits.submit(Proposal::Order(AdminCommand::LimitEvents(Some(bytes))), None).await?;
    }
    if front.is_some() {
        // On a full disk, the last era goes on.
        let era = AdminCommand::Era(uuid::Uuid::new_v4().as_u64_pair().1);
        _ = node.commits.submit(Proposal::Order(era), None).await;
    }
    Ok(())
}

/// Relays what is left, if that is quick.
pub async fn stop<T: 'static>(
    front: &Front,
    mut duties: JoinSet<T>,
    node: &Node,
    patience: Duration,
) {
    let last = node.history.progress.borrow().last_export;
    let is_relayed = timeout(patience, front.has_relayed(last)).await.is_ok();
    duties.shutdown().await;
    if is_relayed {
        _ = node.commits.submit(Proposal::Order(AdminCommand::Relayed(last)), None).await;
        front.resign().await;
    } else {
        warn!("some events are not relayed yet, and wait for the next start (shutdown-timeout)");
    }
}
