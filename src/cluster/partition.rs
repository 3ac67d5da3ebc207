//! Runs one partition: catches up with its stream, claims it, and does what the commit thread does in a
//! single server. Nothing that it decides takes effect before it has read it back from the stream.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use tokio::sync::mpsc::{self, Receiver, UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::watch;
use tokio::task::{JoinSet, block_in_place};
use tokio::time::sleep;
use tracing::{info, warn};
use triplewire_engine::engine::Role;
use triplewire_engine::rules::RuleSet;
use triplewire_sparql::term::Time;

use super::call::answering;
use super::ground::{Claim, RemoteDataset};
use super::inbox::{Entry, Sender, pack};
use super::log::{self, Line};
use super::relay::Relay;
use super::replica::Replica;
use super::snapshot::{self, Saved};
use super::worker::{ClusterView, Worker};
use super::{Alarm, Cluster, ClusterError, Result};
use crate::action::Runner;
use crate::config::{HEARTBEAT, SNAPSHOT_PAUSE};
use crate::disk::encode;
use crate::dispatch::{Dispatcher, LiveIo};
use crate::inspect::Node;
use crate::pipeline::{AdminCommand, Effect, Handle, Message, Proposal, Record, Reply};

/// The request for its worker's name and its position.
pub const OWNER: &str = "owner";
/// How many messages are read ahead, and applied together.
const READ_AHEAD: usize = 64;
/// The pause before a snapshot that takes the place of one that has failed, or has left the stream full.
const RETRY_PAUSE: Duration = Duration::from_secs(1);

struct Partition {
    number: u32,
    worker: Arc<Worker>,
    replica: Replica,
    /// The number of its claim.
    claim: u64,
    /// The number of its last record, and those who wait for theirs.
    written: u64,
    replies: HashMap<u64, Reply>,
    /// The time of its last tick.
    ticked: Time,
    /// The bytes in its stream past which events for it wait.
    limit: u64,
    saved_at: Instant,
    /// Whether the last snapshot has failed, or has left the stream full.
    must_save_again: bool,
    save_alarm: Alarm,
    records: UnboundedSender<(u64, Vec<u8>)>,
    effects: UnboundedSender<Effect>,
    rules: watch::Sender<Arc<RuleSet>>,
    position: watch::Sender<u64>,
    /// They end with it, and it with any of them.
    helpers: JoinSet<Result<()>>,
    saving: JoinSet<Result<Saved>>,
}

/// Ends when another worker has claimed the partition, or this one stops.
pub async fn run(
    number: u32,
    worker: Arc<Worker>,
    mut outlook: watch::Receiver<ClusterView>,
) -> Result<()> {
    let (mut partition, mut lines, mut jobs) =
        Partition::claim(number, worker, outlook.clone()).await?;
    while partition.replica.inbox.claim == partition.claim {
        let ClusterView { horizon, lease_end, is_stopping } = *outlook.borrow_and_update();
        if Instant::now() >= lease_end || is_stopping && partition.replica.outbox.is_idle() {
            return Ok(());
        }
        let due = if is_stopping { None } else { partition.dispatch(horizon)? };
        let nap =
            due.map_or(HEARTBEAT, |due| partition.worker.clock.now().until(due).min(HEARTBEAT));
        tokio::select! {
            batch = next_lines(&mut lines) => partition.apply(batch?)?,
            Some(job) = jobs.recv() => partition.take(job, horizon)?,
            Some(ended) = partition.helpers.join_next() => return ended?,
            _ = outlook.changed() => {}
            () = sleep(nap) => {}
        }
    }
    info!("partition {number} has gone to another worker");
    Ok(())
}

async fn next_lines(lines: &mut Receiver<Line>) -> Result<Vec<Line>> {
    let mut batch = Vec::new();
    match lines.recv_many(&mut batch, READ_AHEAD).await {
        0 => Err(ClusterError("the messages after its snapshot are gone".into())),
        _ => Ok(batch),
    }
}

async fn catch_up(replica: &mut Replica, lines: &mut Receiver<Line>, end: u64) -> Result<()> {
    while replica.position < end {
        let batch = next_lines(lines).await?;
        block_in_place(|| replica.apply(batch, |_, _, _| {}))?;
    }
    Ok(())
}

