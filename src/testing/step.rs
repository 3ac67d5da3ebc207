//! Runs one step of a test, and all that follows from it.

use futures_util::FutureExt;
use triplewire_engine::engine::Subject;
use triplewire_engine::event::Event;
use triplewire_sparql::term::{Name, Time, parse_duration};

use super::file::Step;
use super::world::{Fallible, World};
use crate::action::{ConditionIo, Runner};
use crate::outbox::DeliveryResult;
use crate::pipeline::Record;

/// What happened during one step.
#[derive(Default)]
pub struct Observed {
    pub fired: Vec<Event>,
    /// Each run, with its action's name.
    pub calls: Vec<(Name, Event)>,
    /// The actions and conditions that failed, and why.
    pub failures: Vec<String>,
    /// Why the update or the event was refused, if it was.
    pub refusal: Option<String>,
}

impl Runner<World<'_>> {
    /// An error is a fault of the test, or of a trigger's query.
    pub fn step(&self, step: &Step) -> Fallible<Observed> {
        let (world, mut observed) = (&self.reach, Observed::default());
        let (history, before) =
            (world.outbox.borrow().history(), world.outbox.borrow().progress.clone());
        world.core.borrow_mut().tally = Default::default();
        let wait = step.wait.as_ref().map(|wait| {
            parse_duration(&wait.as_str().map_or_else(|| wait.to_string(), str::to_owned))
                .map_err(|error| error.to_string())
        });
        self.pass_time(world.now() + wait.transpose()?.unwrap_or(0), &mut observed)?;
        let accepted = match step {
            Step { update: Some(update), event: None, fields: None, row: None, .. } => {
                world.client_update(update, step.origin.as_deref().unwrap_or_default())?
            }
            Step { event: Some(rule), update: None, origin: None, row: None, .. } => {
                world.post(rule, step.fields.as_ref())
            }
            Step {
                update: None,
                origin: None,
                event: None,
                fields: None,
                refused: false,
                row,
                ..
            } => Ok(row.iter().try_for_each(|row| world.change_row(row))?),
            _ => {
                return Err(
                    "a step has update (with origin), event (with fields), row, or only a wait"
                        .into(),
                );
            }
        };
        observed.refusal = accepted.err();
        self.pass_time(world.now(), &mut observed)?;
        let dead = history.deliveries(true, before.offsets.last_delivery, usize::MAX)?.items;
        if let Some((notice, Some(failure))) =
            dead.into_iter().find(|it| it.action.is_none()).map(|it| (it.notice, it.failure))
        {
            return Err(
                format!("a query of rule {} failed: {}", notice.event.rule, failure.error).into()
            );
        }
        let mut next = Some(before.retention.last_firing);
        while let Some(after) = next {
            let page = history.firings(after)?;
            observed.fired.extend(page.items.into_iter().map(|notice| notice.event));
            next = page.next;
        }
        Ok(observed)
    }

    /// Conditions and actions take no time, so all that is due is done before the clock moves on.
    fn pass_time(&self, end: Time, observed: &mut Observed) -> Fallible<()> {
        let world = &self.reach;
        loop {
            world.may_go_on()?;
            if self.answer_all(observed)? || self.run_all(observed)? {
                continue;
            }
            let due = world
                .core
                .borrow()
                .engine
                .next_deadline()
                .into_iter()
                .chain(world.outbox.borrow().next_due())
                .min();
            let due = due.filter(|due| *due <= end);
            world.apply(Record::Tick(due.unwrap_or(end)))?;
            if due.is_none() {
                return Ok(());
            }
        }
    }

    /// Tells whether there was anything to do, as does the next.
    fn answer_all(&self, observed: &mut Observed) -> Fallible<bool> {
        let questions = self.reach.core.borrow_mut().engine.take_requests();
        for question in &questions {
            let answer = self.answer(question).now_or_never().ok_or("a condition had to wait")?;
            if let Subject::Call(action) = &question.subject {
                observed.calls.push((action.name.clone(), question.event.clone()));
            }
            observed.failures.extend(
                answer
                    .result
                    .as_ref()
                    .err()
                    .map(|cause| format!("a condition of {}: {cause}", answer.rule)),
            );
            self.reach.apply(Record::Answer(self.reach.now(), answer))?;
        }
        Ok(!questions.is_empty())
    }

    fn run_all(&self, observed: &mut Observed) -> Fallible<bool> {
        let (world, now) = (&self.reach, self.reach.now());
        let runs = world.outbox.borrow_mut().start(now)?;
        for run in &runs {
            let (outcome, name) =
                (self.run(run).now_or_never().ok_or("an action had to wait")?, &run.action.name);
            for ((_, fate), delivery) in outcome.fates.iter().zip(&run.deliveries) {
                if let DeliveryResult::Failed(failure) = fate {
                    observed.failures.push(format!("{name}: {}", failure.error));
                }
                if matches!(fate, DeliveryResult::Done(_))
                    || (matches!(fate, DeliveryResult::Failed(_)) && world.outside.refuses(name))
                {
                    observed
                        .calls
                        .push((name.clone(), Event { time: now, ..delivery.notice.event.clone() }));
                }
            }
            world.apply(Record::Settled(now, outcome))?;
        }
        Ok(!runs.is_empty())
    }
}
