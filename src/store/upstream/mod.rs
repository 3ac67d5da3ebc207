//! Another server's store, behind the same interface as the embedded one.
//!
//! Requests run on a [`SpeculativeTxn`], which asks the store for what they read and keeps what they change.
//! The store is then sent the net result, as plain data that can be sent again without harm.

mod adapt;
mod client;
mod delta;
mod dialect;
mod draft;
mod fault;
mod location;
mod login;
mod options;
mod queries;
mod results;
mod session;
mod site;
mod text;
mod unwatched;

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
use crate::store::quads::Purpose;
use crate::store::{self, Edit, QueryError};
use client::{Client, success, within};
pub use client::{Credentials, Incoming, Transport};
pub use delta::{Delta, Outcome};
pub use draft::SpeculativeTxn;
pub use fault::UpstreamError;
pub use location::StoreLocation;
use login::Login;
pub use options::Options;
pub use session::Session;
pub use site::Endpoints;
pub use unwatched::PassThroughUpdate;

pub struct Upstream {
    pub url: Url,
    pub options: Options,
    client: Client,
    site: OnceCell<Endpoints>,
    /// Whether the store may or may not have taken the last write.
    pub is_in_doubt: AtomicBool,
    /// Keeps readers out while an empty store holds a quad of ours.
    pub curtain: RwLock<()>,
    limits: Limits,
    runtime: Handle,
    time: Arc<dyn Source>,
}

impl Upstream {
    /// Gives nothing if the settings name no store. The store need not be running yet.
    pub fn new(options: Options, limits: Limits) -> Result<Option<Self>, String> {
        let Some(url) = options.url()?.cloned() else { return Ok(None) };
        let transport = client::network(options.upstream_ca.as_deref())?;
        Self::over(transport, Arc::new(Instant::now()), url, options, limits).map(Some)
    }

    pub fn over(
        transport: Transport,
        time: Arc<dyn Source>,
        url: Url,
        options: Options,
        limits: Limits,
    ) -> Result<Self, String> {
        let client = Client { transport, login: Login::new(&options, &url)? };
        let (site, is_in_doubt, curtain) = Default::default();
        let runtime = Handle::current();
        Ok(Self { url, options, client, site, is_in_doubt, curtain, limits, runtime, time })
    }

    /// The first call that reaches the store looks around in it.
    pub async fn site(&self, credentials: &Credentials) -> Result<&Endpoints, UpstreamError> {
        let find = async || {
            let site = Endpoints::find(&self.client, &self.options, &self.url, credentials).await?;
            let (name, Endpoints { query, update, .. }) = (site.dialect.profile().name, &site);
            info!("the upstream store is {name}, with queries at {query} and updates at {update}");
            Ok(site)
        };
        within(self.limits.upstream_timeout, self.site.get_or_try_init(find)).await
    }

    /// The store's URL without its credentials.
    pub fn address(&self) -> String {
        site::address(&self.url)
    }

    /// Blocks, as the session's methods do.
    pub fn session(&self, credentials: Credentials) -> Result<Session<'_>, UpstreamError> {
        let site = self.runtime.block_on(self.site(&credentials))?;
        Ok(Session { upstream: self, site, credentials })
    }

    /// The rows of a rule's query, as the store holds them now. It blocks.
    pub fn rows(
        &self,
        query: &Query,
        evaluator: &QueryEvaluator,
        deadline: Deadline,
        most: Cap,
    ) -> Result<Result<Vec<Fields>, QueryError>, UpstreamError> {
        let (session, _open) = (self.session(Credentials::Own)?, self.curtain.blocking_read());
        let run = |draft: &mut SpeculativeTxn<'_>| {
            store::rows(draft.read(Purpose::Rule), evaluator, query.clone(), deadline.clone(), most)
        };
        SpeculativeTxn::new(&session).settle(run).map(|(rows, _)| rows)
    }

    /// Sends on a client's request that changes nothing in the dataset.
    pub async fn forward(
        &self,
        request: Request<Bytes>,
        repeatable: bool,
    ) -> Result<Response<Incoming>, UpstreamError> {
        let call = async {
            let _open = self.curtain.read().await;
            if repeatable {
                self.client.read(&request).await
            } else {
                self.client.send(request).await
            }
        };
        within(self.limits.query_timeout, call).await
    }

    /// Gives the store's refusal of a writer without credentials, if it has one.
    pub async fn challenge(&self, site: &Endpoints) -> Result<(), UpstreamError> {
        let request =
            site::post(&site.update, "update", site.dialect.nothing(), true, &Credentials::NONE)?;
        let answer = within(self.limits.upstream_timeout, async {
            success(self.client.read(&request).await?).await
        });
        answer.await.err().filter(UpstreamError::is_denial).map_or(Ok(()), Err)
    }

    /// Tells why a write would not get through now.
    pub async fn check(&self) -> Result<(), String> {
        let ask = async {
            let request = site::post(
                &self.site(&Credentials::NONE).await?.query,
                "query",
                "ASK {}",
                true,
                &Credentials::NONE,
            )?;
            success(self.client.read_for_rules(&request).await?).await
        };
        match within(READY_TIME.min(self.limits.upstream_timeout), ask).await {
            // The store is there, and waits for a client's credentials.
            Err(fault) if !fault.is_denial() => Err(fault.to_string()),
            _ if self.is_in_doubt.load(Ordering::Relaxed) => {
                Err("writes are held until the upstream store tells what became of the last one"
                    .into())
            }
            _ => Ok(()),
        }
    }
}
