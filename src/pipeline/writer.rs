//! Executes a write request, which gives a net change and the events of its triggers.

use std::sync::Arc;

use spareval::QueryEvaluator;
use triplewire_engine::event::{OUTSIDE, Trace, Write};
use triplewire_engine::rules::RuleSet;
use triplewire_engine::statistics::Statistics;
use triplewire_sparql::guard::Cancel;
use triplewire_sparql::term::{Millis, Misses, Name, Quad, Time};

use super::admission::{Admission, Pressure};
use super::capacity::Trial;
use super::refusal::refusal;
use super::{Applied, Handle, revert};
use crate::config::Limits;
use crate::log::Commit;
use crate::outbox::Progress;
use crate::store::{Batch, Change, Edit, Operation, Pending, Request, UpdateError};
use crate::trigger::{QueryBounds, TriggerInput, Triggers};

/// A request, and on whose behalf it runs.
#[derive(Clone)]
pub struct WriteRequest {
    pub request: Request,
    pub by: Origin,
    /// The authenticated name of the writer, which is empty if there is none.
    pub user: Name,
}

impl WriteRequest {
    /// A request without a user.
    pub fn new(request: Request, by: Origin) -> Self {
        Self { request, by, user: Name::new() }
    }

    /// The request that makes a change which went past us.
    pub fn outside(change: Change) -> Self {
        let operations = vec![Operation::Delete(change.removed), Operation::Insert(change.added)];
        Self::new(Request { operations, origin: OUTSIDE.into() }, Origin::Outside)
    }
}

#[derive(Clone)]
pub enum Origin {
    Client,
    /// A client undoes this change.
    Revert(Arc<Change>),
    /// A change that went past us. It is undone again, since the known quads change only when its intent is resolved.
    Outside,
    /// Brings some quads of a view's graph in line with its query.
    Refresh {
        view: Name,
        quads: Arc<[Quad]>,
    },
    /// A delivery's update, which must take effect once.
    Action {
        delivery: u64,
        chain: Vec<Name>,
        evaluator: Arc<QueryEvaluator>,
    },
    /// Changes nothing, and makes one rule's events for the quads that the store holds.
    Backfill {
        rule: Name,
        is_dry: bool,
    },
}

impl Origin {
    /// The others have already happened, or only follow from what has.
    fn can_be_refused(&self) -> bool {
        matches!(self, Self::Client | Self::Revert(_) | Self::Action { .. })
    }

    pub fn delivery(&self) -> Option<u64> {
        if let Self::Action { delivery, .. } = self { Some(*delivery) } else { None }
    }
}

/// Executes write requests, on the embedded store or speculatively on an upstream one.
#[derive(Clone)]
pub struct Writer {
    pub triggers: Arc<Triggers>,
    pub evaluator: QueryEvaluator,
    pub limits: Limits,
    /// Stops the queries of the write under way, as at shutdown.
    pub cancel: Cancel,
    pub(super) admission: Admission,
    /// How far the time of `NOW()` is ahead of the time of a commit.
    clock_offset: Millis,
}

impl Writer {
    pub fn new(rules: Arc<RuleSet>, evaluator: QueryEvaluator, limits: Limits) -> Self {
        Self {
            triggers: Triggers::new(rules).into(),
            evaluator,
            limits,
            cancel: Cancel::default(),
            admission: Admission::default(),
            clock_offset: 0,
        }
    }

    /// Prepares for a batch: works out which events must be refused, given the present backlogs.
    pub(super) fn refresh(&mut self, progress: &Progress, handle: &Handle) {
        self.clock_offset = handle.clock.offset();
        self.admission =
            Admission::new(&self.triggers.rules, progress, handle, self.limits.max_backlog);
    }

    /// Executes one request. Returns what to answer, and the commit if there is one.
    pub fn write(
        &self,
        batch: &mut Batch<'_, impl Edit>,
        request: WriteRequest,
        time: Time,
        misses: &mut dyn Misses,
    ) -> Result<(Applied, Option<Commit>), UpdateError> {
        self.write_on_trial(batch, request, time, misses, None)
    }

