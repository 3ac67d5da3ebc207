//! Runs one errand so that it always has a result, even if it panics.
//!
//! A lane waits for the outcome of its run, and a key for the answer to its question. Without one,
//! they would wait until a restart.

use std::future::poll_fn;
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::time::Duration;

use futures_util::FutureExt;

use crate::action::{Act, Reach, Rejection, Runner};
use crate::engine::{Answer, Question};
use crate::limits::{RUN_TIME, Syntax};
use crate::outbox::{Fate, Happening, Outcome, Run};
use crate::rules::{Action, Effect};

const PANICKED: &str = "Triplewire panicked; the log has the cause";

impl<R: Act> Runner<R> {
    /// Runs the deliveries one request at a time, so that a panic fails only the request that caused it.
    pub async fn deliver(&self, run: &Run) -> Outcome {
        let Run { lane, action, deliveries } = run;
        let start = self.reach.now();
        let mut outcome = Outcome {
            lane: *lane,
            action: action.id.clone(),
            fates: Vec::new(),
            attempts: Vec::new(),
        };
        for together in deliveries.chunks(action.batch().unwrap_or(1)) {
            let request =
                Run { lane: *lane, action: action.clone(), deliveries: together.to_vec() };
            let tried = isolate(self.run(&request)).await;
            let Outcome { fates, attempts, .. } = tried.unwrap_or_else(|| self.panicked(&request));
            let goes_on = fates.len() == together.len()
                && fates.iter().all(|(_, fate)| lets_next_start(action, fate));
            outcome.fates.extend(fates);
            outcome.attempts.extend(attempts);
            if !goes_on || start.until(self.reach.now()) > RUN_TIME {
                break;
            }
        }
        outcome
    }

    /// The same request would panic again, so its deliveries become dead letters.
    fn panicked(&self, Run { lane, action, deliveries }: &Run) -> Outcome {
        let now = self.reach.now();
        let rejection = match action.effect {
            // The centre would take a dead letter for a repeat, once later ones have come.
            Effect::Forward(_) => Rejection::passing(PANICKED),
            _ => Rejection::last(PANICKED),
        };
        let earlier = deliveries[0].failure.as_ref();
        let failure = rejection.after(earlier, now, Duration::MAX, deliveries.len());
        let failed = if failure.retry_at.is_none() { &deliveries[..] } else { &deliveries[..1] };
        let tried = Happening::Tried { millis: 0, succeeded: false, answer: PANICKED.into() };
        Outcome {
            lane: *lane,
            action: action.id.clone(),
            fates: failed
                .iter()
                .map(|delivery| (delivery.id, Fate::Failed(failure.clone())))
                .collect(),
            attempts: deliveries
                .iter()
                .filter_map(|delivery| delivery.entry(now, tried.clone()))
                .collect(),
        }
    }
}

impl<R: Reach> Runner<R> {
    /// A panic counts as a failure of the condition.
    pub async fn ask(&self, question: &Question) -> Answer {
        let answer = isolate(self.answer(question)).await;
        answer.unwrap_or_else(|| question.answer(Err(PANICKED.into())))
    }
}

/// Whether the next delivery of a lane may start before this fate is in the journal.
fn lets_next_start(action: &Action, fate: &Fate) -> bool {
    // Such a delivery is journaled as it takes effect. If a dead letter before it were not in the
    // journal by then, a crash would let that one run again, and out of order.
    let is_journaled =
        matches!(action.effect, Effect::Update { endpoint: None, .. } | Effect::Signal(_));
    match fate {
        Fate::Done(_) => true,
        Fate::Failed(failure) => failure.retry_at.is_none() && !is_journaled,
        Fate::Split(_) => false,
    }
}

/// Gives nothing if `work` panics. The SPARQL that it parses is that of stored rules.
async fn isolate<T>(work: impl Future<Output = T>) -> Option<T> {
    let mut work = pin!(AssertUnwindSafe(work).catch_unwind());
    poll_fn(|context| Syntax::stored().apply(|| work.as_mut().poll(context))).await.ok()
}
