//! Adds to the known quads what the rules have begun to read. Nothing fires.

use std::mem::take;
use std::sync::Arc;

use triplewire_sparql::term::Quad;

use super::{ReconcileError, Reconciler};
use crate::config::RECORDED_QUADS;
use crate::store::Change;
use crate::store::upstream::{Session, Wanted};
use crate::trigger::{Reads, has_digest};

impl Reconciler {
    /// The quads that `old` keeps stay as they are, so that an outside change to them is still found. The others count
    /// only once all are there.
    pub(super) fn record(
        &self,
        session: &Session<'_>,
        old: &Reads,
        new: &Arc<Reads>,
    ) -> Result<(), ReconcileError> {
        // An earlier attempt may have left some.
        self.sort_out(self.store.known()?.quads_where(|_| true), old, drop)?;
        self.hold_writes()?.start_scan(new.clone());
        // A quad that changes between a value and its digest must be known in its old form.
        let newly_kept = |quad: &Quad| {
            let kept = new.kept(quad).filter(|kept| session.can_compare(kept) && !old.keeps(kept));
            match (kept, old.kept(quad)) {
                (Some(kept), Some(before)) => {
                    Ok(self.store.known()?.find(&before)?.and(Some(kept)))
                }
                (kept, _) => Ok::<_, ReconcileError>(kept),
            }
        };
        let mut added = Vec::new();
        let mut has_quads_by_content = false;
        self.scan(session, new, Wanted::All, |quad| {
            has_quads_by_content |= !session.can_compare(&quad);
            added.extend(newly_kept(&quad)?);
            match added.len() {
                RECORDED_QUADS => self.remember(Change::of(Vec::new(), take(&mut added))),
                _ => Ok(()),
            }
        })?;
        self.remember(Change::of(Vec::new(), added))?;

        // A query must not meet a value beside its digest.
        let is_outdated = |quad: &Quad| has_digest(quad) && !new.keeps(quad);
        let mut change = Change::default();
        for quad in self.store.known()?.quads_where(|_| old.has_digests()) {
            change.removed.extend(Some(quad?).filter(is_outdated));
        }

        let mut proxy = self.hold_writes()?;
        let touched = proxy.touched();
        let known = self.store.known()?;
        for property in &touched {
            let quads = known.matching(&property.pattern())?.into_iter();
            change.removed.extend(quads.filter(|quad| !old.keeps(quad) || is_outdated(quad)));
        }
        for quad in session.quads_of(&touched)? {
            change.added.extend(newly_kept(&quad)?);
        }
        if has_quads_by_content {
            for quad in known.quads_where(|_| true) {
                change.removed.extend(Some(quad?).filter(|quad| !session.can_compare(quad)));
            }
            change.added.extend(self.stored_by_content(session, new)?);
        }
        proxy.record(change, new.clone())
    }
}
