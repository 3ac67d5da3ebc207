//! One cell of a CSV file, whose numbers and dates are spelt as a spreadsheet spells them.

use oxrdf::NamedNode;
use oxrdf::vocab::xsd;
use serde_json::{Number, Value as Json};
use triplewire_sparql::term::{dates, json};

pub struct Spelling {
    /// Spreadsheets part cells by semicolons where the comma is the decimal sign.
    has_decimal_commas: bool,
    /// Whether points, and whether commas, have come in numbers so far.
    signs: [bool; 2],
    /// The first number whose sign could part thousands.
    doubtful: Option<String>,
}

impl Spelling {
    pub fn new(delimiter: u8) -> Self {
        Self { has_decimal_commas: delimiter == b';', signs: [false; 2], doubtful: None }
    }

    pub fn read(&mut self, cell: &str, datatype: Option<&NamedNode>) -> Result<Json, String> {
        let text = cell.trim();
        Ok(match datatype.map(NamedNode::as_ref) {
            None => json::guess(&self.number(text)?),
            Some(xsd::STRING) => cell.into(),
            Some(xsd::BOOLEAN) => text.to_lowercase().into(),
            Some(xsd::DATE) => dates::date(text).map_err(|error| error.to_string())?.into(),
            Some(xsd::DATE_TIME | xsd::DATE_TIME_STAMP) => {
                dates::date_time(text).map_err(|error| error.to_string())?.into()
            }
            Some(_) => self.number(text)?.into(),
        })
    }

    /// Leaves what is no number as it is.
    fn number(&mut self, text: &str) -> Result<String, String> {
        let pointed = text.replace(',', ".");
        if !self.has_decimal_commas || pointed.parse::<Number>().is_err() {
            return Ok(text.into());
        }
        if let Some((whole, rest)) = pointed.trim_start_matches('-').split_once('.') {
            self.signs[usize::from(text.contains(','))] = true;
            if whole.len() <= 3 && whole != "0" && rest.len() == 3 {
                self.doubtful.get_or_insert_with(|| text.into());
            }
        }
        match self.doubtful.as_ref().filter(|_| self.signs == [true; 2]) {
            Some(doubtful) => Err(format!(
                "{doubtful:?} may be thousands or a fraction; write numbers without a sign for thousands, and with one decimal sign"
            )),
            None => Ok(pointed),
        }
    }
}
