//! A position in SPARQL text. It moves token by token, and enforces the limits on the way.

use std::cell::Cell;
use std::fmt::Display;

use super::{Result, SyntaxError};
use crate::limits::{LimitExceeded, LimitKind, Syntax, memory};
use crate::term::lexical::{is_name_char, is_name_start};

/// The memory that the algebra and the quads made from it take for each token, at most.
const TOKEN_BYTES: usize = 200;
/// How much of a wrong token an error quotes.
const QUOTED_CHARS: usize = 30;

pub struct Cursor<'t> {
    text: &'t str,
    /// Where the next token starts.
    at: usize,
    /// Where the previous token ends.
    previous_end: usize,
    limits: &'static Syntax,
    depth: usize,
    /// The tokens of this query or operation that were outside blocks of data.
    tokens: usize,
    pub is_in_data: bool,
    /// An estimate of the memory that the result takes so far.
    reserved: usize,
    /// Where the last word starts that began with a keyword and went on. SPARQL needs no space
    /// after a keyword, but an error in that word or right after it means that it was misspelt.
    joined_word: Option<(usize, usize)>,
    /// Where the last run of name characters ends. Many tokens may lie in one, which is scanned once.
    name_end: Cell<usize>,
}

/// What the text so far has cost.
#[derive(Clone, Copy)]
pub struct Cost {
    tokens: usize,
    bytes: usize,
}

impl<'t> Cursor<'t> {
    pub fn new(text: &'t str) -> Result<Self> {
        // One literal may be all of the text.
        memory::check_available(3 * text.len())?;
        let mut cursor = Self {
            text,
            at: 0,
            previous_end: 0,
            limits: Syntax::get(),
            depth: 0,
            tokens: 0,
            is_in_data: false,
            reserved: 0,
            joined_word: None,
            name_end: Cell::new(0),
        };
        cursor.skip_space();
        Ok(cursor)
    }

