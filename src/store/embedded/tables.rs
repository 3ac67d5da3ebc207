//! The layout on disk: a dictionary of terms, the named graphs, and six indexes of quads.

use std::iter;
use std::sync::{Arc, LazyLock};

use oxrdf::Term;
use redb::TableDefinition;
use sha2::{Digest, Sha256};
use triplewire_sparql::term::Value;

use super::StoredForms;
use super::known::FORMS;
use super::view_graphs::VIEW_GRAPHS;
use crate::disk::buffered::{
    self, Key, ReadOnlyTable, ReadTransaction, ReadableTable, Table, WriteTransaction,
};
use crate::disk::{Derived, DiskError, Layout, Result};
use crate::store::quads::{DEFAULT_GRAPH, Id, Ids, Pattern, Quads, Scan};

/// The name of each index, and the order of a quad's positions in its keys. Every quad is in the
/// first three, and a quad of a named graph also in the rest. So whichever positions a pattern
/// fixes, they are a prefix of one index.
pub const INDEXES: [(&str, [usize; 4]); 6] = [
    ("gspo", [0, 1, 2, 3]),
    ("gpos", [0, 2, 3, 1]),
    ("gosp", [0, 3, 1, 2]),
    ("spog", [1, 2, 3, 0]),
    ("posg", [2, 3, 1, 0]),
    ("ospg", [3, 1, 2, 0]),
];

/// The tables of the embedded store, or those of the [known](super::known) quads.
#[derive(Clone, Copy)]
pub enum TableSet {
    Own,
    Known,
}

/// The names of the tables of one set of quads.
struct Names {
    ids: String,
    terms: String,
    graphs: String,
    commit: String,
    summaries: String,
    amounts: String,
    indexes: [String; 6],
}

static NAMES: LazyLock<[Names; 2]> = LazyLock::new(|| {
    ["", "known/"].map(|prefix| {
        let [ids, terms, graphs, commit, summaries, amounts] =
            ["ids", "terms", "graphs", "commit", "summaries", "amounts"]
                .map(|name| [prefix, name].concat());
        Names {
            ids,
            terms,
            graphs,
            commit,
            summaries,
            amounts,
            indexes: INDEXES.map(|(name, _)| [prefix, name].concat()),
        }
    })
});

/// The four numbers of a quad in the order of an index, each big-endian.
pub type IndexKey = [u8; 32];
type Index = TableDefinition<'static, &'static IndexKey, ()>;

/// The tables as a backup copies them.
pub fn layouts() -> Vec<Box<dyn Layout>> {
    let mut all: Vec<Box<dyn Layout>> = vec![Box::new(FORMS), Box::new(VIEW_GRAPHS)];
    for names in &*NAMES {
        all.push(Box::new(TableDefinition::<&[u8], Id>::new(&names.ids)));
        all.push(Box::new(TableDefinition::<Id, (u64, &str)>::new(&names.terms)));
        all.push(Box::new(TableDefinition::<Id, ()>::new(&names.graphs)));
        all.push(Box::new(TableDefinition::<(), u64>::new(&names.commit)));
        all.extend(names.indexes.iter().map(|name| Box::new(Index::new(name)) as _));
        all.extend([&names.summaries, &names.amounts].map(|name| Box::new(Derived(name)) as _));
    }
    all
}

/// A transaction that reads or one that writes.
pub trait Access {
    type Table<K: Key, V: buffered::Value>: ReadableTable<K, V>;

    fn table<K: Key, V: buffered::Value>(
        &self,
        table: TableDefinition<'_, K, V>,
    ) -> Result<Self::Table<K, V>>;
}

impl Access for ReadTransaction {
    type Table<K: Key, V: buffered::Value> = ReadOnlyTable<K, V>;

    fn table<K: Key, V: buffered::Value>(
        &self,
        table: TableDefinition<'_, K, V>,
    ) -> Result<Self::Table<K, V>> {
        self.open_table(table)
    }
}

impl<'t> Access for &'t WriteTransaction<'_> {
    type Table<K: Key, V: buffered::Value> = Table<'t, K, V>;

    fn table<K: Key, V: buffered::Value>(
        &self,
        table: TableDefinition<'_, K, V>,
    ) -> Result<Self::Table<K, V>> {
        self.open_table(table)
    }
}

pub struct Tables<A: Access> {
    /// From [`lookup_key`] to the term's number.
    pub ids: A::Table<&'static [u8], Id>,
    /// From a number to how often the term is used, and its encoded form.
    pub terms: A::Table<Id, (u64, &'static str)>,
    pub graphs: A::Table<Id, ()>,
    pub indexes: Vec<A::Table<&'static IndexKey, ()>>,
    /// The number of the last commit.
    pub commit: A::Table<(), u64>,
    /// From the id of a [summary](super::summaries) to whether it is ready.
    pub summaries: A::Table<u128, bool>,
    /// From that id and a key of the summary to an amount.
    pub amounts: A::Table<&'static [u8], &'static str>,
    /// It is empty for the embedded store, which keeps a literal as a rule spells it.
    pub forms: Arc<StoredForms>,
}

impl<A: Access> Tables<A> {
    pub fn open(transaction: A, set: TableSet) -> Result<Self> {
        let names = &NAMES[set as usize];
        let indexes = names.indexes.iter().map(|name| transaction.table(Index::new(name)));
        Ok(Self {
            ids: transaction.table(TableDefinition::new(&names.ids))?,
            terms: transaction.table(TableDefinition::new(&names.terms))?,
            graphs: transaction.table(TableDefinition::new(&names.graphs))?,
            indexes: indexes.collect::<Result<_>>()?,
            commit: transaction.table(TableDefinition::new(&names.commit))?,
            summaries: transaction.table(TableDefinition::new(&names.summaries))?,
            amounts: transaction.table(TableDefinition::new(&names.amounts))?,
            forms: Arc::default(),
        })
    }

