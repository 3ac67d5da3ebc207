//! The commit thread, which alone changes the store, the journal, the engine and the outbox.
//!
//! It takes all waiting jobs as one batch: it runs them in a store transaction, syncs their records
//! once, lets readers see them, feeds the engine, and only then answers.

mod durable;
mod job;
mod proxy;
mod record;
mod write;

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant, SystemTime};

use tokio::sync::{Semaphore, watch};
use tracing::error;

pub use durable::Durable;
pub use job::{CommitError, Handle, Input, Place};
use job::{Job, Reply};
pub use proxy::{Proxy, Setback, Writes};
pub use record::{Applied, MissCounts};
use record::{Record, Recorder};
pub use write::{Commit, Writer};

use crate::action::Runner;
use crate::disk::{self, DiskError, Result};
use crate::event::Time;
use crate::journal::AppendError;
use crate::limits::BATCH_TIME;
use crate::store::{Batch, Editor, Refusal};
use crate::trigger::{Triggers, external_events};

/// The longest sleep, so that a wall clock that jumps is noticed.
const NAP: Duration = Duration::from_secs(1);

pub struct Committer {
    durable: Durable,
    writer: Writer,
    /// The triggers of the last rules that are on disk, for the proxy's thread.
    triggers: watch::Sender<Arc<Triggers>>,
    misses: MissCounts,
    jobs: Receiver<Job>,
    handle: Handle,
    runner: Arc<Runner>,
    runtime: tokio::runtime::Handle,
    /// The latest time given to anything. It never runs backwards.
    clock: Time,
    /// When the open intent was made or found.
    intent_since: Instant,
    /// When to end even if runs are still under way, once told to stop.
    stop_at: Option<Instant>,
}

