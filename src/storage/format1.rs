//! Reads the snapshot of a data directory of format 1, which kept it beside the tables of the outbox.
//!
//! The migration imports it into the keyed state, and takes a checkpoint. Only then are these tables deleted,
//! so a migration that is cut off starts again from them.

use std::io::{self, Read};

use redb::{ReadOnlyTable, ReadTransaction, ReadableTable, TableDefinition, TableError};
use serde::de::DeserializeOwned;
use triplewire_engine::engine::format1::Snapshot;
use triplewire_sparql::term::sharing;

use super::Mark;
use crate::action::LoadedRules;
use crate::disk::buffered::Database;
use crate::disk::{self, DiskError, Layout, Result};
use crate::log::Intent;

const MARK: TableDefinition<(), &[u8]> = TableDefinition::new("mark");
/// The encoded snapshot. Each piece is filed under the number of bytes before it.
const PIECES: TableDefinition<u64, &[u8]> = TableDefinition::new("snapshot");
/// The intent that was open, if any.
const INTENT: TableDefinition<(), &[u8]> = TableDefinition::new("intent");

pub fn layouts() -> Vec<Box<dyn Layout>> {
    vec![Box::new(MARK), Box::new(PIECES), Box::new(INTENT)]
}

pub struct Checkpoint {
    pub mark: Mark,
    pub engine: Snapshot<LoadedRules>,
    pub intent: Option<Intent>,
}

/// Gives nothing if the database has no snapshot.
pub fn read(database: &Database) -> Result<Option<Checkpoint>> {
    let transaction = database.read_file()?;
    let Some(mark) = read_value(&transaction, MARK)? else { return Ok(None) };
    let intent = read_value::<Option<Intent>>(&transaction, INTENT)?.flatten();
    let pieces = Pieces { table: transaction.open_table(PIECES)?, position: 0 };
    let engine = sharing(|| rmp_serde::from_read(io::BufReader::with_capacity(256 << 10, pieces)))
        .map_err(|error| DiskError::Damaged(format!("the snapshot cannot be read: {error}")))?;
    Ok(Some(Checkpoint { mark, engine, intent }))
}

pub fn delete(database: &Database) -> Result<()> {
    let transaction = database.begin_write()?;
    let file = transaction.direct()?;
    file.delete_table(MARK)?;
    file.delete_table(PIECES)?;
    file.delete_table(INTENT)?;
    transaction.commit()
}

fn read_value<T: DeserializeOwned>(
    transaction: &ReadTransaction,
    table: TableDefinition<(), &[u8]>,
) -> Result<Option<T>> {
    match transaction.open_table(table) {
        Err(TableError::TableDoesNotExist(_)) => Ok(None),
        table => table?.get(())?.map(|value| disk::decode(value.value())).transpose(),
    }
}

struct Pieces {
    table: ReadOnlyTable<u64, &'static [u8]>,
    position: u64,
}

impl Read for Pieces {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let last = self
            .table
            .range(..=self.position)
            .and_then(|mut pieces| pieces.next_back().transpose());
        let Some((start, piece)) = last.map_err(io::Error::other)? else { return Ok(0) };
        let offset = (self.position - start.value()) as usize;
        let count = piece.value().get(offset..).unwrap_or_default().read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}
