//! Timers and calendar windows across both changes of the clock, against a model that reads a clock each minute.

use fastrand::Rng;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use triplewire_sparql::term::{Fields, Millis, Time};

use super::{Firings, load, reopened};
use crate::engine::Engine;
use crate::event::Event;

const MINUTE: Millis = 60_000;
const DAY: Millis = 24 * 60 * MINUTE;
/// Among them are changes at midnight, by half an hour, and in a zone whose offset has a quarter of an hour.
const ZONES: [&str; 6] = [
    "Europe/Berlin",
    "America/New_York",
    "America/Santiago",
    "America/Nuuk",
    "Australia/Lord_Howe",
    "Pacific/Chatham",
];

type Matches = fn(DateTime) -> bool;

/// Each expression, whether it names fixed times of day, and the local times that it matches.
const CRONS: [(&str, bool, Matches); 8] = [
    ("0 0 * * *", true, |time| (time.hour(), time.minute()) == (0, 0)),
    ("0 8 * * *", true, |time| (time.hour(), time.minute()) == (8, 0)),
    ("30 2 * * *", true, |time| (time.hour(), time.minute()) == (2, 30)),
    ("30 23 * * SAT", true, |time| {
        (time.hour(), time.minute(), time.weekday() as i8) == (23, 30, 6)
    }),
    ("15,45 1-3 * * *", true, |time| (1..=3).contains(&time.hour()) && time.minute() % 30 == 15),
    ("0 * * * *", false, |time| time.minute() == 0),
    ("*/20 * * * *", false, |time| time.minute() % 20 == 0),
    ("0 */2 * * *", false, |time| time.minute() == 0 && time.hour() % 2 == 0),
];

/// A fixed time ticks when the clock first reaches or passes it. Any other ticks whenever the clock shows it.
fn ticks(
    zone: &TimeZone,
    (_, is_fixed, matches): (&str, bool, Matches),
    start: Time,
    end: Time,
) -> Vec<Time> {
    let clock = |time: i64| zone.to_datetime(Timestamp::from_millisecond(time).unwrap());
    let mut furthest = clock(start.0);
    let is_tick = |time: &i64| {
        let mut has_passed_one = false;
        while furthest < clock(*time) {
            furthest = furthest.checked_add(SignedDuration::from_mins(1)).unwrap();
            has_passed_one |= matches(furthest);
        }
        if is_fixed { has_passed_one } else { matches(clock(*time)) }
    };
    (start.0 + MINUTE..=end.0).step_by(MINUTE as usize).filter(is_tick).map(Time).collect()
}

/// Calls `check` with the terms of each calendar, and its ticks in the days around each change of 2026.
fn for_each_calendar(mut check: impl FnMut(&str, Time, Time, &[Time])) {
    for name in ZONES {
        let zone = TimeZone::get(name).unwrap();
        for change in zone.following("2026-01-01T00:00Z".parse().unwrap()).take(2) {
            let start = Time(change.timestamp().as_millisecond()) - 2 * DAY;
            let end = start + 4 * DAY;
            for cron in CRONS {
                let terms = format!("ev:cron '{}' ; ev:timeZone '{name}'", cron.0);
                check(&terms, start, end, &ticks(&zone, cron, start, end));
            }
        }
    }
}

fn engine_at(start: Time, rule: &str) -> Engine {
    let mut engine = Engine::starting_at(start);
    engine.replace_rules(load(rule).unwrap().into(), &mut Firings::default());
    engine
}

#[test]
fn a_timer_ticks_as_the_model_does_and_after_downtime_only_its_last_tick_fires() {
    for_each_calendar(|terms, start, end, ticks| {
        let rule = format!(":R a ev:AtomicEvent ; ev:on ev:Timer ; {terms} .");
        let times = |fired: Firings| Vec::from_iter(fired.0.iter().map(|event| event.time));
        let mut fired = Firings::default();
        engine_at(start, &rule).advance(end, &mut fired);
        assert_eq!(times(fired), ticks, "{terms} from {start}");
        for (index, tick) in ticks.iter().enumerate().step_by(ticks.len() / 6 + 1) {
            for (back, expected) in [(*tick, Some(tick)), (*tick - 1, ticks[..index].last())] {
                let mut fired = Firings::default();
                engine_at(start, &rule).advance_skipping_ticks(back, &mut fired);
                assert_eq!(times(fired), Vec::from_iter(expected.copied()), "{terms} until {back}");
            }
        }
    });
}

#[test]
fn a_calendar_window_counts_what_the_model_counts() {
    let mut random = Rng::with_seed(1);
    for_each_calendar(|terms, start, end, ticks| {
        let mut times = Vec::from_iter(
            (0..150).map(|_| start + random.i64(..).rem_euclid(4 * 24 * 12) * 5 * MINUTE),
        );
        times.sort();
        let (range, fires_empty) =
            (random.choice([None, Some(3 * 60 * MINUTE)]).unwrap(), random.bool());
        let range_term =
            range.map(|range| format!("ev:range {} ;", range / 1_000)).unwrap_or_default();
        let rule = format!(
            ":R a ev:Stream ; ev:from :A ; {terms} ; {range_term} ev:fireWhenEmpty {fires_empty} ;
               ev:select 'SELECT (COUNT(*) AS ?n) {{}}' ."
        );
        let (mut engine, mut fired) = (engine_at(start, &rule), Firings::default());
        for time in &times {
            engine.fire(&mut Event::new("A".into(), *time, Fields::default()), &mut fired);
            if random.u8(..30) == 0 {
                engine = reopened(engine);
            }
        }
        engine.advance(end, &mut fired);
        let starts = [start].into_iter().chain(ticks.iter().copied());
        let counts = starts.zip(ticks).map(|(previous, tick)| {
            let window = range.map_or(previous, |range| *tick - range)..*tick;
            (*tick, times.iter().filter(|time| window.contains(time)).count().to_string())
        });
        let expected = Vec::from_iter(counts.filter(|(_, count)| fires_empty || count != "0"));
        let got = fired.0.iter().map(|event| (event.time, event.fields.get("n").unwrap().text()));
        assert_eq!(Vec::from_iter(got), expected, "{rule} from {start}");
    });
}
