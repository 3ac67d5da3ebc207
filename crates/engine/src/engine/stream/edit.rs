//! Carries the windows of an edited stream over to its new version, each when it is next used.
//!
//! | The old window | What becomes of it |
//! |---|---|
//! | Keeps its events | They enter a new window, without firing. |
//! | Is a batch that keeps no events | It is finished under the old version. |
//! | Keeps totals of all events | It goes on, if the new version has the same groups and aggregates. |

use triplewire_sparql::term::{Fields, Key, Time};

use super::plan::EvictionOrder;
use super::side::Entry;
use super::window::Window;
use super::{WindowContext, Windows};
use crate::engine::key_context::KeyContext;
use crate::engine::versions::Version;
use crate::engine::{Engine, Sink};
use crate::event::Event;
use crate::rules::{Extent, Kind, Rule, Slide, Stream, StreamInput};
use crate::state::{Pager, Space, Stored, Upkeep};

impl Stream {
    /// Whether its windows can go on under another version that has the same key.
    pub(in crate::engine) fn windows_fit(&self, new: &Self) -> bool {
        let has_same_source = self.inputs.len() == new.inputs.len()
            && (self.inputs.iter().zip(&new.inputs)).all(|(old, new)| old.event == new.event);
        has_same_source && (self.keeps_all_events() || self.is_batch() || self.has_totals_of(new))
    }

    fn keeps_all_events(&self) -> bool {
        self.inputs.iter().all(|input| self.keeps_events(self.eviction_order(), input))
    }

    fn is_batch(&self) -> bool {
        let is_batched =
            |input: &StreamInput| self.is_batched(input) || input.extent == Extent::UntilSlide;
        matches!(&self.inputs[..], [input] if is_batched(input) && !self.keeps_all_events())
    }

    /// Whether a window that keeps no events has all that another version's would have.
    fn has_totals_of(&self, new: &Self) -> bool {
        let (old_input, new_input) = (&self.inputs[0], &new.inputs[0]);
        let has_same_rows = match (&self.select.grouping, &new.select.grouping) {
            (Some(old), Some(grouping)) => {
                (&old.by, &old.aggregates) == (&grouping.by, &grouping.aggregates)
                    && self.select.steps == new.select.steps
            }
            _ => self.select == new.select || !self.keeps_rows(),
        };
        has_same_rows
            && self.keeps_rows() == new.keeps_rows()
            && new.eviction_order() == EvictionOrder::Never
            && (old_input.extent, &old_input.distinct_by, &old_input.alias)
                == (new_input.extent, &new_input.distinct_by, &new_input.alias)
    }
}

impl Windows {
    /// How many windows are of a retired version.
    pub fn outdated(&self) -> usize {
        self.outdated
    }

    pub fn retire_version(&mut self) {
        self.outdated = self.by_key.len();
    }
}

impl Space<Windows> {
    pub fn is_blank(&mut self, pager: &Pager) -> bool {
        let (windows, pages) = self.open(pager);
        match windows.by_key.find(&Key::Empty, pages) {
            Some(slot) => windows.by_key.len() == 1 && windows.by_key.read(slot).is_blank(),
            None => windows.by_key.is_empty(),
        }
    }
}

impl Engine {
    /// Gives the windows of a stream whose period has changed their next deadlines, which cannot wait for their use.
    pub(in crate::engine) fn reschedule_windows(
        &mut self,
        position: usize,
        old: &Rule,
        sink: &mut dyn Sink,
    ) {
        let rule = &self.rules.rules[position];
        let (Kind::Stream(from), Kind::Stream(to)) = (&old.kind, &rule.kind) else { return };
        if (from.timed_slide(), from.fires) == (to.timed_slide(), to.fires) {
            return;
        }
        let (clocks, pages) = self.states[position].clocks.open(&self.pager);
        for key in clocks.keys(pages) {
            self.step_for_key(position, key, sink, |context| {
                if let Some(watermark) = context.watermark().filter(|_| !context.is_held()) {
                    context.now = watermark;
                    context.update_window();
                }
            });
        }
        let last_id = self.shared.header.last_id;
        let mut next = Some(((Time(i64::MIN), 0), Key::Empty));
        while let Some((timer, key)) = next {
            if timer.1 <= last_id {
                self.step_for_key(position, key, sink, |context| {
                    if !context.is_held() && context.state.input_queue.is_empty() {
                        context.update_window();
                    }
                });
            }
            let (timers, pages) = self.states[position].timers.open(&self.pager);
            next = timers.next_after(timer, pages);
        }
    }
}

