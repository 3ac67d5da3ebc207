//! The replacement string of `fn:replace`.

pub enum Piece<'r> {
    Text(&'r str),
    /// What this group matched. Group 0 is the whole match.
    Group(usize),
}

/// Gives nothing if a `$` or a `\` is not followed by what it needs.
pub fn parse(mut rest: &str, groups: usize) -> Option<Vec<Piece<'_>>> {
    let mut pieces = Vec::new();
    while let Some(special) = rest.find(['$', '\\']) {
        pieces.push(Piece::Text(&rest[..special]));
        let after = &rest[special + 1..];
        let (piece, length) = if rest[special..].starts_with('\\') {
            (Piece::Text(after.get(..1).filter(|escaped| ["$", "\\"].contains(escaped))?), 1)
        } else {
            // Digits that would name no group are text, but the first always belongs to the `$`.
            let (number, length) = group_number(after, groups.max(9))?;
            (Piece::Group(number), length)
        };
        pieces.push(piece);
        rest = &after[length..];
    }
    pieces.push(Piece::Text(rest));
    Some(pieces)
}

/// The longest number up to `most` that `text` starts with, and how many digits it has.
pub fn group_number(text: &str, most: usize) -> Option<(usize, usize)> {
    let mut longest = None;
    let mut number = 0;
    for (position, digit) in text.bytes().take_while(u8::is_ascii_digit).enumerate() {
        number = 10 * number + usize::from(digit - b'0');
        if number > most {
            break;
        }
        longest = Some((number, position + 1));
    }
    longest
}
