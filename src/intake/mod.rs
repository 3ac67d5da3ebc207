//! Turns what is posted or recorded into the fields of External events.

mod cell;
mod csv;
mod external;
mod lines;
mod numbered;
mod posted;

use std::io::{BufRead, Take};

use triplewire_engine::rules::External;
use triplewire_sparql::term::Fields;

use crate::config::ROW_BYTES;
pub use external::{EventError, external};
pub use posted::{Format, Posted, Unreadable};

/// Events with the numbers of their lines, read one at a time.
pub type Rows<'a> = Box<dyn Iterator<Item = Result<(u64, Fields), String>> + 'a>;

/// Reads JSON Lines if the input starts with a brace, and else CSV.
pub fn rows<'a>(mut input: impl BufRead + 'a, rule: External) -> Result<Rows<'a>, String> {
    let start = String::from_utf8_lossy(input.fill_buf().map_err(|error| error.to_string())?);
    match start.trim_start_matches('\u{feff}').trim_start().chars().next() {
        Some('{') | None => Ok(lines::read(input, rule)),
        Some('[') => Err("it is a JSON array; write one object on each line".into()),
        Some(_) => csv::read(input, rule),
    }
}

/// Refuses a row that has used up its bytes, and gives the next its own.
fn renew<R>(input: &mut Take<R>, line: u64) -> Result<(), String> {
    let left = input.limit();
    input.set_limit(ROW_BYTES);
    let too_long = || format!("line {line}: the row is longer than the limit of {ROW_BYTES} bytes");
    (left > 0).then_some(()).ok_or_else(too_long)
}

const NOT_UTF8: &str = "the text is not UTF-8; save it as UTF-8";
