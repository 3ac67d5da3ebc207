//! Sends a list that keeps growing, of firings or of changes, as server-sent events.

use std::convert::Infallible;
use std::fmt::{Display, Write};
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use http::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, watch};
use tokio::time::{Instant, sleep, timeout_at};

use super::{changes, firings};
use crate::config::{HEARTBEAT, KEEP_ALIVE_TIME, try_acquire};
use crate::history::Followers;
use crate::http::App;
use crate::http::accounts::Caller;
use crate::http::error::{HttpError, Result};
use crate::http::fanout::{Chunk, Feed};
use crate::http::request::HttpRequest;
use crate::http::shards::Cursor;

/// A comment, which clients ignore.
const KEEP_ALIVE: &str = ":\n\n";

/// How many items are read for a follower at once.
pub const CHUNK_ITEMS: usize = 500;

/// The id after which a client resumes: its `Last-Event-ID`, or else the parameter `after`.
pub fn resume_id(request: &HttpRequest) -> Result<Option<String>> {
    let header = request.header("last-event-id").filter(|id| !id.is_empty());
    Ok(header.or(request.one("after")?).map(str::to_owned))
}

/// Refuses a cursor that could not be read from `text`, or that lies past the `last` item.
pub fn check_cursor(text: &str, cursor: Option<Cursor>, last: &Cursor) -> Result<Cursor> {
    match cursor {
        Some(cursor) if cursor.0.iter().zip(&last.0).all(|(own, last)| own <= last) => Ok(cursor),
        Some(cursor) => Err(gone(format!("{cursor} lies ahead, for the last one here is {last}"))),
        None => Err(HttpError::bad_request(format!(
            "after and Last-Event-ID must be the id of one of this feed's events, not {text:?}"
        ))),
    }
}

/// The error for a position from which the feed cannot go on without a gap.
pub fn gone(message: impl ToString) -> HttpError {
    HttpError::new(StatusCode::GONE, message)
}

/// Adds a server-sent event to a text. The only line ends in `data` are line feeds.
pub fn write_event(text: &mut String, id: impl Display, data: &str) {
    _ = writeln!(text, "id: {id}");
    for line in data.split('\n') {
        text.extend(["data: ", line, "\n"]);
    }
    text.push('\n');
}

/// Sends the items of a feed after a cursor, and then whatever comes. `first_id` is for a client that has no id yet to
/// resume from.
///
/// The stream ends at a gap, and when rights may have changed. The client then connects again, and gets
/// the refusal if one is due.
pub async fn follow(
    app: Arc<App>,
    caller: &Caller,
    feed: Feed,
    after: Cursor,
    first_id: Option<String>,
) -> Result<Response> {
    let permit = try_acquire(&app.followers, "max-followers", "clients follow the feeds")?;
    let mut closing = app.closing.clone();
    let mut roster = app.accounts.watch();
    let expiry = caller.expiry();
    let rounds = app.fanout.join();
    let id = Followers::new_id();
    let mut follower = Follower { id, app, feed, after, has_more: false, rounds, _permit: permit };
    let chunk = follower.read(Sharing::Alone).await?;
    if chunk.has_gap {
        return Err(gone("some of what came after that id is no longer kept (keep-firings)"));
    }
    let first = first_id.map_or(KEEP_ALIVE.into(), |id| format!("id: {id}\n\n"));
    let later = stream::unfold(follower, async |mut follower| {
        Some((follower.next_text().await?, follower))
    });
    let end = async move {
        tokio::select! {
            _ = closing.changed() => {}
            _ = roster.changed() => {}
            () = expiry => {}
        }
    };
    let texts = stream::iter([first.into(), chunk.text]).chain(later).take_until(end);
    let headers = [
        ("content-type", "text/event-stream"),
        ("cache-control", "no-cache"),
        // nginx would hold the events back until its buffer is full.
        ("x-accel-buffering", "no"),
    ];
    Ok((headers, Body::from_stream(texts.map(Ok::<_, Infallible>))).into_response())
}

struct Follower {
    /// By this id the history keeps what the follower has yet to get.
    id: u64,
    app: Arc<App>,
    feed: Feed,
    after: Cursor,
    has_more: bool,
    rounds: watch::Receiver<()>,
    _permit: OwnedSemaphorePermit,
}

/// Whether a chunk may be one that was read earlier in the round, and so may not show a gap that has come since.
enum Sharing {
    Alone,
    Shared,
}

impl Follower {
    /// The next events, or a comment if there are none for a while. Gives nothing when the stream must end.
    async fn next_text(&mut self) -> Option<Bytes> {
        let deadline = Instant::now() + KEEP_ALIVE_TIME;
        while Instant::now() < deadline {
            if !self.has_more && timeout_at(deadline, self.next_round()).await.is_err() {
                break;
            }
            match self.read(Sharing::Shared).await {
                Ok(chunk) if chunk.has_gap => return None,
                Ok(chunk) if chunk.text.is_empty() => {}
                Ok(chunk) => return Some(chunk.text),
                // A partition may be on its way to another worker.
                Err(_) if self.reads_partitions() => self.has_more = false,
                Err(_) => return None,
            }
        }
        Some(KEEP_ALIVE.into())
    }

    async fn next_round(&mut self) {
        match self.reads_partitions() {
            true => sleep(HEARTBEAT).await,
            false => _ = self.rounds.changed().await,
        }
    }

    /// Each partition of a cluster must hear of each follower, so those reads are not shared.
    fn reads_partitions(&self) -> bool {
        self.app.shards.front.is_some() && self.feed != Feed::Changes
    }

    async fn read(&mut self, sharing: Sharing) -> Result<Chunk> {
        let Self { id, app, feed, after, .. } = &*self;
        let chunk = match feed {
            Feed::Firings(rules) if self.reads_partitions() => {
                firings::read_chunk(app, rules, after.clone(), Some(*id)).await?
            }
            _ => self.read_own_history(sharing).await?,
        };
        self.after = chunk.end.clone();
        self.has_more = chunk.has_more;
        Ok(chunk)
    }

    async fn read_own_history(&self, sharing: Sharing) -> Result<Chunk> {
        let Self { id, app, feed, after, .. } = self;
        let read = async {
            match feed {
                Feed::Firings(rules) => firings::read_chunk(app, rules, after.clone(), None).await,
                Feed::Changes => changes::read_chunk(app.history.clone(), after.clone()).await,
            }
        };
        self.followers().set(*id, after.0[0]);
        let chunk = match sharing {
            Sharing::Alone => app.fanout.read(read).await?,
            Sharing::Shared => app.fanout.read_shared(feed, after, read).await?,
        };
        if chunk.text.is_empty() && !chunk.has_more {
            self.followers().set(*id, chunk.latest);
        }
        Ok(chunk)
    }

    fn followers(&self) -> &Followers {
        match self.feed {
            Feed::Firings(_) => &self.app.history.firing_followers,
            Feed::Changes => &self.app.history.change_followers,
        }
    }
}

/// The partitions of a cluster notice by themselves that a follower has gone, after `client-timeout`.
impl Drop for Follower {
    fn drop(&mut self) {
        self.followers().remove(self.id);
    }
}
