//! Rules with `ev:timeFrom`, whose clock is a watermark that follows a field of their events.

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Miss, Time};

use super::conditions::Task;
use super::key_context::KeyContext;
use crate::event::Event;
use crate::rules::EventTime;
use crate::state::{Pages, Stored, Tree, Upkeep};

#[derive(Default, Serialize, Deserialize)]
pub struct ReorderBuffer {
    /// No event before this time is taken any more. Nothing before the first event.
    pub watermark: Option<Time>,
    /// The events that the watermark has yet to reach, by time and age.
    pub events: Tree<(Time, u64), Event>,
}

impl ReorderBuffer {
    #[inline]
    pub fn len(&self) -> usize {
        self.events.len()
    }
}

impl Stored for ReorderBuffer {
    fn upkeep(&mut self, upkeep: Upkeep, pages: Pages<'_>) -> bool {
        self.events.upkeep(upkeep, pages)
    }
}

impl KeyContext<'_, '_> {
    /// Puts an event in line, and does all that its time makes due, whatever the key.
    pub fn reorder(&mut self, event_time: &EventTime, event: Event) {
        let time =
            event.fields.get(&event_time.field).and_then(|value| Time::read(&value.text()).ok());
        let time = match time {
            None => return self.missed(Miss::NoTime, &event.fields),
            Some(time) if time > self.engine.now() + event_time.max_ahead => {
                return self.missed(Miss::TooEarly, &event.fields);
            }
            time if time < self.state.reorder.watermark => {
                return self.missed(Miss::Late, &event.fields);
            }
            Some(time) => time,
        };
        if self.engine.shared.skips_waiting {
            self.advance_watermark(time - event_time.lateness);
            let now = self.state.reorder.watermark.unwrap_or(time);
            return self.for_key(self.key, now).run(Task::Deliver(Event { time, ..event }));
        }
        let place = (time, self.next_id());
        let pages = self.state.reorder.pages(self.engine.pager);
        self.state.reorder.events.insert(place, Event { time, ..event }, pages);
        self.advance_watermark(time - event_time.lateness);
        // Whoever posted the event must not wait for the watermark.
        if let Some(event) = self.state.reorder.events.get_mut(&place, pages) {
            event.trace.observer = None;
        }
        if self.format1_room().is_some_and(|room| room < 0) {
            self.state.reorder.events.remove(&place, pages);
        }
    }

    /// Does the deadlines and the events up to a time. Of two with one time, the deadline goes first.
    pub fn advance_watermark(&mut self, to: Time) {
        let watermark = self.state.reorder.watermark.map_or(to, |watermark| watermark.max(to));
        self.state.reorder.watermark = Some(watermark);
        let pages = self.state.reorder.pages(self.engine.pager);
        loop {
            let next_event = self.state.reorder.events.first(pages).map(|((time, _), _)| *time);
            let next_event =
                next_event.filter(|time| *time <= watermark && !self.engine.shared.skips_waiting);
            if self
                .state
                .timers
                .next_time()
                .is_some_and(|due| due <= next_event.unwrap_or(watermark))
            {
                self.pass_next_timer();
            } else if let Some((_, event)) =
                next_event.and_then(|_| self.state.reorder.events.pop_first(pages))
            {
                self.for_key(&event.fields.key(&self.rule.key), event.time)
                    .run(Task::Deliver(event));
            } else {
                return;
            }
            self.state.make_room(self.engine.pager);
        }
    }
}
