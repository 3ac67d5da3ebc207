//! Runs the operations of one request, and records each item that they touch.

use oxrdf::TermRef;
use oxrdf::vocab::rdf;
use triplewire_sparql::limits::{Syntax, memory};
use triplewire_sparql::term::{Quad, Value, nested};

use super::alias::{Alias, written_graph};
use super::edit::{Edit, Item, Purpose, Touched};
use super::error::UpdateError;
use super::modify::Context;
use super::quads::{DEFAULT_GRAPH, Id, Ids, Quads, Target};
use super::request::Operation;
use crate::disk::Result;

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
        resolve_aliases(operation)?.map_or(Ok(()), |operation| self.run_resolved(operation))
    }

    fn has_aliases(&self) -> bool {
        self.editor.read(Purpose::Request).has_aliases()
    }

    fn run_resolved(&mut self, operation: Operation) -> Result<(), UpdateError> {
        if let Operation::Insert(quads) | Operation::Delete(quads) = &operation {
            self.context.check(quads.len())?;
        }
        if let Some(graph) =
            self.context.view_graphs.iter().find(|graph| operation.names_for_writing(graph))
        {
            return Err(UpdateError::ViewGraph(graph.clone()));
        }
        match operation {
            Operation::Insert(quads) => self.set_quads(&quads, true),
            Operation::Delete(quads) => self.set_quads(&quads, false),
            Operation::Modify(modify) => {
                let mut grounded = self.editor.ground(*modify, &self.context)?;
                // A variable that stands for all graphs passes over those of views, as `DROP ALL` does.
                let views = self.context.view_graphs;
                grounded
                    .deletes
                    .retain(|quad| quad.graph.as_ref().is_none_or(|graph| !views.contains(graph)));
                self.run(Operation::Delete(grounded.deletes.into_iter().collect()))?;
                self.run(Operation::Insert(grounded.inserts.into_iter().collect()))
            }
            Operation::Create { graph, silent } => {
                let id = self.editor.intern(&graph)?;
                let created = self.set(Item::Graph(id), true)?;
                if created || silent { Ok(()) } else { Err(UpdateError::GraphExists(graph)) }
            }
            Operation::KeepLabels(nodes) => {
                self.editor.keep_labels(&nodes);
                Ok(())
            }
            Operation::Require(graph) => self.existing(Target::Graph(Some(graph)), false).map(drop),
            Operation::Clear { target, silent } => {
                for graph in self.writable(target, silent)? {
                    self.clear(graph)?;
                }
                Ok(())
            }
            Operation::Drop(target) => {
                for graph in self.writable(target, true)? {
                    self.drop_graph(graph)?;
                }
                Ok(())
            }
            Operation::Transfer { from, to, silent, clears_target, drops_source } => {
                let is_union = self.has_aliases() && from.as_ref().and_then(Alias::of).is_some();
                let sources = if is_union { Target::Named } else { Target::Graph(from) };
                let sources = self.existing(sources, silent)?;
                if sources.is_empty() && !is_union {
                    return Ok(());
                }
                self.copy(&sources, to, clears_target)?;
                if drops_source {
                    for source in sources {
                        self.drop_graph(source)?;
                    }
                }
                Ok(())
            }
        }
    }

    /// Puts the triples of some graphs into another graph.
    fn copy(
        &mut self,
        sources: &[Id],
        to: Option<Value>,
        clears_target: bool,
    ) -> Result<(), UpdateError> {
        let mut quads = Vec::new();
        for source in sources {
            quads.extend(self.quads_of(*source)?);
            self.context.check(quads.len())?;
        }
        let to = to.map_or(Ok(DEFAULT_GRAPH), |name| self.editor.intern(&name))?;
        self.add_graph(to)?;
        if clears_target {
            self.clear(to)?;
        }
        for [_, subject, predicate, object] in quads {
            self.set(Item::Quad([to, subject, predicate, object]), true)?;
        }
        Ok(())
    }

    /// The graphs of `target` that exist. Unless `silent`, it is an error if a named one does not.
    fn existing(&self, target: Target, silent: bool) -> Result<Vec<Id>, UpdateError> {
        let graphs = self.editor.read(Purpose::Request).graphs_of(&target)?;
        match target {
            Target::Graph(Some(name)) if graphs.is_empty() && !silent => {
                Err(UpdateError::NoSuchGraph(name))
            }
            _ => Ok(graphs),
        }
    }

    /// The same, without the graphs of views.
    fn writable(&self, target: Target, silent: bool) -> Result<Vec<Id>, UpdateError> {
        let mut graphs = self.existing(target, silent)?;
        for name in self.context.view_graphs {
            let view = self.editor.read(Purpose::Request).id(name)?;
            graphs.retain(|graph| Some(*graph) != view);
        }
        Ok(graphs)
    }

    fn quads_of(&self, graph: Id) -> Result<Vec<Ids>, UpdateError> {
        let store = self.editor.read(Purpose::Request);
        let mut quads = Vec::new();
        for ids in store.scan([Some(graph), None, None, None]) {
            self.context.check(quads.len() + 1)?;
            quads.push(ids?);
        }
        Ok(quads)
    }

    fn clear(&mut self, graph: Id) -> Result<(), UpdateError> {
        for ids in self.quads_of(graph)? {
            self.set(Item::Quad(ids), false)?;
        }
        Ok(())
    }

    fn drop_graph(&mut self, graph: Id) -> Result<(), UpdateError> {
        self.clear(graph)?;
        if graph != DEFAULT_GRAPH {
            self.set(Item::Graph(graph), false)?;
        }
        Ok(())
    }

    fn set_quads(&mut self, quads: &[Quad], present: bool) -> Result<(), UpdateError> {
        let mut known_graph = DEFAULT_GRAPH;
        for quad in quads {
            if present {
                check_insertable(quad)?;
            }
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

    /// Makes an item present or absent, and tells whether that changed the store.
    fn set(&mut self, item: Item, present: bool) -> Result<bool, UpdateError> {
        let has_changed = self.touched.set(self.editor, item, present)?;
        self.context.check(self.touched.count())?;
        Ok(has_changed)
    }
}

fn check_insertable(quad: &Quad) -> Result<(), UpdateError> {
    // With either fault, a dump of the store could not be loaded again.
    if let Some(object) = quad.object.shared() {
        Syntax::get().check_triple_depth(nested::triples(object).count())?;
        if let Some(TermRef::Literal(literal)) = nested::leaves(object).last()
            && [rdf::LANG_STRING, rdf::DIR_LANG_STRING].contains(&literal.datatype())
            && literal.language().is_none()
        {
            return Err(UpdateError::NoLanguage);
        }
    }
    for term in quad.terms().into_iter().flatten() {
        memory::check_term_size(term.size())?;
    }
    Ok(())
}

/// The operation with the aliases of its graphs resolved, or nothing if it then does nothing. The
/// source of a transfer may still be the union, and the quads of a `WHERE` are not known yet.
fn resolve_aliases(mut operation: Operation) -> Result<Option<Operation>, UpdateError> {
    let rename = |graph: &mut Option<Value>| written_graph(graph.take()).map(|name| *graph = name);
    match &mut operation {
        Operation::Insert(quads) | Operation::Delete(quads) => {
            quads.iter_mut().try_for_each(|quad| rename(&mut quad.graph))?;
        }
        Operation::Create { graph, .. } | Operation::Require(graph) => {
            if written_graph(Some(graph.clone()))?.is_none() {
                return Ok(None);
            }
        }
        Operation::Clear { target: Target::Graph(graph), .. }
        | Operation::Drop(Target::Graph(graph)) => {
            rename(graph)?;
        }
        Operation::Transfer { from, to, drops_source, .. } => {
            if *drops_source || from.as_ref().and_then(Alias::of) != Some(Alias::Union) {
                rename(from)?;
            }
            rename(to)?;
            if from == to {
                return Ok(None);
            }
        }
        Operation::Modify(_)
        | Operation::Clear { .. }
        | Operation::Drop(_)
        | Operation::KeepLabels(_) => {}
    }
    Ok(Some(operation))
}
