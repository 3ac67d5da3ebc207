//! One file of the journal.

use std::io;

use super::AppendError;
use super::frame::{Frame, HEADER};
use crate::disk::{Backend, DiskError, Result};

/// How many zeros are written ahead of small frames. A sync that grows the file takes twice as long.
const PREALLOCATED_BYTES: usize = if cfg!(test) { 128 << 10 } else { 512 << 10 };
const SMALL_FRAME_BYTES: usize = 8 << 10;

pub struct Segment {
    file: Backend,
    /// Where its frames end.
    pub length: u64,
    /// Up to where zeros have been written ahead.
    preallocated: u64,
    synced: u64,
    /// The number of its last frame, or 0 if it has none.
    pub last: u64,
}

impl Segment {
    /// It counts as empty until it has been read.
    pub fn new(file: Backend) -> Self {
        Self { file, length: 0, preallocated: 0, synced: 0, last: 0 }
    }

    /// The number of the frame that the file starts with, if it starts with one.
    pub fn first_number(&self) -> Result<Option<u64>> {
        Ok(self.read_bytes(0, HEADER as u64)?.first_chunk().and_then(Frame::number))
    }

    /// Visits its frames. Gives how many bytes of a torn tail come after them.
    pub fn read(&mut self, mut visit: impl FnMut(&Frame<'_>) -> Result<()>) -> Result<usize> {
        while let Some(size) =
            self.read_bytes(self.length, HEADER as u64)?.first_chunk().and_then(Frame::length)
            && let Some(frame) =
                Frame::read(&self.read_bytes(self.length, size.saturating_add(HEADER as u64))?)
        {
            visit(&frame)?;
            self.length += frame.size() as u64;
            self.last = frame.number;
        }
        // A crash may tear whatever was not synced. It cannot tear what a later frame vouches for.
        let rest = self.read_bytes(self.length, u64::MAX)?;
        let torn = rest.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1);
        let mut later = (0..torn).filter_map(|start| Frame::read(&rest[start..]));
        if later.any(|frame| frame.synced > self.length) {
            return Err(DiskError::Damaged(format!(
                "the journal fails its checksum at byte {}",
                self.length
            )));
        }
        Ok(torn)
    }

    /// Gives fewer bytes at the end of the file.
    fn read_bytes(&self, start: u64, count: u64) -> Result<Vec<u8>> {
        let mut bytes = vec![0; count.min(self.file.len()? - start) as usize];
        self.file.read(start, &mut bytes)?;
        Ok(bytes)
    }

    pub fn append(&mut self, number: u64, payload: &[u8]) -> Result<(), AppendError> {
        let frame = Frame { number, synced: self.synced, payload };
        let written = self.file.write(self.length, &frame.header());
        if let Err(error) =
            written.and_then(|()| self.file.write(self.length + HEADER as u64, payload))
        {
            self.truncate(self.length).map_err(AppendError::InDoubt)?;
            return Err(AppendError::Undone(error.into()));
        }
        self.length += frame.size() as u64;
        self.last = number;
        if self.length > self.preallocated && frame.size() < SMALL_FRAME_BYTES {
            // Without room for the zeros, the next frames are only slower.
            drop(self.file.write(self.length, &vec![0; PREALLOCATED_BYTES]));
            self.preallocated = self.length + PREALLOCATED_BYTES as u64;
        }
        Ok(())
    }

    pub fn sync(&mut self) -> io::Result<()> {
        if self.synced < self.length {
            self.file.sync_data()?;
            self.synced = self.length;
        }
        Ok(())
    }

    pub fn truncate(&mut self, length: u64) -> io::Result<()> {
        self.file.set_len(length)?;
        self.file.sync_data()?;
        self.length = length;
        self.preallocated = length;
        self.synced = length;
        Ok(())
    }
}
