//! `ev:Publish`: a message to NATS JetStream, or to an MQTT broker. Plain NATS confirms nothing, so it cannot deliver
//! at least once.

use std::fmt::Display;
use std::path::PathBuf;
use std::time::Duration;

use async_nats::HeaderMap;
use async_nats::header::NATS_MESSAGE_ID;
use async_nats::jetstream::context::{Context, PublishErrorKind};
use serde::{Deserialize, Serialize};
use tokio::sync::OnceCell;
use triplewire_engine::rules::{
    Action, ActionKind, ActionProperties, ActionReader, Feedback, Problem, RuleNode,
};
use triplewire_engine::template::{EscapeContext, Template, is_subject};

use crate::action::clients::{Client, ClientError};
use crate::action::content_type::read_content_type;
use crate::action::error::{DeliveryError, FailureKind, Result};
use crate::action::execute::{Attempt, Execute, Receipt};
use crate::action::io::ActionIo;
use crate::action::nats::{NatsLogin, NatsServers, NatsSettingError};
use crate::mqtt::{self, MqttError, MqttSettings, Outgoing};
use crate::outbox::Delivery;

const NO_SERVER: &str = "no NATS server is set (publish-nats)";
const NO_BROKER: &str = "no MQTT broker is set (mqtt)";

#[derive(Serialize, Deserialize)]
pub struct Publish {
    #[serde(flatten)]
    destination: Destination,
    body: Option<Template>,
    content_type: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_retained: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Destination {
    Subject(Template),
    Topic(Template),
}

impl ActionKind for Publish {
    const CLASS: &str = "Publish";
    const TEMPLATE_TERMS: &[&str] = &["body", "subject", "topic"];
    const OTHER_TERMS: &[&str] = &["contentType", "retain"];

    fn read<'g>(node: RuleNode<'g>, _: ActionReader<'_, 'g>) -> Result<Self, Problem> {
        let mut is_retained = false;
        let destination = match node.one(&["topic"])? {
            Some(topic) if node.has("subject") => {
                return Err(
                    topic.problem("it has both ev:subject and ev:topic", "make it two actions")
                );
            }
            Some(topic) => {
                is_retained = node.get("retain", RuleNode::flag)?.unwrap_or(false);
                Destination::Topic(read_topic(topic)?)
            }
            None => {
                let example = "\"orders.{{ region }}\" for NATS, or ev:topic for MQTT";
                Destination::Subject(read_subject(node.required("subject", example)?)?)
            }
        };
        Ok(Self {
            destination,
            body: node.get("body", RuleNode::template)?,
            content_type: read_content_type(node)?,
            is_retained,
        })
    }

    fn properties(&self) -> ActionProperties {
        let (Destination::Subject(target) | Destination::Topic(target)) = &self.destination;
        let is_mqtt = matches!(self.destination, Destination::Topic(_));
        ActionProperties {
            target: Some(target.text().into()),
            feedback: is_mqtt.then(|| Feedback::Message(target.text().into())),
            ..ActionProperties::default()
        }
    }
}

/// The start of a template, with a letter in place of its first field.
fn sample_of(template: &Template) -> String {
    [template.start(), if template.is_fixed() { "" } else { "x" }].concat()
}

fn read_subject(literal: RuleNode<'_>) -> Result<Template, Problem> {
    let help = "join tokens with dots, and leave out spaces, * and >";
    let subject = Some(literal.template()?).filter(|subject| is_subject(&sample_of(subject)));
    subject.ok_or_else(|| literal.wrong("a NATS subject", help))
}

fn read_topic(literal: RuleNode<'_>) -> Result<Template, Problem> {
    let topic = Some(literal.template()?).filter(|topic| is_topic(&sample_of(topic)));
    topic.ok_or_else(|| literal.wrong("an MQTT topic", "join levels with /, and leave out + and #"))
}

fn is_topic(text: &str) -> bool {
    (1..=u16::MAX.into()).contains(&text.len())
        && !text.contains(|character: char| "+#".contains(character) || character.is_control())
}

