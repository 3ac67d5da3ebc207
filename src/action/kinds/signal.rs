//! `ev:Signal`: an event of an External rule, with the fields of the firing.

use serde::{Deserialize, Serialize};
use triplewire_engine::event::{Event, Trace};
use triplewire_engine::rules::{
    ActionKind, ActionProperties, ActionReader, Feedback, Problem, RuleNode,
};
use triplewire_sparql::term::Name;

use crate::action::error::{DeliveryError, Result};
use crate::action::execute::{Attempt, Execute, Receipt};
use crate::action::io::ActionIo;
use crate::outbox::Delivery;

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct Signal {
    /// The name of the External rule.
    rule: Name,
}

impl ActionKind for Signal {
    const CLASS: &str = "Signal";
    const TEMPLATE_TERMS: &[&str] = &[];

    fn read<'g>(node: RuleNode<'g>, reader: ActionReader<'_, 'g>) -> Result<Self, Problem> {
        let event = node.required("event", ":SomeExternalRule")?;
        let rule = reader.rule_name(event)?;
        if !event.all(&["on"]).iter().any(|on| on.ev_term() == Some("External")) {
            let help = "to follow another rule, await it in a stage";
            return Err(event.wrong("an External rule", help));
        }
        Ok(Self { rule })
    }

    fn properties(&self) -> ActionProperties {
        ActionProperties {
            target: Some(self.rule.to_string()),
            feedback: Some(Feedback::Event(self.rule.clone())),
            ..ActionProperties::default()
        }
    }
}

impl Execute for Signal {
    type Client = ();

    async fn execute(
        &self,
        attempt: &Attempt<'_, impl ActionIo>,
        deliveries: &[Delivery],
    ) -> Result<Receipt> {
        let rules = attempt.io.rules();
        let cause = &attempt.firing().event;
        let external = rules.external(&self.rule).map_err(DeliveryError::permanent)?;
        let fields = external.adopt(&cause.fields).map_err(DeliveryError::permanent)?;
        let event = Event {
            trace: Trace { chain: attempt.chain()?, ..Trace::default() },
            causes: [cause.into()].into(),
            ..Event::new(self.rule.clone(), cause.time, fields)
        };
        attempt.io.signal(event, deliveries[0].id).await?;
        Ok(Receipt::new("the signal was sent"))
    }
}
