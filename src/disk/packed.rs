//! The stored form of a list of events, in which most take little more room than their values.
//!
//! An event is written whole, as a map, unless it is like one of the latest that were. Then it is an array: the position
//! of that model in the list, how much higher its own number is, and the values of its fields.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor};
use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use triplewire_engine::event::{Event, Trace};
use triplewire_sparql::term::{CompactValue, Fields, is_same};

/// Among how many of the latest whole events a model is looked for.
const MODELS: usize = 8;

pub fn serialize<S: Serializer>(events: &[Event], serializer: S) -> Result<S::Ok, S::Error> {
    let mut list = serializer.serialize_seq(Some(events.len()))?;
    let mut models = Vec::<usize>::new();
    for (position, event) in events.iter().enumerate() {
        let mut latest = models.iter().rev().take(MODELS).copied();
        if !event.causes.is_empty() || event.quads.is_some() {
            list.serialize_element(event)?;
        } else if let Some(model) = latest.find(|model| is_like(&events[*model], event)) {
            let step = event.number - events[model].number;
            list.serialize_element(&Variant { model, step, fields: &event.fields })?;
        } else {
            list.serialize_element(event)?;
            models.push(position);
        }
    }
    list.end()
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Event>, D::Error> {
    deserializer.deserialize_seq(ListVisitor)
}

/// Whether two events without causes or quads differ only in their values, and in a number that has not gone down.
fn is_like(model: &Event, event: &Event) -> bool {
    let Trace { write, chain, sender, observer: _ } = &event.trace;
    let mut names = model.fields.iter().zip(event.fields.iter());
    is_same(&model.rule, &event.rule)
        && model.time == event.time
        && model.number <= event.number
        && (&model.trace.write, &model.trace.chain, &model.trace.sender) == (write, chain, sender)
        && model.fields.len() == event.fields.len()
        && names.all(|((one, _), (other, _))| is_same(one, other))
}

struct Variant<'e> {
    model: usize,
    step: u64,
    fields: &'e Fields,
}

impl Serialize for Variant<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut array = serializer.serialize_seq(Some(2 + self.fields.len()))?;
        array.serialize_element(&self.model)?;
        array.serialize_element(&self.step)?;
        for (_, value) in self.fields.iter() {
            array.serialize_element(&CompactValue(value))?;
        }
        array.end()
    }
}

struct ListVisitor;

impl<'de> Visitor<'de> for ListVisitor {
    type Value = Vec<Event>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a list of events")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<Event>, A::Error> {
        let mut events = Vec::new();
        while let Some(event) = list.next_element_seed(EventAfter(&events))? {
            events.push(event);
        }
        Ok(events)
    }
}

/// Reads the event that follows these.
struct EventAfter<'e>(&'e [Event]);

impl<'de> DeserializeSeed<'de> for EventAfter<'_> {
    type Value = Event;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Event, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for EventAfter<'_> {
    type Value = Event;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an event, or how it differs from an earlier one")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Event, A::Error> {
        Event::deserialize(MapAccessDeserializer::new(map))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<Event, A::Error> {
        let model: usize = next(&mut array)?;
        let model = self.0.get(model).ok_or_else(|| Error::custom("an event has no model"))?;
        let number = model.number.saturating_add(next(&mut array)?);
        let fields = model
            .fields
            .iter()
            .map(|(name, _)| next(&mut array).map(|CompactValue(value)| (name.clone(), value)));
        Ok(Event { number, fields: fields.collect::<Result<_, _>>()?, ..model.clone() })
    }
}

fn next<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(array: &mut A) -> Result<T, A::Error> {
    array.next_element()?.ok_or_else(|| Error::custom("an event is cut short"))
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use triplewire_engine::event::Write;
    use triplewire_sparql::term::{Time, Value};

    use super::*;
    use crate::disk::{decode, encode};

    #[derive(Serialize, Deserialize)]
    struct Packed(#[serde(with = "super")] Vec<Event>);

    fn random_event(random: &mut Rng) -> Event {
        let integer = |digits| format!("^http://www.w3.org/2001/XMLSchema#integer {digits}");
        let numbers = ["0", "-1", "07", "9223372036854775807", "-9223372036854775808"].map(integer);
        let others = ["\"", "\"é", "\"8letters", "\"a longer text", "<urn:a", "_b", "@en a"];
        let terms = Vec::from_iter(numbers.iter().map(String::as_str).chain(others));
        let names =
            random.choice([&["a", "b"][..], &["a", "b"], &["b", "a"], &["a"], &[]]).unwrap();
        let mut value = || Value::decode(random.choice(&terms).unwrap()).unwrap();
        let fields = names.iter().map(|name| ((*name).into(), value())).collect();
        let mut is_rare = || random.u8(..50) == 0;
        let rule = if is_rare() { "B" } else { "A" };
        let mut event = Event::new(rule.into(), Time(is_rare().into()), fields);
        let commit = is_rare().into();
        let write = Write { commit, origin: "o".into(), user: None, front: None };
        event.trace.write = is_rare().then_some(write);
        event.trace.chain.extend(is_rare().then(|| "A".into()));
        event.trace.sender = is_rare().then_some(std::num::NonZero::<u32>::MIN);
        event.quads = is_rare().then(Box::default);
        if is_rare() {
            event.causes.push((&event).into());
        }
        Event { number: random.u64(..4), ..event }
    }

    #[test]
    fn a_packed_list_is_read_as_the_plain_list_is() {
        let mut random = Rng::with_seed(1);
        let events = Vec::from_iter((0..5_000).map(|_| random_event(&mut random)));
        let plain = encode(&events).unwrap();
        let packed = encode(&Packed(events)).unwrap();
        assert!(packed.len() < plain.len() * 3 / 4);
        for bytes in [&plain, &packed] {
            assert!(encode(&decode::<Packed>(bytes).unwrap().0).unwrap() == plain);
        }
    }
}
