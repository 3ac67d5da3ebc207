//! Tells the services of the dataset apart, by path and then by what the request holds.

use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use http::StatusCode;

use super::failure::{Failure, Result};
use super::incoming::Incoming;
use super::{App, access, graph_store, protocol};
use crate::store::Target;

enum Service {
    Query,
    Update,
    GraphStore(Target),
}

pub async fn serve(State(app): State<Arc<App>>, request: Incoming) -> Result<Response> {
    let service = service(&app.dataset, &request)?;
    if !matches!(service, Service::Query) && !request.head.method.is_safe() {
        access::check_origin(&app, &request.head.headers)?;
    }
    match service {
        Service::Query => protocol::query(app, request).await,
        Service::Update => protocol::update(app, request).await,
        Service::GraphStore(target) => graph_store::serve(app, request, target).await,
    }
}

fn service(dataset: &str, request: &Incoming) -> Result<Service> {
    let segments: Vec<_> = request.head.uri.path().trim_start_matches('/').splitn(3, '/').collect();
    let not_found = || {
        let message = format!("nothing is at this path; the dataset is at /{dataset}");
        Failure::new(StatusCode::NOT_FOUND, message)
    };
    let inside = match segments[..] {
        [first, ref rest @ ..] if first == dataset => rest,
        ["sparql"] | ["sparql", ""] if protocol::is_update(request) => &["update"],
        ["sparql"] | ["sparql", ""] => &["query"],
        _ => return Err(not_found()),
    };
    Ok(match inside {
        [] | [""] if protocol::is_query(request) => Service::Query,
        [] | [""] if protocol::is_update(request) => Service::Update,
        ["sparql" | "query"] | ["sparql" | "query", ""] => Service::Query,
        ["update"] | ["update", ""] => Service::Update,
        ["get", ..] if !request.head.method.is_safe() => {
            return Err(request.wrong_method("GET, HEAD", "on a path that only reads"));
        }
        [] | ["" | "data" | "get"] | ["get", ""] => {
            Service::GraphStore(graph_store::indirect(request)?)
        }
        ["data", path] => Service::GraphStore(graph_store::direct(request, path)?),
        _ => return Err(not_found()),
    })
}
