//! The real world: the dataset, the network, and the log.

use std::sync::Arc;

use reqwest::Client;
use reqwest::redirect::Policy;
use tokio::sync::watch;
use tracing::info;
use triplewire_engine::limits::MESSAGE_BYTES;
use triplewire_engine::rules::{Action, RuleSet};
use triplewire_sparql::term::{Fields, Time};
use url::Url;

use super::{
    ActionIo, ConditionIo, DatasetClient, DeliveryError, Email, Mailer, Message, Publication,
    Publisher, Reply, Result, Secrets, Select, Update, charset, multipart,
};
use crate::outbox::FiringRecord;
use crate::outside::{self, AllowList, NOT_ALLOWED, describe, read_body};
use crate::pipeline::{EventBatch, Handle, Proposal};
use crate::xml::XmlError;

/// How much of a reply that nobody needs is read, so that its connection can be used again.
const UNWANTED_BYTES: usize = 64 << 10;

/// The ways to other servers.
pub struct Clients {
    pub secrets: Arc<Secrets>,
    pub mailer: Mailer,
    pub publisher: Publisher,
    allowed: AllowList,
    /// For any host, and for those of the allow-list.
    trusted: Client,
    guarded: Client,
}

impl Clients {
    pub fn new(
        secrets: Arc<Secrets>,
        mailer: Mailer,
        publisher: Publisher,
        allowed: AllowList,
    ) -> reqwest::Result<Self> {
        let trusted = outside::client(|it| it.redirect(Policy::none()))?;
        let guarded = outside::client(|it| allowed.guard(it.redirect(Policy::none())))?;
        Ok(Self { secrets, mailer, publisher, allowed, trusted, guarded })
    }
}

pub struct LiveIo {
    pub links: Arc<Clients>,
    pub ground: Arc<dyn DatasetClient>,
    pub commits: Handle,
    pub rules: watch::Receiver<Arc<RuleSet>>,
}

impl ConditionIo for LiveIo {
    fn now(&self) -> Time {
        self.commits.clock.now()
    }

    fn secret(
        &self,
        name: &str,
        url: &Url,
        is_trusted: bool,
    ) -> std::result::Result<String, String> {
        self.links.secrets.get(name, Some(url), is_trusted).map(str::to_owned)
    }

    fn hide(&self, text: String) -> String {
        self.links.secrets.hide(text)
    }

    async fn rows(&self, select: Select) -> Result<Vec<Fields>> {
        self.ground.rows(select).await
    }

    async fn send(&self, message: Message) -> Result<Reply> {
        let Message {
            method,
            url,
            is_guarded,
            headers,
            body,
            timeout,
            wants_reply,
            needs_exact_text,
            is_private,
            ..
        } = message;
        let Clients { allowed, trusted, guarded, .. } = &*self.links;
        is_guarded.then(|| allowed.check(&url)).transpose().map_err(DeliveryError::last)?;
        let client = if is_guarded { guarded } else { trusted };
        let request = client.request(method, url).headers(headers).body(body);
        let mut response =
            request.timeout(timeout).send().await.map_err(|error| match describe(error) {
                cause if cause.ends_with(NOT_ALLOWED) => DeliveryError::last(cause),
                cause => DeliveryError::passing(cause),
            })?;
        let is_needed = wants_reply && response.status().is_success();
        let limit = if wants_reply { MESSAGE_BYTES } else { UNWANTED_BYTES };
        let bytes = match read_body(&mut response, limit).await {
            Ok(bytes) => bytes,
            Err(cause) if is_needed => return Err(DeliveryError::passing(cause)),
            Err(_) => Vec::new(),
        };
        let root = multipart::root(response.headers(), &bytes);
        let (headers, bytes) =
            root.as_ref().map_or((response.headers(), &bytes), |root| (&root.headers, &root.bytes));
        let must_decode = is_needed && needs_exact_text;
        let body = match charset::decode(headers, bytes) {
            Ok(text) => text,
            Err(XmlError::Limit(excess)) if must_decode => {
                return Err(DeliveryError::passing(excess));
            }
            // A web page may name its encoding in its own markup, and is only ever quoted.
            Err(error) if must_decode && !charset::is_html(headers) => {
                return Err(DeliveryError::last(format!("the reply cannot be read: {error}")));
            }
            Err(_) => charset::decode_lossy(headers, bytes),
        };
        Ok(Reply {
            status: response.status(),
            headers: response.headers().clone(),
            body,
            is_private,
        })
    }
}

impl ActionIo for LiveIo {
    fn rules(&self) -> Arc<RuleSet> {
        self.rules.borrow().clone()
    }

    async fn update(&self, update: Update) -> Result<()> {
        self.ground.update(update).await
    }

    async fn signal(&self, signal: EventBatch) -> Result<()> {
        Ok(self.commits.submit(Proposal::Signal(signal), None).await.map(drop)?)
    }

    async fn mail(&self, letter: Email) -> Result<()> {
        self.links.mailer.send(letter).await
    }

    fn log(&self, action: &Action, notice: &FiringRecord, line: &str) {
        info!(action = &*action.name, rule = &*notice.event.rule, "{}: {line}", action.name);
    }

    async fn publish(&self, publication: Publication) -> Result<()> {
        self.links.publisher.send(publication).await
    }
}
