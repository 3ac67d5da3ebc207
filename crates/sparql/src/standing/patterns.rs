//! What the triple patterns of a standing query say about the quads that it depends on.

use std::collections::BTreeMap;

use super::atom::{Atom, Slot};
use super::node::{Names, Node, Operator};
use super::routes::{self, Route, Way, Ways};
use crate::term::{Fields, Name, Value};

/// The only values that some variables can have.
type Allowed = BTreeMap<Name, Vec<Value>>;

/// The quads that can change a node's solutions. The routes may fit too many quads, but never too few.
pub fn of(root: &Node) -> Vec<Route> {
    let mut routes = Vec::new();
    collect(root, &Ways::new(), &mut routes);
    routes
}

fn collect(node: &Node, ways: &Ways, routes: &mut Vec<Route>) {
    let constant = |slot: Option<&Slot>| slot?.value(&Fields::default());
    let mut ways = ways.clone();
    ways.retain(|name, _| node.certain.contains(name));
    let mut allow = |allowed: Allowed| {
        for (name, ends) in allowed {
            ways.entry(name).or_default().insert(0, Way { steps: Vec::new(), ends });
        }
    };
    match &node.operator {
        Operator::Atom(atom) => return routes.extend(of_atom(atom, &ways)),
        Operator::NamedGraphs(graph) => {
            routes.push([constant(Some(graph)), None, None, None].into())
        }
        Operator::Path(path) => {
            let graph = constant(path.graph.as_ref());
            let is_fixed =
                path.is_anchored || (path.graph.is_none() && path.constant_end().is_some());
            let any = (path.may_be_empty() && !is_fixed).then_some(None);
            let predicates = path.steps().map(|step| step.predicate.clone()).chain(any);
            routes
                .extend(predicates.map(|predicate| [graph.clone(), None, predicate, None].into()));
        }
        Operator::Join(parts) => parts.iter().map(allowed_by_table).for_each(allow),
        Operator::Filter { condition, .. } => allow(allowed_by_filter(&condition.expr)),
        Operator::Project { columns, .. } => {
            ways.retain(|name, _| columns.iter().any(|[from, to]| from == name && to == name))
        }
        // A summary has all groups.
        Operator::Group(_) => ways.clear(),
        _ => {}
    }
    routes::extend(&mut ways, node);
    for part in node.parts() {
        collect(part, &ways, routes);
    }
    for exists in node.exists() {
        ways.retain(|name, _| node.parts()[0].certain.contains(name));
        collect(&exists.pattern, &ways, routes);
    }
}

/// A variable that can have only some values gives a pattern for each.
fn of_atom(atom: &Atom, ways: &Ways) -> Vec<Route> {
    let all = ways.iter().flat_map(|(name, ways)| ways.iter().map(move |way| (name, way)));
    let fixed = all.filter(|(_, way)| way.steps.is_empty()).min_by_key(|(_, way)| way.ends.len());
    let pattern = |row: Fields| {
        let (graph, [subject, predicate, object]) = atom.terms(&row);
        [graph, subject, predicate, object]
    };
    match fixed {
        Some((name, way)) => way
            .ends
            .iter()
            .map(|end| pattern(Fields::from_iter([(name.clone(), end.clone())])).into())
            .collect(),
        None => vec![Route::of_atom(pattern(Fields::default()), atom, ways)],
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

/// A change to a setting, such as `:config :limit ?n`, does concern every row. So only patterns with an open subject count.
pub fn first_unlinked(root: &Node) -> Option<String> {
    let atom = root.all().into_iter().find_map(|node| {
        let mut parts = node.parts();
        let tested = node.exists().iter().find(|exists| {
            let mut matched = exists.pattern.all().into_iter().flat_map(|inner| &inner.possible);
            let is_linked = matched.any(|name| node.possible.contains(name));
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
