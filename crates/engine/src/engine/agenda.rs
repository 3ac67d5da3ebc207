//! The deadlines of one clock, in the order in which they pass.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use triplewire_sparql::term::{Key, Time};

use super::memory::Deadline;
use super::waiting::Slot;

/// A deadline's time, the position of its rule, and its age.
pub type Place = (Time, u32, u64);

/// A million instances may each have a deadline, so theirs are small.
type Stub = Reverse<(Time, u32, u64, Slot)>;

pub enum Due {
    Instance(Slot),
    Other(Deadline, Key),
}

#[derive(Default)]
pub struct Agenda {
    instances: BinaryHeap<Stub>,
    /// Those of `instances` that no longer count. Its first is never among them.
    cancelled: BinaryHeap<Stub>,
    others: BTreeMap<Place, (Deadline, Key)>,
    next: Option<Place>,
}

impl Agenda {
    #[inline]
    pub fn next_time(&self) -> Option<Time> {
        self.next.map(|(time, ..)| time)
    }

    pub fn insert(&mut self, place @ (time, rule, id): Place, due: Due) {
        match due {
            Due::Instance(slot) => self.instances.push(Reverse((time, rule, id, slot))),
            Due::Other(deadline, key) => drop(self.others.insert(place, (deadline, key))),
        }
        self.next = Some(self.next.map_or(place, |next| next.min(place)));
    }

    /// Takes back an instance's deadline. One that has passed already may not be inserted again.
    pub fn cancel(&mut self, (time, rule, id): Place, slot: Slot) {
        self.cancelled.push(Reverse((time, rule, id, slot)));
        if self.cancelled.len() > self.instances.len() / 2 + 64 {
            self.sweep();
        }
        self.settle();
    }

    #[inline]
    pub fn pop_until(&mut self, time: Time) -> Option<(Place, Due)> {
        self.next.filter(|next| next.0 <= time).and_then(|next| self.pop(next))
    }

    fn pop(&mut self, next: Place) -> Option<(Place, Due)> {
        let due = match self.others.first_entry().filter(|entry| *entry.key() == next) {
            Some(entry) => Some(entry.remove()).map(|(deadline, key)| Due::Other(deadline, key)),
            None => self.instances.pop().map(|Reverse((.., slot))| Due::Instance(slot)),
        };
        self.settle();
        Some((next, due?))
    }

    /// Moves each tick before a time to where `later` says, by the position of its timer.
    pub fn postpone_ticks(&mut self, before: Time, mut later: impl FnMut(usize) -> Option<Time>) {
        let ticks =
            self.others.extract_if(..(before, 0, 0), |_, (what, _)| matches!(what, Deadline::Tick));
        for ((time, rule, id), tick) in Vec::from_iter(ticks) {
            self.others.insert((later(rule as usize).unwrap_or(time), rule, id), tick);
        }
        self.settle();
    }

    fn settle(&mut self) {
        while let Some(cancelled) = self.cancelled.peek()
            && Some(cancelled) >= self.instances.peek()
        {
            if self.cancelled.pop().as_ref() == self.instances.peek() {
                self.instances.pop();
            }
        }
        let instance =
            self.instances.peek().map(|Reverse((time, rule, id, _))| (*time, *rule, *id));
        self.next = instance.into_iter().chain(self.others.keys().next().copied()).min();
    }

    /// Frees the memory of cancelled deadlines that are far off.
    fn sweep(&mut self) {
        let [mut kept, mut cancelled] =
            [&mut self.instances, &mut self.cancelled].map(|it| std::mem::take(it).into_vec());
        kept.sort_unstable();
        cancelled.sort_unstable();
        let mut cancelled = cancelled.into_iter().peekable();
        kept.retain(|stub| {
            while cancelled.next_if(|it| it < stub).is_some() {}
            cancelled.next_if_eq(stub).is_none()
        });
        self.instances = kept.into();
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn it_is_a_sorted_set_that_does_not_grow_with_what_was_cancelled() {
        let (mut random, mut agenda) = (fastrand::Rng::with_seed(1), Agenda::default());
        let (mut plain, mut now) = (BTreeSet::<Place>::new(), Time(0));
        for id in 0..50_000 {
            let place = (now + random.choice([1, 50, 9_000_000]).unwrap(), random.u32(..3), id);
            let is_other = |(time, _, id): Place| id % 7 == 0 && time.0 < 9_000_000;
            let other = Due::Other(Deadline::Gather, Key::Empty);
            agenda.insert(place, if is_other(place) { other } else { Due::Instance(id as u32) });
            plain.insert(place);
            let old = plain.iter().nth(random.usize(..plain.len())).copied();
            if let Some(old) = old.filter(|it| plain.len() > 100 && !is_other(*it)) {
                agenda.cancel(old, old.2 as u32);
                plain.remove(&old);
                if random.u8(..50) == 0 {
                    agenda.insert(old, Due::Instance(old.2 as u32));
                    plain.insert(old);
                }
            }
            now = now + random.i64(0..2);
            while let Some((place, _)) = agenda.pop_until(now) {
                assert_eq!(Some(place), plain.pop_first());
            }
            assert_eq!(agenda.next_time(), plain.first().map(|it| it.0));
            assert!(agenda.instances.len() < 2 * plain.len() + 200);
        }
    }
}
