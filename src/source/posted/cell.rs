//! One cell of a CSV file, whose numbers and dates are spelt as a spreadsheet spells them.

use std::error::Error;

use oxrdf::vocab::xsd;
use oxrdf::{NamedNode, Term};
use serde_json::{Number, Value as Json};
use triplewire_sparql::term::{dates, json};

#[derive(Debug, thiserror::Error)]
#[error(
    "{0:?} may be thousands or a fraction; write numbers without a sign for thousands, and with one decimal sign"
)]
struct AmbiguousNumber(String);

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

    pub fn read(
        &mut self,
        cell: &str,
        datatype: Option<&NamedNode>,
    ) -> Result<Option<Term>, Box<dyn Error>> {
        let text = cell.trim();
        let value: Json = match datatype.map(NamedNode::as_ref) {
            None => json::guess(&self.with_decimal_point(text)?),
            Some(xsd::STRING) => cell.into(),
            Some(xsd::BOOLEAN) => text.to_lowercase().into(),
            Some(xsd::DATE) => dates::date(text)?.into(),
            Some(xsd::DATE_TIME | xsd::DATE_TIME_STAMP) => dates::date_time(text)?.into(),
            Some(_) => self.with_decimal_point(text)?.into(),
        };
        Ok(json::term(&value, datatype)?)
    }

    /// Leaves text that is no number as it is.
    fn with_decimal_point(&mut self, text: &str) -> Result<String, AmbiguousNumber> {
        let with_point = text.replace(',', ".");
        if !self.has_decimal_commas || with_point.parse::<Number>().is_err() {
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
                Err(AmbiguousNumber(number.clone()))
            }
            _ => Ok(with_point),
        }
    }
}
