//! Publishes messages over one connection, and waits until the broker has confirmed each.

use std::collections::HashMap;

use rumqttc::v5::mqttbytes::QoS;
use rumqttc::v5::mqttbytes::v5::{Packet, PubAckReason, Publish, PublishProperties};
use rumqttc::v5::{AsyncClient, Event, EventLoop};
use tokio::sync::{Mutex, mpsc, oneshot};
use uuid::Uuid;

use super::{Broker, Connection, MqttError};

/// The bytes of a packet's id, which it gets only when it is sent.
const PACKET_ID_BYTES: usize = 2;

pub struct Outgoing {
    pub topic: String,
    pub payload: String,
    pub content_type: String,
    /// It is the same on every attempt.
    pub id: String,
    pub is_retained: bool,
}

pub struct Publisher {
    broker: Broker,
    link: Mutex<Option<Link>>,
}

struct Link {
    client: AsyncClient,
    /// Who waits for each message, in the order of the messages. It closes with the connection.
    waiters: mpsc::UnboundedSender<oneshot::Sender<PubAckReason>>,
    max_bytes: Option<u32>,
}

impl Publisher {
    pub fn new(broker: Broker) -> Self {
        Self { broker, link: Mutex::default() }
    }

    pub async fn send(&self, message: Outgoing) -> Result<(), MqttError> {
        let mut held = self.link.lock().await;
        let link = match &mut *held {
            Some(link) if !link.waiters.is_closed() => link,
            absent => absent.insert(self.connect().await?),
        };
        let confirmation = link.enqueue(message)?;
        drop(held);
        match confirmation.await.map_err(|_| MqttError::Closed)? {
            PubAckReason::Success | PubAckReason::NoMatchingSubscribers => Ok(()),
            reason => Err(MqttError::Refused(format!("{reason:?}"))),
        }
    }

    async fn connect(&self) -> Result<Link, MqttError> {
        let name = self.broker.client_id.as_deref().unwrap_or("triplewire");
        let client_id = format!("{name}-{:012x}", Uuid::new_v4().as_u128() >> 80);
        let Connection { client, events, welcome } =
            self.broker.connect(&client_id, |_| {}).await?;
        let (waiters, queue) = mpsc::unbounded_channel();
        tokio::spawn(pass_confirmations(events, queue));
        Ok(Link {
            client,
            waiters,
            max_bytes: welcome.properties.and_then(|own| own.max_packet_size),
        })
    }
}

impl Link {
    fn enqueue(&self, message: Outgoing) -> Result<oneshot::Receiver<PubAckReason>, MqttError> {
        let Outgoing { topic, payload, content_type, id, is_retained } = message;
        let properties = PublishProperties {
            content_type: Some(content_type),
            user_properties: vec![("id".into(), id)],
            ..PublishProperties::default()
        };
        let packet = Publish::new(&topic, QoS::AtLeastOnce, payload, Some(properties.clone()));
        if let Some(limit) = self.max_bytes
            && packet.size() + PACKET_ID_BYTES > limit as usize
        {
            return Err(MqttError::TooLarge(limit));
        }
        self.client
            .try_publish_with_properties(topic, packet.qos, is_retained, packet.payload, properties)
            .map_err(|_| MqttError::Closed)?;
        let (waiter, confirmation) = oneshot::channel();
        self.waiters.send(waiter).map_err(|_| MqttError::Closed)?;
        Ok(confirmation)
    }
}

/// Runs until the connection ends, which fails the messages that have no confirmation yet.
async fn pass_confirmations(
    mut events: EventLoop,
    mut waiters: mpsc::UnboundedReceiver<oneshot::Sender<PubAckReason>>,
) {
    let mut by_packet = HashMap::new();
    while let Ok(event) = events.poll().await {
        match event {
            Event::Outgoing(rumqttc::Outgoing::Publish(packet)) => {
                by_packet.extend(waiters.recv().await.map(|waiter| (packet, waiter)));
            }
            Event::Incoming(Packet::PubAck(confirmation)) => {
                if let Some(waiter) = by_packet.remove(&confirmation.pkid) {
                    _ = waiter.send(confirmation.reason);
                }
            }
            _ => {}
        }
    }
}
