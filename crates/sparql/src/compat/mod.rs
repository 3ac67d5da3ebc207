//! The workarounds for Oxigraph's evaluator, `spareval`, and for its algebra, `spargebra`.
//!
//! | Module | What the library does without it |
//! |---|---|
//! | [`depth`] | It recurses without a bound, and overflows the stack. |
//! | [`function`] | It respells literals, and departs from XPath in comparisons, casts, order and regular expressions. |
//! | [`guard`] | It drops errors inside `EXISTS`, and cannot be stopped while it joins in memory. |
//! | [`plan`] | It takes minutes to plan a few hundred triple patterns. |
//! | [`mod@print`] | It prints algebra without the brackets that keep its meaning. |
//! | [`rewrite`] | It answers a few forms wrongly or slowly. |

pub mod depth;
pub mod function;
pub mod guard;
pub mod plan;
pub mod print;
pub mod rewrite;

use std::sync::LazyLock;

use spareval::QueryEvaluator;

/// An evaluator that knows the functions that [`bind`](crate::bind()) puts into the algebra.
pub static EVALUATOR: LazyLock<QueryEvaluator> = LazyLock::new(function::evaluator);
