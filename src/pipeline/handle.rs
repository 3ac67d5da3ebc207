//! How the rest of the server sends messages to a driver.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{Receiver, Sender, channel};

use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore, oneshot, watch};
use triplewire_engine::engine::Answer;
use triplewire_engine::event::Event;
use triplewire_engine::rules::RuleSet;
use triplewire_engine::statistics::Statistics;
use triplewire_sparql::guard::Cancel;
use triplewire_sparql::limits::LimitExceeded;
use triplewire_sparql::term::{Name, Time};

use super::arrivals::Arrivals;
use super::capacity::Capacity;
use super::counts::Counts;
use super::{Applied, RuleLimit, StateMachine, UpstreamWriteError, WriteRequest};
use crate::clock::Clock;
use crate::config::{Limits, try_acquire};
use crate::log::{
    AdminCommand, AppendError, EventBatch, Intent, PeerChange, Resolution, SharedPosition,
};
use crate::outbox::Outcome;
use crate::storage::backup::BackupSnapshot;
use crate::store::{Change, UpdateError};
use crate::trigger::Reads;

/// Something to put into the log. The driver makes a record of it, or refuses it.
pub enum Proposal {
    Write(WriteRequest),
    /// Groups of events. The whole and each group may have an id, and is skipped if that came before.
    Posted(Option<u128>, Vec<(Option<u128>, Vec<Event>)>),
    /// A sender's events in the order of their numbers. Those up to the sender's cursor are skipped.
    Numbered(u128, Vec<(u64, Event)>),
    /// A message that its rule cannot read, and the cause. It becomes a dead letter.
    Unread(Event, String),
    Signal(EventBatch),
    /// A sender that numbers its events has nothing more to send.
    CaughtUp(u128),
    Rules(Arc<RuleSet>),
    /// Rules that follow from the files, and so are refused if they take away a rule that holds state.
    FileRules(Arc<RuleSet>),
    Admin(AdminCommand),
    Intent(Intent),
    ResolveIntent(Resolution),
    /// It becomes an intent, with the events that the change has on the known quads.
    Outside(Change),
    Shared(SharedPosition, PeerChange),
    /// As [`Record::Known`](crate::log::Record::Known).
    Known(Change, Option<Arc<Reads>>),
}

impl Proposal {
    /// Whether it is judged by the state as all earlier messages have left it.
    pub(super) fn starts_a_batch(&self) -> bool {
        matches!(self, Self::FileRules(_) | Self::Admin(AdminCommand::Retry(_)))
    }

    pub(super) fn changes_store(&self) -> bool {
        matches!(
            self,
            Self::Write(_)
                | Self::ResolveIntent(_)
                | Self::Outside(_)
                | Self::Known(..)
                | Self::Shared(..)
        )
    }
}

#[derive(Debug, thiserror::Error)]
pub enum CommitError {
    #[error(transparent)]
    Refused(#[from] UpdateError),
    #[error(transparent)]
    Upstream(#[from] UpstreamWriteError),
    #[error(transparent)]
    HoldsState(#[from] HoldsState),
    #[error("the journal cannot be written, so nothing was changed: {0}")]
    Journal(String),
    #[error("the server is stopping, and cannot tell whether the request took effect")]
    Stopped,
}

/// The rules whose state a change of the files would drop.
#[derive(Debug, thiserror::Error)]
#[error(
    "the rule files would take away {0}, or a rule whose events are still awaited there, or add or \
     remove ev:timeFrom, and so drop open instances, windows or waiting events; to do that on purpose, \
     first give {0} ev:isActive false, or POST /-/api/rules/NAME/deactivate"
)]
pub struct HoldsState(String);

impl HoldsState {
    pub fn check(rules: &[Name]) -> Result<(), Self> {
        if rules.is_empty() { Ok(()) } else { Err(Self(rules.join(", "))) }
    }
}

impl From<&AppendError> for CommitError {
    fn from(cause: &AppendError) -> Self {
        Self::Journal(cause.to_string())
    }
}

pub(super) type Reply = oneshot::Sender<Result<Applied, CommitError>>;

/// A message, and when it was sent.
pub(super) struct Stamped {
    pub arrived: Time,
    pub message: Message,
}

pub(super) enum Message {
    Submit(Proposal, Reply, Option<Permit>),
    Settled(Outcome),
    Answered(Answer),
    Statistics(Statistics),
    Barrier(oneshot::Sender<()>),
    Inspect(Box<dyn FnOnce(&mut StateMachine) + Send>),
    Backup(oneshot::Sender<Option<BackupSnapshot>>),
    StartDispatch,
    Stop,
}

/// The right to be one of the `max-waiting-writes`.
pub type Permit = OwnedSemaphorePermit;

#[derive(Clone)]
pub struct Handle {
    /// Whether a view may differ from its query, as after a start or an outside change.
    pub(super) has_stale_views: Arc<AtomicBool>,
    messages: Sender<Stamped>,
    /// Wakes a task that steps the driver, which cannot block on the channel.
    sent: Arc<Notify>,
    permits: Arc<Semaphore>,
    pub(super) cancel: Cancel,
    pub clock: Clock,
    pub arrivals: Arrivals,
    pub capacity: Capacity,
    pub(super) published_counts: watch::Sender<Arc<Counts>>,
    /// Whoever holds the state of rules in this driver's place reports here which of them are full.
    pub reached_limits: watch::Sender<Vec<RuleLimit>>,
}

impl Handle {
    pub(super) fn new(clock: Clock, limits: &Limits) -> (Self, Receiver<Stamped>) {
        let (messages, receiver) = channel();
        let permits = Arc::new(Semaphore::new(limits.max_waiting_writes as usize));
        let handle = Self {
            has_stale_views: Arc::new(true.into()),
            messages,
            sent: Arc::default(),
            permits,
            cancel: Cancel::default(),
            clock,
            arrivals: Arrivals::default(),
            capacity: Capacity::new(limits),
            published_counts: watch::Sender::default(),
            reached_limits: watch::Sender::default(),
        };
        (handle, receiver)
    }

