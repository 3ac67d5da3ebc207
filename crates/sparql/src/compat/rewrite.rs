//! Rewrites the forms that the evaluator answers wrongly or slowly into equal ones.

use std::mem::take;

use indexmap::IndexSet;
use oxrdf::vocab::xsd;
use oxrdf::{Term, Variable};
use spargebra::algebra::{Expression, Function, GraphPattern as P, PropertyPathExpression as Path};
use spargebra::term::{GroundTerm, NamedNodePattern, TermPattern};

use crate::algebra::{Part, Usage, fresh_variable, in_scope};

/// Rewrites one pattern, whose children are rewritten already.
pub fn rewrite(pattern: &mut P) {
    match pattern {
        P::Graph { name, inner } => {
            let is_valid = is_tied_to_graph(inner)
                && !has_subquery(inner)
                && !matches_graph_variable(name, inner);
            if !is_valid {
                *pattern = graph_by_graph(name, take(inner));
            } else if matches!(name, NamedNodePattern::Variable(_)) {
                make_closures_distinct(Part::Pattern(inner));
            }
        }
        // Inside `GRAPH ?g`, the evaluator would count ?g as a variable that both sides share.
        P::Minus { left, right } if in_scope(left).is_disjoint(&in_scope(right)) => {
            *pattern = take(left)
        }
        P::Path { .. } => add_zero_length_path(pattern),
        P::Filter { expr, inner } => push_down_constants(expr, inner),
        P::Extend { inner, expression, .. } => blank_nodes_by_row(inner, expression),
        _ => {}
    }
}

/// Looks up the IRIs and strings that a filter allows for a variable, where the evaluator would scan for them.
fn push_down_constants(filter: &Expression, inner: &mut P) {
    use Expression as E;
    let (variable, allowed) = match filter {
        E::And(left, right) => {
            push_down_constants(left, inner);
            push_down_constants(right, inner);
            return;
        }
        E::Equal(left, right) | E::SameTerm(left, right) => match (&**left, &**right) {
            (E::Variable(variable), other) | (other, E::Variable(variable)) => {
                (variable, std::slice::from_ref(other))
            }
            _ => return,
        },
        E::In(left, list) if let E::Variable(variable) = &**left => (variable, &list[..]),
        _ => return,
    };
    // Only these are equal to no other term than themselves.
    let terms = allowed.iter().map(|member| match member {
        E::NamedNode(iri) => Some(GroundTerm::from(iri.clone())),
        E::Literal(text) if text.datatype() == xsd::STRING => Some(text.clone().into()),
        _ => None,
    });
    let is_plain = match &*inner {
        P::Graph { inner, .. } => matches!(**inner, P::Bgp { .. }),
        other => matches!(other, P::Bgp { .. }),
    };
    if is_plain
        && let Some(terms) = terms.collect::<Option<IndexSet<_>>>()
        && in_scope(inner).contains(variable)
    {
        let bindings = terms.into_iter().map(|term| vec![Some(term)]).collect();
        let left = Box::new(P::Values { variables: vec![variable.clone()], bindings });
        *inner = P::Lateral { left, right: Box::new(take(inner)) };
    }
}

fn call<const N: usize>(function: Function, arguments: [Expression; N]) -> Expression {
    Expression::FunctionCall(function, arguments.into())
}

/// Whether some triple pattern, outside any subquery, is part of every solution. The evaluator
/// hands the name after `GRAPH` down to the triple patterns, which is correct only then.
pub fn is_tied_to_graph(pattern: &P) -> bool {
    match pattern {
        P::Bgp { .. } | P::Path { .. } => true,
        P::Values { bindings, .. } => bindings.is_empty(),
        P::Join { left, right } | P::Lateral { left, right } => {
            is_tied_to_graph(left) || is_tied_to_graph(right)
        }
        P::Union { left, right } => is_tied_to_graph(left) && is_tied_to_graph(right),
        P::LeftJoin { left: inner, .. }
        | P::Minus { left: inner, .. }
        | P::Filter { inner, .. }
        | P::Extend { inner, .. } => is_tied_to_graph(inner),
        _ => false,
    }
}

/// Whether more than plain triple patterns match the graph's variable, which is unbound in there.
fn matches_graph_variable(name: &NamedNodePattern, inner: &mut P) -> bool {
    let NamedNodePattern::Variable(variable) = name else { return false };
    !matches!(inner, P::Bgp { .. })
        && Usage::of(Part::Pattern(inner)).matched.contains(variable.as_str())
}

fn has_subquery(pattern: &mut P) -> bool {
    let mut found = false;
    visit_projections(Part::Pattern(pattern), &mut |_| found = true);
    found
}

