//! Works out what one change does to the summaries and the results of the live queries. It never fails the change.

use std::collections::BTreeMap;
use std::sync::Arc;

use triplewire_sparql::guard::Deadline;
use triplewire_sparql::limits::Cap;
use triplewire_sparql::standing::{Difference, Evaluation, SummaryChanges};
use triplewire_sparql::term::Time;

use super::{Affected, Notice, ResultChange, States, SubscriptionEnd};
use crate::config::{
    ALL_SUBSCRIPTIONS_FACTOR, LIVE_TIME_PER_QUAD, SUBSCRIPTION_TIME, SUMMARY_TIME,
};

#[derive(Default)]
pub struct Followed {
    /// A summary whose changes could not be worked out has none, and must be dropped.
    pub summaries: BTreeMap<u128, Option<SummaryChanges>>,
    /// What the subscribers are to be told once the change is committed.
    pub notices: Vec<Notice>,
}

/// Without a `commit`, the change is only being tried, and so concerns no subscriber.
pub fn follow(affected: Affected<'_>, states: States<'_>, commit: Option<u64>) -> Followed {
    let mut followed = Followed::default();
    let time_for_quads =
        |count: usize| LIVE_TIME_PER_QUAD.saturating_mul(count.try_into().unwrap_or(u32::MAX));
    let quads = affected.iter().map(|(_, changed)| changed.quads.len()).max().unwrap_or_default();
    let of_all =
        Deadline::after((SUBSCRIPTION_TIME + time_for_quads(quads)) * ALL_SUBSCRIPTIONS_FACTOR);
    for (query, changed) in affected {
        let subscribers = commit.map(|_| query.subscribers()).unwrap_or_default();
        let mut ids = query.standing.summaries.clone();
        ids.retain(|id| !matches!(followed.summaries.get(id), Some(Some(_))));
        if subscribers.is_empty() && ids.is_empty() {
            continue;
        }
        let own_time = time_for_quads(changed.quads.len());
        let time = match query.is_for_rule() {
            true => SUMMARY_TIME + own_time,
            false => of_all.left().min(SUBSCRIPTION_TIME + own_time),
        };
        let work = |evaluation: &Evaluation<'_>| {
            for &id in ids.iter().filter(|id| states.summaries.state(**id).is_some()) {
                followed.summaries.insert(id, Some(evaluation.summary_changes(id)));
            }
            if subscribers.is_empty() { Difference::default() } else { evaluation.difference() }
        };
        let bounds = (Time::default(), Deadline::after(time), Cap::NONE);
        let news = match states.evaluate(&query.standing, &changed, bounds, work) {
            Ok(Difference { added, removed }) if added.is_empty() && removed.is_empty() => continue,
            Ok(difference) => {
                Ok(Arc::new(ResultChange { commit: commit.unwrap_or_default(), difference }))
            }
            Err(cause) => {
                ids.into_iter().for_each(|id| _ = followed.summaries.entry(id).or_default());
                Err(SubscriptionEnd::Failed(cause.to_string()))
            }
        };
        followed.notices.push(Notice { subscribers, news });
    }
    followed
}
