//! Which events are in one key's window, and the rows that come and go with them.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Fields, Miss, Name, Time};

use super::result::{Move, ResultTable};
use super::row::Row;
use super::side::{Entry, Side};
use super::{Admissions, Results, WindowContext};
use crate::engine::versions::Version;
use crate::event::Event;
use crate::rules::{Extent, Slide, Stream, StreamInput};
use crate::state::{Pages, Stored, Upkeep};

#[derive(Default, Serialize, Deserialize)]
pub struct Window {
    /// The version of the rule that it is made for.
    pub version: Version,
    /// Its next deadline, and the id of that.
    pub due: Option<(Time, u64)>,
    /// The chain of its latest event, which the firings of a slide inherit.
    pub chain: Vec<Name>,
    /// One side for each input.
    pub(super) sides: [Side; 2],
    /// The number of the latest event.
    pub(super) arrivals: u64,
    /// How many events have entered since the last slide by count.
    pub(super) since_slide: u64,
    /// When the latest event of its session entered.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) latest_entry: Option<Time>,
    /// Whether an event has entered since it last fired for being empty at a slide.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) awaits_empty_slide: bool,
    pub(super) table: ResultTable,
}

/// An event of one side, as a part of rows.
#[derive(Clone, Copy)]
struct Member<'f> {
    number: u64,
    time: Time,
    fields: &'f Fields,
}

impl Window {
    /// How many events it stands for.
    #[inline]
    pub fn events(&self) -> usize {
        self.sides.iter().map(|side| side.size.max(side.kept())).sum()
    }

    /// How many events, values, groups or rows it keeps, whichever is most.
    #[inline]
    pub fn kept(&self) -> usize {
        self.table.kept().max(self.sides.iter().map(Side::kept).sum())
    }

    #[inline]
    pub(super) fn is_blank(&self) -> bool {
        self.since_slide == 0
            && self.sides.iter().all(|side| side.size == 0 && side.identities == 0)
    }

    /// Lets out what has expired, and what an event displaces. Tells which sides the event then enters.
    /// Both sides make room first, so an event that joins itself meets nothing that it displaces.
    #[inline]
    pub(super) fn make_room(
        &mut self,
        context: &WindowContext<'_>,
        mut admissions: Admissions,
        event: &Event,
    ) -> Result<Admissions, Miss> {
        if !context.stream.slides_by_time() {
            self.expire(context, context.now + 1);
        }
        for (side, admission) in admissions.iter_mut().enumerate() {
            if admission.is_ok() {
                *admission = self.make_room_in(context, side, event);
            }
        }
        match admissions {
            [Err(why), Err(Miss::NotAwaited)] | [Err(_), Err(why)] => Err(why),
            _ => Ok(admissions),
        }
    }

    /// Adds an event for which it has made room, and the results that the event fires.
    #[inline]
    pub(super) fn add(
        &mut self,
        context: &WindowContext<'_>,
        admissions: Admissions,
        event: &Event,
        results: &mut Results,
    ) -> Result<(), Miss> {
        let inputs = &context.stream.inputs;
        self.note_arrival(event);
        // A passive side goes first.
        let first = usize::from(inputs.get(1).is_some_and(|input| input.is_passive));
        let mut is_passive = true;
        for side in [first, 1 - first] {
            if admissions[side].is_ok() {
                self.enter(context, side, event, inputs[side].is_passive);
                is_passive = inputs[side].is_passive;
            }
        }
        match context.stream.slide {
            None if context.stream.fires_for_departures() => {
                self.table.emit_latest(context, results)
            }
            _ if is_passive => {}
            None => {
                self.table.emit_latest(context, results);
                return if results.is_empty() { Err(Miss::NoResult) } else { Ok(()) };
            }
            Some(Slide::Count(count)) => self.count_towards_slide(context, count, results),
            Some(_) => {}
        }
        Ok(())
    }

    /// What [`Self::make_room`] and [`Self::add`] come to in a plain batch.
    #[inline]
    pub(super) fn add_to_batch(
        &mut self,
        context: &WindowContext<'_>,
        event: &Event,
        results: &mut Results,
    ) {
        self.note_arrival(event);
        self.sides[0].size += 1;
        let fields = context.stream.inputs[0].rename(&event.fields);
        let mut row =
            Row { id: (self.arrivals, 0), time: event.time, fields: Cow::Borrowed(&fields) };
        self.table.update(context, &mut row, Move::In { is_passive: false });
        if let Some(Slide::Count(count)) = context.stream.slide {
            self.count_towards_slide(context, count, results);
        }
    }

