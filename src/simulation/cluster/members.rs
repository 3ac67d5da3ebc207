//! Starts front ends and workers as the commands do, but on simulated disks, clocks and connections.

use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Duration;

use futures_util::FutureExt;
use tokio::sync::{oneshot, watch};
use triplewire_engine::rules::RuleSet;
use triplewire_sparql::EVALUATOR;

use super::jetstream::{JetStream, Stream};
use super::network::Connection;
use super::scheduler::Process;
use crate::action::Runner;
use crate::cluster::runtime::Runtime;
use crate::cluster::streams::{ClusterConfig, FORMAT, StreamId};
use crate::cluster::{Cluster, Effects, Front, Worker};
use crate::config::{HEARTBEAT, Limits};
use crate::inspect::Node;
use crate::pipeline::{Driver, JournalLog, Proposal, Storage, StoreHandle, Writer};
use crate::simulation::disk::Disk;
use crate::simulation::io::{SimulatedDataset, SimulatedIo, run_effect};
use crate::simulation::outside::Outside;
use crate::simulation::workload;

const NAME: &str = "triplewire";
pub const CLUSTER_ID: &str = "simulated";

/// Each write fires Marked once, and each posted event every other rule but Never.
///
/// Echo is a record of a partition's owner, so it needs the fence. The instances of Paired and Quiet
/// are in other partitions than their events, so they need the relays. Quiet needs the ticks, and
/// Checked and the total need the calls to the main front end.
const RULES: &str = r#"
:Hook a ev:Webhook ; ev:url "http://receiver.invalid/" .
:Marked a ev:AtomicEvent ; ev:on ev:Insert ; ev:match ":log :n ?n" ; ev:takeAction :Hook .
:Text a ev:AtomicEvent ; ev:on ev:Insert ; ev:match ":long :text ?text" .
:Posted a ev:AtomicEvent ; ev:on ev:External ; ev:field "k", "n" ; ev:partitionBy "?k" ; ev:takeAction
  :Hook, [ a ev:Signal ; ev:event :Echo ],
  [ a ev:SparqlUpdate ; ev:update """DELETE { :total :is ?t } INSERT { :total :is ?u }
      WHERE { OPTIONAL { :total :is ?t } BIND(COALESCE(?t, 0) + 1 AS ?u) }""" ] .
:Echo a ev:AtomicEvent ; ev:on ev:External ; ev:field "k", "n" .
:Never a ev:AtomicEvent ; ev:on ev:External ; ev:field "n" .
:Paired a ev:ComplexEvent ; ev:partitionBy "?n" ; ev:takeAction :Hook ;
  ev:stages ( [ ev:await [ ev:operator ev:And ; ev:operands :Posted, :Echo ] ] ) .
:Quiet a ev:ComplexEvent ; ev:partitionBy "?n" ; ev:takeAction :Hook ;
  ev:stages ( [ ev:await :Posted ] [ ev:await [ ev:operator ev:Not ; ev:operands :Never ] ; ev:within 2 ] ) .
:Checked a ev:Stream ; ev:from :Posted ; ev:partitionBy "?k" ; ev:takeAction :Hook ;
  ev:hasCondition [ ev:ask "ASK { FILTER NOT EXISTS { ?k :off true } }" ] .
"#;

/// How long Quiet waits, in milliseconds.
pub const QUIET_MILLIS: i64 = 2_000;

/// The rules as the first front end, which is the main one, publishes them.
static SHARED_RULES: LazyLock<Arc<RuleSet>> = LazyLock::new(|| {
    let mut rules = workload::load(RULES);
    rules.version.main = Some(Front::id_of(&directory_id(0)));
    rules.into()
});

fn directory_id(front: usize) -> String {
    format!("front{front}")
}

/// What all members of one run have in common.
#[derive(Clone)]
pub struct Setup {
    pub partitions: u32,
    pub lease: Duration,
    pub limits: Limits,
    pub outside: Outside,
}

/// A front end that takes requests.
pub struct ReadyFront {
    pub data: Arc<StoreHandle>,
    pub node: Node,
}

impl Setup {
    /// A server with the empty streams of a cluster that has just been founded.
    pub fn found_cluster(&self) -> JetStream {
        let config = ClusterConfig {
            format: FORMAT,
            id: CLUSTER_ID.into(),
            partitions: self.partitions,
            replicas: 1,
            lease: self.lease,
            stream_bytes: None,
        };
        let mut jetstream = JetStream::default();
        let partitions = (0..self.partitions).map(StreamId::Partition);
        for id in partitions.chain([StreamId::Rules, StreamId::Members]) {
            let mut stream =
                Stream { prefix: format!("{NAME}.{CLUSTER_ID}.{id}."), ..Stream::default() };
            match id {
                StreamId::Rules => stream.description = serde_json::to_string(&config).ok(),
                StreamId::Members => stream.max_age = Some(self.lease),
                StreamId::Partition(_) | StreamId::Store(_) => {}
            }
            jetstream.streams.insert(format!("{NAME}-{id}"), stream);
        }
        jetstream
    }

