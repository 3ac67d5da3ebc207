//! Two ways to spare the lookups of the quads that a write inserts. Only a write's first attempt takes them, and its
//! precondition checks what they rest on. If that fails, the next attempt looks each quad up.

use indexmap::{IndexMap, IndexSet};
use triplewire_sparql::term::Quad;

use super::SpeculativeTxn;
use super::cache::{ReadCache, ReadRequest};
use crate::config::UPSTREAM_READS_PER_QUERY;
use crate::store::Change;
use crate::store::edit::{Item, Purpose};
use crate::store::quads::{self, Ids, Pattern};
use crate::store::upstream::{Credentials, Session, UpstreamError};

pub(super) type Reads = IndexSet<(Purpose, ReadRequest)>;

/// Gives a quad as the known quads would have it, if they would.
pub(super) type AsKnown<'s> = &'s dyn Fn(&Quad) -> Option<Quad>;

/// What a write takes from the known quads without having asked the store.
#[derive(Clone, Copy, PartialEq)]
pub enum Assumption {
    None,
    /// That quads which it inserts are missing. If the store shows its change, the data is right whether it has run or not.
    OfInserts,
    /// The store could show its change and yet lack some of its effect. It must be worked out again, without the known quads.
    Unsafe,
}

/// The quad that a read asks for, to learn whether the write changes it.
fn looked_up(read: &(Purpose, ReadRequest)) -> Option<Ids> {
    match read {
        (Purpose::Change, ReadRequest::Quads([g, s, p, o])) => Some([(*g)?, (*s)?, (*p)?, (*o)?]),
        _ => None,
    }
}

impl ReadCache {
    /// Drops the many lookups in one graph, or of one predicate there, if the store has no such quad at all.
    pub(super) fn skip_empty_patterns(
        &mut self,
        session: &Session<'_>,
        reads: &mut Reads,
    ) -> Result<(), UpstreamError> {
        let by_graph = |[graph, ..]: Ids| [Some(graph), None, None, None];
        let by_predicate =
            |[graph, _, predicate, _]: Ids| [Some(graph), None, Some(predicate), None];
        for widen in [by_graph, by_predicate] {
            let mut counts = IndexMap::<Pattern, usize>::new();
            for ids in reads.iter().filter_map(looked_up) {
                *counts.entry(widen(ids)).or_default() += 1;
            }
            let mut empty = IndexSet::new();
            for (pattern, count) in counts {
                if count > UPSTREAM_READS_PER_QUERY && self.fetch_if_empty(session, pattern)? {
                    empty.insert(pattern);
                }
            }
            if !empty.is_empty() {
                reads.retain(|read| looked_up(read).is_none_or(|ids| !empty.contains(&widen(ids))));
            }
        }
        Ok(())
    }
}

impl<'s> SpeculativeTxn<'s> {
    /// Lets the known quads answer lookups.
    ///
    /// A write whose answer is lost counts as done if the store shows it. So a wrong guess could make it fire for a quad
    /// that was there already. That is right only for a quad that would else have fired as an outside change, so the store
    /// must show the client just what a scan sees. A store without transactions gets no guess, since the undoing of a
    /// failed write would delete such a quad.
    pub fn assuming_known(mut self, as_known: AsKnown<'s>) -> Self {
        let session = self.session;
        let profile = session.dialect().profile();
        let sees_as_scan =
            matches!(session.credentials, Credentials::Own | Credentials::Client(None))
                && session.reads_as_client(Purpose::Change);
        self.as_known =
            (sees_as_scan && profile.is_atomic && !profile.is_unknown).then_some(as_known);
        self
    }

    /// Whether the write inserts all these quads, the known quads lack them, and they have all these graphs.
    pub(super) fn can_assume(&self, cache: &ReadCache, reads: &Reads) -> bool {
        let Some((known, as_known)) = self.known.zip(self.as_known) else { return false };
        let is_missing = |ids| {
            let quad = quads::quad(ids, |id| Ok(cache.terms.value(id).clone())).ok();
            let kept = quad.filter(|quad| !quad.has_blank_node()).and_then(|quad| as_known(&quad));
            kept.is_some_and(|quad| matches!(known.find(&quad), Ok(None)))
        };
        reads.iter().all(|read| match read {
            (Purpose::Change, ReadRequest::Graph(id)) => {
                let name = cache.terms.value(*id);
                name.is_named_node() && known.has_graph(name).is_ok_and(|is_known| is_known)
            }
            _ => looked_up(read).is_some_and(|ids| self.inserts(ids) && is_missing(ids)),
        })
    }

    fn inserts(&self, ids: Ids) -> bool {
        self.round.items.get(&Item::Quad(ids)) == Some(&true)
    }

    /// What the last round, which has this change, has assumed.
    pub(super) fn assumption(&self, change: &Change) -> Assumption {
        let assumed = self.assumed.borrow();
        let mut quads = assumed.iter().filter_map(looked_up);
        let changes_graphs = !change.created_graphs.is_empty() || !change.dropped_graphs.is_empty();
        if assumed.is_empty() {
            Assumption::None
        } else if quads.all(|ids| self.inserts(ids)) && !changes_graphs {
            Assumption::OfInserts
        } else {
            Assumption::Unsafe
        }
    }
}
