//! Runs the deliveries that the outbox hands out, and tells how they went.

mod retry;
mod secrets;
mod webhook;

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use reqwest::Client;
use reqwest::redirect::Policy;
use tracing::{error, info, warn};

use retry::Rejection;
pub use secrets::{SECRET_PREFIX, Secrets};
use webhook::Attempt;

use crate::event::{Millis, Name};
use crate::limits::{Limits, RUN_TIME};
use crate::outbox::{Failure, Outcome, Run, firing_id};
use crate::outside;
use crate::rules::{Action, Effect};

pub struct Runner {
    client: Client,
    pub secrets: Secrets,
    /// The id of the data directory.
    directory: String,
    limits: Limits,
    /// When each action last logged a retry.
    warned: Mutex<HashMap<Name, Instant>>,
}

impl Runner {
    pub fn new(secrets: Secrets, directory: String, limits: Limits) -> reqwest::Result<Self> {
        let client = outside::client(|builder| builder.redirect(Policy::none()))?;
        Ok(Self { client, secrets, directory, limits, warned: Mutex::default() })
    }

    pub async fn run(&self, run: Run) -> Outcome {
        let Run { lane, action, deliveries } = run;
        let mut outcome =
            Outcome { lane, action: action.id.clone(), delivered: Vec::new(), failed: None };
        let start = Instant::now();
        for delivery in deliveries {
            let id = firing_id(&self.directory, delivery.number);
            if let Err(rejection) = self.attempt(&action, &id, &delivery.event).await {
                let retry_for = own_or(action.retry_for, self.limits.retry_for);
                let failure =
                    rejection.after(delivery.failure.as_ref(), SystemTime::now().into(), retry_for);
                self.log(&action, &id, &failure);
                outcome.failed = Some((delivery.number, failure));
                break;
            }
            outcome.delivered.push(delivery.number);
            if start.elapsed() > RUN_TIME {
                break;
            }
        }
        outcome
    }

    /// A receiver that is down fails for every key, so an action's retries get a line a second.
    fn log(&self, action: &Action, id: &str, failure: &Failure) {
        let cause = format!("action {} failed for {id}: {}", action.name, failure.error);
        let Some(at) = failure.retry_at else { return error!("{cause}; it is now a dead letter") };
        let mut warned = self.warned.lock().unwrap_or_else(PoisonError::into_inner);
        if warned.get(&action.id).is_none_or(|last| last.elapsed() > Duration::from_secs(1)) {
            warned.insert(action.id.clone(), Instant::now());
            warn!("{cause}; next attempt at {at}");
        }
    }

    async fn attempt(&self, action: &Action, id: &str, event: &str) -> Result<(), Rejection> {
        match &action.effect {
            Effect::Webhook(webhook) => {
                let timeout = own_or(action.timeout, self.limits.action_timeout);
                Attempt { webhook, id, event, timeout }.send(&self.client, &self.secrets).await
            }
            Effect::Log { body } => {
                info!("{}: {}", action.name, body.as_deref().unwrap_or(event));
                Ok(())
            }
        }
    }
}

fn own_or(own: Option<Millis>, setting: Duration) -> Duration {
    own.map_or(setting, |millis| Duration::from_millis(millis.unsigned_abs()))
}
