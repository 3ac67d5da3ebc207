//! Records what became of a write, and holds all others while that is unknown.
//!
//! A write whose answer was lost may still be on its way, so finding nothing in the store proves
//! nothing until its precondition has expired. Then it is sent again, with a new expiry and the same checks.

use std::collections::HashSet;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tracing::{info, warn};
use triplewire_sparql::term::Quad;

use super::later_changes::{Verdict, Witnesses};
use super::peers::{Cause, SharedChange};
use super::{Proxy, UpstreamWriteError};
use crate::config::DOUBT_POLL;
use crate::log::{Intent, Resolution};
use crate::pipeline::Proposal;
use crate::store::Change;
use crate::store::upstream::{Credentials, Delta, Session, UpstreamError, WriteOutcome};

pub struct InDoubtWrite {
    delta: Delta,
    /// The number of the last commit if the write took effect.
    commit: u64,
    /// A client's credentials are never put on disk, so a restart loses them.
    credentials: Option<Credentials>,
    /// When the write was last sent, in steady time.
    since: Duration,
    /// Whether more than one copy may be on its way, so that finding the change does not mean that none is left.
    has_copies: bool,
    /// An outside change is in doubt until the peers and the journal have it. Nothing is sent for it.
    cause: Cause,
    /// Its quads that a peer has changed back since, and so must not be told of.
    undone: HashSet<Quad>,
}

impl InDoubtWrite {
    pub fn new(delta: Delta, commit: u64, session: &Session<'_>) -> Self {
        Self {
            delta,
            commit,
            credentials: Some(session.credentials.clone()),
            since: Duration::ZERO,
            has_copies: false,
            cause: Cause::Write,
            undone: HashSet::new(),
        }
    }

    pub fn outside(change: Change, cause: Cause, commit: u64, session: &Session<'_>) -> Self {
        Self { cause, ..Self::new(change.into(), commit, session) }
    }

    pub fn recovered(intent: &Intent, last_commit: u64, since: Duration) -> Self {
        let commit = intent.last_commit().unwrap_or(last_commit);
        Self {
            delta: intent.delta.clone(),
            commit,
            credentials: intent.has_own_credentials.then_some(Credentials::Own),
            since,
            has_copies: true,
            cause: if intent.is_outside() { Cause::Outside } else { Cause::Write },
            undone: HashSet::new(),
        }
    }
}

fn answered_but(error: impl std::fmt::Display) -> UpstreamError {
    UpstreamError::Unusable(format!("answered, but {error}"))
}

impl Proxy {
    pub(super) fn record_outcome(
        &mut self,
        write: InDoubtWrite,
        outcome: WriteOutcome,
    ) -> Result<(), UpstreamWriteError> {
        let (commit, result) = match outcome {
            WriteOutcome::Applied => (write.commit, Ok(())),
            WriteOutcome::NotApplied(cause) => (self.last_commit, Err(cause.into())),
            WriteOutcome::InDoubt(cause) => return self.enter_doubt(write, cause),
        };
        let is_clients =
            !matches!(write.credentials, Some(Credentials::Own | Credentials::Client(None)));
        let hidden = if is_clients && result.is_ok() {
            self.hidden_graphs(&write.delta.change)
        } else {
            Vec::new()
        };
        let mut position = None;
        if commit > self.last_commit && !write.delta.change.is_empty() {
            let Delta { change, emptied, .. } = &write.delta;
            let lasting = |quads: &[Quad]| {
                quads.iter().filter(|quad| !write.undone.contains(quad)).cloned().collect()
            };
            let shared = || SharedChange {
                change: Change::of(lasting(&change.removed), lasting(&change.added)),
                cause: write.cause,
                emptied: emptied.clone(),
                hidden: hidden.clone(),
            };
            match self.share(commit, shared) {
                Ok(shared_at) => position = shared_at,
                Err(error) => return self.enter_doubt(write, answered_but(error)),
            }
        }
        if let Err(error) =
            self.conclude(Resolution { commit, hidden, position, ..Resolution::default() })
        {
            // If the peers have the change, the next turn finds it in their log.
            self.end_turn();
            return self.enter_doubt(write, answered_but(error));
        }
        result
    }

    fn conclude(&mut self, resolution: Resolution) -> Result<(), UpstreamWriteError> {
        let Resolution { commit, position, .. } = resolution;
        if self.has_intent || commit > self.last_commit {
            self.log(Proposal::ResolveIntent(resolution))?;
        }
        if let Some(position) = position {
            self.move_position(position);
        }
        self.last_commit = commit;
        self.set_in_doubt(None);
        Ok(())
    }

