//! What a server and a worker need of their process.

use std::io::{self, IsTerminal};

use tracing::warn;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;
use triplewire_sparql::limits::memory;

use super::Outcome;
use super::settings::{Common, LogFormat};
use crate::config::{ALL_RULE_QUERIES, Limits, system_memory};

/// Sets up the log, TLS and the threads, and runs `work` on them.
pub fn run(common: &Common, work: impl Future<Output = Outcome>) -> Outcome {
    let log = tracing_subscriber::fmt().with_writer(io::stderr).with_max_level(common.log);
    let log = log.with_target(false).log_internal_errors(false);
    // The NATS client tells of each attempt to connect.
    let of_nats =
        if common.log >= LevelFilter::DEBUG { LevelFilter::INFO } else { LevelFilter::OFF };
    let filter = Targets::new().with_default(common.log).with_target("async_nats", of_nats);
    match common.log_format {
        LogFormat::Text => log.with_ansi(io::stderr().is_terminal()).finish().with(filter).init(),
        LogFormat::Json => log.json().flatten_event(true).finish().with(filter).init(),
    }
    super::set_up_tls()?;
    let limits = &common.limits;
    let threads =
        limits.max_queries as usize + limits.max_waiting_writes as usize + ALL_RULE_QUERIES + 64;
    let stack = limits.syntax.stack_bytes();
    let threads = threads.min(system_memory::address_space() / 6 / stack).max(4);
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime = runtime
        .enable_all()
        .thread_stack_size(stack)
        .on_thread_stop(memory::retire_thread)
        .max_blocking_threads(threads)
        .build()?;
    let outcome = runtime.block_on(work);
    // A query that is still running has nothing to save.
    runtime.shutdown_background();
    outcome
}

/// Opens as many files as the system lets it, and takes a file that may not grow for a full disk.
pub fn prepare(limits: &mut Limits) -> io::Result<()> {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, Signal, getrlimit, setrlimit};
        use tokio::signal::unix::{SignalKind, signal};
        let maximum = getrlimit(Resource::Nofile).maximum;
        _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
        // The rest is for files, for calls to others, and for telling clients of the limit.
        let room = getrlimit(Resource::Nofile).current.and_then(|it| u32::try_from(it / 2).ok());
        if let Some(room) = room.filter(|room| *room < limits.max_connections) {
            warn!("the limit on open files leaves room for {room} connections (max-connections)");
            limits.max_connections = room;
        }
        drop(signal(SignalKind::from_raw(Signal::XFSZ.as_raw()))?);
    }
    Ok(())
}

#[cfg(unix)]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
