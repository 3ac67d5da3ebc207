//! Keeps the latest firings, changes and delivery attempts, for clients and operators to read.
//!
//! Nothing that fires or is delivered depends on the history, so its oldest part may be forgotten. Its
//! tables are in the outbox's database, and are written in the outbox's transactions.

mod attempts;
mod block;
mod changes;
mod firing_record;
mod firing_search;
mod firings;
mod followers;
mod page;
mod resources;
mod retention;
mod segment;
mod tables;
#[cfg(test)]
mod tests;
mod trim;

use std::sync::Arc;
use std::time::Duration;

use crate::config::Limits;
use crate::disk::Result;
use crate::disk::buffered::{Database, Table, WriteTransaction};
pub use attempts::{AttemptEntry, AttemptEvent, attempts_of};
use block::{Block, Row};
pub use changes::Patch;
pub use firing_record::{FiringRecord, firing_id};
pub use firing_search::FiringFilter;
pub use followers::Followers;
pub use page::Page;
pub use resources::{CommitFilter, touches};
pub use retention::Retention;
pub use segment::{Segment, SegmentBuilder};
use tables::{ATTEMPTS, FIRINGS, FIRINGS_BY_RULE, FORGOTTEN_FIRINGS};
pub use tables::{PROGRESS, layouts};

/// Reads the history a page at a time, while it is being written.
#[derive(Clone)]
pub struct HistoryReader {
    database: Arc<Database>,
    pub firing_followers: Followers,
    pub change_followers: Followers,
}

impl HistoryReader {
    pub fn new(database: Arc<Database>) -> Self {
        Self {
            database,
            firing_followers: Followers::default(),
            change_followers: Followers::default(),
        }
    }
}

/// Changes the history within one transaction.
pub struct HistoryTxn<'t> {
    transaction: &'t WriteTransaction<'t>,
    retention: Retention,
    /// The settings `keep-firings`, `keep-changes` and `keep-attempts`.
    keep_firings: u64,
    keep_change_bytes: u64,
    keep_attempts: u64,
    /// Has the followers, each of which may take `client-timeout` to read on.
    reader: HistoryReader,
    client_timeout: Duration,
    firings: Table<'t, u64, Row<'static>>,
    firings_by_rule: Table<'t, (&'static str, u64), ()>,
    attempts: Table<'t, (u64, u64, u64), &'static [u8]>,
    /// The latest firings, which are not in the tables yet.
    block: Block,
    /// The firings after the last segment of their search index.
    unindexed: SegmentBuilder,
    /// The encoded changes of this transaction, and their entries in the index. They are written when it ends.
    new_changes: Vec<(u64, Vec<u8>)>,
    new_resources: Vec<resources::Entry>,
}

impl<'t> HistoryTxn<'t> {
    /// Creates the tables that [`Self::open`] does not, so that a backup finds them.
    pub fn create_tables(transaction: &WriteTransaction<'_>) -> Result<()> {
        transaction.open_table(FORGOTTEN_FIRINGS)?;
        resources::build_missing_index(transaction)
    }

    pub fn open(
        transaction: &'t WriteTransaction<'t>,
        retention: Retention,
        unindexed: SegmentBuilder,
        limits: &Limits,
        reader: &HistoryReader,
    ) -> Result<Self> {
        Ok(Self {
            transaction,
            retention,
            keep_firings: limits.keep_firings,
            keep_change_bytes: limits.keep_changes,
            keep_attempts: limits.keep_attempts,
            reader: reader.clone(),
            client_timeout: limits.client_timeout,
            firings: transaction.open_table(FIRINGS)?,
            firings_by_rule: transaction.open_table(FIRINGS_BY_RULE)?,
            attempts: transaction.open_table(ATTEMPTS)?,
            block: Block::default(),
            unindexed,
            new_changes: Vec::new(),
            new_resources: Vec::new(),
        })
    }

    /// Goes on from this number after a restore. What an upstream store did meanwhile is unknown.
    pub fn resume_after_restore(&mut self, number: u64, has_upstream: bool) {
        if has_upstream {
            self.skip_changes(number);
        }
        self.retention.undone.push(self.retention.last_commit + 1..number);
        self.retention.last_commit = number;
        self.retention.last_firing = number;
    }

    /// Forgets what is past the limits. Returns what the caller must store in [`PROGRESS`], and what it must
    /// give to the next transaction.
    pub fn finish(mut self) -> Result<(Retention, SegmentBuilder)> {
        self.write_block()?;
        self.write_changes()?;
        self.forget_firings()?;
        self.forget_attempts()?;
        self.forget_changes()?;
        Ok((self.retention, self.unindexed))
    }
}

/// Whether it is time to forget. Forgetting a hundredth at a time spares most writes the pages at the
/// old end of a table.
fn is_past_limit(amount: u64, limit: u64) -> bool {
    amount.saturating_sub(limit) > limit / 100
}
