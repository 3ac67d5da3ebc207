//! A subscription as server-sent events.

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;

use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use futures_util::{StreamExt, stream};
use tokio::task::block_in_place;

use super::{Client, array, results, start};
use crate::http::error::Result;
use crate::http::request::HttpRequest;
use crate::http::{App, access, protocol};

pub fn is_wanted(request: &HttpRequest) -> bool {
    request
        .header("accept")
        .is_some_and(|accept| accept.to_lowercase().contains("text/event-stream"))
}

/// The stream ends when rights may have changed. A client that connects again starts with a new snapshot.
pub async fn serve(app: Arc<App>, request: HttpRequest, address: IpAddr) -> Result<Response> {
    let mut closing = app.closing.clone();
    let mut roster = app.accounts.watch();
    let query =
        block_in_place(|| protocol::parse_query(protocol::query_text(&request)?, &request))?;
    let client = Client {
        credentials: request.credentials(),
        is_local: access::is_local(address, &request.head.headers),
    };
    let (mut subscribed, permit) = start(&app, query, &client).await?;
    let rows = std::mem::take(&mut subscribed.rows);
    let data = block_in_place(|| results(&subscribed.changes.query.standing.columns, &rows));
    let snapshot = Event::default().event("snapshot").id(subscribed.commit.to_string()).data(data);
    let changes = stream::unfold(Some((subscribed, permit)), async |held| {
        let (mut subscribed, permit) = held?;
        Some(match subscribed.changes.next().await {
            Ok(change) => {
                let [added, removed] =
                    [&change.difference.added, &change.difference.removed].map(|rows| array(rows));
                let data = format!(r#"{{"added":{added},"removed":{removed}}}"#);
                (
                    Event::default().event("change").id(change.commit.to_string()).data(data),
                    Some((subscribed, permit)),
                )
            }
            Err(end) => (Event::default().event("end").data(end.to_string()), None),
        })
    });
    let expiry = request.caller.expiry();
    let must_end = async move {
        tokio::select! {
            _ = closing.changed() => {}
            _ = roster.changed() => {}
            () = expiry => {}
        }
    };
    let events =
        stream::iter([snapshot]).chain(changes.take_until(must_end)).map(Ok::<_, Infallible>);
    // nginx would hold the events back until its buffer is full.
    let unbuffered = [("x-accel-buffering", "no")];
    Ok((unbuffered, Sse::new(events).keep_alive(KeepAlive::default())).into_response())
}
