//! What each record does to the engine and the outbox.
//!
//! A running server, a worker, recovery and rule tests all go through [`StateMachine::apply`], so they
//! cannot differ.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use triplewire_engine::engine::{ConditionRequest, Engine, Firing, Sink};
use triplewire_engine::event::{Event, SenderId};
use triplewire_engine::rules::{Action, Rule, RuleSet};
use triplewire_engine::state::catch_state_error;
use triplewire_engine::statistics::{ErrorEnd, Statistics};
use triplewire_sparql::term::{Fields, Miss, Misses, Name, Time};

use crate::disk::{DiskError, Result};
use crate::history::{FiringRecord, Patch};
use crate::log::{
    AdminCommand, Commit, Committed, EventBatch, Intent, Log, Readmitted, Record, Resolution,
    SharedPosition, sender_id,
};
use crate::outbox::{DeliveryBatch, OrderingKey, Outbox, OutboxTxn};
use crate::trigger::{Reads, has_digest};

/// All that follows from a log, apart from the store.
pub struct State {
    pub machine: StateMachine,
    pub outbox: Outbox,
}

/// The part of the state that is not in the outbox's tables.
#[derive(Default)]
pub struct StateMachine {
    pub engine: Engine,
    /// A write to the upstream store whose outcome is not recorded yet.
    pub intent: Option<Intent>,
    /// The quads of the upstream store that are known.
    pub recorded: Arc<Reads>,
    pub shared: SharedPosition,
    pub statistics: Statistics,
    /// Whether the rules have changed since [`Self::save`] last wrote them.
    pub has_unsaved_rules: bool,
    /// Whether the log refused the last record.
    pub is_journal_full: bool,
    /// The dead letters whose events are in a record that has not been applied yet.
    pub readmitting: HashSet<u64>,
}

/// Work that the driver hands out, and whose result it needs.
pub enum Effect {
    Run(DeliveryBatch),
    Ask(Box<ConditionRequest>),
    /// Tells the receiver of an action that nothing waits for it under this ordering key. It has no result.
    ReportCaughtUp(Arc<Action>, OrderingKey),
}

/// What a record did, for whoever waits for it.
#[derive(Default)]
pub struct Applied {
    /// The commit number of a write that changed something.
    pub commit: Option<u64>,
    pub created_graph: bool,
    /// How many events, instances or deliveries the record concerned.
    pub count: usize,
    /// The events of a backfill that was only tried.
    pub tried: Vec<Event>,
    /// How often a rule has set an event aside as a dead letter.
    pub set_aside: usize,
    /// How many open instances each changed rule lost.
    pub dropped: BTreeMap<Name, usize>,
}

impl From<&Commit> for Applied {
    fn from(commit: &Commit) -> Self {
        Self {
            commit: Some(commit.number),
            created_graph: !commit.change.created_graphs.is_empty(),
            count: commit.detected.events.len(),
            ..Self::default()
        }
    }
}

impl State {
    /// Applies what the log has committed, in one transaction of the outbox.
    ///
    /// Returns what each record did, with its [`Committed::own_number`].
    pub fn apply_committed(&mut self, log: &mut impl Log) -> Result<Vec<(Option<u64>, Applied)>> {
        let committed = log.take_committed();
        if committed.is_empty() {
            return Ok(Vec::new());
        }
        let position = log.position();
        self.outbox.write(|txn| {
            txn.set_log_position(position.frame, position.bytes);
            let mut results = Vec::with_capacity(committed.len());
            for Committed { record, own_number } in committed {
                results.push((own_number, self.machine.apply(record, Some(txn))?));
            }
            Ok(results)
        })
    }

    /// The condition requests that have not been handed out yet, and the deliveries that are due.
    pub fn take_effects(&mut self, now: Time) -> Result<impl Iterator<Item = Effect>> {
        let deliveries = self.outbox.start(now)?.into_iter().map(Effect::Run);
        let conditions =
            self.machine.engine.take_requests().into_iter().map(Box::new).map(Effect::Ask);
        let engine = &self.machine.engine;
        let caught_up = self.outbox.caught_up(engine.rules().actions.values(), now)?;
        let reports =
            caught_up.into_iter().map(|(action, key)| Effect::ReportCaughtUp(action, key));
        Ok(conditions.chain(deliveries).chain(reports))
    }
}

impl StateMachine {
    /// `txn` is `None` if the outbox has seen the record before.
    pub fn apply(&mut self, record: Record, txn: Option<&mut OutboxTxn<'_>>) -> Result<Applied> {
        catch_state_error(|| self.apply_record(record, txn))?
    }

