//! Gets a literal past the evaluator as it was written.
//!
//! A sealed literal has a space before its datatype. The evaluator does not know that datatype,
//! and so leaves the literal alone.

use oxrdf::vocab::xsd;
use oxrdf::{Literal, LiteralRef, NamedNode, NamedNodeRef, Term, TermRef};

use crate::term::json::XSD;
use crate::term::nested::map_leaves;

/// Seals the literals that the evaluator could spell in another way.
pub fn seal(term: Term) -> Term {
    map_leaves(term, &mut seal_leaf)
}

fn seal_leaf(term: Term) -> Term {
    let Term::Literal(literal) = term else { return term };
    let is_kept = match literal.datatype() {
        xsd::STRING => true,
        xsd::BOOLEAN => matches!(literal.value(), "true" | "false"),
        datatype => !datatype.as_str().starts_with(XSD),
    };
    if is_kept {
        return literal.into();
    }
    let datatype = NamedNode::new_unchecked([" ", literal.datatype().as_str()].concat());
    Literal::new_typed_literal(literal.destruct().0, datatype).into()
}

/// The literal that was sealed, or else the term itself. What is inside a triple term stays sealed.
pub fn open(term: &Term) -> TermRef<'_> {
    sealed_literal(term).map_or(term.as_ref(), TermRef::from)
}

pub fn unseal(term: Term) -> Term {
    map_leaves(term, &mut |leaf| sealed_literal(&leaf).map(Term::from).unwrap_or(leaf))
}

fn sealed_literal(term: &Term) -> Option<LiteralRef<'_>> {
    let Term::Literal(literal) = term else { return None };
    let datatype = literal.datatype().as_str().strip_prefix(' ')?;
    Some(LiteralRef::new_typed_literal(literal.value(), NamedNodeRef::new_unchecked(datatype)))
}
