//! The bounds on what is parsed and evaluated, and the count of the heap.

mod exceeded;
mod json;
pub mod memory;
mod syntax;

pub use exceeded::{Cap, LimitExceeded, LimitKind};
pub use json::check_json;
pub use syntax::Syntax;

/// How many digits a number may have on each side of its point, and still be computed with.
pub const NUMBER_DIGITS: usize = 200;
/// How large a compiled regular expression may be, and all those that are kept for their next use.
pub const REGEX_BYTES: usize = 32 << 20;
/// How many compiled regular expressions are kept at most, since each grows as it is used.
pub const REGEX_CACHE: usize = 256;
/// How often one search may backtrack. Only back-references and looking around need that.
pub const REGEX_STEPS: usize = 10_000_000;
/// How many parts the path of a shape may have, and how deeply shapes may nest.
pub const SHAPE_PATH_PARTS: usize = 100;
pub const SHAPE_DEPTH: usize = 100;
/// How many characters of a text from outside an error message quotes.
pub const QUOTED_CHARS: usize = 300;
