//! The data directory: its lock, its format version and its id.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// The layout that this version reads and writes. Raising it takes a migration from the last one.
const FORMAT: u32 = 1;
const MANIFEST: &str = "triplewire.toml";
const JOURNAL: &str = "journal";
const STORE: &str = "store.redb";
const STATE: &str = "state.redb";
const ACCOUNTS: &str = "accounts.toml";

#[derive(Debug, thiserror::Error)]
pub enum DirectoryError {
    #[error("another process holds it; stop that one, or give another --data")]
    Held,
    #[error("it has format {0}, and this version reads up to format {FORMAT}; use a newer version")]
    Newer(u32),
    #[error("its {MANIFEST} cannot be read: {0}")]
    Manifest(#[from] toml::de::Error),
    #[error("its file {0} is missing; restore the directory whole")]
    Incomplete(&'static str),
    #[error(transparent)]
    Io(#[from] io::Error),
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
    #[serde(default)]
    id: String,
}

/// A directory that this process alone may use, until it ends.
pub struct Directory {
    /// Sets its firings apart from those of any other directory.
    pub id: String,
    path: PathBuf,
    _lock: File,
}

impl Directory {
    pub fn exists(path: &Path) -> bool {
        path.join(MANIFEST).exists()
    }

    pub fn open(path: &Path) -> Result<Self, DirectoryError> {
        fs::create_dir_all(path)?;
        let lock = File::options().create(true).append(true).open(path.join("lock"))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => DirectoryError::Held,
            TryLockError::Error(error) => error.into(),
        })?;
        let Manifest { format, id } = match fs::read_to_string(path.join(MANIFEST)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => create(path)?,
            text => toml::from_str(&text?)?,
        };
        if format > FORMAT {
            return Err(DirectoryError::Newer(format));
        }
        match [JOURNAL, STORE, STATE, ACCOUNTS].into_iter().find(|name| !path.join(name).exists()) {
            Some(name) => Err(DirectoryError::Incomplete(name)),
            None => Ok(Self { id, path: path.to_owned(), _lock: lock }),
        }
    }

    pub fn journal(&self) -> PathBuf {
        self.path.join(JOURNAL)
    }

    pub fn store(&self) -> PathBuf {
        self.path.join(STORE)
    }

    pub fn accounts(&self) -> PathBuf {
        self.path.join(ACCOUNTS)
    }

    pub fn state(&self) -> PathBuf {
        self.path.join(STATE)
    }
}

/// The manifest comes last and whole, so a crash on the way leaves a directory that is still new.
fn create(path: &Path) -> Result<Manifest, DirectoryError> {
    for name in [JOURNAL, STORE, STATE, ACCOUNTS] {
        if File::options().create(true).append(true).open(path.join(name))?.metadata()?.len() > 0 {
            return Err(DirectoryError::Incomplete(MANIFEST));
        }
    }
    let manifest = Manifest { format: FORMAT, id: uuid::Uuid::new_v4().to_string() };
    crate::disk::replace_file(
        &path.join(MANIFEST),
        &toml::to_string(&manifest).map_err(io::Error::other)?,
    )?;
    Ok(manifest)
}
