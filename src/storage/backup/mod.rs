//! Copies a data directory at one commit into one file, and back.
//!
//! It copies the tables row by row from read transactions, so writes go on meanwhile.

mod archive;

use std::io::{self, Read, Write};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use redb::TableHandle;

use crate::config::Limits;
use crate::disk::{self, DiskError, Layout, Result, Spool};
use crate::log::journal::{AppendError, Journal};
use crate::outbox;
use crate::pipeline::{BackupSnapshot, Record, snapshot};
use crate::storage::{Directory, DirectoryError, Files, Manifest};
use crate::store;
use crate::store::upstream::StoreLocation;
use archive::{Archive, Head};

/// How many bytes of rows go into one part.
const PART_BYTES: usize = 1 << 20;

/// The tables of the store's database, and those of the other.
fn layouts() -> [Vec<Box<dyn Layout>>; 2] {
    [store::layouts(), outbox::layouts().into_iter().chain(snapshot::layouts()).collect()]
}

fn find<'l>(layouts: &'l [Box<dyn Layout>], name: &str) -> Option<&'l dyn Layout> {
    layouts.iter().map(Box::as_ref).find(|it| it.table_name() == name)
}

fn unknown(table: &str) -> DiskError {
    io::Error::other(format!("this version knows no table {table}")).into()
}

pub fn save(
    frozen: BackupSnapshot,
    id: &str,
    accounts: String,
    store: StoreLocation,
    out: impl Write,
) -> Result<()> {
    let has_upstream = store != StoreLocation::Embedded;
    let manifest = Manifest::of(id.into(), Some(store));
    let head = Head { manifest, mark: frozen.mark, has_upstream, accounts };
    let mut archive = Archive::create(out, &head)?;
    for (database, layouts) in [frozen.store, frozen.state].iter().zip(layouts()) {
        for table in database.list_tables()? {
            let (name, mut rows, mut bytes) = (table.name(), Vec::new(), 0);
            find(&layouts, name).ok_or_else(|| unknown(name))?.dump(database, &mut |row| {
                bytes += row.0.len() + row.1.len();
                rows.push(row);
                if bytes > PART_BYTES {
                    bytes = 0;
                    archive.add(&Some((name, std::mem::take(&mut rows))))?;
                }
                Ok(())
            })?;
            archive.add(&Some((name, rows)))?;
        }
    }
    archive.add(&archive::Part::None)
}

/// Reads a whole backup, and gives its commit.
pub fn check(input: impl Read) -> io::Result<u64> {
    let (mut archive, head) = Archive::open(input)?;
    while archive.next_part()?.is_some() {}
    Ok(head.mark.commit)
}

/// Gives the backup's commit.
pub fn restore(input: impl Read, path: &Path) -> Result<u64, DirectoryError> {
    let (mut archive, head) = Archive::open(input)?;
    let mut manifest = head.manifest;
    // A backup whose manifest names no store still tells which kind it was.
    let kind =
        if head.has_upstream { StoreLocation::SomeUpstream } else { StoreLocation::Embedded };
    manifest.store.get_or_insert(kind);
    Directory::restore(path, manifest, |directory| {
        disk::replace_file(&directory.accounts(), &head.accounts)?;
        load_tables(&mut archive, directory.files()?)?;
        // The lost server's later numbers are unknown, but it gave out less than one a microsecond.
        let now =
            SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros() as u64;
        let record = Record::Restored {
            number: now.max(head.mark.commit + 1),
            has_upstream: head.has_upstream,
        };
        let mut journal = Journal::open(directory.files()?.journal, head.mark.frame, |_| Ok(()))?;
        journal
            .append(&disk::encode(&[record])?, true)
            .map_err(|(AppendError::Undone(it) | AppendError::InDoubt(it))| it)?;
        Ok(())
    })?;
    Ok(head.mark.commit)
}

fn load_tables(archive: &mut Archive<impl Read>, files: Files) -> Result<()> {
    let (spools, layouts) = ([files.store, files.state].map(Spool::new), layouts());
    let open = |spool: &Spool| disk::database(spool.clone(), Limits::default().max_memory);
    let databases = [open(&spools[0])?, open(&spools[1])?];
    let transactions = [
        disk::checkpoint_transaction(&databases[0])?,
        disk::checkpoint_transaction(&databases[1])?,
    ];
    let check_room = || match spools[0].drain()? && spools[1].drain()? {
        true => Ok(()),
        false => Err(io::Error::from(io::ErrorKind::StorageFull)),
    };
    while let Some((name, rows)) = archive.next_part()? {
        let mut places = layouts.iter().zip(&transactions);
        let place =
            places.find_map(|(layouts, transaction)| Some((find(layouts, &name)?, transaction)));
        place.ok_or_else(|| unknown(&name)).and_then(|(layout, into)| layout.load(into, &rows))?;
        check_room()?;
    }
    transactions.into_iter().try_for_each(|it| it.commit())?;
    Ok(check_room()?)
}
