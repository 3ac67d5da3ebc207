//! Gives each attempt and each condition a result, even if it panics.
//!
//! The deliveries of an ordering key wait for the outcome of their batch, and the events of a rule's key
//! for the answer to their condition. Without a result, they would wait until a restart.

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;

use super::error::{DeliveryError, Result};

/// A panic is a permanent failure, since the same work would panic again.
pub async fn isolate<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(|_| {
        Err(DeliveryError::permanent("Triplewire panicked; the log has the cause"))
    })
}
