//! The terms inside the triple terms of RDF 1.2.

use std::iter;

use oxrdf::{NamedNode, Term, TermRef, Triple};

/// A triple term. Gives nothing if the subject or the predicate is of a kind that cannot stand there.
pub fn triple_term(subject: Term, predicate: Term, object: Term) -> Option<Term> {
    let predicate = NamedNode::try_from(predicate).ok()?;
    Some(Triple { subject: subject.try_into().ok()?, predicate, object }.into())
}

/// The subject, the predicate and the object.
pub fn parts(triple: &Triple) -> [TermRef<'_>; 3] {
    [triple.subject.as_ref().into(), triple.predicate.as_ref().into(), triple.object.as_ref()]
}

/// The term if it is a triple term, and those inside it, from the outside in.
pub fn triples(term: &Term) -> impl Iterator<Item = &Triple> {
    fn as_triple(term: &Term) -> Option<&Triple> {
        if let Term::Triple(triple) = term { Some(triple) } else { None }
    }
    iter::successors(as_triple(term), |triple| as_triple(&triple.object))
}

/// The IRIs, blank nodes and literals that a term consists of. Any but a triple term is its own only leaf.
pub fn leaves(term: &Term) -> impl Iterator<Item = TermRef<'_>> {
    let innermost = triples(term).last().map_or(term, |triple| &triple.object);
    triples(term).flat_map(|triple| parts(triple).into_iter().take(2)).chain([innermost.as_ref()])
}

/// Replaces each of the [`leaves`]. One that could not stand in its place stays as it was.
pub fn map_leaves(term: Term, replace: &mut impl FnMut(Term) -> Term) -> Term {
    let Term::Triple(triple) = term else { return replace(term) };
    let Triple { subject, predicate, object } = *triple;
    Triple {
        subject: replace(subject.clone().into()).try_into().unwrap_or(subject),
        predicate: replace(predicate.clone().into()).try_into().unwrap_or(predicate),
        object: map_leaves(object, replace),
    }
    .into()
}
