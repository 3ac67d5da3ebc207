//! IRIs, literals, variables and blank node labels.

use oxrdf::vocab::xsd;
use oxrdf::{BlankNode, Literal, NamedNode, Variable};
use spargebra::term::NamedNodePattern;

use super::cursor::name_length;
use super::{Reader, Result, Spelling, TYPED_STRING, escape};
use crate::term::lexical::{
    self, ESCAPED_IN_NAMES, is_forbidden_in_iri, is_name_char, is_name_start,
};

/// Whether a literal goes to a store as data, or to the evaluator.
#[derive(Clone, Copy, PartialEq)]
pub enum LiteralUse {
    Stored,
    Evaluated,
}

impl Reader<'_> {
    /// An IRI in angle brackets.
    pub(super) fn iri_reference(&mut self) -> Result<NamedNode> {
        let start = self.cursor.offset();
        let Some(inside) = self.cursor.rest().strip_prefix('<') else {
            return Err(self.cursor.expected("an IRI in angle brackets"));
        };
        let mut reference = String::new();
        let mut rest = inside;
        loop {
            let plain = rest.find(is_forbidden_in_iri).unwrap_or(rest.len());
            reference.push_str(&rest[..plain]);
            rest = &rest[plain..];
            let Some((character, length)) = escape::code_point(rest) else { break };
            reference.push(character);
            rest = &rest[length..];
        }
        let length = 1 + inside.len() - rest.len();
        match rest.chars().next() {
            Some('>') => {}
            Some('<') if length == 1 => {
                return Err(self.cursor.error(start, "`<<` cannot stand here"));
            }
            Some(forbidden) => {
                let cause = format!("the IRI lacks its `>`, or has the character {forbidden:?}");
                return Err(self.cursor.error(start + length, cause));
            }
            None => return Err(self.cursor.error(start, "the IRI lacks its `>`")),
        }
        let iri = lexical::resolve(&self.declared.base, &reference);
        let iri = iri.map_err(|cause| self.cursor.error(start, cause))?;
        self.cursor.reserve(iri.as_str().len())?;
        self.cursor.advance(length + 1)?;
        Ok(iri)
    }

    /// An IRI in either form, if one comes next.
    pub(super) fn try_iri(&mut self) -> Result<Option<NamedNode>> {
        if self.cursor.sees("<") {
            return self.iri_reference().map(Some);
        }
        let Some(prefix) = self.cursor.prefix() else { return Ok(None) };
        let mut iri = match self.declared.prefixes.get(prefix) {
            Some(namespace) => namespace.clone(),
            None if self.declared.assumes_prefixes => super::BASE.to_owned(),
            None => return Err(self.cursor.undeclared()),
        };
        let local = local_name(&self.cursor.rest()[prefix.len() + 1..]);
        iri.extend(local.split('\\'));
        self.cursor.reserve(iri.len())?;
        self.cursor.advance(prefix.len() + 1 + local.len())?;
        Ok(Some(NamedNode::new_unchecked(iri)))
    }

    pub(super) fn iri(&mut self) -> Result<NamedNode> {
        self.try_iri()?.ok_or_else(|| self.cursor.expected("an IRI"))
    }

    pub(super) fn sees_variable(&self) -> bool {
        !variable_name(self.cursor.rest()).is_empty()
    }

    pub(super) fn try_variable(&mut self) -> Result<Option<Variable>> {
        let name = variable_name(self.cursor.rest());
        if name.is_empty() {
            return Ok(None);
        }
        self.variables.insert(name);
        self.cursor.reserve(name.len())?;
        self.cursor.advance(1 + name.len())?;
        Ok(Some(Variable::new_unchecked(name)))
    }

    pub(super) fn variable(&mut self) -> Result<Variable> {
        self.try_variable()?.ok_or_else(|| self.cursor.expected("a variable"))
    }

    pub(super) fn variable_or_iri(&mut self) -> Result<NamedNodePattern> {
        if let Some(variable) = self.try_variable()? {
            return Ok(variable.into());
        }
        let iri = self.try_iri()?.ok_or_else(|| self.cursor.expected("a variable or an IRI"))?;
        Ok(iri.into())
    }

    /// A blank node with a label, if one comes next.
    pub(super) fn try_labelled_node(&mut self) -> Result<Option<BlankNode>> {
        let start = self.cursor.offset();
        let Some(rest) = self.cursor.rest().strip_prefix("_:") else { return Ok(None) };
        let label = rest[..name_length(rest)].trim_end_matches('.');
        if !label.starts_with(starts_local_name) {
            return Err(self.cursor.error(start, "a blank node needs a label after `_:`"));
        }
        if *self.labels.entry(label).or_insert(self.label_scope) != self.label_scope {
            let cause = format!("_:{label} is used in two operations or graph patterns");
            return Err(self.cursor.error(start, cause));
        }
        self.cursor.advance(2 + label.len())?;
        Ok(Some(BlankNode::new_unchecked(label)))
    }

    /// Starts a basic graph pattern, which may not use the blank node labels of an earlier one.
    pub(super) fn start_label_scope(&mut self) {
        self.label_scopes += 1;
        self.label_scope = self.label_scopes;
    }

    pub(super) fn try_literal(&mut self, usage: LiteralUse) -> Result<Option<Literal>> {
        if self.cursor.sees("\"") || self.cursor.sees("'") {
            let text = self.string()?;
            return self.annotated(text, usage).map(Some);
        }
        if let Some(number) = number(self.cursor.rest()) {
            self.cursor.advance(number.value().len())?;
            return Ok(Some(number));
        }
        for (keyword, flag) in [("true", true), ("false", false)] {
            if self.keyword(keyword)? {
                return Ok(Some(flag.into()));
            }
        }
        Ok(None)
    }

    /// Gives a string the language tag or datatype that follows it.
    fn annotated(&mut self, text: String, usage: LiteralUse) -> Result<Literal> {
        let is_as_written = self.spelling == Spelling::AsWritten;
        if let Some(rest) = self.cursor.rest().strip_prefix('@') {
            let tag = language_tag(rest);
            if lexical::check_full_tag(tag).is_err() || rest[tag.len()..].starts_with("--") {
                return Err(self.cursor.expected("a language tag such as @en-GB or @ar--rtl"));
            }
            self.cursor.advance(1 + tag.len())?;
            let tag = if is_as_written { tag.to_owned() } else { tag.to_ascii_lowercase() };
            return Ok(lexical::with_full_tag(text, &tag));
        }
        if !self.cursor.eat("^^")? {
            return Ok(text.into());
        }
        let datatype = self.iri()?;
        if datatype == xsd::STRING && is_as_written && usage == LiteralUse::Stored {
            return Ok(Literal::new_typed_literal(text, TYPED_STRING));
        }
        Ok(Literal::new_typed_literal(text, datatype))
    }

    pub(super) fn string(&mut self) -> Result<String> {
        let start = self.cursor.offset();
        let whole = self.cursor.rest();
        let quotes = ["\"\"\"", "'''", "\"", "'"];
        let Some(quote) = quotes.into_iter().find(|quote| whole.starts_with(quote)) else {
            return Err(self.cursor.expected("a string"));
        };
        let is_special = |byte: u8| {
            byte == quote.as_bytes()[0]
                || byte == b'\\'
                || (quote.len() == 1 && matches!(byte, b'\n' | b'\r'))
        };
        let mut text = String::new();
        let mut rest = &whole[quote.len()..];
        loop {
            let plain = rest.bytes().position(is_special).unwrap_or(rest.len());
            text.push_str(&rest[..plain]);
            rest = &rest[plain..];
            let read = whole.len() - rest.len();
            let (character, length) = match rest.chars().next() {
                _ if rest.starts_with(quote) => {
                    self.cursor.reserve(text.len())?;
                    return self.cursor.advance(read + quote.len()).map(|()| text);
                }
                Some('\\') => escape::in_string(rest).ok_or_else(|| {
                    self.cursor
                        .error(start + read, "this is no escape; write a backslash as `\\\\`")
                })?,
                Some(lone_quote @ ('"' | '\'')) => (lone_quote, 1),
                _ => {
                    let cause = format!("the string that starts here lacks its closing {quote}");
                    return Err(self.cursor.error(start, cause));
                }
            };
            text.push(character);
            rest = &rest[length..];
        }
    }
}

