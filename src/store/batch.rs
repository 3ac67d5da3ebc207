//! Runs requests one after another in a transaction, and works out the net change of each.

use redb::WriteTransaction;
use spareval::{QueryEvaluator, QueryResults};
use spargebra::Query;

use super::edit::{Editor, Item};
use super::execute::{Execution, Touched};
use super::view::{self, Unnamed};
use super::{Change, Operation, QueryError, Refusal, tables};
use crate::disk::Result;
use crate::event::{Fields, Time, Value};
use crate::limits::Limits;
use crate::sparql::{self, guard::Deadline};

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
        let (room, deadline) = (limits.max_quads, Deadline::after(limits.query_timeout));
        let (editor, touched) = (&mut self.editor, Touched::new());
        let mut execution = Execution { editor, touched, room, evaluator, now, deadline };
        let result = operations.into_iter().try_for_each(|operation| execution.run(operation));
        let mut pending = Pending { touched: execution.touched, batch: self, side: Side::After };
        if result.is_err() {
            pending.show(Side::Before)?;
        }
        result.map(|()| pending)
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
    touched: Touched,
    /// Which state the tables hold at the moment.
    side: Side,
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
}
