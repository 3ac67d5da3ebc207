//! The store as it was before a request, read through tables that already hold the request.
//!
//! The overlay hides what the request added, and merges in what it removed. Each scan gives the
//! same quads in the same order as it would have before. The dictionary needs no overlay, because
//! unused terms leave it only at the end of the transaction.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::iter;

use oxrdf::Term;
use triplewire_sparql::term::Value;

use super::tables::{Access, INDEXES, IndexKey, IndexRange, Tables, ids_of, index_key, indexes_of};
use crate::disk::Result;
use crate::store::edit::{Item, Touched};
use crate::store::quads::{Id, Ids, Pattern, Quads, Scan};

/// From how many added quads in a row a seek in the index is cheaper than reading on.
const LONG_RUN: usize = 16;

pub struct Overlay<'a, A: Access> {
    tables: &'a Tables<A>,
    touched: &'a Touched,
    indexes: [IndexOverlay; INDEXES.len()],
    /// The graphs that the request dropped, in the order of their numbers.
    dropped_graphs: OnceCell<Vec<Id>>,
}

/// What the overlay knows of one index. It is filled in only when the index is read.
#[derive(Default)]
struct IndexOverlay {
    /// The keys of the removed quads, sorted.
    removed: OnceCell<Vec<IndexKey>>,
    /// The first and last keys of disjoint ranges that hold nothing but added quads. Without them,
    /// the query of each removed quad could read past all added quads again.
    added_runs: RefCell<BTreeMap<IndexKey, IndexKey>>,
}

impl IndexOverlay {
    /// The last key of the known run that `key` is in.
    fn end_of_run(&self, key: IndexKey) -> Option<IndexKey> {
        let runs = self.added_runs.borrow();
        runs.range(..=key).next_back().map(|(_, last)| *last).filter(|last| *last >= key)
    }

    /// Records a run, and joins it with those that it overlaps.
    fn record_run(&self, mut first: IndexKey, mut last: IndexKey) {
        let mut runs = self.added_runs.borrow_mut();
        while let Some((&start, &end)) = runs.range(..=last).next_back()
            && end >= first
        {
            runs.remove(&start);
            first = first.min(start);
            last = last.max(end);
        }
        runs.insert(first, last);
    }
}

impl<'a, A: Access> Overlay<'a, A> {
    pub fn new(tables: &'a Tables<A>, touched: &'a Touched) -> Self {
        Self { tables, touched, indexes: Default::default(), dropped_graphs: OnceCell::new() }
    }

    /// Whether an item that the tables hold is there only because of the request.
    fn is_added(&self, item: Item) -> bool {
        self.touched.was_present(item) == Some(false)
    }

    /// The quads of a range that the request removed.
    fn removed(&self, range: IndexRange) -> impl Iterator<Item = Ids> {
        let keys = self.indexes[range.index].removed.get_or_init(|| {
            let keys = self.touched.removed().filter_map(|item| match item {
                Item::Quad(ids) if range.index < indexes_of(ids) => {
                    Some(index_key(ids, range.index))
                }
                _ => None,
            });
            sorted(keys)
        });
        let start = keys.partition_point(|key| *key < range.first);
        let end = keys.partition_point(|key| *key <= range.last);
        keys[start..end].iter().map(move |key| ids_of(key, range.index))
    }

    /// The quads of a range that the tables hold, and that the request did not add.
    fn kept(&self, range: IndexRange) -> impl Iterator<Item = Result<Ids>> {
        let index = &self.indexes[range.index];
        let mut quads = self.tables.range(range);
        iter::from_fn(move || {
            let mut run: Option<(IndexKey, IndexKey)> = None;
            let mut skipped = 0;
            let next = loop {
                let key = match quads.next() {
                    Some(Ok(ids)) if self.is_added(Item::Quad(ids)) => index_key(ids, range.index),
                    next => break next,
                };
                run = Some((run.map_or(key, |(first, _)| first), key));
                skipped += 1;
                if skipped % LONG_RUN == 0
                    && let Some(end) = index.end_of_run(key)
                {
                    quads = self.tables.range(IndexRange { first: end.min(range.last), ..range });
                }
            };
            if let Some((first, last)) = run
                && skipped >= LONG_RUN
            {
                index.record_run(first, last);
            }
            next
        })
    }
}

