//! The settings that name an upstream store.

use std::path::PathBuf;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use triplewire_sparql::term::parse_std_duration;
use url::{Host, Url};

use super::dialect::StoreKind;
use super::error::SetupError;
use super::location::{StoreLocation, parse_url};
use super::login::Login;

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Upstream store")]
pub struct Options {
    /// Store to stand in front of: a Fuseki dataset, an Oxigraph server, or any other store's SPARQL endpoint
    #[arg(long, value_name = "URL", value_parser = parse_url, hide_env_values = true)]
    pub upstream: Option<Url>,

    /// SPARQL endpoint to watch for changes and never write to, in place of --upstream
    #[arg(long, value_name = "URL", value_parser = parse_url, hide_env_values = true)]
    pub watch: Option<Url>,

    /// How often to look for writes that went past this server, or 0 for never; unless given, every minute while rules read at most 1,000,000 quads
    #[arg(long, value_name = "DURATION", value_parser = parse_std_duration)]
    pub reconcile_every: Option<Duration>,

    /// The store's query endpoint, in place of --upstream
    #[arg(long, value_name = "URL", value_parser = parse_url, hide_env_values = true)]
    pub upstream_query: Option<Url>,

    /// The store's update endpoint, if it is not in its usual place
    #[arg(long, value_name = "URL", value_parser = parse_url, hide_env_values = true)]
    pub upstream_update: Option<Url>,

    /// The store's Graph Store endpoint, if it is not in its usual place
    #[arg(long, value_name = "URL", value_parser = parse_url, hide_env_values = true)]
    pub upstream_data: Option<Url>,

    /// Where the data directory's store was before it moved: its URL, or "embedded"
    #[arg(long, value_name = "STORE", hide_env_values = true)]
    pub store_moved_from: Option<StoreLocation>,

    /// Kind that the store must prove to be, or generic to use only standard SPARQL
    #[arg(long, value_name = "KIND", ignore_case = true)]
    pub upstream_kind: Option<StoreKind>,

    /// User as whom rules read the store, by Basic or Digest
    #[arg(long, value_name = "NAME")]
    pub upstream_user: Option<String>,

    /// Password of that user
    #[arg(long, value_name = "SECRET", hide_env_values = true)]
    pub upstream_password: Option<String>,

    /// Bearer token with which rules read the store
    #[arg(long, value_name = "SECRET", hide_env_values = true)]
    pub upstream_token: Option<String>,

    /// PEM file of certificate authorities to trust for the store, besides the system's
    #[arg(long, value_name = "FILE")]
    pub upstream_ca: Option<PathBuf>,

    /// Whether no client can write through Virtuoso's query endpoint, so that its dialect may pass
    #[arg(long, value_name = "BOOL", default_value = "false", action = clap::ArgAction::Set)]
    pub upstream_query_is_read_only: bool,
}

impl Options {
    /// The store's URL, if there is one. It fails if the settings do not fit together.
    pub fn url(&self) -> Result<Option<&Url>, SetupError> {
        match Vec::from_iter(self.urls())[..] {
            [url] => self.login(url).map(|_| Some(url)),
            [] if self.upstream_update.is_some() || self.upstream_data.is_some() => {
                Err(SetupError::NoUrl)
            }
            [] => Ok(None),
            _ => Err(SetupError::TwoUrls),
        }
    }

    /// A text that two machines have in common if their settings name the same store. It may hold a secret.
    pub fn store_identity(&self) -> Option<String> {
        let url = self.urls().next()?;
        let is_local = match url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            _ => url.host_str() == Some("localhost"),
        };
        let machine =
            is_local.then(sysinfo::System::host_name).and_then(Result::ok).unwrap_or_default();
        let location = StoreLocation::upstream(url, None);
        Some(format!("{location} {} {machine}", url.query().unwrap_or_default()))
    }

    fn urls(&self) -> impl Iterator<Item = &Url> {
        [&self.upstream, &self.upstream_query, &self.watch].into_iter().flatten()
    }

    /// Triplewire's own credentials, from the settings or else from the store's URL.
    pub(super) fn login(&self, url: &Url) -> Result<Option<Login>, SetupError> {
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let user_in_url = Some(url.username()).filter(|user| !user.is_empty()).map(decode);
        let user = self.upstream_user.clone().or(user_in_url);
        let password = self.upstream_password.clone().or(url.password().map(decode));
        match (user, password, &self.upstream_token) {
            (None, None, None) => Ok(None),
            (Some(user), Some(password), None) => Ok(Some(Login::password(user, password))),
            (None, None, Some(token)) => Login::token(token).map(Some),
            _ => Err(SetupError::Credentials),
        }
    }
}

impl StoreLocation {
    /// The store that the settings name. Its Graph Store endpoint is only read from, and so is no
    /// part of its location.
    pub fn of(options: &Options) -> Self {
        match options.urls().next() {
            Some(query) => Self::upstream(query, options.upstream_update.as_ref()),
            None => Self::Embedded,
        }
    }
}
