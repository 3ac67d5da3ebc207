//! What each rule has done since the start, and why it has not fired.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, SystemTime};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use triplewire_sparql::limits::LimitExceeded;
use triplewire_sparql::term::{Fields, Miss, Misses, Name, Time};

use crate::config::{MISS_SAMPLES, count_limit_hit};
use crate::outbox::{AttemptEvent, Entry};

/// How long a rule at its limit waits before it says so again.
const ALARM_PAUSE: Duration = Duration::from_secs(10);

#[derive(Default, Serialize, Deserialize)]
pub struct Statistics(pub HashMap<Name, RuleStats>);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RuleStats {
    pub firings: u64,
    pub misses: BTreeMap<Miss, Missed>,
    /// The last failure of one of its queries or calls, or the last limit that it reached.
    pub error: Option<(Time, String)>,
    /// Attempts at its actions.
    pub delivered: u64,
    pub failed: u64,
    pub delivery_error: Option<(Time, String)>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Missed {
    pub count: u64,
    /// The latest, oldest first.
    pub samples: VecDeque<(Time, Fields)>,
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
        let later =
            |own: Option<(Time, String)>, other| own.into_iter().chain(other).max_by_key(|it| it.0);
        self.error = later(self.error.take(), more.error);
        self.delivery_error = later(self.delivery_error.take(), more.delivery_error);
        for (why, Missed { count, samples }) in more.misses {
            let own = self.misses.entry(why).or_default();
            let mut samples = Vec::from_iter(own.samples.drain(..).chain(samples));
            samples.sort_by_key(|(time, _)| *time);
            own.add(count, samples);
        }
    }

    pub fn without_samples(mut self) -> Self {
        self.misses.values_mut().for_each(|missed| missed.samples.clear());
        self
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

    pub fn tried(&mut self, Entry { rule, time, what, .. }: &Entry) {
        let tally = self.of(rule);
        match what {
            AttemptEvent::Tried { succeeded: true, .. } => tally.delivered += 1,
            AttemptEvent::Tried { answer, .. } => {
                tally.failed += 1;
                tally.delivery_error = Some((*time, answer.clone()));
            }
            _ => {}
        }
    }

    pub fn add(&mut self, more: Self) {
        more.0.into_iter().for_each(|(rule, tally)| self.of(&rule).add(tally));
    }
}

impl Misses for Statistics {
    fn missed(&mut self, rule: &Name, why: Miss, fields: &Fields) {
        let (tally, now) = (self.of(rule), Time::from(SystemTime::now()));
        tally.misses.entry(why).or_default().add(1, [(now, fields.clone())]);
        let Some(setting) = why.setting() else { return };
        count_limit_hit(setting);
        if tally.error.as_ref().is_none_or(|(then, _)| then.until(now) > ALARM_PAUSE) {
            let excess = LimitExceeded::new(
                setting,
                format!("events are dropped, since {}", why.explanation()),
            );
            tracing::error!(%rule, "rule {rule}: {excess}");
            tally.error = Some((now, excess.to_string()));
        }
    }
}