impl KeyContext<'_, '_> {
    pub fn add_to_edited_stream(&mut self, event: &Event) {
        let version = self.update_window();
        self.under(version, |context| {
            if let Kind::Stream(stream) = &context.rule.kind {
                context.add_to_stream(stream, event);
            }
        });
    }

    /// Brings the key's window up to the version at hand if it can, and gives the version that it is under.
    pub(super) fn update_window(&mut self) -> Version {
        let (windows, pages) = self.state.windows.open(self.engine.pager);
        let Some(slot) = windows.by_key.find(self.key, pages) else { return self.version };
        let window = windows.by_key.read(slot);
        let (version, is_blank) = (window.version, window.is_blank());
        let old_rule = self.rule_of(version).1;
        let (Kind::Stream(old), Kind::Stream(new)) = (&old_rule.kind, &self.rule.kind) else {
            return self.version;
        };
        let fits = !is_blank && old_rule.key == self.rule.key && old.windows_fit(new);
        if version == self.version || (fits && (version > self.version || old.is_batch())) {
            return version;
        }
        let context = self.window_context(new, new.eviction_order());
        let now = self.now;
        self.state.windows.edit(slot, &context, |window, _| {
            let due = window.due.filter(|(time, _)| {
                let is_on_period = context.next_slide(*time - 1).is_none_or(|slide| slide == *time);
                (fits || (is_blank && new.fires.when_empty))
                    && is_on_period
                    && (old.timed_slide() == new.timed_slide() || *time == now)
            });
            if fits && !old.keeps_all_events() {
                window.table.restate(&context);
            } else {
                let mut previous = std::mem::take(window);
                if fits {
                    window.refill(&mut previous, old, &context);
                }
                window.awaits_empty_slide |= previous.awaits_empty_slide && new.fires.when_empty;
                previous.upkeep(Upkeep::Delete, context.pages);
            }
            window.due = due;
            window.version = context.version;
        });
        self.state.windows.outdated += usize::from(self.version != self.state.version);
        self.state.windows.outdated -= usize::from(version != self.state.version);
        self.schedule_window(slot, &context);
        self.version
    }
}

impl Window {
    /// Takes the events of a window of the version `old`, in the order in which they came.
    fn refill(&mut self, previous: &mut Self, old: &Stream, context: &WindowContext<'_>) {
        let new = context.stream;
        let count = previous.sides.iter().map(|side| side.entries.len() as u64).sum::<u64>();
        let since_slide = match new.slide {
            _ if new.slide == old.slide => previous.since_slide,
            Some(Slide::Count(slide)) => count.min(slide - 1),
            _ => 0,
        };
        // A batch cannot let events out, so it takes only those that are its own.
        let is_counted_batch = new.is_batch() && !new.slides_by_time();
        let mut to_skip = if is_counted_batch { count.saturating_sub(since_slide) } else { 0 };
        while let Some((side, number, entry)) = previous.pop_oldest(context) {
            let fields = unaliased(entry.fields, &old.inputs[side]);
            let event = Event::new(new.inputs[side].event.clone(), entry.time, fields);
            let has_slid = new.inputs[side].extent == Extent::UntilSlide
                && context.next_slide(entry.entered).is_some_and(|slide| slide <= context.now);
            let is_skipped = to_skip > 0 || has_slid;
            to_skip = to_skip.saturating_sub(1);
            let context = &WindowContext { now: entry.entered, ..*context };
            if !is_skipped
                && new.inputs[side].test(&event).is_ok()
                && self.make_room_in(context, side, &event).is_ok()
            {
                self.arrivals = number;
                self.enter(context, side, &event, true);
            }
        }
        self.arrivals = previous.arrivals;
        self.chain = std::mem::take(&mut previous.chain);
        self.since_slide = if is_counted_batch { self.sides[0].size as u64 } else { since_slide };
        self.table.restate(context);
    }

    fn pop_oldest(&mut self, context: &WindowContext<'_>) -> Option<(usize, u64, Entry)> {
        let oldest =
            (0..2).filter_map(|side| Some((self.sides[side].oldest(context.pages)?.0, side)));
        let (_, side) = oldest.min()?;
        let (number, entry) = self.sides[side].entries.pop_first(context.pages)?;
        Some((side, number, entry))
    }
}

/// The fields of an event as it came, given those that an input has kept.
fn unaliased(fields: Fields, input: &StreamInput) -> Fields {
    let Some(alias) = &input.alias else { return fields };
    let own = fields.iter().filter_map(|(name, value)| {
        Some((name.strip_prefix(&**alias)?.strip_prefix('_')?.into(), value.clone()))
    });
    own.collect()
}
