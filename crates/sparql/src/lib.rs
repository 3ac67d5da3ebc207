//! SPARQL for Triplewire, without a store and without I/O.
//!
//! Oxigraph's `spareval` evaluates queries. This crate has what comes before and around that:
//!
//! | Job | Start with |
//! |---|---|
//! | RDF terms, quads, the fields of an event, numbers and times | [`term`] |
//! | Parsing queries and updates within bounds | [`parse_query`], [`parse_update`], [`limits`] |
//! | Walking the algebra | [`Part`], [`Usage`] |
//! | Pre-binding variables and the time | [`bind()`], [`fill_templates`] |
//! | Expressions over the fields of an event | [`Expr`] |
//! | The total order of `ORDER BY` | [`Ranked`] |
//! | How a change changes the result of a query | [`standing`] |
//! | SHACL, for all data and for one change | [`shacl`] |
//! | Aggregates over what a store has counted | [`counting`] |
//! | The order of joins | [`plan()`] |
//! | Evaluating correctly, and stopping in time | [`EVALUATOR`], [`guard`] |
//! | Algebra as text for another endpoint | [`mod@print`] |
//!
//! A query is parsed, bound, planned, and then evaluated inside [`guard::run`]. Binding is needed
//! even if there is nothing to pre-bind, because it also applies the workarounds for the
//! evaluator. Those are all in the private module `compat`.

mod algebra;
mod bind;
mod compat;
pub mod counting;
mod expr;
pub mod limits;
mod order;
mod plan;
pub mod shacl;
pub mod standing;
mod syntax;
pub mod term;

pub use algebra::{Constants, Part, Usage, footprint, is_fresh, is_random, leaves, pattern_of};
pub use bind::{
    Binding, DEFAULT_GRAPH, USER, bind, fill_templates, substitute, table, term_behind,
};
pub use compat::function::math::is_own as is_own_function;
pub use compat::function::regex::{self, RegexError};
pub use compat::function::seal::seal;
pub use compat::function::{is_cast, is_known_function};
pub use compat::{EVALUATOR, guard, print};
pub use expr::{Bindings, Demands, Expr, Range, RangeFilter};
pub use order::{Ranked, sortable};
pub use plan::{SEEDED_FUNCTION, SampledGraph, Sampler, plan, plan_without_indexes};
pub use syntax::{
    BASE, Parser, PatchRow, Source, Spelling, SpellingMarks, Step, SyntaxError, TYPED_STRING,
    Tokens, may_be_update, mentions, parse_patch, parse_query, parse_query_loosely, parse_update,
    parser, prefixes, selects_all,
};
