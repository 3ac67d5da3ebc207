//! One moment of the engine: events go to their listeners, and deadlines pass between them.

use std::collections::VecDeque;

use triplewire_sparql::term::{Key, Time};

use super::agenda::Agenda;
use super::listeners::Listeners;
use super::memory::Memory;
use super::turn::Turn;
use super::{Capacity, Firing, Occasion, PartitionAssignment, RemoteEvent, Sink};
use crate::event::Event;
use crate::rules::RuleSet;

/// What all rules share while the clock stands at one time.
pub struct Step<'a> {
    pub rules: &'a RuleSet,
    /// One for each rule.
    pub listeners: &'a [Listeners],
    pub now: Time,
    /// The time that the clock is on its way to.
    pub horizon: Time,
    pub capacity: Capacity,
    /// The last number of a firing or a question.
    pub numbers: &'a mut u64,
    /// The last id of an instance, or of anything else that waits.
    pub ids: &'a mut u64,
    pub has_unaligned_ids: bool,
    pub agenda: &'a mut Agenda,
    pub queue: &'a mut Queue,
    pub sink: &'a mut dyn Sink,
    pub seat: Option<&'a PartitionAssignment>,
    pub handed: &'a mut Vec<(u32, RemoteEvent)>,
}

/// The events that are yet to be delivered, each with the position of its rule.
pub type Queue = VecDeque<(usize, Event)>;

impl<'a> Step<'a> {
    #[inline]
    pub fn turn<'t>(
        &'t mut self,
        memories: &'t mut [Memory],
        position: usize,
        key: &'t Key,
    ) -> Turn<'t, 'a> {
        let (rule, memory, now) = (&self.rules.rules[position], &mut memories[position], self.now);
        Turn { position, rule, key, memory, step: self, now, backlog: None }
    }

    #[inline]
    pub fn next_number(&mut self) -> u64 {
        *self.numbers += PartitionAssignment::stride(self.seat);
        *self.numbers
    }

    /// Numbers a rule's event, and puts it out.
    #[inline]
    pub fn fire(&mut self, position: usize, event: &mut Event) {
        let rule = &self.rules.rules[position];
        let (occasion, actions, declared) =
            (Occasion::Fired, &rule.finish.actions, &rule.finish.declared);
        event.number = self.next_number();
        self.sink.fired(Firing { rule, event, occasion, actions, declared });
    }

    /// Puts a fired event in line for the rules that await it.
    #[inline]
    pub fn pass_on(&mut self, position: usize, event: &Event) {
        if !self.listeners[position].is_empty() {
            self.queue.push_back((position, event.clone()));
        }
    }

    /// Offers a fired event to the rules that await it. `found` is room to work in.
    #[inline]
    pub fn spread(
        &mut self,
        memories: &mut [Memory],
        from: usize,
        event: &Event,
        found: &mut Vec<usize>,
    ) {
        if self.seat.is_some() {
            return self.spread_apart(memories, from, event, found);
        }
        for position in self.listeners[from].of(&event.fields, found) {
            let key = event.fields.key(&self.rules.rules[*position].key);
            self.turn(memories, *position, &key).hear(event);
        }
    }

    /// Delivers the fired events first in, first out, and passes whatever is due before each of them.
    #[inline]
    pub fn finish(&mut self, memories: &mut [Memory], found: &mut Vec<usize>) {
        while !self.queue.is_empty() || self.agenda.next_time().is_some_and(|it| it <= self.now) {
            self.next(memories, found);
        }
    }

    fn next(&mut self, memories: &mut [Memory], found: &mut Vec<usize>) {
        if let Some(((time, position, id), due)) = self.agenda.pop_until(self.now) {
            self.turn(memories, position as usize, &Key::Empty).pass(time, id, due);
        } else if let Some((position, event)) = self.queue.pop_front() {
            self.spread(memories, position, &event, found);
        }
    }
}
