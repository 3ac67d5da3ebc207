//! Records what became of a write, and holds all others while that is unknown.
//!
//! A write whose answer was lost may still be on its way, so finding nothing in the store proves
//! nothing. After a pause it is therefore sent again, which does no harm if the first one arrived.

use std::sync::atomic::Ordering;
use std::time::Duration;

use tracing::{info, warn};

use super::{Proxy, UpstreamWriteError};
use crate::config::{DOUBT_POLL, DOUBT_TIME};
use crate::pipeline::Proposal;
use crate::pipeline::record::Intent;
use crate::store::upstream::{Credentials, Delta, Outcome, Session, UpstreamError};

pub struct InDoubtWrite {
    delta: Delta,
    /// The number of the last commit if the write took effect.
    commit: u64,
    /// A client's are never put on disk, so a restart loses them.
    credentials: Option<Credentials>,
    /// In steady time.
    since: Duration,
}

impl InDoubtWrite {
    pub fn new(delta: Delta, commit: u64, session: &Session<'_>) -> Self {
        Self {
            delta,
            commit,
            credentials: Some(session.credentials.clone()),
            since: Duration::ZERO,
        }
    }

    pub fn recovered(intent: &Intent, last_commit: u64, since: Duration) -> Self {
        let commit = intent.last_commit().unwrap_or(last_commit);
        Self {
            delta: intent.delta.clone(),
            commit,
            credentials: intent.is_own.then_some(Credentials::Own),
            since,
        }
    }
}

impl Proxy {
    pub(super) fn conclude(
        &mut self,
        write: InDoubtWrite,
        outcome: Outcome,
    ) -> Result<(), UpstreamWriteError> {
        let (commit, result) = match outcome {
            Outcome::Applied => (write.commit, Ok(())),
            Outcome::NotApplied(fault) => (self.last_commit, Err(fault.into())),
            Outcome::InDoubt(fault) => return self.suspect(write, fault),
        };
        if (self.has_intent || commit > self.last_commit)
            && let Err(setback) = self.journal(Proposal::Outcome { commit })
        {
            return self
                .suspect(write, UpstreamError::Unusable(format!("answered, but {setback}")));
        }
        self.last_commit = commit;
        self.hold(None);
        result
    }

    fn suspect(
        &mut self,
        write: InDoubtWrite,
        fault: UpstreamError,
    ) -> Result<(), UpstreamWriteError> {
        warn!("writes are held until the outcome of the last one is known: {fault}");
        self.hold(Some(InDoubtWrite { since: self.commits.clock.steady(), ..write }));
        Err(UpstreamWriteError::InDoubt(fault))
    }

    pub(super) fn hold(&mut self, doubt: Option<InDoubtWrite>) {
        self.upstream.is_in_doubt.store(doubt.is_some(), Ordering::Relaxed);
        self.doubt = doubt;
    }

    /// Ends the doubt, if there is one. `waiting` are the credentials of a client that waits.
    pub(super) fn resolve(&mut self, waiting: &Credentials) -> Result<(), UpstreamWriteError> {
        let Some(mut doubt) = self.doubt.take() else { return Ok(()) };
        let outcome = match self.find_out(&mut doubt, waiting) {
            Ok(Outcome::InDoubt(fault)) | Err(fault) => {
                self.doubt = Some(doubt);
                return Err(fault.into());
            }
            Ok(outcome) => outcome,
        };
        match self.conclude(doubt, outcome) {
            Ok(()) => info!("the write in doubt took effect; writes go on"),
            Err(UpstreamWriteError::InDoubt(fault)) => return Err(fault.into()),
            Err(cause) => info!("the write in doubt took no effect, since {cause}; writes go on"),
        }
        Ok(())
    }

    fn find_out(
        &self,
        doubt: &mut InDoubtWrite,
        waiting: &Credentials,
    ) -> Result<Outcome, UpstreamError> {
        let reader =
            self.upstream.session(doubt.credentials.as_ref().unwrap_or(waiting).clone())?;
        let clock = &self.commits.clock;
        let shows_within = |time| loop {
            match reader.shows(&doubt.delta)? {
                false if clock.since(doubt.since) < time => clock.source.sleep(DOUBT_POLL),
                shows => return Ok::<_, UpstreamError>(shows),
            }
        };
        if shows_within(DOUBT_TIME)? {
            return Ok(Outcome::Applied);
        }
        // Nobody's rights but its own client's may make a write happen.
        let writer =
            self.upstream.session(doubt.credentials.clone().unwrap_or(Credentials::NONE))?;
        match writer.send_again(&doubt.delta) {
            Err(denial) if denial.is_denial() && doubt.credentials.is_none() => {
                if shows_within(self.writer.limits.upstream_timeout)? {
                    return Ok(Outcome::Applied);
                }
                reader.check(&doubt.delta, Err(denial))
            }
            sent => {
                // This copy too may still be on its way.
                doubt.since = clock.steady();
                writer.check(&doubt.delta, sent)
            }
        }
    }
}
