//! The settings that name an upstream store.

use std::path::PathBuf;

use url::Url;

use super::StoreLocation;
use super::dialect::Kind;
use super::login::Login;

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Upstream store")]
pub struct Options {
    /// Store to stand in front of: a Fuseki dataset, an Oxigraph server or Virtuoso's /sparql
    #[arg(long, value_name = "URL", value_parser = url, hide_env_values = true)]
    pub upstream: Option<Url>,

    /// The store's query endpoint, in place of --upstream
    #[arg(long, value_name = "URL", value_parser = url, hide_env_values = true)]
    pub upstream_query: Option<Url>,

    /// The store's update endpoint, if it is not in its usual place
    #[arg(long, value_name = "URL", value_parser = url, hide_env_values = true)]
    pub upstream_update: Option<Url>,

    /// The store's Graph Store endpoint, if it is not in its usual place
    #[arg(long, value_name = "URL", value_parser = url, hide_env_values = true)]
    pub upstream_data: Option<Url>,

    /// Where the data directory's store was before it moved: its URL, or "embedded"
    #[arg(long, value_name = "STORE", hide_env_values = true)]
    pub store_moved_from: Option<StoreLocation>,

    /// Kind of store, in place of detecting it
    #[arg(long, value_name = "KIND", ignore_case = true)]
    pub upstream_kind: Option<Kind>,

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
    /// The store's URL, if there is one, or why the settings do not fit together.
    pub fn url(&self) -> Result<Option<&Url>, &'static str> {
        match (&self.upstream, &self.upstream_query) {
            (Some(_), Some(_)) => Err("give upstream or upstream-query, not both"),
            (Some(url), None) | (None, Some(url)) => Login::new(self, url).map(|_| Some(url)),
            (None, None) if self.upstream_update.is_some() || self.upstream_data.is_some() => {
                Err("give upstream or upstream-query as well")
            }
            (None, None) => Ok(None),
        }
    }
}

pub fn url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    match url.ok_or("write a URL such as http://localhost:3030/ds")? {
        url if url.query().is_some() => Err("the URL must have no parameters"),
        url => Ok(url),
    }
}
