//! What a front end or a partition has for the partitions, kept in order until JetStream has it.
//!
//! This file has all that the outbox knows of a cluster.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use triplewire_engine::engine::PartitionAssignment;
use triplewire_sparql::term::digest;

use super::tables::EXPORTS;
use super::{OutboxReader, OutboxTxn};
use crate::config::RELAY_BYTES;
use crate::disk::Result;
use crate::disk::buffered::ReadableTable;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ClusterState {
    /// It is `None` on a single server.
    #[serde(rename = "seat")]
    pub assignment: Option<PartitionAssignment>,
    /// See [`Export::producer_epoch`].
    #[serde(rename = "era")]
    producer_epoch: u64,
    /// The digest of the rule files that this front end last published to its cluster.
    #[serde(rename = "supplied", with = "stored_digest")]
    pub published_files: Option<u128>,
    #[serde(rename = "last_export")]
    pub last_export: u64,
    /// How many events the exports hold.
    #[serde(rename = "unrelayed")]
    pub unrelayed: u64,
    /// How many bytes an event may have, in a cluster whose streams have a `max_bytes`.
    #[serde(rename = "max_event")]
    pub max_event_bytes: Option<u64>,
}

/// A flattened struct cannot have a `u128`, so the digest is written as the bytes that MessagePack makes of one.
mod stored_digest {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};
    use serde_bytes::ByteArray;

    pub fn serialize<S: Serializer>(digest: &Option<u128>, out: S) -> Result<S::Ok, S::Error> {
        digest.map(|digest| ByteArray::new(digest.to_be_bytes())).serialize(out)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Option<u128>, D::Error> {
        let bytes = Option::<ByteArray<16>>::deserialize(input)?;
        Ok(bytes.map(|bytes| u128::from_be_bytes(bytes.into_array())))
    }
}

impl ClusterState {
    /// How many bytes of events go to bounded streams at once, unless a single event has more.
    /// Many relays may send that much at the same moment.
    pub fn max_export_bytes(&self) -> Option<usize> {
        self.max_event_bytes.map(|bytes| (bytes / 4) as usize)
    }

    pub(super) fn is_front_end(&self) -> bool {
        self.assignment.as_ref().is_some_and(|own| own.front().is_some())
    }

    /// The distance between the ids of two deliveries, so that no two partitions give the same id.
    pub(super) fn id_stride(&self) -> u64 {
        self.assignment.as_ref().map_or(1, PartitionAssignment::stride)
    }

    /// The number of the partition, or 0 on a front end or a single server.
    pub(super) fn first_id(&self) -> u64 {
        self.assignment.as_ref().map_or(0, PartitionAssignment::first_number)
    }

    /// A front end has no deliveries of its own. When it has made a worker's update, it keeps this
    /// receipt among the ids of events. Returns `None` anywhere else.
    pub(super) fn receipt(&self, delivery: u64) -> Option<u128> {
        let assignment = self.assignment.as_ref().filter(|own| own.front().is_some())?;
        Some(digest([assignment.cluster.as_bytes(), &delivery.to_le_bytes()]))
    }
}

pub struct Export {
    /// Recovery gives the export the same number.
    pub number: u64,
    /// Each start of a front end begins an epoch. So an old copy of its directory, which gives the same
    /// numbers to other events, does not make those count as repeats.
    pub producer_epoch: u64,
    /// It is `None` for an export to all partitions.
    pub partition: Option<u32>,
    pub record: Vec<u8>,
}

impl OutboxTxn<'_> {
    fn cluster(&mut self) -> &mut ClusterState {
        &mut self.outbox.progress.cluster
    }

    /// A server that leaves a cluster drops the exports that it had for it.
    pub fn set_partition(&mut self, assignment: Option<PartitionAssignment>) -> Result<()> {
        self.cluster().assignment = assignment;
        self.cluster().max_event_bytes = None;
        let first_id = self.cluster().first_id();
        let offsets = &mut self.outbox.progress.offsets;
        offsets.last_delivery = offsets.last_delivery.max(first_id);
        self.forget_exports(u64::MAX)
    }

    pub fn set_producer_epoch(&mut self, epoch: u64) {
        self.cluster().producer_epoch = epoch;
    }

    pub fn set_published_files(&mut self, digest: u128) {
        self.cluster().published_files = Some(digest);
    }

    pub fn set_max_event_bytes(&mut self, bytes: Option<u64>) {
        self.cluster().max_event_bytes = bytes;
    }

    pub fn max_export_bytes(&self) -> Option<usize> {
        self.outbox.progress.cluster.max_export_bytes()
    }

    pub fn export(
        &mut self,
        partition: Option<u32>,
        event_count: usize,
        record: &[u8],
    ) -> Result<()> {
        let cluster = &mut self.outbox.progress.cluster;
        cluster.last_export += 1;
        cluster.unrelayed += event_count as u64;
        let row = (cluster.producer_epoch, partition, event_count as u64, record);
        self.transaction.open_table(EXPORTS)?.insert(cluster.last_export, row)?;
        Ok(())
    }

    pub fn forget_exports(&mut self, last: u64) -> Result<()> {
        let unrelayed = &mut self.outbox.progress.cluster.unrelayed;
        let mut exports = self.transaction.open_table(EXPORTS)?;
        exports.retain_in(..=last, |_, (_, _, event_count, _)| {
            *unrelayed -= event_count;
            false
        })?;
        Ok(())
    }
}

impl OutboxReader {
    /// The first of these exports, as long as they are of one epoch. An export to all partitions is the
    /// last one returned, since all must have it before any gets more.
    pub fn exports(&self, numbers: RangeInclusive<u64>) -> Result<Vec<Export>> {
        let max_bytes = self.progress.borrow().cluster.max_export_bytes();
        let max_bytes = max_bytes.unwrap_or(usize::MAX).min(RELAY_BYTES);
        let mut exports = Vec::<Export>::new();
        let mut bytes = 0;
        for row in self.database.begin_read().open_table(EXPORTS)?.range(numbers)? {
            let (number, row) = row?;
            let (producer_epoch, partition, _, record) = row.value();
            bytes += record.len();
            if let Some(last) = exports.last()
                && (last.producer_epoch != producer_epoch || bytes > max_bytes)
            {
                break;
            }
            let number = number.value();
            exports.push(Export { number, producer_epoch, partition, record: record.into() });
            if partition.is_none() {
                break;
            }
        }
        Ok(exports)
    }
}
