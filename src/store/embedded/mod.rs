//! The embedded store: a dictionary of terms and six indexes of quads, in redb.

mod editor;
mod known;
mod overlay;
mod summaries;
mod tables;
mod view_graphs;

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use spareval::{QueryEvaluator, QueryResults};
use spargebra::Query;
use triplewire_sparql::EVALUATOR;
use triplewire_sparql::guard::{Cancel, Deadline};
use triplewire_sparql::standing::Summaries;
use triplewire_sparql::term::{Quad, Value};

use super::batch::Batch;
use super::change::Change;
use super::error::{QueryError, UpdateError};
use super::live::{LiveQueries, LiveQuery, Subscription, lock};
use super::quads::{Quads, Target};
use super::request::Operation;
use super::{Unnamed, view};
use crate::config::Limits;
use crate::disk::buffered::{Database, ReadTransaction};
use crate::disk::{self, DiskError, Result};
pub use editor::Editor;
pub use known::Known;
use known::StoredForms;
pub use tables::layouts;
use tables::{Access, TableSet, Tables};

pub struct Store {
    database: Arc<Database>,
    pub live: Arc<LiveQueries>,
    /// Whether it stands for an upstream store, so that live queries read the known quads.
    is_proxy: AtomicBool,
    forms: Mutex<Arc<StoredForms>>,
    /// The ids of the summaries that are being built.
    building: Mutex<HashSet<u128>>,
    /// Whether a summary may have been dropped.
    needs_upkeep: AtomicBool,
}

impl Store {
    pub fn in_memory() -> Result<Self> {
        Self::open(disk::database_in_memory()?.into())
    }

    pub fn open(database: Arc<Database>) -> Result<Self> {
        let transaction = database.begin_write()?;
        Tables::open(&transaction, TableSet::Own)?;
        Tables::open(&transaction, TableSet::Known)?;
        transaction.open_table(view_graphs::VIEW_GRAPHS)?;
        let forms = Mutex::new(known::read_forms(&transaction)?.into());
        transaction.commit()?;
        let (live, is_proxy, building, needs_upkeep) = Default::default();
        Ok(Self { database, live, is_proxy, forms, building, needs_upkeep })
    }

    /// From now on live queries read the known quads.
    pub fn stand_for_upstream(&self) {
        self.is_proxy.store(true, Ordering::Relaxed);
    }

    fn tables<A: Access>(&self, transaction: A, set: TableSet) -> Result<Tables<A>> {
        let mut tables = Tables::open(transaction, set)?;
        if let TableSet::Known = set {
            tables.forms = lock(&self.forms).clone();
        }
        Ok(tables)
    }

    fn live_set(&self) -> TableSet {
        if self.is_proxy.load(Ordering::Relaxed) { TableSet::Known } else { TableSet::Own }
    }

    fn live_tables(&self) -> Result<Tables<ReadTransaction>> {
        self.tables(self.database.begin_read(), self.live_set())
    }

    /// The quads that live queries read, with their summaries.
    pub fn live_snapshot(&self) -> Result<Snapshot> {
        self.live_tables().map(Snapshot)
    }

    /// The last commit, the quads at that commit, and the later changes of a query's result.
    pub fn subscribe(&self, query: Arc<LiveQuery>) -> Result<(u64, Snapshot, Subscription)> {
        let _between_writes = self.database.begin_write()?;
        Ok((self.snapshot()?.commit()?, self.live_snapshot()?, Subscription::start(query)))
    }

    /// The store as the last finished [`Self::write`] left it.
    pub fn snapshot(&self) -> Result<Snapshot> {
        Ok(Snapshot(Tables::open(self.database.begin_read(), TableSet::Own)?))
    }

    /// Runs requests in one transaction. Readers see them once `work` has returned `Ok`.
    pub fn write<T, E: From<DiskError>>(
        &self,
        work: impl FnOnce(&mut Batch<'_, Editor<'_>>) -> Result<T, E>,
    ) -> Result<T, E> {
        let transaction = self.database.begin_write()?;
        let mut editor = Editor::open(self, &transaction, TableSet::Own)?;
        let before = editor.tables.commit()?;
        let mut batch = Batch::new(&mut editor, before);
        let result = work(&mut batch)?;
        let after = batch.commit;
        if after != before || editor.has_known() {
            let notices = editor.finish(after)?;
            transaction.commit()?;
            notices.into_iter().for_each(|notice| notice.send());
        }
        Ok(result)
    }

    /// Runs operations that no trigger watches, and gives their net change.
    pub fn execute(
        &self,
        operations: Vec<Operation>,
        limits: &Limits,
    ) -> Result<Change, UpdateError> {
        self.write(|batch| {
            let now = SystemTime::now().into();
            let mut pending =
                batch.execute(operations, &EVALUATOR, now, limits, &Cancel::default(), &[])?;
            let change = pending.change()?;
            pending.keep(&change)?;
            Ok(change)
        })
    }
}

/// The store at one commit. Later writes do not change it.
pub struct Snapshot(Tables<ReadTransaction>);

impl Snapshot {
    /// The number of the last commit that the snapshot holds.
    pub fn commit(&self) -> Result<u64> {
        self.0.commit()
    }

    /// Evaluates a client's query. The results are computed while `consume` reads them.
    pub fn query<T>(
        &self,
        unnamed: Unnamed,
        evaluator: &QueryEvaluator,
        query: Query,
        deadline: Deadline,
        consume: impl FnOnce(QueryResults<'_>) -> T,
    ) -> Result<T, QueryError> {
        view::query(&self.0, unnamed, evaluator, query, deadline, consume)
    }

    pub fn tables(&self) -> &impl Quads {
        &self.0
    }

    pub fn summaries(&self) -> &impl Summaries {
        &self.0
    }

    pub fn contains_graph(&self, graph: &Value) -> Result<bool> {
        self.0.has_graph(graph)
    }

    /// The quads of some graphs, one graph after another.
    pub fn quads(&self, target: &Target) -> Result<impl Iterator<Item = Result<Quad>>> {
        let graphs = self.0.graphs_of(target)?.into_iter();
        let quads = graphs.flat_map(|graph| self.0.scan([Some(graph), None, None, None]));
        Ok(quads.map(|ids| self.0.quad(ids?)))
    }

    /// Each triple of the named graphs once, with one of the graphs that have it.
    pub fn union(&self) -> impl Iterator<Item = Result<Quad>> {
        self.0.union([None; 3]).map(|ids| self.0.quad(ids?))
    }
}
