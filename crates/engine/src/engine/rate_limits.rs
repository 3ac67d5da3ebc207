//! When a rule may fire: its start, its recurrences, gathering, throttling, and a timer's ticks.

use indexmap::IndexMap;
use triplewire_sparql::term::{Fields, Miss, Time};

use super::memory::{Deadline, Gathering, Task};
use super::turn::Turn;
use crate::event::{Event, Listing};
use crate::limits::CHANGE_QUADS;
use crate::rules::{Kind, RateLimits};

impl RateLimits {
    /// How many whole periods lie between the start and a time.
    fn periods(&self, time: Time) -> i64 {
        self.period
            .map_or(0, |period| (time.0 - self.start.unwrap_or_default().0).div_euclid(period))
    }

    /// A timer's first tick after a time.
    pub(super) fn tick_after(&self, time: Time) -> Option<Time> {
        let later_start = self.start.filter(|start| *start > time);
        later_start.or_else(|| {
            Some(self.start.unwrap_or_default() + (self.periods(time) + 1) * self.period?)
        })
    }

    /// A timer's last tick up to a time.
    pub(super) fn tick_until(&self, time: Time) -> Option<Time> {
        Some(self.start.unwrap_or_default() + self.periods(time) * self.period?)
    }
}

impl Turn<'_, '_> {
    /// Why the rule takes no events now, if it does not.
    #[inline]
    pub fn refusal(&self) -> Option<Miss> {
        let rate_limits = &self.rule.rate_limits;
        if rate_limits.start.is_some_and(|start| self.now < start) {
            return Some(Miss::NotStarted);
        }
        rate_limits.recurrences.filter(|most| self.recurrences().1 >= *most).map(|_| Miss::UsedUp)
    }

    /// A timer's period is that of its ticks, and restarts no count. A key that catches up counts
    /// in the latest period.
    fn recurrences(&self) -> (i64, u64) {
        let period = if let Kind::Timer = self.rule.kind {
            0
        } else {
            self.rule.rate_limits.periods(self.now)
        };
        Some(self.memory.recurrences).filter(|(own, _)| *own >= period).unwrap_or((period, 0))
    }

    /// Takes a firing whose conditions have held.
    pub fn admit(&mut self, mut event: Event) {
        let Some(gather) = self.rule.rate_limits.gather else { return self.fire(vec![event]) };
        event.trace.observer = None;
        let listings = Vec::from_iter(event.quads.take().map(|quads| *quads));
        if let Some(gathering) = self.memory.gathered.get_mut(self.key) {
            gathering.listings.extend(listings);
            let earlier = std::mem::replace(&mut gathering.latest, event);
            return self.missed(Miss::Gathered, &earlier.fields);
        }
        let (until, id) = (self.now + gather, self.next_id());
        self.memory
            .gathered
            .insert(self.key.clone(), Gathering { until, id, latest: event, listings });
        self.schedule(until, id, Deadline::Gather);
    }

    pub fn release(&mut self, id: u64) {
        if self.memory.gathered.get(self.key).is_some_and(|gathering| gathering.id == id)
            && let Some(Gathering { latest, listings, .. }) = self.memory.gathered.remove(self.key)
        {
            let event = Event { time: self.now, ..latest };
            let piece = |quads| Event { quads: Some(Box::new(quads)), ..event.clone() };
            let pieces: Vec<_> = net(&listings).into_iter().map(piece).collect();
            self.fire(if listings.is_empty() { vec![event] } else { pieces });
        }
    }

    /// Fires once, though perhaps in several pieces.
    fn fire(&mut self, pieces: Vec<Event>) {
        let is_throttled = self.memory.throttled.contains_key(self.key);
        if let Some(why) = self.refusal().or(is_throttled.then_some(Miss::Throttled)) {
            return pieces.iter().for_each(|piece| self.missed(why, &piece.fields));
        }
        if let Some(throttle) = self.rule.rate_limits.throttle {
            let (until, id) = (self.now + throttle, self.next_id());
            self.memory.throttled.insert(self.key.clone(), (until, id));
            self.schedule(until, id, Deadline::Throttle);
        }
        let (period, count) = self.recurrences();
        self.memory.recurrences =
            (period, count + u64::from(self.rule.rate_limits.recurrences.is_some()));
        for mut event in pieces {
            self.step.fire(self.position, &mut event);
            self.step.pass_on(self.position, &event);
        }
    }

    pub fn unthrottle(&mut self, id: u64) {
        if self.memory.throttled.get(self.key).is_some_and(|(_, own)| *own == id) {
            self.memory.throttled.remove(self.key);
        }
    }

    pub fn tick(&mut self) {
        if self.memory.tick != Some(self.now) {
            return;
        }
        // While a condition held the timer up, one tick stands for all that it missed.
        let is_used_up = self.refusal().is_some();
        self.memory.tick = self.rule.rate_limits.tick_after(self.step.now).filter(|_| !is_used_up);
        self.memory.tick.into_iter().for_each(|next| self.schedule(next, 0, Deadline::Tick));
        if !is_used_up {
            self.run(Task::Deliver(Event::new(
                self.rule.name.clone(),
                self.now,
                Fields::default(),
            )));
        }
    }
}

/// The sum of some changes, in pieces of bounded size. Quads with a hidden position may differ
/// though they look alike, so those cancel nothing.
fn net(listings: &[Listing]) -> Vec<Listing> {
    let mut quads = IndexMap::<_, i64>::new();
    for Listing { deleted, inserted } in listings {
        for (quad, step) in
            deleted.iter().map(|it| (it, -1)).chain(inserted.iter().map(|it| (it, 1)))
        {
            let is_whole = ["subj", "pred", "obj"].iter().all(|name| quad.get(name).is_some());
            *quads.entry((quad, if is_whole { 0 } else { step })).or_default() += step;
        }
    }
    let mut pieces = vec![Listing::default()];
    for (count, ((quad, _), sum)) in quads.into_iter().filter(|(_, sum)| *sum != 0).enumerate() {
        pieces.resize_with(count / CHANGE_QUADS + 1, Listing::default);
        let Listing { inserted, deleted } = &mut pieces[count / CHANGE_QUADS];
        if sum > 0 { inserted } else { deleted }.push(quad.clone());
    }
    pieces
}
