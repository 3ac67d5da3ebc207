//! What people search firings, instances and deliveries by, and the tokens under which the indexes file them.

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Fields, Time};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Search {
    /// The IRI or the lexical form that some field must have.
    pub about: Option<String>,
    /// The earliest and the latest time. Both are included.
    pub from: Option<Time>,
    pub to: Option<Time>,
}

/// The earliest and the latest of some times.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct TimeSpan(pub Time, pub Time);

impl TimeSpan {
    pub fn at(time: Time) -> Self {
        Self(time, time)
    }

    pub fn with(self, time: Time) -> Self {
        Self(self.0.min(time), self.1.max(time))
    }
}

impl Search {
    pub fn finds_all(&self) -> bool {
        self.about.is_none() && !self.has_times()
    }

    pub fn has_times(&self) -> bool {
        self.from.is_some() || self.to.is_some()
    }

    pub fn overlaps(&self, TimeSpan(first, last): TimeSpan) -> bool {
        self.from.is_none_or(|from| from <= last) && self.to.is_none_or(|to| first <= to)
    }

    /// Whether it finds something that has this time and these fields.
    pub fn finds<'f>(&self, time: Time, fields: impl IntoIterator<Item = &'f Fields>) -> bool {
        let has = |about: &String| {
            let mut is_found = false;
            for (_, value) in fields.into_iter().flat_map(Fields::iter) {
                value.visit_texts(&mut |text| is_found |= text == about.as_bytes());
            }
            is_found
        };
        self.overlaps(TimeSpan::at(time)) && self.about.as_ref().is_none_or(has)
    }

    pub fn token(&self) -> Option<Token> {
        self.about.as_ref().map(|about| Facet::About.token(about))
    }
}

/// A hash of something that can be searched for. Different things may share one, so whatever an index gives is checked.
/// Tokens are stored.
pub type Token = u32;

/// What a token stands for.
#[derive(Clone, Copy)]
pub enum Facet {
    About = 0,
    Rule = 1,
    Commit = 2,
    Action = 3,
    SetAside = 4,
}

impl Facet {
    #[inline]
    pub fn token(self, value: impl AsRef<[u8]>) -> Token {
        let mut hasher = crc32fast::Hasher::new_with_initial(self as u32);
        hasher.update(value.as_ref());
        hasher.finalize()
    }
}

/// Visits the token of each value that [`Search::about`] finds in some fields.
#[inline]
pub fn visit_tokens(fields: &Fields, mut visit: impl FnMut(Token)) {
    for (_, value) in fields.iter() {
        value.visit_texts(&mut |text| visit(Facet::About.token(text)));
    }
}
