//! Finds out where the store's endpoints are, and which kind of store it is.

use clap::ValueEnum;
use http::Request;
use http::header::{ACCEPT, CONTENT_TYPE};
use http::request::Builder;
use hyper::body::Bytes;
use url::{Position, Url, form_urlencoded};

use super::client::{Client, Credentials, success};
use super::dialect::{DefaultGraph, Dialect, Kind};
use super::{Options, UpstreamError, results};

/// The last segments by which a URL is known to be an endpoint, and not a dataset.
pub const ENDPOINTS: [&str; 3] = ["sparql", "query", "sparql-auth"];

pub struct Endpoints {
    pub dialect: &'static dyn Dialect,
    /// What the endpoints are inside, without a slash at its end.
    pub dataset: String,
    pub query: String,
    pub update: String,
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

    pub async fn find(
        client: &Client,
        options: &Options,
        given: &Url,
        credentials: &Credentials,
    ) -> Result<Self, UpstreamError> {
        let ask = async |url: &str, query: &str| {
            let request = post(url, "query", query, true, credentials)?;
            results::boolean(success(client.read_for_rules(&request).await?).await?.body())
        };
        let url = address(given);
        let parent = url.rsplit_once('/').filter(|(_, last)| ENDPOINTS.contains(last));
        let dataset = parent.map_or(&*url, |(parent, _)| parent).to_owned();
        let mut query = url.clone();
        if parent.is_none() && options.upstream_query.is_none() {
            for candidate in ENDPOINTS[..2].iter().map(|name| format!("{url}/{name}")) {
                if unless_out_of_reach(ask(&candidate, "ASK {}").await)? {
                    query = candidate;
                    break;
                }
            }
        }
        if let Err(fault) = ask(&query, "ASK {}").await {
            unless_out_of_reach(Err(fault.clone()))?;
            return Err(UpstreamError::Unusable(format!("cannot be queried at {query}: {fault}")));
        }

        let mut dialect = options.upstream_kind.map(Kind::dialect);
        for candidate in Kind::value_variants().iter().map(|kind| kind.dialect()) {
            if dialect.is_none()
                && unless_out_of_reach(ask(&query, candidate.profile().proof).await)?
            {
                dialect = Some(candidate);
            }
        }
        let unknown = "is not recognised as Jena, Virtuoso or Oxigraph (upstream-kind)";
        let dialect = dialect.ok_or_else(|| UpstreamError::Unusable(unknown.into()))?;
        if let Some((sign, cause)) = dialect.profile().unfit {
            let request = request(
                Request::get(&query).header(ACCEPT, "text/turtle"),
                String::new(),
                credentials,
            )?;
            let description = success(client.read_for_rules(&request).await?).await;
            if description.is_ok_and(|it| String::from_utf8_lossy(it.body()).contains(sign)) {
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

/// Takes a store's refusal of a question for a no.
fn unless_out_of_reach(answer: Result<bool, UpstreamError>) -> Result<bool, UpstreamError> {
    match answer {
        Err(fault) if fault.is_outage() || fault.is_denial() => Err(fault),
        answer => Ok(answer.unwrap_or(false)),
    }
}

/// A query or an update, which `name` says.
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
