//! Runs the queries of rules on the store before or after a request, within each rule's time.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use spargebra::Query;
use triplewire_engine::rules::{On, Validation};
use triplewire_sparql::guard::{self, Cancel, Deadline, Stopped};
use triplewire_sparql::limits::{LimitExceeded, LimitKind};
use triplewire_sparql::shacl::ValidationResult;
use triplewire_sparql::standing::{Changed, Evaluation, NoSummaries, Standing};
use triplewire_sparql::term::{Fields, Name, Time};
use triplewire_sparql::{Binding, EVALUATOR, Part, bind, pattern_of};

use crate::config::{Limits, STANDING_QUADS, TRIGGER_QUERY_TIME};
use crate::store::{self, Quads, QueryError, Side, States, UpdateError};

/// What holds for all queries of one request.
#[derive(Clone, Copy)]
pub struct QueryBounds<'a> {
    /// The time of the request, which is that of `NOW()`.
    pub time: Time,
    pub limits: &'a Limits,
    pub cancel: &'a Cancel,
}

pub struct RuleQueries<'a> {
    pub states: States<'a>,
    pub bounds: QueryBounds<'a>,
    /// How long each rule's queries may still hold up this request, and all writes behind it.
    time_left: HashMap<usize, Duration>,
}

impl<'a> RuleQueries<'a> {
    pub fn new(states: States<'a>, bounds: QueryBounds<'a>) -> Self {
        Self { states, bounds, time_left: HashMap::new() }
    }

    /// Gives the rows of a query of the rule at the position `rule`, with the variables that
    /// `lookup` binds.
    pub fn evaluate(
        &mut self,
        rule: usize,
        side: Side,
        query: Query,
        lookup: &dyn Fn(&str) -> Binding,
    ) -> Result<Vec<Fields>, QueryError> {
        let QueryBounds { time, limits, cancel } = self.bounds;
        let quads = match side {
            Side::Before => self.states.before,
            Side::After => self.states.after,
        };
        let left = self.time_left.entry(rule).or_insert(shared_time(limits));
        *left += TRIGGER_QUERY_TIME;
        let start = Instant::now();
        let deadline = Deadline::after(limits.trigger_timeout.min(*left)).cancelled_by(cancel);
        let evaluate = |quads: &dyn Quads, mut query| {
            bind(Part::Pattern(pattern_of(&mut query)), time, lookup);
            store::rows(quads, &EVALUATOR, query, deadline.clone(), limits.rows())
        };
        let rows = match quads.counter() {
            Some(counter) => counter.rows(query, lookup, &evaluate),
            None => evaluate(quads, query),
        };
        *left = left.saturating_sub(start.elapsed());
        rows
    }

    /// Evaluates expressions. One that passes a limit is an error here, where elsewhere it only counts as false.
    pub fn guarded<T>(&self, work: impl FnOnce() -> T) -> Result<T, QueryError> {
        let QueryBounds { limits, cancel, .. } = self.bounds;
        Ok(guard::run(Deadline::after(limits.trigger_timeout).cancelled_by(cancel), |_| work())?)
    }

    /// The same queries, which compute each group of a standing query from its quads.
    pub fn without_summaries(&self) -> Self {
        Self::new(States { summaries: &NoSummaries, ..self.states }, self.bounds)
    }

    /// Evaluates a standing query.
    pub fn follow<T>(
        &self,
        standing: &Standing,
        changed: &Changed<'_>,
        work: impl FnOnce(&Evaluation<'_>) -> T,
    ) -> Result<T, QueryError> {
        let QueryBounds { time, limits, .. } = self.bounds;
        let bounds = (time, self.deadline_for(changed), limits.quads());
        Ok(self.states.evaluate(standing, changed, bounds, work)?)
    }

    /// The results that a Violation or a Repair rule fires for.
    pub fn changed_results(
        &self,
        Validation { on, shapes, data, .. }: &Validation,
        changed: &Changed<'_>,
    ) -> Result<Vec<ValidationResult>, QueryError> {
        let QueryBounds { time, limits, .. } = self.bounds;
        let side = if *on == On::Violation { Side::After } else { Side::Before };
        Ok(self.states.validate(data, self.deadline_for(changed), |states| {
            shapes.results_only_on(side, states, changed, time, limits.quads())
        })?)
    }

    /// All results that the store has now, for a backfill.
    pub fn all_results(
        &self,
        Validation { shapes, data, .. }: &Validation,
    ) -> Result<Vec<ValidationResult>, QueryError> {
        let QueryBounds { time, limits, cancel } = self.bounds;
        let deadline = Deadline::after(shared_time(limits)).cancelled_by(cancel);
        Ok(self
            .states
            .validate(data, deadline, |[_, after]| shapes.results(after, time, limits.quads()))?)
    }

    /// A rule that follows a change gets the time of one query for each few changed quads.
    fn deadline_for(&self, changed: &Changed<'_>) -> Deadline {
        let QueryBounds { limits, cancel, .. } = self.bounds;
        let queries = u32::try_from(1 + changed.quads.len() / STANDING_QUADS).unwrap_or(u32::MAX);
        let allowed = limits
            .trigger_timeout
            .saturating_mul(queries)
            .min(shared_time(limits) + TRIGGER_QUERY_TIME * queries);
        Deadline::after(allowed).cancelled_by(cancel)
    }
}

/// The time that the queries of one rule share for one request.
fn shared_time(limits: &Limits) -> Duration {
    limits.query_timeout.max(limits.trigger_timeout)
}

/// A write is refused if nobody can tell what it fires. Its query could not be run later, on the same data.
pub fn rule_failure(rule: &Name, cause: QueryError) -> UpdateError {
    let cause = match cause {
        QueryError::Stopped(Stopped::Timeout(_)) => {
            LimitExceeded::new(LimitKind::Busy, "trigger-timeout", cause).into()
        }
        cause => cause,
    };
    UpdateError::RuleQuery { rule: rule.clone(), cause }
}
