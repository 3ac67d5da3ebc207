//! Turns the proposals of one batch into records, within the store's transaction.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use tokio::sync::oneshot;
use triplewire_engine::event::Event;
use triplewire_engine::rules::{Kind, Rule};
use triplewire_sparql::term::{Misses, Time};

use super::admission::Pressure;
use super::capacity::{Capacity, Fork, Trial};
use super::handle::Reply;
use super::refusal::note_refusal;
use super::{
    Applied, CommitError, HoldsState, Proposal, State, StateMachine, WriteRequest, Writer, known,
};
use crate::disk::Result;
use crate::input::Message;
use crate::log::{AdminCommand, AppendError, EventBatch, Intent, Readmitted, Record, sender_id};
use crate::outbox::{Delivery, OutboxReader};
use crate::store::upstream::Delta;
use crate::store::{self, Editor, UpdateError};

pub type StoreTxn<'b, 't> = store::Batch<'b, Editor<'t>>;

#[derive(Default)]
pub struct Batch {
    pub records: Vec<Record>,
    /// Who waits for each of the records.
    pub replies: Vec<Option<Reply>>,
    /// Who waits only for the end of the batch.
    pub barriers: Vec<oneshot::Sender<()>>,
    /// Answers without a record. They too rest on the batch's earlier writes, so they wait for it.
    answers: Vec<(Reply, Result<Applied, CommitError>)>,
    /// The event ids and the senders' cursors of this batch, which the outbox does not have yet.
    event_ids: HashSet<u128>,
    cursors: HashMap<u128, u64>,
    fork: Fork,
}

/// What the driver lends to the execution of one proposal.
pub struct Context<'d, 'b, 't> {
    pub writer: &'d mut Writer,
    pub state: &'d mut State,
    pub txn: Option<&'d mut StoreTxn<'b, 't>>,
    /// When the proposal was submitted, which is the time of its events.
    pub arrived: Time,
    /// The time for a record that need not move the clock past deadlines that wait.
    pub watermark: Option<Time>,
}

/// What a proposal comes to, unless its request fails.
enum Executed {
    Append(Record),
    /// The proposal changes nothing, and this is its answer.
    Unchanged(Applied),
    Refused(CommitError),
    /// This driver cannot take the proposal, since it has no store or no low watermark yet.
    Unavailable,
}

impl Batch {
    pub fn push(&mut self, record: Record, reply: Option<Reply>) {
        self.records.push(record);
        self.replies.push(reply);
    }

    pub fn submit(
        &mut self,
        proposal: Proposal,
        reply: Reply,
        context: Context<'_, '_, '_>,
    ) -> Result<()> {
        match self.execute(proposal, context) {
            Ok(Executed::Append(record)) => self.push(record, Some(reply)),
            Ok(Executed::Unchanged(applied)) => self.answers.push((reply, Ok(applied))),
            Ok(Executed::Refused(refusal)) => self.answers.push((reply, Err(refusal))),
            Ok(Executed::Unavailable) => self.answers.push((reply, Err(CommitError::Stopped))),
            Err(UpdateError::Disk(error)) => return Err(error),
            Err(refusal) => self.answers.push((reply, Err(refusal.into()))),
        }
        Ok(())
    }

    /// Refuses every proposal. Returns the records that nobody would propose again.
    pub fn refuse(&mut self, cause: &AppendError) -> Vec<Record> {
        let mut unlogged = Vec::new();
        for (record, reply) in self.records.drain(..).zip(self.replies.drain(..)) {
            match reply {
                Some(reply) => drop(reply.send(Err(cause.into()))),
                None if matches!(record, Record::Tick(_)) => {}
                None => unlogged.push(record),
            }
        }
        for (_, answer) in &mut self.answers {
            *answer = Err(cause.into());
        }
        unlogged
    }

    /// Answers those who wait for the batch without a record of their own.
    pub fn answer(self) {
        for (reply, answer) in self.answers {
            drop(reply.send(answer));
        }
        for barrier in self.barriers {
            _ = barrier.send(());
        }
    }

