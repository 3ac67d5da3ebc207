//! Counts the heap, so that work which would exhaust it is refused before the system kills the server.
//!
//! No count of rows or quads can do that: a query may sort, join or concatenate inside the evaluator.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicIsize, AtomicUsize};

use super::{LimitExceeded, LimitKind};

/// Work that takes less than this is never stopped, so the server answers while a large request fails.
const SMALL: usize = 1 << 20;
/// How many of the largest terms fit into the limit. Each reader of one makes several copies.
const LARGEST_TERMS: usize = 64;
/// What the allocator adds to a block, on average.
const OVERHEAD: isize = 8;

static USED: AtomicIsize = AtomicIsize::new(0);
/// What all running work may take before it is next checked.
static CLAIMED: AtomicUsize = AtomicUsize::new(0);
static LIMIT: AtomicUsize = AtomicUsize::new(usize::MAX);

thread_local! {
    /// What this thread has taken less what it has given back, and how much of that is in [`USED`].
    static OWN: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
    /// How far the two numbers of [`OWN`] may differ. This spares most allocations a write that all
    /// threads share.
    static SLACK: Cell<usize> = const { Cell::new(64 << 10) };
    /// The largest block that this thread has grown since it last opened a [`Budget`].
    static GROWN: Cell<usize> = const { Cell::new(0) };
}

/// An allocator that counts what it hands out. The checks of this module see only what it has counted,
/// so a program installs it as its global allocator.
pub struct Counting<A>(pub A);

// SAFETY: every call goes to the inner allocator unchanged, and counting allocates nothing.
#[allow(unsafe_code, reason = "an allocator cannot be written without it")]
unsafe impl<A: GlobalAlloc> GlobalAlloc for Counting<A> {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize + OVERHEAD);
        unsafe { self.0.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize + OVERHEAD);
        unsafe { self.0.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        GROWN.set(GROWN.get().max(size));
        unsafe { self.0.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize) - OVERHEAD);
        unsafe { self.0.dealloc(block, layout) }
    }
}

#[inline]
fn count(bytes: isize) {
    let (own, mut reported) = OWN.get();
    let own = own.wrapping_add(bytes);
    if own.wrapping_sub(reported).unsigned_abs() > SLACK.get() {
        USED.fetch_add(own.wrapping_sub(reported), Relaxed);
        reported = own;
    }
    OWN.set((own, reported));
}

/// Reports what this thread has counted, and reports each later allocation at once. A thread calls
/// it before it ends.
pub fn retire_thread() {
    SLACK.set(0);
    count(0);
}

pub fn set_limit(bytes: usize) {
    LIMIT.store(bytes, Relaxed);
}

/// The bytes on the heap of the whole process.
pub fn used() -> usize {
    USED.load(Relaxed).max(0) as usize
}

/// Runs `work`, and tells how many bytes it has taken and not freed.
pub fn measure<T>(work: impl FnOnce() -> T) -> (T, usize) {
    let before = OWN.get().0;
    let result = work();
    (result, OWN.get().0.wrapping_sub(before).max(0) as usize)
}

/// Fails if the heap is past its limit.
pub fn has_room() -> Result<(), LimitExceeded> {
    fits(0)
}

/// Asks for room before work that cannot be stopped on the way.
#[inline]
pub fn check_available(bytes: usize) -> Result<(), LimitExceeded> {
    if bytes < SMALL { Ok(()) } else { fits(bytes.saturating_add(CLAIMED.load(Relaxed))) }
}

/// Refuses to keep a term that could not be read again within the limit.
pub fn check_term_size(bytes: usize) -> Result<(), LimitExceeded> {
    let most = LIMIT.load(Relaxed) / LARGEST_TERMS;
    if bytes > most {
        let what = format!("a term has {bytes} bytes, and the server's memory allows for {most}");
        return Err(LimitExceeded::new(LimitKind::OutOfMemory, "max-memory", what));
    }
    check_available(4 * bytes)
}

fn fits(bytes: usize) -> Result<(), LimitExceeded> {
    let limit = LIMIT.load(Relaxed);
    if used().saturating_add(bytes) <= limit {
        return Ok(());
    }
    Err(LimitExceeded::new(
        LimitKind::OutOfMemory,
        "max-memory",
        format!("this would take the server past its limit of {limit} bytes of memory"),
    ))
}

/// The memory of some work that this thread does, and that can be stopped.
pub struct Budget {
    /// What the thread had taken before.
    start: isize,
    claim: usize,
}

impl Budget {
    pub fn open() -> Self {
        GROWN.set(0);
        Self { start: OWN.get().0, claim: 0 }
    }

    /// Fails if memory is short, and the work has had a part in that. A list or a string that has grown
    /// may double again before the next check, on all threads at once, so it claims the room for that.
    #[inline]
    pub fn check(&mut self) -> Result<(), LimitExceeded> {
        if OWN.get().0.wrapping_sub(self.start) < SMALL as isize {
            return Ok(());
        }
        self.claim(2 * GROWN.get());
        fits(CLAIMED.load(Relaxed))
    }

    fn claim(&mut self, bytes: usize) {
        if bytes != self.claim {
            CLAIMED.fetch_add(bytes.wrapping_sub(self.claim), Relaxed);
            self.claim = bytes;
        }
    }
}

impl Drop for Budget {
    fn drop(&mut self) {
        self.claim(0);
    }
}
