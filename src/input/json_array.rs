//! Events in one JSON array, read an item at a time.

use std::io::{BufRead, Take};

use serde::Deserialize;
use serde_json::value::RawValue;
use triplewire_engine::rules::External;
use triplewire_sparql::limits::check_json;
use triplewire_sparql::term::Fields;

use super::row::{Rows, end_row, flatten};
use super::{ReadError, read_json};
use crate::config::ROW_BYTES;

struct Array<R> {
    input: Take<R>,
    rule: External,
    line: u64,
    has_ended: bool,
}

pub fn read<'a>(mut input: impl BufRead + 'a, mut rule: External) -> Result<Rows<'a>, ReadError> {
    let mut start = Vec::new();
    input.read_until(b'[', &mut start)?;
    rule.each.take_if(|pointer| pointer.is_empty());
    let line = 1 + line_ends(&start);
    let mut array = Array { input: input.take(ROW_BYTES), rule, line, has_ended: false };
    if array.peek()? == Some(b']') {
        array.pass_separator()?;
    }
    Ok(flatten(move || array.next_item()))
}

impl<R: BufRead> Array<R> {
    fn next_item(&mut self) -> Result<Option<(u64, Vec<Fields>)>, ReadError> {
        if self.has_ended {
            return Ok(None);
        }
        // After a bare number, the parser would have taken the separator too.
        if !matches!(self.peek()?, Some(b'{' | b'[')) {
            return Err(ReadError::NotAnObject.at_line(self.line));
        }
        let line = self.line;
        let item = Box::<RawValue>::deserialize(&mut serde_json::Deserializer::from_reader(
            &mut self.input,
        ));
        end_row(&mut self.input, line)?;
        let item = item.map_err(|error| {
            ReadError::BrokenArray.at_line(line + error.line().saturating_sub(1) as u64)
        })?;
        self.line += line_ends(item.get().as_bytes());
        let events = self.events(item.get()).map_err(|error| error.at_line(line))?;
        self.pass_separator()?;
        Ok(Some((line, events)))
    }

    fn events(&self, item: &str) -> Result<Vec<Fields>, ReadError> {
        check_json(item.as_bytes())?;
        read_json(&serde_json::from_str(item).map_err(ReadError::BodyNotJson)?, &self.rule)
    }

    fn pass_separator(&mut self) -> Result<(), ReadError> {
        let separator = self.peek()?;
        self.input.consume(separator.is_some().into());
        self.has_ended = separator != Some(b',');
        match separator {
            Some(b',') => Ok(()),
            Some(b']') if self.peek()?.is_none() => Ok(()),
            _ => Err(ReadError::BrokenArray.at_line(self.line)),
        }
    }

    /// The next byte that is not white space.
    fn peek(&mut self) -> Result<Option<u8>, ReadError> {
        while let Some(&byte) = self.input.fill_buf()?.first() {
            if !byte.is_ascii_whitespace() {
                return Ok(Some(byte));
            }
            self.line += u64::from(byte == b'\n');
            self.input.consume(1);
        }
        end_row(&mut self.input, self.line).map(|()| None)
    }
}

fn line_ends(bytes: &[u8]) -> u64 {
    bytes.iter().filter(|byte| **byte == b'\n').count() as u64
}
