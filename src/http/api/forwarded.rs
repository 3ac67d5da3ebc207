//! Takes the firings of satellites as events of External rules.

use std::collections::BTreeMap;

use axum::extract::State;
use serde::Deserialize;
use triplewire_sparql::term::Name;
use triplewire_sparql::term::json::Binding;
use utoipa::ToSchema;

use super::events::Accepted;
use super::extract::{ApiRequest, ApiResult, AppState};
use super::types::Row;
use crate::http::error::HttpError;
use crate::source::satellite::{self, ForwardError, ForwardedFiring};

#[derive(Deserialize, ToSchema)]
#[schema(as = ForwardedBatch)]
struct Batch {
    /// Whose numbers these are
    sender: String,
    firings: Vec<Forwarded>,
}

#[derive(Deserialize, ToSchema)]
struct Forwarded {
    /// One that is not above the sender's last is a repeat
    number: u64,
    #[schema(value_type = String)]
    rule: Name,
    time: String,
    #[schema(value_type = Row)]
    bindings: BTreeMap<Name, Binding>,
}

/// Fire External rules for all new firings of a satellite, or for none
#[utoipa::path(post, path = "/-/api/forwarded", operation_id = "postForwarded", request_body = Batch,
    responses((status = 202, description = "The events are on disk", body = Accepted)))]
pub async fn post(State(app): AppState, ApiRequest(request): ApiRequest) -> ApiResult<Accepted> {
    let prepared = app.prepare(move |app| {
        let Batch { sender, firings } = request.json()?;
        for firing in &firings {
            request.caller.may_post(&firing.rule)?;
        }
        let count = firings.len();
        let firings = firings.into_iter().map(|Forwarded { number, rule, time, bindings }| {
            ForwardedFiring { number, rule, time, bindings }
        });
        let rules = app.rulebook.rules();
        Ok((count, satellite::proposal(firings, &rules, request.caller.source(), &sender)?))
    });
    let ((count, proposal), permit) = prepared.await?;
    Ok(Accepted::new(count, &app.data.commits.submit(proposal, Some(permit)).await?))
}

impl From<ForwardError> for HttpError {
    fn from(error: ForwardError) -> Self {
        match error {
            ForwardError::UnknownRule(error) => error.into(),
            ForwardError::Limit(error) => error.into(),
            error => Self::bad_request(error),
        }
    }
}
