//! The SPARQL 1.1 Protocol: queries and updates.

use std::sync::Arc;
use std::time::SystemTime;

use axum::response::{Html, IntoResponse, Response};
use http::{Method, StatusCode};
use oxrdfio::RdfSerializer;
use sparesults::QueryResultsSerializer;
use spareval::QueryResults;
use spargebra::Query;

use super::failure::{Failure, Result};
use super::incoming::{FORM, Incoming};
use super::negotiate::{GRAPH, RESULTS, negotiate};
use super::stream::{Output, stream};
use super::{App, commit_header};
use crate::event::parse_std_duration;
use crate::sparql::guard::Deadline;
use crate::sparql::{self, Binding, Part};
use crate::store::Request;

const QUERY: &str = "application/sparql-query";
const UPDATE: &str = "application/sparql-update";

pub fn is_query(request: &Incoming) -> bool {
    request.has("query") || request.is(QUERY)
}

pub fn is_update(request: &Incoming) -> bool {
    request.has("update") || request.is(UPDATE)
}

pub async fn query(app: Arc<App>, request: Incoming) -> Result<Response> {
    if !matches!(request.head.method, Method::GET | Method::HEAD | Method::POST) {
        return Err(request.wrong_method("GET or POST for a query"));
    }
    if request.has("update") {
        return Err(Failure::bad_request(
            "this takes a query alone; post the update to the update endpoint",
        ));
    }
    stream(app, move |app, output| {
        let asked = request.one("timeout")?.filter(|text| !matches!(*text, "" | "0"));
        let asked = asked
            .map(parse_std_duration)
            .transpose()
            .map_err(|cause| Failure::bad_request(format!("timeout: {cause}")))?;
        let deadline = Deadline::after(
            asked.map_or(app.limits.query_timeout, |asked| asked.min(app.limits.query_timeout)),
        );
        let mut query = sparql::parse_query(&sparql::parser(), request.sparql("query", QUERY)?)?;
        if let Some(given) = request.dataset("default-graph-uri", "named-graph-uri")? {
            let (Query::Select { dataset, .. }
            | Query::Ask { dataset, .. }
            | Query::Construct { dataset, .. }
            | Query::Describe { dataset, .. }) = &mut query;
            *dataset = Some(given);
        }
        sparql::bind(
            Part::Pattern(sparql::pattern_of(&mut query)),
            SystemTime::now().into(),
            &|_| Binding::Free,
        );
        app.store
            .snapshot()?
            .query(&app.evaluator, query, deadline, |results| write(results, &request, output))?
    })
    .await
}

fn write(results: QueryResults<'_>, request: &Incoming, output: &mut Output) -> Result<()> {
    match results {
        QueryResults::Boolean(answer) => {
            let format = output.choose(negotiate(request, RESULTS)?);
            QueryResultsSerializer::from_format(format)
                .serialize_boolean_to_writer(output, answer)?;
        }
        QueryResults::Solutions(rows) => {
            let serializer =
                QueryResultsSerializer::from_format(output.choose(negotiate(request, RESULTS)?));
            let mut serializer =
                serializer.serialize_solutions_to_writer(output, rows.variables().to_vec())?;
            for row in rows {
                serializer.serialize(&row?)?;
            }
            serializer.finish()?;
        }
        QueryResults::Graph(triples) => {
            let mut serializer =
                RdfSerializer::from_format(output.choose(negotiate(request, GRAPH)?))
                    .for_writer(output);
            for triple in triples {
                serializer.serialize_triple(&triple?)?;
            }
            serializer.finish()?;
        }
    }
    Ok(())
}

pub async fn update(app: Arc<App>, request: Incoming) -> Result<Response> {
    if request.head.method != Method::POST {
        return Err(request.wrong_method("POST for an update"));
    }
    if request.has("query") {
        return Err(Failure::bad_request("this takes an update alone, as the parameter update"));
    }
    let (is_form, origin) = (request.is(FORM), request.origin());
    let applied = app.write(move |app| {
        let using = request.dataset("using-graph-uri", "using-named-graph-uri")?;
        let load = |source: &_, into: &_| app.fetcher.load(source, into);
        Ok(Request::parse(
            &sparql::parser(),
            request.sparql("update", UPDATE)?,
            using.as_ref(),
            origin,
            &load,
        )?)
    });
    let commit = commit_header(&applied.await?);
    Ok(if is_form {
        (commit, Html("<!DOCTYPE html>\n<title>Success</title>\n<p>Update succeeded</p>\n"))
            .into_response()
    } else {
        (StatusCode::NO_CONTENT, commit, ()).into_response()
    })
}
