//! The library's API: a dataset that runs inside the caller's process.
//!
//! Its methods block. They hand all work to the service's own threads, so the caller needs neither
//! an async runtime nor the large stacks that deep SPARQL takes.

mod builder;
mod error;
mod firings;
mod host;
mod operations;
mod results;

use std::fmt;
use std::path::Path;

pub use builder::{Builder, Rules};
pub use error::{Error, Result};
pub use firings::{Firing, Firings, Start};
use host::Host;
pub use results::{QueryResults, Solution};

/// An RDF dataset in a data directory, with rules that fire when it changes.
///
/// It gives the guarantees of the server. A write that has returned `Ok` is on disk together with
/// its events, and after a crash the next [`Builder::open`] recovers both. Open instances, timers
/// and waiting deliveries are kept across restarts. `triplewire serve --data` can serve the same
/// directory while no `Dataset` has it open.
///
/// A `Dataset` can be shared between threads, and concurrent writes are synced together. Its methods
/// block, so in async code call them as you would any blocking I/O. It logs through `tracing`.
pub struct Dataset {
    host: Host,
}

impl Dataset {
    /// Prepares to open the dataset in a data directory, which is made if it does not exist.
    pub fn builder(directory: impl AsRef<Path>) -> Builder {
        Builder::new(directory.as_ref())
    }

    /// Runs a SPARQL update, whole or not at all. Returns its commit number, or `None` if it changed
    /// nothing.
    ///
    /// When it returns, queries see the change, and the rules have taken its events.
    pub fn update(&self, sparql: &str) -> Result<Option<u64>> {
        let sparql = sparql.to_owned();
        self.host.client.call(|context| context.update(sparql))
    }

    /// Runs a SPARQL query on the latest commit, and returns all its results.
    pub fn query(&self, sparql: &str) -> Result<QueryResults> {
        let sparql = sparql.to_owned();
        self.host.client.call(|context| context.query(sparql))
    }

    /// Posts events to a rule with `ev:on ev:External`, and returns how many there were. `json` is
    /// an object of fields, or an array of such objects. If one of them is wrong, none is taken.
    pub fn post(&self, rule: &str, json: &str) -> Result<usize> {
        let rule = rule.into();
        let json = json.to_owned();
        self.host.client.call(|context| context.post(rule, None, json))
    }

    /// Posts events like [`Self::post`], but only once for each rule and `key`. A repeat within the
    /// `keep-event-ids` setting returns 0, so the call is safe to retry after a crash.
    pub fn post_once(&self, rule: &str, key: &str, json: &str) -> Result<usize> {
        let rule = rule.into();
        let key = key.to_owned();
        let json = json.to_owned();
        self.host.client.call(|context| context.post(rule, Some(key), json))
    }

    /// Follows the firings of all rules, in order.
    pub fn firings(&self, start: Start) -> Result<Firings> {
        Firings::new(self.host.client.clone(), start)
    }

    /// Replaces the rules that the dataset was opened with. If the new rules are wrong, the old ones
    /// keep running. A rule keeps its open instances unless it is removed or its pattern changes.
    pub fn replace_rules(&self, rules: Rules) -> Result<()> {
        self.host.client.call(|context| context.replace_rules(rules.sources))
    }

    /// Lets the actions that are under way finish, takes a checkpoint, and releases the directory.
    ///
    /// Dropping a `Dataset` does the same, but cannot return an error. If the dataset has stopped by
    /// itself, this returns the cause.
    pub fn close(mut self) -> Result<()> {
        self.host.stop()
    }
}

impl fmt::Debug for Dataset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dataset").finish_non_exhaustive()
    }
}
