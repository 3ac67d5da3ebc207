//! Messages to a NATS server.

use std::sync::atomic::Ordering;
use std::time::Duration;

use async_nats::client::PublishErrorKind;
use async_nats::header::NATS_MESSAGE_ID;
use async_nats::{Client, ConnectOptions, Event, HeaderMap, ServerAddr};
use futures_util::StreamExt;
use percent_encoding::percent_decode_str;
use tokio::sync::{OnceCell, broadcast};

use super::wording::Wording;
use super::{Rejection, Result};
use crate::event::Name;
use crate::rules::{Action, Publish};
use crate::template::Place;

#[derive(clap::Args)]
#[group(id = "publishing")]
#[command(next_help_heading = "NATS")]
pub struct Options {
    /// NATS server of ev:Publish, as nats://host:4222, nats://token@host or tls://user:password@host
    #[arg(long, value_name = "URL", hide_env_values = true)]
    nats: Option<String>,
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
    server: Option<ServerAddr>,
    /// It connects at the first message, and again by itself from then on.
    client: OnceCell<Client>,
    /// The server's errors, which answer no particular message.
    complaints: broadcast::Sender<String>,
}

impl Publisher {
    pub const NOT_SET: &str = "no NATS server is set (nats)";

    pub fn new(options: Options) -> std::result::Result<Self, &'static str> {
        let server = options.nats.map(|url| url.parse()).transpose();
        let server = server.map_err(
            |_| "write nats as nats://host:4222, nats://token@host or tls://user:password@host",
        )?;
        Ok(Self { server, client: OnceCell::new(), complaints: broadcast::Sender::new(1_024) })
    }

    pub fn is_set(&self) -> bool {
        self.server.is_some()
    }

    pub(super) async fn send(&self, publication: Publication) -> Result<()> {
        let sent =
            tokio::time::timeout(publication.timeout, self.send_and_confirm(publication)).await;
        sent.map_err(|_| Rejection::passing("the NATS server did not answer in time"))?
    }

    /// NATS acknowledges no message. But it reads them in order, so an echo that comes back on the same
    /// connection shows that it has read this one, and any complaint has come before.
    async fn send_and_confirm(
        &self,
        Publication { subject, headers, body, .. }: Publication,
    ) -> Result<()> {
        let client = self.client.get_or_try_init(|| self.connect()).await?;
        let connects = || client.statistics().connects.load(Ordering::Relaxed);
        let (connection, mut complaints, quoted) =
            (connects(), self.complaints.subscribe(), format!("{subject:?}"));
        client.publish_with_headers(subject, headers, body.into()).await.map_err(|error| {
            match error.kind() {
                PublishErrorKind::Send => trouble(error),
                _ => Rejection::last(format!("NATS: {error}")),
            }
        })?;
        let inbox = client.new_inbox();
        let mut echoes = client.subscribe(inbox.clone()).await.map_err(trouble)?;
        // Another task passes complaints on, and the second echo gives it the time.
        for _ in 0..2 {
            client.publish(inbox.clone(), "".into()).await.map_err(trouble)?;
            echoes
                .next()
                .await
                .filter(|_| connects() == connection)
                .ok_or_else(|| trouble("the connection was lost"))?;
        }
        let mut complaints = std::iter::from_fn(|| complaints.try_recv().ok());
        complaints.find(|it| it.contains(&quoted)).map_or(Ok(()), |it| Err(trouble(it)))
    }

    async fn connect(&self) -> Result<Client> {
        let server = self.server.as_ref().ok_or(Rejection::passing(Self::NOT_SET))?;
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let options = match (server.username().map(decode), server.password().map(decode)) {
            (Some(user), Some(password)) => ConnectOptions::with_user_and_password(user, password),
            (Some(token), None) => ConnectOptions::with_token(token),
            _ => ConnectOptions::new(),
        };
        let complaints = self.complaints.clone();
        let options = options.name("triplewire").event_callback(move |event| {
            if let Event::ServerError(error) = event {
                drop(complaints.send(error.to_string()));
            }
            std::future::ready(())
        });
        options.connect(server).await.map_err(trouble)
    }
}

fn trouble(cause: impl std::fmt::Display) -> Rejection {
    Rejection::passing(format!("NATS: {cause}"))
}
