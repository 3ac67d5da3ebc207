//! Evaluates the conditions that the engine cannot answer itself. Each call makes one attempt.

use std::time::Duration;

use triplewire_engine::engine::{Answer, ConditionRequest, Occasion, Subject};
use triplewire_sparql::term::Fields;

use super::error::{FailureKind, Result};
use super::execute::{Attempt, Receipt};
use super::io::ConditionIo;
use super::isolate::isolate;
use super::runner::{Runner, duration_or, new_bindings};
use super::template_context::TemplateContext;
use super::{answers, kinds, remote_sparql};
use crate::history::FiringRecord;

impl<Io: ConditionIo> Runner<Io> {
    pub async fn answer(&self, request: &ConditionRequest) -> Answer {
        let row = isolate(self.first_row(request)).await;
        let is_missing =
            row.as_ref().is_err_and(|failure| match (&request.subject, failure.kind) {
                (Subject::Query(..), _) | (_, FailureKind::Unreadable) => true,
                (_, FailureKind::Refusal) => false,
                _ => !failure.is_permanent(),
            });
        Answer { is_missing, ..request.answer(row.map_err(|failure| failure.error)) }
    }

    /// The fields that the condition adds, or nothing if it does not hold.
    async fn first_row(&self, request: &ConditionRequest) -> Result<Option<Fields>> {
        let firing = FiringRecord {
            event: request.event.clone(),
            iri: request.iri.clone(),
            declared: request.declared.clone(),
            occasion: Occasion::Fired,
            part: None,
        };
        let timeout = duration_or(request.timeout, self.limits.trigger_timeout);
        let templates = TemplateContext::new(&self.directory, &firing);
        match &request.subject {
            Subject::Query(query, None) => {
                Ok(self.select(query, &firing, timeout, Some(1)).await?.pop())
            }
            Subject::Query(query, Some(endpoint)) => {
                let message = templates.message(&self.io, &firing.event.rule, endpoint, timeout)?;
                let reply = self.io.send(remote_sparql::query(message, query, &firing)?).await?;
                let rows = remote_sparql::first_row(reply).map(Vec::from_iter);
                let row = answers::hide_secrets(&self.io, rows)?.pop();
                Ok(row.map(|row| new_bindings(row, &firing)))
            }
            Subject::Call(action) => {
                let attempt = Attempt {
                    io: &self.io,
                    action,
                    firings: vec![&firing],
                    // Each request has a number of its own, which no firing has.
                    request_id: templates.id(),
                    templates,
                    ordering_key: 0,
                    timeout: duration_or(request.timeout.or(action.timeout), timeout),
                    limits: &self.limits,
                };
                let _permit = self.admit(action, Duration::MAX).await;
                let Receipt { answers, is_negative, .. } = kinds::call(&attempt).await?;
                Ok((!is_negative).then(|| answers.into_iter().next().unwrap_or_default()))
            }
        }
    }
}
