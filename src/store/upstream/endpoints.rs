//! Finds the store's endpoints, and which kind of store it is.

use std::sync::Arc;

use http::header::{ACCEPT, CONTENT_TYPE};
use http::request::Builder;
use http::{Method, Request, StatusCode};
use hyper::body::Bytes;
use serde_json::Value as Json;
use serde_json::de::SliceRead;
use url::{Position, Url, form_urlencoded};

use super::client::{Client, Credentials, successful_body};
use super::dialect::{self, DefaultGraph, Dialect, Features, StoreKind};
use super::error::UpstreamError;
use super::layout::Layout;
use super::location::ENDPOINTS;
use super::options::Options;
use super::results;

/// The URLs at which a store is read, and its dialect. The URLs have the parameters that the settings give them.
pub struct Endpoints {
    pub dialect: Arc<dyn Dialect>,
    /// The URL that the endpoints are inside, without a slash at its end and without parameters.
    pub dataset: String,
    pub query: String,
    /// The endpoint of the Graph Store Protocol, if the store has one.
    pub data: Option<String>,
    /// Where the update endpoint usually is, or where the settings say that it is.
    usual_update: String,
    layout: Layout,
}

impl Endpoints {
    /// The paths of the dataset and of its usual endpoints for queries, updates and graphs, without their first slash.
    pub fn paths(&self) -> [&str; 4] {
        let data = self.data.as_deref().unwrap_or_default();
        [&self.dataset, &self.query, &self.usual_update, data]
            .map(|url| without_parameters(url).splitn(4, '/').nth(3).unwrap_or_default())
    }

    /// Whether an update may name its default graph by `default-graph-uri`.
    pub fn takes_default_graph(&self) -> bool {
        self.dialect.profile().default_graph == DefaultGraph::Union
    }

    /// The URL at which an endpoint shows only what the store holds.
    pub(super) fn without_inference(&self, url: &str) -> String {
        with_parameters(url, self.layout.no_inference)
    }
}

/// Asks the store whatever the settings leave open.
pub struct Finder<'a> {
    pub client: &'a Client,
    pub options: &'a Options,
    /// The URL of the store in the settings.
    pub given: &'a Url,
    pub credentials: &'a Credentials,
}

