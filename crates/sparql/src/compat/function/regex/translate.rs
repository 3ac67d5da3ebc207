//! An XPath regular expression in the syntax of the engine.
//!
//! Every character and class is written out as a set of code points, so that no flag or escape of
//! the engine decides what it means. Some forms that XPath lacks are taken as other stores take
//! them: `\b`, `\A`, `\z`, `\x41`, `\u0041`, any escaped sign, `(?i)`, named groups, `[[:alpha:]]`,
//! and looking ahead or behind.

use regex_syntax::hir::ClassUnicode;

use super::replacement::group_number;
use super::{Flavor, class};
use crate::limits::REGEX_BYTES;

/// The cost of finding a set in Unicode's tables.
const LOOKUP_COST: usize = 4_096;

/// An error is the end of the sentence of [`RegexError::Pattern`](super::RegexError::Pattern).
type Result<T> = std::result::Result<T, String>;

#[derive(Clone, Copy, Default)]
struct Flags {
    dot_all: bool,
    multi_line: bool,
    ignore_case: bool,
    ignore_space: bool,
}

impl Flags {
    fn set(&mut self, letter: char, is_on: bool) -> Result<()> {
        let flag = match letter {
            's' => &mut self.dot_all,
            'm' => &mut self.multi_line,
            'i' => &mut self.ignore_case,
            'x' => &mut self.ignore_space,
            _ => return Err(format!("{letter:?} is no flag; the flags are s, m, i, x and q")),
        };
        *flag = is_on;
        Ok(())
    }
}

/// A group whose `)` has not come yet.
struct OpenGroup {
    number: Option<usize>,
    outer_flags: Flags,
}

enum Escape {
    Character(char),
    Set(ClassUnicode),
}

struct Translator<'p> {
    rest: &'p str,
    flavor: Flavor,
    flags: Flags,
    is_in_class: bool,
    open: Vec<OpenGroup>,
    /// How many capturing groups have begun.
    groups: usize,
    /// Whether only `(` has come since the start, or since a `|` outside all groups.
    is_at_start: bool,
    /// The bytes written so far, with the work on sets of characters counted as bytes too.
    cost: usize,
}

pub fn translate(pattern: &str, letters: &str, flavor: Flavor) -> Result<String> {
    let mut flags = Flags::default();
    for letter in letters.chars().filter(|letter| *letter != 'q') {
        flags.set(letter, true)?;
    }
    let is_quoted = letters.contains('q');
    flags.ignore_space &= !is_quoted;
    let mut translator = Translator {
        rest: pattern,
        flavor,
        is_at_start: true,
        flags,
        is_in_class: false,
        open: Vec::new(),
        groups: 0,
        cost: 0,
    };
    let mut output = String::new();
    let mut can_repeat = false;
    while let Some(c) = translator.next() {
        let is_quantifier = !is_quoted && matches!(c, '?' | '*' | '+' | '{');
        if is_quantifier && !can_repeat {
            return Err(format!("`{c}` has nothing to repeat"));
        }
        let piece = match c {
            _ if is_quoted => class::print(&translator.folded(c, c)?),
            _ if is_quantifier => translator.quantifier(c)?,
            _ => translator.atom(c)?,
        };
        can_repeat = !is_quantifier && c != '(' && c != '|';
        translator.is_at_start = match c {
            '|' => translator.open.is_empty(),
            _ => translator.is_at_start && c == '(',
        };
        translator.spend(piece.len())?;
        // The engine cannot repeat an empty group, but it can repeat empty alternatives.
        if piece == ")" && output.ends_with("(?:") {
            output += "|";
        }
        output += &piece;
    }
    if translator.open.is_empty() { Ok(output) } else { Err("a `(` is not closed".into()) }
}

