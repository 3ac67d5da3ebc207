//! Offers each changed quad of a request to the triggers, and collects their events.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexMap;
use oxrdf::Literal;
use serde::{Deserialize, Serialize};
use spargebra::Query;
use triplewire_engine::event::{Event, Listing, Trace};
use triplewire_engine::limits::CHANGE_QUADS;
use triplewire_engine::rules::{Kind, On};
use triplewire_sparql::limits::memory::Budget;
use triplewire_sparql::standing::{Changed, Evaluation};
use triplewire_sparql::term::{Fields, Key, Miss, Misses, Quad, Value};

use super::matching::{Match, property};
use super::queries::{QueryBounds, RuleQueries, rule_failure};
use super::{Triggers, standing};
use crate::store::{Change, QueryError, Side, States, UpdateError};

/// What the triggers made of one request.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Detected {
    pub events: Vec<Event>,
    /// Matches whose query failed, with the cause. Only the records of format 1 have any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub undecided: Vec<(Event, String)>,
}

/// One request, as its triggers see it.
pub struct TriggerInput<'a> {
    pub change: &'a Change,
    pub states: States<'a>,
    pub trace: Trace,
    pub bounds: QueryBounds<'a>,
    pub misses: &'a mut dyn Misses,
}

impl Triggers {
    /// Gives the events in the order Delete, Disappear, Update, Insert, Appear, Change.
    pub fn detect(&self, request: TriggerInput<'_>) -> Result<Detected, UpdateError> {
        let TriggerInput { change, states, trace, bounds, misses } = request;
        let origin = trace.write.as_ref().map_or("", |write| &write.origin);
        let detector = Detector {
            triggers: self,
            queries: RuleQueries::new(states, bounds),
            origin: Value::new(Literal::from(origin)),
            trace,
            misses,
            detected: Detected::default(),
            listings: BTreeMap::new(),
            budget: Budget::open(),
        };
        detector.run(change)
    }
}

/// The state of [`Triggers::detect`]. It knows each rule by its position in the rule set.
struct Detector<'a> {
    triggers: &'a Triggers,
    queries: RuleQueries<'a>,
    /// The value of `?origin`.
    origin: Value,
    trace: Trace,
    misses: &'a mut dyn Misses,
    detected: Detected,
    /// The quads of each Change rule and key, in pieces of at most [`CHANGE_QUADS`].
    listings: BTreeMap<usize, IndexMap<Key, Vec<Listing>>>,
    budget: Budget,
}

/// What a trigger's `ev:ask` and `ev:select` say of a match.
enum Verdict {
    /// It fires once for each row. Without `ev:select` there is one empty row.
    Fires(Vec<Fields>),
    Misses(Miss),
}

