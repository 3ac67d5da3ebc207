//! Works out how a change of the store changes the result of a SELECT, at a cost that follows the change.
//!
//! The query becomes a tree of [`node`]s. Each can give its solutions that agree with some values, in the state before
//! or after the change ([`solutions`]). From that and the differences of its parts, each works out its own
//! [`difference`]. Only aggregates and `LIMIT` would have to read much for it, so they have a [`summary`] that the store
//! keeps. A summary only saves time: without it, the same rows come from the quads.

mod aggregate;
mod atom;
mod compile;
mod construct;
mod difference;
mod evidence;
mod exists;
mod given;
mod group;
mod join;
mod node;
mod path;
mod patterns;
mod routes;
mod slice;
mod solutions;
mod summary;

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;
use std::ops::ControlFlow;
use std::rc::Rc;

use indexmap::IndexSet;
use spargebra::Query;
use spargebra::algebra::Function;

use crate::algebra::{Constants, Part, Usage, pattern_of};
use crate::bind::{Binding, USER, substitute};
use crate::limits::Cap;
use crate::term::{Fields, Key, Name, Quad, Time, Value, digest};
use given::Given;
use group::{Group, GroupChange};
use node::Node;
pub use routes::{Route, Step};
use summary::Amounts;
pub use summary::{
    Amount, Entries, NoSummaries, Summaries, SummaryChanges, SummaryState, after_prefix,
    with_changes,
};

/// One of the two states of the store around a request.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    Before,
    After,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Before, Self::After];

    pub fn opposite(self) -> Self {
        match self {
            Self::Before => Self::After,
            Self::After => Self::Before,
        }
    }

    /// What a row of this state adds to a difference.
    fn sign(self) -> i64 {
        if self == Self::After { 1 } else { -1 }
    }
}

/// What a pattern outside `GRAPH` reads when the query has no `FROM`.
#[derive(Clone, Copy, Debug)]
pub enum Unnamed {
    DefaultGraph,
    AllGraphs,
    /// All but the default graph, as in Jena with `unionDefaultGraph`.
    NamedGraphs,
}

/// The graphs that a triple pattern reads.
#[derive(Clone, Copy)]
pub enum Graph<'v> {
    Unnamed,
    Named(&'v Value),
    AnyNamed,
}

/// The graph, subject, predicate and object of a quad, as far as a pattern has left them open.
pub type OpenTerms = [Option<Value>; 4];

/// One state of a query's dataset. A read that fails [stops](crate::guard::stop) the evaluation.
pub trait State {
    fn quads(
        &self,
        graph: Graph<'_>,
        triple: [Option<&Value>; 3],
    ) -> Box<dyn Iterator<Item = OpenTerms> + '_>;

    /// About how many quads fit, up to `most`.
    fn estimate(&self, graph: Graph<'_>, triple: [Option<&Value>; 3], most: usize) -> usize;

    fn named_graphs(&self) -> Box<dyn Iterator<Item = Value> + '_>;

    fn has_graph(&self, name: &Value) -> bool;
}

/// The part of a change that may concern one query.
#[derive(Default)]
pub struct Changed<'c> {
    /// Each quad, with the state that has it.
    pub quads: Vec<(Side, &'c Quad)>,
    /// The graphs that were created or dropped.
    pub graphs: Vec<&'c Value>,
}

/// How the distinct rows of a result have changed.
#[derive(Default)]
pub struct Difference {
    pub added: Vec<Fields>,
    pub removed: Vec<Fields>,
}

/// A SELECT whose result is watched. It must have no `SERVICE`, and no function whose value is random.
pub struct Standing {
    pub query: Query,
    pub unnamed: Unnamed,
    /// A graph that it does not read.
    pub hidden_graph: Option<Value>,
    /// It is the same for two queries only if they always have the same result.
    pub id: u128,
    pub columns: Vec<Name>,
    /// A quad that fits none of these cannot change the result.
    pub patterns: Vec<Constants>,
    /// The same patterns, each as often as the query has it, with what else its quads must meet.
    pub routes: Vec<Route>,
    /// The ids of the summaries that it can use. Each comes after those that it is built from.
    pub summaries: Vec<u128>,
    root: Node,
    /// The same rows in the order of the query's `ORDER BY`, where `root` has none.
    ordered: Option<Group>,
    /// Whether it has `?origin` or `ev:user()`.
    reads_request: bool,
}

impl fmt::Debug for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.query.fmt(f)
    }
}

impl Standing {
    pub fn new(query: Query, unnamed: Unnamed) -> Self {
        Self::over(query, unnamed, None)
    }

    fn over(mut query: Query, unnamed: Unnamed, hidden_graph: Option<Value>) -> Self {
        let usage = Usage::of(Part::Pattern(pattern_of(&mut query)));
        let reads_request = usage.mentions("origin") || usage.calls(USER);
        // What differs from one request to the next cannot be kept.
        let is_timeless = !reads_request && !usage.functions.contains(&Function::Now);
        let graphs = format!("{unnamed:?} {hidden_graph:?} {:?}", query.dataset());
        let compile::Plan { columns, root, ordered } =
            compile::plan(&query, is_timeless.then_some(&graphs));
        let id = digest([graphs, format!("{columns:?} {root:?} {ordered:?}")]);
        let summaries = root.groups().into_iter().filter_map(|group| group.summary).collect();
        let routes = patterns::of(&root);
        let patterns = IndexSet::<_>::from_iter(routes.iter().map(|route| route.pattern.clone()));
        Self {
            query,
            unnamed,
            hidden_graph,
            id,
            columns,
            patterns: patterns.into_iter().collect(),
            routes,
            summaries,
            root,
            ordered,
            reads_request,
        }
    }

