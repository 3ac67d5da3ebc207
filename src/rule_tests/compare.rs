//! Compares what fired with what was expected.

use toml::Table;
use triplewire_engine::event::Event;

use super::notation::Notation;

/// Whether the events are the expected ones, in order. Events of the same time may come in any order.
pub fn are_as_expected(mut expected: &[Table], events: &[&Event], notation: Notation<'_>) -> bool {
    expected.len() == events.len()
        && events.chunk_by(|a, b| a.time == b.time).all(|events| {
            let expected = expected.split_off(..events.len()).unwrap_or_default();
            let fits = |wanted: usize, event: usize| {
                notation.matches(&expected[wanted], &events[event].fields)
            };
            let mut partners = vec![None; events.len()];
            (0..events.len())
                .all(|wanted| pair(wanted, &fits, &mut partners, &mut vec![false; events.len()]))
        })
}

/// Finds an event for an expectation, by an augmenting path of a bipartite matching: an expectation
/// that has taken the event earlier may move on to another one.
fn pair(
    wanted: usize,
    fits: &dyn Fn(usize, usize) -> bool,
    partners: &mut [Option<usize>],
    tried: &mut [bool],
) -> bool {
    let free = (0..partners.len()).find(|event| partners[*event].is_none() && fits(wanted, *event));
    let found = free.or_else(|| {
        (0..partners.len()).find(|event| {
            fits(wanted, *event)
                && !std::mem::replace(&mut tried[*event], true)
                && partners[*event].is_some_and(|other| pair(other, fits, partners, tried))
        })
    });
    let Some(event) = found else { return false };
    partners[event] = Some(wanted);
    true
}
