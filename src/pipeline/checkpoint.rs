//! Checkpoints of a data directory, after which the journal can forget its frames.
//!
//! A checkpoint saves the state that has changed, a little between any two batches. Once all is saved, it
//! moves the journal to its other segment. The store and the outbox are then synced in the background, after them the
//! keyed state, and the first segment is emptied. A crash or a full disk between any two of these steps
//! leaves what recovery needs.

use std::time::Duration;

use super::saved_state::{SAVE_STEP_BYTES, write_row};
use super::{Checkpoint, JournalLog, State, StateMachine};
use crate::disk::Result;
use crate::log::Log;
use crate::storage::backup::BackupSnapshot;
use crate::storage::{CheckpointState, Mark, format1};

/// The key of the checkpoint's [`Mark`] in the keyed store.
pub const MARK: &str = "mark";

/// A server that has been quiet this long takes a checkpoint, so that a start after a crash has little to replay.
const QUIET_TIME: Duration = Duration::from_millis(200);
/// That is worth it once the journal has one part in this many of `max-journal`.
const QUIET_SHARE: u64 = 32;
/// Looking for a row on disk takes a recovery about as long as this many bytes of the journal, and so counts for them.
const LOOKUP_BYTES: u64 = 128;
/// A posted event may take only a few bytes, and is as much work for a recovery as any other. So it counts for these too.
const EVENT_BYTES: u64 = 64;
/// How often to look whether the background thread has caught up.
pub(super) const POLL_TIME: Duration = Duration::from_millis(2);

pub struct Checkpoints {
    /// The setting `max-journal`.
    max_journal: u64,
    phase: Phase,
    /// How many posted events the journal has taken since the last checkpoint began its commit.
    pub(super) events: u64,
    /// What the journal counted for after the last batch.
    seen_bytes: u64,
    /// When the journal last grew, in steady time.
    grown_at: Duration,
}

#[derive(Clone, Copy)]
enum Phase {
    Idle,
    Saving,
    Committing(Mark),
}

impl Checkpoints {
    pub fn new(max_journal: u64) -> Self {
        Self { max_journal, phase: Phase::Idle, events: 0, seen_bytes: 0, grown_at: Duration::ZERO }
    }

    /// How many bytes of state to save for the growth of the journal since the last step. Writes go on changing
    /// the state, so the steps must outrun them. The longer the journal gets, the harder they try.
    fn quota_for(&self, growth: u64, journal_bytes: u64) -> usize {
        let doublings = journal_bytes.saturating_sub(self.max_journal).saturating_mul(4)
            / self.max_journal.max(1);
        growth.saturating_mul(1 << doublings.min(32)).try_into().unwrap_or(usize::MAX)
    }
}

impl Checkpoint for JournalLog {
    fn checkpoint_if_due(&mut self, state: &mut State, now: Duration) -> Result<Option<Duration>> {
        self.databases.iter().try_for_each(|database| database.check())?;
        let bytes = self.counted_bytes();
        let checkpoints = &mut self.checkpoints;
        let growth = bytes.saturating_sub(std::mem::replace(&mut checkpoints.seen_bytes, bytes));
        if growth > 0 {
            checkpoints.grown_at = now;
        }
        let bytes = bytes + (self.keyed.lookups() * LOOKUP_BYTES).min(2 * bytes);
        let is_worth_it = bytes > checkpoints.max_journal / QUIET_SHARE;
        let is_due = bytes > checkpoints.max_journal
            || (is_worth_it && now >= checkpoints.grown_at + QUIET_TIME);
        let own_quota = if self.keyed.is_behind() { 0 } else { SAVE_STEP_BYTES };
        let quota = checkpoints.quota_for(growth, bytes).saturating_add(own_quota);
        let phase = checkpoints.phase;
        let (phase, wait) = match phase {
            Phase::Idle if is_due => (Phase::Saving, Some(Duration::ZERO)),
            Phase::Idle => (Phase::Idle, is_worth_it.then_some(QUIET_TIME)),
            phase if !self.has_room()? => (phase, None),
            Phase::Saving if quota == 0 => (Phase::Saving, Some(POLL_TIME)),
            Phase::Saving if !state.machine.save(&self.keyed, quota)? => {
                (Phase::Saving, Some(Duration::ZERO))
            }
            Phase::Saving => (Phase::Committing(self.start_commit()?), Some(POLL_TIME)),
            Phase::Committing(mark) => match self.finish_commit(mark)? {
                CheckpointState::UnderWay => (phase, Some(POLL_TIME)),
                CheckpointState::Durable => (Phase::Idle, Some(QUIET_TIME)),
                CheckpointState::GivenUp => (Phase::Saving, Some(POLL_TIME)),
            },
        };
        self.checkpoints.phase = phase;
        Ok(wait)
    }

    fn is_behind(&self) -> bool {
        self.keyed.is_behind()
    }

    /// There is no backup on a full disk.
    fn backup(&mut self, state: &mut State) -> Result<Option<BackupSnapshot>> {
        let Some(mark) = self.commit_now(&mut state.machine)? else { return Ok(None) };
        let [store, outbox] = &self.databases;
        let databases = [store.read_file()?, outbox.read_file()?, self.keyed.view()?];
        let is_durable = self.finish_commit(mark)? == CheckpointState::Durable;
        Ok(is_durable.then_some(BackupSnapshot { databases, mark }))
    }
}

impl JournalLog {
    fn counted_bytes(&self) -> u64 {
        self.journal.bytes() + self.checkpoints.events * EVENT_BYTES
    }

    /// Takes a whole checkpoint at once, unless the disk is full.
    pub(super) fn checkpoint(&mut self, machine: &mut StateMachine) -> Result<()> {
        if let Some(mark) = self.commit_now(machine)?
            && self.finish_commit(mark)? == CheckpointState::Durable
        {
            let [_, outbox] = &self.databases;
            format1::delete(outbox)?;
        }
        Ok(())
    }

    fn commit_now(&mut self, machine: &mut StateMachine) -> Result<Option<Mark>> {
        if !self.has_room()? {
            return Ok(None);
        }
        machine.save(&self.keyed, usize::MAX)?;
        let mark = self.start_commit()?;
        self.keyed.flush()?;
        self.checkpoints.phase = Phase::Idle;
        Ok(Some(mark))
    }

    /// The keyed store must have the whole state.
    fn start_commit(&mut self) -> Result<Mark> {
        self.journal.rotate()?;
        let mark = Mark { frame: self.journal.last(), commit: self.store.snapshot()?.commit()? };
        write_row(&self.keyed, MARK, &mark)?;
        let databases = self.databases.clone();
        databases.iter().for_each(|database| database.start_checkpoint());
        // Recovery starts at the mark, so the mark must not be on disk before what the databases have up to it.
        let [store_file, outbox_file, _] = self.spools.clone();
        self.keyed.start_checkpoint(move || {
            databases.iter().try_for_each(|database| database.flush())?;
            Ok(store_file.drain()? && outbox_file.drain()?)
        })?;
        self.checkpoints.events = 0;
        Ok(mark)
    }

    fn finish_commit(&mut self, mark: Mark) -> Result<CheckpointState> {
        let state = self.keyed.poll_checkpoint()?;
        if state == CheckpointState::Durable {
            self.journal.trim(mark.frame)?;
            self.checkpoints.seen_bytes = self.counted_bytes();
        }
        Ok(state)
    }
}
