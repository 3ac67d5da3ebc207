//! One run through a rule's stages: what it has taken, and how long it has left.

use std::num::NonZeroU32;

use ecow::eco_format;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use triplewire_sparql::term::{Fields, Millis, Miss, Name, Time, Value, is_same};

use super::collected::Collected;
use super::versions::Version;
use crate::event::{Cause, Causes, Event};
use crate::rules::{Collection, Operand, Pattern, Stage};

/// An instance remembers its first cause, and this many of the latest.
const LATEST_CAUSES: usize = 15;

/// The names of its fields are stored.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Instance {
    /// Ids count up, so the older instance has the lower one.
    pub id: u64,
    /// The version of the rule that started it.
    #[serde(default)]
    pub version: Version,
    /// How many events each operand of its stage has taken, up to the last that has any.
    pub counts: SmallVec<[u64; 2]>,
    /// How many events the last stage that it completed has taken, if that repeats.
    #[serde(default)]
    pub repeats: u64,
    /// How often its last stage has fired, if that fires each time.
    #[serde(default)]
    pub occurrences: u64,
    /// When it last completed or repeated a stage.
    #[serde(default)]
    pub since: Time,
    pub stage_deadline: Option<Time>,
    pub rule_deadline: Option<Time>,
    pub fields: Fields,
    /// Each alias with the fields that its latest event set, which its next one takes back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliased: Vec<(Name, Name)>,
    /// What the operands that have a collection have taken.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub collected: Vec<Collected>,
    pub causes: Causes,
    /// The chain of its latest event, for a stage that a deadline completes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub chain: Vec<Name>,
    /// The stage in which it is counted, once it is open.
    #[serde(default)]
    pub counted_in: Option<usize>,
    /// For how many more instances format 1 counted it, by its size. Only a replay of that format sets it.
    #[serde(default, rename = "bulk")]
    pub format1_bulk: usize,
}

/// What decides whether an instance takes an event.
#[derive(Clone, Copy)]
pub struct Waiting<'i> {
    /// When it entered its stage.
    pub since: Time,
    pub fields: &'i Fields,
    /// Whether that stage has taken an event, which ends the repeat of the one before.
    pub has_begun: bool,
}

/// The stage that takes an event, and the positions of those of its operands that do.
pub struct OperandMatch {
    pub stage: usize,
    positions: SmallVec<[usize; 2]>,
}

impl OperandMatch {
    /// The operands of the latest stage that can take the event from an instance, or why none can.
    #[inline(always)]
    pub fn find(
        pattern: &Pattern,
        at: usize,
        Waiting { since, fields, has_begun }: Waiting<'_>,
        event: &Event,
        (now, clock_offset): (Time, Millis),
    ) -> Result<Self, Miss> {
        let lookup = [&event.fields, fields];
        let mut why = Miss::NotAwaited;
        let mut positions = SmallVec::new();
        for index in pattern.takers(at).rev() {
            let stage = &pattern.stages[index];
            let is_over = || {
                let length = stage
                    .within
                    .as_ref()
                    .and_then(|within| within.length(since + clock_offset, fields));
                length.is_some_and(|length| since + length <= now)
            };
            let is_closed = if index < at { has_begun } else { stage.optional && is_over() };
            if is_closed {
                continue;
            }
            let awaiting = stage
                .operands
                .iter()
                .enumerate()
                .filter(|(_, operand)| is_same(&operand.event, &event.rule));
            for (position, operand) in awaiting {
                match operand
                    .filter
                    .as_ref()
                    .map_or(Ok(()), |filter| filter.test(event.time, &lookup))
                {
                    Ok(()) => positions.push(position),
                    Err(miss) => why = miss,
                }
            }
            if !positions.is_empty() {
                return Ok(Self { stage: index, positions });
            }
        }
        Err(why)
    }
}

/// Gives each alias of the stages ahead a count, so that a filter can read it.
#[inline]
pub fn open_counts(pattern: &Pattern, at: usize, fields: &mut Fields) {
    if !pattern.has_aliases {
        return;
    }
    for stage in &pattern.stages[at..=pattern.closing(at)] {
        for alias in stage
            .operands
            .iter()
            .filter(|operand| !operand.negated)
            .flat_map(|operand| &operand.alias)
        {
            let name = eco_format!("{alias}_count");
            if fields.get(&name).is_none() {
                fields.set(name, 0.into());
            }
        }
    }
}

