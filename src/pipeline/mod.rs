//! The commit thread, which alone changes the store, the journal, the engine and the outbox.
//!
//! It takes all waiting jobs as one batch: it runs them in a store transaction, syncs their records
//! once, lets readers see them, feeds the engine, and only then answers.

mod dataset;
mod durable;
mod job;
mod prepare;
mod proxy;
mod record;
mod recorder;
pub mod snapshot;
mod stall;
mod tally;
mod write;

use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::{oneshot, watch};
use tracing::{error, info};

pub use dataset::Dataset;
pub use durable::{BackupSnapshot, Storage};
pub use job::{CommitError, Effect, Handle, Message, Permit, Proposal, Reply};
#[cfg(test)]
pub use proxy::Queue;
pub use proxy::{Feed, Proxy, UpstreamWriteError, Writes};
pub use record::{AdminCommand, Applied, EventBatch, Record};
pub use recorder::StateMachine;
pub use tally::{RuleStats, Statistics};
pub use write::{Commit, Origin, WriteRequest, Writer};

use crate::clock::{Clock, Source};
use crate::config::BATCH_TIME;
use crate::disk::{self, DiskError, Result};
use crate::log::journal::AppendError;
use crate::trigger::Triggers;
use triplewire_sparql::term::Time;

/// The longest sleep, so that a wall clock that jumps is noticed.
const NAP: Duration = Duration::from_secs(1);

const FULL: &str = "the disk is full";

pub struct Committer {
    durable: Storage,
    writer: Writer,
    /// The triggers of the last rules that are on disk, for the proxy's thread.
    triggers: watch::Sender<Arc<Triggers>>,
    jobs: Receiver<Message>,
    handle: Handle,
    effects: UnboundedSender<Effect>,
    /// Whether it has had [`Message::Dispatch`].
    is_dispatching: bool,
    /// The settings, and the results of errands, that the journal has not taken yet.
    unrecorded: Vec<Record>,
    /// Those who wait for the end of the batch to take a backup.
    backups: Vec<oneshot::Sender<Option<BackupSnapshot>>>,
    /// When the open intent was made or found, in steady time.
    intent_since: Duration,
    /// When to end even if runs are still under way, once told to stop.
    stop_at: Option<Duration>,
}

/// One batch's records, each with whoever waits for it.
#[derive(Default)]
struct Prepared {
    records: Vec<(Record, Option<Reply>)>,
    seen: prepare::Seen,
    /// Answers without a record. They too rest on the batch's earlier writes, so they wait for it.
    answers: Vec<(Reply, Result<Applied, CommitError>)>,
}

enum BatchError {
    NotJournaled(String),
    Fatal(DiskError),
}

impl From<DiskError> for BatchError {
    fn from(error: DiskError) -> Self {
        Self::Fatal(error)
    }
}

impl Committer {
    /// `acts` says whether actions run.
    pub fn new(
        durable: Storage,
        writer: Writer,
        time: Arc<dyn Source>,
        acts: bool,
    ) -> (Self, Handle, UnboundedReceiver<Effect>) {
        let (effects, to_run) = unbounded_channel();
        let (limits, then) = (&writer.limits, durable.core.engine.now());
        let clock = Clock::new(time, then.max(durable.outbox.progress.time));
        let (handle, jobs) = Handle::new(clock, limits);
        // They come before anything else, even the deadlines that were missed.
        let settings = AdminCommand::settings(acts, limits).map(|it| Record::Order(then, it));
        let committer = Self {
            triggers: watch::Sender::new(writer.triggers.clone()),
            durable,
            writer: Writer { cancel: handle.cancel.clone(), ..writer },
            jobs,
            handle: handle.clone(),
            effects,
            is_dispatching: false,
            unrecorded: settings.into(),
            backups: Vec::new(),
            intent_since: handle.clock.steady(),
            stop_at: None,
        };
        (committer, handle, to_run)
    }

    /// Works until it is stopped. After an error, only recovery can tell what is on disk.
    pub fn run(mut self) -> Result<()> {
        let (clock, mut sleep) = (self.handle.clock.clone(), Duration::ZERO);
        while self.stop_at.is_none_or(|end| clock.steady() < end && !self.durable.outbox.is_idle())
        {
            sleep = self.turn(sleep)?;
        }
        self.durable.checkpoint().map(drop)
    }

    /// Does one batch, for whose first job it waits this long. Tells how long it is until there is more to do.
    pub fn turn(&mut self, patience: Duration) -> Result<Duration> {
        let first = self.jobs.recv_timeout(patience).ok();
        let journaled = self.batch(first)?;
        if self.durable.needs_checkpoint(&self.writer.limits) {
            self.durable.checkpoint()?;
        }
        while let Some(reply) = self.backups.pop() {
            drop(reply.send(self.durable.freeze()?));
        }
        match self.stop_at {
            Some(end) => Ok(end.saturating_sub(self.handle.clock.steady())),
            None if journaled && self.is_dispatching => self.dispatch(),
            None => Ok(NAP),
        }
    }

    /// Hands out the questions and the runs that are due.
    fn dispatch(&mut self) -> Result<Duration> {
        let now = self.now();
        let effects = self.durable.core.effects(&mut self.durable.outbox, now)?;
        effects.for_each(|effect| drop(self.effects.send(effect)));
        let due = self.next_deadline().into_iter().chain(self.durable.outbox.next_due());
        Ok(due.map(|due| now.until(due)).fold(NAP, Duration::min))
    }

