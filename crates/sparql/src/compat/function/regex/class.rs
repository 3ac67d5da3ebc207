//! The sets of characters that XPath's escapes stand for.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex_syntax::ast::ClassAsciiKind;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

use super::Flavor;

/// XML's `NameStartChar`, and what `NameChar` adds to it.
const NAME_START: &str = r":A-Z_a-z\xC0-\xD6\xD8-\xF6\xF8-\u02FF\u0370-\u037D\u037F-\u1FFF\u200C\u200D\u2070-\u218F\u2C00-\u2FEF\u3001-\uD7FF\uF900-\uFDCF\uFDF0-\uFFFD\x{10000}-\x{EFFFF}";
const NAME_REST: &str = r"\-.0-9\xB7\u0300-\u036F\u203F\u2040";

/// The Unicode blocks, by their names in lower case without spaces and hyphens.
static BLOCKS: LazyLock<HashMap<String, ClassUnicode>> = LazyLock::new(|| {
    // Every block starts at a multiple of 16.
    let starts = (0..=u32::from(char::MAX)).step_by(16).filter_map(char::from_u32);
    let blocks = starts.filter_map(|c| {
        let block =
            unicode_blocks::find_unicode_block(c).filter(|block| block.start() == u32::from(c))?;
        Some((block_key(block.name()), range(c, char::from_u32(block.end())?)))
    });
    blocks.collect()
});

pub fn range(first: char, last: char) -> ClassUnicode {
    ClassUnicode::new([ClassUnicodeRange::new(first, last)])
}

/// The set of `\d`, `\s`, `\w`, `\i` or `\c`. The capital letters stand for all other characters.
pub fn of_letter(letter: char, flavor: Flavor) -> Option<ClassUnicode> {
    let meanings = flavor.meanings();
    let mut set = match letter.to_ascii_lowercase() {
        'd' => parse(meanings.digit),
        's' => parse(meanings.space),
        'w' => parse(meanings.word),
        _ if flavor != Flavor::XPath => None,
        'i' => parse(&format!("[{NAME_START}]")),
        'c' => parse(&format!("[{NAME_START}{NAME_REST}]")),
        _ => None,
    }?;
    if letter.is_ascii_uppercase() {
        set.negate();
    }
    Some(set)
}

/// The set of `\p{name}`: a category such as `Lu`, a block such as `IsBasicLatin`, or a script.
pub fn of_property(name: &str) -> Option<ClassUnicode> {
    let block = name.strip_prefix("Is").and_then(|block| match &*block_key(block) {
        // XML Schema 1.0 has these blocks under the names that they had in Unicode 3.1.
        "greek" => BLOCKS.get("greekandcoptic"),
        "combiningmarksforsymbols" => BLOCKS.get("combiningdiacriticalmarksforsymbols"),
        "privateuse" => BLOCKS.get("privateusearea"),
        key => BLOCKS.get(key),
    });
    block.cloned().or_else(|| parse(&format!(r"\p{{{name}}}")))
}

/// The set of `[:name:]`, which has only ASCII.
pub fn of_posix_name(name: &str) -> Option<ClassUnicode> {
    let known = ClassAsciiKind::from_name(name.trim_start_matches('^'));
    known.and_then(|_| parse(&format!("[[:{name}:]]")))
}

fn block_key(name: &str) -> String {
    name.replace([' ', '-'], "").to_ascii_lowercase()
}

/// Reads a set in the syntax of the library, which has Unicode's tables.
fn parse(set: &str) -> Option<ClassUnicode> {
    match regex_syntax::parse(set).ok()?.into_kind() {
        HirKind::Class(Class::Unicode(set)) => Some(set),
        // A set with one member is read as that character.
        HirKind::Literal(only) => str::from_utf8(&only.0).ok()?.parse().ok().map(|c| range(c, c)),
        _ => None,
    }
}

/// The set in the syntax of the engine.
pub fn print(set: &ClassUnicode) -> String {
    let hex = |c: char| format!(r"\x{{{:X}}}", u32::from(c));
    match set.ranges() {
        [] => r"[^\s\S]".into(),
        [only] if only.len() == 1 => hex(only.start()),
        ranges => {
            let ranges =
                ranges.iter().map(|range| format!("{}-{}", hex(range.start()), hex(range.end())));
            format!("[{}]", String::from_iter(ranges))
        }
    }
}
