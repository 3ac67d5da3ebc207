//! Computes an answer on a thread of its own, and sends it as it grows.
//!
//! The first chunk is held back, so an early error still gets its status. A later one breaks the
//! connection, so a cut result never passes for a whole one.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::response::{IntoResponse, Response};
use http::header::{CONTENT_TYPE, VARY};
use serde::Serialize;
use tokio::sync::{mpsc, oneshot};
use tokio_stream::wrappers::ReceiverStream;
use tokio_stream::{Stream, StreamExt};
use triplewire_sparql::guard::Cancel;

use super::App;
use super::error::{HttpError, Result};
use crate::config::try_acquire;

const CHUNK_BYTES: usize = 64 << 10;
/// The header with the commit that a write has made, or that a read shows.
pub const COMMIT: &str = "triplewire-commit";

/// The body of a response, as the thread that computes it writes it.
pub struct Output {
    content_type: String,
    /// The commit that the answer shows.
    pub commit: Option<u64>,
    buffer: Vec<u8>,
    /// Where the response goes. It is `None` once the response has started.
    start: Option<oneshot::Sender<Result<Response>>>,
    chunks: Option<mpsc::Sender<Vec<u8>>>,
    /// How long the client may leave a chunk unread.
    client_timeout: Duration,
    /// Set if the client leaves before the answer starts. A slow evaluation must be given it.
    pub cancel: Cancel,
}

/// Answers with what `produce` writes. That counts as a query against `max-queries`.
pub async fn stream(
    app: Arc<App>,
    produce: impl FnOnce(&App, &mut Output) -> Result<()> + Send + 'static,
) -> Result<Response> {
    let permit = try_acquire(&app.queries, "max-queries", "queries are running")?;
    let (start, response) = oneshot::channel();
    let mut output = Output {
        content_type: String::new(),
        commit: None,
        buffer: Vec::new(),
        start: Some(start),
        chunks: None,
        client_timeout: app.limits.client_timeout,
        cancel: Cancel::default(),
    };
    let mut cancel_on_drop = CancelOnDrop(Some(output.cancel.clone()));
    tokio::task::spawn_blocking(move || {
        let result = produce(&app, &mut output);
        drop(permit);
        output.finish(result);
    });
    let response = response.await;
    cancel_on_drop.0.take();
    response.map_err(|_| HttpError::internal("the query panicked; the log has the cause"))?
}

/// Answers with JSON that takes a while to compute, and so counts as a query.
pub async fn stream_json<T: Serialize>(
    app: Arc<App>,
    compute: impl FnOnce(&App, &Cancel) -> Result<T> + Send + 'static,
) -> Result<Response> {
    stream(app, |app, output| {
        output.set_content_type("application/json");
        let value = compute(app, &output.cancel)?;
        Ok(serde_json::to_writer(output, &value)?)
    })
    .await
}

/// Cancels the work if the client leaves before the answer starts. Later, the next chunk fails.
pub struct CancelOnDrop(pub Option<Cancel>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        if let Some(cancel) = &self.0 {
            cancel.cancel();
        }
    }
}

impl Output {
    pub fn set_content_type(&mut self, content_type: impl Into<String>) {
        self.content_type = content_type.into();
    }

    fn respond(&mut self, body: Result<Body>) {
        if let Some(start) = self.start.take() {
            let headers = [(CONTENT_TYPE, self.content_type.as_str()), (VARY, "Accept")];
            let commit = self.commit.map(|commit| [(COMMIT, commit)]);
            drop(start.send(body.map(|body| (headers, commit, body).into_response())));
        }
    }

    /// Sends a chunk. An empty one ends the body, and a body that stops without one was cut off.
    fn send(&mut self, chunk: Vec<u8>) -> io::Result<()> {
        if self.chunks.is_none() {
            let (chunks, receiver) = mpsc::channel(2);
            self.chunks = Some(chunks);
            self.respond(Ok(Body::from_stream(until_the_end(receiver))));
        }
        let sent =
            self.chunks.as_ref().map(|chunks| chunks.send_timeout(chunk, self.client_timeout));
        match sent.map(|sent| tokio::runtime::Handle::current().block_on(sent)) {
            Some(Ok(())) => Ok(()),
            _ => Err(io::Error::other("the client stopped reading")),
        }
    }

    fn finish(mut self, result: Result<()>) {
        let rest = std::mem::take(&mut self.buffer);
        match result {
            result if self.start.is_some() => self.respond(result.map(|()| rest.into())),
            Ok(()) => drop(self.send(rest).and_then(|()| self.send(Vec::new()))),
            Err(error) => tracing::warn!("an answer was cut off: {error}"),
        }
    }
}

fn until_the_end(chunks: mpsc::Receiver<Vec<u8>>) -> impl Stream<Item = io::Result<Vec<u8>>> {
    let cut = tokio_stream::once(Err(io::ErrorKind::UnexpectedEof.into()));
    ReceiverStream::new(chunks)
        .map(Ok)
        .chain(cut)
        .take_while(|chunk| !chunk.as_ref().is_ok_and(Vec::is_empty))
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.buffer.len() >= CHUNK_BYTES && !bytes.is_empty() {
            let chunk = std::mem::take(&mut self.buffer);
            self.send(chunk)?;
        }
        self.buffer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
