//! What the triple patterns of a standing query say about the quads that it depends on.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::atom::{Atom, Slot};
use super::given::agree;
use super::node::{Names, Node, Operator};
use crate::algebra::Constants;
use crate::term::{Fields, Name, Quad, Value};

/// The only values that some variables have in the solutions that matter.
type Allowed = BTreeMap<Name, Vec<Value>>;

/// The patterns of the quads that can change a node's solutions. They may fit too many quads, but never too few.
pub fn of(root: &Node) -> Vec<Constants> {
    let mut patterns = IndexSet::new();
    collect(root, &Allowed::new(), &mut patterns);
    patterns.into_iter().collect()
}

fn collect(node: &Node, allowed: &Allowed, patterns: &mut IndexSet<Constants>) {
    let constant = |slot: Option<&Slot>| slot?.value(&Fields::default());
    let mut allowed = allowed.clone();
    allowed.retain(|name, _| node.certain.contains(name));
    match &node.operator {
        Operator::Atom(atom) => {
            let rows = match allowed.iter().min_by_key(|(_, values)| values.len()) {
                Some((name, values)) => values
                    .iter()
                    .map(|value| Fields::from_iter([(name.clone(), value.clone())]))
                    .collect(),
                None => vec![Fields::default()],
            };
            for (graph, [subject, predicate, object]) in rows.iter().map(|row| atom.terms(row)) {
                patterns.insert([graph, subject, predicate, object]);
            }
        }
        Operator::NamedGraphs(graph) => {
            _ = patterns.insert([constant(Some(graph)), None, None, None])
        }
        Operator::Path(path) => {
            let graph = constant(path.graph.as_ref());
            let is_fixed =
                path.is_anchored || (path.graph.is_none() && path.constant_end().is_some());
            let any = (path.may_be_empty() && !is_fixed).then_some(None);
            let predicates = path.steps().map(|step| step.predicate.clone()).chain(any);
            patterns.extend(predicates.map(|predicate| [graph.clone(), None, predicate, None]));
        }
        Operator::Join(parts) => allowed.extend(parts.iter().flat_map(allowed_by_table)),
        Operator::Filter { condition, .. } => allowed.extend(allowed_by_filter(&condition.expr)),
        Operator::Project { columns, .. } => {
            allowed.retain(|name, _| columns.iter().any(|[from, to]| from == name && to == name))
        }
        // A summary has all groups.
        Operator::Group(_) => allowed.clear(),
        _ => {}
    }
    for part in node.parts() {
        collect(part, &allowed, patterns);
    }
    for exists in node.exists() {
        allowed.retain(|name, _| node.parts()[0].certain.contains(name));
        collect(&exists.pattern, &allowed, patterns);
    }
}

fn allowed_by_table(node: &Node) -> Allowed {
    let Operator::Values(table) = &node.operator else { return Allowed::new() };
    let column = |name: &Name| table.rows.iter().filter_map(|row| row.get(name).cloned()).collect();
    node.certain.iter().map(|name| (name.clone(), column(name))).collect()
}

/// Only an IRI and a plain string are equal to no other term than themselves.
fn allowed_by_filter(condition: &crate::Expr) -> Allowed {
    let alternatives = condition.demands();
    let column = |name: &Name| {
        let value_in = |demands: &Vec<(&Name, &Value)>| {
            let exact = |(own, value): &&(&Name, &Value)| {
                *own == name && (value.is_named_node() || value.is_string())
            };
            demands.iter().find(exact).map(|(_, value)| (*value).clone())
        };
        Some((name.clone(), alternatives.iter().map(value_in).collect::<Option<_>>()?))
    };
    alternatives.first().into_iter().flatten().filter_map(|(name, _)| column(name)).collect()
}

pub fn may_use(root: &Node, quad: &Quad, fields: &Fields) -> bool {
    root.all().into_iter().any(|node| match &node.operator {
        Operator::Atom(atom) => atom.solution_of(quad).is_some_and(|row| {
            let (graph, [.., object]) = atom.terms(&row);
            agree(&row, fields)
                && object.as_ref() == Some(&quad.object)
                && (graph.is_none() || graph == quad.graph)
        }),
        Operator::Path(path) => path.steps().any(|step| step.takes(&quad.predicate)),
        _ => false,
    })
}

/// A change to a setting, such as `:config :limit ?n`, does concern every row. So only patterns with an open subject count.
pub fn first_unlinked(root: &Node) -> Option<String> {
    let atom = root.all().into_iter().find_map(|node| {
        let mut parts = node.parts();
        let tested = node.exists().iter().find(|exists| {
            let matched = exists.pattern.all().into_iter().flat_map(|inner| &inner.possible);
            let is_linked = matched.cloned().any(|name| node.possible.contains(&name));
            !is_linked
                && !exists.mentioned.is_disjoint(&node.possible)
                && open_atom(&exists.pattern).is_some()
        });
        if tested.is_some() {
            return open_atom(parts[0]);
        }
        if !matches!(node.operator, Operator::Join(_)) {
            return None;
        }
        let mut reached = Names::new();
        let mut next = parts.iter().position(|part| open_atom(part).is_some());
        while let Some(at) = next {
            reached.extend(parts.remove(at).possible.iter().cloned());
            next = parts.iter().position(|part| !part.possible.is_disjoint(&reached));
        }
        parts
            .into_iter()
            .filter(|part| !matches!(part.operator, Operator::Project { .. }))
            .find_map(open_atom)
    })?;
    Some(format!("{{ {} }}", Vec::from_iter(atom.triple.iter().map(text)).join(" ")))
}

fn open_atom(node: &Node) -> Option<&Atom> {
    node.all().into_iter().rev().find_map(|node| match &node.operator {
        Operator::Atom(atom @ Atom { triple: [Slot::Variable(_), ..], .. }) => Some(atom),
        _ => None,
    })
}

fn text(slot: &Slot) -> String {
    match slot {
        Slot::Term(term) => term.to_string(),
        Slot::Variable(name) if name.contains(' ') => "[]".into(),
        Slot::Variable(name) => format!("?{name}"),
        Slot::Triple(parts) => {
            format!("<<( {} )>>", Vec::from_iter(parts.iter().map(text)).join(" "))
        }
    }
}
