//! A disk that loses and tears what was not synced, fills up, fails to sync, and stops at any write.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::sync::{Arc, Mutex, MutexGuard};

use fastrand::Rng;
use redb::{BackendError, StorageBackend};

use crate::disk::Backend;
use crate::log::journal::frame::{Frame, HEADER};
use crate::storage::Files;

const SECTOR: usize = 512;
pub const JOURNAL: usize = 0;
pub const STORE: usize = 1;
pub const OUTBOX: usize = 2;
pub const ENGINE: usize = 3;
pub const SECOND_JOURNAL: usize = 4;

#[derive(Clone, Debug)]
pub struct Disk(Arc<Mutex<DiskState>>);

#[derive(Debug)]
pub struct DiskState {
    random: Rng,
    files: [Content; 5],
    /// How many more changes the disk takes before the process dies.
    pub writes_until_death: Option<u32>,
    /// Nothing that a dead process does has any effect.
    pub is_dead: bool,
    pub is_full: bool,
    pub fails_to_sync: bool,
    /// After a failed sync, what was not synced is lost as in a power cut.
    has_failed: bool,
    /// A planted bug: this file is never synced.
    pub unsynced_file: Option<usize>,
    /// The payload that was last written for each frame of the journal, also of those that are trimmed by now.
    pub frames: BTreeMap<u64, Vec<u8>>,
}

#[derive(Debug, Default)]
struct Content {
    /// What a reader sees, and what is sure to outlast a power cut.
    cached: Vec<u8>,
    durable: Vec<u8>,
    unsynced: Vec<Step>,
}

#[derive(Debug)]
enum Step {
    Write(usize, Vec<u8>),
    Resize(usize),
}

impl Step {
    fn apply(&self, file: &mut Vec<u8>) {
        match self {
            Self::Write(offset, bytes) => {
                Self::Resize(file.len().max(offset + bytes.len())).apply(file);
                file[*offset..][..bytes.len()].copy_from_slice(bytes);
            }
            Self::Resize(length) if *length <= file.len() => file.truncate(*length),
            Self::Resize(length) => file.append(&mut vec![0; length - file.len()]),
        }
    }

    /// The parts that a disk writes whole or not at all.
    fn sectors(self) -> Vec<Self> {
        let Self::Write(offset, bytes) = &self else { return vec![self] };
        let (head, rest) = bytes.split_at(bytes.len().min(SECTOR - offset % SECTOR));
        let pieces = [head].into_iter().chain(rest.chunks(SECTOR));
        pieces
            .scan(*offset, |at, piece| {
                Some(Self::Write(std::mem::replace(at, *at + piece.len()), piece.into()))
            })
            .collect()
    }
}

impl Disk {
    pub fn new(random: Rng) -> Self {
        Self(Arc::new(Mutex::new(DiskState {
            random,
            files: Default::default(),
            writes_until_death: None,
            is_dead: false,
            is_full: false,
            fails_to_sync: false,
            has_failed: false,
            unsynced_file: None,
            frames: BTreeMap::new(),
        })))
    }

    pub fn state(&self) -> MutexGuard<'_, DiskState> {
        self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    pub fn files(&self) -> Files {
        let open = |index| -> Backend { Arc::new(File(self.clone(), index)) };
        Files {
            id: "simulated".into(),
            journal: [open(JOURNAL), open(SECOND_JOURNAL)],
            store: open(STORE),
            outbox: open(OUTBOX),
            engine: open(ENGINE),
        }
    }
}

impl DiskState {
    /// Gives a file content that has been synced.
    pub fn install(&mut self, index: usize, bytes: &[u8]) {
        self.files[index] =
            Content { cached: bytes.into(), durable: bytes.into(), unsynced: Vec::new() };
    }

    /// Readies the disk for the next process.
    pub fn revive(&mut self, loses_power: bool) {
        self.is_dead = false;
        if !std::mem::take(&mut self.has_failed) && !loses_power {
            return;
        }
        for file in &mut self.files {
            let kept = self.random.choice([0.0, 0.5, 0.9, 0.99]).unwrap();
            let sectors = file.unsynced.drain(..).flat_map(Step::sectors);
            for sector in sectors.filter(|_| self.random.f64() < kept) {
                sector.apply(&mut file.durable);
            }
            file.cached.clone_from(&file.durable);
        }
    }

    fn count_write(&mut self) -> io::Result<()> {
        self.is_dead |= self.writes_until_death == Some(0);
        self.writes_until_death = self.writes_until_death.and_then(|left| left.checked_sub(1));
        if self.is_dead { Err(io::Error::other("the process is dead")) } else { Ok(()) }
    }

    fn change(&mut self, index: usize, step: Step) -> io::Result<()> {
        let was_dead = self.is_dead;
        let shrinks =
            matches!(step, Step::Resize(length) if length <= self.files[index].cached.len());
        let has_room = shrinks || !self.is_full || self.random.bool();
        let result = self.count_write().and(if has_room {
            Ok(())
        } else {
            Err(ErrorKind::StorageFull.into())
        });
        let mut steps = if result.is_ok() { vec![step] } else { step.sectors() };
        if result.is_err() {
            steps.truncate(if was_dead { 0 } else { self.random.usize(..steps.len()) });
        }
        let file = &mut self.files[index];
        for step in &steps {
            step.apply(&mut file.cached);
        }
        file.unsynced.extend(steps);
        result
    }

    fn sync(&mut self, index: usize) -> io::Result<()> {
        self.count_write()?;
        if std::mem::take(&mut self.fails_to_sync) {
            self.has_failed = true;
            return Err(io::Error::other("the sync failed"));
        }
        if self.unsynced_file != Some(index) {
            let file = &mut self.files[index];
            for step in file.unsynced.drain(..) {
                step.apply(&mut file.durable);
            }
        }
        Ok(())
    }

    /// Whether the process has any reason to end.
    pub fn is_broken(&self) -> bool {
        self.is_dead || self.has_failed
    }
}

#[derive(Debug)]
struct File(Disk, usize);

impl StorageBackend for File {
    fn len(&self) -> Result<u64, BackendError> {
        Ok(self.0.state().files[self.1].cached.len() as u64)
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), BackendError> {
        let state = self.0.state();
        let bytes = state.files[self.1].cached.get(offset as usize..offset as usize + out.len());
        out.copy_from_slice(bytes.ok_or(io::Error::from(ErrorKind::UnexpectedEof))?);
        Ok(())
    }

    fn set_len(&self, length: u64) -> Result<(), BackendError> {
        Ok(self.0.state().change(self.1, Step::Resize(length as usize))?)
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        Ok(self.0.state().sync(self.1)?)
    }

    fn write(&self, offset: u64, bytes: &[u8]) -> Result<(), BackendError> {
        let state = &mut *self.0.state();
        let written = state.change(self.1, Step::Write(offset as usize, bytes.into()));
        // A payload is written right after its header.
        let from_header = (offset as usize)
            .checked_sub(HEADER)
            .and_then(|start| state.files[self.1].cached.get(start..));
        if [JOURNAL, SECOND_JOURNAL].contains(&self.1)
            && let Some(frame) =
                from_header.and_then(Frame::read).filter(|frame| frame.payload == bytes)
        {
            state.frames.insert(frame.number, bytes.into());
        }
        Ok(written?)
    }
}
