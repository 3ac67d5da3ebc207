//! The thread that writes to an upstream store.
//!
//! It takes all waiting requests as one batch, and runs them and their triggers speculatively. Then the
//! driver logs the intent, the store gets the net change, and the driver logs the outcome and fires.
//! So a slow store holds up writes, and neither deadlines nor deliveries.

mod in_doubt;
mod outside;
mod queue;

use std::mem::take;
use std::process::exit;
use std::sync::Arc;

use indexmap::IndexMap;
use tokio::sync::{Mutex, watch};
use tracing::warn;
use triplewire_sparql::limits::LimitExceeded;

use super::reconcile::Reconciler;
use super::{
    Applied, CommitError, Driver, Handle, JournalLog, Origin, Proposal, Statistics, Writer,
};
use crate::disk;
use crate::log::Intent;
use crate::outbox::OutboxReader;
use crate::store::upstream::{
    Credentials, Delta, Observed, Session, Speculated, SpeculativeTxn, Upstream, UpstreamError,
    WriteOutcome,
};
use crate::store::{Batch, Change, Operation, Store, UpdateError};
use crate::trigger::{Reads, Triggers};
use in_doubt::InDoubtWrite;
use outside::Touched;
use queue::Waiting;
pub use queue::{Queue, Writes};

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
}

/// A batch as it would go.
struct Speculation {
    answers: Vec<Answer>,
    intent: Intent,
    misses: Statistics,
    observed: Observed,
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
}