    fn apply_record(&mut self, record: Record, txn: Option<&mut OutboxTxn<'_>>) -> Result<Applied> {
        let Self {
            engine,
            intent,
            recorded,
            shared,
            statistics,
            has_unsaved_rules,
            readmitting,
            ..
        } = self;
        let mut output = Output { txn, statistics, set_aside: 0, result: Ok(()) };
        let mut applied = Applied::default();
        match record {
            Record::Write(commit) => {
                applied = Applied::from(&commit);
                output.apply_commit(commit, engine);
            }
            Record::Known(_, Some(reads)) => *recorded = reads,
            Record::Known(_, None) => {}
            Record::Shared(position, _) => *shared = position,
            Record::Intent(next) => {
                applied.commit = next.last_commit();
                *intent = Some(next);
            }
            Record::IntentResolved(resolution) => {
                if let Some(intent) = intent.take() {
                    output.resolve_intent(intent, &resolution, engine);
                }
                *shared = resolution.position.unwrap_or(*shared);
                output.update(|txn| txn.history.skip_changes(resolution.commit));
            }
            Record::Events(time, batch) => {
                applied.count = batch.events.len();
                output.apply_events(batch, time, engine);
            }
            Record::Restored { number, has_upstream } => {
                // The store has moved on, and must not be sent an old write.
                *intent = None;
                *recorded = Arc::default();
                *shared = SharedPosition::default();
                engine.skip_numbers(number);
                output.update(|txn| txn.resume_after_restore(number, has_upstream));
            }
            Record::Tick(time) => engine.advance_skipping_ticks(time, &mut output),
            Record::Answer(time, answer) => {
                engine.advance_skipping_ticks(time, &mut output);
                output.statistics.note_answer(&answer, engine.wall_time());
                engine.in_request(&mut output, |engine, output| engine.answer(answer, output));
            }
            Record::Rules(time, rules) => {
                engine.advance_skipping_ticks(time, &mut output);
                output.export_rules(&rules, engine);
                for action in rules.actions.values() {
                    output.write(|txn| txn.define_action(action));
                }
                output.adapt_statistics(engine.rules(), &rules);
                applied.dropped = engine.replace_rules(rules, &mut output);
                *has_unsaved_rules = true;
            }
            Record::AddedRules(time, graph, loaded) => {
                let load = || engine.rules().with_stored_graph(graph).map(Arc::new);
                let rules = loaded.map_or_else(load, Ok).map_err(|problems| {
                    DiskError::Damaged(format!(
                        "the journal has rules that do not load: {problems}"
                    ))
                })?;
                engine.advance_skipping_ticks(time, &mut output);
                let actions = match rules.addition_to(engine.rules()) {
                    Some(addition) => addition.actions.clone(),
                    None => rules.actions.values().cloned().collect(),
                };
                for action in &actions {
                    output.write(|txn| txn.define_action(action));
                }
                engine.add_rules(rules, &mut output);
                *has_unsaved_rules = true;
            }
            Record::Admin(time, command) => {
                applied.count = output.apply_admin(command, time, engine);
            }
            Record::Settled(time, mut outcome) => {
                for attempt in &mut outcome.attempts {
                    attempt.time = attempt.time + engine.clock_offset();
                    attempt.count_in(output.statistics.of(&attempt.rule));
                }
                output.write(|txn| txn.settle(outcome, time));
            }
            Record::RemoteEvents(events) => engine.in_request(&mut output, |engine, output| {
                for event in events {
                    engine.receive(event, output);
                }
            }),
            Record::CaughtUp(time, sender) => {
                engine.advance_skipping_ticks(time, &mut output);
                output.export_to_all(Record::CaughtUp(engine.now(), sender), engine);
                engine.note_caught_up(sender);
            }
            Record::Readmit(time, events, ids) => {
                applied.count =
                    events.len() + output.apply_admin(AdminCommand::Retry(ids), time, engine);
                engine.advance_skipping_ticks(time, &mut output);
                engine.in_request(&mut output, |engine, output| {
                    for Readmitted { delivery, rule, event } in events {
                        readmitting.remove(&delivery);
                        output.write(|txn| txn.discard(delivery, time));
                        engine.readmit(&rule, event, output);
                    }
                });
            }
            Record::Unread(time, event, cause) => output.record_unread(event, cause, time, engine),
            Record::Undecided(time, matches) => output.record_undecided(matches, time, engine),
        }
        output.export_remote_events(engine);
        output.result.map(|()| Applied { set_aside: output.set_aside, ..applied })
    }
}

