//! The MQTT broker of the settings, and how to connect to it. The protocol is MQTT 5, since earlier versions
//! confirm a message that the broker has refused.

mod publisher;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use rumqttc::v5::mqttbytes::v5::{ConnAck, Packet};
use rumqttc::v5::{AsyncClient, ConnectionError, Event, EventLoop, MqttOptions};
use rumqttc::{NetworkOptions, TlsConfiguration, Transport};
use rustls::ClientConfig;
use url::Url;

use crate::causes::root_cause;
use crate::tls::{self, ClientOptions, TlsError};
pub use publisher::{Outgoing, Publisher};

/// The largest packet of the protocol. A broker would drop any message above a lower limit.
const PACKET_BYTES: u32 = 268_435_455;
const KEEP_ALIVE: Duration = Duration::from_secs(30);

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "MQTT")]
pub struct MqttSettings {
    /// Broker of ev:topic, as mqtt://host:1883 or mqtts://user:password@host:8883
    #[arg(long, value_name = "URL", hide_env_values = true)]
    mqtt: Option<String>,
    /// PEM file of more certificate authorities, or of the broker's self-signed certificate
    #[arg(long, value_name = "FILE")]
    mqtt_ca: Option<PathBuf>,
    /// PEM file of a client certificate for the broker
    #[arg(long, value_name = "FILE")]
    mqtt_cert: Option<PathBuf>,
    /// PEM file of that certificate's key
    #[arg(long, value_name = "FILE")]
    mqtt_key: Option<PathBuf>,
    /// Name of the session in which the broker keeps messages; unless given, it follows from the data directory
    #[arg(long, value_name = "ID")]
    mqtt_client_id: Option<String>,
}

/// No message quotes the URL, which may hold a password.
#[derive(Debug, thiserror::Error)]
pub enum MqttSettingError {
    #[error("write mqtt as mqtt://host:1883 or mqtts://user:password@host:8883")]
    Url,
    #[error("mqtt-ca, mqtt-cert and mqtt-key need an mqtt that starts with mqtts://")]
    NoTls,
    #[error("give mqtt-cert and mqtt-key together")]
    HalfAnIdentity,
    #[error(transparent)]
    Tls(#[from] TlsError),
}

#[derive(Debug, thiserror::Error)]
pub enum MqttError {
    #[error("{}", root_cause(.0))]
    Connection(Box<ConnectionError>),
    #[error("the connection was lost")]
    Closed,
    #[error("the broker refused the message: {0}")]
    Refused(String),
    #[error("the message is larger than the broker's limit of {0} bytes")]
    TooLarge(u32),
}

impl From<ConnectionError> for MqttError {
    fn from(error: ConnectionError) -> Self {
        Self::Connection(error.into())
    }
}

#[derive(Clone)]
pub struct Broker {
    host: String,
    port: u16,
    login: Option<(String, String)>,
    tls: Option<Arc<ClientConfig>>,
    pub client_id: Option<String>,
}

/// It is not used again after an error, so that nothing of one connection is sent on the next.
pub struct Connection {
    pub client: AsyncClient,
    pub events: EventLoop,
    pub welcome: ConnAck,
}

impl MqttSettings {
    pub fn broker(&self) -> Result<Option<Broker>, MqttSettingError> {
        let url =
            self.mqtt.as_deref().map(Url::parse).transpose().map_err(|_| MqttSettingError::Url)?;
        let has_tls = url.as_ref().is_some_and(|url| url.scheme() == "mqtts");
        if !has_tls
            && [&self.mqtt_ca, &self.mqtt_cert, &self.mqtt_key].iter().any(|file| file.is_some())
        {
            return Err(MqttSettingError::NoTls);
        }
        let Some(url) = url else { return Ok(None) };
        let host = url.host_str().filter(|_| has_tls || url.scheme() == "mqtt");
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let login = (decode(url.username()), decode(url.password().unwrap_or_default()));
        Ok(Some(Broker {
            host: host.ok_or(MqttSettingError::Url)?.into(),
            port: url.port().unwrap_or(if has_tls { 8883 } else { 1883 }),
            login: Some(login).filter(|(user, password)| !user.is_empty() || !password.is_empty()),
            tls: has_tls.then(|| self.tls()).transpose()?,
            client_id: self.mqtt_client_id.clone(),
        }))
    }

    fn tls(&self) -> Result<Arc<ClientConfig>, MqttSettingError> {
        if self.mqtt_cert.is_some() != self.mqtt_key.is_some() {
            return Err(MqttSettingError::HalfAnIdentity);
        }
        let config = tls::client_config(ClientOptions {
            authorities: self.mqtt_ca.as_deref(),
            trusts_system: true,
            checks_name: true,
            identity: self.mqtt_cert.as_deref().zip(self.mqtt_key.as_deref()),
        });
        Ok(config?.into())
    }
}

impl Broker {
    pub async fn connect(
        &self,
        client_id: &str,
        configure: impl FnOnce(&mut MqttOptions),
    ) -> Result<Connection, MqttError> {
        let mut network = NetworkOptions::new();
        network.set_tcp_nodelay(true);
        let mut options = MqttOptions::new(client_id, &self.host, self.port);
        options
            .set_keep_alive(KEEP_ALIVE)
            .set_max_packet_size(Some(PACKET_BYTES))
            .set_network_options(network);
        if let Some((user, password)) = &self.login {
            options.set_credentials(user, password);
        }
        if let Some(config) = &self.tls {
            options.set_transport(Transport::Tls(TlsConfiguration::Rustls(config.clone())));
        }
        configure(&mut options);
        // There is room for a request about each packet that can be under way.
        let (client, mut events) = AsyncClient::new(options, u16::MAX.into());
        match events.poll().await? {
            Event::Incoming(Packet::ConnAck(welcome)) => Ok(Connection { client, events, welcome }),
            _ => Err(MqttError::Closed),
        }
    }
}
