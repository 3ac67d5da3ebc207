//! Runs the windows of one stream, and fires their results.

mod entries;
mod extreme;
mod firsts;
mod median;
mod row;
mod side;
mod sum;
mod table;
mod tally;
mod window;

use std::borrow::Cow;

use triplewire_sparql::term::{Fields, Key, Miss, Name, Time};

use super::memory::{Deadline, Memory};
use super::turn::Turn;
use crate::event::{Event, Trace};
use crate::limits::CATCH_UP_SLIDES;
use crate::rules::{Extent, Kind, Slide, Stream, StreamInput};
use row::Row;
pub use window::Window;

/// The numbers of a row's events: the left one's, and the right one's or 0.
type RowId = (u64, u64);

/// The fields of the firings of one arrival or slide.
type Results = Vec<Fields>;

/// A stream, for one key at one time.
struct Context<'a> {
    stream: &'a Stream,
    turnover: Turnover,
    /// The fields of `key`.
    names: &'a [Name],
    key: &'a Key,
    now: Time,
}

/// In what order rows leave a window. The stricter it is, the less an aggregate must remember.
#[derive(Clone, Copy, PartialEq)]
enum Turnover {
    Never,
    InOrder,
    Any,
}

impl Stream {
    fn period(&self) -> Option<i64> {
        if let Some(Slide::Time(period)) = self.slide { Some(period) } else { None }
    }

    /// Whether an event's repeats stay in the window, hidden while the event stands for them.
    fn hides_repeats(&self, input: &StreamInput) -> bool {
        self.period().is_some() && input.extent != Extent::Unbounded
    }

    /// Whether a row matters after its arrival.
    fn keeps_rows(&self) -> bool {
        self.slide.is_some() || self.select.grouping.is_some()
    }

    /// Whether an event's result depends on no other.
    fn is_filter(&self) -> bool {
        matches!(&self.inputs[..], [one] if one.distinct_by.is_empty()) && !self.keeps_rows()
    }

    /// Whether it aggregates batches, whose rows all leave at once.
    fn is_batched(&self, input: &StreamInput) -> bool {
        matches!((input.extent, self.slide), (Extent::Length(a), Some(Slide::Count(b))) if a == b)
            && self.select.grouping.is_some()
    }

    #[inline]
    fn is_plain_batch(&self) -> bool {
        let is_plain = |it: &StreamInput| it.distinct_by.is_empty() && !it.is_passive;
        matches!(&self.inputs[..], [one] if self.is_batched(one) && is_plain(one))
    }

    #[inline]
    fn turnover(&self) -> Turnover {
        let is_lasting = |it: &StreamInput| it.extent == Extent::Unbounded && !it.keeps_last;
        match &self.inputs[..] {
            all if all.iter().all(is_lasting) => Turnover::Never,
            [one] if one.distinct_by.is_empty() && self.is_batched(one) => Turnover::Never,
            [one] if one.distinct_by.is_empty() => Turnover::InOrder,
            [one] if !one.keeps_last && !self.hides_repeats(one) => Turnover::InOrder,
            _ => Turnover::Any,
        }
    }
}

impl StreamInput {
    #[inline]
    fn test(&self, Event { time, fields, .. }: &Event) -> Result<(), Miss> {
        self.filter.as_ref().map_or(Ok(()), |it| it.test(*time, fields))
    }

    /// An event's fields under the names that the query knows.
    #[inline(always)]
    fn rename<'f>(&self, fields: &'f Fields) -> Cow<'f, Fields> {
        match &self.alias {
            Some(alias) => Cow::Owned(fields.aliased(alias)),
            None => Cow::Borrowed(fields),
        }
    }
}

impl<'a> Context<'a> {
    #[inline]
    fn new(stream: &'a Stream, names: &'a [Name], key: &'a Key, now: Time) -> Self {
        Self { stream, turnover: stream.turnover(), names, key, now }
    }

    /// Whether the events of an inlet will be needed again: to be joined, or to leave.
    fn keeps_events(&self, input: &StreamInput) -> bool {
        let matter = self.stream.keeps_rows() || !input.distinct_by.is_empty();
        self.stream.inputs.len() > 1 || (self.turnover != Turnover::Never && matter)
    }
}

