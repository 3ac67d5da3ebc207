//! The checked model. The short and the long form of a rule both become this.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use spargebra::Query;
use triplewire_sparql::standing::Standing;
use triplewire_sparql::term::{Fields, Millis, Name, POSITIONS, Quad, Time, Value};
use triplewire_sparql::{Expr, RangeFilter};

use super::{
    Calendar, Collection, External, RuleDocument, Set, Sparql, Stream, Table, Target, Wait,
};
use crate::template::Template;

#[derive(Debug)]
pub struct Rule {
    pub name: Name,
    /// The CloudEvents type of its firings.
    pub iri: Name,
    pub active: bool,
    /// The fields of `ev:partitionBy`, sorted.
    pub key: Vec<Name>,
    pub kind: Kind,
    pub rate_limits: RateLimits,
    pub event_time: Option<EventTime>,
    /// What happens when the rule is about to fire.
    pub completion: Completion,
    /// The message with which a write is refused, if it would fire the rule.
    pub refusal: Option<Template>,
    /// The source that declares it.
    pub source: Arc<RuleDocument>,
    /// Its properties that have literals, as they were written, for people to read.
    pub literals: Vec<(Name, Name)>,
}

impl Rule {
    /// The names of the rules whose events it takes.
    pub fn operands(&self) -> Vec<&Name> {
        self.inputs().into_iter().map(|(event, _)| event).collect()
    }

    /// The names of the rules whose events it takes, each with its `ev:where`.
    pub fn inputs(&self) -> Vec<(&Name, Option<&Expr>)> {
        match &self.kind {
            Kind::Complex(complex) => {
                let operands = complex.pattern.stages.iter().flat_map(|stage| &stage.operands);
                operands.map(|operand| (&operand.event, operand.filter.as_ref())).collect()
            }
            Kind::Stream(stream) => {
                stream.inputs.iter().map(|input| (&input.event, input.filter.as_ref())).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The query whose result it watches, if it is active and that query has summaries.
    pub fn summarised_query(&self) -> Option<&Arc<Standing>> {
        let standing = match &self.kind {
            Kind::Standing(_, standing) => standing,
            Kind::View(view) => &view.standing,
            _ => return None,
        };
        (self.active && !standing.summaries.is_empty()).then_some(standing)
    }

    /// Whether it fires as soon as it matches, with no condition and no rate limit.
    #[inline]
    pub fn is_unconditional(&self) -> bool {
        let RateLimits { start, recurrences, throttle, gather, .. } = self.rate_limits;
        self.completion.conditions.is_empty()
            && matches!((start, recurrences, throttle, gather), (None, None, None, None))
    }

    /// Whether it may remember anything from one event to the next.
    pub fn can_hold_state(&self) -> bool {
        matches!(self.kind, Kind::Complex(_) | Kind::Stream(_)) || !self.is_unconditional()
    }

    pub fn has_same_kind_of_clock_as(&self, other: &Self) -> bool {
        self.event_time.is_some() == other.event_time.is_some()
    }

    /// Whether both take the same events under the same key, with the same limits and the same kind of clock.
    pub fn has_same_sources_as(&self, other: &Self) -> bool {
        (&self.key, self.inputs(), self.rate_limits)
            == (&other.key, other.inputs(), other.rate_limits)
            && self.has_same_kind_of_clock_as(other)
    }

    /// Whether any of its conditions has to wait for an answer.
    pub fn asks(&self) -> bool {
        let mut conditions = self.completions().flat_map(|completion| &completion.conditions);
        conditions.any(|condition| condition.query.is_some())
    }

    /// The completions of the stages, and then that of the whole rule.
    pub fn completions(&self) -> impl Iterator<Item = &Completion> {
        let stages = match &self.kind {
            Kind::Complex(complex) => &complex.completions[..],
            _ => &[],
        };
        stages.iter().chain([&self.completion])
    }

    /// Whether it can fire for what the store holds.
    pub fn can_backfill(&self) -> bool {
        let on = self.kind.on().filter(|_| self.active);
        matches!(on, Some(On::Insert | On::Change | On::Appear | On::Violation))
    }
}

/// Gives each key a clock that follows a field of its events.
#[derive(Debug)]
pub struct EventTime {
    pub field: Name,
    pub lateness: Millis,
    pub max_ahead: Millis,
    /// After how long without an event a key's clock runs on by itself, if it does.
    pub idle_after: Option<Millis>,
}

/// The end of a stage, or of a whole rule.
#[derive(Debug, Default)]
pub struct Completion {
    pub conditions: Vec<Condition>,
    /// Ids of the actions that run if the conditions hold.
    pub actions: Vec<Name>,
    /// Ids of the actions that run if a stage's deadline discards the instance.
    pub on_timeout: Vec<Name>,
    /// The fields that an event can have at this point.
    pub declared: Arc<[Name]>,
}

/// When and how often a rule may fire.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RateLimits {
    pub start: Option<Time>,
    pub recurrences: Option<u64>,
    pub period: Option<Millis>,
    pub throttle: Option<Millis>,
    pub gather: Option<Millis>,
}

#[derive(Debug)]
pub enum Kind {
    Trigger(Box<Trigger>),
    /// A standing query, whose rows appear, disappear or change.
    Standing(On, Arc<Standing>),
    Validation(Box<super::Validation>),
    /// It has no events.
    View(Box<super::View>),
    Table(Box<Table>),
    External(Box<External>),
    /// Without a calendar, its ticks follow from its rate limits.
    Timer(Option<Box<Calendar>>),
    Complex(Complex),
    Stream(Box<Stream>),
}

impl Kind {
    /// What the API calls the kind.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Trigger(trigger) => trigger.on.name(),
            Self::Standing(on, _) => on.name(),
            Self::Validation(validation) => validation.on.name(),
            Self::View(_) => "View",
            Self::Stream(_) => "Stream",
            Self::Table(_) => "Table",
            Self::External(_) => "External",
            Self::Timer(_) => "Timer",
            Self::Complex(_) => "Complex",
        }
    }

