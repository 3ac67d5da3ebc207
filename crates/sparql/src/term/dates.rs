//! Converts dates and times from the spellings of people, spreadsheets and databases to XML Schema's.
//!
//! Any other text is left as it is, for the caller to refuse.

use jiff::civil::{self, Date};
use jiff::fmt::strtime::{self, BrokenDownTime};
use jiff::tz::TimeZone;
use oxrdf::NamedNodeRef;
use oxrdf::vocab::xsd;
use oxsdatatypes::DateTime;

/// The spellings that nobody reads in two ways.
const DATES: [&str; 7] =
    ["%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%d %B %Y", "%B %d, %Y"];
/// The spellings that differ from country to country.
const DAY_OR_MONTH_FIRST: [&str; 4] = ["%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y"];

/// A date such as `1/2/2026`, which is read differently in different countries.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error(
    "{0:?} may have the day or the month first; write it as 2026-01-31, or give its field an ev:format"
)]
pub struct AmbiguousDate(String);

pub fn date(text: &str) -> Result<String, AmbiguousDate> {
    let read = |format| Date::strptime(format, text).ok().filter(has_century);
    let mut readings = Vec::from_iter(DATES.into_iter().chain(DAY_OR_MONTH_FIRST).filter_map(read));
    readings.dedup();
    match readings[..] {
        [date] => Ok(date.to_string()),
        [] if Date::strptime("%d/%m/%y", text).or(Date::strptime("%m/%d/%y", text)).is_err() => {
            Ok(text.into())
        }
        _ => Err(AmbiguousDate(text.into())),
    }
}

pub fn date_time(text: &str) -> Result<String, AmbiguousDate> {
    let start = text.find(':').and_then(|colon| text[..colon].rfind([' ', 'T']));
    let Some((day, time)) = start.map(|at| (&text[..at], &text[at + 1..])) else {
        return Ok(text.into());
    };
    let day = date(day.trim_end_matches([' ', ',']))?;
    Ok(at_time_of_day(&day, time).unwrap_or_else(|| text.into()))
}

/// The datatype of the values that a format of `strptime` spells, or nothing if it spells no whole date.
pub fn datatype_of(format: &str) -> Option<NamedNodeRef<'static>> {
    let sample = civil::date(2026, 1, 31).at(15, 0, 0, 0).to_zoned_datetime(TimeZone::UTC).ok()?;
    let parsed = strtime::parse(format, strtime::format(format, &sample).ok()?).ok()?;
    if parsed.timestamp().is_some() {
        return Some(xsd::DATE_TIME);
    }
    parsed.to_date().ok()?;
    Some(if parsed.hour().is_some() { xsd::DATE_TIME } else { xsd::DATE })
}

/// Reads a text in a format of `strptime`, as an `xsd:dateTime`. A time of day may follow a format that has none.
pub fn formatted(text: &str, format: &str) -> Option<String> {
    let (parsed, end) = BrokenDownTime::parse_prefix(format, text).ok()?;
    let rest = text.get(end..)?;
    if let Some(instant) = parsed.timestamp() {
        return rest.is_empty().then(|| instant.to_string());
    }
    let local = parsed.to_datetime().ok().filter(|local| has_century(&local.date()))?;
    match (rest, parsed.offset()) {
        ("", Some(offset)) => {
            Some(offset.to_timestamp(local).ok()?.display_with_offset(offset).to_string())
        }
        ("", None) => match parsed.iana_time_zone() {
            Some(name) => in_zone(&local.to_string(), &TimeZone::get(name).ok()?),
            None => Some(local.to_string()),
        },
        _ if parsed.hour().is_some() => None,
        _ => at_time_of_day(&local.date().to_string(), rest.trim_start_matches([' ', ',', 'T'])),
    }
}

/// Gives an `xsd:dateTime` without an offset that of a zone. In a repeated hour, that is the earlier one.
pub fn in_zone(text: &str, zone: &TimeZone) -> Option<String> {
    let local = text.parse::<DateTime>().ok().filter(|time| time.timezone_offset().is_none())?;
    let instant = zone.to_timestamp(local.to_string().parse().ok()?).ok()?;
    Some(instant.display_with_offset(zone.to_offset(instant)).to_string())
}

/// `%Y` also takes the year 26.
fn has_century(date: &Date) -> bool {
    date.year() > 999
}

fn at_time_of_day(day: &str, time: &str) -> Option<String> {
    let respelled = format!("{day}T{}", time_of_day(&time.to_uppercase())?);
    respelled.parse::<DateTime>().is_ok().then_some(respelled)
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
            "31/01/2026 09:05",
            "1/31/2026 9:05 AM",
            "31-01-2026 09:05",
            "31 January 2026 09:05",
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
            "01-02-2026 9:05",
            "31/01/26 9:05",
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
