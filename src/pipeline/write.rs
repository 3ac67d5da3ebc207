//! The one write path: a request becomes a net change and the events of its triggers.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use spareval::QueryEvaluator;
use triplewire_engine::event::{Event, Trace, Write};
use triplewire_engine::rules::RuleSet;
use triplewire_sparql::guard::{Cancel, Stopped};
use triplewire_sparql::limits::LimitExceeded;
use triplewire_sparql::term::{Misses, Name, Time};

use super::stall::Backpressure;
use super::{Applied, Statistics};
use crate::config::Limits;
use crate::disk::encode;
use crate::outbox::Progress;
use crate::store::{Batch, Change, Edit, QueryError, Request, Side, UpdateError};
use crate::trigger::{Detected, Occasion, Triggers};

/// A request, and on whose behalf it runs.
#[derive(Clone)]
pub struct WriteRequest {
    pub request: Request,
    pub by: Origin,
}

#[derive(Clone)]
pub enum Origin {
    Client,
    /// A delivery's update, which must take effect once.
    Action {
        delivery: u64,
        chain: Vec<Name>,
        evaluator: Arc<QueryEvaluator>,
    },
    /// No write, but one rule's events for what the store holds.
    Backfill {
        rule: Name,
        is_dry: bool,
    },
}

impl Origin {
    pub fn delivery(&self) -> Option<u64> {
        if let Self::Action { delivery, .. } = self { Some(*delivery) } else { None }
    }
}

/// A request that changed something, or a backfill.
#[derive(Serialize, Deserialize)]
pub struct Commit {
    pub number: u64,
    pub time: Time,
    pub origin: Name,
    pub change: Change,
    pub detected: Detected,
    /// The delivery whose update it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delivery: Option<u64>,
}

impl Commit {
    pub fn log_dead_letters(&self) {
        if let undecided @ [(event, cause), ..] = &self.detected.undecided[..] {
            let (count, rule) = (undecided.len(), &event.rule);
            tracing::error!(%rule, "new dead letters: {count}; first, a query of {rule} failed: {cause}");
        }
    }
}

#[derive(Clone)]
pub struct Writer {
    pub triggers: Arc<Triggers>,
    pub evaluator: QueryEvaluator,
    pub limits: Limits,
    /// Stops the queries of the write under way, as at shutdown.
    pub cancel: Cancel,
    pub(super) stalled: Backpressure,
    /// See [`Progress::max_event`].
    pub(super) max_event: Option<u64>,
}

impl Writer {
    pub fn new(rules: Arc<RuleSet>, evaluator: QueryEvaluator, limits: Limits) -> Self {
        Self {
            triggers: Triggers::new(rules).into(),
            evaluator,
            limits,
            cancel: Cancel::default(),
            stalled: Backpressure::default(),
            max_event: None,
        }
    }

    /// Takes note of what is full.
    pub(super) fn refresh_backpressure(&mut self, progress: &Progress) {
        self.stalled = Backpressure::new(&self.triggers.rules, progress, self.limits.max_backlog);
        self.max_event = progress.max_event;
    }

    /// Refuses an event that is too large for the streams of the cluster, where it would hold up all later ones.
    pub(super) fn check_sizes<'e>(
        &self,
        events: impl IntoIterator<Item = &'e Event>,
    ) -> Result<(), UpdateError> {
        let Some(most) = self.max_event else { return Ok(()) };
        for event in events {
            let bytes = encode(event)?.len() as u64;
            if bytes > most {
                let what = format!(
                    "an event of {} has {bytes} bytes, and the cluster's streams take events of up to {most}",
                    event.rule
                );
                return Err(LimitExceeded::new("max_bytes", what).into());
            }
        }
        Ok(())
    }

    /// Gives what to answer, and the commit if there is one.
    pub fn write(
        &self,
        batch: &mut Batch<'_, impl Edit>,
        WriteRequest { request: Request { operations, origin }, by }: WriteRequest,
        time: Time,
        misses: &mut dyn Misses,
    ) -> Result<(Applied, Option<Commit>), UpdateError> {
        let delivery = by.delivery();
        let (chain, evaluator) = match &by {
            Origin::Action { chain, evaluator, .. } => (chain.clone(), &**evaluator),
            _ => (Vec::new(), &self.evaluator),
        };
        let mut pending = batch.execute(operations, evaluator, time, &self.limits, &self.cancel)?;
        let (number, change) = (pending.commit_number(), pending.change()?);
        let backfill = match &by {
            Origin::Backfill { rule, .. } => {
                Some(self.triggers.backfill(rule, &mut pending, self.limits.quads())?)
            }
            _ if change.is_empty() => return Ok(Default::default()),
            _ => None,
        };
        let (triggers, shown) =
            backfill.as_ref().map_or((&*self.triggers, &change), |(own, held)| (own, held));
        let (is_dry, mut uncounted) =
            (matches!(by, Origin::Backfill { is_dry: true, .. }), Statistics::default());
        let detected = triggers.detect(Occasion {
            change: shown,
            store: &mut pending,
            trace: Trace {
                write: Some(Write { commit: number, origin: origin.clone(), front: None }),
                chain,
                observer: None,
            },
            time,
            limits: &self.limits,
            cancel: &self.cancel,
            misses: if is_dry { &mut uncounted } else { misses },
        });
        let detected = detected.and_then(|it| self.admit(it, delivery.is_some()));
        let detected = detected.or_else(|refusal| {
            pending.show(Side::Before).map_err(UpdateError::from).and(Err(refusal))
        })?;
        if is_dry {
            return Ok((Applied { count: detected.events.len(), ..Applied::default() }, None));
        }
        pending.keep()?;
        let commit = Commit { number, time, origin, change, detected, delivery };
        Ok(((&commit).into(), Some(commit)))
    }

    fn admit(&self, detected: Detected, is_by_action: bool) -> Result<Detected, UpdateError> {
        // A query that was cut short by a shutdown is no reason for a dead letter.
        if self.cancel.is_cancelled() && !detected.undecided.is_empty() {
            return Err(QueryError::from(Stopped::Cancelled).into());
        }
        self.check_sizes(&detected.events)?;
        self.check_sizes(detected.undecided.iter().map(|(event, _)| event))?;
        // An action's update takes a delivery out of the backlog.
        if !is_by_action {
            self.stalled.admit(&detected.events)?;
        }
        Ok(detected)
    }
}
