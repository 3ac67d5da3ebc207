//! Fetches what a query, an update or a document names: `SERVICE`, `LOAD` and JSON-LD contexts.

use std::error::Error;
use std::io;

use http::header::{ACCEPT, CONTENT_TYPE};
use http::{HeaderMap, Method, StatusCode};
use mediatype::names::CHARSET;
use mediatype::{MediaType, ReadParams};
use oxiri::Iri;
use oxrdf::NamedNode;
use reqwest::RequestBuilder;
use spareval::{DefaultServiceHandler, QueryEvaluator, QuerySolutionIter};
use spargebra::Query;
use spargebra::algebra::GraphPattern;
use tokio::runtime::Handle;
use triplewire_sparql::term::{Quad, Value};
use triplewire_sparql::{Spelling, guard};
use url::{Url, form_urlencoded};

use super::allow::AllowList;
use super::client::{HttpClient, Redirects, RequestError, read_body};
use super::results::{self, RESULTS, Results};
use crate::config::{Limits, REDIRECTS};
use crate::gzip;
use crate::store::document::{self, Destination, Document};
use crate::xml;

const RDF: &str = "text/turtle, application/n-triples, application/trig, application/n-quads, \
    application/rdf+xml;q=0.9, application/ld+json;q=0.8, */*;q=0.1";

#[derive(Debug, thiserror::Error)]
pub(super) enum FetchError {
    #[error(transparent)]
    Url(#[from] url::ParseError),
    #[error(transparent)]
    Request(#[from] RequestError),
    #[error("the server answered {0}")]
    Status(StatusCode),
}

/// The `charset` of a `Content-Type`, in lower case.
pub fn charset(content_type: &str) -> Option<String> {
    let media_type = MediaType::parse(content_type).ok()?;
    media_type.get_param(CHARSET).map(|charset| charset.unquoted_str().to_lowercase())
}

/// The methods of a fetcher block.
#[derive(Clone)]
pub struct Fetcher {
    client: HttpClient,
    runtime: Handle,
    limits: Limits,
}

pub(super) struct Fetched {
    pub url: Url,
    pub content_type: Option<String>,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Fetcher {
    /// A rule file has no allow-list, and may reach any host.
    pub fn new(allowed: Option<AllowList>, limits: Limits) -> reqwest::Result<Self> {
        let client = HttpClient::new(allowed, Redirects::FollowUpTo(REDIRECTS))?;
        Ok(Self { client, runtime: Handle::current(), limits })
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
            self.get(source.as_str(), RDF).map_err(|error| error.to_string())?;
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
        let request = self
            .request(Method::POST, endpoint.as_str())?
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
            .header(ACCEPT, RESULTS)
            .body(form);
        let Fetched { content_type, body, .. } = self.fetch(request)?;
        let charset = content_type.as_deref().and_then(charset);
        let text = xml::decode(&body, charset.as_deref())?;
        let Results::Solutions(variables, rows) = results::read(content_type.as_deref(), &text)?
        else {
            return Err("its answer is not a table".into());
        };
        Ok(QuerySolutionIter::new(variables.into(), rows.into_iter().map(Ok)))
    }

    pub(super) fn get(&self, url: &str, accept: &str) -> Result<Fetched, FetchError> {
        self.fetch(self.request(Method::GET, url)?.header(ACCEPT, accept))
    }

    fn request(&self, method: Method, url: &str) -> Result<RequestBuilder, FetchError> {
        let request = self.client.request(method, url.parse()?).map_err(RequestError::from)?;
        Ok(request.timeout(guard::time_left().unwrap_or(self.limits.query_timeout)))
    }

    fn fetch(&self, request: RequestBuilder) -> Result<Fetched, FetchError> {
        self.runtime.block_on(async {
            let mut response = request.send().await.map_err(RequestError::from)?;
            if !response.status().is_success() {
                return Err(FetchError::Status(response.status()));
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
