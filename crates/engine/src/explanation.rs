//! Says in words why an event did not make a rule fire.

use triplewire_sparql::term::{Miss, Value};

use crate::engine::OpenInstance;
use crate::rules::Rule;
use crate::search::Search;
use crate::statistics::Sample;

/// The searches for the open instances that [`explain`] needs to see.
pub fn searches_for(rule: &Rule, why: Miss, Sample(_, fields, _): &Sample) -> Vec<Search> {
    let mut texts = Vec::new();
    for value in
        rule.key.iter().filter(|_| why == Miss::NotAwaited).flat_map(|name| fields.get(name))
    {
        texts.push(value.text());
        if let Some(number) = value.number().map(|number| number.double()) {
            texts.extend([format!("{number}"), format!("{number:.1}")]);
        }
    }
    texts.sort();
    texts.dedup();
    texts.into_iter().map(|text| Search { about: Some(text), ..Search::default() }).collect()
}

/// The general reason, or a closer one if the sample or an open instance shows it.
pub fn explain(rule: &Rule, why: Miss, sample: &Sample, open: &[OpenInstance]) -> String {
    let lookalike = || open.iter().find_map(|instance| mistyped_key(rule, sample, instance));
    match (why, &sample.2) {
        (_, Some(cause)) => format!("{}: {cause}", why.explanation()),
        (Miss::NotAwaited, None) if let Some(difference) = lookalike() => {
            format!("its key has another type than that of an open instance: {difference}")
        }
        _ => why.explanation().into(),
    }
}

/// Says how an event's key differs from an instance's, if the two look alike.
fn mistyped_key(
    rule: &Rule,
    Sample(time, fields, _): &Sample,
    instance: &OpenInstance,
) -> Option<String> {
    // The times of a rule with `ev:timeFrom` say nothing of what came first.
    if instance.rule != rule.name || (rule.event_time.is_none() && instance.start() > *time) {
        return None;
    }
    let mut differences = Vec::new();
    for name in &rule.key {
        let (own, other) = (fields.get(name)?, instance.fields.get(name)?);
        if !looks_alike(own, other) {
            return None;
        }
        if own != other {
            let [own, other] = [own, other].map(|value| value.quoted());
            differences.push(format!("?{name} is {own} in the event and {other} in the instance"));
        }
    }
    Some(differences.join(", ")).filter(|text| !text.is_empty())
}

fn looks_alike(own: &Value, other: &Value) -> bool {
    let order = own.number().zip(other.number()).and_then(|(own, other)| own.compare(other));
    own.text() == other.text() || order.is_some_and(|order| order.is_eq())
}
