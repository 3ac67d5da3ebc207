//! The messages of an MQTT broker, as events of the External rules that have an `ev:topic`.
//!
//! All rules share one session, so that messages of different topics keep their order. The broker keeps the session
//! while the server is down, and keeps each message until it is acknowledged, which is once the log has it.

mod inbox;
mod subscriptions;

use std::sync::LazyLock;

use prometheus::{IntGauge, register_int_gauge};
use rumqttc::v5::mqttbytes::v5::{Packet, Publish};
use rumqttc::v5::{Event, EventLoop, MqttOptions};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tracing::warn;

use super::event_source::{EventSource, SetupError, SourceContext};
use crate::config::{MQTT_IN_FLIGHT, MQTT_RETRY_TIME, SOURCE_START_TIME};
use crate::mqtt::{Broker, Connection, MqttError};
use subscriptions::Subscriptions;

static BROKER_UP: LazyLock<IntGauge> = LazyLock::new(|| {
    register_int_gauge!(
        "triplewire_mqtt_up",
        "Whether the messages of the MQTT broker are being read"
    )
    .expect("no other metric has this name")
});

/// Its settings are those of `ev:Publish`, since both use one broker.
pub struct Messages;

impl EventSource for Messages {
    type Settings = ();

    fn new((): ()) -> Result<Self, SetupError> {
        Ok(Self)
    }

    /// Gives the broker a moment, so that the topics are subscribed to once the server listens.
    async fn start(self, context: &SourceContext, tasks: &mut JoinSet<()>) {
        let (starting, started) = oneshot::channel();
        let subscriptions = Subscriptions::open(context.clone(), starting);
        match context.broker.clone() {
            Some(broker) => tasks.spawn(run(broker, context.clone(), subscriptions)),
            None => tasks.spawn(subscriptions.report_missing_broker()),
        };
        _ = timeout(SOURCE_START_TIME, started).await;
    }
}

async fn run(broker: Broker, context: SourceContext, mut subscriptions: Subscriptions) {
    loop {
        subscriptions.wait_until_needed().await;
        let error = receive(&broker, &context, &mut subscriptions).await;
        BROKER_UP.set(0);
        subscriptions.report_for_all(&format!("the MQTT broker is not being read: {error}"));
        sleep(MQTT_RETRY_TIME).await;
    }
}

/// Takes messages for as long as one connection lasts.
async fn receive(
    broker: &Broker,
    context: &SourceContext,
    subscriptions: &mut Subscriptions,
) -> MqttError {
    // A broker need not take an id of more than 23 letters and digits.
    let directory = context.history.directory.chars().filter(char::is_ascii_alphanumeric);
    let own_id = String::from_iter("triplewire".chars().chain(directory).take(23));
    let configure = |options: &mut MqttOptions| {
        options
            .set_clean_start(false)
            .set_session_expiry_interval(Some(u32::MAX))
            .set_receive_maximum(Some(MQTT_IN_FLIGHT))
            .set_manual_acks(true);
    };
    let connection = broker.connect(broker.client_id.as_ref().unwrap_or(&own_id), configure).await;
    let Connection { client, events, welcome } = match connection {
        Ok(connection) => connection,
        Err(error) => return error,
    };
    if !welcome.session_present && subscriptions.were_made() {
        warn!("the MQTT broker has lost its session, and with it any messages that waited there");
    }
    BROKER_UP.set(1);
    let (messages, arrived) = mpsc::channel(MQTT_IN_FLIGHT.into());
    let (answers, answered) = mpsc::unbounded_channel();
    // What has arrived is stored even if the connection ends, since a message of QoS 0 does not come again.
    let storing = inbox::store_all(context, &client, arrived);
    let connected = async {
        tokio::select! {
            error = read_packets(events, messages, answers) => error,
            error = subscriptions.follow_rules(&client, answered) => error,
        }
    };
    tokio::join!(connected, storing).0
}

async fn read_packets(
    mut events: EventLoop,
    messages: mpsc::Sender<Publish>,
    answers: mpsc::UnboundedSender<Packet>,
) -> MqttError {
    loop {
        match events.poll().await {
            Ok(Event::Incoming(Packet::Publish(message))) => _ = messages.send(message).await,
            Ok(Event::Incoming(answer @ (Packet::SubAck(_) | Packet::UnsubAck(_)))) => {
                _ = answers.send(answer)
            }
            Ok(_) => {}
            Err(error) => return error.into(),
        }
    }
}
