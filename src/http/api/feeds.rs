//! Firings and changes: as a list, as RDF Patch, and as server-sent events.

use std::io;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use futures_util::{StreamExt, stream};
use http::StatusCode as Status;
use http::header::CONTENT_TYPE;
use tokio::task::spawn_blocking;
use triplewire_sparql::term::Name;

use super::patch::{head, transaction};
use super::{Answer, Shared, filter, page};
use crate::config::{HEARTBEAT, try_acquire};
use crate::http::App;
use crate::http::failure::{HttpError, Result};
use crate::http::incoming::Incoming;
use crate::http::parts::{Cursor, Merged};
use crate::inspect::{GetLatestFirings, ListFirings};
use crate::outbox::{Choice, FiringRecord, Page, firing_id};
use crate::pipeline::{AdminCommand, Proposal};

/// How many items are read for a follower at once.
const CHUNK_ITEMS: usize = 500;

pub async fn firings(State(app): Shared, request: Result<Incoming>) -> Answer {
    let request = request?;
    request.allow_only(&["rule", "commit", "order", "after", "limit"])?;
    let commit = request.one("commit")?.map(str::parse).transpose();
    let commit = commit.map_err(|_| HttpError::bad_request("commit must be a commit's number"))?;
    let (after, limit) = page::range(&app.parts, &request)?;
    let choice = Choice {
        commit: commit.map(|number| (app.parts.front_id(), number)),
        is_newest_first: request.either("order", ["oldest", "newest"])? == Some("newest"),
        ..Choice::default()
    };
    let rules = filter::rules(&app, &request).await?;
    let page = choose(&app, choice, &rules, after, limit).await?;
    Ok(page::respond(page, |notice| notice.cloud_event(app.parts.source())))
}

async fn choose(
    app: &App,
    choice: Choice,
    rules: &[Name],
    after: Cursor,
    limit: usize,
) -> Result<Merged<FiringRecord>> {
    let look = |after| ListFirings {
        choice: Choice { after, ..choice.clone() },
        rules: rules.to_vec(),
        limit,
    };
    app.parts.list((after, limit), choice.is_newest_first, look).await
}

/// An event's id is a cursor, which in a single server is also its firing's id.
pub async fn stream(State(app): Shared, request: Result<Incoming>) -> Answer {
    let request = request?;
    request.allow_only(&["rule", "after"])?;
    let latest = app.parts.all(|_| GetLatestFirings { count: 0 }).await?;
    let (source, last) =
        (app.parts.source(), Cursor(latest.iter().map(|range| range.last).collect()));
    let cursor =
        request.header("last-event-id").filter(|id| !id.is_empty()).or(request.one("after")?);
    let after = cursor.map(|id| match id.rsplit_once('-') {
        Some((other, _)) if other != source => {
            Err(gone(format!("{id:?} is no id of this data directory")))
        }
        _ => {
            let text = id.rsplit('-').next().unwrap_or_default();
            position(text, app.parts.cursor(text), &last)
        }
    });
    let after = after.transpose()?;
    let rules = filter::rules(&app, &request).await?;
    let start = firing_id(source, after.as_ref().unwrap_or(&last));
    let greeting = after.is_none().then(|| start.clone());
    let read = move |app: Arc<App>, mut cursor: Cursor| {
        let rules = rules.clone();
        async move {
            let Merged { items, end, has_more, has_gap } =
                choose(&app, Choice::default(), &rules, cursor.clone(), CHUNK_ITEMS).await?;
            let source = app.parts.source();
            let items = items.iter().map(|notice| {
                cursor.pass(notice.event.number);
                Event::default()
                    .id(firing_id(source, &cursor))
                    .data(notice.cloud_event(source).to_string())
            });
            Ok(Merged { items: items.collect(), end, has_more, has_gap })
        }
    };
    let events = follow(app.clone(), after.unwrap_or(last), greeting, read);
    Ok(([("triplewire-after", start)], events.await?).into_response())
}

