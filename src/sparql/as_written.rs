//! Makes `STR` and `DATATYPE` answer for a literal as it was written.
//!
//! The evaluator turns a literal into its value before any function sees it, so `STR(1.50)` would
//! be `"1.5"`, and the datatype of an `xsd:int` would be `xsd:integer`. The store therefore notes
//! each literal that it hands over, and these two functions of a variable read the note.
//! The aggregates of `pick` read it too, and seal their results to get them past the evaluator.

use std::cell::Cell;

use oxrdf::vocab::xsd;
use oxrdf::{Literal, NamedNodeRef, Term};
use spareval::QueryEvaluator;
use spargebra::algebra::{Expression, Function};

use crate::event::Value;

const STR: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("STR as written");
const DATATYPE: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("DATATYPE as written");
const SEALED: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("sealed term");

thread_local! {
    static LAST_READ: Cell<Option<Literal>> = const { Cell::new(None) };
}

/// Notes the term that an expression is about to read.
pub fn note(term: &Term) {
    LAST_READ.set(match term {
        Term::Literal(literal)
            if literal.language().is_none() && literal.datatype() != xsd::STRING =>
        {
            Some(literal.clone())
        }
        _ => None,
    });
}

pub(super) fn rewrite(expression: &mut Expression) {
    let Expression::FunctionCall(function, arguments) = expression else { return };
    match (&*function, arguments.as_slice()) {
        (Function::Str, [Expression::Literal(literal)]) => {
            *expression = Literal::from(literal.value()).into()
        }
        (Function::Datatype, [Expression::Literal(literal)]) => {
            *expression = literal.datatype().into_owned().into();
        }
        (Function::Str, [Expression::Variable(_)]) => *function = Function::Custom(STR.into()),
        (Function::Datatype, [Expression::Variable(_)]) => {
            *function = Function::Custom(DATATYPE.into())
        }
        _ => {}
    }
}

/// The literal that an expression has just read as `read`.
pub(super) fn original(read: &Literal) -> Literal {
    LAST_READ.take().unwrap_or_else(|| read.clone())
}

pub(super) fn with_functions(evaluator: QueryEvaluator) -> QueryEvaluator {
    evaluator
        .with_custom_function(STR.into(), |arguments| match arguments {
            [Term::NamedNode(iri)] => Some(Literal::from(iri.as_str()).into()),
            [Term::Literal(read)] => Some(Literal::from(original(read).value()).into()),
            _ => None,
        })
        .with_custom_function(DATATYPE.into(), |arguments| match arguments {
            [Term::Literal(read)] => Some(original(read).datatype().into_owned().into()),
            _ => None,
        })
}

/// Wraps a result in a datatype that the evaluator does not know, and so leaves as it is.
pub(super) fn seal(term: Term) -> Term {
    Literal::new_typed_literal(Value::new(term).encode(), SEALED).into()
}

pub(super) fn unseal(literal: &Literal) -> Option<Value> {
    Value::decode(Some(literal).filter(|literal| literal.datatype() == SEALED)?.value())
}
