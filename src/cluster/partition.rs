//! Runs one partition on a worker: claims its log, and steps a driver over it.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, select_all};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::watch;
use tracing::info;
use triplewire_engine::engine::Role;
use triplewire_engine::rules::RuleSet;
use triplewire_sparql::EVALUATOR;
use triplewire_sparql::term::Name;

use super::call::{Call, answering};
use super::dataset::{Claim, RemoteDataset};
use super::log::PartitionLog;
use super::relay::Relay;
use super::runtime::blocking;
use super::view::ClusterView;
use super::{Cluster, Result};
use crate::action::DatasetClient;
use crate::clock::Clock;
use crate::config::Limits;
use crate::inspect::Node;
use crate::log::{AdminCommand, Log};
use crate::pipeline::{Driver, Effect, Handle, Writer};

/// The effects of one partition, and what it takes to run them.
pub struct Effects {
    pub effects: UnboundedReceiver<Effect>,
    /// Takes their results.
    pub commits: Handle,
    pub dataset: Arc<dyn DatasetClient>,
    pub rules: watch::Receiver<Arc<RuleSet>>,
    /// The id of the cluster, which the ids of firings start with.
    pub source: Name,
    pub limits: Limits,
}

pub type EffectRunner = Box<dyn Fn(Effects) -> BoxFuture<'static, ()> + Send + Sync>;

/// What the partitions of one worker share.
pub struct Host {
    pub worker_name: Name,
    pub cluster: Arc<Cluster>,
    pub clock: Clock,
    pub run_effects: EffectRunner,
    /// The limits of one partition.
    pub limits: Limits,
    pub actions_enabled: bool,
}

/// Ends when another worker has claimed the partition, the lease has run out, or the worker stops.
pub async fn run(
    number: u32,
    host: Arc<Host>,
    mut view: watch::Receiver<ClusterView>,
) -> Result<()> {
    let Host { cluster, clock, limits, .. } = &*host;
    let runtime = &cluster.runtime;
    // The last owner goes on until this one is nearly ready.
    let (mut log, mut state) = PartitionLog::replay(cluster.clone(), number, limits).await?;
    let fencing_token = log.claim(&mut state).await?;
    info!("took partition {number}");

    let rules = watch::Sender::new(state.machine.engine.rules().clone());
    let position = watch::Sender::new(log.position().frame);
    let writer = Writer::new(Arc::default(), EVALUATOR.clone(), limits.clone());
    let (mut driver, commits, effects) =
        Driver::over(log, state, None, writer, clock.clone(), host.actions_enabled);
    if driver.state.outbox.progress.cluster.max_event_bytes != cluster.max_event_bytes {
        driver.configure(AdminCommand::SetMaxEventBytes(cluster.max_event_bytes));
    }
    commits.start_dispatch();

    let role = Role::Partition(number);
    let node = Node { commits: commits.clone(), history: driver.state.outbox.history() };
    let claim = Claim { partition: number, fencing_token };
    let effects = host.run(effects, commits.clone(), claim, rules.subscribe());
    let calls = host.answer_calls(role, node.clone(), position.subscribe());
    let relay = Relay::new(cluster.clone(), role, node, watch::Sender::default());
    let relay = relay.run(Some(view.clone()));
    // The tasks end with the partition, and the partition with any of them.
    let mut tasks =
        select_all([runtime.start(effects.map(Ok)), runtime.start(calls), runtime.start(relay)]);

    let mut has_stop = false;
    loop {
        let ClusterView { low_watermark, lease_end, is_stopping } = *view.borrow_and_update();
        if runtime.now() >= lease_end {
            return Ok(());
        }
        if !driver.log.is_owned() {
            info!("partition {number} has gone to another worker");
            return Ok(());
        }
        if is_stopping && !std::mem::replace(&mut has_stop, true) {
            commits.stop();
        }
        driver.log.low_watermark = low_watermark;
        let wait = blocking(|| driver.step())?;
        if driver.is_stopped() {
            return Ok(());
        }
        rules.send_replace(driver.state.machine.engine.rules().clone());
        position.send_replace(driver.log.position().frame);
        tokio::select! {
            biased;
            (ended, ..) = &mut tasks => return ended?,
            received = driver.log.receive() => received?,
            () = commits.message_sent() => {}
            Ok(()) = view.changed() => {}
            () = runtime.sleep(wait) => {}
        }
    }
}

impl Host {
    fn run(
        &self,
        effects: UnboundedReceiver<Effect>,
        commits: Handle,
        claim: Claim,
        rules: watch::Receiver<Arc<RuleSet>>,
    ) -> BoxFuture<'static, ()> {
        let dataset = Arc::new(RemoteDataset {
            claim,
            cluster: self.cluster.clone(),
            rules: rules.clone(),
            retry_for: self.limits.retry_for,
        });
        let source = self.cluster.id.clone();
        let limits = self.limits.clone();
        (self.run_effects)(Effects { effects, commits, dataset, rules, source, limits })
    }

    fn answer_calls(
        &self,
        role: Role,
        node: Node,
        position: watch::Receiver<u64>,
    ) -> BoxFuture<'static, Result<()>> {
        let name = self.worker_name.clone();
        let answer = move |call, request| {
            let owner = (name.clone(), *position.borrow());
            (call == Call::Owner).then(|| answering(request, |()| async { Ok(owner) }))
        };
        self.cluster.clone().serve(role, node, answer).boxed()
    }
}
