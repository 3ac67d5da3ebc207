//! The checked model of streams. A change of a stream's model or of its key makes a new version of its rule.

use triplewire_sparql::Expr;
use triplewire_sparql::term::{Millis, Name};

use super::Calendar;

#[derive(Debug, PartialEq)]
pub struct Stream {
    /// One input, or two that are joined, in the order of their aliases.
    pub inputs: Vec<StreamInput>,
    pub slide: Option<Slide>,
    pub fires: Fires,
    pub select: Select,
}

/// The terms `ev:fireOn` and `ev:fireWhenEmpty`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fires {
    pub on_arrival: bool,
    pub on_departure: bool,
    pub when_empty: bool,
}

/// An `ev:from`, with its window.
#[derive(Debug, PartialEq)]
pub struct StreamInput {
    pub event: Name,
    pub filter: Option<Expr>,
    pub alias: Option<Name>,
    pub extent: Extent,
    /// The event's fields of `ev:distinctBy`.
    pub distinct_by: Vec<Name>,
    pub keeps_last: bool,
    pub is_passive: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    Range(Millis),
    Length(u64),
    /// The events since the last slide, of a calendar or a session.
    UntilSlide,
    Unbounded,
}

#[derive(Debug, PartialEq)]
pub enum Slide {
    Time(Millis),
    Count(u64),
    Calendar(Box<Calendar>),
    /// A session ends when its key has had no event for this long.
    Gap(Millis),
}

/// A SELECT over rows, in the order of its work.
#[derive(Debug, Default, PartialEq)]
pub struct Select {
    /// What happens to each row.
    pub steps: Vec<Step>,
    pub grouping: Option<Grouping>,
    /// The expressions of `ORDER BY`, each with whether it is descending.
    pub order: Vec<(Expr, bool)>,
    /// The selected fields, or nothing for all that a row has.
    pub columns: Option<Vec<Name>>,
    pub distinct: bool,
    pub offset: usize,
    pub limit: Option<usize>,
}

#[derive(Debug, PartialEq)]
pub enum Step {
    Filter(Expr),
    Bind(Name, Expr),
}

#[derive(Debug, PartialEq)]
pub struct Grouping {
    pub by: Vec<Name>,
    pub aggregates: Vec<Aggregate>,
    /// What happens to each group's row.
    pub steps: Vec<Step>,
    /// Whether those steps, or the order, depend on the time.
    pub reads_clock: bool,
}

#[derive(Debug, PartialEq)]
pub struct Aggregate {
    pub name: Name,
    pub function: Function,
    /// The argument, or nothing for `*`.
    pub argument: Option<Expr>,
    pub distinct: bool,
}

#[derive(Debug, PartialEq)]
pub enum Function {
    Count,
    Sum,
    Average,
    Deviation { of_sample: bool },
    Median,
    Least,
    Greatest,
    Sample,
    Concat { separator: String },
}
