//! Runs the windows of one stream, and fires their results.

mod accumulator;
mod distinct_list;
mod edit;
mod extreme;
pub mod format1;
mod median;
mod plan;
mod result;
mod row;
mod schedule;
mod side;
mod sum;
mod window;

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Fields, Key, Millis, Miss, Name, Time, is_same};

use super::key_context::KeyContext;
use super::timers::Deadline;
use super::versions::Version;
use crate::event::{Event, Trace};
use crate::limits::CATCH_UP_SLIDES;
use crate::rules::{Kind, Stream, StreamInput};
use crate::state::{KeyedTable, Pages, Queue, Slot, Stored, Upkeep};
use plan::EvictionOrder;
pub use row::Row;
pub use sum::Sum;
use window::Window;

/// The numbers of a row's events: the left one's, and the right one's or 0.
type RowId = (u64, u64);

/// The fields of the firings of one arrival or slide.
type Results = Queue<Fields>;

/// What the filter of each input says of an event.
type Admissions = [Result<(), Miss>; 2];

/// The windows of one stream.
#[derive(Default, Serialize, Deserialize)]
pub struct Windows {
    by_key: KeyedTable<Window>,
    /// The sums of [`Window::events`] and of [`Window::kept`].
    events: usize,
    kept: usize,
    /// How many of the windows are of a retired version.
    outdated: usize,
    /// The sum of [`Window::format1_weight`]. It is right only during a replay of format 1.
    pub format1_weight: usize,
    #[serde(skip)]
    results: Results,
}

/// A stream, for one key at one time.
#[derive(Clone, Copy)]
struct WindowContext<'a> {
    stream: &'a Stream,
    eviction_order: EvictionOrder,
    /// The names of the fields of `key`.
    names: &'a [Name],
    key: &'a Key,
    now: Time,
    /// How far the wall clock is ahead of `now`.
    clock_offset: Millis,
    /// The version that `stream` is, and the rule's current one.
    version: Version,
    current_version: Version,
    pages: Pages<'a>,
    /// Whether a record of format 1 is being replayed.
    is_format1: bool,
}

impl Windows {
    pub fn events(&self) -> usize {
        self.events
    }

    #[inline]
    pub fn kept(&self) -> usize {
        self.kept
    }

    #[inline(always)]
    fn find_or_open(&mut self, context: &WindowContext<'_>) -> Slot {
        self.by_key.find(context.key, context.pages).unwrap_or_else(|| {
            self.outdated += usize::from(context.version != context.current_version);
            let window = Window { version: context.version, ..Window::default() };
            self.by_key.insert(context.key, window, context.pages)
        })
    }

    /// Does `work` on a window, and keeps the sums right.
    #[inline(always)]
    fn edit<T>(
        &mut self,
        slot: Slot,
        context: &WindowContext<'_>,
        work: impl FnOnce(&mut Window, &mut Results) -> T,
    ) -> T {
        let window = self.by_key.edit(slot, context.pages);
        self.events -= window.events();
        self.kept -= window.kept();
        if context.is_format1 {
            self.format1_weight -= window.format1_weight();
        }
        let result = work(window, &mut self.results);
        self.events += window.events();
        self.kept += window.kept();
        if context.is_format1 {
            self.format1_weight += window.format1_weight();
        }
        result
    }

    /// An idle key takes no room. The one window of a stream without a key stays, to be used again.
    #[inline]
    fn remove_if_blank(&mut self, slot: Slot, context: &WindowContext<'_>) {
        if !context.key.is_empty() && self.by_key.read(slot).is_blank() {
            let mut window = self.by_key.remove(slot, context.pages);
            self.events -= window.events();
            self.kept -= window.kept();
            self.outdated -= usize::from(window.version != context.current_version);
            if context.is_format1 {
                self.format1_weight -= window.format1_weight();
            }
            window.upkeep(Upkeep::Delete, context.pages);
        }
    }
}

impl Stored for Windows {
    fn upkeep(&mut self, upkeep: Upkeep, pages: Pages<'_>) -> bool {
        self.by_key.upkeep(upkeep, pages)
    }
}

impl<'k, 'a> KeyContext<'k, 'a> {
    #[inline]
    pub fn add_to_stream(&mut self, stream: &'a Stream, event: &Event) {
        let admit = |input: &StreamInput| {
            if is_same(&input.event, &event.rule) {
                input.test(event)
            } else {
                Err(Miss::NotAwaited)
            }
        };
        let admissions = match &stream.inputs[..] {
            [left, right] => [admit(left), admit(right)],
            inputs => [inputs[0].test(event), Err(Miss::NotAwaited)],
        };
        match admissions {
            [Err(why), Err(Miss::NotAwaited)] | [Err(_), Err(why)] => {
                self.missed(why, &event.fields);
                if why == Miss::ExpressionError {
                    let inputs = stream.inputs.iter().filter(|input| input.event == event.rule);
                    let mut filters = inputs.flat_map(|input| &input.filter);
                    self.explain_error(
                        filters.find_map(|own| own.error(event.time, &event.fields)),
                    );
                }
            }
            _ if stream.is_filter() => self.project(stream, event),
            _ if stream.is_plain_batch() => self.add_to_batch(stream, event),
            _ => self.add_to_window(stream, admissions, event),
        }
    }

