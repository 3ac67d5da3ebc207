//! Turns the net change of a request into the events of the rules that watch the store.

mod backfill;
mod evidence;
mod index;
mod matching;
mod row;
mod standing;
mod watch;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use oxrdf::Literal;
use serde::{Deserialize, Serialize};
use spareval::QueryEvaluator;
use spargebra::Query;
use triplewire_engine::event::{Event, Listing, Trace};
use triplewire_engine::limits::CHANGE_QUADS;
use triplewire_engine::rules::{Kind, On, RuleSet};
use triplewire_sparql::guard::{Cancel, Deadline, Stopped};
use triplewire_sparql::limits::memory::Budget;
use triplewire_sparql::limits::{Cap, LimitExceeded};
use triplewire_sparql::term::{Fields, Key, Miss, Misses, Quad, Time, Value};
use triplewire_sparql::{Binding, EVALUATOR, Part};

use crate::config::{Counted, Limits, TRIGGER_QUERY_TIME};
use crate::store::{Change, Edit, Pending, QueryError, Side, UpdateError};
pub use evidence::evidence;
use index::Index;
use matching::Match;
pub use row::{OLD, RowChange, table_rules};
use standing::Rows;

/// What the triggers made of one request.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Detected {
    pub events: Vec<Event>,
    /// Matches whose query failed, with the cause. They become dead letters.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub undecided: Vec<(Event, String)>,
}

pub struct Triggers {
    pub rules: Arc<RuleSet>,
    index: Index,
    /// The position of an Appear rule that fires for its whole result.
    backfilled: Option<usize>,
}

/// One request, as its triggers see it.
pub struct Occasion<'a, 'b, E> {
    pub change: &'a Change,
    pub store: &'a mut Pending<'b, E>,
    pub trace: Trace,
    pub time: Time,
    pub limits: &'a Limits,
    pub cancel: &'a Cancel,
    pub misses: &'a mut dyn Misses,
}

impl Triggers {
    pub fn new(rules: Arc<RuleSet>) -> Self {
        Self { index: Index::new(rules.rules.iter().enumerate()), rules, backfilled: None }
    }

    /// Gives the events in the order Delete, Disappear, Update, Insert, Appear, Change.
    pub fn detect(&self, occasion: Occasion<'_, '_, impl Edit>) -> Result<Detected, UpdateError> {
        let change = occasion.change;
        let mut run = Run {
            origin: Value::new(Literal::from(
                occasion.trace.write.as_ref().map_or("", |it| &it.origin),
            )),
            triggers: self,
            occasion,
            detected: Detected::default(),
            listings: BTreeMap::new(),
            time_left: HashMap::new(),
            budget: Budget::open(),
        };
        // Everything about removed quads comes first, so the store changes sides only twice.
        for on in [On::Delete, On::Change] {
            change.removed.iter().try_for_each(|quad| run.offer(on, Side::Before, quad, None))?;
        }
        let deletes = run.detected.events.len();
        if self.index.watches(On::Update) {
            let mut lost = HashMap::new();
            for quad in &change.removed {
                lost.entry(property(quad))
                    .and_modify(|old| *old = None)
                    .or_insert(Some(&quad.object));
            }
            for quad in &change.added {
                if let Some(old) = lost.get(&property(quad)) {
                    run.offer(On::Update, Side::After, quad, *old)?;
                }
            }
        }
        for on in [On::Insert, On::Change] {
            change.added.iter().try_for_each(|quad| run.offer(on, Side::After, quad, None))?;
        }
        let searches = run.search()?.into_iter();
        let (gone, new): (Vec<_>, _) = searches.partition(|(_, it)| it.side == Side::Before);
        let later = run.detected.events.split_off(deletes);
        gone.into_iter().for_each(|(position, search)| run.conclude(position, search.rows));
        run.detected.events.extend(later);
        new.into_iter().for_each(|(position, search)| run.conclude(position, search.rows));
        if let Some(position) = self.backfilled
            && let Kind::Standing(_, standing) = &self.rules.rules[position].kind
        {
            let rows = run.result(position, standing, run.occasion.limits.quads());
            run.conclude(position, rows);
        }
        Ok(run.finish())
    }
}

fn property(quad: &Quad) -> (&Option<Value>, &Value, &Value) {
    (&quad.graph, &quad.subject, &quad.predicate)
}

struct Run<'a, 'b, 'r, E> {
    triggers: &'r Triggers,
    occasion: Occasion<'a, 'b, E>,
    origin: Value,
    detected: Detected,
    /// The quads of each Change rule and key, in pieces of at most [`CHANGE_QUADS`].
    listings: BTreeMap<usize, IndexMap<Key, Vec<Listing>>>,
    /// How long each rule's queries may still hold up this request, and all writes behind it.
    time_left: HashMap<usize, Duration>,
    budget: Budget,
}

