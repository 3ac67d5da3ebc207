//! What each record does to the engine and the outbox.
//!
//! A running server, recovery and rule tests all go through [`Core::apply`], so they cannot differ.

use super::record::{Applied, Arrival, Intent, Order, Record};
use super::{Commit, Tally};
use crate::disk::Result;
use crate::engine::{Engine, Firing, Occasion, Question, Sink};
use crate::event::{Event, Fields, Miss, Misses, Name, Time};
use crate::outbox::{Ledger, Notice, Patch};

/// The state that follows from the journal, apart from the store and the outbox.
#[derive(Default)]
pub struct Core {
    pub engine: Engine,
    /// A write to the upstream store whose outcome is not recorded yet.
    pub intent: Option<Intent>,
    pub tally: Tally,
    /// The engine's questions that nobody has taken yet.
    pub questions: Vec<Question>,
    /// Whether the journal refused the last record.
    pub is_jammed: bool,
}

impl Core {
    /// With no ledger, the outbox has seen the record before.
    pub fn apply(&mut self, record: Record, ledger: Option<&mut Ledger<'_>>) -> Result<Applied> {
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
                let commits = intent.take().into_iter().flat_map(|intent| intent.commits);
                commits
                    .filter(|commit| commit.number <= last)
                    .for_each(|commit| out.commit(commit, engine));
                out.ledger.iter_mut().for_each(|ledger| ledger.skip_changes(last));
            }
            Record::Events(time, Arrival { events, ids, cursor, delivery }) => {
                engine.leap(time, &mut out);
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
            Record::Tick(time) => engine.leap(time, &mut out),
            Record::Answer(time, answer) => {
                engine.leap(time, &mut out);
                if let Err(error) = &answer.result {
                    out.tally.of(&answer.rule).error = Some((time, error.clone()));
                }
                engine.answer(answer, &mut out);
            }
            Record::Rules(time, rules) => {
                engine.leap(time, &mut out);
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
        }
        out.keep(Ledger::file_firings);
        out.result.map(|()| applied)
    }
}

/// Takes what the engine puts out.
struct Recorder<'a, 't> {
    ledger: Option<&'a mut Ledger<'t>>,
    tally: &'a mut Tally,
    questions: &'a mut Vec<Question>,
    result: Result<()>,
}

impl<'t> Recorder<'_, 't> {
    /// The engine takes no errors, so the first one is kept for the end.
    fn keep<T>(&mut self, work: impl FnOnce(&mut Ledger<'t>) -> Result<T>) -> Option<T> {
        let ledger = self.ledger.as_mut().filter(|_| self.result.is_ok())?;
        work(ledger).map_err(|error| self.result = Err(error)).ok()
    }

    fn commit(&mut self, commit: Commit, engine: &mut Engine) {
        let Commit { number, time, origin, change, detected, delivery } = commit;
        // The clock may have moved on while an upstream store was busy.
        let time = time.max(engine.now());
        engine.leap(time, self);
        self.keep(|ledger| ledger.record_change(&Patch { commit: number, time, origin, change }));
        self.keep(|ledger| delivery.map_or(Ok(()), |id| ledger.fulfil(id, time)));
        detected
            .events
            .into_iter()
            .for_each(|event| engine.fire(&mut Event { time, ..event }, self));
        for (event, error) in detected.undecided {
            let event = Event { number: engine.next_number(), ..event };
            let Some(rule) = engine.rules().get(&event.rule) else { continue };
            self.tally.of(&rule.name).error = Some((time, error.clone()));
            let (iri, declared) = (rule.iri.clone(), [].into());
            let notice = Notice { event, iri, occasion: Occasion::Fired, declared, part: None };
            self.keep(|ledger| ledger.record_undecided(notice, error));
        }
    }

    /// Gives how many instances or deliveries it found.
    fn obey(&mut self, order: Order, time: Time, engine: &mut Engine) -> usize {
        match order {
            Order::Abort(id) => {
                engine.leap(time, self);
                return engine.abort(id, self).into();
            }
            Order::Retry(ids) => {
                return ids
                    .into_iter()
                    .filter_map(|id| self.keep(|ledger| ledger.retry(id, time))??.action)
                    .count();
            }
            Order::Discard(ids) => {
                return ids
                    .into_iter()
                    .filter_map(|id| self.keep(|ledger| ledger.discard(id, time))?)
                    .count();
            }
            Order::Act(acts) => {
                self.ledger.iter_mut().for_each(|ledger| ledger.progress().is_mute = !acts)
            }
            Order::Bound(capacity) => engine.bound(capacity),
            Order::Follow => {
                self.ledger.iter_mut().for_each(|ledger| ledger.progress().is_followed = true)
            }
        }
        0
    }
}

impl Sink for Recorder<'_, '_> {
    fn fired(&mut self, firing: Firing<'_>) {
        self.tally.of(&firing.rule.name).firings += u64::from(firing.occasion == Occasion::Fired);
        self.keep(|ledger| ledger.record(&firing));
    }

    fn asked(&mut self, question: Question) {
        self.questions.push(question);
    }
}

impl Misses for Recorder<'_, '_> {
    fn missed(&mut self, rule: &Name, why: Miss, fields: &Fields) {
        self.tally.missed(rule, why, fields);
    }
}
