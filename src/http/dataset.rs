//! Tells the services of the dataset apart, by path and then by what the request holds.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::{ConnectInfo, FromRequest, Request, State};
use axum::response::Response;
use http::Method;

use super::accounts::Right;
use super::error::Result;
use super::forward::Forwarder;
use super::graphs::Graphs;
use super::protocol::QueryTarget;
use super::request::HttpRequest;
use super::{App, access, graph_store, protocol, rdf_patch, shacl, subscribe};
use crate::pipeline::Writes;
use crate::store::Target;
use crate::store::upstream::{Credentials, Endpoints};

enum Service {
    Query,
    Update,
    Patch,
    Shacl,
    GraphStore(Target),
}

pub async fn serve(
    State(app): State<Arc<App>>,
    ConnectInfo(client): ConnectInfo<SocketAddr>,
    mut request: Request,
) -> Result<Response> {
    access::dataset(&app, client, &mut request).await?;
    let request = HttpRequest::from_request(request, &app).await?;
    let forwarder = match &app.data.proxy {
        Some(Writes { upstream, .. }) => Some(Forwarder {
            app: &app,
            upstream,
            endpoints: upstream.endpoints(&request.credentials()).await?,
        }),
        None => None,
    };
    let endpoints = forwarder.as_ref().map(|forwarder| forwarder.endpoints);
    let is_read = request.head.method.is_safe();
    let service = match path_in_dataset(&app.dataset, endpoints, &request) {
        Some(path) => service(path, &request)?,
        None => None,
    };
    match service {
        None => request.caller.require_any()?,
        Some(Service::Query | Service::Shacl) => request.caller.require(Right::Read)?,
        Some(Service::GraphStore(_)) if is_read => request.caller.require(Right::Read)?,
        Some(_) => request.caller.require(Right::Write)?,
    }
    if !matches!(service, None | Some(Service::Query | Service::Shacl)) && !is_read {
        access::check_origin(&app, &request.head.headers)?;
    }
    // For Digest, curl first sends its request without the body, and expects to be challenged.
    if let Some(forwarder) = &forwarder
        && service.is_some()
        && request.head.method == Method::POST
        && matches!(request.credentials(), Credentials::Client(None))
        && request.body.is_empty()
    {
        forwarder.upstream.check_may_write(&Credentials::NONE).await?;
    }
    match (service, &forwarder) {
        (None, None) => Err(app.not_found()),
        (Some(Service::Shacl), _) => shacl::validate(app.clone(), request).await,
        (Some(Service::Patch), _) => rdf_patch::apply(app.clone(), request).await,
        (None, Some(forwarder)) => forwarder.other_path(request, client.ip()).await,
        (Some(Service::Query), _) if subscribe::is_wanted(&request) => {
            subscribe::serve(app.clone(), request, client.ip()).await
        }
        (Some(Service::Query), Some(forwarder)) => {
            forwarder.with_commit(forwarder.query(request)).await
        }
        (Some(Service::GraphStore(target)), Some(forwarder)) if is_read => {
            forwarder.with_commit(forwarder.graph(request, &target)).await
        }
        (Some(Service::Query), None) => {
            protocol::query(app.clone(), QueryTarget::Graphs(Graphs::Data), request).await
        }
        (Some(Service::Update), _) => {
            let takes_default_graph = endpoints.is_some_and(Endpoints::takes_default_graph);
            protocol::update(app.clone(), Graphs::Data, request, takes_default_graph).await
        }
        (Some(Service::GraphStore(target)), _) => {
            graph_store::serve(app.clone(), Graphs::Data, request, target).await
        }
    }
}

/// The path inside the dataset. An upstream store's own paths lead there too, so that its clients
/// change only their host and port.
fn path_in_dataset<'r>(
    dataset: &str,
    endpoints: Option<&Endpoints>,
    request: &'r HttpRequest,
) -> Option<&'r str> {
    let path = request.head.uri.path().trim_start_matches('/');
    let below = |root: &str| match path.strip_prefix(root).filter(|_| !root.is_empty())? {
        "" => Some(""),
        rest => rest.strip_prefix('/'),
    };
    let is = |endpoint: &str| below(endpoint) == Some("");
    let [root, query, update, data] = endpoints.map(Endpoints::paths).unwrap_or_default();
    below(dataset).or_else(|| below(root)).or_else(|| match request.is_update() {
        true if is("sparql") || is(update) => Some("update"),
        _ if is("sparql") || is(query) || (endpoints.is_some() && is("query")) => Some("query"),
        _ if is(update) => Some(if request.is_query() { "query" } else { "update" }),
        _ => (is(data) || (endpoints.is_some() && is(&format!("{data}-auth")))).then_some("data"),
    })
}

/// The service at a path inside the dataset, if there is one.
fn service(path: &str, request: &HttpRequest) -> Result<Option<Service>> {
    Ok(Some(match path.splitn(2, '/').collect::<Vec<_>>()[..] {
        ["patch"] => Service::Patch,
        ["shacl"] => Service::Shacl,
        [""] if request.is(rdf_patch::MEDIA_TYPE) => Service::Patch,
        [""] if request.is_query() => Service::Query,
        [""] if request.is_update() => Service::Update,
        ["sparql" | "query"] | ["sparql" | "query", ""] => Service::Query,
        ["update"] | ["update", ""] => Service::Update,
        ["get", ..] if !request.head.method.is_safe() => {
            return Err(request.wrong_method("GET, HEAD", "on a path that only reads"));
        }
        ["upload"] if request.head.method != Method::POST => {
            return Err(request.wrong_method("POST", "for an upload"));
        }
        ["" | "data" | "get" | "upload"] | ["get", ""] => {
            Service::GraphStore(graph_store::indirect(request)?)
        }
        ["data", path] => Service::GraphStore(graph_store::direct(request, path)?),
        _ => return Ok(None),
    }))
}