impl UpstreamWriteError {
    fn may_be_due_to_one_request(&self) -> bool {
        match self {
            Self::Upstream(UpstreamError::ReadOnly(_)) => false,
            Self::Upstream(cause) => !cause.is_outage(),
            Self::Limit(_) => true,
            Self::InDoubt(_) | Self::Journal(_) => false,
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
        reconciles: bool,
        driver: &Driver<JournalLog>,
    ) -> disk::Result<Writes> {
        let runtime = tokio::runtime::Handle::current();
        let commits = driver.handle.clone();
        let submit = Box::new(move |proposal| runtime.block_on(commits.submit(proposal, None)));
        let mut proxy = Self::new(upstream.clone(), feed, driver, submit)?;
        let is_outdated = !proxy.recorded.is_empty()
            && (!reconciles || proxy.recorded.store != upstream.address());
        if is_outdated {
            proxy.recorded = Arc::default();
            driver.handle.propose(Proposal::Known(Change::default(), Some(Arc::default())));
        }
        let mut must_poll = proxy.in_doubt.is_some();
        let proxy = Arc::new(Mutex::new(proxy));
        let (mut writes, mut queue) = Queue::new(upstream.clone());
        writes.reconciler = reconciles.then(|| {
            Arc::new(Reconciler {
                proxy: proxy.clone(),
                upstream,
                store: driver.log.store.clone(),
                triggers: driver.triggers.subscribe(),
                commits: driver.handle.clone(),
                turn: Arc::default(),
            })
        });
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
                if self.feed == Feed::Off || self.writer.limits.keep_changes == 0 {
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

    fn attempt(&mut self, batch: &mut [Waiting]) -> Result<Vec<Answer>, UpstreamWriteError> {
        let upstream = self.upstream.clone();
        let credentials = batch[0].credentials.clone();
        let plain_session = upstream.plain_session(credentials.clone())?;
        if !batch.iter().all(|write| matches!(write.update.by, Origin::Backfill { .. })) {
            plain_session.update_url()?;
        }
        if batch[0].script.is_some() {
            return self.pass_through(&plain_session, batch);
        }
        let mut speculated = self.speculate_on_any_store(&plain_session, batch)?;
        if let Ok(Speculation { observed, .. }) = &speculated {
            let last_commit = self.last_commit;
            // What cannot be fired now is left to the next reconcile.
            if let Err(cause) = self.catch_up(observed) {
                warn!("a write has come across an outside change, which cannot fire yet: {cause}");
            }
            if self.last_commit != last_commit {
                speculated = self.speculate_on_any_store(&plain_session, batch)?;
            }
        }
        let has_failed = match &speculated {
            Ok(Speculation { answers, .. }) => answers[0].as_ref().is_err_and(is_beyond_us),
            Err(cause) => !cause.is_outage(),
        };
        if let [write] = batch
            && write.may_pass_through
            && has_failed
            && let Some(script) = upstream.pass_through_update(&write.update.request)
        {
            write.script = Some(script);
            return self.pass_through(&plain_session, batch);
        }
        let Speculation { answers, intent, misses, .. } = speculated?;
        let session = upstream.session(credentials)?;
        let delta = intent.delta.clone();
        let commit = intent.last_commit().unwrap_or(self.last_commit);
        if !intent.is_empty() {
            self.note_intent(&intent);
            self.log(Proposal::Intent(intent))?;
        }
        let outcome = session.apply(&delta);
        self.record_outcome(InDoubtWrite::new(delta, commit, &session), outcome)?;
        self.commits.note(misses);
        Ok(answers)
    }

    /// A store that is unknown, or empty, gets the probe quads meanwhile. Only a failure to place them is the outer error.
    fn speculate_on_any_store(
        &mut self,
        plain_session: &Session<'_>,
        batch: &[Waiting],
    ) -> Result<Result<Speculation, UpstreamError>, UpstreamWriteError> {
        let upstream = self.upstream.clone();
        let speculate = |proxy: &Self, has_probe_quads| {
            let session =
                upstream.probed_session(plain_session.credentials.clone(), has_probe_quads)?;
            proxy.speculate(&session, batch)
        };
        if upstream.is_watched() {
            return Ok(speculate(self, false));
        }
        if !upstream.needs_probe_quads() {
            match speculate(self, false) {
                Err(UpstreamError::Empty) => {}
                result => return Ok(result),
            }
        }
        self.with_probe_quads(plain_session, |proxy| speculate(proxy, true))
    }

    fn speculate(
        &self,
        session: &Session<'_>,
        batch: &[Waiting],
    ) -> Result<Speculation, UpstreamError> {
        let run = |txn: &mut SpeculativeTxn<'_>| {
            let mut store = Batch::new(txn, self.last_commit);
            let mut misses = Statistics::default();
            let results = batch.iter().map(|write| {
                self.writer.write(&mut store, write.update.clone(), write.arrival.time, &mut misses)
            });
            (results.collect::<Vec<_>>(), misses)
        };
        let conflicts = batch.iter().map(|write| write.conflicts).max().unwrap_or_default();
        let Speculated { result: (results, mut misses), delta, observed } =
            SpeculativeTxn::for_write(session, conflicts)?.run(run)?;
        let mut intent = Intent::new(delta, session.credentials == Credentials::Own);
        let answers = batch.iter().zip(results).map(|(write, result)| {
            let (applied, commit) = result.inspect_err(|refusal| {
                misses.note_refusal(refusal, self.commits.clock.wall_time())
            })?;
            match commit {
                Some(commit) => intent.commits.push(commit),
                None => intent
                    .unchanged
                    .extend(write.update.by.delivery().map(|id| (id, write.arrival.time))),
            }
            Ok(applied)
        });
        Ok(Speculation { answers: answers.collect(), intent, misses, observed })
    }

    /// Runs `task` while the store holds the probe quads, which no client gets to see.
    fn with_probe_quads<T>(
        &mut self,
        session: &Session<'_>,
        task: impl FnOnce(&Self) -> T,
    ) -> Result<T, UpstreamWriteError> {
        let upstream = self.upstream.clone();
        let _read_barrier = upstream.read_barrier.blocking_write();
        let (addition, removal) = Delta::probe_quads(upstream.needs_probe_quads());
        let has_own_credentials = session.credentials == Credentials::Own;
        self.log(Proposal::Intent(Intent::new(removal.clone(), has_own_credentials)))?;
        let (result, outcome) = match session.apply(&addition) {
            WriteOutcome::Applied => {
                let result = task(self);
                match session.apply(&removal) {
                    WriteOutcome::NotApplied(cause) => (None, WriteOutcome::InDoubt(cause)),
                    outcome => (Some(result), outcome),
                }
            }
            outcome => (None, outcome),
        };
        match self.record_outcome(InDoubtWrite::new(removal, self.last_commit, session), outcome) {
            Err(UpstreamWriteError::InDoubt(cause)) => Err(cause.into()),
            concluded => concluded.and(result.ok_or(UpstreamError::Empty.into())),
        }
    }

    /// Sends requests that no trigger can match. Nobody knows what they change, so each is a commit.
    fn pass_through(
        &mut self,
        session: &Session<'_>,
        batch: &[Waiting],
    ) -> Result<Vec<Answer>, UpstreamWriteError> {
        // The Graph Store Protocol's statuses tell whether the graph was there.
        let graphs =
            batch.iter().filter_map(|write| match write.update.request.operations.first()? {
                Operation::Create { graph, .. } | Operation::Require(graph) => Some(graph),
                _ => None,
            });
        let existing = session.existing_graphs(&graphs.collect::<Vec<_>>())?;
        let mut scripts = Vec::new();
        let mut commit = self.last_commit;
        let answers = batch.iter().map(|write| {
            let created_graph = match write.update.request.operations.first() {
                Some(Operation::Require(graph)) if !existing.contains(graph) => {
                    return Err(UpdateError::NoSuchGraph(graph.clone()));
                }
                Some(Operation::Create { graph, .. }) => !existing.contains(graph),
                _ => false,
            };
            scripts.extend(&write.script);
            let may_change = write.script.as_ref().is_some_and(|script| !script.is_empty());
            commit += u64::from(may_change);
            Ok(Applied {
                commit: may_change.then_some(commit),
                created_graph,
                ..Applied::default()
            })
        });
        let answers = answers.collect();
        let outcome = session.pass_through(&scripts);
        self.record_outcome(InDoubtWrite::new(Delta::default(), commit, session), outcome)
            .map(|()| answers)
    }

    fn log(&mut self, proposal: Proposal) -> Result<(), UpstreamWriteError> {
        let is_intent = matches!(proposal, Proposal::Intent(_));
        (self.submit)(proposal).map_err(|error| match error {
            CommitError::Refused(UpdateError::Limit(exceeded)) => {
                UpstreamWriteError::Limit(exceeded)
            }
            error => UpstreamWriteError::Journal(error.to_string()),
        })?;
        self.has_intent = is_intent;
        Ok(())
    }
}
