//! The SPARQL Protocol and the Graph Store Protocol in the API: their routes for the rules and the
//! history, and their descriptions, which the dataset shares.

use axum::extract::State;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use utoipa::openapi::path::{
    Operation, OperationBuilder, Parameter, ParameterBuilder, ParameterIn,
};
use utoipa::openapi::request_body::{RequestBody, RequestBodyBuilder};
use utoipa::openapi::{
    self as document, Content, HeaderBuilder, HttpMethod, Object, Paths, Required, ResponseBuilder,
    Type,
};

use super::extract::{ApiRequest, ApiResult, AppState};
use super::openapi::{self, Routes};
use crate::http::access::Requirement;
use crate::http::accounts::Right;
use crate::http::graphs::Graphs;
use crate::http::protocol::QueryTarget;
use crate::http::request::{FORM, SPARQL_QUERY, SPARQL_UPDATE};
use crate::http::{graph_store, history, protocol};

const RDF_MEDIA_TYPES: [&str; 7] = [
    "text/turtle",
    "application/trig",
    "application/n-triples",
    "application/n-quads",
    "application/rdf+xml",
    "application/ld+json",
    "multipart/form-data",
];

/// An operation of one of the two protocols.
#[derive(Clone, Copy)]
enum Service {
    GetQuery,
    PostQuery,
    Update,
    GetGraph,
    PutGraph,
    PostGraph,
    DeleteGraph,
    Validate,
    /// A query or a read of graphs, as the parameters decide.
    GetDataset,
    /// An update, a query or an upload, as the body decides.
    PostDataset,
}

const QUERY_DATASET: &str = "Query the dataset";
const GET_GRAPH: &str = "Read a graph, or all graphs";
const PUT_GRAPH: &str = "Replace a graph, or all graphs";
const POST_GRAPH: &str = "Add to a graph, or to all graphs";
const DELETE_GRAPH: &str = "Drop a graph";

/// A service, with the id and the summary of its operation at one path.
type Described = (Service, &'static str, &'static str);

pub fn history_query() -> Routes {
    async fn query(State(app): AppState, ApiRequest(request): ApiRequest) -> ApiResult<Response> {
        let partial = history::partial_header(&app).await?;
        Ok((partial, protocol::query(app, QueryTarget::History, request).await?).into_response())
    }
    let summary = "Query the latest firings and the open instances";
    let services = [
        (Service::GetQuery, "queryHistory", summary),
        (Service::PostQuery, "postHistoryQuery", summary),
    ];
    (Vec::new(), paths("/-/history/sparql", &services), get(query).post(query))
}

pub fn rules_query() -> Routes {
    async fn query(State(app): AppState, ApiRequest(request): ApiRequest) -> ApiResult<Response> {
        Ok(protocol::query(app, QueryTarget::Graphs(Graphs::Rules), request).await?)
    }
    let summary = "Query the rules";
    let services = [
        (Service::GetQuery, "queryRules", summary),
        (Service::PostQuery, "postRulesQuery", summary),
    ];
    (Vec::new(), paths("/-/rules/sparql", &services), get(query).post(query))
}

pub fn rules_update() -> Routes {
    async fn update(State(app): AppState, ApiRequest(request): ApiRequest) -> ApiResult<Response> {
        Ok(protocol::update(app, Graphs::Rules, request, false).await?)
    }
    let summary = "Update the rules. 422 if the result is not a sound set.";
    let services = [(Service::Update, "updateRules", summary)];
    (Vec::new(), with_preconditions(paths("/-/rules/update", &services)), post(update))
}

pub fn rules_graph_store() -> Routes {
    async fn serve(State(app): AppState, ApiRequest(request): ApiRequest) -> ApiResult<Response> {
        let target = graph_store::indirect(&request)?;
        Ok(graph_store::serve(app, Graphs::Rules, request, target).await?)
    }
    let services = [
        (Service::GetGraph, "getRuleGraph", GET_GRAPH),
        (Service::PutGraph, "putRuleGraph", PUT_GRAPH),
        (Service::PostGraph, "postRuleGraph", POST_GRAPH),
        (Service::DeleteGraph, "deleteRuleGraph", DELETE_GRAPH),
    ];
    let handlers = get(serve).put(serve).post(serve).delete(serve);
    (Vec::new(), with_preconditions(paths("/-/rules/data", &services)), handlers)
}