    /// What it watches the store for, if it does.
    pub fn on(&self) -> Option<On> {
        match self {
            Self::Trigger(trigger) => Some(trigger.on),
            Self::Standing(on, _) => Some(*on),
            Self::Validation(validation) => Some(validation.on),
            _ => None,
        }
    }
}

/// An atomic event that watches the store.
#[derive(Debug)]
pub struct Trigger {
    pub on: On,
    /// Graph, subject, predicate and object.
    pub slots: [Slot; 4],
    /// Whether the match is inside `GRAPH`, which never names the default graph.
    pub named_graphs_only: bool,
    pub filters: Vec<Expr>,
    pub ask: Option<Query>,
    pub select: Option<Query>,
    /// Whether it is an Update whose events may have `?old`.
    pub has_old: bool,
}

impl Trigger {
    /// The fields of a quad, without the positions that `[]` matches.
    pub fn visible(&self, quad: &Quad) -> Fields {
        let mut fields = quad.to_fields();
        for (name, slot) in POSITIONS.iter().zip(&self.slots) {
            if slot.hides() {
                fields.remove(name);
            }
        }
        fields
    }

    /// The position of the quad that a variable is bound to.
    pub fn position_of(&self, variable: &str) -> Option<usize> {
        let binds_variable = |slot: &Slot| matches!(slot, Slot::Field(name) if **name == *variable);
        let field = self.slots.iter().position(binds_variable);
        field.or_else(|| POSITIONS.iter().position(|name| *name == variable))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum On {
    Insert,
    Delete,
    Update,
    Change,
    Appear,
    Disappear,
    Violation,
    Repair,
}

impl On {
    /// The local name of the value of `ev:on`. The API shows it, and the names of a database's triggers
    /// are digests of it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Insert => "Insert",
            Self::Delete => "Delete",
            Self::Update => "Update",
            Self::Change => "Change",
            Self::Appear => "Appear",
            Self::Disappear => "Disappear",
            Self::Violation => "Violation",
            Self::Repair => "Repair",
        }
    }
}

/// One position of an `ev:match`.
#[derive(Clone, Debug, PartialEq)]
pub enum Slot {
    /// The graph of a match that has no `GRAPH`.
    Any,
    Term(Value),
    Field(Name),
    /// A blank node, by its label. Its value is never passed on.
    Hidden(Name),
    /// `?origin`, which is bound beforehand.
    Origin,
    /// A triple term, with its subject, predicate and object.
    Triple(Box<[Slot; 3]>),
}

impl Slot {
    /// The slots inside a triple term, at any depth, or else the slot itself.
    pub fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::Triple(parts) => parts.iter().flat_map(Self::leaves).collect(),
            _ => vec![self],
        }
    }

    /// Whether `[]` matches the term or a part of it.
    pub fn hides(&self) -> bool {
        match self {
            Self::Triple(parts) => parts.iter().any(Self::hides),
            _ => matches!(self, Self::Hidden(_)),
        }
    }
}

