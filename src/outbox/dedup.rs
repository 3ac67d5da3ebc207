//! The event ids and the senders' cursors, by which an event that is sent again is recognised.

use triplewire_sparql::term::Time;

use super::tables::{CURSORS, EVENT_IDS, EVENT_IDS_BY_TIME};
use super::{OutboxReader, OutboxTxn};
use crate::disk::Result;
use crate::disk::buffered::ReadableTable;

impl OutboxTxn<'_> {
    /// Also forgets the ids that are older than `keep-event-ids`.
    pub fn record_event_ids(&mut self, ids: &[u128], now: Time) -> Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        let mut known = self.transaction.open_table(EVENT_IDS)?;
        let mut by_time = self.transaction.open_table(EVENT_IDS_BY_TIME)?;
        let oldest = now.0.saturating_sub((Time(0) + self.outbox.limits.keep_event_ids).0);
        for row in by_time.range(..(oldest, 0))? {
            known.remove(row?.0.value().1)?;
        }
        by_time.retain_in(..(oldest, 0), |_, _| false)?;
        for id in ids {
            known.insert(id, ())?;
            by_time.insert((now.0, *id), ())?;
        }
        Ok(())
    }

    pub fn move_cursor(&mut self, sender: u128, number: u64) -> Result<()> {
        self.transaction.open_table(CURSORS)?.insert(sender, number)?;
        Ok(())
    }
}

impl OutboxReader {
    pub fn has_event_id(&self, id: u128) -> Result<bool> {
        Ok(self.database.begin_read().open_table(EVENT_IDS)?.get(id)?.is_some())
    }

    /// The last number that a sender has used, or 0.
    pub fn cursor(&self, sender: u128) -> Result<u64> {
        let cursors = self.database.begin_read().open_table(CURSORS)?;
        Ok(cursors.get(sender)?.map_or(0, |number| number.value()))
    }
}
