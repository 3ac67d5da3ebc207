//! What each rule has done, why it has not fired, and which writes it has refused.

use std::collections::{BTreeMap, VecDeque};
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use indexmap::map::RawEntryApiV1;
use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Deserializer, Serialize};
use triplewire_sparql::term::{Fields, Miss, Misses, Name, Time, is_same};

use crate::engine::{Answer, Firing, Occasion};
use crate::limits::{KEPT_REFUSALS, MISS_SAMPLES, SAVED_SAMPLE_BYTES};

#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Statistics {
    by_rule: IndexMap<Name, RuleStats, RandomState>,
    /// The latest, oldest first.
    #[serde(skip)]
    pub refusals: VecDeque<Arc<RefusedWrite>>,
    /// The rules whose sources work again. It is only for [`Self::merge`].
    #[serde(skip)]
    pub recovered: Vec<Name>,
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
    /// The last failure of one of the rule's queries or calls, or of its source, until its cause is gone.
    pub error: Option<(Time, String)>,
    #[serde(default)]
    pub error_ends: ErrorEnd,
    /// When [`ErrorEnd::Answer`] and [`ErrorEnd::Firing`] last happened, for the errors of a cluster's other members.
    #[serde(default)]
    last_answer: Time,
    #[serde(default)]
    last_result: Time,
    /// How many attempts at the rule's actions succeeded, and how many failed.
    pub delivered: u64,
    pub failed: u64,
    pub delivery_error: Option<(Time, String)>,
}

/// What shows that the cause of a rule's error is gone. An edit of the rule ends any error. The names of the variants are
/// stored.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum ErrorEnd {
    /// A condition gets an answer.
    #[default]
    Answer,
    /// The rule fires, or its trigger's query gives a result.
    Firing,
    /// Its source says so. A new process asks the source anew.
    Recovery,
    /// The rule has no dead letters left.
    NoDeadLetters,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Missed {
    pub count: u64,
    /// The latest misses, oldest first.
    pub samples: VecDeque<Sample>,
}

