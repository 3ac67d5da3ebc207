//! Posted events.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use http::StatusCode as Status;
use http::header::CONTENT_TYPE;
use serde_json::json;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout_at};
use triplewire_engine::event::{Event, FiringObserver, Trace};
use triplewire_engine::rules::External;
use triplewire_sparql::limits::memory;
use triplewire_sparql::term::{Fields, Name, Time, digest};

use super::{Answer, Segment, Shared};
use crate::http::accounts::Right;
use crate::http::failure::{HttpError, Result};
use crate::http::incoming::Incoming;
use crate::intake::{Format, Posted, Unreadable, external};
use crate::pipeline::Proposal;

pub async fn post(State(app): Shared, Segment(rule): Segment, request: Result<Incoming>) -> Answer {
    let request = request?;
    request.caller.may_post(&rule)?;
    request.allow_only(&["wait"])?;
    let waits = request.either("wait", ["true", "false"])? == Some("true");
    waits.then(|| request.caller.require(Right::Rules)).transpose()?;
    if waits && app.parts.front.is_some() {
        let message = "a cluster cannot wait, since its workers fire later; follow /-/stream";
        return Err(HttpError::bad_request(message).into());
    }
    let (tell, mut told) = mpsc::unbounded_channel();
    let observer = waits.then(|| Arc::new(move |firing| drop(tell.send(firing))) as FiringObserver);
    let prepared = app.prepare(move |app| {
        let posted = read(&request, external(&app.rulebook.rules(), &rule)?)?;
        let events = || posted.iter().flat_map(|group| &group.events);
        events()
            .flat_map(Fields::iter)
            .try_for_each(|(_, it)| memory::check_term_size(it.size()))?;
        let count = events().count();
        memory::check_available(count * 2 * size_of::<Event>())?;
        Ok((input(posted, rule.into(), &request, observer), count))
    });
    let ((input, count), place) = prepared.await?;
    let new = app.data.commits.submit(input, Some(place)).await?.count;
    if !waits {
        return Ok(accepted(count, new));
    }
    let (end, mut fired) = (Instant::now() + app.limits.action_timeout, Vec::new());
    while let Ok(Some(firing)) = timeout_at(end, told.recv()).await {
        fired.push(firing);
    }
    // The last of them is told before its batch ends, and must be in the lists by now.
    app.data.commits.inspect(|_| ()).await?;
    Ok(([(CONTENT_TYPE, "application/json")], format!("{{\"fired\":[{}]}}", fired.join(",")))
        .into_response())
}

pub fn accepted(count: usize, new: usize) -> Response {
    let mut body = json!({"accepted": count});
    if new < count {
        body["repeated"] = (count - new).into();
    }
    (Status::ACCEPTED, Json(body)).into_response()
}

fn read(request: &Incoming, rule: &External) -> Result<Vec<Posted>> {
    let (media_type, text) = (request.media_type.as_deref(), request.text()?);
    let is_binary = request.head.headers.keys().any(|name| name.as_str().starts_with("ce-"));
    let posted = match media_type.and_then(Format::of) {
        Some(format @ (Format::CloudEvent | Format::CloudEvents)) => format.read(text, rule),
        _ if is_binary => {
            let attribute = |name: &str| request.header(&format!("ce-{name}"));
            Posted::cloud_event(attribute, media_type, Some(text), rule).map(|mut posted| {
                // A header is percent-encoded, and the same event may come again as JSON.
                let decode = |text: String| {
                    percent_encoding::percent_decode_str(&text).decode_utf8_lossy().into_owned()
                };
                posted.id = posted.id.map(|id| id.map(decode));
                vec![posted]
            })
        }
        Some(format) => format.read(text, rule),
        None => return Err(request.wrong_media_type(Format::NAMES)),
    };
    posted.map_err(|unreadable| match unreadable {
        Unreadable::Limit(excess) => excess.into(),
        Unreadable::Wrong(cause) => HttpError::bad_request(cause),
    })
}

/// An id counts for one rule and one source, so that no source can make another's event a repeat.
fn input(
    posted: Vec<Posted>,
    rule: Name,
    request: &Incoming,
    observer: Option<FiringObserver>,
) -> Proposal {
    let poster = request.caller.source();
    let key = request.head.headers.get("idempotency-key").filter(|key| !key.is_empty());
    let key = key.map(|key| digest([rule.as_bytes(), poster.as_bytes(), key.as_bytes()]));
    let trace = Trace { observer, ..Trace::default() };
    let event = |fields| Event {
        trace: trace.clone(),
        ..Event::new(rule.clone(), Time::default(), fields)
    };
    let group = |Posted { id, events }| {
        (
            id.map(|[source, id]| digest([&*rule, poster, &source, &id])),
            events.into_iter().map(event).collect(),
        )
    };
    Proposal::Posted(key, posted.into_iter().map(group).collect())
}
