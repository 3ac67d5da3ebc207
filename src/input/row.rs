//! What the readers of CSV and of JSON share.

use std::io::Take;

use triplewire_sparql::term::Fields;

use super::ReadError;
use crate::config::ROW_BYTES;

/// Events with the numbers of their lines, read one at a time.
pub type Rows<'a> = Box<dyn Iterator<Item = Result<(u64, Fields), ReadError>> + 'a>;

/// The events of rows that may each have any number of them.
pub fn flatten<'a>(
    mut next: impl FnMut() -> Result<Option<(u64, Vec<Fields>)>, ReadError> + 'a,
) -> Rows<'a> {
    let mut line = 0;
    let mut events = Vec::new().into_iter();
    Box::new(std::iter::from_fn(move || {
        loop {
            if let Some(fields) = events.next() {
                return Some(Ok((line, fields)));
            }
            match next().transpose()? {
                Ok(row) => (line, events) = (row.0, row.1.into_iter()),
                Err(error) => return Some(Err(error)),
            }
        }
    }))
}

/// Refuses a row that has used up its bytes, and gives the next row its own.
pub fn end_row<R>(input: &mut Take<R>, line: u64) -> Result<(), ReadError> {
    let is_used_up = input.limit() == 0;
    input.set_limit(ROW_BYTES);
    if is_used_up { Err(ReadError::RowTooLong.at_line(line)) } else { Ok(()) }
}
