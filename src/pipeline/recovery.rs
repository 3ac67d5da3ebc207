//! Recovers a data directory from its last checkpoint and the journal after it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use triplewire_engine::rules::RuleSet;
use triplewire_sparql::term::sharing;

use super::checkpoint::{Checkpoints, MARK};
use super::saved_state::read_row;
use super::{JournalLog, StateMachine, known};
use crate::action::KINDS;
use crate::config::Limits;
use crate::disk::buffered::Database;
use crate::disk::{self, Backend, DiskError, Result, Spool};
use crate::log::journal::Journal;
use crate::log::{Record, Resolution};
use crate::outbox::Outbox;
use crate::storage::{Files, KeyedStore, Mark, format1};
use crate::store::Store;

/// A recovered data directory, before a driver takes it over. The directory is still of the format that it had.
pub struct Storage {
    pub store: Arc<Store>,
    pub machine: StateMachine,
    pub outbox: Outbox,
    pub(super) log: JournalLog,
    /// Whether a checkpoint must come before the next record.
    pub(super) needs_checkpoint: bool,
}

impl Storage {
    pub fn recover(files: Files, limits: &Limits) -> Result<Self> {
        // redb panics at a page that is not one of its own.
        let panicked = |_| Err(DiskError::Damaged("a page of a database cannot be read".into()));
        catch_unwind(AssertUnwindSafe(|| Self::load(files, limits))).unwrap_or_else(panicked)
    }

    fn load(files: Files, limits: &Limits) -> Result<Self> {
        let spools = [files.store, files.outbox, files.engine].map(Spool::new);
        let open = |file: &Spool| disk::buffered_database(file.clone(), limits.max_memory);
        let store_database = Arc::new(open(&spools[0])?);
        let store = Arc::new(Store::open(store_database.clone())?);
        let outbox_database = Arc::new(open(&spools[1])?);
        let keyed_database = disk::database(spools[2].clone(), limits.max_memory)?;
        let keyed = Arc::new(KeyedStore::open(keyed_database, spools[2].clone())?);
        let is_new_or_outdated = read_row::<Mark>(&keyed, MARK)?.is_none();
        let checkpoint = read_checkpoint(&keyed, &outbox_database, limits)?;
        let mut outbox = Outbox::open(outbox_database.clone(), files.id, KINDS, limits.clone())?;
        let outbox_frame = outbox.write(|txn| Ok(txn.log_frame()))?;
        // A new directory takes a checkpoint before its first record, unless the disk is full.
        if checkpoint.is_none() && outbox_frame > 0 && files.journal[0].len()? == 0 {
            return Err(DiskError::Damaged("the state of the rules is missing".into()));
        }
        let (mark, mut machine) = match checkpoint {
            Some(checkpoint) => checkpoint,
            None => (Mark::default(), StateMachine::open(&keyed, limits.state_cache_bytes())?),
        };
        if store.snapshot()?.commit()? < mark.commit {
            return Err(DiskError::Damaged(format!("the store lacks commit {}", mark.commit)));
        }
        if outbox_frame < mark.frame {
            return Err(DiskError::Damaged(format!(
                "the firings and deliveries end before the checkpoint at commit {}",
                mark.commit
            )));
        }
        store.set_rules(&machine.engine.rules().rules)?;
        let journal = replay(files.journal, mark, &store, &mut outbox, &mut machine)?;
        let commit = store.snapshot()?.commit()?;
        let known = outbox.progress.retention.last_commit;
        if known < commit {
            return Err(DiskError::Damaged(format!(
                "the store has commit {commit}, and the journal ends at {known}"
            )));
        }
        if is_new_or_outdated {
            // Format 1 did not keep the counts.
            for (rule, count) in outbox.history().count_firings_by_rule()? {
                let stats = machine.statistics.of(&rule);
                stats.firings = stats.firings.max(count);
            }
        }
        // An outbox that has seen frames which the crash has lost would skip the new ones with their numbers.
        let needs_checkpoint = is_new_or_outdated || outbox_frame > journal.last();
        let log = JournalLog {
            journal,
            store: store.clone(),
            databases: [store_database, outbox_database],
            keyed,
            spools,
            checkpoints: Checkpoints::new(limits.max_journal),
            committed: Vec::new(),
            appended: 0,
        };
        Ok(Self { store, machine, outbox, log, needs_checkpoint })
    }

    pub fn has_intent(&self) -> bool {
        self.machine.intent.is_some()
    }
}

/// Has the store keep what these rules need for their summaries and views, and nothing for other rules.
pub(super) fn follow_rules(store: &Store, rules: &RuleSet) -> Result<()> {
    store.set_rules(&rules.rules)?;
    store.keep_view_graphs(rules.all_views().map(|(_, view)| &view.graph))
}

fn read_checkpoint(
    keyed: &Arc<KeyedStore>,
    outbox_database: &Database,
    limits: &Limits,
) -> Result<Option<(Mark, StateMachine)>> {
    if let Some(mark) = read_row(keyed, MARK)? {
        format1::delete(outbox_database)?;
        return Ok(Some((mark, StateMachine::open(keyed, limits.state_cache_bytes())?)));
    }
    let Some(format1::Checkpoint { mark, engine, intent }) = format1::read(outbox_database)? else {
        return Ok(None);
    };
    tracing::info!("migrating the data directory from format 1");
    let machine = StateMachine::import(engine, keyed, limits.state_cache_bytes())?;
    Ok(Some((mark, StateMachine { intent, ..machine })))
}

/// Applies the frames after the checkpoint. The store and the outbox may be ahead of it, and skip what they have.
fn replay(
    files: [Backend; 2],
    mark: Mark,
    store: &Store,
    outbox: &mut Outbox,
    machine: &mut StateMachine,
) -> Result<Journal> {
    let mut frame_number = mark.frame;
    store.write(|batch| {
        outbox.write(|txn| {
            let journal = Journal::open(files, mark.frame, |frame| {
                frame_number += 1;
                let is_new_to_outbox = frame_number > txn.log_frame();
                for record in sharing(|| disk::decode::<Vec<Record>>(frame))? {
                    match &record {
                        Record::Write(commit) => batch.redo(commit.number, &commit.change)?,
                        Record::IntentResolved(Resolution { commit, .. })
                        | Record::Restored { number: commit, .. } => {
                            batch.commit = batch.commit.max(*commit)
                        }
                        _ => {}
                    }
                    known::update(batch, machine, &record)?;
                    machine.apply(record, is_new_to_outbox.then_some(&mut *txn))?;
                }
                Ok(())
            })?;
            txn.set_log_position(journal.last(), journal.bytes());
            Ok(journal)
        })
    })
}
