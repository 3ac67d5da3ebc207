//! Tables as one stream of bytes, for a backup or for the snapshot of a partition.
//!
//! It has a line that says what it is, and then numbered frames as in the journal: a head, parts that each have
//! some rows of one table, and an empty part that ends it. It is written and read one part at a time.

use std::io::{self, ErrorKind, Read, Write};

use redb::{ReadTransaction, TableHandle, WriteTransaction};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::disk::{self, DiskError, Layout, Result, Row};
use crate::log::journal::Frame;

/// How many bytes of rows go into one part.
const PART_BYTES: usize = 1 << 20;

type Part = Option<(String, Vec<Row>)>;
type Layouts = [Box<dyn Layout>];

pub struct ArchiveWriter<W> {
    stream: W,
    frames: u64,
}

impl<W: Write> ArchiveWriter<W> {
    pub fn create(mut stream: W, title: &[u8], head: &impl Serialize) -> Result<Self> {
        stream.write_all(title)?;
        let mut archive = Self { stream, frames: 0 };
        archive.add(head).map(|()| archive)
    }

    /// Adds every table of a database.
    pub fn add_tables(&mut self, database: &ReadTransaction, layouts: &Layouts) -> Result<()> {
        for table in database.list_tables()? {
            let name = table.name();
            let mut rows = Vec::new();
            let mut bytes = 0;
            find(layouts, name).ok_or_else(|| unknown(name))?.dump(database, &mut |row| {
                bytes += row.0.len() + row.1.len();
                rows.push(row);
                if bytes > PART_BYTES {
                    bytes = 0;
                    self.add(&Some((name, std::mem::take(&mut rows))))?;
                }
                Ok(())
            })?;
            self.add(&Some((name, rows)))?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        self.add(&Part::None)
    }

    fn add(&mut self, part: &impl Serialize) -> Result<()> {
        self.frames += 1;
        let frame = Frame { number: self.frames, synced: 0, payload: &disk::encode(part)? };
        self.stream.write_all(&frame.header())?;
        Ok(self.stream.write_all(frame.payload)?)
    }
}

pub struct ArchiveReader<R> {
    stream: R,
    /// What messages call it.
    name: &'static str,
    frames: u64,
}

impl<R: Read> ArchiveReader<R> {
    /// Gives nothing if the stream has another title.
    pub fn open(mut stream: R, title: &[u8], name: &'static str) -> io::Result<Option<Self>> {
        let mut found = Vec::new();
        stream.by_ref().take(title.len() as u64).read_to_end(&mut found)?;
        Ok((found == title).then_some(Self { stream, name, frames: 0 }))
    }

    /// It must be called first.
    pub fn head<H: DeserializeOwned>(&mut self) -> io::Result<H> {
        self.next_frame()
    }

    /// Reads the rest, and only checks it.
    pub fn check_tables(mut self) -> io::Result<()> {
        while self.next_frame::<Part>()?.is_some() {}
        Ok(())
    }

    /// Puts each table into the database that has its layout. It calls `after_part` on the way.
    pub fn load_tables(
        mut self,
        databases: &[(&WriteTransaction, &Layouts)],
        mut after_part: impl FnMut() -> io::Result<()>,
    ) -> Result<()> {
        while let Some((name, rows)) = self.next_frame::<Part>()? {
            let found = databases
                .iter()
                .find_map(|(database, layouts)| Some((database, find(layouts, &name)?)));
            let (database, layout) = found.ok_or_else(|| unknown(&name))?;
            layout.load(database, &rows)?;
            after_part()?;
        }
        Ok(())
    }

    fn next_frame<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        self.frames += 1;
        let damaged = || {
            io::Error::other(format!(
                "the {} is damaged or cut off in its part {}",
                self.name, self.frames
            ))
        };
        let mut header = [0; _];
        match self.stream.read_exact(&mut header) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Err(damaged()),
            result => result?,
        }
        let length = Frame::length(&header).ok_or_else(damaged)?;
        let mut bytes = header.to_vec();
        self.stream.by_ref().take(length).read_to_end(&mut bytes)?;
        let frame =
            Frame::read(&bytes).filter(|frame| frame.number == self.frames).ok_or_else(damaged)?;
        disk::decode(frame.payload).map_err(|_| damaged())
    }
}

fn find<'l>(layouts: &'l Layouts, name: &str) -> Option<&'l dyn Layout> {
    layouts.iter().map(Box::as_ref).find(|layout| layout.table_name() == name)
}

fn unknown(table: &str) -> DiskError {
    io::Error::other(format!("this version knows no table {table}")).into()
}
