//! The events that rules fire, and where each came from.

use std::num::{NonZeroU32, NonZeroU64};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use triplewire_sparql::term::{Fields, Name, Time};

use crate::state::{Pages, Stored, Upkeep, plain};

/// The origin of the changes that were made past Triplewire, and that it has found in the store.
pub const OUTSIDE: &str = "outside";

/// Tells a cluster's front ends apart, each of which has a store and commit numbers of its own.
pub type FrontId = NonZeroU32;

/// Tells apart the satellites and databases that send events.
pub type SenderId = NonZeroU32;

pub type Causes = SmallVec<[Cause; 1]>;

/// One firing of a rule, as other rules and actions see it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Event {
    /// Counts up from 1 over all rules. It is 0 until the engine has fired it.
    #[serde(default)]
    pub number: u64,
    pub rule: Name,
    pub time: Time,
    pub fields: Fields,
    #[serde(default)]
    pub trace: Trace,
    #[serde(default, skip_serializing_if = "SmallVec::is_empty")]
    pub causes: Causes,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quads: Option<Box<Listing>>,
}

impl Event {
    #[inline]
    pub fn new(rule: Name, time: Time, fields: Fields) -> Self {
        let (trace, causes) = Default::default();
        Self { number: 0, rule, time, fields, trace, causes, quads: None }
    }

    /// The lists of a Change rule's firing, by name.
    pub fn lists(&self) -> Vec<(&'static str, &[Fields])> {
        self.quads.as_deref().map(Listing::lists).unwrap_or_default()
    }

    /// Its fields, and the quads or rows of its lists.
    pub fn all_fields(&self) -> impl Iterator<Item = &Fields> {
        [&self.fields].into_iter().chain(self.lists().into_iter().flat_map(|(_, list)| list))
    }

    /// About how much memory its fields, its causes and its quads take.
    pub fn bytes(&self) -> usize {
        let causes = self.causes.iter().map(|cause| &cause.fields);
        causes.chain(self.all_fields()).map(Fields::bytes).sum()
    }

    /// Where the last write that led to it was made.
    pub fn front(&self) -> Option<FrontId> {
        let own = self.trace.write.as_ref().and_then(|write| write.front);
        own.or_else(|| self.causes.iter().rev().find_map(|cause| cause.front))
    }
}

impl Stored for Event {
    /// An observer cannot be written, so an event stays in memory while its observer waits.
    fn upkeep(&mut self, upkeep: Upkeep, _: Pages<'_>) -> bool {
        let is_awaited = self.trace.observer.as_ref().is_some_and(|observer| observer.is_waiting());
        !(is_awaited && matches!(upkeep, Upkeep::Evict { .. }))
    }
}

plain!(Listing);

/// Where an event came from. A rule that it makes fire inherits this.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Trace {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub write: Option<Write>,
    /// The rules whose updates and signals led here, the earliest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub chain: Vec<Name>,
    /// The satellite or the database that the event came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sender: Option<SenderId>,
    #[serde(skip)]
    pub observer: Option<Arc<dyn FiringObserver>>,
}

impl Trace {
    #[inline]
    pub fn is_blank(&self) -> bool {
        self.write.is_none()
            && self.chain.is_empty()
            && self.sender.is_none()
            && self.observer.is_none()
    }
}

/// Is told of each firing that a posted event causes. Once it is dropped, no more can come.
pub trait FiringObserver: Send + Sync {
    fn fired(&self, cloud_event: String);

    /// Whether anybody still wants to be told.
    fn is_waiting(&self) -> bool;
}

/// The request that an event came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Write {
    pub commit: u64,
    pub origin: Name,
    /// The authenticated name of the writer, or the empty name. Format 1 did not keep it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user: Option<Name>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub front: Option<FrontId>,
}

/// What a complex event remembers of an event that it took.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cause {
    pub number: u64,
    pub rule: Name,
    pub time: Time,
    pub commit: Option<NonZeroU64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub front: Option<FrontId>,
    /// The stage that took it, from 1.
    #[serde(default)]
    pub stage: Option<NonZeroU32>,
    pub fields: Fields,
}

impl From<&Event> for Cause {
    #[inline]
    fn from(event: &Event) -> Self {
        Self {
            number: event.number,
            rule: event.rule.clone(),
            time: event.time,
            commit: event.trace.write.as_ref().and_then(|write| NonZeroU64::new(write.commit)),
            front: event.trace.write.as_ref().and_then(|write| write.front),
            stage: None,
            fields: event.fields.clone(),
        }
    }
}

/// What came and went in a Change event.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Listing {
    pub inserted: Vec<Fields>,
    pub deleted: Vec<Fields>,
    #[serde(default, skip_serializing_if = "Listed::is_quads")]
    pub listed: Listed,
}

/// What a [`Listing`] has. The names of its variants are stored.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Listed {
    /// Each is under the names of [`triplewire_sparql::term::POSITIONS`].
    #[default]
    Quads,
    /// Rows of a query's result.
    Rows,
    /// The same, of one key, with all the rows that the key has now.
    RowsOfKey(Vec<Fields>),
}

impl Listed {
    pub fn is_quads(&self) -> bool {
        matches!(self, Self::Quads)
    }
}

impl Listing {
    /// Its lists, under the names that firings and templates give them.
    pub fn lists(&self) -> Vec<(&'static str, &[Fields])> {
        let Self { inserted, deleted, listed } = self;
        match listed {
            Listed::Quads => vec![("inserted", inserted), ("deleted", deleted)],
            Listed::Rows => vec![("added", inserted), ("removed", deleted)],
            Listed::RowsOfKey(rows) => {
                vec![("added", inserted), ("removed", deleted), ("rows", rows)]
            }
        }
    }
}
