//! What the durable parts share: opening a database, encoding a record, and their errors.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use redb::{Database, Durability, WriteTransaction};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::limits::CACHE_BYTES;

#[derive(Debug, thiserror::Error)]
pub enum DiskError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("database error: {0}")]
    Database(Box<redb::Error>),
    #[error("the data directory is damaged: {0}")]
    Damaged(String),
}

macro_rules! from_redb {
    ($($error:ident),*) => {$(
        impl From<redb::$error> for DiskError {
            fn from(error: redb::$error) -> Self {
                Self::Database(Box::new(error.into()))
            }
        }
    )*};
}
from_redb!(
    CommitError,
    DatabaseError,
    SetDurabilityError,
    StorageError,
    TableError,
    TransactionError
);

pub type Result<T, E = DiskError> = std::result::Result<T, E>;

/// Opens or creates a database file. With no path, the database lives in memory.
pub fn database(path: Option<&Path>) -> Result<Database> {
    let mut builder = Database::builder();
    builder.set_cache_size(CACHE_BYTES);
    Ok(match path {
        Some(path) => builder.create(path)?,
        None => builder.create_with_backend(redb::backends::InMemoryBackend::new())?,
    })
}

/// A transaction that a crash may undo, because the journal can do it again.
pub fn lazy_transaction(database: &Database) -> Result<WriteTransaction> {
    let mut transaction = database.begin_write()?;
    transaction.set_durability(Durability::None)?;
    Ok(transaction)
}

/// A transaction that makes all before it durable, and spares redb a full read after a crash.
pub fn checkpoint_transaction(database: &Database) -> Result<WriteTransaction> {
    let mut transaction = database.begin_write()?;
    transaction.set_quick_repair(true);
    Ok(transaction)
}

/// Gives a file new content whole or not at all, durably, and for its owner's eyes alone.
pub fn replace_file(path: &Path, text: &str) -> std::io::Result<()> {
    let (draft, mut options) = (path.with_extension("new"), File::options());
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create(true).truncate(true).open(&draft)?;
    file.write_all(text.as_bytes())?;
    file.sync_all()?;
    std::fs::rename(draft, path)?;
    // New entries are durable once the directories that list them are.
    #[cfg(unix)]
    for directory in path.canonicalize()?.ancestors().skip(1).take(2) {
        File::open(directory)?.sync_all()?;
    }
    Ok(())
}

/// MessagePack with field names, so that a later version can add fields and still read this.
pub fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    Ok(rmp_serde::to_vec_named(value).map_err(std::io::Error::other)?)
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    rmp_serde::from_slice(bytes)
        .map_err(|error| DiskError::Damaged(format!("a record cannot be read: {error}")))
}
