//! The log through which the front ends of one upstream store take turns, and tell each other their changes.
//!
//! Each message has the whole queue for the turn, and is appended by compare-and-set on the one before. So a front end
//! that has lost its turn can append no change. The messages with changes are linked backwards. JetStream drops the
//! oldest messages when the stream is full.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use tokio::runtime::Handle;
use tokio::sync::OnceCell;
use triplewire_engine::event::FrontId;
use triplewire_sparql::guard::Cancel;
use triplewire_sparql::term::digest;

use super::blob::Blob;
use super::broker::RollingStream;
use super::members::Member;
use super::streams::StreamId;
use super::{Cluster, ClusterError, Result, decode};
use crate::config::{
    HEARTBEAT, JOIN_TIME, NATS_PIECE_BYTES, NATS_TIME, PEER_ABSENCE, STORE_LOG_BYTES, TURN_POLL,
};
use crate::disk::encode;
use crate::pipeline::CommitError;
use crate::pipeline::peers::{
    Entries, Entry, LogStatus, NO_COMMIT, Peers, PeersError, SharedChange,
};

const SUBJECT: &str = "turn";
/// One change may fill one part in this many of the stream. A larger one is left out.
const CHANGE_SHARE: u64 = 2;

/// The names of its fields, and of those of its parts, are stored.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Message {
    /// The first has the turn, and the others wait for it.
    queue: Vec<FrontId>,
    /// Whether the front ends take turns. If not, the first has kept the turn, or there was none yet.
    is_shared: bool,
    /// The number of the last earlier message with a change, or 0.
    earlier_change: u64,
    change: Option<StoredChange>,
}

/// A change of the front end that has the turn.
#[derive(Clone, Serialize, Deserialize)]
struct StoredChange {
    commit: u64,
    body: Body,
}

impl StoredChange {
    /// Stands for changes that were made without turns, as all were before the log began.
    const GAP: Self = Self { commit: NO_COMMIT, body: Body::LeftOut };
}

#[derive(Clone, Serialize, Deserialize)]
enum Body {
    Whole(ByteBuf),
    /// The list of a [`Blob`]'s pieces.
    InPieces(ByteBuf),
    LeftOut,
}

/// The log's last message, as far as it is known. Its change counts as an earlier one.
#[derive(Clone, Default)]
struct Head {
    number: u64,
    message: Message,
}

impl Head {
    fn new(number: u64, mut message: Message) -> Self {
        if message.change.take().is_some() {
            message.earlier_change = number;
        }
        Self { number, message }
    }
}

pub struct StoreLog {
    cluster: Arc<Cluster>,
    front: FrontId,
    id: u64,
    runtime: Handle,
    /// The stream's `max_bytes`, once the stream is there.
    max_bytes: OnceCell<u64>,
    head: Mutex<Head>,
    /// The last change that the holder of the turn has seen.
    last_change_in_turn: Mutex<u64>,
    /// When a peer last had a lease, or else when this process started.
    peer_seen: Mutex<Instant>,
    holds_lease: AtomicBool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl StoreLog {
    /// Front ends with the same `store_name` are peers. This starts to renew the front end's lease on the store.
    pub fn start(cluster: Arc<Cluster>, front: FrontId, store_name: &str) -> Arc<Self> {
        let log = Arc::new(Self {
            id: (digest([cluster.id.as_str(), store_name]) as u64).max(1),
            peer_seen: Mutex::new(cluster.runtime.now()),
            cluster,
            front,
            runtime: Handle::current(),
            max_bytes: OnceCell::new(),
            head: Mutex::default(),
            last_change_in_turn: Mutex::default(),
            holds_lease: AtomicBool::new(true),
        });
        tokio::spawn(log.clone().keep_lease());
        log
    }

    /// Gives up the lease, so that no peer waits for it to expire.
    pub async fn resign(&self) {
        self.hold_lease(false);
        _ = self.cluster.runtime.timeout(NATS_TIME, self.cluster.resign(self.member())).await;
    }

    /// The front end's own lease reports the failures that this one would have.
    async fn keep_lease(self: Arc<Self>) {
        let mut has_lease = false;
        loop {
            if self.holds_lease.load(Ordering::Relaxed) {
                has_lease = true;
                _ = self.cluster.renew(self.member(), &()).await;
            } else if has_lease {
                has_lease = self.cluster.resign(self.member()).await.is_err();
            }
            self.cluster.runtime.sleep(HEARTBEAT).await;
        }
    }

    fn member(&self) -> Member<'static> {
        Member::StoreFront { store: self.id, front: self.front }
    }

