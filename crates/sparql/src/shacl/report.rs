//! Validation results, as the fields of an event and as SHACL's report.

use std::sync::Arc;

use oxrdf::vocab::rdf;
use oxrdf::{BlankNode, Literal, NamedNode, Term, Triple};

use super::constraints::{Fault, Finding, Identity};
use super::model::{Shapes, Test};
use super::path::Path;
use super::sh;
use crate::term::{Fields, Value, lexical};

/// The names of [`ValidationResult::fields`].
pub const FIELDS: [&str; 7] =
    ["focus", "path", "value", "shape", "component", "severity", "message"];

#[derive(Clone, Debug)]
pub struct ValidationResult {
    focus: Value,
    /// It is empty if the result has none.
    path: Arc<Path>,
    value: Option<Value>,
    shape: Value,
    component: NamedNode,
    /// The value of `sh:sparql`.
    constraint: Option<Value>,
    severity: NamedNode,
    /// There is at least one.
    messages: Vec<Literal>,
}

/// Whether the fields of a result have the severity `sh:Violation`.
pub fn is_violation(fields: &Fields) -> bool {
    fields.get("severity") == Some(&Value::new(sh("Violation")))
}

impl Shapes {
    pub(super) fn describe(&self, Finding { identity, bindings }: &Finding) -> ValidationResult {
        let Identity { focus, fault, .. } = identity;
        let shape = &self.0[identity.shape];
        let constraint = &shape.constraints[identity.constraint];
        let mut result = ValidationResult {
            focus: focus.clone(),
            path: fault
                .predicate
                .clone()
                .map_or(shape.path.clone(), |own| Path::Predicate(own).into()),
            value: fault.value.clone(),
            shape: shape.node.clone(),
            component: constraint.component.clone(),
            constraint: None,
            severity: shape.severity.clone(),
            messages: shape.messages.clone(),
        };
        if let Test::Select(test) | Test::Ask(test) = &constraint.test {
            let mut variables = test.parameters.clone();
            variables.set("this".into(), focus.clone());
            fault.value.iter().for_each(|value| variables.set("value".into(), value.clone()));
            variables.merge(bindings);
            // A constraint's own message is more specific than its shape's, and a component's is less so.
            let prefers_own = test.source.is_some() && !test.messages.is_empty();
            let templates = match prefers_own || shape.messages.is_empty() {
                true => &test.messages,
                false => &shape.messages,
            };
            result.messages =
                match bindings.get("message").map(|message| message.clone().into_term()) {
                    Some(Term::Literal(message)) => vec![message],
                    _ => templates.iter().map(|template| fill(template, &variables)).collect(),
                };
            result.constraint.clone_from(&test.source);
        }
        if result.messages.is_empty() {
            let subject = subject_of_message(&result, fault);
            result.messages.push(format!("{subject} {}", constraint.requirement).into());
        }
        result
    }
}

fn subject_of_message(
    ValidationResult { focus, path, .. }: &ValidationResult,
    fault: &Fault,
) -> String {
    match (&fault.value, &fault.language) {
        (value, _) if path.is_empty() => value.as_ref().unwrap_or(focus).to_string(),
        (Some(value), _) => format!("the value {value} of {path}"),
        (None, Some(tag)) => format!("the language {tag} of {path}"),
        (None, None) => path.to_string(),
    }
}

/// Puts the text of each variable in place of `{$name}` and `{?name}`.
fn fill(template: &Literal, variables: &Fields) -> Literal {
    let mut pieces = template.value().split('{');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let placeholder = piece.strip_prefix(['$', '?']).and_then(|rest| rest.split_once('}'));
        match placeholder.and_then(|(name, rest)| Some((variables.get(name)?, rest))) {
            Some((value, rest)) => text.extend([&*value.text(), rest]),
            None => text.extend(["{", piece]),
        }
    }
    match template.language() {
        Some(tag) => lexical::with_full_tag(text, tag),
        None => text.into(),
    }
}