/// The time of a miss, its fields, and what went wrong in its expression.
#[derive(Clone, Serialize, Deserialize)]
pub struct Sample(pub Time, pub Fields, #[serde(default)] pub Option<Name>);

/// A write that rules with `ev:refuse` have refused. The names of its fields are stored.
#[derive(Serialize, Deserialize)]
pub struct RefusedWrite {
    pub time: Time,
    pub user: Name,
    pub origin: Name,
    pub rules: Vec<Name>,
    pub message: String,
    /// The fields of the first results of its SHACL report, and how many that has in all.
    pub violations: Vec<Fields>,
    pub violation_count: usize,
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
    fn add_sample(&mut self, sample: Sample) {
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
        self.last_answer = self.last_answer.max(more.last_answer);
        self.last_result = self.last_result.max(more.last_result);
        let time = |error: &Option<(Time, String)>| error.as_ref().map(|(time, _)| *time);
        if more.error.is_some() && time(&more.error) >= time(&self.error) {
            self.error = more.error;
            self.error_ends = more.error_ends;
        }
        if time(&more.delivery_error) >= time(&self.delivery_error) {
            self.delivery_error = more.delivery_error;
        }
        for (why, Missed { count, samples }) in more.misses {
            let own = self.misses.entry(why).or_default();
            let mut samples = Vec::from_iter(own.samples.drain(..).chain(samples));
            samples.sort_by_key(|sample| sample.0);
            own.count += count;
            samples.into_iter().for_each(|sample| own.add_sample(sample));
        }
    }

    pub fn set_error(&mut self, time: Time, error: String, ends: ErrorEnd) {
        self.error = Some((time, error));
        self.error_ends = ends;
    }

    #[inline]
    pub fn end_error(&mut self, end: ErrorEnd) {
        if self.error_ends == end {
            self.error = None;
        }
    }

    #[inline]
    fn note_result(&mut self, time: Time) {
        self.last_result = time;
        self.end_error(ErrorEnd::Firing);
    }

    /// For the sum over a cluster, where one member may have the error and another what ends it.
    pub fn end_outdated_error(&mut self) {
        for (end, time) in
            [(ErrorEnd::Answer, self.last_answer), (ErrorEnd::Firing, self.last_result)]
        {
            if self.error.as_ref().is_some_and(|(since, _)| *since < time) {
                self.end_error(end);
            }
        }
    }

    pub fn drop_samples(&mut self) {
        for missed in self.misses.values_mut() {
            missed.samples.clear();
        }
    }

    /// The latest misses, by their reasons.
    pub fn samples(&self) -> impl Iterator<Item = (Miss, &Sample)> {
        (self.misses.iter())
            .flat_map(|(why, missed)| missed.samples.iter().map(move |sample| (*why, sample)))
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

    /// Forgets the rules for which `is_kept` gives `false`. It may change the others.
    pub fn retain(&mut self, is_kept: impl FnMut(&Name, &mut RuleStats) -> bool) {
        self.by_rule.retain(is_kept);
    }

    /// What a later process starts with, apart from the refusals.
    pub fn to_saved(&self) -> Self {
        let mut by_rule = self.by_rule.clone();
        let mut bytes = 0;
        for stats in by_rule.values_mut() {
            stats.end_error(ErrorEnd::Recovery);
            for missed in stats.misses.values_mut() {
                missed.samples.retain(|Sample(_, fields, _)| {
                    bytes += fields.bytes();
                    bytes <= SAVED_SAMPLE_BYTES
                });
            }
        }
        Self { by_rule, ..Self::default() }
    }

    pub fn note_refusal(&mut self, refusal: Arc<RefusedWrite>) {
        if self.refusals.len() == KEPT_REFUSALS {
            self.refusals.pop_front();
        }
        self.refusals.push_back(refusal);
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
        let stats = &mut self.by_rule[self.last_fired];
        stats.firings += u64::from(firing.occasion == Occasion::Fired);
        stats.note_result(firing.event.time);
    }

    pub fn note_answer(&mut self, answer: &Answer, time: Time) {
        let stats = self.of(&answer.rule);
        match &answer.result {
            Ok(_) => {
                stats.last_answer = time;
                stats.end_error(ErrorEnd::Answer);
            }
            Err(error) => stats.set_error(time, error.clone(), ErrorEnd::Answer),
        }
    }

    /// Adds what another thread has just counted, and dates its misses with `now`.
    pub fn merge(&mut self, more: Self, now: Time) {
        for (rule, mut stats) in more.by_rule {
            for sample in stats.misses.values_mut().flat_map(|missed| &mut missed.samples) {
                sample.0 = now;
            }
            let own = self.of(&rule);
            if stats.misses.keys().any(|why| is_result_of_query(*why)) {
                own.note_result(now);
            }
            own.add(stats);
        }
        more.recovered.iter().for_each(|rule| self.of(rule).end_error(ErrorEnd::Recovery));
        more.refusals.into_iter().for_each(|refusal| self.note_refusal(refusal));
    }
}

#[inline]
fn is_result_of_query(why: Miss) -> bool {
    matches!(why, Miss::AskFalse | Miss::NoRows | Miss::Refused)
}

impl Misses for Statistics {
    #[inline]
    fn missed(&mut self, rule: &Name, why: Miss, fields: &Fields) {
        self.missed_at(self.now, rule, why, fields);
    }

    #[inline]
    fn missed_at(&mut self, time: Time, rule: &Name, why: Miss, fields: &Fields) {
        self.last_missed = self.position(rule, self.last_missed);
        let stats = &mut self.by_rule[self.last_missed];
        if is_result_of_query(why) {
            stats.note_result(time);
        }
        let missed = match stats.misses.get_mut(&why) {
            Some(missed) => missed,
            None => stats.misses.entry(why).or_default(),
        };
        missed.count += 1;
        missed.add_sample(Sample(time, fields.clone(), None));
    }

    fn explain_error(&mut self, rule: &Name, cause: String) {
        let errors = self.of(rule).misses.get_mut(&Miss::ExpressionError);
        if let Some(latest) = errors.and_then(|errors| errors.samples.back_mut()) {
            latest.2 = Some(cause.into());
        }
    }
}
