//! One run through a rule's stages: what it has taken, and how long it has left.

use std::num::NonZeroU32;

use ecow::eco_format;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use triplewire_sparql::Binding;
use triplewire_sparql::term::{Fields, Miss, Name, Time, Value, is_same};

use super::versions::Version;
use crate::event::{Cause, Causes, Event};
use crate::rules::{Operand, Pattern, Stage};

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
    /// When it last completed or repeated a stage.
    #[serde(default)]
    pub since: Time,
    pub stage_deadline: Option<Time>,
    pub rule_deadline: Option<Time>,
    pub fields: Fields,
    /// Each alias with the fields that its latest event set, which its next one takes back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliased: Vec<(Name, Name)>,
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
        (since, fields): (Time, &Fields),
        event: &Event,
        now: Time,
    ) -> Result<Self, Miss> {
        let lookup =
            |name: &str| Binding::from(event.fields.get(name).or_else(|| fields.get(name)));
        let mut why = Miss::NotAwaited;
        let mut positions = SmallVec::new();
        for index in pattern.takers(at).rev() {
            let stage = &pattern.stages[index];
            if stage.optional
                && index >= at
                && stage.within.is_some_and(|within| since + within <= now)
            {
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
            && self.format1_bulk == 0
            && self.counts.iter().all(|count| *count == 0)
            && self.aliased.is_empty()
            && self.chain.is_empty()
    }

    pub fn enter(&mut self, pattern: &Pattern, at: usize, now: Time) {
        self.counts.clear();
        self.since = now;
        self.stage_deadline = pattern.stages[pattern.closing(at)].within.map(|within| now + within);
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
        for position in &operands.positions {
            self.count(&pattern.stages[operands.stage], *position, is_repeat, key, event);
        }
        self.remember(operands.stage, event);
    }

    fn count(
        &mut self,
        stage: &Stage,
        position: usize,
        is_repeat: bool,
        key: &[Name],
        event: &Event,
    ) {
        let count = if is_repeat {
            self.repeats
        } else {
            self.counts.resize(self.counts.len().max(position + 1), 0);
            self.counts[position] += 1;
            self.counts[position]
        };
        match &stage.operands[position] {
            Operand { negated: true, .. } => {}
            Operand { alias: Some(alias), .. } => self.store_as(alias, count, &event.fields, key),
            _ => self.fields.merge(&event.fields),
        }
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
    fn store_as(&mut self, alias: &Name, count: u64, fields: &Fields, key: &[Name]) {
        for (_, name) in self.aliased.extract_if(.., |(own, _)| own == alias) {
            self.fields.remove(&name);
        }
        let count = ("count".into(), Value::from(count));
        for (name, value) in fields.iter().chain([(&count.0, &count.1)]) {
            let name = eco_format!("{alias}_{name}");
            if !key.contains(&name) {
                self.fields.set(name.clone(), value.clone());
                self.aliased.push((alias.clone(), name));
            }
        }
    }
}
