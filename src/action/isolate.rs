//! Gives each attempt and each question a result, even if it panics.
//!
//! A lane waits for the outcome of its run, and a key for the answer to its question. Without one,
//! they would wait until a restart.

use std::future::poll_fn;
use std::panic::AssertUnwindSafe;
use std::pin::pin;

use futures_util::FutureExt;
use triplewire_sparql::limits::Syntax;

use super::{DeliveryError, Result};

/// A panic is a lasting failure, since the same work would panic again. The SPARQL that `work` parses
/// is that of stored rules.
pub async fn isolate<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let mut work = pin!(AssertUnwindSafe(work).catch_unwind());
    let ended = poll_fn(|context| Syntax::stored().apply(|| work.as_mut().poll(context))).await;
    ended.unwrap_or_else(|_| Err(DeliveryError::last("Triplewire panicked; the log has the cause")))
}