pub async fn changes(State(app): Shared, request: Result<Incoming>) -> Answer {
    let request = request?;
    request.allow_only(&["after"])?;
    if app.data.proxy.is_some() && !app.history.progress.borrow().is_followed {
        app.data.commits.submit(Proposal::Order(AdminCommand::Follow), None).await?;
    }
    let progress = app.history.progress.borrow().clone();
    let cursor =
        request.header("last-event-id").filter(|id| !id.is_empty()).or(request.one("after")?);
    let (read, end) =
        (|text: &str| text.parse().ok().map(|it| Cursor(vec![it])), progress.last_commit);
    let after = cursor.map(|text| position(text, read(text), &Cursor(vec![end]))).transpose()?;
    let after = after.map(|cursor| cursor.0[0]);
    let is_live =
        request.header("accept").is_some_and(|accept| accept.contains("text/event-stream"));
    let start = after.unwrap_or(if is_live { end } else { 0 });
    if start < progress.forgotten_commit {
        let kept = progress.forgotten_commit;
        return Err(gone(format!(
            "only the changes after commit {kept} are kept (keep-changes, change-feed)"
        ))
        .into());
    }
    if progress.undone.iter().any(|commits| commits.contains(&start)) {
        return Err(gone(format!("commit {start} was undone by a restore")).into());
    }
    if is_live {
        let greeting = after.is_none().then(|| end.to_string());
        return Ok(follow(app, Cursor(vec![start]), greeting, live_changes).await?);
    }
    let history = app.history.clone();
    // A gap breaks the connection, so that a cut patch never passes for a whole one.
    let pages = stream::try_unfold(Some(start), move |after| {
        let history = history.clone();
        async move {
            let Some(after) = after.filter(|after| *after < end) else { return Ok(None) };
            let page = spawn_blocking(move || history.changes(after, CHUNK_ITEMS))
                .await?
                .map_err(io::Error::other)?;
            let text: String =
                page.items.iter().filter(|patch| patch.commit <= end).map(transaction).collect();
            if page.has_gap {
                Err(io::Error::other("the changes are past retention"))
            } else {
                Ok(Some((text, page.next)))
            }
        }
    });
    let body =
        Body::from_stream(stream::iter([Ok(head(&app.history.directory, end))]).chain(pages));
    Ok(([(CONTENT_TYPE, "application/rdf-patch")], [("triplewire-commit", end)], body)
        .into_response())
}

fn gone(message: String) -> HttpError {
    HttpError::new(Status::GONE, message)
}

async fn live_changes(app: Arc<App>, mut end: Cursor) -> Result<Merged<Event>> {
    let read = spawn_blocking(move || {
        let Page { items, next, has_gap } = app.history.changes(end.0[0], CHUNK_ITEMS)?;
        let items = items.iter().map(|patch| {
            end.pass(patch.commit);
            let text = head(&app.history.directory, patch.commit) + &transaction(patch);
            Event::default().id(patch.commit.to_string()).data(text)
        });
        Ok(Merged { items: items.collect(), end, has_more: next.is_some(), has_gap })
    });
    read.await?
}

/// Checks the cursor that was read from a text.
fn position(text: &str, cursor: Option<Cursor>, last: &Cursor) -> Result<Cursor> {
    match cursor {
        Some(cursor) if cursor.0.iter().zip(&last.0).all(|(own, last)| own <= last) => Ok(cursor),
        Some(cursor) => Err(gone(format!("{cursor} lies ahead, for the last one here is {last}"))),
        None => Err(HttpError::bad_request(format!(
            "after and Last-Event-ID must be the id of one of this feed's events, not {text:?}"
        ))),
    }
}

/// Sends what `read` finds after a cursor, and then whatever comes. `greeting` is an id for a client
/// that has none yet to resume from.
///
/// It ends at a gap, or when rights may have changed. The client then comes again, and is told.
async fn follow<F: Future<Output = Result<Merged<Event>>> + Send>(
    app: Arc<App>,
    after: Cursor,
    greeting: Option<String>,
    read: impl Fn(Arc<App>, Cursor) -> F + Send + 'static,
) -> Result<Response> {
    let place = try_acquire(&app.followers, "max-followers", "clients follow the feeds")?;
    let (mut progress, mut closing, mut roster) =
        (app.history.progress.clone(), app.closing.clone(), app.accounts.watch());
    let mut page = read(app.clone(), after).await?;
    if page.has_gap {
        return Err(gone(
            "some of what came after that id is no longer kept (keep-firings)".into(),
        ));
    }
    let (sender, receiver) = tokio::sync::mpsc::channel(1);
    let first = greeting.map_or(Event::default().comment(""), |id| Event::default().id(id));
    let watcher = sender.clone();
    let pump = async move {
        sender.send(first).await.ok()?;
        while !page.has_gap {
            for event in page.items {
                sender.send(event).await.ok()?;
            }
            match &app.parts.front {
                _ if page.has_more => {}
                Some(_) => tokio::time::sleep(HEARTBEAT).await,
                None => progress.changed().await.ok()?,
            }
            page = match read(app.clone(), page.end.clone()).await {
                // A partition may be on its way to another worker.
                Err(_) if app.parts.front.is_some() => {
                    Merged { items: Vec::new(), has_more: false, ..page }
                }
                next => next.ok()?,
            };
        }
        Some(())
    };
    tokio::spawn(async move {
        tokio::select! {
            _ = pump => {}
            _ = closing.changed() => {}
            _ = roster.changed() => {}
            () = watcher.closed() => {}
        }
        drop(place);
    });
    let events = tokio_stream::wrappers::ReceiverStream::new(receiver).map(Ok::<_, io::Error>);
    // nginx would hold the events back until its buffer is full.
    let unbuffered = [("x-accel-buffering", "no")];
    Ok((unbuffered, Sse::new(events).keep_alive(KeepAlive::default())).into_response())
}
