//! Which events are in one key's window, and the rows that come and go with them.

use serde::{Deserialize, Serialize};

use super::Context;
use super::side::{Entry, Side};
use super::table::{Move, Row, Table};
use crate::event::{Event, Fields, Miss, Name, Time};
use crate::rules::{Extent, Inlet, Slide, Stream};

#[derive(Default, Serialize, Deserialize)]
pub struct Window {
    /// Its next deadline, and the id of that.
    pub due: Option<(Time, u64)>,
    /// That of its latest event, for the slides.
    pub chain: Vec<Name>,
    /// One for each inlet.
    sides: [Side; 2],
    /// The number of the latest event.
    arrivals: u64,
    /// How many events have entered since the last slide of a count.
    since_slide: u64,
    table: Table,
}

impl Window {
    /// How many events it stands for.
    pub fn size(&self) -> u64 {
        let size = |it: &Side| it.size.max(it.entries.len().max(it.seen.len()) as u64);
        self.sides.iter().map(size).sum()
    }

    /// How many events, values, groups or rows it keeps, whichever is most.
    pub fn weight(&self) -> usize {
        self.table.weight().max(self.sides.iter().map(Side::weight).sum())
    }

    pub(super) fn is_blank(&self) -> bool {
        self.since_slide == 0 && self.sides.iter().all(|it| it.size == 0 && it.seen.is_empty())
    }

    /// Whether time alone takes nothing out of it.
    pub(super) fn is_timeless(&self, stream: &Stream) -> bool {
        self.end(stream).is_none()
    }

    /// Gives the results that the event fires. `room` is the most that the window may weigh.
    pub(super) fn arrive(
        &mut self,
        cx: &Context<'_>,
        event: &Event,
        room: usize,
    ) -> Result<Vec<Fields>, Miss> {
        let inlets = &cx.stream.inlets;
        if cx.stream.period().is_none() {
            self.expire(cx, cx.now + 1);
        }
        // Both sides make room first, so an event that joins itself meets nothing that it displaces.
        let (mut entering, mut why) = (Vec::new(), Miss::NotAwaited);
        for (side, _) in inlets.iter().enumerate().filter(|(_, it)| it.event == event.rule) {
            match self.make_room(cx, side, event) {
                Ok(entry) => entering.push((side, entry)),
                Err(miss) => why = miss,
            }
        }
        entering.sort_by_key(|(side, _)| !inlets[*side].is_passive);
        let is_passive = inlets[entering.last().ok_or(why)?.0].is_passive;
        if self.weight() >= room {
            return Err(Miss::TooManyEvents);
        }
        self.arrivals += 1;
        self.chain.clone_from(&event.trace.chain);
        entering.into_iter().for_each(|(side, entry)| self.enter(cx, side, entry));
        match cx.stream.slide {
            _ if is_passive => Ok(Vec::new()),
            None => Some(self.table.fresh(cx)).filter(|it| !it.is_empty()).ok_or(Miss::NoResult),
            Some(Slide::Time(_)) => Ok(Vec::new()),
            Some(Slide::Count(count)) => Ok(self.count(cx, count)),
        }
    }

    /// Gives the results that its deadline fires.
    pub(super) fn pass(&mut self, cx: &Context<'_>) -> Vec<Fields> {
        self.due = None;
        let results = cx.stream.period().map(|_| {
            self.expire(cx, cx.now);
            self.results(cx)
        });
        self.expire(cx, cx.now + cx.stream.period().unwrap_or(1));
        results.unwrap_or_default()
    }

    pub(super) fn next_deadline(&self, cx: &Context<'_>) -> Option<Time> {
        let end = self.end(cx.stream);
        let Some(period) = cx.stream.period() else { return end };
        (end.is_some() || self.has_rows(cx.stream)).then(|| cx.now.next_multiple(period))
    }

    /// When its last event that has a range leaves.
    fn end(&self, stream: &Stream) -> Option<Time> {
        let end = |(inlet, side): (&Inlet, &Side)| match inlet.extent {
            Extent::Range(range) => Some(side.newest()? + range),
            _ => None,
        };
        stream.inlets.iter().zip(&self.sides).filter_map(end).max()
    }

    fn has_rows(&self, stream: &Stream) -> bool {
        self.sides[..stream.inlets.len()].iter().all(|side| side.size > 0)
    }

    fn results(&mut self, cx: &Context<'_>) -> Vec<Fields> {
        if self.has_rows(cx.stream) { self.table.whole(cx) } else { Vec::new() }
    }

