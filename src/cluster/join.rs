//! Connects to NATS, and finds a cluster's streams there or founds them.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use async_nats::ConnectOptions;
use async_nats::jetstream::ErrorCode;
use async_nats::jetstream::context::{CreateStreamError, CreateStreamErrorKind};
use async_nats::jetstream::stream::{self, DiscardPolicy};
use serde::Deserialize;
use triplewire_engine::engine::PartitionAssignment;
use triplewire_sparql::term::Name;

use super::nats::{Nats, limit};
use super::runtime::Runtime;
use super::streams::{ClusterConfig, FORMAT, StreamId};
use super::{Cluster, ClusterError, Options, Result};
use crate::action::NatsServers;
use crate::config::{HEARTBEAT, Limits, NATS_PIECE_BYTES, NATS_TIME};

/// The client's own type for this has members that NATS 2.9 does not send.
#[derive(Deserialize)]
struct Account {
    limits: AccountLimits,
    /// The limits for streams with each number of replicas, under `R1`, `R3` and so on.
    #[serde(default)]
    tiers: HashMap<String, Account>,
}

#[derive(Deserialize)]
struct AccountLimits {
    max_storage: i64,
    storage_max_stream_bytes: i64,
}

impl Cluster {
    /// Finds the cluster, or founds it. Returns it with the length of its leases.
    pub async fn join(
        servers: &NatsServers,
        options: &Options,
        limits: &Limits,
    ) -> Result<(Self, Duration)> {
        let attempt = || async {
            let client = login(servers).connect(&servers.addresses).await;
            let nats = Nats::new(client.map_err(ClusterError::nats)?);
            let (cluster, config) = Self::find_or_found(&nats, options, limits).await?;
            Ok((cluster, config, nats.client.server_info().max_payload))
        };
        let (cluster, config, max_payload) = Runtime::tokio().retry_with_timeout(attempt).await?;
        config.check_format()?;
        let ClusterConfig { partitions, replicas, lease, .. } = config;
        if options.partitions.is_some_and(|given| given != partitions)
            || options.replicas.is_some_and(|given| given != replicas)
            || options.lease.is_some_and(|given| given != lease)
        {
            return Err(ClusterError::FoundedOtherwise { partitions, replicas, lease });
        }
        if max_payload < 2 * NATS_PIECE_BYTES {
            return Err(ClusterError::SmallPayload(2 * NATS_PIECE_BYTES));
        }
        Ok((cluster, lease))
    }

    /// A front end that has joined before starts whether NATS is up or not.
    pub async fn rejoin(
        servers: &NatsServers,
        options: &Options,
        limits: &Limits,
        assignment: &PartitionAssignment,
    ) -> Result<Self> {
        let client = login(servers).retry_on_initial_connect().connect(&servers.addresses).await;
        let nats = Nats::new(client.map_err(ClusterError::nats)?);
        _ = tokio::time::timeout(NATS_TIME, nats.client.flush()).await;
        Ok(Self::over(&nats, options, limits, assignment.cluster.clone(), assignment.partitions))
    }

    fn over(nats: &Nats, options: &Options, limits: &Limits, id: Name, partitions: u32) -> Self {
        Self {
            name: options.cluster.clone(),
            id,
            partitions,
            max_partition: limits.max_partition,
            max_event_bytes: None,
            broker: Arc::new(nats.clone()),
            runtime: Runtime::tokio(),
        }
    }

