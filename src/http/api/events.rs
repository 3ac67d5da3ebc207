//! Takes the events that clients post to External rules.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use http::StatusCode;
use percent_encoding::percent_decode_str;
use serde::Serialize;
use serde_json::value::RawValue;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout_at};
use triplewire_engine::event::{FiringObserver, Trace};
use triplewire_engine::rules::External;

use utoipa::openapi::RefOr;
use utoipa::openapi::schema::{ObjectBuilder, Schema, SchemaType, Type};
use utoipa::{IntoParams, PartialSchema, ToSchema};

use super::extract::{ApiRequest, ApiResult, AppState, Parameters, Segment};
use super::types::Firing;
use crate::http::accounts::Right;
use crate::http::error::{HttpError, Result};
use crate::http::request::HttpRequest;
use crate::http::shards::Shards;
use crate::input::{Format, Posted, ReadError};
use crate::pipeline::Applied;
use crate::source::posted::Submission;

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PostParameters {
    /// Answer with the firings. Needs `rules`.
    #[param(required = false)]
    wait: bool,
}

impl Parameters for PostParameters {
    fn parse(request: &HttpRequest, _: &Shards) -> Result<Self> {
        Ok(Self { wait: request.flag("wait")? })
    }
}

/// The schema of a JSON body: one event, or an array of events. Their members are the rule's fields.
struct JsonEvents;

impl PartialSchema for JsonEvents {
    fn schema() -> RefOr<Schema> {
        ObjectBuilder::new().schema_type(SchemaType::from_iter([Type::Object, Type::Array])).into()
    }
}

impl ToSchema for JsonEvents {}

#[derive(Serialize, ToSchema)]
pub struct Accepted {
    accepted: usize,
    /// How many of the events had come before, if any
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    repeated: Option<usize>,
    /// How many became dead letters of a rule with ev:timeFrom, as late, too early or without a time, if any
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    late: Option<usize>,
}

impl Accepted {
    pub fn new(accepted: usize, applied: &Applied) -> Self {
        let repeated = Some(accepted - applied.count).filter(|count| *count > 0);
        Self { accepted, repeated, late: Some(applied.set_aside).filter(|count| *count > 0) }
    }
}

impl IntoResponse for Accepted {
    fn into_response(self) -> Response {
        (StatusCode::ACCEPTED, Json(self)).into_response()
    }
}

#[derive(Serialize, ToSchema)]
struct Fired {
    #[schema(value_type = Vec<Firing>)]
    fired: Vec<Box<RawValue>>,
    /// As without `wait`
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    late: Option<usize>,
}

/// Fire an External rule for all events of the body, or for none
#[utoipa::path(post, path = "/-/events/{name}", operation_id = "postEvents",
    params(
        ("name" = String, Path),
        PostParameters,
        ("Idempotency-Key" = Option<String>, Header, nullable = false, description = "A repeat does not fire"),
    ),
    request_body(content(
        (JsonEvents = "application/json"),
        ("application/x-ndjson"),
        ("text/csv"),
        ("application/xml"),
        ("application/cloudevents+json"),
        ("application/cloudevents-batch+json"),
    )),
    responses(
        (status = 200, description = "The firings that the events caused", body = Fired),
        (status = 202, description = "The events are on disk", body = Accepted),
    ))]
pub async fn post(
    State(app): AppState,
    Segment(rule): Segment,
    ApiRequest(request): ApiRequest,
) -> ApiResult<Response> {
    request.caller.may_post(&rule)?;
    let PostParameters { wait } = PostParameters::read(&request, &app.shards)?;
    if wait {
        request.caller.require(Right::Rules)?;
        if app.shards.front.is_some() {
            let message = "a cluster cannot wait, since its workers fire later; follow /-/stream";
            return Err(HttpError::bad_request(message).into());
        }
    }
    let (sender, mut firings) = mpsc::unbounded_channel();
    let observer = wait.then(|| Arc::new(WaitingClient(sender)) as Arc<dyn FiringObserver>);
    let prepared = app.prepare(move |app| {
        let posted = read(&request, app.rulebook.rules().external(&rule)?)?;
        let key = request.head.headers.get("idempotency-key").filter(|key| !key.is_empty());
        let submission = Submission {
            rule: rule.into(),
            account: request.caller.source(),
            idempotency_key: key.map(|key| key.as_bytes()),
            trace: Trace { observer, ..Trace::default() },
        };
        Ok(submission.into_proposal(posted)?)
    });
    let ((proposal, count), permit) = prepared.await?;
    let accepted = Accepted::new(count, &app.data.commits.submit(proposal, Some(permit)).await?);
    if !wait {
        return Ok(accepted.into_response());
    }
    let deadline = Instant::now() + app.limits.action_timeout;
    let mut fired = Vec::new();
    while let Ok(Some(firing)) = timeout_at(deadline, firings.recv()).await {
        fired.push(RawValue::from_string(firing)?);
    }
    // The observer gets the last firing before its batch ends. Waiting for that end puts the firing
    // into the lists before the client has its answer.
    app.data.commits.inspect(|_| ()).await?;
    Ok(Json(Fired { fired, late: accepted.late }).into_response())
}

struct WaitingClient(mpsc::UnboundedSender<String>);

impl FiringObserver for WaitingClient {
    fn fired(&self, cloud_event: String) {
        _ = self.0.send(cloud_event);
    }

    fn is_waiting(&self) -> bool {
        !self.0.is_closed()
    }
}

fn read(request: &HttpRequest, rule: &External) -> Result<Vec<Posted>> {
    let media_type = request.header("content-type");
    let format = media_type.and_then(Format::of);
    let is_binary = request.head.headers.keys().any(|name| name.as_str().starts_with("ce-"));
    if format.is_none() && !is_binary {
        return Err(request.wrong_media_type(Format::NAMES));
    }
    let text = format.unwrap_or(Format::Json).decode(&request.body, request.charset.as_deref());
    let posted = text.and_then(|text| match format {
        Some(format)
            if !is_binary || matches!(format, Format::CloudEvent | Format::CloudEvents) =>
        {
            format.read(&text, rule)
        }
        _ => {
            let attribute = |name: &str| request.header(&format!("ce-{name}"));
            let mut posted = Posted::cloud_event(attribute, media_type, Some(&text), rule)?;
            // A header is percent-encoded, and the same event may come again as JSON.
            let decode = |text: String| percent_decode_str(&text).decode_utf8_lossy().into_owned();
            posted.id = posted.id.map(|id| id.map(decode));
            Ok(vec![posted])
        }
    });
    posted.map_err(|unreadable| match unreadable {
        ReadError::Limit(exceeded) => exceeded.into(),
        error => HttpError::bad_request(error.to_string()),
    })
}
