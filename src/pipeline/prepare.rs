//! Turns the jobs of a batch into records, within the store's transaction.

use std::collections::{HashMap, HashSet};

use super::job::Message;
use super::{
    Applied, Commit, CommitError, Committer, EventBatch, FULL, Prepared, Proposal, Record,
};
use crate::disk::Result;
use crate::store::{Batch, Editor, UpdateError};
use crate::trigger::Triggers;

/// What makes an event a repeat, as far as the batch at hand has added to it.
#[derive(Default)]
pub struct Seen {
    ids: HashSet<u128>,
    cursors: HashMap<u128, u64>,
}

impl Committer {
    pub(super) fn prepare(
        &mut self,
        job: Message,
        batch: &mut Batch<'_, Editor<'_>>,
        prepared: &mut Prepared,
    ) -> Result<()> {
        match job {
            // On a full disk, writes are not even run.
            Message::Submit(_, reply, _) if !self.durable.has_room()? => {
                self.jam(FULL);
                drop(reply.send(Err(CommitError::Journal(FULL.into()))));
            }
            Message::Submit(input, reply, _place) => {
                match self.record_of(input, batch, &mut prepared.seen) {
                    Ok(Ok(record)) => prepared.records.push((record, Some(reply))),
                    Ok(Err(applied)) => prepared.answers.push((reply, Ok(applied))),
                    Err(UpdateError::Disk(error)) => return Err(error),
                    Err(refusal) => prepared.answers.push((reply, Err(refusal.into()))),
                }
            }
            Message::Settled(outcome) => {
                prepared.records.push((Record::Settled(self.now(), outcome), None))
            }
            Message::Answered(answer) => {
                prepared.records.push((Record::Answer(self.cautious_now(), answer), None))
            }
            Message::Missed(misses) => self.durable.core.tally.add(misses),
            Message::Freeze(reply) => self.backups.push(reply),
            Message::Inspect(look) => look(&self.durable.core),
            Message::Dispatch => self.is_dispatching = true,
            Message::Stop => {
                self.stop_at =
                    Some(self.handle.clock.steady() + self.writer.limits.shutdown_timeout)
            }
        }
        Ok(())
    }

    /// Gives the record, or the answer to an input that needs none.
    fn record_of(
        &mut self,
        input: Proposal,
        batch: &mut Batch<'_, Editor<'_>>,
        seen: &mut Seen,
    ) -> Result<Result<Record, Applied>, UpdateError> {
        let now = self.now();
        Ok(Ok(match input {
            Proposal::Write(work) => {
                let delivery = work.by.delivery();
                match self.writer.write(batch, work, now, &mut self.durable.core.tally)? {
                    // Without a record, a crash would let the update run again, after later ones.
                    (_, None) if delivery.is_some() => {
                        Record::Events(now, EventBatch { delivery, ..EventBatch::default() })
                    }
                    (applied, None) => return Ok(Err(applied)),
                    (_, Some(commit)) => {
                        commit.log_dead_letters();
                        Record::Write(commit)
                    }
                }
            }
            Proposal::Posted(key, groups) => {
                self.writer.stalled.admit(groups.iter().flat_map(|(_, events)| events))?;
                self.writer.check_sizes(groups.iter().flat_map(|(_, events)| events))?;
                let (history, mut arrival) = (self.durable.outbox.history(), EventBatch::default());
                let mut is_new = |id: Option<u128>| -> Result<bool> {
                    let Some(id) = id else { return Ok(true) };
                    let is_new = !history.has_event_id(id)? && seen.ids.insert(id);
                    arrival.ids.extend(is_new.then_some(id));
                    Ok(is_new)
                };
                for (id, events) in if is_new(key)? { groups } else { Vec::new() } {
                    arrival.events.extend(is_new(id)?.then_some(events).into_iter().flatten());
                }
                Record::Events(now, arrival)
            }
            Proposal::Numbered(sender, mut events) => {
                let kept = self.durable.outbox.history().cursor(sender)?;
                let cursor = seen.cursors.entry(sender).or_insert(kept);
                events.retain(|(number, _)| number > cursor);
                let Some(&(last, _)) = events.last() else { return Ok(Err(Applied::default())) };
                let events = Vec::from_iter(events.into_iter().map(|(_, event)| event));
                self.writer.stalled.admit(&events)?;
                self.writer.check_sizes(&events)?;
                *cursor = last;
                let cursor = Some((sender, last));
                Record::Events(now, EventBatch { events, cursor, ..EventBatch::default() })
            }
            Proposal::Signal(arrival) => Record::Events(self.cautious_now(), arrival),
            Proposal::Rules(rules) => {
                self.writer.triggers = Triggers::new(rules.clone()).into();
                Record::Rules(self.cautious_now(), rules)
            }
            Proposal::Order(order) => Record::Order(self.cautious_now(), order),
            Proposal::Intent(intent) => {
                self.intent_since = self.handle.clock.steady();
                Record::Intent(intent)
            }
            Proposal::Outcome { commit } => {
                let commits = self.durable.core.intent.iter().flat_map(|intent| &intent.commits);
                commits.filter(|it| it.number <= commit).for_each(Commit::log_dead_letters);
                batch.commit = commit;
                Record::Outcome { commit }
            }
        }))
    }
}
