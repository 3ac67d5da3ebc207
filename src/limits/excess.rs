//! What is said, and counted, when something is past a limit.

use std::fmt::Display;
use std::sync::{Arc, LazyLock};

use prometheus::{IntCounterVec, register_int_counter_vec};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

static HITS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "How often something was refused, stopped or dropped at a limit";
    register_int_counter_vec!("triplewire_limit_hits_total", help, &["setting"])
        .expect("its name is its own")
});

#[derive(Clone, Debug, thiserror::Error)]
#[error("{what} ({setting})")]
pub struct Excess {
    pub setting: &'static str,
    what: String,
}

impl Excess {
    pub fn new(setting: &'static str, what: impl Display) -> Self {
        Self { setting, what: what.to_string() }
    }

    /// For when it is certain to be told, which a request that is tried again or passed on is not.
    pub fn counted(self) -> Self {
        Self::count(self.setting);
        self
    }

    /// For a limit that there is nobody to tell of.
    pub fn count(setting: &'static str) {
        HITS.with_label_values(&[setting]).inc();
    }
}

/// The most of something that a setting allows.
#[derive(Clone, Copy)]
pub struct Cap {
    pub setting: &'static str,
    pub most: usize,
}

impl Cap {
    /// `who` and `units` are the two ends of a sentence.
    pub fn check(self, count: usize, who: &str, units: &str) -> Result<(), Excess> {
        if count > self.most {
            return Err(self.exceeded(who, units));
        }
        // Whatever is counted is also kept.
        if count % 1_024 == 1_023 { super::memory::has_room() } else { Ok(()) }
    }

    pub fn exceeded(self, who: &str, units: &str) -> Excess {
        Excess::new(self.setting, format!("{who} more than the limit of {} {units}", self.most))
    }
}

/// Takes one of the places that a setting allows, or refuses at once.
pub fn take_place(
    places: &Arc<Semaphore>,
    setting: &'static str,
    what: &str,
) -> Result<OwnedSemaphorePermit, Excess> {
    places
        .clone()
        .try_acquire_owned()
        .map_err(|_| Excess::new(setting, format!("too many {what}; try again")))
}
