//! Runs the operations of one request, and notes each item that they touch.

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use oxrdf::Term;
use oxrdf::vocab::rdf;
use triplewire_sparql::limits::memory;
use triplewire_sparql::term::Quad;

use super::alias::{self, Alias};
use super::quads::{DEFAULT_GRAPH, Edit, Id, Ids, Item, Purpose, Quads};
use super::{Context, Operation, Target, UpdateError};
use crate::disk::Result;

/// Whether each item was present before and after, in the order in which they were touched.
pub type Touched = IndexMap<Item, (bool, bool), RandomState>;

pub struct Execution<'a, E> {
    pub editor: &'a mut E,
    pub touched: Touched,
    pub context: Context<'a>,
}

impl<E: Edit> Execution<'_, E> {
    pub fn run(&mut self, operation: Operation) -> Result<(), UpdateError> {
        if !self.has_aliases() {
            return self.run_resolved(operation);
        }
        alias::resolve(operation)?.map_or(Ok(()), |operation| self.run_resolved(operation))
    }

    fn has_aliases(&mut self) -> bool {
        self.editor.read(Purpose::Request).has_aliases()
    }

    fn run_resolved(&mut self, operation: Operation) -> Result<(), UpdateError> {
        if let Operation::Insert(quads) | Operation::Delete(quads) = &operation {
            self.context.check(quads.len())?;
        }
        match operation {
            Operation::Insert(quads) => self.put(&quads, true),
            Operation::Delete(quads) => self.put(&quads, false),
            Operation::Modify(modify) => {
                let grounded = self.editor.ground(*modify, &self.context)?;
                self.run(Operation::Delete(grounded.deletes.into_iter().collect()))?;
                self.run(Operation::Insert(grounded.inserts.into_iter().collect()))
            }
            Operation::Create { graph, silent } => {
                let id = self.editor.intern(&graph)?;
                let created = self.set(Item::Graph(id), true)?;
                if created || silent { Ok(()) } else { Err(UpdateError::GraphExists(graph)) }
            }
            Operation::Require(graph) => self.existing(Target::Graph(Some(graph)), false).map(drop),
            Operation::Clear { target, silent } => self
                .existing(target, silent)?
                .into_iter()
                .try_for_each(|graph| self.clear(graph, false)),
            Operation::Drop(target) => self
                .existing(target, true)?
                .into_iter()
                .try_for_each(|graph| self.clear(graph, true)),
            Operation::Transfer { from, to, silent, clears_target, drops_source } => {
                let is_union = self.has_aliases() && from.as_ref().and_then(Alias::of).is_some();
                let sources = if is_union { Target::Named } else { Target::Graph(from) };
                let sources = self.existing(sources, silent)?;
                if sources.is_empty() && !is_union {
                    return Ok(());
                }
                let mut quads = Vec::new();
                for source in &sources {
                    quads.extend(self.quads_of(*source)?);
                    self.context.check(quads.len())?;
                }
                let to = to.map_or(Ok(DEFAULT_GRAPH), |name| self.editor.intern(&name))?;
                self.add_graph(to)?;
                if clears_target {
                    self.clear(to, false)?;
                }
                for [_, subject, predicate, object] in quads {
                    self.set(Item::Quad([to, subject, predicate, object]), true)?;
                }
                sources
                    .into_iter()
                    .filter(|_| drops_source)
                    .try_for_each(|source| self.clear(source, true))
            }
        }
    }

    fn existing(&mut self, target: Target, silent: bool) -> Result<Vec<Id>, UpdateError> {
        match (self.editor.read(Purpose::Request).graphs_of(&target)?, target) {
            (graphs, Target::Graph(Some(name))) if graphs.is_empty() && !silent => {
                Err(UpdateError::NoSuchGraph(name))
            }
            (graphs, _) => Ok(graphs),
        }
    }

    fn quads_of(&mut self, graph: Id) -> Result<Vec<Ids>, UpdateError> {
        let quads = self.editor.read(Purpose::Request).scan([Some(graph), None, None, None]);
        quads.zip(1..).map(|(ids, count)| Ok(self.context.check(count).map(|()| ids)??)).collect()
    }

    fn clear(&mut self, graph: Id, drop: bool) -> Result<(), UpdateError> {
        for ids in self.quads_of(graph)? {
            self.set(Item::Quad(ids), false)?;
        }
        if drop && graph != DEFAULT_GRAPH {
            self.set(Item::Graph(graph), false)?;
        }
        Ok(())
    }

    fn put(&mut self, quads: &[Quad], present: bool) -> Result<(), UpdateError> {
        let mut known_graph = DEFAULT_GRAPH;
        for quad in quads {
            // No RDF format can hold it, so a dump of the store could not be loaded again.
            if let (true, Some(Term::Literal(literal))) = (present, quad.object.shared())
                && literal.datatype() == rdf::LANG_STRING
                && literal.language().is_none()
            {
                return Err(UpdateError::NoLanguage);
            }
            let mut kept = quad.terms().into_iter().flatten().filter(|_| present);
            kept.try_for_each(|term| memory::check_term_size(term.size()))?;
            self.editor.check(quad, present)?;
            let Some(ids) = self.editor.ids(quad, present)? else { continue };
            if present && std::mem::replace(&mut known_graph, ids[0]) != ids[0] {
                self.add_graph(ids[0])?;
            }
            self.set(Item::Quad(ids), present)?;
        }
        Ok(())
    }

    fn add_graph(&mut self, graph: Id) -> Result<(), UpdateError> {
        if !self.editor.read(Purpose::Change).contains_graph(graph)? {
            self.set(Item::Graph(graph), true)?;
        }
        Ok(())
    }

    fn set(&mut self, item: Item, present: bool) -> Result<bool, UpdateError> {
        let changed = self.editor.set(item, present)?;
        if let Some(item) = changed {
            self.touched.entry(item).or_insert((!present, present)).1 = present;
        }
        self.context.check(self.touched.len())?;
        Ok(changed.is_some())
    }
}