    fn count(&mut self, cx: &Context<'_>, slide: u64) -> Vec<Fields> {
        self.since_slide = (self.since_slide + 1) % slide;
        if self.since_slide > 0 {
            return Vec::new();
        }
        let results = self.results(cx);
        if let [Inlet { extent: Extent::Length(length), distinct_by, .. }] = &cx.stream.inlets[..]
            && *length <= slide
            && distinct_by.is_empty()
        {
            *self = Self::default();
        }
        results
    }

    /// Keeps the events that a range of [time − range, time) holds.
    fn expire(&mut self, cx: &Context<'_>, time: Time) {
        let inlets = &cx.stream.inlets;
        let are_ranges = inlets.iter().all(|it| matches!(it.extent, Extent::Range(_)));
        if are_ranges && self.end(cx.stream).is_some_and(|end| end < time) {
            return (self.sides, self.table) = Default::default();
        }
        for (side, inlet) in inlets.iter().enumerate() {
            while let Extent::Range(range) = inlet.extent
                && let Some((oldest, entered)) = self.sides[side].oldest()
                && entered + range < time
            {
                self.leave(cx, side, oldest);
            }
        }
    }

    /// Lets out what an event displaces, or says why the event stays out.
    fn make_room(&mut self, cx: &Context<'_>, side: usize, event: &Event) -> Result<Entry, Miss> {
        let (inlet, Event { time, fields, .. }) = (&cx.stream.inlets[side], event);
        inlet.filter.iter().try_for_each(|it| it.test(*time, &|name| fields.get(name).into()))?;
        let identity = fields.key(&inlet.distinct_by);
        match self.sides[side].twin(&identity).filter(|_| !cx.stream.hides_repeats(inlet)) {
            Some(twin) if inlet.keeps_last => self.leave(cx, side, twin),
            Some(_) => return Err(Miss::Repeated),
            None => {}
        }
        if inlet.extent == Extent::Length(self.sides[side].entries.len() as u64)
            && let Some((oldest, _)) = self.sides[side].oldest()
        {
            self.leave(cx, side, oldest);
        }
        let fields = inlet.alias.as_ref().map_or_else(|| fields.clone(), |it| fields.aliased(it));
        Ok(Entry { entered: cx.now, time: *time, fields, identity, is_hidden: false })
    }

    fn enter(&mut self, cx: &Context<'_>, side: usize, mut entry: Entry) {
        let (inlet, number) = (&cx.stream.inlets[side], self.arrivals);
        match self.sides[side].twin(&entry.identity) {
            Some(twin) if inlet.keeps_last => self.hide(cx, side, twin, true),
            twin => entry.is_hidden = twin.is_some(),
        }
        if !inlet.distinct_by.is_empty() {
            self.sides[side].seen.entry(entry.identity.clone()).or_default().push_back(number);
        }
        if !entry.is_hidden {
            self.move_rows(cx, side, number, &entry, Move::In { is_passive: inlet.is_passive });
        }
        if cx.stream.keeps_events(inlet) {
            self.sides[side].insert(number, entry);
        } else if !cx.stream.keeps_rows() {
            self.sides[side].size = 0;
        }
    }

    fn leave(&mut self, cx: &Context<'_>, side: usize, number: u64) {
        let Some(entry) = self.sides[side].remove(number) else { return };
        let next = self.sides[side].forget(&entry.identity);
        if !entry.is_hidden {
            self.move_rows(cx, side, number, &entry, Move::Out);
            next.into_iter().for_each(|next| self.hide(cx, side, next, false));
        }
    }

    fn hide(&mut self, cx: &Context<'_>, side: usize, number: u64, is_hidden: bool) {
        let Some(entry) = self.sides[side].remove(number) else { return };
        let way = if is_hidden { Move::Out } else { Move::In { is_passive: false } };
        self.move_rows(cx, side, number, &entry, way);
        self.sides[side].insert(number, Entry { is_hidden, ..entry });
    }

    /// A row is made anew when it leaves, so that a join need not store its pairs.
    fn move_rows(&mut self, cx: &Context<'_>, side: usize, number: u64, entry: &Entry, way: Move) {
        let size = &mut self.sides[side].size;
        *size = if way == Move::Out { *size - 1 } else { *size + 1 };
        if !cx.stream.keeps_rows() && way != (Move::In { is_passive: false }) {
            return;
        }
        if cx.stream.inlets.len() == 1 {
            let row = Row { id: (number, 0), time: entry.time, fields: entry.fields.clone() };
            return self.table.take(cx, row, way);
        }
        for other in self.sides[1 - side].shown() {
            let own = (number, entry);
            let (left, right) = if side == 0 { (own, other) } else { (other, own) };
            let mut fields = left.1.fields.clone();
            fields.merge(&right.1.fields);
            let time = if left.0 > right.0 { left.1.time } else { right.1.time };
            self.table.take(cx, Row { id: (left.0, right.0), time, fields }, way);
        }
    }
}
