//! Runs the deliveries that the outbox hands out, and answers the engine's questions.
//!
//! [`Runner`] decides what to do and what came of it. All that it does goes through [`ConditionIo`], which
//! is the network in a server, and a store in memory in a rule test.

mod charset;
mod condition;
mod dispatch;
mod forward;
mod ground;
mod isolate;
mod mail;
mod message;
mod multipart;
mod nats;
mod publish;
mod remote;
mod reply;
mod retry;
mod secrets;
mod server;
mod soap;
mod wording;

use std::sync::Arc;
use std::time::Duration;

use triplewire_engine::event::{Event, Trace};
use triplewire_engine::rules::{Action, ActionKind, ForEach, RuleSet, Sparql};
use triplewire_engine::template::Place;
use triplewire_sparql::limits::LimitExceeded;
use triplewire_sparql::term::{Fields, Millis, Name, Time, digest};
use url::Url;

use crate::config::{Counted, Limits, RUN_TIME};
use crate::intake::external;
use crate::outbox::{AttemptEvent, Delivery, DeliveryBatch, DeliveryResult, FiringRecord, Outcome};
use crate::pipeline::EventBatch;
pub use dispatch::Dispatcher;
pub use forward::FORWARD_PATH;
pub use ground::{DatasetClient, LocalDataset, Select, Update};
use isolate::isolate;
pub use mail::{Email, Mailer, Options as MailOptions};
pub use message::{Message, Reply};
pub use nats::{NatsLogin, NatsServers};
pub use publish::{Publication, Publisher};
pub use retry::DeliveryError;
pub use secrets::{SECRET_PREFIX, Secrets, signer};
pub use server::{Clients, LiveIo};
use wording::TemplateContext;

type Result<T> = std::result::Result<T, DeliveryError>;

/// What follows from an attempt, and what came back, in words.
type Success = (DeliveryResult, String);

/// The world, as far as conditions touch it.
pub trait ConditionIo {
    fn now(&self) -> Time;
    /// The value of a secret, if it may go to this URL.
    fn secret(
        &self,
        name: &str,
        url: &Url,
        is_trusted: bool,
    ) -> std::result::Result<String, String>;
    /// Takes the secrets out of what another server has said.
    fn hide(&self, text: String) -> String;
    async fn rows(&self, select: Select) -> Result<Vec<Fields>>;
    async fn send(&self, message: Message) -> Result<Reply>;
}

/// What only actions do to it.
pub trait ActionIo: ConditionIo {
    fn rules(&self) -> Arc<RuleSet>;
    async fn update(&self, update: Update) -> Result<()>;
    async fn signal(&self, signal: EventBatch) -> Result<()>;
    async fn mail(&self, letter: Email) -> Result<()>;
    async fn publish(&self, publication: Publication) -> Result<()>;
    fn log(&self, action: &Action, notice: &FiringRecord, line: &str);
}

pub struct Runner<R> {
    pub reach: R,
    /// The id of the data directory.
    pub directory: Name,
    pub limits: Limits,
}

