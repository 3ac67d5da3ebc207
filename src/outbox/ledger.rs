//! Changes the outbox within one transaction: firings, changes and the ids of posted events.

use std::collections::BTreeMap;

use redb::{ReadableTable, ReadableTableMetadata, Table, WriteTransaction};

use super::tables::*;
use super::{Lane, Notice, Outbox};
use crate::disk::{Result, encode};
use crate::engine::{Firing, Occasion};
use crate::event::Time;

pub struct Ledger<'t> {
    pub(super) outbox: &'t mut Outbox,
    pub(super) transaction: &'t WriteTransaction,
    firings: Table<'t, u64, (&'static str, &'static [u8])>,
    by_rule: Table<'t, (&'static str, u64), ()>,
    pub(super) pending: Table<'t, u64, &'static [u8]>,
    pub(super) lanes: Table<'t, (Lane, u64, u64), i64>,
    pub(super) turns: Table<'t, Turn<'static>, Lane>,
}

impl<'t> Ledger<'t> {
    pub(super) fn open(outbox: &'t mut Outbox, transaction: &'t WriteTransaction) -> Result<Self> {
        Ok(Self {
            outbox,
            transaction,
            firings: transaction.open_table(FIRINGS)?,
            by_rule: transaction.open_table(FIRINGS_BY_RULE)?,
            pending: transaction.open_table(PENDING)?,
            lanes: transaction.open_table(LANES)?,
            turns: transaction.open_table(TURNS)?,
        })
    }

    pub fn progress(&mut self) -> &mut Progress {
        &mut self.outbox.progress
    }

    /// Keeps a firing and queues its actions.
    pub fn record(&mut self, firing: &Firing<'_>) -> Result<()> {
        let (notice, Firing { rule, event, .. }) = (Notice::from(firing), firing);
        if firing.occasion == Occasion::Fired {
            self.firings.insert(event.number, (&*rule.name, &*encode(&notice)?))?;
            self.by_rule.insert((&*rule.name, event.number), ())?;
            self.progress().last_firing = event.number;
            event
                .trace
                .witness
                .iter()
                .for_each(|tell| tell(notice.cloud_event(&self.outbox.directory).to_string()));
        }
        let actions = if self.progress().is_mute { &[] } else { firing.actions };
        self.queue(actions, &notice, &event.fields.key(&rule.key), event.time)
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
    pub fn resume(&mut self, number: u64, has_upstream: bool) {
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

    fn forget_firings(&mut self, count: usize) -> Result<()> {
        let (mut last, mut of_rules) = (0, BTreeMap::<String, u64>::new());
        for entry in self.firings.iter()?.take(count) {
            let (number, firing) = entry?;
            last = number.value();
            of_rules.insert(firing.value().0.into(), last);
        }
        self.firings.retain_in(..=last, |_, _| false)?;
        let mut forgotten = self.transaction.open_table(FORGOTTEN)?;
        for (rule, last) in of_rules {
            self.by_rule.retain_in((&*rule, 0)..=(&*rule, last), |_, _| false)?;
            forgotten.insert(&*rule, last)?;
        }
        self.progress().forgotten_firing = last;
        Ok(())
    }

    /// Forgetting a hundredth at a time spares most writes two more paths of pages to copy.
    pub(super) fn finish(mut self) -> Result<()> {
        let kept = self.outbox.limits.keep_firings;
        let excess = self.firings.len()?.saturating_sub(kept);
        if excess > kept / 100 {
            self.forget_firings(excess as usize)?;
        }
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
