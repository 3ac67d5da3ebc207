//! Events in CSV, as people and spreadsheets save it.

use std::io::{BufRead, Chain, Cursor, Read, Take};

use csv::{ErrorKind, Reader, ReaderBuilder, StringRecord};
use triplewire_engine::rules::{External, InvalidField};
use triplewire_sparql::term::Fields;

use super::ReadError;
use super::cell::CellReader;
use super::columns::{self, Column, heading, is_same_heading};
use super::document::has_positions;
use super::line_counter::LineCounter;
use super::row::{Rows, end_row};
use crate::config::{CSV_TITLE_ROWS, ROW_BYTES};

/// How much is read ahead to find the header.
const HEAD_BYTES: u64 = 1 << 20;
/// How many rows decide the delimiter of a file without a header.
const SAMPLE_ROWS: usize = 100;
/// An empty row that is added after the last. The reader lets a quote stay open, and this row then ends
/// up in the quoted cell.
const END: &str = "\n\u{b}\u{c}";

/// The last of several that fit equally wins, so a single column is read with commas.
const DELIMITERS: [u8; 3] = [b'\t', b';', b','];

/// What the sender says about the first row. Unless it does, there is a header if the fields have no positions.
#[derive(Clone, Copy, PartialEq)]
pub enum Header {
    Present,
    Absent,
    Unstated,
}

struct Sheet<R> {
    reader: Reader<Take<LineCounter<R>>>,
    row: StringRecord,
    columns: Vec<Column>,
    /// How many cells each row has.
    width: usize,
    cells: CellReader,
}

/// How well a delimiter suits rows without a header. An earlier member counts for more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    splits: bool,
    suits_fields: bool,
    has_even_rows: bool,
    /// A decimal comma is none.
    leaves_no_delimiter: bool,
    width: usize,
}

/// A guess at the header row.
struct HeaderRow {
    delimiter: u8,
    /// How many rows of titles come before the header.
    rows_before: usize,
    /// How many of its cells can be the names of fields.
    names: usize,
}

pub fn read<'a>(
    mut input: impl BufRead + 'a,
    rule: External,
    header: Header,
) -> Result<Rows<'a>, ReadError> {
    let mut head = Vec::new();
    input.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    let mut sheet = if header == Header::Absent || has_positions(&rule) {
        let columns = columns::by_position(&rule)?;
        let needed = columns.last().map_or(0, |column| column.index + 1);
        let (delimiter, found) = find_delimiter(&head, needed, has_positions(&rule))?;
        // Fields in their order name all columns, so a further one is a mistake.
        let width = if has_positions(&rule) { found.max(needed) } else { needed };
        let mut sheet =
            Sheet { columns, width, ..Sheet::new(Cursor::new(head).chain(input), delimiter) };
        if header == Header::Present {
            sheet.next_filled_row()?;
        }
        sheet
    } else {
        let HeaderRow { delimiter, rows_before, .. } = find_header(&head, &rule)?;
        let mut sheet = Sheet::new(Cursor::new(head).chain(input), delimiter);
        for _ in 0..=rows_before {
            sheet.next_row()?;
        }
        Sheet {
            columns: columns::by_heading(&sheet.row, &rule)?,
            width: filled_width(&sheet.row),
            ..sheet
        }
    };
    Ok(Box::new(std::iter::from_fn(move || sheet.next_event().transpose())))
}

impl<R: BufRead> Sheet<Chain<R, &'static [u8]>> {
    fn new(input: R, delimiter: u8) -> Self {
        Self {
            reader: reader(
                LineCounter::new(input.chain(END.as_bytes())).take(ROW_BYTES),
                delimiter,
            ),
            row: StringRecord::new(),
            columns: Vec::new(),
            width: 0,
            cells: CellReader::new(delimiter),
        }
    }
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

    fn next_filled_row(&mut self) -> Result<Option<u64>, ReadError> {
        while let Some(line) = self.next_row()? {
            if self.row.iter().any(is_filled) {
                return Ok(Some(line));
            }
        }
        Ok(None)
    }

    fn next_event(&mut self) -> Result<Option<(u64, Fields)>, ReadError> {
        self.next_filled_row()?.map(|line| Ok((line, self.fields(line)?))).transpose()
    }

    fn fields(&mut self, line: u64) -> Result<Fields, ReadError> {
        if self.row.len() < self.width || filled_width(&self.row) > self.width {
            return Err(
                ReadError::RowWidth { cells: self.row.len(), columns: self.width }.at_line(line)
            );
        }
        let fields = self.columns.iter().filter_map(|Column { index, name, field }| {
            Some(match self.cells.read(&self.row[*index], field).transpose()? {
                Ok(value) => Ok((name.clone(), value)),
                Err(cause) => {
                    Err(ReadError::from(InvalidField::new(name, cause)).at_column(line, index + 1))
                }
            })
        });
        fields.collect()
    }
}

