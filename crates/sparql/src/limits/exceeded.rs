//! The error for something that is past a limit.

use std::fmt::Display;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{what} ({setting})")]
pub struct LimitExceeded {
    /// The name of the setting that sets the limit.
    pub setting: &'static str,
    pub kind: LimitKind,
    what: String,
}

/// What is wrong with work that is past a limit, which decides how it is answered and whether it is tried again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LimitKind {
    /// It has too many bytes or quads.
    TooLarge,
    /// It nests too deeply, has too many parts, or would take too many steps.
    TooComplex,
    OutOfMemory,
    /// The client sent it too slowly.
    SlowClient,
    /// The server is busy or full, so the same work may pass later.
    Busy,
}

impl LimitExceeded {
    pub fn new(kind: LimitKind, setting: &'static str, what: impl Display) -> Self {
        Self { setting, kind, what: what.to_string() }
    }

    /// Puts what came of it in front of the message.
    pub fn with_effect(self, effect: impl Display) -> Self {
        Self { what: format!("{effect}: {}", self.what), ..self }
    }
}

/// The most of something that a setting allows.
#[derive(Clone, Copy)]
pub struct Cap {
    pub setting: &'static str,
    pub kind: LimitKind,
    pub most: usize,
}

impl Cap {
    /// For what only the memory bounds.
    pub const NONE: Self =
        Self { setting: "max-memory", kind: LimitKind::OutOfMemory, most: usize::MAX };

    /// Refuses a count above the cap. The message starts with `who`, as in "the query gave", and
    /// ends with `units`.
    #[inline]
    pub fn check(self, count: usize, who: &str, units: &str) -> Result<(), LimitExceeded> {
        if count > self.most {
            return Err(self.exceeded(who, units));
        }
        // Whatever is counted is also kept.
        if count % 1_024 == 1_023 { super::memory::has_room() } else { Ok(()) }
    }

    pub fn exceeded(self, who: &str, units: &str) -> LimitExceeded {
        LimitExceeded::new(
            self.kind,
            self.setting,
            format!("{who} more than the limit of {} {units}", self.most),
        )
    }
}
