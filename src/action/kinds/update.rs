//! `ev:SparqlUpdate`: an update of the dataset itself, or of another endpoint.

use serde::{Deserialize, Serialize};
use spargebra::GraphUpdateOperation as Operation;
use triplewire_engine::rules::{
    ActionKind, ActionProperties, ActionReader, Feedback, Problem, RuleNode, Shape, Sparql, Target,
    query,
};
use triplewire_sparql::{Part, Step, Tokens, Usage};

use crate::action::dataset::DatasetUpdate;
use crate::action::error::Result;
use crate::action::execute::{Attempt, Execute, Receipt};
use crate::action::io::ActionIo;
use crate::action::remote_sparql;
use crate::outbox::Delivery;

#[derive(Serialize, Deserialize)]
pub struct SparqlUpdate {
    update: Sparql,
    endpoint: Option<Target>,
}

impl ActionKind for SparqlUpdate {
    const CLASS: &str = "SparqlUpdate";
    const STORED_NAME: &str = "Update";
    const TEMPLATE_TERMS: &[&str] = &["endpoint", "header"];
    const OTHER_TERMS: &[&str] = &["update", "secret"];

    fn read<'g>(node: RuleNode<'g>, reader: ActionReader<'_, 'g>) -> Result<Self, Problem> {
        let literal = node.required("update", "\"INSERT { … } WHERE { … }\"")?;
        let endpoint = reader.target(node, "endpoint")?;
        let steps = query::update(literal)?;
        // Another endpoint has its own functions, and decides for itself which hosts it calls.
        if endpoint.is_none() {
            for step in steps {
                check_local_step(step, literal, reader)?;
            }
        }
        Ok(Self { update: query::sparql(literal)?, endpoint })
    }

    fn properties(&self) -> ActionProperties {
        match &self.endpoint {
            Some(endpoint) => ActionProperties {
                target: Some(endpoint.url.text().into()),
                sends_webhook_id: true,
                ..ActionProperties::default()
            },
            None => ActionProperties {
                feedback: Some(Feedback::Update(self.update.clone())),
                ..ActionProperties::default()
            },
        }
    }

    fn check_fields(action: RuleNode<'_>, fields: &Shape) -> Result<Option<Problem>, Problem> {
        let Some(literal) = action.one(&["update"])? else { return Ok(None) };
        let mut warning = None;
        for step in query::update(literal)? {
            let Step::Plain {
                operation: Operation::DeleteInsert { delete, insert, mut pattern, .. },
                ..
            } = step
            else {
                continue;
            };
            let mut usage = Usage::of(Part::Pattern(&mut pattern));
            let deleted = delete.iter().map(ToString::to_string);
            let inserted = insert.iter().map(ToString::to_string);
            let templates = Vec::from_iter(deleted.chain(inserted)).join(" ");
            let variables = Tokens::new(&templates).filter_map(|token| token.strip_prefix('?'));
            usage.read.extend(variables.map(str::to_owned));
            query::check_variables(literal, &usage, fields)?;
            if fields.is_open() && usage.matched.iter().any(|name| !fields.declares(name)) {
                warning = Some(literal.problem(
                    "the event's fields are not declared, so a variable of this update matches anything if its field is not posted",
                    "declare the fields of the External rule with ev:field",
                ));
            }
        }
        Ok(warning)
    }
}

fn check_local_step(
    step: Step,
    literal: RuleNode<'_>,
    reader: ActionReader<'_, '_>,
) -> Result<(), Problem> {
    match step {
        Step::Plain { operation: Operation::DeleteInsert { mut pattern, .. }, .. } => {
            query::check_functions(literal, &Usage::of(Part::Pattern(&mut pattern)))?;
            reader.permit_services(literal, &mut pattern)
        }
        Step::Plain { operation: Operation::Load { source, .. }, .. } => {
            let no_url = |_| literal.problem("LOAD must name a URL", "write an http or https one");
            reader.permit_host(literal, &source.as_str().parse().map_err(no_url)?)
        }
        _ => Ok(()),
    }
}

impl Execute for SparqlUpdate {
    type Client = ();

    async fn execute(
        &self,
        attempt: &Attempt<'_, impl ActionIo>,
        deliveries: &[Delivery],
    ) -> Result<Receipt> {
        if let Some(endpoint) = &self.endpoint {
            let mut message = attempt.message(endpoint)?;
            message.wants_reply = false;
            let message = remote_sparql::update(message, &self.update, attempt.firing())?;
            attempt.io.send(message).await?.check_status()?;
            return Ok(Receipt::new("the endpoint took the update"));
        }
        let update = DatasetUpdate {
            text: self.update.clone(),
            firing: attempt.firing().clone(),
            delivery: deliveries[0].id,
            chain: attempt.chain()?,
        };
        attempt.io.update(update).await?;
        Ok(Receipt::new("the update was committed"))
    }
}
