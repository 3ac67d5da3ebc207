//! What follows from a stream's terms about how little its windows must keep.

use std::borrow::Cow;

use triplewire_sparql::term::{Fields, Miss};

use crate::event::Event;
use crate::rules::{Extent, Slide, Stream, StreamInput};

/// In what order rows leave a window. The stricter it is, the less an aggregate must remember.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum EvictionOrder {
    /// No row leaves, or all leave at once.
    Never,
    OldestFirst,
    Any,
}

impl Stream {
    /// Its slide, unless that counts events.
    #[inline]
    pub(super) fn timed_slide(&self) -> Option<&Slide> {
        self.slide.as_ref().filter(|slide| !matches!(slide, Slide::Count(_)))
    }

    #[inline]
    pub(super) fn slides_by_time(&self) -> bool {
        self.timed_slide().is_some()
    }

    /// Whether an event that leaves may fire, so that each must leave at its own time.
    #[inline]
    pub(super) fn fires_for_departures(&self) -> bool {
        self.fires.on_departure || (self.fires.when_empty && self.slide.is_none())
    }

    /// Whether an event's duplicates stay in the window, hidden while the event stands for them.
    pub(super) fn hides_duplicates(&self, input: &StreamInput) -> bool {
        self.slides_by_time() && matches!(input.extent, Extent::Range(_) | Extent::Length(_))
    }

    /// Whether a row matters after its arrival.
    #[inline]
    pub(super) fn keeps_rows(&self) -> bool {
        self.slide.is_some() || self.select.grouping.is_some() || self.fires.on_departure
    }

    /// Whether the events of an input will be needed again: to be joined, or to leave.
    #[inline]
    pub(super) fn keeps_events(&self, order: EvictionOrder, input: &StreamInput) -> bool {
        let matter = self.keeps_rows() || !input.distinct_by.is_empty();
        self.inputs.len() > 1 || (order != EvictionOrder::Never && matter)
    }

    /// Whether an event's result depends on no other event.
    #[inline]
    pub(super) fn is_filter(&self) -> bool {
        matches!(&self.inputs[..], [input] if input.distinct_by.is_empty()) && !self.keeps_rows()
    }

    /// Whether it aggregates batches, whose rows all leave at once.
    #[inline]
    pub(super) fn is_batched(&self, input: &StreamInput) -> bool {
        matches!((input.extent, &self.slide), (Extent::Length(length), Some(Slide::Count(slide))) if length == *slide)
            && self.select.grouping.is_some()
    }

    #[inline]
    pub(super) fn is_plain_batch(&self) -> bool {
        let is_plain = |input: &StreamInput| input.distinct_by.is_empty() && !input.is_passive;
        matches!(&self.inputs[..], [input] if self.is_batched(input) && is_plain(input))
    }

    #[inline]
    pub(super) fn eviction_order(&self) -> EvictionOrder {
        let extent = self.inputs[0].extent;
        let is_lasting = |input: &StreamInput| {
            matches!(extent, Extent::Unbounded | Extent::UntilSlide)
                && input.extent == extent
                && !input.keeps_last
        };
        match &self.inputs[..] {
            inputs if inputs.iter().all(is_lasting) => EvictionOrder::Never,
            [input] if input.distinct_by.is_empty() && self.is_batched(input) => {
                EvictionOrder::Never
            }
            [input] if input.distinct_by.is_empty() => EvictionOrder::OldestFirst,
            [input] if !input.keeps_last && !self.hides_duplicates(input) => {
                EvictionOrder::OldestFirst
            }
            _ => EvictionOrder::Any,
        }
    }
}

impl StreamInput {
    #[inline]
    pub(super) fn test(&self, Event { time, fields, .. }: &Event) -> Result<(), Miss> {
        self.filter.as_ref().map_or(Ok(()), |filter| filter.test(*time, fields))
    }

    /// An event's fields under the names that the query knows.
    #[inline(always)]
    pub(super) fn rename<'f>(&self, fields: &'f Fields) -> Cow<'f, Fields> {
        match &self.alias {
            Some(alias) => Cow::Owned(fields.aliased(alias)),
            None => Cow::Borrowed(fields),
        }
    }
}