    /// The same, but the request is undone and refused if its events fail the trial.
    pub(super) fn write_on_trial(
        &self,
        batch: &mut Batch<'_, impl Edit>,
        WriteRequest { request: Request { operations, origin }, by, user }: WriteRequest,
        time: Time,
        misses: &mut dyn Misses,
        trial: Option<Trial<'_>>,
    ) -> Result<(Applied, Option<Commit>), UpdateError> {
        let delivery = by.delivery();
        let (chain, evaluator) = match &by {
            Origin::Action { chain, evaluator, .. } => (chain.clone(), &**evaluator),
            _ => (Vec::new(), &self.evaluator),
        };
        let wall_time = time + self.clock_offset;
        let bounds = QueryBounds { time: wall_time, limits: &self.limits, cancel: &self.cancel };
        let is_outside = matches!(by, Origin::Outside);
        let view_graphs = if is_outside { &[][..] } else { &self.triggers.view_graphs };
        let mut pending = batch.execute(
            operations,
            evaluator,
            wall_time,
            &self.limits,
            &self.cancel,
            view_graphs,
        )?;
        if let Err(refusal) = self.complete(&by, &mut pending, bounds) {
            pending.roll_back()?;
            return Err(refusal);
        }
        let number = pending.commit_number();
        let change = pending.change()?;
        let backfill = match &by {
            Origin::Backfill { rule, .. } => {
                Some(self.triggers.backfill(rule, &mut pending, self.limits.quads())?)
            }
            _ if change.is_empty() => return Ok(Default::default()),
            _ => None,
        };
        let (triggers, shown) = match &backfill {
            Some((triggers, stored_quads)) => (triggers, stored_quads),
            None => (&*self.triggers, &change),
        };
        let is_dry = matches!(by, Origin::Backfill { is_dry: true, .. });
        let mut uncounted = Statistics::default();
        let trace = Trace {
            write: Some(Write {
                commit: number,
                origin: origin.clone(),
                user: Some(user.clone()),
                front: None,
            }),
            chain,
            ..Trace::default()
        };
        let detected = pending.read(|states| {
            let misses: &mut dyn Misses = if is_dry { &mut uncounted } else { misses };
            triggers.detect(TriggerInput {
                change: shown,
                states,
                trace,
                can_refuse: by.can_be_refused(),
                bounds,
                misses,
            })
        });
        let pressure = if delivery.is_some() { Pressure::Exempt } else { Pressure::Adds };
        let trial = trial.filter(|_| pressure == Pressure::Adds && !is_dry);
        let admitted = detected.and_then(|detected| {
            if !detected.refused.events.is_empty() {
                return Err(UpdateError::Refused(
                    refusal(&triggers.rules, detected.refused).into(),
                ));
            }
            self.admission.admit(&detected.events, pressure)?;
            trial.map_or(Ok(()), |trial| trial.check_events(time, &detected.events))?;
            Ok(detected)
        });
        let detected = match admitted {
            Ok(detected) => detected,
            Err(refusal) => {
                pending.roll_back()?;
                return Err(refusal);
            }
        };
        if is_dry {
            let tried = detected.events;
            return Ok((Applied { count: tried.len(), tried, ..Applied::default() }, None));
        }
        match is_outside {
            true => pending.roll_back()?,
            false => pending.keep(&change)?,
        }
        let commit = Commit { number, time, origin, user, change, detected, delivery };
        Ok(((&commit).into(), Some(commit)))
    }

    /// Makes the changes that follow from the operations of a request.
    fn complete(
        &self,
        by: &Origin,
        pending: &mut Pending<'_, impl Edit>,
        bounds: QueryBounds<'_>,
    ) -> Result<(), UpdateError> {
        match by {
            // The views in the store are mended afterwards.
            Origin::Outside => return Ok(()),
            Origin::Revert(undone) => revert::finish(undone, pending)?,
            Origin::Refresh { view, quads } => {
                self.triggers.refresh_view(view, quads, pending, bounds)?
            }
            _ => {}
        }
        self.triggers.update_views(pending, bounds)
    }
}
