//! Serves the console's files, which `console/` builds.

use std::sync::LazyLock;

use axum::response::{IntoResponse, Redirect, Response};
use http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, ETAG, IF_NONE_MATCH,
    X_CONTENT_TYPE_OPTIONS,
};
use http::{HeaderMap, StatusCode};
use triplewire_sparql::term::digest;

use super::extract::{ApiResult, Segment};
use crate::http::error::HttpError;

/// The editor makes style sheets of its own. Nothing else may be inline, or come from elsewhere.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; \
    img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

struct File {
    name: &'static str,
    content_type: &'static str,
    text: &'static str,
}

macro_rules! built_file {
    ($name:literal, $media_type:literal) => {
        File {
            name: $name,
            content_type: concat!($media_type, "; charset=utf-8"),
            text: include_str!(concat!("../../../console/dist/", $name)),
        }
    };
}

static PAGE: File = built_file!("index.html", "text/html");
static ASSETS: [File; 3] = [
    built_file!("console.js", "text/javascript"),
    built_file!("console.css", "text/css"),
    built_file!("licences.txt", "text/plain"),
];

/// The entity tag that all files share.
static VERSION: LazyLock<String> = LazyLock::new(|| {
    let texts = [&PAGE].into_iter().chain(&ASSETS).map(|file| file.text);
    format!("\"{:x}\"", digest(texts))
});

/// The console
#[utoipa::path(get, path = "/-/ui", operation_id = "console",
    responses((status = 200, description = "A page", content(("text/html")))))]
pub async fn page(headers: HeaderMap) -> Response {
    serve(&PAGE, &headers)
}

/// Leads to the console
#[utoipa::path(get, path = "/-/ui/", operation_id = "toConsole",
    responses((status = 308, description = "It is at /-/ui")))]
pub async fn redirect() -> Redirect {
    // The page's links are relative, so that it also works under a reverse proxy's own path.
    Redirect::permanent("../ui")
}

/// A file of the console
#[utoipa::path(get, path = "/-/ui/{name}", operation_id = "consoleFile",
    params(("name" = String, Path)),
    responses((status = 200, description = "The file", content(("text/*")))))]
pub async fn file(Segment(name): Segment, headers: HeaderMap) -> ApiResult<Response> {
    match ASSETS.iter().find(|file| file.name == name) {
        Some(file) => Ok(serve(file, &headers)),
        None => Err(HttpError::not_found("the console has no such file; it is at /-/ui").into()),
    }
}

fn serve(file: &File, request: &HeaderMap) -> Response {
    let headers = [
        (CONTENT_TYPE, file.content_type),
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (CACHE_CONTROL, "no-cache"),
        (ETAG, VERSION.as_str()),
    ];
    match request.get(IF_NONE_MATCH) {
        Some(tag) if *tag == *VERSION => (StatusCode::NOT_MODIFIED, headers).into_response(),
        _ => (headers, file.text).into_response(),
    }
}
