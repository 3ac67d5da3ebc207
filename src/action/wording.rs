//! A firing as templates see it.

use std::sync::OnceLock;

use serde_json::{Value as Json, json};
use triplewire_engine::rules::Action;
use triplewire_engine::template::{self, Context, Place, Template};
use triplewire_sparql::term::json::{plain, plain_value};
use triplewire_sparql::term::{Fields, Value, digest};

use super::{DeliveryError, Result};
use crate::outbox::FiringRecord;

pub struct TemplateContext<'a> {
    directory: &'a str,
    pub notice: &'a FiringRecord,
    context: OnceLock<Context>,
}

impl<'a> TemplateContext<'a> {
    pub fn new(directory: &'a str, notice: &'a FiringRecord) -> Self {
        Self { directory, notice, context: OnceLock::new() }
    }

    pub fn id(&self) -> String {
        self.notice.id(self.directory)
    }

    /// Mail programs and JetStream drop a second message with the same id, so each action has its own.
    pub fn id_for(&self, action: &Action) -> String {
        format!("{}.{:08x}", self.id(), digest([&*action.id]) as u32)
    }

    pub fn cloud_event(&self) -> String {
        self.notice.cloud_event(self.directory).to_string()
    }

    /// A field hides a name of the context.
    pub fn context(&self) -> &Context {
        self.context.get_or_init(|| {
            let (event, cloud_event) =
                (&self.notice.event, self.notice.cloud_event(self.directory));
            let quads = event.quads.as_deref().cloned().unwrap_or_default();
            let list = |quads: &[Fields]| Json::from_iter(quads.iter().map(plain));
            let mut context = json!({
                "rule": event.rule,
                "time": cloud_event["time"],
                "causes": cloud_event["data"]["causes"],
                "inserted": list(&quads.inserted),
                "deleted": list(&quads.deleted),
                "fields": cloud_event["data"]["fields"],
                "event": cloud_event,
            });
            event.fields.iter().for_each(|(name, value)| context[&**name] = of_field(value));
            template::context(&context)
        })
    }

    /// The same firing gives the same text, so a failure is final.
    pub fn render(&self, property: &str, template: &Template, place: Place) -> Result<String> {
        if template.is_fixed() {
            return Ok(template.start().to_owned());
        }
        template
            .render(place, self.context())
            .map_err(|cause| DeliveryError::last(format!("ev:{property}: {cause}")))
    }
}

/// A decimal that was written without a fraction is shown without one.
fn of_field(value: &Value) -> Json {
    let plain = plain_value(value);
    value.text().parse::<i64>().ok().filter(|_| plain.is_number()).map_or(plain, Json::from)
}
