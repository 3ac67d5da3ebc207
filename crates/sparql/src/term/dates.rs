//! Converts dates and times from the spellings of people, spreadsheets and databases to XML Schema's.
//!
//! Any other text is left as it is, for the caller to refuse.

use jiff::civil::Date;
use oxsdatatypes::DateTime;

/// The spellings in which nobody puts the month first.
const DATES: [&str; 5] = ["%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y"];

/// A date such as `1/2/2026`, which is read differently in different countries.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{0:?} may have the day or the month first; write it as 2026-01-31")]
pub struct AmbiguousDate(String);

pub fn date(text: &str) -> Result<String, AmbiguousDate> {
    let read = |format| Date::strptime(format, text).ok().filter(|date| date.year() > 999);
    match DATES.into_iter().find_map(read) {
        Some(date) => Ok(date.to_string()),
        None if text.contains('/') => Err(AmbiguousDate(text.into())),
        None => Ok(text.into()),
    }
}

pub fn date_time(text: &str) -> Result<String, AmbiguousDate> {
    let start = text.find(':').and_then(|colon| text[..colon].rfind([' ', 'T']));
    let Some((day, time)) = start.map(|at| (&text[..at], &text[at + 1..])) else {
        return Ok(text.into());
    };
    let day = date(day.trim_end_matches([' ', ',']))?;
    let respelled = time_of_day(&time.to_uppercase()).map(|time| format!("{day}T{time}"));
    Ok(respelled
        .filter(|respelled| respelled.parse::<DateTime>().is_ok())
        .unwrap_or_else(|| text.into()))
}

fn time_of_day(text: &str) -> Option<String> {
    let (clock, rest) =
        text.split_at(text.find(|c| !matches!(c, '0'..='9' | ':' | '.')).unwrap_or(text.len()));
    let (hour, minutes) = clock.split_once(':')?;
    let (hour, zone) = match (hour.parse::<u8>().ok()?, rest.trim().split_at_checked(2)) {
        (hour @ 1..=12, Some(("AM", zone))) => (hour % 12, zone.trim()),
        (hour @ 1..=12, Some(("PM", zone))) => (hour % 12 + 12, zone.trim()),
        (hour, _) => (hour, rest.trim()),
    };
    let zone = match (zone, zone.split_at_checked(3)) {
        ("UTC" | "GMT", _) => "Z".into(),
        (_, Some((hours, minutes))) if !minutes.starts_with(':') => {
            format!("{hours}:{minutes:0<2}")
        }
        _ => zone.to_owned(),
    };
    let seconds = if minutes.contains(':') { "" } else { ":00" };
    Some(format!("{hour:02}:{minutes}{seconds}{zone}"))
}

#[cfg(test)]
mod tests {
    use crate::term::Time;

    #[test]
    fn every_unambiguous_spelling_is_the_same_time() {
        for text in [
            "1769850300000",
            "2026-01-31T09:05:00Z",
            "2026-01-31 9:05",
            "31.01.2026 9:05:00",
            "31 Jan 2026 09:05 UTC",
            "2026-01-31 09:05:00.000000+00",
            "2026-01-31 10:05:00 +0100",
            "Jan 31, 2026, 9:05 am",
            "2026/01/30 11:05 PM -10:00",
        ] {
            assert_eq!(Time::read(text), Ok(Time(1_769_850_300_000)), "{text}");
        }
        for text in [
            "1/2/2026 9:05",
            "2026-01-31 13:05 PM",
            "2026-01-31 9:05 CST",
            "9:05",
            "é:é é",
            "NaN",
            "46053.4167",
        ] {
            assert!(Time::read(text).is_err(), "{text}");
        }
    }
}
