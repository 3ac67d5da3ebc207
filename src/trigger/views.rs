//! Changes the graphs of views, within the request that changes their results.

use triplewire_engine::rules::View;
use triplewire_sparql::standing::{Changed, Evaluation};
use triplewire_sparql::term::{Fields, Quad};

use super::Triggers;
use super::queries::{QueryBounds, RuleQueries, rule_failure};
use crate::store::{Change, Edit, Pending, UpdateError};

impl Triggers {
    /// Brings each view in line with what the request has changed so far.
    pub fn update_views(
        &self,
        store: &mut Pending<'_, impl Edit>,
        bounds: QueryBounds<'_>,
    ) -> Result<(), UpdateError> {
        let mut views = self.rules.active_views().peekable();
        while views.peek().is_some() {
            let change = store.change()?;
            let affected = self.index.affected_views(&change);
            // A view that changes may affect the later ones.
            for (position, view) in views.by_ref() {
                let Some(changed) = affected.get(&position) else { continue };
                let work = |evaluation: &Evaluation<'_>| {
                    let difference = evaluation.difference();
                    let quads = |rows: &[Fields]| {
                        rows.iter().filter_map(|row| view.standing.quad_of(row)).collect()
                    };
                    Change::of(quads(&difference.removed), quads(&difference.added))
                };
                if self.change_view(store, (position, view), changed, bounds, work)? {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Adds those of some quads to a view's graph that its query gives now, and removes the others.
    pub fn refresh_view(
        &self,
        name: &str,
        quads: &[Quad],
        store: &mut Pending<'_, impl Edit>,
        bounds: QueryBounds<'_>,
    ) -> Result<(), UpdateError> {
        let is_named = |(position, _): &(usize, &View)| self.rules.rules[*position].name == name;
        let Some((position, view)) = self.rules.active_views().find(is_named) else {
            return Ok(());
        };
        let standing = &view.standing;
        let work = |evaluation: &Evaluation<'_>| {
            let is_due = |quad: &Quad| {
                !evaluation
                    .rows_of_key(&standing.columns, &standing.row_of(quad).key(&standing.columns))
                    .is_empty()
            };
            let own = quads.iter().filter(|quad| quad.graph == standing.hidden_graph);
            let (added, removed) = own.cloned().partition(is_due);
            Change::of(removed, added)
        };
        self.change_view(store, (position, view), &Changed::default(), bounds, work).map(drop)
    }

    /// Whether a change concerns a view, either its query or its graph.
    pub fn affects_views(&self, change: &Change) -> bool {
        !self.index.affected_views(change).is_empty()
    }

    /// Makes the change that `work` gives, and tells whether there is any.
    fn change_view(
        &self,
        store: &mut Pending<'_, impl Edit>,
        (position, view): (usize, &View),
        changed: &Changed<'_>,
        bounds: QueryBounds<'_>,
        work: impl FnOnce(&Evaluation<'_>) -> Change,
    ) -> Result<bool, UpdateError> {
        let change = store
            .read(|states| RuleQueries::new(states, bounds).follow(&view.standing, changed, work));
        let change =
            change.map_err(|cause| rule_failure(&self.rules.rules[position].name, cause))?;
        let has_changed = !change.is_empty();
        store.apply(change, bounds.limits).map(|()| has_changed)
    }
}
