//! What we know of an upstream store's quads. It has tables of its own, laid out as those of the embedded store.

use std::collections::HashMap;
use std::sync::Arc;

use redb::{ReadTransaction, ReadableDatabase};
use triplewire_sparql::term::{Quad, Value};

use super::tables::{IndexRange, TableSet, Tables};
use super::{Editor, Store};
use crate::disk::Result;
use crate::store::edit::{Edit, Item};
use crate::store::quads::{self, DEFAULT_GRAPH, Ids, Quads};
use crate::store::{Batch, Change, Target};

/// For each literal of the rules, the terms that it stands for in the upstream store.
pub type StoredForms = HashMap<Value, Vec<Value>>;

/// The known quads at one moment.
pub struct Known(Tables<ReadTransaction>);

impl Store {
    pub fn known(&self) -> Result<Known> {
        Ok(Known(Tables::open(self.database.begin_read()?, TableSet::Known)?))
    }
}

impl Known {
    /// The numbers of a quad, if it is known.
    pub fn find(&self, quad: &Quad) -> Result<Option<Ids>> {
        let mut ids = [DEFAULT_GRAPH; 4];
        for (id, term) in ids.iter_mut().zip(quad.terms()) {
            let Some(term) = term else { continue };
            let Some(found) = self.0.id(term)? else { return Ok(None) };
            *id = found;
        }
        Ok(self.0.contains(ids)?.then_some(ids))
    }

    /// The quads whose numbers pass a test.
    pub fn quads_where(
        &self,
        is_wanted: impl Fn(&Ids) -> bool,
    ) -> impl Iterator<Item = Result<Quad>> {
        let all = self.0.range(IndexRange { index: 0, first: [0; 32], last: [u8::MAX; 32] });
        all.filter(move |ids| ids.as_ref().map_or(true, &is_wanted)).map(|ids| self.quad(ids?))
    }

    /// An open graph stands for the named graphs, and one that is given without a name for the default graph.
    pub fn matching(&self, pattern: &[Option<Option<Value>>; 4]) -> Result<Vec<Quad>> {
        let mut ids = [None; 4];
        for (id, term) in ids.iter_mut().zip(pattern) {
            let Some(term) = term else { continue };
            *id = term.as_ref().map_or(Ok(Some(DEFAULT_GRAPH)), |term| self.0.id(term))?;
            if id.is_none() {
                return Ok(Vec::new());
            }
        }
        self.0.scan(ids).map(|ids| self.quad(ids?)).collect()
    }

    fn quad(&self, ids: Ids) -> Result<Quad> {
        quads::quad(ids, |id| self.0.value(id))
    }
}

impl<'t> Batch<'_, Editor<'t>> {
    /// Runs requests on the known quads. Their commits follow the store's last, and do not count.
    pub fn on_known<T>(
        &mut self,
        forms: Arc<StoredForms>,
        work: impl FnOnce(&mut Batch<'_, Editor<'t>>) -> T,
    ) -> Result<T> {
        let known = self.editor.known()?;
        known.tables.forms = forms;
        Ok(work(&mut Batch::new(known, self.commit)))
    }

    /// Removes the known quads of a graph that have a blank node.
    pub fn forget_blank_nodes(&mut self, graph: &Option<Value>) -> Result<()> {
        let tables = &self.editor.known()?.tables;
        let mut removed = Vec::new();
        for graph in tables.graphs_of(&Target::Graph(graph.clone()))? {
            for ids in tables.scan([Some(graph), None, None, None]) {
                removed.extend(
                    Some(quads::quad(ids?, |id| tables.value(id))?).filter(Quad::has_blank_node),
                );
            }
        }
        self.remember(&Change::of(removed, Vec::new()))
    }

    /// Changes the known quads. A graph is known for as long as it has some.
    pub fn remember(&mut self, change: &Change) -> Result<()> {
        for (quads, present) in [(&change.removed, false), (&change.added, true)] {
            for quad in quads {
                let known = self.editor.known()?;
                let Some(ids @ [graph, ..]) = known.ids(quad, present)? else { continue };
                known.set(Item::Quad(ids), present)?;
                if graph != DEFAULT_GRAPH {
                    let has_quads = present
                        || known.tables.scan([Some(graph), None, None, None]).next().is_some();
                    known.set(Item::Graph(graph), has_quads)?;
                }
            }
        }
        Ok(())
    }
}
