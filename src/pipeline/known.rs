//! What each record does to the known quads of an upstream store. The driver and recovery both go through it.

use triplewire_sparql::term::Quad;

use super::StateMachine;
use super::batch::StoreTxn;
use crate::disk::Result;
use crate::log::Record;
use crate::store::Change;

/// `machine` is as it was before the record. Doing this twice is the same as doing it once.
pub fn update(txn: &mut StoreTxn<'_, '_>, machine: &StateMachine, record: &Record) -> Result<()> {
    match record {
        Record::Outside(commit) => txn.remember(&commit.change),
        Record::Known(change, _) => txn.remember(change),
        Record::IntentResolved { commit: last, hidden } => {
            let Some(intent) =
                machine.intent.as_ref().filter(|intent| intent.last_commit() == Some(*last))
            else {
                return Ok(());
            };
            if machine.recorded.is_empty() {
                return Ok(());
            }
            // The write may have seen their blank nodes under other labels than the known ones.
            intent.delta.emptied.iter().try_for_each(|graph| txn.forget_blank_nodes(graph))?;
            let kept = |quads: &[Quad]| {
                quads
                    .iter()
                    .filter(|quad| !hidden.contains(&quad.graph))
                    .filter_map(|quad| machine.recorded.kept(quad))
                    .collect()
            };
            intent.commits.iter().try_for_each(|commit| {
                let Change { removed, added, .. } = &commit.change;
                txn.remember(&Change::of(kept(removed), kept(added)))
            })
        }
        _ => Ok(()),
    }
}
