//! HTTP: the dataset in Fuseki's layout, and Triplewire's own paths under `/-/`.

mod access;
pub mod accounts;
mod api;
mod body;
mod dataset;
mod error;
mod fanout;
mod forward;
mod graph_store;
mod graphs;
mod history;
mod listen;
mod long_url;
mod monitor;
mod negotiate;
mod protocol;
mod public_url;
mod rdf_patch;
mod request;
mod serialize;
mod shacl;
mod shards;
mod socket;
mod stream;
mod subscribe;
mod tls;
mod upload;

use std::sync::Arc;

use axum::Router;
use axum::routing::get;
use http::HeaderValue;
use spareval::QueryEvaluator;
use tokio::sync::{Semaphore, watch};
use tower_http::cors::{AllowHeaders, AllowMethods, Any, CorsLayer};

use crate::config::Limits;
use crate::outbox::OutboxReader;
use crate::outside::{AllowList, Fetcher};
use crate::pipeline::{Permit, StoreHandle};
use crate::rulebook::Rulebook;
use accounts::Accounts;
use error::{HttpError, Result};
pub use fanout::Fanout;
pub use listen::listen;
pub use monitor::monitor;
pub use shards::Shards;
pub use tls::tls;

/// What all requests share.
pub struct App {
    /// The name of the dataset.
    pub dataset: String,
    pub data: Arc<StoreHandle>,
    pub rulebook: Arc<Rulebook>,
    pub accounts: Accounts,
    pub history: OutboxReader,
    pub fanout: Arc<Fanout>,
    pub shards: Shards,
    pub allowed_hosts: AllowList,
    pub allowed_origins: Vec<HeaderValue>,
    pub fetcher: Fetcher,
    pub evaluator: QueryEvaluator,
    /// Permits for connections, for queries that run, for clients that follow a feed, and for subscriptions.
    pub connections: Arc<Semaphore>,
    pub queries: Arc<Semaphore>,
    pub followers: Arc<Semaphore>,
    pub subscriptions: Arc<Semaphore>,
    /// `http` or `https`.
    pub scheme: &'static str,
    /// Its sender is dropped when the server stops.
    pub closing: watch::Receiver<()>,
    pub limits: Limits,
}

fn router(app: &Arc<App>) -> Router {
    let cors = CorsLayer::new()
        .allow_origin(app.allowed_origins.clone())
        .expose_headers(Any)
        .allow_methods(AllowMethods::mirror_request())
        .allow_headers(AllowHeaders::mirror_request());
    // Each subscription on a WebSocket may bring its own credentials.
    let router =
        api::router(app).route(&format!("/{}/subscribe", app.dataset), get(subscribe::upgrade));
    router.fallback(dataset::serve).layer(cors).with_state(app.clone())
}

impl App {
    /// Takes a permit to wait for the commit thread, and builds what to commit on a thread that may block.
    async fn prepare<T: Send + 'static>(
        self: &Arc<Self>,
        build: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<(T, Permit)> {
        let permit = self.data.commits.reserve()?;
        let app = self.clone();
        // The thread holds the permit, so that it still counts if the client leaves.
        let (built, permit) = tokio::task::spawn_blocking(move || (build(&app), permit)).await?;
        Ok((built?, permit))
    }

    fn not_found(&self) -> HttpError {
        let message = format!(
            "nothing is at this path; the dataset is at /{}, and the console at /-/ui",
            self.dataset
        );
        HttpError::not_found(message)
    }
}
