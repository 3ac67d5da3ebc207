//! Lists the documents that the rules were written in.

use std::iter::once;

use axum::extract::State;
use axum::response::Response;
use oxrdf::NamedNode;
use serde::Serialize;
use triplewire_engine::rules::{Prefixes, RuleDocument, prefixes_of};
use triplewire_sparql::term::Value;
use utoipa::{IntoParams, ToSchema};

use super::extract::{ApiResult, AppState, Parameters, Params};
use crate::http::error::Result;
use crate::http::request::HttpRequest;
use crate::http::shards::Shards;
use crate::http::stream::stream_json;
use crate::rulebook::{base_of, etag};

/// What the parameter `graph` calls the default graph.
pub const DEFAULT_GRAPH: &str = "default";

#[derive(Serialize, ToSchema)]
struct Documents {
    items: Vec<Document>,
    #[schema(value_type = std::collections::BTreeMap<String, String>)]
    prefixes: Prefixes,
}

/// A file or a graph of rules
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Document {
    graph: String,
    name: String,
    is_file: bool,
    /// Only if the request names the graph
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    turtle: Option<String>,
    /// The ETag of that Turtle, for the If-Match of a write
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    etag: Option<String>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ListParameters {
    /// An IRI, or `default`
    graph: Option<String>,
}

impl Parameters for ListParameters {
    fn parse(request: &HttpRequest, _: &Shards) -> Result<Self> {
        Ok(Self { graph: request.one("graph")?.map(str::to_owned) })
    }
}

/// The files and graphs of rules, or one of them with its Turtle as it was written
#[utoipa::path(get, path = "/-/api/documents", operation_id = "listDocuments",
    params(ListParameters),
    responses((status = 200, description = "Files and graphs of rules", body = Documents)))]
pub async fn list(
    State(app): AppState,
    Params(parameters): Params<ListParameters>,
) -> ApiResult<Response> {
    let response = stream_json(app, move |app, _| {
        let wanted = parameters.graph.as_deref().map(base_named);
        let wanted = wanted.as_deref();
        let rules = app.rulebook.rules();
        let sources =
            rules.sources.iter().filter(|source| wanted.is_none_or(|base| base == source.base));
        let items = sources.clone().map(|source| Document {
            graph: graph_of(source).into(),
            name: source.name.clone(),
            is_file: source.is_file,
            turtle: wanted.map(|_| source.text.clone()),
            etag: wanted.map(|_| etag([&**source])),
        });
        Ok(Documents {
            items: items.collect(),
            prefixes: merge_prefixes(sources.map(|source| &**source)),
        })
    });
    Ok(response.await?)
}

/// The name of a document's graph, as the parameter `graph` takes it.
pub fn graph_of(source: &RuleDocument) -> &str {
    if source.base.is_empty() { DEFAULT_GRAPH } else { &source.base }
}

/// The base of the document that the parameter `graph` names.
pub fn base_named(graph: &str) -> String {
    let iri = (graph != DEFAULT_GRAPH).then(|| Value::new(NamedNode::new_unchecked(graph)));
    base_of(iri.as_ref())
}

/// A prefix means what the first document says, and files come first. Its other meanings get numbers.
fn merge_prefixes<'s>(sources: impl Iterator<Item = &'s RuleDocument>) -> Prefixes {
    let mut merged = Prefixes::new();
    for (name, iri) in sources.flat_map(|source| prefixes_of(std::slice::from_ref(source))) {
        let stem = if name.is_empty() { "ns" } else { &name };
        let mut names = once(name.clone()).chain((2..).map(|number| format!("{stem}{number}")));
        if let Some(free) = names.find(|name| merged.get(name).is_none_or(|known| *known == iri)) {
            merged.insert(free, iri);
        }
    }
    merged
}
