//! A satellite's firings on their way to its centre.

use std::time::Duration;

use http::StatusCode;
use serde_json::{Value as Json, json};
use triplewire_engine::rules::{Action, Target};
use triplewire_sparql::limits::QUOTED_CHARS;
use triplewire_sparql::term::json::bindings;

use super::wording::TemplateContext;
use super::{ConditionIo, DeliveryError, Result, Runner};
use crate::outbox::Delivery;

pub const FORWARD_PATH: &str = "/-/api/forwarded";

impl<R: ConditionIo> Runner<R> {
    pub(super) async fn forward(
        &self,
        action: &Action,
        centre: &Target,
        deliveries: &[Delivery],
        timeout: Duration,
    ) -> Result<()> {
        let firings = deliveries.iter().map(|Delivery { id, notice, .. }| {
            let event = &notice.event;
            let (time, bindings) = (event.time.to_string(), bindings(&event.fields));
            json!({"number": id, "rule": event.rule, "time": time, "bindings": bindings})
        });
        let Delivery { lane, notice, .. } = &deliveries[0];
        let sender = format!("{}/{lane:032x}", self.directory);
        let body = json!({"sender": sender, "firings": Json::from_iter(firings)});
        let wording = TemplateContext::new(&self.directory, notice);
        let mut message = self.message(&action.name, centre, &wording, timeout)?;
        let path = format!("{}{FORWARD_PATH}", message.url.path().trim_end_matches('/'));
        message.url.set_path(&path);
        let reply = self.reach.send(message.finish("application/json", body.to_string())?).await?;
        if reply.status == StatusCode::ACCEPTED {
            return Ok(());
        }
        let problem = serde_json::from_str::<Json>(&reply.body).unwrap_or_default();
        let detail = problem["detail"].as_str().unwrap_or("is that a Triplewire server?");
        let detail = String::from_iter(self.reach.hide(detail.into()).chars().take(QUOTED_CHARS));
        let error = format!("the centre answered {}: {detail}", reply.status);
        let wait =
            reply.retry_after().or((!reply.status.is_client_error()).then_some(Duration::ZERO));
        Err(DeliveryError { error, wait })
    }
}
