//! The net changes of the latest commits, which make up the change feed.

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Name, Time};

use super::tables::CHANGES;
use super::{HistoryReader, HistoryTxn, Page, Retention, is_past_limit, resources};
use crate::config::FOLLOWED_CHANGE_BYTES;
use crate::disk::buffered::ReadableTable;
use crate::disk::{Result, decode, encode};
use crate::store::Change;

/// The net change of one commit.
#[derive(Serialize, Deserialize)]
pub struct Patch {
    #[serde(rename = "commit")]
    pub commit: u64,
    #[serde(rename = "time")]
    pub time: Time,
    #[serde(rename = "origin")]
    pub origin: Name,
    #[serde(rename = "user", default, skip_serializing_if = "Name::is_empty")]
    pub user: Name,
    #[serde(rename = "change")]
    pub change: Change,
}

impl HistoryTxn<'_> {
    pub fn enable_change_feed(&mut self) {
        self.retention.is_followed = true;
    }

    /// Keeps a commit's change. Earlier commits that were never recorded are gaps in the feed.
    pub fn record_change(&mut self, patch: &Patch) -> Result<()> {
        self.skip_changes(patch.commit - 1);
        self.retention.last_commit = patch.commit;
        if patch.change.added.is_empty() && patch.change.removed.is_empty() {
            return Ok(());
        }
        let bytes = encode(patch)?;
        if bytes.len() as u64 > self.keep_change_bytes && self.reader.change_followers.is_empty() {
            self.retention.forgotten_commit = patch.commit;
        } else {
            self.retention.change_bytes += bytes.len() as u64;
            self.new_changes.push((patch.commit, bytes));
            self.new_resources.extend(resources::entries(patch));
        }
        Ok(())
    }

    pub(super) fn write_changes(&mut self) -> Result<()> {
        if self.new_changes.is_empty() {
            return Ok(());
        }
        let mut changes = self.transaction.open_table(CHANGES)?;
        for (commit, bytes) in self.new_changes.drain(..) {
            changes.insert_new(commit, &*bytes)?;
        }
        resources::add_to_index(self.transaction, std::mem::take(&mut self.new_resources))
    }

    /// Notes that the commits up to this one have happened, and that their changes are unknown.
    pub fn skip_changes(&mut self, commit: u64) {
        if commit > self.retention.last_commit {
            self.retention.last_commit = commit;
            self.retention.forgotten_commit = commit;
        }
    }

    pub(super) fn forget_changes(&mut self) -> Result<()> {
        let retention = &mut self.retention;
        if !is_past_limit(retention.change_bytes, self.keep_change_bytes) {
            return Ok(());
        }
        let mut changes = self.transaction.open_table(CHANGES)?;
        let read = self.reader.change_followers.release(retention.last_commit, self.client_timeout);
        let most_followed = self.keep_change_bytes.saturating_add(FOLLOWED_CHANGE_BYTES);
        let mut last_forgotten = 0;
        for row in changes.iter()? {
            let (commit, bytes) = row?;
            let most = if commit.value() <= read { self.keep_change_bytes } else { most_followed };
            if retention.change_bytes <= most {
                break;
            }
            resources::remove_from_index(self.transaction, &decode(bytes.value())?)?;
            retention.change_bytes -= bytes.value().len() as u64;
            last_forgotten = commit.value();
        }
        changes.retain_in(..=last_forgotten, |_, _| false)?;
        retention.forgotten_commit = retention.forgotten_commit.max(last_forgotten);
        Ok(())
    }
}

impl HistoryReader {
    /// Returns `None` for a commit that changed no quad, or whose change is no longer kept.
    pub fn change(&self, commit: u64) -> Result<Option<Patch>> {
        let changes = self.database.begin_read().open_table(CHANGES)?;
        changes.get(commit)?.map(|row| decode(row.value())).transpose()
    }

    /// The changes after a commit, oldest first.
    pub fn changes(&self, after: u64, limit: usize) -> Result<Page<Patch>> {
        let transaction = self.database.begin_read();
        let has_gap = Retention::read(&transaction)?.forgotten_commit > after;
        Ok(Page { has_gap, ..Page::of_table(&transaction, CHANGES, after, limit)? })
    }
}
