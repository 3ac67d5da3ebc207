//! What a NATS server holds: streams and subscriptions. It has no faults; those are the network's.

use std::collections::BTreeMap;
use std::time::Duration;

use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::watch;

use crate::cluster::ClusterError;
use crate::cluster::broker::{PlainMessage, StoredMessage, StreamInfo};

/// The least `max_payload` that a cluster accepts.
const MAX_PAYLOAD: usize = 2 * crate::config::NATS_PIECE_BYTES;

#[derive(Default)]
pub struct JetStream {
    /// The streams by their names.
    pub streams: BTreeMap<String, Stream>,
    subscriptions: Vec<(String, UnboundedSender<PlainMessage>)>,
    /// How many snapshots have been published.
    pub snapshots: usize,
    /// How many leases have run out.
    pub lost_leases: usize,
    /// Whether a front end has been without a lease at a time when the workers no longer waited for it.
    pub has_missed_front: bool,
}

#[derive(Default)]
pub struct Stream {
    /// What the subjects of its messages start with.
    pub prefix: String,
    pub description: Option<String>,
    /// A stream with this setting also keeps only the last message of each subject.
    pub max_age: Option<Duration>,
    /// The messages by their numbers, each with the steady time at which it was stored.
    pub messages: BTreeMap<u64, (StoredMessage, Duration)>,
    /// The number of the last message that was stored.
    pub last: watch::Sender<u64>,
}

impl JetStream {
    /// Removes the messages that are older than their stream's `max_age`.
    pub fn expire(&mut self, now: Duration) {
        for stream in self.streams.values_mut() {
            let Some(max_age) = stream.max_age else { continue };
            let expired = stream.messages.extract_if(.., |_, (_, stored)| *stored + max_age <= now);
            self.lost_leases += expired.count();
        }
    }

    pub fn stream(&mut self, name: &str) -> &mut Stream {
        self.streams.get_mut(name).unwrap_or_else(|| panic!("there is no stream {name}"))
    }

    pub fn publish(
        &mut self,
        subject: String,
        payload: Vec<u8>,
        expected_last: Option<u64>,
        now: Duration,
    ) -> Result<u64, ClusterError> {
        assert!(payload.len() <= MAX_PAYLOAD, "a message has {} bytes", payload.len());
        let stream = self.streams.values_mut().find(|stream| subject.starts_with(&stream.prefix));
        let stream = stream.unwrap_or_else(|| panic!("no stream has the subject {subject}"));
        if let Some(expected) = expected_last
            && expected != stream.last_message(&subject).map_or(0, |message| message.number)
        {
            return Err(ClusterError::Conflict);
        }
        if let Some(lease) = stream.max_age {
            let is_new = stream.last_message(&subject).is_none();
            self.has_missed_front |= is_new && now > lease && subject.contains(".front.");
            stream.messages.retain(|_, (message, _)| message.subject != subject);
        }
        self.snapshots += usize::from(subject.contains(".snapshot."));
        let number = *stream.last.borrow() + 1;
        stream.messages.insert(number, (StoredMessage { number, subject, payload }, now));
        stream.last.send_replace(number);
        Ok(number)
    }

    pub fn subscribe(&mut self, subject: String, subscriber: UnboundedSender<PlainMessage>) {
        self.subscriptions.push((subject, subscriber));
    }

    /// Gives the message to all subscribers. If there is none, its sender gets a message without a payload.
    pub fn send(&mut self, message: PlainMessage) {
        assert!(message.payload.len() <= MAX_PAYLOAD);
        self.subscriptions.retain(|(_, subscriber)| !subscriber.is_closed());
        let mut is_received = false;
        for (pattern, subscriber) in &self.subscriptions {
            let matches = match pattern.strip_suffix('*') {
                Some(prefix) => message.subject.starts_with(prefix),
                None => message.subject == *pattern,
            };
            is_received |= matches && subscriber.send(message.clone()).is_ok();
        }
        if !is_received && let Some(subject) = message.reply {
            self.send(PlainMessage { subject, reply: None, payload: Vec::new() });
        }
    }
}

impl Stream {
    pub fn info(&self) -> StreamInfo {
        let last = *self.last.borrow();
        StreamInfo {
            first: self.messages.keys().next().copied().unwrap_or(last + 1),
            last,
            bytes: self.messages_from(0).map(|message| message.payload.len() as u64).sum(),
            max_bytes: None,
            description: self.description.clone(),
        }
    }

    pub fn messages_from(&self, first: u64) -> impl DoubleEndedIterator<Item = &StoredMessage> {
        self.messages.range(first..).map(|(_, (message, _))| message)
    }

    pub fn last_message(&self, subject: &str) -> Option<&StoredMessage> {
        self.messages_from(0).rfind(|message| message.subject == subject)
    }
}
