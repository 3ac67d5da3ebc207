//! The server's clock, which never runs backwards and never stands still.
//!
//! It is the system's clock, unless that was set back. Then it goes on from where it was, a little
//! slower than real time, until the system's has caught up.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use triplewire_sparql::term::Time;

/// While the clock is ahead of the system's, it loses one second in this many.
const SLEW: u32 = 100;
/// How far ahead the clock is when that is worth a warning.
const NOTABLE: Duration = Duration::from_secs(5);

/// The system's clocks, or a simulation's.
pub trait Source: Send + Sync {
    fn wall(&self) -> Time;
    /// The time since some moment, which nobody can set.
    fn steady(&self) -> Duration;
    fn sleep(&self, time: Duration);
}

impl Source for Instant {
    fn wall(&self) -> Time {
        SystemTime::now().into()
    }

    fn steady(&self) -> Duration {
        self.elapsed()
    }

    fn sleep(&self, time: Duration) {
        std::thread::sleep(time);
    }
}

#[derive(Clone)]
pub struct Clock {
    pub source: Arc<dyn Source>,
    anchor: Arc<Mutex<Anchor>>,
}

/// A reading, and the steady time at which it was taken.
struct Anchor {
    time: Time,
    at: Duration,
    has_warned: bool,
}

impl Clock {
    pub fn new(source: Arc<dyn Source>, not_before: Time) -> Self {
        let anchor = Anchor { time: not_before, at: source.steady(), has_warned: false };
        Self { source, anchor: Arc::new(anchor.into()) }
    }

    pub fn now(&self) -> Time {
        let mut anchor = self.anchor.lock().unwrap_or_else(PoisonError::into_inner);
        let wall = self.source.wall();
        let steady = self.source.steady();
        let passed = steady - anchor.at;
        let own = anchor.time + (passed - passed / SLEW);
        if own <= wall {
            *anchor = Anchor { time: wall, at: steady, has_warned: false };
        } else if wall.until(own) > NOTABLE && !std::mem::replace(&mut anchor.has_warned, true) {
            tracing::warn!("the system's clock has gone back to {wall}; events go on from {own}");
        }
        own.max(wall)
    }

    pub fn steady(&self) -> Duration {
        self.source.steady()
    }

    /// The time that has passed since a reading of [`Self::steady`].
    pub fn since(&self, start: Duration) -> Duration {
        self.steady() - start
    }
}