    #[inline(always)]
    fn window_context(
        &self,
        stream: &'a Stream,
        eviction_order: EvictionOrder,
    ) -> WindowContext<'k> {
        let pages = self.state.windows.pages(self.engine.pager);
        WindowContext {
            stream,
            eviction_order,
            names: &self.rule.key,
            key: self.key,
            now: self.now,
            clock_offset: self.clock_offset(),
            version: self.version,
            current_version: self.state.version,
            pages,
            is_format1: self.engine.shared.header.format1.is_some(),
        }
    }

    /// Fires the result of a stream that needs no window.
    #[inline(never)]
    fn project(&mut self, stream: &'a Stream, event: &Event) {
        let context = self.window_context(stream, EvictionOrder::Never);
        let mut row =
            Row { id: (0, 0), time: event.time, fields: stream.inputs[0].rename(&event.fields) };
        if row.enters(&context) {
            self.propose_result(row.project(&context), &event.trace, Some(event));
        } else {
            self.missed(Miss::NoResult, &event.fields);
        }
    }

    /// What [`Self::add_to_window`] comes to for a window that keeps no event and has no deadline.
    #[inline(never)]
    fn add_to_batch(&mut self, stream: &'a Stream, event: &Event) {
        let context = self.window_context(stream, EvictionOrder::Never);
        let windows = &mut *self.state.windows;
        let Some(slot) =
            windows.by_key.find(self.key, context.pages).filter(|_| !context.is_format1)
        else {
            return self.add_to_window(stream, [Ok(()), Err(Miss::NotAwaited)], event);
        };
        windows
            .edit(slot, &context, |window, results| window.add_to_batch(&context, event, results));
        windows.remove_if_blank(slot, &context);
        if !windows.results.is_empty() {
            self.propose_results(&event.trace, None);
        }
    }

    #[inline(never)]
    fn add_to_window(&mut self, stream: &'a Stream, admissions: Admissions, event: &Event) {
        let context = self.window_context(stream, stream.eviction_order());
        let format1_room = self.format1_room();
        let windows = &mut *self.state.windows;
        let slot = windows.find_or_open(&context);
        let added = windows.edit(slot, &context, |window, results| {
            // The room of the rule, and what this window takes of it already.
            let most_weight = format1_room.map(|room| room + window.format1_weight() as i128);
            let admissions = window.make_room(&context, admissions, event)?;
            if most_weight.is_some_and(|most| window.format1_weight() as i128 >= most) {
                return Ok(());
            }
            window.add(&context, admissions, event, results)
        });
        self.schedule_window(slot, &context);
        match added {
            Ok(()) => self.propose_results(&event.trace, stream.slide.is_none().then_some(event)),
            Err(why) => self.missed(why, &event.fields),
        }
    }

    fn open_empty_window(&mut self) {
        let Kind::Stream(stream) = &self.rule.kind else { return };
        let context = self.window_context(stream, stream.eviction_order());
        let slot = self.state.windows.find_or_open(&context);
        if self.state.windows.edit(slot, &context, |window, _| window.version) == self.version {
            self.schedule_window(slot, &context);
        }
    }

    /// Passes a window's deadline: a slide, or the time by which its events are gone.
    pub fn slide(&mut self, id: u64) {
        let (windows, pages) = self.state.windows.open(self.engine.pager);
        let due =
            windows.by_key.find(self.key, pages).and_then(|slot| windows.by_key.read(slot).due);
        if due == Some((self.now, id)) {
            let version = if self.state.has_retired { self.update_window() } else { self.version };
            self.under(version, |context| context.slide_window(id));
        }
    }

    fn slide_window(&mut self, id: u64) {
        let Kind::Stream(stream) = &self.rule.kind else { return };
        let mut context = self.window_context(stream, stream.eviction_order());
        let target_time = self.target_time();
        let windows = &mut *self.state.windows;
        let slot = windows.by_key.find(self.key, context.pages);
        let Some(slot) = slot.filter(|slot| windows.by_key.read(*slot).due == Some((self.now, id)))
        else {
            return;
        };
        let (chain, is_timeless) = windows.edit(slot, &context, |window, results| {
            window.pass_deadline(&context, results);
            (window.chain.clone(), window.is_timeless(&context))
        });
        if let Some(period) = is_timeless.then(|| context.period()).flatten() {
            let earliest = target_time - period.saturating_mul(CATCH_UP_SLIDES);
            if earliest > context.now
                && context.next_slide(earliest) > context.next_slide(context.now)
            {
                context.now = earliest;
                self.missed(Miss::SlidesSkipped, &Fields::of_key(&self.rule.key, self.key));
            }
        }
        self.schedule_window(slot, &context);
        self.propose_results(&Trace { chain, ..Trace::default() }, None);
    }

    /// Gives a window that has just been edited its next deadline, or removes it if it remembers nothing.
    #[inline]
    fn schedule_window(&mut self, slot: Slot, context: &WindowContext<'_>) {
        let window = self.state.windows.by_key.read(slot);
        // In a join, or after an edit, the next departure may be before the deadline.
        if window.due.is_some() && !context.stream.fires_for_departures() {
            return;
        }
        match window.next_deadline(context) {
            next if window.due.is_some_and(|(due, _)| next.is_none_or(|next| due <= next)) => {}
            Some(due) => {
                let id = self.engine.shared.header.next_window_id();
                window.due = Some((due, id));
                self.set_timer(due, id, Deadline::Window);
            }
            None => self.state.windows.remove_if_blank(slot, context),
        }
    }

    #[inline]
    fn propose_results(&mut self, trace: &Trace, cause: Option<&Event>) {
        let pages = self.state.windows.pages(self.engine.pager);
        while let Some(fields) = self.state.windows.results.pop(pages) {
            self.propose_result(fields, trace, cause);
        }
    }

    #[inline]
    fn propose_result(&mut self, fields: Fields, trace: &Trace, cause: Option<&Event>) {
        let mut event = Event::new(self.rule.name.clone(), self.event_time(), fields);
        if !trace.is_blank() {
            event.trace.clone_from(trace);
        }
        if let Some(cause) = cause {
            event.causes.push(cause.into());
        }
        self.propose(&mut event);
    }
}
