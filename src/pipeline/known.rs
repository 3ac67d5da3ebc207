//! What each record does to the known quads of an upstream store. The driver and recovery both go through it.

use std::collections::HashSet;

use triplewire_sparql::term::{Quad, Value};

use super::StateMachine;
use super::batch::StoreTxn;
use super::reconcile::is_covered;
use crate::disk::Result;
use crate::log::{Commit, PeerChange, Record, Resolution};
use crate::store::Change;
use crate::trigger::Reads;

/// `machine` is as it was before the record. Doing this twice is the same as doing it once.
pub fn update(txn: &mut StoreTxn<'_, '_>, machine: &StateMachine, record: &Record) -> Result<()> {
    match record {
        Record::Known(change, reads) => {
            if let Some(reads) = reads {
                txn.end_subscriptions(|standing| is_covered(standing, reads))?;
            }
            txn.remember(txn.commit, change)
        }
        _ if machine.recorded.is_empty() => Ok(()),
        Record::Shared(_, PeerChange { change, emptied }) => {
            remember(txn, vec![(txn.commit, change.clone())], emptied)
        }
        Record::IntentResolved(Resolution { commit: last, hidden, .. }) => {
            let Some(intent) =
                machine.intent.as_ref().filter(|intent| intent.last_commit() == Some(*last))
            else {
                return Ok(());
            };
            let visible = |commit: &Commit| {
                (commit.number, visible_part(&commit.change, &machine.recorded, hidden))
            };
            remember(txn, intent.commits.iter().map(visible).collect(), &intent.delta.emptied)
        }
        _ => Ok(()),
    }
}

/// The commits may have seen the blank nodes of the `emptied` graphs under other labels than the known ones. Those then
/// go with the first commit.
fn remember(
    txn: &mut StoreTxn<'_, '_>,
    mut commits: Vec<(u64, Change)>,
    emptied: &[Option<Value>],
) -> Result<()> {
    let mut unnamed = Vec::new();
    for graph in emptied {
        unnamed.extend(txn.known_blank_nodes(graph)?);
    }
    if !unnamed.is_empty() {
        let named = HashSet::<_>::from_iter(commits.iter().flat_map(|(_, change)| &change.removed));
        unnamed.retain(|quad| !named.contains(quad));
    }
    commits.iter_mut().take(1).for_each(|(_, first)| first.removed.append(&mut unnamed));
    commits.iter().try_for_each(|(number, change)| txn.remember(*number, change))
}

/// What a scan for `reads` would show of a change, in the form in which it is kept.
pub fn visible_part(change: &Change, reads: &Reads, hidden: &[Option<Value>]) -> Change {
    let kept = |quads: &[Quad]| {
        let visible = quads.iter().filter(|quad| !hidden.contains(&quad.graph));
        visible.filter_map(|quad| reads.kept(quad)).collect()
    };
    Change::of(kept(&change.removed), kept(&change.added))
}
