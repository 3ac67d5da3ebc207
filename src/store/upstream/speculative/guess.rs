//! Guesses the answer to a rule's read from the known quads, while the read itself is deferred.
//!
//! The rule then goes on to the reads that it will probably need next, so that all go to the store in one round trip. A
//! round with a guess is never the last, so a wrong one costs only time.

use super::SpeculativeTxn;
use crate::config::GUESSED_QUADS;
use crate::store::Known;
use crate::store::quads::{DEFAULT_GRAPH, Ids, Pattern};

impl<'s> SpeculativeTxn<'s> {
    pub fn guessing_from(mut self, known: &'s Known) -> Self {
        self.known = Some(known);
        self
    }

    /// A pattern with many quads gets no guess, since a join may yet be put in another order.
    pub(super) fn guess(&self, pattern: Pattern) -> Vec<Ids> {
        let terms = &mut self.cache.borrow_mut().terms;
        let term = |id| (id != DEFAULT_GRAPH).then(|| terms.value(id).clone());
        let pattern = pattern.map(|id| id.map(term));
        let quads =
            self.known.and_then(|known| known.first_matching(&pattern, GUESSED_QUADS + 1).ok());
        let quads = quads.filter(|quads| quads.len() <= GUESSED_QUADS).unwrap_or_default();
        // A blank node that the store has not shown would be taken for a new one.
        let quads = quads.iter().filter(|quad| !quad.has_blank_node());
        quads
            .map(|quad| {
                quad.terms().map(|term| term.map_or(DEFAULT_GRAPH, |term| terms.guess_id(term)))
            })
            .collect()
    }
}
