//! The world of a replay: conditions may read a store, and nothing else can be reached.

use std::time::Duration;

use spargebra::Query;
use url::Url;

use crate::action::{self, Message, Reach, Rejection, Reply};
use crate::event::{Fields, Name, Time};
use crate::store::Store;

const OFFLINE: &str = "a replay reaches no other server";

pub struct Offline {
    pub store: Store,
    pub now: Time,
}

impl Reach for Offline {
    fn now(&self) -> Time {
        self.now
    }

    fn secret(&self, _: &str, _: &Url, _: bool) -> Result<String, String> {
        Err(OFFLINE.into())
    }

    fn hide(&self, text: String) -> String {
        text
    }

    async fn rows(
        &self,
        _: &Name,
        query: Query,
        _: bool,
        timeout: Duration,
    ) -> Result<Vec<Fields>, Rejection> {
        action::rows_in(&self.store, query, timeout)
    }

    async fn send(&self, _: Message) -> Result<Reply, Rejection> {
        Err(Rejection::last(OFFLINE))
    }
}
