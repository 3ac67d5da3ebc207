//! The dataset as clients and rules reach it, whether it is embedded or upstream.

use std::sync::Arc;

use oxrdf::NamedNode;
use spareval::QueryEvaluator;
use spargebra::Query;
use triplewire_sparql::Spelling;
use triplewire_sparql::guard::Deadline;
use triplewire_sparql::limits::Cap;
use triplewire_sparql::term::Fields;

use super::{
    Applied, CommitError, Handle, Permit, Proposal, UpstreamWriteError, WriteRequest, Writes,
};
use crate::store::upstream::{Credentials, UpstreamError};
use crate::store::{self, Store, UpdateError};

pub struct Dataset {
    pub store: Arc<Store>,
    /// Set if the quads are in an upstream store, and not in `store`.
    pub proxy: Option<Writes>,
    pub commits: Handle,
}

impl Dataset {
    pub fn spelling(&self) -> Spelling {
        if self.proxy.is_some() { Spelling::AsWritten } else { Spelling::Normal }
    }

    /// `default` is Virtuoso's `default-graph-uri`.
    pub async fn write(
        &self,
        mut work: WriteRequest,
        credentials: Credentials,
        default: &[NamedNode],
        place: Option<Permit>,
    ) -> Result<Applied, CommitError> {
        let Some(proxy) = &self.proxy else {
            return self.commits.submit(Proposal::Write(work), place).await;
        };
        let site = proxy.upstream.site(&credentials).await.map_err(UpstreamWriteError::from)?;
        site.adapt(&mut work.request, if site.takes_default_graph() { default } else { &[] })?;
        proxy.submit(work, credentials, place).await
    }

    /// The rows of a rule's query over all graphs, after every write that has been answered. It blocks.
    pub fn rows(
        &self,
        query: Query,
        evaluator: &QueryEvaluator,
        deadline: Deadline,
        most: Cap,
    ) -> Result<Vec<Fields>, CommitError> {
        let read = |store: &Store| {
            Ok::<_, UpdateError>(store::rows(
                store.snapshot()?.tables(),
                evaluator,
                query.clone(),
                deadline.clone(),
                most,
            ))
        };
        let rows = match self
            .proxy
            .as_ref()
            .map(|proxy| proxy.upstream.rows(&query, evaluator, deadline.clone(), most))
        {
            None => read(&self.store)?,
            Some(Err(UpstreamError::Empty)) => {
                read(&Store::in_memory().map_err(UpdateError::from)?)?
            }
            Some(rows) => rows.map_err(UpstreamWriteError::from)?,
        };
        Ok(rows.map_err(UpdateError::from)?)
    }
}
