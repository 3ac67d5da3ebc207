//! SHACL's reports: on the data against posted shapes, as in Fuseki's SHACL service, and on a write that is refused.

use std::io;
use std::sync::Arc;
use std::time::SystemTime;

use axum::response::Response;
use http::Method;
use oxrdf::{GraphNameRef, Triple};
use oxrdfio::RdfFormat;
use triplewire_sparql::guard::Deadline;
use triplewire_sparql::limits::Syntax;
use triplewire_sparql::shacl::{self, DataGraph, Shapes, ShapesGraph, ValidationResult};
use triplewire_sparql::term::{Value, lexical};
use triplewire_sparql::{BASE, Spelling};

use super::App;
use super::error::{HttpError, Result};
use super::negotiate::CONSTRUCTED;
use super::request::HttpRequest;
use super::serialize::DocumentWriter;
use super::stream::stream;
use super::upload::{File, Upload};
use crate::store::document::Destination;
use crate::store::{Refusal, States, UpdateError};

pub async fn validate(app: Arc<App>, request: HttpRequest) -> Result<Response> {
    if request.head.method != Method::POST {
        return Err(request.wrong_method("POST", "for a validation"));
    }
    request.allow_only(&["graph", "default", "target", "output", "format"])?;
    let mut graph = data_graph(&request)?;
    let target = request.one("target")?.map(lexical::iri).transpose();
    let target =
        target.map_err(|error| HttpError::bad_request(format!("target {error}")))?.map(Value::new);
    let files = Upload::read(&request, &app.limits).await?.files;
    stream(app, move |app, output| {
        let shapes = read_shapes(app, &files)?;
        let credentials = request.credentials();
        if graph == DataGraph::Default {
            graph = app.data.default_graph(&credentials)?;
        }
        let deadline = Deadline::after(app.limits.query_timeout).cancelled_by(&output.cancel);
        let now = SystemTime::now().into();
        let results = app.data.read_as(&credentials, |states: States<'_>| {
            if let DataGraph::Named(name) = &graph
                && !states.has_graph(&Value::new(name.clone()))?
            {
                return Ok(Err(UpdateError::NoSuchGraph(Value::new(name.clone()))));
            }
            let validate = |[_, data]: [&dyn shacl::Data; 2]| {
                shapes.validate(data, target.as_ref(), now, app.limits.quads())
            };
            Ok(Ok(states.validate(&graph, deadline.clone(), validate)?))
        })?;
        let results = results.map_err(HttpError::not_found)?;
        Ok(write_report(&results, DocumentWriter::start(&request, &CONSTRUCTED, output)?)?)
    })
    .await
}

/// If the format cannot hold the report, the client gets the message.
pub fn refusal_with_report(
    refusal: Box<Refusal>,
    (media_type, format): (&'static str, RdfFormat),
) -> HttpError {
    let mut body = Vec::new();
    let written = write_report(&refusal.violations, DocumentWriter::new(format, &mut body));
    let document = written.is_ok().then(|| Box::new((media_type, body)));
    HttpError { document, ..UpdateError::Refused(refusal).into() }
}

fn write_report(
    results: &[ValidationResult],
    mut document: DocumentWriter<impl io::Write>,
) -> io::Result<()> {
    for triple in shacl::report(results) {
        document.add(triple.as_ref().in_graph(GraphNameRef::DefaultGraph))?;
    }
    document.finish()
}

fn data_graph(request: &HttpRequest) -> Result<DataGraph> {
    Ok(match (request.one("graph")?, request.has("default")) {
        (Some(_), true) => {
            return Err(HttpError::bad_request("give either graph or default, not both"));
        }
        (None, false) => DataGraph::All,
        (None, true) | (Some("default"), _) => DataGraph::Default,
        (Some("union"), _) => DataGraph::AllNamed,
        (Some(name), _) => lexical::iri(name)
            .map_err(|error| HttpError::bad_request(format!("the graph name {error}")))?
            .into(),
    })
}

/// Their queries may use the prefixes of the documents.
fn read_shapes(app: &App, files: &[File]) -> Result<Shapes> {
    let mut triples = Vec::new();
    let mut parser = triplewire_sparql::parser();
    for file in files {
        let quads = file.quads(app, BASE, Destination::Dataset, Spelling::Normal)?;
        triples.extend(quads.into_iter().filter_map(|quad| quad.into_rdf().map(Triple::from)));
        for (name, iri) in file.document().prefixes() {
            parser = parser.with_prefix(&name, &iri);
        }
    }
    let graph = ShapesGraph::new(triples, Box::new(|_| (parser.clone(), Syntax::configured())));
    graph.load(None).map_err(HttpError::bad_request)
}
