//! Triggers for any RDF store.
//!
//! Triplewire turns the exact changes of a SPARQL dataset into events, matches them against rules,
//! and runs the actions of the rules that fire. The `triplewire` command serves a dataset over HTTP.
//! This library runs the same service inside your own program, as a [`Dataset`].
//!
//! ```
//! use triplewire::{Dataset, QueryResults, Rules, Start};
//!
//! # let directory = tempfile::tempdir()?;
//! let rules = Rules::from_turtle(
//!     "orders.ttl",
//!     r#"
//!     @prefix ev: <http://EventFramework/Schema/> .
//!     @prefix : <http://example.org/shop/> .
//!     :OrderPlaced a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?order :total ?total" .
//!     "#,
//! );
//! let dataset = Dataset::builder(&directory).rules(rules).open()?;
//! let mut firings = dataset.firings(Start::Now)?;
//!
//! dataset.update("PREFIX : <http://example.org/shop/> INSERT DATA { :o1 :total 30 }")?;
//!
//! let firing = firings.next().expect("the dataset is open")?;
//! assert_eq!(firing.rule(), "OrderPlaced");
//! assert_eq!(firing.field("order").unwrap().to_string(), "<http://example.org/shop/o1>");
//! assert_eq!(dataset.query("ASK { ?order ?property 30 }")?, QueryResults::Boolean(true));
//! dataset.close()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `examples/orders.rs` is a whole program, and `docs/architecture.md` is the map of the private
//! modules.

mod action;
mod causes;
mod cli;
mod clock;
mod cluster;
mod config;
mod dataset;
mod disk;
mod dispatch;
#[cfg(test)]
mod fuzz;
mod gzip;
mod history;
mod http;
mod input;
mod inspect;

mod log;
mod mqtt;
mod outbox;
mod outside;
mod pipeline;
mod replay;
mod rule_tests;
mod rulebook;
mod service;
mod settings;
#[cfg(test)]
mod simulation;
mod source;
mod storage;
mod store;
mod tls;
mod trigger;
mod xml;

pub use cli::run;
pub use dataset::{
    Builder, Dataset, Error, Firing, Firings, QueryResults, Result, Rules, Solution, Start,
};
/// The RDF terms that queries and firings return.
pub use oxrdf;
/// Wraps a global allocator, and counts what it hands out. The `max-memory` setting bounds only the
/// memory that this has counted.
pub use triplewire_sparql::limits::memory::Counting as CountingAllocator;
