//! What each rule holds and has done, for the status and the metrics.
//!
//! The driver publishes the counts before it starts a batch. If that batch then takes long, readers get those.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use triplewire_engine::engine::Usage;
use triplewire_engine::rules::Rule;
use triplewire_engine::statistics::{ErrorEnd, RuleStats};
use triplewire_sparql::term::{Name, Time};

use super::{CommitError, Handle, StateMachine};
use crate::outbox::Failures;

/// How long a reader waits for the driver's present counts.
const PATIENCE: Duration = Duration::from_millis(250);
/// The least time between two publications, for each rule, so that they take little of the driver's time.
const PAUSE_PER_RULE: Duration = Duration::from_micros(200);

#[derive(Default)]
pub struct Counts {
    pub rules: Vec<(Name, RuleCounts)>,
    /// The most that any one rule holds.
    pub highest: Usage,
    pub has_intent: bool,
    pub is_journal_full: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RuleCounts {
    pub stats: RuleStats,
    /// The number of open instances in each stage.
    pub stages: Vec<usize>,
    /// How many of those an earlier version of the rule has started.
    pub outdated: usize,
    /// The number of events that wait for the answer to a condition.
    pub held: usize,
    /// The number of events in the rule's windows.
    pub windowed: usize,
    /// The number of firings that `ev:gather` holds back.
    pub gathered: usize,
    /// The time of the key that is furthest ahead, and the number of events that wait for their keys' clocks.
    pub clock: Option<(Time, usize)>,
    pub failures: Failures,
}

impl RuleCounts {
    pub fn open_instances(&self) -> usize {
        self.stages.iter().sum()
    }

    /// Takes in what the outbox knows, and drops the errors whose deliveries are gone.
    pub fn set_failures(&mut self, failures: Failures) {
        self.failures = failures;
        if failures.dead == 0 {
            self.stats.end_error(ErrorEnd::NoDeadLetters);
        }
        if failures == Failures::default() {
            self.stats.delivery_error = None;
        }
    }

    pub fn add(&mut self, other: Self) {
        self.stats.add(other.stats);
        self.stages.resize(self.stages.len().max(other.stages.len()), 0);
        for (sum, count) in self.stages.iter_mut().zip(other.stages) {
            *sum += count;
        }
        self.failures.retrying += other.failures.retrying;
        self.failures.dead += other.failures.dead;
        self.outdated += other.outdated;
        self.held += other.held;
        self.windowed += other.windowed;
        self.gathered += other.gathered;
        self.clock = self.clock.or(other.clock);
    }
}

impl StateMachine {
    /// The counts of the named rule, or else of all.
    fn counts(&self, rule: Option<&str>) -> Counts {
        let Self { engine, statistics, .. } = self;
        let count = |Rule { name, .. }: &Rule| {
            let counts = RuleCounts {
                stats: statistics.get(name).cloned().unwrap_or_default(),
                stages: engine.count_open(name),
                outdated: engine.outdated_instances(name),
                held: engine.held_events(name),
                windowed: engine.windowed_events(name),
                gathered: engine.gathered_firings(name),
                clock: engine.watermark(name),
                failures: Failures::default(),
            };
            (name.clone(), counts)
        };
        Counts {
            rules: match rule {
                Some(name) => Vec::from_iter(engine.rules().get(name).map(count)),
                None => engine.rules().rules.iter().map(|rule| count(rule)).collect(),
            },
            highest: engine.highest_usage(),
            has_intent: self.intent.is_some(),
            is_journal_full: self.is_journal_full,
        }
    }
}

impl Handle {
    /// Counts that include those of the named rule, or else of all. It never waits for a slow write.
    pub async fn counts(&self, rule: Option<Name>) -> Result<Arc<Counts>, CommitError> {
        let present = self.inspect(move |machine| machine.counts(rule.as_deref()).into());
        let answer = tokio::time::timeout(PATIENCE, present).await;
        answer.unwrap_or_else(|_| Ok(self.published_counts.borrow().clone()))
    }

    /// Returns the steady time before which it should not be called again.
    pub(super) fn publish_counts(&self, machine: &StateMachine) -> Duration {
        self.published_counts.send_replace(machine.counts(None).into());
        self.clock.steady() + PAUSE_PER_RULE * machine.engine.rules().rules.len() as u32
    }
}
