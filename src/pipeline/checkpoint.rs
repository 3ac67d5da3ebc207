//! Checkpoints of a data directory, after which the journal can forget its frames.
//!
//! A checkpoint saves the state that has changed, a little between any two batches. Once all is saved, it
//! syncs the store and the outbox, and moves the journal to its other segment. The keyed state is then synced in
//! the background, and the first segment is emptied. A crash or a full disk between any two of these steps
//! leaves what recovery needs.

use std::time::Duration;

use redb::ReadableDatabase;

use super::saved_state::{SAVE_STEP_BYTES, write_row};
use super::{Checkpoint, JournalLog, State, StateMachine};
use crate::disk::{self, Result};
use crate::log::Log;
use crate::storage::backup::BackupSnapshot;
use crate::storage::{Mark, format1};

/// The key of the checkpoint's [`Mark`] in the keyed store.
pub const MARK: &str = "mark";

/// A server that has been quiet this long takes a checkpoint, so that a start after a crash has little to replay.
const QUIET_TIME: Duration = Duration::from_millis(200);
/// That is worth it once the journal has one part in this many of `max-journal`.
const QUIET_SHARE: u64 = 32;
/// How often to look whether the background commit is done.
const POLL_TIME: Duration = Duration::from_millis(20);

pub struct Checkpoints {
    /// The setting `max-journal`.
    max_journal: u64,
    phase: Phase,
    /// The journal's last frame at the end of the last batch.
    seen_frame: u64,
    /// When that last changed, in steady time.
    grown_at: Duration,
}

#[derive(Clone, Copy)]
enum Phase {
    Idle,
    /// The next step saves this many bytes.
    Saving {
        quota: usize,
    },
    Committing(Mark),
}

impl Checkpoints {
    pub fn new(max_journal: u64) -> Self {
        Self { max_journal, phase: Phase::Idle, seen_frame: 0, grown_at: Duration::ZERO }
    }
}

impl Checkpoint for JournalLog {
    fn checkpoint_if_due(&mut self, state: &mut State, now: Duration) -> Result<Option<Duration>> {
        let frame = self.journal.last();
        let has_grown = std::mem::replace(&mut self.checkpoints.seen_frame, frame) != frame;
        if has_grown {
            self.checkpoints.grown_at = now;
        }
        let is_quiet = now >= self.checkpoints.grown_at + QUIET_TIME;
        let is_worth_it = self.journal.bytes() > self.checkpoints.max_journal / QUIET_SHARE;
        let is_due =
            self.journal.bytes() > self.checkpoints.max_journal || (is_quiet && is_worth_it);
        let phase = self.checkpoints.phase;
        let (phase, wait) = match phase {
            Phase::Idle if is_due => {
                (Phase::Saving { quota: SAVE_STEP_BYTES }, Some(Duration::ZERO))
            }
            Phase::Idle => (Phase::Idle, is_worth_it.then_some(QUIET_TIME)),
            phase if !self.has_room()? => (phase, None),
            Phase::Saving { quota } if !state.machine.save(&self.keyed, quota)? => {
                // Writes go on changing the state, so the steps grow until they outrun those.
                let quota = if has_grown { quota.saturating_mul(2) } else { quota };
                (Phase::Saving { quota }, Some(Duration::ZERO))
            }
            saving @ Phase::Saving { .. } => {
                (self.start_commit()?.map_or(saving, Phase::Committing), Some(POLL_TIME))
            }
            Phase::Committing(mark) if self.finish_commit(mark)? => (Phase::Idle, Some(QUIET_TIME)),
            committing => (committing, Some(POLL_TIME)),
        };
        self.checkpoints.phase = phase;
        Ok(wait)
    }

    /// There is no backup on a full disk.
    fn backup(&mut self, state: &mut State) -> Result<Option<BackupSnapshot>> {
        let Some(mark) = self.commit_now(&mut state.machine)? else { return Ok(None) };
        let databases =
            [self.store.freeze()?, self.outbox_database.begin_read()?, self.keyed.view()?];
        Ok(self.finish_commit(mark)?.then_some(BackupSnapshot { databases, mark }))
    }
}

impl JournalLog {
    /// Takes a whole checkpoint at once, unless the disk is full.
    pub(super) fn checkpoint(&mut self, machine: &mut StateMachine) -> Result<()> {
        if let Some(mark) = self.commit_now(machine)?
            && self.finish_commit(mark)?
        {
            format1::delete(&self.outbox_database)?;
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
        Ok(mark)
    }

    /// The keyed store must have the whole state. Gives nothing if the disk is full.
    fn start_commit(&mut self) -> Result<Option<Mark>> {
        self.journal.rotate()?;
        self.store.checkpoint()?;
        if !self.has_room()? {
            return Ok(None);
        }
        disk::checkpoint_transaction(&self.outbox_database)?.commit()?;
        if !self.has_room()? {
            return Ok(None);
        }
        let mark = Mark { frame: self.journal.last(), commit: self.store.snapshot()?.commit()? };
        write_row(&self.keyed, MARK, &mark)?;
        self.keyed.start_checkpoint()?;
        Ok(Some(mark))
    }

    /// Tells whether the checkpoint is on disk.
    fn finish_commit(&mut self, mark: Mark) -> Result<bool> {
        let is_durable = self.keyed.poll_checkpoint()?;
        if is_durable {
            self.journal.trim(mark.frame)?;
        }
        Ok(is_durable)
    }
}
