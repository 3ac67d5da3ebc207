//! The limits of the parsers, for new text and for text that was accepted before.
//!
//! The settings decide what is accepted. What was accepted and stored must go on loading when they are
//! lowered, so it is bounded only by what the stacks can hold.

use std::cell::Cell;
use std::sync::OnceLock;

use serde::Serialize;

use super::{LimitExceeded, LimitKind};

/// The declaration of one field of [`Syntax`], from which a program makes a setting.
pub struct SyntaxLimit {
    pub name: &'static str,
    pub help: &'static str,
    pub default: usize,
    pub set: fn(&mut Syntax, usize),
}

/// Makes the struct, its defaults and its list of settings from one declaration of each limit.
macro_rules! declare_limits {
    ($(#[doc = $help:literal] $field:ident: $name:literal = $default:literal;)*) => {
        /// The bounds that keep parsers within their stacks. They hold for the whole process.
        #[derive(Clone, Debug, PartialEq, Eq, Serialize)]
        pub struct Syntax {
            $(#[doc = $help] #[serde(rename = $name)] pub $field: usize,)*
            /// Whether the text is that of stored rules, which must load whatever their faults.
            #[serde(skip)]
            pub is_stored: bool,
        }

        impl Syntax {
            pub const DEFAULT: Self = Self { $($field: $default,)* is_stored: false };

            pub const LIMITS: &[SyntaxLimit] = &[$(SyntaxLimit {
                name: $name,
                help: $help,
                default: $default,
                set: |syntax, value| syntax.$field = value,
            }),*];
        }
    };
}

declare_limits! {
    /// Deepest nesting of brackets in SPARQL and JSON, and of triple terms
    max_nesting: "max-nesting" = 128;
    /// Deepest nesting of brackets in Turtle and TriG, and of elements in RDF/XML
    max_data_nesting: "max-data-nesting" = 10_000;
    /// Most patterns or operators in one chain of SPARQL
    max_sparql_chain: "max-sparql-chain" = 2_500;
    /// Most tokens in a query or an operation, outside its blocks of data
    max_sparql_tokens: "max-sparql-tokens" = 20_000;
}

/// The stacks are made for the longest chain, and so hold this many times the nesting that is allowed.
const SPARE_NESTING: usize = 8;

static CONFIGURED: OnceLock<Syntax> = OnceLock::new();
static STORED_SCALE: OnceLock<usize> = OnceLock::new();

thread_local! {
    /// The limits that override the configured ones. They are set only while [`Syntax::apply`] runs.
    static APPLIED: Cell<Option<&'static Syntax>> = const { Cell::new(None) };
}

impl Syntax {
    /// Makes these the limits of the process, with room on the stacks for text that was stored under
    /// limits of `stored_scale`. It must come before anything is parsed, and before any thread starts.
    ///
    /// The first call decides. The result tells whether the limits in force are the ones asked for.
    #[must_use]
    pub fn install(&self, stored_scale: usize) -> bool {
        if CONFIGURED.get().is_none() {
            STORED_SCALE.get_or_init(|| stored_scale);
        }
        let configured = CONFIGURED.get_or_init(|| self.clone());
        configured == self && configured.scale() >= stored_scale
    }

    /// The limits that a parser must keep to now.
    pub fn get() -> &'static Self {
        APPLIED.get().unwrap_or_else(Self::configured)
    }

    /// The limits for new text.
    pub fn configured() -> &'static Self {
        CONFIGURED.get_or_init(|| Self::DEFAULT)
    }

    /// The limits for SPARQL that was accepted before. A document that is read meanwhile, such as the
    /// reply to an action, is new.
    pub fn stored() -> &'static Self {
        static STORED: OnceLock<Syntax> = OnceLock::new();
        STORED.get_or_init(|| {
            let default = Self::DEFAULT;
            let scale = Self::configured().scale();
            Self {
                max_nesting: default
                    .max_nesting
                    .saturating_mul(scale)
                    .saturating_mul(SPARE_NESTING),
                max_data_nesting: Self::configured().max_data_nesting,
                max_sparql_chain: default.max_sparql_chain.saturating_mul(scale),
                max_sparql_tokens: default.max_sparql_tokens.saturating_mul(scale),
                is_stored: true,
            }
        })
    }

    /// The limits for Turtle that was accepted before. It is read without recursion, at any depth.
    pub fn stored_turtle() -> &'static Self {
        static STORED: OnceLock<Syntax> = OnceLock::new();
        STORED.get_or_init(|| Self { max_data_nesting: usize::MAX, ..Self::stored().clone() })
    }

    /// Makes these the limits of all that `parse` parses.
    pub fn apply<T>(&'static self, parse: impl FnOnce() -> T) -> T {
        struct Restore(Option<&'static Syntax>);

        impl Drop for Restore {
            fn drop(&mut self) {
                APPLIED.set(self.0);
            }
        }

        let _restore = Restore(APPLIED.replace(Some(self)));
        parse()
    }

    /// Refuses a bracket or an element of a document that opens inside too many others.
    pub fn check_data_depth(&self, outer: usize) -> Result<(), LimitExceeded> {
        let limit = self.max_data_nesting;
        if outer < limit {
            return Ok(());
        }
        let what = format!("the document nests deeper than the limit of {limit}");
        Err(LimitExceeded::new(LimitKind::TooComplex, "max-data-nesting", what))
    }

    /// Refuses so many triple terms inside each other.
    pub fn check_triple_depth(&self, depth: usize) -> Result<(), LimitExceeded> {
        let limit = self.max_nesting;
        if depth <= limit {
            return Ok(());
        }
        let what = format!("triple terms nest deeper than the limit of {limit}");
        Err(LimitExceeded::new(LimitKind::TooComplex, "max-nesting", what))
    }

    /// How many times the default limits the stacks must hold, for these limits and for stored text.
    pub fn scale(&self) -> usize {
        let default = Self::DEFAULT;
        let scales = [
            self.max_nesting.div_ceil(default.max_nesting),
            self.max_sparql_chain.div_ceil(default.max_sparql_chain),
            self.max_sparql_tokens.div_ceil(default.max_sparql_tokens),
            STORED_SCALE.get().copied().unwrap_or_default(),
        ];
        scales.into_iter().fold(1, usize::max)
    }

    /// The stack of every thread that handles SPARQL: three times what the longest chain takes.
    /// Unoptimised code has far larger frames.
    pub fn stack_bytes(&self) -> usize {
        self.scale().saturating_mul(if cfg!(debug_assertions) { 192 << 20 } else { 16 << 20 })
    }
}
