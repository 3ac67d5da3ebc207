//! The settings of `serve` and `worker`: flags, then `TRIPLEWIRE_*` variables, then a TOML file.

use std::any::TypeId;
use std::env;
use std::error::Error;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::builder::BoolishValueParser;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, Command};
use http::HeaderValue;
use toml::{Table, Value};
use tracing::level_filters::LevelFilter;
use triplewire_engine::rules::nearest;

use super::files::read_text;
use crate::action::{
    Clients, MailOptions, Mailer, NatsLogin, NatsServers, Publisher, SECRET_PREFIX, Secrets,
};
use crate::cluster;
use crate::config::Limits;
use crate::outside::{AllowList, Allowed};
use crate::pipeline::Feed;
use crate::source::postgres;
use crate::store::upstream;

const PREFIX: &str = "TRIPLEWIRE_";

#[derive(Args)]
#[command(mut_args = with_variable)]
pub struct Settings {
    /// Address and port to listen on
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:3131")]
    pub listen: String,

    /// Directory of the store, the journal and the outbox
    #[arg(long, value_name = "DIR", default_value = "./triplewire-data")]
    pub data: PathBuf,

    /// Rule file, or folder of *.ttl files; repeatable, and reloaded when it changes
    #[arg(long, value_name = "PATH")]
    pub rules: Vec<PathBuf>,

    /// Name of the dataset in URLs
    #[arg(long, value_name = "NAME", default_value = "ds", value_parser = dataset)]
    pub dataset: String,

    /// Origins whose web pages may use this server
    #[arg(long, value_name = "ORIGINS", value_delimiter = ',', value_parser = origin)]
    pub allow_origins: Vec<HeaderValue>,

    /// When to work out, for /-/changes, the upstream writes that no trigger can match
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub change_feed: Feed,
    /// PEM file of the certificate chain with which to serve https
    #[arg(long, value_name = "FILE")]
    pub tls_cert: Option<PathBuf>,
    /// PEM file of its private key
    #[arg(long, value_name = "FILE")]
    pub tls_key: Option<PathBuf>,

    /// Let this server's store be the dataset of the cluster's firings that no write led to
    #[arg(long, value_name = "BOOL", help_heading = "Cluster")]
    pub main_front_end: bool,
    /// Run a front end's data directory as a single server again
    #[arg(long, value_name = "BOOL", help_heading = "Cluster")]
    pub leave_cluster: bool,

    #[command(flatten)]
    pub postgres: postgres::Options,

    #[command(flatten)]
    pub upstream: upstream::Options,

    #[command(flatten, next_help_heading = None::<&str>)]
    pub common: Common,
}

impl Settings {
    /// Refuses settings that do not go together.
    pub fn check(&self) -> Result<(), String> {
        self.upstream.url().map_err(|cause| cause.to_string())?;
        let is_front = self.common.nats()?.is_some();
        self.common.publish_nats()?;
        let clashes = [
            (
                self.tls_cert.is_some() != self.tls_key.is_some(),
                "give tls-cert and tls-key together",
            ),
            (is_front && self.common.no_actions, "in a cluster, give no-actions to the workers"),
            (is_front && self.leave_cluster, "give leave-cluster without nats"),
            (!is_front && self.main_front_end, "main-front-end needs nats"),
        ];
        clashes.into_iter().find(|(is_so, _)| *is_so).map_or(Ok(()), |(_, cause)| Err(cause.into()))
    }
}

/// The settings of a worker, which a server has too.
#[derive(Clone, Args)]
#[command(mut_args = with_variable)]
pub struct Common {
    /// TOML file of settings and secrets
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,

    /// Host names, addresses or networks that clients and the rules they write may make it call
    #[arg(long, value_name = "HOSTS", value_delimiter = ',')]
    allow_hosts: Vec<Allowed>,

