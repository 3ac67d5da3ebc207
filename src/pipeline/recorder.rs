//! What each record does to the engine and the outbox.
//!
//! A running server, recovery and rule tests all go through [`StateMachine::apply`], so they cannot differ.

use std::collections::BTreeMap;

use serde::Serialize;
use triplewire_engine::engine::{
    ConditionRequest, Engine, Firing, Occasion, PartitionAssignment, Sink,
};
use triplewire_engine::event::{Event, FrontId};
use triplewire_sparql::term::{Fields, Miss, Misses, Name, Time};

use super::record::{AdminCommand, Applied, EventBatch, Intent, Record};
use super::{Commit, Effect, Statistics};
use crate::disk::{Result, encode};
use crate::outbox::{FiringRecord, Outbox, OutboxTxn, Patch};

/// The state that follows from the journal, apart from the store and the outbox.
#[derive(Default)]
pub struct StateMachine {
    pub engine: Engine,
    /// A write to the upstream store whose outcome is not recorded yet.
    pub intent: Option<Intent>,
    pub tally: Statistics,
    /// The engine's questions that nobody has taken yet.
    pub questions: Vec<ConditionRequest>,
    /// Whether the journal refused the last record.
    pub is_journal_full: bool,
}

impl StateMachine {
    /// The questions that nobody has taken yet, and the runs that are due.
    pub fn effects(
        &mut self,
        outbox: &mut Outbox,
        now: Time,
    ) -> Result<impl Iterator<Item = Effect>> {
        let runs = outbox.start(now)?.into_iter().map(Effect::Run);
        Ok(self.questions.drain(..).map(|it| Effect::Ask(Box::new(it))).chain(runs))
    }

    /// With no ledger, the outbox has seen the record before.
    pub fn apply(&mut self, record: Record, ledger: Option<&mut OutboxTxn<'_>>) -> Result<Applied> {
        let Self { engine, intent, tally, questions, .. } = self;
        let (mut out, mut applied) =
            (Recorder { ledger, tally, questions, result: Ok(()) }, Applied::default());
        match record {
            Record::Write(commit) => {
                applied = Applied::from(&commit);
                out.commit(commit, engine);
            }
            Record::Intent(next) => *intent = Some(next),
            Record::Outcome { commit: last } => {
                if let Some(intent) = intent.take() {
                    out.conclude(intent, last, engine);
                }
                out.ledger.iter_mut().for_each(|ledger| ledger.skip_changes(last));
            }
            Record::Events(time, EventBatch { events, ids, cursor, delivery }) => {
                engine.advance_skipping_ticks(time, &mut out);
                applied.count = events.len();
                let time = engine.now();
                out.keep(|ledger| ledger.record_event_ids(&ids, time));
                out.keep(|ledger| cursor.map_or(Ok(()), |it| ledger.move_cursor(it)));
                out.keep(|ledger| delivery.map_or(Ok(()), |id| ledger.fulfil(id, time)));
                events
                    .into_iter()
                    .for_each(|event| engine.fire(&mut Event { time, ..event }, &mut out));
            }
            Record::Restored { number, has_upstream } => {
                // The store has moved on, and must not be sent an old write.
                *intent = None;
                engine.skip_numbers(number);
                out.ledger.iter_mut().for_each(|ledger| ledger.resume(number, has_upstream));
            }
            Record::Tick(time) => engine.advance_skipping_ticks(time, &mut out),
            Record::Answer(time, answer) => {
                engine.advance_skipping_ticks(time, &mut out);
                if let Err(error) = &answer.result {
                    out.tally.of(&answer.rule).error = Some((time, error.clone()));
                }
                engine.answer(answer, &mut out);
            }
            Record::Rules(time, rules) => {
                engine.advance_skipping_ticks(time, &mut out);
                if front_of(engine).is_some() {
                    out.export(None, 0, &Record::Rules(engine.now(), rules.clone()));
                }
                out.keep(|ledger| {
                    rules.actions.values().try_for_each(|action| ledger.define(action))
                });
                out.tally.0.retain(|name, _| rules.get(name).is_some());
                applied.dropped = engine.replace_rules(rules);
            }
            Record::Order(time, order) => applied.count = out.obey(order, time, engine),
            Record::Settled(time, outcome) => {
                outcome.attempts.iter().for_each(|attempt| out.tally.tried(attempt));
                out.keep(|ledger| ledger.settle(outcome, time));
            }
            Record::Handed(events) => {
                events.into_iter().for_each(|it| engine.receive(it, &mut out))
            }
            Record::Undecided(time, matches) => out.undecided(matches, time, engine),
        }
        let mut handed = BTreeMap::<_, Vec<_>>::new();
        engine.hand_over().into_iter().for_each(|(to, it)| handed.entry(to).or_default().push(it));
        for (partition, events) in handed {
            out.export_events(partition, events, Record::Handed);
        }
        out.keep(OutboxTxn::file_firings);
        out.result.map(|()| applied)
    }
}

