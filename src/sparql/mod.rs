//! SPARQL without a store: bounded parsing, pre-binding, expressions and timeouts. No I/O.

pub mod as_written;
mod bind;
mod error;
mod expr;
pub mod guard;
mod measure;
mod mend;
mod parse;
mod pick;
mod plan;
pub mod print;
mod scan;
mod source;
mod spelling;
mod templates;
mod walk;

use std::sync::LazyLock;

use spareval::QueryEvaluator;

pub use bind::{Binding, DEFAULT_GRAPH, bind, substitute, table, term_behind};
pub use error::SyntaxError;
pub use expr::Expr;
pub use parse::{
    BASE, Step, parse_query, parse_query_loosely, parse_update, parser, pattern_of, prefixes,
};
pub use plan::plan;
pub use scan::Tokens;
pub use source::Source;
pub use spelling::{Marks, Spelling, TYPED_STRING};
pub use templates::fill_templates;
pub use walk::{Part, Usage};

/// An evaluator that knows the functions that [`bind`] puts into the algebra.
pub static EVALUATOR: LazyLock<QueryEvaluator> = LazyLock::new(|| {
    pick::with_aggregates(bind::with_blank_nodes(as_written::with_functions(QueryEvaluator::new())))
});
