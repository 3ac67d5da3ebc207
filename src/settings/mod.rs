//! The settings of `serve`, `worker` and the library.
//!
//! A setting is declared once, as a field of one of these structs or of a struct that they flatten.
//! The field gives the flag, the `TRIPLEWIRE_*` variable, the key in the settings file, the name in
//! the library and the default. A field of [`Limits`] also gives a metric. A flag overrides a
//! variable, and a variable overrides the file.

mod error;
mod library;
mod sources;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction, Args};
use http::HeaderValue;
use tracing::level_filters::LevelFilter;

use crate::action::{ActionSettings, Clients, NatsServers, Secrets};
use crate::cluster;
use crate::config::Limits;
use crate::http::accounts::OidcSettings;
use crate::outside::{AllowList, Allowed};
use crate::pipeline::Feed;
use crate::source::SourceSettings;
use crate::store::upstream;
pub use error::SettingsError;
pub use sources::{Additions, Invocation};

const VARIABLE_PREFIX: &str = "TRIPLEWIRE_";
pub const DEFAULT_DATA_DIRECTORY: &str = "./triplewire-data";

/// The settings of `serve`.
#[derive(Args)]
#[command(mut_args = with_variable)]
pub struct Settings {
    #[command(flatten)]
    pub http: HttpSettings,

    #[command(flatten)]
    pub dataset: DatasetSettings,

    #[command(flatten)]
    pub front_end: FrontEndSettings,

    #[command(flatten, next_help_heading = None::<&str>)]
    pub common: SharedSettings,
}

#[derive(Args)]
pub struct HttpSettings {
    /// Address and port to listen on
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:3131")]
    pub listen: String,

    /// Name of the dataset in URLs
    #[arg(long, value_name = "NAME", default_value = "ds", value_parser = parse_dataset_name)]
    pub dataset: String,

    /// Origins whose web pages may use this server
    #[arg(long, value_name = "ORIGINS", value_delimiter = ',', value_parser = parse_origin)]
    pub allow_origins: Vec<HeaderValue>,

    /// PEM file of the certificate chain with which to serve https
    #[arg(long, value_name = "FILE")]
    pub tls_cert: Option<PathBuf>,

    /// PEM file of its private key
    #[arg(long, value_name = "FILE")]
    pub tls_key: Option<PathBuf>,

    #[command(flatten)]
    pub oidc: OidcSettings,
}

#[derive(Args)]
#[command(next_help_heading = None::<&str>)]
pub struct DatasetSettings {
    /// Directory of the store, the journal and the outbox
    #[arg(long, value_name = "DIR", default_value = DEFAULT_DATA_DIRECTORY)]
    pub data: PathBuf,

    /// Rule file, or folder of *.ttl files; repeatable, and reloaded when it changes
    #[arg(long, value_name = "PATH")]
    pub rules: Vec<PathBuf>,

    /// When to work out, for /-/changes, the upstream writes that no trigger can match
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub change_feed: Feed,

    #[command(flatten)]
    pub sources: SourceSettings,

    #[command(flatten)]
    pub upstream: upstream::Options,
}

#[derive(Args)]
#[command(next_help_heading = "Cluster")]
pub struct FrontEndSettings {
    /// Let this server's store be the dataset of the cluster's firings that no write led to
    #[arg(long, value_name = "BOOL")]
    pub main_front_end: bool,

    /// Name of the upstream store among the cluster's front ends, if its URL does not tell which of them share it
    #[arg(long, value_name = "NAME")]
    pub store_name: Option<String>,

    /// Run a front end's data directory as a single server again
    #[arg(long, value_name = "BOOL")]
    pub leave_cluster: bool,
}

#[derive(Clone, Args)]
pub struct ProcessSettings {
    /// TOML file of settings and secrets
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,

    /// Least level to log: error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    pub log: LevelFilter,

    /// Form of the log
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    pub log_format: LogFormat,
}

