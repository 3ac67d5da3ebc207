//! A partition's state in a worker's memory, which follows from a snapshot and the stream after it.

use std::sync::Arc;

use redb::backends::InMemoryBackend;
use redb::{Database, ReadableDatabase};
use serde::{Deserialize, Serialize};
use triplewire_engine::engine::{PartitionAssignment, State};
use triplewire_sparql::term::sharing;

use super::inbox::{Inbox, Sender};
use super::log::Line;
use super::{Result, decode};
use crate::action::{KINDS, LoadedRules};
use crate::config::Limits;
use crate::disk::{self, Row, encode};
use crate::outbox::{self, Outbox};
use crate::pipeline::{AdminCommand, Applied, Record, StateMachine, Statistics};

/// What JetStream stores with a message's bytes, at most.
const MESSAGE_HEAD: u64 = 160;

pub struct Replica {
    pub core: StateMachine,
    pub outbox: Outbox,
    pub inbox: Inbox,
    /// The number of the last message that it has taken.
    pub position: u64,
    /// The size of the last snapshot, and that of the entries since.
    pub saved_bytes: u64,
    pub unsaved_bytes: u64,
    database: Arc<Database>,
}

/// It is written from references, and read into values.
#[derive(Serialize, Deserialize)]
struct Snapshot<I, S, T> {
    position: u64,
    inbox: I,
    engine: S,
    tally: T,
    tables: Vec<(String, Vec<Row>)>,
}

impl Replica {
    pub fn load(
        seat: PartitionAssignment,
        snapshot: Option<Vec<u8>>,
        limits: &Limits,
    ) -> Result<Self> {
        let database = Arc::new(disk::database(InMemoryBackend::new(), limits.max_memory)?);
        let saved_bytes = snapshot.as_ref().map_or(0, Vec::len) as u64;
        let (mut core, mut inbox, mut position) = (StateMachine::default(), Inbox::default(), 0);
        if let Some(bytes) = snapshot {
            let snapshot: Snapshot<Inbox, State<LoadedRules>, Statistics> =
                sharing(|| decode(&bytes))?;
            let transaction = database.begin_write()?;
            for layout in outbox::layouts() {
                let rows = snapshot.tables.iter().find(|(name, _)| name == layout.table_name());
                layout.load(&transaction, rows.map_or(&[], |(_, rows)| rows))?;
            }
            transaction.commit()?;
            (core.engine, core.tally) = (snapshot.engine.into(), snapshot.tally);
            (inbox, position) = (snapshot.inbox, snapshot.position);
        }
        let mut outbox =
            Outbox::open(database.clone(), seat.cluster.to_string(), KINDS, limits.clone())?;
        if position == 0 {
            let first = Record::Order(core.engine.now(), AdminCommand::Sit(Some(seat)));
            outbox.write(|ledger| core.apply(first, Some(ledger)))?;
            // Events may come before the first worker's settings, and must get the ids that it gave them.
            core.engine.set_ids_aligned(false);
        }
        Ok(Self { core, outbox, inbox, position, saved_bytes, unsaved_bytes: 0, database })
    }

    /// Tells `done` what each record did.
    pub fn apply(
        &mut self,
        lines: Vec<Line>,
        mut done: impl FnMut(Sender, u64, Applied),
    ) -> Result<()> {
        let Self { core, outbox, inbox, position, unsaved_bytes, .. } = self;
        let mut records = Vec::new();
        for (message, bytes) in lines {
            *position = message;
            let Some(bytes) = bytes else { continue };
            *unsaved_bytes += bytes.len() as u64 + MESSAGE_HEAD;
            for (sender, number, record) in inbox.take(message, decode(&bytes)?) {
                records.push((sender, number, decode(&record)?));
            }
        }
        let mut results = Vec::new();
        outbox.write(|ledger| {
            for (sender, number, record) in records {
                // Every front end relays each edition, ahead of its own next events.
                let known = core.engine.rules().edition.number;
                if !matches!(&record, Record::Rules(_, it) if it.edition.number <= known) {
                    results.push((sender, number, core.apply(record, Some(ledger))?));
                }
            }
            Ok(())
        })?;
        results.into_iter().for_each(|(sender, number, applied)| done(sender, number, applied));
        Ok(())
    }

    /// The history may take half of what the state leaves of `limit`, so that it never holds events back.
    pub fn snapshot(&mut self, limit: u64) -> Result<Vec<u8>> {
        let mut bytes = self.encode()?;
        if bytes.len() as u64 > limit / 2 && self.trim_history(bytes.len() as u64, limit)? {
            drop(bytes);
            bytes = self.encode()?;
        }
        (self.saved_bytes, self.unsaved_bytes) = (bytes.len() as u64, 0);
        Ok(bytes)
    }

    /// Tells whether there was too much of it.
    fn trim_history(&mut self, snapshot_bytes: u64, limit: u64) -> Result<bool> {
        Ok(self.outbox.write(|ledger| {
            let sizes = ledger.history_sizes()?;
            let state_bytes = snapshot_bytes.saturating_sub(sizes.total());
            let room = limit.saturating_sub(state_bytes) / 2;
            let is_too_much = sizes.total() > room;
            if is_too_much {
                ledger.trim_history(&sizes, room)?;
            }
            Ok(is_too_much)
        })?)
    }

    fn encode(&self) -> Result<Vec<u8>> {
        // It frees the pages that lazy transactions have left behind.
        self.database.begin_write()?.commit()?;
        let (transaction, mut tables) = (self.database.begin_read()?, Vec::new());
        for layout in outbox::layouts() {
            let mut rows = Vec::new();
            layout.dump(&transaction, &mut |row| {
                rows.push(row);
                Ok(())
            })?;
            tables.push((layout.table_name().to_owned(), rows));
        }
        let (position, inbox, StateMachine { engine, tally, .. }) =
            (self.position, &self.inbox, &self.core);
        Ok(encode(&Snapshot { position, inbox, engine: engine.state(), tally, tables })?)
    }
}
