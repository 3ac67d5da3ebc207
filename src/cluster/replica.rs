//! A partition's state in a worker's memory, to the bytes of a snapshot and back.

use std::sync::Arc;

use redb::backends::InMemoryBackend;
use redb::{Database, ReadableDatabase};
use serde::{Deserialize, Serialize};
use triplewire_engine::engine::{self, PartitionAssignment};
use triplewire_sparql::term::sharing;

use super::inbox::Inbox;
use super::{Result, decode};
use crate::action::{KINDS, LoadedRules};
use crate::config::Limits;
use crate::disk::{self, Row, encode};
use crate::log::{AdminCommand, Record};
use crate::outbox::{self, Outbox};
use crate::pipeline::{State, StateMachine, Statistics};

/// What a snapshot holds.
pub struct Replica {
    pub state: State,
    pub inbox: Inbox,
    /// The number of the last message that the state and the inbox have taken.
    pub position: u64,
    /// The database of the outbox.
    pub database: Arc<Database>,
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
        assignment: PartitionAssignment,
        snapshot: Option<Vec<u8>>,
        limits: &Limits,
    ) -> Result<Self> {
        let database = Arc::new(disk::database(InMemoryBackend::new(), limits.max_memory)?);
        let mut machine = StateMachine::default();
        let mut inbox = Inbox::default();
        let mut position = 0;
        if let Some(bytes) = snapshot {
            let snapshot: Snapshot<Inbox, engine::State<LoadedRules>, Statistics> =
                sharing(|| decode(&bytes))?;
            load_tables(&database, &snapshot.tables)?;
            machine.engine = snapshot.engine.into();
            machine.tally = snapshot.tally;
            inbox = snapshot.inbox;
            position = snapshot.position;
        }
        let id = assignment.cluster.to_string();
        let mut outbox = Outbox::open(database.clone(), id, KINDS, limits.clone())?;
        if position == 0 {
            let command = AdminCommand::SetPartition(Some(assignment));
            let first = Record::Admin(machine.engine.now(), command);
            outbox.write(|txn| machine.apply(first, Some(txn)))?;
            // Events may come before the first worker's settings, and must get the ids that it gave them.
            machine.engine.set_ids_aligned(false);
        }
        Ok(Self { state: State { machine, outbox }, inbox, position, database })
    }
}

fn load_tables(database: &Database, tables: &[(String, Vec<Row>)]) -> disk::Result<()> {
    let transaction = database.begin_write()?;
    for layout in outbox::layouts() {
        let rows = tables.iter().find(|(name, _)| name == layout.table_name());
        layout.load(&transaction, rows.map_or(&[], |(_, rows)| rows))?;
    }
    Ok(transaction.commit()?)
}

/// The history may take half of what the state leaves of `limit`, so that it never holds events back.
pub fn snapshot(
    state: &mut State,
    inbox: &Inbox,
    position: u64,
    database: &Database,
    limit: u64,
) -> disk::Result<Vec<u8>> {
    let mut bytes = encode_snapshot(&state.machine, inbox, position, database)?;
    if bytes.len() as u64 > limit / 2 && trim_history(&mut state.outbox, bytes.len() as u64, limit)?
    {
        drop(bytes);
        bytes = encode_snapshot(&state.machine, inbox, position, database)?;
    }
    Ok(bytes)
}

/// Returns whether there was too much history.
fn trim_history(outbox: &mut Outbox, snapshot_bytes: u64, limit: u64) -> disk::Result<bool> {
    outbox.write(|txn| {
        let sizes = txn.history_sizes()?;
        let state_bytes = snapshot_bytes.saturating_sub(sizes.total());
        let room = limit.saturating_sub(state_bytes) / 2;
        let is_too_much = sizes.total() > room;
        if is_too_much {
            txn.trim_history(&sizes, room)?;
        }
        Ok(is_too_much)
    })
}

fn encode_snapshot(
    StateMachine { engine, tally, .. }: &StateMachine,
    inbox: &Inbox,
    position: u64,
    database: &Database,
) -> disk::Result<Vec<u8>> {
    // A durable commit frees the pages that lazy transactions have left behind.
    database.begin_write()?.commit()?;
    let transaction = database.begin_read()?;
    let mut tables = Vec::new();
    for layout in outbox::layouts() {
        let mut rows = Vec::new();
        layout.dump(&transaction, &mut |row| {
            rows.push(row);
            Ok(())
        })?;
        tables.push((layout.table_name().to_owned(), rows));
    }
    encode(&Snapshot { position, inbox, engine: engine.state(), tally, tables })
}
