//! A request that has been read whole: its parameters, its media type and its body.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::Request;
use http::header::{ALLOW, AUTHORIZATION, CONTENT_ENCODING, CONTENT_TYPE, EXPECT};
use http::request::Parts;
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use mediatype::MediaType;
use oxrdf::NamedNode;
use percent_encoding::percent_decode;
use serde::de::DeserializeOwned;
use spargebra::algebra::QueryDataset;
use triplewire_engine::event::OUTSIDE;
use triplewire_sparql::limits::{check_json, memory};
use triplewire_sparql::term::{Name, lexical};
use url::form_urlencoded;

use super::accounts::Caller;
use super::error::{HttpError, Result};
use super::long_url::LongQuery;
use super::public_url::PublicUrl;
use super::{App, body};
use crate::input::Format;
use crate::outside::charset;
use crate::store::upstream::Credentials;

pub const FORM: &str = "application/x-www-form-urlencoded";
pub const SPARQL_QUERY: &str = "application/sparql-query";
pub const SPARQL_UPDATE: &str = "application/sparql-update";

pub struct HttpRequest {
    pub head: Parts,
    /// The parameters of the URL, and then those of a posted form.
    parameters: Vec<(String, String)>,
    /// The media type of the body, in lower case and without parameters.
    pub media_type: Option<String>,
    pub charset: Option<String>,
    pub body: Bytes,
    pub caller: Caller,
    scheme: &'static str,
}

impl axum::extract::FromRequest<Arc<App>> for HttpRequest {
    type Rejection = HttpError;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self> {
        let (mut head, body) = request.into_parts();
        let is_gzipped = is_gzip(&head.headers)?;
        // A store behind this server gets the body unpacked.
        head.headers.remove(CONTENT_ENCODING);
        // A store behind this server might go by another `Content-Type` than the one read here.
        if head.headers.get_all(CONTENT_TYPE).iter().count() > 1 {
            return Err(HttpError::bad_request("the request has more than one Content-Type"));
        }
        let content_type = head.headers.get(CONTENT_TYPE).filter(|_| head.method != Method::GET);
        let content_type = content_type.map(|value| String::from_utf8_lossy(value.as_bytes()));
        let media_type = content_type.as_deref().map(essence).transpose()?;
        let charset = content_type.as_deref().and_then(charset);
        let mut body = body::read(body, &app.limits, head.headers.contains_key(EXPECT)).await?;
        if is_gzipped && !body.is_empty() {
            body = body::gunzip(body, app.limits.body()).await?;
        }
        let long_query = head.extensions.get::<LongQuery>().map(|LongQuery(query)| &query[..]);
        let mut parameters =
            decode(long_query.unwrap_or(head.uri.query().unwrap_or_default().as_bytes()))?;
        if long_query.is_some() && !parameters.iter().any(|(name, _)| name == "query") {
            return Err(HttpError::new(
                StatusCode::URI_TOO_LONG,
                "only a query may have a URL of this length",
            ));
        }
        if head.method == Method::POST && media_type.as_deref() == Some(FORM) {
            parameters.extend(decode(&body)?);
        }
        let caller = head.extensions.get().cloned().unwrap_or_else(Caller::nobody);
        Ok(Self { head, parameters, media_type, charset, body, caller, scheme: app.scheme })
    }
}

