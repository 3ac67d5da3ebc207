//! The world of a replay: conditions may read a store, and nothing else can be reached.

use std::time::Duration;

use spargebra::Query;
use url::Url;

use crate::action::{Message, Reach, Rejection, Reply};
use crate::event::{Fields, Name, Time};
use crate::limits::Limits;
use crate::sparql::EVALUATOR;
use crate::sparql::guard::Deadline;
use crate::store::{self, Store};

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
        let snapshot = self.store.snapshot().map_err(Rejection::last)?;
        store::rows(
            snapshot.tables(),
            &EVALUATOR,
            query,
            Deadline::after(timeout),
            Limits::default().rows(),
        )
        .map_err(Rejection::last)
    }

    async fn send(&self, _: Message) -> Result<Reply, Rejection> {
        Err(Rejection::last(OFFLINE))
    }
}
