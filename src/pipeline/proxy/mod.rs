//! The thread that writes to an upstream store.
//!
//! It takes all waiting requests as one batch, and runs them and their triggers on a draft. Then the
//! commit thread syncs the intent, the store gets the net change, and the commit thread syncs the
//! outcome and fires. So a slow store holds up writes, and neither deadlines nor deliveries.

mod doubt;
mod queue;

use std::process::exit;
use std::sync::Arc;

use indexmap::IndexMap;
use tokio::sync::watch;

use super::record::Intent;
use super::{Applied, CommitError, Committer, Handle, Origin, Proposal, Statistics, Writer};
use crate::disk;
use crate::outbox::OutboxReader;
use crate::store::upstream::{
    Credentials, Delta, Outcome, Session, SpeculativeTxn, Upstream, UpstreamError,
};
use crate::store::{Batch, Operation, UpdateError};
use crate::trigger::Triggers;
use doubt::InDoubtWrite;
use queue::Waiting;
pub use queue::{Queue, Writes};

pub struct Proxy {
    upstream: Arc<Upstream>,
    writer: Writer,
    triggers: watch::Receiver<Arc<Triggers>>,
    commits: Handle,
    history: OutboxReader,
    feed: Feed,
    record: Record,
    last_commit: u64,
    /// Whether the journal has an intent without its outcome.
    has_intent: bool,
    doubt: Option<InDoubtWrite>,
}

/// When to work out the change of a write that no trigger can match, for the change feed.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Feed {
    /// From the first time that anybody asks for the feed
    Auto,
    On,
    Off,
}

/// Hands something to the commit thread, and waits until it is on disk.
type Record = Box<dyn FnMut(Proposal) -> Result<Applied, CommitError> + Send>;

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
}

impl Proxy {
    /// Starts the thread, which first settles an intent that the last run left open.
    pub fn start(
        upstream: Arc<Upstream>,
        feed: Feed,
        committer: &Committer,
    ) -> disk::Result<Writes> {
        let (runtime, commits) = (tokio::runtime::Handle::current(), committer.handle.clone());
        let record = Box::new(move |input| runtime.block_on(commits.submit(input, None)));
        let (mut proxy, (writes, mut queue)) =
            (Self::new(upstream.clone(), feed, committer, record)?, Queue::new(upstream));
        let thread = tokio::task::spawn_blocking(move || {
            while let Some(waiting) = queue.take(proxy.doubt.is_some()) {
                proxy.turn(waiting);
            }
        });
        // Without it no write would ever be answered, and only recovery can tell where it stopped.
        tokio::spawn(async { thread.await.is_err_and(|error| error.is_panic()).then(|| exit(1)) });
        Ok(writes)
    }

    pub fn new(
        upstream: Arc<Upstream>,
        feed: Feed,
        committer: &Committer,
        record: Record,
    ) -> disk::Result<Self> {
        let Committer { durable, writer, handle, triggers, .. } = committer;
        let (last_commit, intent) =
            (durable.store.snapshot()?.commit()?, durable.core.intent.as_ref());
        let mut proxy = Self {
            upstream,
            writer: writer.clone(),
            triggers: triggers.subscribe(),
            commits: handle.clone(),
            history: durable.outbox.history(),
            feed,
            record,
            last_commit,
            has_intent: intent.is_some(),
            doubt: None,
        };
        proxy.hold(
            intent
                .map(|intent| InDoubtWrite::recovered(intent, last_commit, handle.clock.steady())),
        );
        Ok(proxy)
    }

    /// Answers these writes. With none, it looks into a doubt.
    pub fn turn(&mut self, waiting: Vec<Waiting>) {
        self.writer.triggers = self.triggers.borrow().clone();
        self.writer.refresh_backpressure(&self.history.progress.borrow());
        let is_followed = self.feed == Feed::On
            || (self.feed == Feed::Auto && self.history.progress.borrow().is_followed);
        let mut batches = IndexMap::<_, Vec<_>>::new();
        for mut write in waiting {
            // A script may be made only now, for the rules may have changed while it waited.
            if !is_followed
                && matches!(write.work.by, Origin::Client)
                && !self.writer.triggers.watch(&write.work.request)
            {
                write.script = self.upstream.script(&write.work.request);
            }
            let prologue = write.script.as_ref().map(|script| script.prologue.clone());
            batches.entry((write.credentials.clone(), prologue)).or_default().push(write);
        }
        if batches.is_empty() {
            drop(self.resolve(&Credentials::NONE));
        }
        batches.into_values().for_each(|batch| self.commit(batch));
    }

