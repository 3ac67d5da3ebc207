//! Which events are in one key's window, and the rows that come and go with them.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Fields, Miss, Name, Time};

use super::entries::Entry;
use super::row::Row;
use super::side::Side;
use super::table::{Move, Table};
use super::{Context, Results};
use crate::event::Event;
use crate::rules::{Extent, Slide, Stream, StreamInput};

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
    #[inline]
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

    /// Adds the results that the event fires. `room` is the most that the window may weigh.
    pub(super) fn arrive(
        &mut self,
        cx: &Context<'_>,
        tests: [Result<(), Miss>; 2],
        event: &Event,
        room: usize,
        results: &mut Results,
    ) -> Result<(), Miss> {
        let inputs = &cx.stream.inputs;
        if cx.stream.period().is_none() {
            self.expire(cx, cx.now + 1);
        }
        // Both sides make room first, so an event that joins itself meets nothing that it displaces.
        let mut entering = tests;
        for (side, entering) in entering.iter_mut().enumerate().filter(|(_, it)| it.is_ok()) {
            *entering = self.make_room(cx, side, event);
        }
        if let [Err(why), Err(Miss::NotAwaited)] | [Err(_), Err(why)] = entering {
            return Err(why);
        }
        if self.weight() >= room {
            return Err(Miss::TooManyEvents);
        }
        self.admit(event);
        // A passive side goes first.
        let first = usize::from(inputs.get(1).is_some_and(|it| it.is_passive));
        let mut is_passive = true;
        for side in [first, 1 - first] {
            if entering[side].is_ok() {
                self.enter(cx, side, event);
                is_passive = inputs[side].is_passive;
            }
        }
        match cx.stream.slide {
            _ if is_passive => {}
            None => {
                self.table.fresh(cx, results);
                return if results.is_empty() { Err(Miss::NoResult) } else { Ok(()) };
            }
            Some(Slide::Time(_)) => {}
            Some(Slide::Count(count)) => self.count(cx, count, results),
        }
        Ok(())
    }

    /// As [`Self::arrive`] with room to spare, in a plain batch. Gives its weights before and after.
    #[inline]
    pub(super) fn add_to_batch(
        &mut self,
        cx: &Context<'_>,
        event: &Event,
        results: &mut Results,
    ) -> (usize, usize) {
        let (before, fields) = (self.table.weight(), cx.stream.inputs[0].rename(&event.fields));
        self.admit(event);
        self.sides[0].size += 1;
        let mut row =
            Row { id: (self.arrivals, 0), time: event.time, fields: Cow::Borrowed(&fields) };
        self.table.take(cx, &mut row, Move::In { is_passive: false });
        if let Some(Slide::Count(count)) = cx.stream.slide {
            self.count(cx, count, results);
        }
        (before, self.table.weight())
    }

    #[inline]
    fn admit(&mut self, event: &Event) {
        self.arrivals += 1;
        if self.chain != event.trace.chain {
            self.chain.clone_from(&event.trace.chain);
        }
    }

    /// Adds the results that its deadline fires.
    pub(super) fn pass(&mut self, cx: &Context<'_>, results: &mut Results) {
        self.due = None;
        if cx.stream.period().is_some() {
            self.expire(cx, cx.now);
            self.whole(cx, results);
        }
        self.expire(cx, cx.now + cx.stream.period().unwrap_or(1));
    }

    pub(super) fn next_deadline(&self, cx: &Context<'_>) -> Option<Time> {
        let end = self.end(cx.stream);
        let Some(period) = cx.stream.period() else { return end };
        (end.is_some() || self.has_rows(cx.stream)).then(|| cx.now.next_multiple(period))
    }

    /// When its last event that has a range leaves.
    #[inline]
    fn end(&self, stream: &Stream) -> Option<Time> {
        let end = |(input, side): (&StreamInput, &Side)| match input.extent {
            Extent::Range(range) => Some(side.entries.newest()? + range),
            _ => None,
        };
        let end = |side| end((stream.inputs.get(side)?, &self.sides[side]));
        end(0).max(end(1))
    }

    fn has_rows(&self, stream: &Stream) -> bool {
        self.sides[..stream.inputs.len()].iter().all(|side| side.size > 0)
    }

    fn whole(&mut self, cx: &Context<'_>, results: &mut Results) {
        if self.has_rows(cx.stream) {
            self.table.whole(cx, results);
        }
    }

    #[inline]
    fn count(&mut self, cx: &Context<'_>, slide: u64, results: &mut Results) {
        self.since_slide += 1;
        if self.since_slide < slide {
            return;
        }
        self.since_slide = 0;
        self.whole(cx, results);
        if let [StreamInput { extent: Extent::Length(length), distinct_by, .. }] =
            &cx.stream.inputs[..]
            && *length <= slide
            && distinct_by.is_empty()
        {
            self.sides[0].size = 0;
            self.sides[0].entries.clear();
            self.table.clear(cx);
        }
    }

    /// Keeps the events that a range of [time − range, time) holds.
    #[inline]
    fn expire(&mut self, cx: &Context<'_>, time: Time) {
        let inputs = &cx.stream.inputs;
        for (side, input) in inputs.iter().enumerate() {
            while let Extent::Range(range) = input.extent
                && let Some((oldest, entered)) = self.sides[side].entries.oldest()
                && entered + range < time
            {
                let are_ranges = || inputs.iter().all(|it| matches!(it.extent, Extent::Range(_)));
                if self.end(cx.stream).is_some_and(|end| end < time) && are_ranges() {
                    return (self.sides, self.table) = Default::default();
                }
                self.leave(cx, side, oldest);
            }
        }
    }

    /// Lets out what an event displaces, or says why the event stays out.
    #[inline]
    fn make_room(&mut self, cx: &Context<'_>, side: usize, event: &Event) -> Result<(), Miss> {
        let input = &cx.stream.inputs[side];
        if !input.distinct_by.is_empty() && !cx.stream.hides_repeats(input) {
            match self.sides[side].twin(&event.fields.key(&input.distinct_by)) {
                Some(twin) if input.keeps_last => self.leave(cx, side, twin),
                Some(_) => return Err(Miss::Repeated),
                None => {}
            }
        }
        let entries = &self.sides[side].entries;
        if input.extent == Extent::Length(entries.len() as u64)
            && let Some((oldest, _)) = entries.oldest()
        {
            self.leave(cx, side, oldest);
        }
        Ok(())
    }

    #[inline]
    fn enter(&mut self, cx: &Context<'_>, side: usize, event: &Event) {
        let (input, number) = (&cx.stream.inputs[side], self.arrivals);
        let (time, fields) = (event.time, input.rename(&event.fields));
        let is_hidden = !input.distinct_by.is_empty() && self.meet_twin(cx, side, event);
        if !is_hidden {
            self.move_rows(
                cx,
                side,
                (number, time),
                &fields,
                Move::In { is_passive: input.is_passive },
            );
        }
        if cx.keeps_events(input) {
            let (fields, identity) = (fields.into_owned(), event.fields.key(&input.distinct_by));
            let entry = Entry { entered: cx.now, time, fields, identity, is_hidden };
            self.sides[side].entries.push(number, entry);
        } else if !cx.stream.keeps_rows() {
            self.sides[side].size = 0;
        }
    }

    /// Notes the latest event's values of `ev:distinctBy`. Tells whether another stands for it.
    fn meet_twin(&mut self, cx: &Context<'_>, side: usize, event: &Event) -> bool {
        let input = &cx.stream.inputs[side];
        let identity = event.fields.key(&input.distinct_by);
        let twin = self.sides[side].twin(&identity);
        twin.into_iter().filter(|_| input.keeps_last).for_each(|it| self.hide(cx, side, it, true));
        self.sides[side].seen.entry(identity).or_default().push_back(self.arrivals);
        twin.is_some() && !input.keeps_last
    }

    fn leave(&mut self, cx: &Context<'_>, side: usize, number: u64) {
        let Some(entry) = &self.sides[side].entries.remove(number) else { return };
        let next = self.sides[side].forget(&entry.identity);
        if !entry.is_hidden {
            self.move_rows(cx, side, (number, entry.time), &entry.fields, Move::Out);
            next.into_iter().for_each(|next| self.hide(cx, side, next, false));
        }
    }

    fn hide(&mut self, cx: &Context<'_>, side: usize, number: u64, is_hidden: bool) {
        let Some(entry) = self.sides[side].entries.get_mut(number) else { return };
        entry.is_hidden = is_hidden;
        let (time, fields) = (entry.time, entry.fields.clone());
        let way = if is_hidden { Move::Out } else { Move::In { is_passive: false } };
        self.move_rows(cx, side, (number, time), &fields, way);
    }

    /// A row is made anew when it leaves, so that a join need not store its pairs.
    #[inline(always)]
    fn move_rows(
        &mut self,
        cx: &Context<'_>,
        side: usize,
        own: (u64, Time),
        fields: &Fields,
        way: Move,
    ) {
        let size = &mut self.sides[side].size;
        *size = if way == Move::Out { *size - 1 } else { *size + 1 };
        if !cx.stream.keeps_rows() && way != (Move::In { is_passive: false }) {
            return;
        }
        if cx.stream.inputs.len() > 1 {
            return self.move_pairs(cx, side, (own.0, own.1, fields), way);
        }
        self.table.take(
            cx,
            &mut Row { id: (own.0, 0), time: own.1, fields: Cow::Borrowed(fields) },
            way,
        );
    }

    fn move_pairs(&mut self, cx: &Context<'_>, side: usize, own: (u64, Time, &Fields), way: Move) {
        for (number, other) in self.sides[1 - side].shown() {
            let other = (number, other.time, &other.fields);
            let (left, right) = if side == 0 { (own, other) } else { (other, own) };
            let time = if left.0 > right.0 { left.1 } else { right.1 };
            let mut row = Row { id: (left.0, right.0), time, fields: Cow::Borrowed(left.2) };
            row.fields.to_mut().merge(right.2);
            self.table.take(cx, &mut row, way);
        }
    }
}