/// Writes the owner's records, all that wait at once.
async fn write(
    cluster: &Cluster,
    number: u32,
    claim: u64,
    mut records: UnboundedReceiver<(u64, Vec<u8>)>,
) -> Result<()> {
    let mut batch = Vec::new();
    while records.recv_many(&mut batch, 1 << 12).await > 0 {
        let entries =
            pack(Sender::Owner(claim), batch.iter().map(|(number, it)| (*number, &it[..])));
        log::append(cluster, number, &entries).await?;
        batch.clear();
    }
    Ok(())
}

impl Partition {
    /// The worker before it goes on until this one is nearly ready.
    async fn claim(
        number: u32,
        worker: Arc<Worker>,
        outlook: watch::Receiver<ClusterView>,
    ) -> Result<(Self, Receiver<Line>, UnboundedReceiver<Message>)> {
        let (cluster, role) = (worker.cluster.clone(), Role::Partition(number));
        let snapshot = snapshot::latest(&cluster, number).await?;
        let mut replica =
            block_in_place(|| Replica::load(cluster.seat(role), snapshot, &worker.limits))?;
        let (stream, mut helpers) = (cluster.stream(number).await?, JoinSet::new());
        let info = stream.get_info().await?;
        let limit = cluster.partition_limit(&info);
        let (sender, mut lines) = mpsc::channel(READ_AHEAD);
        let follow = log::follow(stream, number, replica.position, sender);
        helpers.spawn(follow.map(Ok));
        catch_up(&mut replica, &mut lines, info.state.last_sequence).await?;
        let claim = log::append(&cluster, number, &[Entry::Claim]).await?;
        catch_up(&mut replica, &mut lines, claim).await?;
        info!("took partition {number}");
        replica.core.questions = replica.core.engine.questions();

        let ((records, to_write), (effects, to_run)) = (unbounded_channel(), unbounded_channel());
        helpers.spawn(async move { write(&cluster, number, claim, to_write).await });
        let mut partition = Self {
            rules: watch::Sender::new(replica.core.engine.rules().clone()),
            position: watch::Sender::new(replica.position),
            number,
            worker,
            replica,
            claim,
            written: 0,
            replies: HashMap::new(),
            ticked: Time::default(),
            limit,
            saved_at: Instant::now(),
            must_save_again: false,
            save_alarm: Alarm::default(),
            records,
            effects,
            helpers,
            saving: JoinSet::new(),
        };
        for order in AdminCommand::settings(partition.worker.acts, &partition.worker.limits) {
            partition.write(&Record::Order(Time::default(), order))?;
        }
        let max_event = partition.worker.cluster.max_event;
        if partition.replica.outbox.progress.max_event != max_event {
            partition
                .write(&Record::Order(Time::default(), AdminCommand::LimitEvents(max_event)))?;
        }
        let jobs = partition.hire(to_run, outlook);
        Ok((partition, lines, jobs))
    }

    /// Starts those who run its errands, relay its exports and answer for it. Gives the jobs that they send.
    fn hire(
        &mut self,
        effects: UnboundedReceiver<Effect>,
        outlook: watch::Receiver<ClusterView>,
    ) -> UnboundedReceiver<Message> {
        let Worker { cluster, name, clock, links, limits, acts, .. } = &*self.worker;
        let ((commits, jobs), (sender, receiver)) =
            (Handle::new(clock.clone(), limits), unbounded_channel());
        std::thread::spawn(move || jobs.into_iter().all(|job| sender.send(job).is_ok()));
        let node = Node { commits: commits.clone(), history: self.replica.outbox.history() };
        let ground = Arc::new(RemoteDataset {
            claim: Claim { partition: self.number, number: self.claim },
            cluster: cluster.clone(),
            rules: self.rules.subscribe(),
            patience: limits.retry_for,
        });
        let reach = LiveIo { links: links.clone(), ground, commits, rules: self.rules.subscribe() };
        let runner = Runner { reach, directory: cluster.id.clone(), limits: limits.clone() };
        let dispatcher = Dispatcher::new(runner, *acts).serve(effects);
        self.helpers.spawn(dispatcher.map(Ok));

        let (role, name, position) =
            (Role::Partition(self.number), name.clone(), self.position.subscribe());
        self.helpers.spawn(cluster.clone().answer(role, node.clone(), move |asked, request| {
            let owner = (name.clone(), *position.borrow());
            (asked == OWNER).then(|| answering(request, |()| async { Ok(owner) }))
        }));
        let relay = Relay::new(cluster.clone(), role, node, Default::default());
        self.helpers.spawn(relay.run(Some(outlook)));
        receiver
    }

