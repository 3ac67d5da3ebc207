//! Fires one trigger for what the store holds, as if a request had just added it.

use triplewire_engine::rules::Kind;
use triplewire_sparql::limits::Cap;

use super::Triggers;
use super::index::{TriggerIndex, constants};
use crate::store::{Change, Edit, Pending, UpdateError};

impl Triggers {
    /// Gives triggers with only the named rule, and as a change the stored quads that it might
    /// match.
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
        let mut only_this = Self {
            rules: self.rules.clone(),
            index: TriggerIndex::new(found),
            view_graphs: Vec::new(),
            backfilled: None,
        };
        let Kind::Trigger(trigger) = &rule.kind else {
            only_this.backfilled = Some(position);
            return Ok((only_this, Change::default()));
        };
        let terms = constants(trigger);
        // A store may keep a literal in another spelling, so literals are left to the matching.
        let added = store.quads(
            terms.each_ref().map(|term| term.as_ref().filter(|term| !term.is_literal())),
            most.most,
        )?;
        most.check(added.len(), "the rule could match", "quads")?;
        Ok((only_this, Change { added, ..Change::default() }))
    }

    pub fn cannot_backfill(name: &str) -> String {
        format!("{name} is not an active Insert, Appear, Change or Violation rule")
    }
}
