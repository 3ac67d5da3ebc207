//! What the engine's conditions ask of the world, and the answers that they get.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Fields, Key, Millis, Name};

use super::Engine;
use super::conditions::{Candidate, PendingCondition};
use super::context::make_room;
use super::reload::has_same_pattern;
use super::versions::Retired;
use crate::event::Event;
use crate::limits::OPEN_REQUESTS;
use crate::rules::{Action, Condition, ConditionSource, Rule, RuleSet, Sparql, Target};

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
    /// Whether the error is no answer at all, as opposed to a service's refusal.
    #[serde(default)]
    pub is_missing: bool,
}

/// The condition that a candidate waits for, as it is asked now.
pub struct Question<'r> {
    /// An edit may have given the same query another endpoint, timeout or `ev:onError`, which count at once.
    pub condition: &'r Condition,
    /// The rules that have the condition.
    rules: &'r RuleSet,
    /// Whether the current version has other conditions in its place, by which the candidate could be judged.
    pub is_withdrawn: bool,
}

impl<'r> Question<'r> {
    pub fn of(
        candidate: &Candidate,
        rules: &'r RuleSet,
        position: usize,
        retired: &'r [Retired],
    ) -> Option<Self> {
        let current = &rules.rules[position];
        let Some(old) = retired.iter().find(|old| old.span.version == candidate.version) else {
            return Some(Self {
                condition: candidate.next_condition(current)?,
                rules,
                is_withdrawn: false,
            });
        };
        let own = candidate.next_condition(old.rule())?;
        let mut conditions = current.completions().flat_map(|completion| &completion.conditions);
        Some(match conditions.find(|condition| condition.asks_the_same(own)) {
            Some(condition) => Self { condition, rules, is_withdrawn: false },
            None => {
                let fits = candidate.stage.is_none() || has_same_pattern(old.rule(), current);
                Self {
                    condition: own,
                    rules: &old.rules,
                    is_withdrawn: fits && old.rule().key == current.key,
                }
            }
        })
    }
}

impl ConditionRequest {
    fn new(
        pending: &PendingCondition,
        question: Question<'_>,
        rule: &Rule,
        key: &Key,
    ) -> Option<Self> {
        let Question { condition, rules, .. } = question;
        let query = condition.query.as_ref()?;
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
            is_missing: false,
        }
    }
}

impl Engine {
    /// The request to make in place of one whose answer is missing. Gives nothing if [`Engine::answer`] can take
    /// that outcome, since the rule says what then holds, or nobody waits for the answer any more.
    pub fn request_again(&mut self, answer: &Answer) -> Option<ConditionRequest> {
        let position = self.rules.position(&answer.rule).filter(|_| answer.is_missing)?;
        let (conditions, pages) = self.states[position].conditions.open(&self.pager);
        let pending = conditions
            .get(&answer.key, pages)
            .filter(|pending| pending.request == answer.request)?;
        let question =
            Question::of(&pending.candidate, &self.rules, position, &self.retired[position])
                .filter(|question| {
                    question.condition.on_error.is_none() && !question.is_withdrawn
                })?;
        ConditionRequest::new(pending, question, &self.rules.rules[position], &answer.key)
    }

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
                requests.extend(pending.and_then(|pending| {
                    let retired = &self.retired[position];
                    let question =
                        Question::of(&pending.candidate, &self.rules, position, retired)?;
                    ConditionRequest::new(pending, question, rule, &key)
                }));
            }
            true
        });
        make_room(&self.pager, &mut self.states, &mut self.shared);
        requests.sort_by_key(|request| request.event.number);
        requests
    }
}
