//! The firings that a satellite forwards, as events of the External rules with the same names.

use std::collections::BTreeMap;

use oxrdf::Literal;
use oxrdf::vocab::xsd;
use triplewire_engine::event::Event;
use triplewire_engine::rules::{External, InvalidField, RuleSet, UnknownExternal};
use triplewire_sparql::limits::LimitExceeded;
use triplewire_sparql::term::json::Binding;
use triplewire_sparql::term::{Fields, Name, Time, Value, digest};

use super::posted::check_room_for;
use crate::pipeline::Proposal;

/// The field that gets the time of the firing, in a rule that declares it.
const FIRED_AT: &str = "firedAt";

pub struct ForwardedFiring {
    pub number: u64,
    pub rule: Name,
    pub time: String,
    pub bindings: BTreeMap<Name, Binding>,
}

#[derive(Debug, thiserror::Error)]
pub enum ForwardError {
    #[error("the firings' numbers must rise, from 1 or more")]
    OutOfOrder,
    #[error("{rule} {number}: {cause}")]
    Invalid { rule: Name, number: u64, cause: InvalidFiring },
    #[error(transparent)]
    UnknownRule(#[from] UnknownExternal),
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
}

#[derive(Debug, thiserror::Error)]
pub enum InvalidFiring {
    #[error("{0:?} is no time")]
    Time(String),
    #[error(transparent)]
    Field(#[from] InvalidField),
}

/// The numbers count for one sender of one account, so that no account can make the firings of another
/// look like repeats. A request without firings says that the satellite has none waiting.
pub fn proposal(
    firings: impl ExactSizeIterator<Item = ForwardedFiring>,
    rules: &RuleSet,
    account: &str,
    sender: &str,
) -> Result<Proposal, ForwardError> {
    let sender = digest(["satellite", account, sender]);
    if firings.len() == 0 {
        return Ok(Proposal::CaughtUp(sender));
    }
    check_room_for(firings.len())?;
    let mut events = Vec::new();
    let mut previous = 0;
    for ForwardedFiring { number, rule, time, bindings } in firings {
        if number <= previous {
            return Err(ForwardError::OutOfOrder);
        }
        previous = number;
        match read_fields(bindings, &time, rules.external(&rule)?) {
            Ok(fields) => events.push((number, Event::new(rule, Time::default(), fields))),
            Err(cause) => return Err(ForwardError::Invalid { rule, number, cause }),
        }
    }
    Ok(Proposal::Numbered(sender, events))
}

fn read_fields(
    bindings: BTreeMap<Name, Binding>,
    time: &str,
    rule: &External,
) -> Result<Fields, InvalidFiring> {
    let fields = bindings.into_iter().map(|(name, binding)| match binding.term() {
        Ok(term) => Ok((name, Value::new(term))),
        Err(cause) => Err(InvalidField::new(&name, cause)),
    });
    let mut fields: Fields = fields.collect::<Result<_, _>>()?;
    if rule.fields.contains_key(FIRED_AT) && fields.get(FIRED_AT).is_none() {
        let time = Time::of_date(time).ok_or_else(|| InvalidFiring::Time(time.into()))?;
        let time = Literal::new_typed_literal(time.to_string(), xsd::DATE_TIME);
        fields.set(FIRED_AT.into(), Value::new(time));
    }
    Ok(rule.adopt(&fields)?)
}
