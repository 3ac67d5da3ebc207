//! One cell of a CSV file, whose numbers and dates are spelt as a spreadsheet spells them.

use jiff::civil::Date;
use oxrdf::NamedNode;
use oxrdf::vocab::xsd;
use serde_json::{Number, Value as Json};

use crate::event::json;

/// The spellings in which nobody puts the month first.
const DATES: [&str; 5] = ["%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y"];

pub struct Spelling {
    /// Spreadsheets part cells by semicolons where the comma is the decimal sign.
    has_decimal_commas: bool,
    /// Whether points and commas both come between digits.
    is_mixed: bool,
}

impl Spelling {
    pub fn of(text: &str, delimiter: u8) -> Self {
        let has = |sign| {
            text.as_bytes()
                .windows(3)
                .any(|it| it[1] == sign && it[0].is_ascii_digit() && it[2].is_ascii_digit())
        };
        let has_decimal_commas = delimiter == b';' && has(b',');
        Self { has_decimal_commas, is_mixed: has_decimal_commas && has(b'.') }
    }

    pub fn read(&self, cell: &str, datatype: Option<&NamedNode>) -> Result<Json, String> {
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
    fn number(&self, text: &str) -> Result<String, String> {
        let pointed = text.replace(',', ".");
        if !self.has_decimal_commas || pointed.parse::<Number>().is_err() {
            return Ok(text.into());
        }
        match pointed.trim_start_matches('-').split_once('.') {
            Some((whole, rest))
                if self.is_mixed && whole.len() <= 3 && whole != "0" && rest.len() == 3 =>
            {
                Err(format!(
                    "{text:?} may be thousands or a fraction; write numbers without a sign for thousands, and with one decimal sign"
                ))
            }
            _ => Ok(pointed),
        }
    }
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
