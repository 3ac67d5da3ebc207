//! Runs the deliveries that the outbox hands out, and tells how they went.

mod retry;
mod secrets;
mod webhook;

use std::time::{Duration, Instant, SystemTime};

use reqwest::Client;
use reqwest::redirect::Policy;
use tracing::{error, info, warn};

use retry::Rejection;
pub use secrets::{SECRET_PREFIX, Secrets};
use webhook::Attempt;

use crate::event::Millis;
use crate::limits::{Limits, RUN_TIME};
use crate::outbox::{Outcome, Run, firing_id};
use crate::outside;
use crate::rules::{Action, Effect};

pub struct Runner {
    client: Client,
    pub secrets: Secrets,
    /// The id of the data directory.
    directory: String,
    limits: Limits,
}

impl Runner {
    pub fn new(secrets: Secrets, directory: String, limits: Limits) -> reqwest::Result<Self> {
        let client = outside::client(|builder| builder.redirect(Policy::none()))?;
        Ok(Self { client, secrets, directory, limits })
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
                match failure.retry_at {
                    Some(at) => warn!(
                        "action {} failed for {id}: {}; next attempt at {at}",
                        action.name, failure.error
                    ),
                    None => error!(
                        "action {} failed for {id}: {}; it is now a dead letter",
                        action.name, failure.error
                    ),
                }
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

    async fn attempt(&self, action: &Action, id: &str, event: &str) -> Result<(), Rejection> {
        match &action.effect {
            Effect::Webhook(webhook) => {
                let timeout = own_or(action.timeout, self.limits.action_timeout);
                Attempt { webhook, id, event, timeout }.send(&self.client, &self.secrets).await
            }
            Effect::Log { body } => {
                info!(target: "action", "{}: {}", action.name, body.as_deref().unwrap_or(event));
                Ok(())
            }
        }
    }
}

fn own_or(own: Option<Millis>, setting: Duration) -> Duration {
    own.map_or(setting, |millis| Duration::from_millis(millis.unsigned_abs()))
}
