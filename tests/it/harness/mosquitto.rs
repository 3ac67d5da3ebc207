//! A real MQTT broker, and a client of it.

use std::fs;
use std::net::SocketAddr;
use std::process::Command;

use rumqttc::v5::mqttbytes::QoS;
use rumqttc::v5::mqttbytes::v5::{Packet, Publish};
use rumqttc::v5::{Client, Connection, Event, MqttOptions};
use tempfile::TempDir;
use uuid::Uuid;

use super::{Daemon, eventually, free_address};

/// It saves every change, and has no cap on its queues. As root, it would otherwise become another user.
const CONFIG: &str =
    "per_listener_settings true\npersistence true\nautosave_on_changes true\nautosave_interval 1
max_queued_messages 0\nuser root\n";

pub struct Mosquitto {
    pub daemon: Daemon,
    pub address: SocketAddr,
}

impl Mosquitto {
    pub fn start() -> Self {
        Self::configured(|_| String::new())
    }

    /// Beside its open listener, it has what `more` gives, which may write files into the broker's folder.
    pub fn configured(more: impl FnOnce(&TempDir) -> String) -> Self {
        let address = free_address();
        let command = |folder: &TempDir| {
            let open = format!("listener {} 127.0.0.1\nallow_anonymous true\n", address.port());
            fs::write(folder.path().join("config"), [CONFIG, &open, &more(folder)].concat())
                .unwrap();
            let mut command = Command::new("mosquitto");
            command.args(["-c", "config"]);
            command
        };
        Self { daemon: Daemon::start(command, " running"), address }
    }

    pub fn url(&self) -> String {
        format!("mqtt://{}", self.address)
    }

    pub fn client(&self) -> MqttClient {
        eventually("the broker", || MqttClient::connect(self.address))
    }
}

pub struct MqttClient {
    client: Client,
    connection: Connection,
}

impl MqttClient {
    pub fn connect(address: SocketAddr) -> Option<Self> {
        let id = Uuid::new_v4().to_string();
        let (client, connection) =
            Client::new(MqttOptions::new(id, "127.0.0.1", address.port()), 10);
        let mut own = Self { client, connection };
        own.next(|packet| matches!(packet, Packet::ConnAck(_)).then_some(())).map(|()| own)
    }

    /// Tells whether the broker has confirmed the message.
    pub fn try_publish(
        &mut self,
        topic: &str,
        payload: impl AsRef<[u8]>,
        is_retained: bool,
    ) -> bool {
        self.client
            .publish(topic, QoS::AtLeastOnce, is_retained, payload.as_ref().to_vec())
            .unwrap();
        self.next(|packet| matches!(packet, Packet::PubAck(_)).then_some(())).is_some()
    }

    pub fn publish(&mut self, topic: &str, payload: impl AsRef<[u8]>) {
        assert!(self.try_publish(topic, payload, false));
    }

    pub fn subscribe(&mut self, filter: &str) {
        self.client.subscribe(filter, QoS::AtLeastOnce).unwrap();
        self.next(|packet| matches!(packet, Packet::SubAck(_)).then_some(())).unwrap();
    }

    pub fn receive(&mut self) -> Publish {
        self.next(|packet| if let Packet::Publish(message) = packet { Some(message) } else { None })
            .unwrap()
    }

    /// Gives nothing if the connection fails, or if nothing is chosen for two minutes.
    fn next<T>(&mut self, choose: impl Fn(Packet) -> Option<T>) -> Option<T> {
        let events = self.connection.iter().map_while(Result::ok);
        let packets = events.filter_map(|event| {
            if let Event::Incoming(packet) = event { Some(packet) } else { None }
        });
        let mut pings = 0;
        let mut packets = packets.take_while(|packet| {
            pings += usize::from(matches!(packet, Packet::PingResp(_)));
            pings < 2
        });
        packets.find_map(choose)
    }
}