    fn execute(
        &mut self,
        proposal: Proposal,
        Context { writer, state, mut txn, arrived, watermark }: Context<'_, '_, '_>,
    ) -> Result<Executed, UpdateError> {
        let StateMachine { engine, intent, recorded, statistics, .. } = &mut state.machine;
        let capacity = Capacity::new(&writer.limits);
        let trial = Trial {
            capacity,
            fork: &mut self.fork,
            engine,
            intent: intent.as_ref(),
            records: &self.records,
        };
        let record = match proposal {
            Proposal::Write(request) => {
                let Some(txn) = txn else { return Ok(Executed::Unavailable) };
                let wall_time = arrived + trial.engine.clock_offset();
                let written = write(request, writer, txn, arrived, statistics.at(wall_time), trial);
                return written.inspect_err(|refusal| note_refusal(statistics, refusal, wall_time));
            }
            Proposal::Posted(id, groups) => {
                let events = groups.iter().flat_map(|(_, events)| events);
                writer.admission.admit(events, Pressure::Adds)?;
                let posted = skip_known_ids(id, groups, &self.event_ids, &state.outbox.history())?;
                trial.check_events(arrived, &posted.events)?;
                self.event_ids.extend(&posted.ids);
                Record::Events(arrived, posted)
            }
            Proposal::Numbered(sender, mut events) => {
                let stored = state.outbox.history().cursor(sender)?;
                let cursor = self.cursors.entry(sender).or_insert(stored);
                events.retain(|(number, _)| number > cursor);
                let Some(&(last, _)) = events.last() else {
                    return Ok(Executed::Unchanged(Applied::default()));
                };
                let events = Vec::from_iter(events.into_iter().map(|(_, event)| event));
                writer.admission.admit(&events, Pressure::Adds)?;
                trial.check_events(arrived, &events)?;
                *cursor = last;
                let cursor = Some((sender, last));
                Record::Events(arrived, EventBatch { events, cursor, ..EventBatch::default() })
            }
            Proposal::Unread(event, cause) => {
                writer.admission.admit([&event], Pressure::Exempt)?;
                Record::Unread(arrived, event, cause)
            }
            Proposal::Signal(signal) => {
                let Some(time) = watermark else { return Ok(Executed::Unavailable) };
                Record::Events(time, signal)
            }
            Proposal::CaughtUp(sender) => match watermark {
                Some(time) if trial.engine.awaits_sender(sender_id(sender)) => {
                    Record::CaughtUp(time, sender_id(sender))
                }
                _ => return Ok(Executed::Unchanged(Applied::default())),
            },
            Proposal::FileRules(rules)
                if let Err(refusal) = HoldsState::check(&trial.engine.taken_away(&rules)) =>
            {
                return Ok(Executed::Refused(refusal.into()));
            }
            Proposal::Rules(rules) | Proposal::FileRules(rules) => {
                let time = watermark.unwrap_or_default();
                // The partitions of a cluster may skip a version, and so need all rules each time.
                let addition = rules.addition_to(&writer.triggers.rules);
                let graph =
                    addition.filter(|_| rules.version.number == 0).map(|new| new.graph.clone());
                writer.triggers = writer.triggers.followed_by(rules.clone()).into();
                match graph {
                    Some(graph) => Record::AddedRules(time, graph, Some(rules)),
                    None => Record::Rules(time, rules),
                }
            }
            Proposal::Admin(AdminCommand::Retry(ids)) => {
                retry(ids, state, watermark.unwrap_or_default())?
            }
            Proposal::Admin(command) => Record::Admin(watermark.unwrap_or_default(), command),
            Proposal::Intent(intent) => {
                trial.check_commits(&intent.commits)?;
                Record::Intent(intent)
            }
            Proposal::ResolveIntent(resolution) => {
                let Some(txn) = &mut txn else { return Ok(Executed::Unavailable) };
                txn.commit = resolution.commit;
                Record::IntentResolved(resolution)
            }
            Proposal::Outside(change) => {
                let Some(txn) = &mut txn else { return Ok(Executed::Unavailable) };
                if !writer.triggers.read_only(recorded) {
                    return Ok(Executed::Unchanged(Applied::default()));
                }
                let request = WriteRequest::outside(change);
                let misses = statistics.at(arrived + trial.engine.clock_offset());
                let write = |known: &mut StoreTxn<'_, '_>| {
                    writer.write_on_trial(known, request, arrived, misses, Some(trial))
                };
                let (applied, commit) = txn.on_known(write)??;
                let Some(commit) = commit else { return Ok(Executed::Unchanged(applied)) };
                Record::Intent(Intent {
                    commits: vec![commit],
                    ..Intent::new(Delta::default(), true)
                })
            }
            Proposal::Shared(position, learnt) => Record::Shared(position, learnt),
            Proposal::Known(change, reads) => Record::Known(change, reads),
        };
        if let Some(txn) = txn {
            known::update(txn, &state.machine, &record)?;
        }
        Ok(Executed::Append(record))
    }
}