impl<A: Access> Quads for Overlay<'_, A> {
    fn has_aliases(&self) -> bool {
        self.tables.has_aliases()
    }

    fn id(&self, value: &Value) -> Result<Option<Id>> {
        self.tables.id(value)
    }

    fn value(&self, id: Id) -> Result<Value> {
        self.tables.value(id)
    }

    fn term(&self, id: Id) -> Result<Term> {
        self.tables.term(id)
    }

    fn scan(&self, pattern: Pattern) -> Scan<'_> {
        let range = IndexRange::of(pattern);
        Box::new(merge(self.kept(range), self.removed(range), move |ids| {
            index_key(ids, range.index)
        }))
    }

    fn contains(&self, ids: Ids) -> Result<bool> {
        self.touched.was_present(Item::Quad(ids)).map_or_else(|| self.tables.contains(ids), Ok)
    }

    fn contains_graph(&self, graph: Id) -> Result<bool> {
        let before = self.touched.was_present(Item::Graph(graph));
        before.map_or_else(|| self.tables.contains_graph(graph), Ok)
    }

    fn named_graphs(&self) -> Result<Scan<'_, Id>> {
        let dropped = self.dropped_graphs.get_or_init(|| {
            sorted(self.touched.removed().filter_map(|item| match item {
                Item::Graph(graph) => Some(graph),
                Item::Quad(_) => None,
            }))
        });
        let stored = self.tables.named_graphs()?;
        let kept =
            stored.filter(|graph| !matches!(graph, Ok(id) if self.is_added(Item::Graph(*id))));
        Ok(Box::new(merge(kept, dropped.iter().copied(), |graph| graph)))
    }
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items
}

/// Merges two sequences that are sorted by `key`, and have no item in common.
fn merge<T: Copy, K: Ord>(
    kept: impl Iterator<Item = Result<T>>,
    removed: impl Iterator<Item = T>,
    key: impl Fn(T) -> K,
) -> impl Iterator<Item = Result<T>> {
    let mut kept = kept.peekable();
    let mut removed = removed.peekable();
    iter::from_fn(move || {
        let Some(&next_removed) = removed.peek() else { return kept.next() };
        match kept.peek() {
            Some(Ok(next_kept)) if key(*next_kept) < key(next_removed) => kept.next(),
            Some(Err(_)) => kept.next(),
            _ => removed.next().map(Ok),
        }
    })
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use fastrand::Rng;

    use super::*;
    use crate::store::Store;
    use crate::store::embedded::Editor;
    use crate::store::embedded::tables::TableSet;

    /// Each position of a quad has one of this many numbers.
    const TERMS: Id = 5;

    fn random_ids(random: &mut Rng) -> Ids {
        from_fn(|at| random.u64(..TERMS) + u64::from(at > 0))
    }

    /// Makes random quads and graphs present, `percent` times in 100, and otherwise absent.
    fn change(editor: &mut Editor<'_>, random: &mut Rng, count: usize, percent: u8) -> Touched {
        let mut touched = Touched::default();
        for _ in 0..count {
            let item = match random.u8(..20) {
                0 => Item::Graph(random.u64(1..TERMS)),
                _ => Item::Quad(random_ids(random)),
            };
            let present = random.u8(..100) < percent;
            touched.set(editor, item, present).unwrap();
        }
        touched
    }

    fn all<T>(scan: Scan<'_, T>) -> Vec<T> {
        scan.map(Result::unwrap).collect()
    }

    #[test]
    fn the_overlay_reads_as_a_snapshot_from_before_the_request() {
        let mut runs = 0;
        // Few quads under many added ones make long runs. The others mix what is added and removed.
        for (seed, (held, percent)) in
            (0..).zip([(0, 100), (15, 95), (40, 90), (300, 50), (900, 5)])
        {
            let mut random = Rng::with_seed(seed);
            let store = Store::in_memory().unwrap();
            let database = &store.database;
            let transaction = database.begin_write().unwrap();
            change(
                &mut Editor::open(&store, &transaction, TableSet::Own).unwrap(),
                &mut random,
                held,
                100,
            );
            transaction.commit().unwrap();
            let snapshot = Tables::open(database.begin_read(), TableSet::Own).unwrap();

            let transaction = database.begin_write().unwrap();
            let mut editor = Editor::open(&store, &transaction, TableSet::Own).unwrap();
            let touched = change(&mut editor, &mut random, 700, percent);
            let overlay = Overlay::new(&editor.tables, &touched);
            assert_eq!(all(overlay.named_graphs().unwrap()), all(snapshot.named_graphs().unwrap()));
            for _ in 0..300 {
                let ids = random_ids(&mut random);
                let pattern = ids.map(|id| random.bool().then_some(id));
                assert_eq!(
                    all(overlay.scan(pattern)),
                    all(snapshot.scan(pattern)),
                    "{seed}: {pattern:?}"
                );
                assert_eq!(overlay.contains(ids).unwrap(), snapshot.contains(ids).unwrap());
                assert_eq!(
                    overlay.contains_graph(ids[0]).unwrap(),
                    snapshot.contains_graph(ids[0]).unwrap()
                );
            }
            runs +=
                overlay.indexes.iter().map(|index| index.added_runs.borrow().len()).sum::<usize>();
        }
        assert!(runs > 20, "only {runs} runs were skipped");
    }
}