    /// Answers every request of a batch. One that may have failed the rest is tried without them.
    fn commit(&mut self, mut batch: Vec<Waiting>) {
        let held = self.resolve(&batch[0].credentials);
        // An earlier attempt at an action's update may just have turned out to be done.
        let is_done = |write: &mut Waiting| matches!(write.work.by, Origin::Action { delivery, .. } if self.history.is_pending(delivery).is_ok_and(|it| !it));
        batch.extract_if(.., is_done).for_each(|write| write.answer(Ok(Applied::default())));
        if batch.is_empty() {
            return;
        }
        let (is_shared, is_held) = (batch.len() > 1, held.is_err());
        match held.and_then(|()| self.attempt(&batch)) {
            Ok(answers) => {
                for (write, answer) in batch.into_iter().zip(answers) {
                    match answer {
                        Err(UpdateError::Unsupported(_)) if is_shared => self.commit(vec![write]),
                        answer => write.answer(answer.map_err(CommitError::from)),
                    }
                }
            }
            Err(UpstreamWriteError::Upstream(fault))
                if is_shared && !is_held && !fault.is_outage() =>
            {
                let second_half = batch.split_off(batch.len() / 2);
                self.commit(batch);
                self.commit(second_half);
            }
            Err(setback) => {
                batch.into_iter().for_each(|write| write.answer(Err(setback.clone().into())))
            }
        }
    }

    fn attempt(&mut self, batch: &[Waiting]) -> Result<Vec<Answer>, UpstreamWriteError> {
        let upstream = self.upstream.clone();
        let session = upstream.session(batch[0].credentials.clone())?;
        if batch[0].script.is_some() {
            return self.pass(&session, batch);
        }
        let (answers, intent, misses) = match self.draft(&session, batch) {
            Err(UpstreamError::Empty) => {
                self.anchored(&session, |proxy| proxy.draft(&session, batch))?
            }
            drafted => drafted,
        }?;
        let (delta, commit) =
            (intent.delta.clone(), intent.last_commit().unwrap_or(self.last_commit));
        if !intent.is_empty() {
            self.journal(Proposal::Intent(intent))?;
        }
        let outcome = session.apply(&delta);
        self.conclude(InDoubtWrite::new(delta, commit, &session), outcome)?;
        self.commits.note(misses);
        Ok(answers)
    }

    fn draft(
        &self,
        session: &Session<'_>,
        batch: &[Waiting],
    ) -> Result<(Vec<Answer>, Intent, Statistics), UpstreamError> {
        let now = self.commits.clock.now();
        let run = |draft: &mut SpeculativeTxn<'_>| {
            let (mut store, mut misses) =
                (Batch::new(draft, self.last_commit), Statistics::default());
            let results = batch
                .iter()
                .map(|it| self.writer.write(&mut store, it.work.clone(), now, &mut misses));
            (results.collect::<Vec<_>>(), misses)
        };
        let ((results, misses), delta) = SpeculativeTxn::new(session).settle(run)?;
        let mut intent = Intent::new(delta, session.credentials == Credentials::Own);
        let answers = batch.iter().zip(results).map(|(write, result)| {
            let (applied, commit) = result?;
            match commit {
                Some(commit) => intent.commits.push(commit),
                None => intent.unchanged.extend(write.work.by.delivery().map(|id| (id, now))),
            }
            Ok(applied)
        });
        Ok((answers.collect(), intent, misses))
    }

    /// Does `work` while the store holds a quad of ours, which no client gets to see.
    fn anchored<T>(
        &mut self,
        session: &Session<'_>,
        work: impl FnOnce(&Self) -> T,
    ) -> Result<T, UpstreamWriteError> {
        let upstream = self.upstream.clone();
        let _closed = upstream.curtain.blocking_write();
        let removal = Delta::anchor().inverse();
        let is_own = session.credentials == Credentials::Own;
        self.journal(Proposal::Intent(Intent::new(removal.clone(), is_own)))?;
        let (result, outcome) = match session.apply(&Delta::anchor()) {
            Outcome::Applied => {
                let result = work(self);
                match session.apply(&removal) {
                    Outcome::NotApplied(fault) => (None, Outcome::InDoubt(fault)),
                    outcome => (Some(result), outcome),
                }
            }
            outcome => (None, outcome),
        };
        match self.conclude(InDoubtWrite::new(removal, self.last_commit, session), outcome) {
            Err(UpstreamWriteError::InDoubt(fault)) => Err(fault.into()),
            concluded => concluded.and(result.ok_or(UpstreamError::Empty.into())),
        }
    }

    /// Sends requests that no trigger can match. Nobody knows what they change, so each is a commit.
    fn pass(
        &mut self,
        session: &Session<'_>,
        batch: &[Waiting],
    ) -> Result<Vec<Answer>, UpstreamWriteError> {
        // The Graph Store Protocol's statuses tell whether the graph was there.
        let graphs =
            batch.iter().filter_map(|write| match write.work.request.operations.first()? {
                Operation::Create { graph, .. } | Operation::Require(graph) => Some(graph),
                _ => None,
            });
        let existing = session.existing_graphs(&graphs.collect::<Vec<_>>())?;
        let (mut scripts, mut commit) = (Vec::new(), self.last_commit);
        let answers = batch.iter().map(|write| {
            let created_graph = match write.work.request.operations.first() {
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
        let outcome = session.pass(&scripts);
        self.conclude(InDoubtWrite::new(Delta::default(), commit, session), outcome)
            .map(|()| answers)
    }

    fn journal(&mut self, input: Proposal) -> Result<(), UpstreamWriteError> {
        let is_intent = matches!(input, Proposal::Intent(_));
        (self.record)(input).map_err(|error| UpstreamWriteError::Journal(error.to_string()))?;
        self.has_intent = is_intent;
        Ok(())
    }
}
