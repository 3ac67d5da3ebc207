//! Fires one trigger for what the store holds, as if a request had just added it.

use triplewire_engine::rules::Kind;
use triplewire_sparql::limits::Cap;

use super::Triggers;
use super::index::{Index, constants};
use crate::store::{Change, Edit, Pending, UpdateError};

impl Triggers {
    /// Gives the rule's trigger alone, and the quads that it might match.
    pub fn backfill(
        &self,
        name: &str,
        store: &mut Pending<'_, impl Edit>,
        most: Cap,
    ) -> Result<(Self, Change), UpdateError> {
        let found =
            self.rules.position(name).map(|position| (position, &self.rules.rules[position]));
        let Some((position, rule)) = found.filter(|(_, rule)| rule.can_backfill()) else {
            return Err(UpdateError::Unsupported(Self::cannot_backfill(name)));
        };
        let mut alone =
            Self { rules: self.rules.clone(), index: Index::new(found), backfilled: None };
        let Kind::Trigger(trigger) = &rule.kind else {
            alone.backfilled = Some(position);
            return Ok((alone, Change::default()));
        };
        let terms = constants(trigger);
        // A store may keep a literal in another spelling, which matching knows of.
        let added = store.quads(
            terms.each_ref().map(|term| term.as_ref().filter(|it| !it.is_literal())),
            most.most,
        )?;
        most.check(added.len(), "the rule could match", "quads")?;
        Ok((alone, Change { added, ..Change::default() }))
    }

    pub fn cannot_backfill(name: &str) -> String {
        format!("{name} is not an active Insert, Appear or Change rule")
    }
}