    pub fn exact_id(&self, value: &Value) -> Result<Option<Id>> {
        Ok(self.ids.get(&*lookup_key(&value.encode()))?.map(|id| id.value()))
    }

    pub fn has_graph(&self, name: &Value) -> Result<bool> {
        self.id(name)?.map_or(Ok(false), |id| self.contains_graph(id))
    }

    pub fn commit(&self) -> Result<u64> {
        Ok(self.commit.get(())?.map_or(0, |commit| commit.value()))
    }

    /// The quads of a range, in the order of their keys.
    pub fn range(&self, IndexRange { index, first, last }: IndexRange) -> Scan<'_> {
        match self.indexes[index].range(&first..=&last) {
            Ok(entries) => Box::new(entries.map(move |entry| Ok(ids_of(entry?.0.value(), index)))),
            Err(error) => Box::new(iter::once(Err(error))),
        }
    }
}

impl<A: Access> Quads for Tables<A> {
    fn has_aliases(&self) -> bool {
        true
    }

    fn id(&self, value: &Value) -> Result<Option<Id>> {
        let forms = self.forms.get(value).into_iter().flatten().chain([value]);
        forms.filter_map(|form| self.exact_id(form).transpose()).next().transpose()
    }

    fn keeps_as(&self, constant: &Value, stored: &Value) -> bool {
        constant == stored || self.forms.get(constant).is_some_and(|forms| forms.contains(stored))
    }

    fn value(&self, id: Id) -> Result<Value> {
        self.term(id).map(Value::new)
    }

    fn term(&self, id: Id) -> Result<Term> {
        let term = self.terms.get(id)?.and_then(|entry| Value::decode_term(entry.value().1));
        term.ok_or_else(|| DiskError::Damaged(format!("the store has no term {id}")))
    }

    fn contains(&self, ids: Ids) -> Result<bool> {
        Ok(self.indexes[0].get(&index_key(ids, 0))?.is_some())
    }

    fn contains_graph(&self, graph: Id) -> Result<bool> {
        Ok(graph == DEFAULT_GRAPH || self.graphs.get(graph)?.is_some())
    }

    fn named_graphs(&self) -> Result<Scan<'_, Id>> {
        Ok(Box::new(self.graphs.iter()?.map(|entry| Ok(entry?.0.value()))))
    }

    fn scan(&self, pattern: Pattern) -> Scan<'_> {
        self.range(IndexRange::of(pattern))
    }
}

/// The quads between two keys of one index, with both ends.
#[derive(Clone, Copy)]
pub struct IndexRange {
    /// The position of the index in [`INDEXES`].
    pub index: usize,
    pub first: IndexKey,
    pub last: IndexKey,
}

impl IndexRange {
    /// The range that holds exactly the quads that fit a pattern.
    pub fn of(pattern: Pattern) -> Self {
        let fixed = pattern.iter().flatten().count();
        let fits = |order: &[usize; 4]| {
            (order[0] == 0) == pattern[0].is_some()
                && order[..fixed].iter().all(|at| pattern[*at].is_some())
        };
        let index = INDEXES.iter().position(|(_, order)| fits(order)).expect("one index fits");
        let [first, last] =
            [Id::MIN, Id::MAX].map(|open| index_key(pattern.map(|id| id.unwrap_or(open)), index));
        Self { index, first, last }
    }
}

/// How many of the [`INDEXES`] hold a quad. They are the first ones.
pub fn indexes_of(ids: Ids) -> usize {
    if ids[0] == DEFAULT_GRAPH { 3 } else { INDEXES.len() }
}

/// The key of a quad in the index at this position of [`INDEXES`].
pub fn index_key(ids: Ids, index: usize) -> IndexKey {
    let mut key = [0; 32];
    key.copy_from_slice(INDEXES[index].1.map(|at| ids[at].to_be_bytes()).as_flattened());
    key
}

/// The inverse of [`index_key`].
pub fn ids_of(key: &IndexKey, index: usize) -> Ids {
    let mut ids = Ids::default();
    for (at, bytes) in INDEXES[index].1.iter().zip(key.as_chunks().0) {
        ids[*at] = Id::from_be_bytes(*bytes);
    }
    ids
}

/// A long term is looked up by its hash, which keeps the dictionary's tree shallow.
pub fn lookup_key(encoded: &str) -> Vec<u8> {
    match encoded.len() {
        ..=128 => encoded.into(),
        _ => [b"#", &Sha256::digest(encoded)[..]].concat(),
    }
}
