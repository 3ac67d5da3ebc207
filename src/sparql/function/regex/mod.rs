//! XPath's regular expressions, for `REGEX` and `REPLACE`.

mod class;
mod replacement;
mod translate;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use oxrdf::TermRef;
use spargebra::algebra::{Expression, Function, GraphPattern};

use super::simple_string;
use crate::limits::{Excess, QUOTED_CHARS, REGEX_BYTES, REGEX_CACHE, REGEX_STEPS, memory};
use crate::sparql::Part;
use crate::sparql::guard;

static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);

#[derive(Default)]
struct Cache {
    by_flags_and_pattern: HashMap<(String, String), Arc<Regex>>,
    bytes: usize,
}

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

pub struct Regex {
    engine: fancy_regex::Regex,
    /// Whether it has the flag `q`, with which a replacement is plain text too.
    is_quoted: bool,
    matches_empty: bool,
}

/// The expression of a call, unless its operands are wrong.
pub fn compiled(pattern: TermRef<'_>, flags: Option<&TermRef<'_>>) -> Option<Arc<Regex>> {
    let flags = flags.map_or(Some(""), |flags| simple_string(*flags))?;
    compile(simple_string(pattern)?, flags).ok()
}

fn compile(pattern: &str, flags: &str) -> Result<Arc<Regex>, RegexError> {
    let cache = || CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    let key = (flags.to_owned(), pattern.to_owned());
    if let Some(known) = cache().by_flags_and_pattern.get(&key) {
        return Ok(known.clone());
    }
    let (regex, bytes) = memory::measure(|| Regex::new(pattern, flags));
    let regex = Arc::new(regex.map_err(|cause| RegexError::Pattern {
        pattern: pattern.chars().take(QUOTED_CHARS).collect(),
        cause,
    })?);
    let mut cache = cache();
    if cache.by_flags_and_pattern.len() >= REGEX_CACHE || cache.bytes + bytes > REGEX_BYTES {
        *cache = Cache::default();
    }
    cache.bytes += bytes;
    cache.by_flags_and_pattern.insert(key, regex.clone());
    Ok(regex)
}

impl Regex {
    fn new(pattern: &str, flags: &str) -> Result<Self, String> {
        let engine = fancy_regex::RegexBuilder::new(&translate::translate(pattern, flags)?)
            .backtrack_limit(REGEX_STEPS)
            .delegate_size_limit(REGEX_BYTES)
            .build()
            .map_err(|_| "it is too large, or nests too deeply")?;
        let matches_empty = engine.is_match("").unwrap_or(true);
        Ok(Self { engine, is_quoted: flags.contains('q'), matches_empty })
    }

    pub fn is_match(&self, text: &str) -> Option<bool> {
        finished(self.engine.is_match(text))
    }

    pub fn replace(&self, text: &str, replacement: &str) -> Option<String> {
        let pieces = self.pieces(replacement).filter(|_| !self.matches_empty)?;
        let mut replaced = String::new();
        let mut copied = 0;
        for captures in self.engine.captures_iter(text) {
            let captures = finished(captures)?;
            let whole = captures.get(0)?;
            replaced.push_str(&text[copied..whole.start()]);
            copied = whole.end();
            for piece in &pieces {
                guard::tick();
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
fn finished<T>(search: fancy_regex::Result<T>) -> Option<T> {
    guard::check_deadline();
    if search.is_err() && guard::time_left().is_some() {
        let cause =
            format!("a regular expression backtracks past the limit of {REGEX_STEPS} steps");
        guard::stop(Excess::new("regex-steps", cause).into());
    }
    search.ok()
}

/// Refuses a constant pattern that does not compile.
pub fn check_patterns(part: Part<'_>) -> Result<(), RegexError> {
    each_constant_call(part, |_, _, _| Ok(()))
}

/// Also refuses a `REPLACE` that can never succeed, where it would lose data or events in silence.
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
                Some((&arguments[1], None, arguments.get(2)))
            }
            Part::Expression(Expression::FunctionCall(Function::Replace, arguments)) => {
                Some((&arguments[1], arguments.get(2), arguments.get(3)))
            }
            _ => None,
        };
        if let Some((pattern, replacement, flags)) = call
            && let Some(pattern) = constant(pattern)
            && let Some(flags) = flags.map_or(Some(""), constant)
        {
            check(&*compile(pattern, flags)?, pattern, replacement)?;
        }
        parts.extend(part.children());
    }
    Ok(())
}

fn constant(expression: &Expression) -> Option<&str> {
    let Expression::Literal(literal) = expression else { return None };
    simple_string(literal.into())
}
