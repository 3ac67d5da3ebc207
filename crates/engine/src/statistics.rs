//! What each rule has done since the start, and why it has not fired.

use std::collections::{BTreeMap, VecDeque};
use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use indexmap::map::RawEntryApiV1;
use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Deserializer, Serialize};
use triplewire_sparql::term::{Fields, Miss, Misses, Name, Time, is_same};

use crate::engine::{Answer, Firing, Occasion};
use crate::limits::MISS_SAMPLES;

#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Statistics {
    by_rule: IndexMap<Name, RuleStats, RandomState>,
    /// The time that new misses are dated with.
    #[serde(skip)]
    now: Time,
    /// The positions of the rules that last fired and last missed, which are likely to do so next.
    #[serde(skip)]
    last_fired: usize,
    #[serde(skip)]
    last_missed: usize,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RuleStats {
    pub firings: u64,
    #[serde(deserialize_with = "known_misses")]
    pub misses: BTreeMap<Miss, Missed>,
    /// The last failure of one of the rule's queries or calls.
    pub error: Option<(Time, String)>,
    /// How many attempts at the rule's actions succeeded, and how many failed.
    pub delivered: u64,
    pub failed: u64,
    pub delivery_error: Option<(Time, String)>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Missed {
    pub count: u64,
    /// The latest misses, oldest first.
    pub samples: VecDeque<(Time, Fields)>,
}

/// A partition's snapshot of format 1 may count reasons that no longer exist.
fn known_misses<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<Miss, Missed>, D::Error> {
    let known = |name: &str| Miss::deserialize(StrDeserializer::<Error>::new(name)).ok();
    let all = BTreeMap::<String, Missed>::deserialize(deserializer)?;
    Ok(all.into_iter().filter_map(|(name, missed)| Some((known(&name)?, missed))).collect())
}

impl Missed {
    #[inline]
    fn add_sample(&mut self, sample: (Time, Fields)) {
        if self.samples.len() == MISS_SAMPLES {
            self.samples.pop_front();
        }
        self.samples.push_back(sample);
    }
}

impl RuleStats {
    pub fn add(&mut self, more: Self) {
        self.firings += more.firings;
        self.delivered += more.delivered;
        self.failed += more.failed;
        let later = |own: Option<(Time, String)>, other| {
            own.into_iter().chain(other).max_by_key(|(time, _)| *time)
        };
        self.error = later(self.error.take(), more.error);
        self.delivery_error = later(self.delivery_error.take(), more.delivery_error);
        for (why, Missed { count, samples }) in more.misses {
            let own = self.misses.entry(why).or_default();
            let mut samples = Vec::from_iter(own.samples.drain(..).chain(samples));
            samples.sort_by_key(|(time, _)| *time);
            own.count += count;
            samples.into_iter().for_each(|sample| own.add_sample(sample));
        }
    }

    pub fn drop_samples(&mut self) {
        for missed in self.misses.values_mut() {
            missed.samples.clear();
        }
    }

    /// The latest misses, by their reasons.
    pub fn samples(&self) -> impl Iterator<Item = (Time, Miss, &Fields)> {
        self.misses.iter().flat_map(|(why, missed)| {
            missed.samples.iter().map(move |(time, fields)| (*time, *why, fields))
        })
    }
}

impl Statistics {
    pub fn get(&self, rule: &str) -> Option<&RuleStats> {
        self.by_rule.get(rule)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Name, &RuleStats)> {
        self.by_rule.iter()
    }

    pub fn of(&mut self, rule: &Name) -> &mut RuleStats {
        let position = self.find_or_add(rule);
        &mut self.by_rule[position]
    }

    /// The position of a rule, which is found without hashing if it is `likely`.
    #[inline]
    fn position(&mut self, rule: &Name, likely: usize) -> usize {
        match self.by_rule.get_index(likely) {
            Some((name, _)) if is_same(name, rule) => likely,
            _ => self.find_or_add(rule),
        }
    }

    #[inline(never)]
    fn find_or_add(&mut self, rule: &Name) -> usize {
        let hash = self.by_rule.hasher().hash_one(rule);
        let found = self.by_rule.raw_entry_v1().index_from_hash(hash, |name| is_same(name, rule));
        found.unwrap_or_else(|| self.by_rule.insert_full(rule.clone(), RuleStats::default()).0)
    }

    /// Forgets all rules but these.
    pub fn retain(&mut self, is_kept: impl Fn(&Name) -> bool) {
        self.by_rule.retain(|name, _| is_kept(name));
    }

    /// Dates the misses that follow with this time.
    pub fn at(&mut self, now: Time) -> &mut Self {
        self.now = now;
        self
    }

    /// The actions of a stage are no firing of its rule.
    #[inline]
    pub fn count_firing(&mut self, firing: &Firing<'_>) {
        self.last_fired = self.position(&firing.rule.name, self.last_fired);
        self.by_rule[self.last_fired].firings += u64::from(firing.occasion == Occasion::Fired);
    }

    pub fn note_answer(&mut self, answer: &Answer, time: Time) {
        if let Err(error) = &answer.result {
            self.of(&answer.rule).error = Some((time, error.clone()));
        }
    }

    /// Adds what another thread has just counted, and dates its misses with `now`.
    pub fn merge(&mut self, more: Self, now: Time) {
        for (rule, mut stats) in more.by_rule {
            for (time, _) in stats.misses.values_mut().flat_map(|missed| &mut missed.samples) {
                *time = now;
            }
            self.of(&rule).add(stats);
        }
    }
}

impl Misses for Statistics {
    #[inline]
    fn missed(&mut self, rule: &Name, why: Miss, fields: &Fields) {
        self.last_missed = self.position(rule, self.last_missed);
        let misses = &mut self.by_rule[self.last_missed].misses;
        let missed = match misses.get_mut(&why) {
            Some(missed) => missed,
            None => misses.entry(why).or_default(),
        };
        missed.count += 1;
        missed.add_sample((self.now, fields.clone()));
    }
}
