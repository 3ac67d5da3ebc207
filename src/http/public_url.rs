//! The URL at which a client reaches this server, which a reverse proxy tells in its headers.

use std::num::NonZeroU16;

use http::HeaderMap;
use http::header::{FORWARDED, HOST};
use http::uri::Authority;

pub struct PublicUrl {
    /// The scheme, the host and any port.
    pub origin: String,
    /// The path that the proxy took off. It is empty, or has a slash at its start and none at its end.
    pub prefix: String,
}

impl PublicUrl {
    pub fn of(headers: &HeaderMap, own_scheme: &str) -> Self {
        // In a chain of proxies, the first value is that of the one nearest to the client.
        let first = |name: &str| Some(headers.get(name)?.to_str().ok()?.split(',').next()?.trim());
        let forwarded = |wanted: &str| {
            let mut pairs =
                first(FORWARDED.as_str())?.split(';').filter_map(|pair| pair.split_once('='));
            let (_, value) = pairs.find(|(name, _)| name.trim().eq_ignore_ascii_case(wanted))?;
            Some(value.trim().trim_matches('"'))
        };
        let scheme = forwarded("proto").or(first("x-forwarded-proto")).map(str::to_ascii_lowercase);
        let scheme = scheme.as_deref().filter(|scheme| ["http", "https"].contains(scheme));
        let scheme = scheme.unwrap_or(own_scheme);
        let own_host = first(HOST.as_str()).and_then(authority);
        let own_host = own_host.unwrap_or(Authority::from_static("localhost"));
        let port = first("x-forwarded-port").and_then(|port| port.parse().ok());
        let host = match (
            forwarded("host").and_then(authority),
            first("x-forwarded-host").and_then(authority),
        ) {
            (Some(host), _) => host.to_string(),
            (None, Some(host)) if host.port().is_some() => host.to_string(),
            (None, host) => with_port(&host.unwrap_or(own_host), port, scheme),
        };
        let prefix = first("x-forwarded-prefix").unwrap_or_default().trim_matches(['/', '\\']);
        Self {
            origin: format!("{scheme}://{host}"),
            prefix: if prefix.is_empty() { String::new() } else { format!("/{prefix}") },
        }
    }
}

/// A header that is empty, or is not a host with an optional port, counts as absent.
fn authority(text: &str) -> Option<Authority> {
    let authority: Authority = text.parse().ok()?;
    (!authority.host().is_empty() && !text.contains('@')).then_some(authority)
}

/// The scheme's default port is left out, as clients leave it out.
fn with_port(authority: &Authority, port: Option<NonZeroU16>, scheme: &str) -> String {
    match (port.map(NonZeroU16::get), scheme) {
        (None, _) => authority.to_string(),
        (Some(80), "http") | (Some(443), "https") => authority.host().into(),
        (Some(port), _) => format!("{}:{port}", authority.host()),
    }
}
