//! A client's socket, which is reset if an answer on it was cut off.
//!
//! nginx asks by HTTP/1.0 unless it is told otherwise. An answer of unknown length then ends when the
//! connection does, so only a reset tells a cut answer from a whole one.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::body::Body;
use http_body_util::BodyExt;
use tokio::net::TcpStream;

/// A pinned socket reads and writes as its stream does.
pub struct Socket {
    stream: TcpStream,
    cut: CutFlag,
}

/// Whether an answer on a socket was cut off.
#[derive(Clone, Default)]
pub struct CutFlag(Arc<AtomicBool>);

impl CutFlag {
    /// Sets the flag if the body ends in an error.
    pub fn watch(self, body: Body) -> Body {
        Body::new(body.map_err(move |error| {
            self.0.store(true, Ordering::Relaxed);
            error
        }))
    }
}

impl Socket {
    pub fn new(stream: TcpStream, cut: CutFlag) -> Self {
        Self { stream, cut }
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        if self.cut.0.load(Ordering::Relaxed) {
            // It fails only if the connection is gone already.
            _ = self.stream.set_zero_linger();
        }
    }
}

impl Deref for Socket {
    type Target = TcpStream;

    fn deref(&self) -> &TcpStream {
        &self.stream
    }
}

impl DerefMut for Socket {
    fn deref_mut(&mut self) -> &mut TcpStream {
        &mut self.stream
    }
}