/// The delimiter of a file without a header, and the number of cells that it gives the first row.
fn find_delimiter(head: &[u8], needed: usize, allows_more: bool) -> Result<(u8, usize), ReadError> {
    let is_plain = |cell: &str| {
        !cell.contains(DELIMITERS.map(char::from))
            || cell.trim().replace(',', ".").parse::<f64>().is_ok()
    };
    let mut guesses = DELIMITERS.map(|delimiter| {
        let rows = reader(head, delimiter).into_records().map_while(Result::ok);
        let rows = Vec::from_iter(rows.filter(|row| filled_width(row) > 0).take(SAMPLE_ROWS));
        let (width, filled) = rows.first().map_or((0, 0), |row| (row.len(), filled_width(row)));
        let fit = Fit {
            splits: width > 1,
            suits_fields: width >= needed && (allows_more || filled <= needed),
            has_even_rows: rows.iter().all(|row| row.len() == width),
            leaves_no_delimiter: rows.iter().flatten().all(is_plain),
            width,
        };
        (fit, delimiter)
    });
    guesses.sort_by_key(|(fit, _)| *fit);
    match guesses {
        [_, (second, one), (best, other)] if best.splits && second == best => {
            Err(ReadError::AmbiguousDelimiter(one.into(), other.into()))
        }
        [.., (best, delimiter)] => Ok((delimiter, best.width)),
    }
}

fn find_header(head: &[u8], rule: &External) -> Result<HeaderRow, ReadError> {
    let headings = Vec::from_iter(rule.fields.iter().map(|(name, field)| heading(name, field)));
    let guesses = DELIMITERS.map(|delimiter| guess_header(head, delimiter, &headings));
    guesses.into_iter().flatten().max_by_key(|header| header.names).ok_or_else(|| {
        match str::from_utf8(head) {
            Err(error) if error.error_len().is_some() => ReadError::NotUtf8,
            _ => ReadError::NoHeader(headings),
        }
    })
}

/// The first row with two names, or else with one. Where no field is declared, any cell that starts
/// with a letter counts as a name, and a title seldom has two.
fn guess_header(head: &[u8], delimiter: u8, headings: &[String]) -> Option<HeaderRow> {
    let is_name = |cell: &&str| {
        if headings.is_empty() {
            cell.starts_with(|first: char| first.is_alphabetic() || first == '_')
                && !cell.contains(DELIMITERS.map(char::from))
                && !cell.contains('=')
        } else {
            headings.iter().any(|heading| is_same_heading(heading, cell))
        }
    };
    let rows = reader(head, delimiter).into_records().take(CSV_TITLE_ROWS + 1);
    let counts =
        rows.map(|row| row.unwrap_or_default().iter().map(str::trim).filter(is_name).count());
    let counts = Vec::from_iter(counts);
    let first_with = |minimum| counts.iter().position(|count| *count >= minimum);
    let rows_before = first_with(2).or(first_with(1))?;
    Some(HeaderRow { delimiter, rows_before, names: counts[rows_before] })
}

fn reader<R: Read>(input: R, delimiter: u8) -> Reader<R> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(input)
}

fn is_filled(cell: &str) -> bool {
    !cell.trim().is_empty()
}

/// The number of cells, without the empty ones at the end.
fn filled_width(row: &StringRecord) -> usize {
    row.len() - row.iter().rev().take_while(|cell| !is_filled(cell)).count()
}