impl Settings {
    /// Refuses settings that do not go together.
    pub fn check(&self) -> Result<(), SettingsError> {
        self.dataset.upstream.url().map_err(SettingsError::unusable)?;
        let is_front_end = self.common.nats()?.is_some();
        self.common.actions.check().map_err(SettingsError::unusable)?;
        let conflict = if self.http.tls_cert.is_some() != self.http.tls_key.is_some() {
            "give tls-cert and tls-key together"
        } else if self.http.oidc.oidc_issuer.is_some() != self.http.oidc.oidc_audience.is_some() {
            "give oidc-issuer and oidc-audience together"
        } else if is_front_end && self.common.no_actions {
            "in a cluster, give no-actions to the workers"
        } else if is_front_end && self.front_end.leave_cluster {
            "give leave-cluster without nats"
        } else if !is_front_end && self.front_end.main_front_end {
            "main-front-end needs nats"
        } else if !is_front_end
            && self.front_end.store_name.is_some()
            && !self.front_end.leave_cluster
        {
            "store-name needs nats"
        } else {
            return Ok(());
        };
        Err(SettingsError::Conflict(conflict))
    }
}

/// The settings of a worker, which a server has too.
#[derive(Clone, Args)]
#[command(mut_args = with_variable)]
pub struct SharedSettings {
    #[command(flatten)]
    pub process: ProcessSettings,

    /// Host names, addresses or networks that clients and the rules they write may make it call
    #[arg(long, value_name = "HOSTS", value_delimiter = ',')]
    allow_hosts: Vec<Allowed>,

    /// Let no administrator add to allow-hosts in the console or the API
    #[arg(long, value_name = "BOOL")]
    fixed_hosts: bool,

    /// Record firings, and run no action
    #[arg(long, value_name = "BOOL")]
    pub no_actions: bool,

    #[command(flatten)]
    pub actions: ActionSettings,

    #[command(flatten)]
    pub cluster: cluster::Options,

    #[command(flatten)]
    pub limits: Limits,
}

impl SharedSettings {
    pub fn nats(&self) -> Result<Option<NatsServers>, SettingsError> {
        NatsServers::new("nats", &self.cluster.nats, self.cluster.login())
            .map_err(SettingsError::unusable)
    }

    /// All else in a process must use their allow-list too.
    pub fn clients(&self, secrets: Arc<Secrets>) -> Result<Clients, SettingsError> {
        let allowed = AllowList::new(self.allow_hosts.clone(), self.fixed_hosts);
        let clients = self.actions.clients(secrets, allowed, self.nats()?.as_ref());
        clients.map_err(SettingsError::unusable)
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

/// Gives a flag its environment variable.
fn with_variable(arg: Arg) -> Arg {
    let name = arg.get_id().as_str().to_uppercase().replace('-', "_");
    let arg = arg.env(format!("{VARIABLE_PREFIX}{name}"));
    if !matches!(arg.get_action(), ArgAction::SetTrue) {
        return arg;
    }
    // A switch takes a value too, so that a variable or a file can turn it off.
    arg.action(ArgAction::Set)
        .num_args(0..=1)
        .require_equals(true)
        .default_value("false")
        .default_missing_value("true")
        .value_parser(BoolishValueParser::new())
}

fn parse_dataset_name(text: &str) -> Result<String, &'static str> {
    let name = text.trim_matches('/');
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    if is_plain && name.starts_with(|c: char| c.is_alphanumeric() || c == '_') {
        Ok(name.to_owned())
    } else {
        Err("use letters, digits, -, _ and ., and start with a letter or digit")
    }
}

fn parse_origin(text: &str) -> Result<HeaderValue, &'static str> {
    let origin = url::Url::parse(text).ok().map(|url| url.origin()).filter(url::Origin::is_tuple);
    origin
        .and_then(|origin| origin.ascii_serialization().try_into().ok())
        .ok_or("write an origin as https://app.example.org")
}
