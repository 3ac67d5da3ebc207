//! Another server's store, behind the same interface as the embedded one.
//!
//! A batch of requests runs in a [`SpeculativeTxn`], which fetches what they read and keeps what
//! they change. The store is then sent the net change as a [`Delta`]: plain data, behind a check
//! that what was read is still so. A request that no trigger can match skips all that, and goes to the store
//! as a [`PassThroughUpdate`]. The differences between stores are in `dialect/`.

mod adapt;
mod client;
mod client_names;
mod delta;
mod dialect;
mod endpoints;
mod error;
mod layout;
mod location;
mod login;
mod options;
mod pass_through;
mod precondition;
mod query_check;
mod results;
mod scan;
mod script;
mod select;
mod session;
mod speculative;
mod writer;

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use http::{Request, Response};
use hyper::body::Bytes;
use oxrdf::NamedNode;
use tokio::runtime::Handle;
use tokio::sync::{OnceCell, RwLock};
use tracing::info;
use url::Url;

use crate::clock::Source;
use crate::config::{Limits, READY_TIME};
use crate::store::States;
use crate::store::edit::{Edit, Purpose};
use client::{Client, successful_body, with_timeout};
pub use client::{Credentials, Incoming, Transport};
pub use delta::Delta;
use dialect::{Dialect, Probe};
pub use endpoints::{Endpoints, with_parameters};
use endpoints::{Finder, without_parameters};
use error::SetupError;
pub use error::{NotReady, UpstreamError};
pub use location::StoreLocation;
pub use options::Options;
pub use pass_through::PassThroughUpdate;
use precondition::StoreTime;
pub use scan::Wanted;
pub use session::Session;
pub use speculative::{Assumption, Observed, Property, Speculated, SpeculativeTxn};
pub use writer::WriteOutcome;

