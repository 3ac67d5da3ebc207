//! The settings of a cluster's members.

use std::path::PathBuf;
use std::time::Duration;

use triplewire_sparql::term::{Name, parse_std_duration};

use crate::action::NatsLogin;
use crate::config::HEARTBEAT;

#[derive(Clone, clap::Args)]
#[group(id = "clustering")]
#[command(next_help_heading = "Cluster")]
pub struct Options {
    /// NATS servers of the cluster, as nats://host:4222, nats://token@host or tls://user:password@host
    #[arg(long, value_name = "URLS", value_delimiter = ',', hide_env_values = true)]
    pub nats: Vec<String>,
    /// Credentials file of the NATS user, with its JWT and its seed
    #[arg(long, value_name = "FILE")]
    nats_creds: Option<PathBuf>,
    /// File with the seed of the NATS user's NKey
    #[arg(long, value_name = "FILE")]
    nats_nkey: Option<PathBuf>,
    /// PEM file of more certificate authorities for NATS, or of its self-signed certificate
    #[arg(long, value_name = "FILE")]
    nats_ca: Option<PathBuf>,
    /// PEM file of the client certificate chain for NATS
    #[arg(long, value_name = "FILE")]
    nats_cert: Option<PathBuf>,
    /// PEM file of its private key
    #[arg(long, value_name = "FILE")]
    nats_key: Option<PathBuf>,
    /// Name of the cluster, which its streams and subjects start with
    #[arg(long, value_name = "NAME", default_value = "triplewire", value_parser = parse_name)]
    pub(super) cluster: Name,
    /// How many partitions a new cluster gets, for good; 16 unless given
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=512))]
    pub(super) partitions: Option<u32>,
    /// How many copies of a new cluster's streams JetStream keeps; 3 unless given, or 1 on a lone server
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=5))]
    pub(super) replicas: Option<u32>,
    /// How long a member of a new cluster may be silent; 10 seconds unless given
    #[arg(long, value_name = "DURATION", value_parser = parse_lease)]
    pub(super) lease: Option<Duration>,
    /// Address and port of a worker's health checks and metrics; 127.0.0.1:3132 unless given, or a free port if that is taken
    #[arg(long, value_name = "ADDR")]
    pub worker_listen: Option<String>,
}

impl Options {
    pub fn login(&self) -> NatsLogin<'_> {
        NatsLogin {
            creds: self.nats_creds.as_deref(),
            nkey: self.nats_nkey.as_deref(),
            ca: self.nats_ca.as_deref(),
            cert: self.nats_cert.as_deref(),
            key: self.nats_key.as_deref(),
        }
    }
}

fn parse_name(text: &str) -> Result<Name, &'static str> {
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    (is_plain && (1..=64).contains(&text.len()))
        .then(|| text.into())
        .ok_or("use up to 64 letters, digits and _")
}

fn parse_lease(text: &str) -> Result<Duration, String> {
    let lease = parse_std_duration(text).map_err(|cause| cause.to_string())?;
    (lease >= 4 * HEARTBEAT).then_some(lease).ok_or("it must be a second or more".into())
}
