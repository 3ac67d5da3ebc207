//! One transaction on the outbox and the history.

use triplewire_engine::engine::{Firing, Occasion};

use triplewire_sparql::term::Millis;

use super::tables::{ORDERED, OrderedKey, PENDING, READY, ReadyKey};
use super::{OrderingKey, Outbox};
use crate::disk::buffered::{Table, WriteTransaction};
use crate::disk::{Result, encode};
use crate::history::{FiringRecord, HistoryTxn, PROGRESS};

pub struct OutboxTxn<'t> {
    pub history: HistoryTxn<'t>,
    pub(super) outbox: &'t mut Outbox,
    pub(super) transaction: &'t WriteTransaction<'t>,
    pub(super) pending: Table<'t, u64, &'static [u8]>,
    pub(super) ordered: Table<'t, OrderedKey, i64>,
    pub(super) ready: Table<'t, ReadyKey<'static>, OrderingKey>,
    /// The ids of the indexed deliveries that this transaction has taken out.
    pub(super) removed_from_index: Vec<u64>,
}

impl<'t> OutboxTxn<'t> {
    pub(super) fn open(
        outbox: &'t mut Outbox,
        transaction: &'t WriteTransaction<'t>,
    ) -> Result<Self> {
        let retention = outbox.progress.retention.clone();
        let unindexed = std::mem::take(&mut outbox.unindexed_firings);
        Ok(Self {
            history: HistoryTxn::open(
                transaction,
                retention,
                unindexed,
                &outbox.limits,
                &outbox.reader,
            )?,
            outbox,
            transaction,
            pending: transaction.open_table(PENDING)?,
            ordered: transaction.open_table(ORDERED)?,
            ready: transaction.open_table(READY)?,
            removed_from_index: Vec::new(),
        })
    }

    /// The last frame of the log that the tables have seen.
    pub fn log_frame(&self) -> u64 {
        self.outbox.progress.offsets.frame
    }

    pub fn set_log_position(&mut self, frame: u64, bytes: u64) {
        self.outbox.progress.offsets.frame = frame;
        self.outbox.progress.offsets.log_bytes = bytes;
    }

    pub fn set_actions_enabled(&mut self, enabled: bool) {
        self.outbox.progress.actions_disabled = !enabled;
    }

    pub fn set_clock_offset(&mut self, offset: Millis) {
        self.outbox.progress.clock_offset = offset;
    }

    pub fn set_unique_webhook_ids(&mut self, are_unique: bool) {
        self.outbox.progress.shares_webhook_ids = !are_unique;
    }

    /// Queues the actions of a firing or a stage, and adds a firing to the history.
    pub fn record_firing(&mut self, firing: &Firing<'_>) -> Result<()> {
        let Firing { rule, event, .. } = firing;
        if !self.outbox.progress.actions_disabled && !firing.actions.is_empty() {
            let since = event.time - self.outbox.progress.clock_offset;
            let key = event.fields.key(&rule.key);
            self.queue(firing.actions, &firing.into(), &key, since, firing.now)?;
        }
        if firing.occasion == Occasion::Fired {
            if let Some(observer) = &event.trace.observer {
                let cloud_event = FiringRecord::from(firing).cloud_event(&self.outbox.directory);
                observer.fired(cloud_event.to_string());
            }
            self.history.record_firing(firing)?;
        }
        Ok(())
    }

    /// Commits, firings and deliveries go on from this number after a restore.
    pub fn resume_after_restore(&mut self, number: u64, has_upstream: bool) {
        self.history.resume_after_restore(number, has_upstream);
        self.outbox.progress.offsets.last_delivery = number;
    }

    pub(super) fn finish(mut self) -> Result<()> {
        self.update_index()?;
        let progress = &mut self.outbox.progress;
        (progress.retention, self.outbox.unindexed_firings) = self.history.finish()?;
        self.transaction.open_table(PROGRESS)?.insert((), &*encode(progress)?)?;
        Ok(())
    }
}
