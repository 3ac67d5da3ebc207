//! Offers each changed quad of a request to the triggers, and collects their events.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use spargebra::Query;
use triplewire_engine::event::{Event, Listing, Trace};
use triplewire_engine::limits::CHANGE_QUADS;
use triplewire_engine::rules::{Kind, On, Rule};
use triplewire_sparql::limits::memory::Budget;
use triplewire_sparql::shacl::ValidationResult;
use triplewire_sparql::standing::{Changed, Evaluation};
use triplewire_sparql::term::{Fields, Key, Miss, Misses, Quad, Value};

use super::matching::{Match, property};
use super::queries::{QueryBounds, RuleQueries, rule_failure};
use super::{Requester, Triggers, standing};
use crate::store::{Change, QueryError, Side, States, UpdateError};

/// What the triggers made of one request.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Detected {
    #[serde(with = "crate::disk::packed")]
    pub events: Vec<Event>,
    /// Matches whose query failed, with the cause. Only the records of format 1 have any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub undecided: Vec<(Event, String)>,
    /// If it has any event, the request must be undone.
    #[serde(skip)]
    pub refused: Refused,
}

/// The events for which rules refuse a request.
#[derive(Default)]
pub struct Refused {
    pub events: Vec<Event>,
    /// The results behind those of Violation rules.
    pub violations: Vec<ValidationResult>,
}

/// One request, as its triggers see it.
pub struct TriggerInput<'a> {
    pub change: &'a Change,
    pub states: States<'a>,
    pub trace: Trace,
    /// If the change cannot be refused, rules with `ev:refuse` fire like any other.
    pub can_refuse: bool,
    pub bounds: QueryBounds<'a>,
    pub misses: &'a mut dyn Misses,
}

impl Triggers {
    /// Gives the events in the order Delete, Disappear, Update, Insert, Appear, Change, Repair, Violation.
    pub fn detect(&self, request: TriggerInput<'_>) -> Result<Detected, UpdateError> {
        let TriggerInput { change, states, trace, can_refuse, bounds, misses } = request;
        let (origin, user) = trace
            .write
            .as_ref()
            .map_or(("", ""), |write| (&write.origin, write.user.as_deref().unwrap_or_default()));
        let detector = Detector {
            triggers: self,
            queries: RuleQueries::new(states, bounds),
            requester: Requester::new(origin, user),
            can_refuse,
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
    requester: Requester,
    can_refuse: bool,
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
        self.emit_listings()?;
        self.match_standing_queries(On::Change, &affected)?;
        self.match_validations(On::Repair, &affected)?;
        self.match_validations(On::Violation, &affected)?;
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
        let requester = self.requester.clone();
        for position in triggers.index.candidates(on, quad) {
            let rule = &triggers.rules.rules[position];
            let keeps_as =
                |constant: &_, stored: &_| self.queries.states.after.keeps_as(constant, stored);
            let Some(found) = Match::new(rule, quad, old, &requester, keeps_as) else { continue };
            let filter = || found.filter(self.queries.bounds.time);
            let filtered =
                if self.may_refuse(rule) { self.queries.guarded(filter) } else { Ok(filter()) };
            if let Err(why) =
                filtered.map_err(|cause| self.failure(position, &found.fields, cause))?
            {
                self.misses.missed(&rule.name, why, &found.fields);
                if why == Miss::ExpressionError
                    && let Some(cause) = found.filter_error(self.queries.bounds.time)
                {
                    self.misses.explain_error(&rule.name, cause);
                }
                continue;
            }
            match self.verdict(position, side, &found) {
                Ok(Verdict::Fires(_)) if on == On::Change => self.list(position, side, &found),
                Ok(Verdict::Fires(rows)) => {
                    for row in rows {
                        let mut event = self.event(position, found.fields.clone());
                        event.fields.merge(&row);
                        self.emit(position, event)?;
                    }
                }
                Ok(Verdict::Misses(why)) => self.misses.missed(&rule.name, why, &found.fields),
                Err(cause) => return Err(self.failure(position, &found.fields, cause)),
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
            let for_request = standing.for_request(&|name| self.requester.lookup(name));
            let standing = for_request.as_ref().unwrap_or(standing);
            // A summary does not have the latest writes of others, and the store could not confirm it.
            let may_be_stale = self.queries.states.after.has_other_writers();
            let firings = match may_be_stale && self.may_refuse(rule) {
                true => self.queries.without_summaries().follow(standing, changed, work),
                false => self.queries.follow(standing, changed, work),
            };
            for (fields, quads) in
                firings.map_err(|cause| self.failure(position, &Fields::default(), cause))?
            {
                self.emit(position, Event { quads, ..self.event(position, fields) })?;
            }
        }
        Ok(())
    }

    /// Fires those of the affected validations that are of one kind.
    fn match_validations(
        &mut self,
        on: On,
        affected: &BTreeMap<usize, Changed<'_>>,
    ) -> Result<(), UpdateError> {
        let triggers = self.triggers;
        for (&position, changed) in affected {
            let validation = match &triggers.rules.rules[position].kind {
                Kind::Validation(validation) if validation.on == on => validation,
                _ => continue,
            };
            let results = match triggers.backfilled {
                Some(_) => self.queries.all_results(validation),
                None => self.queries.changed_results(validation, changed),
            };
            for result in
                results.map_err(|cause| self.failure(position, &Fields::default(), cause))?
            {
                let is_refused = self.emit(position, self.event(position, result.fields()))?;
                if is_refused && on == On::Violation {
                    self.detected.refused.violations.push(result);
                }
            }
        }
        Ok(())
    }

    /// Adds an event to those that fire or to those that refuse the request, and tells whether it refuses.
    fn emit(&mut self, position: usize, event: Event) -> Result<bool, UpdateError> {
        let rule = &self.triggers.rules.rules[position];
        let refuses = || rule.refuses(&event, self.queries.bounds.time);
        let is_refused = self.may_refuse(rule)
            && self
                .queries
                .guarded(refuses)
                .map_err(|cause| self.failure(position, &event.fields, cause))?;
        if is_refused {
            self.misses.missed(&rule.name, Miss::Refused, &event.fields);
            self.detected.refused.events.push(event);
        } else {
            self.detected.events.push(event);
        }
        Ok(is_refused)
    }

    fn may_refuse(&self, rule: &Rule) -> bool {
        self.can_refuse && rule.refusal.is_some()
    }

    fn failure(&mut self, position: usize, fields: &Fields, cause: QueryError) -> UpdateError {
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

    fn emit_listings(&mut self) -> Result<(), UpdateError> {
        for (position, keys) in std::mem::take(&mut self.listings) {
            for (key, pieces) in keys {
                let fields = Fields::of_key(&self.triggers.rules.rules[position].key, &key);
                let event = self.event(position, fields);
                for piece in pieces {
                    self.emit(position, Event { quads: Some(Box::new(piece)), ..event.clone() })?;
                }
            }
        }
        Ok(())
    }

    fn event(&self, position: usize, fields: Fields) -> Event {
        let name = self.triggers.rules.rules[position].name.clone();
        Event { trace: self.trace.clone(), ..Event::new(name, self.queries.bounds.time, fields) }
    }
}
