//! Counts how often each limit is reached.

use std::sync::{Arc, LazyLock};

use prometheus::{IntCounterVec, register_int_counter_vec};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use triplewire_sparql::limits::{LimitExceeded, LimitKind};

static HITS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "How often something was refused or stopped at a limit";
    register_int_counter_vec!("triplewire_limit_hits_total", help, &["setting"])
        .expect("no other metric has this name")
});

pub fn count_limit_hit(setting: &'static str) {
    HITS.with_label_values(&[setting]).inc();
}

pub trait Counted {
    /// Counts the error. Call it only where the error is certain to be reported, and not where the
    /// request may be tried again or passed on.
    fn counted(self) -> Self;
}

impl Counted for LimitExceeded {
    fn counted(self) -> Self {
        count_limit_hit(self.setting);
        self
    }
}

/// Takes one of the permits that a setting allows, or refuses at once. `what` completes the sentence
/// "too many …".
pub fn try_acquire(
    permits: &Arc<Semaphore>,
    setting: &'static str,
    what: &str,
) -> Result<OwnedSemaphorePermit, LimitExceeded> {
    permits.clone().try_acquire_owned().map_err(|_| {
        LimitExceeded::new(LimitKind::Busy, setting, format!("too many {what}; try again"))
    })
}
