//! Line numbers as an editor shows them. The CSV reader's own are off after a CR or an empty line.

use std::io::{self, BufRead, Read};

/// Hands over one line at a time, so it knows how far its reader has come.
pub struct LineCounter<R> {
    input: R,
    line: u64,
    last_byte: u8,
    first_line: Option<u64>,
}

impl<R> LineCounter<R> {
    pub fn new(input: R) -> Self {
        Self { input, line: 0, last_byte: b'\n', first_line: None }
    }

    /// The first line with any text since the last call.
    pub fn take_first_line(&mut self) -> u64 {
        self.first_line.take().unwrap_or(self.line)
    }
}

impl<R: BufRead> Read for LineCounter<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let is_break = |byte: &u8| matches!(byte, b'\r' | b'\n');
        let line = self.input.fill_buf()?.split_inclusive(is_break).next();
        let count = line.unwrap_or_default().read(buffer)?;
        if count > 0 {
            self.line +=
                u64::from(is_break(&self.last_byte) && [self.last_byte, buffer[0]] != *b"\r\n");
            self.first_line = self.first_line.or((!is_break(&buffer[0])).then_some(self.line));
            self.last_byte = buffer[count - 1];
        }
        self.input.consume(count);
        Ok(count)
    }
}
