//! The firings of satellites, as External events.

use std::collections::BTreeMap;

use axum::extract::State;
use oxrdf::Literal;
use oxrdf::vocab::xsd;
use serde::Deserialize;
use triplewire_engine::event::Event;
use triplewire_engine::rules::External;
use triplewire_sparql::limits::memory;
use triplewire_sparql::term::json::Binding;
use triplewire_sparql::term::{Fields, Name, Time, Value, digest};

use super::events::accepted;
use super::{Answer, Shared};
use crate::http::failure::{HttpError, Result};
use crate::http::incoming::Incoming;
use crate::intake::external;
use crate::pipeline::Proposal;

/// The field that gets the time of the firing, in a rule that declares it.
const FIRED_AT: &str = "firedAt";

#[derive(Deserialize)]
struct Batch {
    sender: String,
    firings: Vec<Forwarded>,
}

#[derive(Deserialize)]
struct Forwarded {
    number: u64,
    rule: Name,
    time: String,
    bindings: BTreeMap<Name, Binding>,
}

pub async fn post(State(app): Shared, request: Result<Incoming>) -> Answer {
    let request = request?;
    let prepared = app.prepare(move |app| {
        let (Batch { sender, firings }, rules) = (request.json()?, app.rulebook.rules());
        let (mut events, mut last) = (Vec::new(), 0);
        memory::check_available(firings.len() * 2 * size_of::<Event>())?;
        for firing in firings {
            let (number, rule) = (firing.number, firing.rule.clone());
            if number <= std::mem::replace(&mut last, number) {
                return Err(HttpError::bad_request(
                    "the firings' numbers must rise, from 1 or more",
                ));
            }
            request.caller.may_post(&rule)?;
            let wrong = |cause| HttpError::bad_request(format!("{rule} {number}: {cause}"));
            let fields = firing.fields(external(&rules, &rule)?).map_err(wrong)?;
            events.push((number, Event::new(rule, Time::default(), fields)));
        }
        // No source can make another's event a repeat.
        let sender = digest(["satellite", request.caller.source(), &sender]);
        Ok((events.len(), Proposal::Numbered(sender, events)))
    });
    let ((count, input), place) = prepared.await?;
    Ok(accepted(count, app.data.commits.submit(input, Some(place)).await?.count))
}

impl Forwarded {
    fn fields(self, rule: &External) -> Result<Fields, String> {
        let fields = self.bindings.into_iter().map(|(name, binding)| {
            let term = binding.term().map_err(|cause| format!("field {name:?}: {cause}"))?;
            Ok((name, Value::new(term)))
        });
        let mut fields: Fields = fields.collect::<Result<_, String>>()?;
        if rule.fields.contains_key(FIRED_AT) && fields.get(FIRED_AT).is_none() {
            let time = Time::of_date(&self.time).ok_or(format!("{:?} is no time", self.time))?;
            let time = Literal::new_typed_literal(time.to_string(), xsd::DATE_TIME);
            fields.set(FIRED_AT.into(), Value::new(time));
        }
        rule.adopt(&fields)
    }
}