impl Translator<'_> {
    fn spend(&mut self, cost: usize) -> Result<()> {
        self.cost += cost;
        if self.cost > REGEX_BYTES { Err("it is too large".into()) } else { Ok(()) }
    }

    /// Refuses, in a store's flavor, a form that the store may read otherwise than XPath.
    fn xpath_only(&self, is_disputed: bool, form: &str) -> Result<()> {
        if is_disputed && self.flavor != Flavor::XPath {
            return Err(format!("the store has its own meaning for {form}"));
        }
        Ok(())
    }

    fn skip_space(&mut self) {
        if self.flags.ignore_space && !self.is_in_class {
            self.rest = self.rest.trim_start_matches([' ', '\t', '\n', '\r']);
        }
    }

    fn next(&mut self) -> Option<char> {
        self.skip_space();
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    /// Consumes these signs if they come next.
    fn eat(&mut self, signs: &str) -> bool {
        self.skip_space();
        let Some(rest) = self.rest.strip_prefix(signs) else { return false };
        self.rest = rest;
        true
    }

    /// Consumes the text up to the next `}`, and that too.
    fn until_brace(&mut self) -> Result<String> {
        let mut inside = String::new();
        loop {
            match self.next().ok_or("a `{` is not closed")? {
                '}' => return Ok(inside),
                c => inside.push(c),
            }
        }
    }

    fn quantifier(&mut self, sign: char) -> Result<String> {
        let mut quantifier = String::from(sign);
        if sign == '{' {
            let counts = self.until_brace()?;
            let count =
                |digits: &str| digits.parse::<u32>().ok().filter(|_| !digits.starts_with('+'));
            let (least, most) = counts.split_once(',').unwrap_or((&counts, &counts));
            let most = if most.is_empty() { Some(u32::MAX) } else { count(most) };
            if count(least).zip(most).is_none_or(|(least, most)| least > most) {
                return Err(format!("{{{counts}}} is no number of repeats"));
            }
            quantifier = format!("{{{counts}}}");
        }
        Ok(if self.eat("?") { quantifier + "?" } else { quantifier })
    }

    fn atom(&mut self, c: char) -> Result<String> {
        let meanings = self.flavor.meanings();
        self.xpath_only(c == '#' && self.flags.ignore_space, "`#` with the flag x")?;
        Ok(match c {
            '|' => "|".into(),
            '(' => self.open_group()?,
            ')' => {
                self.flags = self.open.pop().ok_or("a `)` has no `(`")?.outer_flags;
                ")".into()
            }
            // It needs no backtracking. What it can match after a last line end is empty, and so matches
            // at the start of the text too.
            '^' if self.flags.multi_line && self.is_at_start && self.flavor == Flavor::XPath => {
                "(?m:^)".into()
            }
            '^' if self.flags.multi_line => format!("(?:{})", meanings.line_start),
            '$' if self.flags.multi_line => format!("(?:{})", meanings.line_end),
            '^' => r"(?:\A)".into(),
            '$' => format!("(?:{})", meanings.end),
            '.' if self.flags.dot_all => "(?s:.)".into(),
            '.' => meanings.dot.into(),
            '[' => class::print(&self.class()?),
            '\\' => self.escape_outside_class()?,
            _ => class::print(&self.folded(c, c)?),
        })
    }

    fn open_group(&mut self) -> Result<String> {
        let mut group = OpenGroup { number: None, outer_flags: self.flags };
        let start = if !self.eat("?") || self.eat_group_name() {
            self.groups += 1;
            group.number = Some(self.groups);
            "(".into()
        } else if let Some(kind) = ["=", "!", "<=", "<!"].into_iter().find(|kind| self.eat(kind)) {
            format!("(?{kind}")
        } else {
            let mut is_on = true;
            loop {
                match self.next().ok_or("a `(` is not closed")? {
                    ':' => break "(?:".into(),
                    ')' => return Ok(String::new()),
                    '-' => is_on = false,
                    // Letter case is always Unicode's.
                    'u' if is_on => {}
                    letter => self
                        .flags
                        .set(letter, is_on)
                        .map_err(|_| format!("(?{letter} starts no group"))?,
                }
            }
        };
        self.open.push(group);
        Ok(start)
    }

    /// Consumes `<name>` or `P<name>`. Such a group is still known only by its number.
    fn eat_group_name(&mut self) -> bool {
        let Some(name) = ["<", "P<"].iter().find_map(|start| self.rest.strip_prefix(start)) else {
            return false;
        };
        let after = name.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let Some(rest) = after.strip_prefix('>') else { return false };
        self.rest = rest;
        true
    }

    fn escape_outside_class(&mut self) -> Result<String> {
        self.skip_space();
        self.xpath_only(self.flavor == Flavor::Rust && self.rest.starts_with(['<', '>']), r"`\<`")?;
        if let Some(anchor) = ["b", "B", "A", "z"].into_iter().find(|anchor| self.eat(anchor)) {
            let boundary = self.flavor.meanings().word_boundary;
            return Ok(match anchor {
                "b" => format!("(?:{boundary})"),
                "B" if boundary != r"\b" => format!("(?!{boundary})"),
                _ => format!(r"(?:\{anchor})"),
            });
        }
        if let Some((number @ 1.., length)) = group_number(self.rest, self.groups.max(9)) {
            self.rest = &self.rest[length..];
            if number > self.groups || self.open.iter().any(|group| group.number == Some(number)) {
                return Err(format!("\\{number} comes before the end of its group"));
            }
            let case = if self.flags.ignore_case { "i" } else { "" };
            let reference = format!(r"(?{case}:\k<{number}>)");
            return Ok(match self.flavor {
                // A group that took no part in the match counts as empty.
                Flavor::XPath => format!("(?:(?({number}){reference}|))"),
                _ => reference,
            });
        }
        Ok(class::print(&match self.escape()? {
            Escape::Character(c) => self.folded(c, c)?,
            Escape::Set(set) => self.spend(LOOKUP_COST).map(|()| set)?,
        }))
    }

    /// Reads what follows a backslash.
    fn escape(&mut self) -> Result<Escape> {
        let letter = self.next().ok_or("it ends with a backslash")?;
        let unknown = || format!("\\{letter} is no escape");
        Ok(match letter {
            'n' => Escape::Character('\n'),
            'r' => Escape::Character('\r'),
            't' => Escape::Character('\t'),
            'f' => Escape::Character('\u{c}'),
            'x' | 'u' => Escape::Character(self.code_point(letter)?.ok_or_else(unknown)?),
            'p' | 'P' => {
                let name = if self.eat("{") {
                    self.until_brace()?
                } else {
                    self.next().into_iter().collect()
                };
                self.xpath_only(self.flags.ignore_case, r"`\p` with the flag i")?;
                self.xpath_only(name.len() > 2, "scripts and blocks")?;
                let set = class::of_property(&name);
                let mut set = set.ok_or(format!("{name:?} is no Unicode category or block"))?;
                if letter == 'P' {
                    set.negate();
                }
                Escape::Set(set)
            }
            _ if letter.is_alphanumeric() => {
                Escape::Set(class::of_letter(letter, self.flavor).ok_or_else(unknown)?)
            }
            sign => Escape::Character(sign),
        })
    }

    /// Reads the digits of `\x41`, `\x{41}` or `\u0041`.
    fn code_point(&mut self, letter: char) -> Result<Option<char>> {
        let digits = if self.eat("{") {
            self.until_brace()?
        } else {
            let count = if letter == 'x' { 2 } else { 4 };
            (0..count).map(|_| self.next().unwrap_or_default()).collect()
        };
        Ok(u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32))
    }

    /// Reads what follows a `[`. In `[a-z-[aeiou]]`, the inner class is taken from the outer.
    fn class(&mut self) -> Result<ClassUnicode> {
        self.is_in_class = true;
        let mut outer = Vec::new();
        let mut set = self.class_members()?;
        while self.eat("-[") {
            self.xpath_only(true, "a class inside another")?;
            outer.push(std::mem::replace(&mut set, self.class_members()?));
        }
        loop {
            if !self.eat("]") {
                return Err("a `[` is not closed".into());
            }
            let Some(mut larger) = outer.pop() else { break };
            larger.difference(&set);
            set = larger;
        }
        self.is_in_class = false;
        Ok(set)
    }

    fn class_members(&mut self) -> Result<ClassUnicode> {
        let is_negated = self.eat("^");
        // As in other engines, a `]` at the start is a member.
        let first = if self.eat("]") { class::range(']', ']') } else { self.class_member()? };
        let mut ranges = first.ranges().to_vec();
        while !self.rest.starts_with(']') && !self.rest.starts_with("-[") {
            let member = self.class_member()?;
            self.spend(size_of_val(member.ranges()))?;
            ranges.extend(member.ranges());
        }
        let mut set = ClassUnicode::new(ranges);
        if is_negated {
            set.negate();
        }
        Ok(set)
    }

    /// A character, a range or an escape.
    fn class_member(&mut self) -> Result<ClassUnicode> {
        let first = match self.class_character()? {
            Escape::Character(c) => c,
            Escape::Set(set) => return self.spend(LOOKUP_COST).map(|()| set),
        };
        let ends_members = ["-]", "-[", "--["].iter().any(|end| self.rest.starts_with(end));
        if ends_members || !self.eat("-") {
            return self.folded(first, first);
        }
        match self.class_character()? {
            Escape::Character(last) if first <= last => self.folded(first, last),
            _ => Err(format!(
                "the range that starts with {first:?} has no later character as its end"
            )),
        }
    }

    fn class_character(&mut self) -> Result<Escape> {
        let is_operator = ["&&", "--", "~~"].iter().any(|signs| self.rest.starts_with(signs));
        self.xpath_only(is_operator && self.flavor != Flavor::Pcre, "a doubled sign in a class")?;
        let is_ignored = self.flags.ignore_space && self.rest.starts_with([' ', '\t', '\n', '#']);
        self.xpath_only(is_ignored, "a space in a class with the flag x")?;
        if self.eat("[:") {
            self.xpath_only(self.flavor == Flavor::Java, "`[:name:]`")?;
            return self.posix_class().map(Escape::Set);
        }
        match self.next().ok_or("a `[` is not closed")? {
            '\\' => self.escape(),
            bracket @ ('[' | ']') => Err(format!("write `{bracket}` in a class as `\\{bracket}`")),
            c => Ok(Escape::Character(c)),
        }
    }

    /// Reads what follows `[:`.
    fn posix_class(&mut self) -> Result<ClassUnicode> {
        let (name, rest) = self.rest.split_once(":]").ok_or("a `[:` is not closed")?;
        self.rest = rest;
        let mut set = class::of_posix_name(name).ok_or("a `[:name:]` has no name such as alpha")?;
        if self.flags.ignore_case {
            set.case_fold_simple();
        }
        Ok(set)
    }

    /// A range, with its other case if the flag `i` is on.
    fn folded(&mut self, first: char, last: char) -> Result<ClassUnicode> {
        let mut set = class::range(first, last);
        if self.flags.ignore_case {
            self.spend(set.ranges()[0].len())?;
            set.case_fold_simple();
        }
        Ok(set)
    }
}
