//! The thread that writes to an upstream store.
//!
//! It takes all waiting requests as one batch, and runs them and their triggers speculatively. Then the
//! driver logs the intent, the store gets the net change, and the driver logs the outcome and fires.
//! So a slow store holds up writes, and neither deadlines nor deliveries.

mod attempt;
mod in_doubt;
mod known;
mod later_changes;
mod outside;
mod pass_through;
pub mod peers;
mod queue;
mod turns;

use std::cell::RefCell;
use std::collections::HashSet;
use std::mem::take;
use std::process::exit;
use std::sync::{Arc, Weak};

use indexmap::IndexMap;
use tokio::sync::{Mutex, watch};
use triplewire_sparql::limits::LimitExceeded;
use triplewire_sparql::term::Value;

use super::reconcile::Reconciler;
use super::{Applied, CommitError, Driver, Handle, JournalLog, Origin, Proposal, Writer};
use crate::config::OUTSIDE_PROPERTY_BYTES;
use crate::disk;
use crate::outbox::OutboxReader;
use crate::store::upstream::{Credentials, Upstream, UpstreamError};
use crate::store::{Change, Operation, Store, UpdateError};
use crate::trigger::{Reads, Triggers};
use in_doubt::InDoubtWrite;
use known::Touched;
pub use outside::Reading;
use peers::{Peers, PeersError};
use queue::Waiting;
pub use queue::{Queue, Writes};
use turns::Turns;

pub struct Proxy {
    upstream: Arc<Upstream>,
    writer: Writer,
    triggers: watch::Receiver<Arc<Triggers>>,
    commits: Handle,
    history: OutboxReader,
    feed: Feed,
    submit: Submit,
    last_commit: u64,
    /// Whether the journal has an intent without its outcome.
    has_intent: bool,
    in_doubt: Option<InDoubtWrite>,
    /// Requests that another writer has overtaken. They run again with the next batch.
    overtaken: Vec<Waiting>,
    store: Arc<Store>,
    /// The quads that are known, and so can show an outside change.
    pub(super) recorded: Arc<Reads>,
    /// It is there while a scan runs.
    touched: Option<Touched>,
    /// The graphs that the store has shown without credentials.
    open_graphs: HashSet<Option<Value>>,
    /// Whether a write has gone to a graph that it does not show so.
    has_hidden_graphs: bool,
    forms_learnt_for: RefCell<Weak<Triggers>>,
    /// The last commit, while no write is on its way to the store.
    settled_commit: watch::Sender<Option<u64>>,
    /// It is there on a front end of a cluster.
    turns: Option<Turns>,
    /// Whether the known quads were dropped since a reconcile last cleared this.
    pub(super) has_forgotten: bool,
}

/// When to work out the change of a write that no trigger can match, for the change feed.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Feed {
    /// Always, but until anybody asks for the feed, a write whose change cannot be worked out is passed on
    Auto,
    /// Always
    On,
    /// Never
    Off,
}

/// Submits a proposal to the driver, and blocks until it is committed.
type Submit = Box<dyn FnMut(Proposal) -> Result<Applied, CommitError> + Send>;

type Answer = Result<Applied, UpdateError>;

