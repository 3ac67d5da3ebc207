//! Runs requests one after another in a transaction, and works out the net change of each.

use indexmap::IndexMap;
use oxrdf::Term;
use oxrdf::vocab::rdf;
use redb::WriteTransaction;
use spareval::{DeleteInsertQuad, QueryEvaluator, QueryResults};
use spargebra::Query;

use super::edit::{Editor, Item};
use super::request::Modify;
use super::tables::{self, DEFAULT_GRAPH, Id, Ids};
use super::view::{self, Unnamed, View};
use super::{Change, Operation, QueryError, Refusal, Target};
use crate::disk::Result;
use crate::event::{Fields, Quad, Time, Value};
use crate::limits::Limits;
use crate::sparql::guard::{self, Deadline};
use crate::sparql::{self, Binding, Part};

/// The state of the store around one request.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Before,
    After,
}

pub struct Batch<'t> {
    editor: Editor<'t>,
    /// The number of the last commit, and whether this batch made one.
    commit: (u64, bool),
}

impl<'t> Batch<'t> {
    pub(super) fn open(transaction: &'t WriteTransaction) -> Result<Self> {
        let editor = Editor::open(transaction)?;
        Ok(Self { commit: (editor.tables.commit()?, false), editor })
    }

    /// Runs a request's operations. If one fails, the store is as it was.
    pub fn execute<'b>(
        &'b mut self,
        operations: Vec<Operation>,
        evaluator: &QueryEvaluator,
        now: Time,
        limits: &Limits,
    ) -> Result<Pending<'b, 't>, Refusal> {
        let mut pending = Pending {
            batch: self,
            touched: IndexMap::new(),
            side: Side::After,
            room: limits.max_quads,
        };
        let deadline = Deadline::after(limits.query_timeout);
        for operation in operations {
            if let Err(refusal) = pending.run(operation, evaluator, now, deadline) {
                pending.show(Side::Before)?;
                return Err(refusal);
            }
        }
        Ok(pending)
    }

    /// Does a journaled change again, unless the store already has it.
    pub fn redo(&mut self, commit: u64, change: &Change) -> Result<()> {
        if commit <= self.commit.0 {
            return Ok(());
        }
        let sides = [
            (&change.removed, &change.dropped_graphs, false),
            (&change.added, &change.created_graphs, true),
        ];
        for (quads, graphs, present) in sides {
            for quad in quads {
                if let Some(ids) = self.editor.ids(quad, present)? {
                    self.editor.set(Item::Quad(ids), present)?;
                }
            }
            for graph in graphs {
                let id = self.editor.intern(graph)?;
                self.editor.set(Item::Graph(id), present)?;
            }
        }
        self.commit = (commit, true);
        Ok(())
    }

    /// Tells whether there is anything to keep.
    pub(super) fn finish(mut self) -> Result<bool> {
        let (commit, changed) = self.commit;
        if changed {
            self.editor.tables.commit.insert((), commit)?;
            self.editor.finish()?;
        }
        Ok(changed)
    }
}

/// A request that has run, while its triggers look at the store before and after it.
pub struct Pending<'b, 't> {
    batch: &'b mut Batch<'t>,
    /// Whether each item was present before and after, in the order in which they were touched.
    touched: IndexMap<Item, (bool, bool)>,
    /// Which state the tables hold at the moment.
    side: Side,
    /// How many items it may touch.
    room: usize,
}

impl Pending<'_, '_> {
    /// The number that the request gets if it changed something.
    pub fn commit_number(&self) -> u64 {
        self.batch.commit.0 + 1
    }

    pub fn change(&mut self) -> Result<Change> {
        let (mut change, editor) = (Change::default(), &mut self.batch.editor);
        for (item, (before, after)) in &self.touched {
            match (item, before, after) {
                (Item::Quad(ids), true, false) => {
                    change.removed.push(tables::quad(*ids, |id| editor.value(id))?)
                }
                (Item::Quad(ids), false, true) => {
                    change.added.push(tables::quad(*ids, |id| editor.value(id))?)
                }
                (Item::Graph(id), true, false) => change.dropped_graphs.push(editor.value(*id)?),
                (Item::Graph(id), false, true) => change.created_graphs.push(editor.value(*id)?),
                _ => {}
            }
        }
        Ok(change)
    }

