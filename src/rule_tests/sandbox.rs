//! A store and an outbox in memory, and a virtual clock, driven as the server drives them.

use std::cell::RefCell;
use std::sync::Arc;

use triplewire_engine::event::Event;
use triplewire_engine::rules::{Action, External, RuleSet};
use triplewire_sparql::Spelling;
use triplewire_sparql::guard::{Cancel, Deadline};
use triplewire_sparql::limits::{LimitExceeded, LimitKind, memory};
use triplewire_sparql::term::{Fields, Time, json};
use url::Url;

use super::error::{Result, TestError};
use super::file::{Row, Test};
use super::mocks::{MockServers, store_of};
use super::notation::Notation;
use crate::action::{
    ActionIo, CallLimits, ConditionIo, DatasetQuery, DatasetUpdate, DeliveryError, KINDS, Message,
    Reply, Runner,
};
use crate::config::Limits;
use crate::disk;
use crate::input::{self, Format, Posted, read_json};
use crate::log::{EventBatch, Record};
use crate::outbox::Outbox;
use crate::pipeline::{Origin, StateMachine, WriteRequest, Writer, compare_view};
use crate::store::{Change, Operation, Request, States, Store, UpdateError};
use crate::trigger::{RowChange, table_rules};

/// 2026-01-01T00:00:00Z
pub const START: Time = Time(1_767_225_600_000);

pub struct Sandbox<'t> {
    store: Store,
    writer: Writer,
    /// When a trial must stop, by the real clock. A test has no such limit.
    end: Option<Deadline>,
    call_limits: CallLimits,
    pub mocks: MockServers<'t>,
    pub machine: RefCell<StateMachine>,
    pub outbox: RefCell<Outbox>,
}

impl<'t> Sandbox<'t> {
    pub fn start(
        rules: Arc<RuleSet>,
        test: &'t Test,
        limits: Limits,
        end: Option<Deadline>,
        cancel: Cancel,
    ) -> Result<Runner<Self>> {
        let limits = Limits { keep_firings: u64::MAX, keep_changes: 0, keep_attempts: 0, ..limits };
        let mut writer =
            Writer::new(rules.clone(), triplewire_sparql::EVALUATOR.clone(), limits.clone());
        writer.cancel = cancel;
        let sandbox = Self {
            end,
            store: store_of(test.data.as_deref().unwrap_or_default(), &rules.prefixes)?,
            writer,
            call_limits: CallLimits::in_virtual_time(),
            mocks: MockServers::new(test, &rules.prefixes)?,
            machine: RefCell::default(),
            outbox: Outbox::open(
                disk::database_in_memory()?.into(),
                "test".into(),
                KINDS,
                limits.clone(),
            )?
            .into(),
        };
        sandbox.fill_views(&rules)?;
        sandbox.apply(Record::Rules(START, rules))?;
        Ok(Runner { io: sandbox, directory: "test".into(), limits })
    }

    /// Like the test's data, this fires nothing.
    fn fill_views(&self, rules: &RuleSet) -> Result<(), UpdateError> {
        for (_, view) in rules.active_views() {
            let snapshot = self.store.snapshot()?;
            let states = States::unchanged(snapshot.tables(), snapshot.summaries());
            let Change { removed, added, .. } =
                compare_view(view, states, self.end.clone().unwrap_or_else(Deadline::never))?;
            self.store.execute(
                vec![Operation::Delete(removed), Operation::Insert(added)],
                &self.writer.limits,
            )?;
        }
        Ok(())
    }

    pub fn check_limits(&self) -> Result<(), LimitExceeded> {
        let Some(end) = &self.end else { return Ok(()) };
        if end.left().is_zero() || self.writer.cancel.is_cancelled() {
            let what =
                format!("the trial was stopped after {:?}; take a shorter wait", end.allowed);
            return Err(LimitExceeded::new(LimitKind::Busy, "trigger-timeout", what));
        }
        memory::has_room()
    }

    pub fn apply(&self, record: Record) -> disk::Result<()> {
        self.outbox.borrow_mut().write(|transaction| {
            self.machine.borrow_mut().apply(record, Some(transaction)).map(drop)
        })
    }

    fn write(&self, write: WriteRequest) -> Result<(), UpdateError> {
        let now = self.now();
        let (_, commit) = self.store.write(|batch| {
            self.writer.write(batch, write, now, &mut self.machine.borrow_mut().statistics)
        })?;
        if let Some(commit) = commit {
            self.apply(Record::Write(commit))?;
        }
        Ok(())
    }

    pub fn client_update(&self, text: &str, origin: &str, user: &str) -> Result<()> {
        let rules = self.rules();
        let parser = rules
            .prefixes
            .iter()
            .fold(triplewire_sparql::parser(), |parser, (name, iri)| parser.with_prefix(name, iri));
        let request =
            Request::parse(&parser, text, Spelling::Normal, None, origin.into(), &no_host)?;
        Ok(self.write(WriteRequest { request, by: Origin::Client, user: user.into() })?)
    }

