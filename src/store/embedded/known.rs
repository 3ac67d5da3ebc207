//! What we know of an upstream store's quads. It has tables of its own, laid out as those of the embedded store.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use redb::TableDefinition;
use triplewire_sparql::standing::Standing;
use triplewire_sparql::term::{Quad, Value};

use super::tables::{IndexRange, TableSet, Tables};
use super::{Editor, Store};
use crate::disk::buffered::{ReadTransaction, ReadableTable, WriteTransaction};
use crate::disk::{self, Result};
use crate::store::edit::{Edit, Item, Touched};
use crate::store::live::lock;
use crate::store::quads::{DEFAULT_GRAPH, Ids, Quads};
use crate::store::{Batch, Change, Target};

/// The terms that a literal of a query stands for in the upstream store, unless that is just itself.
pub type StoredForms = HashMap<Value, Vec<Value>>;

pub(super) const FORMS: TableDefinition<'_, &str, &[u8]> = TableDefinition::new("known/forms");

/// The known quads at one moment.
pub struct Known(Tables<ReadTransaction>);

impl Store {
    pub fn known(&self) -> Result<Known> {
        Ok(Known(Tables::open(self.database.begin_read(), TableSet::Known)?))
    }

    /// Notes what some literals stand for. A summary that has read one of them otherwise is built anew.
    pub fn learn_forms(&self, forms: impl IntoIterator<Item = (Value, Vec<Value>)>) -> Result<()> {
        let known = lock(&self.forms).clone();
        let is_new = |(literal, forms): &(Value, Vec<Value>)| {
            known.get(literal).map_or(std::slice::from_ref(literal), Vec::as_slice) != forms
        };
        let new = StoredForms::from_iter(forms.into_iter().filter(is_new));
        drop(known);
        if new.is_empty() {
            return Ok(());
        }
        let transaction = self.database.begin_write()?;
        let mut summaries = Tables::open(&transaction, TableSet::Known)?.summaries;
        for query in self.live.all() {
            if query
                .standing
                .patterns
                .iter()
                .any(|[.., object]| object.as_ref().is_some_and(|it| new.contains_key(it)))
            {
                query
                    .standing
                    .summaries
                    .iter()
                    .try_for_each(|id| summaries.remove(id).map(drop))?;
                self.needs_upkeep.store(true, Ordering::Relaxed);
            }
        }
        drop(summaries);
        for (literal, forms) in &new {
            transaction.open_table(FORMS)?.insert(&*literal.encode(), &*disk::encode(forms)?)?;
        }
        Arc::make_mut(&mut lock(&self.forms)).extend(new);
        transaction.commit()
    }
}

pub(super) fn read_forms(transaction: &WriteTransaction<'_>) -> Result<StoredForms> {
    let mut all = StoredForms::new();
    for entry in transaction.open_table(FORMS)?.iter()? {
        let (literal, forms) = entry?;
        let forms = disk::decode(forms.value())?;
        all.extend(Value::decode(literal.value()).map(|literal| (literal, forms)));
    }
    Ok(all)
}

impl Known {
    /// The numbers of a quad, if it is known.
    pub fn find(&self, quad: &Quad) -> Result<Option<Ids>> {
        let Some(ids) = self.0.ids(quad)? else { return Ok(None) };
        Ok(self.0.contains(ids)?.then_some(ids))
    }

    pub fn has_graph(&self, name: &Value) -> Result<bool> {
        self.0.has_graph(name)
    }

    /// The quads whose numbers pass a test.
    pub fn quads_where(
        &self,
        is_wanted: impl Fn(&Ids) -> bool,
    ) -> impl Iterator<Item = Result<Quad>> {
        let all = self.0.range(IndexRange { index: 0, first: [0; 32], last: [u8::MAX; 32] });
        all.filter(move |ids| ids.as_ref().map_or(true, &is_wanted)).map(|ids| self.0.quad(ids?))
    }

    /// An open graph stands for the named graphs, and one that is given without a name for the default graph.
    pub fn matching(&self, pattern: &[Option<Option<Value>>; 4]) -> Result<Vec<Quad>> {
        self.first_matching(pattern, usize::MAX)
    }

    pub fn first_matching(
        &self,
        pattern: &[Option<Option<Value>>; 4],
        count: usize,
    ) -> Result<Vec<Quad>> {
        let mut ids = [None; 4];
        for (id, term) in ids.iter_mut().zip(pattern) {
            let Some(term) = term else { continue };
            *id = term.as_ref().map_or(Ok(Some(DEFAULT_GRAPH)), |term| self.0.id(term))?;
            if id.is_none() {
                return Ok(Vec::new());
            }
        }
        self.0.scan(ids).take(count).map(|ids| self.0.quad(ids?)).collect()
    }
}

impl<'t> Batch<'_, Editor<'t>> {
    /// Runs requests on the known quads. Their commits follow the store's last, and do not count.
    pub fn on_known<T>(&mut self, work: impl FnOnce(&mut Batch<'_, Editor<'t>>) -> T) -> Result<T> {
        Ok(work(&mut Batch::new(self.editor.known()?, self.commit)))
    }

    /// The known quads of a graph that have a blank node.
    pub fn known_blank_nodes(&mut self, graph: &Option<Value>) -> Result<Vec<Quad>> {
        let tables = &self.editor.known()?.tables;
        let mut quads = Vec::new();
        for graph in tables.graphs_of(&Target::Graph(graph.clone()))? {
            for ids in tables.scan([Some(graph), None, None, None]) {
                quads.extend(Some(tables.quad(ids?)?).filter(Quad::has_blank_node));
            }
        }
        Ok(quads)
    }

    /// Changes the known quads, as of a commit. A graph is known for as long as it has some.
    pub fn remember(&mut self, commit: u64, change: &Change) -> Result<()> {
        if change.is_empty() {
            return Ok(());
        }
        let known = self.editor.known()?;
        let mut touched = Touched::default();
        let mut graphs = BTreeSet::new();
        for (quad, present) in change.quads() {
            let Some(ids @ [graph, ..]) = known.ids(quad, present)? else { continue };
            touched.set(known, Item::Quad(ids), present)?;
            graphs.extend((graph != DEFAULT_GRAPH).then_some(graph));
        }
        for graph in graphs {
            let has_quads = known.tables.scan([Some(graph), None, None, None]).next().is_some();
            touched.set(known, Item::Graph(graph), has_quads)?;
        }
        known.follow(commit, change, &touched)
    }

    /// Ends the subscriptions to the known quads whose queries fail a test.
    pub fn end_subscriptions(&mut self, may_go_on: impl Fn(&Standing) -> bool) -> Result<()> {
        self.editor.known().map(|known| known.end_subscriptions(may_go_on))
    }
}
