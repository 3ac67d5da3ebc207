//! Reads a request's body, within the limits on its size and on its sender's pace.

use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use http_body_util::BodyExt;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, timeout, timeout_at};
use triplewire_sparql::limits::{Cap, LimitExceeded, LimitKind, memory};

use super::error::{HttpError, Result};
use crate::config::{CLIENT_BYTES_PER_SECOND, LINGER_TIME, Limits};
use crate::gzip::{self, GzipError};

/// `expects_continue` says that the client sends the body only once the server asks for it.
pub async fn read(mut body: Body, limits: &Limits, expects_continue: bool) -> Result<Bytes> {
    let cap = limits.body();
    let declared = body.size_hint().exact().map(|size| size.try_into().unwrap_or(usize::MAX));
    let result = match declared {
        Some(size) if size > cap.most && expects_continue => return Err(too_large(cap)),
        Some(size) if size > cap.most => Err(too_large(cap)),
        _ => {
            let cap = Cap { most: declared.unwrap_or(cap.most), ..cap };
            collect(&mut body, cap, limits.client_timeout).await
        }
    };
    // Many clients read no answer until they have sent everything, and would see only a reset.
    if result.is_err() {
        let discard_rest = async move { while let Some(Ok(_)) = body.frame().await {} };
        tokio::spawn(timeout(LINGER_TIME, discard_rest));
    }
    result
}

/// Unpacks a body, or a file of a form, on a thread that may block.
pub async fn gunzip(packed: Bytes, cap: Cap) -> Result<Bytes> {
    match spawn_blocking(move || gzip::unpack(&packed, cap)).await? {
        Ok(unpacked) => Ok(unpacked.into()),
        Err(GzipError::Limit(exceeded)) => Err(exceeded.into()),
        Err(error) => Err(HttpError::bad_request(format!("the body cannot be read: {error}"))),
    }
}

fn too_large(cap: Cap) -> HttpError {
    cap.exceeded("the body has", "bytes").into()
}

/// Memory is taken as the bytes come, since a client can declare any size.
async fn collect(body: &mut Body, cap: Cap, client_timeout: Duration) -> Result<Bytes> {
    let start = Instant::now();
    let mut bytes = Vec::new();
    loop {
        // The bytes that have come earn time, so a client that trickles runs out of it.
        let earned = Duration::from_secs((bytes.len() / CLIENT_BYTES_PER_SECOND) as u64);
        let frame =
            timeout_at(Instant::now().min(start + earned) + client_timeout, body.frame()).await;
        let Some(frame) = frame.map_err(|_| {
            LimitExceeded::new(LimitKind::SlowClient, "client-timeout", "the body came too slowly")
        })?
        else {
            return Ok(bytes.into());
        };
        let frame = frame
            .map_err(|error| HttpError::bad_request(format!("the body cannot be read: {error}")))?;
        let data = frame.into_data().unwrap_or_default();
        let size = bytes.len() + data.len();
        if size > cap.most {
            return Err(too_large(cap));
        }
        if size > bytes.capacity() {
            let more = cap.most.min(2 * size) - bytes.len();
            memory::check_available(more)?;
            bytes.reserve_exact(more);
        }
        bytes.extend_from_slice(&data);
    }
}
