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
mod tally;
mod write;

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant, SystemTime};

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::{Semaphore, watch};
use tracing::error;

pub use dataset::Dataset;
pub use durable::Durable;
pub use job::{CommitError, Errand, Handle, Input, Place};
use job::{Job, Reply};
pub use proxy::{Feed, Proxy, Setback, Writes};
pub use record::{Applied, Arrival, Order, Record};
pub use recorder::Core;
pub use tally::{RuleTally, Tally};
pub use write::{By, Commit, Work, Writer};

use crate::disk::{self, DiskError, Result};
use crate::event::Time;
use crate::journal::AppendError;
use crate::limits::BATCH_TIME;
use crate::trigger::Triggers;

/// The longest sleep, so that a wall clock that jumps is noticed.
const NAP: Duration = Duration::from_secs(1);

pub struct Committer {
    durable: Durable,
    writer: Writer,
    /// The triggers of the last rules that are on disk, for the proxy's thread.
    triggers: watch::Sender<Arc<Triggers>>,
    jobs: Receiver<Job>,
    handle: Handle,
    errands: UnboundedSender<Errand>,
    /// The results of errands that the journal has not taken yet.
    unrecorded: Vec<Record>,
    /// The latest time given to anything. It never runs backwards.
    clock: Time,
    /// When the open intent was made or found.
    intent_since: Instant,
    /// When to end even if runs are still under way, once told to stop.
    stop_at: Option<Instant>,
}

/// One batch's records, each with whoever waits for it.
#[derive(Default)]
struct Prepared {
    records: Vec<(Record, Option<Reply>)>,
    /// The ids of its posted events.
    event_ids: HashSet<u128>,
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
    pub fn new(durable: Durable, writer: Writer) -> (Self, Handle, UnboundedReceiver<Errand>) {
        let ((sender, jobs), (errands, to_run)) = (mpsc::channel(), unbounded_channel());
        let places = Arc::new(Semaphore::new(writer.limits.max_waiting_writes as usize));
        let handle = Handle { jobs: sender, places, cancel: Default::default() };
        let committer = Self {
            triggers: watch::Sender::new(writer.triggers.clone()),
            clock: durable.core.engine.now(),
            durable,
            writer,
            jobs,
            handle: handle.clone(),
            errands,
            unrecorded: Vec::new(),
            intent_since: Instant::now(),
            stop_at: None,
        };
        (committer, handle, to_run)
    }

    /// Says whether actions run. It comes before anything else, even the deadlines that were missed.
    pub fn act(&mut self, acts: bool) -> Result<()> {
        let records = vec![(Record::Order(self.clock, Order::Act(acts)), None)];
        let prepared = Prepared { records, ..Prepared::default() };
        match self.append(&prepared) {
            Ok(()) => self.apply(prepared),
            Err(BatchError::NotJournaled(cause)) => Err(std::io::Error::other(cause).into()),
            Err(BatchError::Fatal(error)) => Err(error),
        }
    }

    /// Works until it is stopped. After an error, only recovery can tell what is on disk.
    pub fn run(mut self) -> Result<()> {
        self.handle.cancel.heed();
        let mut journaled = true;
        while self.stop_at.is_none_or(|end| Instant::now() < end && !self.durable.outbox.is_idle())
        {
            let sleep = self.dispatch()?;
            let first = self.jobs.recv_timeout(if journaled { sleep } else { NAP }).ok();
            journaled = self.batch(first)?;
            if self.durable.needs_checkpoint() {
                self.durable.checkpoint()?;
            }
        }
        self.durable.checkpoint()
    }

    /// Hands out the questions and the runs that are due, and tells how long it is until there is more to do.
    fn dispatch(&mut self) -> Result<Duration> {
        if let Some(end) = self.stop_at {
            return Ok(end.saturating_duration_since(Instant::now()));
        }
        let wall_clock = Time::from(SystemTime::now());
        let questions = self.durable.core.questions.drain(..).map(|it| Errand::Ask(Box::new(it)));
        let runs = self.durable.outbox.start(wall_clock)?.into_iter().map(Errand::Run);
        questions.chain(runs).for_each(|errand| drop(self.errands.send(errand)));
        let due = self.next_deadline().into_iter().chain(self.durable.outbox.next_due());
        Ok(due.map(|due| wall_clock.until(due)).fold(NAP, Duration::min))
    }

    /// The write of an open intent may have met a deadline, so deadlines wait for it, for a while.
    fn awaits_outcome(&self) -> bool {
        self.durable.has_intent()
            && self.intent_since.elapsed() < self.writer.limits.upstream_timeout
    }

    fn next_deadline(&self) -> Option<Time> {
        self.durable.core.engine.next_deadline().filter(|_| !self.awaits_outcome())
    }

    fn now(&mut self) -> Time {
        self.clock = self.clock.max(self.durable.core.engine.now()).max(SystemTime::now().into());
        self.clock
    }

    /// The time for a record that need not move the clock past deadlines that wait.
    fn cautious_now(&mut self) -> Time {
        if self.awaits_outcome() { self.durable.core.engine.now() } else { self.now() }
    }

    /// Tells whether the journal took the batch.
    fn batch(&mut self, mut next: Option<Job>) -> Result<bool> {
        let (mut prepared, now) = (Prepared::default(), self.now());
        prepared.records.extend(self.unrecorded.drain(..).map(|record| (record, None)));
        // An intent's time is earlier than this one, and may be earlier than the deadline.
        let is_intent = matches!(next, Some(Job::Submit(Input::Intent(_), ..)));
        if !is_intent && self.next_deadline().is_some_and(|due| due <= now) {
            prepared.records.push((Record::Tick(now), None));
        } else if next.is_none() && prepared.records.is_empty() {
            return Ok(true);
        }
        let start = Instant::now();
        let written = self.durable.store.clone().write(|batch| {
            while let Some(job) = next {
                self.prepare(job, batch, &mut prepared)?;
                next = if start.elapsed() < BATCH_TIME { self.jobs.try_recv().ok() } else { None };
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
        let Record::Settled(_, outcome) = record else { return true };
        let action = self.durable.outbox.action(&outcome.action);
        !action
            .is_ok_and(|it| it.for_each.is_none() && it.then.is_empty() && it.on_failure.is_empty())
    }

    fn append(&mut self, prepared: &Prepared) -> Result<(), BatchError> {
        let records: Vec<_> = prepared.records.iter().map(|(record, ..)| record).collect();
        if records.is_empty() {
            return Ok(());
        }
        let sync = records.iter().any(|record| self.must_be_durable(record));
        self.durable.journal.append(&disk::encode(&records)?, sync).map_err(|error| match error {
            AppendError::Undone(error) => BatchError::NotJournaled(error.to_string()),
            AppendError::InDoubt(error) => BatchError::Fatal(error.into()),
        })
    }

    /// Takes back a batch whose store transaction has been dropped.
    fn refuse(&mut self, prepared: &mut Prepared, cause: &str) {
        let refusal = || CommitError::Journal(cause.to_owned());
        error!("{}", refusal());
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
        let Durable { core, outbox, journal, .. } = &mut self.durable;
        if !records.is_empty() {
            outbox.write(|ledger| {
                ledger.progress().frame = journal.last();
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
