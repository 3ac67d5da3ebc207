//! A window as format 1 has stored it. The names of these fields and variants are that format.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use triplewire_sparql::Ranked;
use triplewire_sparql::term::{Fields, Key, Name, Time, Value};

use super::row::SortKey;
use super::side::{self, Entry};
use super::sum::Sum;
use super::{RowId, Windows, accumulator, distinct_list, extreme, median, result, window};
use crate::state::{Pages, Tree};

#[derive(Deserialize)]
pub struct Window {
    pub due: Option<(Time, u64)>,
    chain: Vec<Name>,
    sides: [Side; 2],
    arrivals: u64,
    since_slide: u64,
    table: Table,
}

#[derive(Deserialize)]
struct Side {
    entries: BTreeMap<u64, Entry>,
    seen: BTreeMap<Key, Vec<u64>>,
    size: usize,
}

#[derive(Deserialize)]
struct Table {
    groups: BTreeMap<Key, Group>,
    stale: Vec<Key>,
    lines: BTreeMap<SortKey, Fields>,
    values: usize,
}

#[derive(Deserialize)]
struct Group {
    id: RowId,
    rows: u64,
    tallies: Vec<Tally>,
    place: Option<SortKey>,
}

#[derive(Deserialize)]
struct Tally {
    spoilers: u64,
    repeats: BTreeMap<Value, u64>,
    state: State,
}

#[derive(Deserialize)]
enum State {
    Count(u64),
    Sum(Box<Sum>),
    Median { lower: Half, upper: Half },
    Extreme { is_greatest: bool, rivals: Rivals },
    List(BTreeMap<RowId, Value>),
    Firsts { values: BTreeMap<RowId, Value>, rows: HashMap<Value, Vec<RowId>>, keeps_repeats: bool },
    First(Option<Value>),
}

#[derive(Deserialize)]
struct Half {
    counts: BTreeMap<i64, u64>,
    size: u64,
}

#[derive(Deserialize)]
enum Rivals {
    One(Option<Ranked>),
    Queue(Vec<(Ranked, RowId)>),
    All(Vec<(Ranked, RowId)>),
}

impl Windows {
    pub fn import(&mut self, key: &Key, old: Window, pages: Pages<'_>) {
        let Window { due, chain, sides, arrivals, since_slide, table } = old;
        let sides = sides.map(|side| side.import(pages));
        let window = window::Window {
            version: 0,
            due,
            chain,
            sides,
            arrivals,
            since_slide,
            table: table.import(pages),
            ..Default::default()
        };
        self.events += window.events();
        self.kept += window.kept();
        self.format1_weight += window.format1_weight();
        self.by_key.insert(key, window, pages);
    }
}

impl window::Window {
    /// What counted towards the capacity of its rule.
    pub(super) fn format1_weight(&self) -> usize {
        let events = self.sides.iter().map(|side| side.kept() + side.format1_bulk).sum();
        self.table.kept().max(events)
    }
}

impl Entry {
    /// An event counted once more for each 2 KiB of its fields.
    pub(super) fn format1_bulk(&self) -> usize {
        self.fields.bytes() >> 11
    }
}

impl Side {
    fn import(self, pages: Pages<'_>) -> side::Side {
        side::Side {
            format1_bulk: self.entries.values().map(Entry::format1_bulk).sum(),
            entries: Tree::from_entries(self.entries, pages),
            identities: self.seen.len(),
            by_identity: pairs(self.seen, pages),
            size: self.size,
        }
    }
}

/// A map of lists as a set of pairs.
fn pairs<K, V>(lists: impl IntoIterator<Item = (K, Vec<V>)>, pages: Pages<'_>) -> Tree<(K, V), ()>
where
    K: crate::state::TreeKey,
    V: crate::state::TreeKey,
{
    let pairs = lists
        .into_iter()
        .flat_map(|(key, list)| list.into_iter().map(move |item| ((key.clone(), item), ())));
    Tree::from_entries(pairs, pages)
}

impl Table {
    fn import(self, pages: Pages<'_>) -> result::ResultTable {
        let groups = self.groups.into_iter().map(|(key, Group { id, rows, tallies, place })| {
            let accumulators = tallies.into_iter().map(|tally| tally.import(pages)).collect();
            (key, result::Group { id, rows, accumulators, sort_key: place })
        });
        result::ResultTable {
            groups: Tree::from_entries(groups, pages),
            stale: Tree::from_entries(self.stale.into_iter().map(|key| (key, ())), pages),
            lines: Tree::from_entries(self.lines, pages),
            values: self.values,
            is_touched: false,
        }
    }
}

impl Tally {
    fn import(self, pages: Pages<'_>) -> accumulator::Accumulator {
        use accumulator::State as New;
        let half = |Half { counts, size }| median::Half {
            counts: Tree::from_entries(counts, pages),
            size,
        };
        let state = match self.state {
            State::Count(count) => New::Count(count),
            State::Sum(sum) => New::Sum(sum),
            State::Median { lower, upper } => {
                New::Median(median::Median { lower: half(lower), upper: half(upper) }.into())
            }
            State::Extreme { is_greatest, rivals } => {
                New::Extreme(extreme::Extreme { is_greatest, candidates: rivals.import(pages) })
            }
            State::List(list) => New::List(Tree::from_entries(list, pages)),
            State::Firsts { values, rows, keeps_repeats } => {
                New::DistinctList(Box::new(distinct_list::DistinctList {
                    values: Tree::from_entries(values, pages),
                    rows: pairs(rows, pages),
                    keeps_later_rows: keeps_repeats,
                }))
            }
            State::First(first) => New::First(first),
        };
        let value_counts = Tree::from_entries(self.repeats, pages);
        accumulator::Accumulator { error_count: self.spoilers, value_counts, state }
    }
}

impl Rivals {
    fn import(self, pages: Pages<'_>) -> extreme::Candidates {
        use extreme::Candidates;
        match self {
            Self::One(extreme) => Candidates::One(extreme),
            Self::Queue(queue) => Candidates::Queue(Tree::from_entries(
                queue.into_iter().map(|(value, id)| (id, value)),
                pages,
            )),
            Self::All(all) => {
                Candidates::All(Tree::from_entries(all.into_iter().map(|key| (key, ())), pages))
            }
        }
    }
}