impl HttpRequest {
    /// Every value of a parameter.
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.parameters.iter().filter(move |(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    pub fn has(&self, name: &str) -> bool {
        self.all(name).next().is_some()
    }

    pub fn has_parameters(&self) -> bool {
        !self.parameters.is_empty()
    }

    /// The value of a parameter that may be given once at most.
    pub fn one<'a>(&'a self, name: &'a str) -> Result<Option<&'a str>> {
        match self.all(name).collect::<Vec<_>>()[..] {
            [_, _, ..] => {
                Err(HttpError::bad_request(format!("the parameter {name} is given more than once")))
            }
            ref values => Ok(values.first().copied()),
        }
    }

    /// What a parameter that takes one of two words stands for.
    pub fn either<T>(&self, name: &str, choices: [(&str, T); 2]) -> Result<Option<T>> {
        let [(first_word, first), (second_word, second)] = choices;
        match self.one(name)? {
            None => Ok(None),
            Some(word) if word == first_word => Ok(Some(first)),
            Some(word) if word == second_word => Ok(Some(second)),
            Some(other) => Err(HttpError::bad_request(format!(
                "{name} must be {first_word} or {second_word}, not {other:?}"
            ))),
        }
    }

    /// A parameter that is `true` or `false`, and false if it is missing.
    pub fn flag(&self, name: &str) -> Result<bool> {
        Ok(self.either(name, [("true", true), ("false", false)])?.unwrap_or(false))
    }

    /// Refuses any parameter but these, since a misspelt one would be ignored in silence.
    pub fn allow_only(&self, names: &[&str]) -> Result<()> {
        match self.parameters.iter().find(|(name, _)| !names.contains(&name.as_str())) {
            Some((name, _)) => Err(HttpError::bad_request(format!(
                "unknown parameter {name:?}; use {}",
                names.join(", ")
            ))),
            None => Ok(()),
        }
    }

    pub fn is_query(&self) -> bool {
        self.has("query") || self.is(SPARQL_QUERY)
    }

    pub fn is_update(&self) -> bool {
        self.has("update") || self.is(SPARQL_UPDATE)
    }

    /// Whether the body has this media type.
    pub fn is(&self, media_type: &str) -> bool {
        self.media_type.as_deref() == Some(media_type)
    }

    pub fn wrong_media_type(&self, wanted: &str) -> HttpError {
        let given = self.media_type.as_deref().unwrap_or("missing");
        HttpError::new(
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            format!("the Content-Type is {given}; use {wanted}"),
        )
    }

    pub fn wrong_method(&self, allowed: &'static str, context: &str) -> HttpError {
        let message = format!("{} is not allowed {context}; use {allowed}", self.head.method);
        let headers = vec![(ALLOW, HeaderValue::from_static(allowed))];
        HttpError { headers, ..HttpError::new(StatusCode::METHOD_NOT_ALLOWED, message) }
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        if !self.is("application/json") {
            return Err(self.wrong_media_type("application/json"));
        }
        check_json(self.text()?.as_bytes())?;
        // The parser's message quotes a value of the wrong type, which may be a password. Only the
        // message tells that error from the others in the data.
        serde_json::from_str(self.text()?).map_err(|error| match error.to_string() {
            cause if cause.starts_with("invalid type") => HttpError::bad_request(format!(
                "the value that ends at line {} column {} has the wrong type",
                error.line(),
                error.column()
            )),
            cause => HttpError::bad_request(format!("the body is wrong: {cause}")),
        })
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.headers.get(name).and_then(|value| str::from_utf8(value.as_bytes()).ok())
    }

    pub fn text(&self) -> Result<&str> {
        let text = str::from_utf8(&self.body)
            .map_err(|error| HttpError::bad_request(format!("the body is not UTF-8: {error}")))?;
        Ok(without_byte_order_mark(text))
    }

    /// A query or update, as the parameter `name` or as a body of `media_type`.
    pub fn sparql<'a>(&'a self, name: &'a str, media_type: &str) -> Result<&'a str> {
        let is_post = self.head.method == Method::POST;
        match self.one(name)? {
            Some(_) if self.is(media_type) => {
                Err(HttpError::bad_request(format!("the {name} is both a parameter and the body")))
            }
            Some(text) => Ok(without_byte_order_mark(text)),
            None if self.is(media_type) => self.text(),
            None if is_post && !self.is(FORM) => {
                Err(self.wrong_media_type(&format!("{media_type} or {FORM}")))
            }
            None => Err(HttpError::bad_request(format!(
                "the request has no parameter {name}, and no body of {media_type}"
            ))),
        }
    }

    pub fn update_text(&self) -> Result<&str> {
        self.sparql("update", SPARQL_UPDATE)
    }

    /// The IRIs that a parameter gives.
    pub fn graphs(&self, name: &str) -> Result<Vec<NamedNode>> {
        let iri = |text: &str| {
            lexical::iri(text).map_err(|error| HttpError::bad_request(format!("{name} {error}")))
        };
        // Query forms send their empty fields too.
        self.all(name).filter(|text| !text.is_empty()).map(iri).collect()
    }

    /// The dataset that the protocol's two parameters give, if any.
    pub fn dataset(&self, default: &str, named: &str) -> Result<Option<QueryDataset>> {
        let default = self.graphs(default)?;
        let named = self.graphs(named)?;
        Ok((!default.is_empty() || !named.is_empty())
            .then_some(QueryDataset { default, named: Some(named) }))
    }

    pub fn credentials(&self) -> Credentials {
        self.caller.credentials(self.head.headers.get(AUTHORIZATION).cloned())
    }

    pub fn public_url(&self) -> PublicUrl {
        PublicUrl::of(&self.head.headers, self.scheme)
    }

    pub fn origin(&self) -> Result<Name> {
        let header = self.head.headers.get("triplewire-origin");
        let origin =
            header.map(|value| String::from_utf8_lossy(value.as_bytes())).unwrap_or_default();
        if origin == OUTSIDE {
            let cause = "the origin \"outside\" is kept for writes that went past Triplewire; choose another";
            return Err(HttpError::bad_request(cause));
        }
        Ok(origin.into())
    }
}

fn without_byte_order_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

fn is_gzip(headers: &HeaderMap) -> Result<bool> {
    let is =
        |value: &HeaderValue, name: &str| value.as_bytes().eq_ignore_ascii_case(name.as_bytes());
    let encodings = headers.get_all(CONTENT_ENCODING).into_iter();
    match Vec::from_iter(encodings.filter(|encoding| !is(encoding, "identity")))[..] {
        [] => Ok(false),
        [only] if is(only, "gzip") || is(only, "x-gzip") => Ok(true),
        _ => Err(HttpError::new(
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            "send the body with the Content-Encoding gzip, or with none",
        )),
    }
}

/// The media type in a `Content-Type`. A charset that cannot be read is refused.
fn essence(content_type: &str) -> Result<String> {
    let unsupported = |cause| {
        HttpError::new(
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            format!("the Content-Type {content_type:?} {cause}"),
        )
    };
    let media_type = MediaType::parse(content_type).map_err(|_| unsupported("is malformed"))?;
    let essence = media_type.essence().to_string().to_lowercase();
    let is_utf8 =
        matches!(charset(content_type).as_deref(), None | Some("utf-8" | "utf8" | "us-ascii"));
    if !is_utf8 && !matches!(Format::of(&essence), Some(Format::Csv(_) | Format::Xml)) {
        return Err(unsupported("names a charset other than UTF-8"));
    }
    Ok(essence)
}

/// The parameters in a query string or a form.
fn decode(encoded: &[u8]) -> Result<Vec<(String, String)>> {
    memory::check_available(
        2 * encoded.len() + 64 * encoded.iter().filter(|byte| **byte == b'&').count(),
    )?;
    // The form decoder would put U+FFFD in place of bad bytes, and that would be stored.
    percent_decode(encoded).decode_utf8().map_err(|error| {
        HttpError::bad_request(format!("the parameters are not UTF-8: {error}"))
    })?;
    Ok(form_urlencoded::parse(encoded).into_owned().collect())
}
