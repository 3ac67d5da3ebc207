//! The meanings of the escapes and anchors on which engines for regular expressions differ.
//!
//! In front of a store, an update must change what it would change there. So when Triplewire
//! evaluates a client's `WHERE` itself, it reads the patterns as that store does.

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Flavor {
    XPath,
    Java,
    /// The library that Virtuoso uses.
    Pcre,
    Rust,
}

/// What a flavor's escapes and anchors mean, in the syntax of our engine.
pub struct Meanings {
    pub digit: &'static str,
    pub space: &'static str,
    pub word: &'static str,
    pub word_boundary: &'static str,
    pub dot: &'static str,
    /// `$` without the flag `m`.
    pub end: &'static str,
    pub line_start: &'static str,
    pub line_end: &'static str,
}

/// A line end at the very end of the text starts no further line.
const LINE_START: &str = r"\A|(?m:^)(?!\z)";

impl Flavor {
    const ALL: [Self; 4] = [Self::XPath, Self::Java, Self::Pcre, Self::Rust];

    pub fn name(self) -> &'static str {
        match self {
            Self::XPath => "XPath",
            Self::Java => "Java",
            Self::Pcre => "PCRE",
            Self::Rust => "Rust",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|flavor| flavor.name() == name)
    }

    pub fn meanings(self) -> Meanings {
        match self {
            Self::XPath => Meanings {
                digit: r"\p{Nd}",
                space: r"[ \t\n\r]",
                word: r"[^\p{P}\p{Z}\p{C}]",
                word_boundary: r"\b",
                dot: r"[^\n\r]",
                end: r"\z",
                line_start: LINE_START,
                // `Regex::haystack` keeps it from matching after a last line end.
                line_end: "(?m:$)",
            },
            Self::Java => Meanings {
                digit: "[0-9]",
                space: "[[:space:]]",
                word: "[[:word:]]",
                word_boundary: r"\b",
                dot: r"[^\n\r\x85\x{2028}\x{2029}]",
                end: r"(?=(?:\r\n|[\n\r\x85\x{2028}\x{2029}])?\z)",
                line_start: r"(?:\A|(?<=[\n\x85\x{2028}\x{2029}])|(?<=\r)(?!\n))(?!\z)",
                line_end: r"(?=[\r\x85\x{2028}\x{2029}])|(?<!\r)(?=\n)|\z",
            },
            Self::Pcre => Meanings {
                digit: "[0-9]",
                space: "[[:space:]]",
                word: "[[:word:]]",
                word_boundary: "(?<=[[:word:]])(?![[:word:]])|(?<![[:word:]])(?=[[:word:]])",
                dot: r"[^\n]",
                end: r"(?=\n?\z)",
                line_start: LINE_START,
                line_end: "(?m:$)",
            },
            Self::Rust => Meanings {
                digit: r"\d",
                space: r"\s",
                word: r"\w",
                word_boundary: r"\b",
                dot: r"[^\n]",
                end: r"\z",
                line_start: "(?m:^)",
                line_end: "(?m:$)",
            },
        }
    }
}
