//! Takes a `GET` whose URL is as long as Fuseki allows.
//!
//! hyper refuses a URL of 64 KiB. So the query string of such a request is cut out before hyper reads it, and is
//! attached to the request that hyper makes of the rest.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, ready};

use hyper::body::{Buf, Bytes};
use tokio::io::{AsyncRead, ReadBuf};

use crate::config::{LONG_URL_BYTES, MAX_URL_BYTES};

/// The query string that was cut out of a request's URL.
#[derive(Clone)]
pub struct LongQuery(pub Bytes);

/// What the reader of a connection and its service tell each other.
#[derive(Clone, Default)]
pub struct Exchange(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    /// Whether a request has begun, and has no response yet.
    is_in_request: bool,
    query: Option<LongQuery>,
}

impl Exchange {
    pub fn take_query(&self) -> Option<LongQuery> {
        self.state().query.take()
    }

    /// Says that the next bytes start a request.
    pub fn end_request(&self) {
        self.state().is_in_request = false;
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Reader<R> {
    inner: R,
    exchange: Exchange,
    /// The start of a `GET` whose first line has not ended yet.
    line: Vec<u8>,
    unread: Bytes,
}

impl<R> Reader<R> {
    pub fn new(inner: R, exchange: Exchange) -> Self {
        Self { inner, exchange, line: Vec::new(), unread: Bytes::new() }
    }
}

impl<R: AsyncRead + Unpin> AsyncRead for Reader<R> {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let Self { inner, exchange, line, unread } = self.get_mut();
        while unread.is_empty() {
            let start = buffer.filled().len();
            ready!(Pin::new(&mut *inner).poll_read(context, buffer))?;
            let read = &buffer.filled()[start..];
            let has_ended = read.is_empty() || read.contains(&b'\n');
            let is_first = !std::mem::replace(&mut exchange.state().is_in_request, true);
            let is_short = has_ended && read.len() < LONG_URL_BYTES;
            if line.is_empty() && (is_short || !is_first || !read.starts_with(b"GET ")) {
                return Poll::Ready(Ok(()));
            }
            line.extend(read);
            buffer.set_filled(start);
            if has_ended || line.len() > MAX_URL_BYTES {
                (*unread, exchange.state().query) = cut_query(std::mem::take(line).into());
            }
        }
        buffer.put_slice(&unread.copy_to_bytes(unread.len().min(buffer.remaining())));
        Poll::Ready(Ok(()))
    }
}

/// The start of a request without its query string, if its URL is long.
fn cut_query(request: Bytes) -> (Bytes, Option<LongQuery>) {
    let url = request.split(u8::is_ascii_whitespace).nth(1).unwrap_or_default();
    let end = "GET ".len() + url.len();
    match request[..end].iter().position(|byte| *byte == b'?') {
        Some(mark)
            if (LONG_URL_BYTES..MAX_URL_BYTES).contains(&url.len()) && end < request.len() =>
        {
            (
                [&request[..mark], &request[end..]].concat().into(),
                Some(LongQuery(request.slice(mark + 1..end))),
            )
        }
        _ => (request, None),
    }
}
