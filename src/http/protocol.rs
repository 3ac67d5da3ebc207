//! The SPARQL 1.1 Protocol: queries and updates.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use axum::response::{Html, IntoResponse, Response};
use http::{Method, StatusCode};
use spareval::QueryResults;
use spargebra::Query;
use spargebra::algebra::QueryDataset;
use triplewire_sparql::guard::Deadline;
use triplewire_sparql::term::parse_std_duration;
use triplewire_sparql::{Binding, Part, pattern_of};

use super::error::{HttpError, Result};
use super::graphs::Graphs;
use super::request::{FORM, HttpRequest, SPARQL_QUERY};
use super::stream::stream;
use super::{App, serialize};
use crate::store::{Request, Target};

/// The dataset that a query reads.
#[derive(Clone, Copy)]
pub enum QueryTarget {
    Graphs(Graphs),
    /// The latest firings and the open instances.
    History,
}

pub fn query_text(request: &HttpRequest) -> Result<&str> {
    if !matches!(request.head.method, Method::GET | Method::HEAD | Method::POST) {
        return Err(request.wrong_method("GET, HEAD, POST", "for a query"));
    }
    if request.is_update() && (request.has("update") || request.has("query")) {
        return Err(HttpError::bad_request(
            "this takes a query alone; post the update to the update endpoint",
        ));
    }
    request.sparql("query", SPARQL_QUERY)
}

pub async fn query(app: Arc<App>, target: QueryTarget, request: HttpRequest) -> Result<Response> {
    stream(app, move |app, output| {
        let text = query_text(&request)?;
        let timeout = timeout(&request, app.limits.query_timeout)?;
        let deadline = Deadline::after(timeout).cancelled_by(&output.cancel);
        let mut query = parse_query(text, &request)?;
        let now = SystemTime::now().into();
        triplewire_sparql::bind(Part::Pattern(pattern_of(&mut query)), now, &|_| Binding::Free);
        let QueryTarget::Graphs(graphs) = target else {
            let write = |results: QueryResults<'_>| serialize::results(results, &request, output);
            return super::history::query(app, query, deadline, write);
        };
        let (store, unnamed) = graphs.store(app)?;
        let snapshot = store.snapshot()?;
        output.commit = Some(snapshot.commit()?).filter(|_| graphs == Graphs::Data);
        let write = |results: QueryResults<'_>| serialize::results(results, &request, output);
        snapshot.query(unnamed, &app.evaluator, query, deadline, write)?
    })
    .await
}

/// How long a query may take. The parameter `timeout` can only shorten the `longest` time.
fn timeout(request: &HttpRequest, longest: Duration) -> Result<Duration> {
    match request.one("timeout")? {
        None | Some("" | "0") => Ok(longest),
        Some(text) => parse_std_duration(text)
            .map(|asked| asked.min(longest))
            .map_err(|cause| HttpError::bad_request(format!("timeout: {cause}"))),
    }
}

/// Parses a query over the graphs that the request names.
pub fn parse_query(text: &str, request: &HttpRequest) -> Result<Query> {
    parse_query_over(text, request.dataset("default-graph-uri", "named-graph-uri")?)
}

pub fn parse_query_over(text: &str, given: Option<QueryDataset>) -> Result<Query> {
    let mut query = triplewire_sparql::parse_query(&triplewire_sparql::parser(), text)?;
    triplewire_sparql::regex::check_patterns(Part::Pattern(pattern_of(&mut query)))
        .map_err(HttpError::bad_request)?;
    if let Some(given) = given {
        let (Query::Select { dataset, .. }
        | Query::Ask { dataset, .. }
        | Query::Construct { dataset, .. }
        | Query::Describe { dataset, .. }) = &mut query;
        *dataset = Some(given);
    }
    Ok(query)
}

/// `takes_default_graph` says whether the store honours `default-graph-uri` in an update.
pub async fn update(
    app: Arc<App>,
    graphs: Graphs,
    request: HttpRequest,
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
    let written = graphs.write(app, request, Target::All, move |app, request| {
        let using = request.dataset("using-graph-uri", "using-named-graph-uri")?;
        let text = request.update_text()?;
        let parser = triplewire_sparql::parser();
        let spelling = graphs.spelling(app);
        let load = |source: &_, into: &_| app.fetcher.load(source, into, spelling);
        let update =
            Request::parse(&parser, text, spelling, using.as_ref(), request.origin()?, &load)?;
        Ok((update, ()))
    });
    let headers = written.await?.headers();
    Ok(if is_form {
        let page = Html("<!DOCTYPE html>\n<title>Success</title>\n<p>Update succeeded</p>\n");
        (headers, page).into_response()
    } else {
        (StatusCode::NO_CONTENT, headers, ()).into_response()
    })
}
