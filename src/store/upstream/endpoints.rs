//! Detects where the store's endpoints are, and which kind of store it is.

use clap::ValueEnum;
use http::Request;
use http::header::{ACCEPT, CONTENT_TYPE};
use http::request::Builder;
use hyper::body::Bytes;
use url::{Position, Url, form_urlencoded};

use super::client::{Client, Credentials, successful_body};
use super::dialect::{DefaultGraph, Dialect, StoreKind};
use super::error::UpstreamError;
use super::location::ENDPOINTS;
use super::options::Options;
use super::results;

/// The URLs of a store's endpoints, and its dialect.
pub struct Endpoints {
    pub dialect: &'static dyn Dialect,
    /// The URL that the endpoints are inside, without a slash at its end.
    pub dataset: String,
    pub query: String,
    pub update: String,
    /// The endpoint of the Graph Store Protocol.
    pub data: String,
}

impl Endpoints {
    /// The paths of the dataset and its three endpoints, without their first slash.
    pub fn paths(&self) -> [&str; 4] {
        [&self.dataset, &self.query, &self.update, &self.data]
            .map(|url| url.splitn(4, '/').nth(3).unwrap_or_default())
    }

    /// Whether an update may name its default graph by `default-graph-uri`.
    pub fn takes_default_graph(&self) -> bool {
        self.dialect.profile().default_graph == DefaultGraph::Union
    }

    /// Asks the store at the URL `given` for whatever the settings leave open.
    pub async fn find(
        client: &Client,
        options: &Options,
        given: &Url,
        credentials: &Credentials,
    ) -> Result<Self, UpstreamError> {
        let ask = async |url: &str, query: &str| {
            let request = post(url, "query", query, true, credentials)?;
            results::boolean(successful_body(client.read_for_rules(&request).await?).await?.body())
        };
        let url = address(given);
        let parent = url.rsplit_once('/').filter(|(_, last)| ENDPOINTS.contains(last));
        let dataset = parent.map_or(&*url, |(parent, _)| parent).to_owned();
        let mut query = url.clone();
        if parent.is_none() && options.upstream_query.is_none() {
            for candidate in ENDPOINTS[..2].iter().map(|name| format!("{url}/{name}")) {
                if refusal_as_false(ask(&candidate, "ASK {}").await)? {
                    query = candidate;
                    break;
                }
            }
        }
        if let Err(error) = ask(&query, "ASK {}").await {
            refusal_as_false(Err(error.clone()))?;
            return Err(UpstreamError::Unusable(format!("cannot be queried at {query}: {error}")));
        }

        let mut dialect = options.upstream_kind.map(StoreKind::dialect);
        for candidate in StoreKind::value_variants().iter().map(|kind| kind.dialect()) {
            if dialect.is_none()
                && refusal_as_false(ask(&query, candidate.profile().detection_query).await)?
            {
                dialect = Some(candidate);
            }
        }
        let unknown = "is not recognised as Jena, Virtuoso or Oxigraph (upstream-kind)";
        let dialect = dialect.ok_or_else(|| UpstreamError::Unusable(unknown.into()))?;
        if let Some((word, cause)) = dialect.profile().unsupported_mode {
            let request = request(
                Request::get(&query).header(ACCEPT, "text/turtle"),
                String::new(),
                credentials,
            )?;
            let description = successful_body(client.read_for_rules(&request).await?).await;
            if description.is_ok_and(|answer| String::from_utf8_lossy(answer.body()).contains(word))
            {
                return Err(UpstreamError::Unusable(cause.into()));
            }
        }

        // A dataset that answers queries itself does all the rest too.
        let beside = |given: &Option<Url>, usual: Option<&str>| match (given, usual) {
            (Some(url), _) => address(url),
            (None, Some(name)) if query != dataset => format!("{dataset}/{name}"),
            _ => query.clone(),
        };
        let update = beside(&options.upstream_update, dialect.profile().update_path);
        let data = beside(&options.upstream_data, Some(dialect.profile().data_path));
        Ok(Self { dialect, dataset, query, update, data })
    }
}

/// A URL without its credentials, fit for the log.
pub fn address(url: &Url) -> String {
    format!(
        "{}://{}",
        url.scheme(),
        url[Position::BeforeHost..Position::AfterPath].trim_end_matches('/')
    )
}

/// Takes the store's refusal of an ASK for `false`, unless the store is out of reach or wants
/// credentials.
fn refusal_as_false(answer: Result<bool, UpstreamError>) -> Result<bool, UpstreamError> {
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
