//! The backup file: a line that names it, and then numbered frames as in the journal, each with one part.

use std::io::{self, ErrorKind, Read, Write};

use serde::{Deserialize, Serialize};

use crate::disk::{self, Row};
use crate::log::journal::Frame;
use crate::pipeline::snapshot::Mark;
use crate::storage::Manifest;

const TITLE: &[u8] = b"Triplewire backup\n";

#[derive(Serialize, Deserialize)]
pub struct Head {
    pub manifest: Manifest,
    pub mark: Mark,
    pub has_upstream: bool,
    /// The text of `accounts.toml`.
    pub accounts: String,
}

/// Some rows of one table. After the last comes none.
pub type Part = Option<(String, Vec<Row>)>;

pub struct Archive<T> {
    stream: T,
    frames: u64,
}

impl<W: Write> Archive<W> {
    pub fn create(mut stream: W, head: &Head) -> disk::Result<Self> {
        stream.write_all(TITLE)?;
        let mut archive = Self { stream, frames: 0 };
        archive.add(head).map(|()| archive)
    }

    pub fn add(&mut self, part: &impl Serialize) -> disk::Result<()> {
        self.frames += 1;
        let frame = Frame { number: self.frames, synced: 0, payload: &disk::encode(part)? };
        self.stream.write_all(&frame.header())?;
        Ok(self.stream.write_all(frame.payload)?)
    }
}

impl<R: Read> Archive<R> {
    pub fn open(mut stream: R) -> io::Result<(Self, Head)> {
        let mut title = Vec::new();
        stream.by_ref().take(TITLE.len() as u64).read_to_end(&mut title)?;
        if title != TITLE {
            return Err(io::Error::other("it is not a backup of Triplewire"));
        }
        let mut archive = Self { stream, frames: 0 };
        archive.next_frame().map(|head| (archive, head))
    }

    pub fn next_part(&mut self) -> io::Result<Part> {
        self.next_frame()
    }

    fn next_frame<T: serde::de::DeserializeOwned>(&mut self) -> io::Result<T> {
        self.frames += 1;
        let damaged = || {
            io::Error::other(format!(
                "the backup is damaged or cut off in its part {}",
                self.frames
            ))
        };
        let mut header = [0; _];
        match self.stream.read_exact(&mut header) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Err(damaged()),
            result => result?,
        }
        let (length, mut bytes) = (Frame::length(&header).ok_or_else(damaged)?, header.to_vec());
        self.stream.by_ref().take(length).read_to_end(&mut bytes)?;
        let frame =
            Frame::read(&bytes).filter(|it| it.number == self.frames).ok_or_else(damaged)?;
        disk::decode(frame.payload).map_err(|_| damaged())
    }
}
