//! The one write path: a request becomes a net change and the events of its triggers.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use spareval::QueryEvaluator;

use crate::event::{Misses, Time, Write};
use crate::limits::Limits;
use crate::sparql::guard::{self, Stopped};
use crate::store::{Batch, Change, Edit, QueryError, Refusal, Request, Side};
use crate::trigger::{Detected, Occasion, Triggers};

/// A request that changed something.
#[derive(Serialize, Deserialize)]
pub struct Commit {
    pub number: u64,
    pub time: Time,
    pub change: Change,
    pub detected: Detected,
}

impl Commit {
    pub fn log_dead_letters(&self) {
        if let undecided @ [(event, cause), ..] = &self.detected.undecided[..] {
            let (count, rule) = (undecided.len(), &event.rule);
            tracing::error!("new dead letters: {count}; first, a query of {rule} failed: {cause}");
        }
    }
}

#[derive(Clone)]
pub struct Writer {
    pub triggers: Arc<Triggers>,
    pub evaluator: QueryEvaluator,
    pub limits: Limits,
}

impl Writer {
    pub fn write(
        &self,
        batch: &mut Batch<'_, impl Edit>,
        request: Request,
        time: Time,
        misses: &mut dyn Misses,
    ) -> Result<Option<Commit>, Refusal> {
        let mut pending = batch.execute(request.operations, &self.evaluator, time, &self.limits)?;
        let (number, change) = (pending.commit_number(), pending.change()?);
        if change.is_empty() {
            return Ok(None);
        }
        let write = Write { commit: number, origin: request.origin };
        let occasion = Occasion {
            change: &change,
            store: &mut pending,
            write,
            time,
            limits: &self.limits,
            misses,
        };
        let detected = self.triggers.detect(occasion)?;
        // A query that was cut short by a shutdown is no reason for a dead letter.
        if guard::is_cancelled() && !detected.undecided.is_empty() {
            pending.show(Side::Before)?;
            return Err(QueryError::from(Stopped::Cancelled).into());
        }
        pending.keep()?;
        Ok(Some(Commit { number, time, change, detected }))
    }
}