impl Detector<'_> {
    fn run(mut self, change: &Change) -> Result<Detected, UpdateError> {
        for on in [On::Delete, On::Change] {
            for quad in &change.removed {
                self.match_quad(on, Side::Before, quad, None)?;
            }
        }
        let delete_events = self.detected.events.len();
        if self.triggers.index.watches(On::Update) {
            self.match_updates(change)?;
        }
        for on in [On::Insert, On::Change] {
            for quad in &change.added {
                self.match_quad(on, Side::After, quad, None)?;
            }
        }
        let mut affected = self.triggers.index.affected_queries(change);
        affected.extend(self.triggers.backfilled.map(|position| (position, Changed::default())));
        let later_events = self.detected.events.split_off(delete_events);
        self.match_standing_queries(On::Disappear, &affected)?;
        self.detected.events.extend(later_events);
        self.match_standing_queries(On::Appear, &affected)?;
        self.emit_listings();
        self.match_standing_queries(On::Change, &affected)?;
        Ok(self.detected)
    }

    /// An update is an added quad whose subject has also lost a value of the same property.
    fn match_updates(&mut self, change: &Change) -> Result<(), UpdateError> {
        // There is an old value only if exactly one was lost.
        let mut old_values = HashMap::new();
        for quad in &change.removed {
            old_values
                .entry(property(quad))
                .and_modify(|old| *old = None)
                .or_insert(Some(&quad.object));
        }
        for quad in &change.added {
            if let Some(old) = old_values.get(&property(quad)) {
                self.match_quad(On::Update, Side::After, quad, *old)?;
            }
        }
        Ok(())
    }

    /// Tries a quad on the triggers of one kind. `side` is the state of the store that has the quad.
    fn match_quad(
        &mut self,
        on: On,
        side: Side,
        quad: &Quad,
        old: Option<&Value>,
    ) -> Result<(), UpdateError> {
        let triggers = self.triggers;
        let origin = self.origin.clone();
        for position in triggers.index.candidates(on, quad) {
            let rule = &triggers.rules.rules[position];
            let keeps_as =
                |constant: &_, stored: &_| self.queries.states.after.keeps_as(constant, stored);
            let Some(found) = Match::new(rule, quad, old, &origin, keeps_as) else { continue };
            if let Err(why) = found.filter(self.queries.bounds.time) {
                self.misses.missed(&rule.name, why, &found.fields);
                continue;
            }
            match self.verdict(position, side, &found) {
                Ok(Verdict::Fires(_)) if on == On::Change => self.list(position, side, &found),
                Ok(Verdict::Fires(rows)) => {
                    for row in rows {
                        let mut event = self.event(position, found.fields.clone());
                        event.fields.merge(&row);
                        self.detected.events.push(event);
                    }
                }
                Ok(Verdict::Misses(why)) => self.misses.missed(&rule.name, why, &found.fields),
                Err(cause) => return Err(self.refusal(position, &found.fields, cause)),
            }
            self.budget.check()?;
        }
        Ok(())
    }

    fn verdict(
        &mut self,
        position: usize,
        side: Side,
        found: &Match<'_>,
    ) -> Result<Verdict, QueryError> {
        let lookup = |name: &str| found.lookup(name);
        let mut evaluate =
            |query: &Query| self.queries.evaluate(position, side, query.clone(), &lookup);
        if let Some(ask) = &found.trigger.ask
            && evaluate(ask)?.is_empty()
        {
            return Ok(Verdict::Misses(Miss::AskFalse));
        }
        let rows = match &found.trigger.select {
            Some(select) => evaluate(select)?,
            None => vec![Fields::default()],
        };
        Ok(if rows.is_empty() { Verdict::Misses(Miss::NoRows) } else { Verdict::Fires(rows) })
    }

    /// Fires those of the affected standing queries that are of one kind.
    fn match_standing_queries(
        &mut self,
        on: On,
        affected: &BTreeMap<usize, Changed<'_>>,
    ) -> Result<(), UpdateError> {
        let triggers = self.triggers;
        for (&position, changed) in affected {
            let rule = &triggers.rules.rules[position];
            let standing = match &rule.kind {
                Kind::Standing(own, standing) if *own == on => standing,
                _ => continue,
            };
            let most = self.queries.bounds.limits.quads();
            let work = |evaluation: &Evaluation<'_>| {
                let difference = match triggers.backfilled {
                    Some(_) => standing::whole_result(evaluation, most),
                    None => evaluation.difference(),
                };
                standing::firings(on, &rule.key, difference, evaluation)
            };
            let with_origin = standing.with_origin(&self.origin);
            let firings =
                self.queries.follow(with_origin.as_ref().unwrap_or(standing), changed, work);
            for (fields, quads) in
                firings.map_err(|cause| self.refusal(position, &Fields::default(), cause))?
            {
                self.detected.events.push(Event { quads, ..self.event(position, fields) });
            }
        }
        Ok(())
    }

    fn refusal(&mut self, position: usize, fields: &Fields, cause: QueryError) -> UpdateError {
        let rule = &self.triggers.rules.rules[position].name;
        self.misses.missed(rule, Miss::QueryFailed, fields);
        rule_failure(rule, cause)
    }

    /// Adds a quad to those that a Change rule fires with.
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

    fn emit_listings(&mut self) {
        for (position, keys) in std::mem::take(&mut self.listings) {
            for (key, pieces) in keys {
                let fields = Fields::of_key(&self.triggers.rules.rules[position].key, &key);
                let event = self.event(position, fields);
                for piece in pieces {
                    self.detected
                        .events
                        .push(Event { quads: Some(Box::new(piece)), ..event.clone() });
                }
            }
        }
    }

    fn event(&self, position: usize, fields: Fields) -> Event {
        let name = self.triggers.rules.rules[position].name.clone();
        Event { trace: self.trace.clone(), ..Event::new(name, self.queries.bounds.time, fields) }
    }
}