/// Visits the columns of each subquery that reads the same graph as `part`.
fn visit_projections(mut part: Part<'_>, visit: &mut dyn FnMut(&mut Vec<Variable>)) {
    match &mut part {
        Part::Pattern(P::Graph { .. } | P::Service { .. }) => return,
        Part::Pattern(P::Project { variables, .. }) => visit(variables),
        _ => {}
    }
    for child in part.children() {
        visit_projections(child, visit);
    }
}

/// Evaluates `inner` once in each graph that exists, as the standard defines `GRAPH`.
fn graph_by_graph(name: &NamedNodePattern, mut inner: P) -> P {
    let within = |name: &NamedNodePattern, inner| {
        Box::new(P::Graph { name: name.clone(), inner: Box::new(inner) })
    };
    let NamedNodePattern::Variable(variable) = name else {
        return P::Join { left: within(name, P::default()), right: within(name, inner) };
    };
    // `inner` may use the variable for something else, so the graph goes under another.
    let current = fresh_variable();
    visit_projections(Part::Pattern(&mut inner), &mut |columns| columns.push(current.clone()));
    let expression = current.clone().into();
    let current = current.into();
    P::Join {
        left: Box::new(P::Lateral {
            left: within(&current, P::default()),
            right: within(&current, inner),
        }),
        right: Box::new(P::Extend {
            inner: within(&current, P::default()),
            variable: variable.clone(),
            expression,
        }),
    }
}

/// In an unknown graph, the evaluator repeats a match of `p+` for each first step that leads there. It removes the
/// duplicates of `p+|p+`.
fn make_closures_distinct(part: Part<'_>) {
    match part {
        Part::Pattern(P::Graph { .. } | P::Service { .. }) => {}
        Part::Pattern(P::Path { path: path @ Path::OneOrMore(_), .. }) => {
            *path = Path::Alternative(path.clone().into(), path.clone().into())
        }
        part => part.children().into_iter().for_each(make_closures_distinct),
    }
}

/// A path of no steps leads from a term to itself, even if the graph does not have that term.
fn add_zero_length_path(pattern: &mut P) {
    let P::Path { subject, path, object } = &*pattern else { return };
    let constant = |end: &TermPattern| GroundTerm::try_from(Term::try_from(end.clone()).ok()?).ok();
    match (subject, object) {
        _ if !may_be_empty(path) => {}
        (end, TermPattern::Variable(variable)) | (TermPattern::Variable(variable), end)
            if constant(end).is_some() =>
        {
            let round_trip =
                P::Path { subject: end.clone(), path: path.clone(), object: end.clone() };
            let is_absent = Expression::Not(Box::new(Expression::Exists(Box::new(round_trip))));
            let itself = P::Lateral {
                left: Box::new(P::Values {
                    variables: vec![variable.clone()],
                    bindings: vec![vec![constant(end)]],
                }),
                right: Box::new(P::Filter { expr: is_absent, inner: Box::default() }),
            };
            *pattern = P::Union { left: Box::new(take(pattern)), right: Box::new(itself) };
        }
        _ if subject == object && constant(subject).is_some() => *pattern = P::default(),
        _ => {}
    }
}

fn may_be_empty(path: &Path) -> bool {
    match path {
        Path::ZeroOrMore(_) | Path::ZeroOrOne(_) => true,
        Path::Reverse(inner) | Path::OneOrMore(inner) => may_be_empty(inner),
        Path::Alternative(left, right) => may_be_empty(right) || may_be_empty(left),
        Path::NamedNode(_) | Path::NegatedPropertySet(_) | Path::Sequence(..) => false,
    }
}

/// `BNODE("x")` is one new blank node for each row. The evaluator's is `_:x` in every row of every
/// request, so the label is salted with a value that the row's assignments share.
fn blank_nodes_by_row(rows: &mut P, expression: &mut Expression) {
    for child in Part::Expression(expression).children() {
        if let Part::Expression(child) = child {
            blank_nodes_by_row(rows, child);
        }
    }
    if let Expression::FunctionCall(Function::BNode, arguments) = expression
        && let [label] = &mut arguments[..]
    {
        // Unlike `CONCAT`, `MD5` is an error for a label with a language tag, as `BNODE` must be.
        let digest = call(Function::Md5, [label.clone()]);
        *label = call(Function::Concat, [salt(rows).into(), digest]);
    }
}

/// The variable that holds a random value for each of the rows. It is added if they lack it.
fn salt(rows: &mut P) -> Variable {
    // No query can name a variable with a space in it.
    match rows {
        P::Extend { variable, .. } if variable.as_str().starts_with("salt ") => variable.clone(),
        P::Extend { inner, .. } => salt(inner),
        _ => {
            let variable = Variable::new_unchecked(format!("salt {}", fresh_variable()));
            *rows = P::Extend {
                inner: Box::new(take(rows)),
                variable: variable.clone(),
                expression: call(Function::StrUuid, []),
            };
            variable
        }
    }
}
