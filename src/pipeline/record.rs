//! What the journal holds.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use triplewire_engine::engine::{Answer, Capacity, PartitionAssignment, RemoteEvent};
use triplewire_engine::event::Event;
use triplewire_engine::rules::RuleSet;
use triplewire_sparql::term::{Name, Time};

use super::Commit;
use crate::config::Limits;
use crate::outbox::Outcome;
use crate::store::upstream::Delta;

#[derive(Serialize, Deserialize)]
pub enum Record {
    Write(Commit),
    Events(Time, EventBatch),
    /// The clock passed a deadline.
    Tick(Time),
    Answer(Time, Answer),
    Rules(Time, #[serde(deserialize_with = "crate::action::deserialize_rules")] Arc<RuleSet>),
    Order(Time, AdminCommand),
    Settled(Time, Outcome),
    Intent(Intent),
    /// The upstream store has every commit up to this one, and no other of the open intent.
    Outcome {
        commit: u64,
    },
    /// Commits, firings and deliveries go on from this number, past any that came after the backup.
    Restored {
        number: u64,
        has_upstream: bool,
    },
    /// Events that another part of a cluster has for this partition.
    Handed(Vec<RemoteEvent>),
    /// Matches whose trigger queries failed on a front end, each with the cause.
    Undecided(Time, Vec<(Event, String)>),
}

/// Events that were posted, forwarded or read from a table, or that a signal makes.
#[derive(Default, Serialize, Deserialize)]
pub struct EventBatch {
    pub events: Vec<Event>,
    /// The digests of their ids, by which a repeat is known.
    pub ids: Vec<u128>,
    /// Their sender and its last number, if it numbers them.
    #[serde(default)]
    pub cursor: Option<(u128, u64)>,
    /// The delivery that this record ends: a signal, or an update that changed nothing.
    pub delivery: Option<u64>,
}

impl EventBatch {
    /// The event that an action makes, which ends its delivery.
    pub fn signal(event: Event, delivery: u64) -> Self {
        Self { events: vec![event], delivery: Some(delivery), ..Self::default() }
    }
}

/// What an operator has asked for.
#[derive(Serialize, Deserialize)]
pub enum AdminCommand {
    /// Discard the instance with this id.
    Abort(u64),
    /// Make the deliveries with these ids due now.
    Retry(Vec<u64>),
    Discard(Vec<u64>),
    /// Whether to run actions from now on.
    Act(bool),
    /// The engine's settings from now on.
    #[serde(rename = "Bound")]
    Configure(EngineSettings),
    /// Work out every change from now on.
    Follow,
    /// Be this part of a cluster from now on, or of none.
    Sit(Option<PartitionAssignment>),
    /// Give the exports this era from now on.
    Era(u64),
    /// The cluster has got the rule files with this digest.
    Supplied(u128),
    /// JetStream has the exports up to this one.
    Relayed(u64),
    /// The cluster's streams take events of up to this many bytes from now on, or of any size.
    /// It decides how exports are cut, which recovery must repeat.
    LimitEvents(Option<u64>),
}

#[derive(Serialize, Deserialize)]
pub struct EngineSettings {
    /// What each rule may hold.
    #[serde(flatten)]
    pub capacity: Capacity,
    /// Whether no two instances, and no two requests of a firing, get the same id. The records of the
    /// first release lack this, and are replayed with the ids that it gave.
    #[serde(default)]
    pub has_unique_ids: bool,
}

impl AdminCommand {
    /// `acts` says whether actions run.
    pub fn settings(acts: bool, limits: &Limits) -> [Self; 2] {
        let capacity = Capacity { instances: limits.max_instances(), events: limits.max_window() };
        [Self::Act(acts), Self::Configure(EngineSettings { capacity, has_unique_ids: true })]
    }
}

/// What is about to be sent to the upstream store, and what fires if it gets there.
#[derive(Serialize, Deserialize)]
pub struct Intent {
    pub delta: Delta,
    pub commits: Vec<Commit>,
    /// The deliveries whose updates changed nothing, and when they ran. That may be due to the commits,
    /// so they are done only if those take effect.
    #[serde(default)]
    pub unchanged: Vec<(u64, Time)>,
    /// Whether it is sent with Triplewire's own credentials, which a restart does not lose.
    pub is_own: bool,
}

impl Intent {
    pub fn new(delta: Delta, is_own: bool) -> Self {
        Self { delta, commits: Vec::new(), unchanged: Vec::new(), is_own }
    }

    /// Whether its outcome would neither fire anything nor end a delivery.
    pub fn is_empty(&self) -> bool {
        self.commits.is_empty() && self.unchanged.is_empty()
    }

    pub fn last_commit(&self) -> Option<u64> {
        self.commits.last().map(|commit| commit.number)
    }
}

/// What a record did, for whoever waits for it.
#[derive(Default)]
pub struct Applied {
    /// The commit number of a write that changed something.
    pub commit: Option<u64>,
    pub created_graph: bool,
    /// How many events, instances or deliveries it concerned.
    pub count: usize,
    /// How many open instances each changed rule lost.
    pub dropped: BTreeMap<Name, usize>,
}

impl From<&Commit> for Applied {
    fn from(commit: &Commit) -> Self {
        let (created_graph, count) =
            (!commit.change.created_graphs.is_empty(), commit.detected.events.len());
        Self { commit: Some(commit.number), created_graph, count, ..Self::default() }
    }
}
