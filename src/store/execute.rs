//! Runs the operations of one request, and notes each item that they touch.

use indexmap::{IndexMap, IndexSet};
use oxrdf::Term;
use oxrdf::vocab::rdf;
use spareval::{DeleteInsertQuad, QueryEvaluator};

use super::edit::{Editor, Item};
use super::request::Modify;
use super::tables::{DEFAULT_GRAPH, Id, Ids};
use super::view::{Unnamed, View};
use super::{Operation, QueryError, Refusal, Target};
use crate::disk::Result;
use crate::event::{Quad, Time};
use crate::sparql::guard::{self, Deadline};
use crate::sparql::{self, Binding, Part};

/// Whether each item was present before and after, in the order in which they were touched.
pub type Touched = IndexMap<Item, (bool, bool)>;

pub struct Execution<'a, 't> {
    pub editor: &'a mut Editor<'t>,
    pub touched: Touched,
    /// How many items it may touch.
    pub room: usize,
    pub evaluator: &'a QueryEvaluator,
    pub now: Time,
    pub deadline: Deadline,
}

impl Execution<'_, '_> {
    pub fn run(&mut self, operation: Operation) -> Result<(), Refusal> {
        match operation {
            Operation::Insert(quads) => self.put(&quads, true),
            Operation::Delete(quads) => self.put(&quads, false),
            Operation::Modify(modify) => {
                let (deletes, inserts) = self.ground(*modify)?;
                self.put(&deletes, false)?;
                self.put(&inserts, true)
            }
            Operation::Create { graph, silent } => {
                let id = self.editor.intern(&graph)?;
                let created = self.set(Item::Graph(id), true)?;
                if created || silent { Ok(()) } else { Err(Refusal::GraphExists(graph)) }
            }
            Operation::Clear { target, silent } => self
                .existing(target, silent)?
                .into_iter()
                .try_for_each(|graph| self.clear(graph, false)),
            Operation::Drop(target) => self
                .existing(target, true)?
                .into_iter()
                .try_for_each(|graph| self.clear(graph, true)),
            Operation::Transfer { from, to, silent, clears_target, drops_source } => {
                let Some(&from) = self.existing(Target::Graph(from), silent)?.first() else {
                    return Ok(());
                };
                let to = to.map_or(Ok(DEFAULT_GRAPH), |name| self.editor.intern(&name))?;
                self.add_graph(to)?;
                if clears_target {
                    self.clear(to, false)?;
                }
                for [_, subject, predicate, object] in self.quads_of(from)? {
                    self.set(Item::Quad([to, subject, predicate, object]), true)?;
                }
                if drops_source { self.clear(from, true) } else { Ok(()) }
            }
        }
    }

    /// All the quads that a `DELETE … INSERT … WHERE` deletes and inserts, before any is applied.
    fn ground(&self, modify: Modify) -> Result<(Vec<Quad>, Vec<Quad>), Refusal> {
        let Modify { delete, insert, using, mut pattern, base } = modify;
        sparql::bind(Part::Pattern(&mut pattern), self.now, &|_| Binding::Free);
        let evaluate = || {
            let evaluator = sparql::plan(&mut pattern, self.evaluator);
            let mut update = evaluator.prepare_delete_insert(delete, insert, base, using, &pattern);
            let view = View::new(&self.editor.tables, Unnamed::DefaultGraph, update.dataset_mut());
            let (mut deletes, mut inserts) = (IndexSet::new(), IndexSet::new());
            for quad in update.execute(view).map_err(QueryError::from)? {
                match quad.map_err(QueryError::from)? {
                    DeleteInsertQuad::Delete(quad) => deletes.insert(Quad::from(quad)),
                    DeleteInsertQuad::Insert(quad) => inserts.insert(Quad::from(quad)),
                };
                if deletes.len().max(inserts.len()) > self.room {
                    return Err(Refusal::TooManyQuads(self.room));
                }
            }
            Ok((Vec::from_iter(deletes), Vec::from_iter(inserts)))
        };
        guard::run(self.deadline, evaluate).map_err(QueryError::from)?
    }

    fn existing(&self, target: Target, silent: bool) -> Result<Vec<Id>, Refusal> {
        match (self.editor.tables.graphs_of(&target)?, target) {
            (graphs, Target::Graph(Some(name))) if graphs.is_empty() && !silent => {
                Err(Refusal::NoSuchGraph(name))
            }
            (graphs, _) => Ok(graphs),
        }
    }

    fn quads_of(&self, graph: Id) -> Result<Vec<Ids>> {
        let quads = self.editor.tables.scan([Some(graph), None, None, None]);
        quads.take(self.room.saturating_add(1)).collect::<Result<_>>()
    }

    fn clear(&mut self, graph: Id, drop: bool) -> Result<(), Refusal> {
        for ids in self.quads_of(graph)? {
            self.set(Item::Quad(ids), false)?;
        }
        if drop && graph != DEFAULT_GRAPH {
            self.set(Item::Graph(graph), false)?;
        }
        Ok(())
    }

    fn put(&mut self, quads: &[Quad], present: bool) -> Result<(), Refusal> {
        let mut known_graph = DEFAULT_GRAPH;
        for quad in quads {
            // No RDF format can hold it, so a dump of the store could not be loaded again.
            if let (true, Term::Literal(literal)) = (present, &*quad.object)
                && literal.datatype() == rdf::LANG_STRING
                && literal.language().is_none()
            {
                return Err(Refusal::NoLanguage);
            }
            let Some(ids) = self.editor.ids(quad, present)? else { continue };
            if present && std::mem::replace(&mut known_graph, ids[0]) != ids[0] {
                self.add_graph(ids[0])?;
            }
            self.set(Item::Quad(ids), present)?;
        }
        Ok(())
    }

    fn add_graph(&mut self, graph: Id) -> Result<(), Refusal> {
        if !self.editor.tables.contains_graph(graph)? {
            self.set(Item::Graph(graph), true)?;
        }
        Ok(())
    }

    fn set(&mut self, item: Item, present: bool) -> Result<bool, Refusal> {
        let changed = self.editor.set(item, present)?;
        if changed {
            self.touched.entry(item).or_insert((!present, present)).1 = present;
        }
        if self.touched.len() > self.room {
            Err(Refusal::TooManyQuads(self.room))
        } else {
            Ok(changed)
        }
    }
}
