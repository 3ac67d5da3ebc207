//! Events that are posted, on their way into the log.

use triplewire_engine::event::{Event, Trace};
use triplewire_sparql::limits::{LimitExceeded, memory};
use triplewire_sparql::term::{Name, Time, digest};

use crate::input::Posted;
use crate::pipeline::Proposal;

/// Events in groups, each with the id by which a repeat of it is known, if it has one.
pub type Groups = Vec<(Option<u128>, Vec<Event>)>;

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
        let key = self
            .idempotency_key
            .map(|key| digest([self.rule.as_bytes(), self.account.as_bytes(), key]));
        let count = groups.iter().map(|group| group.events.len()).sum();
        Ok((Proposal::Posted(key, self.events(groups)?), count))
    }

    pub fn events(self, groups: Vec<Posted>) -> Result<Groups, LimitExceeded> {
        let Self { rule, account, trace, .. } = self;
        let mut count = 0;
        let mut bytes = 0;
        for fields in groups.iter().flat_map(|group| &group.events) {
            count += 1;
            for (_, value) in fields.iter() {
                memory::check_term_size(value.size())?;
                bytes += value.size();
            }
        }
        check_room_for(count)?;
        // The items of `ev:each` share values in memory, but not in the log.
        memory::check_available(bytes)?;
        // The pipeline gives the events their time.
        let event = |fields| Event {
            trace: trace.clone(),
            ..Event::new(rule.clone(), Time::default(), fields)
        };
        let groups = groups.into_iter().map(|Posted { id, events }| {
            let id = id.map(|[source, id]| digest([&*rule, account, &source, &id]));
            (id, events.into_iter().map(event).collect())
        });
        Ok(groups.collect())
    }
}

/// The list of events is copied once on its way into the log.
pub(super) fn check_room_for(events: usize) -> Result<(), LimitExceeded> {
    memory::check_available(events * 2 * size_of::<Event>())
}
