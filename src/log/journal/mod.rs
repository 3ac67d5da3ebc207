//! The commit point: checksummed frames, appended to a file. It does not know what they hold.
//!
//! It has two segments. A checkpoint moves appends to the other one, and empties the first when it is done.

pub mod frame;
mod segment;

use std::io;

use crate::disk::{Backend, DiskError, Result};
pub use frame::Frame;
use segment::Segment;

pub struct Journal {
    segments: [Segment; 2],
    /// The segment that frames are appended to.
    active: usize,
    /// The number of the last frame, which may be in a checkpoint by now.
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
        files: [Backend; 2],
        after: u64,
        mut replay: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<Self> {
        let mut segments = files.map(Segment::new);
        let active = usize::from(segments[0].first_number()? < segments[1].first_number()?);
        let mut last = after;
        let mut torn = 0;
        for index in [1 - active, active] {
            torn += segments[index].read(|frame| {
                if frame.number > last + 1 {
                    return Err(DiskError::Damaged(format!(
                        "the journal lacks entry {}",
                        last + 1
                    )));
                }
                if frame.number > last {
                    replay(frame.payload)?;
                    last = frame.number;
                }
                Ok(())
            })?;
        }
        if torn > 0 {
            tracing::warn!(
                "the last {torn} bytes of the journal were not written whole, and are cut off"
            );
        }
        for segment in &mut segments {
            segment.truncate(segment.length)?;
        }
        Ok(Self { segments, active, last })
    }

    /// Adds a frame. With `sync`, it and all before it are on disk when this returns.
    pub fn append(&mut self, payload: &[u8], sync: bool) -> Result<(), AppendError> {
        let segment = &mut self.segments[self.active];
        segment.append(self.last + 1, payload)?;
        self.last += 1;
        if sync {
            // After a failed sync the system may drop the pages and report the next one as good.
            segment.sync().map_err(AppendError::InDoubt)?;
        }
        Ok(())
    }

    pub fn last(&self) -> u64 {
        self.last
    }

    pub fn bytes(&self) -> u64 {
        self.segments.iter().map(|segment| segment.length).sum()
    }

    /// Syncs the frames so far, and appends later ones to the other segment if that is empty.
    pub fn rotate(&mut self) -> io::Result<()> {
        self.segments[self.active].sync()?;
        if self.segments[1 - self.active].length == 0 {
            self.active = 1 - self.active;
        }
        Ok(())
    }

    /// Empties each segment whose frames a checkpoint at this frame holds.
    pub fn trim(&mut self, checkpoint: u64) -> io::Result<()> {
        for segment in &mut self.segments {
            if segment.length > 0 && segment.last <= checkpoint {
                segment.truncate(0)?;
            }
        }
        if self.bytes() == 0 {
            self.active = 0;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn with_empty_second(first: &tempfile::NamedTempFile) -> [Backend; 2] {
        [crate::disk::file(first.path()).unwrap(), crate::disk::temporary_file().unwrap()]
    }

    fn written(frames: &[(&str, bool)]) -> Vec<u8> {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut journal = Journal::open(with_empty_second(&file), 0, |_| Ok(())).unwrap();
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
            Journal::open(with_empty_second(&file), after, |_| Ok(()))?.append(b"+", false).is_ok()
        );
        let mut replayed = Vec::new();
        Journal::open(with_empty_second(&file), after, |payload| Ok(replayed.write_all(payload)?))?;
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

    #[test]
    fn the_segments_take_turns_and_are_read_in_order() {
        let files = [(); 2].map(|()| crate::disk::temporary_file().unwrap());
        let mut journal = Journal::open(files.clone(), 0, |_| Ok(())).unwrap();
        for letter in b'a'..b'h' {
            let checkpoint = journal.last();
            journal.rotate().unwrap();
            assert!(journal.append(&[letter], true).is_ok());
            let mut replayed = Vec::new();
            let after = checkpoint.saturating_sub(1);
            Journal::open(files.clone(), after, |payload| Ok(replayed.write_all(payload)?))
                .unwrap();
            assert_eq!(replayed, Vec::from_iter((letter - 1).max(b'a')..=letter));
            journal.trim(checkpoint).unwrap();
            assert_eq!(journal.bytes(), 33);
        }
    }
}
