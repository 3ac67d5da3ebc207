//! SPARQL without a store: bounded parsing, pre-binding, expressions and timeouts. No I/O.

pub mod as_written;
mod bind;
mod conjunction;
mod error;
mod expr;
mod footprint;
pub mod guard;
mod lookup;
mod measure;
mod mend;
mod number;
mod order;
mod parse;
mod pick;
mod plan;
pub mod print;
mod quick;
mod scan;
mod source;
mod spelling;
mod standing;
mod templates;
mod walk;

use std::sync::LazyLock;

use spareval::QueryEvaluator;

pub use bind::{Binding, DEFAULT_GRAPH, bind, substitute, table, term_behind};
pub use error::SyntaxError;
pub use expr::{Bindings, Expr};
pub use footprint::Constants;
pub use lookup::Lookup;
pub use order::{Ranked, sortable};
pub use parse::{
    BASE, Step, may_be_update, parse_query, parse_query_loosely, parse_update, parser, pattern_of,
    prefixes, selects_all,
};
pub use plan::plan;
pub use quick::Demands;
pub use scan::{Tokens, mentions};
pub use source::Source;
pub use spelling::{Marks, Spelling, TYPED_STRING};
pub use standing::{Method, Standing};
pub use templates::fill_templates;
pub use walk::{Part, Usage};

/// An evaluator that knows the functions that [`bind`] puts into the algebra.
pub static EVALUATOR: LazyLock<QueryEvaluator> = LazyLock::new(|| {
    let evaluator = number::with_functions(as_written::with_functions(QueryEvaluator::new()));
    pick::with_aggregates(bind::with_blank_nodes(evaluator))
});

/// The same, for patterns that are planned already.
pub static IN_GIVEN_ORDER: LazyLock<QueryEvaluator> =
    LazyLock::new(|| EVALUATOR.clone().without_optimizations());
