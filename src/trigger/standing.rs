//! The events of the rules that watch the result of a query.

use std::ops::ControlFlow;

use indexmap::IndexMap;
use triplewire_engine::event::{Listed, Listing};
use triplewire_engine::rules::On;
use triplewire_sparql::guard;
use triplewire_sparql::limits::Cap;
use triplewire_sparql::standing::{Difference, Evaluation};
use triplewire_sparql::term::{Fields, Key, Name};

/// The fields of an event, and for a Change rule its rows.
pub type Firing = (Fields, Option<Box<Listing>>);

/// The whole result, as if it had just appeared.
pub fn whole_result(evaluation: &Evaluation<'_>, most: Cap) -> Difference {
    let mut added = Vec::new();
    evaluation.result(|row| {
        added.push(row);
        if let Err(exceeded) = most.check(added.len(), "the query gave", "rows") {
            guard::stop(exceeded.into());
        }
        ControlFlow::Continue(())
    });
    Difference { added, removed: Vec::new() }
}

pub fn firings(
    on: On,
    key: &[Name],
    difference: Difference,
    evaluation: &Evaluation<'_>,
) -> Vec<Firing> {
    let each = |rows: Vec<Fields>| rows.into_iter().map(|row| (row, None)).collect();
    match on {
        On::Appear => return each(difference.added),
        On::Disappear => return each(difference.removed),
        _ => {}
    }
    let mut by_key = IndexMap::<Key, Listing>::new();
    for row in difference.removed {
        by_key.entry(row.key(key)).or_default().deleted.push(row);
    }
    for row in difference.added {
        by_key.entry(row.key(key)).or_default().inserted.push(row);
    }
    let firing = |(values, listing): (Key, Listing)| {
        let listed = if key.is_empty() {
            Listed::Rows
        } else {
            Listed::RowsOfKey(evaluation.rows_of_key(key, &values))
        };
        (Fields::of_key(key, &values), Some(Box::new(Listing { listed, ..listing })))
    };
    by_key.into_iter().map(firing).collect()
}
