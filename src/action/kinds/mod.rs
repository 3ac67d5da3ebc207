//! The kinds of action, one file each.
//!
//! A kind implements [`ActionKind`](triplewire_engine::rules::ActionKind), which has its terms, reads them
//! and is its stored form, and [`Execute`], which runs it. If it talks to a service other than by HTTP,
//! it also has a [`Client`] with settings. One line of `register!` then makes it known to the rule
//! loader, the outbox, the API, the settings, rule tests and the simulation.

use std::sync::Arc;

use triplewire_engine::rules::{ActionKinds, RegisteredKind};

use super::clients::{Client, ClientError, Clients};
use super::error::{DeliveryError, Result};
use super::execute::{Attempt, Execute, Receipt};
use super::io::{ActionIo, ConditionIo};
use super::nats::NatsServers;
use super::secrets::Secrets;
use crate::mqtt::{Broker, MqttSettingError};
use crate::outbox::Delivery;
use crate::outside::AllowList;

/// Declares the module of each kind, and all that has to list the kinds. Execution is generic over the
/// I/O, whose futures are `Send` only in a server, so it cannot go through a trait object.
macro_rules! register {
    ($($module:ident::$kind:ident,)*) => {
        $(pub mod $module;)*

        pub const KINDS: ActionKinds = &[$(RegisteredKind::of::<$module::$kind>()),*];

        // The settings of all kinds. A doc comment would become a part of `--help`.
        #[derive(Clone, clap::Args)]
        #[group(skip)]
        pub struct ActionSettings {
            $(#[command(flatten)] $module: SettingsOf<$module::$kind>,)*
        }

        impl ActionSettings {
            pub fn check(&self) -> Result<(), ClientError> {
                $(ClientOf::<$module::$kind>::check_settings(&self.$module)?;)*
                Ok(())
            }

            pub fn clients(
                &self,
                secrets: Arc<Secrets>,
                allowed: AllowList,
                cluster: Option<&NatsServers>,
            ) -> Result<Clients, ClientError> {
                let mut clients = Clients::new(secrets, allowed)?;
                $(clients.add::<$module::$kind, _>(
                    <ClientOf<$module::$kind> as Client>::new(&self.$module, cluster)?,
                );)*
                Ok(clients)
            }
        }

        pub async fn execute(
            attempt: &Attempt<'_, impl ActionIo>,
            deliveries: &[Delivery],
        ) -> Result<Receipt> {
            $(if let Some(action) = attempt.action.definition.downcast::<$module::$kind>() {
                return action.execute(attempt, deliveries).await;
            })*
            Err(unregistered(attempt.action.definition.class))
        }

        pub async fn call(attempt: &Attempt<'_, impl ConditionIo>) -> Result<Receipt> {
            $(if let Some(action) = attempt.action.definition.downcast::<$module::$kind>() {
                return action.call(attempt).await;
            })*
            Err(unregistered(attempt.action.definition.class))
        }
    };
}

register! {
    webhook::Webhook,
    update::SparqlUpdate,
    mail::Mail,
    soap::Soap,
    publish::Publish,
    forward::Forward,
    signal::Signal,
    log::Log,
}

impl ActionSettings {
    /// The broker of `ev:Publish`, from which External rules get messages too.
    pub fn mqtt_broker(&self) -> Result<Option<Broker>, MqttSettingError> {
        self.publish.mqtt.broker()
    }
}

type ClientOf<Kind> = <Kind as Execute>::Client;
type SettingsOf<Kind> = <ClientOf<Kind> as Client>::Settings;

fn unregistered(class: &str) -> DeliveryError {
    DeliveryError::permanent(format!("this server cannot run an ev:{class}"))
}
