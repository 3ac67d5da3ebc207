//! The threads that a service runs on.

use std::io;

use tokio::runtime::{Builder, Runtime};
use triplewire_sparql::limits::memory;

use crate::config::{ALL_RULE_QUERIES, Limits, system_memory};

/// The blocking threads that neither queries nor writes take, such as those of the pipeline.
const OTHER_THREADS: usize = 64;
/// The fewest blocking threads with which a service makes progress.
const FEWEST_THREADS: usize = 4;

/// Makes a runtime whose stacks hold the deepest SPARQL that the limits allow.
pub fn runtime(limits: &Limits) -> io::Result<Runtime> {
    let stack_bytes = limits.syntax.stack_bytes();
    let wanted = limits.max_queries as usize
        + limits.max_waiting_writes as usize
        + ALL_RULE_QUERIES
        + OTHER_THREADS;
    // `ulimit` counts unused stacks too, and most of what it allows is needed for the heap.
    let affordable = system_memory::address_space() / 6 / stack_bytes;
    Builder::new_multi_thread()
        .enable_all()
        .thread_stack_size(stack_bytes)
        .on_thread_stop(memory::retire_thread)
        .max_blocking_threads(wanted.min(affordable).max(FEWEST_THREADS))
        .build()
}

/// Makes ours the process's TLS provider, unless the program that embeds us has chosen one.
pub fn install_tls_provider() {
    drop(crate::tls::provider().install_default());
}