    pub fn cluster(&self, process: &Process, connection: &Connection) -> Cluster {
        Cluster {
            name: NAME.into(),
            id: CLUSTER_ID.into(),
            partitions: self.partitions,
            max_partition: self.limits.max_partition,
            max_event_bytes: None,
            broker: Arc::new(connection.clone()),
            runtime: process.runtime(),
        }
    }

    /// The result is set once the front end has the cluster's rules.
    pub fn start_front(
        &self,
        index: usize,
        disk: &Disk,
        cluster: Cluster,
    ) -> Arc<OnceLock<ReadyFront>> {
        let runtime = cluster.runtime.clone();
        let storage = Storage::recover(disk.files(), &self.limits).expect("recovery failed");
        let store = storage.store.clone();
        let history = storage.outbox.history();
        let rules = storage.machine.engine.rules().clone();
        let has_rules = rules.version.number > 0;
        let writer = Writer::new(rules, EVALUATOR.clone(), self.limits.clone());
        let (driver, commits, _) = Driver::new(storage, writer, runtime.clock(), true)
            .expect("the first checkpoint failed");
        commits.start_dispatch();
        let node = Node { commits: commits.clone(), history };
        runtime.spawn(drive(driver, node.clone(), runtime.clone()).boxed());

        let front = Arc::new(Front::new(cluster, &directory_id(index)));
        let data = StoreHandle::new(store, None, commits);
        let dataset = SimulatedDataset { data: data.clone(), outside: self.outside.clone() };
        let ready = Arc::new(OnceLock::new());
        let result = ready.clone();
        let start = async move {
            Front::assign(Some(&front), &node).await.unwrap();
            if !has_rules {
                let rules = share_rules(&front).await;
                node.commits.submit(Proposal::Rules(rules.into()), None).await.unwrap();
            }
            for task in front.tasks(node.clone(), Arc::new(dataset), String::new()) {
                let task = task.map(|ended| panic!("a front end's task has ended: {ended:?}"));
                front.cluster.runtime.spawn(task.boxed());
            }
            ready.get_or_init(|| ReadyFront { data, node });
        };
        runtime.spawn(start.boxed());
        result
    }

    /// The worker stops in order when the result is dropped. `on_claim` is called for each partition
    /// that it takes.
    pub fn start_worker(
        &self,
        cluster: Cluster,
        on_claim: impl Fn() + Send + Sync + 'static,
    ) -> oneshot::Sender<()> {
        let runtime = cluster.runtime.clone();
        let run_effects = Box::new({
            let runtime = runtime.clone();
            let outside = self.outside.clone();
            move |effects| {
                on_claim();
                run_effects(effects, outside.clone(), runtime.clone()).boxed()
            }
        });
        let worker = Worker::new(cluster, self.lease, "w", run_effects, self.limits.clone(), true);
        let (stop, stopped) = oneshot::channel();
        let run = worker.run(stopped.map(drop), watch::Sender::default());
        runtime.spawn(run.map(|ended| ended.expect("the worker failed")).boxed());
        stop
    }
}

/// Does what the driver's thread does in a server.
async fn drive(mut driver: Driver<JournalLog>, node: Node, runtime: Runtime) {
    loop {
        let wait = driver.step().expect("the driver failed");
        runtime.timeout(wait, node.commits.message_sent()).await;
    }
}

/// Publishes the rules, unless another front end has. Returns them as the cluster has them.
async fn share_rules(front: &Front) -> RuleSet {
    let shared = front.shared_rules();
    loop {
        match shared.fetch(0).await {
            Ok(Some(rules)) => return rules,
            Ok(None) => drop(shared.put(&SHARED_RULES, 0).await),
            Err(_) => front.cluster.runtime.sleep(HEARTBEAT).await,
        }
    }
}

/// The effects end with their partition, as they do in a worker.
async fn run_effects(partition: Effects, outside: Outside, runtime: Runtime) {
    let Effects { mut effects, commits, dataset, source, limits, .. } = partition;
    let io = SimulatedIo { dataset, commits, outside, rules: SHARED_RULES.clone() };
    let runner = Arc::new(Runner { io, directory: source, limits });
    let mut tasks = Vec::new();
    while let Some(effect) = effects.recv().await {
        tasks.push(runtime.start(run_effect(runner.clone(), effect)));
    }
}
