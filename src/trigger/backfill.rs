//! Fires one trigger for what the store holds, as if a request had just added it.

use super::Triggers;
use super::index::{Index, constants};
use crate::rules::{Kind, On};
use crate::store::{Change, Edit, Pending, Refusal};

impl Triggers {
    /// Gives the rule's trigger alone, and the quads that it might match.
    pub fn backfill(
        &self,
        name: &str,
        store: &mut Pending<'_, impl Edit>,
        most: usize,
    ) -> Result<(Self, Change), Refusal> {
        let found =
            self.rules.position(name).map(|position| (position, &self.rules.rules[position]));
        let terms = match found.map(|(_, rule)| (&rule.kind, rule.active)) {
            Some((Kind::Trigger(trigger), true))
                if matches!(trigger.on, On::Insert | On::Change) =>
            {
                constants(trigger)
            }
            _ => {
                return Err(Refusal::Unsupported(format!(
                    "{name} is not an active Insert or Change rule"
                )));
            }
        };
        // A store may keep a literal in another spelling, which matching knows of.
        let added = store.quads(
            terms.each_ref().map(|term| term.as_ref().filter(|it| !it.is_literal())),
            most,
        )?;
        if added.len() > most {
            return Err(Refusal::TooManyQuads(most));
        }
        Ok((
            Self { rules: self.rules.clone(), index: Index::new(found) },
            Change { added, ..Change::default() },
        ))
    }
}
