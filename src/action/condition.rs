//! Answers the engine's questions, with one attempt each.

use triplewire_engine::engine::{Answer, ConditionRequest, Occasion, Subject};
use triplewire_sparql::term::Fields;

use super::isolate::isolate;
use super::wording::TemplateContext;
use super::{ConditionIo, Result, Runner, news, own_or, remote};
use crate::outbox::FiringRecord;

impl<R: ConditionIo> Runner<R> {
    pub async fn answer(&self, question: &ConditionRequest) -> Answer {
        question
            .answer(isolate(self.first_row(question)).await.map_err(|rejection| rejection.error))
    }

    async fn first_row(&self, question: &ConditionRequest) -> Result<Option<Fields>> {
        let ConditionRequest { event, iri, declared, subject, timeout, .. } = question;
        let (event, iri, declared) = (event.clone(), iri.clone(), declared.clone());
        let notice = FiringRecord { event, iri, declared, occasion: Occasion::Fired, part: None };
        let time = |own| own_or(timeout.or(own), self.limits.trigger_timeout);
        match subject {
            Subject::Query(query, None) => {
                Ok(self.select(query, &notice, time(None), Some(1)).await?.pop())
            }
            Subject::Query(query, Some(endpoint)) => {
                let wording = TemplateContext::new(&self.directory, &notice);
                let message = self.message(&notice.event.rule, endpoint, &wording, time(None))?;
                let reply = self.reach.send(remote::query(message, query, &notice)?).await?;
                Ok(self
                    .screen(remote::first_row(reply).map(Vec::from_iter))?
                    .pop()
                    .map(|row| news(row, &notice)))
            }
            Subject::Call(action) => {
                // Each question has a number of its own, which no firing has.
                let id = notice.id(&self.directory);
                let (answers, _) = self.call(action, id, &[&notice], time(action.timeout)).await?;
                Ok(Some(answers.into_iter().next().unwrap_or_default()))
            }
        }
    }
}
