//! Runs one step of a test, and all that follows from it.

use futures_util::FutureExt;
use triplewire_engine::engine::Subject;
use triplewire_engine::event::Event;
use triplewire_sparql::term::{Name, Time, parse_duration};

use super::error::{Result, TestError};
use super::file::Step;
use super::sandbox::Sandbox;
use crate::action::{ConditionIo, Runner};
use crate::input::Message;
use crate::log::Record;
use crate::outbox::DeliveryResult;

/// What happened during one step.
#[derive(Default)]
pub struct Observed {
    pub fired: Vec<Event>,
    /// The name of each action that ran, and the event that it ran for.
    pub calls: Vec<(Name, Event)>,
    /// The actions and conditions that failed, and why.
    pub failures: Vec<String>,
    /// Why the update or the event was refused, if it was.
    pub refusal: Option<String>,
}

impl Runner<Sandbox<'_>> {
    /// Runs a step. An error is a fault of the test, or of a trigger's query.
    pub fn step(&self, step: &Step) -> Result<Observed> {
        let sandbox = &self.io;
        let history = sandbox.outbox.borrow().history();
        let before = sandbox.outbox.borrow().progress.clone();
        let mut observed = Observed::default();
        sandbox.machine.borrow_mut().statistics = Default::default();

        let wait = step.wait.as_ref().map(|wait| {
            parse_duration(&wait.as_str().map_or_else(|| wait.to_string(), str::to_owned))
        });
        let wait = wait.transpose().map_err(|error| TestError::Value(error.to_string()))?;
        self.advance_to(sandbox.now() + wait.unwrap_or(0), &mut observed)?;
        observed.refusal = self.submit(step)?.map(|refusal| refusal.to_string());
        self.advance_to(sandbox.now(), &mut observed)?;

        let mut next = Some(before.retention.last_firing);
        while let Some(after) = next {
            let page = history.firings(after)?;
            observed.fired.extend(page.items.into_iter().map(|firing| firing.event));
            next = page.next;
        }
        Ok(observed)
    }

    /// Submits the step's update, event or row. Returns the refusal of an update or an event, which a
    /// step may expect.
    fn submit(&self, step: &Step) -> Result<Option<TestError>> {
        let sandbox = &self.io;
        let Step { update, origin, user, event, fields, body, content_type, topic, row, .. } = step;
        let is_sound = [update.is_some(), event.is_some(), topic.is_some(), row.is_some()]
            .iter()
            .filter(|has| **has)
            .count()
            <= 1
            && (update.is_some() || (origin.is_none() && user.is_none()))
            && (fields.is_none() || (event.is_some() && body.is_none()))
            && (body.is_none() || event.is_some() || topic.is_some())
            && (content_type.is_none() || body.is_some());
        let submitted = match (update, event, topic) {
            (Some(update), ..) if is_sound => {
                let [origin, user] = [origin, user].map(|name| name.as_deref().unwrap_or_default());
                sandbox.client_update(update, origin, user)
            }
            (_, Some(rule), _) if is_sound => match body {
                Some(body) => sandbox.post_body(rule, body, content_type.as_deref()),
                None => sandbox.post(rule, fields.as_ref()),
            },
            (.., Some(topic)) if is_sound => sandbox.publish(&Message {
                topic: topic.clone(),
                payload: body.clone().unwrap_or_default().into(),
                content_type: content_type.clone(),
            }),
            _ if is_sound && !step.refused.is_expected() => {
                return row.as_ref().map_or(Ok(()), |row| sandbox.change_row(row)).map(|()| None);
            }
            _ => {
                return Err(TestError::Malformed(
                    "a step has update (with origin and user), event (with fields or body), topic (with body), row, or only a wait",
                ));
            }
        };
        Ok(submitted.err())
    }

    /// Conditions and actions take no time, so all that is due is done before the clock moves on.
    fn advance_to(&self, end: Time, observed: &mut Observed) -> Result<()> {
        let sandbox = &self.io;
        loop {
            sandbox.check_limits()?;
            if self.answer_conditions(observed)? || self.run_deliveries(observed)? {
                continue;
            }
            let deadline = sandbox.machine.borrow().engine.next_deadline();
            let delivery = sandbox.outbox.borrow().next_due();
            let due = deadline.into_iter().chain(delivery).min().filter(|due| *due <= end);
            sandbox.apply(Record::Tick(due.unwrap_or(end)))?;
            if due.is_none() {
                return Ok(());
            }
        }
    }

    /// Answers the conditions that wait, and tells whether there were any.
    fn answer_conditions(&self, observed: &mut Observed) -> Result<bool> {
        let requests = self.io.machine.borrow_mut().engine.take_requests();
        for request in &requests {
            let answer =
                self.answer(request).now_or_never().ok_or(TestError::Blocked("a condition"))?;
            if let Subject::Call(action) = &request.subject {
                observed.calls.push((action.name.clone(), request.event.clone()));
            }
            if let Err(cause) = &answer.result {
                observed.failures.push(format!("a condition of {}: {cause}", answer.rule));
            }
            // A mock would fail in the same way again, so the key waits until the test ends.
            if self.io.machine.borrow_mut().engine.request_again(&answer).is_none() {
                self.io.apply(Record::Answer(self.io.now(), answer))?;
            }
        }
        Ok(!requests.is_empty())
    }

    /// Runs the deliveries that are due, and tells whether there were any.
    fn run_deliveries(&self, observed: &mut Observed) -> Result<bool> {
        let sandbox = &self.io;
        let now = sandbox.now();
        let runs = sandbox.outbox.borrow_mut().start(now)?;
        for run in &runs {
            let name = &run.action.name;
            let outcome = self.run(run).now_or_never().ok_or(TestError::Blocked("an action"))?;
            for ((_, result), delivery) in outcome.results.iter().zip(&run.deliveries) {
                if let DeliveryResult::Failed(failure) = result {
                    observed.failures.push(format!("{name}: {}", failure.error));
                }
                if matches!(result, DeliveryResult::Done(_))
                    || (matches!(result, DeliveryResult::Failed(_)) && sandbox.mocks.refuses(name))
                {
                    observed
                        .calls
                        .push((name.clone(), Event { time: now, ..delivery.firing.event.clone() }));
                }
            }
            sandbox.apply(Record::Settled(now, outcome))?;
        }
        Ok(!runs.is_empty())
    }
}