impl<E: Edit> Run<'_, '_, '_, E> {
    fn offer(
        &mut self,
        on: On,
        side: Side,
        quad: &Quad,
        old: Option<&Value>,
    ) -> Result<(), UpdateError> {
        let (triggers, origin) = (self.triggers, self.origin.clone());
        for (position, _) in triggers.index.candidates(on, quad) {
            let rule = &triggers.rules.rules[position];
            let keeps_as =
                |constant: &_, stored: &_| self.occasion.store.keeps_as(constant, stored);
            let Some(found) = Match::new(rule, quad, old, &origin, keeps_as) else { continue };
            if let Err(why) = found.filter(self.occasion.time) {
                self.occasion.misses.missed(&rule.name, why, &found.fields);
                continue;
            }
            if found.trigger.ask.is_some() || found.trigger.select.is_some() {
                self.occasion.store.show(side)?;
            }
            match self.rows(position, &found) {
                Ok(Ok(_)) if on == On::Change => self.list(position, side, &found),
                Ok(Ok(rows)) => {
                    for row in rows {
                        let mut event = self.event(position, found.fields.clone());
                        event.fields.merge(&row);
                        self.detected.events.push(event);
                    }
                }
                Ok(Err(why)) => self.occasion.misses.missed(&rule.name, why, &found.fields),
                Err(error) => self.fail(position, found.fields, error),
            }
            self.budget.check()?;
        }
        Ok(())
    }

    fn conclude(&mut self, position: usize, rows: Result<Rows, QueryError>) {
        match rows {
            Ok(rows) => rows
                .into_iter()
                .for_each(|row| self.detected.events.push(self.event(position, row))),
            Err(error) => self.fail(position, Fields::default(), error),
        }
    }

    fn fail(&mut self, position: usize, fields: Fields, error: QueryError) {
        let event = self.event(position, fields);
        self.occasion.misses.missed(&event.rule, Miss::QueryFailed, &event.fields);
        let cause = match error {
            QueryError::Stopped(Stopped::Timeout(_)) => {
                LimitExceeded::new("trigger-timeout", error).counted().to_string()
            }
            QueryError::Stopped(Stopped::Limit(excess)) => excess.counted().to_string(),
            error => error.to_string(),
        };
        self.detected.undecided.push((event, cause));
    }

    /// The rows to fire with: one empty row if there is no `ev:select`.
    fn rows(
        &mut self,
        position: usize,
        found: &Match<'_>,
    ) -> Result<Result<Vec<Fields>, Miss>, QueryError> {
        let most = self.occasion.limits.rows();
        let mut evaluate = |query: &Query| {
            self.evaluate(position, &EVALUATOR, query.clone(), &|name| found.lookup(name), most)
        };
        if found
            .trigger
            .ask
            .as_ref()
            .map(&mut evaluate)
            .transpose()?
            .is_some_and(|rows| rows.is_empty())
        {
            return Ok(Err(Miss::AskFalse));
        }
        let rows = found.trigger.select.as_ref().map_or(Ok(vec![Fields::default()]), evaluate)?;
        Ok(if rows.is_empty() { Err(Miss::NoRows) } else { Ok(rows) })
    }

    /// Runs one of a rule's queries, in the time that the rule has left.
    fn evaluate(
        &mut self,
        position: usize,
        evaluator: &QueryEvaluator,
        mut query: Query,
        lookup: &dyn Fn(&str) -> Binding,
        most: Cap,
    ) -> Result<Vec<Fields>, QueryError> {
        let Occasion { limits, time, cancel, .. } = self.occasion;
        triplewire_sparql::bind(
            Part::Pattern(triplewire_sparql::pattern_of(&mut query)),
            time,
            lookup,
        );
        let left = self
            .time_left
            .entry(position)
            .or_insert(limits.query_timeout.max(limits.trigger_timeout));
        *left += TRIGGER_QUERY_TIME;
        let start = Instant::now();
        let deadline = Deadline::after(limits.trigger_timeout.min(*left)).cancelled_by(cancel);
        let rows = self.occasion.store.rows(evaluator, query, deadline, most);
        *left = left.saturating_sub(start.elapsed());
        rows
    }

    fn list(&mut self, position: usize, side: Side, found: &Match<'_>) {
        let key = found.fields.key(&self.triggers.rules.rules[position].key);
        let pieces = self.listings.entry(position).or_default().entry(key).or_default();
        let has_room =
            |piece: &mut Listing| piece.deleted.len() + piece.inserted.len() < CHANGE_QUADS;
        let mut piece = pieces.pop_if(has_room).unwrap_or_default();
        match side {
            Side::Before => piece.deleted.push(found.visible_quad()),
            Side::After => piece.inserted.push(found.visible_quad()),
        }
        pieces.push(piece);
    }

    fn event(&self, position: usize, fields: Fields) -> Event {
        let name = self.triggers.rules.rules[position].name.clone();
        Event { trace: self.occasion.trace.clone(), ..Event::new(name, self.occasion.time, fields) }
    }

    fn finish(mut self) -> Detected {
        for (position, keys) in std::mem::take(&mut self.listings) {
            for (key, pieces) in keys {
                let event = self.event(
                    position,
                    Fields::of_key(&self.triggers.rules.rules[position].key, &key),
                );
                let events = pieces
                    .into_iter()
                    .map(|piece| Event { quads: Some(Box::new(piece)), ..event.clone() });
                self.detected.events.extend(events);
            }
        }
        self.detected
    }
}
