//! When a rule may fire: its start, its recurrences, gathering, throttling, and a timer's ticks.

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Fields, Miss, Time, digest};

use super::conditions::Task;
use super::key_context::KeyContext;
use super::timers::Deadline;
use crate::event::{Event, Listed, Listing};
use crate::limits::CHANGE_QUADS;
use crate::rules::{Calendar, Kind, RateLimits, Rule};
use crate::state::{Pages, Stored, Tree, Upkeep};

/// The firings of one key that `ev:gather` makes into one.
#[derive(Serialize, Deserialize)]
pub struct Gathering {
    pub until: Time,
    pub id: u64,
    pub latest: Event,
    /// The quads of all its Change events, in order.
    pub listings: Tree<usize, Listing>,
}

impl Gathering {
    pub fn deadline(&self) -> (Time, u64) {
        (self.until, self.id)
    }
}

impl Stored for Gathering {
    fn upkeep(&mut self, upkeep: Upkeep, pages: Pages<'_>) -> bool {
        self.listings.upkeep(upkeep, pages)
    }
}

impl RateLimits {
    /// How many whole periods lie between the start and a time.
    fn periods(&self, time: Time) -> i64 {
        self.period
            .map_or(0, |period| (time.0 - self.start.unwrap_or_default().0).div_euclid(period))
    }
}

impl Rule {
    /// The calendar of a timer that has one.
    pub(super) fn calendar(&self) -> Option<&Calendar> {
        if let Kind::Timer(calendar) = &self.kind { calendar.as_deref() } else { None }
    }

    /// A timer's first tick after a time.
    pub(super) fn tick_after(&self, time: Time) -> Option<Time> {
        let limits = &self.rate_limits;
        let later_start = limits.start.filter(|start| *start > time);
        match self.calendar() {
            Some(calendar) => calendar.tick_after(later_start.map_or(time, |start| start - 1)),
            None => later_start.or_else(|| {
                Some(limits.start.unwrap_or_default() + (limits.periods(time) + 1) * limits.period?)
            }),
        }
    }

    /// A timer's last tick up to a time.
    pub(super) fn tick_until(&self, time: Time) -> Option<Time> {
        let limits = &self.rate_limits;
        match self.calendar() {
            Some(calendar) => calendar.tick_until(time),
            None => Some(limits.start.unwrap_or_default() + limits.periods(time) * limits.period?),
        }
    }
}

impl KeyContext<'_, '_> {
    /// Why the rule takes no events now, if it does not.
    #[inline]
    pub fn why_inactive(&self) -> Option<Miss> {
        let limits = &self.current_rule().rate_limits;
        if limits.start.is_some_and(|start| self.event_time() < start) {
            return Some(Miss::NotStarted);
        }
        limits.recurrences.filter(|most| self.recurrences().1 >= *most).map(|_| Miss::UsedUp)
    }

    /// The current period, and how often the rule has fired in it. A timer's period is that of its ticks, and
    /// restarts no count. A key that catches up counts in the latest period, unless the wall clock has been set
    /// back from that.
    fn recurrences(&self) -> (i64, u64) {
        let rule = self.current_rule();
        let period_of = |time| match rule.kind {
            Kind::Timer(_) => 0,
            _ => rule.rate_limits.periods(time),
        };
        let ahead = rule.event_time.as_ref().map_or(0, |own| own.max_ahead);
        let period = period_of(self.event_time());
        let latest = period_of(self.engine.shared.header.wall_time(self.engine.now()) + ahead);
        let counted = period..=latest.max(period);
        Some(self.state.recurrences).filter(|(own, _)| counted.contains(own)).unwrap_or((period, 0))
    }

    /// Takes a firing whose conditions have held.
    pub fn apply_rate_limits(&mut self, mut event: Event) {
        let gather =
            self.current_rule().rate_limits.gather.filter(|_| !self.engine.shared.skips_waiting);
        let Some(gather) = gather else { return self.fire([event]) };
        event.trace.observer = None;
        let listing = event.quads.take().map(|quads| *quads);
        let (gathered, pages) = self.state.gathered.open(self.engine.pager);
        if let Some(slot) = gathered.find(self.key, pages) {
            let gathering = gathered.edit(slot, pages);
            if let Some(listing) = listing {
                gathering.listings.insert(gathering.listings.len(), listing, pages);
            }
            let earlier = std::mem::replace(&mut gathering.latest, event);
            return self.missed(Miss::Gathered, &earlier.fields);
        }
        let until = self.now + gather;
        let id = self.next_id();
        let listings = Tree::from_entries(listing.into_iter().enumerate(), pages);
        self.state.gathered.insert(
            self.key,
            Gathering { until, id, latest: event, listings },
            pages,
        );
        self.set_timer(until, id, Deadline::Gather);
    }

