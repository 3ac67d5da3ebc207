//! Compares what fired with what was expected.

use toml::Table;
use triplewire_engine::event::Event;

use super::terms::Prefixes;

/// Whether the events are the expected ones in order. Those of one time may come in any order.
pub fn agree(mut expected: &[Table], events: &[&Event], prefixes: Prefixes<'_>) -> bool {
    expected.len() == events.len()
        && events.chunk_by(|a, b| a.time == b.time).all(|events| {
            let expected = expected.split_off(..events.len()).unwrap_or_default();
            let fits = |wanted: usize, event: usize| {
                prefixes.matches(&expected[wanted], &events[event].fields)
            };
            let mut partners = vec![None; events.len()];
            (0..events.len())
                .all(|wanted| pair(wanted, &fits, &mut partners, &mut vec![false; events.len()]))
        })
}

/// Finds an event for an expectation. A vague one that took it earlier moves on to another.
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
    found.map(|event| partners[event] = Some(wanted)).is_some()
}
