//! Forwards requests to the upstream store, whose answers stream back unchanged.

use std::net::IpAddr;

use axum::body::{Body, Bytes};
use axum::response::Response;
use http::header::{self, CONTENT_TYPE, HeaderName, LOCATION};
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use percent_encoding::percent_decode_str;
use tokio::task::block_in_place;
use tower_http::timeout::TimeoutBody;
use url::{Host, Url, form_urlencoded};

use super::accounts::{Caller, Right};
use super::error::{HttpError, Result};
use super::long_url::LongQuery;
use super::request::{FORM, HttpRequest, SPARQL_QUERY};
use super::stream::COMMIT;
use super::{App, access, protocol};
use crate::store::Target;
use crate::store::upstream::{Endpoints, Upstream, UpstreamError, with_parameters};

/// The headers that concern one connection, and not the message.
const HOP_BY_HOP_HEADERS: [&str; 9] = [
    "connection",
    "keep-alive",
    "proxy-authorization",
    "proxy-authenticate",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
    "expect",
];
/// The parameters of a query that are passed on. Virtuoso has others, which make a query load data.
const QUERY_PARAMETERS: [&str; 9] = [
    "default-graph-uri",
    "named-graph-uri",
    "format",
    "output",
    "results",
    "timeout",
    "maxrows",
    "callback",
    "debug",
];
/// Checking a query of more bytes than this takes too long for an async task.
const LONG_QUERY_BYTES: usize = 1 << 16;

pub struct Forwarder<'a> {
    pub app: &'a App,
    pub upstream: &'a Upstream,
    pub endpoints: &'a Endpoints,
}

