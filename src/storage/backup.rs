//! Copies a data directory at one commit into one file, and back.
//!
//! It copies the tables row by row from read transactions, so writes go on meanwhile. A backup of an older
//! format is restored as a directory of that format, which the first start migrates.

use std::io::{self, Read, Write};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use redb::ReadTransaction;
use serde::{Deserialize, Serialize};

use super::{
    ArchiveReader, ArchiveWriter, Directory, DirectoryError, Files, KeyedStore, Manifest, Mark,
    format1,
};
use crate::config::Limits;
use crate::disk::{self, Layout, Result, Spool};
use crate::log::Record;
use crate::log::journal::{AppendError, Journal};
use crate::outbox;
use crate::store;
use crate::store::upstream::StoreLocation;

const TITLE: &[u8] = b"Triplewire backup\n";

/// The names of its fields are stored.
#[derive(Serialize, Deserialize)]
struct Head {
    manifest: Manifest,
    mark: Mark,
    has_upstream: bool,
    /// The text of `accounts.toml`.
    accounts: String,
}

/// The databases of the store, the outbox and the engine at one checkpoint.
pub struct BackupSnapshot {
    pub databases: [ReadTransaction; 3],
    pub mark: Mark,
}

/// The tables of each of [`BackupSnapshot::databases`].
fn layouts() -> [Vec<Box<dyn Layout>>; 3] {
    [
        store::layouts(),
        outbox::layouts().into_iter().chain(format1::layouts()).collect(),
        KeyedStore::layouts(),
    ]
}

pub fn save(
    snapshot: BackupSnapshot,
    id: &str,
    accounts: String,
    store: StoreLocation,
    out: impl Write,
) -> Result<()> {
    let has_upstream = store != StoreLocation::Embedded;
    let manifest = Manifest::of(id.into(), Some(store));
    let head = Head { manifest, mark: snapshot.mark, has_upstream, accounts };
    let mut archive = ArchiveWriter::create(out, TITLE, &head)?;
    for (database, layouts) in snapshot.databases.iter().zip(layouts()) {
        archive.add_tables(database, &layouts)?;
    }
    archive.finish()
}

fn open<R: Read>(input: R) -> io::Result<(ArchiveReader<R>, Head)> {
    let archive = ArchiveReader::open(input, TITLE, "backup")?;
    let mut archive =
        archive.ok_or_else(|| io::Error::other("it is not a backup of Triplewire"))?;
    archive.head().map(|head| (archive, head))
}

/// Reads a whole backup, and gives its commit.
pub fn check(input: impl Read) -> io::Result<u64> {
    let (archive, head) = open(input)?;
    archive.check_tables().map(|()| head.mark.commit)
}

/// Gives the backup's commit.
pub fn restore(input: impl Read, path: &Path) -> Result<u64, DirectoryError> {
    let (archive, Head { mut manifest, mark, has_upstream, accounts }) = open(input)?;
    // A backup whose manifest names no store still tells which kind it was.
    let kind = if has_upstream { StoreLocation::SomeUpstream } else { StoreLocation::Embedded };
    manifest.store.get_or_insert(kind);
    Directory::restore(path, manifest, |directory| {
        disk::replace_file(&directory.accounts(), &accounts)?;
        load_tables(archive, directory.files()?)?;
        // The lost server's later numbers are unknown, but it gave out less than one a microsecond.
        let now =
            SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros() as u64;
        let record = Record::Restored { number: now.max(mark.commit + 1), has_upstream };
        let mut journal = Journal::open(directory.files()?.journal, mark.frame, |_| Ok(()))?;
        let appended = journal.append(&disk::encode(&[record])?, true);
        Ok(appended.map_err(|(AppendError::Undone(error) | AppendError::InDoubt(error))| error)?)
    })?;
    Ok(mark.commit)
}

fn load_tables(archive: ArchiveReader<impl Read>, files: Files) -> Result<()> {
    let spools = [files.store, files.outbox, files.engine].map(Spool::new);
    let check_room = || {
        for spool in &spools {
            if !spool.drain()? {
                return Err(io::Error::from(io::ErrorKind::StorageFull));
            }
        }
        Ok(())
    };
    let open = |spool: &Spool| disk::database(spool.clone(), Limits::default().max_memory);
    let databases = spools.iter().map(open).collect::<Result<Vec<_>>>()?;
    let transactions =
        databases.iter().map(disk::checkpoint_transaction).collect::<Result<Vec<_>>>()?;
    let layouts = layouts();
    archive.load_tables(
        &Vec::from_iter(transactions.iter().zip(layouts.iter().map(Vec::as_slice))),
        check_room,
    )?;
    for transaction in transactions {
        transaction.commit()?;
    }
    Ok(check_room()?)
}
