//! One cell of a CSV file, whose numbers and dates are spelt as a spreadsheet spells them.

use jiff::civil::Date;
use oxrdf::NamedNode;
use oxrdf::vocab::xsd;
use serde_json::{Number, Value as Json};

use crate::event::{Time, json};

/// The spellings in which nobody puts the month first.
const DATES: [&str; 5] = ["%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y"];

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
            Some(xsd::DATE) => date(text)?.into(),
            Some(xsd::DATE_TIME | xsd::DATE_TIME_STAMP) => date_time(text)?.into(),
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

/// Reads a field that drives a clock, whether it is declared or not.
pub fn time(text: &str) -> Result<Time, String> {
    if let Some(time) = Time::of_field(text) {
        return Ok(time);
    }
    let spelt = if text.contains(':') { date_time(text)? } else { date(text)? };
    Time::of_date(&spelt).ok_or_else(|| {
        format!("{text:?} is no time; write 2026-01-31T10:00:00Z, or milliseconds since 1970")
    })
}

fn date(text: &str) -> Result<String, String> {
    match DATES
        .iter()
        .find_map(|format| Date::strptime(format, text).ok().filter(|date| date.year() > 999))
    {
        Some(date) => Ok(date.to_string()),
        None if text.contains('/') => {
            Err(format!("{text:?} may have the day or the month first; write it as 2026-01-31"))
        }
        None => Ok(text.into()),
    }
}

fn date_time(text: &str) -> Result<String, String> {
    let Some((day, time)) = text.rsplit_once([' ', 'T']) else { return Ok(text.into()) };
    let (clock, zone) = time.split_at(time.find(['Z', '+', '-']).unwrap_or(time.len()));
    let seconds = if clock.len() == "10:00".len() { ":00" } else { "" };
    let zone = zone
        .split_at_checked(3)
        .filter(|(_, minutes)| minutes.len() == 2)
        .map_or(zone.into(), |(hours, minutes)| format!("{hours}:{minutes}"));
    Ok(format!("{}T{clock}{seconds}{zone}", date(day)?))
}