/// One batch's records, each with whoever waits for it and whether they want its firings.
#[derive(Default)]
struct Prepared {
    records: Vec<(Record, Option<Reply>, bool)>,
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
    pub fn new(durable: Durable, writer: Writer, runner: Arc<Runner>) -> (Self, Handle) {
        let (sender, jobs) = mpsc::channel();
        let places = Arc::new(Semaphore::new(writer.limits.max_waiting_writes as usize));
        let handle = Handle { jobs: sender, places, cancel: Default::default() };
        let (clock, runtime) = (durable.engine.now(), tokio::runtime::Handle::current());
        let misses = MissCounts::default();
        (
            Self {
                durable,
                triggers: watch::Sender::new(writer.triggers.clone()),
                intent_since: Instant::now(),
                writer,
                misses,
                jobs,
                handle: handle.clone(),
                runner,
                runtime,
                clock,
                stop_at: None,
            },
            handle,
        )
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

    /// Starts the runs that are due, and tells how long it is until there is more to do.
    fn dispatch(&mut self) -> Result<Duration> {
        if let Some(end) = self.stop_at {
            return Ok(end.saturating_duration_since(Instant::now()));
        }
        let wall_clock = Time::from(SystemTime::now());
        for run in self.durable.outbox.start(wall_clock)? {
            let (runner, handle) = (self.runner.clone(), self.handle.clone());
            self.runtime.spawn(async move { handle.send(Job::Settled(runner.run(run).await)) });
        }
        let due = self.next_deadline().into_iter().chain(self.durable.outbox.next_due());
        Ok(due.map(|due| wall_clock.until(due)).fold(NAP, Duration::min))
    }

    /// The write of an open intent may have met a deadline, so deadlines wait for it, for a while.
    fn awaits_outcome(&self) -> bool {
        self.durable.has_intent()
            && self.intent_since.elapsed() < self.writer.limits.upstream_timeout
    }

    fn next_deadline(&self) -> Option<Time> {
        self.durable.engine.next_deadline().filter(|_| !self.awaits_outcome())
    }

    fn now(&mut self) -> Time {
        self.clock = self.clock.max(self.durable.engine.now()).max(SystemTime::now().into());
        self.clock
    }

    /// Tells whether the journal took the batch.
    fn batch(&mut self, mut next: Option<Job>) -> Result<bool> {
        let (mut prepared, now) = (Prepared::default(), self.now());
        // An intent's time is earlier than this one, and may be earlier than the deadline.
        let is_intent = matches!(next, Some(Job::Submit(Input::Intent(_), ..)));
        if !is_intent && self.next_deadline().is_some_and(|due| due <= now) {
            prepared.records.push((Record::Tick(now), None, false));
        } else if next.is_none() {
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

    fn prepare(
        &mut self,
        job: Job,
        batch: &mut Batch<'_, Editor<'_>>,
        prepared: &mut Prepared,
    ) -> Result<()> {
        match job {
            Job::Submit(input, reply, _place) => {
                let list_fired = matches!(input, Input::Events { list_fired: true, .. });
                match self.record_of(input, batch) {
                    Ok(Some(record)) => prepared.records.push((record, Some(reply), list_fired)),
                    Err(CommitError::Refused(Refusal::Disk(error))) => return Err(error),
                    nothing => prepared.answers.push((reply, nothing.map(|_| Applied::default()))),
                }
            }
            Job::Settled(outcome) => prepared.records.push((Record::Settled(outcome), None, false)),
            Job::Missed(misses) => self.misses.add(misses),
            Job::Inspect(look) => look(&self.durable.engine, &self.misses),
            Job::Stop => self.stop_at = Some(Instant::now() + self.writer.limits.shutdown_timeout),
        }
        Ok(())
    }

    fn record_of(
        &mut self,
        input: Input,
        batch: &mut Batch<'_, Editor<'_>>,
    ) -> Result<Option<Record>, CommitError> {
        let now = self.now();
        Ok(match input {
            Input::Write(request) => {
                let commit = self.writer.write(batch, request, now, &mut self.misses)?;
                commit.iter().for_each(Commit::log_dead_letters);
                commit.map(Record::Write)
            }
            Input::Events { rule, posted, .. } => Some(Record::Events(
                now,
                external_events(self.writer.triggers.rules(), &rule, &posted, now)?,
            )),
            Input::Rules(rules) => {
                self.writer.triggers = Triggers::new(rules.clone()).into();
                Some(Record::Rules(
                    if self.awaits_outcome() { self.durable.engine.now() } else { now },
                    rules,
                ))
            }
            Input::Intent(intent) => {
                self.intent_since = Instant::now();
                Some(Record::Intent(intent))
            }
            Input::Outcome { commit } => {
                let commits = self.durable.intent.iter().flat_map(|intent| &intent.commits);
                commits.filter(|it| it.number <= commit).for_each(Commit::log_dead_letters);
                batch.commit = commit;
                Some(Record::Outcome { commit })
            }
        })
    }

    fn append(&mut self, prepared: &Prepared) -> Result<(), BatchError> {
        let records: Vec<_> = prepared.records.iter().map(|(record, ..)| record).collect();
        if records.is_empty() {
            return Ok(());
        }
        let sync = records.iter().any(|record| record.must_be_durable());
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
        let lost = prepared.records.extract_if(.., |(record, ..)| record.must_be_durable());
        for reply in lost
            .filter_map(|(_, reply, _)| reply)
            .chain(prepared.answers.drain(..).map(|(reply, _)| reply))
        {
            drop(reply.send(Err(refusal())));
        }
    }

    fn apply(&mut self, prepared: Prepared) -> Result<()> {
        let Prepared { records, mut answers } = prepared;
        let Durable { engine, outbox, intent, .. } = &mut self.durable;
        if !records.is_empty() {
            outbox.write(|ledger| {
                for (record, reply, list_fired) in records {
                    let applied = Recorder::new(ledger, &mut self.misses)
                        .apply(record, engine, intent, list_fired)?;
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
