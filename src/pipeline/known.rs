//! What each record does to the known quads of an upstream store. The driver and recovery both go through it.

use triplewire_sparql::term::{Quad, Value};

use super::StateMachine;
use super::batch::StoreTxn;
use crate::disk::Result;
use crate::log::{PeerChange, Record, Resolution};
use crate::store::Change;
use crate::trigger::Reads;

/// `machine` is as it was before the record. Doing this twice is the same as doing it once.
pub fn update(txn: &mut StoreTxn<'_, '_>, machine: &StateMachine, record: &Record) -> Result<()> {
    match record {
        Record::Known(change, _) => txn.remember(change),
        _ if machine.recorded.is_empty() => Ok(()),
        Record::Shared(_, PeerChange { change, emptied }) => {
            forget_blank_nodes(txn, emptied)?;
            txn.remember(change)
        }
        Record::IntentResolved(Resolution { commit: last, hidden, .. }) => {
            let Some(intent) =
                machine.intent.as_ref().filter(|intent| intent.last_commit() == Some(*last))
            else {
                return Ok(());
            };
            forget_blank_nodes(txn, &intent.delta.emptied)?;
            intent.commits.iter().try_for_each(|commit| {
                txn.remember(&visible_part(&commit.change, &machine.recorded, hidden))
            })
        }
        _ => Ok(()),
    }
}

/// The write may have seen the blank nodes of these graphs under other labels than the known ones.
fn forget_blank_nodes(txn: &mut StoreTxn<'_, '_>, emptied: &[Option<Value>]) -> Result<()> {
    emptied.iter().try_for_each(|graph| txn.forget_blank_nodes(graph))
}

/// What a scan for `reads` would show of a change, in the form in which it is kept.
pub fn visible_part(change: &Change, reads: &Reads, hidden: &[Option<Value>]) -> Change {
    let kept = |quads: &[Quad]| {
        let visible = quads.iter().filter(|quad| !hidden.contains(&quad.graph));
        visible.filter_map(|quad| reads.kept(quad)).collect()
    };
    Change::of(kept(&change.removed), kept(&change.added))
}