    fn stream(&self) -> StreamId {
        StreamId::Store(self.id)
    }

    /// Returns the stream's `max_bytes`. The lease comes first, so that a peer that queues later finds it.
    async fn open(&self) -> Result<u64> {
        let open = async || {
            let cluster = &self.cluster;
            cluster.renew(self.member(), &()).await?;
            let config = cluster.config().await?;
            let max_bytes = config
                .stream_bytes
                .map_or(STORE_LOG_BYTES, |bytes| STORE_LOG_BYTES.min(bytes as u64));
            let stream = RollingStream {
                name: cluster.stream_name(self.stream()),
                subjects: cluster.subject_in(self.stream(), ">"),
                replicas: config.replicas,
                max_bytes,
            };
            cluster.connected()?.ensure_stream(stream).await.map(|()| max_bytes)
        };
        self.max_bytes.get_or_try_init(open).await.copied()
    }

    async fn read_head(&self) -> Result<Head> {
        let head = match self.cluster.last_message(self.stream(), SUBJECT).await? {
            Some(stored) => Head::new(stored.number, decode(&stored.payload)?),
            None => Head::default(),
        };
        *lock(&self.head) = head.clone();
        Ok(head)
    }

    /// Appends what `edit` makes of the last message, unless that is nothing. Returns the new head.
    async fn update(&self, edit: impl Fn(Message) -> Option<Message>) -> Result<Option<Head>> {
        let mut head = lock(&self.head).clone();
        let mut is_fresh = false;
        loop {
            if let Some(message) = edit(head.message.clone()) {
                let subject = self.cluster.subject_in(self.stream(), SUBJECT);
                let broker = self.cluster.connected()?;
                match broker.publish(subject, encode(&message)?, Some(head.number)).await {
                    Ok(number) => {
                        head = Head::new(number, message);
                        *lock(&self.head) = head.clone();
                        return Ok(Some(head));
                    }
                    Err(ClusterError::Conflict) => {}
                    Err(error) => return Err(error),
                }
            } else if is_fresh {
                return Ok(None);
            }
            head = self.read_head().await?;
            is_fresh = true;
        }
    }

    /// The peers that have a lease.
    async fn peers(&self) -> Result<Vec<FrontId>> {
        let mut peers = self.cluster.store_fronts(self.id).await?;
        peers.retain(|front| *front != self.front);
        if !peers.is_empty() {
            *lock(&self.peer_seen) = self.cluster.runtime.now();
        }
        Ok(peers)
    }

    /// A peer that is away for a short time must find all changes when it comes back.
    fn awaits_peers(&self, message: &Message) -> bool {
        message.is_shared && self.cluster.runtime.since(*lock(&self.peer_seen)) < PEER_ABSENCE
    }

    fn status_of(&self, message: &Message, has_peers: bool) -> LogStatus {
        LogStatus {
            last_change: message.earlier_change,
            is_queued: message.queue.contains(&self.front),
            has_kept_turn: !message.is_shared && message.queue == [self.front],
            may_keep_turn: !has_peers && !self.awaits_peers(message),
        }
    }

