//! Messages to NATS JetStream. Plain NATS confirms nothing, so it cannot deliver at least once.

use std::time::Duration;

use async_nats::header::NATS_MESSAGE_ID;
use async_nats::jetstream::context::{Context, PublishErrorKind};
use async_nats::{ConnectOptions, HeaderMap, ServerAddr};
use percent_encoding::percent_decode_str;
use tokio::sync::OnceCell;

use super::wording::Wording;
use super::{Rejection, Result};
use crate::event::Name;
use crate::rules::{Action, Publish};
use crate::template::Place;

/// The nodes of one NATS system. The first URL has the credentials.
#[derive(Clone)]
pub struct NatsServers(pub Vec<ServerAddr>);

impl NatsServers {
    /// The error does not quote the URLs, which may hold a password.
    pub fn new(setting: &str, urls: &[String]) -> std::result::Result<Option<Self>, String> {
        let servers = urls.iter().map(|url| url.parse()).collect::<std::io::Result<Vec<_>>>();
        let servers = servers.map_err(|_| {
            format!(
                "write {setting} as nats://host:4222, nats://token@host or tls://user:password@host"
            )
        })?;
        Ok((!servers.is_empty()).then_some(Self(servers)))
    }

    pub fn login(&self) -> ConnectOptions {
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let options = match (self.0[0].username().map(decode), self.0[0].password().map(decode)) {
            (Some(user), Some(password)) => ConnectOptions::with_user_and_password(user, password),
            (Some(token), None) => ConnectOptions::with_token(token),
            _ => ConnectOptions::new(),
        };
        options.name("triplewire")
    }
}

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
        wording: &Wording<'_>,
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
                PublishErrorKind::MaxPayloadExceeded => Rejection::last(format!("NATS: {error}")),
                _ => trouble(format!("{subject}: {error}")),
            })
        };
        tokio::time::timeout(timeout, stored).await.map_err(|_| {
            trouble(format!("no stream confirmed {subject} in time; is the server up, does a stream have that subject, and may this user publish to it?"))
        })?
    }

    async fn connect(&self) -> Result<Context> {
        let servers = self.servers.as_ref().ok_or(Rejection::passing(Self::NOT_SET))?;
        servers.login().connect(&servers.0).await.map(async_nats::jetstream::new).map_err(trouble)
    }
}

fn trouble(cause: impl std::fmt::Display) -> Rejection {
    Rejection::passing(format!("NATS: {cause}"))
}
