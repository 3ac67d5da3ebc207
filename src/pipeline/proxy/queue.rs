//! The writes that wait for the upstream store.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use tokio::sync::{oneshot, watch};

use super::turns::TurnsView;
use crate::config::{BATCH_TIME, DOUBT_POLL};
use crate::pipeline::arrivals::Arrival;
use crate::pipeline::handle::{Permit, Reply};
use crate::pipeline::reconcile::Reconciler;
use crate::pipeline::{Applied, CommitError, WriteRequest};
use crate::store::upstream::{Credentials, PassThroughUpdate, Upstream};

pub struct Waiting {
    pub update: WriteRequest,
    pub credentials: Credentials,
    pub arrival: Arrival,
    /// Whether no trigger can match the request, and no follower needs its change.
    pub may_pass_through: bool,
    /// Set if the request is passed on as it is.
    pub script: Option<PassThroughUpdate>,
    /// How often another writer has overtaken it, and when that first happened, in steady time.
    pub conflicts: u32,
    pub first_conflict: Option<Duration>,
    reply: Reply,
    _permit: Option<Permit>,
}

impl Waiting {
    /// A client that has gone away needs no answer.
    pub fn answer(self, answer: Result<Applied, CommitError>) {
        drop(self.reply.send(answer));
    }
}

/// The end of the queue that requests are put into.
pub struct Writes {
    pub upstream: Arc<Upstream>,
    /// It is missing in the simulation.
    pub reconciler: Option<Arc<Reconciler>>,
    /// It is there on a front end of a cluster.
    pub turns: Option<TurnsView>,
    pub(super) settled_commit: Option<watch::Receiver<Option<u64>>>,
    queue: Sender<Waiting>,
}

impl Writes {
    /// The last commit, if the store has just that one now.
    pub fn settled_commit(&self) -> Option<u64> {
        *self.settled_commit.as_ref()?.borrow()
    }

    /// Answers when the store has the change, and its events are on disk.
    pub async fn submit(
        &self,
        update: WriteRequest,
        credentials: Credentials,
        arrival: Arrival,
        permit: Option<Permit>,
    ) -> Result<Applied, CommitError> {
        let (reply, answer) = oneshot::channel();
        drop(self.queue.send(Waiting {
            update,
            credentials,
            arrival,
            may_pass_through: false,
            script: None,
            conflicts: 0,
            first_conflict: None,
            reply,
            _permit: permit,
        }));
        answer.await.map_err(|_| CommitError::Stopped)?
    }
}

pub struct Queue {
    writes: Receiver<Waiting>,
    last_batch_len: usize,
    last_batch_start: Instant,
}

impl Queue {
    pub fn new(upstream: Arc<Upstream>) -> (Writes, Self) {
        let (queue, writes) = mpsc::channel();
        (
            Writes { upstream, reconciler: None, turns: None, settled_commit: None, queue },
            Self { writes, last_batch_len: 0, last_batch_start: Instant::now() },
        )
    }

    pub fn waiting(&self) -> Vec<Waiting> {
        self.writes.try_iter().collect()
    }

    /// Waits for at least one write, or with `must_poll` only for a moment.
    pub fn next_batch(&mut self, must_poll: bool) -> Option<Vec<Waiting>> {
        let took = self.last_batch_start.elapsed();
        let mut batch = self.waiting();
        // The clients that were just answered tend to write again at once. Without this pause they
        // would form a second group, and the two groups would take turns with half a batch each.
        let expected = batch.len() + self.last_batch_len;
        let end = Instant::now() + BATCH_TIME.min(took / 3);
        while batch.len() < expected.max(1) {
            let timeout = match (batch.is_empty(), must_poll) {
                (false, _) => end.saturating_duration_since(Instant::now()),
                (true, true) => DOUBT_POLL,
                (true, false) => Duration::MAX,
            };
            match self.writes.recv_timeout(timeout) {
                Ok(write) => batch.push(write),
                Err(RecvTimeoutError::Disconnected) if batch.is_empty() => return None,
                Err(_) => break,
            }
        }
        batch.extend(self.waiting());
        self.last_batch_len = batch.len();
        self.last_batch_start = Instant::now();
        Some(batch)
    }
}