    /// Puts the tables into one of the two states. The cost is that of the request itself.
    pub fn show(&mut self, side: Side) -> Result<()> {
        if std::mem::replace(&mut self.side, side) != side {
            for (item, (before, after)) in
                self.touched.iter().filter(|(_, (before, after))| before != after)
            {
                self.batch
                    .editor
                    .set(*item, if side == Side::Before { *before } else { *after })?;
            }
        }
        Ok(())
    }

    /// The rows of a rule's query over all graphs. A true ASK has one empty row.
    pub fn rows(
        &self,
        query: Query,
        deadline: Deadline,
        most: usize,
    ) -> Result<Vec<Fields>, QueryError> {
        let read = |results: QueryResults<'_>| match results {
            QueryResults::Boolean(true) => Ok(vec![Fields::default()]),
            QueryResults::Solutions(rows) => rows
                .enumerate()
                .map(|(count, row)| match row? {
                    _ if count == most => Err(QueryError::TooManyRows(most)),
                    row => Ok(row
                        .iter()
                        .map(|(name, term)| (name.as_str().into(), Value::new(term.clone())))
                        .collect()),
                })
                .collect(),
            _ => Ok(Vec::new()),
        };
        view::query(
            &self.batch.editor.tables,
            Unnamed::AllGraphs,
            &sparql::EVALUATOR,
            query,
            deadline,
            read,
        )?
    }

    /// Keeps the request as the next commit.
    pub fn keep(mut self) -> Result<()> {
        self.show(Side::After)?;
        self.batch.commit = (self.commit_number(), true);
        Ok(())
    }

    fn run(
        &mut self,
        operation: Operation,
        evaluator: &QueryEvaluator,
        now: Time,
        deadline: Deadline,
    ) -> Result<(), Refusal> {
        match operation {
            Operation::Insert(quads) => self.put(&quads, true),
            Operation::Delete(quads) => self.put(&quads, false),
            Operation::Modify(modify) => {
                let (deletes, inserts) = self.ground(*modify, evaluator, now, deadline)?;
                self.put(&deletes, false)?;
                self.put(&inserts, true)
            }
            Operation::Create { graph, silent } => {
                let id = self.batch.editor.intern(&graph)?;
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
                let to = to.map_or(Ok(DEFAULT_GRAPH), |name| self.batch.editor.intern(&name))?;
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
    fn ground(
        &self,
        modify: Modify,
        evaluator: &QueryEvaluator,
        now: Time,
        deadline: Deadline,
    ) -> Result<(Vec<Quad>, Vec<Quad>), Refusal> {
        let Modify { delete, insert, using, mut pattern, base } = modify;
        sparql::bind(Part::Pattern(&mut pattern), now, &|_| Binding::Free);
        let evaluate = || {
            let evaluator = sparql::plan(&mut pattern, evaluator);
            let mut update = evaluator.prepare_delete_insert(delete, insert, base, using, &pattern);
            let view =
                View::new(&self.batch.editor.tables, Unnamed::DefaultGraph, update.dataset_mut());
            let (mut deletes, mut inserts) = (indexmap::IndexSet::new(), indexmap::IndexSet::new());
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
        guard::run(deadline, evaluate).map_err(QueryError::from)?
    }

    fn existing(&self, target: Target, silent: bool) -> Result<Vec<Id>, Refusal> {
        match (self.batch.editor.tables.graphs_of(&target)?, target) {
            (graphs, Target::Graph(Some(name))) if graphs.is_empty() && !silent => {
                Err(Refusal::NoSuchGraph(name))
            }
            (graphs, _) => Ok(graphs),
        }
    }

    fn quads_of(&self, graph: Id) -> Result<Vec<Ids>> {
        let quads = self.batch.editor.tables.scan([Some(graph), None, None, None]);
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
            let Some(ids) = self.batch.editor.ids(quad, present)? else { continue };
            if present && std::mem::replace(&mut known_graph, ids[0]) != ids[0] {
                self.add_graph(ids[0])?;
            }
            self.set(Item::Quad(ids), present)?;
        }
        Ok(())
    }

    fn add_graph(&mut self, graph: Id) -> Result<(), Refusal> {
        if !self.batch.editor.tables.contains_graph(graph)? {
            self.set(Item::Graph(graph), true)?;
        }
        Ok(())
    }

    fn set(&mut self, item: Item, present: bool) -> Result<bool, Refusal> {
        let changed = self.batch.editor.set(item, present)?;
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