impl ValidationResult {
    /// A path other than a predicate is its text in SPARQL. Of several messages, the one without a language comes
    /// first, and then an English one.
    pub fn fields(&self) -> Fields {
        let path = match &*self.path {
            Path::Predicate(predicate) => Some(predicate.clone()),
            path => (!path.is_empty()).then(|| Value::new(Literal::from(path.to_string()))),
        };
        let rank = |message: &&Literal| message.language().map(|tag| !tag.starts_with("en"));
        let message = self.messages.iter().min_by_key(rank);
        let values = [
            Some(self.focus.clone()),
            path,
            self.value.clone(),
            Some(self.shape.clone()),
            Some(Value::new(self.component.clone())),
            Some(Value::new(self.severity.clone())),
            message.cloned().map(Value::new),
        ];
        let fields = FIELDS.into_iter().zip(values);
        fields.filter_map(|(name, value)| Some((name.into(), value?))).collect()
    }

    fn add_triples(&self, node: &BlankNode, triples: &mut Vec<Triple>) {
        let mut of_path = Vec::new();
        let term = |value: &Value| value.clone().into_term();
        let properties = [
            ("focusNode", Some(term(&self.focus))),
            ("resultPath", (!self.path.is_empty()).then(|| path_node(&self.path, &mut of_path))),
            ("value", self.value.as_ref().map(term)),
            ("resultSeverity", Some(self.severity.clone().into())),
            ("sourceShape", Some(term(&self.shape))),
            ("sourceConstraint", self.constraint.as_ref().map(term)),
            ("sourceConstraintComponent", Some(self.component.clone().into())),
        ];
        let messages =
            self.messages.iter().map(|text| ("resultMessage", Some(text.clone().into())));
        triples.push(Triple::new(node.clone(), rdf::TYPE, sh("ValidationResult")));
        for (name, value) in properties.into_iter().chain(messages) {
            triples.extend(value.map(|value| Triple::new(node.clone(), sh(name), value)));
        }
        triples.extend(of_path);
    }
}

/// The triples of an `sh:ValidationReport`.
pub fn report(results: &[ValidationResult]) -> impl Iterator<Item = Triple> {
    let report = BlankNode::default();
    let nodes = Vec::from_iter(results.iter().map(|_| BlankNode::default()));
    let mut head = vec![
        Triple::new(report.clone(), rdf::TYPE, sh("ValidationReport")),
        Triple::new(report.clone(), sh("conforms"), Literal::from(results.is_empty())),
    ];
    head.extend(nodes.iter().map(|node| Triple::new(report.clone(), sh("result"), node.clone())));
    head.into_iter().chain(results.iter().zip(nodes).flat_map(|(result, node)| {
        let mut triples = Vec::new();
        result.add_triples(&node, &mut triples);
        triples
    }))
}

fn path_node(path: &Path, triples: &mut Vec<Triple>) -> Term {
    let (property, operand) = match path {
        Path::Predicate(predicate) => return predicate.clone().into_term(),
        Path::AnyPredicate => unreachable!("no shape has such a path"),
        Path::Sequence(parts) => return list_node(parts, triples),
        Path::Alternative(parts) => ("alternativePath", list_node(parts, triples)),
        Path::Inverse(inner) => ("inversePath", path_node(inner, triples)),
        Path::ZeroOrMore(inner) => ("zeroOrMorePath", path_node(inner, triples)),
        Path::OneOrMore(inner) => ("oneOrMorePath", path_node(inner, triples)),
        Path::ZeroOrOne(inner) => ("zeroOrOnePath", path_node(inner, triples)),
    };
    let node = BlankNode::default();
    triples.push(Triple::new(node.clone(), sh(property), operand));
    node.into()
}

fn list_node(parts: &[Path], triples: &mut Vec<Triple>) -> Term {
    let mut rest = Term::from(rdf::NIL);
    for part in parts.iter().rev() {
        let first = path_node(part, triples);
        let cell = BlankNode::default();
        triples.push(Triple::new(cell.clone(), rdf::FIRST, first));
        triples.push(Triple::new(cell.clone(), rdf::REST, rest));
        rest = cell.into();
    }
    rest
}
