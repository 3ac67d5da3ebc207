//! Runs requests one after another, and works out the net change of each.

use spareval::QueryEvaluator;
use spargebra::Query;
use triplewire_sparql::guard::{Cancel, Deadline};
use triplewire_sparql::limits::Cap;
use triplewire_sparql::term::{Fields, Quad, Time, Value};

use super::execute::{Execution, Touched};
use super::quads::{self, DEFAULT_GRAPH, Edit, Item, Purpose, Quads};
use super::{Change, Context, Operation, QueryError, UpdateError, view};
use crate::config::Limits;
use crate::disk::Result;

/// The state of the store around one request.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Before,
    After,
}

pub struct Batch<'e, E> {
    editor: &'e mut E,
    /// The number of the last commit.
    pub commit: u64,
}

impl<'e, E: Edit> Batch<'e, E> {
    pub fn new(editor: &'e mut E, commit: u64) -> Self {
        Self { editor, commit }
    }

    /// Runs a request's operations. If one fails, the store is as it was.
    pub fn execute<'b>(
        &'b mut self,
        operations: Vec<Operation>,
        evaluator: &QueryEvaluator,
        now: Time,
        limits: &Limits,
        cancel: &Cancel,
    ) -> Result<Pending<'b, E>, UpdateError> {
        let deadline = Deadline::after(limits.query_timeout).cancelled_by(cancel);
        let context = Context { evaluator, now, deadline, room: limits.quads() };
        let mut execution = Execution { editor: self.editor, touched: Touched::default(), context };
        let result = operations.into_iter().try_for_each(|operation| execution.run(operation));
        let (touched, side) = (execution.touched, Side::After);
        let mut pending = Pending { editor: self.editor, commit: &mut self.commit, touched, side };
        if result.is_err() {
            pending.show(Side::Before)?;
        }
        result.map(|()| pending)
    }

    /// Does a journaled change again, unless the store already has it.
    pub fn redo(&mut self, commit: u64, change: &Change) -> Result<()> {
        if commit <= self.commit {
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
        self.commit = commit;
        Ok(())
    }
}

/// A request that has run, while its triggers look at the store before and after it.
pub struct Pending<'b, E> {
    editor: &'b mut E,
    commit: &'b mut u64,
    touched: Touched,
    /// Which state the store holds at the moment.
    side: Side,
}

impl<E: Edit> Pending<'_, E> {
    /// The number that the request gets if it changed something.
    pub fn commit_number(&self) -> u64 {
        *self.commit + 1
    }

    pub fn change(&mut self) -> Result<Change> {
        let (mut change, editor) = (Change::default(), &mut *self.editor);
        for (item, (before, after)) in &self.touched {
            match (item, before, after) {
                (Item::Quad(ids), true, false) => {
                    change.removed.push(quads::quad(*ids, |id| editor.value(id))?)
                }
                (Item::Quad(ids), false, true) => {
                    change.added.push(quads::quad(*ids, |id| editor.value(id))?)
                }
                (Item::Graph(id), true, false) => change.dropped_graphs.push(editor.value(*id)?),
                (Item::Graph(id), false, true) => change.created_graphs.push(editor.value(*id)?),
                _ => {}
            }
        }
        Ok(change)
    }

    /// Puts the store into one of the two states. The cost is that of the request itself.
    pub fn show(&mut self, side: Side) -> Result<()> {
        if std::mem::replace(&mut self.side, side) != side {
            for (item, (before, after)) in
                self.touched.iter().filter(|(_, (before, after))| before != after)
            {
                self.editor.set(*item, if side == Side::Before { *before } else { *after })?;
            }
        }
        Ok(())
    }

    /// The rows of a rule's query over all graphs. A true ASK has one empty row.
    pub fn rows(
        &mut self,
        evaluator: &QueryEvaluator,
        query: Query,
        deadline: Deadline,
        most: Cap,
    ) -> Result<Vec<Fields>, QueryError> {
        view::rows(self.editor.read(Purpose::Rule), evaluator, query, deadline, most)
    }

    /// The quads in any graph that have these terms, up to one more than `most`.
    pub fn quads(&mut self, terms: [Option<&Value>; 4], most: usize) -> Result<Vec<Quad>> {
        let (store, mut pattern) = (self.editor.read(Purpose::Change), [None; 4]);
        for (position, term) in pattern.iter_mut().zip(terms) {
            let Some(term) = term else { continue };
            let Some(id) = store.id(term)? else { return Ok(Vec::new()) };
            *position = Some(id);
        }
        let [graph, subject, predicate, object] = pattern;
        let default = graph.is_none().then_some([Some(DEFAULT_GRAPH), subject, predicate, object]);
        let found = default.into_iter().chain([pattern]).flat_map(|pattern| store.scan(pattern));
        let found = found.take(most.saturating_add(1));
        found.map(|ids| quads::quad(ids?, |id| store.value(id))).collect()
    }

    pub fn keeps_as(&self, constant: &Value, stored: &Value) -> bool {
        self.editor.keeps_as(constant, stored)
    }

    /// Keeps the request as the next commit.
    pub fn keep(mut self) -> Result<()> {
        self.show(Side::After)?;
        *self.commit += 1;
        Ok(())
    }
}
