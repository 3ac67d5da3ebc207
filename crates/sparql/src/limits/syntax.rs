//! The limits of the parsers, for new text and for text that was accepted before.
//!
//! The settings decide what is accepted. What was accepted and stored must go on loading when they are
//! lowered, so it is bounded only by what the stacks can hold.

use std::cell::Cell;
use std::sync::OnceLock;

use clap::Args;
use serde::Serialize;

use super::LimitExceeded;

/// The bounds that keep parsers within their stacks. They hold for the whole process, as stacks do.
#[derive(Clone, Debug, Args, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Syntax {
    /// Deepest nesting of brackets in SPARQL and JSON
    #[arg(long, value_name = "N", default_value_t = Self::DEFAULT.max_nesting)]
    pub max_nesting: usize,

    /// Deepest nesting of brackets in Turtle and TriG, and of elements in RDF/XML
    #[arg(long, value_name = "N", default_value_t = Self::DEFAULT.max_data_nesting)]
    pub max_data_nesting: usize,

    /// Most patterns or operators in one chain of SPARQL
    #[arg(long, value_name = "N", default_value_t = Self::DEFAULT.max_sparql_chain)]
    pub max_sparql_chain: usize,

    /// Most tokens in a query or an operation, outside its blocks of data
    #[arg(long, value_name = "N", default_value_t = Self::DEFAULT.max_sparql_tokens)]
    pub max_sparql_tokens: usize,

    /// Whether the text is that of stored rules. Those must load whatever their faults.
    #[arg(skip)]
    #[serde(skip)]
    pub is_stored: bool,
}

/// The stacks are made for the longest chain, and so hold this many times the nesting that is allowed.
const SPARE_NESTING: usize = 8;

static CONFIGURED: OnceLock<Syntax> = OnceLock::new();
static STORED_SCALE: OnceLock<usize> = OnceLock::new();

thread_local! {
    /// It is set only while [`Syntax::apply`] runs.
    static APPLIED: Cell<Option<&'static Syntax>> = const { Cell::new(None) };
}

impl Syntax {
    pub const DEFAULT: Self = Self {
        max_nesting: 128,
        max_data_nesting: 10_000,
        max_sparql_chain: 2_500,
        max_sparql_tokens: 20_000,
        is_stored: false,
    };

    /// It must come before anything is parsed.
    pub fn set(self) {
        CONFIGURED.get_or_init(|| self);
    }

    /// Makes room on the stacks for text that was stored under limits of this [`Self::scale`]. It must
    /// come before anything is parsed, and before any thread starts.
    pub fn set_stored_scale(scale: usize) {
        STORED_SCALE.get_or_init(|| scale);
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
            let usual = Self::DEFAULT;
            let scale = Self::configured().scale();
            Self {
                max_nesting: usual.max_nesting.saturating_mul(scale).saturating_mul(SPARE_NESTING),
                max_data_nesting: Self::configured().max_data_nesting,
                max_sparql_chain: usual.max_sparql_chain.saturating_mul(scale),
                max_sparql_tokens: usual.max_sparql_tokens.saturating_mul(scale),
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
        let most = self.max_data_nesting;
        if outer < most {
            return Ok(());
        }
        let what = format!("the document nests deeper than the limit of {most}");
        Err(LimitExceeded::new("max-data-nesting", what))
    }

    /// How many times the default limits the stacks must hold, for these limits and for stored text.
    pub fn scale(&self) -> usize {
        let usual = Self::DEFAULT;
        let scales = [
            self.max_nesting.div_ceil(usual.max_nesting),
            self.max_sparql_chain.div_ceil(usual.max_sparql_chain),
            self.max_sparql_tokens.div_ceil(usual.max_sparql_tokens),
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
