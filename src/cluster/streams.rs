//! A cluster's streams and subjects, and the operations on them.

use std::fmt::{self, Display};
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt};
use serde::{Deserialize, Serialize};
use triplewire_engine::engine::{PartitionAssignment, Role};
use triplewire_sparql::term::Name;

use super::broker::{Broker, Consumer, StoredMessage, StreamInfo};
use super::runtime::Runtime;
use super::{ClusterError, Result};

/// The version of what is kept in JetStream. Raising it takes a migration from the last one.
pub const FORMAT: u32 = 2;
/// How many messages are being deleted at once.
const DELETIONS: usize = 32;

#[derive(Clone, Copy)]
pub enum StreamId {
    Rules,
    Members,
    Partition(u32),
    /// The log of the front ends of the upstream store with this id.
    Store(u64),
}

/// The end of the stream's name, and the token that its subjects start with.
impl Display for StreamId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rules => out.write_str("rules"),
            Self::Members => out.write_str("members"),
            Self::Partition(number) => number.fmt(out),
            Self::Store(id) => write!(out, "store-{id:016x}"),
        }
    }
}

/// What is settled when a cluster is founded. It is stored as the description of the rules' stream.
#[derive(Serialize, Deserialize)]
pub struct ClusterConfig {
    #[serde(rename = "format")]
    pub format: u32,
    #[serde(rename = "id")]
    pub id: Name,
    #[serde(rename = "partitions")]
    pub partitions: u32,
    #[serde(rename = "replicas")]
    pub replicas: u32,
    #[serde(rename = "lease")]
    pub lease: Duration,
    /// The `max_bytes` that the streams start with, in an account that requires one.
    #[serde(rename = "stream_bytes", default, skip_serializing_if = "Option::is_none")]
    pub stream_bytes: Option<i64>,
}

impl ClusterConfig {
    pub(super) fn read(stream: String, description: Option<&str>) -> Result<Self> {
        serde_json::from_str(description.unwrap_or_default())
            .map_err(|_| ClusterError::ForeignStream(stream))
    }

    pub(super) fn check_format(&self) -> Result<()> {
        if self.format > FORMAT {
            return Err(ClusterError::NewerFormat { found: self.format, supported: FORMAT });
        }
        Ok(())
    }
}

/// One process's connection to a cluster.
pub struct Cluster {
    pub name: Name,
    pub id: Name,
    pub partitions: u32,
    /// The setting `max-partition`.
    pub max_partition: u64,
    /// How many bytes an event may have, as far as that was known when this process joined.
    pub max_event_bytes: Option<u64>,
    pub broker: Arc<dyn Broker>,
    pub runtime: Runtime,
}

impl Cluster {
    pub fn assignment(&self, role: Role) -> PartitionAssignment {
        PartitionAssignment { cluster: self.id.clone(), partitions: self.partitions, role }
    }

    pub(super) async fn config(&self) -> Result<ClusterConfig> {
        let info = self.info(StreamId::Rules).await?;
        ClusterConfig::read(self.stream_name(StreamId::Rules), info.description.as_deref())
    }

    /// Whether a new cluster has taken this one's name, as after JetStream has lost its streams.
    pub(super) async fn is_replaced(&self) -> bool {
        self.config().await.is_ok_and(|config| config.id != self.id)
    }

    /// Checks that the streams are still those that this process joined.
    pub(super) async fn verify(&self) -> Result<()> {
        let config = self.config().await?;
        if config.id != self.id {
            return Err(ClusterError::Replaced(self.name.clone()));
        }
        config.check_format()
    }

    pub(super) fn stream_name(&self, stream: StreamId) -> String {
        format!("{}-{stream}", self.name)
    }

    /// The cluster's id is in every subject, so nothing goes to a new cluster of the same name.
    pub(super) fn subject(&self, rest: impl Display) -> String {
        format!("{}.{}.{rest}", self.name, self.id)
    }

    pub(super) fn subject_in(&self, stream: StreamId, rest: &str) -> String {
        self.subject(format_args!("{stream}.{rest}"))
    }

    /// Fails at once without a connection. The client would keep a request until it has one again.
    pub(super) fn connected(&self) -> Result<&dyn Broker> {
        if self.broker.is_connected() { Ok(&*self.broker) } else { Err(ClusterError::Disconnected) }
    }

    /// Returns the message's number in its stream.
    pub(super) async fn publish(
        &self,
        stream: StreamId,
        subject: &str,
        payload: Vec<u8>,
    ) -> Result<u64> {
        self.connected()?.publish(self.subject_in(stream, subject), payload, None).await
    }

    pub(super) async fn info(&self, stream: StreamId) -> Result<StreamInfo> {
        self.connected()?.info(self.stream_name(stream)).await
    }

    /// What follows `prefix` in the subjects of a stream's messages.
    pub(super) async fn list(&self, stream: StreamId, prefix: &str) -> Result<Vec<String>> {
        let prefix = self.subject_in(stream, prefix);
        let subjects = self.connected()?.subjects(self.stream_name(stream), prefix.clone()).await?;
        Ok(subjects
            .iter()
            .filter_map(|subject| subject.strip_prefix(&prefix))
            .map(Into::into)
            .collect())
    }

    pub(super) async fn message(&self, stream: StreamId, number: u64) -> Result<StoredMessage> {
        self.connected()?.message(self.stream_name(stream), number).await
    }

    pub(super) async fn last_message(
        &self,
        stream: StreamId,
        subject: &str,
    ) -> Result<Option<StoredMessage>> {
        let subject = self.subject_in(stream, subject);
        self.connected()?.last_message(self.stream_name(stream), subject).await
    }

    pub(super) async fn consumer(&self, stream: StreamId, first: u64) -> Result<Box<dyn Consumer>> {
        self.connected()?.consumer(self.stream_name(stream), first).await
    }

    pub(super) async fn delete(&self, stream: StreamId, number: u64) -> Result<()> {
        self.connected()?.delete(self.stream_name(stream), number).await
    }

    /// Removes a stream's messages before this one, each on its own. A purge would be quicker, but a
    /// node of NATS 2.9 that restarts may repeat it, and then takes all that the stream held at the time.
    pub(super) async fn trim(&self, stream: StreamId, first_kept: u64) -> Result<()> {
        let first = self.info(stream).await?.first;
        let numbers = futures_util::stream::iter(first.max(1)..first_kept).map(Ok);
        numbers.try_for_each_concurrent(DELETIONS, |number| self.delete(stream, number)).await
    }
}
