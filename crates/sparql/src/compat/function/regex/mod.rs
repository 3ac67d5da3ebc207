//! XPath's regular expressions, for `REGEX` and `REPLACE`.

mod cache;
mod class;
mod flavor;
mod replacement;
mod translate;

use std::borrow::Cow;
use std::sync::Arc;

use fancy_regex::{Expr, RegexInput};
use oxrdf::{Literal, TermRef};
use spargebra::algebra::{Expression, Function, GraphPattern};

use self::cache::compile;
pub use self::flavor::Flavor;
use super::simple_string;
use crate::algebra::Part;
use crate::compat::guard::{self, Stopped};
use crate::limits::{LimitExceeded, LimitKind, REGEX_BYTES, REGEX_STEPS};

/// A call of `REGEX` or `REPLACE` that fails whatever text it gets.
#[derive(Debug, thiserror::Error)]
pub enum RegexError {
    #[error("the regular expression {pattern:?} is wrong: {cause}")]
    Pattern { pattern: String, cause: String },
    #[error("REPLACE cannot use the regular expression {0:?}, since it matches the empty string")]
    MatchesEmpty(String),
    #[error("the replacement {0:?} is wrong; write a dollar sign as \\$ and a backslash as \\\\")]
    Replacement(String),
}

/// A compiled regular expression.
pub struct Regex {
    engine: fancy_regex::Regex,
    /// Whether it has the flag `q`, with which a replacement is plain text too.
    is_quoted: bool,
    /// Whether it has XPath's `$` of the flag `m`.
    has_line_ends: bool,
    matches_empty: bool,
}

/// Makes a call of `REGEX` or `REPLACE` read its pattern in a store's flavor. That goes into an
/// operand after the flags, where no request can write one.
pub fn set_flavor(call: &mut Expression, flavor: Flavor) {
    let (with_flags, arguments) = match call {
        Expression::FunctionCall(Function::Regex, arguments) => (3, arguments),
        Expression::FunctionCall(Function::Replace, arguments) => (4, arguments),
        _ => return,
    };
    arguments.resize(with_flags, Literal::from("").into());
    arguments.push(Literal::from(flavor.name()).into());
}

pub(crate) fn of_xpath(pattern: &str, flags: &str) -> Result<Arc<Regex>, RegexError> {
    compile(pattern, flags, Flavor::XPath)
}

/// The regular expression of a call, unless its operands are wrong. `options` are the flags and the
/// flavor, if the call has them.
pub(crate) fn of_operands(pattern: TermRef<'_>, options: &[TermRef<'_>]) -> Option<Arc<Regex>> {
    let flags = options.first().map_or(Some(""), |flags| simple_string(*flags))?;
    let flavor = options.get(1).and_then(|name| Flavor::named(simple_string(*name)?));
    match compile(simple_string(pattern)?, flags, flavor.unwrap_or(Flavor::XPath)) {
        // The store might read it, so an update must not go on as if it were an error there.
        Err(error) if flavor.is_some() => guard::stop(Stopped::Unsupported(error.to_string())),
        regex => regex.ok(),
    }
}

/// The engine compiles the parts of a pattern that backtracks one by one, each up to the limit of
/// size. This counts the parts that can be much larger than their text, so that they share the limit.
fn count_large_parts(pattern: &Expr) -> usize {
    let mut backtracks = false;
    let mut counted_repeats = 0;
    let mut parts = vec![pattern];
    while let Some(part) = parts.pop() {
        match part {
            Expr::LookAround(..) | Expr::Backref { .. } => backtracks = true,
            Expr::Repeat { lo, hi, .. } if *lo > 1 || (2..usize::MAX).contains(hi) => {
                counted_repeats += 1
            }
            _ => {}
        }
        parts.extend(part.children_iter());
    }
    if backtracks { counted_repeats.max(1) } else { 1 }
}

impl Regex {
    fn new(pattern: &str, flags: &str, flavor: Flavor) -> Result<Self, String> {
        let too_large = |_| "it is too large, or nests too deeply";
        let translated = translate::translate(pattern, flags, flavor)?;
        let parts = count_large_parts(&Expr::parse_tree(&translated).map_err(too_large)?.expr);
        let engine = fancy_regex::RegexBuilder::new(&translated)
            .backtrack_limit(REGEX_STEPS)
            .delegate_size_limit(REGEX_BYTES / parts)
            .build()
            .map_err(too_large)?;
        Ok(Self {
            matches_empty: engine.is_match("").unwrap_or(true),
            has_line_ends: flavor == Flavor::XPath
                && translated.contains(flavor.meanings().line_end),
            is_quoted: flags.contains('q'),
            engine,
        })
    }

