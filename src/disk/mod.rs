//! What the durable parts share: opening a database, encoding a record, and their errors.

pub mod buffered;
mod cursor;
mod layout;
pub mod packed;
mod spool;

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use redb::backends::{FileBackend, InMemoryBackend};
use redb::{BackendError, Database, Durability, StorageBackend, WriteTransaction};
use serde::Serialize;
use serde::de::DeserializeOwned;
use triplewire_engine::state::StateError;

use crate::config::CACHE_BYTES;
pub use cursor::Cursor;
pub use layout::{Derived, Layout, Row};
pub use spool::Spool;

/// A file, or what a simulation has in its place.
pub type Backend = Arc<dyn StorageBackend>;

#[derive(Debug, thiserror::Error)]
pub enum DiskError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("database error: {0}")]
    Database(Box<redb::Error>),
    #[error("the data directory is damaged: {0}; restore a backup")]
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

impl From<StateError> for DiskError {
    fn from(error: StateError) -> Self {
        match error {
            StateError::Io(error) => Self::Io(error),
            damage @ StateError::Damaged(_) => Self::Damaged(damage.to_string()),
        }
    }
}

impl From<BackendError> for DiskError {
    fn from(error: BackendError) -> Self {
        Self::Io(error.into())
    }
}

pub fn file(path: &Path) -> std::io::Result<Backend> {
    Ok(Arc::new(FileBackend::new(File::options().read(true).write(true).open(path)?)))
}

/// A file without a name, which is gone when the process ends.
pub fn temporary_file() -> std::io::Result<Backend> {
    Ok(Arc::new(FileBackend::new(tempfile::tempfile()?)))
}

/// Opens or creates a database, for a server that has this much memory.
pub fn database(backend: impl StorageBackend, memory: usize) -> Result<Database> {
    if is_uninitialized(&backend)? {
        backend.set_len(0)?;
    }
    Ok(Database::builder()
        .set_cache_size(CACHE_BYTES.min(memory / 16))
        .create_with_backend(backend)?)
}

/// Whether a crash came before redb had put its name at the start of a new file, which it then refuses.
fn is_uninitialized(file: &impl StorageBackend) -> Result<bool> {
    const HEADER: usize = 4 << 10;
    let mut bytes =
        vec![0; Some(file.len()?).filter(|length| *length < 2 << 20).unwrap_or(0) as usize];
    file.read(0, &mut bytes)?;
    Ok(!bytes.is_empty()
        && bytes.iter().take(4).chain(bytes.iter().skip(HEADER)).all(|byte| *byte == 0))
}

pub fn buffered_database(
    backend: impl StorageBackend,
    memory: usize,
) -> Result<buffered::Database> {
    buffered::Database::new(database(backend, memory)?, memory)
}

pub fn database_in_memory() -> Result<buffered::Database> {
    buffered_database(InMemoryBackend::new(), usize::MAX)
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

pub fn is_full(error: &std::io::Error) -> bool {
    use std::io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
    matches!(error.kind(), StorageFull | QuotaExceeded | FileTooLarge)
}

/// Gives a file new content whole or not at all, durably, and readable only by its owner.
pub fn replace_file(path: &Path, text: &str) -> std::io::Result<()> {
    let temporary = path.with_extension("new");
    let mut file = create_private(&temporary)?;
    file.write_all(text.as_bytes())?;
    file.sync_all()?;
    rename(&temporary, path)
}

pub fn create_private(path: &Path) -> std::io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(true).open(path)
}

pub fn rename(from: &Path, path: &Path) -> std::io::Result<()> {
    std::fs::rename(from, path)?;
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
