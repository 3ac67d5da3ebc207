//! Why something that reached a rule did not make it fire.

use serde::{Deserialize, Serialize};

use super::{Fields, Name, Time};

/// The names of the variants are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Miss {
    FilterFalse,
    ExpressionError,
    AskFalse,
    NoRows,
    QueryFailed,
    Refused,
    NoKey,
    NoTime,
    Late,
    TooEarly,
    Repeated,
    NoResult,
    SlidesSkipped,
    NotAwaited,
    SettledFalse,
    Interrupted,
    Deadline,
    NoDeadline,
    ConditionFalse,
    ConditionFailed,
    NotStarted,
    UsedUp,
    Throttled,
    Gathered,
    Aborted,
}

impl Miss {
    /// What the API and the metrics call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::FilterFalse => "filterFalse",
            Self::ExpressionError => "expressionError",
            Self::AskFalse => "askFalse",
            Self::NoRows => "noRows",
            Self::QueryFailed => "queryFailed",
            Self::Refused => "refused",
            Self::NoKey => "noKey",
            Self::NoTime => "noTime",
            Self::Late => "late",
            Self::TooEarly => "tooEarly",
            Self::Repeated => "repeated",
            Self::NoResult => "noResult",
            Self::SlidesSkipped => "slidesSkipped",
            Self::NotAwaited => "notAwaited",
            Self::SettledFalse => "settledFalse",
            Self::Interrupted => "interrupted",
            Self::Deadline => "deadline",
            Self::NoDeadline => "noDeadline",
            Self::ConditionFalse => "conditionFalse",
            Self::ConditionFailed => "conditionFailed",
            Self::NotStarted => "notStarted",
            Self::UsedUp => "usedUp",
            Self::Throttled => "throttled",
            Self::Gathered => "gathered",
            Self::Aborted => "aborted",
        }
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Self::FilterFalse => "its FILTER or ev:where was false",
            Self::ExpressionError => "an expression raised an error",
            Self::AskFalse => "its ev:ask was false",
            Self::NoRows => "its ev:select gave no row",
            Self::QueryFailed => "its query failed, so the write was refused",
            Self::Refused => "its ev:refuse refused the write",
            Self::NoKey => "the event lacks a field of ev:partitionBy",
            Self::NoTime => "its field of ev:timeFrom is missing, or is no time",
            Self::Late => "its time was behind its key's clock; see ev:lateness",
            Self::TooEarly => "its time was more than ev:maxAhead ahead",
            Self::Repeated => "the window has an event with its values of ev:distinctBy",
            Self::NoResult => "it is part of no row of the stream's ev:select",
            Self::SlidesSkipped => "the clock jumped too far for every slide to fire",
            Self::Interrupted => "an event that the instance did not take broke ev:contiguous",
            Self::NotAwaited => "no stage was waiting for the event",
            Self::SettledFalse => "the event ruled out the stage that an instance was in",
            Self::Deadline => "a deadline passed",
            Self::NoDeadline => {
                "its ev:within gave no duration or time, so it waits without that deadline"
            }
            Self::ConditionFalse => "a condition was false",
            Self::ConditionFailed => "a condition's query or call failed",
            Self::NotStarted => "it came before ev:initializeAt",
            Self::UsedUp => "the rule has used up its ev:recurrences",
            Self::Throttled => "it came within ev:throttle of the last firing",
            Self::Gathered => "a later firing took its place in ev:gather",
            Self::Aborted => "the instance was aborted",
        }
    }
}

/// Hears of each [`Miss`], with the rule's name and the fields in question.
pub trait Misses {
    fn missed(&mut self, rule: &Name, why: Miss, fields: &Fields);

    /// The same for a miss that has a time of its own, such as a deadline that passed while the server was down.
    #[inline]
    fn missed_at(&mut self, _time: Time, rule: &Name, why: Miss, fields: &Fields) {
        self.missed(rule, why, fields);
    }

    /// Says what went wrong in the [`Miss::ExpressionError`] that it has just heard of.
    fn explain_error(&mut self, _rule: &Name, _cause: String) {}
}
