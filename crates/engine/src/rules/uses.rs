//! Checks that an action reads only fields that one of its uses can give it.

use super::action::FoundAction;
use super::node::{Result, RuleNode};
use super::shape::Shape;
use super::{Problem, query};

/// The names that a template has besides the fields.
const CONTEXT: [&str; 10] = [
    "rule", "time", "causes", "inserted", "deleted", "added", "removed", "rows", "fields", "event",
];

/// The properties whose values are the URLs of requests.
const URLS: [&str; 3] = ["url", "endpoint", "endpointaddress"];

/// Gives a warning, if the action deserves one.
pub fn check(
    FoundAction { action, kind, node, fields }: &FoundAction<'_>,
) -> Result<Option<Problem>> {
    let Some(fields) = fields else { return Ok(None) };
    if let Some(select) = node.one(&["forEach"])? {
        query::check_variables(select, &query::usage(&query::query(select)?), fields)?;
    }
    if let Some(delay) = &action.computed_delay {
        query::check_expression(node.required("delay", "10")?, &delay.expr, fields, "the event")?;
    }
    let shape = fields.clone().with(&action.columns());
    let filters = node.all(&["where"]).into_iter().filter(|_| action.filter.is_some());
    for literal in filters.chain((kind.expressions)(*node)?) {
        query::check_expression(literal, &query::expression(literal)?, &shape, "the event")?;
    }
    check_templates(*node, kind.template_terms, &shape)?;
    (kind.check_fields)(*node, &shape)
}

/// Checks the templates that an action or a condition has under these properties.
pub fn check_templates(node: RuleNode<'_>, properties: &[&str], shape: &Shape) -> Result<()> {
    let shape = shape.clone().with(&Shape::of(CONTEXT));
    for property in properties {
        let is_header = *property == "header";
        for literal in templates(node, property)? {
            let template = literal.template()?;
            let mut variables = template.variables();
            if is_header || (URLS.contains(property) && template.secret().is_some()) {
                variables.remove("secret");
            } else if variables.contains("secret")
                && template.secrets().is_none_or(|names| !names.is_empty())
            {
                let message = "a secret can go only into a header, or be a whole URL";
                return Err(literal.problem(message, "move it to ev:header"));
            }
            for name in variables {
                shape.require(&name, "the event", literal)?;
            }
        }
    }
    Ok(())
}

/// The values of a property, as far as the loader has read them. One that it has not read is in the
/// wrong place, and is reported as such.
fn templates<'g>(node: RuleNode<'g>, property: &str) -> Result<Vec<RuleNode<'g>>> {
    let mut templates = Vec::new();
    for statement in node.graph.about(node.term) {
        if statement.term() == Some(property) && statement.read.get() {
            templates.extend(RuleNode::object(node.graph, statement).items()?);
        }
    }
    Ok(templates)
}

/// The names that an action's templates and expressions read.
pub fn variables(FoundAction { kind, node, .. }: &FoundAction<'_>) -> Result<Vec<String>> {
    let mut variables = Vec::new();
    for property in kind.template_terms {
        for literal in templates(*node, property)? {
            variables.extend(literal.template()?.variables());
        }
    }
    for literal in (kind.expressions)(*node)? {
        variables.extend(query::expression_usage(&query::expression(literal)?).read);
    }
    Ok(variables)
}