    pub fn post(&self, name: &str, fields: Option<&toml::Value>) -> Result<()> {
        let rules = self.rules();
        let rule = rules.external(name)?;
        let is_iri = |field: &str| {
            let datatype = rule.fields.get(field).and_then(|field| field.datatype.as_ref());
            datatype.is_some_and(|datatype| *datatype == json::IRI)
        };
        let json_fields = fields.map_or_else(
            || serde_json::json!({}),
            |fields| Notation(&rules.prefixes).to_json(fields, &is_iri),
        );
        let events = read_json(&json_fields, rule)?
            .into_iter()
            .map(|fields| Event::new(name.into(), self.now(), fields));
        self.submit_events(events.collect())
    }

    /// Posts a body, which is JSON unless it has a content type.
    pub fn post_body(&self, name: &str, body: &str, content_type: Option<&str>) -> Result<()> {
        let format = content_type.map_or(Some(Format::Json), Format::of);
        let format =
            format.ok_or(TestError::Malformed("type must be a Content-Type of posted events"))?;
        let groups = format.read(body, self.rules().external(name)?)?;
        self.submit_events(self.events_of(name, groups).collect())
    }

    /// Gives a message to each rule whose `ev:topic` matches. One that cannot read it counts as a refusal.
    pub fn publish(&self, message: &input::Message) -> Result<()> {
        let rules = self.rules();
        let mut events = Vec::new();
        for (name, external, topic) in rules.subscribers() {
            if topic.matches(&message.topic).is_some() {
                events.extend(self.events_of(name, message.read(external)?));
            }
        }
        self.submit_events(events)
    }

    fn events_of(&self, rule: &str, groups: Vec<Posted>) -> impl Iterator<Item = Event> {
        let fields = groups.into_iter().flat_map(|group| group.events);
        fields.map(move |fields| Event::new(rule.into(), self.now(), fields))
    }

    pub fn change_row(&self, Row { table, database, old, new }: &Row) -> Result<()> {
        let rules = self.rules();
        let watchers = Vec::from_iter(table_rules(&rules).filter(|(_, watched)| {
            watched.name == **table
                && database.as_deref().is_none_or(|name| watched.database == name)
        }));
        if watchers.is_empty() {
            return Err(TestError::UnwatchedTable(table.clone()));
        }
        if old.is_none() && new.is_none() {
            return Err(TestError::Malformed("a row has old, new or both"));
        }
        let read = |row: &toml::Value| {
            let columns = Notation(&rules.prefixes).to_json(row, &|_| false);
            read_json(&columns, &External::default()).map(|mut rows| rows.pop().unwrap_or_default())
        };
        let old = old.as_ref().map(read).transpose()?;
        let new = new.as_ref().map(read).transpose()?;
        let change = RowChange { old, new, taken: Vec::new() };
        let now = self.now();
        let events = change.events(&watchers, now, &mut self.machine.borrow_mut().statistics);
        self.submit_events(events)
    }

    fn submit_events(&self, events: Vec<Event>) -> Result<()> {
        let batch = EventBatch { events, ..EventBatch::default() };
        Ok(self.apply(Record::Events(self.now(), batch))?)
    }
}

fn no_host<A, B, T>(_: &A, _: &B) -> Result<T, String> {
    Err("a test reaches no host".into())
}

impl ConditionIo for Sandbox<'_> {
    fn now(&self) -> Time {
        self.machine.borrow().engine.now()
    }

    fn secret(&self, _: &str, url: Option<&Url>, _: bool) -> Result<String, String> {
        Ok(if url.is_some() { "whsec_dGVzdA==" } else { "https://secret.invalid/" }.into())
    }

    fn hide(&self, text: String) -> String {
        text
    }

    async fn rows(&self, select: DatasetQuery) -> Result<Vec<Fields>, DeliveryError> {
        select.rows_in(&self.store, self.now(), &self.writer.cancel)
    }

    async fn send(&self, message: Message) -> Result<Reply, DeliveryError> {
        self.mocks.reply(&message)
    }

    fn call_limits(&self) -> Option<&CallLimits> {
        Some(&self.call_limits)
    }
}

impl ActionIo for Sandbox<'_> {
    fn rules(&self) -> Arc<RuleSet> {
        self.machine.borrow().engine.rules().clone()
    }

    async fn update(&self, update: DatasetUpdate) -> Result<(), DeliveryError> {
        let request =
            update.request(Spelling::Normal, &no_host).map_err(DeliveryError::permanent)?;
        let DatasetUpdate { delivery, chain, .. } = update;
        let evaluator = self.writer.evaluator.clone().into();
        self.write(WriteRequest::new(request, Origin::Action { delivery, chain, evaluator }))
            .map_err(DeliveryError::permanent)
    }

    async fn signal(&self, event: Event, delivery: u64) -> Result<(), DeliveryError> {
        self.apply(Record::Events(self.now(), EventBatch::signal(event, delivery)))
            .map_err(DeliveryError::permanent)
    }

    fn pretend_to_send(&self, action: &Action) -> Result<(), DeliveryError> {
        self.mocks.accept(&action.name)
    }
}