/// Why a whole batch failed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum UpstreamWriteError {
    #[error(transparent)]
    Upstream(#[from] UpstreamError),
    #[error("{0}; the write may have taken effect, or may yet, and fires if it does")]
    InDoubt(UpstreamError),
    #[error("{0}")]
    Journal(String),
    /// The events of the batch would take a rule past a limit. Nothing was sent.
    #[error(transparent)]
    Limit(LimitExceeded),
    #[error(transparent)]
    Peers(#[from] PeersError),
}

impl UpstreamWriteError {
    fn may_be_due_to_one_request(&self) -> bool {
        match self {
            Self::Upstream(cause) => !cause.is_outage(),
            Self::Limit(_) => true,
            Self::InDoubt(_) | Self::Journal(_) | Self::Peers(_) => false,
        }
    }
}

/// Whether a request has failed where the store alone might have run it.
fn is_beyond_us(error: &UpdateError) -> bool {
    matches!(error, UpdateError::Unsupported(_) | UpdateError::Limit(_) | UpdateError::Query(_))
}

fn may_succeed_alone(write: &Waiting, error: &UpdateError) -> bool {
    matches!(error, UpdateError::Unsupported(_)) || (write.may_pass_through && is_beyond_us(error))
}

impl Proxy {
    /// Starts the thread, which first settles an intent that the last run left open.
    pub fn start(
        upstream: Arc<Upstream>,
        feed: Feed,
        peers: Option<Arc<dyn Peers>>,
        driver: &Driver<JournalLog>,
    ) -> disk::Result<Writes> {
        let runtime = tokio::runtime::Handle::current();
        let commits = driver.handle.clone();
        let submit = Box::new(move |proposal| runtime.block_on(commits.submit(proposal, None)));
        // The peers in another log may have fired changes that are unknown here.
        let shared = driver.state.machine.shared;
        let has_other_peers = shared.log != 0
            && !shared.is_alone
            && peers.as_ref().is_some_and(|peers| peers.log_id() != shared.log);
        let mut proxy = Self::new(upstream.clone(), feed, peers, driver, submit)?;
        if !proxy.recorded.is_empty()
            && (has_other_peers || proxy.recorded.store != upstream.location())
        {
            proxy.recorded = Arc::default();
            driver.handle.propose(Proposal::Known(Change::default(), Some(Arc::default())));
        }
        let mut must_poll = proxy.in_doubt.is_some();
        let (mut writes, mut queue) = Queue::new(upstream.clone());
        let proxy = Arc::new(Mutex::new(proxy));
        let unshared = proxy.try_lock().expect("no other thread has the proxy yet");
        writes.turns = unshared.turns.as_ref().map(|turns| turns.view(proxy.clone()));
        // The writes of peers have no commits here.
        writes.settled_commit = writes.turns.is_none().then(|| unshared.settled_commit.subscribe());
        drop(unshared);
        driver.log.store.stand_for_upstream();
        let limits = &driver.writer.limits;
        writes.reconciler = Some(Arc::new(Reconciler {
            proxy: proxy.clone(),
            upstream,
            store: driver.log.store.clone(),
            triggers: driver.triggers.subscribe(),
            commits: driver.handle.clone(),
            most_properties: (limits.max_quads / 2)
                .min(limits.max_memory / OUTSIDE_PROPERTY_BYTES)
                .max(1),
            running: Arc::default(),
            demands: Default::default(),
            unnamed: Default::default(),
            last_success: watch::Sender::default(),
        }));
        let thread = tokio::task::spawn_blocking(move || {
            while let Some(mut waiting) = queue.next_batch(must_poll) {
                loop {
                    let mut proxy = proxy.blocking_lock();
                    proxy.step(waiting);
                    must_poll = proxy.in_doubt.is_some();
                    if proxy.overtaken.is_empty() {
                        break;
                    }
                    waiting = queue.waiting();
                }
            }
        });
        // Without the thread no write would be answered, and only recovery can tell where it stopped.
        tokio::spawn(async {
            if thread.await.is_err_and(|error| error.is_panic()) {
                exit(1);
            }
        });
        Ok(writes)
    }

    pub fn new(
        upstream: Arc<Upstream>,
        feed: Feed,
        peers: Option<Arc<dyn Peers>>,
        driver: &Driver<JournalLog>,
        submit: Submit,
    ) -> disk::Result<Self> {
        let Driver { log, state, writer, handle, triggers, .. } = driver;
        let last_commit = log.store.snapshot()?.commit()?;
        let intent = state.machine.intent.as_ref();
        let mut proxy = Self {
            upstream,
            writer: writer.clone(),
            triggers: triggers.subscribe(),
            commits: handle.clone(),
            history: state.outbox.history(),
            feed,
            submit,
            last_commit,
            has_intent: intent.is_some(),
            in_doubt: None,
            overtaken: Vec::new(),
            store: log.store.clone(),
            recorded: state.machine.recorded.clone(),
            touched: None,
            open_graphs: HashSet::new(),
            turns: peers.map(|peers| Turns::new(peers, state.machine.shared)),
            has_forgotten: false,
            has_hidden_graphs: false,
            forms_learnt_for: RefCell::default(),
            settled_commit: watch::Sender::new(intent.is_none().then_some(last_commit)),
        };
        proxy.set_in_doubt(
            intent
                .map(|intent| InDoubtWrite::recovered(intent, last_commit, handle.clock.steady())),
        );
        Ok(proxy)
    }

    /// Executes and answers these writes. With none, it tries to resolve the write that is in doubt.
    pub fn step(&mut self, waiting: Vec<Waiting>) {
        self.writer.triggers = self.triggers.borrow().clone();
        self.writer.refresh(&self.history.progress.borrow(), &self.commits);
        let is_followed = self.feed == Feed::On
            || (self.feed == Feed::Auto && self.history.progress.borrow().retention.is_followed);
        let mut batches = IndexMap::<_, Vec<_>>::new();
        for mut write in take(&mut self.overtaken).into_iter().chain(waiting) {
            // This is decided only now, since the rules may have changed while the write waited.
            if !is_followed
                && matches!(write.update.by, Origin::Client)
                && !self.writer.triggers.may_match(&write.update.request)
            {
                write.may_pass_through = true;
                for operation in &mut write.update.request.operations {
                    if let Operation::Modify(modify) = operation {
                        modify.prefers_store = true;
                    }
                }
                let has_no_feed = self.feed == Feed::Off || self.writer.limits.keep_changes == 0;
                if has_no_feed && !self.recorded.may_be_changed_by(&write.update.request) {
                    write.script = self.upstream.pass_through_update(&write.update.request);
                }
            }
            let prologue = write.script.as_ref().map(|script| script.prologue.clone());
            batches.entry((write.credentials.clone(), prologue)).or_default().push(write);
        }
        if batches.is_empty() {
            drop(self.resolve(&Credentials::NONE));
        }
        for batch in batches.into_values() {
            self.commit(batch);
        }
        self.end_turn();
    }

    /// Answers every request of a batch. A request that may have failed the others is tried alone.
    fn commit(&mut self, mut batch: Vec<Waiting>) {
        let held = self.resolve(&batch[0].credentials);
        // An earlier attempt at an action's update may just have turned out to be done.
        let is_done = |write: &mut Waiting| {
            let delivery = write.update.by.delivery();
            delivery.is_some_and(|id| matches!(self.history.is_pending(id), Ok(false)))
        };
        for write in batch.extract_if(.., is_done) {
            write.answer(Ok(Applied::default()));
        }
        if batch.is_empty() {
            return;
        }
        let is_shared = batch.len() > 1;
        let is_held = held.is_err();
        match held.and_then(|()| self.attempt(&mut batch)) {
            Ok(answers) => {
                for (write, answer) in batch.into_iter().zip(answers) {
                    match answer {
                        Err(error) if is_shared && may_succeed_alone(&write, &error) => {
                            self.commit(vec![write])
                        }
                        answer => write.answer(answer.map_err(CommitError::from)),
                    }
                }
            }
            Err(error) if is_shared && !is_held && error.may_be_due_to_one_request() => {
                let second_half = batch.split_off(batch.len() / 2);
                self.commit(batch);
                self.commit(second_half);
            }
            Err(UpstreamWriteError::Upstream(UpstreamError::Conflict)) if !is_held => {
                batch.into_iter().for_each(|write| self.run_again(write));
            }
            Err(error) => {
                for write in batch {
                    write.answer(Err(error.clone().into()));
                }
            }
        }
    }

    /// Lets a request that has failed its precondition run again, until `upstream-timeout` has passed.
    fn run_again(&mut self, mut write: Waiting) {
        self.upstream.doubt_store_time();
        let clock = &self.commits.clock;
        let since = *write.first_conflict.get_or_insert_with(|| clock.steady());
        if clock.since(since) > self.writer.limits.upstream_timeout {
            return write.answer(Err(UpstreamWriteError::from(UpstreamError::Conflict).into()));
        }
        write.conflicts += 1;
        self.overtaken.push(write);
    }

    fn log(&mut self, proposal: Proposal) -> Result<(), UpstreamWriteError> {
        let has_intent = match proposal {
            Proposal::Intent(_) => true,
            Proposal::ResolveIntent(_) => false,
            _ => self.has_intent,
        };
        let resolved = if let Proposal::ResolveIntent(resolution) = &proposal {
            Some(resolution.commit)
        } else {
            None
        };
        (self.submit)(proposal).map_err(|error| match error {
            CommitError::Refused(UpdateError::Limit(exceeded)) => {
                UpstreamWriteError::Limit(exceeded)
            }
            error => UpstreamWriteError::Journal(error.to_string()),
        })?;
        self.has_intent = has_intent;
        if has_intent || resolved.is_some() {
            self.settled_commit.send_replace(resolved);
        }
        Ok(())
    }
}
