//! The connection, and a cluster's streams and subjects.

use std::fmt::Display;
use std::path::PathBuf;
use std::time::Duration;

use async_nats::connection::State;
use async_nats::jetstream::context::{Context, ContextBuilder};
use async_nats::jetstream::stream::{self, DiscardPolicy, Stream};
use async_nats::{Client, ConnectOptions};
use futures_util::{StreamExt, TryStreamExt};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use tokio::time::timeout;
use triplewire_engine::engine::{PartitionAssignment, Role};
use triplewire_sparql::term::{Name, parse_std_duration};

use super::{ClusterError, Result, quota, retry_with_timeout};
use crate::action::{NatsLogin, NatsServers};
use crate::config::{HEARTBEAT, Limits, NATS_PIECE_BYTES, NATS_TIME};

/// What this version keeps in JetStream. Raising it takes a migration from the last one.
const FORMAT: u32 = 1;
/// How many messages are being deleted at once.
const DELETIONS: usize = 32;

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
    #[arg(long, value_name = "NAME", default_value = "triplewire", value_parser = name)]
    cluster: Name,
    /// How many partitions a new cluster gets, for good; 16 unless given
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=512))]
    partitions: Option<u32>,
    /// How many copies of a new cluster's streams JetStream keeps; 3 unless given, or 1 on a lone server
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=5))]
    replicas: Option<u32>,
    /// How long a member of a new cluster may be silent; 10 seconds unless given
    #[arg(long, value_name = "DURATION", value_parser = lease)]
    lease: Option<Duration>,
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

fn name(text: &str) -> std::result::Result<Name, &'static str> {
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    (is_plain && (1..=64).contains(&text.len()))
        .then(|| text.into())
        .ok_or("use up to 64 letters, digits and _")
}

fn lease(text: &str) -> std::result::Result<Duration, String> {
    let lease = parse_std_duration(text).map_err(|cause| cause.to_string())?;
    (lease >= 4 * HEARTBEAT).then_some(lease).ok_or("it must be a second or more".into())
}

/// What is settled when a cluster is founded. It is the description of the stream of its rules.
#[derive(Serialize, Deserialize)]
struct ClusterConfig {
    format: u32,
    id: Name,
    partitions: u32,
    replicas: u32,
    lease: Duration,
    /// The `max_bytes` that its streams start with, in an account that requires one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    stream_bytes: Option<i64>,
}

pub struct Cluster {
    pub name: Name,
    pub id: Name,
    pub partitions: u32,
    /// The setting `max-partition`.
    pub(super) max_partition_setting: u64,
    /// How many bytes an event may have, as far as that was known when it joined.
    pub max_event: Option<u64>,
    pub(super) client: Client,
    pub(super) jetstream: Context,
}

impl Cluster {
    /// Finds the cluster, or founds it. Gives it with the length of its leases.
    pub async fn join(
        servers: &NatsServers,
        options: &Options,
        limits: &Limits,
    ) -> Result<(Self, Duration)> {
        let (cluster, charter) =
            retry_with_timeout(|| Self::find(servers, options, limits)).await?;
        charter.check_format()?;
        let ClusterConfig { partitions, replicas, lease, .. } = charter;
        let differs = |given: Option<u32>, own| given.is_some_and(|it| it != own);
        if differs(options.partitions, partitions)
            || differs(options.replicas, replicas)
            || options.lease.is_some_and(|it| it != lease)
        {
            let lease = lease.as_secs_f64();
            return Err(ClusterError(format!(
                "it was founded with --partitions {partitions} --replicas {replicas} --lease {lease}, which cannot change"
            )));
        } else if cluster.client.server_info().max_payload < 2 * NATS_PIECE_BYTES {
            return Err(ClusterError(format!(
                "NATS needs a max_payload of {} or more",
                2 * NATS_PIECE_BYTES
            )));
        }
        Ok((cluster, lease))
    }

