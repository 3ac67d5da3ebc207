//! The writes that wait for the upstream store.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use crate::config::{BATCH_TIME, DOUBT_POLL};
use crate::pipeline::job::{Permit, Reply};
use crate::pipeline::{Applied, CommitError, WriteRequest};
use crate::store::upstream::{Credentials, PassThroughUpdate, Upstream};

pub struct Waiting {
    pub work: WriteRequest,
    pub credentials: Credentials,
    /// Set if no trigger can match the request.
    pub script: Option<PassThroughUpdate>,
    reply: Reply,
    _place: Option<Permit>,
}

impl Waiting {
    /// A client that has gone away needs no answer.
    pub fn answer(self, answer: Result<Applied, CommitError>) {
        drop(self.reply.send(answer));
    }
}

/// The endpoint's end of the queue.
pub struct Writes {
    pub upstream: Arc<Upstream>,
    queue: Sender<Waiting>,
}

impl Writes {
    /// Answers when the store has the change, and its events are on disk.
    pub async fn submit(
        &self,
        work: WriteRequest,
        credentials: Credentials,
        place: Option<Permit>,
    ) -> Result<Applied, CommitError> {
        let (reply, answer) = oneshot::channel();
        drop(self.queue.send(Waiting { work, credentials, script: None, reply, _place: place }));
        answer.await.map_err(|_| CommitError::Stopped)?
    }
}

pub struct Queue {
    writes: Receiver<Waiting>,
    /// How many were last taken, and when.
    last: (usize, Instant),
}

impl Queue {
    pub fn new(upstream: Arc<Upstream>) -> (Writes, Self) {
        let (queue, writes) = mpsc::channel();
        (Writes { upstream, queue }, Self { writes, last: (0, Instant::now()) })
    }

    pub fn waiting(&self) -> Vec<Waiting> {
        self.writes.try_iter().collect()
    }

    /// Waits for at least one write, or with `is_restless` only for a moment.
    pub fn take(&mut self, is_restless: bool) -> Option<Vec<Waiting>> {
        let (answered, took) = (self.last.0, self.last.1.elapsed());
        let mut batch = self.waiting();
        // The clients that were just answered tend to write again at once. Without this pause they
        // would form a second group, and the two groups would take turns with half a batch each.
        let (expected, end) = (batch.len() + answered, Instant::now() + BATCH_TIME.min(took / 3));
        while batch.len() < expected.max(1) {
            let patience = match (batch.is_empty(), is_restless) {
                (false, _) => end.saturating_duration_since(Instant::now()),
                (true, true) => DOUBT_POLL,
                (true, false) => Duration::MAX,
            };
            match self.writes.recv_timeout(patience) {
                Ok(write) => batch.push(write),
                Err(RecvTimeoutError::Disconnected) if batch.is_empty() => return None,
                Err(_) => break,
            }
        }
        batch.extend(self.waiting());
        self.last = (batch.len(), Instant::now());
        Some(batch)
    }
}
