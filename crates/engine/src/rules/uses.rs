//! Checks that an action reads only fields that one of its uses can give it.

use spargebra::GraphUpdateOperation as Operation;
use triplewire_sparql::{Part, Step, Tokens, Usage};

use super::action::Found;
use super::node::{Node, Result};
use super::shape::Shape;
use super::{ActionKind, Problem, query, target};

/// What a template has besides the fields.
const CONTEXT: [&str; 7] = ["rule", "time", "causes", "inserted", "deleted", "fields", "event"];

/// Gives a warning, if the action deserves one.
pub fn check(Found { action, node, given }: &Found<'_>) -> Result<Option<Problem>> {
    let Some(given) = given else { return Ok(None) };
    if let Some(place) = node.one(&["forEach"])? {
        query::check_variables(place, &query::usage(&query::query(place)?), given)?;
    }
    let shape = given.clone().with(&action.columns());
    let parameters = node.each("parameter")?.into_iter().flat_map(|it| it.all(&["value"]));
    for place in node.all(&["where"]).into_iter().chain(parameters) {
        query::check_expression(place, &query::expression(place)?, &shape, "the event")?;
    }
    templates(*node, &shape)?;
    match (&action.effect, node.one(&["update"])?) {
        (ActionKind::Update { .. }, Some(place)) => update(place, &shape),
        _ => Ok(None),
    }
}

/// Checks all templates of an action or a condition.
pub fn templates(node: Node<'_>, shape: &Shape) -> Result<()> {
    let shape = shape.clone().with(&Shape::of(CONTEXT));
    for property in ["url", "endpoint", "endpointaddress", "header", "body", "to", "subject"] {
        // A term in the wrong place is reported as such, so it must not be read here.
        let statements =
            node.graph.about(node.term).filter(|it| it.term() == Some(property) && it.read.get());
        for value in statements.map(|statement| Node::object(node.graph, statement)) {
            for place in value.items()? {
                let template = target::template(place)?;
                if property != "header"
                    && template.secrets().is_none_or(|names| !names.is_empty())
                    && template.variables().contains("secret")
                {
                    return Err(
                        place.problem("a secret can go only into a header", "move it to ev:header")
                    );
                }
                let names = template
                    .variables()
                    .into_iter()
                    .filter(|name| property != "header" || name != "secret");
                names.into_iter().try_for_each(|name| shape.require(&name, "the event", place))?;
            }
        }
    }
    Ok(())
}

/// The names that a Webhook or Soap action reads.
pub fn variables(action: Node<'_>) -> Vec<String> {
    let templates = action
        .all(&["url", "endpointaddress", "header", "body"])
        .into_iter()
        .flat_map(target::template);
    let values = action.each("parameter").into_iter().flatten().flat_map(|it| it.all(&["value"]));
    let expressions = values.flat_map(query::expression);
    let read = expressions.flat_map(|mut it| Usage::of(Part::Expression(&mut it.0)).read);
    templates.flat_map(|template| template.variables()).chain(read).collect()
}

fn update(place: Node<'_>, shape: &Shape) -> Result<Option<Problem>> {
    let mut doubt = None;
    for step in query::update(place)? {
        let Step::Plain {
            operation: Operation::DeleteInsert { delete, insert, mut pattern, .. },
            ..
        } = step
        else {
            continue;
        };
        let mut usage = Usage::of(Part::Pattern(&mut pattern));
        let quads =
            delete.iter().map(ToString::to_string).chain(insert.iter().map(ToString::to_string));
        let text = quads.collect::<Vec<_>>().join(" ");
        usage
            .read
            .extend(Tokens::new(&text).filter_map(|it| it.strip_prefix('?')).map(str::to_owned));
        query::check_variables(place, &usage, shape)?;
        if shape.is_open() && usage.matched.iter().any(|name| !shape.declares(name)) {
            let message = "the event's fields are not declared, so a variable of this update matches anything if its field is not posted";
            doubt = Some(
                place.problem(message, "declare the fields of the External rule with ev:field"),
            );
        }
    }
    Ok(doubt)
}
