//! When a window next has something to do, and what it does then.

use triplewire_sparql::term::{Key, Millis, Time};

use super::window::Window;
use super::{Results, WindowContext};
use crate::engine::{Engine, Sink};
use crate::rules::{Extent, Kind, Slide};

impl WindowContext<'_> {
    /// The first slide after a time, if the stream slides by the wall clock.
    #[inline]
    pub(super) fn next_slide(&self, after: Time) -> Option<Time> {
        let after = after + self.clock_offset;
        let slide = match self.stream.slide.as_ref()? {
            Slide::Time(period) => after.next_multiple(*period),
            Slide::Calendar(calendar) => calendar.tick_after(after)?,
            Slide::Count(_) | Slide::Gap(_) => return None,
        };
        Some(slide - self.clock_offset)
    }

    /// The time between the next two slides.
    pub(super) fn period(&self) -> Option<Millis> {
        let next = self.next_slide(self.now)?;
        Some(self.next_slide(next)?.0 - next.0)
    }
}

impl Window {
    /// Adds the results that its deadline fires.
    pub(super) fn pass_deadline(&mut self, context: &WindowContext<'_>, results: &mut Results) {
        self.due = None;
        if !context.stream.slides_by_time() {
            self.expire(context, context.now + 1);
            if context.stream.fires_for_departures() {
                self.table.emit_latest(context, results);
            }
            return;
        }
        if self.session_end(context).is_some_and(|end| end > context.now) {
            return;
        }
        self.expire(context, context.now);
        if self.has_rows(context.stream) {
            self.table.emit_all(context, results);
        } else if context.stream.fires.when_empty {
            self.table.emit_all(context, results);
            self.awaits_empty_slide = false;
        }
        self.end_batch(context);
        if let Some(next) = context.next_slide(context.now) {
            self.expire(context, next);
        }
    }

    pub(super) fn next_deadline(&mut self, context: &WindowContext<'_>) -> Option<Time> {
        let stream = context.stream;
        if stream.fires_for_departures() {
            return self.next_departure(context);
        }
        let end = self.end(context);
        if !stream.slides_by_time() {
            return end;
        }
        let has_batch = (stream.inputs.iter().zip(&self.sides))
            .any(|(input, side)| input.extent == Extent::UntilSlide && side.size > 0);
        let fires_empty =
            stream.fires.when_empty && (self.awaits_empty_slide || context.key.is_empty());
        if end.is_none() && !has_batch && !fires_empty && !self.has_rows(stream) {
            return None;
        }
        self.session_end(context).or_else(|| context.next_slide(context.now))
    }

    /// Whether time alone does not end its slides.
    pub(super) fn is_timeless(&mut self, context: &WindowContext<'_>) -> bool {
        self.end(context).is_none()
            && !self.awaits_empty_slide
            && self.next_deadline(context).is_some()
    }

    /// When its last event that has a range leaves.
    #[inline]
    pub(super) fn end(&mut self, context: &WindowContext<'_>) -> Option<Time> {
        let ends = context.stream.inputs.iter().zip(&mut self.sides).filter_map(|(input, side)| {
            let Extent::Range(range) = input.extent else { return None };
            Some(side.entries.last(context.pages)?.1.entered + range)
        });
        ends.max()
    }

    fn next_departure(&mut self, context: &WindowContext<'_>) -> Option<Time> {
        let times =
            context.stream.inputs.iter().zip(&mut self.sides).filter_map(|(input, side)| {
                let Extent::Range(range) = input.extent else { return None };
                Some(side.oldest(context.pages)?.1 + range)
            });
        times.min().map(|time| time.max(context.now))
    }

    fn session_end(&self, context: &WindowContext<'_>) -> Option<Time> {
        let Some(Slide::Gap(gap)) = context.stream.slide else { return None };
        Some((self.latest_entry? + gap).max(context.now))
    }
}

impl Engine {
    /// Starts the slides of a stream without a key that fires for an empty window, since no event may come to do so.
    pub(in crate::engine) fn start_empty_window(&mut self, position: usize, sink: &mut dyn Sink) {
        let rule = &self.rules.rules[position];
        let Kind::Stream(stream) = &rule.kind else { return };
        let fires_empty = rule.active && stream.fires.when_empty && stream.slides_by_time();
        let has_one_window_here =
            rule.key.is_empty() && self.partition().is_none_or(|own| own.owns(rule, &Key::Empty));
        if !fires_empty || !has_one_window_here || rule.event_time.is_some() {
            return;
        }
        self.step_for_key(position, Key::Empty, sink, |context| context.open_empty_window());
    }
}