impl Forwarder<'_> {
    /// Says which commit an answer shows. That is known if the store reads from a snapshot, which it has taken before it
    /// begins to answer, and no write has come between.
    pub async fn with_commit(
        &self,
        answer: impl Future<Output = Result<Response>>,
    ) -> Result<Response> {
        let settled = || self.app.data.proxy.as_ref()?.settled_commit();
        let before = settled().filter(|_| self.endpoints.dialect.profile().is_atomic);
        let mut response = answer.await?;
        response.headers_mut().remove(COMMIT);
        if let Some(commit) =
            before.filter(|_| before == settled() && response.status().is_success())
        {
            response.headers_mut().insert(COMMIT, commit.into());
        }
        Ok(response)
    }

    pub async fn query(&self, request: HttpRequest) -> Result<Response> {
        self.query_at(&self.endpoints.query, request).await
    }

    async fn query_at(&self, url: &str, mut request: HttpRequest) -> Result<Response> {
        // No URL of that length can be sent on, so the same parameters go as a form.
        if let Some(LongQuery(form)) = request.head.extensions.remove() {
            request.head.method = Method::POST;
            request.head.headers.insert(CONTENT_TYPE, HeaderValue::from_static(FORM));
            request.media_type = Some(FORM.into());
            request.body = form;
        }
        let text = protocol::query_text(&request)?;
        let vet = || self.upstream.check_query(self.endpoints, text);
        let services = if text.len() > LONG_QUERY_BYTES { block_in_place(vet) } else { vet() };
        for endpoint in services.map_err(HttpError::bad_request)? {
            let refuse =
                |cause| HttpError::bad_request(format!("SERVICE {endpoint} failed: {cause}"));
            let url = Url::parse(endpoint.as_str()).map_err(|error| refuse(error.to_string()))?;
            self.app.allowed_hosts.permit(&url).await.map_err(|error| refuse(error.to_string()))?;
        }
        if !self.endpoints.dialect.profile().takes_forms {
            let parameters = request.head.uri.query().map(str::to_owned);
            return self.send(url, parameters, request).await;
        }
        let known =
            QUERY_PARAMETERS.iter().flat_map(|name| request.all(name).map(|value| (*name, value)));
        let form = encode(known.chain([("query", text)]));
        if request.head.method != Method::POST {
            request.body = Bytes::new();
            return self.send(url, Some(form), request).await;
        }
        request.head.headers.insert(CONTENT_TYPE, HeaderValue::from_static(FORM));
        request.body = form.into();
        self.send(url, None, request).await
    }

    pub async fn graph(&self, mut request: HttpRequest, target: &Target) -> Result<Response> {
        let name = match target {
            // To Fuseki this is no relative IRI, but all named graphs.
            _ if request.one("graph")? == Some("union") => Some("union".into()),
            Target::Graph(Some(name)) => Some(name.text()),
            _ => None,
        };
        let known = ["output", "format"]
            .iter()
            .flat_map(|name| request.all(name).map(|value| (*name, value)));
        let Some(url) = &self.endpoints.data else {
            let parameters = encode(known.chain([("query", &*construct(target)?)]));
            request.body = Bytes::new();
            return self.send(&self.endpoints.query, Some(parameters), request).await;
        };
        let mut parameters = encode(known.chain(name.as_deref().map(|name| ("graph", name))));
        if *target == Target::Graph(None) {
            parameters += if parameters.is_empty() { "default" } else { "&default" };
        }
        request.body = Bytes::new();
        self.send(url, Some(parameters), request).await
    }

    /// Forwards a path outside the dataset. Another name may lead to the same data, so nothing that could
    /// write passes, except to Fuseki's admin API.
    pub async fn other_path(&self, request: HttpRequest, client: IpAddr) -> Result<Response> {
        let refuse = |cause: &str| Err(HttpError::new(StatusCode::FORBIDDEN, cause));
        let method = &request.head.method;
        let path = request.head.uri.path();
        let Some((root, dataset)) = self
            .endpoints
            .dataset
            .rsplit_once('/')
            .filter(|_| self.endpoints.dialect.profile().has_other_paths)
        else {
            return Err(self.app.not_found());
        };
        let root = if root.ends_with('/') { &self.endpoints.dataset } else { root };
        let url = format!("{root}{path}");
        let decoded = percent_decode_str(path).decode_utf8_lossy();
        let segments: Vec<_> = decoded.split('/').filter(|segment| !segment.is_empty()).collect();
        if decoded.contains([';', '\\', '%'])
            || segments.iter().any(|segment| matches!(*segment, "." | ".."))
        {
            return Err(HttpError::bad_request("the path is not in its plain form"));
        }
        let is_admin_api = segments.first() == Some(&"$");
        request.caller.require(if is_admin_api { Right::Accounts } else { Right::Read })?;
        match segments[..] {
            _ if request.is_update() || request.has("request") => {}
            ["$", ..] if self.upstream.is_watched() && !method.is_safe() => {
                return refuse("the store is only watched, so send this to the store itself");
            }
            // Fuseki would take this server for the client, and so any client for a local one.
            ["$", ..]
                if matches!(request.caller, Caller::Anybody)
                    && self.is_upstream_local()
                    && !client.to_canonical().is_loopback() =>
            {
                return refuse("the store's admin API answers only a loopback client");
            }
            ["$", "datasets", name, ..] if name == dataset && method == Method::DELETE => {
                return refuse("removing the dataset would delete its quads unseen; send DROP ALL");
            }
            ["$", "datasets"]
                if method == Method::POST && !(request.is(FORM) || request.body.is_empty()) =>
            {
                return refuse(
                    "a dataset's description could load data unseen; send it to the store itself",
                );
            }
            ["$", ..] => {
                if !method.is_safe() {
                    access::check_origin(self.app, &request.head.headers)?;
                }
                return self.send(&url, request.head.uri.query().map(str::to_owned), request).await;
            }
            _ if request.is_query()
                && (method.is_safe() || request.is(FORM) || request.is(SPARQL_QUERY)) =>
            {
                return self.query_at(&url, request).await;
            }
            _ if method.is_safe() => {
                return self.send(&url, request.head.uri.query().map(str::to_owned), request).await;
            }
            _ => {}
        }
        refuse(&format!(
            "Triplewire cannot see what this would change; write to /{}, or to the store itself if this is other data",
            self.app.dataset
        ))
    }

    fn is_upstream_local(&self) -> bool {
        match self.upstream.url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        }
    }

    async fn send(
        &self,
        url: &str,
        parameters: Option<String>,
        request: HttpRequest,
    ) -> Result<Response> {
        let prefix = request.public_url().prefix;
        let credentials = request.credentials();
        let mut head = request.head;
        let is_repeatable = head.method.is_safe() || url == self.endpoints.query;
        let uri = with_parameters(url, parameters.as_deref());
        head.uri = uri.try_into().map_err(HttpError::bad_request)?;
        head.version = http::Version::HTTP_11;
        remove_hop_by_hop_headers(&mut head.headers);
        head.headers.remove(header::HOST);
        head.headers.remove(header::CONTENT_LENGTH);
        let mut request = http::Request::from_parts(head, request.body);
        credentials.attach(&mut request);
        let answer =
            self.upstream.forward(request, is_repeatable).await.map_err(|error| match error {
                UpstreamError::Timeout(_) => HttpError::upstream_timeout("query-timeout", error),
                error => error.into(),
            })?;

        let (mut head, body) = answer.into_parts();
        head.version = http::Version::HTTP_11;
        remove_hop_by_hop_headers(&mut head.headers);
        // A redirect to the store itself must lead the client back through this server.
        let location = head.headers.get(LOCATION).and_then(|value| {
            let origin = Url::parse(url).ok()?.origin().ascii_serialization();
            let target = value.to_str().ok()?;
            Some(target.strip_prefix(&origin).unwrap_or(target))
        });
        if let Some(path) = location
            .filter(|path| path.starts_with('/') && !path.starts_with("//"))
            .and_then(|path| (prefix + path).try_into().ok())
        {
            head.headers.insert(LOCATION, path);
        }
        Ok(Response::from_parts(
            head,
            Body::new(TimeoutBody::new(self.app.limits.query_timeout, body)),
        ))
    }
}

/// The query that gives a graph, for a store without the Graph Store Protocol.
fn construct(target: &Target) -> Result<String> {
    let pattern = match target {
        Target::Graph(None) => "?s ?p ?o".to_owned(),
        Target::Graph(Some(name)) => format!("GRAPH {name} {{ ?s ?p ?o }}"),
        _ => {
            let cause = "the upstream store has no Graph Store endpoint; ask for one graph, or send a query";
            return Err(HttpError::new(StatusCode::NOT_IMPLEMENTED, cause));
        }
    };
    Ok(format!("CONSTRUCT {{ ?s ?p ?o }} WHERE {{ {pattern} }}"))
}

fn encode<'a>(parameters: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    form_urlencoded::Serializer::new(String::new()).extend_pairs(parameters).finish()
}

fn remove_hop_by_hop_headers(headers: &mut HeaderMap) {
    let listed = headers.get_all(header::CONNECTION).iter().filter_map(|value| value.to_str().ok());
    let listed =
        listed.flat_map(|names| names.split(',')).filter_map(|name| name.trim().parse().ok());
    // The request was judged by its `Content-Type`, so the store must see that header too.
    let listed: Vec<HeaderName> = listed.filter(|name| name != CONTENT_TYPE).collect();
    for name in listed.iter().map(HeaderName::as_str).chain(HOP_BY_HOP_HEADERS) {
        headers.remove(name);
    }
}