/// Describes the paths of the dataset with this name.
///
/// They have no routes, since their services are told apart by parameters and media types, which a
/// router does not see.
pub fn dataset_paths(dataset: &str) -> Paths {
    use Service::*;

    let query =
        |get_id, post_id| [(GetQuery, get_id, QUERY_DATASET), (PostQuery, post_id, QUERY_DATASET)];
    let root = [
        (GetDataset, "readDataset", "Query the dataset, or without a query read its graphs"),
        (
            PostDataset,
            "postDataset",
            "Update the dataset or add to it. A posted query needs only read.",
        ),
        (PutGraph, "putDataset", PUT_GRAPH),
        (DeleteGraph, "deleteFromDataset", DELETE_GRAPH),
    ];
    let data = [
        (GetGraph, "getGraph", GET_GRAPH),
        (PutGraph, "putGraph", PUT_GRAPH),
        (PostGraph, "postGraph", POST_GRAPH),
        (DeleteGraph, "deleteGraph", DELETE_GRAPH),
    ];
    let server_root = [
        (GetQuery, "queryAtRoot", QUERY_DATASET),
        (Update, "postAtRoot", "Update the dataset. A posted query needs only read."),
    ];
    let all: [(String, &[Described]); _] = [
        (format!("/{dataset}"), &root),
        (format!("/{dataset}/sparql"), &query("sparql", "postSparql")),
        (format!("/{dataset}/query"), &query("query", "postQuery")),
        (format!("/{dataset}/update"), &[(Update, "update", "Update the dataset")]),
        (format!("/{dataset}/data"), &data),
        (format!("/{dataset}/get"), &[(GetGraph, "readGraph", GET_GRAPH)]),
        (format!("/{dataset}/upload"), &[(PostGraph, "upload", "Add the files of a form")]),
        (
            format!("/{dataset}/shacl"),
            &[(Validate, "validate", "Validate the data against the posted shapes")],
        ),
        ("/sparql".into(), &server_root),
    ];
    let mut paths = Paths::new();
    for (path, services) in all {
        for &(service, id, summary) in services {
            let mut operation = service.operation(id, summary);
            openapi::complete(&mut operation, Requirement::Right(service.right()), openapi::text());
            paths.add_path_operation(&path, vec![service.method()], operation);
        }
    }
    paths
}

fn paths(path: &str, services: &[Described]) -> Paths {
    let mut paths = Paths::new();
    for &(service, id, summary) in services {
        paths.add_path_operation(path, vec![service.method()], service.operation(id, summary));
    }
    paths
}

/// Adds the headers by which a write of the rules depends on their version.
fn with_preconditions(mut paths: Paths) -> Paths {
    let headers = [
        ("If-Match", "412 unless the graph, or without one all rules, have this ETag"),
        ("If-None-Match", "With `*`, 412 if the graph exists"),
    ];
    let headers = headers.map(|(name, description)| {
        ParameterBuilder::from(parameter(name, Some(description)))
            .parameter_in(ParameterIn::Header)
            .build()
    });
    for item in paths.paths.values_mut() {
        for write in [&mut item.put, &mut item.post, &mut item.delete].into_iter().flatten() {
            write.parameters.get_or_insert_default().extend(headers.clone().map(Into::into));
        }
    }
    paths
}

impl Service {
    fn method(self) -> HttpMethod {
        match self {
            Self::GetQuery | Self::GetGraph | Self::GetDataset => HttpMethod::Get,
            Self::PostQuery
            | Self::Update
            | Self::PostGraph
            | Self::PostDataset
            | Self::Validate => HttpMethod::Post,
            Self::PutGraph => HttpMethod::Put,
            Self::DeleteGraph => HttpMethod::Delete,
        }
    }

    /// The right that the service needs on the dataset.
    fn right(self) -> Right {
        match self {
            Self::GetQuery
            | Self::PostQuery
            | Self::GetGraph
            | Self::GetDataset
            | Self::Validate => Right::Read,
            _ => Right::Write,
        }
    }

    fn operation(self, id: &str, summary: &str) -> Operation {
        let query = parameter("query", None);
        let graph = parameter("graph", Some("An IRI, or `default`"));
        let results = openapi::response("Results, in the format that Accept asks for", "*/*");
        let rdf = openapi::response("RDF, in the format that Accept asks for", "*/*");
        let update = body(&[SPARQL_UPDATE, FORM]);
        let operation = OperationBuilder::new().operation_id(Some(id)).summary(Some(summary));
        let operation = match self {
            Self::GetQuery => operation.parameter(query).response("200", results),
            Self::PostQuery => {
                operation.request_body(body(&[SPARQL_QUERY, FORM])).response("200", results)
            }
            Self::Update => operation.request_body(update).response("2XX", written()),
            Self::GetGraph => operation.parameter(graph).response("200", rdf),
            Self::PutGraph | Self::PostGraph => operation
                .parameter(graph)
                .request_body(body(&RDF_MEDIA_TYPES))
                .response("2XX", written()),
            Self::DeleteGraph => operation.parameter(graph).response("204", written()),
            Self::Validate => operation
                .parameter(parameter(
                    "graph",
                    Some("An IRI, `default` or `union`. Without it, all graphs are merged."),
                ))
                .parameter(parameter("target", Some("The only target node to validate")))
                .request_body(body(&RDF_MEDIA_TYPES))
                .response("200", rdf),
            Self::GetDataset => {
                operation.parameter(query).parameter(graph).response("200", results)
            }
            Self::PostDataset => {
                operation.parameter(graph).request_body(update).response("2XX", written())
            }
        };
        operation.build()
    }
}

fn parameter(name: &str, description: Option<&str>) -> Parameter {
    ParameterBuilder::new()
        .name(name)
        .parameter_in(ParameterIn::Query)
        .required(Required::False)
        .description(description)
        .schema(Some(Object::with_type(Type::String)))
        .build()
}

fn body(media_types: &[&str]) -> Option<RequestBody> {
    let mut body = RequestBodyBuilder::new();
    for media_type in media_types {
        body = body.content(*media_type, Content::default());
    }
    Some(body.build())
}

fn written() -> document::Response {
    let number = |description: &str| {
        HeaderBuilder::new()
            .description(Some(description))
            .schema(Some(Object::with_type(Type::Integer)))
            .build()
    };
    ResponseBuilder::new()
        .description("The write took effect whole")
        .header("Triplewire-Commit", number("The commit's number, if the dataset changed"))
        .header("Triplewire-Dropped", number("How many open instances a change of rules dropped"))
        .build()
}
