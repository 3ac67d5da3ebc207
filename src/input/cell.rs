//! One cell of a CSV file, whose numbers are spelt as a spreadsheet spells them.

use oxrdf::vocab::xsd;
use serde_json::Number;
use triplewire_engine::rules::ExternalField;
use triplewire_sparql::term::Value;

use super::value::{self, ValueError};

/// Reads the cells of one file, and remembers how it writes its numbers.
pub struct CellReader {
    /// Spreadsheets separate cells by semicolons where the comma is the decimal sign.
    has_decimal_commas: bool,
    has_seen_point: bool,
    has_seen_comma: bool,
    /// The first number whose point or comma could separate thousands.
    ambiguous: Option<String>,
}

impl CellReader {
    pub fn new(delimiter: u8) -> Self {
        Self {
            has_decimal_commas: delimiter == b';',
            has_seen_point: false,
            has_seen_comma: false,
            ambiguous: None,
        }
    }

    pub fn read(&mut self, cell: &str, field: &ExternalField) -> Result<Option<Value>, ValueError> {
        let is_string = || field.datatype.as_ref().is_some_and(|datatype| *datatype == xsd::STRING);
        if !self.has_decimal_commas || value::is_date(field) || is_string() {
            return value::of_text(cell, field);
        }
        value::of_text(&self.with_decimal_point(cell.trim())?, field)
    }

    /// Leaves text that is no number as it is.
    fn with_decimal_point(&mut self, text: &str) -> Result<String, ValueError> {
        let with_point = text.replace(',', ".");
        if with_point.parse::<Number>().is_err() {
            return Ok(text.into());
        }
        if let Some((whole, fraction)) = with_point.trim_start_matches('-').split_once('.') {
            self.has_seen_comma |= text.contains(',');
            self.has_seen_point |= !text.contains(',');
            if whole.len() <= 3 && whole != "0" && fraction.len() == 3 {
                self.ambiguous.get_or_insert_with(|| text.into());
            }
        }
        match &self.ambiguous {
            Some(number) if self.has_seen_point && self.has_seen_comma => {
                Err(ValueError::AmbiguousNumber(number.clone()))
            }
            _ => Ok(with_point),
        }
    }
}
