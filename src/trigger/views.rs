//! Changes the graphs of views, within the request that changes their results.

use std::collections::HashSet;

use triplewire_engine::rules::View;
use triplewire_sparql::standing::{Changed, Evaluation};
use triplewire_sparql::term::{Fields, Quad};

use super::Triggers;
use super::queries::{QueryBounds, RuleQueries, rule_failure};
use crate::disk;
use crate::store::{Change, Edit, Pending, Quads, UpdateError};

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
                let work = |evaluation: &Evaluation<'_>, store: &dyn Quads| {
                    let difference = evaluation.difference();
                    let mut removed = quads_of(view, &difference.removed);
                    if view.computes_objects {
                        removed = without_other_spellings(view, removed, evaluation, store)?;
                    }
                    Ok(Change::of(removed, quads_of(view, &difference.added)))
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
        let work = |evaluation: &Evaluation<'_>, _: &dyn Quads| {
            let is_due = |quad: &Quad| {
                !evaluation
                    .rows_of_key(&standing.columns, &standing.row_of(quad).key(&standing.columns))
                    .is_empty()
            };
            let own = quads.iter().filter(|quad| quad.graph == standing.hidden_graph);
            let (added, removed) = own.cloned().partition(is_due);
            Ok(Change::of(removed, added))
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
        work: impl FnOnce(&Evaluation<'_>, &dyn Quads) -> disk::Result<Change>,
    ) -> Result<bool, UpdateError> {
        let change = store.read(|states| {
            let work = |evaluation: &Evaluation<'_>| work(evaluation, states.after);
            RuleQueries::new(states, bounds).follow(&view.standing, changed, work)
        });
        let change =
            change.map_err(|cause| rule_failure(&self.rules.rules[position].name, cause))??;
        let has_changed = !change.is_empty();
        store.apply(change, bounds.limits).map(|()| has_changed)
    }
}

fn quads_of(view: &View, rows: &[Fields]) -> Vec<Quad> {
    rows.iter().filter_map(|row| view.standing.quad_of(row)).collect()
}

/// Leaves out the quads that the view still gives in another spelling, as a store may keep `1.5` and `1.50` as one term.
fn without_other_spellings(
    view: &View,
    removed: Vec<Quad>,
    evaluation: &Evaluation<'_>,
    store: &dyn Quads,
) -> disk::Result<Vec<Quad>> {
    let columns = view.standing.property_columns();
    let literals =
        removed.iter().filter(|quad| quad.object.is_literal() && !quad.object.is_string());
    let mut properties = HashSet::new();
    let mut still_given = HashSet::new();
    for property in literals.map(|quad| view.standing.row_of(quad).key(columns)) {
        if properties.insert(property.clone()) {
            for quad in quads_of(view, &evaluation.rows_of_key(columns, &property)) {
                still_given.extend(store.ids(&quad)?);
            }
        }
    }
    let mut gone = Vec::new();
    for quad in removed {
        if store.ids(&quad)?.is_none_or(|ids| !still_given.contains(&ids)) {
            gone.push(quad);
        }
    }
    Ok(gone)
}
