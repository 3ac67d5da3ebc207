//! Queries and updates for another SPARQL endpoint. Fields go into the algebra, which is then printed.

use http::header::{ACCEPT, CONTENT_TYPE};
use oxrdf::Term;
use spargebra::GraphUpdateOperation;
use triplewire_engine::rules::Sparql;
use triplewire_sparql::term::lexical::check_iri;
use triplewire_sparql::term::{Fields, Scope};
use triplewire_sparql::{Part, Spelling, Step};
use url::form_urlencoded;

use super::{DeliveryError, Message, Reply, Result};
use crate::outbox::FiringRecord;
use crate::outside::RESULTS;
use crate::outside::results::{self, Results};

pub fn query(message: Message, text: &Sparql, notice: &FiringRecord) -> Result<Message> {
    let (mut query, scope) = (text.query().map_err(DeliveryError::last)?, scope(notice));
    triplewire_sparql::substitute(
        Part::Pattern(triplewire_sparql::pattern_of(&mut query)),
        &|name| scope.lookup(name),
    );
    form(message.or_header(ACCEPT, RESULTS)?, "query", &triplewire_sparql::print::query(query))
}

pub fn update(message: Message, text: &Sparql, notice: &FiringRecord) -> Result<Message> {
    let (steps, scope) = (
        triplewire_sparql::parse_update(&triplewire_sparql::parser(), &text.text, Spelling::Normal),
        scope(notice),
    );
    let print = |step| match step {
        Step::Plain { mut operation, .. } => {
            if let GraphUpdateOperation::DeleteInsert { delete, insert, pattern, .. } =
                &mut operation
            {
                triplewire_sparql::substitute(Part::Pattern(pattern), &|name| scope.lookup(name));
                triplewire_sparql::fill_templates(delete, insert, pattern, &scope);
            }
            triplewire_sparql::print::operation(operation)
        }
        Step::Transfer { from, to, silent, clears_target, drops_source } => {
            let verb = if drops_source {
                "MOVE"
            } else if clears_target {
                "COPY"
            } else {
                "ADD"
            };
            format!("{verb} {}{from} TO {to}", if silent { "SILENT " } else { "" })
        }
    };
    let operations: Vec<_> = steps.map_err(DeliveryError::last)?.into_iter().map(print).collect();
    form(message, "update", &operations.join(" ;\n"))
}

/// A term that SPARQL cannot spell is at no other endpoint, so it counts as missing.
fn scope(notice: &FiringRecord) -> Scope {
    let can_spell = |term: &Term| match term {
        Term::NamedNode(iri) => check_iri(iri.as_str()).is_ok(),
        Term::BlankNode(_) => false,
        Term::Literal(literal) => check_iri(literal.datatype().as_str()).is_ok(),
    };
    let Scope { fields, declared } = notice.scope();
    Scope {
        declared: declared.iter().chain(fields.iter().map(|(name, _)| name)).cloned().collect(),
        fields: fields
            .iter()
            .filter(|(_, value)| can_spell(&value.term()))
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect(),
    }
}

fn form(message: Message, name: &str, text: &str) -> Result<Message> {
    let body = form_urlencoded::Serializer::new(String::new()).append_pair(name, text).finish();
    message.finish("application/x-www-form-urlencoded", body)
}

/// A true ASK has one empty row.
pub fn first_row(reply: Reply) -> Result<Option<Fields>> {
    let (media_type, body) = (reply.headers.get(CONTENT_TYPE).cloned(), reply.success()?);
    let media_type = media_type.as_ref().and_then(|value| value.to_str().ok());
    Ok(match results::read(media_type, &body).map_err(DeliveryError::last)? {
        Results::Boolean(holds) => holds.then(Fields::default),
        Results::Solutions(_, rows) => rows.first().map(Fields::of_row),
    })
}
