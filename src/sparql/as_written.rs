//! Makes `STR` and `DATATYPE` answer for a literal as it was written.
//!
//! The evaluator turns a literal into its value before any function sees it, so `STR(1.50)` would
//! be `"1.5"`, and the datatype of an `xsd:int` would be `xsd:integer`. The store therefore notes
//! each literal that it hands over, and these two functions of a variable read the note.

use std::cell::Cell;

use oxrdf::vocab::xsd;
use oxrdf::{Literal, NamedNodeRef, Term};
use spareval::QueryEvaluator;
use spargebra::algebra::{Expression, Function};

const STR: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("STR as written");
const DATATYPE: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("DATATYPE as written");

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

pub(super) fn with_functions(evaluator: QueryEvaluator) -> QueryEvaluator {
    evaluator
        .with_custom_function(STR.into(), |arguments| match arguments {
            [Term::NamedNode(iri)] => Some(Literal::from(iri.as_str()).into()),
            [Term::Literal(read)] => {
                Some(Literal::from(LAST_READ.take().as_ref().unwrap_or(read).value()).into())
            }
            _ => None,
        })
        .with_custom_function(DATATYPE.into(), |arguments| match arguments {
            [Term::Literal(read)] => {
                Some(LAST_READ.take().as_ref().unwrap_or(read).datatype().into_owned().into())
            }
            _ => None,
        })
}
