//! The I/O of a replay: conditions may read a store, and nothing else can be reached.

use triplewire_sparql::term::{Fields, Time};
use url::Url;

use crate::action::{ConditionIo, DatasetQuery, DeliveryError, Message, Reply};
use crate::store::Store;

const OFFLINE: &str = "a replay reaches no other server";

pub struct Offline {
    pub store: Store,
    pub now: Time,
}

impl ConditionIo for Offline {
    fn now(&self) -> Time {
        self.now
    }

    fn secret(&self, _: &str, _: &Url, _: bool) -> Result<String, String> {
        Err(OFFLINE.into())
    }

    fn hide(&self, text: String) -> String {
        text
    }

    async fn rows(&self, select: DatasetQuery) -> Result<Vec<Fields>, DeliveryError> {
        select.rows_in(&self.store, self.now(), &Default::default())
    }

    async fn send(&self, _: Message) -> Result<Reply, DeliveryError> {
        Err(DeliveryError::permanent(OFFLINE))
    }
}
