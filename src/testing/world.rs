//! A store and an outbox in memory, and a virtual clock, driven as the server drives them.

use std::cell::RefCell;
use std::error::Error;
use std::sync::Arc;

use triplewire_engine::event::Event;
use triplewire_engine::rules::{Action, External, RuleSet};
use triplewire_sparql::Spelling;
use triplewire_sparql::guard::{Cancel, Deadline};
use triplewire_sparql::limits::{LimitExceeded, memory};
use triplewire_sparql::term::{Fields, Time, json};
use url::Url;

use super::file::{Row, Test};
use super::outside::{Outside, store_of};
use super::terms::Prefixes;
use crate::action::{
    ActionIo, ConditionIo, DeliveryError, KINDS, Message, Reply, Runner, Select, Update,
};
use crate::config::Limits;
use crate::disk;
use crate::intake::external;
use crate::outbox::Outbox;
use crate::pipeline::{EventBatch, Origin, Record, StateMachine, WriteRequest, Writer};
use crate::store::{Request, Store, UpdateError};
use crate::trigger::{RowChange, table_rules};

/// 2026-01-01T00:00:00Z
pub const START: Time = Time(1_767_225_600_000);

pub type Fallible<T> = Result<T, Box<dyn Error>>;

pub struct World<'t> {
    store: Store,
    writer: Writer,
    /// When the real clock stops it.
    end: Option<Deadline>,
    pub outside: Outside<'t>,
    pub core: RefCell<StateMachine>,
    pub outbox: RefCell<Outbox>,
}

impl<'t> World<'t> {
    pub fn start(
        rules: Arc<RuleSet>,
        test: &'t Test,
        limits: Limits,
        end: Option<Deadline>,
        cancel: Cancel,
    ) -> Fallible<Runner<Self>> {
        let limits = Limits { keep_firings: u64::MAX, keep_changes: 0, keep_attempts: 0, ..limits };
        let mut writer =
            Writer::new(rules.clone(), triplewire_sparql::EVALUATOR.clone(), limits.clone());
        writer.cancel = cancel;
        let world = Self {
            end,
            store: store_of(test.data.as_deref().unwrap_or_default(), &rules.prefixes)?,
            writer,
            outside: Outside::new(test, &rules.prefixes)?,
            core: RefCell::default(),
            outbox: Outbox::open(
                disk::database_in_memory()?.into(),
                "test".into(),
                KINDS,
                limits.clone(),
            )?
            .into(),
        };
        world.apply(Record::Rules(START, rules))?;
        Ok(Runner { reach: world, directory: "test".into(), limits })
    }

    pub fn may_go_on(&self) -> Result<(), LimitExceeded> {
        let Some(end) = &self.end else { return Ok(()) };
        if end.left().is_zero() || self.writer.cancel.is_cancelled() {
            let what =
                format!("the trial was stopped after {:?}; take a shorter wait", end.allowed);
            return Err(LimitExceeded::new("trigger-timeout", what));
        }
        memory::has_room()
    }

    pub fn apply(&self, record: Record) -> disk::Result<()> {
        self.outbox
            .borrow_mut()
            .write(|ledger| self.core.borrow_mut().apply(record, Some(ledger)).map(drop))
    }

    fn write(&self, request: Request, by: Origin) -> Result<(), UpdateError> {
        let (work, now) = (WriteRequest { request, by }, self.now());
        let (_, commit) = self.store.write(|batch| {
            self.writer.write(batch, work, now, &mut self.core.borrow_mut().tally)
        })?;
        Ok(commit.map_or(Ok(()), |commit| self.apply(Record::Write(commit)))?)
    }

    pub fn client_update(&self, text: &str, origin: &str) -> Fallible<Result<(), String>> {
        let rules = self.rules();
        let parser = rules
            .prefixes
            .iter()
            .fold(triplewire_sparql::parser(), |parser, (name, iri)| parser.with_prefix(name, iri));
        let request =
            Request::parse(&parser, text, Spelling::Normal, None, origin.into(), &no_host);
        Ok(request
            .and_then(|request| self.write(request, Origin::Client))
            .map_err(|refusal| refusal.to_string()))
    }

    pub fn post(&self, name: &str, fields: Option<&toml::Value>) -> Result<(), String> {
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
        self.arrive(events.collect())
    }

    pub fn change_row(&self, Row { table, database, old, new }: &Row) -> Result<(), String> {
        let rules = self.rules();
        let watchers = Vec::from_iter(table_rules(&rules).filter(|(_, it)| {
            it.name == **table && database.as_deref().is_none_or(|name| it.database == name)
        }));
        if watchers.is_empty() {
            return Err(format!("no active rule watches the table {table}"));
        }
        if old.is_none() && new.is_none() {
            return Err("a row has old, new or both".into());
        }
        let [old, new] = [old, new].map(|row| {
            let posted = row.as_ref().map(|it| Prefixes(&rules.prefixes).posted(it, &|_| false));
            posted.map(|it| External { fields: Default::default() }.read(&it)).transpose()
        });
        let (change, now) = (RowChange { old: old?, new: new?, taken: Vec::new() }, self.now());
        let events = change.events(&watchers, now, &mut self.core.borrow_mut().tally);
        self.arrive(events)
    }

    fn arrive(&self, events: Vec<Event>) -> Result<(), String> {
        let arrival = EventBatch { events, ..EventBatch::default() };
        self.apply(Record::Events(self.now(), arrival)).map_err(|error| error.to_string())
    }
}

fn no_host<A, B, T>(_: &A, _: &B) -> Result<T, String> {
    Err("a test reaches no host".into())
}

impl ConditionIo for World<'_> {
    fn now(&self) -> Time {
        self.core.borrow().engine.now()
    }

    fn secret(&self, _: &str, _: &Url, _: bool) -> Result<String, String> {
        Ok("whsec_dGVzdA==".into())
    }

    fn hide(&self, text: String) -> String {
        text
    }

    async fn rows(&self, select: Select) -> Result<Vec<Fields>, DeliveryError> {
        select.rows_in(&self.store, self.now(), &self.writer.cancel)
    }

    async fn send(&self, message: Message) -> Result<Reply, DeliveryError> {
        self.outside.reply(&message)
    }
}

impl ActionIo for World<'_> {
    fn rules(&self) -> Arc<RuleSet> {
        self.core.borrow().engine.rules().clone()
    }

    async fn update(&self, update: Update) -> Result<(), DeliveryError> {
        let request = update.request(Spelling::Normal, &no_host).map_err(DeliveryError::last)?;
        let (Update { delivery, chain, .. }, evaluator) =
            (update, self.writer.evaluator.clone().into());
        self.write(request, Origin::Action { delivery, chain, evaluator })
            .map_err(DeliveryError::last)
    }

    async fn signal(&self, event: Event, delivery: u64) -> Result<(), DeliveryError> {
        self.apply(Record::Events(self.now(), EventBatch::signal(event, delivery)))
            .map_err(DeliveryError::last)
    }

    fn pretend_to_send(&self, action: &Action) -> Result<(), DeliveryError> {
        self.outside.accept(&action.name)
    }
}
