//! The error for something that is past a limit.

use std::fmt::Display;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{what} ({setting})")]
pub struct LimitExceeded {
    /// The name of the setting that sets the limit.
    pub setting: &'static str,
    what: String,
}

impl LimitExceeded {
    pub fn new(setting: &'static str, what: impl Display) -> Self {
        Self { setting, what: what.to_string() }
    }
}

/// The most of something that a setting allows.
#[derive(Clone, Copy)]
pub struct Cap {
    pub setting: &'static str,
    pub most: usize,
}

impl Cap {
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
            self.setting,
            format!("{who} more than the limit of {} {units}", self.most),
        )
    }
}