/// Takes what the engine puts out while one record is applied.
pub(super) struct Output<'a, 't> {
    txn: Option<&'a mut OutboxTxn<'t>>,
    statistics: &'a mut Statistics,
    set_aside: usize,
    /// The engine's sink cannot fail, so the first error is kept here until the record ends.
    result: Result<()>,
}

impl<'t> Output<'_, 't> {
    /// Writes to the outbox, unless it has seen the record before or an earlier write has failed.
    pub fn write<T>(&mut self, work: impl FnOnce(&mut OutboxTxn<'t>) -> Result<T>) -> Option<T> {
        let txn = self.txn.as_mut().filter(|_| self.result.is_ok())?;
        work(txn).map_err(|error| self.result = Err(error)).ok()
    }

    /// As [`Self::write`], for a change that cannot fail.
    fn update(&mut self, change: impl FnOnce(&mut OutboxTxn<'t>)) {
        if let Some(txn) = &mut self.txn {
            change(txn);
        }
    }

    /// An edit of a rule's document ends its error. A removed rule keeps its counts while the history has its firings, in
    /// case it comes back.
    fn adapt_statistics(&mut self, old: &RuleSet, new: &RuleSet) {
        let history = self.txn.as_ref().map(|txn| &txn.history);
        self.statistics.retain(|name, stats| {
            let [old, new] = [old, new].map(|rules| rules.get(name).map(|rule| &rule.source));
            if stats.error.is_some() && stats.error_ends != ErrorEnd::NoDeadLetters && old != new {
                stats.error = None;
            }
            if new.is_some() {
                return true;
            }
            stats.misses.clear();
            history.is_none_or(|history| history.has_firing_of(name).unwrap_or(true))
        });
    }

    fn apply_events(&mut self, batch: EventBatch, time: Time, engine: &mut Engine) {
        let EventBatch { events, ids, cursor, delivery } = batch;
        engine.advance_skipping_ticks(time, self);
        let time = engine.now();
        self.write(|txn| txn.record_event_ids(&ids, time));
        if let Some((sender, number)) = cursor {
            self.write(|txn| txn.move_cursor(sender, number));
        }
        if let Some(delivery) = delivery {
            self.write(|txn| txn.complete(delivery, time));
        }
        self.fire(events, cursor.map(|(sender, _)| sender_id(sender)), engine);
    }

    /// Gives the events of one request the present time, and fires them.
    fn fire(&mut self, events: Vec<Event>, sender: Option<SenderId>, engine: &mut Engine) {
        let time = engine.wall_time();
        engine.in_request(self, |engine, output| {
            for mut event in events {
                event.time = time;
                event.trace.sender = sender;
                engine.fire(&mut event, output);
            }
        });
    }

    fn resolve_intent(&mut self, intent: Intent, resolution: &Resolution, engine: &mut Engine) {
        let is_whole = intent.last_commit().is_none_or(|number| number <= resolution.commit);
        let is_outside = intent.is_outside();
        for mut commit in intent.commits {
            if is_outside {
                // The change feed has no value to give for a digest.
                commit.change.removed.retain(|quad| !has_digest(quad));
                commit.change.added.retain(|quad| !has_digest(quad));
            }
            if commit.number <= resolution.commit {
                self.apply_commit(commit, engine);
            } else if let Some(delivery) =
                commit.delivery.filter(|_| resolution.has_fired_elsewhere)
            {
                self.write(|txn| txn.complete(delivery, commit.time));
            }
        }
        if is_whole || resolution.has_fired_elsewhere {
            for (delivery, time) in intent.unchanged {
                self.write(|txn| txn.complete(delivery, time));
            }
        }
    }

    fn apply_commit(&mut self, commit: Commit, engine: &mut Engine) {
        let Commit { number, time, origin, user, change, mut detected, delivery } = commit;
        self.export_detected(&mut detected, time, engine);
        // The clock may have moved on while an upstream store was busy.
        let time = time.max(engine.now());
        engine.advance_skipping_ticks(time, self);
        self.write(|txn| {
            txn.history.record_change(&Patch {
                commit: number,
                time: engine.wall_time(),
                origin,
                user,
                change,
            })
        });
        if let Some(delivery) = delivery {
            self.write(|txn| txn.complete(delivery, time));
        }
        self.fire(detected.events, None, engine);
        self.record_undecided(detected.undecided, time, engine);
    }

    /// A front end keeps no dead letters, so its go to the first partition.
    fn record_unread(&mut self, event: Event, cause: String, time: Time, engine: &mut Engine) {
        if engine.partition().is_some_and(|own| own.front().is_some()) {
            return self.export(Some(0), 1, &Record::Unread(time, event, cause));
        }
        let time = time + engine.clock_offset();
        let event = Event { number: engine.next_number(), time, ..event };
        let Some(rule) = engine.rules().get(&event.rule) else { return };
        self.statistics.of(&rule.name).set_error(time, cause.clone(), ErrorEnd::NoDeadLetters);
        self.write(|txn| {
            txn.record_set_aside(rule.name.clone(), FiringRecord::of_event(rule, event), cause)
        });
    }

    fn record_undecided(&mut self, matches: Vec<(Event, String)>, time: Time, engine: &mut Engine) {
        for (event, error) in matches {
            let event = Event { number: engine.next_number(), ..event };
            let Some(rule) = engine.rules().get(&event.rule) else { continue };
            self.statistics.of(&rule.name).set_error(time, error.clone(), ErrorEnd::NoDeadLetters);
            self.write(|txn| txn.record_undecided(FiringRecord::of_event(rule, event), error));
        }
    }

    /// Returns how many instances or deliveries the command found.
    fn apply_admin(&mut self, command: AdminCommand, time: Time, engine: &mut Engine) -> usize {
        let mut found = 0;
        match command {
            AdminCommand::Abort(id) => {
                engine.advance_skipping_ticks(time, self);
                found = engine.abort(engine.recorded_id(id), self).into();
            }
            AdminCommand::AbortSome(ids) => {
                engine.advance_skipping_ticks(time, self);
                found = ids.into_iter().filter(|id| engine.abort(*id, self)).count();
            }
            AdminCommand::AbortAll(rule) => {
                engine.advance_skipping_ticks(time, self);
                found = engine.abort_all(&rule, self);
            }
            AdminCommand::Retry(ids) => {
                for id in ids {
                    let retried = self.write(|txn| txn.retry(id, time)).flatten();
                    found += usize::from(retried.is_some_and(|retried| retried.action.is_some()));
                }
            }
            AdminCommand::Discard(ids) => {
                for id in ids {
                    let discarded = self.write(|txn| txn.discard(id, time)).flatten();
                    found += usize::from(discarded.is_some());
                }
            }
            AdminCommand::SetActionsEnabled(enabled) => {
                self.update(|txn| txn.set_actions_enabled(enabled));
            }
            AdminCommand::UseFormat2 => {
                engine.end_format1();
                self.update(|txn| txn.set_unique_webhook_ids(true));
            }
            AdminCommand::UseFormat1(settings) => {
                engine.replay_format1(settings.capacity, settings.has_unique_ids);
                self.update(|txn| txn.set_unique_webhook_ids(settings.has_unique_ids));
            }
            AdminCommand::Started(time) => engine.note_start(time),
            AdminCommand::SetClockOffset(offset) => {
                engine.set_clock_offset(offset);
                self.update(|txn| txn.set_clock_offset(offset));
            }
            AdminCommand::EnableChangeFeed => self.update(|txn| txn.history.enable_change_feed()),
            AdminCommand::SetPartition(assignment) => {
                engine.assign(assignment.clone());
                self.write(|txn| txn.set_partition(assignment));
            }
            AdminCommand::SetProducerEpoch(epoch) => {
                self.update(|txn| txn.set_producer_epoch(epoch));
            }
            AdminCommand::RuleFilesPublished(digest) => {
                self.update(|txn| txn.set_published_files(digest))
            }
            AdminCommand::SetMaxEventBytes(bytes) => {
                self.update(|txn| txn.set_max_event_bytes(bytes));
            }
            AdminCommand::ExportsRelayed(last) => {
                self.write(|txn| txn.forget_exports(last));
            }
        }
        found
    }
}

impl Sink for Output<'_, '_> {
    fn fired(&mut self, firing: Firing<'_>) {
        self.statistics.count_firing(&firing);
        self.write(|txn| txn.record_firing(&firing));
    }

    fn set_aside(&mut self, rule: &Name, why: Miss, source: &Rule, event: Event) {
        self.set_aside += 1;
        let cause = format!("{rule} did not take the event, since {}", why.explanation());
        self.write(|txn| {
            txn.record_set_aside(rule.clone(), FiringRecord::of_event(source, event), cause)
        });
    }
}

impl Misses for Output<'_, '_> {
    fn missed(&mut self, rule: &Name, why: Miss, fields: &Fields) {
        self.statistics.missed(rule, why, fields);
    }

    fn missed_at(&mut self, time: Time, rule: &Name, why: Miss, fields: &Fields) {
        self.statistics.missed_at(time, rule, why, fields);
    }

    fn explain_error(&mut self, rule: &Name, cause: String) {
        self.statistics.explain_error(rule, cause);
    }
}
