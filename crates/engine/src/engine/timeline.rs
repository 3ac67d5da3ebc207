//! A rule's own clock, which follows a field of its events.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Miss, Time};

use super::agenda::Agenda;
use super::memory::Task;
use super::turn::Turn;
use crate::event::Event;
use crate::rules::EventTime;

#[derive(Default, Serialize, Deserialize)]
pub struct Timeline {
    /// Nothing before the first event.
    pub clock: Option<Time>,
    /// The events that the clock has yet to reach, by time and age.
    pub ahead: BTreeMap<(Time, u64), Event>,
    #[serde(skip)]
    pub agenda: Agenda,
}

impl Turn<'_, '_> {
    /// Puts an event in line, and does all that its time makes due, whatever the key.
    pub fn receive(&mut self, own: &EventTime, event: Event) {
        let time = event.fields.get(&own.field).and_then(|value| Time::read(&value.text()).ok());
        let time = match time {
            None => return self.missed(Miss::NoTime, &event.fields),
            Some(time) if time > self.step.now + own.max_ahead => {
                return self.missed(Miss::TooEarly, &event.fields);
            }
            time if time < self.memory.timeline.clock => {
                return self.missed(Miss::Late, &event.fields);
            }
            Some(time) => time,
        };
        let age = self.next_id();
        self.memory.timeline.ahead.insert((time, age), Event { time, ..event });
        self.move_clock(time - own.lateness);
        // Whoever posted it must not wait for the clock.
        self.memory.timeline.ahead.entry((time, age)).and_modify(|it| it.trace.observer = None);
        // It has moved the clock all the same, or a full rule would stay full.
        if self.memory.events() > self.step.capacity.events
            && let Some(event) = self.memory.timeline.ahead.remove(&(time, age))
        {
            self.missed(Miss::TooManyEvents, &event.fields);
        }
    }

    pub fn move_clock(&mut self, to: Time) {
        self.memory.timeline.clock = self.memory.timeline.clock.max(Some(to));
        while self.do_next().is_some() {}
    }

    /// Does the next deadline or event. A deadline goes first.
    fn do_next(&mut self) -> Option<()> {
        let Timeline { clock, ahead, agenda } = &mut self.memory.timeline;
        let event = ahead.first_entry().filter(|entry| Some(entry.key().0) <= *clock);
        let until = event.as_ref().map(|entry| entry.key().0).or(*clock)?;
        if let Some(((time, _, id), due)) = agenda.pop_until(until) {
            self.pass(time, id, due);
        } else {
            let event = event?.remove();
            self.turn_to(&event.fields.key(&self.rule.key), event.time).run(Task::Deliver(event));
        }
        Some(())
    }
}
