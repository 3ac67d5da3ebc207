//! Which store holds a dataset, in a form that is the same for every spelling of its URLs.

use std::fmt;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::str::FromStr;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use serde::{Deserialize, Serialize};
use url::{Host, Url};

/// The last segments by which a URL is known to be an endpoint, and not a dataset.
pub const ENDPOINTS: [&str; 3] = ["sparql", "query", "sparql-auth"];
/// All but the unreserved characters of RFC 3986.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A store, without any credentials. As text it is `embedded`, `upstream`, or its URLs with a comma
/// between them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum StoreLocation {
    Embedded,
    Upstream {
        /// The URL that the usual endpoints are inside.
        dataset: String,
        /// The URL that the update endpoint is inside, if that is another.
        update: Option<String>,
    },
    /// An upstream store whose URL was not recorded.
    SomeUpstream,
}

/// Why a text is not the URL of a store.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("write a URL such as http://localhost:3030/ds")]
pub struct UrlError;

pub fn parse_url(text: &str) -> Result<Url, UrlError> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or(UrlError)
}

impl StoreLocation {
    pub(super) fn upstream(query: &Url, update: Option<&Url>) -> Self {
        let dataset = dataset_of(query);
        let update = update.map(dataset_of).filter(|update| *update != dataset);
        Self::Upstream { dataset, update }
    }

    /// Whether this may be the same store as `other`.
    pub fn admits(&self, other: &Self) -> bool {
        self == other || matches!((self, other), (Self::SomeUpstream, Self::Upstream { .. }))
    }

    /// The store as a message names it.
    pub fn describe(&self) -> String {
        match self {
            Self::Embedded => "the embedded store".into(),
            Self::Upstream { dataset, update: None } => format!("the store at {dataset}"),
            Self::Upstream { dataset, update: Some(update) } => {
                format!("the store at {dataset} with updates at {update}")
            }
            Self::SomeUpstream => "an upstream store".into(),
        }
    }
}

/// A URL in its normal spelling, without its credentials, its parameters and the name of a usual endpoint.
fn dataset_of(url: &Url) -> String {
    let host = match url.host() {
        Some(Host::Ipv4(Ipv4Addr::LOCALHOST) | Host::Ipv6(Ipv6Addr::LOCALHOST)) => "localhost",
        _ => url.host_str().unwrap_or_default().trim_end_matches('.'),
    };
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    let respell = |segment| {
        let bytes = Vec::from_iter(percent_decode_str(segment));
        percent_encode(&bytes, ESCAPED).to_string()
    };
    let mut segments = Vec::from_iter(url.path().split('/').skip(1).map(respell));
    let is_endpoint = |last: &str| matches!(last, "" | "update") || ENDPOINTS.contains(&last);
    while segments.pop_if(|last| is_endpoint(last)).is_some() {}
    let path = String::from_iter(segments.iter().map(|segment| format!("/{segment}")));
    format!("{}://{host}{port}{path}", url.scheme())
}

impl fmt::Display for StoreLocation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Embedded => out.write_str("embedded"),
            Self::Upstream { dataset, update: None } => out.write_str(dataset),
            Self::Upstream { dataset, update: Some(update) } => write!(out, "{dataset},{update}"),
            Self::SomeUpstream => out.write_str("upstream"),
        }
    }
}

impl FromStr for StoreLocation {
    type Err = UrlError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // A password or a path may have commas too.
        let second_url = text.find(",http://").or(text.find(",https://"));
        Ok(match (text, second_url) {
            ("embedded", _) => Self::Embedded,
            ("upstream", _) => Self::SomeUpstream,
            (_, Some(comma)) => {
                Self::upstream(&parse_url(&text[..comma])?, Some(&parse_url(&text[comma + 1..])?))
            }
            (_, None) => Self::upstream(&parse_url(text)?, None),
        })
    }
}

impl TryFrom<String> for StoreLocation {
    type Error = UrlError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<StoreLocation> for String {
    fn from(location: StoreLocation) -> Self {
        location.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_has_one_text_which_reads_back() {
        for (spelling, expected) in [
            ("HTTP://ann:se,cret@Store.Example.:80/ds/", "http://store.example/ds"),
            ("http://store.example/a/../%64s/sparql", "http://store.example/ds"),
            (
                "http://store.example/ds/query,http://store.example/ds/update",
                "http://store.example/ds",
            ),
            ("http://127.0.0.1:8890/sparql-auth", "http://localhost:8890"),
            ("http://[::1]:8890/sparql", "http://localhost:8890"),
            ("http://127.0.0.2:8890", "http://127.0.0.2:8890"),
            ("https://store.example:80/DS", "https://store.example:80/DS"),
            ("http://store.example/a%2fb,c", "http://store.example/a%2Fb%2Cc"),
            (
                "http://a.example/ds,https://bob:pw@b.example/ds/update",
                "http://a.example/ds,https://b.example/ds",
            ),
            ("http://store.example:7001/?access-token=secret", "http://store.example:7001"),
            ("embedded", "embedded"),
            ("upstream", "upstream"),
        ] {
            let location: StoreLocation = spelling.parse().unwrap();
            assert_eq!(location.to_string(), expected);
            assert_eq!(expected.parse(), Ok(location));
        }
    }
}
