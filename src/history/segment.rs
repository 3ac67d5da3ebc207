//! One row of a search index, for many consecutive firings or deliveries.
//!
//! A row for each value would cost several times as much as a firing. A segment is written once, and a search reads it in
//! place. Its bytes are four lists: a head with the count and the span of the times, the numbers of its items, their times,
//! and the entries. An entry is a token with the position of an item, and the entries are sorted.

use triplewire_engine::event::Event;
use triplewire_engine::search::{Search, TimeSpan, Token, visit_tokens};
use triplewire_sparql::term::Time;

use crate::config::{SEGMENT_ITEMS, SEGMENT_TOKENS};
use crate::disk::{DiskError, Result};

const HEAD_WORDS: usize = 3;
type Entry = [u8; 6];

/// The items that are in no segment yet. A search reads those one by one.
#[derive(Default)]
pub struct SegmentBuilder {
    items: Vec<(u64, Time)>,
    /// Each has a token above the 16 bits of a position.
    entries: Vec<u64>,
}

impl SegmentBuilder {
    /// Files an item under the values of an event, and under further tokens. Numbers must rise.
    pub fn push(&mut self, number: u64, event: &Event, tokens: impl IntoIterator<Item = Token>) {
        let position = self.items.len() as u64;
        self.items.push((number, event.time));
        let mut add = |token| self.entries.push(u64::from(token) << 16 | position);
        tokens.into_iter().for_each(&mut add);
        event.all_fields().for_each(|fields| visit_tokens(fields, &mut add));
    }

    pub fn is_full(&self) -> bool {
        self.items.len() >= SEGMENT_ITEMS || self.entries.len() >= SEGMENT_TOKENS
    }

    /// Gives the bytes of a segment, and begins the next.
    pub fn finish(&mut self) -> Vec<u8> {
        self.entries.sort_unstable();
        self.entries.dedup();
        let times = || self.items.iter().map(|(_, time)| time.0);
        let head =
            [self.items.len() as i64, times().min().unwrap_or(0), times().max().unwrap_or(0)];
        let numbers = self.items.iter().map(|(number, _)| number.cast_signed());
        let words = head.into_iter().chain(numbers).chain(times());
        let mut bytes = Vec::from_iter(words.flat_map(i64::to_be_bytes));
        for entry in self.entries.drain(..) {
            bytes.extend_from_slice(&entry.to_be_bytes()[2..]);
        }
        self.items.clear();
        bytes
    }
}

pub struct Segment<'b> {
    span: TimeSpan,
    numbers: &'b [[u8; 8]],
    times: &'b [[u8; 8]],
    entries: &'b [Entry],
}

impl<'b> Segment<'b> {
    pub fn new(bytes: &'b [u8]) -> Result<Self> {
        let read = || {
            let (&[count, first, last], words) = bytes.as_chunks().0.split_first_chunk()?;
            let count = u64::from_be_bytes(count) as usize;
            let (numbers, words) = words.split_at_checked(count)?;
            let times = words.get(..count)?;
            let entries = bytes[8 * (HEAD_WORDS + 2 * count)..].as_chunks().0;
            Some(Self { span: TimeSpan(time(first), time(last)), numbers, times, entries })
        };
        read().ok_or_else(|| DiskError::Damaged("a segment of a search index is cut short".into()))
    }

    pub fn first_number(&self) -> u64 {
        self.numbers.first().map_or(0, |number| u64::from_be_bytes(*number))
    }

    /// The numbers, lowest first, of the items that have all these tokens and a time within the search.
    pub fn find(&self, tokens: &[Token], search: &Search) -> Vec<u64> {
        if !search.overlaps(self.span) {
            return Vec::new();
        }
        let lists = Vec::from_iter(tokens.iter().map(|token| self.entries_of(*token)));
        let mut positions = match lists.iter().min_by_key(|list| list.len()) {
            Some(shortest) => Vec::from_iter(shortest.iter().map(position)),
            None => Vec::from_iter(0..self.numbers.len()),
        };
        positions.retain(|own| {
            self.times.get(*own).is_some_and(|own| search.overlaps(TimeSpan::at(time(*own))))
                && lists.iter().all(|list| list.binary_search_by_key(own, position).is_ok())
        });
        positions.into_iter().map(|own| u64::from_be_bytes(self.numbers[own])).collect()
    }

    fn entries_of(&self, token: Token) -> &'b [Entry] {
        let token = token.to_be_bytes();
        let rest = &self.entries[self.entries.partition_point(|entry| entry[..4] < token[..])..];
        &rest[..rest.partition_point(|entry| entry[..4] == token)]
    }
}

fn time(word: [u8; 8]) -> Time {
    Time(i64::from_be_bytes(word))
}

fn position(&[.., high, low]: &Entry) -> usize {
    u16::from_be_bytes([high, low]).into()
}
