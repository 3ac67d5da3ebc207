//! One attempt at a batch: work out its change, log that as an intent, and send it.

use tracing::warn;
use triplewire_engine::statistics::Statistics;
use triplewire_sparql::term::Quad;

use super::in_doubt::InDoubtWrite;
use super::queue::Waiting;
use super::{Answer, Proxy, UpstreamWriteError, is_beyond_us};
use crate::log::Intent;
use crate::pipeline::refusal::note_refusal;
use crate::pipeline::{Origin, Proposal};
use crate::store::Batch;
use crate::store::upstream::{
    Assumption, Credentials, Delta, Observed, Session, Speculated, SpeculativeTxn, UpstreamError,
    WriteOutcome,
};

/// A batch as it would go.
struct Speculation {
    answers: Vec<Answer>,
    intent: Intent,
    misses: Statistics,
    observed: Observed,
    assumption: Assumption,
}

impl Proxy {
    pub(super) fn attempt(
        &mut self,
        batch: &mut [Waiting],
    ) -> Result<Vec<Answer>, UpstreamWriteError> {
        let upstream = self.upstream.clone();
        let credentials = batch[0].credentials.clone();
        let plain_session = upstream.plain_session(credentials.clone())?;
        let only_reads =
            batch.iter().all(|write| matches!(write.update.by, Origin::Backfill { .. }));
        if !only_reads {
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
            // The outside change may have taken the turn with it, or still be an open intent.
            self.resolve(&credentials)?;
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
        let Speculation { answers, intent, misses, assumption, .. } = speculated?;
        let session = upstream.session(credentials)?;
        let delta = intent.delta.clone();
        let commit = intent.last_commit().unwrap_or(self.last_commit);
        if !intent.is_empty() {
            for commit in &intent.commits {
                self.note_change(&commit.change);
            }
            self.log(Proposal::Intent(intent))?;
        }
        let outcome = match if only_reads { WriteOutcome::Applied } else { session.apply(&delta) } {
            // A gateway may hide why the store has refused, and the next request would assume the same again.
            WriteOutcome::NotApplied(cause)
                if assumption != Assumption::None && cause.may_be_caused_by_request() =>
            {
                WriteOutcome::NotApplied(UpstreamError::Conflict)
            }
            outcome => outcome,
        };
        let written = session.dialect().profile().is_unknown.then(|| delta.change.clone());
        self.record_outcome(InDoubtWrite::new(delta, commit, &session), outcome)?;
        if let Some(Err(cause)) = written.map(|change| self.learn_stored_forms(&session, &change)) {
            warn!("the literals of a write could not be read back: {cause}");
        }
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
            // A front end's write in doubt is judged by what its peers have done since, which takes its lookups as true.
            let may_assume = proxy.turns.is_none() && !proxy.has_hidden_graphs;
            match proxy.speculate(&session, batch, may_assume)? {
                Speculation { assumption: Assumption::Unsafe, .. } => {
                    proxy.speculate(&session, batch, false)
                }
                speculation => Ok(speculation),
            }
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
        may_assume: bool,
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
        let summarised = self.summarised_quads(session)?;
        let known = self.store.known().ok();
        let as_known = |quad: &Quad| self.recorded.kept(quad);
        let mut txn =
            SpeculativeTxn::for_write(session, conflicts, self.writer.triggers.may_refuse())?;
        if let Some(summarised) = &summarised {
            txn = txn.with_summaries(summarised.summaries(), &self.store);
        }
        if let Some(known) = &known {
            txn = txn.guessing_from(known);
        }
        if may_assume {
            txn = txn.assuming_known(&as_known);
        }
        let Speculated { result: (results, mut misses), delta, observed, assumption } =
            txn.run(run)?;
        let mut intent = Intent::new(delta, session.credentials == Credentials::Own);
        let answers = batch.iter().zip(results).map(|(write, result)| {
            let (applied, commit) = result.inspect_err(|refusal| {
                note_refusal(&mut misses, refusal, self.commits.clock.wall_time())
            })?;
            match commit {
                Some(commit) => intent.commits.push(commit),
                None => intent
                    .unchanged
                    .extend(write.update.by.delivery().map(|id| (id, write.arrival.time))),
            }
            Ok(applied)
        });
        Ok(Speculation { answers: answers.collect(), intent, misses, observed, assumption })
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
}
