//! A server's connections to other services.

use std::any::Any;
use std::collections::BTreeSet;
use std::error::Error;
use std::sync::Arc;

use tracing::warn;
use triplewire_engine::rules::{Action, ActionKind, RuleSet};

use super::call_limits::CallLimits;
use super::error::Result;
use super::http::{HttpSender, Message, Reply};
use super::nats::NatsServers;
use super::secrets::Secrets;
use crate::outside::AllowList;

/// Why a client cannot be made from its settings. Each kind has its own error type.
pub type ClientError = Box<dyn Error + Send + Sync>;

/// The client of a service that one kind of action sends to.
pub trait Client: Sized + Send + Sync + 'static {
    /// These become flags, variables and keys of the settings file, for servers and workers.
    type Settings: clap::Args + Clone;

    /// `cluster` has the NATS servers of the cluster that this process is a part of, if any.
    fn new(settings: &Self::Settings, cluster: Option<&NatsServers>) -> Result<Self, ClientError>;

    /// Finds a mistake in the settings before anything starts.
    fn check_settings(_settings: &Self::Settings) -> Result<(), ClientError> {
        Ok(())
    }

    /// What to warn of if an action of its kind needs a service that the settings do not name.
    fn missing_service(&self, _action: &Action) -> Option<String> {
        None
    }
}

/// The client of a kind that needs none.
impl Client for () {
    type Settings = ();

    fn new((): &(), _: Option<&NatsServers>) -> Result<Self, ClientError> {
        Ok(())
    }
}

pub struct Clients {
    pub secrets: Arc<Secrets>,
    pub allowed: AllowList,
    pub call_limits: CallLimits,
    http: HttpSender,
    of_kinds: Vec<KindClient>,
}

struct KindClient {
    class: &'static str,
    client: Box<dyn Any + Send + Sync>,
    missing_service: fn(&dyn Any, &Action) -> Option<String>,
}

impl Clients {
    pub(super) fn new(secrets: Arc<Secrets>, allowed: AllowList) -> reqwest::Result<Self> {
        Ok(Self {
            secrets,
            call_limits: CallLimits::in_real_time(),
            http: HttpSender::new(allowed.clone())?,
            allowed,
            of_kinds: Vec::new(),
        })
    }

    pub(super) fn add<K: ActionKind, C: Client>(&mut self, client: C) {
        self.of_kinds.push(KindClient {
            class: K::CLASS,
            client: Box::new(client),
            missing_service: |client, action| client.downcast_ref::<C>()?.missing_service(action),
        });
    }

    pub(super) fn get<C: Client>(&self) -> Option<&C> {
        self.of_kinds.iter().find_map(|kind| kind.client.downcast_ref())
    }

    pub async fn send(&self, message: Message) -> Result<Reply> {
        self.http.send(message).await
    }

    /// Warns of each service that the rules need, and that the settings do not name.
    pub fn warn_of_missing_services(&self, rules: &RuleSet) {
        let warnings = rules.actions.values().filter_map(|action| {
            let kind = self.of_kinds.iter().find(|kind| kind.class == action.definition.class)?;
            (kind.missing_service)(&*kind.client, action)
        });
        for warning in BTreeSet::from_iter(warnings) {
            warn!("{warning}");
        }
    }
}
