//! The console's files, which `console/` builds.

use std::sync::LazyLock;

use axum::response::{IntoResponse, Redirect};
use http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, ETAG, IF_NONE_MATCH,
    X_CONTENT_TYPE_OPTIONS,
};
use http::{HeaderMap, StatusCode as Status};
use triplewire_sparql::term::digest;

use super::{Answer, Segment};
use crate::http::failure::HttpError;

/// The editor makes style sheets of its own. Nothing else may be inline, or come from elsewhere.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; \
    img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

macro_rules! files {
    ($($name:literal: $media_type:literal),*) => {
        [$(($name, concat!($media_type, "; charset=utf-8"), include_str!(concat!("../../../console/dist/", $name)))),*]
    };
}

/// Each with its name, its media type and its text.
static FILES: [(&str, &str, &str); 4] = files!(
    "index.html": "text/html",
    "console.js": "text/javascript",
    "console.css": "text/css",
    "licences.txt": "text/plain"
);

static VERSION: LazyLock<String> =
    LazyLock::new(|| format!("\"{:x}\"", digest(FILES.map(|(.., text)| text))));

pub async fn page(headers: HeaderMap) -> Answer {
    serve(FILES[0], &headers)
}

/// The page's links are relative, so that it also works under a reverse proxy's own path.
pub async fn to_page() -> Redirect {
    Redirect::permanent("../ui")
}

pub async fn file(Segment(name): Segment, headers: HeaderMap) -> Answer {
    let file = FILES[1..].iter().find(|(own, ..)| *own == name);
    let missing =
        || HttpError::new(Status::NOT_FOUND, "the console has no such file; it is at /-/ui");
    serve(*file.ok_or_else(missing)?, &headers)
}

fn serve((_, media_type, text): (&str, &'static str, &'static str), request: &HeaderMap) -> Answer {
    let headers = [
        (CONTENT_TYPE, media_type),
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (CACHE_CONTROL, "no-cache"),
        (ETAG, VERSION.as_str()),
    ];
    Ok(match request.get(IF_NONE_MATCH) {
        Some(tag) if *tag == *VERSION => (Status::NOT_MODIFIED, headers).into_response(),
        _ => (headers, text).into_response(),
    })
}
