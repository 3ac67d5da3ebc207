//! Runs the windows of one stream, and fires their results.

mod extreme;
mod firsts;
mod median;
mod side;
mod sum;
mod table;
mod tally;
mod window;

pub use window::Window;

use super::memory::{Candidate, Deadline, Task};
use super::turn::Turn;
use crate::event::{Event, Fields, Miss, Time, Trace};
use crate::limits::CATCH_UP_SLIDES;
use crate::rules::{Extent, Inlet, Kind, Slide, Stream};

/// The numbers of a row's events: the left one's, and the right one's or 0.
type RowId = (u64, u64);

/// A stream, for one key at one time.
struct Context<'a> {
    stream: &'a Stream,
    key: Fields,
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
    fn hides_repeats(&self, inlet: &Inlet) -> bool {
        self.period().is_some() && inlet.extent != Extent::Unbounded
    }

    /// Whether a row matters after its arrival.
    fn keeps_rows(&self) -> bool {
        self.slide.is_some() || self.select.grouping.is_some()
    }

    fn turnover(&self) -> Turnover {
        let is_lasting = |it: &Inlet| it.extent == Extent::Unbounded && !it.keeps_last;
        match &self.inlets[..] {
            all if all.iter().all(is_lasting) => Turnover::Never,
            [one] if one.distinct_by.is_empty() => Turnover::InOrder,
            [one] if !one.keeps_last && !self.hides_repeats(one) => Turnover::InOrder,
            _ => Turnover::Any,
        }
    }

    /// Whether the events of an inlet will be needed again: to be joined, or to leave.
    fn keeps_events(&self, inlet: &Inlet) -> bool {
        let leave = self.turnover() != Turnover::Never;
        self.inlets.len() > 1 || (leave && (self.keeps_rows() || !inlet.distinct_by.is_empty()))
    }
}

impl<'a> Turn<'_, 'a> {
    pub fn arrive(&mut self, stream: &'a Stream, event: Event) {
        let (context, mut window) = (self.context(stream), self.take_window());
        let results = window.arrive(&context, &event, self.room());
        self.keep_window(&context, window);
        match results {
            Ok(results) => {
                let causes = Vec::from_iter(stream.slide.is_none().then(|| (&event).into()));
                self.offer_results(results, Event { causes, ..self.blank(event.trace) });
            }
            Err(why) => self.missed(why, &event.fields),
        }
    }

    /// Passes a window's deadline: a slide, or the time by which its events are gone.
    pub fn slide(&mut self, id: u64) {
        let is_due = |window: &Window| window.due == Some((self.now, id));
        let (Kind::Stream(stream), Some(true)) =
            (&self.rule.kind, self.memory.windows.get(&self.key).map(|it| is_due(it)))
        else {
            return;
        };
        let (mut context, mut window) = (self.context(stream), self.take_window());
        let results = window.pass(&context);
        let trace = Trace { chain: window.chain.clone(), ..Trace::default() };
        if let Some(period) = stream.period().filter(|_| window.is_timeless(stream)) {
            let earliest = self.horizon() - period.saturating_mul(CATCH_UP_SLIDES);
            if earliest.next_multiple(period) > self.now + period {
                context.now = earliest;
                self.missed(Miss::SlidesSkipped, &context.key);
            }
        }
        self.keep_window(&context, window);
        self.offer_results(results, self.blank(trace));
    }

    fn context(&self, stream: &'a Stream) -> Context<'a> {
        Context { stream, key: Fields::of_key(&self.rule.key, &self.key), now: self.now }
    }

    fn take_window(&mut self) -> Box<Window> {
        let window = self.memory.windows.remove(&self.key);
        window.inspect(|it| self.memory.weight -= it.weight()).unwrap_or_default()
    }

    /// A window that remembers nothing is dropped, so an idle key takes no memory.
    fn keep_window(&mut self, context: &Context<'_>, mut window: Box<Window>) {
        if window.due.is_none()
            && let Some(due) = window.next_deadline(context)
        {
            let id = self.next_id();
            window.due = Some((due, id));
            self.schedule(due, id, Deadline::Window);
        }
        if window.due.is_some() || !window.is_blank() {
            self.memory.weight += window.weight();
            self.memory.windows.insert(self.key.clone(), window);
        }
    }

    fn blank(&self, trace: Trace) -> Event {
        Event { trace, ..Event::new(self.rule.name.clone(), self.now, Fields::default()) }
    }

    fn offer_results(&mut self, results: Vec<Fields>, blank: Event) {
        let events = std::iter::repeat_n(blank, results.len());
        for (fields, event) in results.into_iter().zip(events) {
            let event = Event { fields, ..event };
            self.run(Task::Check(Candidate { event, stage: None, passed: 0 }));
        }
    }
}
