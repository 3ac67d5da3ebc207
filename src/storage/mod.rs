//! What outlives the process beside the log: the data directory, the engine's keyed state, and backups.

mod archive;
pub mod backup;
mod directory;
pub mod format1;
mod keyed;

use serde::{Deserialize, Serialize};

pub use archive::{ArchiveReader, ArchiveWriter};
pub use directory::{Directory, DirectoryError, Files, Manifest};
pub use keyed::{CheckpointState, KeyedStore};

/// The last frame of the journal, and the last commit of the store, that a checkpoint holds.
/// The names of its fields are stored.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Mark {
    pub frame: u64,
    pub commit: u64,
}
