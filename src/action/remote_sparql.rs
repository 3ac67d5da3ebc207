//! Queries and updates for another SPARQL endpoint. Fields go into the algebra, which is then printed.

use http::header::{ACCEPT, CONTENT_TYPE};
use oxrdf::TermRef;
use spargebra::GraphUpdateOperation;
use triplewire_engine::rules::Sparql;
use triplewire_sparql::term::lexical::check_iri;
use triplewire_sparql::term::{Fields, Scope, nested};
use triplewire_sparql::{Part, Step, fill_templates, pattern_of, print, substitute};
use url::form_urlencoded;

use super::error::{DeliveryError, Result};
use super::http::{Message, Reply};
use crate::history::FiringRecord;
use crate::outside::RESULTS;
use crate::outside::results::{self, Results};

pub fn query(message: Message, text: &Sparql, firing: &FiringRecord) -> Result<Message> {
    let mut query = text.query().map_err(DeliveryError::permanent)?;
    let scope = printable_scope(firing);
    substitute(Part::Pattern(pattern_of(&mut query)), &|name| scope.lookup(name));
    with_form(message.with_default_header(ACCEPT, RESULTS)?, "query", &print::query(query))
}

pub fn update(message: Message, text: &Sparql, firing: &FiringRecord) -> Result<Message> {
    let steps = text.update().map_err(DeliveryError::permanent)?;
    let scope = printable_scope(firing);
    let operations = Vec::from_iter(steps.into_iter().map(|step| print_step(step, &scope)));
    with_form(message, "update", &operations.join(" ;\n"))
}

fn print_step(step: Step, scope: &Scope) -> String {
    match step {
        Step::Plain { mut operation, .. } => {
            if let GraphUpdateOperation::DeleteInsert { delete, insert, pattern, .. } =
                &mut operation
            {
                substitute(Part::Pattern(pattern), &|name| scope.lookup(name));
                fill_templates(delete, insert, pattern, scope);
            }
            print::operation(operation)
        }
        Step::Transfer { from, to, silent, clears_target, drops_source } => {
            let verb = match (drops_source, clears_target) {
                (true, _) => "MOVE",
                (false, true) => "COPY",
                (false, false) => "ADD",
            };
            format!("{verb} {}{from} TO {to}", if silent { "SILENT " } else { "" })
        }
    }
}

/// A term that SPARQL cannot spell is at no other endpoint, so its field counts as missing.
fn printable_scope(firing: &FiringRecord) -> Scope {
    let is_printable = |term: TermRef<'_>| match term {
        TermRef::NamedNode(iri) => check_iri(iri.as_str()).is_ok(),
        TermRef::Literal(literal) => check_iri(literal.datatype().as_str()).is_ok(),
        TermRef::BlankNode(_) | TermRef::Triple(_) => false,
    };
    let Scope { fields, declared } = firing.scope();
    let printable =
        fields.iter().filter(|(_, value)| nested::leaves(&value.term()).all(is_printable));
    Scope {
        declared: declared.iter().chain(fields.iter().map(|(name, _)| name)).cloned().collect(),
        fields: printable.map(|(name, value)| (name.clone(), value.clone())).collect(),
    }
}

fn with_form(message: Message, name: &str, text: &str) -> Result<Message> {
    let body = form_urlencoded::Serializer::new(String::new()).append_pair(name, text).finish();
    message.with_body("application/x-www-form-urlencoded", body)
}

/// A true ASK has one empty row.
pub fn first_row(reply: Reply) -> Result<Option<Fields>> {
    reply.check_status()?;
    let media_type = reply.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    Ok(match results::read(media_type, &reply.body).map_err(DeliveryError::permanent)? {
        Results::Boolean(holds) => holds.then(Fields::default),
        Results::Solutions(_, rows) => rows.first().map(Fields::of_row),
    })
}
