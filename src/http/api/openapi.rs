//! The parts of the OpenAPI document that all operations share.

use std::sync::Arc;

use utoipa::openapi::path::{Operation, Paths};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{
    ComponentsBuilder, Content, InfoBuilder, OpenApi, OpenApiBuilder, Ref, Response,
    ResponseBuilder,
};
use utoipa_axum::router::UtoipaMethodRouter;

use crate::http::App;
use crate::http::access::Requirement;
use crate::http::error::ProblemDetails;

/// The operations of one path, with their handlers and their descriptions.
pub type Routes = UtoipaMethodRouter<Arc<App>>;

const DESCRIPTION: &str = "Triggers for any RDF store. `x-right` names the right that an operation \
    needs once there are users: `any` is met by each of them, `events` by `write` or by a source's \
    token, and `metrics` also by `read` and `rules`. With no users and no OIDC provider, the dataset is open, and the rest answers only a loopback client.";

const USER: &str = "user";
const TOKEN: &str = "oidc";
const SOURCE: &str = "source";

/// The document without its operations.
pub fn base() -> OpenApi {
    let info = InfoBuilder::new()
        .title("Triplewire")
        .version(env!("CARGO_PKG_VERSION"))
        .description(Some(DESCRIPTION));
    let details = Content::new(Some(Ref::from_schema_name("ProblemDetails")));
    let problem = ResponseBuilder::new()
        .description("An error, as RFC 9457 says")
        .content("application/problem+json", details);
    let components = ComponentsBuilder::new()
        .security_scheme(USER, SecurityScheme::Http(Http::new(HttpAuthScheme::Basic)))
        .security_scheme(TOKEN, SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)))
        .security_scheme(SOURCE, SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)))
        .schema_from::<ProblemDetails>()
        .response("Problem", problem.build())
        .response("Text", response("Plain text", "text/plain"));
    OpenApiBuilder::new()
        .info(info.build())
        .security(Some([scheme(USER), scheme(TOKEN)]))
        .components(Some(components.build()))
        .build()
}

/// The response of an error under `/-/`.
pub fn problem() -> Ref {
    Ref::from_response_name("Problem")
}

/// The response of an error of the dataset.
pub fn text() -> Ref {
    Ref::from_response_name("Text")
}

/// A response whose body has no JSON schema.
pub fn response(description: &str, media_type: &str) -> Response {
    ResponseBuilder::new().description(description).content(media_type, Content::default()).build()
}

/// Adds what an operation requires of its caller, and how it reports an error.
pub fn complete(operation: &mut Operation, requirement: Requirement, error: Ref) {
    operation.extensions = Some([("x-right", requirement.name())].into_iter().collect());
    operation.security = match requirement {
        Requirement::Nothing | Requirement::NoLogin => Some(Vec::new()),
        Requirement::PostEvents => Some(vec![scheme(USER), scheme(TOKEN), scheme(SOURCE)]),
        Requirement::AnyRight | Requirement::Metrics | Requirement::Right(_) => None,
    };
    operation.responses.responses.entry("default".into()).or_insert(error.into());
    // utoipa tags each operation with the name of its Rust module.
    operation.tags = None;
}

pub fn operations_of(paths: &mut Paths) -> impl Iterator<Item = &mut Operation> {
    let items = paths.paths.values_mut();
    items
        .flat_map(|item| {
            [&mut item.get, &mut item.put, &mut item.post, &mut item.patch, &mut item.delete]
        })
        .flatten()
}

fn scheme(name: &str) -> SecurityRequirement {
    SecurityRequirement::new(name, Vec::<String>::new())
}
