//! RDF terms, and what is made of them: quads, fields, keys, numbers and times.

mod compact;
pub mod dates;
mod duration;
mod fields;
pub mod json;
mod key;
pub mod lexical;
mod miss;
pub mod nested;
mod number;
pub(crate) mod numeric;
mod quad;
mod share;
mod time;
mod value;

use ecow::EcoString;
use sha2::{Digest, Sha256};

pub use compact::CompactValue;
pub use duration::{DurationError, DurationProblem, Millis, parse_duration, parse_std_duration};
pub use fields::{Fields, Scope};
pub use key::Key;
pub use miss::{Miss, Misses};
pub use number::{Number, Operator, Width};
pub use quad::Quad;
pub use share::sharing;
pub use time::{Time, TimeError};
pub use value::{LentTerm, Value};

/// The name of a rule, a field or an action.
pub type Name = EcoString;

/// Compares two names without the call to `memcmp`, which would take most of the time of `==`.
#[inline]
pub fn is_same(a: &str, b: &str) -> bool {
    fn ends<const N: usize>(name: &str) -> Option<([u8; N], [u8; N])> {
        name.as_bytes().first_chunk().copied().zip(name.as_bytes().last_chunk().copied())
    }
    a.len() == b.len()
        && match a.len() {
            4..=8 => ends::<4>(a) == ends::<4>(b),
            9..=16 => ends::<8>(a) == ends::<8>(b),
            0..4 => a.bytes().eq(b.bytes()),
            _ => a == b,
        }
}

/// A hash of a sequence of texts that is the same in every run and version.
pub fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> u128 {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.as_ref().len() as u64).to_le_bytes());
        hash.update(part);
    }
    u128::from_le_bytes(hash.finalize().as_chunks().0[0])
}

/// The names of a quad's four positions as fields.
pub const POSITIONS: [&str; 4] = ["graph", "subj", "pred", "obj"];

#[cfg(test)]
mod tests {
    use super::is_same;

    #[test]
    fn names_of_any_length_differ_by_any_one_letter() {
        for length in 0..20 {
            let name = "a".repeat(length);
            assert!(is_same(&name, &name.clone()) && !is_same(&name, &format!("{name}a")));
            for at in 0..length {
                assert!(!is_same(&name, &format!("{}b{}", &name[..at], &name[at + 1..])));
            }
        }
    }
}