    /// A front end that has joined before starts whether NATS is up or not.
    pub async fn rejoin(
        servers: &NatsServers,
        options: &Options,
        limits: &Limits,
        seat: &PartitionAssignment,
    ) -> Result<Self> {
        let client = login(servers).retry_on_initial_connect().connect(&servers.addresses).await?;
        _ = timeout(NATS_TIME, client.flush()).await;
        Ok(Self::new(client, options, limits, seat.cluster.clone(), seat.partitions))
    }

    fn new(client: Client, options: &Options, limits: &Limits, id: Name, partitions: u32) -> Self {
        let jetstream = ContextBuilder::new().timeout(NATS_TIME).build(client.clone());
        Self {
            name: options.cluster.clone(),
            id,
            partitions,
            max_partition_setting: limits.max_partition,
            max_event: None,
            client,
            jetstream,
        }
    }

    async fn find(
        servers: &NatsServers,
        options: &Options,
        limits: &Limits,
    ) -> Result<(Self, ClusterConfig)> {
        let client = login(servers).connect(&servers.addresses).await?;
        let copies = if client.server_info().cluster.is_some() { 3 } else { 1 };
        let mut new = ClusterConfig {
            format: FORMAT,
            id: uuid::Uuid::new_v4().to_string().into(),
            partitions: options.partitions.unwrap_or(16),
            replicas: options.replicas.unwrap_or(copies),
            lease: options.lease.unwrap_or(Duration::from_secs(10)),
            stream_bytes: None,
        };
        let cluster = Self::new(client, options, limits, new.id.clone(), new.partitions);
        let rules = match cluster.jetstream.get_or_create_stream(cluster.rules_config(&new)?).await
        {
            Err(error) if quota::is_max_bytes_required(&error) => {
                new.stream_bytes = Some(cluster.stream_bytes(new.replicas).await?);
                cluster.jetstream.get_or_create_stream(cluster.rules_config(&new)?).await?
            }
            found => found?,
        };
        let charter = ClusterConfig::of(rules.cached_info())?;
        let mut cluster =
            Self { id: charter.id.clone(), partitions: charter.partitions, ..cluster };
        // A stream that is missing later on must not come back empty.
        if rules.cached_info().state.last_sequence == 0 && charter.format == FORMAT {
            let members = stream::Config {
                max_age: charter.lease,
                max_messages_per_subject: 1,
                ..cluster.config("members", &charter)
            };
            let partitions = (0..charter.partitions).map(|it| cluster.config(it, &charter));
            for config in partitions.chain([members]) {
                cluster.jetstream.get_or_create_stream(config).await?;
            }
        }
        if charter.stream_bytes.is_some() {
            cluster.max_event = cluster.event_limit().await?;
        }
        Ok((cluster, charter))
    }

    async fn charter(&self) -> Result<ClusterConfig> {
        ClusterConfig::of(&self.info("rules").await?)
    }

    /// Whether it was founded in an account that requires `max_bytes`.
    pub(super) async fn is_bounded(&self) -> Result<bool> {
        Ok(self.charter().await?.stream_bytes.is_some())
    }

    /// Whether a new cluster has taken its name, as after JetStream has lost its streams.
    pub(super) async fn is_replaced(&self) -> bool {
        self.charter().await.is_ok_and(|it| it.id != self.id)
    }

    /// Whether the streams are still those that it joined.
    pub(super) async fn verify(&self) -> Result<()> {
        match self.charter().await? {
            ClusterConfig { id, .. } if id != self.id => Err(self.replaced()),
            charter => charter.check_format(),
        }
    }

    pub(super) fn replaced(&self) -> ClusterError {
        let help = "restart the workers, and start each front end once with --leave-cluster";
        ClusterError(format!(
            "the cluster {} is no longer the one that was joined; {help}",
            self.name
        ))
    }

    fn rules_config(&self, charter: &ClusterConfig) -> Result<stream::Config> {
        let description = Some(serde_json::to_string(charter)?);
        Ok(stream::Config { description, ..self.config("rules", charter) })
    }

