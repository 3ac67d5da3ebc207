//! One file of events, read one event ahead.

use std::io::BufRead;

use encoding_rs::Encoding;
use triplewire_engine::event::Event;
use triplewire_engine::rules::{External, hint};
use triplewire_sparql::term::{Fields, Name, Time};

use crate::input::{self, Header, Rows};

pub struct Recording<'a> {
    /// The name of the file in messages.
    pub name: String,
    rule: Name,
    rows: Rows<'a>,
    clock: Clock,
    /// Whether the field of the time is one that the rule does not declare, and so must not see.
    drops_time_field: bool,
    next: Option<Event>,
    /// The declared fields that no event has had so far.
    unseen_fields: Vec<Name>,
}

/// What is wrong in a recording.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {cause}")]
pub struct RecordingError {
    file: String,
    /// The line, and what is wrong in it.
    cause: String,
}

/// Where the times of events come from.
#[derive(Clone)]
pub enum Clock {
    Fixed(Time),
    Field(Name),
}

impl<'a> Recording<'a> {
    pub fn open(
        name: String,
        input: impl BufRead + 'a,
        rule: Name,
        declaration: &External,
        clock: Clock,
        header: Header,
        encoding: Option<&'static Encoding>,
    ) -> Result<Self, RecordingError> {
        let mut declaration = declaration.clone();
        let unseen_fields = declaration.fields.keys().cloned().collect();
        let mut drops_time_field = false;
        // A rule that declares no fields takes them all, the one of the time among them.
        if let Clock::Field(field) = &clock
            && !declaration.fields.is_empty()
        {
            drops_time_field = !declaration.fields.contains_key(field);
            declaration.fields.entry(field.clone()).or_default();
        }
        let rows = input::rows(input, declaration, header, encoding)
            .map_err(|cause| RecordingError { file: name.clone(), cause: cause.to_string() })?;
        let mut recording =
            Self { name, rule, rows, clock, drops_time_field, next: None, unseen_fields };
        recording.read_next().map(|()| recording)
    }

    pub(super) fn next_time(&self) -> Option<Time> {
        self.next.as_ref().map(|event| event.time)
    }

    pub(super) fn warnings(&self) -> impl Iterator<Item = String> {
        self.unseen_fields
            .iter()
            .map(|field| format!("{}: no event has the field {field:?}", self.name))
    }

    pub(super) fn take_next(&mut self) -> Option<Event> {
        self.next.take()
    }

    pub(super) fn read_next(&mut self) -> Result<(), RecordingError> {
        let event = self.rows.next().map(|row| {
            let (line, mut fields) = row.map_err(|error| error.to_string())?;
            let time = self.time(&mut fields).map_err(|cause| format!("line {line}: {cause}"))?;
            self.unseen_fields.retain(|name| fields.get(name).is_none());
            Ok(Event::new(self.rule.clone(), time, fields))
        });
        self.next =
            event.transpose().map_err(|cause| RecordingError { file: self.name.clone(), cause })?;
        Ok(())
    }

    fn time(&self, fields: &mut Fields) -> Result<Time, String> {
        let field = match &self.clock {
            Clock::Fixed(time) => return Ok(*time),
            Clock::Field(field) => field,
        };
        let value = fields.get(field).ok_or_else(|| {
            let hint = hint(field, fields.iter().map(|(name, _)| &**name));
            format!("the event has no field {field:?}, which --time names{hint}")
        })?;
        let time = Time::read(&value.text()).map_err(|cause| format!("field {field:?}: {cause}"));
        if self.drops_time_field {
            fields.remove(field);
        }
        time
    }
}
