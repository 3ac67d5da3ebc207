//! One run through a rule's stages: what it has taken, and how long it has left.

use oxrdf::Literal;
use serde::{Deserialize, Serialize};

use crate::event::{Cause, Event, Fields, Miss, Name, Time, Value};
use crate::limits::BYTES_PER_INSTANCE;
use crate::rules::{Operand, Pattern, Stage};
use crate::sparql::Binding;

/// An instance remembers its first cause, and this many of the latest.
const LATEST_CAUSES: usize = 15;

#[derive(Serialize, Deserialize)]
pub struct Instance {
    /// Counts up, so the older instance has the lower one.
    pub id: u64,
    /// How many events each operand of its stage has taken.
    pub counts: Vec<u64>,
    /// How many events the last stage that it completed has taken, if that repeats.
    #[serde(default)]
    repeats: u64,
    /// When it last completed or repeated a stage.
    #[serde(default)]
    since: Time,
    pub stage_deadline: Option<Time>,
    pub rule_deadline: Option<Time>,
    pub fields: Fields,
    /// Each alias with the fields that its latest event set, which its next one takes back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    aliased: Vec<(Name, Name)>,
    pub causes: Vec<Cause>,
    /// That of its latest event, for a stage that a deadline completes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub chain: Vec<Name>,
    /// For how many more instances it counts, by its size when it last began to wait.
    #[serde(default)]
    pub bulk: usize,
}

impl Instance {
    pub fn new(id: u64, key: Fields, rule_deadline: Option<Time>) -> Self {
        let (counts, aliased, causes, chain) = Default::default();
        Self {
            id,
            counts,
            repeats: 0,
            since: Time::default(),
            stage_deadline: None,
            rule_deadline,
            fields: key,
            aliased,
            causes,
            chain,
            bulk: 0,
        }
    }

    /// Its fields mostly share their terms with its causes.
    pub fn weigh(&mut self) {
        let causes = self.causes.iter().map(|cause| cause.fields.bytes()).sum();
        self.bulk = self.fields.bytes().max(causes) / BYTES_PER_INSTANCE;
    }

    pub fn enter(&mut self, pattern: &Pattern, at: usize, now: Time) {
        let ahead = &pattern.stages[at..=pattern.closing(at)];
        self.counts = vec![0; ahead.first().map_or(0, |stage| stage.operands.len())];
        self.since = now;
        self.stage_deadline = pattern.stages[pattern.closing(at)].within.map(|within| now + within);
        let adding = ahead.iter().flat_map(|stage| &stage.operands).filter(|it| !it.negated);
        for alias in adding.filter_map(|operand| operand.alias.as_ref()) {
            let name = format!("{alias}_count");
            if self.fields.get(&name).is_none() {
                self.fields.set(name.into(), Value::new(Literal::from(0)));
            }
        }
    }

    pub fn deadline(&self) -> Option<Time> {
        self.stage_deadline.into_iter().chain(self.rule_deadline).min()
    }

    /// Lets the latest stage that can take the event do so, and gives that. Else it says why none did.
    pub fn take(
        &mut self,
        pattern: &Pattern,
        at: usize,
        key: &[Name],
        event: &Event,
        now: Time,
    ) -> Result<usize, Miss> {
        let mut why = Miss::NotAwaited;
        for index in pattern.takers(at).rev() {
            let stage = &pattern.stages[index];
            let has_timed_out = stage.within.is_some_and(|within| self.since + within <= now);
            if stage.optional && index >= at && has_timed_out {
                continue;
            }
            let takers = self.takers(stage, event, &mut why);
            if !takers.is_empty() {
                self.repeats = if index < at { self.repeats + 1 } else { 1 };
                takers.into_iter().for_each(|it| self.count(stage, it, index < at, key, event));
                self.remember(event);
                return Ok(index);
            }
        }
        Err(why)
    }

    /// The positions of the stage's operands that take the event.
    fn takers(&self, stage: &Stage, event: &Event, why: &mut Miss) -> Vec<usize> {
        let lookup =
            |name: &str| Binding::from(event.fields.get(name).or_else(|| self.fields.get(name)));
        let awaiting = stage.operands.iter().enumerate().filter(|(_, it)| it.event == event.rule);
        let taking = awaiting.filter(|(_, operand)| {
            let truth = operand.filter.iter().try_for_each(|it| it.test(event.time, &lookup));
            truth.map_err(|miss| *why = miss).is_ok()
        });
        taking.map(|(position, _)| position).collect()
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
            self.counts[position] += 1;
            self.counts[position]
        };
        match &stage.operands[position] {
            Operand { negated: true, .. } => {}
            Operand { alias: Some(alias), .. } => self.store_as(alias, count, &event.fields, key),
            _ => self.fields.merge(&event.fields),
        }
    }

    fn remember(&mut self, event: &Event) {
        if self.causes.len() > LATEST_CAUSES {
            self.causes.remove(1);
        }
        self.causes.reserve_exact(1);
        self.causes.push(event.into());
        self.chain.clone_from(&event.trace.chain);
    }

    /// A long name that happens to be one of the key's never replaces it.
    fn store_as(&mut self, alias: &Name, count: u64, fields: &Fields, key: &[Name]) {
        for (_, name) in self.aliased.extract_if(.., |(own, _)| own == alias) {
            self.fields.remove(&name);
        }
        let count = ("count".into(), Value::new(Literal::from(count)));
        for (name, value) in fields.iter().chain([(&count.0, &count.1)]) {
            let name = Name::from(format!("{alias}_{name}"));
            if !key.contains(&name) {
                self.fields.set(name.clone(), value.clone());
                self.aliased.push((alias.clone(), name));
            }
        }
    }
}
