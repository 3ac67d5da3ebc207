//! The I/O of a replay: conditions may read a store, and nothing else can be reached.

use triplewire_sparql::term::{Fields, Time};
use url::Url;

use crate::action::{ConditionIo, DatasetQuery, DeliveryError, Message, Reply};

const OFFLINE: &str = "a replay reaches no other server";

/// Runs a condition's query at a time, and blocks until it has its rows.
pub type QueryRows<'a> = &'a dyn Fn(DatasetQuery, Time) -> Result<Vec<Fields>, DeliveryError>;

pub struct Offline<'a> {
    pub rows: QueryRows<'a>,
    pub now: Time,
}

impl ConditionIo for Offline<'_> {
    fn now(&self) -> Time {
        self.now
    }

    fn secret(&self, _: &str, _: Option<&Url>, _: bool) -> Result<String, String> {
        Err(OFFLINE.into())
    }

    fn hide(&self, text: String) -> String {
        text
    }

    async fn rows(&self, select: DatasetQuery) -> Result<Vec<Fields>, DeliveryError> {
        (self.rows)(select, self.now)
    }

    async fn send(&self, _: Message) -> Result<Reply, DeliveryError> {
        Err(DeliveryError::permanent(OFFLINE))
    }
}
