//! Gives the records of format 1 the effect that they had when they were written.
//!
//! Later records name firings, deliveries and instances by their numbers, and receivers have seen those
//! numbers. So a replay must leave out the events that a full rule left out then, and count as it counted.

use serde::{Deserialize, Serialize};

use crate::engine::Engine;
use crate::engine::conditions::Task;
use crate::engine::context::Header;
use crate::engine::instance::Instance;
use crate::engine::key_context::KeyContext;

/// How many instances and events a rule could hold.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Capacity {
    pub instances: usize,
    pub events: usize,
}

impl Capacity {
    pub const UNBOUNDED: Self = Self { instances: usize::MAX, events: usize::MAX };
}

#[derive(Serialize, Deserialize)]
pub struct Replay {
    pub(super) capacity: Capacity,
    pub(super) ids: Option<UnalignedIds>,
}

/// A partition counted its ids up by 1 for the deadline of a window, and so left its stride. From the first
/// such id on, each is replaced by one on the stride. They keep their order, which is that of deadlines.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct UnalignedIds {
    /// The last id as it was counted then.
    pub last: u64,
    pub first_stray: Option<u64>,
    pub stride: u64,
    pub offset: u64,
}

impl UnalignedIds {
    pub fn of(header: &Header) -> Option<Self> {
        let partition = header.partition.as_ref()?;
        Some(Self {
            last: header.last_id,
            first_stray: None,
            stride: partition.stride(),
            offset: partition.first_number(),
        })
    }

    pub fn note(&mut self, id: u64) {
        if id % self.stride != self.offset && self.first_stray.is_none_or(|first| id < first) {
            self.first_stray = Some(id);
        }
    }

    pub fn align(&self, id: u64) -> u64 {
        if self.first_stray.is_some_and(|first| id >= first) {
            id * self.stride + self.offset
        } else {
            id
        }
    }
}

impl Header {
    /// Gives nothing unless ids are counted as in format 1.
    #[inline]
    pub fn next_format1_id(&mut self, step: u64) -> Option<u64> {
        let ids = self.format1.as_mut()?.ids.as_mut()?;
        ids.last += step;
        ids.note(ids.last);
        self.last_id = ids.align(ids.last);
        Some(self.last_id)
    }

    pub fn next_window_id(&mut self) -> u64 {
        self.next_format1_id(1).unwrap_or_else(|| self.next_id())
    }
}

impl Engine {
    /// The records from now on are of format 1, and were applied under these settings.
    pub fn replay_format1(&mut self, capacity: Capacity, has_aligned_ids: bool) {
        let header = &mut self.shared.header;
        let counted = header.format1.as_ref().and_then(|replay| replay.ids);
        let ids = counted.or(UnalignedIds::of(header)).filter(|_| !has_aligned_ids);
        header.format1 = Some(Replay { capacity, ids });
    }

    /// The records from now on are of the current format.
    pub fn end_format1(&mut self) {
        if self.shared.header.format1.take().is_some() {
            self.split_shared_clocks();
        }
    }

    pub fn is_replaying_format1(&self) -> bool {
        self.shared.header.format1.is_some()
    }

    /// The id that an instance has here, given the one by which the record at hand names it.
    pub fn recorded_id(&self, id: u64) -> u64 {
        let ids = self.shared.header.format1.as_ref().and_then(|replay| replay.ids);
        ids.map_or(id, |ids| ids.align(id))
    }
}

impl KeyContext<'_, '_> {
    #[inline]
    fn format1_capacity(&self) -> Option<Capacity> {
        self.engine.shared.header.format1.as_ref().map(|replay| replay.capacity)
    }

    /// An instance counted once more for each KiB of its events.
    #[inline]
    pub fn format1_bulk(&self, instance: &Instance) -> usize {
        let cause_bytes = || instance.causes.iter().map(|cause| cause.fields.bytes()).sum();
        self.format1_capacity().map_or(0, |_| instance.fields.bytes().max(cause_bytes()) >> 10)
    }

    #[inline]
    pub fn format1_dropped_instance(&self) -> bool {
        let instances = &self.state.instances;
        self.format1_capacity()
            .is_some_and(|most| instances.waiting() + instances.format1_bulk >= most.instances)
    }

    /// By how many events the rule was short of full, or below 0 past it.
    #[inline]
    pub fn format1_room(&self) -> Option<i128> {
        let most = self.format1_capacity()?.events;
        let state = &*self.state;
        let weight =
            state.windows.format1_weight + state.conditions.format1_weight + state.clocks.events();
        Some(most as i128 - weight as i128)
    }

    #[inline]
    pub fn format1_dropped_task(&mut self, task: &Task) -> bool {
        self.format1_room().is_some_and(|room| room <= 0)
            && matches!((task, &self.backlog), (Task::Deliver(_), None))
            && (self.is_held() || self.rule.asks())
    }
}
