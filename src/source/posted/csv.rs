//! Events in CSV, as people and spreadsheets save it.

use std::io::{BufRead, Cursor, Read, Take};

use csv::{ErrorKind, Reader, ReaderBuilder, StringRecord};
use oxrdf::NamedNode;
use triplewire_engine::rules::{External, InvalidEvent};
use triplewire_sparql::term::{Fields, Name, Value};

use super::ReadError;
use super::cell::CellReader;
use super::line_counter::LineCounter;
use super::row::{Rows, end_row};
use crate::config::{CSV_TITLE_ROWS, ROW_BYTES};

/// How much is read ahead to find the header.
const HEAD_BYTES: u64 = 1 << 20;
/// An empty row that is added after the last. The reader lets a quote stay open, and this row then ends
/// up in the quoted cell.
const END: &str = "\n\u{b}\u{c}";

struct Sheet<R> {
    reader: Reader<Take<LineCounter<R>>>,
    row: StringRecord,
    /// The field of each column, and its datatype, unless the column is dropped.
    columns: Vec<Option<(Name, Option<NamedNode>)>>,
    cells: CellReader,
}

/// A guess at the header row.
struct Header {
    delimiter: u8,
    /// How many rows of titles come before the header.
    rows_before: usize,
    /// How many of its cells can be the names of fields.
    names: usize,
}

pub fn read<'a>(mut input: impl BufRead + 'a, rule: External) -> Result<Rows<'a>, ReadError> {
    let mut head = Vec::new();
    input.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    let header = find_header(&head, &rule)?;
    let input = LineCounter::new(Cursor::new(head).chain(input).chain(END.as_bytes()));
    let mut sheet = Sheet {
        reader: reader(input.take(ROW_BYTES), header.delimiter),
        row: StringRecord::new(),
        columns: Vec::new(),
        cells: CellReader::new(header.delimiter),
    };
    for _ in 0..=header.rows_before {
        sheet.next_row()?;
    }
    for name in column_names(&sheet.row, &rule)? {
        let field = rule.field(&name).filter(|_| !name.is_empty());
        sheet.columns.push(field.map(|(name, datatype)| (name, datatype.cloned())));
    }
    Ok(Box::new(std::iter::from_fn(move || sheet.next_event().transpose())))
}

impl<R: BufRead> Sheet<R> {
    /// Reads a row, and gives its line.
    fn next_row(&mut self) -> Result<Option<u64>, ReadError> {
        let has_row = self.reader.read_record(&mut self.row);
        let line = self.reader.get_mut().get_mut().take_first_line();
        let has_row = has_row.map_err(|error| match error.kind() {
            ErrorKind::Utf8 { err, .. } => ReadError::NotUtf8.at_column(line, err.field() + 1),
            _ => ReadError::Csv(error),
        })?;
        if self.row.iter().next_back().is_some_and(|cell| cell.ends_with(END)) {
            return Err(ReadError::OpenQuote.at_column(line, self.row.len()));
        }
        end_row(self.reader.get_mut(), line)?;
        Ok(has_row.then_some(line))
    }

    fn next_event(&mut self) -> Result<Option<(u64, Fields)>, ReadError> {
        while let Some(line) = self.next_row()? {
            if self.row.iter().any(is_filled) {
                return Ok(Some((line, self.fields(line)?)));
            }
        }
        Ok(None)
    }

    fn fields(&mut self, line: u64) -> Result<Fields, ReadError> {
        let columns = self.columns.len();
        if self.row.len() < columns || self.row.iter().skip(columns).any(is_filled) {
            return Err(ReadError::RowWidth { cells: self.row.len(), columns }.at_line(line));
        }
        let cells = self.columns.iter().zip(&self.row).zip(1..);
        let fields = cells.filter_map(|((column, cell), number)| {
            let (name, datatype) = column.as_ref().filter(|_| is_filled(cell))?;
            Some(match self.cells.read(cell, datatype.as_ref()).transpose()? {
                Ok(term) => Ok((name.clone(), Value::new(term))),
                Err(cause) => {
                    let invalid =
                        InvalidEvent::Field { name: name.clone(), cause: cause.to_string() };
                    Err(ReadError::from(invalid).at_column(line, number))
                }
            })
        });
        fields.collect()
    }
}

fn find_header(head: &[u8], rule: &External) -> Result<Header, ReadError> {
    // The last of equals wins, so a single column is read with commas.
    let guesses = [b'\t', b';', b','].map(|delimiter| guess_header(head, delimiter, rule));
    guesses.into_iter().flatten().max_by_key(|header| header.names).ok_or_else(|| {
        match str::from_utf8(head) {
            Err(error) if error.error_len().is_some() => ReadError::NotUtf8,
            _ => ReadError::NoHeader(rule.fields.keys().map(Name::to_string).collect()),
        }
    })
}

/// The first row with two names, or else with one. Where no field is declared, any cell that starts
/// with a letter counts as a name, and a title seldom has two.
fn guess_header(head: &[u8], delimiter: u8, rule: &External) -> Option<Header> {
    let is_name = |cell: &&str| {
        if rule.fields.is_empty() {
            cell.starts_with(|first: char| first.is_alphabetic() || first == '_')
                && !cell.contains([',', ';', '\t', '='])
        } else {
            rule.fields.keys().any(|name| name.to_lowercase() == cell.to_lowercase())
        }
    };
    let rows = reader(head, delimiter).into_records().take(CSV_TITLE_ROWS + 1);
    let counts =
        rows.map(|row| row.unwrap_or_default().iter().map(str::trim).filter(is_name).count());
    let counts = Vec::from_iter(counts);
    let first_with = |minimum| counts.iter().position(|count| *count >= minimum);
    let rows_before = first_with(2).or(first_with(1))?;
    Some(Header { delimiter, rows_before, names: counts[rows_before] })
}

fn reader<R: Read>(input: R, delimiter: u8) -> Reader<R> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(input)
}

fn is_filled(cell: &str) -> bool {
    !cell.trim().is_empty()
}

/// The field of each column, in its declared spelling.
fn column_names(header: &StringRecord, rule: &External) -> Result<Vec<String>, ReadError> {
    let mut names = Vec::<String>::new();
    for cell in header.iter().map(str::trim) {
        let declared = rule.fields.keys().filter(|name| name.to_lowercase() == cell.to_lowercase());
        let name = declared.min_by_key(|name| ***name != *cell).map_or(cell, |name| name);
        if !name.is_empty() && names.iter().any(|earlier| earlier == name) {
            return Err(ReadError::RepeatedColumn(name.into()));
        }
        names.push(name.into());
    }
    while names.pop_if(|name| name.is_empty()).is_some() {}
    Ok(names)
}