impl Finder<'_> {
    pub async fn endpoints(&self) -> Result<Endpoints, UpstreamError> {
        let url = address(self.given);
        let parent = url.rsplit_once('/').filter(|(_, last)| ENDPOINTS.contains(last));
        let dataset = parent.map_or(&*url, |(parent, _)| parent).to_owned();
        let query = match parent.is_some() || self.options.upstream_query.is_some() {
            true => self.endpoint(&url, ""),
            false => self.find_query(&dataset).await?,
        };
        if let Err(error) = self.ask(&query, "ASK {}").await {
            refusal_as_false(Err(error.clone()))?;
            let place = without_parameters(&query);
            return Err(UpstreamError::Unusable(format!("cannot be queried at {place}: {error}")));
        }
        let kind = self.detect(&query).await?;
        let layout = Layout::of(kind, self.given);
        let usual_update = match (&self.options.upstream_update, layout.update) {
            (Some(url), _) => full_address(url),
            (None, Some(path)) => self.endpoint(&dataset, path),
            (None, None) => query.clone(),
        };
        let data = match (&self.options.upstream_data, layout.data) {
            (Some(url), _) => Some(full_address(url)),
            (None, _) if kind == StoreKind::Fuseki => self.find_graph_store(&dataset).await?,
            (None, path) => path.map(|path| self.endpoint(&dataset, path)),
        };
        let features = if kind == StoreKind::Virtuoso {
            Features { row_cap: self.small_row_cap(&query).await?, ..Features::default() }
        } else {
            self.features(&query).await?
        };
        Ok(Endpoints {
            dialect: kind.dialect(features),
            dataset,
            query,
            data,
            usual_update,
            layout,
        })
    }

    /// Finds the endpoint that takes an update, or asks for credentials to do so.
    pub async fn update_url(&self, endpoints: &Endpoints) -> Result<String, UpstreamError> {
        let Endpoints { dataset, query, usual_update, layout, .. } = endpoints;
        let is_usual = layout.is_certain && self.exists(Method::GET, usual_update).await?;
        if is_usual || self.options.upstream_update.is_some() {
            return Ok(usual_update.clone());
        }
        let mut candidates = vec![usual_update.clone(), query.clone()];
        candidates.extend(["", "update"].map(|path| self.endpoint(dataset, path)));
        candidates.extend(self.described(dataset, &["update"]).await?);
        for url in indexmap::IndexSet::<_>::from_iter(candidates) {
            let request =
                post(&url, "update", endpoints.dialect.no_op_update(), false, self.credentials)?;
            match async { successful_body(self.client.read_for_rules(&request).await?).await }.await
            {
                Err(error) if error.is_outage() => return Err(error),
                Err(error) if !error.is_denial() => {}
                _ => return Ok(url),
            }
        }
        Err(UpstreamError::ReadOnly(
            "has no endpoint that takes SPARQL updates; give it one, name it in upstream-update, or only watch the store",
        ))
    }

    async fn find_query(&self, dataset: &str) -> Result<String, UpstreamError> {
        let usual = ["sparql", "query", ""].map(|path| self.endpoint(dataset, path));
        for url in &usual {
            if refusal_as_false(self.ask(url, "ASK {}").await)? {
                return Ok(url.clone());
            }
        }
        let [.., dataset_itself] = usual;
        Ok(self.described(dataset, &["query"]).await?.pop().unwrap_or(dataset_itself))
    }

    async fn find_graph_store(&self, dataset: &str) -> Result<Option<String>, UpstreamError> {
        for url in ["data", "get"].map(|path| self.endpoint(dataset, path)) {
            if self.exists(Method::HEAD, &with_parameters(&url, Some("default"))).await? {
                return Ok(Some(url));
            }
        }
        if let Some(url) = self.described(dataset, &["gsp-rw", "gsp-r"]).await?.pop() {
            return Ok(Some(url));
        }
        let url = self.endpoint(dataset, "");
        let status = self.status(Method::HEAD, &with_parameters(&url, Some("default"))).await?;
        Ok((status.is_success() || status == StatusCode::UNAUTHORIZED).then_some(url))
    }

    /// Each known kind must prove itself, since its dialect would do harm on any other.
    async fn detect(&self, query: &str) -> Result<StoreKind, UpstreamError> {
        let expected = self.options.upstream_kind;
        for (kind, proof) in dialect::PROOFS {
            if expected.is_some_and(|expected| expected != kind) {
                continue;
            }
            let name = kind.dialect(Features::default()).profile().name;
            match refusal_as_false(self.ask(query, proof).await)? {
                true if kind == StoreKind::Oxigraph && self.describes_union(query).await? => {
                    if self.options.watch.is_none() {
                        let cause = "runs with --union-default-graph, which hides what its default graph holds";
                        return Err(UpstreamError::Unusable(cause.into()));
                    }
                }
                true => return Ok(kind),
                false if expected.is_some() => {
                    return Err(UpstreamError::Unusable(format!(
                        "does not name blank nodes as {name} does; correct upstream-kind, or leave it out"
                    )));
                }
                false => {}
            }
        }
        Ok(StoreKind::Generic)
    }

    async fn features(&self, query: &str) -> Result<Features, UpstreamError> {
        let holds = async |test: &str| {
            refusal_as_false(self.ask(query, &format!("ASK {{ FILTER({test}) }}")).await)
        };
        let has_triple_terms = holds("isTRIPLE(<<( <urn:a> <urn:a> <urn:a> )>>)").await?;
        Ok(Features {
            has_triple_terms,
            has_quoted_triples: !has_triple_terms
                && holds("isTRIPLE(<< <urn:a> <urn:a> <urn:a> >>)").await?,
            has_directions: holds("LANGDIR(\"a\"@ar--rtl) = \"rtl\"").await?,
            row_cap: None,
        })
    }

    /// The store's cap on rows, if that is below 1,024.
    async fn small_row_cap(&self, url: &str) -> Result<Option<usize>, UpstreamError> {
        let numbers = String::from_iter((0..32).map(|number| format!("{number} ")));
        let query = format!("SELECT ?a ?b {{ VALUES ?a {{ {numbers}}} VALUES ?b {{ {numbers}}} }}");
        let request = post(url, "query", &query, true, self.credentials)?;
        let answer = successful_body(self.client.read_for_rules(&request).await?).await?;
        let mut rows = 0;
        results::each_solution(SliceRead::new(answer.body()), |_| {
            rows += 1;
            Ok(())
        })?;
        Ok(Some(rows).filter(|rows| (1..32 * 32).contains(rows)))
    }

    async fn describes_union(&self, query: &str) -> Result<bool, UpstreamError> {
        let description = self.get(query, "text/turtle").await?.unwrap_or_default();
        Ok(String::from_utf8_lossy(&description).contains("UnionDefaultGraph"))
    }

    /// The endpoints of these types that Fuseki's admin API lists for a dataset, if it can be asked.
    async fn described(&self, dataset: &str, types: &[&str]) -> Result<Vec<String>, UpstreamError> {
        let Some((root, name)) = dataset.rsplit_once('/').filter(|(root, _)| !root.ends_with('/'))
        else {
            return Ok(Vec::new());
        };
        let body = self.get(&format!("{root}/$/datasets/{name}"), "application/json").await?;
        let description: Json =
            serde_json::from_slice(&body.unwrap_or_default()).unwrap_or_default();
        let services = description["ds.services"].as_array().into_iter().flatten();
        let services =
            services.filter(|service| types.iter().any(|wanted| service["srv.type"] == *wanted));
        let paths = services.filter_map(|service| service["srv.endpoints"].as_array()).flatten();
        Ok(paths.filter_map(Json::as_str).map(|path| self.endpoint(dataset, path)).collect())
    }

    fn endpoint(&self, dataset: &str, path: &str) -> String {
        let url = if path.is_empty() { dataset.to_owned() } else { format!("{dataset}/{path}") };
        with_parameters(&url, self.given.query())
    }

    async fn ask(&self, url: &str, query: &str) -> Result<bool, UpstreamError> {
        let request = post(url, "query", query, true, self.credentials)?;
        results::boolean(successful_body(self.client.read_for_rules(&request).await?).await?.body())
    }

    /// Gives nothing if the store refuses.
    async fn get(&self, url: &str, accept: &str) -> Result<Option<Bytes>, UpstreamError> {
        let request =
            request(Request::get(url).header(ACCEPT, accept), String::new(), self.credentials)?;
        match async { successful_body(self.client.read_for_rules(&request).await?).await }.await {
            Err(error) if error.is_outage() => Err(error),
            answer => Ok(answer.ok().map(http::Response::into_body)),
        }
    }

    async fn exists(&self, method: Method, url: &str) -> Result<bool, UpstreamError> {
        Ok(self.status(method, url).await? != StatusCode::NOT_FOUND)
    }

    async fn status(&self, method: Method, url: &str) -> Result<StatusCode, UpstreamError> {
        let request =
            request(Request::builder().method(method).uri(url), String::new(), self.credentials)?;
        match successful_body(self.client.read_for_rules(&request).await?).await {
            Ok(answer) => Ok(answer.status()),
            Err(UpstreamError::Refused { status, .. }) => Ok(status),
            Err(error) => Err(error),
        }
    }
}