    /// Least level to log: error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    pub log: LevelFilter,
    /// Form of the log
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    pub log_format: LogFormat,
    /// Record firings, and run no action
    #[arg(long, value_name = "BOOL")]
    pub no_actions: bool,
    /// NATS servers of ev:Publish, written as for --nats; unless given, those of the cluster
    #[arg(long, value_name = "URLS", value_delimiter = ',', hide_env_values = true)]
    publish_nats: Vec<String>,
    /// As --nats-creds, for the servers of --publish-nats
    #[arg(long, value_name = "FILE")]
    publish_nats_creds: Option<PathBuf>,
    /// As --nats-nkey, for the servers of --publish-nats
    #[arg(long, value_name = "FILE")]
    publish_nats_nkey: Option<PathBuf>,
    /// As --nats-ca, for the servers of --publish-nats
    #[arg(long, value_name = "FILE")]
    publish_nats_ca: Option<PathBuf>,
    /// As --nats-cert, for the servers of --publish-nats
    #[arg(long, value_name = "FILE")]
    publish_nats_cert: Option<PathBuf>,
    /// As --nats-key, for the servers of --publish-nats
    #[arg(long, value_name = "FILE")]
    publish_nats_key: Option<PathBuf>,

    #[command(flatten)]
    mail: MailOptions,

    #[command(flatten)]
    pub cluster: cluster::Options,

    #[command(flatten)]
    pub limits: Limits,
}

impl Common {
    pub fn nats(&self) -> Result<Option<NatsServers>, String> {
        NatsServers::new("nats", &self.cluster.nats, self.cluster.login())
            .map_err(|error| error.to_string())
    }

    /// The cluster's credentials go only to the cluster's servers.
    pub fn publish_nats(&self) -> Result<Option<NatsServers>, String> {
        let login = NatsLogin {
            creds: self.publish_nats_creds.as_deref(),
            nkey: self.publish_nats_nkey.as_deref(),
            ca: self.publish_nats_ca.as_deref(),
            cert: self.publish_nats_cert.as_deref(),
            key: self.publish_nats_key.as_deref(),
        };
        match NatsServers::new("publish-nats", &self.publish_nats, login) {
            Ok(None) => self.nats(),
            own => own.map_err(|error| error.to_string()),
        }
    }

    pub fn allowed(&self) -> AllowList {
        AllowList(self.allow_hosts.clone().into())
    }

    pub fn links(&self, secrets: Arc<Secrets>) -> Result<Clients, Box<dyn Error + Send + Sync>> {
        let publisher = Publisher::new(self.publish_nats()?);
        Ok(Clients::new(secrets, Mailer::new(self.mail.clone())?, publisher, self.allowed())?)
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

fn with_variable(arg: Arg) -> Arg {
    let variable = format!("{PREFIX}{}", arg.get_id().as_str().to_uppercase());
    let arg = arg.env(variable);
    // A switch takes a value too, so that a variable or a file can turn it off.
    match arg.get_action() {
        ArgAction::SetTrue => {
            let arg = arg.action(ArgAction::Set).num_args(0..=1).require_equals(true);
            arg.default_value("false")
                .default_missing_value("true")
                .value_parser(BoolishValueParser::new())
        }
        _ => arg,
    }
}

fn dataset(name: &str) -> Result<String, &'static str> {
    let name = name.trim_matches('/');
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    let is_sound = is_plain && name.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    is_sound
        .then(|| name.to_owned())
        .ok_or("use letters, digits, -, _ and ., and start with a letter or digit")
}

fn origin(text: &str) -> Result<HeaderValue, &'static str> {
    let origin = url::Url::parse(text).ok().map(|url| url.origin()).filter(url::Origin::is_tuple);
    origin
        .and_then(|it| it.ascii_serialization().try_into().ok())
        .ok_or("write an origin as https://app.example.org")
}

/// What the settings file adds to the flags and variables.
#[derive(Default)]
pub struct Extra {
    pub flags: Vec<OsString>,
    pub secrets: Secrets,
}