    pub fn release_gathered(&mut self, id: u64) {
        let (gathered, pages) = self.state.gathered.open(self.engine.pager);
        let Some(slot) =
            gathered.find(self.key, pages).filter(|slot| gathered.read(*slot).id == id)
        else {
            return;
        };
        let Gathering { latest, listings, .. } = gathered.remove(slot, pages);
        let event = Event { time: self.event_time(), ..latest };
        if listings.is_empty() {
            return self.fire([event]);
        }
        let piece = |quads| Event { quads: Some(Box::new(quads)), ..event.clone() };
        self.fire(net_change(listings, pages).map(piece));
    }

    /// Fires once, though perhaps in several pieces.
    fn fire(&mut self, pieces: impl IntoIterator<Item = Event>) {
        let (throttled, pages) = self.state.throttled.open(self.engine.pager);
        let is_throttled = throttled.find(self.key, pages).is_some();
        if let Some(why) = self.why_inactive().or(is_throttled.then_some(Miss::Throttled)) {
            for piece in pieces {
                self.missed(why, &piece.fields);
            }
            return;
        }
        if let Some(throttle) = self.current_rule().rate_limits.throttle {
            let until = self.now + throttle;
            let id = self.next_id();
            self.state.throttled.insert(self.key, (until, id), pages);
            self.set_timer(until, id, Deadline::Throttle);
        }
        let (period, count) = self.recurrences();
        self.state.recurrences =
            (period, count + u64::from(self.current_rule().rate_limits.recurrences.is_some()));
        for mut event in pieces {
            self.put_out(&mut event);
        }
    }

    pub fn unthrottle(&mut self, id: u64) {
        let (throttled, pages) = self.state.throttled.open(self.engine.pager);
        if let Some(slot) =
            throttled.find(self.key, pages).filter(|slot| throttled.read(*slot).1 == id)
        {
            throttled.remove(slot, pages);
        }
    }

    pub fn tick(&mut self) {
        if self.state.tick != Some(self.now) {
            return;
        }
        if self.why_inactive().is_some() {
            self.state.tick = None;
            return;
        }
        // While a condition held the timer up, one tick stands for all that it missed.
        let offset = self.clock_offset();
        let next = self.current_rule().tick_after(self.engine.now() + offset);
        self.state.tick = next.map(|next| next - offset);
        if let Some(next) = self.state.tick {
            self.set_timer(next, 0, Deadline::Tick);
        }
        self.run(Task::Deliver(Event::new(
            self.rule.name.clone(),
            self.event_time(),
            Fields::default(),
        )));
    }
}

/// The sum of some changes. That of quads has at least one piece of bounded size, and that of rows just one. Quads with a
/// hidden position may differ though they look alike, so those cancel nothing. Taking all pieces deletes the pages
/// that it uses.
fn net_change(
    mut listings: Tree<usize, Listing>,
    pages: Pages<'_>,
) -> impl Iterator<Item = Listing> {
    let mut sums = Tree::<u128, i64>::default();
    // Each quad with its key in `sums`, in the order in which they first came.
    let mut quads = Tree::<usize, (u128, Fields)>::default();
    let mut latest = Listed::Quads;
    while let Some((_, Listing { deleted, inserted, listed })) = listings.pop_first(pages) {
        latest = listed;
        let deleted = deleted.into_iter().map(|quad| (quad, -1));
        for (quad, step) in deleted.chain(inserted.into_iter().map(|quad| (quad, 1))) {
            let is_whole = !latest.is_quads()
                || ["subj", "pred", "obj"].iter().all(|name| quad.get(name).is_some());
            let side: i64 = if is_whole { 0 } else { step };
            let key = digest([&quad.digest().to_le_bytes()[..], &side.to_le_bytes()]);
            match sums.get_mut(&key, pages) {
                Some(sum) => *sum += step,
                None => {
                    sums.insert(key, step, pages);
                    quads.insert(quads.len(), (key, quad), pages);
                }
            }
        }
    }
    let mut is_first = true;
    std::iter::from_fn(move || {
        let mut piece = Listing { listed: std::mem::take(&mut latest), ..Listing::default() };
        let mut count = 0;
        while (count < CHANGE_QUADS || !piece.listed.is_quads())
            && let Some((_, (key, quad))) = quads.pop_first(pages)
        {
            match sums.remove(&key, pages).unwrap_or(0) {
                0 => continue,
                1.. => piece.inserted.push(quad),
                _ => piece.deleted.push(quad),
            }
            count += 1;
        }
        (std::mem::take(&mut is_first) || count > 0).then_some(piece)
    })
}
