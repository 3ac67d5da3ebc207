//! Events in CSV, as people and spreadsheets save it.

use std::io::{BufRead, Cursor, Read, Take};

use csv::{ErrorKind, Reader, ReaderBuilder, StringRecord};
use oxrdf::NamedNode;
use triplewire_engine::rules::External;
use triplewire_sparql::term::{Fields, Name, Value, json};

use super::cell::Spelling;
use super::numbered::Numbered;
use super::{NOT_UTF8, Rows, renew};
use crate::config::{CSV_TITLE_ROWS, ROW_BYTES};

/// How much is read ahead to find the header.
const HEAD_BYTES: u64 = 1 << 20;
/// An empty row after the last. The reader lets a quote stay open, and this then ends up in its cell.
const END: &str = "\n\u{b}\u{c}";

struct Sheet<R> {
    reader: Reader<Take<Numbered<R>>>,
    row: StringRecord,
    /// The field of each column, and its datatype, unless the column is dropped.
    columns: Vec<Option<(Name, Option<NamedNode>)>>,
    spelling: Spelling,
}

pub fn read<'a>(mut input: impl BufRead + 'a, rule: External) -> Result<Rows<'a>, String> {
    let mut head = Vec::new();
    input.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(|error| error.to_string())?;
    let (delimiter, titles) = layout(&head, &rule)?;
    let mut sheet = Sheet {
        reader: reader(
            Numbered::new(Cursor::new(head).chain(input).chain(END.as_bytes())).take(ROW_BYTES),
            delimiter,
        ),
        row: StringRecord::new(),
        columns: Vec::new(),
        spelling: Spelling::new(delimiter),
    };
    (0..=titles).try_for_each(|_| sheet.advance().map(drop))?;
    let column = |name: &String| rule.field(name).filter(|_| !name.is_empty());
    let columns = names(&sheet.row, &rule)?;
    sheet.columns =
        columns.iter().map(|name| column(name).map(|(name, it)| (name, it.cloned()))).collect();
    Ok(Box::new(std::iter::from_fn(move || sheet.next_event().transpose())))
}

impl<R: BufRead> Sheet<R> {
    /// Reads a row, and gives its line.
    fn advance(&mut self) -> Result<Option<u64>, String> {
        let has_row = self.reader.read_record(&mut self.row);
        let line = self.reader.get_mut().get_mut().take_first_line();
        let has_row = has_row.map_err(|error| match error.kind() {
            ErrorKind::Utf8 { err, .. } => {
                format!("line {line}, column {}: {NOT_UTF8}", err.field() + 1)
            }
            _ => error.to_string(),
        })?;
        if self.row.iter().next_back().is_some_and(|cell| cell.ends_with(END)) {
            return Err(format!(
                "line {line}, column {}: the quote is never closed",
                self.row.len()
            ));
        }
        renew(self.reader.get_mut(), line).map(|()| has_row.then_some(line))
    }

    fn next_event(&mut self) -> Result<Option<(u64, Fields)>, String> {
        while let Some(line) = self.advance()? {
            if self.row.iter().any(is_filled) {
                return self.fields(line).map(|fields| Some((line, fields)));
            }
        }
        Ok(None)
    }

    fn fields(&mut self, line: u64) -> Result<Fields, String> {
        let (cells, width) = (self.row.len(), self.columns.len());
        if cells < width || self.row.iter().skip(width).any(is_filled) {
            return Err(format!("line {line}: it has {cells} cells, and the header {width}"));
        }
        let fields =
            self.columns.iter().zip(&self.row).zip(1..).filter_map(|((column, cell), number)| {
                let (name, datatype) = column.as_ref().filter(|_| is_filled(cell))?;
                let term = self.spelling.read(cell, datatype.as_ref()).and_then(|it| {
                    json::term(&it, datatype.as_ref()).map_err(|error| error.to_string())
                });
                let term = term.map_err(|cause| {
                    format!("line {line}, column {number}: field {name:?}: {cause}")
                });
                term.map(|term| Some((name.clone(), Value::new(term?)))).transpose()
            });
        fields.collect()
    }
}

/// The delimiter, and how many rows come before the header.
fn layout(head: &[u8], rule: &External) -> Result<(u8, usize), String> {
    // The last of equals wins, so a single column is read with commas.
    let candidates =
        [b'\t', b';', b','].map(|delimiter| Some((header(head, delimiter, rule)?, delimiter)));
    let best = candidates.into_iter().flatten().max_by_key(|((names, _), _)| *names);
    best.map(|((_, titles), delimiter)| (delimiter, titles)).ok_or_else(|| {
        let names = Vec::from_iter(rule.fields.keys().map(|name| &**name)).join(", ");
        let example = if names.is_empty() { String::new() } else { format!(": {names}") };
        match str::from_utf8(head) {
            Err(error) if error.error_len().is_some() => NOT_UTF8.into(),
            _ => format!("the CSV has no header row with the names of fields{example}"),
        }
    })
}

fn reader<R: Read>(input: R, delimiter: u8) -> Reader<R> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(input)
}

fn is_filled(cell: &str) -> bool {
    !cell.trim().is_empty()
}

/// How many names the likeliest header has, and which row it is. Where no field is declared, a name
/// is one word, which a title seldom has as many of.
fn header(head: &[u8], delimiter: u8, rule: &External) -> Option<(usize, usize)> {
    let is_name = |cell: &&str| match rule.fields.is_empty() {
        true => {
            cell.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && !cell.contains([',', ';', '\t', '='])
        }
        false => rule.fields.keys().any(|name| name.to_lowercase() == cell.to_lowercase()),
    };
    let rows = reader(head, delimiter)
        .into_records()
        .take(CSV_TITLE_ROWS + 1)
        .map(Result::unwrap_or_default);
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
