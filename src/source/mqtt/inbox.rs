//! Puts the messages that have arrived into the log, as events or as dead letters, and then acknowledges them.

use rumqttc::v5::AsyncClient;
use rumqttc::v5::mqttbytes::QoS;
use rumqttc::v5::mqttbytes::v5::Publish;
use tokio::sync::mpsc;
use tokio::task::block_in_place;
use tokio::time::sleep;
use triplewire_engine::event::{Event, Trace};
use triplewire_engine::rules::External;
use triplewire_engine::statistics::{ErrorEnd, Statistics};
use triplewire_sparql::limits::LimitKind;
use triplewire_sparql::term::{Name, Time};

use crate::config::{MQTT_IN_FLIGHT, MQTT_RETRY_TIME, ROW_BYTES};
use crate::input::{Message, ReadError};
use crate::pipeline::{CommitError, Proposal};
use crate::source::SourceContext;
use crate::source::posted::{Groups, Submission};
use crate::store::UpdateError;

/// The account for which the ids of CloudEvents count. No source can have this name.
const ACCOUNT: &str = "MQTT broker";

/// One message for one rule.
struct Reading<'m> {
    rule: Name,
    message: &'m Message,
    events: Result<Groups, String>,
}

/// Runs until the channel is closed and empty.
pub async fn store_all(
    context: &SourceContext,
    client: &AsyncClient,
    mut arrived: mpsc::Receiver<Publish>,
) {
    let mut packets = Vec::new();
    while arrived.recv_many(&mut packets, MQTT_IN_FLIGHT.into()).await > 0 {
        // Without a connection there is no acknowledging, so the broker will send these again.
        packets.retain(|packet| !arrived.is_closed() || packet.qos == QoS::AtMostOnce);
        let messages = Vec::from_iter(packets.iter().map(message_of));
        store(context, &messages).await;
        for packet in packets.drain(..) {
            _ = client.try_ack(&packet);
        }
    }
}

fn message_of(packet: &Publish) -> Message {
    Message {
        topic: String::from_utf8_lossy(&packet.topic).into_owned(),
        payload: packet.payload.to_vec(),
        content_type: packet.properties.as_ref().and_then(|own| own.content_type.clone()),
    }
}

/// The messages go together if they can. Otherwise each goes alone, so that a refusal concerns only one.
async fn store(context: &SourceContext, messages: &[Message]) {
    let readings = block_in_place(|| read_all(context, messages));
    let together = readings.iter().filter_map(|reading| reading.events.as_ref().ok());
    let together = Vec::from_iter(together.flatten().cloned());
    let are_stored = together.is_empty()
        || context.commits.submit(Proposal::Posted(None, together), None).await.is_ok();
    for Reading { rule, message, events } in readings {
        let stored = match events {
            Ok(_) if are_stored => Ok(()),
            Ok(groups) => submit(context, &rule, || Proposal::Posted(None, groups.clone())).await,
            Err(cause) => Err(cause),
        };
        if let Err(cause) = stored {
            set_aside(context, &rule, message, &cause).await;
        }
    }
}

fn read_all<'m>(context: &SourceContext, messages: &'m [Message]) -> Vec<Reading<'m>> {
    let rules = context.rules.borrow().clone();
    let subscribers = Vec::from_iter(rules.subscribers());
    let mut readings = Vec::new();
    for message in messages {
        for (rule, external, topic) in &subscribers {
            if topic.matches(&message.topic).is_some() {
                let events = read(message, rule, external).map_err(|error| error.to_string());
                readings.push(Reading { rule: (*rule).clone(), message, events });
            }
        }
    }
    readings
}

fn read(message: &Message, rule: &Name, external: &External) -> Result<Groups, ReadError> {
    if message.payload.len() as u64 > ROW_BYTES {
        return Err(ReadError::MessageTooLong);
    }
    let submission = Submission {
        rule: rule.clone(),
        account: ACCOUNT,
        idempotency_key: None,
        trace: Trace::default(),
    };
    Ok(submission.events(message.read(external)?)?)
}

async fn set_aside(context: &SourceContext, rule: &Name, message: &Message, cause: &str) {
    let cause = format!("{rule} did not take a message of {:?}: {cause}", message.topic);
    let dead_letter =
        |fields| Proposal::Unread(Event::new(rule.clone(), Time::default(), fields), cause.clone());
    let is_kept = message.payload.len() as u64 <= ROW_BYTES
        && submit(context, rule, || dead_letter(message.to_fields())).await.is_ok();
    if !is_kept {
        _ = submit(context, rule, || dead_letter(message.to_excerpt())).await;
    }
}

/// Waits out a full backlog or disk. It fails only for what is too large ever to be taken.
async fn submit(
    context: &SourceContext,
    rule: &Name,
    proposal: impl Fn() -> Proposal,
) -> Result<(), String> {
    loop {
        match context.commits.submit(proposal(), None).await {
            Ok(_) => return Ok(()),
            Err(CommitError::Refused(UpdateError::Limit(exceeded)))
                if exceeded.kind == LimitKind::TooLarge =>
            {
                return Err(exceeded.to_string());
            }
            Err(error) => {
                let mut statistics = Statistics::default();
                let cause = format!("all messages of the MQTT broker wait: {error}");
                statistics.of(rule).set_error(
                    context.commits.clock.wall_time(),
                    cause,
                    ErrorEnd::Firing,
                );
                context.commits.note(statistics);
                sleep(MQTT_RETRY_TIME).await;
            }
        }
    }
}
