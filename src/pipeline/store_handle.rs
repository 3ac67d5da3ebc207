//! The dataset as clients and rules reach it, whether it is embedded or upstream.

use std::sync::{Arc, Mutex};

use oxrdf::NamedNode;
use spareval::QueryEvaluator;
use spargebra::Query;
use triplewire_sparql::Spelling;
use triplewire_sparql::guard::Deadline;
use triplewire_sparql::limits::Cap;
use triplewire_sparql::shacl::DataGraph;
use triplewire_sparql::term::Fields;

use super::{
    Applied, CommitError, Handle, Permit, Proposal, UpstreamWriteError, WriteRequest, Writes,
};
use crate::store::upstream::{Credentials, UpstreamError};
use crate::store::{self, States, Store, Unnamed, UpdateError};

pub struct StoreHandle {
    pub store: Arc<Store>,
    /// Set if the quads are in an upstream store, and not in `store`.
    pub proxy: Option<Writes>,
    pub commits: Handle,
    /// Held while all views are compared with their queries.
    pub(super) refreshing_views: Mutex<()>,
}

impl StoreHandle {
    pub fn new(store: Arc<Store>, proxy: Option<Writes>, commits: Handle) -> Arc<Self> {
        Arc::new(Self { store, proxy, commits, refreshing_views: Mutex::default() })
    }

    pub fn spelling(&self) -> Spelling {
        if self.proxy.is_some() { Spelling::AsWritten } else { Spelling::Normal }
    }

    /// `default_graphs` is Virtuoso's `default-graph-uri`.
    pub async fn write(
        &self,
        mut write: WriteRequest,
        credentials: Credentials,
        default_graphs: &[NamedNode],
        permit: Option<Permit>,
    ) -> Result<Applied, CommitError> {
        let Some(proxy) = &self.proxy else {
            return self.commits.submit(Proposal::Write(write), permit).await;
        };
        let arrival = self.commits.arrivals.add(&self.commits.clock);
        let endpoints =
            proxy.upstream.endpoints(&credentials).await.map_err(UpstreamWriteError::from)?;
        endpoints.adapt(
            &mut write.request,
            if endpoints.takes_default_graph() { default_graphs } else { &[] },
        )?;
        if let Credentials::Client(Some(header)) = &credentials {
            write.user =
                proxy.upstream.name_of_client(header).await.map_err(UpstreamWriteError::from)?;
        }
        let answer = proxy.submit(write, credentials.clone(), arrival, permit).await;
        // The message may quote data, so it is only for a client that the store would have let write.
        if let (Err(CommitError::Refused(UpdateError::Refused(_))), Credentials::Client(_)) =
            (&answer, &credentials)
        {
            proxy.upstream.check_may_write(&credentials).await.map_err(UpstreamWriteError::from)?;
        }
        answer
    }

    /// The graphs that a client's pattern outside `GRAPH` reads. It blocks.
    pub fn default_graph(&self, credentials: &Credentials) -> Result<DataGraph, UpstreamError> {
        let Some(proxy) = &self.proxy else { return Ok(DataGraph::Default) };
        Ok(match proxy.upstream.session(credentials.clone())?.unnamed()? {
            Some(Unnamed::AllGraphs) => DataGraph::All,
            Some(Unnamed::NamedGraphs) => DataGraph::AllNamed,
            Some(Unnamed::DefaultGraph) | None => DataGraph::Default,
        })
    }

    /// The rows of a rule's query over all graphs, after every write that has been answered. It blocks.
    pub fn rows(
        &self,
        query: Query,
        evaluator: &QueryEvaluator,
        deadline: Deadline,
        limit: Cap,
    ) -> Result<Vec<Fields>, CommitError> {
        self.read(|states| {
            Ok(store::rows(states.after, evaluator, query.clone(), deadline.clone(), limit)?)
        })
    }

    /// Runs `work`, perhaps several times, on the store after every write that has been answered. It blocks.
    pub(super) fn read<T>(
        &self,
        work: impl Fn(States<'_>) -> Result<T, UpdateError>,
    ) -> Result<T, CommitError> {
        self.read_as(&Credentials::Own, work)
    }

    /// The same, on what an upstream store shows for these credentials.
    pub fn read_as<T>(
        &self,
        credentials: &Credentials,
        work: impl Fn(States<'_>) -> Result<T, UpdateError>,
    ) -> Result<T, CommitError> {
        let read = |store: &Store| -> Result<_, UpdateError> {
            let snapshot = store.snapshot()?;
            work(States::unchanged(snapshot.tables(), snapshot.summaries()))
        };
        let Some(proxy) = &self.proxy else { return Ok(read(&self.store)?) };
        match proxy.upstream.read(credentials, &work) {
            Err(UpstreamError::Empty) => Ok(read(&Store::in_memory().map_err(UpdateError::from)?)?),
            answer => Ok(answer.map_err(UpstreamWriteError::from)??),
        }
    }
}
