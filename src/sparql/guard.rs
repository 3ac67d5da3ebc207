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

use crate::limits::Excess;
use crate::limits::memory::Budget;

#[derive(Debug, thiserror::Error)]
pub enum Stopped {
    #[error("the query timed out after {} s", .0.as_secs_f64())]
    Timeout(Duration),
    #[error(transparent)]
    Excess(#[from] Excess),
    #[error("the request was cancelled")]
    Cancelled,
    #[error("the query could not be evaluated: {0}")]
    Fault(String),
}

/// A time limit that has begun to run.
#[derive(Clone, Copy)]
pub struct Deadline {
    pub at: Instant,
    pub allowed: Duration,
}

impl Deadline {
    pub fn after(allowed: Duration) -> Self {
        Self { at: Instant::now() + allowed, allowed }
    }

    pub fn left(self) -> Duration {
        self.at.saturating_duration_since(Instant::now())
    }
}

/// Stops the evaluations of the threads that heed it.
#[derive(Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Makes this thread heed it, in place of any other.
    pub fn heed(&self) {
        CANCEL.set(self.clone());
    }

    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

pub fn is_cancelled() -> bool {
    CANCEL.with_borrow(|cancel| cancel.0.load(Ordering::Relaxed))
}

thread_local! {
    static CANCEL: RefCell<Cancel> = RefCell::default();
    static DEADLINE: Cell<Option<Deadline>> = const { Cell::new(None) };
    static BUDGET: RefCell<Option<Budget>> = const { RefCell::new(None) };
    static TICKS: Cell<u8> = const { Cell::new(0) };
}

/// Runs an evaluation until it ends, calls [`stop`], or calls [`tick`] past the deadline.
pub fn run<T>(deadline: Deadline, evaluate: impl FnOnce() -> T) -> Result<T, Stopped> {
    DEADLINE.set(Some(deadline));
    BUDGET.set(Some(Budget::open()));
    let result = catch_unwind(AssertUnwindSafe(evaluate));
    disarm();
    result.map_err(|cause| match cause.downcast() {
        Ok(stopped) => *stopped,
        Err(_) => Stopped::Fault("the evaluator panicked; the log has the cause".into()),
    })
}

/// How long the evaluation on this thread may still take.
pub fn time_left() -> Option<Duration> {
    DEADLINE.get().map(Deadline::left)
}

/// Marks a small step of work. Now and then it reads the clock.
pub fn tick() {
    if let Some(Err(excess)) = BUDGET.with_borrow_mut(|it| it.as_mut().map(Budget::check)) {
        stop(excess.into());
    }
    if TICKS.replace(TICKS.get().wrapping_add(1)) == 0 {
        check_deadline();
    }
}

/// Reads the clock at once, after a step that may have been long.
pub fn check_deadline() {
    if let Some(deadline) = DEADLINE.get() {
        if is_cancelled() {
            stop(Stopped::Cancelled);
        } else if deadline.left().is_zero() {
            stop(Stopped::Timeout(deadline.allowed));
        }
    }
}

pub fn stop(why: Stopped) -> ! {
    disarm();
    resume_unwind(Box::new(why))
}

fn disarm() {
    DEADLINE.set(None);
    BUDGET.set(None);
}
