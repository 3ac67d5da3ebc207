//! The SPARQL 1.1 Protocol: queries and updates.

use std::sync::Arc;
use std::time::SystemTime;

use axum::response::{Html, IntoResponse, Response};
use http::{Method, StatusCode};
use spargebra::Query;
use triplewire_sparql::guard::Deadline;
use triplewire_sparql::term::parse_std_duration;
use triplewire_sparql::{Binding, Part};

use super::failure::{HttpError, Result};
use super::graphs::{Graphs, report};
use super::incoming::{FORM, Incoming};
use super::stream::stream;
use super::{App, serialize};
use crate::store::Request;

pub const QUERY: &str = "application/sparql-query";
pub const UPDATE: &str = "application/sparql-update";

pub fn is_query(request: &Incoming) -> bool {
    request.has("query") || request.is(QUERY)
}

pub fn is_update(request: &Incoming) -> bool {
    request.has("update") || request.is(UPDATE)
}

pub fn query_text(request: &Incoming) -> Result<&str> {
    if !matches!(request.head.method, Method::GET | Method::HEAD | Method::POST) {
        return Err(request.wrong_method("GET, HEAD, POST", "for a query"));
    }
    if is_update(request) && (request.has("update") || request.has("query")) {
        return Err(HttpError::bad_request(
            "this takes a query alone; post the update to the update endpoint",
        ));
    }
    request.sparql("query", QUERY)
}

pub async fn query(app: Arc<App>, graphs: Graphs, request: Incoming) -> Result<Response> {
    stream(app, move |app, output| {
        let text = query_text(&request)?;
        let asked = request.one("timeout")?.filter(|text| !matches!(*text, "" | "0"));
        let asked = asked
            .map(parse_std_duration)
            .transpose()
            .map_err(|cause| HttpError::bad_request(format!("timeout: {cause}")))?;
        let deadline = Deadline::after(
            asked.map_or(app.limits.query_timeout, |asked| asked.min(app.limits.query_timeout)),
        )
        .cancelled_by(&output.cancel);
        let mut query = triplewire_sparql::parse_query(&triplewire_sparql::parser(), text)?;
        let pattern = Part::Pattern(triplewire_sparql::pattern_of(&mut query));
        triplewire_sparql::regex::check_patterns(pattern).map_err(HttpError::bad_request)?;
        if let Some(given) = request.dataset("default-graph-uri", "named-graph-uri")? {
            let (Query::Select { dataset, .. }
            | Query::Ask { dataset, .. }
            | Query::Construct { dataset, .. }
            | Query::Describe { dataset, .. }) = &mut query;
            *dataset = Some(given);
        }
        triplewire_sparql::bind(
            Part::Pattern(triplewire_sparql::pattern_of(&mut query)),
            SystemTime::now().into(),
            &|_| Binding::Free,
        );
        let (store, unnamed) = graphs.store(app)?;
        store.snapshot()?.query(unnamed, &app.evaluator, query, deadline, |results| {
            serialize::results(results, &request, output)
        })?
    })
    .await
}

/// `takes_default_graph` says whether the store is one that heeds `default-graph-uri`.
pub async fn update(
    app: Arc<App>,
    graphs: Graphs,
    request: Incoming,
    takes_default_graph: bool,
) -> Result<Response> {
    if request.head.method != Method::POST {
        return Err(request.wrong_method("POST", "for an update"));
    }
    if request.has("query") {
        return Err(HttpError::bad_request("this takes an update alone, as the parameter update"));
    }
    // Virtuoso would write into that graph, and Fuseki ignores it.
    if !takes_default_graph
        && request.head.uri.path().trim_matches('/') == "sparql"
        && request.all("default-graph-uri").any(|graph| !graph.is_empty())
    {
        return Err(HttpError::bad_request(
            "default-graph-uri is not supported in an update; use GRAPH or WITH",
        ));
    }
    if request.has("using-union-graph") {
        return Err(HttpError::bad_request("using-union-graph is not supported; use GRAPH ?g"));
    }
    let is_form = request.is(FORM);
    let written = graphs.write(app, request, move |app, request| {
        let using = request.dataset("using-graph-uri", "using-named-graph-uri")?;
        let (parser, text) = (triplewire_sparql::parser(), request.sparql("update", UPDATE)?);
        let load = |source: &_, into: &_| app.fetcher.load(source, into, graphs.spelling(app));
        Ok((
            Request::parse(
                &parser,
                text,
                graphs.spelling(app),
                using.as_ref(),
                request.origin(),
                &load,
            )?,
            (),
        ))
    });
    let applied = written.await?.0?;
    let commit = report(&applied);
    Ok(if is_form {
        (commit, Html("<!DOCTYPE html>\n<title>Success</title>\n<p>Update succeeded</p>\n"))
            .into_response()
    } else {
        (StatusCode::NO_CONTENT, commit, ()).into_response()
    })
}
