//! HTTP: the dataset in Fuseki's layout, and Triplewire's own paths under `/-/`.

mod access;
mod api;
mod dataset;
mod failure;
mod forward;
mod graph_store;
mod incoming;
mod negotiate;
mod protocol;
mod serialize;
mod stream;
mod upload;

use std::sync::Arc;
use std::time::SystemTime;

use axum::routing::{any, get, post};
use axum::{Router, middleware};
use http::{HeaderValue, Method, StatusCode};
use spareval::QueryEvaluator;
use tokio::sync::{Semaphore, watch};
use tower_http::cors::{AllowHeaders, AllowMethods, Any, CorsLayer};

use failure::{Failure, Problem, Result};
use incoming::Incoming;

use crate::commit::{Applied, CommitError, Handle, Input, Place, Writes};
use crate::event::Time;
use crate::limits::Limits;
use crate::outbox::History;
use crate::outside::Fetcher;
use crate::sparql::Spelling;
use crate::store::{Request, Store};

pub struct App {
    pub dataset: String,
    pub store: Arc<Store>,
    /// Set if the dataset is in an upstream store, and not in `store`.
    pub proxy: Option<Writes>,
    pub commits: Handle,
    pub history: History,
    pub fetcher: Fetcher,
    pub evaluator: QueryEvaluator,
    /// Places for queries that run.
    pub queries: Arc<Semaphore>,
    pub allowed_origins: Vec<HeaderValue>,
    /// Why the rule files as they are now are not the rules that run.
    pub reload_error: watch::Receiver<Option<String>>,
    pub limits: Limits,
}

pub fn router(app: App) -> Router {
    let app = Arc::new(app);
    let own = Router::new()
        .route("/events/{name}", post(api::post_events))
        .route("/api/firings", get(api::firings))
        .route("/api/deliveries", get(api::deliveries))
        .route("/api/rules", get(api::rules))
        .fallback(async || {
            Problem::from(Failure::new(StatusCode::NOT_FOUND, "this version has no such path"))
        })
        .layer(middleware::from_fn_with_state(app.clone(), access::local_only))
        .route("/healthy", get("ok\n"))
        .route("/ready", get(api::ready))
        .method_not_allowed_fallback(async |method: Method| {
            Problem::from(Failure::new(
                StatusCode::METHOD_NOT_ALLOWED,
                format!("this path does not take {method}"),
            ))
        });
    let ping = async || format!("{}\n", Time::from(SystemTime::now()));
    let cors = CorsLayer::new().allow_origin(app.allowed_origins.clone()).expose_headers(Any);
    let cors = cors
        .allow_methods(AllowMethods::mirror_request())
        .allow_headers(AllowHeaders::mirror_request());
    let dataset = any(dataset::serve).layer(cors).with_state(app.clone());
    Router::new()
        .nest("/-", own)
        .route("/$/ping", get(ping).post(ping))
        .fallback_service(dataset)
        .with_state(app)
}

impl App {
    /// Builds something to commit on a thread that may block, once it has a place in the queue.
    async fn prepare<T: Send + 'static>(
        self: &Arc<Self>,
        build: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<(T, Place)> {
        let (place, app) = (self.commits.reserve()?, self.clone());
        let (built, place) = tokio::task::spawn_blocking(move || (build(&app), place)).await?;
        Ok((built?, place))
    }

    /// Commits the operations that `build` makes of a request. `T` is for the answer.
    async fn write<T: Send + 'static>(
        self: Arc<Self>,
        incoming: Incoming,
        build: impl FnOnce(&Self, &Incoming) -> Result<(Request, T)> + Send + 'static,
    ) -> Result<(Result<Applied, CommitError>, T)> {
        let (credentials, default) = (incoming.credentials(), incoming.graphs("default-graph-uri"));
        let ((mut request, extra), place) = self.prepare(move |app| build(app, &incoming)).await?;
        let Some(proxy) = &self.proxy else {
            return Ok((self.commits.submit(Input::Write(request), Some(place)).await, extra));
        };
        let site = proxy.upstream.site(&credentials).await?;
        site.adapt(&mut request, &if site.takes_default_graph() { default? } else { Vec::new() })?;
        Ok((proxy.submit(request, credentials, place).await, extra))
    }

    fn spelling(&self) -> Spelling {
        if self.proxy.is_some() { Spelling::AsWritten } else { Spelling::Normal }
    }

    fn not_found(&self) -> Failure {
        let message = format!("nothing is at this path; the dataset is at /{}", self.dataset);
        Failure::new(StatusCode::NOT_FOUND, message)
    }
}

fn commit_header(applied: &Applied) -> Option<[(&'static str, u64); 1]> {
    applied.commit.map(|commit| [("triplewire-commit", commit)])
}