impl<R: ActionIo> Runner<R> {
    pub async fn run(&self, DeliveryBatch { lane, action, deliveries }: &DeliveryBatch) -> Outcome {
        let (start, mut rest) = (self.reach.now(), &deliveries[..]);
        let (mut fates, mut attempts) = (Vec::new(), Vec::new());
        let needs_rows = |delivery: &Delivery| action.for_each.is_some() && !delivery.is_row;
        let mut size = action.batch().unwrap_or(1);
        while let [first, ..] = rest {
            let together =
                &rest[..rest.iter().take(size).take_while(|it| !needs_rows(it)).count().max(1)];
            let began = self.reach.now();
            let result = match &action.for_each {
                Some(for_each) if needs_rows(first) => {
                    isolate(self.split(action, for_each, first)).await
                }
                _ => isolate(self.attempt(action, together)).await,
            };
            let millis = began.until(self.reach.now()).as_millis() as u64;
            let tried = match &result {
                Ok((DeliveryResult::Split(rows), _)) => AttemptEvent::Split { rows: rows.len() },
                Ok((_, answer)) | Err(DeliveryError { error: answer, .. }) => AttemptEvent::Tried {
                    millis,
                    succeeded: result.is_ok(),
                    answer: answer.clone(),
                },
            };
            attempts.extend(together.iter().filter_map(|it| it.entry(began, tried.clone())));
            match result.map(|(fate, _)| fate) {
                Ok(DeliveryResult::Done(answers)) => fates.extend(
                    together.iter().map(|it| (it.id, DeliveryResult::Done(answers.clone()))),
                ),
                // The receiver may object to one firing of a batch, so each gets a chance alone.
                Err(DeliveryError { wait: None, .. }) if together.len() > 1 => {
                    size = 1;
                    continue;
                }
                Ok(split) => {
                    fates.push((first.id, split));
                    break;
                }
                Err(rejection) => {
                    let (rejection, retry_for) = match action.effect {
                        // The centre would take a dead letter for a repeat, once later ones have come.
                        ActionKind::Forward(_) => {
                            let wait = Some(rejection.wait.unwrap_or_default());
                            (DeliveryError { wait, ..rejection }, Duration::MAX)
                        }
                        _ => (rejection, own_or(action.retry_for, self.limits.retry_for)),
                    };
                    let failure = rejection.after(
                        first.failure.as_ref(),
                        self.reach.now(),
                        retry_for,
                        together.len(),
                    );
                    let is_dead = failure.retry_at.is_none();
                    let failed = together.iter().take(if is_dead { together.len() } else { 1 });
                    fates.extend(failed.map(|it| (it.id, DeliveryResult::Failed(failure.clone()))));
                    // These are journaled as they take effect. If a dead letter before one were not
                    // in the journal by then, a crash would let it run again, and out of order.
                    let is_journaled = matches!(
                        action.effect,
                        ActionKind::Update { endpoint: None, .. } | ActionKind::Signal(_)
                    );
                    if !is_dead || is_journaled {
                        break;
                    }
                }
            }
            rest = &rest[together.len()..];
            if action.batch().is_none() && start.until(self.reach.now()) > RUN_TIME {
                break;
            }
        }
        Outcome { lane: *lane, action: action.id.clone(), fates, attempts }
    }

    async fn split(&self, action: &Action, rows: &ForEach, whole: &Delivery) -> Result<Success> {
        let timeout = own_or(action.timeout, self.limits.action_timeout);
        let rows = self.select(&rows.select, &whole.notice, timeout, None).await?;
        Ok((DeliveryResult::Split(rows), String::new()))
    }