    /// Takes a permit for a write, or refuses at once if too many writes wait.
    pub fn reserve(&self) -> Result<Permit, LimitExceeded> {
        try_acquire(&self.permits, "max-waiting-writes", "writes are waiting")
    }

    /// How many more writes may wait.
    pub fn available_permits(&self) -> usize {
        self.permits.available_permits()
    }

    /// Answers when the proposal and its events are committed, and readers see them.
    pub async fn submit(
        &self,
        proposal: Proposal,
        permit: Option<Permit>,
    ) -> Result<Applied, CommitError> {
        self.request(|reply| Message::Submit(proposal, reply, permit)).await?
    }

    /// Submits a proposal, and does not wait for it.
    pub fn propose(&self, proposal: Proposal) {
        self.send(Message::Submit(proposal, oneshot::channel().0, None));
    }

    /// Waits until the driver has finished the batches of all earlier messages.
    pub async fn barrier(&self) -> Result<(), CommitError> {
        self.request(Message::Barrier).await
    }

    /// Runs `read` on the driver's state, between two messages. It may change nothing but what is cached.
    pub async fn inspect<T: Send + 'static>(
        &self,
        read: impl FnOnce(&mut StateMachine) -> T + Send + 'static,
    ) -> Result<T, CommitError> {
        self.request(|reply| Message::Inspect(Box::new(|machine| drop(reply.send(read(machine))))))
            .await
    }

    /// Takes a checkpoint, and returns a view of all tables at that point for a backup.
    pub async fn freeze(&self) -> Result<BackupSnapshot, CommitError> {
        self.request(Message::Backup).await?.ok_or_else(|| CommitError::from(&AppendError::Full))
    }

    /// Adds the misses and errors that were found on another thread.
    pub fn note(&self, statistics: Statistics) {
        self.send(Message::Statistics(statistics));
    }

    /// Reports the outcome of a batch of deliveries.
    pub fn settle(&self, outcome: Outcome) {
        self.send(Message::Settled(outcome));
    }

    /// Reports the answer to a condition.
    pub fn answer(&self, answer: Answer) {
        self.send(Message::Answered(answer));
    }

    /// Lets the driver hand out effects. A server calls this once its rule files are in force, so that
    /// waiting deliveries follow the latest definition of their action.
    pub fn start_dispatch(&self) {
        self.send(Message::StartDispatch);
    }

    /// Makes the driver start no more deliveries, and end once those under way have.
    /// An update that is still being evaluated is refused.
    pub fn stop(&self) {
        self.cancel.cancel();
        self.send(Message::Stop);
    }

    /// Waits until a message has been sent since the last call. It is for whoever steps the driver.
    pub async fn message_sent(&self) {
        self.sent.notified().await;
    }

    async fn request<T>(
        &self,
        message: impl FnOnce(oneshot::Sender<T>) -> Message,
    ) -> Result<T, CommitError> {
        let (reply, answer) = oneshot::channel();
        self.send(message(reply));
        answer.await.map_err(|_| CommitError::Stopped)
    }

    /// If the driver has ended, the message is dropped, and so is any reply that it holds.
    fn send(&self, message: Message) {
        drop(self.messages.send(Stamped { arrived: self.clock.now(), message }));
        self.sent.notify_one();
    }
}