impl Extra {
    /// Reads the file and the secret variables, and refuses any setting that `serve` lacks. A worker
    /// passes over those that are only for a server, so that both can have one file.
    pub fn read(serve: &Command, own: &Command, given: &ArgMatches) -> Result<Self, String> {
        let mut extra = Self::default();
        if let Some(path) = given.get_one::<PathBuf>("config") {
            let text = read_text(path)?;
            extra
                .read_file(path, &text, (serve, own), given)
                .map_err(|cause| format!("{}: {cause}", path.display()))?;
        }
        let variables: Vec<_> =
            serve.get_arguments().filter_map(|arg| arg.get_env()?.to_str()).collect();
        for (name, value) in env::vars_os() {
            let name = name.to_string_lossy();
            if let Some(secret) = name.strip_prefix(SECRET_PREFIX) {
                extra.secrets.set(secret, &value.to_string_lossy());
            } else if name.starts_with(PREFIX) && !variables.contains(&&*name) {
                return Err(unknown(&name, variables));
            }
        }
        Ok(extra)
    }

    /// A secret is its value, or a table of `value` and `hosts`. Its variable may give the value.
    fn read_secret(&mut self, name: &str, entry: &Value) -> Result<(), String> {
        let wrong = || {
            format!("the secret {name} must be a string, or {{ value = \"…\", hosts = [\"…\"] }}")
        };
        let parts = entry.as_table().map_or(vec![("value", entry)], |it| {
            it.iter().map(|(key, value)| (&**key, value)).collect()
        });
        for part in parts {
            match part {
                ("value", Value::String(value)) => self.secrets.set(name, value),
                ("hosts", Value::Array(hosts)) if !hosts.is_empty() => {
                    for host in hosts {
                        self.secrets.allow(
                            name,
                            host.as_str().filter(|it| !it.contains('/')).ok_or_else(wrong)?,
                        );
                    }
                }
                _ => return Err(wrong()),
            }
        }
        Ok(())
    }

    fn read_file(
        &mut self,
        path: &Path,
        text: &str,
        (serve, own): (&Command, &Command),
        given: &ArgMatches,
    ) -> Result<(), String> {
        // The parser's own message quotes the line, which may hold a secret.
        let table: Table = text.parse().map_err(|error: toml::de::Error| {
            let line = text
                .bytes()
                .take(error.span().map_or(0, |span| span.start))
                .filter(|byte| *byte == b'\n')
                .count()
                + 1;
            format!("line {line}: {}", error.message())
        })?;
        let settings = || {
            serve.get_arguments().filter(|arg| arg.get_env().is_some() && arg.get_id() != "config")
        };
        for (key, value) in table {
            if let ("secrets", Value::Table(secrets)) = (&*key, &value) {
                secrets.iter().try_for_each(|(name, entry)| self.read_secret(name, entry))?;
                continue;
            }
            let flag = key.replace('_', "-");
            let arg = settings().find(|arg| arg.get_long() == Some(&flag));
            let arg = arg.ok_or_else(|| {
                unknown(&key, settings().filter_map(Arg::get_long).chain(["secrets"]))
            })?;
            let id = arg.get_id();
            let is_path = arg.get_value_parser().type_id() == TypeId::of::<PathBuf>();
            if !own.get_arguments().any(|arg| arg.get_id() == id)
                || given.value_source(id.as_str()).is_some_and(|it| it != ValueSource::DefaultValue)
            {
                continue;
            }
            for value in value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice) {
                let value: OsString = match value {
                    Value::String(text) if is_path => {
                        path.parent().unwrap_or(path).join(text).into()
                    }
                    Value::String(text) => text.into(),
                    Value::Table(_) | Value::Array(_) => {
                        return Err(format!("{key} must be a string or a number"));
                    }
                    other => other.to_string().into(),
                };
                self.flags
                    .push([format!("--{flag}=").into(), value].into_iter().collect::<OsString>());
            }
        }
        Ok(())
    }
}

fn unknown<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let help = nearest(name, known)
        .map_or("`triplewire serve --help` lists them".into(), |it| format!("did you mean {it}?"));
    format!("unknown setting {name}; {help}")
}
