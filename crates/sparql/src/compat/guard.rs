//! Stops an evaluation that is out of time or memory, or whose store failed.
//!
//! The evaluator drops errors inside `EXISTS` and `MINUS`, and does not look at its cancellation
//! token while it joins rows in memory. An error value could thus become a wrong answer, or come
//! too late. Unwinding the evaluator's stack can do neither.
//!
//! [`run`] hands its [`Guard`] to the evaluation as an argument. The evaluator passes no context to
//! custom functions, to `SERVICE` handlers or to the `Clone` of a term, so those alone find the guard
//! through a thread-local, by [`tick_current`] and [`time_left`].

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use crate::limits::LimitExceeded;
use crate::limits::memory::Budget;

/// Why an evaluation ended without its result.
#[derive(Debug, thiserror::Error)]
pub enum Stopped {
    #[error("the query timed out after {} s", .0.as_secs_f64())]
    Timeout(Duration),
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
    #[error("the request was cancelled")]
    Cancelled,
    /// The store could not be read, or the evaluator panicked.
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

    /// For work that only a cancel ends.
    pub fn never() -> Self {
        Self::after(Duration::from_secs(u32::MAX.into()))
    }

    pub fn cancelled_by(self, cancel: &Cancel) -> Self {
        Self { cancel: Some(cancel.clone()), ..self }
    }

    /// The time until the deadline, or zero if it has passed.
    pub fn left(&self) -> Duration {
        self.at.saturating_duration_since(Instant::now())
    }

    pub fn check(&self) -> Result<(), Stopped> {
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

/// The bounds on the time and memory of one running evaluation.
pub struct Guard {
    deadline: Deadline,
    budget: RefCell<Budget>,
}

thread_local! {
    /// The guard of the innermost [`run`] on this thread, for the callbacks that get no context.
    static CURRENT: RefCell<Option<Rc<Guard>>> = const { RefCell::new(None) };
    /// Ticks are counted across evaluations, so that many short ones under one deadline read the
    /// clock too.
    static TICKS: Cell<u8> = const { Cell::new(0) };
}

impl Guard {
    /// Marks a small step of work, and stops the evaluation if it is past its bounds. Only one call
    /// in 256 reads the clock and the cancel flag.
    #[inline]
    pub fn tick(&self) {
        let memory = self.budget.borrow_mut().check();
        if let Err(exceeded) = memory {
            stop_unless_unwinding(exceeded.into());
        }
        if TICKS.replace(TICKS.get().wrapping_add(1)) == 0 {
            self.check_deadline();
        }
    }

    fn check_deadline(&self) {
        if let Err(why) = self.deadline.check() {
            stop_unless_unwinding(why);
        }
    }
}

/// Runs an evaluation until it ends, calls [`stop`], or ticks past its bounds.
pub fn run<T>(deadline: Deadline, evaluate: impl FnOnce(&Guard) -> T) -> Result<T, Stopped> {
    let guard = Rc::new(Guard { deadline, budget: Budget::open().into() });
    let outer = CURRENT.replace(Some(guard.clone()));
    let result = catch_unwind(AssertUnwindSafe(|| evaluate(&guard)));
    CURRENT.set(outer);
    result.map_err(|cause| match cause.downcast() {
        Ok(stopped) => *stopped,
        Err(_) => Stopped::Upstream("the evaluator panicked; the log has the cause".into()),
    })
}

/// Ends the innermost [`run`] on this thread with an error.
pub fn stop(why: Stopped) -> ! {
    resume_unwind(Box::new(why))
}

/// A destructor that ticks while the stack unwinds must not unwind again.
#[cold]
fn stop_unless_unwinding(why: Stopped) {
    if !thread::panicking() {
        stop(why);
    }
}

#[inline]
fn with_current<T>(use_guard: impl FnOnce(&Guard) -> T) -> Option<T> {
    CURRENT.with_borrow(|guard| guard.as_deref().map(use_guard))
}

/// How long the evaluation on this thread may still take, if one is running.
pub fn time_left() -> Option<Duration> {
    with_current(|guard| guard.deadline.left())
}

/// [`Guard::tick`] for a callback that the evaluator gives no context.
#[inline]
pub fn tick_current() {
    with_current(Guard::tick);
}

/// Reads the clock at once, after a step of a callback that may have been long.
pub(crate) fn check_current_deadline() {
    with_current(Guard::check_deadline);
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: Duration = Duration::from_secs(3_600);

    fn work(guard: &Guard) {
        for _ in 0..1_000 {
            guard.tick();
        }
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
        let outer = run(cancelled(), |_| {
            assert!(run(Deadline::after(HOUR), work).is_ok());
            for _ in 0..1_000 {
                tick_current();
            }
        });
        assert!(matches!(outer, Err(Stopped::Cancelled)));
    }
}