fn starts_local_name(c: char) -> bool {
    is_name_start(c) || c == '_' || c.is_ascii_digit()
}

/// The name of the variable that `text` starts with. It is empty if there is none.
fn variable_name(text: &str) -> &str {
    let rest = text.strip_prefix(['?', '$']).filter(|rest| rest.starts_with(starts_local_name));
    let rest = rest.unwrap_or_default();
    &rest[..rest.find(|c: char| !is_name_char(c) || c == '-').unwrap_or(rest.len())]
}

/// The `PN_LOCAL` that `text` starts with, with its escapes. It may have dots, but not at its end.
fn local_name(text: &str) -> &str {
    let mut end = 0;
    let mut end_without_dots = 0;
    loop {
        let rest = &text[end..];
        let is_hex = |digits: &str| digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        end += match rest.chars().next() {
            Some('.') if end > 0 => {
                end += 1;
                continue;
            }
            Some('\\') if rest[1..].starts_with(|c| ESCAPED_IN_NAMES.contains(c)) => 2,
            Some('%') if rest.get(1..3).is_some_and(is_hex) => 3,
            Some(c) if c == ':' || starts_local_name(c) || (end > 0 && is_name_char(c)) => {
                c.len_utf8()
            }
            _ => return &text[..end_without_dots],
        };
        end_without_dots = end;
    }
}

/// The longest language tag that `text` starts with, and any base direction after it.
fn language_tag(text: &str) -> &str {
    let mut end = text.bytes().take_while(u8::is_ascii_alphabetic).count();
    while end > 0
        && let Some(rest) = text[end..].strip_prefix('-')
        && let length @ 1.. = rest.bytes().take_while(u8::is_ascii_alphanumeric).count()
    {
        end += 1 + length;
    }
    if let Some(rest) = text[end..].strip_prefix("--") {
        end += 2 + rest.bytes().take_while(u8::is_ascii_alphabetic).count();
    }
    &text[..end]
}

/// The number that `text` starts with, as it is written there.
pub fn number(text: &str) -> Option<Literal> {
    let digits = |from: usize| text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let sign = |at: usize| usize::from(text[at..].starts_with(['+', '-']));
    let exponent_end = |at: usize| {
        let first_digit = text[at..].starts_with(['e', 'E']).then(|| at + 1 + sign(at + 1))?;
        (digits(first_digit) > 0).then(|| first_digit + digits(first_digit))
    };
    let whole = digits(sign(0));
    let whole_end = sign(0) + whole;
    let has_point = text[whole_end..].starts_with('.');
    let fraction = if has_point { digits(whole_end + 1) } else { 0 };
    let mantissa_end = whole_end + usize::from(has_point) + fraction;
    let (end, datatype) = match exponent_end(mantissa_end) {
        _ if whole + fraction == 0 => return None,
        Some(end) => (end, xsd::DOUBLE),
        None if fraction > 0 => (mantissa_end, xsd::DECIMAL),
        None => (whole_end, xsd::INTEGER),
    };
    Some(Literal::new_typed_literal(&text[..end], datatype))
}
