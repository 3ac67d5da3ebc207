//! The net changes of the dataset, as one RDF Patch or as a stream of them.

use std::io;

use axum::body::Body;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use http::header::CONTENT_TYPE;
use tokio::task::spawn_blocking;
use utoipa::IntoParams;

use super::extract::{ApiRequest, ApiResult, AppState, Parameters};
use super::feed::{self, CHUNK_ITEMS};
use super::patch;
use crate::history::Page;
use crate::http::error::Result;
use crate::http::fanout::{Chunk, Feed};
use crate::http::request::HttpRequest;
use crate::http::shards::{Cursor, Shards};
use crate::http::stream::COMMIT;
use crate::log::AdminCommand;
use crate::outbox::OutboxReader;
use crate::pipeline::Proposal;

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ChangeParameters {
    /// A commit's number
    #[param(value_type = Option<u64>)]
    after: Option<String>,
}

impl Parameters for ChangeParameters {
    fn parse(request: &HttpRequest, _: &Shards) -> Result<Self> {
        Ok(Self { after: feed::resume_id(request)? })
    }
}

/// The net changes after a commit. 410 if some are no longer kept.
#[utoipa::path(get, path = "/-/changes", operation_id = "listChanges",
    params(
        ChangeParameters,
        ("Last-Event-ID" = Option<String>, Header, nullable = false, description = "In place of `after`"),
    ),
    responses((status = 200, description = "RDF Patch, a transaction for each commit",
        content(("application/rdf-patch"), ("text/event-stream")))))]
pub async fn list(State(app): AppState, ApiRequest(request): ApiRequest) -> ApiResult<Response> {
    let parameters = ChangeParameters::read(&request, &app.shards)?;
    if app.data.proxy.is_some() && !app.history.progress.borrow().retention.is_followed {
        app.data.commits.submit(Proposal::Admin(AdminCommand::EnableChangeFeed), None).await?;
    }
    let progress = app.history.progress.borrow().clone();
    let last = progress.retention.last_commit;
    let after = parameters.after.map(|text| commit_in(&text, last)).transpose()?;
    let is_live =
        request.header("accept").is_some_and(|accept| accept.contains("text/event-stream"));
    let start = after.unwrap_or(if is_live { last } else { 0 });
    if start < progress.retention.forgotten_commit {
        let kept = progress.retention.forgotten_commit;
        let message =
            format!("only the changes after commit {kept} are kept (keep-changes, change-feed)");
        return Err(feed::gone(message).into());
    }
    if progress.retention.undone.iter().any(|commits| commits.contains(&start)) {
        return Err(feed::gone(format!("commit {start} was undone by a restore")).into());
    }
    if is_live {
        let first_id = after.is_none().then(|| last.to_string());
        return Ok(feed::follow(
            app,
            &request.caller,
            Feed::Changes,
            Cursor(vec![start]),
            first_id,
        )
        .await?);
    }
    let body = whole_patch(app.history.clone(), start, last);
    Ok(([(CONTENT_TYPE, "application/rdf-patch")], [(COMMIT, last)], body).into_response())
}

/// Reads the number of a commit, which may be no greater than `last`.
fn commit_in(text: &str, last: u64) -> Result<u64> {
    let cursor = text.parse().ok().map(|commit| Cursor(vec![commit]));
    Ok(feed::check_cursor(text, cursor, &Cursor(vec![last]))?.0[0])
}

/// One patch with the commits after `start`, up to and including `last`.
///
/// A gap breaks the connection, so that a cut patch never passes for a whole one.
fn whole_patch(history: OutboxReader, start: u64, last: u64) -> Body {
    let header = patch::header(&history.directory, last);
    let pages = stream::try_unfold(Some(start), move |after| {
        let history = history.clone();
        async move {
            let Some(after) = after.filter(|after| *after < last) else { return Ok(None) };
            let page = spawn_blocking(move || history.changes(after, CHUNK_ITEMS)).await?;
            let page = page.map_err(io::Error::other)?;
            if page.has_gap {
                return Err(io::Error::other("the changes are past retention"));
            }
            let changes = page.items.iter().filter(|change| change.commit <= last);
            Ok(Some((changes.map(patch::transaction).collect::<String>(), page.next)))
        }
    });
    Body::from_stream(stream::iter([Ok(header)]).chain(pages))
}

pub async fn read_chunk(history: OutboxReader, mut end: Cursor) -> Result<Chunk> {
    let read = spawn_blocking(move || {
        let latest = history.progress.borrow().retention.last_commit;
        let Page { items, next, has_gap } = history.changes(end.0[0], CHUNK_ITEMS)?;
        let mut text = String::new();
        for change in items {
            end.advance_to(change.commit);
            let data =
                patch::header(&history.directory, change.commit) + &patch::transaction(&change);
            feed::write_event(&mut text, change.commit, &data);
        }
        Ok(Chunk { text: text.into(), end, has_more: next.is_some(), has_gap, latest })
    });
    read.await?
}