    fn enter_doubt(
        &mut self,
        write: InDoubtWrite,
        cause: UpstreamError,
    ) -> Result<(), UpstreamWriteError> {
        warn!("writes are held until the outcome of the last one is known: {cause}");
        self.set_in_doubt(Some(InDoubtWrite { since: self.commits.clock.steady(), ..write }));
        Err(UpstreamWriteError::InDoubt(cause))
    }

    pub(super) fn set_in_doubt(&mut self, in_doubt: Option<InDoubtWrite>) {
        self.upstream.is_in_doubt.store(in_doubt.is_some(), Ordering::Relaxed);
        self.in_doubt = in_doubt;
    }

    /// Takes the turn, and resolves the write that is in doubt, if there is one. `waiting` are the credentials of a client
    /// that waits.
    pub(in crate::pipeline) fn resolve(
        &mut self,
        waiting: &Credentials,
    ) -> Result<(), UpstreamWriteError> {
        self.take_turn()?;
        self.resolve_in_doubt(waiting)?;
        self.catch_up_with_peers()
    }

    fn resolve_in_doubt(&mut self, waiting: &Credentials) -> Result<(), UpstreamWriteError> {
        let Some(write) = &self.in_doubt else { return Ok(()) };
        let is_dropped = Resolution { commit: self.last_commit, ..Resolution::default() };
        let verdict = match write.commit > self.last_commit {
            true => self.judge_by_later_changes(write.commit, &write.delta.change)?,
            false => Verdict::AskStore,
        };
        let witnesses = match verdict {
            Verdict::Shared { hidden } => {
                return self.conclude(Resolution { commit: write.commit, hidden, ..is_dropped });
            }
            // A later scan finds an outside change again.
            _ if write.cause != Cause::Write => return self.conclude(is_dropped),
            Verdict::Repeated { has_fired_elsewhere } => {
                return self.conclude(Resolution { has_fired_elsewhere, ..is_dropped });
            }
            Verdict::AskStore => None,
            Verdict::AskStoreFor(witnesses) => Some(witnesses),
        };
        let Some(mut in_doubt) = self.in_doubt.take() else { return Ok(()) };
        let outcome = match self.probe_outcome(&mut in_doubt, witnesses.as_ref(), waiting) {
            Ok(WriteOutcome::InDoubt(cause)) | Err(cause) => {
                self.in_doubt = Some(in_doubt);
                return Err(cause.into());
            }
            Ok(outcome) => outcome,
        };
        in_doubt.undone = witnesses.map(|witnesses| witnesses.undone).unwrap_or_default();
        match self.record_outcome(in_doubt, outcome) {
            Ok(()) => info!("the write in doubt took effect; writes go on"),
            Err(UpstreamWriteError::InDoubt(cause)) => return Err(cause.into()),
            Err(cause) => info!("the write in doubt took no effect, since {cause}; writes go on"),
        }
        Ok(())
    }

    fn probe_outcome(
        &self,
        in_doubt: &mut InDoubtWrite,
        witnesses: Option<&Witnesses>,
        waiting: &Credentials,
    ) -> Result<WriteOutcome, UpstreamError> {
        let reader =
            self.upstream.session(in_doubt.credentials.as_ref().unwrap_or(waiting).clone())?;
        let clock = &self.commits.clock;
        let shows_within = |time| loop {
            match reader.shows(witnesses.map_or(&in_doubt.delta, |it| &it.untouched))? {
                false if clock.since(in_doubt.since) < time => clock.source.sleep(DOUBT_POLL),
                shows => return Ok::<_, UpstreamError>(shows),
            }
        };
        let life = in_doubt.delta.life();
        if in_doubt.has_copies {
            clock.source.sleep(life.saturating_sub(clock.since(in_doubt.since)));
        }
        // Peers can only have undone all of it if it took effect.
        if witnesses.is_some_and(|it| it.untouched.change.is_empty()) || shows_within(life)? {
            return Ok(WriteOutcome::Applied);
        }
        if witnesses.is_some_and(|witnesses| !witnesses.undone.is_empty()) {
            return Ok(WriteOutcome::NotApplied(UpstreamError::Conflict));
        }
        // A write may only happen with the rights of the client that sent it.
        let writer =
            self.upstream.session(in_doubt.credentials.clone().unwrap_or(Credentials::NONE))?;
        match writer.send_again(&in_doubt.delta) {
            Err(denial) if denial.is_denial() && in_doubt.credentials.is_none() => {
                if shows_within(self.writer.limits.upstream_timeout)? {
                    return Ok(WriteOutcome::Applied);
                }
                reader.check(&in_doubt.delta, Err(denial))
            }
            sent => {
                // This copy too may still be on its way.
                in_doubt.since = clock.steady();
                in_doubt.has_copies = sent.as_ref().is_err_and(UpstreamError::is_outage);
                writer.check(&in_doubt.delta, sent)
            }
        }
    }
}