/// A URL without its credentials and its parameters, fit for the log.
pub fn address(url: &Url) -> String {
    format!(
        "{}://{}",
        url.scheme(),
        url[Position::BeforeHost..Position::AfterPath].trim_end_matches('/')
    )
}

fn full_address(url: &Url) -> String {
    with_parameters(&address(url), url.query())
}

/// Adds parameters to those that a URL has.
pub fn with_parameters(url: &str, parameters: Option<&str>) -> String {
    match parameters.filter(|parameters| !parameters.is_empty()) {
        Some(parameters) => {
            format!("{url}{}{parameters}", if url.contains('?') { '&' } else { '?' })
        }
        None => url.to_owned(),
    }
}

/// The parameters may hold a token, so no message shows them.
pub fn without_parameters(url: &str) -> &str {
    url.split('?').next().unwrap_or_default()
}

/// Takes the store's refusal of an ASK for `false`, unless the store is out of reach or wants
/// credentials.
pub fn refusal_as_false(answer: Result<bool, UpstreamError>) -> Result<bool, UpstreamError> {
    match answer {
        Err(error) if error.is_outage() || error.is_denial() => Err(error),
        answer => Ok(answer.unwrap_or(false)),
    }
}

/// The request for a query or an update. `name` is "query" or "update".
pub fn post(
    url: &str,
    name: &str,
    text: &str,
    as_form: bool,
    credentials: &Credentials,
) -> Result<Request<Bytes>, UpstreamError> {
    let (media_type, body) = if as_form {
        let form = form_urlencoded::Serializer::new(String::new()).append_pair(name, text).finish();
        ("application/x-www-form-urlencoded".to_owned(), form)
    } else {
        (format!("application/sparql-{name}"), text.to_owned())
    };
    let head = Request::post(url).header(ACCEPT, "application/sparql-results+json");
    request(head.header(CONTENT_TYPE, media_type), body, credentials)
}

fn request(
    head: Builder,
    body: String,
    credentials: &Credentials,
) -> Result<Request<Bytes>, UpstreamError> {
    let mut request =
        head.body(body.into()).map_err(|error| UpstreamError::Unreachable(error.to_string()))?;
    credentials.attach(&mut request);
    Ok(request)
}
