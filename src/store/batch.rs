//! Runs requests one after another, and works out the net change of each.

use spareval::QueryEvaluator;
use triplewire_sparql::EVALUATOR;
use triplewire_sparql::guard::{Cancel, Deadline};
use triplewire_sparql::term::{Quad, Time, Value};

use super::change::Change;
use super::edit::{Edit, Item, Purpose, Touched};
use super::error::UpdateError;
use super::execute::Execution;
use super::live::States;
use super::modify::Context;
use super::quads;
use super::request::Operation;
use crate::config::Limits;
use crate::disk::Result;

/// The requests of one transaction.
pub struct Batch<'e, E> {
    pub(super) editor: &'e mut E,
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
        view_graphs: &[Value],
    ) -> Result<Pending<'b, E>, UpdateError> {
        let deadline = Deadline::after(limits.query_timeout).cancelled_by(cancel);
        let context = Context { evaluator, now, deadline, max_items: limits.quads(), view_graphs };
        let mut execution = Execution { editor: self.editor, touched: Touched::default(), context };
        let result = operations.into_iter().try_for_each(|operation| execution.run(operation));
        let touched = execution.touched;
        let mut pending = Pending { editor: self.editor, commit: &mut self.commit, touched };
        if let Err(error) = result {
            pending.roll_back()?;
            return Err(error);
        }
        Ok(pending)
    }

    /// Applies a change from the log again, unless the store already has it.
    pub fn redo(&mut self, commit: u64, change: &Change) -> Result<()> {
        if commit <= self.commit {
            return Ok(());
        }
        let sides = [
            (&change.removed, &change.dropped_graphs, false),
            (&change.added, &change.created_graphs, true),
        ];
        let mut touched = Touched::default();
        for (quads, graphs, present) in sides {
            for quad in quads {
                if let Some(ids) = self.editor.ids(quad, present)? {
                    touched.set(self.editor, Item::Quad(ids), present)?;
                }
            }
            for graph in graphs {
                let id = self.editor.intern(graph)?;
                touched.set(self.editor, Item::Graph(id), present)?;
            }
        }
        self.commit = commit;
        self.editor.follow(commit, change, &touched)
    }
}

/// A request that has run, and that is either kept or rolled back once its triggers have read the
/// store before and after it.
pub struct Pending<'b, E> {
    editor: &'b mut E,
    commit: &'b mut u64,
    touched: Touched,
}

impl<E: Edit> Pending<'_, E> {
    /// The number that the request gets if it changed something.
    pub fn commit_number(&self) -> u64 {
        *self.commit + 1
    }

    /// The net change of the request.
    pub fn change(&mut self) -> Result<Change> {
        let (removed, dropped_graphs) = terms_of(self.editor, self.touched.removed())?;
        let (added, created_graphs) = terms_of(self.editor, self.touched.added())?;
        Ok(Change { removed, added, dropped_graphs, created_graphs })
    }

    /// Lets the queries of rules read the store as it was before the request, and as the request has left it.
    pub fn read<T>(&self, work: impl FnOnce(States<'_>) -> T) -> T {
        let before = self.editor.read_before(&self.touched);
        let after = self.editor.read(Purpose::Rule);
        work(States { before: &before, after: &after, summaries: self.editor.summaries() })
    }

    /// The quads in any graph that have these terms, up to one more than `most`.
    pub fn quads(&self, terms: [Option<&Value>; 4], most: usize) -> Result<Vec<Quad>> {
        quads::matching(&self.editor.read(Purpose::Change), terms, most)
    }

    /// Undoes the request.
    pub fn roll_back(&mut self) -> Result<()> {
        let touched = std::mem::take(&mut self.touched);
        // What was added goes first, since a store may take it for the same as a removed quad.
        for item in touched.added() {
            self.editor.set(item, false)?;
        }
        for item in touched.removed() {
            self.editor.set(item, true)?;
        }
        Ok(())
    }

    /// Makes a further change as part of the request.
    pub fn apply(
        &mut self,
        Change { removed, added, .. }: Change,
        limits: &Limits,
    ) -> Result<(), UpdateError> {
        let context = Context {
            evaluator: &EVALUATOR,
            now: Time::default(),
            deadline: Deadline::never(),
            max_items: limits.quads(),
            view_graphs: &[],
        };
        let mut execution =
            Execution { editor: self.editor, touched: std::mem::take(&mut self.touched), context };
        let result = execution
            .run(Operation::Delete(removed))
            .and_then(|()| execution.run(Operation::Insert(added)));
        self.touched = execution.touched;
        result
    }

    /// Drops a graph as part of the request, unless it has a quad.
    pub fn drop_if_empty(&mut self, graph: &Value) -> Result<()> {
        if self.quads([Some(graph), None, None, None], 0)?.is_empty() {
            let id = self.editor.intern(graph)?;
            self.touched.set(self.editor, Item::Graph(id), false)?;
        }
        Ok(())
    }

    /// Keeps the request, whose net change this is, as the next commit.
    pub fn keep(self, change: &Change) -> Result<()> {
        *self.commit += 1;
        self.editor.follow(*self.commit, change, &self.touched)
    }
}

/// The quads and the names of the graphs among some items.
fn terms_of(
    editor: &mut impl Edit,
    items: impl Iterator<Item = Item>,
) -> Result<(Vec<Quad>, Vec<Value>)> {
    let mut quads = Vec::new();
    let mut graphs = Vec::new();
    for item in items {
        match item {
            Item::Quad(ids) => quads.push(quads::quad(ids, |id| editor.value(id))?),
            Item::Graph(id) => graphs.push(editor.value(id)?),
        }
    }
    Ok((quads, graphs))
}
