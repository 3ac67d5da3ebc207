//! Compares what fired with what was expected.

use toml::{Table, Value as Toml};
use triplewire_engine::event::Event;
use triplewire_sparql::term::Fields;

use super::notation::Notation;

/// Whether the events are the expected ones, in order. Events of the same time may come in any order.
pub fn are_as_expected(mut expected: &[Table], events: &[&Event], notation: Notation<'_>) -> bool {
    expected.len() == events.len()
        && events.chunk_by(|a, b| a.time == b.time).all(|events| {
            let expected = expected.split_off(..events.len()).unwrap_or_default();
            can_pair_all(events.len(), &|wanted, event| {
                is_expected_event(&expected[wanted], events[event], notation)
            })
        })
}

fn is_expected_event(expected: &Table, event: &Event, notation: Notation<'_>) -> bool {
    let lists = event.lists();
    expected.iter().all(|(name, expected)| {
        let field = event.fields.get(name);
        match (expected, lists.iter().find(|(list, _)| list == name)) {
            (Toml::Array(expected), Some((_, rows))) if field.is_none() => {
                expected.len() == rows.len()
                    && can_pair_all(rows.len(), &|wanted, row| {
                        is_expected_row(&expected[wanted], &rows[row], notation)
                    })
            }
            _ => notation.matches(expected, field),
        }
    })
}

fn is_expected_row(expected: &Toml, row: &Fields, notation: Notation<'_>) -> bool {
    expected.as_table().is_some_and(|columns| {
        columns.iter().all(|(name, expected)| notation.matches(expected, row.get(name)))
    })
}

/// Whether each of `count` expectations fits a candidate of its own.
fn can_pair_all(count: usize, fits: &dyn Fn(usize, usize) -> bool) -> bool {
    let mut partners = vec![None; count];
    (0..count).all(|wanted| pair(wanted, fits, &mut partners, &mut vec![false; count]))
}

/// Finds a candidate for an expectation, by an augmenting path of a bipartite matching: an expectation
/// that has taken the candidate earlier may move on to another one.
fn pair(
    wanted: usize,
    fits: &dyn Fn(usize, usize) -> bool,
    partners: &mut [Option<usize>],
    tried: &mut [bool],
) -> bool {
    let free = (0..partners.len())
        .find(|candidate| partners[*candidate].is_none() && fits(wanted, *candidate));
    let found = free.or_else(|| {
        (0..partners.len()).find(|candidate| {
            fits(wanted, *candidate)
                && !std::mem::replace(&mut tried[*candidate], true)
                && partners[*candidate].is_some_and(|other| pair(other, fits, partners, tried))
        })
    });
    let Some(candidate) = found else { return false };
    partners[candidate] = Some(wanted);
    true
}
