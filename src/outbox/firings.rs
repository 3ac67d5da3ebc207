//! Keeps the latest firings, and forgets the others.

use redb::{ReadableTable, ReadableTableMetadata};
use triplewire_engine::engine::{Firing, Occasion};

use super::tables::FORGOTTEN;
use super::{FiringRecord, OutboxTxn};
use crate::disk::{Result, encode};

impl OutboxTxn<'_> {
    /// Queues a firing's actions, and keeps it once [`Self::flush_firings`] is called.
    pub fn record_firing(&mut self, firing: &Firing<'_>) -> Result<()> {
        let (notice, Firing { rule, event, .. }) = (FiringRecord::from(firing), firing);
        let actions = if self.progress().is_mute { &[] } else { firing.actions };
        self.queue(actions, &notice, &event.fields.key(&rule.key), event.time)?;
        if firing.occasion != Occasion::Fired {
            return Ok(());
        }
        self.progress().last_firing = event.number;
        if let Some(tell) = &event.trace.observer {
            tell(notice.cloud_event(&self.outbox.directory).to_string());
        }
        // Of a very large write, most would be written only to be forgotten.
        if self.is_too_many(self.latest.len() as u64)
            && let Some(FiringRecord { event, .. }) = self.latest.pop_front()
        {
            self.passed.insert(event.rule, event.number);
        }
        self.latest.push_back(notice);
        Ok(())
    }

    pub fn flush_firings(&mut self) -> Result<()> {
        for notice in self.latest.drain(..) {
            let (rule, number) = (&*notice.event.rule, notice.event.number);
            self.firings.insert(number, (rule, &*encode(&notice)?))?;
            self.by_rule.insert((rule, number), ())?;
        }
        Ok(())
    }

    fn is_too_many(&self, count: u64) -> bool {
        let kept = self.outbox.limits.keep_firings;
        count.saturating_sub(kept) > kept / 100
    }

    pub(super) fn forget_firings(&mut self) -> Result<()> {
        let count = self.firings.len()?;
        if !self.is_too_many(count) {
            return Ok(());
        }
        self.forget_oldest_firings(count - self.outbox.limits.keep_firings)
    }

    pub(super) fn forget_oldest_firings(&mut self, count: u64) -> Result<()> {
        if count == 0 {
            return Ok(());
        }
        let (mut last, mut of_rules) = (0, std::mem::take(&mut self.passed));
        for entry in self.firings.iter()?.take(count as usize) {
            let (number, firing) = entry?;
            last = number.value();
            let own = of_rules.entry(firing.value().0.into()).or_default();
            *own = last.max(*own);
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
}
