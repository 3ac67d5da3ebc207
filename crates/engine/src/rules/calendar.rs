//! The ticks of `ev:cron`, in the zone of `ev:timeZone`.

use croner::parser::{CronParser, FixedTimeRule, Seconds, Year};
use croner::{Cron, JobType};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::{AmbiguousOffset, TimeZone};
use triplewire_sparql::term::{Millis, Time};

use super::node::{Result, RuleNode};

const MINUTE: Millis = 60_000;
/// The longest time between two ticks, which is that between two Sundays on 29 February.
const LONGEST_PAUSE: Millis = 41 * 366 * 24 * 60 * MINUTE;

#[derive(Debug, PartialEq)]
pub struct Calendar {
    cron: Cron,
    zone: TimeZone,
}

pub fn read(rule: RuleNode<'_>) -> Result<Option<Calendar>> {
    let Some(literal) = rule.one(&["cron"])? else { return Ok(None) };
    let parser = CronParser::builder()
        .seconds(Seconds::Disallowed)
        .year(Year::Disallowed)
        .fixed_time_rule(FixedTimeRule::NoWildcard)
        .build();
    let help = "write the minute, hour, day, month and weekday, as in \"0 8 * * MON-FRI\"";
    let cron = parser.parse(literal.text()?).map_err(|error| {
        literal.problem(format!("ev:cron is not five fields of cron: {error}"), help)
    })?;
    let calendar = Calendar { cron, zone: rule.get("timeZone", zone)?.unwrap_or(TimeZone::UTC) };
    if calendar.tick_after(Time(0)).is_none() {
        return Err(literal.problem("no day of any year matches ev:cron", help));
    }
    Ok(Some(calendar))
}

pub fn zone(literal: RuleNode<'_>) -> Result<TimeZone> {
    let help = "use a name of the IANA database, such as \"Europe/Berlin\"";
    TimeZone::get(literal.text()?).map_err(|_| literal.wrong("a time zone", help))
}

impl Calendar {
    /// The first tick after a time of the wall clock.
    pub fn tick_after(&self, time: Time) -> Option<Time> {
        let after = Timestamp::from_second(time.0.div_euclid(1_000)).ok()?;
        let tick = if self.cron.determine_job_type() == JobType::FixedTime {
            let local_times = self.cron.iter_after(self.zone.to_datetime(after));
            local_times.map_while(|local| self.first_reached(local)).find(|tick| *tick > after)?
        } else {
            let after = after.to_zoned_datetime(self.zone.clone());
            self.cron.find_next_occurrence(&after, false).ok()?.timestamp()
        };
        Some(Time(tick.as_millisecond()))
    }

    /// The last tick up to a time. It is searched for with [`Self::tick_after`], so the two cannot disagree.
    pub fn tick_until(&self, time: Time) -> Option<Time> {
        let has_tick_after = |start| self.tick_after(start).is_some_and(|tick| tick <= time);
        let (mut early, mut late) = (time - LONGEST_PAUSE, time);
        while late.0 - early.0 > 1_000 {
            let middle = Time(early.0.midpoint(late.0));
            if has_tick_after(middle) { early = middle } else { late = middle }
        }
        self.tick_after(early).filter(|tick| *tick <= time)
    }

    /// When the local clock first shows this time, or jumps over it.
    fn first_reached(&self, local: DateTime) -> Option<Timestamp> {
        let instants = self.zone.to_ambiguous_timestamp(local);
        let earlier = instants.earlier().ok()?;
        match instants.offset() {
            AmbiguousOffset::Gap { .. } => Some(self.zone.following(earlier).next()?.timestamp()),
            _ => Some(earlier),
        }
    }
}