impl Instance {
    /// Whether it has nothing but its deadlines and one cause, whose fields and time are its own.
    #[inline]
    pub fn is_new(&self) -> bool {
        matches!(&self.causes[..], [cause] if cause.time == self.since && cause.fields == self.fields)
            && self.repeats == 1
            && self.occurrences == 0
            && self.format1_bulk == 0
            && self.counts.iter().all(|count| *count == 0)
            && self.aliased.is_empty()
            && self.collected.is_empty()
            && self.chain.is_empty()
    }

    pub fn enter(&mut self, pattern: &Pattern, at: usize, now: Time) {
        self.counts.clear();
        self.since = now;
        open_counts(pattern, at, &mut self.fields);
    }

    pub fn deadline(&self) -> Option<Time> {
        self.stage_deadline.into_iter().chain(self.rule_deadline).min()
    }

    /// Takes an event, while it is at the stage `at`.
    pub fn record(
        &mut self,
        pattern: &Pattern,
        at: usize,
        key: &[Name],
        operands: &OperandMatch,
        event: &Event,
    ) {
        let is_repeat = operands.stage < at;
        self.repeats = if is_repeat { self.repeats + 1 } else { 1 };
        let stage = &pattern.stages[operands.stage];
        for (index, position) in operands.positions.iter().copied().enumerate() {
            let operand = &stage.operands[position];
            let shared = operand.counted_with.clone().unwrap_or(position..position + 1);
            if !is_repeat && !operands.positions[..index].iter().any(|taker| shared.contains(taker))
            {
                self.counts.resize(self.counts.len().max(shared.end), 0);
                for count in &mut self.counts[shared] {
                    *count += 1;
                }
            }
            let count = if is_repeat { self.repeats } else { self.counts[position] };
            self.take_fields(stage, operand, count, key, event);
            if let Some(collection) = &operand.collection {
                self.collect((operands.stage, position), collection, key, event);
            }
        }
        self.remember(operands.stage, event);
    }

    fn take_fields(
        &mut self,
        stage: &Stage,
        operand: &Operand,
        count: u64,
        key: &[Name],
        event: &Event,
    ) {
        let alias = match operand {
            Operand { negated: true, .. } => return,
            Operand { alias: Some(alias), .. } => alias,
            _ => return self.fields.merge(&event.fields),
        };
        // Such a stage starts its counts again each time, but its aliases count on.
        let earlier = stage.fires_each_time.then(|| self.number(&eco_format!("{alias}_count")));
        let count = ("count".into(), Value::from(earlier.map_or(count, |earlier| earlier + 1)));
        self.store_as(alias, event.fields.iter().chain([(&count.0, &count.1)]), key);
    }

    /// The value of a field that counts something, or 0.
    fn number(&self, field: &str) -> u64 {
        self.fields.get(field).and_then(Value::integer).map_or(0, i64::unsigned_abs)
    }

    #[inline(never)]
    fn collect(
        &mut self,
        operand: (usize, usize),
        collection: &Collection,
        key: &[Name],
        event: &Event,
    ) {
        self.collected.retain(|collected| collected.operand.0 == operand.0);
        let mut collected = match self.collected.iter().position(|own| own.operand == operand) {
            Some(index) => self.collected.swap_remove(index),
            None => Collected::new(operand, collection),
        };
        for (alias, fields) in collected.pick(collection, event) {
            self.store_as(alias, fields.iter(), key);
        }
        let columns =
            collection.select.iter().flat_map(|select| collected.aggregate(select, event));
        for (name, value) in columns.filter(|(name, _)| !key.contains(name)) {
            match value {
                Some(value) => self.fields.set(name.clone(), value),
                None => self.fields.remove(name),
            }
        }
        self.collected.push(collected);
    }

    fn remember(&mut self, stage: usize, event: &Event) {
        if self.causes.len() > LATEST_CAUSES {
            self.causes.remove(1);
        }
        self.causes.reserve_exact(1);
        self.causes.push(Cause { stage: NonZeroU32::new(stage as u32 + 1), ..event.into() });
        self.chain.clone_from(&event.trace.chain);
    }

    /// A long name that happens to be one of the key's never replaces it.
    fn store_as<'f>(
        &mut self,
        alias: &Name,
        fields: impl Iterator<Item = (&'f Name, &'f Value)>,
        key: &[Name],
    ) {
        for (_, name) in self.aliased.extract_if(.., |(own, _)| own == alias) {
            self.fields.remove(&name);
        }
        for (name, value) in fields {
            let name = eco_format!("{alias}_{name}");
            if !key.contains(&name) {
                self.fields.set(name.clone(), value.clone());
                self.aliased.push((alias.clone(), name));
            }
        }
    }
}
