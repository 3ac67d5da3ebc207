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
        Record::IntentResolved { commit: last } => {
            let kept = |quads: &[Quad]| {
                quads.iter().filter_map(|quad| machine.recorded.kept(quad)).collect()
            };
            let commits = machine.intent.iter().flat_map(|intent| &intent.commits);
            commits.filter(|commit| commit.number <= *last).try_for_each(|commit| {
                let Change { removed, added, .. } = &commit.change;
                txn.remember(&Change::of(kept(removed), kept(added)))
            })
        }
        _ => Ok(()),
    }
}
