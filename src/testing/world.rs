//! A store and an outbox in memory, and a virtual clock, driven as the server drives them.

use std::cell::RefCell;
use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use spargebra::Query;
use url::Url;

use super::file::{Step, Test};
use super::outside::{Outside, store_of};
use super::terms::Prefixes;
use crate::action::{Letter, Message, Reach, Rejection, Reply, Runner, Update};
use crate::commit::{Arrival, By, Core, Record, Work, Writer};
use crate::disk;
use crate::engine::Subject;
use crate::event::{Event, Fields, Name, Time, json, parse_duration};
use crate::limits::Limits;
use crate::outbox::{Fate, Notice, Outbox};
use crate::rules::{Action, RuleSet};
use crate::sparql::guard::Deadline;
use crate::sparql::{self, Spelling};
use crate::store::{self, Refusal, Request, Store};
use crate::trigger::{Triggers, external};

/// 2026-01-01T00:00:00Z
pub const START: Time = Time(1_767_225_600_000);

type Fallible<T> = Result<T, Box<dyn Error>>;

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

pub struct World<'t> {
    store: Store,
    writer: Writer,
    outside: Outside<'t>,
    pub core: RefCell<Core>,
    outbox: RefCell<Outbox>,
}

impl<'t> World<'t> {
    pub fn start(rules: Arc<RuleSet>, test: &'t Test) -> Fallible<Runner<Self>> {
        let limits = Limits { keep_firings: u64::MAX, keep_changes: 0, ..Limits::default() };
        let world = Self {
            store: store_of(test.data.as_deref().unwrap_or_default(), &rules.prefixes)?,
            writer: Writer {
                triggers: Triggers::new(rules.clone()).into(),
                evaluator: sparql::EVALUATOR.clone(),
                limits: limits.clone(),
            },
            outside: Outside::new(test, &rules.prefixes)?,
            core: RefCell::default(),
            outbox: Outbox::open(disk::database(None)?.into(), "test".into(), limits.clone())?
                .into(),
        };
        world.apply(Record::Rules(START, rules))?;
        Ok(Runner { reach: world, directory: "test".into(), limits })
    }

    fn apply(&self, record: Record) -> disk::Result<()> {
        self.outbox
            .borrow_mut()
            .write(|ledger| self.core.borrow_mut().apply(record, Some(ledger)).map(drop))
    }

    fn write(&self, request: Request, by: By) -> Result<(), Refusal> {
        let (work, now) = (Work { request, by }, self.now());
        let (_, commit) = self.store.write(|batch| {
            self.writer.write(batch, work, now, &mut self.core.borrow_mut().tally)
        })?;
        Ok(commit.map_or(Ok(()), |commit| self.apply(Record::Write(commit)))?)
    }

    fn client_update(&self, text: &str, origin: &str) -> Fallible<Result<(), String>> {
        let rules = self.rules();
        let parser = rules
            .prefixes
            .iter()
            .try_fold(sparql::parser(), |parser, (name, iri)| parser.with_prefix(name, iri))?;
        let request =
            Request::parse(&parser, text, Spelling::Normal, None, origin.into(), &no_host);
        Ok(request
            .and_then(|request| self.write(request, By::Client))
            .map_err(|refusal| refusal.to_string()))
    }

    fn post(&self, name: &str, fields: Option<&toml::Value>) -> Result<(), String> {
        let rules = self.rules();
        let rule = external(&rules, name).map_err(|error| error.to_string())?;
        let is_iri = |field: &str| matches!(rule.fields.get(field), Some(Some(datatype)) if *datatype == json::IRI);
        let posted = fields.map_or_else(
            || serde_json::json!({}),
            |fields| Prefixes(&rules.prefixes).posted(fields, &is_iri),
        );
        let events = rule
            .read_all(&posted)?
            .into_iter()
            .map(|fields| Event::new(name.into(), self.now(), fields));
        let arrival = Arrival { events: events.collect(), ..Arrival::default() };
        self.apply(Record::Events(self.now(), arrival)).map_err(|error| error.to_string())
    }
}

