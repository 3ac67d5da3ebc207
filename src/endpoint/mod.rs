//! HTTP: the dataset in Fuseki's layout, and Triplewire's own paths under `/-/`.

mod access;
mod api;
mod failure;
mod graph_store;
mod incoming;
mod negotiate;
mod protocol;
mod serialize;
mod stream;

use std::sync::Arc;
use std::time::SystemTime;

use axum::extract::State;
use axum::response::Response;
use axum::routing::{any, get, post};
use axum::{Router, middleware};
use http::{HeaderValue, Method, StatusCode, Uri};
use spareval::QueryEvaluator;
use tokio::sync::{Semaphore, watch};
use tower_http::cors::{AllowHeaders, AllowMethods, Any, CorsLayer};

use failure::{Failure, Problem, Result};
use incoming::Incoming;

use crate::commit::{Applied, Handle, Input};
use crate::event::Time;
use crate::limits::Limits;
use crate::outbox::History;
use crate::outside::Fetcher;
use crate::store::{Request, Store};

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
        // The server listens only between recovery and shutdown, so it is ready while it answers.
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
    let dataset = any(dataset).layer(cors).with_state(app.clone());
    Router::new()
        .nest("/-", own)
        .route("/$/ping", get(ping).post(ping))
        .fallback_service(dataset)
        .with_state(app)
}

/// Tells the services of the dataset apart, by path and then by what the request holds.
async fn dataset(State(app): State<Arc<App>>, uri: Uri, request: Incoming) -> Result<Response> {
    let not_found = || {
        Failure::new(
            StatusCode::NOT_FOUND,
            format!("nothing is at this path; the dataset is at /{}", app.dataset),
        )
    };
    let (first, service) = uri
        .path()
        .trim_start_matches('/')
        .split_once('/')
        .unwrap_or((uri.path().trim_start_matches('/'), ""));
    let (is_query, is_update) = (protocol::is_query(&request), protocol::is_update(&request));
    let service = match service {
        "" if first == "sparql" && !is_update => "query",
        "" if first == "sparql" => "update",
        _ if first != app.dataset => return Err(not_found()),
        "" if is_query => "query",
        "" if is_update => "update",
        "" => "data",
        service => service,
    };
    let target = match service.split_once('/').unwrap_or((service, "")) {
        ("sparql" | "query", "") => return protocol::query(app, request).await,
        ("update", "") => None,
        ("get", "") if !request.head.method.is_safe() => {
            return Err(request.wrong_method("GET, HEAD", "on a path that only reads"));
        }
        ("data", path) if service != "data" => Some(graph_store::direct(&request, path)?),
        ("data" | "get", "") => Some(graph_store::indirect(&request)?),
        _ => return Err(not_found()),
    };
    if !request.head.method.is_safe() {
        access::check_origin(&app, &request.head.headers)?;
    }
    match target {
        Some(target) => graph_store::serve(app, request, target).await,
        None => protocol::update(app, request).await,
    }
}

impl App {
    /// Builds a request on a thread that may block, and commits it.
    async fn write(
        self: Arc<Self>,
        build: impl FnOnce(&Self) -> Result<Request> + Send + 'static,
    ) -> Result<Applied> {
        let (place, app) = (self.commits.reserve()?, self.clone());
        let (request, place) = tokio::task::spawn_blocking(move || (build(&app), place)).await?;
        Ok(self.commits.submit(Input::Write(request?), Some(place)).await?)
    }
}

fn commit_header(applied: &Applied) -> Option<[(&'static str, u64); 1]> {
    applied.commit.map(|commit| [("triplewire-commit", commit)])
}
