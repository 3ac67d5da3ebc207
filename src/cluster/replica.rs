//! A partition's state on a worker, to a snapshot and back.
//!
//! The engine's keyed state and the outbox are each in a temporary file. A snapshot is an archive of the
//! tables of both, which passes through a temporary file too.

use std::io::{self, BufReader, Read};
use std::sync::Arc;

use redb::{Database, ReadTransaction};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use triplewire_engine::engine::PartitionAssignment;
use triplewire_engine::engine::format1::{self, Capacity};
use triplewire_engine::statistics::Statistics;
use triplewire_sparql::term::sharing;

use super::inbox::Inbox;
use super::runtime::Runtime;
use super::{Result, decode};
use crate::action::{KINDS, LoadedRules};
use crate::config::Limits;
use crate::disk::{self, Backend, Cursor, Row, Spool, buffered, encode};
use crate::log::{AdminCommand, Record};
use crate::outbox::{self, Outbox};
use crate::pipeline::{State, StateMachine};
use crate::storage::{ArchiveReader, ArchiveWriter, KeyedStore};

const TITLE: &[u8] = b"Triplewire partition\n";

pub struct Replica {
    pub state: State,
    pub inbox: Inbox,
    /// The number of the last message that the state and the inbox have taken.
    pub position: u64,
    pub databases: Databases,
}

pub struct Databases {
    outbox: Arc<buffered::Database>,
    keyed: Arc<KeyedStore>,
    files: [Spool; 2],
}

/// What a snapshot has beside its tables. The names of its fields are stored.
#[derive(Default, Serialize, Deserialize)]
struct Head<I = Inbox> {
    position: u64,
    inbox: I,
}

/// A snapshot of format 1, which is one value.
#[derive(Deserialize)]
struct Format1Snapshot {
    position: u64,
    inbox: Inbox,
    engine: format1::Snapshot<LoadedRules>,
    #[serde(rename = "tally")]
    statistics: Statistics,
    tables: Vec<(String, Vec<Row>)>,
}

/// What format 2 has in the keyed store.
type Format1State = (format1::Snapshot<LoadedRules>, Statistics);

impl Replica {
    pub fn load(
        assignment: PartitionAssignment,
        snapshot: Option<Backend>,
        runtime: &Runtime,
        limits: &Limits,
    ) -> Result<Self> {
        // One worker may hold all partitions.
        let memory = limits.max_memory / assignment.partitions as usize;
        let cache_bytes = limits.state_cache_bytes() / assignment.partitions as usize;
        let spool = Spool::new(runtime.temporary_file()?);
        let outbox_file = Spool::new(runtime.temporary_file()?);
        let outbox_database = disk::database(outbox_file.clone(), memory)?;
        let keyed_database = disk::database(spool.clone(), memory)?;
        let (head, format1_engine) = match snapshot {
            Some(file) => load_tables(file, &outbox_database, &keyed_database)?,
            None => (Head::default(), None),
        };
        let outbox_database = Arc::new(buffered::Database::new(outbox_database, memory)?);
        let keyed = Arc::new(KeyedStore::open(keyed_database, spool.clone())?);
        let mut machine = match format1_engine {
            Some((engine, statistics)) => {
                StateMachine { statistics, ..StateMachine::import(engine, &keyed, cache_bytes)? }
            }
            None => StateMachine::open(&keyed, cache_bytes)?,
        };
        let id = assignment.cluster.to_string();
        let mut outbox = Outbox::open(outbox_database.clone(), id, KINDS, limits.clone())?;
        if head.position == 0 {
            let first =
                Record::Admin(machine.engine.now(), AdminCommand::SetPartition(Some(assignment)));
            outbox.write(|txn| machine.apply(first, Some(txn)))?;
            // Events may come before the first worker's settings, and must get the ids that it gave them.
            machine.engine.replay_format1(Capacity::UNBOUNDED, false);
        }
        let databases = Databases { outbox: outbox_database, keyed, files: [outbox_file, spool] };
        Ok(Self {
            state: State { machine, outbox },
            inbox: head.inbox,
            position: head.position,
            databases,
        })
    }
}