    /// Only a batch has several deliveries.
    async fn attempt(&self, action: &Action, deliveries: &[Delivery]) -> Result<Success> {
        let (Delivery { id, notice, .. }, timeout) =
            (&deliveries[0], own_or(action.timeout, self.limits.action_timeout));
        let wording = TemplateContext::new(&self.directory, notice);
        let receipt = match &action.effect {
            ActionKind::Webhook(_) | ActionKind::Soap(_) => {
                let notices = Vec::from_iter(deliveries.iter().map(|it| &it.notice));
                let (answers, receipt) = self
                    .call(action, self.webhook_id(action, deliveries), &notices, timeout)
                    .await?;
                return Ok((DeliveryResult::Done(answers), receipt));
            }
            ActionKind::Update { update, endpoint: Some(endpoint) } => {
                let mut message = self.message(&action.name, endpoint, &wording, timeout)?;
                message.id = self.webhook_id(action, deliveries);
                message.wants_reply = false;
                self.reach.send(remote::update(message, update, notice)?).await?.success()?;
                "the endpoint took the update"
            }
            ActionKind::Update { update, endpoint: None } => {
                let (text, chain) = (update.clone(), self.chain(&notice.event)?);
                self.reach
                    .update(Update { text, notice: notice.clone(), delivery: *id, chain })
                    .await?;
                "the update was committed"
            }
            ActionKind::Signal(rule) => {
                let (rules, cause) = (self.reach.rules(), &notice.event);
                let fields = external(&rules, rule)
                    .map_err(DeliveryError::last)?
                    .adopt(&cause.fields)
                    .map_err(DeliveryError::last)?;
                let trace = Trace { chain: self.chain(cause)?, ..Trace::default() };
                let event = Event {
                    trace,
                    causes: [cause.into()].into(),
                    ..Event::new(rule.clone(), cause.time, fields)
                };
                self.reach
                    .signal(EventBatch {
                        events: vec![event],
                        delivery: Some(*id),
                        ..EventBatch::default()
                    })
                    .await?;
                "the signal was sent"
            }
            ActionKind::Mail(mail) => {
                self.reach.mail(Email::write(action, mail, &wording, timeout)?).await?;
                "the mail server took the message"
            }
            ActionKind::Publish(publish) => {
                self.reach.publish(Publication::write(action, publish, &wording, timeout)?).await?;
                "JetStream took the message"
            }
            ActionKind::Forward(centre) => {
                self.forward(action, centre, deliveries, timeout).await?;
                "the centre took the firing"
            }
            ActionKind::Log(body) => {
                let line = body
                    .as_ref()
                    .map(|body| wording.render("body", body, Place::Line))
                    .transpose()?;
                self.reach.log(action, notice, &line.unwrap_or_else(|| wording.cloud_event()));
                "the line was logged"
            }
        };
        Ok((DeliveryResult::done(), receipt.into()))
    }

    /// The id of the request that has these deliveries.
    fn webhook_id(&self, action: &Action, deliveries: &[Delivery]) -> String {
        let id_of = |delivery: &Delivery| delivery.webhook_id(&self.directory);
        match action.batch() {
            Some(_) => format!("batch-{:032x}", digest(deliveries.iter().map(id_of))),
            None => id_of(&deliveries[0]),
        }
    }

    /// The chain of an update or signal that a firing makes.
    fn chain(&self, event: &Event) -> Result<Vec<Name>> {
        let chain = [&event.trace.chain[..], std::slice::from_ref(&event.rule)].concat();
        if chain.len() <= self.limits.max_chain {
            return Ok(chain);
        }
        let earlier = event.trace.chain.iter().rposition(|rule| *rule == event.rule);
        let (kind, rules) =
            earlier.map_or(("chain", &chain[..]), |start| ("loop", &chain[start..]));
        let (rules, limit) = (rules.join(" → "), self.limits.max_chain);
        let what =
            format!("the {kind} {rules} was stopped at the limit of {limit} updates and signals");
        Err(DeliveryError::last(LimitExceeded::new("max-chain", what).counted()))
    }
}

impl<R: ConditionIo> Runner<R> {
    /// Runs a rule's query on the dataset.
    async fn select(
        &self,
        text: &Sparql,
        notice: &FiringRecord,
        timeout: Duration,
        most: Option<usize>,
    ) -> Result<Vec<Fields>> {
        let select = Select { text: text.clone(), notice: notice.clone(), timeout, most };
        let rows = self.reach.rows(select).await?;
        Ok(rows.into_iter().map(|row| news(row, notice)).collect())
    }
}

/// A row without the fields that its query passed on, which an evaluator may have respelt.
fn news(mut row: Fields, notice: &FiringRecord) -> Fields {
    notice.event.fields.iter().for_each(|(name, _)| row.remove(name));
    row
}

fn own_or(own: Option<Millis>, setting: Duration) -> Duration {
    own.map_or(setting, |millis| Duration::from_millis(millis.unsigned_abs()))
}
