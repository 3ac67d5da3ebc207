//! Lets all followers of a feed that are at the same place share one read, and tells them when to read again.
//!
//! They read in rounds. A round begins when something has been committed, but no sooner after the last than its
//! followers need to be served. So the more there are, the more items each gets at once, and writes are not crowded out.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::body::Bytes;
use tokio::sync::{Notify, OnceCell, Semaphore, watch};
use triplewire_sparql::term::Name;

use super::error::Result;
use super::shards::Cursor;
use crate::config::{FEED_READS, PAGE_BYTES, ROUND_PAUSE_PER_FOLLOWER};
use crate::outbox::Progress;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Feed {
    /// The firings of these rules, or of all if there are none.
    Firings(Arc<[Name]>),
    Changes,
}

/// Some items of a feed.
#[derive(Clone)]
pub struct Chunk {
    /// The items as server-sent events.
    pub text: Bytes,
    /// Where the next chunk starts.
    pub end: Cursor,
    pub has_more: bool,
    pub has_gap: bool,
    /// The number of the last item of this server, of any rule, before the chunk was read.
    pub latest: u64,
}

pub struct Fanout {
    chunks: Mutex<Chunks>,
    /// Each read takes a thread.
    reads: Semaphore,
    rounds: watch::Sender<()>,
    joined: Notify,
}

/// The chunks of this round, by where they start.
#[derive(Default)]
struct Chunks {
    by_start: HashMap<(Feed, Vec<u64>), Arc<OnceCell<Chunk>>>,
    bytes: usize,
}

impl Fanout {
    /// Its rounds go on for as long as there is progress.
    pub fn start(mut progress: watch::Receiver<Progress>) -> Arc<Self> {
        let fanout = Arc::new(Self {
            chunks: Mutex::default(),
            reads: Semaphore::new(FEED_READS),
            rounds: watch::Sender::new(()),
            joined: Notify::new(),
        });
        let own = fanout.clone();
        tokio::spawn(async move {
            while progress.changed().await.is_ok() {
                *own.chunks() = Chunks::default();
                own.rounds.send_replace(());
                let followers = own.rounds.receiver_count() as u32;
                let pause = ROUND_PAUSE_PER_FOLLOWER * followers;
                if followers == 0 {
                    own.joined.notified().await;
                } else if pause >= Duration::from_millis(1) {
                    tokio::time::sleep(pause).await;
                }
            }
        });
        fanout
    }

    /// What it gives changes with each round.
    pub fn join(&self) -> watch::Receiver<()> {
        let rounds = self.rounds.subscribe();
        self.joined.notify_one();
        rounds
    }

    /// Runs a read once there is a thread for it.
    pub async fn read(&self, read: impl Future<Output = Result<Chunk>>) -> Result<Chunk> {
        let _permit = self.reads.acquire().await;
        read.await
    }

    /// The same, unless another follower has made that read in this round.
    pub async fn read_shared(
        &self,
        feed: &Feed,
        after: &Cursor,
        read: impl Future<Output = Result<Chunk>>,
    ) -> Result<Chunk> {
        let cell =
            self.chunks().by_start.entry((feed.clone(), after.0.clone())).or_default().clone();
        let read_and_count = async || {
            let chunk = self.read(read).await?;
            let mut chunks = self.chunks();
            chunks.bytes += size_of::<Chunk>() + chunk.text.len();
            if chunks.bytes > PAGE_BYTES {
                *chunks = Chunks::default();
            }
            Ok(chunk)
        };
        cell.get_or_try_init(read_and_count).await.cloned()
    }

    fn chunks(&self) -> MutexGuard<'_, Chunks> {
        self.chunks.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
