//! What the state machine of a front end or a partition sends to the partitions of its cluster.
//!
//! On a single server none of these methods does anything.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use triplewire_engine::engine::{Engine, PartitionAssignment};
use triplewire_engine::event::FrontId;
use triplewire_engine::rules::RuleSet;
use triplewire_sparql::term::Time;

use super::state_machine::Output;
use crate::disk::{Result, encode};
use crate::log::{AdminCommand, Record};
use crate::trigger::Detected;

impl Output<'_, '_> {
    /// A front end sends new rules to all partitions, ahead of its next events.
    pub fn export_rules(&mut self, rules: &Arc<RuleSet>, engine: &Engine) {
        // A partition that has had no worker yet cannot tell the format of its records.
        if !engine.is_replaying_format1() {
            self.export_to_all(Record::Admin(engine.now(), AdminCommand::UseFormat2), engine);
        }
        self.export_to_all(Record::Rules(engine.now(), rules.clone()), engine);
    }

    /// Only a front end has anything for all partitions.
    pub fn export_to_all(&mut self, record: Record, engine: &Engine) {
        if front_id(engine).is_some() {
            self.export(None, 0, &record);
        }
    }

    /// A front end puts its id on the events of its own commits. It keeps no dead letters, so the matches
    /// whose queries failed in format 1 go to the first partition.
    pub fn export_detected(&mut self, detected: &mut Detected, time: Time, engine: &Engine) {
        let Some(front) = front_id(engine) else { return };
        let time = time.max(engine.now());
        let undecided = detected.undecided.iter_mut().map(|(event, _)| event);
        for event in detected.events.iter_mut().chain(undecided) {
            if let Some(write) = &mut event.trace.write {
                write.front = Some(front);
            }
        }
        let undecided = std::mem::take(&mut detected.undecided);
        if !undecided.is_empty() {
            self.export_events(0, undecided, |part| Record::Undecided(time, part));
        }
    }

    /// Exports the events that the engine has routed to other partitions.
    pub fn export_remote_events(&mut self, engine: &mut Engine) {
        let mut by_partition = BTreeMap::<_, Vec<_>>::new();
        for (partition, event) in engine.take_remote_events() {
            by_partition.entry(partition).or_default().push(event);
        }
        for (partition, events) in by_partition {
            self.export_events(partition, events, Record::RemoteEvents);
        }
    }

    pub fn export(&mut self, partition: Option<u32>, event_count: usize, record: &Record) {
        self.write(|txn| txn.export(partition, event_count, &encode(record)?));
    }

    /// A partition takes each record whole, so the events of a large write go to a bounded stream in
    /// several records.
    fn export_events<T: Serialize>(
        &mut self,
        partition: u32,
        events: Vec<T>,
        record: impl Fn(Vec<T>) -> Record,
    ) {
        let parts = self.write(|txn| match txn.max_export_bytes() {
            Some(max_bytes) => split(events, max_bytes),
            None => Ok(vec![events]),
        });
        for part in parts.into_iter().flatten() {
            self.export(Some(partition), part.len(), &record(part));
        }
    }
}

fn front_id(engine: &Engine) -> Option<FrontId> {
    engine.partition().and_then(PartitionAssignment::front)
}

/// Splits events, in their order, into parts of at most `max_bytes` or of a single event.
fn split<T: Serialize>(events: Vec<T>, max_bytes: usize) -> Result<Vec<Vec<T>>> {
    let mut parts = Vec::<Vec<T>>::new();
    let mut part_bytes = 0;
    for event in events {
        let bytes = encode(&event)?.len();
        part_bytes += bytes;
        match parts.last_mut() {
            Some(part) if part_bytes <= max_bytes => part.push(event),
            _ => {
                parts.push(vec![event]);
                part_bytes = bytes;
            }
        }
    }
    Ok(parts)
}
