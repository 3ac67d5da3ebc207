//! The Graph Store Protocol, on one graph or, as in Fuseki, on the whole dataset.

use std::sync::Arc;

use axum::response::{IntoResponse, Response};
use http::header::{ETAG, LOCATION};
use http::{Method, StatusCode};
use oxiri::Iri;
use serde::Serialize;
use triplewire_sparql::term::{Value, lexical};

use super::App;
use super::error::{HttpError, Result};
use super::graphs::{Graphs, WriteError};
use super::negotiate::{DATASET, GRAPH};
use super::public_url::PublicUrl;
use super::request::{FORM, HttpRequest};
use super::serialize::DocumentWriter;
use super::stream::stream;
use super::upload::Upload;
use crate::pipeline::CommitError;
use crate::store::alias::Alias;
use crate::store::document::Destination;
use crate::store::{Operation, Request, Target, UpdateError};

/// The answer to an upload, in Fuseki's words.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct UploadCounts {
    count: usize,
    /// How many of the statements named no graph.
    triple_count: usize,
    quad_count: usize,
}

/// The graph that the parameters name, or else the whole dataset.
pub fn indirect(request: &HttpRequest) -> Result<Target> {
    let is_virtuoso_request =
        request.head.uri.path().contains("/sparql-graph-crud") && request.has("graph-uri");
    let parameter = if is_virtuoso_request { "graph-uri" } else { "graph" };
    match (request.one(parameter)?, request.has("default")) {
        (Some(_), true) => Err(HttpError::bad_request("give either graph or default, not both")),
        (Some("default"), _) | (None, true) => Ok(Target::Graph(None)),
        (Some(""), _) => Err(HttpError::bad_request("the parameter graph is empty")),
        (Some(name), _) => graph(request, name),
        // A misspelt `graph` must not send a write elsewhere. A form is refused for its type.
        (None, false) if !request.head.method.is_safe() && !request.is(FORM) => {
            request.allow_only(&["graph", "default"]).map(|()| Target::All)
        }
        (None, false) => Ok(Target::All),
    }
}

/// The graph whose name is the request's own URL. A POST to the folder itself makes a new one.
pub fn direct(request: &HttpRequest, path: &str) -> Result<Target> {
    match (path, indirect(request)?) {
        ("", Target::All) if request.head.method == Method::POST => {
            graph(request, &uuid::Uuid::new_v4().to_string())
        }
        ("", target) => Ok(target),
        (_, Target::All) => graph(request, ""),
        _ => Err(HttpError::bad_request("both the path and a parameter name a graph")),
    }
}

/// The graph with this name, which is resolved against the request's own URL.
fn graph(request: &HttpRequest, name: &str) -> Result<Target> {
    let PublicUrl { origin, prefix } = request.public_url();
    let own_url = lexical::iri(format!("{origin}{prefix}{}", request.head.uri.path()));
    let iri = if lexical::has_scheme(name) {
        lexical::iri(name)
    } else {
        own_url.and_then(|base| lexical::resolve(&Iri::parse_unchecked(base.into_string()), name))
    };
    let iri = iri.map_err(|error| HttpError::bad_request(format!("the graph name {error}")))?;
    Ok(Target::Graph(Some(Value::new(iri))))
}

pub async fn serve(
    app: Arc<App>,
    graphs: Graphs,
    request: HttpRequest,
    target: Target,
) -> Result<Response> {
    match request.head.method {
        Method::GET | Method::HEAD => get(app, graphs, request, target).await,
        Method::PUT | Method::POST => upload(app, graphs, request, target).await,
        Method::DELETE if target != Target::All => delete(app, graphs, request, target).await,
        Method::DELETE => {
            Err(request.wrong_method("GET, HEAD, PUT, POST", "without graph or default"))
        }
        _ => Err(request.wrong_method("GET, HEAD, PUT, POST, DELETE", "on a graph")),
    }
}

