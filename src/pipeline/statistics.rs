//! What each rule has done since the start, and why it has not fired.

use std::collections::{BTreeMap, VecDeque};

use foldhash::HashMap;
use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Deserializer, Serialize};
use triplewire_engine::engine::Answer;
use triplewire_sparql::term::{Fields, Miss, Misses, Name, Time};

use crate::config::MISS_SAMPLES;
use crate::history::{AttemptEntry, AttemptEvent};
use crate::store::UpdateError;

/// The statistics of each rule, and the time that new misses are dated with.
#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Statistics(pub HashMap<Name, RuleStats>, #[serde(skip)] Time);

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
    fn add(&mut self, count: u64, samples: impl IntoIterator<Item = (Time, Fields)>) {
        self.count += count;
        for sample in samples {
            if self.samples.len() == MISS_SAMPLES {
                self.samples.pop_front();
            }
            self.samples.push_back(sample);
        }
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
            own.add(count, samples);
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
    pub fn of(&mut self, rule: &Name) -> &mut RuleStats {
        self.0.entry(rule.clone()).or_default()
    }

    /// Dates the misses that follow with this time.
    pub fn at(&mut self, now: Time) -> &mut Self {
        self.1 = now;
        self
    }

    pub fn count_attempt(&mut self, AttemptEntry { rule, time, what, .. }: &AttemptEntry) {
        let stats = self.of(rule);
        match what {
            AttemptEvent::Tried { succeeded: true, .. } => stats.delivered += 1,
            AttemptEvent::Tried { answer, .. } => {
                stats.failed += 1;
                stats.delivery_error = Some((*time, answer.clone()));
            }
            _ => {}
        }
    }

    pub fn note_answer(&mut self, answer: &Answer, time: Time) {
        if let Err(error) = &answer.result {
            self.of(&answer.rule).error = Some((time, error.clone()));
        }
    }

    /// Makes a refusal the last error of the rule that has caused it, if one has.
    pub fn note_refusal(&mut self, refusal: &UpdateError, time: Time) {
        if let UpdateError::RuleQuery { rule, .. } = refusal {
            self.of(rule).error = Some((time, refusal.to_string()));
        }
    }

    /// Adds what another thread has just counted, and dates its misses with `now`.
    pub fn merge(&mut self, more: Self, now: Time) {
        for (rule, mut stats) in more.0 {
            for (time, _) in stats.misses.values_mut().flat_map(|missed| &mut missed.samples) {
                *time = now;
            }
            self.of(&rule).add(stats);
        }
    }
}

impl Misses for Statistics {
    fn missed(&mut self, rule: &Name, why: Miss, fields: &Fields) {
        let now = self.1;
        let stats = self.of(rule);
        stats.misses.entry(why).or_default().add(1, [(now, fields.clone())]);
    }
}
