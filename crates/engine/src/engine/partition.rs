//! An engine as one part of a cluster: which keys are its own, and which events it has for the other parts.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use triplewire_sparql::term::{Key, Name, Time};

use super::context::EngineContext;
use super::listeners::Listeners;
use super::rule_state::RuleState;
use super::{Engine, Sink};
use crate::event::{Event, FrontId};
use crate::rules::{Kind, Rule, RuleSet};

/// It is stored in the log.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct PartitionAssignment {
    /// The id of the cluster.
    pub cluster: Name,
    pub partitions: u32,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Role {
    /// A front end has no keys, and sends every event to a partition.
    Front(FrontId),
    Partition(u32),
}

/// An event on its way to a partition. It is stored in the log.
#[derive(Serialize, Deserialize)]
pub struct RemoteEvent {
    /// The sender's clock.
    time: Time,
    #[serde(rename = "duty")]
    route: Route,
    event: Event,
}

/// What the receiving partition does with an event.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Route {
    /// Put it through its rule's conditions and rate limits, and send it to every partition that awaits it.
    #[serde(rename = "Judge")]
    Evaluate,
    /// Fire it, and deliver it to the rules here. The other partitions get their own copies.
    Fire,
    /// Deliver it to the rules here. It is fired elsewhere.
    #[serde(rename = "Hear")]
    Deliver,
}

impl PartitionAssignment {
    /// The partition follows from a key's values alone, so rules that share them also share one order of events.
    /// Stored state depends on this function, so it can never change.
    pub fn partition_of(&self, rule: &Rule, key: &Key) -> u32 {
        let key = if spans_keys(rule) { &[] } else { &key[..] };
        let mut hash = crc32fast::Hasher::new();
        if key.is_empty() && !matches!(rule.kind, Kind::Complex(_) | Kind::Stream(_)) {
            hash.update(rule.name.as_bytes());
        }
        for value in key.iter().flatten() {
            hash.update(value.encode().as_bytes());
        }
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
    pub fn stride(&self) -> u64 {
        self.partitions.into()
    }

    pub(super) fn owns(&self, rule: &Rule, key: &Key) -> bool {
        self.role == Role::Partition(self.partition_of(rule, key))
    }
}

/// Whether a rule's keys share a count or a clock, or it has none, so that they must stay in one partition.
pub(super) fn spans_keys(rule: &Rule) -> bool {
    rule.key.is_empty()
        || rule.rate_limits.recurrences.is_some()
        || rule.event_time.is_some()
        || matches!(rule.kind, Kind::Timer(_))
}

/// Whether the events that are sent to the keys of `new` include all that an earlier version of that rule awaits.
/// The senders know only the current rules.
pub(super) fn routes_alike(old: &Rule, new: &Rule, rules: &RuleSet) -> bool {
    let is_sent = |name: &&Name| new.operands().contains(name);
    old.key == new.key
        && spans_keys(old) == spans_keys(new)
        && old.operands().iter().all(is_sent)
        && (old.inputs() == new.inputs() || Listeners::offer_all_to(new, rules))
}

impl Engine {
    /// Makes it a part of a cluster, or with no assignment the only engine again. All its state is dropped.
    pub fn assign(&mut self, partition: Option<PartitionAssignment>) {
        let header = &mut self.shared.header;
        let first = partition.as_ref().map_or(0, PartitionAssignment::first_number);
        header.last_number = header.last_number.max(first);
        header.last_id = header.last_id.max(first);
        header.partition = partition;
        for state in &mut self.states {
            state.clear(&self.pager);
        }
        self.index_rules();
    }

    pub fn partition(&self) -> Option<&PartitionAssignment> {
        self.shared.header.partition.as_ref()
    }

    /// The events that it has for other partitions since the last call, in order.
    pub fn take_remote_events(&mut self) -> Vec<(u32, RemoteEvent)> {
        std::mem::take(&mut self.shared.remote)
    }

    /// The event of an unconditional rule goes straight to the partitions that await it, which keeps its order
    /// with other rules' events.
    #[inline(never)]
    pub(super) fn route(&mut self, position: usize, event: &Event) {
        let Some(assignment) = &self.shared.header.partition else { return };
        let rules = &self.rules.rules;
        let partition_for = |position: usize| {
            assignment.partition_of(&rules[position], &event.fields.key(&rules[position].key))
        };
        let time = self.shared.header.now;
        let mut send = |to, route| {
            self.shared.remote.push((to, RemoteEvent { time, route, event: event.clone() }))
        };
        if !rules[position].is_unconditional() {
            return send(partition_for(position), Route::Evaluate);
        }
        let listeners = self.listeners[position].of(&event.fields, &mut self.found);
        let mut awaiting =
            SmallVec::<[u32; 4]>::from_iter(listeners.iter().copied().map(partition_for));
        // Only actions need the firings of a key in one place.
        let firing = awaiting.first().filter(|_| rules[position].completion.actions.is_empty());
        let firing = firing.copied().unwrap_or_else(|| partition_for(position));
        send(firing, Route::Fire);
        awaiting.sort_unstable();
        awaiting.dedup();
        for to in awaiting.into_iter().filter(|to| *to != firing) {
            send(to, Route::Deliver);
        }
    }

    /// Takes an event from another part of the cluster, at the sender's time unless that has passed.
    pub fn receive(
        &mut self,
        RemoteEvent { time, route, mut event }: RemoteEvent,
        sink: &mut dyn Sink,
    ) {
        self.advance_skipping_ticks(time, sink);
        let Some(position) = self.active_position(&event.rule) else { return };
        if let Route::Evaluate = route {
            event.time = self.wall_time();
            return self.evaluate(position, &mut event, sink);
        }
        self.step(self.now(), sink, |context, states, found| {
            match route {
                Route::Fire => context.fire(&context.rules.rules[position], &mut event),
                // It is fired elsewhere, under a number that nobody here can know.
                _ if event.number == 0 => event.number = context.shared.header.next_number(),
                _ => {}
            }
            context.deliver_locally(states, position, &event, found);
        });
    }
}

impl EngineContext<'_> {
    #[inline(never)]
    pub(super) fn deliver_across_partitions(
        &mut self,
        states: &mut [Box<RuleState>],
        from: usize,
        event: &Event,
        found: &mut Vec<usize>,
    ) {
        for to in self.deliver_locally(states, from, event, found) {
            let remote =
                RemoteEvent { time: self.now(), route: Route::Deliver, event: event.clone() };
            self.shared.remote.push((to, remote));
        }
    }

    /// Offers an event to this partition's keys, and gives the other partitions that await it.
    fn deliver_locally(
        &mut self,
        states: &mut [Box<RuleState>],
        from: usize,
        event: &Event,
        found: &mut Vec<usize>,
    ) -> SmallVec<[u32; 4]> {
        let mut others = SmallVec::new();
        for position in self.listeners[from].of(&event.fields, found) {
            let rule = &self.rules.rules[*position];
            let key = event.fields.key(&rule.key);
            let assignment = self.shared.header.partition.as_ref();
            match assignment.map(|own| (own.partition_of(rule, &key), own.role)) {
                Some((partition, role)) if role != Role::Partition(partition) => {
                    if !others.contains(&partition) {
                        others.push(partition);
                    }
                }
                _ => self.deliver_to_key(states, *position, &key, event),
            }
        }
        others
    }
}
