//! Events in CSV, as people and spreadsheets save it.

use csv::{Reader, ReaderBuilder, StringRecord};
use serde_json::Map;

use super::cell::Spelling;
use crate::event::Fields;
use crate::limits::CSV_TITLE_ROWS;
use crate::rules::External;

pub fn read(text: &str, rule: &External) -> Result<Vec<Fields>, String> {
    // The last of equals wins, so a single column is read with commas.
    let candidates =
        [b'\t', b';', b','].map(|delimiter| Some((header(text, delimiter, rule)?, delimiter)));
    let Some(((_, start), delimiter)) =
        candidates.into_iter().flatten().max_by_key(|((names, _), _)| *names)
    else {
        let names = Vec::from_iter(rule.fields.keys().map(|name| &**name)).join(", ");
        let example = if names.is_empty() { String::new() } else { format!(": {names}") };
        return Err(format!("the CSV has no header row with the names of fields{example}"));
    };
    let mut rows = reader(text, delimiter)
        .into_records()
        .skip(start)
        .map(|row| row.map_err(|error| error.to_string()));
    let names = names(&rows.next().transpose()?.unwrap_or_default(), rule)?;
    let (spelling, mut events) = (Spelling::of(text, delimiter), Vec::new());
    for row in rows {
        let row = row?;
        let on_line =
            |cause| format!("line {}: {cause}", row.position().map_or(0, csv::Position::line));
        if row.iter().skip(names.len()).any(is_filled)
            || (row.len() < names.len() && row.iter().any(is_filled))
        {
            return Err(on_line(format!(
                "it has {} cells, and the header {}",
                row.len(),
                names.len()
            )));
        }
        let cells =
            names.iter().zip(&row).filter(|(name, cell)| !name.is_empty() && is_filled(cell));
        let value = |(name, cell): (&String, _)| {
            let value =
                spelling.read(cell, rule.fields.get(name.as_str()).and_then(Option::as_ref));
            Ok((name.clone(), value.map_err(|cause| on_line(format!("field {name:?}: {cause}")))?))
        };
        let object = cells.map(value).collect::<Result<Map<_, _>, String>>()?;
        if row.iter().any(is_filled) {
            events.push(rule.read(&object.into()).map_err(on_line)?);
        }
    }
    Ok(events)
}

fn reader(text: &str, delimiter: u8) -> Reader<&[u8]> {
    ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

fn is_filled(cell: &str) -> bool {
    !cell.trim().is_empty()
}

/// How many names the likeliest header has, and which row it is. Where no field is declared, a name
/// is one word, which a title seldom has as many of.
fn header(text: &str, delimiter: u8, rule: &External) -> Option<(usize, usize)> {
    let is_name = |cell: &&str| match rule.fields.is_empty() {
        true => {
            cell.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && !cell.contains([',', ';', '\t', '='])
        }
        false => rule.fields.keys().any(|name| name.to_lowercase() == cell.to_lowercase()),
    };
    let rows = reader(text, delimiter).into_records().take(CSV_TITLE_ROWS + 1).flatten();
    let counts: Vec<_> =
        rows.map(|row| row.iter().map(str::trim).filter(is_name).count()).collect();
    let first_with = |least| counts.iter().position(|count| *count >= least);
    first_with(2).or(first_with(1)).map(|row| (counts[row], row))
}

/// The field of each column, in its declared spelling.
fn names(header: &StringRecord, rule: &External) -> Result<Vec<String>, String> {
    let mut names = Vec::<String>::new();
    for cell in header.iter().map(str::trim) {
        let declared = rule.fields.keys().filter(|name| name.to_lowercase() == cell.to_lowercase());
        let name = declared.min_by_key(|name| ***name != *cell).map_or(cell, |name| name);
        if !name.is_empty() && names.iter().any(|earlier| earlier == name) {
            return Err(format!("the CSV has two columns named {name:?}"));
        }
        names.push(name.into());
    }
    while names.pop_if(|name| name.is_empty()).is_some() {}
    Ok(names)
}
