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

#[derive(Serialize, Deserialize)]
pub enum Record {
    Write(Commit),
    Events(Time, Vec<Event>),
    /// The clock passed a deadline.
    Tick(Time),
    Rules(Time, Arc<RuleSet>),
    Settled(Outcome),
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

/// How often each rule has missed, and why, since the start.
#[derive(Default)]
pub struct MissCounts(pub HashMap<Name, BTreeMap<Miss, u64>>);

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
        list_fired: bool,
    ) -> Result<Applied> {
        let mut applied = Applied::default();
        match record {
            Record::Write(Commit { number, time, change, detected }) => {
                (applied.commit, applied.created_graph) =
                    (Some(number), !change.created_graphs.is_empty());
                engine.advance(time, &mut self);
                detected.events.into_iter().for_each(|event| engine.fire(event, &mut self));
                for (event, error) in detected.undecided {
                    let number = engine.next_number();
                    let Some(rule) = engine.rules().get(&event.rule) else { continue };
                    self.ledger.record_undecided(
                        &Firing { number, rule, event: &event, stage: None, actions: &[] },
                        error,
                    )?;
                }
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
