//! Sends a list that keeps growing, of firings or of changes, as server-sent events.

use std::convert::Infallible;
use std::sync::Arc;

use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use futures_util::StreamExt;
use http::StatusCode;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use crate::config::{HEARTBEAT, try_acquire};
use crate::history::Followers;
use crate::http::App;
use crate::http::accounts::Caller;
use crate::http::error::{HttpError, Result};
use crate::http::request::HttpRequest;
use crate::http::shards::{Cursor, MergedPage};
use crate::outbox::OutboxReader;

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

/// Stops the history from keeping anything for a follower that has gone. The partitions of a cluster notice that
/// by themselves, after `client-timeout`.
struct Follower {
    id: u64,
    history: OutboxReader,
}

impl Drop for Follower {
    fn drop(&mut self) {
        self.history.firing_followers.remove(self.id);
        self.history.change_followers.remove(self.id);
    }
}

/// Sends what `read` finds after a cursor, and then whatever comes. `read` is also given the follower's id.
/// `first_id` is for a client that has no id yet to resume from.
///
/// The stream ends at a gap, and when rights may have changed. The client then connects again, and gets
/// the refusal if one is due.
pub async fn follow<F: Future<Output = Result<MergedPage<Event>>> + Send>(
    app: Arc<App>,
    caller: &Caller,
    after: Cursor,
    first_id: Option<String>,
    read: impl Fn(Arc<App>, Cursor, u64) -> F + Send + 'static,
) -> Result<Response> {
    let permit = try_acquire(&app.followers, "max-followers", "clients follow the feeds")?;
    let mut progress = app.history.progress.clone();
    let mut closing = app.closing.clone();
    let mut roster = app.accounts.watch();
    let expiry = caller.expiry();
    let follower = Follower { id: Followers::new_id(), history: app.history.clone() };
    let id = follower.id;
    let mut page = read(app.clone(), after, id).await?;
    if page.has_gap {
        return Err(gone("some of what came after that id is no longer kept (keep-firings)"));
    }
    let (sender, receiver) = mpsc::channel(1);
    let first = first_id.map_or(Event::default().comment(""), |id| Event::default().id(id));
    let client = sender.clone();
    let send_pages = async move {
        sender.send(first).await.ok()?;
        while !page.has_gap {
            for event in page.items {
                sender.send(event).await.ok()?;
            }
            match &app.shards.front {
                _ if page.has_more => {}
                Some(_) => tokio::time::sleep(HEARTBEAT).await,
                None => progress.changed().await.ok()?,
            }
            page = match read(app.clone(), page.end.clone(), id).await {
                // A partition may be on its way to another worker.
                Err(_) if app.shards.front.is_some() => {
                    MergedPage { items: Vec::new(), has_more: false, ..page }
                }
                next => next.ok()?,
            };
        }
        Some(())
    };
    tokio::spawn(async move {
        tokio::select! {
            _ = send_pages => {}
            _ = closing.changed() => {}
            _ = roster.changed() => {}
            () = expiry => {}
            () = client.closed() => {}
        }
        drop((permit, follower));
    });
    let events = ReceiverStream::new(receiver).map(Ok::<_, Infallible>);
    // nginx would hold the events back until its buffer is full.
    let unbuffered = [("x-accel-buffering", "no")];
    Ok((unbuffered, Sse::new(events).keep_alive(KeepAlive::default())).into_response())
}
