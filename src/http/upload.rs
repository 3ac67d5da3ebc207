//! The documents that a Graph Store write brings: its body, or each file of a multipart form.

use std::convert::Infallible;

use axum::body::Bytes;
use http::StatusCode;
use http::header::CONTENT_TYPE;
use oxrdfio::RdfFormat;
use triplewire_sparql::Spelling;
use triplewire_sparql::term::Quad;

use super::error::{HttpError, Result};
use super::request::HttpRequest;
use super::{App, body};
use crate::config::Limits;
use crate::outside::charset;
use crate::store::document::{self, Destination, Document, ParseError};

const FORMATS: &str = "an RDF media type such as text/turtle, application/n-triples, \
    application/trig, application/n-quads, application/rdf+xml or application/ld+json";

pub struct File {
    pub format: RdfFormat,
    pub bytes: Bytes,
    charset: Option<String>,
}

impl File {
    pub fn document(&self) -> Document<'_> {
        Document { charset: self.charset.as_deref(), ..Document::new(self.format, &self.bytes) }
    }

    /// It blocks, since JSON-LD may have contexts to fetch.
    pub fn quads(
        &self,
        app: &App,
        base: &str,
        destination: Destination<'_>,
        spelling: Spelling,
    ) -> Result<Vec<Quad>> {
        let document =
            Document { base, contexts: Some(app.fetcher.context_loader()), ..self.document() };
        document.quads(destination, spelling, app.limits.quads()).map_err(|error| match error {
            ParseError::Limit(exceeded) => exceeded.into(),
            error => {
                HttpError::bad_request(format!("the body is not valid {}: {error}", self.format))
            }
        })
    }
}

#[derive(Default)]
pub struct Upload {
    pub files: Vec<File>,
    /// The form's field `graph`, as Fuseki's upload service has it.
    pub graph: Option<String>,
}

impl Upload {
    pub async fn read(request: &HttpRequest, limits: &Limits) -> Result<Self> {
        if !request.is("multipart/form-data") {
            let format = upload_format(request.media_type.as_deref(), None);
            let format = format.ok_or_else(|| request.wrong_media_type(FORMATS))?;
            let file =
                File { format, bytes: request.body.clone(), charset: request.charset.clone() };
            return Ok(Self { files: vec![file], graph: None });
        }
        let broken =
            |error| HttpError::bad_request(format!("the multipart body cannot be read: {error}"));
        let boundary =
            multer::parse_boundary(request.head.headers[CONTENT_TYPE].to_str().unwrap_or_default())
                .map_err(broken)?;
        let mut parts = multer::Multipart::new(
            tokio_stream::once(Ok::<_, Infallible>(request.body.clone())),
            boundary,
        );
        let mut upload = Self::default();
        let mut size = 0;
        while let Some(part) = parts.next_field().await.map_err(broken)? {
            if part.name() == Some("graph") && part.file_name().is_none() {
                upload.graph = Some(part.text().await.map_err(broken)?);
                continue;
            }
            let unpacked_name = part.file_name().and_then(|name| name.strip_suffix(".gz"));
            let is_gzipped = unpacked_name.is_some();
            let media_type = part.content_type().map(|media_type| media_type.essence_str());
            let format = upload_format(media_type, unpacked_name.or(part.file_name()));
            let charset = part.content_type().and_then(|media_type| charset(media_type.as_ref()));
            let name = part.file_name().or(part.name()).unwrap_or_default();
            let unknown = || {
                HttpError::new(
                    StatusCode::UNSUPPORTED_MEDIA_TYPE,
                    format!("the part {name:?} has no known format; give it {FORMATS}"),
                )
            };
            let format = format.ok_or_else(unknown)?;
            let mut bytes = part.bytes().await.map_err(broken)?;
            if is_gzipped {
                bytes = body::gunzip(bytes, limits.body()).await?;
            }
            size += bytes.len();
            if size > limits.max_body {
                return Err(limits.body().exceeded("the unpacked body has", "bytes").into());
            }
            upload.files.push(File { format, bytes, charset });
        }
        if upload.files.is_empty() {
            return Err(HttpError::bad_request("the multipart body has no file"));
        }
        Ok(upload)
    }
}

/// Any JSON is JSON-LD without triples, and would empty the graph that it replaces. So an upload
/// is JSON-LD only if it says so.
fn upload_format(media_type: Option<&str>, file_name: Option<&str>) -> Option<RdfFormat> {
    let says_json_ld = media_type == Some("application/ld+json")
        || file_name.is_some_and(|name| name.to_lowercase().ends_with(".jsonld"));
    let format = document::format(media_type, file_name)?;
    (says_json_ld || !matches!(format, RdfFormat::JsonLd { .. })).then_some(format)
}
