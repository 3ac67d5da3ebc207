//! Runs the queries of rules on the store before or after a request, within each rule's time.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use spareval::QueryEvaluator;
use spargebra::Query;
use triplewire_sparql::guard::{Cancel, Deadline};
use triplewire_sparql::limits::Cap;
use triplewire_sparql::term::{Fields, Time};
use triplewire_sparql::{Binding, Part, bind, pattern_of};

use crate::config::{Limits, TRIGGER_QUERY_TIME};
use crate::store::{self, Quads, QueryError, Side};

pub struct RuleQueries<'a> {
    pub before: &'a dyn Quads,
    pub after: &'a dyn Quads,
    /// The time of the request, which is that of `NOW()`.
    pub time: Time,
    pub limits: &'a Limits,
    pub cancel: &'a Cancel,
    /// How long each rule's queries may still hold up this request, and all writes behind it.
    pub time_left: HashMap<usize, Duration>,
}

impl RuleQueries<'_> {
    /// Gives the rows of a query of the rule at the position `rule`, with the variables that
    /// `lookup` binds.
    pub fn evaluate(
        &mut self,
        rule: usize,
        side: Side,
        evaluator: &QueryEvaluator,
        mut query: Query,
        lookup: &dyn Fn(&str) -> Binding,
        most: Cap,
    ) -> Result<Vec<Fields>, QueryError> {
        bind(Part::Pattern(pattern_of(&mut query)), self.time, lookup);
        let quads = match side {
            Side::Before => self.before,
            Side::After => self.after,
        };
        let timeout = self.limits.trigger_timeout;
        let left = self.time_left.entry(rule).or_insert(self.limits.query_timeout.max(timeout));
        *left += TRIGGER_QUERY_TIME;
        let start = Instant::now();
        let deadline = Deadline::after(timeout.min(*left)).cancelled_by(self.cancel);
        let rows = store::rows(quads, evaluator, query, deadline, most);
        *left = left.saturating_sub(start.elapsed());
        rows
    }
}
