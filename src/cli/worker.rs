//! `triplewire worker`: runs partitions of a cluster until it is told to stop.

use std::sync::Arc;

use futures_util::FutureExt;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tracing::{info, warn};
use triplewire_sparql::limits::memory;

use super::settings::SharedSettings;
use super::{Outcome, process};
use crate::action::{Clients, Runner, Secrets};
use crate::cluster::{Cluster, Effects, Health, Worker};
use crate::dispatch::{Dispatcher, LiveIo};
use crate::http;

const USUAL_ADDRESS: &str = "127.0.0.1:3132";

pub fn worker(common: &SharedSettings, secrets: Secrets) -> Outcome {
    process::run(common, async {
        let mut limits = common.limits.clone();
        let clients = Arc::new(common.clients(secrets.into())?);
        process::prepare(&mut limits)?;
        memory::set_limit(limits.max_memory);
        let servers = common.nats()?.ok_or("give --nats")?;
        let listener = bind(common.cluster.worker_listen.as_deref()).await?;
        info!("health checks and metrics are at http://{}/-/", listener.local_addr()?);
        let health = watch::Sender::new(Health::default());
        tokio::spawn(http::monitor(listener, health.subscribe()));
        let joined = Cluster::join(&servers, &common.cluster, &limits).await;
        let (cluster, lease) =
            joined.map_err(|error| format!("cannot join the cluster: {error}"))?;
        let cluster_name = cluster.name.clone();
        let stop = process::stop_signal()?;
        let machine = sysinfo::System::host_name().unwrap_or_default();
        let actions_enabled = !common.no_actions;
        let runner =
            Box::new(move |effects| run_effects(effects, clients.clone(), actions_enabled).boxed());
        let worker = Worker::new(cluster, lease, &machine, runner, limits, actions_enabled);
        info!("this is worker {} of the cluster {cluster_name}", worker.name());
        if common.no_actions {
            warn!("firings are recorded, and no action runs (no-actions)");
        }
        worker.run(stop, health).await.map_err(|error| error.to_string())?;
        info!("stopped");
        Ok(true)
    })
}

async fn run_effects(partition: Effects, clients: Arc<Clients>, actions_enabled: bool) {
    let Effects { effects, commits, dataset, rules, source, limits } = partition;
    let io = LiveIo { clients, dataset, commits, rules };
    let runner = Runner { io, directory: source, limits };
    Dispatcher::new(runner, actions_enabled).serve(effects).await;
}

/// Only an address that was given must be free, so that several workers start on one machine.
async fn bind(given: Option<&str>) -> Result<TcpListener, String> {
    let address = given.unwrap_or(USUAL_ADDRESS);
    let bound = match TcpListener::bind(address).await {
        Err(_) if given.is_none() => TcpListener::bind("127.0.0.1:0").await,
        bound => bound,
    };
    bound.map_err(|error| format!("cannot listen on {address}: {error}"))
}