    fn config(&self, part: impl Display, charter: &ClusterConfig) -> stream::Config {
        stream::Config {
            name: self.stream_name(&part),
            subjects: vec![self.subject(format_args!("{part}.>"))],
            num_replicas: charter.replicas as usize,
            max_bytes: charter.stream_bytes.unwrap_or_default(),
            // A full stream must refuse new messages, and never drop those that it has confirmed.
            discard: DiscardPolicy::New,
            ..Default::default()
        }
    }

    fn stream_name(&self, part: impl Display) -> String {
        format!("{}-{part}", self.name)
    }

    pub fn seat(&self, role: Role) -> PartitionAssignment {
        PartitionAssignment { cluster: self.id.clone(), partitions: self.partitions, role }
    }

    /// With the id in it, nothing goes to a new cluster of the same name.
    pub(super) fn subject(&self, rest: impl Display) -> String {
        format!("{}.{}.{rest}", self.name, self.id)
    }

    /// The client would keep what it is given until it has a connection again.
    pub(super) fn check_connection(&self) -> Result<()> {
        match self.client.connection_state() {
            State::Connected => Ok(()),
            _ => Err(ClusterError("NATS cannot be reached; --log debug tells why".into())),
        }
    }

    /// `part` is `rules`, `members` or a partition's number.
    pub(super) async fn stream(&self, part: impl Display) -> Result<Stream<()>> {
        self.check_connection()?;
        let name = self.stream_name(part);
        Ok(self.jetstream.get_stream_no_info(name).await?)
    }

    pub(super) async fn info(&self, part: impl Display) -> Result<stream::Info> {
        Ok(self.stream(part).await?.get_info().await?)
    }

    /// What follows `start.` in the subjects of a stream's messages.
    pub(super) async fn list(&self, part: &str, start: &str) -> Result<Vec<String>> {
        let start = self.subject(format_args!("{part}.{start}"));
        let subjects = self.stream(part).await?.info_with_subjects(format!("{start}>")).await?;
        let subjects = subjects.map_ok(|(subject, _)| subject.replacen(&start, "", 1));
        Ok(subjects.try_collect().await?)
    }

    /// Removes a stream's messages before this one, each on its own. A purge would be quicker, but a
    /// node of NATS 2.9 that restarts may repeat it, and then takes all that the stream held at the time.
    pub(super) async fn trim(&self, part: &str, first: u64) -> Result<()> {
        let start = self.info(part).await?.state.first_sequence;
        let numbers = futures_util::stream::iter(start.max(1)..first).map(Ok);
        numbers.try_for_each_concurrent(DELETIONS, |number| self.delete(part, number)).await
    }

    /// A refusal is no trouble, since the message is gone already or goes next time.
    pub(super) async fn delete(&self, part: &str, number: u64) -> Result<()> {
        let subject = format!("STREAM.MSG.DELETE.{}", self.stream_name(part));
        let request = serde_json::json!({"seq": number, "no_erase": true});
        Ok(self.jetstream.request(subject, &request).await.map(|_: IgnoredAny| ())?)
    }

    /// Gives the message's number in its stream.
    pub(super) async fn publish(&self, subject: &str, bytes: Vec<u8>) -> Result<u64> {
        self.check_connection()?;
        Ok(self.jetstream.publish(self.subject(subject), bytes.into()).await?.await?.sequence)
    }
}

impl ClusterConfig {
    fn check_format(&self) -> Result<()> {
        let cause =
            format!("it has format {}, and this version reads up to format {FORMAT}", self.format);
        if self.format > FORMAT {
            Err(ClusterError(cause + "; use a newer version"))
        } else {
            Ok(())
        }
    }

    fn of(rules: &stream::Info) -> Result<Self> {
        let stream::Config { name, description, .. } = &rules.config;
        serde_json::from_str(description.as_deref().unwrap_or_default()).map_err(|_| {
            ClusterError(format!("the stream {name} is not Triplewire's; give another --cluster"))
        })
    }
}

/// A node that hangs is left for another after a few pings.
fn login(servers: &NatsServers) -> ConnectOptions {
    servers
        .options
        .clone()
        .reconnect_delay_callback(|attempt| HEARTBEAT * u32::from(attempt > 1))
        .ping_interval(NATS_TIME)
        .connection_timeout(NATS_TIME)
}
