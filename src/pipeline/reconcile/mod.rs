//! Finds the writes that went past us, by comparing the upstream store with the known quads.
//!
//! The known quads are those that rules read. Our own writes keep them up to date, so whatever differs has come from
//! outside. A scan runs beside the writes, and takes the [`Proxy`] only to fire what it has found.

mod blank_nodes;
mod compare;
mod record;
mod schedule;
mod subscriptions;

use std::ops::{Add, Deref, DerefMut};
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};

use indexmap::IndexSet;
use serde::Serialize;
use tokio::sync::{Mutex, MutexGuard, watch};
use triplewire_sparql::limits::LimitExceeded;
use triplewire_sparql::term::{Quad, Time};

use super::{CommitError, Handle, Proposal, Proxy, UpstreamWriteError};
use crate::config::RECORDED_QUADS;
use crate::disk::{self, DiskError};
use crate::store::upstream::{Credentials, Session, Upstream, UpstreamError, Wanted};
use crate::store::{Change, Store, Unnamed, UpdateError};
use crate::trigger::{Reads, Triggers};
pub use blank_nodes::with_known_labels;
pub use subscriptions::{Demand, is_covered};

pub struct Reconciler {
    /// Its lock is fair, so a reconcile gets its turn among the writes.
    pub(super) proxy: Arc<Mutex<Proxy>>,
    pub(super) upstream: Arc<Upstream>,
    pub(super) store: Arc<Store>,
    pub(super) triggers: watch::Receiver<Arc<Triggers>>,
    pub(super) commits: Handle,
    /// How many changed properties one scan collects.
    pub(super) most_properties: usize,
    /// Held for a whole reconcile.
    pub(super) running: Arc<Mutex<()>>,
    /// The patterns that subscriptions read.
    pub(super) demands: std::sync::Mutex<IndexSet<Demand>>,
    pub(super) unnamed: OnceLock<Unnamed>,
    /// When the last reconcile ended that did not fail.
    pub last_success: watch::Sender<Time>,
}

/// How many quads had changed.
#[derive(Clone, Copy, Default, PartialEq, Serialize, utoipa::ToSchema)]
#[schema(as = Reconciled)]
pub struct Found {
    pub inserted: usize,
    pub deleted: usize,
}

impl Add for Found {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { inserted: self.inserted + other.inserted, deleted: self.deleted + other.deleted }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Work {
    /// Makes known what rules and subscriptions have begun to read.
    Record,
    /// Does that, and fires what has changed.
    Compare,
}

/// Why a reconcile has ended early. What it has not fired, the next one finds.
#[derive(Debug, thiserror::Error)]
pub enum ReconcileError {
    #[error(transparent)]
    Upstream(#[from] UpstreamError),
    #[error(transparent)]
    Commit(#[from] CommitError),
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
    #[error(transparent)]
    Disk(#[from] DiskError),
    /// A reconcile then starts again by itself.
    #[error("the known quads have just been dropped; try again")]
    Forgotten,
}

/// It ends the turn at the store when it is dropped.
struct HeldWrites<'p>(MutexGuard<'p, Proxy>);

impl Deref for HeldWrites<'_> {
    type Target = Proxy;

    fn deref(&self) -> &Proxy {
        &self.0
    }
}

impl DerefMut for HeldWrites<'_> {
    fn deref_mut(&mut self) -> &mut Proxy {
        &mut self.0
    }
}

impl Drop for HeldWrites<'_> {
    fn drop(&mut self) {
        self.0.end_turn();
    }
}

impl From<UpdateError> for ReconcileError {
    fn from(error: UpdateError) -> Self {
        Self::Commit(error.into())
    }
}

impl From<UpstreamWriteError> for ReconcileError {
    fn from(error: UpstreamWriteError) -> Self {
        Self::Commit(error.into())
    }
}

impl Reconciler {
    /// Answers when the changes that it has found are committed. It goes on if its caller goes away.
    pub async fn reconcile(self: &Arc<Self>) -> Result<Found, ReconcileError> {
        self.work(Work::Compare).await
    }