/// The connection to an upstream store, shared by all its readers and its one writer.
pub struct Upstream {
    pub url: Url,
    pub options: Options,
    client: Client,
    endpoints: OnceCell<Endpoints>,
    update_url: OnceCell<String>,
    /// The dialect of [`Self::endpoints`], with what only the store's data could show.
    probed: OnceLock<Arc<dyn Dialect>>,
    /// Predicates that the store has shown to be no functions.
    plain_predicates: Mutex<HashSet<NamedNode>>,
    store_time: Mutex<Option<StoreTime>>,
    name_checks: client_names::NameChecks,
    /// Whether the store may or may not have taken the last write.
    pub is_in_doubt: AtomicBool,
    /// Keeps readers out while the store holds our probe quads. See [`Delta::probe_quads`].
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
            update_url: OnceCell::new(),
            probed: OnceLock::new(),
            plain_predicates: Mutex::default(),
            store_time: Mutex::default(),
            name_checks: Default::default(),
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
            let endpoints = self.finder(credentials).endpoints().await?;
            let name = endpoints.dialect.profile().name;
            info!(
                "the upstream store is {name}, with queries at {}",
                without_parameters(&endpoints.query)
            );
            Ok(endpoints)
        };
        with_timeout(self.limits.upstream_timeout, self.endpoints.get_or_try_init(find)).await
    }

    /// The store's update endpoint. It is looked for until it is found.
    pub async fn update_url(&self, credentials: &Credentials) -> Result<&str, UpstreamError> {
        if self.is_watched() {
            return Err(UpstreamError::ReadOnly(
                "is only watched, so write to it directly (watch)",
            ));
        }
        let endpoints = self.endpoints(credentials).await?;
        let find = async || {
            let url = self.finder(credentials).update_url(endpoints).await?;
            info!("the upstream store takes updates at {}", without_parameters(&url));
            Ok(url)
        };
        with_timeout(self.limits.upstream_timeout, self.update_url.get_or_try_init(find))
            .await
            .map(String::as_str)
    }

    fn finder<'a>(&'a self, credentials: &'a Credentials) -> Finder<'a> {
        Finder { client: &self.client, options: &self.options, given: &self.url, credentials }
    }

    pub fn has_own_credentials(&self) -> bool {
        self.client.login.is_some()
    }

    /// Whether nothing may be written to the store.
    pub fn is_watched(&self) -> bool {
        self.options.watch.is_some()
    }

    /// The store's URL without its credentials.
    pub fn address(&self) -> String {
        endpoints::address(&self.url)
    }

    /// The same text for every spelling of the store's URLs.
    pub fn location(&self) -> String {
        StoreLocation::of(&self.options).to_string()
    }

    /// Starts to work on behalf of one client. This blocks, as the methods of the session do.
    pub fn session(&self, credentials: Credentials) -> Result<Session<'_>, UpstreamError> {
        self.probed_session(credentials, false)
    }

    /// A session that only passes updates on. It asks the store nothing, since its client may have no right to read.
    pub fn plain_session(&self, credentials: Credentials) -> Result<Session<'_>, UpstreamError> {
        let endpoints = self.runtime.block_on(self.endpoints(&credentials))?;
        let dialect = self.probed.get().unwrap_or(&endpoints.dialect).clone();
        Ok(Session { upstream: self, endpoints, dialect, credentials })
    }

    /// As [`Self::session`]. With `has_probe_quads`, it learns from those what is not known of the store yet.
    pub fn probed_session(
        &self,
        credentials: Credentials,
        has_probe_quads: bool,
    ) -> Result<Session<'_>, UpstreamError> {
        let is_probed = self.probed.get().is_some();
        let mut session = self.plain_session(credentials)?;
        if !is_probed {
            match session.dialect.probe(&session, has_probe_quads)? {
                Probe::Known(dialect) => {
                    session.dialect = self.probed.get_or_init(|| dialect).clone()
                }
                Probe::Guessed(dialect) => session.dialect = dialect,
                Probe::Nothing => {}
            }
        }
        Ok(session)
    }

    /// Whether the store must be shown the probe quads before any write can be worked out.
    pub fn needs_probe_quads(&self) -> bool {
        let is_unknown =
            self.endpoints.get().is_some_and(|found| found.dialect.profile().is_unknown);
        is_unknown && self.probed.get().is_none()
    }

    /// Makes the next write read the store's clock again, unless it has just done so.
    pub fn doubt_store_time(&self) {
        let mut time = self.store_time.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        time.take_if(|time| self.time.steady() > time.read_at + Duration::from_secs(1));
    }

    /// Runs `work` on the store as it is now, again and again until all that it reads has been fetched. It blocks.
    pub fn read<T>(
        &self,
        credentials: &Credentials,
        work: impl Fn(States<'_>) -> T,
    ) -> Result<T, UpstreamError> {
        let session = self.session(credentials.clone())?;
        let purpose =
            if *credentials == Credentials::Own { Purpose::Rule } else { Purpose::Request };
        let _reading = self.read_barrier.blocking_read();
        let run = |txn: &mut SpeculativeTxn<'_>| {
            work(States::unchanged(&txn.read(purpose), txn.summaries()))
        };
        SpeculativeTxn::new(&session).run(run).map(|speculated| speculated.result)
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

    /// Fails with the store's own refusal if it does not let a client write.
    pub async fn check_may_write(&self, credentials: &Credentials) -> Result<(), UpstreamError> {
        self.update_url(credentials).await?;
        match self.try_writing(credentials).await {
            Err(error) if error.is_denial() => Err(error),
            _ => Ok(()),
        }
    }

    /// Sends an update that changes nothing.
    async fn try_writing(&self, credentials: &Credentials) -> Result<(), UpstreamError> {
        let update = self.endpoints(credentials).await?.dialect.no_op_update();
        let request = endpoints::post(
            self.update_url(credentials).await?,
            "update",
            update,
            true,
            credentials,
        )?;
        let call = async { successful_body(self.client.read(&request).await?).await.map(drop) };
        with_timeout(self.limits.upstream_timeout, call).await
    }

    /// Fails with the store's own refusal if it does not let a client read.
    pub async fn check_may_read(&self, credentials: &Credentials) -> Result<(), UpstreamError> {
        let ask = async {
            let url = &self.endpoints(credentials).await?.query;
            let request = endpoints::post(url, "query", "ASK {}", true, credentials)?;
            successful_body(self.client.read(&request).await?).await.map(drop)
        };
        with_timeout(self.limits.upstream_timeout, ask).await
    }

    /// Tells whether a write would get through now, or for a watched store a query.
    pub async fn readiness(&self) -> Result<(), NotReady> {
        let ask = async {
            let request = endpoints::post(
                &self.endpoints(&Credentials::NONE).await?.query,
                "query",
                "ASK {}",
                true,
                &Credentials::NONE,
            )?;
            successful_body(self.client.read_for_rules(&request).await?).await?;
            if !self.is_watched() {
                self.update_url(&Credentials::NONE).await?;
            }
            Ok(())
        };
        match with_timeout(READY_TIME.min(self.limits.upstream_timeout), ask).await {
            // The store is there, and waits for a client's credentials.
            Err(error) if !error.is_denial() => Err(error.into()),
            _ if self.is_in_doubt.load(Ordering::Relaxed) => Err(NotReady::InDoubt),
            _ => Ok(()),
        }
    }
}
