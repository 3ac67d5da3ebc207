//! What each rule has done since the start, and why it has not fired.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, SystemTime};

use foldhash::HashMap;

use crate::event::{Fields, Miss, Misses, Name, Time};
use crate::limits::{Excess, MISS_SAMPLES};
use crate::outbox::{Entry, Happening};

/// How long a rule at its limit waits before it says so again.
const ALARM_PAUSE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Tally(pub HashMap<Name, RuleTally>);

#[derive(Default)]
pub struct RuleTally {
    pub firings: u64,
    pub misses: BTreeMap<Miss, Missed>,
    /// The last failure of one of its queries or calls, or the last limit that it reached.
    pub error: Option<(Time, String)>,
    /// Attempts at its actions.
    pub delivered: u64,
    pub failed: u64,
    pub delivery_error: Option<(Time, String)>,
}

#[derive(Default)]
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

impl RuleTally {
    /// The latest misses, by their reasons.
    pub fn samples(&self) -> impl Iterator<Item = (Time, Miss, &Fields)> {
        self.misses.iter().flat_map(|(why, missed)| {
            missed.samples.iter().map(move |(time, fields)| (*time, *why, fields))
        })
    }
}

impl Tally {
    pub fn of(&mut self, rule: &Name) -> &mut RuleTally {
        self.0.entry(rule.clone()).or_default()
    }

    pub fn tried(&mut self, Entry { rule, time, what, .. }: &Entry) {
        let tally = self.of(rule);
        match what {
            Happening::Tried { succeeded: true, .. } => tally.delivered += 1,
            Happening::Tried { answer, .. } => {
                tally.failed += 1;
                tally.delivery_error = Some((*time, answer.clone()));
            }
            _ => {}
        }
    }

    /// Adds the misses and errors of another.
    pub fn add(&mut self, more: Self) {
        for (rule, tally) in more.0 {
            let error = &mut self.of(&rule).error;
            *error = tally.error.or(error.take());
            for (why, Missed { count, samples }) in tally.misses {
                self.of(&rule).misses.entry(why).or_default().add(count, samples);
            }
        }
    }
}

impl Misses for Tally {
    fn missed(&mut self, rule: &Name, why: Miss, fields: &Fields) {
        let (tally, now) = (self.of(rule), Time::from(SystemTime::now()));
        tally.misses.entry(why).or_default().add(1, [(now, fields.clone())]);
        let Some(setting) = why.setting() else { return };
        Excess::count(setting);
        if tally.error.as_ref().is_none_or(|(then, _)| then.until(now) > ALARM_PAUSE) {
            let excess =
                Excess::new(setting, format!("events are dropped, since {}", why.explanation()));
            tracing::error!(%rule, "rule {rule}: {excess}");
            tally.error = Some((now, excess.to_string()));
        }
    }
}
