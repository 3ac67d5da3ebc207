//! What the engine asks of the world, and what it is told.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Fields, Key, Millis, Miss, Name};

use super::memory::Hold;
use crate::event::Event;
use crate::rules::{Action, ConditionSource, Rule, RuleSet, Sparql, Target};

pub struct ConditionRequest {
    /// What would fire. Its number is the question's.
    pub event: Event,
    pub key: Key,
    /// The IRI of the rule.
    pub iri: Name,
    pub declared: Arc<[Name]>,
    pub subject: Subject,
    pub timeout: Option<Millis>,
}

pub enum Subject {
    Query(Sparql, Option<Target>),
    Call(Arc<Action>),
}

#[derive(Serialize, Deserialize)]
pub struct Answer {
    pub rule: Name,
    pub key: Key,
    pub question: u64,
    /// The fields to add if the condition holds, or why nobody can tell.
    pub result: Result<Option<Fields>, String>,
}

impl ConditionRequest {
    pub fn answer(&self, result: Result<Option<Fields>, String>) -> Answer {
        Answer {
            rule: self.event.rule.clone(),
            key: self.key.clone(),
            question: self.event.number,
            result,
        }
    }
}

impl Hold {
    pub fn question(&self, rules: &RuleSet, rule: &Rule, key: &Key) -> Option<ConditionRequest> {
        let inquiry =
            self.candidate.finish(rule).conditions[self.candidate.passed].inquiry.as_ref()?;
        let subject = match &inquiry.source {
            ConditionSource::Query(query, endpoint) => {
                Subject::Query(query.clone(), endpoint.clone())
            }
            ConditionSource::Call(action) => Subject::Call(rules.actions.get(action)?.clone()),
        };
        let mut event = Event { number: self.question, ..self.candidate.event.clone() };
        event.trace.observer = None;
        let (key, iri, declared) = (key.clone(), rule.iri.clone(), inquiry.declared.clone());
        Some(ConditionRequest { event, key, iri, declared, subject, timeout: inquiry.timeout })
    }

    /// What an answer means for the condition that waits.
    pub fn verdict(
        &self,
        rule: &Rule,
        result: Result<Option<Fields>, String>,
    ) -> Result<Fields, Miss> {
        match result {
            Ok(row) => row.ok_or(Miss::ConditionFalse),
            Err(_) if self.candidate.finish(rule).conditions[self.candidate.passed].on_error => {
                Ok(Fields::default())
            }
            Err(_) => Err(Miss::ConditionFailed),
        }
    }
}
