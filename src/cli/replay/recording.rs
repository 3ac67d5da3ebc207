//! One file of events, read one event ahead.

use std::io::BufRead;

use triplewire_engine::event::Event;
use triplewire_engine::rules::{External, hint};
use triplewire_sparql::term::{Fields, Name, Time};

use crate::intake::{self, Rows};

pub struct Recording<'a> {
    /// What messages call it.
    pub name: String,
    rule: Name,
    rows: Rows<'a>,
    clock: Clock,
    /// Whether the clock's field is one that the rule would drop.
    is_extra: bool,
    next: Option<Event>,
    /// The declared fields that no event has had so far.
    unseen: Vec<Name>,
}

/// Where the times of events come from.
#[derive(Clone)]
pub enum Clock {
    Standing(Time),
    Field(Name),
}

impl<'a> Recording<'a> {
    pub fn open(
        name: String,
        input: impl BufRead + 'a,
        rule: (Name, &External),
        clock: Clock,
    ) -> Result<Self, String> {
        let (rule, mut fields) = (rule.0, rule.1.clone());
        let (mut is_extra, unseen) = (false, fields.fields.keys().cloned().collect());
        if let (Clock::Field(field), false) = (&clock, fields.fields.is_empty()) {
            is_extra = !fields.fields.contains_key(field);
            fields.fields.entry(field.clone()).or_default();
        }
        let rows = intake::rows(input, fields).map_err(|cause| format!("{name}: {cause}"))?;
        let mut recording = Self { name, rule, rows, clock, is_extra, next: None, unseen };
        recording.read().map(|()| recording)
    }

    pub(super) fn next_time(&self) -> Option<Time> {
        self.next.as_ref().map(|event| event.time)
    }

    pub(super) fn doubts(&self) -> impl Iterator<Item = String> {
        self.unseen.iter().map(|field| format!("{}: no event has the field {field:?}", self.name))
    }

    pub(super) fn take(&mut self) -> Option<Event> {
        self.next.take()
    }

    pub(super) fn read(&mut self) -> Result<(), String> {
        let event = self.rows.next().map(|row| {
            let (line, mut fields) = row?;
            let time = self.time(&mut fields).map_err(|cause| format!("line {line}: {cause}"))?;
            self.unseen.retain(|name| fields.get(name).is_none());
            Ok(Event::new(self.rule.clone(), time, fields))
        });
        self.next = event.transpose().map_err(|cause: String| format!("{}: {cause}", self.name))?;
        Ok(())
    }

    fn time(&self, fields: &mut Fields) -> Result<Time, String> {
        let field = match &self.clock {
            Clock::Standing(time) => return Ok(*time),
            Clock::Field(field) => field,
        };
        let value = fields.get(field).ok_or_else(|| {
            let hint = hint(field, fields.iter().map(|(name, _)| &**name));
            format!("the event has no field {field:?}, which --time names{hint}")
        })?;
        let time = Time::read(&value.text()).map_err(|cause| format!("field {field:?}: {cause}"));
        if self.is_extra {
            fields.remove(field);
        }
        time
    }
}
