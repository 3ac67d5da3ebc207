//! Changes a sample as mistakes, damage and malice do.

use fastrand::Rng;

const PIECES: [&str; 36] = [
    "0",
    "-1",
    "1e999",
    "NaN",
    "0.0001",
    "4294967296",
    "9223372036854775807",
    "-9223372036854775808",
    "99999999999999999999999999",
    "\"",
    "'",
    "'''",
    "\\",
    "\\u0000",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "{{",
    "{%",
    "<",
    ">",
    ";",
    ",",
    ":",
    "#",
    "?",
    "%",
    "\r",
    "\n",
    "é",
    "𝄞",
    "\u{feff}",
    "\0",
];

/// `other` is another sample, from which it may borrow.
pub fn mangle(random: &mut Rng, sample: &[u8], other: &[u8]) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    for _ in 0..random.choice([1, 1, 1, 2, 4]).unwrap() {
        let own = stretch(random, &bytes);
        let borrowed = &other[stretch(random, other)];
        let new = match random.u8(..8) {
            0 => Vec::new(),
            1 => vec![random.u8(..)],
            2 => bytes[own.clone()].repeat(random.usize(2..40)),
            3 => bytes[stretch(random, &bytes)].to_vec(),
            4 => borrowed.to_vec(),
            _ => random.choice(PIECES).unwrap().into(),
        };
        bytes.splice(own, new);
    }
    bytes
}

/// A few bytes, a whole word, or a whole number.
fn stretch(random: &mut Rng, bytes: &[u8]) -> std::ops::Range<usize> {
    let at = random.usize(..=bytes.len());
    let belongs: fn(&u8) -> bool = match random.u8(..4) {
        0 => return at..bytes.len().min(at + random.usize(..8)),
        1 => u8::is_ascii_digit,
        2 => u8::is_ascii_alphanumeric,
        _ => u8::is_ascii_graphic,
    };
    let at = bytes[at..].iter().position(belongs).map_or(at, |more| at + more);
    let before = bytes[..at].iter().rev().take_while(|byte| belongs(byte)).count();
    at - before..at + bytes[at..].iter().take_while(|byte| belongs(byte)).count()
}
