//! How the rest of the server hands work to the commit thread.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use triplewire_engine::engine::{Answer, ConditionRequest};
use triplewire_engine::event::Event;
use triplewire_engine::rules::RuleSet;
use triplewire_sparql::guard::Cancel;
use triplewire_sparql::limits::LimitExceeded;
use triplewire_sparql::term::Time;

use super::record::{AdminCommand, Applied, EventBatch, Intent};
use super::{BackupSnapshot, FULL, StateMachine, Statistics, UpstreamWriteError, WriteRequest};
use crate::clock::Clock;
use crate::config::{Limits, try_acquire};
use crate::outbox::{DeliveryBatch, Outcome};
use crate::store::UpdateError;

/// Something to put into the journal.
pub enum Proposal {
    Write(WriteRequest),
    /// Groups of events. The whole and each group may have an id, and is skipped if that came before.
    Posted(Option<u128>, Vec<(Option<u128>, Vec<Event>)>),
    /// A sender's events in the order of their numbers. Those up to its last one are skipped.
    Numbered(u128, Vec<(u64, Event)>),
    Signal(EventBatch),
    Rules(Arc<RuleSet>),
    Order(AdminCommand),
    Intent(Intent),
    Outcome {
        commit: u64,
    },
}

/// Work that the commit thread hands out, and whose result it needs.
pub enum Effect {
    Run(DeliveryBatch),
    Ask(Box<ConditionRequest>),
}

#[derive(Debug, thiserror::Error)]
pub enum CommitError {
    #[error(transparent)]
    Refused(#[from] UpdateError),

    #[error(transparent)]
    Upstream(#[from] UpstreamWriteError),
    #[error("the journal cannot be written, so nothing was changed: {0}")]
    Journal(String),
    #[error("the server is stopping, and cannot tell whether the request took effect")]
    Stopped,
}

pub type Reply = oneshot::Sender<Result<Applied, CommitError>>;
pub type Inspection = Box<dyn FnOnce(&StateMachine) + Send>;

pub enum Message {
    Submit(Proposal, Reply, Option<Permit>),
    Settled(Outcome),
    Answered(Answer),
    Missed(Statistics),
    Inspect(Inspection),
    Freeze(oneshot::Sender<Option<BackupSnapshot>>),
    /// Hand out errands from now on. It comes once the rule files are in force, so that waiting
    /// deliveries follow the latest definition of their action.
    Dispatch,
    /// Start no more runs, wait for those under way, take a checkpoint and end.
    Stop,
}

/// A place among the waiting writes.
pub type Permit = OwnedSemaphorePermit;

#[derive(Clone)]
pub struct Handle {
    pub(super) jobs: Sender<Message>,
    pub(super) places: Arc<Semaphore>,
    pub(super) cancel: Cancel,
    pub clock: Clock,
}

impl Handle {
    pub fn new(clock: Clock, limits: &Limits) -> (Self, Receiver<Message>) {
        let (jobs, receiver) = channel();
        let places = Arc::new(Semaphore::new(limits.max_waiting_writes as usize));
        (Self { jobs, places, cancel: Cancel::default(), clock }, receiver)
    }

    /// Refuses at once if the queue is full.
    pub fn reserve(&self) -> Result<Permit, LimitExceeded> {
        try_acquire(&self.places, "max-waiting-writes", "writes are waiting")
    }

    pub fn free_places(&self) -> usize {
        self.places.available_permits()
    }

    /// Answers when the input and its events are on disk, and readers see them.
    pub async fn submit(
        &self,
        input: Proposal,
        place: Option<Permit>,
    ) -> Result<Applied, CommitError> {
        self.ask(|reply| Message::Submit(input, reply, place)).await?
    }

    /// Gives a time such that readers see all that was committed before it.
    pub async fn horizon(&self) -> Result<Time, CommitError> {
        let now = self.clock.now();
        // It makes no record, and is answered with its batch.
        self.submit(Proposal::Numbered(0, Vec::new()), None).await.map(|_| now)
    }

    pub async fn inspect<T: Send + 'static>(
        &self,
        look: impl FnOnce(&StateMachine) -> T + Send + 'static,
    ) -> Result<T, CommitError> {
        self.ask(|reply| Message::Inspect(Box::new(|core| drop(reply.send(look(core)))))).await
    }

    pub async fn freeze(&self) -> Result<BackupSnapshot, CommitError> {
        self.ask(Message::Freeze).await?.ok_or(CommitError::Journal(FULL.into()))
    }

    async fn ask<T>(
        &self,
        job: impl FnOnce(oneshot::Sender<T>) -> Message,
    ) -> Result<T, CommitError> {
        let (reply, answer) = oneshot::channel();
        self.send(job(reply));
        answer.await.map_err(|_| CommitError::Stopped)
    }

    /// Adds misses and errors that were found on another thread.
    pub fn note(&self, tally: Statistics) {
        self.send(Message::Missed(tally));
    }

    pub fn settle(&self, outcome: Outcome) {
        self.send(Message::Settled(outcome));
    }

    pub fn answer(&self, answer: Answer) {
        self.send(Message::Answered(answer));
    }

    pub fn start_dispatch(&self) {
        self.send(Message::Dispatch);
    }

    /// An update that is still being evaluated is refused.
    pub fn stop(&self) {
        self.cancel.cancel();
        self.send(Message::Stop);
    }

    /// If the thread has ended the job is dropped, and so is any reply that it holds.
    pub(super) fn send(&self, job: Message) {
        drop(self.jobs.send(job));
    }
}
