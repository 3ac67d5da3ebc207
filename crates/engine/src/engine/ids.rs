//! Keeps a partition's ids on its stride, so that the id of an instance tells its partition.
//!
//! A snapshot or a stream may come from a worker that added 1 for the deadline of a window, and so left
//! the stride. Its records name instances by those ids, and so must be replayed with them. The instances
//! get new ids at the record with which a worker says that it keeps to the stride.

use super::memory::{Candidate, Memory, Task};
use super::step::Step;
use super::{Engine, PartitionAssignment};

impl Step<'_> {
    pub fn next_window_id(&mut self) -> u64 {
        *self.ids +=
            if self.has_unaligned_ids { 1 } else { PartitionAssignment::stride(self.seat) };
        *self.ids
    }
}

impl Engine {
    /// Says whether the records from now on come from a worker that keeps ids on the stride.
    pub fn set_ids_aligned(&mut self, are_aligned: bool) {
        self.state.has_unaligned_ids = !are_aligned;
        if are_aligned {
            self.align_ids();
        }
    }

    /// Changes the ids from the first stray one on. They keep their order, which is that of deadlines
    /// with one time.
    fn align_ids(&mut self) {
        let Some(seat) = self.seat() else { return };
        let stride = PartitionAssignment::stride(Some(seat));
        let offset = seat.first_number();
        let instances = self.state.memories.iter().flat_map(Memory::open).map(|open| open.id);
        let strays = instances.chain([self.state.ids]).filter(|id| id % stride != offset);
        let Some(first_stray) = strays.min() else { return };
        let align = |id: &mut u64| {
            if *id >= first_stray {
                *id = *id * stride + offset;
            }
        };
        let mut state = std::mem::take(&mut self.state);
        align(&mut state.ids);
        state.memories.iter_mut().for_each(|memory| memory.change_ids(&align));
        *self = Self { handed: self.hand_over(), ..state.into() };
    }
}

impl Memory {
    /// The agenda must be built again afterwards.
    fn change_ids(&mut self, change: &impl Fn(&mut u64)) {
        let slots = Vec::from_iter(self.waiting.iter().map(|(slot, ..)| slot));
        slots.into_iter().for_each(|slot| change(&mut self.waiting.get_mut(slot).id));
        let slides = self.windows.values_mut().filter_map(|window| window.due.as_mut());
        slides.chain(self.throttled.values_mut()).for_each(|(_, id)| change(id));
        self.gathered.values_mut().for_each(|gathering| change(&mut gathering.id));
        for hold in self.holds.values_mut() {
            hold.candidate.change_id(change);
            for ((time, rank, mut age), mut task) in std::mem::take(&mut hold.backlog) {
                change(&mut age);
                match &mut task {
                    Task::Check(candidate) => candidate.change_id(change),
                    Task::Pass(id, _) => change(id),
                    Task::Deliver(_) => {}
                }
                hold.backlog.insert((time, rank, age), task);
            }
        }
    }
}

impl Candidate {
    fn change_id(&mut self, change: &impl Fn(&mut u64)) {
        if let Some((_, instance)) = &mut self.stage {
            change(&mut instance.id);
        }
    }
}