    /// The write of an open intent may have met a deadline, so deadlines wait for it, for a while.
    fn awaits_outcome(&self) -> bool {
        self.durable.has_intent()
            && self.handle.clock.since(self.intent_since) < self.writer.limits.upstream_timeout
    }

    fn next_deadline(&self) -> Option<Time> {
        self.durable.core.engine.next_deadline().filter(|_| !self.awaits_outcome())
    }

    fn now(&self) -> Time {
        self.handle.clock.now()
    }

    /// The time for a record that need not move the clock past deadlines that wait.
    fn cautious_now(&self) -> Time {
        if self.awaits_outcome() { self.durable.core.engine.now() } else { self.now() }
    }

    /// Tells whether the journal took the batch.
    fn batch(&mut self, mut next: Option<Message>) -> Result<bool> {
        let (mut prepared, now) = (Prepared::default(), self.now());
        prepared.records.extend(self.unrecorded.drain(..).map(|record| (record, None)));
        // An intent's time is earlier than this one, and may be earlier than the deadline.
        let is_intent = matches!(next, Some(Message::Submit(Proposal::Intent(_), ..)));
        if !is_intent && self.next_deadline().is_some_and(|due| due <= now) {
            prepared.records.push((Record::Tick(now), None));
        } else if next.is_none() && prepared.records.is_empty() {
            return Ok(true);
        }
        let start = self.handle.clock.steady();
        let was_free = self.writer.stalled.example().is_none();
        self.writer.refresh_backpressure(&self.durable.outbox.progress);
        if let Some(why) = self.writer.stalled.example().filter(|_| was_free) {
            error!("some writes and events are refused from now on, as in: {why}");
        }
        let written = self.durable.store.clone().write(|batch| {
            while let Some(job) = next {
                self.prepare(job, batch, &mut prepared)?;
                next = if self.handle.clock.since(start) < BATCH_TIME {
                    self.jobs.try_recv().ok()
                } else {
                    None
                };
            }
            self.append(&prepared)
        });
        let journaled = written.is_ok();
        match written {
            Ok(()) => drop(self.triggers.send_replace(self.writer.triggers.clone())),
            Err(BatchError::Fatal(error)) => return Err(error),
            Err(BatchError::NotJournaled(cause)) => self.refuse(&mut prepared, &cause),
        }
        self.apply(prepared).map(|()| journaled)
    }

    /// Losing an outcome only repeats a delivery, unless other deliveries got their ids from it.
    fn must_be_durable(&self, record: &Record) -> bool {
        let Record::Settled(_, outcome) = record else {
            return !matches!(record, Record::Order(_, AdminCommand::Relayed(_)));
        };
        let action = self.durable.outbox.action(&outcome.action);
        !action
            .is_ok_and(|it| it.for_each.is_none() && it.then.is_empty() && it.on_failure.is_empty())
    }

    fn append(&mut self, prepared: &Prepared) -> Result<(), BatchError> {
        let records: Vec<_> = prepared.records.iter().map(|(record, ..)| record).collect();
        if records.is_empty() {
            return Ok(());
        }
        if !self.durable.has_room()? {
            return Err(BatchError::NotJournaled(FULL.into()));
        }
        let sync = records.iter().any(|record| self.must_be_durable(record));
        self.durable.journal.append(&disk::encode(&records)?, sync).map_err(
            |error| match error {
                AppendError::Undone(error) => BatchError::NotJournaled(error.to_string()),
                AppendError::InDoubt(error) => BatchError::Fatal(error.into()),
            },
        )?;
        if std::mem::take(&mut self.durable.core.is_journal_full) {
            info!("the journal can be written again");
        }
        Ok(())
    }

    fn jam(&mut self, cause: &str) {
        if !std::mem::replace(&mut self.durable.core.is_journal_full, true) {
            error!(
                "writes are refused, and deadlines and deliveries wait, until the journal can be written: {cause}"
            );
        }
    }

    /// Takes back a batch whose store transaction has been dropped.
    fn refuse(&mut self, prepared: &mut Prepared, cause: &str) {
        let refusal = || CommitError::Journal(cause.to_owned());
        self.jam(cause);
        self.writer.triggers = self.triggers.borrow().clone();
        for (record, reply) in prepared.records.drain(..) {
            match reply {
                Some(reply) => drop(reply.send(Err(refusal()))),
                None if matches!(record, Record::Tick(_)) => {}
                None => self.unrecorded.push(record),
            }
        }
        prepared.answers.drain(..).for_each(|(reply, _)| drop(reply.send(Err(refusal()))));
    }

    fn apply(&mut self, prepared: Prepared) -> Result<()> {
        let Prepared { records, mut answers, .. } = prepared;
        let Storage { core, outbox, journal, .. } = &mut self.durable;
        if !records.is_empty() {
            outbox.write(|ledger| {
                let progress = ledger.progress();
                (progress.frame, progress.journal_bytes) = (journal.last(), journal.bytes());
                for (record, reply) in records {
                    let applied = core.apply(record, Some(ledger))?;
                    answers.extend(reply.map(|reply| (reply, Ok(applied))));
                }
                Ok(())
            })?;
        }
        // A client that has gone away needs no answer.
        answers.into_iter().for_each(|(reply, answer)| drop(reply.send(answer)));
        Ok(())
    }
}
