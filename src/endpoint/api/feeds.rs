//! Firings and changes: as a list, as RDF Patch, and as server-sent events.

use std::fmt::Write;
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

use super::{Answer, Shared, page};
use crate::commit::{Input, Order};
use crate::disk;
use crate::endpoint::App;
use crate::endpoint::failure::{Failure, Result};
use crate::endpoint::incoming::Incoming;
use crate::limits::take_place;
use crate::outbox::{Choice, History, Page, Patch, firing_id};

/// How many items are read for a follower at once.
const CHUNK_ITEMS: usize = 500;

pub async fn firings(State(app): Shared, request: Result<Incoming>) -> Answer {
    let request = request?;
    request.allow_only(&["rule", "commit", "order", "after", "limit"])?;
    let commit = request.one("commit")?.map(str::parse).transpose();
    let (after, limit) = page::range(&request)?;
    let choice = Choice {
        rule: request.one("rule")?.map(Into::into),
        commit: commit.map_err(|_| Failure::bad_request("commit must be a commit's number"))?,
        after,
        is_newest_first: request.either("order", ["oldest", "newest"])? == Some("newest"),
    };
    let history = app.history.clone();
    let page = spawn_blocking(move || history.choose(&choice, limit)).await??;
    Ok(page::respond(page, |notice| notice.cloud_event(&app.history.directory)))
}

pub async fn stream(State(app): Shared, request: Result<Incoming>) -> Answer {
    let request = request?;
    request.allow_only(&["rule", "after"])?;
    let (directory, last) = (&app.history.directory, app.history.progress.borrow().last_firing);
    let cursor =
        request.header("last-event-id").filter(|id| !id.is_empty()).or(request.one("after")?);
    let after = cursor.map(|id| match id.rsplit_once('-') {
        Some((other, _)) if *other != **directory => {
            Err(gone(format!("{id:?} is no id of this data directory")))
        }
        _ => position(id.rsplit('-').next().unwrap_or_default(), last),
    });
    let (after, rule) = (after.transpose()?, request.one("rule")?.map(str::to_owned));
    let start = firing_id(directory, after.unwrap_or(last));
    let events = follow(
        app.clone(),
        after.unwrap_or(last),
        after.is_none().then(|| start.clone()),
        move |history, after| {
            let page = history.firings(rule.as_deref(), after, CHUNK_ITEMS)?;
            Ok(page.map(|notice| {
                let event = Event::default().id(notice.id(&history.directory));
                (
                    notice.event.number,
                    event.data(notice.cloud_event(&history.directory).to_string()),
                )
            }))
        },
    );
    Ok(([("triplewire-after", start)], events.await?).into_response())
}

pub async fn changes(State(app): Shared, request: Result<Incoming>) -> Answer {
    let request = request?;
    request.allow_only(&["after"])?;
    if app.data.proxy.is_some() && !app.history.progress.borrow().is_followed {
        app.data.commits.submit(Input::Order(Order::Follow), None).await?;
    }
    let progress = app.history.progress.borrow().clone();
    let cursor =
        request.header("last-event-id").filter(|id| !id.is_empty()).or(request.one("after")?);
    let (after, end) = (
        cursor.map(|text| position(text, progress.last_commit)).transpose()?,
        progress.last_commit,
    );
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
        let events =
            follow(app, start, after.is_none().then(|| end.to_string()), |history, after| {
                let text = |patch: &Patch| head(history, patch.commit) + &transaction(patch);
                let page = history.changes(after, CHUNK_ITEMS)?;
                Ok(page.map(|patch| {
                    (patch.commit, Event::default().id(patch.commit.to_string()).data(text(&patch)))
                }))
            });
        return Ok(events.await?);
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
    let body = Body::from_stream(stream::iter([Ok(head(&app.history, end))]).chain(pages));
    Ok(([(CONTENT_TYPE, "application/rdf-patch")], [("triplewire-commit", end)], body)
        .into_response())
}

fn gone(message: String) -> Failure {
    Failure::new(Status::GONE, message)
}

fn position(text: &str, last: u64) -> Result<u64> {
    match text.parse() {
        Ok(number) if number <= last => Ok(number),
        Ok(number) => Err(gone(format!("{number} lies ahead, for the last one here is {last}"))),
        Err(_) => Err(Failure::bad_request(format!(
            "after and Last-Event-ID must be the id of an item, not {text:?}"
        ))),
    }
}

fn head(history: &History, commit: u64) -> String {
    format!("H id <urn:triplewire:{}:commit:{commit}> .\n", history.directory)
}

fn transaction(Patch { change, .. }: &Patch) -> String {
    let mut text = "TX .\n".to_owned();
    for (sign, quads) in [('D', &change.removed), ('A', &change.added)] {
        quads
            .iter()
            .filter_map(|quad| quad.clone().into_rdf())
            .for_each(|quad| _ = writeln!(text, "{sign} {quad} ."));
    }
    text + "TC .\n"
}

/// Sends what `read` finds after a number, and then whatever comes. `greeting` is an id for a client
/// that has none yet to resume from.
///
/// It ends at a gap, or when rights may have changed. The client then comes again, and is told.
async fn follow(
    app: Arc<App>,
    after: u64,
    greeting: Option<String>,
    read: impl Fn(&History, u64) -> disk::Result<Page<(u64, Event)>> + Clone + Send + 'static,
) -> Result<Response> {
    let place = take_place(&app.followers, "max-followers", "clients follow the feeds")?;
    let (mut history, mut closing, mut roster) =
        (app.history.clone(), app.closing.clone(), app.accounts.watch());
    let next = move |history: &History, after| {
        let (history, read) = (history.clone(), read.clone());
        spawn_blocking(move || read(&history, after))
    };
    let mut page = next(&history, after).await??;
    if page.has_gap {
        return Err(gone(
            "some of what came after that id is no longer kept (keep-firings)".into(),
        ));
    }
    let (sender, receiver) = tokio::sync::mpsc::channel(1);
    let first = greeting.map_or(Event::default().comment(""), |id| Event::default().id(id));
    let watcher = sender.clone();
    let pump = async move {
        let mut after = after;
        sender.send(first).await.ok()?;
        while !page.has_gap {
            for (number, event) in page.items {
                sender.send(event).await.ok()?;
                after = number;
            }
            if page.next.is_none() {
                history.progress.changed().await.ok()?;
            }
            page = next(&history, after).await.ok()?.ok()?;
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
    Ok(Sse::new(events).keep_alive(KeepAlive::default()).into_response())
}
