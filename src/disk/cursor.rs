//! Reads or writes a [`Backend`] from its start, as a stream.

use std::io::{self, Read, Write};

use super::Backend;

pub struct Cursor {
    file: Backend,
    position: u64,
}

impl Cursor {
    pub fn new(file: Backend) -> Self {
        Self { file, position: 0 }
    }
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = (self.file.len()? - self.position).min(buffer.len() as u64);
        self.file.read(self.position, &mut buffer[..count as usize])?;
        self.position += count;
        Ok(count as usize)
    }
}

impl Write for Cursor {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let end = self.position + bytes.len() as u64;
        self.file.set_len(end)?;
        self.file.write(self.position, bytes)?;
        self.position = end;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
