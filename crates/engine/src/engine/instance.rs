//! One run through a rule's stages: what it has taken, and how long it has left.

use std::num::NonZeroU32;

use ecow::eco_format;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use triplewire_sparql::Binding;
use triplewire_sparql::term::{Fields, Miss, Name, Time, Value};

use crate::event::{Cause, Causes, Event};
use crate::limits::BYTES_PER_INSTANCE;
use crate::rules::{Operand, Pattern, Stage};

/// An instance remembers its first cause, and this many of the latest.
const LATEST_CAUSES: usize = 15;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Instance {
    /// Counts up, so the older instance has the lower one.
    pub id: u64,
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
    /// That of its latest event, for a stage that a deadline completes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub chain: Vec<Name>,
    /// For how many more instances it counts, by its size when it last began to wait.
    #[serde(default)]
    pub bulk: usize,
}

/// The stage that takes an event, and the positions of those of its operands that do.
pub struct Takers(pub usize, SmallVec<[usize; 2]>);

impl Takers {
    /// Those of the latest stage that can take the event from an instance, or why none can.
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
        let (mut why, mut takers) = (Miss::NotAwaited, SmallVec::new());
        for index in pattern.takers(at).rev() {
            let stage = &pattern.stages[index];
            if stage.optional && index >= at && stage.within.is_some_and(|it| since + it <= now) {
                continue;
            }
            let awaiting =
                stage.operands.iter().enumerate().filter(|(_, it)| it.event == event.rule);
            for (position, operand) in awaiting {
                match operand.filter.as_ref().map_or(Ok(()), |it| it.test(event.time, &lookup)) {
                    Ok(()) => takers.push(position),
                    Err(miss) => why = miss,
                }
            }
            if !takers.is_empty() {
                return Ok(Self(index, takers));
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
        for alias in stage.operands.iter().filter(|it| !it.negated).flat_map(|it| &it.alias) {
            let name = eco_format!("{alias}_count");
            if fields.get(&name).is_none() {
                fields.set(name, 0.into());
            }
        }
    }
}

impl Instance {
    /// Whether it has nothing but its one cause, its fields and its times.
    pub fn is_new(&self) -> bool {
        (self.causes.len(), self.repeats, self.bulk) == (1, 1, 0)
            && self.counts.iter().all(|count| *count == 0)
            && self.aliased.is_empty()
            && self.chain.is_empty()
    }

    /// Its fields mostly share their terms with its causes.
    pub fn weigh(&mut self) {
        let causes = self.causes.iter().map(|cause| cause.fields.bytes()).sum();
        self.bulk = self.fields.bytes().max(causes) / BYTES_PER_INSTANCE;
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

    pub fn take(
        &mut self,
        pattern: &Pattern,
        at: usize,
        key: &[Name],
        takers: &Takers,
        event: &Event,
    ) {
        let (stage, is_repeat) = (&pattern.stages[takers.0], takers.0 < at);
        self.repeats = if is_repeat { self.repeats + 1 } else { 1 };
        takers.1.iter().for_each(|it| self.count(stage, *it, is_repeat, key, event));
        self.remember(takers.0, event);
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
