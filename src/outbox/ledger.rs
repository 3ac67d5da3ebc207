//! Changes the outbox within one transaction: changes, and the ids of posted events.

use std::collections::{BTreeMap, VecDeque};

use redb::{ReadableTable, Table, WriteTransaction};
use triplewire_sparql::term::{Name, Time};

use super::tables::*;
use super::{FiringRecord, OrderingKey, Outbox};
use crate::disk::{Result, encode};

pub struct OutboxTxn<'t> {
    pub(super) outbox: &'t mut Outbox,
    pub(super) transaction: &'t WriteTransaction,
    pub(super) firings: Table<'t, u64, (&'static str, &'static [u8])>,
    pub(super) by_rule: Table<'t, (&'static str, u64), ()>,
    pub(super) pending: Table<'t, u64, &'static [u8]>,
    pub(super) lanes: Table<'t, (OrderingKey, u64, u64), i64>,
    pub(super) turns: Table<'t, ReadyKey<'static>, OrderingKey>,
    pub(super) trails: Table<'t, (u64, u64, u64), &'static [u8]>,
    /// The firings of the record at hand that are not in the tables yet.
    pub(super) latest: VecDeque<FiringRecord>,
    /// The number of each rule's last firing that later ones pushed out of those.
    pub(super) passed: BTreeMap<Name, u64>,
}

impl<'t> OutboxTxn<'t> {
    pub(super) fn open(outbox: &'t mut Outbox, transaction: &'t WriteTransaction) -> Result<Self> {
        Ok(Self {
            outbox,
            transaction,
            firings: transaction.open_table(FIRINGS)?,
            by_rule: transaction.open_table(FIRINGS_BY_RULE)?,
            pending: transaction.open_table(PENDING)?,
            lanes: transaction.open_table(LANES)?,
            turns: transaction.open_table(TURNS)?,
            trails: transaction.open_table(TRAILS)?,
            latest: VecDeque::new(),
            passed: BTreeMap::new(),
        })
    }

    pub(super) fn progress(&mut self) -> &mut Progress {
        &mut self.outbox.progress
    }

    /// The last frame of the log that the tables have seen.
    pub fn log_frame(&self) -> u64 {
        self.outbox.progress.frame
    }

    pub fn set_log_position(&mut self, frame: u64, bytes: u64) {
        self.progress().frame = frame;
        self.progress().journal_bytes = bytes;
    }

    pub fn set_actions_enabled(&mut self, enabled: bool) {
        self.progress().is_mute = !enabled;
    }

    pub fn set_unique_webhook_ids(&mut self, are_unique: bool) {
        self.progress().shares_webhook_ids = !are_unique;
    }

    pub fn enable_change_feed(&mut self) {
        self.progress().is_followed = true;
    }

    /// Keeps a commit's change. Commits before it that never came here are gaps in the feed.
    pub fn record_change(&mut self, patch: &Patch) -> Result<()> {
        self.skip_changes(patch.commit - 1);
        self.progress().last_commit = patch.commit;
        if !(patch.change.added.is_empty() && patch.change.removed.is_empty()) {
            let bytes = encode(patch)?;
            if bytes.len() as u64 > self.outbox.limits.keep_changes {
                self.progress().forgotten_commit = patch.commit;
            } else {
                self.transaction.open_table(CHANGES)?.insert(patch.commit, &*bytes)?;
                self.progress().change_bytes += bytes.len() as u64;
            }
        }
        Ok(())
    }

    /// Notes commits up to this one of which nobody knows what they changed.
    pub fn skip_changes(&mut self, commit: u64) {
        let progress = self.progress();
        if commit > progress.last_commit {
            (progress.last_commit, progress.forgotten_commit) = (commit, commit);
        }
    }

    /// Goes on from this number after a restore. What an upstream store did meanwhile is unknown.
    pub fn resume_after_restore(&mut self, number: u64, has_upstream: bool) {
        if has_upstream {
            self.skip_changes(number);
        }
        let progress = self.progress();
        progress.undone.push(progress.last_commit + 1..number);
        (progress.last_commit, progress.last_firing, progress.last_delivery) =
            (number, number, number);
    }

    pub fn record_event_ids(&mut self, ids: &[u128], now: Time) -> Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        let (mut known, mut by_time) = (
            self.transaction.open_table(EVENT_IDS)?,
            self.transaction.open_table(EVENT_IDS_BY_TIME)?,
        );
        let oldest = now.0.saturating_sub((Time(0) + self.outbox.limits.keep_event_ids).0);
        while by_time.first()?.is_some_and(|(entry, _)| entry.value().0 < oldest)
            && let Some((entry, _)) = by_time.pop_first()?
        {
            known.remove(entry.value().1)?;
        }
        for id in ids {
            known.insert(id, ())?;
            by_time.insert((now.0, *id), ())?;
        }
        Ok(())
    }

    pub fn move_cursor(&mut self, sender: u128, number: u64) -> Result<()> {
        Ok(self.transaction.open_table(CURSORS)?.insert(sender, number).map(drop)?)
    }

    /// Forgetting a hundredth at a time spares most writes two more paths of pages to copy.
    pub(super) fn finish(mut self) -> Result<()> {
        self.forget_firings()?;
        self.forget_trails()?;
        let Outbox { limits, progress, .. } = self.outbox;
        if progress.change_bytes > limits.keep_changes + limits.keep_changes / 100 {
            let mut changes = self.transaction.open_table(CHANGES)?;
            while progress.change_bytes > limits.keep_changes
                && let Some((commit, bytes)) = changes.pop_first()?
            {
                progress.change_bytes -= bytes.value().len() as u64;
                progress.forgotten_commit = progress.forgotten_commit.max(commit.value());
            }
        }
        self.transaction.open_table(PROGRESS)?.insert((), &*encode(progress)?)?;
        Ok(())
    }
}
