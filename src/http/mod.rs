//! HTTP: the dataset in Fuseki's layout, and Triplewire's own paths under `/-/`.

mod access;
pub mod accounts;
mod api;
mod body;
mod dataset;
mod failure;
mod forward;
mod graph_store;
mod graphs;
mod incoming;
mod listen;
mod monitor;
mod negotiate;
mod parts;
mod protocol;
mod public_url;
mod serialize;
mod socket;
mod stream;
mod upload;

use std::sync::Arc;

use axum::routing::any;
use axum::{Router, middleware};
use http::{HeaderValue, StatusCode};
use spareval::QueryEvaluator;
use tokio::sync::{Semaphore, watch};
use tower_http::cors::{AllowHeaders, AllowMethods, Any, CorsLayer};

use crate::config::Limits;
use crate::outbox::OutboxReader;
use crate::outside::{AllowList, Fetcher};
use crate::pipeline::{Dataset, Permit};
use crate::rulebook::Rulebook;
use accounts::Accounts;
pub use api::HistoryGraph;
use failure::{HttpError, Result};
pub use listen::{listen, tls};
pub use monitor::monitor;
pub use parts::Shards;

pub struct App {
    /// The name of the dataset.
    pub dataset: String,
    pub data: Arc<Dataset>,
    pub rulebook: Arc<Rulebook>,
    pub accounts: Accounts,
    pub history: OutboxReader,
    pub parts: Shards,
    pub chronicle: HistoryGraph,
    pub allowed_hosts: AllowList,
    pub allowed_origins: Vec<HeaderValue>,
    pub fetcher: Fetcher,
    pub evaluator: QueryEvaluator,
    /// Places for connections, for queries that run, and for clients that follow a feed.
    pub connections: Arc<Semaphore>,
    pub queries: Arc<Semaphore>,
    pub followers: Arc<Semaphore>,
    /// `http` or `https`.
    pub scheme: &'static str,
    /// Its sender is dropped when the server stops.
    pub closing: watch::Receiver<()>,
    pub limits: Limits,
}

fn router(app: &Arc<App>) -> Router {
    let cors = CorsLayer::new().allow_origin(app.allowed_origins.clone()).expose_headers(Any);
    let cors = cors
        .allow_methods(AllowMethods::mirror_request())
        .allow_headers(AllowHeaders::mirror_request());
    let dataset =
        any(dataset::serve).layer(middleware::from_fn_with_state(app.clone(), access::dataset));
    let router = api::router(app).fallback_service(dataset.with_state(app.clone()));
    router.layer(cors).layer(middleware::from_fn(api::observe)).with_state(app.clone())
}

impl App {
    /// Builds something to commit on a thread that may block, once it has a place in the queue.
    async fn prepare<T: Send + 'static>(
        self: &Arc<Self>,
        build: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<(T, Permit)> {
        let (place, app) = (self.data.commits.reserve()?, self.clone());
        let (built, place) = tokio::task::spawn_blocking(move || (build(&app), place)).await?;
        Ok((built?, place))
    }

    fn not_found(&self) -> HttpError {
        let message = format!(
            "nothing is at this path; the dataset is at /{}, and the console at /-/ui",
            self.dataset
        );
        HttpError::new(StatusCode::NOT_FOUND, message)
    }
}
