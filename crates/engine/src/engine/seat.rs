//! An engine as one part of a cluster: which keys are its own, and what it hands to the others.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use triplewire_sparql::term::{Key, Name, Time, Value};

use super::memory::Memory;
use super::step::Step;
use super::{Engine, Sink};
use crate::event::{Event, FrontId};
use crate::rules::{Kind, Rule};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct PartitionAssignment {
    /// The id of the cluster.
    pub cluster: Name,
    pub partitions: u32,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Role {
    /// It has no keys, and hands every event on.
    Front(FrontId),
    Partition(u32),
}

/// An event on its way to a partition.
#[derive(Serialize, Deserialize)]
pub struct RemoteEvent {
    /// The sender's clock.
    time: Time,
    duty: Duty,
    event: Event,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Duty {
    /// Put it through its rule's conditions and pace, and tell every partition that awaits it.
    Judge,
    /// Fire it, and offer it to the rules here. The others have been told.
    Fire,
    Hear,
}

impl PartitionAssignment {
    /// It follows from a key's values alone, so rules that share them also share one order of events.
    /// Snapshots depend on it, so it can never change.
    pub fn home(&self, rule: &Rule, key: &Key) -> u32 {
        let key = if spans_keys(rule) { &[] } else { &key[..] };
        let mut hash = crc32fast::Hasher::new();
        if key.is_empty() && !matches!(rule.kind, Kind::Complex(_) | Kind::Stream(_)) {
            hash.update(rule.name.as_bytes());
        }
        key.iter().flatten().map(Value::encode).for_each(|it| hash.update(it.as_bytes()));
        // A checksum's bits are linear in its input, and keys often count up.
        let mixed = hash.finalize().wrapping_mul(0x9E37_79B1);
        ((u64::from(mixed) * u64::from(self.partitions)) >> 32) as u32
    }

    pub fn front(&self) -> Option<FrontId> {
        if let Role::Front(id) = self.role { Some(id) } else { None }
    }

    /// Each partition counts on from its own number in steps of [`Self::stride`], so an id tells where
    /// its firing, instance or delivery is.
    pub fn first_number(&self) -> u64 {
        if let Role::Partition(own) = self.role { own.into() } else { 0 }
    }

    #[inline]
    pub fn stride(seat: Option<&Self>) -> u64 {
        seat.map_or(1, |it| it.partitions.into())
    }

    pub(super) fn owns(&self, rule: &Rule, key: &Key) -> bool {
        self.role == Role::Partition(self.home(rule, key))
    }
}

/// Whether its keys share a count or a clock, or it has none, so that they must stay together.
pub(super) fn spans_keys(rule: &Rule) -> bool {
    let is_timer = matches!(rule.kind, Kind::Timer);
    rule.key.is_empty()
        || rule.rate_limits.recurrences.is_some()
        || rule.event_time.is_some()
        || is_timer
}

impl Engine {
    /// Nothing makes it the only engine again. It must hold no instances.
    pub fn sit(&mut self, seat: Option<PartitionAssignment>) {
        let mut state = std::mem::take(&mut self.state);
        let first = seat.as_ref().map_or(0, PartitionAssignment::first_number);
        (state.numbers, state.ids) = (state.numbers.max(first), state.ids.max(first));
        state.memories.fill_with(Memory::default);
        state.seat = seat;
        *self = state.into();
    }

    pub fn seat(&self) -> Option<&PartitionAssignment> {
        self.state.seat.as_ref()
    }

    /// What it has for other partitions since the last call, in order.
    pub fn hand_over(&mut self) -> Vec<(u32, RemoteEvent)> {
        std::mem::take(&mut self.handed)
    }

    /// An event that needs no judging goes straight to those who await it, which keeps its order
    /// with other rules' events.
    #[inline(never)]
    pub(super) fn route(&mut self, position: usize, event: &Event) {
        let (Some(seat), rules) = (&self.state.seat, &self.state.rules.rules) else { return };
        let home = |at: usize| seat.home(&rules[at], &event.fields.key(&rules[at].key));
        let mut hand = |to, duty| {
            self.handed.push((to, RemoteEvent { time: self.state.now, duty, event: event.clone() }))
        };
        if !rules[position].is_unconditional() {
            return hand(home(position), Duty::Judge);
        }
        let listeners = self.listeners[position].of(&event.fields, &mut self.spare.1);
        let mut homes = SmallVec::<[u32; 4]>::from_iter(listeners.iter().map(|at| home(*at)));
        // Only actions need the firings of a key in one place.
        let own = homes.first().filter(|_| rules[position].finish.actions.is_empty());
        let own = own.copied().unwrap_or_else(|| home(position));
        hand(own, Duty::Fire);
        homes.sort_unstable();
        homes.dedup();
        homes.into_iter().filter(|to| *to != own).for_each(|to| hand(to, Duty::Hear));
    }

    /// Takes what another part has handed over, at the sender's time unless that has passed.
    pub fn receive(
        &mut self,
        RemoteEvent { time, duty, mut event }: RemoteEvent,
        sink: &mut dyn Sink,
    ) {
        self.advance_skipping_ticks(time, sink);
        let Some(position) = self.active_position(&event.rule) else { return };
        if let Duty::Judge = duty {
            event.time = self.now();
            return self.take(position, &mut event, sink);
        }
        self.step(self.now(), sink, |step, memories, found| {
            match duty {
                Duty::Fire => step.fire(position, &mut event),
                // It is fired elsewhere, under a number that nobody here can know.
                _ if event.number == 0 => event.number = step.next_number(),
                _ => {}
            }
            step.spread_here(memories, position, &event, found);
        });
    }
}

impl Step<'_> {
    #[inline(never)]
    pub(super) fn spread_apart(
        &mut self,
        memories: &mut [Memory],
        from: usize,
        event: &Event,
        found: &mut Vec<usize>,
    ) {
        for to in self.spread_here(memories, from, event, found) {
            let handed = RemoteEvent { time: self.now, duty: Duty::Hear, event: event.clone() };
            self.handed.push((to, handed));
        }
    }

    /// Offers an event to this partition's keys, and gives the other partitions that await it.
    fn spread_here(
        &mut self,
        memories: &mut [Memory],
        from: usize,
        event: &Event,
        found: &mut Vec<usize>,
    ) -> SmallVec<[u32; 4]> {
        let mut others = SmallVec::new();
        for position in self.listeners[from].of(&event.fields, found) {
            let rule = &self.rules.rules[*position];
            let key = event.fields.key(&rule.key);
            match self.seat.map(|seat| (seat.home(rule, &key), seat.role)) {
                Some((home, own)) if own != Role::Partition(home) => {
                    others.extend(Some(home).filter(|it| !others.contains(it)))
                }
                _ => self.turn(memories, *position, &key).hear(event),
            }
        }
        others
    }
}
