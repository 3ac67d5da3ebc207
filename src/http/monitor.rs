//! A worker's only port: its health checks and its metrics. It changes nothing, and shows no event.

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::serve::Listener;
use http::StatusCode;
use http::header::CONTENT_TYPE;
use hyper::server::conn::http1;
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use prometheus::{IntGauge, Registry, TEXT_FORMAT, TextEncoder};
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, watch};
use tokio::time::timeout;
use triplewire_sparql::limits::memory;

use crate::cluster::Health;
use crate::config::{MONITOR_CONNECTIONS, MONITOR_TIME};

pub async fn monitor(mut listener: TcpListener, health: watch::Receiver<Health>) {
    let routes = Router::new()
        .route("/-/healthy", get("ok\n"))
        .route("/-/ready", get(ready))
        .route("/-/metrics", get(metrics))
        .with_state(health);
    let connections = Arc::new(Semaphore::new(MONITOR_CONNECTIONS));
    while let Ok(permit) = connections.clone().acquire_owned().await {
        let (socket, _) = Listener::accept(&mut listener).await;
        let service = TowerToHyperService::new(routes.clone());
        let connection =
            http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(socket), service);
        tokio::spawn(async move {
            _ = timeout(MONITOR_TIME, connection).await;
            drop(permit);
        });
    }
}

async fn ready(State(health): State<watch::Receiver<Health>>) -> (StatusCode, &'static str) {
    if health.borrow().has_lease() {
        (StatusCode::OK, "ok\n")
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "this worker has no lease in its cluster\n")
    }
}

async fn metrics(State(health): State<watch::Receiver<Health>>) -> Response {
    let health = *health.borrow();
    match scrape(health) {
        Ok(text) => ([(CONTENT_TYPE, TEXT_FORMAT)], text).into_response(),
        Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response(),
    }
}

fn scrape(health: Health) -> prometheus::Result<String> {
    let registry = Registry::new();
    for (name, help, value) in [
        ("ready", "Whether this worker has a lease in its cluster", health.has_lease().into()),
        (
            "partitions",
            "Partitions that this worker runs or is catching up with",
            health.partitions,
        ),
        ("memory_bytes", "The heap of this worker", memory::used()),
    ] {
        let gauge = IntGauge::new(format!("triplewire_worker_{name}"), help)?;
        gauge.set(value as i64);
        registry.register(Box::new(gauge))?;
    }
    TextEncoder.encode_to_string(&[registry.gather(), prometheus::gather()].concat())
}