    async fn work(self: &Arc<Self>, work: Work) -> Result<Found, ReconcileError> {
        let running = self.running.clone().lock_owned().await;
        let reconciler = self.clone();
        let task = tokio::task::spawn_blocking(move || {
            let found = loop {
                match reconciler.compare_and_record(work) {
                    Err(ReconcileError::Forgotten) => {}
                    found => break found,
                }
            };
            reconciler.proxy.blocking_lock().end_scan();
            if found.is_ok() && work == Work::Compare {
                reconciler.last_success.send_replace(reconciler.commits.clock.wall_time());
            }
            drop(running);
            found
        });
        task.await.map_err(|_| CommitError::Stopped)?
    }

    fn compare_and_record(&self, work: Work) -> Result<Found, ReconcileError> {
        let wanted = Arc::new(self.wanted());
        self.proxy.blocking_lock().has_forgotten = false;
        let recorded = self.hold_writes()?.recorded.clone();
        if wanted.is_empty() && recorded.is_empty() {
            return Ok(Found::default());
        }
        let session = self.upstream.session(Credentials::Own)?;
        // Recording comes first, so that a rule that now reads more still fires for what it read before.
        if wanted != recorded {
            self.record(&session, &recorded, &wanted)?;
            // Recording does not tell what has changed since a view was filled.
            self.commits.has_stale_views.store(true, Ordering::Relaxed);
        }
        if recorded.is_empty() || work == Work::Record {
            Ok(Found::default())
        } else {
            self.compare(&session, &wanted)
        }
    }

    /// What the rules in force and the subscriptions read.
    fn wanted(&self) -> Reads {
        let mut reads = self.triggers.borrow().reads(self.upstream.location());
        self.add_demands(&mut reads);
        reads
    }

    /// Whether the operator has asked for scans, and so has accepted their cost.
    fn has_no_size_limit(&self) -> bool {
        self.upstream.is_watched()
            || self.upstream.options.reconcile_every.is_some_and(|time| !time.is_zero())
    }

    /// Meanwhile no write of ours or of a peer is under way or in doubt.
    fn hold_writes(&self) -> Result<HeldWrites<'_>, ReconcileError> {
        let mut proxy = HeldWrites(self.proxy.blocking_lock());
        proxy.resolve(&Credentials::NONE)?;
        proxy.check_peers_known().map_err(UpstreamWriteError::from)?;
        if proxy.has_forgotten { Err(ReconcileError::Forgotten) } else { Ok(proxy) }
    }

    /// Gives `take` the stored quads that fit some patterns, and tells whether they all came in one answer.
    fn scan(
        &self,
        session: &Session<'_>,
        reads: &Reads,
        wanted: Wanted,
        mut take: impl FnMut(Quad) -> Result<(), ReconcileError>,
    ) -> Result<bool, ReconcileError> {
        if reads.is_empty() {
            return Ok(true);
        }
        session.scan(&reads.widest_patterns(), wanted, &mut |quad| {
            if self.commits.cancel.is_cancelled() {
                Err(CommitError::Stopped.into())
            } else {
                take(quad)
            }
        })
    }

    /// Forgets those of some known quads that `reads` does not keep, and gives the others to `take`.
    fn sort_out(
        &self,
        quads: impl Iterator<Item = disk::Result<Quad>>,
        reads: &Reads,
        mut take: impl FnMut(Quad),
    ) -> Result<(), ReconcileError> {
        let mut unread = Vec::new();
        for quad in quads {
            match quad? {
                quad if reads.keeps(&quad) => take(quad),
                quad => unread.push(quad),
            }
            if unread.len() == RECORDED_QUADS {
                self.remember(Change::of(std::mem::take(&mut unread), Vec::new()))?;
            }
        }
        self.remember(Change::of(unread, Vec::new()))
    }

    /// Changes known quads that no rule reads now, so that no write of ours can touch them.
    fn remember(&self, change: Change) -> Result<(), ReconcileError> {
        if !change.is_empty() {
            let proposal = Proposal::Known(change, None);
            tokio::runtime::Handle::current().block_on(self.commits.submit(proposal, None))?;
        }
        Ok(())
    }
}
