//! The server's clock, which never jumps, never runs backwards and never stands still.
//!
//! Deadlines go by this clock. It is the system's wall clock until somebody sets that, which the steady clock
//! reveals. From then on the two differ by an offset, which is added wherever a time is shown. After a small step
//! back there is no offset: the clock runs a little slower until the system's has caught up.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use triplewire_sparql::term::{Millis, Time};

/// While the clock is ahead of the system's, it loses one second in this many.
const SLEW: u32 = 100;
/// A step of the system's clock by more than this changes the offset.
const JUMP: Millis = 1_000;
/// The most time between the readings of the two clocks, for them to count as one.
const READING_TIME: Duration = Duration::from_millis(100);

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
    offset: Millis,
}

impl Clock {
    /// `offset` is the one that the last run ended with. The time since then is known only from the wall clock.
    pub fn new(source: Arc<dyn Source>, not_before: Time, offset: Millis) -> Self {
        let (wall, at) = read_both(&*source);
        // A wall clock that was set back, and is no longer behind, may have been corrected. That is no downtime.
        let offset = if wall >= not_before { offset.max(0) } else { offset };
        let anchor = Anchor { time: not_before.max(wall - offset), at, offset };
        Self { source, anchor: Arc::new(anchor.into()) }
    }

    pub fn now(&self) -> Time {
        self.read().0
    }

    /// How far the wall clock is ahead of [`Self::now`].
    pub fn offset(&self) -> Millis {
        self.read().1
    }

    /// The time of day, for people and queries.
    pub fn wall_time(&self) -> Time {
        let (now, offset) = self.read();
        now + offset
    }

    fn read(&self) -> (Time, Millis) {
        let mut anchor = self.anchor.lock().unwrap_or_else(PoisonError::into_inner);
        let (wall, steady) = read_both(&*self.source);
        let passed = steady - anchor.at;
        let offset = wall.0 - (anchor.time + passed).0;
        if (offset - anchor.offset).abs() > JUMP {
            anchor.offset = if offset.abs() > JUMP { offset } else { 0 };
            tracing::warn!(
                "the system's clock has been set to {wall}; deadlines keep the time that they had left"
            );
        }
        let own = anchor.time + (passed - passed / SLEW);
        let system = wall - anchor.offset;
        if own <= system {
            anchor.time = system;
            anchor.at = steady;
        }
        (own.max(system), anchor.offset)
    }

    pub fn steady(&self) -> Duration {
        self.source.steady()
    }

    /// The time that has passed since a reading of [`Self::steady`].
    pub fn since(&self, start: Duration) -> Duration {
        self.steady() - start
    }
}

/// A pause of the process between two readings would look like a jump.
fn read_both(source: &dyn Source) -> (Time, Duration) {
    loop {
        let before = source.steady();
        let wall = source.wall();
        if source.steady() - before < READING_TIME {
            return (wall, before);
        }
    }
}
