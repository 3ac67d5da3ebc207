//! Decides how far the driver may move the engine's clock.
//!
//! Every event counts from its arrival, however long it then waits for its turn. So the clock must not pass a
//! deadline while anything that arrived before that deadline is still on its way.

use std::time::Duration;

use triplewire_sparql::term::Time;

use super::handle::{Message, Stamped};
use super::{Checkpoint, Driver, Proposal};

/// While the idle time of a key counts, the log gets a record this often, which shows that the server was up.
const UPTIME_STEP: Duration = Duration::from_secs(10);

impl<L: Checkpoint> Driver<L> {
    /// The time of the tick to append now, if a deadline has passed and no tick is on its way. `until` is the
    /// arrival of the next message, or else the present.
    pub(super) fn due_tick(&self, until: Time) -> Option<Time> {
        let engine = &self.state.machine.engine;
        let time = self.watermark(until).filter(|_| self.last_tick <= engine.now())?;
        let is_due = engine.next_deadline().is_some_and(|deadline| deadline <= time)
            || (engine.now() + UPTIME_STEP < time && engine.counts_idle_time());
        (is_due && !self.awaits_intent()).then_some(time)
    }

    /// The time up to which a record may move the engine's clock without overtaking an earlier event.
    pub(super) fn watermark(&self, until: Time) -> Option<Time> {
        let held = self.held.front().map(|held| held.arrived);
        let time = self.log.low_watermark(until)?;
        Some(self.earliest_write().into_iter().chain(held).fold(time.min(until), Time::min))
    }

    /// Whether these events would make a deadline pass that an earlier write may still meet.
    pub(super) fn would_overtake(&self, Stamped { arrived, .. }: &Stamped) -> bool {
        let deadline = self.state.machine.engine.next_deadline();
        deadline.is_some_and(|due| {
            due <= *arrived && self.earliest_write().is_some_and(|write| write < due)
        })
    }

    pub(super) fn must_hold(&self, stamped: &Stamped) -> bool {
        matches!(
            stamped.message,
            Message::Submit(Proposal::Posted(..) | Proposal::Numbered(..), ..)
        ) && (!self.held.is_empty() || self.would_overtake(stamped))
    }

    /// The arrival of the first write that is on its way to the upstream store, or whose outcome is open.
    pub(super) fn earliest_write(&self) -> Option<Time> {
        let intent = self.awaits_intent().then(|| self.state.machine.engine.now());
        self.handle.arrivals.earliest().into_iter().chain(intent).min()
    }

    /// The write of an open intent may have met a deadline, so deadlines wait for it, for a while.
    fn awaits_intent(&self) -> bool {
        self.state.machine.intent.is_some()
            && self.handle.clock.since(self.intent_since) < self.writer.limits.upstream_timeout
    }
}