    /// The query with the values of one request in place of `?origin` and `ev:user()`, if it has either.
    pub fn for_request(&self, lookup: &dyn Fn(&str) -> Binding) -> Option<Self> {
        let mut query = self.reads_request.then(|| self.query.clone())?;
        substitute(Part::Pattern(pattern_of(&mut query)), lookup);
        Some(Self::new(query, self.unnamed))
    }

    /// Whether it may matter how many solutions give a row, and not only whether any does.
    pub fn counts_solutions(&self) -> bool {
        !self.summaries.is_empty() || !self.root.groups().iter().all(|group| group.is_distinct())
    }

    /// A triple pattern of which some change must read all matches, because no variable leads there.
    pub fn unlinked_pattern(&self) -> Option<String> {
        patterns::first_unlinked(&self.root)
    }

    /// What some of the rows of [`Evaluation::members`] add to their summary.
    pub fn summarise(&self, id: u128, rows: &[Fields], stored: &dyn Summaries) -> SummaryChanges {
        let mut amounts = Amounts::of(stored, id);
        if let Some(group) = self.group(id) {
            rows.iter().for_each(|row| group.add(&mut amounts, row, 1));
        }
        amounts.into_changes()
    }

    fn group(&self, id: u128) -> Option<&Group> {
        self.root.groups().into_iter().find(|group| group.summary == Some(id))
    }

    fn in_column_order(&self, row: &Fields) -> Fields {
        Fields::of_key(&self.columns, &row.key(&self.columns))
    }
}

/// Is given each solution, and says whether to go on.
type Emit<'e> = &'e mut dyn FnMut(&Fields) -> ControlFlow<()>;

/// One query on the two states of one change. It is used only inside [`crate::guard::run`].
pub struct Evaluation<'a> {
    standing: &'a Standing,
    states: [&'a dyn State; 2],
    /// They are as they were before the change.
    summaries: &'a dyn Summaries,
    changed: &'a Changed<'a>,
    now: Time,
    /// How many rows one difference may have.
    most: Cap,
    group_changes: RefCell<HashMap<*const Group, Rc<GroupChange>>>,
    /// What stands in for the summaries that are not ready.
    computed_summaries: RefCell<HashMap<(*const Group, Side), Rc<SummaryChanges>>>,
}

impl<'a> Evaluation<'a> {
    pub fn new(
        standing: &'a Standing,
        states: [&'a dyn State; 2],
        summaries: &'a dyn Summaries,
        changed: &'a Changed<'a>,
        now: Time,
        most: Cap,
    ) -> Self {
        Self {
            standing,
            states,
            summaries,
            changed,
            now,
            most,
            group_changes: RefCell::default(),
            computed_summaries: RefCell::default(),
        }
    }

    pub fn difference(&self) -> Difference {
        let mut difference = Difference::default();
        for (row, count) in self.difference_of(&self.standing.root) {
            let rows = if count > 0 { &mut difference.added } else { &mut difference.removed };
            rows.push(self.standing.in_column_order(&row));
        }
        difference
    }

    /// Gives the distinct rows after the change, in the query's order.
    pub fn result(&self, mut take: impl FnMut(Fields) -> ControlFlow<()>) {
        let emit = &mut |row: &Fields| take(self.standing.in_column_order(row));
        _ = match &self.standing.ordered {
            Some(ordered) => self.sorted_members(ordered, &Given::default(), emit),
            None => self.solutions(&self.standing.root, Side::After, &Given::default(), emit),
        };
    }

    /// The distinct rows after the change that have a key, in the query's order.
    pub fn rows_of_key(&self, names: &[Name], key: &Key) -> Vec<Fields> {
        let mut rows = Vec::new();
        let given = Given::requiring(Fields::of_key(names, key));
        let take = &mut |row: &Fields| {
            if row.has_key(names, key) {
                self.check_size(rows.len() + 1);
                rows.push(self.standing.in_column_order(row));
            }
            ControlFlow::Continue(())
        };
        _ = match &self.standing.ordered {
            Some(ordered) => self.sorted_members(ordered, &given, take),
            None => self.solutions(&self.standing.root, Side::After, &given, take),
        };
        rows
    }

    /// What the change adds to a summary.
    pub fn summary_changes(&self, id: u128) -> SummaryChanges {
        let change = self.standing.group(id).map(|group| self.group_change(group));
        change.map(|change| SummaryChanges::clone(&change.summary)).unwrap_or_default()
    }

    /// Gives the rows that a summary is built from.
    pub fn members(&self, id: u128, mut take: impl FnMut(&Fields) -> ControlFlow<()>) {
        if let Some(group) = self.standing.group(id) {
            _ = self.solutions(&group.inner, Side::After, &Given::default(), &mut take);
        }
    }

    fn state(&self, side: Side) -> &dyn State {
        self.states[side as usize]
    }

    fn check_size(&self, rows: usize) {
        if let Err(exceeded) = self.most.check(rows, "the change bears on", "rows") {
            crate::guard::stop(exceeded.into());
        }
    }
}