async fn get(
    app: Arc<App>,
    graphs: Graphs,
    request: HttpRequest,
    target: Target,
) -> Result<Response> {
    // The tag is read first. If a write comes between, the client's own write fails, where it would undo that one.
    let etag = graphs.etag(&app, &target).map(|etag| [(ETAG, etag)]);
    let document = stream(app, move |app, output| {
        let (store, _) = graphs.store(app)?;
        let snapshot = store.snapshot()?;
        output.commit = Some(snapshot.commit()?).filter(|_| graphs == Graphs::Data);
        let name = if let Target::Graph(name) = &target { name.as_ref() } else { None };
        let quads: Box<dyn Iterator<Item = _>> = match (name.and_then(Alias::of), name) {
            (Some(Alias::Default), _) => Box::new(snapshot.quads(&Target::Graph(None))?),
            (Some(Alias::Union), _) => Box::new(snapshot.union()),
            (None, Some(name)) if !snapshot.contains_graph(name)? => {
                return Err(HttpError::not_found(UpdateError::NoSuchGraph(name.clone())));
            }
            (None, _) => Box::new(snapshot.quads(&target)?),
        };
        let formats = if target == Target::All { &DATASET } else { &GRAPH };
        let mut document = DocumentWriter::start(&request, formats, output)?;
        for quad in quads {
            let mut quad = quad?;
            quad.graph = quad.graph.filter(|_| target == Target::All);
            if let Some(quad) = quad.into_rdf() {
                document.add(quad.as_ref())?;
            }
        }
        Ok(document.finish()?)
    });
    Ok((etag, document.await?).into_response())
}

async fn delete(
    app: Arc<App>,
    graphs: Graphs,
    request: HttpRequest,
    target: Target,
) -> Result<Response> {
    let name = if let Target::Graph(name) = &target { name.clone() } else { None };
    let operations =
        name.map(Operation::Require).into_iter().chain([Operation::Drop(target.clone())]).collect();
    let written = graphs.write(app, request, target, |_, request| {
        Ok((Request { operations, origin: request.origin()? }, ()))
    });
    match written.await {
        Ok(written) => Ok((StatusCode::NO_CONTENT, written.headers(), ()).into_response()),
        Err(WriteError::Commit(CommitError::Refused(missing @ UpdateError::NoSuchGraph(_)))) => {
            Err(HttpError::not_found(missing))
        }
        Err(error) => Err(error.into()),
    }
}

async fn upload(
    app: Arc<App>,
    graphs: Graphs,
    request: HttpRequest,
    target: Target,
) -> Result<Response> {
    let Upload { files, graph: field } = Upload::read(&request, &app.limits).await?;
    let target = match (field.as_deref(), target) {
        (None | Some(""), target) => target,
        (Some("default"), Target::All) => Target::Graph(None),
        (Some(name), Target::All) => graph(&request, name)?,
        _ => return Err(HttpError::bad_request("both the URL and a field name a graph")),
    };
    let name = if let Target::Graph(name) = &target { name.clone() } else { None };
    let mut operations =
        Vec::from_iter(name.clone().map(|graph| Operation::Create { graph, silent: true }));
    let replaces_all =
        request.head.method == Method::PUT && target == Target::All && graphs == Graphs::Data;
    if request.head.method == Method::PUT {
        let clear = Operation::Clear { target: target.clone(), silent: true };
        operations.push(if target == Target::All { Operation::Drop(Target::All) } else { clear });
    }
    let written = graphs.write(app, request, target.clone(), move |app, request| {
        let (base, destination) = match &target {
            Target::Graph(graph) => (graph.as_ref().map(Value::text), Destination::Graph(graph)),
            _ => (None, Destination::Dataset),
        };
        let mut quads = Vec::new();
        for file in files {
            let base = base.as_deref().unwrap_or(triplewire_sparql::BASE);
            quads.extend(file.quads(app, base, destination, graphs.spelling(app))?);
        }
        let named =
            quads.iter().filter(|quad| target == Target::All && quad.graph.is_some()).count();
        let counts = UploadCounts {
            count: quads.len(),
            triple_count: quads.len() - named,
            quad_count: named,
        };
        // A dump has the graphs of views too.
        for (_, view) in app.rulebook.rules().all_views().filter(|_| replaces_all) {
            quads.retain(|quad| quad.graph.as_ref() != Some(&view.graph));
        }
        operations.push(Operation::Insert(quads));
        Ok((Request { operations, origin: request.origin()? }, counts))
    });
    let written = written.await?;
    let created = name.filter(|_| written.applied.created_graph);
    let status = if created.is_some() { StatusCode::CREATED } else { StatusCode::OK };
    let location = created
        .map(|name| name.text())
        .filter(|name| name.is_ascii())
        .map(|name| [(LOCATION, name)]);
    Ok((status, location, written.headers(), axum::Json(written.extra)).into_response())
}
