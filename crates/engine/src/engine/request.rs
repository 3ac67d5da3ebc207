//! What the engine's conditions ask of the world, and the answers that they get.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Fields, Key, Millis, Name};

use super::Engine;
use super::conditions::PendingCondition;
use super::context::make_room;
use crate::event::Event;
use crate::limits::OPEN_REQUESTS;
use crate::rules::{Action, ConditionSource, Rule, RuleSet, Sparql, Target};

/// A condition that the engine cannot check itself. Its key waits until [`Engine::answer`] is called.
pub struct ConditionRequest {
    /// The event that would fire. Its number is that of the request.
    pub event: Event,
    pub key: Key,
    /// The IRI of the rule.
    pub iri: Name,
    /// The fields that the event could have had.
    pub declared: Arc<[Name]>,
    pub subject: Subject,
    pub timeout: Option<Millis>,
}

pub enum Subject {
    Query(Sparql, Option<Target>),
    Call(Arc<Action>),
}

/// It is stored in the log.
#[derive(Clone, Serialize, Deserialize)]
pub struct Answer {
    pub rule: Name,
    pub key: Key,
    #[serde(rename = "question")]
    pub request: u64,
    /// The fields to add if the condition holds, or why nobody can tell.
    pub result: Result<Option<Fields>, String>,
}

impl ConditionRequest {
    fn new(pending: &PendingCondition, rules: &RuleSet, rule: &Rule, key: &Key) -> Option<Self> {
        let query = pending.candidate.next_condition(rule)?.query.as_ref()?;
        let subject = match &query.source {
            ConditionSource::Query(query, endpoint) => {
                Subject::Query(query.clone(), endpoint.clone())
            }
            ConditionSource::Call(action) => Subject::Call(rules.actions.get(action)?.clone()),
        };
        let mut event = Event { number: pending.request, ..pending.candidate.event.clone() };
        event.trace.observer = None;
        Some(Self {
            event,
            key: key.clone(),
            iri: rule.iri.clone(),
            declared: query.declared.clone(),
            subject,
            timeout: query.timeout,
        })
    }

    pub fn answer(&self, result: Result<Option<Fields>, String>) -> Answer {
        Answer {
            rule: self.event.rule.clone(),
            key: self.key.clone(),
            request: self.event.number,
            result,
        }
    }
}

impl Engine {
    /// The requests that it has not handed out since it was opened, oldest first. A rule has up to
    /// [`OPEN_REQUESTS`] without an answer, so call it again after answering.
    pub fn take_requests(&mut self) -> Vec<ConditionRequest> {
        let mut requests = Vec::new();
        self.shared.requesting.retain(|&position| {
            let rule = &self.rules.rules[position];
            let (conditions, pages) = self.states[position].conditions.open(&self.pager);
            while conditions.open_requests < OPEN_REQUESTS {
                let Some((number, key)) =
                    conditions.request_after(conditions.last_handed_out, pages)
                else {
                    return false;
                };
                conditions.last_handed_out = number;
                conditions.open_requests += 1;
                let pending = conditions.get(&key, pages);
                requests.extend(
                    pending.and_then(|pending| {
                        ConditionRequest::new(pending, &self.rules, rule, &key)
                    }),
                );
            }
            true
        });
        make_room(&self.pager, &mut self.states, &mut self.shared);
        requests.sort_by_key(|request| request.event.number);
        requests
    }
}
