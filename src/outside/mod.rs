//! Requests to other servers: the HTTP client, and a client's `LOAD` and `SERVICE`.

mod allow;
mod context;
pub mod results;

use std::error::Error;
use std::io;

use http::HeaderMap;
use http::header::{ACCEPT, CONTENT_TYPE};
use mediatype::names::CHARSET;
use mediatype::{MediaType, ReadParams};
use oxiri::Iri;
use oxrdf::NamedNode;
use reqwest::redirect::Policy;
use reqwest::{Client, ClientBuilder, RequestBuilder, Response};
use spareval::{DefaultServiceHandler, QueryEvaluator, QuerySolutionIter};
use spargebra::Query;
use spargebra::algebra::GraphPattern;
use tokio::runtime::Handle;
use triplewire_sparql::term::{Quad, Value};
use triplewire_sparql::{Spelling, guard};
use url::{Url, form_urlencoded};

use crate::config::{Limits, REDIRECTS};
use crate::gzip;
use crate::store::document::{self, Destination, Document};
use crate::xml;
pub use allow::{AllowList, Allowed, NOT_ALLOWED};
use results::Results;

const RDF: &str = "text/turtle, application/n-triples, application/trig, application/n-quads, \
    application/rdf+xml;q=0.9, application/ld+json;q=0.8, */*;q=0.1";
pub const RESULTS: &str = "application/sparql-results+json, application/sparql-results+xml;q=0.9";

pub fn client(configure: impl Fn(ClientBuilder) -> ClientBuilder) -> reqwest::Result<Client> {
    let builder = || {
        configure(Client::builder().user_agent(concat!("triplewire/", env!("CARGO_PKG_VERSION"))))
    };
    // A machine without CA certificates can still speak plain HTTP.
    builder().build().or_else(|_| builder().tls_certs_only([]).build())
}

/// An error's root cause, without its URL, which may hold a token.
pub fn describe(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}

/// The `charset` of a `Content-Type`, in lower case.
pub fn charset(content_type: &str) -> Option<String> {
    let media_type = MediaType::parse(content_type).ok()?;
    media_type.get_param(CHARSET).map(|charset| charset.unquoted_str().to_lowercase())
}

pub async fn read_body(response: &mut Response, limit: usize) -> Result<Vec<u8>, String> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(describe)? {
        body.extend(chunk);
        if body.len() > limit {
            return Err(format!("the answer is over the limit of {limit} bytes"));
        }
    }
    Ok(body)
}

/// Fetches for `LOAD`, `SERVICE` and JSON-LD. Its methods block.
#[derive(Clone)]
pub struct Fetcher {
    client: Client,
    /// Nothing for a rule file, which may reach any host.
    allowed: Option<AllowList>,
    runtime: Handle,
    limits: Limits,
}

struct Fetched {
    url: Url,
    content_type: Option<String>,
    headers: HeaderMap,
    body: Vec<u8>,
}

impl Fetcher {
    pub fn new(allowed: Option<AllowList>, limits: Limits) -> reqwest::Result<Self> {
        let client = client(|builder| {
            let Some(list) = allowed.clone() else {
                return builder.redirect(Policy::limited(REDIRECTS));
            };
            list.guard(builder).redirect(Policy::custom(move |attempt| {
                match list.check(attempt.url()) {
                    Ok(()) => Policy::limited(REDIRECTS).redirect(attempt),
                    Err(cause) => attempt.error(cause),
                }
            }))
        })?;
        Ok(Self { client, allowed, runtime: Handle::current(), limits })
    }

    pub fn evaluator(&self) -> QueryEvaluator {
        triplewire_sparql::EVALUATOR.clone().with_default_service_handler(self.clone())
    }

    pub fn load(
        &self,
        source: &NamedNode,
        into: &Option<Value>,
        spelling: Spelling,
    ) -> Result<Vec<Quad>, String> {
        let Fetched { url, content_type, mut body, .. } =
            self.fetch(source.as_str(), |url| self.client.get(url).header(ACCEPT, RDF))?;
        let unpacked_name = url.path().strip_suffix(".gz");
        if unpacked_name.is_some() {
            body = gzip::unpack(&body, self.limits.body()).map_err(|error| error.to_string())?;
        }
        let format = document::format(content_type.as_deref(), unpacked_name.or(Some(url.path())));
        let format = format.ok_or_else(|| {
            format!("{:?} is not an RDF media type", content_type.as_deref().unwrap_or_default())
        })?;
        let charset = content_type.as_deref().and_then(charset);
        let document = Document {
            format,
            bytes: &body,
            base: url.as_str(),
            charset: charset.as_deref(),
            contexts: Some(self.context_loader()),
        };
        let destination =
            if into.is_some() { Destination::Graph(into) } else { Destination::Dataset };
        document
            .quads(destination, spelling, self.limits.quads())
            .map_err(|error| error.to_string())
    }

    fn select(
        &self,
        endpoint: &NamedNode,
        query: Query,
    ) -> Result<QuerySolutionIter<'static>, Box<dyn Error>> {
        let form = form_urlencoded::Serializer::new(String::new())
            .append_pair("query", &triplewire_sparql::print::query(query))
            .finish();
        let Fetched { content_type, body, .. } = self.fetch(endpoint.as_str(), |url| {
            let request =
                self.client.post(url).header(CONTENT_TYPE, "application/x-www-form-urlencoded");
            request.header(ACCEPT, RESULTS).body(form)
        })?;
        let charset = content_type.as_deref().and_then(charset);
        let text = xml::decode(&body, charset.as_deref())?;
        let Results::Solutions(variables, rows) = results::read(content_type.as_deref(), &text)?
        else {
            return Err("its answer is not a table".into());
        };
        Ok(QuerySolutionIter::new(variables.into(), rows.into_iter().map(Ok)))
    }

    fn fetch(
        &self,
        url: &str,
        request: impl FnOnce(Url) -> RequestBuilder,
    ) -> Result<Fetched, String> {
        let url = Url::parse(url).map_err(|error| error.to_string())?;
        self.allowed.iter().try_for_each(|list| list.check(&url))?;
        let request = request(url).timeout(guard::time_left().unwrap_or(self.limits.query_timeout));
        self.runtime.block_on(async {
            let mut response = request.send().await.map_err(describe)?;
            if !response.status().is_success() {
                return Err(format!("the server answered {}", response.status()));
            }
            let body = read_body(&mut response, self.limits.max_body).await?;
            let content_type =
                response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
            Ok(Fetched {
                url: response.url().clone(),
                content_type: content_type.map(str::to_owned),
                headers: response.headers().clone(),
                body,
            })
        })
    }
}

impl DefaultServiceHandler for Fetcher {
    type Error = io::Error;

    fn handle(
        &self,
        endpoint: &NamedNode,
        pattern: &GraphPattern,
        base: Option<&Iri<String>>,
    ) -> io::Result<QuerySolutionIter<'static>> {
        let query =
            Query::Select { dataset: None, pattern: pattern.clone(), base_iri: base.cloned() };
        self.select(endpoint, query)
            .map_err(|cause| io::Error::other(format!("SERVICE {endpoint} failed: {cause}")))
    }
}