    #[inline]
    fn note_arrival(&mut self, event: &Event) {
        self.arrivals += 1;
        if self.chain != event.trace.chain {
            self.chain.clone_from(&event.trace.chain);
        }
    }

    pub(super) fn has_rows(&self, stream: &Stream) -> bool {
        self.sides[..stream.inputs.len()].iter().all(|side| side.size > 0)
    }

    /// Lets out the events that stay only until a slide.
    pub(super) fn end_batch(&mut self, context: &WindowContext<'_>) {
        let inputs = &context.stream.inputs;
        if inputs.iter().all(|input| input.extent == Extent::UntilSlide) {
            return self.clear(context.pages);
        }
        for (side, input) in inputs.iter().enumerate() {
            while input.extent == Extent::UntilSlide
                && let Some((oldest, _)) = self.sides[side].oldest(context.pages)
            {
                self.leave(context, side, oldest);
            }
        }
    }

    #[inline]
    fn count_towards_slide(
        &mut self,
        context: &WindowContext<'_>,
        slide: u64,
        results: &mut Results,
    ) {
        self.since_slide += 1;
        if self.since_slide < slide {
            return;
        }
        self.since_slide = 0;
        if self.has_rows(context.stream) {
            self.table.emit_all(context, results);
        }
        if let [StreamInput { extent: Extent::Length(length), distinct_by, .. }] =
            &context.stream.inputs[..]
            && *length <= slide
            && distinct_by.is_empty()
        {
            self.sides[0].size = 0;
            self.sides[0].format1_bulk = 0;
            self.sides[0].entries.clear(context.pages);
            self.table.clear(context);
        }
    }

    /// Keeps the events that a range of [time − range, time) holds.
    #[inline]
    pub(super) fn expire(&mut self, context: &WindowContext<'_>, time: Time) {
        let inputs = &context.stream.inputs;
        for (side, input) in inputs.iter().enumerate() {
            while let Extent::Range(range) = input.extent
                && let Some((oldest, entered)) = self.sides[side].oldest(context.pages)
                && entered + range < time
            {
                let may_leave_at_once = || {
                    inputs.iter().all(|input| matches!(input.extent, Extent::Range(_)))
                        && !context.stream.fires_for_departures()
                };
                if self.end(context).is_some_and(|end| end < time) && may_leave_at_once() {
                    return self.clear(context.pages);
                }
                self.leave(context, side, oldest);
            }
        }
    }

    #[cold]
    fn clear(&mut self, pages: Pages<'_>) {
        self.upkeep(Upkeep::Delete, pages);
        self.sides = Default::default();
        self.table = ResultTable::default();
    }

