//! The engine's state on disk. It is written and read in pieces, so it is never in memory twice.

use std::io::{self, BufWriter, Read, Write};

use redb::{Database, ReadableTable, Table, TableDefinition};
use serde::{Deserialize, Serialize};
use triplewire_engine::engine::State;
use triplewire_sparql::term::sharing;

use super::StateMachine;
use crate::action::LoadedRules;
use crate::disk::{self, DiskError, Layout, Result};

const MARK: TableDefinition<(), &[u8]> = TableDefinition::new("mark");
const PIECES: TableDefinition<u64, &[u8]> = TableDefinition::new("snapshot");
/// The intent that was open, if any.
const INTENT: TableDefinition<(), &[u8]> = TableDefinition::new("intent");

pub fn layouts() -> Vec<Box<dyn Layout>> {
    vec![Box::new(MARK), Box::new(PIECES), Box::new(INTENT)]
}

/// A page of the database is a power of two, and holds a little more than its value.
const PIECE_BYTES: usize = (256 << 10) - 256;

/// The last frame of the journal, and the last commit, that the state has seen.
#[derive(Default, Serialize, Deserialize)]
pub struct Mark {
    pub frame: u64,
    pub commit: u64,
}

/// Makes all that the database holds durable with it. Gives its size.
pub fn write(database: &Database, mark: &Mark, core: &StateMachine) -> Result<u64> {
    let transaction = disk::checkpoint_transaction(database)?;
    transaction.open_table(MARK)?.insert((), &*disk::encode(mark)?)?;
    transaction.open_table(INTENT)?.insert((), &*disk::encode(&core.intent)?)?;
    transaction.delete_table(PIECES)?;
    let mut pieces = BufWriter::with_capacity(
        PIECE_BYTES,
        Pieces { table: transaction.open_table(PIECES)?, bytes: 0 },
    );
    rmp_serde::encode::write_named(&mut pieces, core.engine.state()).map_err(io::Error::other)?;
    let bytes = pieces.into_inner().map_err(io::IntoInnerError::into_error)?.bytes;
    transaction.commit()?;
    Ok(bytes)
}

pub fn read(database: &Database) -> Result<(Mark, StateMachine)> {
    let transaction = disk::lazy_transaction(database)?;
    let Some(mark) =
        transaction.open_table(MARK)?.get(())?.map(|it| disk::decode(it.value())).transpose()?
    else {
        return Ok(Default::default());
    };
    let intent =
        transaction.open_table(INTENT)?.get(())?.map_or(Ok(None), |it| disk::decode(it.value()))?;
    let pieces = io::BufReader::with_capacity(
        PIECE_BYTES,
        Pieces { table: transaction.open_table(PIECES)?, bytes: 0 },
    );
    let state: State<LoadedRules> = sharing(|| rmp_serde::from_read(pieces))
        .map_err(|error| DiskError::Damaged(format!("the snapshot cannot be read: {error}")))?;
    Ok((mark, StateMachine { engine: state.into(), intent, ..StateMachine::default() }))
}

/// A piece is filed under the number of bytes before it.
struct Pieces<'t> {
    table: Table<'t, u64, &'static [u8]>,
    bytes: u64,
}

impl Write for Pieces<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let piece = &bytes[..bytes.len().min(PIECE_BYTES)];
        self.table.insert(self.bytes, piece).map_err(io::Error::other)?;
        self.bytes += piece.len() as u64;
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for Pieces<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let last = self.table.range(..=self.bytes).and_then(|mut it| it.next_back().transpose());
        let Some((start, piece)) = last.map_err(io::Error::other)? else { return Ok(0) };
        let count = piece
            .value()
            .get((self.bytes - start.value()) as usize..)
            .unwrap_or_default()
            .read(buffer)?;
        self.bytes += count as u64;
        Ok(count)
    }
}
