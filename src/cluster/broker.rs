//! What the cluster's protocol needs of NATS and JetStream, once the cluster is founded.
//!
//! Any request may fail, and one that has failed may still take effect, also later.

use futures_util::future::BoxFuture;
use futures_util::stream::BoxStream;

use super::Result;

pub type Response<'a, T> = BoxFuture<'a, Result<T>>;

pub trait Broker: Send + Sync {
    fn is_connected(&self) -> bool;

    /// Stores a message in the stream that has its subject, and returns its number there.
    ///
    /// With `expected_last`, it fails with a conflict unless that is the number of the subject's last
    /// message, or 0 for none.
    fn publish(
        &self,
        subject: String,
        payload: Vec<u8>,
        expected_last: Option<u64>,
    ) -> Response<'_, u64>;

    /// Makes a stream, unless one of that name is there.
    fn ensure_stream(&self, stream: RollingStream) -> Response<'_, ()>;

    fn info(&self, stream: String) -> Response<'_, StreamInfo>;

    /// The subjects that start with `prefix` and have a message.
    fn subjects(&self, stream: String, prefix: String) -> Response<'_, Vec<String>>;

    fn message(&self, stream: String, number: u64) -> Response<'_, StoredMessage>;

    fn last_message(&self, stream: String, subject: String) -> Response<'_, Option<StoredMessage>>;

    /// It also succeeds if JetStream refuses, since the message is gone already or goes next time.
    fn delete(&self, stream: String, number: u64) -> Response<'_, ()>;

    /// Starts to read a stream at the message with this number.
    fn consumer(&self, stream: String, first: u64) -> Response<'_, Box<dyn Consumer>>;

    /// Sends a message that is not stored. It arrives at most once.
    fn send(&self, subject: String, reply: Option<String>, payload: Vec<u8>) -> Response<'_, ()>;

    /// The subject may end with `*`, which stands for any last token.
    fn subscribe(&self, subject: String) -> Response<'_, BoxStream<'static, PlainMessage>>;

    /// A subject that nobody else uses, for replies.
    fn new_inbox(&self) -> String;
}

/// Reads a stream without acknowledgements, so it may skip messages.
pub trait Consumer: Send {
    /// The next messages. They end after a short wait for more.
    fn pull(&mut self) -> Response<'_, BoxStream<'static, StoredMessage>>;
}

/// A stream that drops its oldest messages when it is full.
pub struct RollingStream {
    pub name: String,
    pub subjects: String,
    pub replicas: u32,
    pub max_bytes: u64,
}

pub struct StreamInfo {
    /// The numbers of the first message that is still there, and of the last that was stored.
    pub first: u64,
    pub last: u64,
    pub bytes: u64,
    pub max_bytes: Option<u64>,
    pub description: Option<String>,
}

#[derive(Clone)]
pub struct StoredMessage {
    pub number: u64,
    pub subject: String,
    pub payload: Vec<u8>,
}

#[derive(Clone)]
pub struct PlainMessage {
    pub subject: String,
    pub reply: Option<String>,
    pub payload: Vec<u8>,
}
