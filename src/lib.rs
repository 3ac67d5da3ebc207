//! Triggers for any RDF store.
//!
//! The product is the `triplewire` command. `docs/architecture.md` is the map of these modules.

mod accounts;
mod action;
mod backup;
mod cli;
mod clock;
mod cluster;
mod commit;
mod disk;
mod endpoint;
mod engine;
mod event;
#[cfg(test)]
mod fuzz;
mod gzip;
mod inspect;
mod intake;
mod journal;
mod limits;
mod outbox;
mod outside;
mod postgres;
mod replay;
mod rulebook;
mod rules;
#[cfg(test)]
mod simulation;
mod sparql;
mod store;
mod template;
mod testing;
mod tls;
mod trigger;
mod upstream;
mod xml;

pub use cli::run;