fn front_of(engine: &Engine) -> Option<FrontId> {
    engine.seat().and_then(PartitionAssignment::front)
}

/// Keeps the order. Each part has at most `most` bytes, or a single event.
fn split<T: Serialize>(events: Vec<T>, most: usize) -> Result<Vec<Vec<T>>> {
    let mut parts = Vec::<Vec<T>>::new();
    let mut part_bytes = 0;
    for event in events {
        let bytes = encode(&event)?.len();
        part_bytes += bytes;
        match parts.last_mut() {
            Some(part) if part_bytes <= most => part.push(event),
            _ => {
                parts.push(vec![event]);
                part_bytes = bytes;
            }
        }
    }
    Ok(parts)
}

/// Takes what the engine puts out.
struct Recorder<'a, 't> {
    ledger: Option<&'a mut OutboxTxn<'t>>,
    tally: &'a mut Statistics,
    questions: &'a mut Vec<ConditionRequest>,
    result: Result<()>,
}

impl<'t> Recorder<'_, 't> {
    /// The engine takes no errors, so the first one is kept for the end.
    fn keep<T>(&mut self, work: impl FnOnce(&mut OutboxTxn<'t>) -> Result<T>) -> Option<T> {
        let ledger = self.ledger.as_mut().filter(|_| self.result.is_ok())?;
        work(ledger).map_err(|error| self.result = Err(error)).ok()
    }

    fn export(&mut self, partition: Option<u32>, events: usize, record: &Record) {
        self.keep(|ledger| ledger.export(partition, events, &encode(record)?));
    }

    /// A partition takes each record whole, so the events of a large write go to a bounded stream in several.
    fn export_events<T: Serialize>(
        &mut self,
        partition: u32,
        events: Vec<T>,
        record: impl Fn(Vec<T>) -> Record,
    ) {
        let parts = self.keep(|ledger| match ledger.progress().export_bytes() {
            Some(most) => split(events, most),
            None => Ok(vec![events]),
        });
        for part in parts.into_iter().flatten() {
            self.export(Some(partition), part.len(), &record(part));
        }
    }

    /// Takes the part of an intent that the upstream store has: the commits up to `last`.
    fn conclude(&mut self, intent: Intent, last: u64, engine: &mut Engine) {
        let is_whole = intent.last_commit().is_none_or(|number| number <= last);
        for commit in intent.commits.into_iter().filter(|commit| commit.number <= last) {
            self.commit(commit, engine);
        }
        if is_whole {
            for (delivery, time) in intent.unchanged {
                self.keep(|ledger| ledger.fulfil(delivery, time));
            }
        }
    }

    fn commit(&mut self, commit: Commit, engine: &mut Engine) {
        let Commit { number, time, origin, change, mut detected, delivery } = commit;
        let undecided = detected.undecided.iter_mut().map(|(event, _)| event);
        let writes = detected.events.iter_mut().chain(undecided).flat_map(|it| &mut it.trace.write);
        writes.for_each(|write| write.front = front_of(engine));
        // The clock may have moved on while an upstream store was busy.
        let time = time.max(engine.now());
        engine.advance_skipping_ticks(time, self);
        self.keep(|ledger| ledger.record_change(&Patch { commit: number, time, origin, change }));
        self.keep(|ledger| delivery.map_or(Ok(()), |id| ledger.fulfil(id, time)));
        detected
            .events
            .into_iter()
            .for_each(|event| engine.fire(&mut Event { time, ..event }, self));
        match (front_of(engine), detected.undecided) {
            (Some(_), matches) if !matches.is_empty() => {
                self.export_events(0, matches, |part| Record::Undecided(time, part))
            }
            (_, matches) => self.undecided(matches, time, engine),
        }
    }

    fn undecided(&mut self, matches: Vec<(Event, String)>, time: Time, engine: &mut Engine) {
        for (event, error) in matches {
            let event = Event { number: engine.next_number(), ..event };
            let Some(rule) = engine.rules().get(&event.rule) else { continue };
            self.tally.of(&rule.name).error = Some((time, error.clone()));
            let (iri, declared) = (rule.iri.clone(), [].into());
            let notice =
                FiringRecord { event, iri, occasion: Occasion::Fired, declared, part: None };
            self.keep(|ledger| ledger.record_undecided(notice, error));
        }
    }

    /// Gives how many instances or deliveries it found.
    fn obey(&mut self, order: AdminCommand, time: Time, engine: &mut Engine) -> usize {
        match order {
            AdminCommand::Abort(id) => {
                engine.advance_skipping_ticks(time, self);
                return engine.abort(id, self).into();
            }
            AdminCommand::Retry(ids) => {
                return ids
                    .into_iter()
                    .filter_map(|id| self.keep(|ledger| ledger.retry(id, time))??.action)
                    .count();
            }
            AdminCommand::Discard(ids) => {
                return ids
                    .into_iter()
                    .filter_map(|id| self.keep(|ledger| ledger.discard(id, time))?)
                    .count();
            }
            AdminCommand::Act(acts) => {
                self.ledger.iter_mut().for_each(|ledger| ledger.progress().is_mute = !acts)
            }
            AdminCommand::Configure(settings) => {
                engine.bound(settings.capacity);
                engine.set_ids_aligned(settings.has_unique_ids);
                if let Some(ledger) = &mut self.ledger {
                    ledger.progress().shares_webhook_ids = !settings.has_unique_ids;
                }
            }
            AdminCommand::Follow => {
                self.ledger.iter_mut().for_each(|ledger| ledger.progress().is_followed = true)
            }
            AdminCommand::Sit(seat) => {
                engine.sit(seat.clone());
                self.keep(|ledger| ledger.sit(seat));
            }
            AdminCommand::Era(era) => self.ledger.iter_mut().for_each(|it| it.progress().era = era),
            AdminCommand::Supplied(files) => {
                self.ledger.iter_mut().for_each(|it| it.progress().supplied = Some(files))
            }
            AdminCommand::LimitEvents(bytes) => {
                self.ledger.iter_mut().for_each(|ledger| ledger.progress().max_event = bytes)
            }
            AdminCommand::Relayed(last) => drop(self.keep(|ledger| ledger.forget_exports(last))),
        }
        0
    }
}

impl Sink for Recorder<'_, '_> {
    fn fired(&mut self, firing: Firing<'_>) {
        self.tally.of(&firing.rule.name).firings += u64::from(firing.occasion == Occasion::Fired);
        self.keep(|ledger| ledger.record(&firing));
    }

    fn asked(&mut self, question: ConditionRequest) {
        self.questions.push(question);
    }
}

impl Misses for Recorder<'_, '_> {
    fn missed(&mut self, rule: &Name, why: Miss, fields: &Fields) {
        self.tally.missed(rule, why, fields);
    }
}
