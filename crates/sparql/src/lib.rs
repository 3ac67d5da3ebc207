//! SPARQL without a store: bounded parsing, pre-binding, expressions and timeouts. No I/O.

mod bind;
mod conjunction;
mod expr;
mod footprint;
mod function;
pub mod guard;
pub mod limits;
mod lookup;
mod measure;
mod mend;
mod order;
mod plan;
pub mod print;
mod quick;
mod scan;
mod source;
mod spelling;
mod standing;
mod syntax;
mod templates;
pub mod term;
mod walk;

use std::sync::LazyLock;

use spareval::QueryEvaluator;

pub use bind::{Binding, DEFAULT_GRAPH, bind, substitute, table, term_behind};
pub use expr::{Bindings, Expr};
pub use footprint::Constants;
pub use function::is_cast;
pub use function::regex::{self, RegexError};
pub use function::seal::seal;
pub use lookup::Lookup;
pub use order::{Ranked, sortable};
pub use plan::plan;
pub use quick::Demands;
pub use scan::{Tokens, may_be_update, mentions, selects_all};
pub use source::Source;
pub use spelling::{Marks, Spelling, TYPED_STRING};
pub use standing::{Method, Standing};
pub use syntax::{
    BASE, Parser, Step, SyntaxError, parse_query, parse_query_loosely, parse_update, parser,
    pattern_of, prefixes,
};
pub use templates::fill_templates;
pub use walk::{Part, Usage};

/// An evaluator that knows the functions that [`bind`] puts into the algebra.
pub static EVALUATOR: LazyLock<QueryEvaluator> = LazyLock::new(function::evaluator);

/// The same, for patterns that are planned already.
pub static IN_GIVEN_ORDER: LazyLock<QueryEvaluator> =
    LazyLock::new(|| EVALUATOR.clone().without_optimizations());
