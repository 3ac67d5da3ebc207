//! A store in memory and an engine on a virtual clock, driven as the server drives them.

use std::error::Error;
use std::sync::Arc;

use oxrdfio::{RdfFormat, RdfParser};

use super::file::Step;
use super::terms::Prefixes;
use crate::commit::{Commit, Writer};
use crate::engine::{Engine, Firing, Sink};
use crate::event::{Event, Fields, Miss, Misses, Name, Time, json, parse_duration};
use crate::limits::Limits;
use crate::rules::{Kind, RuleSet, declarations};
use crate::sparql::{self, Spelling};
use crate::store::document::{self, Destination};
use crate::store::{Operation, Refusal, Request, Store};
use crate::trigger::{EventError, Triggers, external_events};

/// 2026-01-01T00:00:00Z
const START: Time = Time(1_767_225_600_000);

/// What happened during one step.
#[derive(Default)]
pub struct Observed {
    pub fired: Vec<Event>,
    /// Each run, with its action's id.
    pub calls: Vec<(Name, Event)>,
    pub misses: Vec<(Name, Miss, Fields)>,
    /// Why the update or the event was refused, if it was.
    pub refusal: Option<String>,
}

impl Sink for Observed {
    fn fired(&mut self, firing: Firing<'_>) {
        self.fired.extend(firing.stage.is_none().then(|| firing.event.clone()));
        self.calls
            .extend(firing.actions.iter().map(|action| (action.clone(), firing.event.clone())));
    }
}

impl Misses for Observed {
    fn missed(&mut self, rule: &Name, why: Miss, fields: &Fields) {
        self.misses.push((rule.clone(), why, fields.clone()));
    }
}

pub struct World {
    store: Store,
    writer: Writer,
    pub engine: Engine,
}

impl World {
    pub fn new(rules: Arc<RuleSet>, data: &str) -> Result<Self, Box<dyn Error>> {
        let triggers = Triggers::new(Arc::default()).into();
        let writer =
            Writer { triggers, evaluator: sparql::EVALUATOR.clone(), limits: Limits::default() };
        let mut world = Self { store: Store::open(None)?, writer, engine: Engine::default() };
        world.engine.advance(START, &mut Observed::default());

        let prefixes = declarations(&rules.prefixes);
        let parser = RdfParser::from_format(RdfFormat::TriG).with_base_iri(sparql::BASE)?;
        let quads = document::parse(
            parser,
            (prefixes + data).as_bytes(),
            Destination::Dataset,
            Spelling::Normal,
        );
        let operations = vec![Operation::Insert(
            quads.map_err(|error| format!("data is not valid TriG: {error}"))?,
        )];
        world.write(Request { operations, origin: "".into() }, &mut Observed::default())?;

        world.writer.triggers = Triggers::new(rules.clone()).into();
        world.engine.replace_rules(rules);
        Ok(world)
    }

    /// An error is a fault of the test, or of a trigger's query.
    pub fn step(&mut self, step: &Step) -> Result<Observed, Box<dyn Error>> {
        let mut observed = Observed::default();
        if let Some(wait) = &step.wait {
            let wait =
                parse_duration(&wait.as_str().map_or_else(|| wait.to_string(), str::to_owned))?;
            self.engine.advance(self.engine.now() + wait, &mut observed);
        }
        let events = match step {
            Step { update: Some(update), event: None, fields: None, .. } => {
                self.update(update, step.origin.as_deref().unwrap_or_default(), &mut observed)?
            }
            Step { event: Some(rule), update: None, origin: None, .. } => {
                self.post(rule, step.fields.as_ref())?
            }
            Step { update: None, origin: None, fields: None, refused: false, .. } => Ok(Vec::new()),
            _ => {
                return Err(
                    "a step has update (with origin), or event (with fields), or only a wait"
                        .into(),
                );
            }
        };
        match events {
            Ok(events) => {
                events.into_iter().for_each(|event| self.engine.fire(event, &mut observed))
            }
            Err(refusal) => observed.refusal = Some(refusal),
        }
        Ok(observed)
    }

    fn update(
        &self,
        text: &str,
        origin: &str,
        observed: &mut Observed,
    ) -> Result<Result<Vec<Event>, String>, Box<dyn Error>> {
        let mut prefixes = self.engine.rules().prefixes.iter();
        let parser = prefixes
            .try_fold(sparql::parser(), |parser, (name, iri)| parser.with_prefix(name, iri))?;
        let request =
            Request::parse(&parser, text, Spelling::Normal, None, origin.into(), &|_, _| {
                Err("a test reaches no host".into())
            });
        match request.and_then(|request| self.write(request, observed)) {
            Ok(commit) => {
                let detected = commit.map(|commit| commit.detected).unwrap_or_default();
                match detected.undecided.first() {
                    Some((event, cause)) => {
                        Err(format!("a query of rule {} failed: {cause}", event.rule).into())
                    }
                    None => Ok(Ok(detected.events)),
                }
            }
            Err(refusal) => Ok(Err(refusal.to_string())),
        }
    }

    fn write(&self, request: Request, observed: &mut Observed) -> Result<Option<Commit>, Refusal> {
        self.store.write(|batch| self.writer.write(batch, request, self.engine.now(), observed))
    }

    fn post(
        &self,
        rule: &str,
        fields: Option<&toml::Value>,
    ) -> Result<Result<Vec<Event>, String>, Box<dyn Error>> {
        let rules = self.engine.rules();
        let is_iri = |field: &str| match rules.get(rule).map(|rule| &rule.kind) {
            Some(Kind::External(external)) => {
                matches!(external.fields.get(field), Some(Some(datatype)) if *datatype == json::IRI)
            }
            _ => false,
        };
        let posted = fields.map_or_else(
            || serde_json::json!({}),
            |fields| Prefixes(&rules.prefixes).posted(fields, &is_iri),
        );
        Ok(external_events(rules, rule, &posted, self.engine.now())
            .map_err(|error: EventError| error.to_string()))
    }
}
