//! Gives the evaluator our `*` and `/`.
//!
//! Its own give up on a product of decimals with more than 18 places, such as 1.1 times an average,
//! and on `0 / 2.5`.

use oxrdf::{Literal, NamedNodeRef, Term};
use spareval::QueryEvaluator;
use spargebra::algebra::{Expression, Function};

use crate::event::{Number, Operator};

const TIMES: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("a times b");
const OVER: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("a over b");

pub(super) fn rewrite(expression: &mut Expression) {
    let (name, operands) = match expression {
        Expression::Multiply(a, b) => (TIMES, [a, b]),
        Expression::Divide(a, b) => (OVER, [a, b]),
        _ => return,
    };
    let operands = operands.map(|it| std::mem::replace(&mut **it, Literal::from(0).into()));
    *expression = Expression::FunctionCall(Function::Custom(name.into()), operands.into());
}

pub(super) fn with_functions(evaluator: QueryEvaluator) -> QueryEvaluator {
    let functions = [(TIMES, Operator::Multiply), (OVER, Operator::Divide)];
    functions.into_iter().fold(evaluator, |evaluator, (name, operator)| {
        evaluator.with_custom_function(name.into(), move |arguments| {
            let [a, b] = arguments else { return None };
            Number::of(a)?.apply(operator, Number::of(b)?).map(Term::from)
        })
    })
}
