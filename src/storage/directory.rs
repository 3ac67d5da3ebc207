//! The data directory: its lock, and the manifest that says what it belongs to.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use triplewire_sparql::limits::Syntax;

use crate::disk::{self, Backend};
use crate::store::upstream::StoreLocation;

/// The layout that this version reads and writes. Raising it takes a migration from the last one.
const FORMAT: u32 = 2;
const MANIFEST: &str = "triplewire.toml";
const JOURNAL: &str = "journal";
const SECOND_JOURNAL: &str = "journal.2";
const STORE: &str = "store.redb";
const OUTBOX: &str = "state.redb";
const ENGINE: &str = "engine.redb";
const ACCOUNTS: &str = "accounts.toml";
/// An empty file is a damaged one, and must not open the server to everybody.
const NO_ACCOUNTS: &str = "[users]\n";
const FILES: [&str; 6] = [JOURNAL, SECOND_JOURNAL, STORE, OUTBOX, ENGINE, ACCOUNTS];

#[derive(Debug, thiserror::Error)]
pub enum DirectoryError {
    #[error("another process holds it; stop that one, or give another --data")]
    Held,
    #[error("it has format {0}, and this version reads up to format {FORMAT}; use a newer version")]
    Newer(u32),
    #[error("its {MANIFEST} cannot be read: {0}")]
    Manifest(#[from] toml::de::Error),
    #[error("its file {0} is missing or empty; restore the directory whole")]
    Incomplete(&'static str),
    #[error(
        "its file {MANIFEST} is missing; put it back, or if a restore was cut off, delete the directory"
    )]
    Unfinished,
    #[error("it holds data; move it away, or give another --data")]
    NotEmpty,
    #[error(transparent)]
    Disk(#[from] disk::DiskError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Manifest {
    format: u32,
    /// Sets the directory's firings apart from those of any other.
    #[serde(default)]
    id: String,
    /// The store that the directory's writes go to, once a server has recorded it.
    pub store: Option<StoreLocation>,
    /// The largest [`Syntax::scale`] under which rules were accepted.
    #[serde(default)]
    syntax_scale: usize,
}

impl Manifest {
    /// The manifest of a directory that this process serves.
    pub fn of(id: String, store: Option<StoreLocation>) -> Self {
        Self { format: FORMAT, id, store, syntax_scale: Syntax::configured().scale() }
    }

    fn check(&self) -> Result<(), DirectoryError> {
        if self.format > FORMAT { Err(DirectoryError::Newer(self.format)) } else { Ok(()) }
    }

    fn write(&self, directory: &Path) -> io::Result<()> {
        disk::replace_file(
            &directory.join(MANIFEST),
            &toml::to_string(self).map_err(io::Error::other)?,
        )
    }
}

/// A directory that this process alone may use, until it ends.
pub struct Directory {
    manifest: Manifest,
    pub path: PathBuf,
    _lock: File,
}

/// What recovery needs of a directory.
pub struct Files {
    pub id: String,
    /// The two segments of the journal.
    pub journal: [Backend; 2],
    pub store: Backend,
    pub outbox: Backend,
    pub engine: Backend,
}

impl Directory {
    pub fn exists(path: &Path) -> bool {
        path.join(MANIFEST).exists()
    }

    /// The [`Syntax::scale`] that its stored rules may need. [`Self::open`] reports a bad manifest.
    pub fn syntax_scale(path: &Path) -> usize {
        let text = fs::read_to_string(path.join(MANIFEST)).unwrap_or_default();
        toml::from_str::<Manifest>(&text).map_or(0, |manifest| manifest.syntax_scale)
    }

    pub fn open(path: &Path) -> Result<Self, DirectoryError> {
        let lock = lock(path)?;
        let manifest = match fs::read_to_string(path.join(MANIFEST)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                create_files(path)?;
                disk::replace_file(&path.join(ACCOUNTS), NO_ACCOUNTS)?;
                let manifest = Manifest::of(uuid::Uuid::new_v4().to_string(), None);
                manifest.write(path).map(|()| manifest)?
            }
            text => toml::from_str(&text?)?,
        };
        manifest.check()?;
        if manifest.format == 1 {
            // Writing the new manifest makes their entries durable. An older version ignores them.
            for name in [SECOND_JOURNAL, ENGINE] {
                File::options().create(true).append(true).open(path.join(name))?;
            }
        }
        let is_lost = |name: &&str| {
            fs::metadata(path.join(name))
                .ok()
                .is_none_or(|file| *name == ACCOUNTS && file.len() == 0)
        };
        match FILES.into_iter().find(is_lost) {
            Some(name) => Err(DirectoryError::Incomplete(name)),
            None => Ok(Self { manifest, path: path.to_owned(), _lock: lock }),
        }
    }

    /// Makes a new directory with what `fill` puts into its files, or if that fails with nothing.
    pub fn restore(
        path: &Path,
        manifest: Manifest,
        fill: impl FnOnce(&Self) -> disk::Result<()>,
    ) -> Result<(), DirectoryError> {
        manifest.check()?;
        let directory = Self { manifest, path: path.to_owned(), _lock: lock(path)? };
        if Self::exists(path) {
            return Err(DirectoryError::NotEmpty);
        }
        create_files(path)?;
        if let Err(error) = fill(&directory) {
            FILES.into_iter().try_for_each(|name| fs::remove_file(path.join(name)))?;
            return Err(error.into());
        }
        Ok(directory.manifest.write(path)?)
    }

    pub fn store(&self) -> Option<&StoreLocation> {
        self.manifest.store.as_ref()
    }

    /// Whether its manifest has yet to be given the current format, before anything is written in that.
    pub fn is_outdated(&self) -> bool {
        self.manifest.format < FORMAT
    }

    /// Records the format, the store and the syntax limits that this process serves it with.
    pub fn record_settings(&mut self, store: StoreLocation) -> io::Result<()> {
        let manifest = Manifest::of(self.manifest.id.clone(), Some(store));
        if manifest != self.manifest {
            manifest.write(&self.path)?;
            self.manifest = manifest;
        }
        Ok(())
    }

    pub fn files(&self) -> io::Result<Files> {
        let open = |name| disk::file(&self.path.join(name));
        Ok(Files {
            id: self.manifest.id.clone(),
            journal: [open(JOURNAL)?, open(SECOND_JOURNAL)?],
            store: open(STORE)?,
            outbox: open(OUTBOX)?,
            engine: open(ENGINE)?,
        })
    }

    pub fn accounts(&self) -> PathBuf {
        self.path.join(ACCOUNTS)
    }
}

fn lock(path: &Path) -> Result<File, DirectoryError> {
    fs::create_dir_all(path)?;
    let lock = File::options().create(true).append(true).open(path.join("lock"))?;
    lock.try_lock().map(|()| lock).map_err(|error| match error {
        TryLockError::WouldBlock => DirectoryError::Held,
        TryLockError::Error(error) => error.into(),
    })
}

/// The manifest comes after these, so a crash on the way leaves a directory that is new or refused.
fn create_files(path: &Path) -> Result<(), DirectoryError> {
    for name in FILES {
        let size =
            File::options().create(true).append(true).open(path.join(name))?.metadata()?.len();
        if size > 0 && (name, size) != (ACCOUNTS, NO_ACCOUNTS.len() as u64) {
            return Err(DirectoryError::Unfinished);
        }
    }
    Ok(())
}
