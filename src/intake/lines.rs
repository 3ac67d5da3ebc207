//! Events in JSON Lines.

use std::io::BufRead;

use triplewire_engine::rules::External;
use triplewire_sparql::limits::check_json;

use super::{NOT_UTF8, Rows, renew};
use crate::config::ROW_BYTES;

pub fn read<'a>(input: impl BufRead + 'a, rule: External) -> Rows<'a> {
    let (mut input, mut bytes, mut line) = (input.take(ROW_BYTES), Vec::new(), 0);
    let mut next = move || loop {
        line += 1;
        bytes.clear();
        if input.read_until(b'\n', &mut bytes).map_err(|error| error.to_string())? == 0 {
            return Ok(None);
        }
        renew(&mut input, line)?;
        let text = str::from_utf8(&bytes).map_err(|_| format!("line {line}: {NOT_UTF8}"))?;
        let text = text.trim_start_matches('\u{feff}').trim_end();
        if !text.is_empty() {
            check_json(text.as_bytes()).map_err(|excess| format!("line {line}: {excess}"))?;
            let object = serde_json::from_str(text).map_err(|error| {
                format!(
                    "line {line}, column {}: not JSON; write one object on each line",
                    error.column()
                )
            })?;
            let fields = rule.read(&object).map_err(|cause| format!("line {line}: {cause}"))?;
            return Ok(Some((line, fields)));
        }
    };
    Box::new(std::iter::from_fn(move || next().transpose()))
}