    /// In XPath, a last line end starts no empty line. A character behind the searched range tells
    /// that to the engine's `$`, which can then do without backtracking.
    fn haystack<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.has_line_ends && text.ends_with('\n') {
            format!("{text}\0").into()
        } else {
            text.into()
        }
    }

    pub(crate) fn is_match(&self, text: &str) -> Option<bool> {
        let haystack = self.haystack(text);
        search_result(self.engine.is_match_input(RegexInput::new(&*haystack).range(0..text.len())))
    }

    pub(super) fn replace(&self, text: &str, replacement: &str) -> Option<String> {
        let pieces = self.pieces(replacement).filter(|_| !self.matches_empty)?;
        let mut replaced = String::new();
        let mut copied = 0;
        let haystack = self.haystack(text);
        let input = RegexInput::new(&*haystack).range(0..text.len());
        for captures in self.engine.captures_iter_input(input) {
            let captures = search_result(captures)?;
            let whole = captures.get(0)?;
            replaced.push_str(&text[copied..whole.start()]);
            copied = whole.end();
            for piece in &pieces {
                guard::tick_current();
                replaced.push_str(match piece {
                    replacement::Piece::Text(text) => text,
                    replacement::Piece::Group(number) => {
                        captures.get(*number).map_or("", |group| group.as_str())
                    }
                });
            }
        }
        Some(replaced + &text[copied..])
    }

    fn pieces<'r>(&self, replacement: &'r str) -> Option<Vec<replacement::Piece<'r>>> {
        if self.is_quoted {
            return Some(vec![replacement::Piece::Text(replacement)]);
        }
        replacement::parse(replacement, self.engine.captures_len() - 1)
    }
}

/// A search that gave up has no result, and an update must not go on as if it had found nothing.
/// So the whole request stops. In a rule's own expression, it is an error.
fn search_result<T>(search: fancy_regex::Result<T>) -> Option<T> {
    guard::check_current_deadline();
    if search.is_err() && guard::time_left().is_some() {
        let cause = "a regular expression backtracks past the limit".to_owned();
        guard::stop(LimitExceeded::new(LimitKind::TooComplex, "regex-steps", cause).into());
    }
    search.ok()
}

/// Refuses a constant pattern that does not compile.
pub fn check_patterns(part: Part<'_>) -> Result<(), RegexError> {
    each_constant_call(part, |_, _, _| Ok(()))
}

/// Like [`check_patterns`], but also refuses a `REPLACE` that can never succeed, and so would
/// silently lose data or events.
pub fn check_calls(part: Part<'_>) -> Result<(), RegexError> {
    each_constant_call(part, |regex, pattern, replacement| match replacement {
        Some(_) if regex.matches_empty => Err(RegexError::MatchesEmpty(pattern.into())),
        Some(replacement) => match constant(replacement) {
            Some(text) if regex.pieces(text).is_none() => Err(RegexError::Replacement(text.into())),
            _ => Ok(()),
        },
        None => Ok(()),
    })
}

/// Compiles each constant pattern, and gives it to `check` with its text and any replacement.
fn each_constant_call(
    part: Part<'_>,
    check: impl Fn(&Regex, &str, Option<&Expression>) -> Result<(), RegexError>,
) -> Result<(), RegexError> {
    let mut parts = vec![part];
    while let Some(part) = parts.pop() {
        let call = match &part {
            Part::Pattern(GraphPattern::Service { .. }) => continue,
            Part::Expression(Expression::FunctionCall(Function::Regex, arguments)) => {
                Some((&arguments[1], None, &arguments[2..]))
            }
            Part::Expression(Expression::FunctionCall(Function::Replace, arguments)) => {
                Some((&arguments[1], arguments.get(2), &arguments[3..]))
            }
            _ => None,
        };
        if let Some((pattern, replacement, options)) = call
            && let Some(pattern) = constant(pattern)
            && let Some(flags) = options.first().map_or(Some(""), constant)
        {
            let flavor = options.get(1).and_then(constant).and_then(Flavor::named);
            let regex = compile(pattern, flags, flavor.unwrap_or(Flavor::XPath))?;
            check(&regex, pattern, replacement)?;
        }
        parts.extend(part.children());
    }
    Ok(())
}

/// The text of an expression that is a plain string.
pub fn constant(expression: &Expression) -> Option<&str> {
    let Expression::Literal(literal) = expression else { return None };
    simple_string(literal.into())
}