impl Execute for Publish {
    type Client = Publisher;

    async fn execute(
        &self,
        attempt: &Attempt<'_, impl ActionIo>,
        _: &[Delivery],
    ) -> Result<Receipt> {
        let templates = &attempt.templates;
        let default_type =
            if self.body.is_some() { "application/json" } else { "application/cloudevents+json" };
        let content_type = self.content_type.as_deref().unwrap_or(default_type);
        let body = match &self.body {
            Some(body) => {
                templates.render("body", body, EscapeContext::of_media_type(content_type))?
            }
            None => templates.cloud_event(),
        };
        let id = templates.id_for(attempt.action);
        match &self.destination {
            Destination::Subject(subject) => {
                let subject = templates.render("subject", subject, EscapeContext::Subject)?;
                let mut headers = HeaderMap::new();
                headers.insert("Content-Type", content_type);
                headers.insert(NATS_MESSAGE_ID, id);
                if let Some(publisher) = attempt.client::<Publisher>()? {
                    publisher.send_to_nats(subject, headers, body, attempt.timeout).await?;
                }
                Ok(Receipt::new("JetStream took the message"))
            }
            Destination::Topic(topic) => {
                let topic = templates.render("topic", topic, EscapeContext::Topic)?;
                if !is_topic(&topic) {
                    return Err(DeliveryError::permanent(format!(
                        "ev:topic: {topic:?} is no MQTT topic"
                    )));
                }
                if let Some(publisher) = attempt.client::<Publisher>()? {
                    let content_type = content_type.into();
                    let message = Outgoing {
                        topic,
                        payload: body,
                        content_type,
                        id,
                        is_retained: self.is_retained,
                    };
                    publisher.send_to_mqtt(message, attempt.timeout).await?;
                }
                Ok(Receipt::new("the broker took the message"))
            }
        }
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
    #[command(flatten)]
    pub(super) mqtt: MqttSettings,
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
    mqtt: Option<mqtt::Publisher>,
}

impl Client for Publisher {
    type Settings = PublishSettings;

    /// The cluster's credentials go only to the cluster's servers.
    fn new(settings: &PublishSettings, cluster: Option<&NatsServers>) -> Result<Self, ClientError> {
        let servers = settings.servers()?.or_else(|| cluster.cloned());
        let mqtt = settings.mqtt.broker()?.map(mqtt::Publisher::new);
        Ok(Self { servers, jetstream: OnceCell::new(), mqtt })
    }

    fn check_settings(settings: &PublishSettings) -> Result<(), ClientError> {
        settings.servers()?;
        settings.mqtt.broker()?;
        Ok(())
    }

    fn missing_service(&self, action: &Action) -> Option<String> {
        let cause = match action.definition.downcast::<Publish>()?.destination {
            Destination::Subject(_) => self.servers.is_none().then_some(NO_SERVER),
            Destination::Topic(_) => self.mqtt.is_none().then_some(NO_BROKER),
        };
        Some(format!("messages will wait, since {}", cause?))
    }
}

impl Publisher {
    async fn send_to_mqtt(&self, message: Outgoing, timeout: Duration) -> Result<()> {
        let unconfigured =
            || DeliveryError::transient(NO_BROKER).of_kind(FailureKind::Unconfigured);
        let publisher = self.mqtt.as_ref().ok_or_else(unconfigured)?;
        match tokio::time::timeout(timeout, publisher.send(message)).await {
            Ok(Ok(())) => Ok(()),
            Ok(Err(error @ MqttError::TooLarge(_))) => {
                Err(DeliveryError::permanent(format!("MQTT: {error}")))
            }
            Ok(Err(error)) => Err(DeliveryError::transient(format!("MQTT: {error}"))),
            Err(_) => Err(DeliveryError::transient(
                "MQTT: the broker did not confirm the message in time",
            )),
        }
    }

    async fn send_to_nats(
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
