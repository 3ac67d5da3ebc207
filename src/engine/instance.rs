//! One run through a rule's stages: what it has taken, and how long it has left.

use oxrdf::Literal;
use serde::{Deserialize, Serialize};

use crate::event::{Cause, Event, Fields, Miss, Name, Time, Value};
use crate::rules::Stage;
use crate::sparql::Binding;

/// An instance remembers its first cause, and this many of the latest.
const LATEST_CAUSES: usize = 15;

#[derive(Serialize, Deserialize)]
pub struct Instance {
    /// Counts up, so the older instance has the lower one.
    pub id: u64,
    /// How many events each operand of its stage has taken.
    pub counts: Vec<u64>,
    pub stage_deadline: Option<Time>,
    pub rule_deadline: Option<Time>,
    pub fields: Fields,
    /// Each alias with the fields that its latest event set, which its next one takes back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    aliased: Vec<(Name, Name)>,
    pub causes: Vec<Cause>,
    /// That of its latest event, for a stage that a deadline completes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub chain: Vec<Name>,
}

impl Instance {
    pub fn new(id: u64, key: Fields, rule_deadline: Option<Time>) -> Self {
        let (counts, aliased, causes, chain) = Default::default();
        Self {
            id,
            counts,
            stage_deadline: None,
            rule_deadline,
            fields: key,
            aliased,
            causes,
            chain,
        }
    }

    pub fn enter(&mut self, stage: &Stage, now: Time) {
        self.counts = vec![0; stage.operands.len()];
        self.stage_deadline = stage.within.map(|within| now + within);
        let adding = stage.operands.iter().filter(|operand| !operand.negated);
        for alias in adding.filter_map(|operand| operand.alias.as_ref()) {
            let name = format!("{alias}_count");
            if self.fields.get(&name).is_none() {
                self.fields.set(name.into(), Value::new(Literal::from(0)));
            }
        }
    }

    pub fn deadline(&self) -> Option<Time> {
        self.stage_deadline.into_iter().chain(self.rule_deadline).min()
    }

    /// Lets every operand of the stage take the event if it can, or says why none did.
    pub fn take(&mut self, stage: &Stage, key: &[Name], event: &Event) -> Result<(), Miss> {
        let lookup =
            |name: &str| Binding::from(event.fields.get(name).or_else(|| self.fields.get(name)));
        let (mut takers, mut why) = (Vec::new(), Miss::NotAwaited);
        for (index, operand) in
            stage.operands.iter().enumerate().filter(|(_, it)| it.event == event.rule)
        {
            match operand.filter.as_ref().map_or(Ok(()), |filter| filter.test(event.time, &lookup))
            {
                Ok(()) => takers.push((index, operand)),
                Err(miss) => why = miss,
            }
        }
        if takers.is_empty() {
            return Err(why);
        }
        for (index, operand) in takers {
            self.counts[index] += 1;
            match &operand.alias {
                _ if operand.negated => {}
                Some(alias) => self.store_as(alias, self.counts[index], &event.fields, key),
                None => self.fields.merge(&event.fields),
            }
        }
        if self.causes.len() > LATEST_CAUSES {
            self.causes.remove(1);
        }
        self.causes.reserve_exact(1);
        self.causes.push(event.into());
        self.chain.clone_from(&event.trace.chain);
        Ok(())
    }

    /// A long name that happens to be one of the key's never replaces it.
    fn store_as(&mut self, alias: &Name, count: u64, fields: &Fields, key: &[Name]) {
        for (_, name) in self.aliased.extract_if(.., |(own, _)| own == alias) {
            self.fields.remove(&name);
        }
        let count = ("count".into(), Value::new(Literal::from(count)));
        for (name, value) in fields.iter().chain([(&count.0, &count.1)]) {
            let name = Name::from(format!("{alias}_{name}"));
            if !key.contains(&name) {
                self.fields.set(name.clone(), value.clone());
                self.aliased.push((alias.clone(), name));
            }
        }
    }
}
