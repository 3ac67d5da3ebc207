//! What the journal holds, and what each record does to the engine and the outbox.
//!
//! A running server and recovery both go through [`Recorder::apply`], so they cannot differ.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Commit;
use crate::disk::Result;
use crate::engine::{Engine, Firing, Sink};
use crate::event::{Event, Fields, Miss, Misses, Name, Time};
use crate::outbox::{Ledger, Outcome};
use crate::rules::RuleSet;
use crate::upstream::Delta;

#[derive(Serialize, Deserialize)]
pub enum Record {
    Write(Commit),
    Events(Time, Vec<Event>),
    /// The clock passed a deadline.
    Tick(Time),
    Rules(Time, Arc<RuleSet>),
    Settled(Outcome),
    Intent(Intent),
    /// The upstream store has every commit up to this one, and no other of the open intent.
    Outcome {
        commit: u64,
    },
}

/// What is about to be sent to the upstream store, and what fires if it gets there.
#[derive(Serialize, Deserialize)]
pub struct Intent {
    pub delta: Delta,
    pub commits: Vec<Commit>,
}

impl Intent {
    pub fn last_commit(&self) -> Option<u64> {
        self.commits.last().map(|commit| commit.number)
    }
}

impl Record {
    /// Losing an outcome only repeats a delivery, so it need not be synced.
    pub fn must_be_durable(&self) -> bool {
        !matches!(self, Self::Settled(_))
    }
}

/// What a record did, for whoever waits for it.
#[derive(Default)]
pub struct Applied {
    /// The commit number of a write that changed something.
    pub commit: Option<u64>,
    pub created_graph: bool,
    /// How many events were posted.
    pub accepted: usize,
    /// The CloudEvents of what they fired, if these were asked for.
    pub fired: Vec<String>,
    /// How many open instances each changed rule lost.
    pub dropped: BTreeMap<Name, usize>,
}

impl From<&Commit> for Applied {
    fn from(commit: &Commit) -> Self {
        let created_graph = !commit.change.created_graphs.is_empty();
        Self { commit: Some(commit.number), created_graph, ..Self::default() }
    }
}

/// How often each rule has missed, and why, since the start.
#[derive(Default)]
pub struct MissCounts(pub HashMap<Name, BTreeMap<Miss, u64>>);

impl MissCounts {
    pub fn add(&mut self, more: Self) {
        for (rule, counts) in more.0 {
            let own = self.0.entry(rule).or_default();
            counts.into_iter().for_each(|(why, count)| *own.entry(why).or_default() += count);
        }
    }
}

impl Misses for MissCounts {
    fn missed(&mut self, rule: &Name, why: Miss, _: &Fields) {
        *self.0.entry(rule.clone()).or_default().entry(why).or_default() += 1;
    }
}

/// Takes the engine's firings to the outbox.
pub struct Recorder<'a, 't> {
    ledger: &'a mut Ledger<'t>,
    misses: &'a mut MissCounts,
    fired: Option<Vec<String>>,
    result: Result<()>,
}

impl<'a, 't> Recorder<'a, 't> {
    pub fn new(ledger: &'a mut Ledger<'t>, misses: &'a mut MissCounts) -> Self {
        Self { ledger, misses, fired: None, result: Ok(()) }
    }

    pub fn apply(
        mut self,
        record: Record,
        engine: &mut Engine,
        intent: &mut Option<Intent>,
        list_fired: bool,
    ) -> Result<Applied> {
        let mut applied = Applied::default();
        match record {
            Record::Write(commit) => {
                applied = Applied::from(&commit);
                self.fire(commit, engine)?;
            }
            Record::Intent(next) => *intent = Some(next),
            Record::Outcome { commit: last } => {
                let commits = intent.take().into_iter().flat_map(|intent| intent.commits);
                commits
                    .filter(|commit| commit.number <= last)
                    .try_for_each(|commit| self.fire(commit, engine))?;
            }
            Record::Events(time, events) => {
                engine.advance(time, &mut self);
                (applied.accepted, self.fired) = (events.len(), list_fired.then(Vec::new));
                events.into_iter().for_each(|event| engine.fire(event, &mut self));
            }
            Record::Tick(time) => engine.advance(time, &mut self),
            Record::Rules(time, rules) => {
                engine.advance(time, &mut self);
                rules.actions.values().try_for_each(|action| self.ledger.define(action))?;
                applied.dropped = engine.replace_rules(rules);
            }
            Record::Settled(outcome) => self.ledger.settle(outcome)?,
        }
        self.result.map(|()| Applied { fired: self.fired.unwrap_or_default(), ..applied })
    }

    fn fire(&mut self, Commit { time, detected, .. }: Commit, engine: &mut Engine) -> Result<()> {
        // The clock may have moved on while an upstream store was busy.
        let time = time.max(engine.now());
        engine.advance(time, self);
        detected.events.into_iter().for_each(|event| engine.fire(Event { time, ..event }, self));
        for (event, error) in detected.undecided {
            let number = engine.next_number();
            let Some(rule) = engine.rules().get(&event.rule) else { continue };
            self.ledger.record_undecided(
                &Firing { number, rule, event: &event, stage: None, actions: &[] },
                error,
            )?;
        }
        Ok(())
    }
}

impl Sink for Recorder<'_, '_> {
    fn fired(&mut self, firing: Firing<'_>) {
        match (self.ledger.record(&firing), &mut self.fired) {
            (Ok(event), Some(fired)) if firing.stage.is_none() => fired.extend(event),
            (Ok(_), _) => {}
            (Err(error), _) => self.result = Err(error),
        }
    }
}

impl Misses for Recorder<'_, '_> {
    fn missed(&mut self, rule: &Name, why: Miss, fields: &Fields) {
        self.misses.missed(rule, why, fields);
    }
}
