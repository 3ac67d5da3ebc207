//! Compares the graph of a view with its query, and mends it in steps. Other writes go on meanwhile.
//!
//! Each write keeps a view right by itself. This is for a view that is new or edited, and for what has gone past us.

use std::sync::atomic::Ordering;
use std::sync::{Arc, PoisonError};

use foldhash::HashSet;
use tokio::runtime::Handle as Runtime;
use triplewire_engine::rules::{Rule, RuleSet, View};
use triplewire_sparql::guard::{Deadline, Stopped};
use triplewire_sparql::term::{Name, Quad, Value};

use super::{CommitError, Origin, StoreHandle, WriteRequest};
use crate::config::{UPSTREAM_VIEW_PASSES, VIEW_STEP_QUADS};
use crate::disk;
use crate::store::upstream::Credentials;
use crate::store::{Change, Operation, Request, States, UpdateError};

#[derive(Debug, thiserror::Error)]
pub enum ViewError {
    #[error(
        "the graph {graph} holds data that the view {view} does not give, such as {example}; choose another graph, or drop this one first"
    )]
    ForeignData { view: Name, graph: Value, example: String },
    #[error("the view {0} needs a store that can be written, and this one is only watched")]
    Watched(Name),
    #[error("the view {0} cannot be brought up to date for now: {1}")]
    Failed(Name, CommitError),
}

/// The quads that a view's graph has too many, as removed ones, and those that it lacks, as added ones.
pub fn compare_view(
    view: &View,
    states: States<'_>,
    deadline: Deadline,
) -> Result<Change, UpdateError> {
    let store = states.after;
    let mut rows = Vec::new();
    let standing = &view.standing;
    states.each_row(standing, deadline.clone(), |row| rows.extend(standing.quad_of(&row)))?;
    let compare = |guard: &triplewire_sparql::guard::Guard| {
        let mut stored = HashSet::default();
        if let Some(graph) = store.id(&view.graph)? {
            for ids in store.scan([Some(graph), None, None, None]) {
                guard.tick();
                stored.insert(ids?);
            }
        }
        let mut unwanted = stored.clone();
        let mut missing = Vec::new();
        // Two spellings of a literal may be one term in the store, so quads are compared by their numbers.
        for quad in rows {
            guard.tick();
            match store.ids(&quad)?.filter(|ids| stored.contains(ids)) {
                Some(ids) => _ = unwanted.remove(&ids),
                None => missing.push(quad),
            }
        }
        let mut unwanted = Vec::from_iter(unwanted);
        unwanted.sort_unstable();
        let unwanted =
            unwanted.into_iter().map(|ids| store.quad(ids)).collect::<disk::Result<_>>()?;
        Ok(Change::of(unwanted, missing))
    };
    triplewire_sparql::guard::run(deadline, compare)
        .map_err(|stopped: Stopped| UpdateError::from(stopped))?
}

impl WriteRequest {
    /// The request that brings some quads of a view's graph in line with its query.
    pub fn refresh(view: &Name, quads: &[Quad]) -> Self {
        let request =
            Request { operations: vec![Operation::keeping_labels_of(quads)], origin: view.clone() };
        Self::new(request, Origin::Refresh { view: view.clone(), quads: Arc::from(quads) })
    }
}

/// These methods block.
impl StoreHandle {
    /// Refuses a view that would destroy data. If the store cannot tell now, that is checked before the view is filled.
    pub fn check_views(&self, rules: &RuleSet) -> Result<(), ViewError> {
        for (rule, view) in
            rules.active_views().map(|(position, view)| (&rules.rules[position], view))
        {
            if self.proxy.as_ref().is_some_and(|proxy| proxy.upstream.is_watched()) {
                return Err(ViewError::Watched(rule.name.clone()));
            }
            if !self.store.is_view_graph(&view.graph).unwrap_or_default()
                && self.has_quads(&view.graph).unwrap_or_default()
                && let Ok(difference) = self.compare(view)
            {
                check_own(rule, view, &difference)?;
            }
        }
        Ok(())
    }

    /// Fills the views that are new or edited.
    pub fn fill_views(
        &self,
        rules: &RuleSet,
        old: &RuleSet,
        runtime: &Runtime,
    ) -> Result<(), ViewError> {
        let known: HashSet<_> = old.active_views().map(|(_, view)| view.standing.id).collect();
        self.refresh_views(rules, |view| !known.contains(&view.standing.id), runtime)
    }

    /// Compares all views, unless that was done and nothing has gone past us since.
    pub fn refresh_stale_views(&self, rules: &RuleSet, runtime: &Runtime) -> Result<(), ViewError> {
        let _alone = self.refreshing_views.lock().unwrap_or_else(PoisonError::into_inner);
        let are_stale = self.commits.has_stale_views.swap(false, Ordering::Relaxed);
        self.refresh_views(rules, |_| are_stale, runtime)
    }

    fn refresh_views(
        &self,
        rules: &RuleSet,
        is_wanted: impl Fn(&View) -> bool,
        runtime: &Runtime,
    ) -> Result<(), ViewError> {
        let views = rules.active_views().filter(|(_, view)| is_wanted(view));
        let results = Vec::from_iter(
            views.map(|(position, view)| self.refresh(&rules.rules[position], view, runtime)),
        );
        let result: Result<(), _> = results.into_iter().collect();
        result.inspect_err(|_| self.commits.has_stale_views.store(true, Ordering::Relaxed))
    }

    fn refresh(&self, rule: &Rule, view: &View, runtime: &Runtime) -> Result<(), ViewError> {
        let failed = |error: CommitError| ViewError::Failed(rule.name.clone(), error);
        let on_disk = |error| failed(UpdateError::Disk(error).into());
        // An upstream store gives no snapshot, so a pass may miss what a write has moved meanwhile.
        for _ in 0..if self.proxy.is_some() { UPSTREAM_VIEW_PASSES } else { 1 } {
            let difference = self.compare(view).map_err(failed)?;
            if !self.store.is_view_graph(&view.graph).map_err(on_disk)? {
                check_own(rule, view, &difference)?;
                self.store.add_view_graph(&view.graph).map_err(on_disk)?;
            }
            if difference.is_empty() {
                break;
            }
            for quads in [difference.removed, difference.added].concat().chunks(VIEW_STEP_QUADS) {
                let write = self.write(
                    WriteRequest::refresh(&rule.name, quads),
                    Credentials::Own,
                    &[],
                    None,
                );
                runtime.block_on(write).map_err(failed)?;
            }
        }
        Ok(())
    }

    fn compare(&self, view: &View) -> Result<Change, CommitError> {
        let deadline = Deadline::never().cancelled_by(&self.commits.cancel);
        self.read(|states| compare_view(view, states, deadline.clone()))
    }

    fn has_quads(&self, graph: &Value) -> Result<bool, CommitError> {
        self.read(|States { after, .. }| {
            let first = |graph| after.sample([Some(graph), None, None, None]).next();
            let graph = after.id(graph)?;
            Ok(triplewire_sparql::guard::run(Deadline::never(), |_| {
                graph.and_then(first).is_some()
            })?)
        })
    }
}

fn check_own(rule: &Rule, view: &View, difference: &Change) -> Result<(), ViewError> {
    let Some(Quad { subject, predicate, .. }) = difference.removed.first() else { return Ok(()) };
    let example = format!("a value of {subject} {predicate}");
    Err(ViewError::ForeignData { view: rule.name.clone(), graph: view.graph.clone(), example })
}
