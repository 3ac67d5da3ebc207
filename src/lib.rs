//! Triggers for any RDF store.
//!
//! The product is the `triplewire` command. `docs/architecture.md` is the map of these modules.

mod action;
mod cli;
mod clock;
mod cluster;
mod config;
mod disk;
#[cfg(test)]
mod fuzz;
mod gzip;
mod http;
mod inspect;
mod intake;
mod log;
mod outbox;
mod outside;
mod pipeline;
mod rulebook;
#[cfg(test)]
mod simulation;
mod source;
mod storage;
mod store;
mod testing;
mod tls;
mod trigger;
mod xml;

pub use cli::run;
