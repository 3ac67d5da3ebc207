//! Refuses a request that would take a rule past `max-instances` or `max-window`.
//!
//! Only the engine can tell what events lead to, so where one of these limits is set, each request is first
//! tried on a fork of the engine.

use triplewire_engine::engine::{Discard, Engine, Usage};
use triplewire_engine::event::Event;
use triplewire_sparql::limits::{LimitExceeded, LimitKind};
use triplewire_sparql::term::Time;

use crate::config::Limits;
use crate::log::{AdminCommand, Commit, Intent, Readmitted, Record};

pub const MAX_INSTANCES: &str = "max-instances";

/// The settings `max-instances` and `max-window`.
#[derive(Clone, Copy)]
pub struct Capacity {
    instances: Option<usize>,
    events: Option<usize>,
}

/// One of those limits, for one rule.
pub struct Gauge {
    pub setting: &'static str,
    pub units: &'static str,
    pub limit: usize,
    pub used: usize,
}

impl Capacity {
    pub fn new(limits: &Limits) -> Self {
        Self { instances: limits.max_instances, events: limits.max_window }
    }

    pub fn is_limited(self) -> bool {
        self.instances.is_some() || self.events.is_some()
    }

    /// The limits that are set, with what a rule uses of each.
    pub fn gauges(self, usage: Usage) -> impl Iterator<Item = Gauge> {
        let gauge = |setting, units, limit: Option<usize>, used| {
            Some(Gauge { setting, units, limit: limit?, used })
        };
        let instances = gauge(MAX_INSTANCES, "open instances", self.instances, usage.instances);
        instances.into_iter().chain(gauge("max-window", "events", self.events, usage.events))
    }
}

/// The fork of one batch.
#[derive(Default)]
pub struct Fork {
    engine: Option<Engine>,
    /// How many of the batch's records it has taken.
    records: usize,
}

/// Tries the events of one proposal, which become the batch's next record if they pass.
pub struct Trial<'a> {
    pub capacity: Capacity,
    pub fork: &'a mut Fork,
    pub engine: &'a mut Engine,
    /// The write that is on its way to the upstream store, which is taken to succeed.
    pub intent: Option<&'a Intent>,
    /// The records of the batch so far.
    pub records: &'a [Record],
}

impl Trial<'_> {
    pub fn check_events(self, time: Time, events: &[Event]) -> Result<(), LimitExceeded> {
        if events.is_empty() {
            return Ok(());
        }
        let capacity = self.capacity;
        self.run(|fork| fire_within(capacity, fork, time, events))
    }

    /// An action's update is never refused, since its firing was acknowledged.
    pub fn check_commits(self, commits: &[Commit]) -> Result<(), LimitExceeded> {
        let capacity = self.capacity;
        self.run(|fork| {
            commits.iter().try_for_each(|commit| match commit.delivery {
                Some(_) => {
                    fire(fork, commit.time, &commit.detected.events);
                    Ok(())
                }
                None => fire_within(capacity, fork, commit.time, &commit.detected.events),
            })
        })
    }

    fn run(
        self,
        check: impl FnOnce(&mut Engine) -> Result<(), LimitExceeded>,
    ) -> Result<(), LimitExceeded> {
        // A front end holds no state, and goes by what its partitions report.
        if !self.capacity.is_limited() || self.engine.partition().is_some() {
            return Ok(());
        }
        let Fork { engine, records } = std::mem::take(self.fork);
        let mut fork = engine.unwrap_or_else(|| {
            let mut fork = self.engine.fork();
            if let Some(intent) = self.intent {
                apply_intent(&mut fork, intent);
            }
            fork
        });
        for record in &self.records[records..] {
            apply(&mut fork, record);
        }
        // A fork that has taken a refused request is dropped.
        check(&mut fork)?;
        *self.fork = Fork { engine: Some(fork), records: self.records.len() + 1 };
        Ok(())
    }
}

