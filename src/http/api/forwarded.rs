//! Takes the firings of satellites as events of External rules.

use std::collections::BTreeMap;
use std::fmt::Display;

use axum::extract::State;
use oxrdf::Literal;
use oxrdf::vocab::xsd;
use serde::Deserialize;
use triplewire_engine::event::Event;
use triplewire_engine::rules::External;
use triplewire_sparql::limits::memory;
use triplewire_sparql::term::json::Binding;
use triplewire_sparql::term::{Fields, Name, Time, Value, digest};
use utoipa::ToSchema;

use super::events::Accepted;
use super::extract::{ApiRequest, ApiResult, AppState};
use super::types::Row;
use crate::http::error::{HttpError, Result};
use crate::intake::external;
use crate::pipeline::Proposal;

/// The field that gets the time of the firing, in a rule that declares it.
const FIRED_AT: &str = "firedAt";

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
        let rules = app.rulebook.rules();
        memory::check_available(firings.len() * 2 * size_of::<Event>())?;
        let mut events = Vec::new();
        let mut last = 0;
        for firing in firings {
            if firing.number <= last {
                return Err(HttpError::bad_request(
                    "the firings' numbers must rise, from 1 or more",
                ));
            }
            last = firing.number;
            request.caller.may_post(&firing.rule)?;
            let rule = external(&rules, &firing.rule)?;
            events.push((firing.number, firing.into_event(rule)?));
        }
        // The source is part of the sender's id, so that no source can make another's event a repeat.
        let sender = digest(["satellite", request.caller.source(), &sender]);
        Ok((events.len(), Proposal::Numbered(sender, events)))
    });
    let ((count, proposal), permit) = prepared.await?;
    let new = app.data.commits.submit(proposal, Some(permit)).await?.count;
    Ok(Accepted::new(count, new))
}

impl Forwarded {
    fn into_event(self, external: &External) -> Result<Event> {
        let Self { number, rule, time, bindings } = self;
        let wrong =
            |cause: &dyn Display| HttpError::bad_request(format!("{rule} {number}: {cause}"));
        let fields = bindings.into_iter().map(|(name, binding)| {
            let term =
                binding.term().map_err(|cause| wrong(&format!("field {name:?}: {cause}")))?;
            Ok((name, Value::new(term)))
        });
        let mut fields: Fields = fields.collect::<Result<_>>()?;
        if external.fields.contains_key(FIRED_AT) && fields.get(FIRED_AT).is_none() {
            let time =
                Time::of_date(&time).ok_or_else(|| wrong(&format!("{time:?} is no time")))?;
            let time = Literal::new_typed_literal(time.to_string(), xsd::DATE_TIME);
            fields.set(FIRED_AT.into(), Value::new(time));
        }
        let fields = external.adopt(&fields).map_err(|cause| wrong(&cause))?;
        Ok(Event::new(rule, Time::default(), fields))
    }
}
