//! The URL at which a client reaches this server, which a reverse proxy tells in its headers.

use http::HeaderMap;
use http::header::{FORWARDED, HOST};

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
        let host = forwarded("host").or(first("x-forwarded-host")).or(first(HOST.as_str()));
        let prefix = first("x-forwarded-prefix").unwrap_or_default().trim_matches(['/', '\\']);
        Self {
            origin: format!("{}://{}", scheme.unwrap_or(own_scheme), host.unwrap_or("localhost")),
            prefix: if prefix.is_empty() { String::new() } else { format!("/{prefix}") },
        }
    }
}
