//! The commit point: an append-only file of checksummed frames. It does not know what they hold.

mod frame;

use std::io;

use crate::disk::{Backend, DiskError, Result};
pub use frame::Frame;
use frame::HEADER;

/// How many zeros are written ahead of small frames. A sync that grows the file takes twice as long.
const RUNWAY: usize = 128 << 10;

pub struct Journal {
    file: Backend,
    length: u64,
    /// Up to where zeros have been written ahead.
    runway: u64,
    synced: u64,
    /// The number of the last frame, which may be in a snapshot by now.
    last: u64,
}

pub enum AppendError {
    /// The file is as it was.
    Undone(io::Error),
    /// Nobody can tell what the file holds until it is read again.
    InDoubt(io::Error),
}

impl Journal {
    /// Hands the payload of each frame after the one numbered `after` to `replay`.
    pub fn open(
        file: Backend,
        after: u64,
        mut replay: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<Self> {
        let (length, mut end, mut last) = (file.len()?, 0, after);
        let read = |start: u64, size: u64| {
            let mut bytes = vec![0; size.min(length - start) as usize];
            file.read(start, &mut bytes).map(|()| bytes)
        };
        while let Some(size) = read(end, HEADER as u64)?.first_chunk().and_then(Frame::length)
            && let Some(frame) = Frame::read(&read(end, size.saturating_add(HEADER as u64))?)
        {
            if frame.number > last + 1 {
                return Err(DiskError::Damaged(format!("the journal lacks entry {}", last + 1)));
            } else if frame.number > last {
                replay(frame.payload)?;
                last = frame.number;
            }
            end += frame.size() as u64;
        }
        // A crash may tear whatever was not synced. It cannot tear what a later frame vouches for.
        let rest = read(end, length)?;
        let torn = rest.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1);
        let mut later = (0..torn).filter_map(|start| Frame::read(&rest[start..]));
        if later.any(|frame| frame.synced > end) {
            return Err(DiskError::Damaged(format!(
                "the journal fails its checksum at byte {end}"
            )));
        }
        if torn > 0 {
            tracing::warn!(
                "the last {torn} bytes of the journal were not written whole, and are cut off"
            );
        }
        let mut journal = Self { file, length: 0, runway: 0, synced: 0, last };
        journal.cut(end)?;
        Ok(journal)
    }

    /// Adds a frame. With `sync`, it and all before it are on disk when this returns.
    pub fn append(&mut self, payload: &[u8], sync: bool) -> Result<(), AppendError> {
        let frame = Frame { number: self.last + 1, synced: self.synced, payload };
        let header = frame.header();
        let written = self.file.write(self.length, &header);
        if let Err(error) =
            written.and_then(|()| self.file.write(self.length + header.len() as u64, payload))
        {
            self.cut(self.length).map_err(AppendError::InDoubt)?;
            return Err(AppendError::Undone(error.into()));
        }
        self.length += frame.size() as u64;
        self.last = frame.number;
        if self.length > self.runway && frame.size() < RUNWAY / 8 {
            // Without room for them, the next frames are only slower.
            drop(self.file.write(self.length, &vec![0; RUNWAY]));
            self.runway = self.length + RUNWAY as u64;
        }
        if sync {
            // After a failed sync the system may drop the pages and report the next one as good.
            self.file.sync_data().map_err(|error| AppendError::InDoubt(error.into()))?;
            self.synced = self.length;
        }
        Ok(())
    }

    pub fn last(&self) -> u64 {
        self.last
    }

    pub fn bytes(&self) -> u64 {
        self.length
    }

    /// Forgets all frames, once a snapshot holds their effect.
    pub fn clear(&mut self) -> io::Result<()> {
        self.cut(0)
    }

    fn cut(&mut self, length: u64) -> io::Result<()> {
        self.file.set_len(length)?;
        self.file.sync_data()?;
        (self.length, self.runway, self.synced) = (length, length, length);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn written(frames: &[(&str, bool)]) -> Vec<u8> {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut journal =
            Journal::open(crate::disk::file(file.path()).unwrap(), 0, |_| Ok(())).unwrap();
        for (payload, sync) in frames {
            assert!(journal.append(payload.as_bytes(), *sync).is_ok());
        }
        std::fs::read(file.path()).unwrap()[..journal.bytes() as usize].into()
    }

    /// What a journal with these bytes replays once it has been opened and given a "+".
    fn reopened(bytes: &[u8], after: u64) -> Result<String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(file.path(), bytes).unwrap();
        assert!(
            Journal::open(crate::disk::file(file.path()).unwrap(), after, |_| Ok(()))?
                .append(b"+", false)
                .is_ok()
        );
        let mut replayed = Vec::new();
        Journal::open(crate::disk::file(file.path()).unwrap(), after, |payload| {
            Ok(replayed.write_all(payload)?)
        })?;
        Ok(String::from_utf8(replayed).unwrap())
    }

    #[test]
    fn a_tail_torn_at_any_byte_is_cut_off() {
        let bytes = written(&[("a", true), ("b", true)]);
        for (length, zeros) in (0..=bytes.len()).flat_map(|length| [(length, 0), (length, 100)]) {
            let torn = [&bytes[..length], &vec![0; zeros]].concat();
            assert_eq!(reopened(&torn, 0).unwrap(), ["+", "a+", "ab+"][length / 33]);
        }
    }

    #[test]
    fn a_bad_byte_is_damage_only_where_the_file_was_synced() {
        let bytes = written(&[("a", true), ("b", false), ("c", true)]);
        for at in 0..66 {
            let mut bytes = bytes.clone();
            bytes[at] ^= 1;
            match reopened(&bytes, 0) {
                Ok(replayed) => assert_eq!((at / 33, &*replayed), (1, "a+")),
                Err(error) => assert!(at < 33 && error.to_string().contains("checksum")),
            }
        }
    }

    #[test]
    fn frames_in_the_snapshot_are_skipped_and_a_gap_is_damage() {
        let bytes = written(&[("a", true), ("b", true)]);
        assert_eq!(reopened(&bytes, 1).unwrap(), "b+");
        assert!(reopened(&bytes[33..], 0).unwrap_err().to_string().contains("lacks entry 1"));
    }
}
