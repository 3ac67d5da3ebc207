//! What a part of a cluster has for the partitions, kept in order until JetStream has it.

use std::ops::RangeInclusive;

use redb::{ReadableDatabase, ReadableTable};
use triplewire_engine::engine::PartitionAssignment;

use super::tables::EXPORTS;
use super::{OutboxReader, OutboxTxn};
use crate::config::RELAY_BYTES;
use crate::disk::Result;

pub struct Export {
    /// Recovery gives it the same one.
    pub number: u64,
    /// Each start of a front end begins one. So an old copy of its directory, which gives the same
    /// numbers to other events, does not make them repeats.
    pub era: u64,
    /// Nothing for all of them.
    pub partition: Option<u32>,
    pub record: Vec<u8>,
}

impl OutboxTxn<'_> {
    /// Whoever leaves a cluster drops what it had for it.
    pub fn set_partition(&mut self, seat: Option<PartitionAssignment>) -> Result<()> {
        let progress = self.progress();
        progress.last_delivery = seat
            .iter()
            .map(PartitionAssignment::first_number)
            .fold(progress.last_delivery, u64::max);
        progress.seat = seat;
        progress.max_event = None;
        self.forget_exports(u64::MAX)
    }

    pub fn set_producer_epoch(&mut self, epoch: u64) {
        self.progress().era = epoch;
    }

    pub fn set_published_files(&mut self, digest: u128) {
        self.progress().supplied = Some(digest);
    }

    pub fn set_max_event_bytes(&mut self, bytes: Option<u64>) {
        self.progress().max_event = bytes;
    }

    pub fn max_export_bytes(&self) -> Option<usize> {
        self.outbox.progress.export_bytes()
    }

    pub fn export(&mut self, partition: Option<u32>, events: usize, record: &[u8]) -> Result<()> {
        self.progress().last_export += 1;
        self.progress().unrelayed += events as u64;
        let row = (self.progress().era, partition, events as u64, record);
        self.transaction.open_table(EXPORTS)?.insert(self.outbox.progress.last_export, row)?;
        Ok(())
    }

    pub fn forget_exports(&mut self, last: u64) -> Result<()> {
        let unrelayed = &mut self.outbox.progress.unrelayed;
        Ok(self.transaction.open_table(EXPORTS)?.retain_in(..=last, |_, (_, _, events, _)| {
            *unrelayed -= events;
            false
        })?)
    }
}

impl OutboxReader {
    /// The first of these that are of one era. They end with one for all partitions, which all must have
    /// before any gets more.
    pub fn exports(&self, numbers: RangeInclusive<u64>) -> Result<Vec<Export>> {
        let (mut exports, mut bytes) = (Vec::<Export>::new(), 0);
        let most = self.progress.borrow().export_bytes().unwrap_or(usize::MAX).min(RELAY_BYTES);
        for entry in self.database.begin_read()?.open_table(EXPORTS)?.range(numbers)? {
            let (number, row) = entry?;
            let (era, partition, _, record) = row.value();
            bytes += record.len();
            if exports.last().is_some_and(|last| last.era != era || bytes > most) {
                break;
            }
            exports.push(Export { number: number.value(), era, partition, record: record.into() });
            if partition.is_none() {
                break;
            }
        }
        Ok(exports)
    }
}
