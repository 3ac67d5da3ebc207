//! Many machines on NATS JetStream. `docs/cluster.md` says what holds.
//!
//! Each partition's stream is its journal: whoever reads it gets the same state. Front ends and other
//! partitions relay events into it, and the worker that has claimed it adds the rest.

mod blob;
mod call;
mod front;
mod ground;
mod inbox;
mod log;
mod members;
mod nats;
mod partition;
mod quota;
mod relay;
mod replica;
mod shelf;
mod snapshot;
mod worker;

use std::fmt::Display;
use std::time::Instant;

use serde::de::DeserializeOwned;

use crate::config::{HEARTBEAT, JOIN_TIME};
pub use front::Front;
pub use nats::{Cluster, Options};
pub use shelf::SharedRules;
pub use worker::{Health, Worker};

/// Why something in the cluster could not be done, in words.
#[derive(Debug)]
pub struct ClusterError(String);

type Result<T> = std::result::Result<T, ClusterError>;

impl<E: std::error::Error> From<E> for ClusterError {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

impl Display for ClusterError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(out)
    }
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let help = "have all members the same version and limits?";
    rmp_serde::from_slice(bytes)
        .map_err(|error| ClusterError(format!("a message cannot be read: {error}; {help}")))
}

/// Logs a trouble that may well repeat: when it begins, now and then, and when it ends.
#[derive(Default)]
struct Alarm(Option<Instant>);

impl Alarm {
    fn watch<T>(&mut self, what: impl Display, result: Result<T>) -> Option<T> {
        match &result {
            Err(trouble) if self.0.is_none_or(|last| last.elapsed() > JOIN_TIME) => {
                self.0 = Some(Instant::now());
                tracing::warn!("cannot {what}, and will go on trying: {trouble}");
            }
            Ok(_) if self.0.take().is_some() => tracing::info!("can {what} again"),
            _ => {}
        }
        result.ok()
    }
}

/// Tries until it works.
async fn retry_forever<T, F: Future<Output = Result<T>>>(
    what: &str,
    mut attempt: impl FnMut() -> F,
) -> T {
    let mut alarm = Alarm::default();
    loop {
        if let Some(done) = alarm.watch(what, attempt().await) {
            return done;
        }
        tokio::time::sleep(HEARTBEAT).await;
    }
}

/// Tries for as long as a start may take.
async fn retry_with_timeout<T, F: Future<Output = Result<T>>>(
    mut attempt: impl FnMut() -> F,
) -> Result<T> {
    match tokio::time::timeout(JOIN_TIME, retry_forever("reach JetStream", &mut attempt)).await {
        Ok(done) => Ok(done),
        Err(_) => attempt().await,
    }
}