    fn write(&mut self, record: &Record) -> Result<u64> {
        self.written += 1;
        self.records.send((self.written, encode(record)?))?;
        Ok(self.written)
    }

    /// Only what the front ends have relayed up to may move the clock, so that is its records' time.
    fn take(&mut self, job: Message, horizon: Time) -> Result<()> {
        let (record, reply) = match job {
            Message::Settled(outcome) => (Record::Settled(self.worker.clock.now(), outcome), None),
            Message::Answered(answer) => (Record::Answer(horizon, answer), None),
            // Until there is a horizon it has no time, and is tried again.
            Message::Submit(Proposal::Signal(signal), reply, _) if horizon > Time::default() => {
                (Record::Events(horizon, signal), Some(reply))
            }
            Message::Submit(Proposal::Order(order), reply, _) => {
                (Record::Order(horizon, order), Some(reply))
            }
            Message::Inspect(look) => {
                block_in_place(|| look(&self.replica.core));
                return Ok(());
            }
            _ => return Ok(()),
        };
        let number = self.write(&record)?;
        self.replies.extend(reply.map(|reply| (number, reply)));
        Ok(())
    }

    fn apply(&mut self, lines: Vec<Line>) -> Result<()> {
        let Self { replica, replies, claim, number: partition, .. } = self;
        block_in_place(|| {
            replica.apply(lines, |sender, number, applied| {
                for (rule, count) in &applied.dropped {
                    warn!(%rule, count, "a change of rule {rule} dropped open instances or waiting events in partition {partition}: {count}");
                }
                if sender == Sender::Owner(*claim) && let Some(reply) = replies.remove(&number) {
                    drop(reply.send(Ok(applied)));
                }
            })
        })?;
        self.rules.send_replace(replica.core.engine.rules().clone());
        self.position.send_replace(replica.position);
        Ok(())
    }

    /// Does what is due. Tells when the next run is.
    fn dispatch(&mut self, horizon: Time) -> Result<Option<Time>> {
        let Replica { core, outbox, .. } = &mut self.replica;
        // Until the claim's settings are in, the outbox may still say that actions run.
        if self.worker.acts || outbox.progress.is_mute {
            core.effects(outbox, self.worker.clock.now())?
                .for_each(|it| drop(self.effects.send(it)));
        }
        let is_awaited = self.ticked > core.engine.now();
        if !is_awaited && core.engine.next_deadline().is_some_and(|due| due <= horizon) {
            self.ticked = horizon;
            self.write(&Record::Tick(horizon))?;
        }
        self.save()?;
        Ok(self.replica.outbox.next_due().filter(|_| self.worker.acts))
    }

    /// Takes a snapshot when the stream is long enough to pay for it, or would soon be full.
    fn save(&mut self) -> Result<()> {
        if let Some(saved) = self.saving.try_join_next() {
            let what = format!("save a snapshot of partition {}", self.number);
            let saved = self.save_alarm.watch(what, saved?);
            self.must_save_again = !matches!(saved, Some(Saved::Trimmed));
            self.saved_at = Instant::now();
        }
        let (Replica { saved_bytes, unsaved_bytes, position, .. }, worker) =
            (&self.replica, &self.worker);
        let is_tight = *unsaved_bytes > self.limit.saturating_sub(*saved_bytes) / 2;
        let pause = if is_tight { HEARTBEAT } else { SNAPSHOT_PAUSE };
        let is_due = *unsaved_bytes > worker.limits.max_journal.max(*saved_bytes)
            || *unsaved_bytes > 0 && self.saved_at.elapsed() > pause
            || self.must_save_again && self.saved_at.elapsed() > RETRY_PAUSE;
        if is_due && self.saving.is_empty() {
            let (cluster, position) = (worker.cluster.clone(), *position);
            let bytes = block_in_place(|| self.replica.snapshot(self.limit))?;
            self.saving.spawn(snapshot::save(cluster, self.number, position, bytes));
        }
        Ok(())
    }
}