/// Refuses events for what they add themselves. They may also release events that were acknowledged before,
/// which can take a rule past a limit. A rule that is past one may still take what adds nothing to it.
fn fire_within(
    capacity: Capacity,
    fork: &mut Engine,
    time: Time,
    events: &[Event],
) -> Result<(), LimitExceeded> {
    fork.advance_skipping_ticks(time, &mut Discard);
    let before = usages(fork);
    let waiting_before = Vec::from_iter(fork.waiting_events());
    let alone = fork.can_wait().then(|| {
        let mut fork = fork.fork_without_waiting();
        fire(&mut fork, time, events);
        usages(&fork)
    });
    fire(fork, time, events);
    for (position, ((rule, after), waiting)) in fork.usage().zip(fork.waiting_events()).enumerate()
    {
        let before = before[position];
        let alone = alone.as_ref().map_or(after, |alone| alone[position]);
        let mut expected = Usage {
            instances: expected_count(before.instances, alone.instances, after.instances),
            events: expected_count(before.events, alone.events, after.events),
        };
        if waiting > waiting_before[position] && after.events > before.events {
            expected.events = expected.events.max(after.events);
        }
        if let Some(Gauge { setting, units, limit, used }) =
            capacity.gauges(expected).find(|gauge| gauge.used > gauge.limit)
        {
            let what =
                format!("this would give the rule {rule} {used} {units}, and the limit is {limit}");
            return Err(LimitExceeded::new(LimitKind::Busy, setting, what));
        }
    }
    Ok(())
}

/// The count that a request is held to, or 0 if it adds nothing. `alone` is the count once its own events have
/// stopped waiting. `after` is the count right after it, when the events that it released may have made room.
fn expected_count(before: usize, alone: usize, after: usize) -> usize {
    match alone.saturating_sub(before) {
        0 => 0,
        added => before.min(after) + added,
    }
}

fn usages(engine: &Engine) -> Vec<Usage> {
    engine.usage().map(|(_, usage)| usage).collect()
}

fn fire(fork: &mut Engine, time: Time, events: &[Event]) {
    fork.advance_skipping_ticks(time, &mut Discard);
    fork.in_request(&mut Discard, |fork, sink| {
        for event in events {
            fork.fire(&mut Event { time: fork.wall_time(), ..event.clone() }, sink);
        }
    });
}

/// Does to the fork what the record will do to the engine.
fn apply(fork: &mut Engine, record: &Record) {
    match record {
        Record::Write(commit) => fire(fork, commit.time, &commit.detected.events),
        Record::Events(time, batch) => fire(fork, *time, &batch.events),
        Record::Tick(time) | Record::CaughtUp(time, _) => fire(fork, *time, &[]),
        Record::Answer(time, answer) => {
            fire(fork, *time, &[]);
            fork.answer(answer.clone(), &mut Discard);
        }
        Record::Rules(time, rules) => {
            fire(fork, *time, &[]);
            fork.replace_rules(rules.clone(), &mut Discard);
        }
        Record::AddedRules(time, _, Some(rules)) => {
            fire(fork, *time, &[]);
            fork.add_rules(rules.clone(), &mut Discard);
        }
        Record::Admin(_, AdminCommand::Abort(id)) => _ = fork.abort(*id, &mut Discard),
        Record::Readmit(time, events, _) => {
            fire(fork, *time, &[]);
            for Readmitted { rule, event, .. } in events {
                fork.readmit(rule, event.clone(), &mut Discard);
            }
        }
        Record::Intent(intent) => apply_intent(fork, intent),
        // These add nothing to what a rule holds, or never follow a proposal that is tried.
        Record::Admin(..)
        | Record::AddedRules(.., None)
        | Record::Settled(..)
        | Record::IntentResolved(_)
        | Record::Shared(..)
        | Record::Known(..)
        | Record::Restored { .. }
        | Record::RemoteEvents(_)
        | Record::Unread(..)
        | Record::Undecided(..) => {}
    }
}

fn apply_intent(fork: &mut Engine, intent: &Intent) {
    for commit in &intent.commits {
        fire(fork, commit.time, &commit.detected.events);
    }
}