#[derive(Debug)]
pub struct Complex {
    pub pattern: Pattern,
    /// One completion for each stage.
    pub completions: Vec<Completion>,
}

/// What a complex event matches. A change of this, of its key or of its conditions makes a new version.
#[derive(Debug, PartialEq)]
pub struct Pattern {
    pub stages: Vec<Stage>,
    pub within: Option<Wait>,
    pub overlapping: bool,
    pub contiguous: bool,
    /// Whether any operand has an alias.
    pub has_aliases: bool,
}

/// An instance *is at* the stage after the last one that it completed. That is past the end while the
/// last stage repeats.
impl Pattern {
    /// The stage whose deadline ends an instance: the next required one, else the last.
    pub fn closing(&self, at: usize) -> usize {
        let last = self.stages.len() - 1;
        (at..last).find(|stage| !self.stages[*stage].optional).unwrap_or(last)
    }

    /// The stages that may take an instance's next event.
    pub fn takers(&self, at: usize) -> RangeInclusive<usize> {
        at - usize::from(at > 0 && self.stages[at - 1].repeats)..=self.closing(at)
    }

    /// Whether an instance fires when it ends.
    pub fn is_enough(&self, at: usize) -> bool {
        self.stages[at..].iter().all(|stage| stage.optional)
    }
}

/// The field that counts how often a stage with `ev:fireEachTime` has completed.
pub const OCCURRENCE: &str = "occurrence";

#[derive(Debug, PartialEq)]
pub struct Stage {
    /// The leaves of `set`. An instance has one count for each.
    pub operands: Vec<Operand>,
    pub set: Set,
    pub within: Option<Wait>,
    pub wait_till_end: bool,
    pub repeats: bool,
    /// Whether it is the last stage, and starts again each time that it has fired the rule.
    pub fires_each_time: bool,
    pub optional: bool,
}

#[derive(Debug, PartialEq)]
pub struct Operand {
    /// The name of the rule whose events it takes.
    pub event: Name,
    pub filter: Option<Expr>,
    /// The same filter, for searching among many instances.
    pub range_filter: Option<RangeFilter>,
    pub alias: Option<Name>,
    pub min: u64,
    pub max: Option<u64>,
    /// The positions of the operands, itself among them, that share one count in an `ev:MultiEventSet`.
    pub counted_with: Option<Range<usize>>,
    pub collection: Option<Box<Collection>>,
    /// Whether the operand is under a Not, and so adds no fields.
    pub negated: bool,
}

/// Something that must hold before a stage completes or a rule fires.
#[derive(Debug)]
pub struct Condition {
    /// The query or call that the engine cannot answer itself. It comes before the filter.
    pub query: Option<ConditionQuery>,
    pub filter: Option<Expr>,
    /// Whether the condition holds if its query or call gets no answer. Without this, it is asked again.
    pub on_error: Option<bool>,
}

/// Adding `ev:onError false` is no new version of a rule, as it was none in format 1.
impl PartialEq for Condition {
    fn eq(&self, other: &Self) -> bool {
        (&self.query, &self.filter) == (&other.query, &other.filter)
            && self.on_error.unwrap_or(false) == other.on_error.unwrap_or(false)
    }
}

impl Condition {
    /// Whether both have the same query or call, wherever they send it.
    pub fn asks_the_same(&self, other: &Self) -> bool {
        use ConditionSource::{Call, Query};
        match self.query.as_ref().zip(other.query.as_ref()).map(|(a, b)| (&a.source, &b.source)) {
            Some((Query(own, _), Query(other, _))) => own.text == other.text,
            Some((Call(own), Call(other))) => own == other,
            _ => false,
        }
    }
}

#[derive(Debug)]
pub struct ConditionQuery {
    pub source: ConditionSource,
    pub timeout: Option<Millis>,
    /// The fields that an event can have at this point.
    pub declared: Arc<[Name]>,
}

/// The declared fields follow from other rules, whose changes must not count as a change of this one.
impl PartialEq for ConditionQuery {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

#[derive(Debug, PartialEq)]
pub enum ConditionSource {
    /// An ASK or a SELECT, on the dataset or at another endpoint.
    Query(Sparql, Option<Target>),
    /// The id of an action.
    Call(Name),
}