/// An event that a rule has set aside goes into the record itself, if that rule is there to take it.
fn retry(ids: Vec<u64>, state: &mut State, time: Time) -> Result<Record> {
    let StateMachine { engine, readmitting, .. } = &mut state.machine;
    let outbox = state.outbox.history();
    let mut events = Vec::new();
    for &id in &ids {
        if let Some(Delivery { set_aside_by: Some(rule), firing, .. }) = outbox.dead_letter(id)?
            && let Some(taker) = engine.rules().get(&rule).filter(|rule| rule.active)
            && let Some(again) = events_for(taker, firing.event)
            && readmitting.insert(id)
        {
            events.extend(again.into_iter().map(|event| Readmitted {
                delivery: id,
                rule: rule.clone(),
                event,
            }));
        }
    }
    Ok(match events.is_empty() {
        true => Record::Admin(time, AdminCommand::Retry(ids)),
        false => Record::Readmit(time, events, ids),
    })
}

/// A rule sets aside the events of other rules, and as its own the messages that it cannot read. Such a message stays
/// a dead letter until the rule finds events in it.
fn events_for(rule: &Rule, set_aside: Event) -> Option<Vec<Event>> {
    if set_aside.rule != rule.name {
        return Some(vec![set_aside]);
    }
    let Kind::External(external) = &rule.kind else { return None };
    let groups = Message::of_fields(&set_aside.fields)?.read(external).ok()?;
    let fields = groups.into_iter().flat_map(|group| group.events);
    let events = fields.map(|fields| Event::new(rule.name.clone(), set_aside.time, fields));
    Some(Vec::from_iter(events)).filter(|events| !events.is_empty())
}

/// Leaves out the whole request, or single groups, if their ids have come before.
fn skip_known_ids(
    request_id: Option<u128>,
    groups: Vec<(Option<u128>, Vec<Event>)>,
    in_batch: &HashSet<u128>,
    outbox: &OutboxReader,
) -> Result<EventBatch> {
    let mut ids = IndexSet::new();
    let mut is_new = |id: Option<u128>| -> Result<bool> {
        let Some(id) = id else { return Ok(true) };
        Ok(!in_batch.contains(&id) && !outbox.has_event_id(id)? && ids.insert(id))
    };
    let mut events = Vec::new();
    if is_new(request_id)? {
        for (id, group) in groups {
            match is_new(id)? {
                true if events.is_empty() => events = group,
                true => events.extend(group),
                false => {}
            }
        }
    }
    Ok(EventBatch { events, ids: ids.into_iter().collect(), ..EventBatch::default() })
}

fn write(
    request: WriteRequest,
    writer: &Writer,
    txn: &mut StoreTxn<'_, '_>,
    now: Time,
    misses: &mut dyn Misses,
    trial: Trial<'_>,
) -> Result<Executed, UpdateError> {
    let delivery = request.by.delivery();
    Ok(match writer.write_on_trial(txn, request, now, misses, Some(trial))? {
        (_, Some(commit)) => Executed::Append(Record::Write(commit)),
        // Without a record, a crash would let the update run again, after later ones.
        (_, None) if delivery.is_some() => {
            Executed::Append(Record::Events(now, EventBatch { delivery, ..EventBatch::default() }))
        }
        (applied, None) => Executed::Unchanged(applied),
    })
}