fn no_host<A, B, T>(_: &A, _: &B) -> Result<T, String> {
    Err("a test reaches no host".into())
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
        });
        self.pass_time(world.now() + wait.transpose()?.unwrap_or(0), &mut observed)?;
        let accepted = match step {
            Step { update: Some(update), event: None, fields: None, .. } => {
                world.client_update(update, step.origin.as_deref().unwrap_or_default())?
            }
            Step { event: Some(rule), update: None, origin: None, .. } => {
                world.post(rule, step.fields.as_ref())
            }
            Step { update: None, origin: None, fields: None, refused: false, .. } => Ok(()),
            _ => {
                return Err(
                    "a step has update (with origin), or event (with fields), or only a wait"
                        .into(),
                );
            }
        };
        observed.refusal = accepted.err();
        self.pass_time(world.now(), &mut observed)?;
        let dead = history.deliveries(true, before.last_delivery, usize::MAX)?.items;
        if let Some((notice, Some(failure))) =
            dead.into_iter().find(|it| it.action.is_none()).map(|it| (it.notice, it.failure))
        {
            return Err(
                format!("a query of rule {} failed: {}", notice.event.rule, failure.error).into()
            );
        }
        let mut next = Some(before.last_firing);
        while let Some(after) = next {
            let page = history.firings(None, after, usize::MAX)?;
            observed.fired.extend(page.items.into_iter().map(|notice| notice.event));
            next = page.next;
        }
        Ok(observed)
    }

    /// Conditions and actions take no time, so all that is due is done before the clock moves on.
    fn pass_time(&self, end: Time, observed: &mut Observed) -> Fallible<()> {
        let world = &self.reach;
        loop {
            while self.answer_all(observed)? || self.run_all(observed)? {}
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
        let questions = std::mem::take(&mut self.reach.core.borrow_mut().questions);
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
                if let Fate::Failed(failure) = fate {
                    observed.failures.push(format!("{name}: {}", failure.error));
                }
                if matches!(fate, Fate::Done(_))
                    || (matches!(fate, Fate::Failed(_)) && world.outside.refuses(name))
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

impl Reach for World<'_> {
    fn now(&self) -> Time {
        self.core.borrow().engine.now()
    }

    fn rules(&self) -> Arc<RuleSet> {
        self.core.borrow().engine.rules().clone()
    }

    fn secret(&self, _: &str, _: &Url, _: bool) -> Result<String, String> {
        Ok("whsec_dGVzdA==".into())
    }

    async fn rows(
        &self,
        query: Query,
        _: bool,
        timeout: Duration,
    ) -> Result<Vec<Fields>, Rejection> {
        let (snapshot, most) =
            (self.store.snapshot().map_err(Rejection::last)?, self.writer.limits.max_trigger_rows);
        store::rows(snapshot.tables(), &sparql::EVALUATOR, query, Deadline::after(timeout), most)
            .map_err(Rejection::last)
    }

    async fn update(&self, update: Update) -> Result<(), Rejection> {
        let request = update.request(Spelling::Normal, &no_host).map_err(Rejection::last)?;
        let (Update { delivery, chain, .. }, evaluator) =
            (update, self.writer.evaluator.clone().into());
        self.write(request, By::Action { delivery, chain, evaluator }).map_err(Rejection::last)
    }

    async fn signal(&self, signal: Arrival) -> Result<(), Rejection> {
        self.apply(Record::Events(self.now(), signal)).map_err(Rejection::last)
    }

    async fn send(&self, message: Message) -> Result<Reply, Rejection> {
        self.outside.reply(&message)
    }

    async fn mail(&self, letter: Letter) -> Result<(), Rejection> {
        self.outside.accept(&letter.sender)
    }

    fn log(&self, _: &Action, _: &Notice, _: &str) {}
}
