//! Stops an evaluation that is out of time or memory, or whose store failed.
//!
//! The evaluator drops errors inside `EXISTS` and `MINUS`, and does not look at its cancellation
//! token while it joins rows in memory. An error value could thus become a wrong answer, or come
//! too late. Unwinding the evaluator's stack can do neither.

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::limits::LimitExceeded;
use crate::limits::memory::Budget;

#[derive(Debug, thiserror::Error)]
pub enum Stopped {
    #[error("the query timed out after {} s", .0.as_secs_f64())]
    Timeout(Duration),
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
    #[error("the request was cancelled")]
    Cancelled,
    #[error("the query could not be evaluated: {0}")]
    Upstream(String),
    /// Only the upstream store knows what the request means.
    #[error("{0}")]
    Unsupported(String),
}

/// When an evaluation must end: after a time limit that has begun to run, or when it is cancelled.
#[derive(Clone)]
pub struct Deadline {
    at: Instant,
    pub allowed: Duration,
    cancel: Option<Cancel>,
}

impl Deadline {
    pub fn after(allowed: Duration) -> Self {
        Self { at: Instant::now() + allowed, allowed, cancel: None }
    }

    pub fn cancelled_by(self, cancel: &Cancel) -> Self {
        Self { cancel: Some(cancel.clone()), ..self }
    }

    pub fn left(&self) -> Duration {
        self.at.saturating_duration_since(Instant::now())
    }

    fn check(&self) -> Result<(), Stopped> {
        if self.cancel.as_ref().is_some_and(Cancel::is_cancelled) {
            Err(Stopped::Cancelled)
        } else if self.left().is_zero() {
            Err(Stopped::Timeout(self.allowed))
        } else {
            Ok(())
        }
    }
}

/// Lets another thread stop the evaluations whose [`Deadline`]s carry this flag.
#[derive(Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// The bounds of the evaluation that a thread is running.
struct Bounds {
    deadline: Deadline,
    budget: Budget,
}

thread_local! {
    /// The evaluator passes no context to its callbacks. This is set only while [`run`] runs.
    static BOUNDS: RefCell<Option<Bounds>> = const { RefCell::new(None) };
    /// It counts across evaluations, so that many short ones under one deadline read the clock too.
    static TICKS: Cell<u8> = const { Cell::new(0) };
}

/// Runs an evaluation until it ends, calls [`stop`], or calls [`tick`] past the deadline.
pub fn run<T>(deadline: Deadline, evaluate: impl FnOnce() -> T) -> Result<T, Stopped> {
    let outer = BOUNDS.replace(Some(Bounds { deadline, budget: Budget::open() }));
    let result = catch_unwind(AssertUnwindSafe(evaluate));
    BOUNDS.set(outer);
    result.map_err(|cause| match cause.downcast() {
        Ok(stopped) => *stopped,
        Err(_) => Stopped::Upstream("the evaluator panicked; the log has the cause".into()),
    })
}

/// How long the evaluation on this thread may still take.
pub fn time_left() -> Option<Duration> {
    BOUNDS.with_borrow(|bounds| Some(bounds.as_ref()?.deadline.left()))
}

/// Marks a small step of work. Now and then it reads the clock.
pub fn tick() {
    if let Some(Err(excess)) =
        BOUNDS.with_borrow_mut(|bounds| Some(bounds.as_mut()?.budget.check()))
    {
        stop(excess.into());
    }
    if TICKS.replace(TICKS.get().wrapping_add(1)) == 0 {
        check_deadline();
    }
}

/// Reads the clock at once, after a step that may have been long.
pub fn check_deadline() {
    if let Some(Err(why)) = BOUNDS.with_borrow(|bounds| Some(bounds.as_ref()?.deadline.check())) {
        stop(why);
    }
}

pub fn stop(why: Stopped) -> ! {
    // A destructor that ticks while the stack unwinds must not unwind again.
    BOUNDS.set(None);
    resume_unwind(Box::new(why))
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: Duration = Duration::from_secs(3_600);

    fn work() {
        (0..1_000).for_each(|_| tick());
    }

    fn cancelled() -> Deadline {
        let cancel = Cancel::default();
        cancel.cancel();
        Deadline::after(HOUR).cancelled_by(&cancel)
    }

    #[test]
    fn a_cancel_stops_only_its_own_evaluation() {
        assert!(matches!(run(cancelled(), work), Err(Stopped::Cancelled)));
        assert!(run(Deadline::after(HOUR), work).is_ok());
    }

    #[test]
    fn an_evaluation_keeps_its_bounds_after_one_inside_it() {
        let outer = run(cancelled(), || {
            assert!(run(Deadline::after(HOUR), work).is_ok());
            work();
        });
        assert!(matches!(outer, Err(Stopped::Cancelled)));
    }
}
