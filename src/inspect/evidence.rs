//! Finds the changed quads that made a rule fire.

use serde::{Deserialize, Serialize};
use triplewire_engine::event::Cause;
use triplewire_engine::rules::Rule;
use triplewire_sparql::term::{Fields, Name, Time};

use super::{AdminQuery, Node, Result};
use crate::config::SHOWN_ITEMS;
use crate::history::Patch;
use crate::store::Side;
use crate::trigger::{Requester, evidence};

/// Asks for the evidence of each of these firings. A firing has none unless its rule watches the store.
/// Each comes with the rows that it has added and removed, as far as they are known.
#[derive(Serialize, Deserialize)]
pub struct GetEvidence(pub Vec<(Cause, Vec<Fields>)>);

/// What is known of the commit behind a firing.
#[derive(Serialize, Deserialize)]
pub enum Evidence {
    /// The commit was a backfill, which changes no quad.
    Backfill,
    /// The commit's change is no longer kept.
    Forgotten,
    Kept {
        origin: Name,
        user: Name,
        time: Time,
        /// How many quads the commit changed in all.
        size: usize,
        /// The first of the deleted quads that fit the firing.
        deleted: Vec<Fields>,
        /// The first of the inserted quads that fit the firing.
        inserted: Vec<Fields>,
    },
}

impl AdminQuery for GetEvidence {
    const NAME: &str = "get-evidence";
    type Output = Vec<Option<Evidence>>;

    async fn at(self, node: &Node) -> Result<Self::Output> {
        let rules = node.commits.inspect(|state| state.engine.rules().clone()).await?;
        node.read(move |history| {
            // Neighbouring firings often come from one commit, whose change is then read once.
            let mut patch: Option<Patch> = None;
            let mut found = Vec::new();
            for (firing, rows) in &self.0 {
                let rule = rules.get(&firing.rule).filter(|rule| rule.kind.on().is_some());
                let Some((rule, commit)) = rule.zip(firing.commit) else {
                    found.push(None);
                    continue;
                };
                if patch.as_ref().is_none_or(|patch| patch.commit != commit.get()) {
                    patch = history.change(commit.get())?;
                }
                found.push(Some(match &patch {
                    Some(patch) => Evidence::in_patch(patch, rule, (&firing.fields, rows)),
                    None if commit.get() > history.progress.borrow().retention.forgotten_commit => {
                        Evidence::Backfill
                    }
                    None => Evidence::Forgotten,
                }));
            }
            Ok(found)
        })
        .await
    }
}

impl Evidence {
    fn in_patch(
        Patch { change, origin, user, time, .. }: &Patch,
        rule: &Rule,
        firing: (&Fields, &[Fields]),
    ) -> Self {
        let quads =
            evidence(rule, firing, (change, &Requester::new(origin, user), *time), SHOWN_ITEMS);
        let on_side = |wanted: Side| {
            quads.iter().filter(|(side, _)| *side == wanted).map(|(_, quad)| quad.clone()).collect()
        };
        Self::Kept {
            origin: origin.clone(),
            user: user.clone(),
            time: *time,
            size: change.removed.len() + change.added.len(),
            deleted: on_side(Side::Before),
            inserted: on_side(Side::After),
        }
    }
}
