//! Reads an `ev:View`, and orders the views so that each comes after those that it reads.

use std::sync::Arc;

use oxrdf::{NamedNode, Term};
use spargebra::Query;
use spargebra::algebra::Function;
use spargebra::term::{TermPattern, TriplePattern};
use triplewire_sparql::Constants;
use triplewire_sparql::standing::Standing;
use triplewire_sparql::term::Value;

use super::node::{Result, RuleNode};
use super::shape::Shape;
use super::{Kind, Rule, query};

/// A named graph that always has the triples of a CONSTRUCT over the other graphs.
#[derive(Debug)]
pub struct View {
    pub graph: Value,
    pub standing: Arc<Standing>,
    /// Whether an expression gives an object, which may then be in another spelling than the store's.
    pub computes_objects: bool,
    /// The constants of each quad that it can make.
    made: Vec<Constants>,
}

impl View {
    /// The pattern of all quads in its graph.
    pub fn own_pattern(&self) -> Constants {
        [Some(self.graph.clone()), None, None, None]
    }

    fn reads(&self, other: &Self) -> bool {
        let is_listed = self.standing.query.dataset().is_none_or(|dataset| {
            let mut graphs = dataset.default.iter().chain(dataset.named.iter().flatten());
            graphs.any(|graph| Value::new(graph.clone()) == other.graph)
        });
        let fits = |read: &Constants, made: &Constants| {
            read.iter().zip(made).all(|(a, b)| a.is_none() || b.is_none() || a == b)
        };
        is_listed
            && self
                .standing
                .patterns
                .iter()
                .any(|read| other.made.iter().any(|made| fits(read, made)))
    }
}

pub fn read(node: RuleNode<'_>) -> Result<View> {
    let into = node.required("into", ":graph")?;
    let graph = into.iri().filter(|iri| !iri.starts_with("urn:x-arq:"));
    let graph = graph.ok_or_else(|| {
        into.wrong("the IRI of a named graph", "write it as :graph, without quotes")
    })?;
    let graph = Value::new(NamedNode::new_unchecked(graph));
    let literal = node.required("construct", "\"CONSTRUCT { … } WHERE { … }\"")?;
    let construct = query::parse(literal, "", "")?;
    let Query::Construct { template, .. } = &construct else {
        return Err(
            literal.problem("this is the wrong form of query", "give ev:construct a CONSTRUCT")
        );
    };
    let made = template.iter().map(|triple| constants(&graph, triple.clone())).collect();
    let usage = query::usage(&construct);
    let computes_objects = template.iter().any(
        |triple| matches!(&triple.object, TermPattern::Variable(it) if usage.assigned.contains(it.as_str())),
    );
    if usage.service || usage.functions.contains(&Function::Now) {
        let help = "remove it; a view changes only when the store does";
        return Err(literal.problem("a view cannot use SERVICE or NOW()", help));
    }
    query::check_repeatable(literal, &usage)?;
    query::check_variables(literal, &usage, &Shape::default())?;
    query::check_functions(literal, &usage)?;
    let standing = Standing::of_construct(construct, graph.clone()).ok_or_else(|| {
        let help = "give the node an IRI, as with BIND(IRI(CONCAT(STR(?s), \"/part\")) AS ?part)";
        literal.problem(
            "a view's template cannot have a blank node, which would be a new one each time",
            help,
        )
    })?;
    Ok(View { graph, standing: standing.into(), computes_objects, made })
}

fn constants(
    graph: &Value,
    TriplePattern { subject, predicate, object }: TriplePattern,
) -> Constants {
    let constant = |position: TermPattern| Term::try_from(position).ok().map(Value::new);
    [Some(graph.clone()), constant(subject), constant(predicate.into()), constant(object)]
}

/// The positions of the views among the rules, each after those that it reads. An error has the position of a view,
/// what is wrong with it, and what to do.
pub fn order(
    rules: &[Arc<Rule>],
) -> std::result::Result<Vec<usize>, (usize, String, &'static str)> {
    let views = rules.iter().enumerate().filter_map(|(position, rule)| match &rule.kind {
        Kind::View(view) => Some((position, &**view)),
        _ => None,
    });
    let mut left = Vec::from_iter(views);
    for (at, (position, view)) in left.iter().enumerate() {
        if let Some((first, _)) = left[..at].iter().find(|(_, other)| other.graph == view.graph) {
            let cause = format!("the view {} fills {} already", rules[*first].name, view.graph);
            return Err((
                *position,
                cause,
                "give each view a graph of its own, or join their queries with UNION",
            ));
        }
    }
    let mut ordered = Vec::new();
    while !left.is_empty() {
        let source_of = |at: usize| {
            (0..left.len()).find(|other| *other != at && left[at].1.reads(left[*other].1))
        };
        // Going from view to source ends at one that has none left, or else comes round.
        let mut path = vec![0];
        while let Some(source) = source_of(path[path.len() - 1]) {
            if let Some(start) = path.iter().position(|at| *at == source) {
                let names =
                    path[start..].iter().chain([&source]).map(|at| &*rules[left[*at].0].name);
                let cause = format!(
                    "views read each other in a cycle: {}",
                    Vec::from_iter(names).join(" reads ")
                );
                return Err((
                    left[source].0,
                    cause,
                    "break the cycle, as with FROM, GRAPH or other predicates",
                ));
            }
            path.push(source);
        }
        ordered.push(left.remove(path[path.len() - 1]).0);
    }
    Ok(ordered)
}
