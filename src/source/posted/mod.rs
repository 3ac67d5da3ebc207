//! Events that are posted, or read from a recording: JSON, JSON Lines, CSV and CloudEvents.

mod cell;
mod csv;
mod error;
mod format;
mod json_lines;
mod line_counter;
mod row;

use std::io::BufRead;

use triplewire_engine::event::{Event, Trace};
use triplewire_engine::rules::External;
use triplewire_sparql::limits::{LimitExceeded, memory};
use triplewire_sparql::term::{Name, Time, digest};

use crate::pipeline::Proposal;
pub use error::ReadError;
pub use format::{Format, Posted};
pub use row::Rows;

/// Reads JSON Lines if the input starts with a brace, and else CSV.
pub fn rows<'a>(mut input: impl BufRead + 'a, rule: External) -> Result<Rows<'a>, ReadError> {
    let start = String::from_utf8_lossy(input.fill_buf()?);
    match start.trim_start_matches('\u{feff}').trim_start().chars().next() {
        Some('{') | None => Ok(json_lines::read(input, rule)),
        Some('[') => Err(ReadError::ArrayInPlaceOfLines),
        Some(_) => csv::read(input, rule),
    }
}

/// Who has posted some events, and to which rule.
pub struct Submission<'a> {
    pub rule: Name,
    /// An id counts for one rule and one account, so that no account can make the events of another look
    /// like repeats.
    pub account: &'a str,
    /// The id of all the events together.
    pub idempotency_key: Option<&'a [u8]>,
    pub trace: Trace,
}

impl Submission<'_> {
    /// Gives the proposal, and how many events it has.
    pub fn into_proposal(self, groups: Vec<Posted>) -> Result<(Proposal, usize), LimitExceeded> {
        let Self { rule, account, idempotency_key, trace } = self;
        let mut count = 0;
        for fields in groups.iter().flat_map(|group| &group.events) {
            count += 1;
            for (_, value) in fields.iter() {
                memory::check_term_size(value.size())?;
            }
        }
        check_room_for(count)?;
        let key = idempotency_key.map(|key| digest([rule.as_bytes(), account.as_bytes(), key]));
        // The pipeline gives the events their time.
        let event = |fields| Event {
            trace: trace.clone(),
            ..Event::new(rule.clone(), Time::default(), fields)
        };
        let groups = groups.into_iter().map(|Posted { id, events }| {
            let id = id.map(|[source, id]| digest([&*rule, account, &source, &id]));
            (id, events.into_iter().map(event).collect())
        });
        Ok((Proposal::Posted(key, groups.collect()), count))
    }
}

/// The list of events is copied once on its way into the log.
pub(super) fn check_room_for(events: usize) -> Result<(), LimitExceeded> {
    memory::check_available(events * 2 * size_of::<Event>())
}
