//! What a server and a worker need of their process.

use std::io::{self, IsTerminal};

use tracing::warn;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use super::Outcome;
use crate::config::Limits;
use crate::service;
use crate::settings::{LogFormat, ProcessSettings, SharedSettings};

/// Sets up the log, TLS and the threads, and runs `work` on them.
pub fn run(common: &SharedSettings, work: impl Future<Output = Outcome>) -> Outcome {
    start_logging(&common.process);
    service::install_tls_provider();
    let runtime = service::runtime(&common.limits)?;
    let outcome = runtime.block_on(work);
    // A query that is still running has nothing to save.
    runtime.shutdown_background();
    outcome
}

fn start_logging(settings: &ProcessSettings) {
    let log = tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_max_level(settings.log)
        .with_target(false)
        .log_internal_errors(false);
    // The NATS client logs every attempt to connect, which is too much except for debugging.
    let nats_level =
        if settings.log >= LevelFilter::DEBUG { LevelFilter::INFO } else { LevelFilter::OFF };
    let filter = Targets::new().with_default(settings.log).with_target("async_nats", nats_level);
    match settings.log_format {
        LogFormat::Text => log.with_ansi(io::stderr().is_terminal()).finish().with(filter).init(),
        LogFormat::Json => log.json().flatten_event(true).finish().with(filter).init(),
    }
}

/// Raises the limit on open files as far as the system allows, and lowers `max-connections` to fit it.
/// It also catches SIGXFSZ, so that a file which may not grow is treated as a full disk.
pub fn prepare(limits: &mut Limits) -> io::Result<()> {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, Signal, getrlimit, setrlimit};
        use tokio::signal::unix::{SignalKind, signal};
        let maximum = getrlimit(Resource::Nofile).maximum;
        _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
        // The other half is for files, for calls to other servers, and for refusing clients.
        let room =
            getrlimit(Resource::Nofile).current.and_then(|files| u32::try_from(files / 2).ok());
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
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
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
