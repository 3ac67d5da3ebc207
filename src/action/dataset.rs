//! The queries and updates with which conditions and actions read and change the dataset.

use std::time::Duration;

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use spargebra::Query;
use spargebra::algebra::GraphPattern;
use triplewire_engine::rules::Sparql;
use triplewire_sparql::guard::{Cancel, Deadline};
use triplewire_sparql::limits::Syntax;
use triplewire_sparql::term::{Fields, Name, Time};
use triplewire_sparql::{EVALUATOR, Part, Spelling};

use super::error::{DeliveryError, Result};
use crate::config::Limits;
use crate::history::FiringRecord;
use crate::store::{self, Load, Request, Store, UpdateError};

/// The dataset of this process, or in a worker that of a front end.
pub trait DatasetClient: Send + Sync {
    fn rows(&self, select: DatasetQuery) -> BoxFuture<'_, Result<Vec<Fields>>>;
    fn update(&self, update: DatasetUpdate) -> BoxFuture<'_, Result<()>>;
}

/// A rule's query of the dataset.
#[derive(Serialize, Deserialize)]
pub struct DatasetQuery {
    pub text: Sparql,
    /// The firing whose fields are bound in the query.
    pub firing: FiringRecord,
    pub timeout: Duration,
    /// How many rows are wanted.
    pub max_rows: Option<usize>,
}

impl DatasetQuery {
    /// The query, with the firing's fields and the time bound in it.
    pub fn bound_query(&self, now: Time) -> Result<Query> {
        let mut query = self.text.query().map_err(DeliveryError::permanent)?;
        let scope = self.firing.scope();
        let is_select = matches!(query, Query::Select { .. });
        let pattern = triplewire_sparql::pattern_of(&mut query);
        triplewire_sparql::bind(Part::Pattern(pattern), now, &|name| scope.lookup(name));
        if is_select && self.max_rows.is_some() {
            let inner = std::mem::take(pattern).into();
            *pattern = GraphPattern::Slice { inner, start: 0, length: self.max_rows };
        }
        Ok(query)
    }

    /// Runs the query on a store that no server is in front of.
    pub fn rows_in(&self, store: &Store, now: Time, cancel: &Cancel) -> Result<Vec<Fields>> {
        let snapshot = store.snapshot().map_err(DeliveryError::permanent)?;
        let query = self.bound_query(now)?;
        let deadline = Deadline::after(self.timeout).cancelled_by(cancel);
        store::rows(snapshot.tables(), &EVALUATOR, query, deadline, Limits::default().rows())
            .map_err(DeliveryError::permanent)
    }
}

/// An action's update of the dataset.
pub struct DatasetUpdate {
    pub text: Sparql,
    /// The firing whose fields are bound in the update.
    pub firing: FiringRecord,
    /// The id of the delivery that the update ends.
    pub delivery: u64,
    /// The rules that have led to the update, the earliest first.
    pub chain: Vec<Name>,
}

impl DatasetUpdate {
    pub fn request(&self, spelling: Spelling, load: Load<'_>) -> Result<Request, UpdateError> {
        let origin = self.firing.event.rule.clone();
        // The update was accepted before, but a document that it loads is new.
        let load = |source: &_, into: &_| Syntax::configured().apply(|| load(source, into));
        let mut request = self.text.parse_with(|text| {
            Request::parse(&triplewire_sparql::parser(), text, spelling, None, origin, &load)
        })?;
        request.bind(&self.firing.scope());
        Ok(request)
    }
}
