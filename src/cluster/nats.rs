//! The [`Broker`] that a connection to NATS is.

use std::time::Duration;

use async_nats::Client;
use async_nats::connection::State;
use async_nats::jetstream::consumer::{AckPolicy, DeliverPolicy, PullConsumer, pull};
use async_nats::jetstream::context::{Context, ContextBuilder, PublishErrorKind};
use async_nats::jetstream::message::{PublishMessage, StreamMessage};
use async_nats::jetstream::stream::{self, DiscardPolicy, LastRawMessageErrorKind, Stream};
use futures_util::stream::{BoxStream, unfold};
use futures_util::{FutureExt, StreamExt, TryStreamExt};
use serde::de::IgnoredAny;
use tokio::time::timeout;

use super::broker::{
    Broker, Consumer, PlainMessage, Response, RollingStream, StoredMessage, StreamInfo,
};
use super::{ClusterError, Result};
use crate::config::{NATS_TIME, RELAY_BYTES};

/// How long one pull waits for messages, and how many it takes.
const PULL_TIME: Duration = Duration::from_secs(1);
const PULL_MESSAGES: usize = 1_000;

#[derive(Clone)]
pub struct Nats {
    pub client: Client,
    pub jetstream: Context,
}

impl Nats {
    pub fn new(client: Client) -> Self {
        let jetstream = ContextBuilder::new().timeout(NATS_TIME).build(client.clone());
        Self { client, jetstream }
    }

    async fn stream(&self, name: String) -> Result<Stream<()>> {
        self.jetstream.get_stream_no_info(name).await.map_err(ClusterError::nats)
    }
}

/// NATS writes "no limit" as 0 or less.
pub fn limit(value: i64) -> Option<u64> {
    u64::try_from(value).ok().filter(|limit| *limit > 0)
}

fn stored(message: StreamMessage) -> StoredMessage {
    StoredMessage {
        number: message.sequence,
        subject: message.subject.to_string(),
        payload: message.payload.into(),
    }
}

impl Broker for Nats {
    fn is_connected(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    fn publish(
        &self,
        subject: String,
        payload: Vec<u8>,
        expected_last: Option<u64>,
    ) -> Response<'_, u64> {
        async move {
            let mut message = PublishMessage::build().payload(payload.into());
            if let Some(number) = expected_last {
                message = message.expected_last_subject_sequence(number);
            }
            let sent = self.jetstream.send_publish(subject, message).await;
            match sent.map_err(ClusterError::nats)?.await {
                Ok(ack) => Ok(ack.sequence),
                Err(error) if error.kind() == PublishErrorKind::WrongLastSequence => {
                    Err(ClusterError::Conflict)
                }
                Err(error) => Err(ClusterError::nats(error)),
            }
        }
        .boxed()
    }

    fn ensure_stream(&self, stream: RollingStream) -> Response<'_, ()> {
        async move {
            let config = stream::Config {
                name: stream.name,
                subjects: vec![stream.subjects],
                num_replicas: stream.replicas as usize,
                max_bytes: stream.max_bytes as i64,
                discard: DiscardPolicy::Old,
                ..Default::default()
            };
            self.jetstream.get_or_create_stream(config).await.map(drop).map_err(ClusterError::nats)
        }
        .boxed()
    }

    fn info(&self, stream: String) -> Response<'_, StreamInfo> {
        async move {
            let info = self.stream(stream).await?.get_info().await.map_err(ClusterError::nats)?;
            Ok(StreamInfo {
                first: info.state.first_sequence,
                last: info.state.last_sequence,
                bytes: info.state.bytes,
                max_bytes: limit(info.config.max_bytes),
                description: info.config.description,
            })
        }
        .boxed()
    }

    fn subjects(&self, stream: String, prefix: String) -> Response<'_, Vec<String>> {
        async move {
            let stream = self.stream(stream).await?;
            let counts = stream.info_with_subjects(prefix + ">").await;
            let subjects = counts.map_err(ClusterError::nats)?.map_ok(|(subject, _)| subject);
            subjects.try_collect().await.map_err(ClusterError::nats)
        }
        .boxed()
    }

    fn message(&self, stream: String, number: u64) -> Response<'_, StoredMessage> {
        async move {
            let message = self.stream(stream).await?.get_raw_message(number).await;
            message.map(stored).map_err(ClusterError::nats)
        }
        .boxed()
    }

    fn last_message(&self, stream: String, subject: String) -> Response<'_, Option<StoredMessage>> {
        async move {
            match self.stream(stream).await?.get_last_raw_message_by_subject(&subject).await {
                Ok(message) => Ok(Some(stored(message))),
                Err(error) if error.kind() == LastRawMessageErrorKind::NoMessageFound => Ok(None),
                Err(error) => Err(ClusterError::nats(error)),
            }
        }
        .boxed()
    }

    fn delete(&self, stream: String, number: u64) -> Response<'_, ()> {
        async move {
            let subject = format!("STREAM.MSG.DELETE.{stream}");
            let request = serde_json::json!({"seq": number, "no_erase": true});
            let answer = self.jetstream.request(subject, &request).await;
            answer.map(|_: IgnoredAny| ()).map_err(ClusterError::nats)
        }
        .boxed()
    }

    fn consumer(&self, stream: String, first: u64) -> Response<'_, Box<dyn Consumer>> {
        async move {
            let config = pull::Config {
                deliver_policy: DeliverPolicy::ByStartSequence { start_sequence: first },
                ack_policy: AckPolicy::None,
                inactive_threshold: 30 * PULL_TIME,
                num_replicas: 1,
                memory_storage: true,
                ..Default::default()
            };
            let consumer = self.stream(stream).await?.create_consumer(config).await;
            Ok(Box::new(consumer.map_err(ClusterError::nats)?) as Box<dyn Consumer>)
        }
        .boxed()
    }

    fn send(&self, subject: String, reply: Option<String>, payload: Vec<u8>) -> Response<'_, ()> {
        async move {
            let sent = match reply {
                Some(reply) => self.client.publish_with_reply(subject, reply, payload.into()).await,
                None => self.client.publish(subject, payload.into()).await,
            };
            sent.map_err(ClusterError::nats)
        }
        .boxed()
    }

    fn subscribe(&self, subject: String) -> Response<'_, BoxStream<'static, PlainMessage>> {
        async move {
            let messages = self.client.subscribe(subject).await.map_err(ClusterError::nats)?;
            let plain = |message: async_nats::Message| PlainMessage {
                subject: message.subject.to_string(),
                reply: message.reply.map(|reply| reply.to_string()),
                payload: message.payload.into(),
            };
            Ok(messages.map(plain).boxed())
        }
        .boxed()
    }

    fn new_inbox(&self) -> String {
        self.client.new_inbox()
    }
}

impl Consumer for PullConsumer {
    fn pull(&mut self) -> Response<'_, BoxStream<'static, StoredMessage>> {
        async move {
            let pull = self.batch().max_messages(PULL_MESSAGES).max_bytes(RELAY_BYTES / 2);
            let batch = pull.expires(PULL_TIME).messages().await.map_err(ClusterError::nats)?;
            let messages = unfold(batch, |mut batch| async move {
                // A pull that is full ends with an error.
                let message = timeout(NATS_TIME, batch.next()).await.ok()??.ok()?;
                let stored = StoredMessage {
                    number: message.info().ok()?.stream_sequence,
                    subject: message.subject.to_string(),
                    payload: message.payload.to_vec(),
                };
                Some((stored, batch))
            });
            Ok(messages.boxed())
        }
        .boxed()
    }
}
