//! Messages to NATS JetStream. Plain NATS confirms nothing, so it cannot deliver at least once.

use std::time::Duration;

use async_nats::HeaderMap;
use async_nats::header::NATS_MESSAGE_ID;
use async_nats::jetstream::context::{Context, PublishErrorKind};
use tokio::sync::OnceCell;
use triplewire_engine::rules::{Action, Publish};
use triplewire_engine::template::Place;
use triplewire_sparql::term::Name;

use super::wording::TemplateContext;
use super::{DeliveryError, NatsServers, Result};

pub struct Publication {
    /// The name of its action.
    pub sender: Name,
    subject: String,
    headers: HeaderMap,
    body: String,
    timeout: Duration,
}

impl Publication {
    pub(super) fn write(
        action: &Action,
        publish: &Publish,
        wording: &TemplateContext<'_>,
        timeout: Duration,
    ) -> Result<Self> {
        let usual = if publish.body.is_some() {
            "application/json"
        } else {
            "application/cloudevents+json"
        };
        let content_type = publish.content_type.as_deref().unwrap_or(usual);
        let body = publish
            .body
            .as_ref()
            .map(|it| wording.render("body", it, Place::of_media_type(content_type)));
        let mut headers = HeaderMap::new();
        headers.insert("Content-Type", content_type);
        headers.insert(NATS_MESSAGE_ID, wording.id_for(action));
        Ok(Self {
            sender: action.name.clone(),
            subject: wording.render("subject", &publish.subject, Place::Subject)?,
            headers,
            body: body.unwrap_or_else(|| Ok(wording.cloud_event()))?,
            timeout,
        })
    }
}

pub struct Publisher {
    servers: Option<NatsServers>,
    /// It connects at the first message, and again by itself from then on.
    jetstream: OnceCell<Context>,
}

impl Publisher {
    pub const NOT_SET: &str = "no NATS server is set (publish-nats)";

    pub fn new(servers: Option<NatsServers>) -> Self {
        Self { servers, jetstream: OnceCell::new() }
    }

    pub fn is_set(&self) -> bool {
        self.servers.is_some()
    }

    pub(super) async fn send(&self, publication: Publication) -> Result<()> {
        let Publication { subject, headers, body, timeout, .. } = publication;
        let stored = async {
            let mut jetstream = self.jetstream.get_or_try_init(|| self.connect()).await?.clone();
            jetstream.set_timeout(2 * timeout);
            let sent = jetstream.publish_with_headers(subject.clone(), headers, body.into()).await;
            async { sent?.await }.await.map(drop).map_err(|error| match error.kind() {
                PublishErrorKind::MaxPayloadExceeded => {
                    DeliveryError::last(format!("NATS: {error}"))
                }
                _ => trouble(format!("{subject}: {error}")),
            })
        };
        tokio::time::timeout(timeout, stored).await.map_err(|_| {
            trouble(format!("no stream confirmed {subject} in time; is the server up, does a stream have that subject, and may this user publish to it?"))
        })?
    }

    async fn connect(&self) -> Result<Context> {
        let servers = self.servers.as_ref().ok_or(DeliveryError::passing(Self::NOT_SET))?;
        servers
            .options
            .clone()
            .connect(&servers.addresses)
            .await
            .map(async_nats::jetstream::new)
            .map_err(trouble)
    }
}

fn trouble(cause: impl std::fmt::Display) -> DeliveryError {
    DeliveryError::passing(format!("NATS: {cause}"))
}
