//! One run through a rule's stages: what it has taken, and how long it has left.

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
    fields: Fields,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    aliases: Vec<Alias>,
    pub causes: Vec<Cause>,
}

/// The latest event of an operand with `ev:as`.
#[derive(Serialize, Deserialize)]
struct Alias {
    name: Name,
    count: u64,
    fields: Fields,
}

impl Alias {
    fn count(&self) -> Value {
        Value::new(oxrdf::Literal::from(self.count))
    }
}

impl Instance {
    pub fn new(id: u64, key: Fields, rule_deadline: Option<Time>) -> Self {
        let (counts, aliases, causes) = Default::default();
        Self { id, counts, stage_deadline: None, rule_deadline, fields: key, aliases, causes }
    }

    pub fn enter(&mut self, stage: &Stage, now: Time) {
        self.counts = vec![0; stage.operands.len()];
        self.stage_deadline = stage.within.map(|within| now + within);
        for name in stage
            .operands
            .iter()
            .filter(|operand| !operand.negated)
            .filter_map(|it| it.alias.as_ref())
        {
            if self.aliases.iter().all(|alias| alias.name != *name) {
                self.aliases.push(Alias {
                    name: name.clone(),
                    count: 0,
                    fields: Fields::default(),
                });
            }
        }
    }

    pub fn deadline(&self) -> Option<Time> {
        self.stage_deadline.into_iter().chain(self.rule_deadline).min()
    }

    /// Lets every operand of the stage take the event if it can, or says why none did.
    pub fn take(&mut self, stage: &Stage, event: &Event) -> Result<(), Miss> {
        let lookup = |name: &str| match event.fields.get(name) {
            Some(value) => Binding::Bound(value.clone()),
            None => self.get(name).map_or(Binding::Missing, Binding::Bound),
        };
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
            match self.aliases.iter_mut().find(|alias| Some(&alias.name) == operand.alias.as_ref())
            {
                _ if operand.negated => {}
                Some(alias) => {
                    (alias.count, alias.fields) = (self.counts[index], event.fields.clone())
                }
                None => self.fields.merge(&event.fields),
            }
        }
        if self.causes.len() > LATEST_CAUSES {
            self.causes.remove(1);
        }
        self.causes.reserve_exact(1);
        self.causes.push(event.into());
        Ok(())
    }

    fn get(&self, name: &str) -> Option<Value> {
        let aliased = self.aliases.iter().rev().find_map(|alias| {
            match name.strip_prefix(&*alias.name)?.strip_prefix('_')? {
                "count" => Some(alias.count()),
                field => alias.fields.get(field).cloned(),
            }
        });
        aliased.or_else(|| self.fields.get(name).cloned())
    }

    /// All its fields, with those of aliases under their long names.
    pub fn fields(&self) -> Fields {
        let mut fields = self.fields.clone();
        for alias in &self.aliases {
            for (name, value) in alias.fields.iter() {
                fields.set(format!("{}_{name}", alias.name).into(), value.clone());
            }
            fields.set(format!("{}_count", alias.name).into(), alias.count());
        }
        fields
    }
}
