//! The records of the log.
//!
//! They are stored as MessagePack with names. Every stored name is spelled out here, so that renaming
//! a variant or a field does not change the format.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use triplewire_engine::engine::format1::Capacity;
use triplewire_engine::engine::{Answer, PartitionAssignment, RemoteEvent};
use triplewire_engine::event::{Event, OUTSIDE, SenderId};
use triplewire_engine::rules::{RuleDocument, RuleSet};
use triplewire_sparql::term::{Millis, Name, Time, Value};

use crate::outbox::Outcome;
use crate::store::Change;
use crate::store::upstream::Delta;
use crate::trigger::{Detected, Reads};

#[derive(Serialize, Deserialize)]
pub enum Record {
    #[serde(rename = "Write")]
    Write(Commit),
    #[serde(rename = "Events")]
    Events(Time, EventBatch),
    /// The clock has passed a deadline.
    #[serde(rename = "Tick")]
    Tick(Time),
    /// The answer to a condition.
    #[serde(rename = "Answer")]
    Answer(Time, Answer),
    #[serde(rename = "Rules")]
    Rules(Time, #[serde(deserialize_with = "crate::action::deserialize_rules")] Arc<RuleSet>),
    /// A graph of rules joins those in force. The result is kept beside it until the record has been applied, and a
    /// replay loads it again.
    #[serde(rename = "AddedRules")]
    AddedRules(Time, Arc<RuleDocument>, #[serde(skip)] Option<Arc<RuleSet>>),
    #[serde(rename = "Order")]
    Admin(Time, AdminCommand),
    /// A batch of deliveries has been attempted.
    #[serde(rename = "Settled")]
    Settled(Time, Outcome),
    #[serde(rename = "Intent")]
    Intent(Intent),
    #[serde(rename = "Outcome")]
    IntentResolved(Resolution),
    /// A change of the known quads that fires nothing, and perhaps which quads are known from now on.
    #[serde(rename = "Known")]
    Known(Change, Option<Arc<Reads>>),
    /// A front end has read the log of its store up to a position.
    #[serde(rename = "Shared")]
    Shared(SharedPosition, PeerChange),
    /// Commits, firings and deliveries go on from this number, past any that came after the backup.
    #[serde(rename = "Restored")]
    Restored {
        #[serde(rename = "number")]
        number: u64,
        #[serde(rename = "has_upstream")]
        has_upstream: bool,
    },
    /// Events that a front end or another partition has sent to this partition.
    #[serde(rename = "Handed")]
    RemoteEvents(Vec<RemoteEvent>),
    /// A satellite or a database has nothing more to send.
    #[serde(rename = "CaughtUp")]
    CaughtUp(Time, SenderId),
    /// Dead letters that are retried by giving their events to their rules again, and the ids of other deliveries
    /// that are retried with them.
    #[serde(rename = "Readmit")]
    Readmit(Time, Vec<Readmitted>, Vec<u64>),
    /// A message that an External rule cannot read, in the fields of an event of that rule, and the cause.
    #[serde(rename = "Unread")]
    Unread(Time, Event, String),
    /// Matches whose trigger queries failed on a front end, each with the cause. It is only read.
    #[serde(rename = "Undecided")]
    Undecided(Time, Vec<(Event, String)>),
}

/// A request that changed something, or a backfill.
#[derive(Serialize, Deserialize)]
pub struct Commit {
    #[serde(rename = "number")]
    pub number: u64,
    #[serde(rename = "time")]
    pub time: Time,
    #[serde(rename = "origin")]
    pub origin: Name,
    #[serde(rename = "user", default, skip_serializing_if = "Name::is_empty")]
    pub user: Name,
    #[serde(rename = "change")]
    pub change: Change,
    #[serde(rename = "detected")]
    pub detected: Detected,
    /// The delivery whose update this commit is.
    #[serde(rename = "delivery", default, skip_serializing_if = "Option::is_none")]
    pub delivery: Option<u64>,
}

/// Events that were posted, forwarded or read from a table, or that a signal makes.
#[derive(Default, Serialize, Deserialize)]
pub struct EventBatch {
    #[serde(rename = "events", with = "crate::disk::packed")]
    pub events: Vec<Event>,
    /// The digests of the events' ids, by which a repeat is recognised.
    #[serde(rename = "ids")]
    pub ids: Vec<u128>,
    /// The sender and its last number, if the sender numbers its events.
    #[serde(rename = "cursor", default)]
    pub cursor: Option<(u128, u64)>,
    /// The delivery that this record completes: a signal, or an update that changed nothing.
    #[serde(rename = "delivery")]
    pub delivery: Option<u64>,
}

impl EventBatch {
    /// The event that an action makes, which ends its delivery.
    pub fn signal(event: Event, delivery: u64) -> Self {
        Self { events: vec![event], delivery: Some(delivery), ..Self::default() }
    }
}

/// An event that a rule had set aside. Recovery cannot read it from the outbox, which may be further ahead.
#[derive(Serialize, Deserialize)]
pub struct Readmitted {
    #[serde(rename = "delivery")]
    pub delivery: u64,
    #[serde(rename = "rule")]
    pub rule: Name,
    #[serde(rename = "event")]
    pub event: Event,
}

/// The id by which the engine knows a sender that numbers its events.
pub fn sender_id(sender: u128) -> SenderId {
    SenderId::new(sender as u32).unwrap_or(SenderId::MAX)
}

/// A request of an operator, or a change of configuration that replay must see at the same point.
#[derive(Serialize, Deserialize)]
pub enum AdminCommand {
    /// Discards the instance with this id.
    #[serde(rename = "Abort")]
    Abort(u64),
    #[serde(rename = "AbortSome")]
    AbortSome(Vec<u64>),
    /// Discards all instances of the rule with this name.
    #[serde(rename = "AbortAll")]
    AbortAll(Name),
    /// Makes the deliveries with these ids due now.
    #[serde(rename = "Retry")]
    Retry(Vec<u64>),
    #[serde(rename = "Discard")]
    Discard(Vec<u64>),
    #[serde(rename = "Act")]
    SetActionsEnabled(bool),
    /// The records after this one were written in format 1, under these settings. It is only read.
    #[serde(rename = "Bound")]
    UseFormat1(Format1Settings),
    /// A process writes this when it starts.
    #[serde(rename = "UseFormat2")]
    UseFormat2,
    /// A process has started at this time.
    #[serde(rename = "Started")]
    Started(Time),
    /// The wall clock has been set, and is this far ahead of the times of the records.
    #[serde(rename = "ClockOffset")]
    SetClockOffset(Millis),
    /// Turns the change feed on, so that a write whose net change cannot be worked out is refused.
    #[serde(rename = "Follow")]
    EnableChangeFeed,
    /// Makes the engine a front end or a partition of a cluster, or a single server again.
    #[serde(rename = "Sit")]
    SetPartition(Option<PartitionAssignment>),
    /// Gives later exports this producer epoch.
    #[serde(rename = "Era")]
    SetProducerEpoch(u64),
    /// The rule files with this digest have been published to the cluster.
    #[serde(rename = "Supplied")]
    RuleFilesPublished(u128),
    /// JetStream has the exports up to this number.
    #[serde(rename = "Relayed")]
    ExportsRelayed(u64),
    /// The cluster's streams take events of up to this many bytes, or of any size.
    /// The limit decides how exports are split, which recovery must repeat.
    #[serde(rename = "LimitEvents")]
    SetMaxEventBytes(Option<u64>),
}

#[derive(Serialize, Deserialize)]
pub struct Format1Settings {
    /// What each rule could hold.
    #[serde(flatten)]
    pub capacity: Capacity,
    /// Whether no two instances, and no two requests of a firing, get the same id. The records of the
    /// first release lack this field, and are replayed with the ids that it gave.
    #[serde(rename = "has_unique_ids", default)]
    pub has_unique_ids: bool,
}

/// What is about to be sent to the upstream store, and what fires if it gets there. For an outside change, there is
/// nothing to send.
#[derive(Serialize, Deserialize)]
pub struct Intent {
    #[serde(rename = "delta")]
    pub delta: Delta,
    #[serde(rename = "commits")]
    pub commits: Vec<Commit>,
    /// The deliveries whose updates changed nothing, and when they ran. That may be due to the commits,
    /// so they are done only if the commits take effect.
    #[serde(rename = "unchanged", default)]
    pub unchanged: Vec<(u64, Time)>,
    /// Whether the write is sent with Triplewire's own credentials, which a restart does not lose.
    #[serde(rename = "is_own")]
    pub has_own_credentials: bool,
}

impl Intent {
    pub fn new(delta: Delta, has_own_credentials: bool) -> Self {
        Self { delta, commits: Vec::new(), unchanged: Vec::new(), has_own_credentials }
    }

    /// Whether resolving the intent would neither fire anything nor complete a delivery.
    pub fn is_empty(&self) -> bool {
        self.commits.is_empty() && self.unchanged.is_empty()
    }

    pub fn last_commit(&self) -> Option<u64> {
        self.commits.last().map(|commit| commit.number)
    }

    pub fn is_outside(&self) -> bool {
        self.delta.change.is_empty() && self.commits.iter().any(|commit| commit.origin == OUTSIDE)
    }
}

/// What has become of the open intent.
#[derive(Default, Serialize, Deserialize)]
pub struct Resolution {
    /// The commits of the intent up to this one fire, and none after it.
    #[serde(rename = "commit")]
    pub commit: u64,
    /// The graphs of that write which a scan could not see, and whose quads so do not become known.
    #[serde(rename = "hidden", default, skip_serializing_if = "Vec::is_empty")]
    pub hidden: Vec<Option<Value>>,
    /// Where the change is in the log of the store's front ends.
    #[serde(rename = "position", default, skip_serializing_if = "Option::is_none")]
    pub position: Option<SharedPosition>,
    /// Whether the write took effect, and another front end has fired it as an outside change.
    #[serde(rename = "has_fired_elsewhere", default, skip_serializing_if = "std::ops::Not::not")]
    pub has_fired_elsewhere: bool,
}

/// How far a front end has read the log that it shares with the other front ends of its store.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct SharedPosition {
    /// The id of the log, or 0 for none.
    #[serde(rename = "log")]
    pub log: u64,
    #[serde(rename = "number")]
    pub number: u64,
    /// Whether the store had no other front end, so that writes need not wait for NATS.
    #[serde(rename = "is_alone")]
    pub is_alone: bool,
}

/// What a change that another front end has fired does to the known quads.
#[derive(Default, Serialize, Deserialize)]
pub struct PeerChange {
    #[serde(rename = "change")]
    pub change: Change,
    /// The graphs that have lost all that they held.
    #[serde(rename = "emptied")]
    pub emptied: Vec<Option<Value>>,
}
