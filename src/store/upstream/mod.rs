//! Another server's store, behind the same interface as the embedded one.
//!
//! A batch of requests runs in a [`SpeculativeTxn`], which fetches what they read and keeps what
//! they change. The store is then sent the net change as a [`Delta`]: plain data, which can be sent
//! again without harm. A request that no trigger can match skips all that, and goes to the store
//! as a [`PassThroughUpdate`]. The differences between stores are in `dialect/`.

mod adapt;
mod client;
mod delta;
mod dialect;
mod endpoints;
mod error;
mod location;
mod login;
mod options;
mod pass_through;
mod query_check;
mod results;
mod session;
mod speculative;
mod writer;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use http::{Request, Response};
use hyper::body::Bytes;
use spareval::QueryEvaluator;
use spargebra::Query;
use tokio::runtime::Handle;
use tokio::sync::{OnceCell, RwLock};
use tracing::info;
use triplewire_sparql::guard::Deadline;
use triplewire_sparql::limits::Cap;
use triplewire_sparql::term::Fields;
use url::Url;

use crate::clock::Source;
use crate::config::{Limits, READY_TIME};
use crate::store::edit::{Edit, Purpose};
use crate::store::{self, QueryError};
use client::{Client, successful_body, with_timeout};
pub use client::{Credentials, Incoming, Transport};
pub use delta::Delta;
pub use endpoints::Endpoints;
pub use error::UpstreamError;
use error::{NotReady, SetupError};
pub use location::StoreLocation;
pub use options::Options;
pub use pass_through::PassThroughUpdate;
pub use session::Session;
pub use speculative::SpeculativeTxn;
pub use writer::WriteOutcome;

/// The connection to an upstream store, shared by all its readers and its one writer.
pub struct Upstream {
    pub url: Url,
    pub options: Options,
    client: Client,
    endpoints: OnceCell<Endpoints>,
    /// Whether the store may or may not have taken the last write.
    pub is_in_doubt: AtomicBool,
    /// Keeps readers out while an empty store holds our probe quad. See [`Delta::probe_quad`].
    pub read_barrier: RwLock<()>,
    limits: Limits,
    runtime: Handle,
    time: Arc<dyn Source>,
}

impl Upstream {
    /// Gives nothing if the settings name no store. The store need not be running yet.
    pub fn new(options: Options, limits: Limits) -> Result<Option<Self>, SetupError> {
        let Some(url) = options.url()?.cloned() else { return Ok(None) };
        let transport = client::network(options.upstream_ca.as_deref())?;
        Self::over(transport, Arc::new(Instant::now()), url, options, limits).map(Some)
    }

    /// Reaches the store through `transport`, which a simulation may supply.
    pub fn over(
        transport: Transport,
        time: Arc<dyn Source>,
        url: Url,
        options: Options,
        limits: Limits,
    ) -> Result<Self, SetupError> {
        let client = Client { transport, login: options.login(&url)? };
        Ok(Self {
            url,
            options,
            client,
            endpoints: OnceCell::new(),
            is_in_doubt: AtomicBool::new(false),
            read_barrier: RwLock::new(()),
            limits,
            runtime: Handle::current(),
            time,
        })
    }

    /// The store's endpoints and dialect. The first call that reaches the store detects them.
    pub async fn endpoints(&self, credentials: &Credentials) -> Result<&Endpoints, UpstreamError> {
        let find = async || {
            let endpoints =
                Endpoints::find(&self.client, &self.options, &self.url, credentials).await?;
            let name = endpoints.dialect.profile().name;
            let Endpoints { query, update, .. } = &endpoints;
            info!("the upstream store is {name}, with queries at {query} and updates at {update}");
            Ok(endpoints)
        };
        with_timeout(self.limits.upstream_timeout, self.endpoints.get_or_try_init(find)).await
    }

    /// The store's URL without its credentials.
    pub fn address(&self) -> String {
        endpoints::address(&self.url)
    }

    /// Starts to work on behalf of one client. This blocks, as the methods of the session do.
    pub fn session(&self, credentials: Credentials) -> Result<Session<'_>, UpstreamError> {
        let endpoints = self.runtime.block_on(self.endpoints(&credentials))?;
        Ok(Session { upstream: self, endpoints, credentials })
    }

    /// The rows of a rule's query, as the store holds them now. It blocks.
    pub fn rows(
        &self,
        query: &Query,
        evaluator: &QueryEvaluator,
        deadline: Deadline,
        most: Cap,
    ) -> Result<Result<Vec<Fields>, QueryError>, UpstreamError> {
        let session = self.session(Credentials::Own)?;
        let _reading = self.read_barrier.blocking_read();
        let run = |txn: &mut SpeculativeTxn<'_>| {
            store::rows(&txn.read(Purpose::Rule), evaluator, query.clone(), deadline.clone(), most)
        };
        SpeculativeTxn::new(&session).run(run).map(|(rows, _)| rows)
    }

    /// Sends on a client's request that changes nothing in the dataset. If `repeatable`, it is sent
    /// again when the connection breaks.
    pub async fn forward(
        &self,
        request: Request<Bytes>,
        repeatable: bool,
    ) -> Result<Response<Incoming>, UpstreamError> {
        let call = async {
            let _reading = self.read_barrier.read().await;
            if repeatable {
                self.client.read(&request).await
            } else {
                self.client.send(request).await
            }
        };
        with_timeout(self.limits.query_timeout, call).await
    }

    /// Fails with the store's own refusal if it does not let a client without credentials write.
    pub async fn challenge(&self, endpoints: &Endpoints) -> Result<(), UpstreamError> {
        let request = endpoints::post(
            &endpoints.update,
            "update",
            endpoints.dialect.no_op_update(),
            true,
            &Credentials::NONE,
        )?;
        let answer = with_timeout(self.limits.upstream_timeout, async {
            successful_body(self.client.read(&request).await?).await
        });
        match answer.await {
            Err(error) if error.is_denial() => Err(error),
            _ => Ok(()),
        }
    }

    /// Tells whether a write would get through now.
    pub async fn readiness(&self) -> Result<(), NotReady> {
        let ask = async {
            let request = endpoints::post(
                &self.endpoints(&Credentials::NONE).await?.query,
                "query",
                "ASK {}",
                true,
                &Credentials::NONE,
            )?;
            successful_body(self.client.read_for_rules(&request).await?).await
        };
        match with_timeout(READY_TIME.min(self.limits.upstream_timeout), ask).await {
            // The store is there, and waits for a client's credentials.
            Err(error) if !error.is_denial() => Err(error.into()),
            _ if self.is_in_doubt.load(Ordering::Relaxed) => Err(NotReady::InDoubt),
            _ => Ok(()),
        }
    }
}
