//! Consecutive firings that share one row of the history, since a row for each would cost more than the firing.

use std::sync::Arc;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_bytes::{ByteBuf, Bytes};
use triplewire_engine::engine::Occasion;
use triplewire_engine::event::Event;
use triplewire_sparql::term::{Name, is_same};

use super::FiringRecord;
use crate::config::{BLOCK_BYTES, BLOCK_FIRINGS};
use crate::disk::{DiskError, Result, decode, encode, packed};

/// A row of the table of firings. In format 1 it has one `FiringRecord`, after the name of that firing's rule. The row
/// of a block has no name there.
pub type Row<'r> = (&'r str, &'r [u8]);

#[derive(Default)]
pub struct Block {
    pub rules: Vec<BlockRule>,
    events: Events,
    /// About how much memory the events take.
    bytes: usize,
}

/// A rule that has fired in a block. The names of its fields are stored.
#[derive(Serialize, Deserialize)]
pub struct BlockRule {
    pub name: Name,
    iri: Name,
    declared: Arc<[Name]>,
    pub count: u64,
    /// The number of its last firing in the block.
    pub last: u64,
}

#[derive(Default, Serialize, Deserialize)]
struct Events(#[serde(with = "packed")] Vec<Event>);

impl Block {
    pub fn len(&self) -> usize {
        self.events.0.len()
    }

    pub fn last_number(&self) -> Option<u64> {
        self.events.0.last().map(|event| event.number)
    }

    /// Whether it has room for a firing, and has none of another version of that rule.
    pub fn takes(&self, rule: &str, iri: &Name, declared: &Arc<[Name]>) -> bool {
        let own = self.rules.iter().find(|own| is_same(&own.name, rule));
        self.len() < BLOCK_FIRINGS
            && self.bytes < BLOCK_BYTES
            && own.is_none_or(|own| {
                own.iri == *iri
                    && (Arc::ptr_eq(&own.declared, declared) || own.declared == *declared)
            })
    }

    pub fn push(&mut self, event: Event, iri: &Name, declared: &Arc<[Name]>) {
        match self.rules.iter_mut().find(|own| is_same(&own.name, &event.rule)) {
            Some(rule) => {
                rule.count += 1;
                rule.last = event.number;
            }
            None => self.rules.push(BlockRule {
                name: event.rule.clone(),
                iri: iri.clone(),
                declared: declared.clone(),
                count: 1,
                last: event.number,
            }),
        }
        self.bytes += event.bytes();
        self.events.0.push(event);
    }

    /// Keeps its memory for the next firings.
    pub fn clear(&mut self) {
        self.rules.clear();
        self.events.0.clear();
        self.bytes = 0;
    }

    pub fn encode(&self) -> Result<Vec<u8>> {
        encode(&(&self.rules, Bytes::new(&encode(&self.events)?)))
    }

    /// The rules of a row, which are read without its events.
    pub fn rules_in(row: Row<'_>) -> Result<Vec<BlockRule>> {
        match row {
            ("", bytes) => Ok(decode::<(_, IgnoredAny)>(bytes)?.0),
            _ => Ok(Self::from_iter(Self::firings_in(row)?).rules),
        }
    }

    pub fn count_in(row: Row<'_>) -> Result<u64> {
        Ok(Self::rules_in(row)?.iter().map(|rule| rule.count).sum())
    }

    pub fn firings_in(row: Row<'_>) -> Result<Vec<FiringRecord>> {
        let ("", bytes) = row else { return Ok(vec![decode(row.1)?]) };
        let (rules, events): (Vec<BlockRule>, ByteBuf) = decode(bytes)?;
        let Events(events) = decode(&events)?;
        let firing = |event: Event| {
            let rule = rules.iter().find(|rule| rule.name == event.rule)?;
            Some(FiringRecord {
                event,
                iri: rule.iri.clone(),
                occasion: Occasion::Fired,
                declared: rule.declared.clone(),
                part: None,
            })
        };
        let firings: Option<_> = events.into_iter().map(firing).collect();
        firings.ok_or_else(|| DiskError::Damaged("a firing has no rule".into()))
    }
}

/// The firings must be of one block.
impl FromIterator<FiringRecord> for Block {
    fn from_iter<I: IntoIterator<Item = FiringRecord>>(firings: I) -> Self {
        let mut block = Self::default();
        for FiringRecord { event, iri, declared, .. } in firings {
            block.push(event, &iri, &declared);
        }
        block
    }
}