/// Gives the engine's state too if the snapshot is of format 1, which does not have that in tables.
fn load_tables(
    file: Backend,
    outbox: &Database,
    keyed: &Database,
) -> Result<(Head, Option<Format1State>)> {
    let stream = || BufReader::new(Cursor::new(file.clone()));
    let Some(mut archive) =
        ArchiveReader::open(stream(), TITLE, "snapshot").map_err(disk::DiskError::from)?
    else {
        let mut bytes = Vec::new();
        stream().read_to_end(&mut bytes).map_err(disk::DiskError::from)?;
        let Format1Snapshot { position, inbox, engine, statistics, tables } =
            sharing(|| decode(&bytes))?;
        load_format1_tables(outbox, &tables)?;
        return Ok((Head { position, inbox }, Some((engine, statistics))));
    };
    let load = || -> disk::Result<Head> {
        let head: ByteBuf = archive.head()?;
        let outbox_txn = outbox.begin_write()?;
        let keyed_txn = keyed.begin_write()?;
        archive.load_tables(
            &[(&outbox_txn, &outbox::layouts()), (&keyed_txn, &KeyedStore::layouts())],
            || Ok(()),
        )?;
        outbox_txn.commit()?;
        keyed_txn.commit()?;
        disk::decode(&head)
    };
    Ok((load()?, None))
}

fn load_format1_tables(database: &Database, tables: &[(String, Vec<Row>)]) -> disk::Result<()> {
    let transaction = database.begin_write()?;
    for layout in outbox::layouts() {
        let rows = tables.iter().find(|(name, _)| name == layout.table_name());
        layout.load(&transaction, rows.map_or(&[], |(_, rows)| rows))?;
    }
    Ok(transaction.commit()?)
}

/// A partition at one position, which can be written while the partition goes on.
pub struct Frozen {
    head: ByteBuf,
    outbox: ReadTransaction,
    keyed: ReadTransaction,
}

impl Databases {
    /// Fails if the disk has no room for what was written. The partition must then be given up, since its
    /// writes would pile up in memory. Nothing is lost, because the stream has it all.
    pub fn check_room(&self) -> disk::Result<()> {
        for file in &self.files {
            if !file.drain()? {
                let cause = "the temporary directory is full (TMPDIR)";
                return Err(io::Error::new(io::ErrorKind::StorageFull, cause).into());
            }
        }
        Ok(())
    }

    /// Saves about `quota` bytes of the state that has changed. Gives nothing if more is left.
    pub fn freeze(
        &self,
        machine: &mut StateMachine,
        inbox: &Inbox,
        position: u64,
        quota: usize,
    ) -> disk::Result<Option<Frozen>> {
        if !machine.save(&self.keyed, quota)? {
            return Ok(None);
        }
        self.keyed.start_checkpoint(|| Ok(true))?;
        self.keyed.flush()?;
        // A durable commit frees the pages that lazy transactions have left behind.
        self.outbox.start_checkpoint();
        Ok(Some(Frozen {
            head: encode(&Head { position, inbox })?.into(),
            outbox: self.outbox.read_file()?,
            keyed: self.keyed.view()?,
        }))
    }
}

impl Frozen {
    pub fn write(self, file: Backend) -> disk::Result<()> {
        let mut archive = ArchiveWriter::create(Cursor::new(file), TITLE, &self.head)?;
        archive.add_tables(&self.outbox, &outbox::layouts())?;
        archive.add_tables(&self.keyed, &KeyedStore::layouts())?;
        archive.finish()
    }
}

/// The history may take half of what the state leaves of `limit`, so that it never holds events back.
pub fn trim_history(outbox: &mut Outbox, snapshot_bytes: u64, limit: u64) -> disk::Result<()> {
    outbox.write(|txn| {
        let sizes = txn.history.sizes()?;
        let state_bytes = snapshot_bytes.saturating_sub(sizes.total());
        let room = limit.saturating_sub(state_bytes) / 2;
        if sizes.total() > room { txn.history.trim(&sizes, room) } else { Ok(()) }
    })
}
