//! `ev:Publish`: a message to NATS JetStream. Plain NATS confirms nothing, so it cannot deliver at least once.

use std::fmt::Display;
use std::path::PathBuf;
use std::time::Duration;

use async_nats::HeaderMap;
use async_nats::header::NATS_MESSAGE_ID;
use async_nats::jetstream::context::{Context, PublishErrorKind};
use serde::{Deserialize, Serialize};
use tokio::sync::OnceCell;
use triplewire_engine::rules::{ActionKind, ActionProperties, ActionReader, Problem, RuleNode};
use triplewire_engine::template::{EscapeContext, Template, is_subject};

use crate::action::clients::{Client, ClientError};
use crate::action::content_type::read_content_type;
use crate::action::error::{DeliveryError, FailureKind, Result};
use crate::action::execute::{Attempt, Execute, Receipt};
use crate::action::io::ActionIo;
use crate::action::nats::{NatsLogin, NatsServers, NatsSettingError};
use crate::outbox::Delivery;

const NO_SERVER: &str = "no NATS server is set (publish-nats)";

#[derive(Serialize, Deserialize)]
pub struct Publish {
    subject: Template,
    body: Option<Template>,
    content_type: Option<String>,
}

impl ActionKind for Publish {
    const CLASS: &str = "Publish";
    const TEMPLATE_TERMS: &[&str] = &["body", "subject"];
    const OTHER_TERMS: &[&str] = &["contentType"];

    fn read<'g>(node: RuleNode<'g>, _: ActionReader<'_, 'g>) -> Result<Self, Problem> {
        let literal = node.required("subject", "\"orders.{{ region }}\"")?;
        let subject = literal.template()?;
        let sample_value = if subject.is_fixed() { "" } else { "x" };
        if !is_subject(&[subject.start(), sample_value].concat()) {
            let help = "join tokens with dots, and leave out spaces, * and >";
            return Err(literal.wrong("a NATS subject", help));
        }
        Ok(Self {
            subject,
            body: node.get("body", RuleNode::template)?,
            content_type: read_content_type(node)?,
        })
    }

    fn properties(&self) -> ActionProperties {
        ActionProperties { target: Some(self.subject.text().into()), ..ActionProperties::default() }
    }
}

impl Execute for Publish {
    type Client = Publisher;

    async fn execute(
        &self,
        attempt: &Attempt<'_, impl ActionIo>,
        _: &[Delivery],
    ) -> Result<Receipt> {
        let templates = &attempt.templates;
        let subject = templates.render("subject", &self.subject, EscapeContext::Subject)?;
        let default_type =
            if self.body.is_some() { "application/json" } else { "application/cloudevents+json" };
        let content_type = self.content_type.as_deref().unwrap_or(default_type);
        let body = match &self.body {
            Some(body) => {
                templates.render("body", body, EscapeContext::of_media_type(content_type))?
            }
            None => templates.cloud_event(),
        };
        let mut headers = HeaderMap::new();
        headers.insert("Content-Type", content_type);
        headers.insert(NATS_MESSAGE_ID, templates.id_for(attempt.action));
        if let Some(publisher) = attempt.client::<Publisher>()? {
            publisher.send(subject, headers, body, attempt.timeout).await?;
        }
        Ok(Receipt::new("JetStream took the message"))
    }
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = None::<&str>)]
pub struct PublishSettings {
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
}

impl PublishSettings {
    fn servers(&self) -> Result<Option<NatsServers>, NatsSettingError> {
        let login = NatsLogin {
            creds: self.publish_nats_creds.as_deref(),
            nkey: self.publish_nats_nkey.as_deref(),
            ca: self.publish_nats_ca.as_deref(),
            cert: self.publish_nats_cert.as_deref(),
            key: self.publish_nats_key.as_deref(),
        };
        NatsServers::new("publish-nats", &self.publish_nats, login)
    }
}

pub struct Publisher {
    servers: Option<NatsServers>,
    /// The client connects at the first message, and again by itself from then on.
    jetstream: OnceCell<Context>,
}

impl Client for Publisher {
    type Settings = PublishSettings;

    /// The cluster's credentials go only to the cluster's servers.
    fn new(settings: &PublishSettings, cluster: Option<&NatsServers>) -> Result<Self, ClientError> {
        let servers = settings.servers()?.or_else(|| cluster.cloned());
        Ok(Self { servers, jetstream: OnceCell::new() })
    }

    fn check_settings(settings: &PublishSettings) -> Result<(), ClientError> {
        settings.servers()?;
        Ok(())
    }

    fn missing_service(&self) -> Option<String> {
        self.servers.is_none().then(|| format!("messages will wait, since {NO_SERVER}"))
    }
}

impl Publisher {
    async fn send(
        &self,
        subject: String,
        headers: HeaderMap,
        body: String,
        timeout: Duration,
    ) -> Result<()> {
        let publish = async {
            let mut jetstream = self.jetstream.get_or_try_init(|| self.connect()).await?.clone();
            jetstream.set_timeout(2 * timeout);
            let stored =
                match jetstream.publish_with_headers(subject.clone(), headers, body.into()).await {
                    Ok(acknowledgement) => acknowledgement.await,
                    Err(error) => Err(error),
                };
            match stored {
                Ok(_) => Ok(()),
                Err(error) if error.kind() == PublishErrorKind::MaxPayloadExceeded => {
                    Err(DeliveryError::permanent(format!("NATS: {error}")))
                }
                Err(error) => Err(transient(format!("{subject}: {error}"))),
            }
        };
        tokio::time::timeout(timeout, publish).await.map_err(|_| {
            transient(format!(
                "no stream confirmed {subject} in time; is the server up, does a stream have that subject, and may this user publish to it?"
            ))
        })?
    }

    async fn connect(&self) -> Result<Context> {
        let servers = self.servers.as_ref().ok_or_else(|| {
            DeliveryError::transient(NO_SERVER).of_kind(FailureKind::Unconfigured)
        })?;
        let client =
            servers.options.clone().connect(&servers.addresses).await.map_err(transient)?;
        Ok(async_nats::jetstream::new(client))
    }
}

fn transient(cause: impl Display) -> DeliveryError {
    DeliveryError::transient(format!("NATS: {cause}"))
}
