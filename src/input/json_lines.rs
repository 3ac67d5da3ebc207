//! Events in JSON Lines.

use std::io::BufRead;

use triplewire_engine::rules::External;
use triplewire_sparql::limits::check_json;
use triplewire_sparql::term::Fields;

use super::row::{Rows, end_row, flatten};
use super::{ReadError, read_json};
use crate::config::ROW_BYTES;

pub fn read<'a>(input: impl BufRead + 'a, rule: External) -> Rows<'a> {
    let mut input = input.take(ROW_BYTES);
    let mut bytes = Vec::new();
    let mut line = 0;
    flatten(move || {
        line += 1;
        bytes.clear();
        if input.read_until(b'\n', &mut bytes)? == 0 {
            return Ok(None);
        }
        end_row(&mut input, line)?;
        Ok(Some((line, read_line(&bytes, line, &rule)?)))
    })
}

/// An empty line has no event.
fn read_line(bytes: &[u8], line: u64, rule: &External) -> Result<Vec<Fields>, ReadError> {
    let text = str::from_utf8(bytes).map_err(|_| ReadError::NotUtf8.at_line(line))?;
    let text = text.trim_start_matches('\u{feff}').trim_end();
    if text.is_empty() {
        return Ok(Vec::new());
    }
    check_json(text.as_bytes()).map_err(|exceeded| ReadError::from(exceeded).at_line(line))?;
    let object = serde_json::from_str(text)
        .map_err(|error| ReadError::LineNotJson.at_column(line, error.column()))?;
    read_json(&object, rule).map_err(|error| error.at_line(line))
}