    /// Lets out what an event displaces from one side, or says why the event stays out.
    #[inline]
    pub(super) fn make_room_in(
        &mut self,
        context: &WindowContext<'_>,
        side: usize,
        event: &Event,
    ) -> Result<(), Miss> {
        let input = &context.stream.inputs[side];
        if !input.distinct_by.is_empty() && !context.stream.hides_duplicates(input) {
            match self.sides[side].latest_with(&event.fields.key(&input.distinct_by), context.pages)
            {
                Some(duplicate) if input.keeps_last => self.leave(context, side, duplicate),
                Some(_) => return Err(Miss::Repeated),
                None => {}
            }
        }
        if input.extent == Extent::Length(self.sides[side].entries.len() as u64)
            && let Some((oldest, _)) = self.sides[side].oldest(context.pages)
        {
            self.leave(context, side, oldest);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn enter(
        &mut self,
        context: &WindowContext<'_>,
        side: usize,
        event: &Event,
        is_passive: bool,
    ) {
        let input = &context.stream.inputs[side];
        self.awaits_empty_slide = context.stream.fires.when_empty;
        if let Some(Slide::Gap(_)) = context.stream.slide {
            self.latest_entry = Some(context.now);
        }
        let fields = input.rename(&event.fields);
        let is_hidden = !input.distinct_by.is_empty() && self.note_identity(context, side, event);
        if !is_hidden {
            let member = Member { number: self.arrivals, time: event.time, fields: &fields };
            self.move_rows(context, side, member, Move::In { is_passive });
        }
        if context.stream.keeps_events(context.eviction_order, input) {
            let entry = Entry {
                entered: context.now,
                time: event.time,
                fields: fields.into_owned(),
                identity: event.fields.key(&input.distinct_by),
                is_hidden,
            };
            if context.is_format1 {
                self.sides[side].format1_bulk += entry.format1_bulk();
            }
            self.sides[side].entries.insert(self.arrivals, entry, context.pages);
        } else if !context.stream.keeps_rows() {
            self.sides[side].size = 0;
        }
    }

    /// Notes the latest event's values of `ev:distinctBy`, and tells whether another event stands for it.
    fn note_identity(&mut self, context: &WindowContext<'_>, side: usize, event: &Event) -> bool {
        let input = &context.stream.inputs[side];
        let identity = event.fields.key(&input.distinct_by);
        match self.sides[side].add_identity(identity, self.arrivals, context.pages) {
            Some(duplicate) if input.keeps_last => {
                self.set_hidden(context, side, duplicate, true);
                false
            }
            duplicate => duplicate.is_some(),
        }
    }

    fn leave(&mut self, context: &WindowContext<'_>, side: usize, number: u64) {
        let Some(entry) = &self.sides[side].entries.remove(&number, context.pages) else { return };
        if context.is_format1 {
            self.sides[side].format1_bulk -= entry.format1_bulk();
        }
        let has_identity = !entry.identity.is_empty();
        let next =
            has_identity.then(|| self.sides[side].remove_identity(&entry.identity, context.pages));
        if !entry.is_hidden {
            self.move_rows(
                context,
                side,
                Member { number, time: entry.time, fields: &entry.fields },
                Move::Out { is_passive: context.stream.inputs[side].is_passive },
            );
            if let Some(next) = next.flatten() {
                self.set_hidden(context, side, next, false);
            }
        }
    }

    fn set_hidden(
        &mut self,
        context: &WindowContext<'_>,
        side: usize,
        number: u64,
        is_hidden: bool,
    ) {
        let Some(entry) = self.sides[side].entries.get_mut(&number, context.pages) else { return };
        entry.is_hidden = is_hidden;
        let member = Member { number, time: entry.time, fields: &entry.fields.clone() };
        let direction = if is_hidden {
            Move::Out { is_passive: false }
        } else {
            Move::In { is_passive: false }
        };
        self.move_rows(context, side, member, direction);
    }

    /// A row is made anew when it leaves, so that a join need not store its pairs.
    #[inline(always)]
    fn move_rows(
        &mut self,
        context: &WindowContext<'_>,
        side: usize,
        member: Member<'_>,
        direction: Move,
    ) {
        let size = &mut self.sides[side].size;
        *size = if direction.is_in() { *size + 1 } else { *size - 1 };
        if !context.stream.keeps_rows() && !direction.fires(context.stream) {
            return;
        }
        if context.stream.inputs.len() > 1 {
            return self.move_pairs(context, side, member, direction);
        }
        let mut row =
            Row { id: (member.number, 0), time: member.time, fields: Cow::Borrowed(member.fields) };
        self.table.update(context, &mut row, direction);
    }

    fn move_pairs(
        &mut self,
        context: &WindowContext<'_>,
        side: usize,
        own: Member<'_>,
        direction: Move,
    ) {
        self.sides[1 - side].entries.for_each(context.pages, |number, entry| {
            if entry.is_hidden {
                return;
            }
            let other = Member { number: *number, time: entry.time, fields: &entry.fields };
            let (left, right) = if side == 0 { (own, other) } else { (other, own) };
            let time = if left.number > right.number { left.time } else { right.time };
            let mut row =
                Row { id: (left.number, right.number), time, fields: Cow::Borrowed(left.fields) };
            row.fields.to_mut().merge(right.fields);
            self.table.update(context, &mut row, direction);
        });
    }
}

impl Stored for Window {
    fn upkeep(&mut self, upkeep: Upkeep, pages: Pages<'_>) -> bool {
        let [left, right] = &mut self.sides;
        left.upkeep(upkeep, pages) & right.upkeep(upkeep, pages) & self.table.upkeep(upkeep, pages)
    }
}
