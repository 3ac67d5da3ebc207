//! HTTP: the dataset in Fuseki's layout, and Triplewire's own paths under `/-/`.

mod access;
mod api;
mod dataset;
mod failure;
mod graph_store;
mod incoming;
mod negotiate;
mod protocol;
mod serialize;
mod stream;

use std::sync::Arc;
use std::time::SystemTime;

use axum::routing::{any, get, post};
use axum::{Router, middleware};
use http::{HeaderValue, Method, StatusCode};
use spareval::QueryEvaluator;
use tokio::sync::{Semaphore, watch};
use tower_http::cors::{AllowHeaders, AllowMethods, Any, CorsLayer};

use failure::{Failure, Problem, Result};

use crate::commit::{Applied, Handle, Input};
use crate::event::Time;
use crate::limits::Limits;
use crate::outbox::History;
use crate::outside::Fetcher;
use crate::store::Store;

pub struct App {
    pub dataset: String,
    pub store: Arc<Store>,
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
        // The server answers only between recovery and shutdown, so the two say the same.
        .route("/healthy", get("ok\n"))
        .route("/ready", get("ok\n"))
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
    /// Builds an input on a thread that may block, and commits it. `T` is for the answer.
    async fn commit<T: Send + 'static>(
        self: Arc<Self>,
        build: impl FnOnce(&Self) -> Result<(Input, T)> + Send + 'static,
    ) -> Result<(Applied, T)> {
        let (place, app) = (self.commits.reserve()?, self.clone());
        let (built, place) = tokio::task::spawn_blocking(move || (build(&app), place)).await?;
        let (input, extra) = built?;
        Ok((self.commits.submit(input, Some(place)).await?, extra))
    }
}

fn commit_header(applied: &Applied) -> Option<[(&'static str, u64); 1]> {
    applied.commit.map(|commit| [("triplewire-commit", commit)])
}