    async fn find_or_found(
        nats: &Nats,
        options: &Options,
        limits: &Limits,
    ) -> Result<(Self, ClusterConfig)> {
        let default_replicas = if nats.client.server_info().cluster.is_some() { 3 } else { 1 };
        let mut new = ClusterConfig {
            format: FORMAT,
            id: uuid::Uuid::new_v4().to_string().into(),
            partitions: options.partitions.unwrap_or(16),
            replicas: options.replicas.unwrap_or(default_replicas),
            lease: options.lease.unwrap_or(Duration::from_secs(10)),
            stream_bytes: None,
        };
        let cluster = Self::over(nats, options, limits, new.id.clone(), new.partitions);
        let jetstream = &nats.jetstream;
        let mut rules = jetstream.get_or_create_stream(cluster.rules_config(&new)?).await;
        if rules.as_ref().is_err_and(is_max_bytes_required) {
            new.stream_bytes = Some(cluster.max_bytes_in_account(nats, new.replicas).await?);
            rules = jetstream.get_or_create_stream(cluster.rules_config(&new)?).await;
        }
        let rules = rules.map_err(ClusterError::nats)?;
        let info = rules.cached_info();
        let mut config =
            ClusterConfig::read(info.config.name.clone(), info.config.description.as_deref())?;
        let mut cluster = Self { id: config.id.clone(), partitions: config.partitions, ..cluster };
        // A stream that is missing later on must not come back empty.
        if info.state.last_sequence == 0 && config.format <= FORMAT {
            let members = stream::Config {
                max_age: config.lease,
                max_messages_per_subject: 1,
                ..cluster.stream_config(StreamId::Members, &config)
            };
            let partitions = (0..config.partitions)
                .map(|number| cluster.stream_config(StreamId::Partition(number), &config));
            for stream in partitions.chain([members]) {
                jetstream.get_or_create_stream(stream).await.map_err(ClusterError::nats)?;
            }
        }
        // From now on older versions refuse to join. Each partition migrates when a worker takes it.
        if config.format < FORMAT {
            config.format = FORMAT;
            let description = cluster.rules_config(&config)?.description;
            let migrated = stream::Config { description, ..info.config.clone() };
            jetstream.update_stream(migrated).await.map_err(ClusterError::nats)?;
        }
        if config.stream_bytes.is_some() {
            cluster.max_event_bytes = cluster.event_limit().await?;
        }
        Ok((cluster, config))
    }

    /// The `max_bytes` of each stream of a new cluster, in an account that requires one.
    async fn max_bytes_in_account(&self, nats: &Nats, replicas: u32) -> Result<i64> {
        let account: Account =
            nats.jetstream.request("INFO", &()).await.map_err(ClusterError::nats)?;
        let limits = &account.tiers.get(&format!("R{replicas}")).unwrap_or(&account).limits;
        let storage = limit(limits.max_storage).map(|bytes| bytes / u64::from(replicas));
        Ok(self.stream_bytes(storage, limit(limits.storage_max_stream_bytes)) as i64)
    }

    fn rules_config(&self, config: &ClusterConfig) -> Result<stream::Config> {
        let description = Some(serde_json::to_string(config).map_err(ClusterError::nats)?);
        Ok(stream::Config { description, ..self.stream_config(StreamId::Rules, config) })
    }

    fn stream_config(&self, stream: StreamId, config: &ClusterConfig) -> stream::Config {
        stream::Config {
            name: self.stream_name(stream),
            subjects: vec![self.subject_in(stream, ">")],
            num_replicas: config.replicas as usize,
            max_bytes: config.stream_bytes.unwrap_or_default(),
            // A full stream must refuse new messages, and never drop those that it has confirmed.
            discard: DiscardPolicy::New,
            ..Default::default()
        }
    }
}

fn is_max_bytes_required(error: &CreateStreamError) -> bool {
    matches!(error.kind(), CreateStreamErrorKind::JetStream(error)
        if error.error_code() == ErrorCode::STREAM_MAX_BYTES_REQUIRED)
}

/// With these options, the client leaves a node that hangs for another after a few pings.
fn login(servers: &NatsServers) -> ConnectOptions {
    servers
        .options
        .clone()
        .reconnect_delay_callback(|attempt| HEARTBEAT * u32::from(attempt > 1))
        .ping_interval(NATS_TIME)
        .connection_timeout(NATS_TIME)
}