impl<'a> Turn<'_, 'a> {
    #[inline]
    pub fn arrive(&mut self, stream: &'a Stream, event: &Event) {
        let test = |it: &StreamInput| {
            if it.event == event.rule { it.test(event) } else { Err(Miss::NotAwaited) }
        };
        let tests = match &stream.inputs[..] {
            [left, right] => [test(left), test(right)],
            inputs => [inputs[0].test(event), Err(Miss::NotAwaited)],
        };
        match tests {
            [Err(why), Err(Miss::NotAwaited)] | [Err(_), Err(why)] => {
                self.missed(why, &event.fields)
            }
            _ if stream.is_plain_batch() => self.add_to_batch(stream, event),
            _ => self.take_in(stream, tests, event),
        }
    }

    /// What [`Self::take_in`] comes to for a window that keeps no event and has no deadline.
    #[inline(never)]
    fn add_to_batch(&mut self, stream: &'a Stream, event: &Event) {
        let (names, key, now) = (&self.rule.key, self.key, self.now);
        let cx = Context { stream, turnover: Turnover::Never, names, key, now };
        let has_room = self.room() > 0;
        let Memory { windows, weight, results, .. } = self.memory;
        let Some(window) = windows.get_mut(key).filter(|_| has_room) else {
            return self.take_in(stream, [Ok(()), Err(Miss::NotAwaited)], event);
        };
        let (before, after) = window.add_to_batch(&cx, event, results);
        *weight = *weight - before + after;
        if !key.is_empty() && window.is_blank() {
            *weight -= after;
            windows.remove(key);
        }
        if !results.is_empty() {
            self.offer_results(&event.trace, None);
        }
    }

    /// `tests` has what each inlet's filter says.
    #[inline(never)]
    fn take_in(&mut self, stream: &'a Stream, tests: [Result<(), Miss>; 2], event: &Event) {
        let taken = if stream.is_filter() {
            let cx = Context::new(stream, &self.rule.key, self.key, self.now);
            let mut row = Row {
                id: (0, 0),
                time: event.time,
                fields: stream.inputs[0].rename(&event.fields),
            };
            row.enters(&cx)
                .then(|| self.memory.results.push(row.project(&cx)))
                .ok_or(Miss::NoResult)
        } else {
            self.in_window(stream, |it, cx, room, results| {
                it.arrive(cx, tests, event, room, results)
            })
        };
        match taken {
            Ok(()) => self.offer_results(&event.trace, stream.slide.is_none().then_some(event)),
            Err(why) => self.missed(why, &event.fields),
        }
    }

    /// Passes a window's deadline: a slide, or the time by which its events are gone.
    pub fn slide(&mut self, id: u64) {
        let is_due = |window: &Window| window.due == Some((self.now, id));
        let (Kind::Stream(stream), Some(true)) =
            (&self.rule.kind, self.memory.windows.get(self.key).map(|it| is_due(it)))
        else {
            return;
        };
        let (horizon, mut skips) = (self.horizon(), false);
        let chain = self.in_window(stream, |window, cx, _, results| {
            window.pass(cx, results);
            if let Some(period) = stream.period().filter(|_| window.is_timeless(stream)) {
                let earliest = horizon - period.saturating_mul(CATCH_UP_SLIDES);
                skips = earliest.next_multiple(period) > cx.now + period;
                cx.now = if skips { earliest } else { cx.now };
            }
            window.chain.clone()
        });
        if skips {
            self.missed(Miss::SlidesSkipped, &Fields::of_key(&self.rule.key, self.key));
        }
        self.offer_results(&Trace { chain, ..Trace::default() }, None);
    }

    /// Does `work` on the key's window, and tells it how much that may weigh. A window that remembers
    /// nothing is then dropped, so an idle key takes no memory.
    #[inline]
    fn in_window<T>(
        &mut self,
        stream: &'a Stream,
        work: impl FnOnce(&mut Window, &mut Context<'_>, usize, &mut Results) -> T,
    ) -> T {
        let mut cx = Context::new(stream, &self.rule.key, self.key, self.now);
        let (most, all) = (self.step.capacity.events, self.memory.events());
        let Memory { windows, weight, results, .. } = self.memory;
        let window = match windows.get_mut(self.key) {
            Some(window) => window,
            None => windows.entry(self.key.clone()).or_default(),
        };
        let before = window.weight();
        let result = work(window, &mut cx, most.saturating_sub(all - before), results);
        *weight = *weight - before + window.weight();
        if window.due.is_some() {
            return result;
        }
        match window.next_deadline(&cx) {
            Some(due) => {
                let id = self.step.next_window_id();
                window.due = Some((due, id));
                self.schedule(due, id, Deadline::Window);
            }
            None if !self.key.is_empty() && window.is_blank() => {
                *weight -= window.weight();
                windows.remove(self.key);
            }
            None => {}
        }
        result
    }

    #[inline]
    fn offer_results(&mut self, trace: &Trace, cause: Option<&Event>) {
        self.memory.results.reverse();
        while let Some(fields) = self.memory.results.pop() {
            let mut event = Event::new(self.rule.name.clone(), self.now, fields);
            if !trace.is_blank() {
                event.trace.clone_from(trace);
            }
            cause.into_iter().for_each(|cause| event.causes.push(cause.into()));
            self.propose(&mut event);
        }
    }
}
