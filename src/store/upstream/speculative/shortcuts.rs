//! Two ways to spare the lookups of the quads that a write inserts. Only a write's first attempt takes them, and its
//! precondition checks what they rest on. If that fails, the next attempt looks each quad up.

use indexmap::{IndexMap, IndexSet};
use triplewire_sparql::term::Quad;

use super::SpeculativeTxn;
use super::cache::{ReadCache, ReadRequest};
use crate::config::UPSTREAM_READS_PER_QUERY;
use crate::store::edit::Purpose;
use crate::store::quads::{self, Ids, Pattern};
use crate::store::upstream::{Credentials, Session, UpstreamError};

pub(super) type Reads = IndexSet<(Purpose, ReadRequest)>;

/// Gives a quad as the known quads would have it, if they would.
pub(super) type AsKnown<'s> = &'s dyn Fn(&Quad) -> Option<Quad>;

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

    /// Whether the known quads say that all these quads are missing, and that all these graphs exist.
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
            _ => looked_up(read).is_some_and(is_missing),
        })
    }
}