    /// Even a front end that has the turn queues anew, so that no late message of its last turn can be appended.
    async fn queue_for_turn(&self, cancel: &Cancel) -> Result<LogStatus> {
        let runtime = &self.cluster.runtime;
        self.open().await?;
        let enqueue = |mut message: Message| {
            message.queue.retain(|front| *front != self.front);
            message.queue.push(self.front);
            Some(message)
        };
        let mut head = self.update(enqueue).await?.unwrap_or_default();
        let start = runtime.now();
        let mut leases_read = start;
        while head.message.queue.first() != Some(&self.front) {
            if cancel.is_cancelled() {
                return Err(CommitError::Stopped.into());
            }
            runtime.sleep((runtime.since(start) / 8).clamp(TURN_POLL, HEARTBEAT / 4)).await;
            if runtime.since(leases_read) > HEARTBEAT {
                leases_read = runtime.now();
                self.remove_absent(&head.message.queue).await?;
            }
            head = self.read_head().await?;
            if !head.message.queue.contains(&self.front) {
                head = self.update(enqueue).await?.unwrap_or_default();
            }
        }
        *lock(&self.last_change_in_turn) = head.message.earlier_change;
        let has_peers = self.awaits_peers(&head.message) || !self.peers().await?.is_empty();
        if has_peers && !head.message.is_shared {
            // A log begins with a change, so that 0 is the position only of who has read nothing.
            let first = Some(StoredChange::GAP).filter(|_| head.message.earlier_change == 0);
            head = self.append_in_turn(first, true).await?;
        }
        Ok(self.status_of(&head.message, has_peers))
    }

    /// Takes those of some queued front ends off the queue that have no lease. They may come back, so turns go on.
    async fn remove_absent(&self, queued: &[FrontId]) -> Result<()> {
        let peers = self.peers().await?;
        let is_absent = |front: &FrontId| {
            *front != self.front && queued.contains(front) && !peers.contains(front)
        };
        let remove = |mut message: Message| {
            let is_shared = message.earlier_change > 0;
            (message.queue.extract_if(.., |front| is_absent(front)).count() > 0)
                .then_some(Message { is_shared, ..message })
        };
        self.update(remove).await.map(drop)
    }

    /// The message, if it shows that this front end's turn goes on.
    fn in_turn(&self, message: Message) -> Option<Message> {
        let is_ours = message.queue.first() == Some(&self.front)
            && message.earlier_change == *lock(&self.last_change_in_turn);
        is_ours.then_some(message)
    }

    async fn append_in_turn(&self, change: Option<StoredChange>, is_shared: bool) -> Result<Head> {
        let append =
            |message| Some(Message { is_shared, change: change.clone(), ..self.in_turn(message)? });
        let head = self.update(append).await?.ok_or(ClusterError::TurnLost)?;
        *lock(&self.last_change_in_turn) = head.message.earlier_change;
        Ok(head)
    }

    async fn body_of(&self, bytes: &[u8]) -> Result<Body> {
        Ok(if bytes.len() as u64 > self.open().await? / CHANGE_SHARE {
            Body::LeftOut
        } else if bytes.len() > NATS_PIECE_BYTES {
            Body::InPieces(Blob::put_pieces(&self.cluster, self.stream(), bytes).await?.1.into())
        } else {
            Body::Whole(bytes.to_vec().into())
        })
    }

    /// The messages with changes from `last` back to the one after `after`. A message without a change stands for those
    /// that are gone.
    async fn messages_back(&self, after: u64, last: u64) -> Result<Vec<(u64, Message)>> {
        let mut messages = Vec::new();
        let mut number = last;
        // A front end that has read nothing yet needs no history.
        while number > after && after > 0 {
            let stored = self.cluster.message(self.stream(), number).await;
            let Some(stored) = self.unless_dropped(number, stored).await? else { break };
            let message: Message = decode(&stored.payload)?;
            let earlier = message.earlier_change;
            messages.push((number, message));
            number = earlier;
        }
        if number != after {
            messages.push((number, Message::default()));
        }
        Ok(messages)
    }

