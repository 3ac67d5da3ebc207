//! What each rule has done since the start, and why it has not fired.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::time::SystemTime;

use crate::event::{Fields, Miss, Misses, Name, Time};
use crate::limits::MISS_SAMPLES;

#[derive(Default)]
pub struct Tally(pub HashMap<Name, RuleTally>);

#[derive(Default)]
pub struct RuleTally {
    pub firings: u64,
    pub misses: BTreeMap<Miss, Missed>,
    /// The last failure of one of its queries or calls.
    pub error: Option<(Time, String)>,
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
        self.samples.extend(samples);
        self.samples.drain(..self.samples.len().saturating_sub(MISS_SAMPLES));
    }
}

impl Tally {
    pub fn of(&mut self, rule: &Name) -> &mut RuleTally {
        self.0.entry(rule.clone()).or_default()
    }

    /// Adds the misses of another.
    pub fn add(&mut self, more: Self) {
        for (rule, tally) in more.0 {
            for (why, Missed { count, samples }) in tally.misses {
                self.of(&rule).misses.entry(why).or_default().add(count, samples);
            }
        }
    }
}

impl Misses for Tally {
    fn missed(&mut self, rule: &Name, why: Miss, fields: &Fields) {
        self.of(rule)
            .misses
            .entry(why)
            .or_default()
            .add(1, [(SystemTime::now().into(), fields.clone())]);
    }
}
