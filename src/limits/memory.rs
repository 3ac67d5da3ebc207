//! Counts the heap, so that work which would exhaust it is refused before the system kills the server.
//!
//! No count of rows or quads can do that: a query may sort, join or concatenate inside the evaluator.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicIsize, AtomicUsize};

use mimalloc::MiMalloc;

use super::Excess;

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
    /// How far those two may differ. It spares most allocations a write that all threads share.
    static SLACK: Cell<usize> = const { Cell::new(64 << 10) };
    /// The largest block that it has grown since the last [`Budget`] was opened.
    static GROWN: Cell<usize> = const { Cell::new(0) };
}

/// glibc's allocator keeps what a thread has freed for that thread, so large requests on several
/// threads would add up, whatever the count says.
struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to mimalloc unchanged, and counting allocates nothing.
#[allow(unsafe_code, reason = "an allocator cannot be written without it")]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize + OVERHEAD);
        unsafe { MiMalloc.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize + OVERHEAD);
        unsafe { MiMalloc.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        GROWN.set(GROWN.get().max(size));
        unsafe { MiMalloc.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize) - OVERHEAD);
        unsafe { MiMalloc.dealloc(block, layout) }
    }
}

fn count(bytes: isize) {
    let (own, mut reported) = OWN.get();
    let own = own.wrapping_add(bytes);
    if own.wrapping_sub(reported).unsigned_abs() > SLACK.get() {
        USED.fetch_add(own.wrapping_sub(reported), Relaxed);
        reported = own;
    }
    OWN.set((own, reported));
}

/// A thread that ends must leave nothing unreported.
pub fn retire_thread() {
    SLACK.set(0);
    count(0);
}

/// What the machine, its control group and the process's own limits allow, whichever is least.
pub fn allowed() -> usize {
    use sysinfo::{ProcessRefreshKind, ProcessesToUpdate};
    let Ok(mut system) = sysinfo::System::new() else { return usize::MAX };
    let own = sysinfo::Pid::from_u32(std::process::id());
    system.refresh_memory();
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[own]),
        false,
        ProcessRefreshKind::nothing(),
    );
    let groups = [system.cgroup_limits(), system.process(own).and_then(|it| it.cgroup_limits())];
    let bounds = groups.into_iter().flatten().map(|it| it.total_memory);
    let bounds = bounds.chain([system.total_memory()]).filter(|it| *it > 0);
    bounds.filter_map(|it| it.try_into().ok()).fold(address_space() / 3 * 2, usize::min)
}

/// What `ulimit` allows. Unlike the other bounds, it counts unused stacks, and what the allocator has
/// mapped but freed.
pub fn address_space() -> usize {
    #[cfg(unix)]
    let bounds = {
        use rustix::process::{Resource, getrlimit};
        [Resource::Data, Resource::As].map(|it| getrlimit(it).current)
    };
    #[cfg(not(unix))]
    let bounds: [Option<u64>; 0] = [];
    bounds.into_iter().flatten().min().and_then(|it| it.try_into().ok()).unwrap_or(usize::MAX)
}

pub fn set_limit(bytes: usize) {
    LIMIT.store(bytes, Relaxed);
}

pub fn used() -> usize {
    USED.load(Relaxed).max(0) as usize
}

/// Runs `work`, and tells how many bytes it has taken and not freed.
pub fn measure<T>(work: impl FnOnce() -> T) -> (T, usize) {
    let before = OWN.get().0;
    let result = work();
    (result, OWN.get().0.wrapping_sub(before).max(0) as usize)
}

pub fn has_room() -> Result<(), Excess> {
    fits(0)
}

/// Asks for room before work that cannot be stopped on the way.
pub fn afford(bytes: usize) -> Result<(), Excess> {
    if bytes < SMALL { Ok(()) } else { fits(bytes.saturating_add(CLAIMED.load(Relaxed))) }
}

/// Refuses to keep a term that could not be read again within the limit.
pub fn afford_term(bytes: usize) -> Result<(), Excess> {
    let most = LIMIT.load(Relaxed) / LARGEST_TERMS;
    if bytes > most {
        let what = format!("a term has {bytes} bytes, and the server's memory allows for {most}");
        return Err(Excess::new("max-memory", what));
    }
    afford(4 * bytes)
}

fn fits(bytes: usize) -> Result<(), Excess> {
    let limit = LIMIT.load(Relaxed);
    if used().saturating_add(bytes) <= limit {
        return Ok(());
    }
    Err(Excess::new(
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
    pub fn check(&mut self) -> Result<(), Excess> {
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
