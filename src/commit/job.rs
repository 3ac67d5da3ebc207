//! How the rest of the server hands work to the commit thread.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use super::record::{Applied, Arrival, Intent, Order};
use super::{Core, FULL, Frozen, Setback, Tally, Work};
use crate::clock::Clock;
use crate::engine::{Answer, Question};
use crate::event::{Event, Time};
use crate::limits::{Excess, Limits, take_place};
use crate::outbox::{Outcome, Run};
use crate::rules::RuleSet;
use crate::sparql::guard::Cancel;
use crate::store::Refusal;

/// Something to put into the journal.
pub enum Input {
    Write(Work),
    /// Groups of events. The whole and each group may have an id, and is skipped if that came before.
    Posted(Option<u128>, Vec<(Option<u128>, Vec<Event>)>),
    /// A sender's events in the order of their numbers. Those up to its last one are skipped.
    Numbered(u128, Vec<(u64, Event)>),
    Signal(Arrival),
    Rules(Arc<RuleSet>),
    Order(Order),
    Intent(Intent),
    Outcome {
        commit: u64,
    },
}

/// Work that the commit thread hands out, and whose result it needs.
pub enum Errand {
    Run(Run),
    Ask(Box<Question>),
}

#[derive(Debug, thiserror::Error)]
pub enum CommitError {
    #[error(transparent)]
    Refused(#[from] Refusal),

    #[error(transparent)]
    Upstream(#[from] Setback),
    #[error("the journal cannot be written, so nothing was changed: {0}")]
    Journal(String),
    #[error("the server is stopping, and cannot tell whether the request took effect")]
    Stopped,
}

pub type Reply = oneshot::Sender<Result<Applied, CommitError>>;
pub type Inspection = Box<dyn FnOnce(&Core) + Send>;

pub enum Job {
    Submit(Input, Reply, Option<Place>),
    Settled(Outcome),
    Answered(Answer),
    Missed(Tally),
    Inspect(Inspection),
    Freeze(oneshot::Sender<Option<Frozen>>),
    /// Hand out errands from now on. It comes once the rule files are in force, so that waiting
    /// deliveries follow the latest definition of their action.
    Dispatch,
    /// Start no more runs, wait for those under way, take a checkpoint and end.
    Stop,
}

/// A place among the waiting writes.
pub type Place = OwnedSemaphorePermit;

#[derive(Clone)]
pub struct Handle {
    pub(super) jobs: Sender<Job>,
    pub(super) places: Arc<Semaphore>,
    pub(super) cancel: Cancel,
    pub clock: Clock,
}

impl Handle {
    pub fn new(clock: Clock, limits: &Limits) -> (Self, Receiver<Job>) {
        let (jobs, receiver) = channel();
        let places = Arc::new(Semaphore::new(limits.max_waiting_writes as usize));
        (Self { jobs, places, cancel: Cancel::default(), clock }, receiver)
    }

    /// Refuses at once if the queue is full.
    pub fn reserve(&self) -> Result<Place, Excess> {
        take_place(&self.places, "max-waiting-writes", "writes are waiting")
    }

    pub fn free_places(&self) -> usize {
        self.places.available_permits()
    }

    /// Answers when the input and its events are on disk, and readers see them.
    pub async fn submit(&self, input: Input, place: Option<Place>) -> Result<Applied, CommitError> {
        self.ask(|reply| Job::Submit(input, reply, place)).await?
    }

    /// Gives a time such that readers see all that was committed before it.
    pub async fn horizon(&self) -> Result<Time, CommitError> {
        let now = self.clock.now();
        // It makes no record, and is answered with its batch.
        self.submit(Input::Numbered(0, Vec::new()), None).await.map(|_| now)
    }

    pub async fn inspect<T: Send + 'static>(
        &self,
        look: impl FnOnce(&Core) -> T + Send + 'static,
    ) -> Result<T, CommitError> {
        self.ask(|reply| Job::Inspect(Box::new(|core| drop(reply.send(look(core)))))).await
    }

    pub async fn freeze(&self) -> Result<Frozen, CommitError> {
        self.ask(Job::Freeze).await?.ok_or(CommitError::Journal(FULL.into()))
    }

    async fn ask<T>(&self, job: impl FnOnce(oneshot::Sender<T>) -> Job) -> Result<T, CommitError> {
        let (reply, answer) = oneshot::channel();
        self.send(job(reply));
        answer.await.map_err(|_| CommitError::Stopped)
    }

    /// Adds misses and errors that were found on another thread.
    pub fn note(&self, tally: Tally) {
        self.send(Job::Missed(tally));
    }

    pub fn settle(&self, outcome: Outcome) {
        self.send(Job::Settled(outcome));
    }

    pub fn answer(&self, answer: Answer) {
        self.send(Job::Answered(answer));
    }

    pub fn start_dispatch(&self) {
        self.send(Job::Dispatch);
    }

    /// An update that is still being evaluated is refused.
    pub fn stop(&self) {
        self.cancel.cancel();
        self.send(Job::Stop);
    }

    /// If the thread has ended the job is dropped, and so is any reply that it holds.
    pub(super) fn send(&self, job: Job) {
        drop(self.jobs.send(job));
    }
}