    pub fn text(&self) -> &'t str {
        self.text
    }

    /// Whether the text is that of a stored rule. Format 1 may hold two faults that are refused in new
    /// text: a missing dot in a template, and an aggregate out of its place.
    pub fn is_stored(&self) -> bool {
        self.limits.is_stored
    }

    pub fn offset(&self) -> usize {
        self.at
    }

    pub fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    pub fn sees(&self, sign: &str) -> bool {
        self.rest().starts_with(sign)
    }

    /// The prefix, without its colon, if a prefixed name comes next.
    pub fn prefix(&self) -> Option<&'t str> {
        if self.name_end.get() <= self.at {
            self.name_end.set(self.at + name_length(self.rest()));
        }
        prefix_of_length(self.rest(), self.name_end.get() - self.at)
    }

    /// Consumes a token of this many bytes.
    pub fn advance(&mut self, length: usize) -> Result<()> {
        self.at += length;
        self.previous_end = self.at;
        self.skip_space();
        self.count_tokens(1)?;
        self.reserve(TOKEN_BYTES)
    }

    pub fn cost(&self) -> Cost {
        Cost { tokens: self.tokens, bytes: self.reserved }
    }

    /// Counts the text between two costs once more, since what it stands for is copied.
    pub fn repeat(&mut self, start: Cost, end: Cost) -> Result<()> {
        // Its first token is counted with the one that asks for the copy.
        self.count_tokens((end.tokens - start.tokens).saturating_sub(1))?;
        self.reserve(end.bytes - start.bytes)
    }

    fn count_tokens(&mut self, count: usize) -> Result<()> {
        self.tokens += if self.is_in_data { 0 } else { count };
        let most = self.limits.max_sparql_tokens;
        if self.tokens > most {
            let what = format!(
                "the SPARQL has more than the limit of {most} tokens outside blocks of data; put long lists into VALUES"
            );
            return Err(LimitExceeded::new(LimitKind::TooComplex, "max-sparql-tokens", what).into());
        }
        Ok(())
    }

    pub fn advance_over_keyword(&mut self, length: usize) -> Result<()> {
        if self.joined_word.is_none_or(|(_, end)| end <= self.at) {
            let word = word_at(self.rest());
            if word.len() > length {
                self.joined_word = Some((self.at, self.at + word.len()));
            }
        }
        self.advance(length)
    }

    /// Counts memory that the result takes. There must be room for as much again, since the result
    /// is copied before it is used.
    pub fn reserve(&mut self, bytes: usize) -> Result<()> {
        self.reserved += bytes;
        Ok(memory::check_available(self.reserved)?)
    }

    /// Starts to count the tokens of another operation.
    pub fn start_operation(&mut self) {
        self.tokens = 0;
    }

    /// Consumes the sign if it comes next.
    pub fn eat(&mut self, sign: &str) -> Result<bool> {
        let is_next = self.sees(sign);
        if is_next {
            self.advance(sign.len())?;
        }
        Ok(is_next)
    }

    /// Consumes an opening bracket.
    pub fn open(&mut self, bracket: &str) -> Result<()> {
        if !self.eat(bracket)? {
            return Err(self.expected(format_args!("`{bracket}`")));
        }
        self.depth += 1;
        let most = self.limits.max_nesting;
        if self.depth > most {
            let what = format!("the SPARQL nests brackets deeper than the limit of {most}");
            return Err(LimitExceeded::new(LimitKind::TooComplex, "max-nesting", what).into());
        }
        Ok(())
    }

    /// Consumes a closing bracket. `others` lists what else could have come, as in "`,` or ".
    pub fn close(&mut self, bracket: &str, others: &str) -> Result<()> {
        if !self.eat(bracket)? {
            return Err(self.expected(format_args!("{others}`{bracket}`")));
        }
        self.leave();
        Ok(())
    }

    /// Ends the level that the last [`Self::open`] has started.
    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    fn skip_space(&mut self) {
        let mut rest = self.rest().trim_start_matches([' ', '\t', '\r', '\n']);
        while rest.starts_with('#') {
            let line_end = rest.find(['\r', '\n']).unwrap_or(rest.len());
            rest = rest[line_end..].trim_start_matches([' ', '\t', '\r', '\n']);
        }
        self.at = self.text.len() - rest.len();
    }

    /// The error that the next token is not what the grammar allows.
    pub fn expected(&self, wanted: impl Display) -> SyntaxError {
        if let Some(error) = self.misspelt_word() {
            return error;
        }
        let rest = self.rest();
        let token = rest.split([' ', '\t', '\r', '\n']).next().unwrap_or_default();
        let found = match word_at(rest) {
            _ if rest.is_empty() => "the end of the text".to_owned(),
            "" => format!("`{}`", shortened(token)),
            word => format!("`{}`", shortened(word)),
        };
        let at = if rest.is_empty() { self.previous_end } else { self.at };
        self.error(at, format!("expected {wanted}, but found {found}"))
    }

    /// The error that the prefix of the next name is not declared.
    pub fn undeclared(&self) -> SyntaxError {
        self.misspelt_word().unwrap_or_else(|| self.wrong_word(self.at))
    }

    fn misspelt_word(&self) -> Option<SyntaxError> {
        let (start, _) = self.joined_word.filter(|(_, end)| self.previous_end <= *end)?;
        Some(self.wrong_word(start))
    }

    fn wrong_word(&self, start: usize) -> SyntaxError {
        let word = &self.text[start..];
        match prefix_of_length(word, name_length(word)) {
            Some(prefix) => {
                self.error(start, format!("the prefix {}: is not declared", shortened(prefix)))
            }
            None => self.error(start, format!("`{}` is no keyword", shortened(word_at(word)))),
        }
    }

    pub fn error(&self, at: usize, cause: impl Display) -> SyntaxError {
        SyntaxError::at(self.text, at, cause.to_string())
    }
}

pub fn name_length(text: &str) -> usize {
    text.find(|c: char| !is_name_char(c) && c != '.').unwrap_or(text.len())
}

/// The first `end` bytes, if they are the prefix of a name.
fn prefix_of_length(text: &str, end: usize) -> Option<&str> {
    let prefix = &text[..end];
    let is_valid =
        prefix.is_empty() || (prefix.starts_with(is_name_start) && !prefix.ends_with('.'));
    (is_valid && text[end..].starts_with(':')).then_some(prefix)
}

/// The letters, digits and colons that a text starts with.
fn word_at(text: &str) -> &str {
    let end = text.find(|c: char| !is_name_char(c) && c != ':');
    &text[..end.unwrap_or(text.len())]
}

fn shortened(token: &str) -> &str {
    token.char_indices().nth(QUOTED_CHARS).map_or(token, |(end, _)| &token[..end])
}