    /// Gives nothing in place of an error, if that is because JetStream has dropped the message with this number.
    async fn unless_dropped<T>(&self, number: u64, read: Result<T>) -> Result<Option<T>> {
        match read {
            Err(_) if self.cluster.info(self.stream()).await?.first > number => Ok(None),
            read => read.map(Some),
        }
    }

    async fn entry_of(&self, number: u64, message: &Message) -> Result<Entry> {
        let Some(StoredChange { commit, body }) = &message.change else {
            return Ok(Entry { number, own_commit: None, change: None });
        };
        let change = match body {
            Body::Whole(bytes) => Some(decode(bytes)?),
            Body::InPieces(list) => {
                let blob = Blob::listed(self.stream(), number, list)?;
                let mut bytes = Vec::new();
                let read = blob.read_into(&self.cluster, &mut bytes).await;
                let read = self.unless_dropped(blob.pieces[0], read).await?;
                read.map(|()| decode(&bytes)).transpose()?
            }
            Body::LeftOut => None,
        };
        let own_commit = (message.queue.first() == Some(&self.front)).then_some(*commit);
        Ok(Entry { number, own_commit, change })
    }

    /// Outlasts the election of a new leader for the stream. Without a connection it fails at once.
    fn with_retries<T, F: Future<Output = Result<T>>>(
        &self,
        attempt: impl FnMut() -> F,
    ) -> Result<T, PeersError> {
        let runtime = &self.cluster.runtime;
        let mut first_failure = None;
        let may_repeat = |error: &ClusterError| {
            matches!(error, ClusterError::Nats(_))
                && runtime.since(*first_failure.get_or_insert_with(|| runtime.now())) < JOIN_TIME
        };
        self.once(runtime.retry_while("use the store's stream", attempt, may_repeat))
    }

    fn once<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T, PeersError> {
        self.runtime.block_on(work).map_err(|error| PeersError(error.to_string()))
    }
}

impl Peers for StoreLog {
    fn log_id(&self) -> u64 {
        self.id
    }

    fn is_connected(&self) -> bool {
        self.cluster.broker.is_connected()
    }

    fn status(&self) -> Result<LogStatus, PeersError> {
        self.once(async {
            self.open().await?;
            let has_peers = !self.peers().await?.is_empty();
            Ok(self.status_of(&self.read_head().await?.message, has_peers))
        })
    }

    fn take_turn(&self, cancel: &Cancel) -> Result<LogStatus, PeersError> {
        self.with_retries(|| self.queue_for_turn(cancel))
    }

    fn changes(&self, after: u64, last: u64) -> Result<Entries<'_>, PeersError> {
        let messages = self.with_retries(|| self.messages_back(after, last))?.into_iter().rev();
        Ok(Box::new(
            messages.map(|(number, message)| self.with_retries(|| self.entry_of(number, &message))),
        ))
    }

    fn append(&self, commit: u64, change: &SharedChange) -> Result<u64, PeersError> {
        let bytes = encode(change).map_err(|error| PeersError(error.to_string()))?;
        let body = self.with_retries(|| self.body_of(&bytes))?;
        let change = Some(StoredChange { commit, body });
        Ok(self.with_retries(|| self.append_in_turn(change.clone(), true))?.number)
    }

    fn append_gap(&self, keeps_turn: bool) -> Result<u64, PeersError> {
        Ok(self.once(self.append_in_turn(Some(StoredChange::GAP), !keeps_turn))?.number)
    }

    fn hold_lease(&self, holds: bool) {
        self.holds_lease.store(holds, Ordering::Relaxed);
    }

    fn end_turn(&self) -> Result<(), PeersError> {
        let leave = |mut message: Message| {
            message.queue.remove(message.queue.iter().position(|front| *front == self.front)?);
            Some(message)
        };
        self.once(self.update(leave)).map(drop)
    }
}
