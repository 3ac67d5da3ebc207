//! Reads the constraints, components and targets that are written in SPARQL.

use std::collections::{BTreeMap, HashSet};

use oxrdf::vocab::rdf;
use oxrdf::{NamedNode, NamedNodeRef, Variable};
use spargebra::Query;
use spargebra::algebra::{Function, GraphPattern};

use super::graph::{Node, Result, ShapesGraph};
use crate::shacl::model::{Constraint, Shape, SparqlTest, Target, Test};
use crate::shacl::sh;
use crate::standing::{Standing, Unnamed};
use crate::term::{Fields, Name};
use crate::{
    Binding, Part, Usage, is_known_function, is_random, parse_query, pattern_of, regex, substitute,
};

const IMPORTS: NamedNodeRef<'_> =
    NamedNodeRef::new_unchecked("http://www.w3.org/2002/07/owl#imports");

/// A constraint component or a type of target that the shapes graph declares.
pub struct Component<'g> {
    node: Node<'g>,
    parameters: Vec<Parameter<'g>>,
}

struct Parameter<'g> {
    predicate: &'g NamedNode,
    variable: Name,
    is_optional: bool,
}

pub fn components<'g>(graph: &'g ShapesGraph<'g>) -> Result<Vec<Component<'g>>> {
    let is_declared =
        |node: &Node<'_>| node.sh_name().is_none() && node.is_a_sh("ConstraintComponent");
    graph.subjects().filter(is_declared).map(Component::read).collect()
}

impl<'g> Component<'g> {
    fn read(node: Node<'g>) -> Result<Self> {
        let parameter = |parameter: Node<'g>| {
            let path =
                parameter.one("path")?.ok_or_else(|| parameter.wrong("a node with sh:path"))?;
            let predicate = path.iri()?;
            Ok(Parameter {
                predicate,
                variable: predicate
                    .as_str()
                    .rsplit(['#', '/', ':'])
                    .next()
                    .unwrap_or_default()
                    .into(),
                is_optional: parameter.is_set("optional")?,
            })
        };
        let parameters = node.all("parameter").into_iter().map(parameter).collect::<Result<_>>()?;
        Ok(Self { node, parameters })
    }

    /// The arguments of each use by a node. There is none if a required one is missing.
    fn uses(&self, user: Node<'_>) -> Result<Vec<Fields>> {
        let mut uses = vec![Fields::default()];
        for Parameter { predicate, variable, is_optional } in &self.parameters {
            match user.values_of(predicate.as_ref())[..] {
                [] if *is_optional => {}
                [] => return Ok(Vec::new()),
                [value] => uses[0].set(variable.clone(), value.value()),
                [_, second, ..] if self.parameters.len() > 1 => {
                    return Err(
                        second.error(format!("{predicate} has more than one value"), "keep one")
                    );
                }
                ref values => {
                    let argument =
                        |value: &Node<'_>| Fields::from_iter([(variable.clone(), value.value())]);
                    uses = values.iter().map(argument).collect();
                }
            }
        }
        Ok(uses)
    }

    /// The validator for a kind of shape. As SHACL says, a component that has one only for the other kind is ignored.
    fn validator(&self, shape: &Shape) -> Result<Option<Node<'g>>> {
        let own = if shape.path.is_empty() { "nodeValidator" } else { "propertyValidator" };
        let find = |name| {
            let has_query =
                |node: &Node<'_>| !node.all("select").is_empty() || !node.all("ask").is_empty();
            self.node.all(name).into_iter().find(has_query)
        };
        if ["nodeValidator", "propertyValidator", "validator"]
            .into_iter()
            .all(|name| find(name).is_none())
        {
            let message = format!("the component {} has no validator in SPARQL", self.node);
            return Err(self.node.error(message, "add sh:validator [ sh:ask \"…\" ]"));
        }
        Ok(find(own).or_else(|| find("validator")))
    }
}

pub fn constraints(
    node: Node<'_>,
    shape: &Shape,
    components: &[Component<'_>],
) -> Result<Vec<Constraint>> {
    let mut constraints = Vec::new();
    for source in node.all("sparql") {
        if !source.is_set("deactivated")? {
            let select =
                source.one("select")?.ok_or_else(|| source.wrong("a node with sh:select"))?;
            let test = read_test(source, select, shape, Fields::default())?;
            constraints.push(Constraint {
                component: sh("SPARQLConstraintComponent"),
                test: Test::Select(SparqlTest { source: Some(source.value()), ..test }.into()),
                requirement: "breaks a constraint in SPARQL".into(),
            });
        }
    }
    for component in components {
        for arguments in
            component.uses(node)?.into_iter().filter(|given| given.iter().next().is_some())
        {
            let Some(validator) = component.validator(shape)? else { continue };
            let Some(text) = validator.one("select")?.or(validator.one("ask")?) else { continue };
            let mut test = Box::new(read_test(validator, text, shape, arguments)?);
            if test.messages.is_empty() {
                test.messages = component.node.messages()?;
            }
            constraints.push(Constraint {
                component: component.node.iri()?.clone(),
                test: if matches!(test.query, Query::Ask { .. }) {
                    Test::Ask(test)
                } else {
                    Test::Select(test)
                },
                requirement: format!("breaks the constraint {}", component.node),
            });
        }
    }
    Ok(constraints)
}

fn read_test(
    owner: Node<'_>,
    text: Node<'_>,
    shape: &Shape,
    mut parameters: Fields,
) -> Result<SparqlTest> {
    let source = match text.text()? {
        source if shape.path.is_empty() => source.to_owned(),
        source => source.replace("$PATH", &shape.path.to_string()),
    };
    let mut query = parse(owner, text, &source)?;
    let mut pre_bound = Vec::from_iter(parameters.iter().map(|(name, _)| &**name).chain(["this"]));
    pre_bound.extend(matches!(query, Query::Ask { .. }).then_some("value"));
    check_pre_binding(text, &mut query, &pre_bound)?;
    parameters.set("currentShape".into(), shape.node.clone());
    Ok(SparqlTest {
        query,
        parameters,
        messages: owner.messages()?,
        source: None,
        triple: text.triple,
    })
}

/// Reads a value of `sh:target`: a SELECT of `?this`, or an instance of a type that has one.
pub fn target(node: Node<'_>) -> Result<Target> {
    let mut owners = [node].into_iter().chain(node.values_of(rdf::TYPE));
    let found = owners.find_map(|owner| Some((owner, *owner.all("select").first()?)));
    let (owner, text) =
        found.ok_or_else(|| node.wrong("a node with sh:select, or of a type that has one"))?;
    let [arguments] = &Component::read(owner)?.uses(node)?[..] else {
        return Err(node.wrong(&format!("one value for each parameter of {owner}")));
    };
    let mut query = parse(owner, text, text.text()?)?;
    let pattern = pattern_of(&mut query);
    let variables = vec![Variable::new_unchecked("this")];
    if !crate::algebra::in_scope(pattern).contains(&variables[0]) {
        return Err(text.error("the query of a target must select ?this", "add it"));
    }
    let argument = |name: &str| arguments.get(name).cloned().map_or(Binding::Free, Binding::Bound);
    substitute(Part::Pattern(pattern), &argument);
    *pattern = GraphPattern::Project { inner: std::mem::take(pattern).into(), variables };
    Ok(Target::Query(Standing::new(query, Unnamed::AllGraphs).into()))
}

/// Parses a query that reads only the data graph, and always gives the same result for it.
fn parse(owner: Node<'_>, text: Node<'_>, source: &str) -> Result<Query> {
    let (parser, syntax) = (owner.graph.sparql_context)(text.triple);
    let parser = prefixes(owner)?
        .into_iter()
        .fold(parser, |parser, (name, iri)| parser.with_prefix(name, iri));
    let mut query = syntax
        .apply(|| parse_query(&parser, source))
        .map_err(|cause| text.error(cause, "correct it; sh:prefixes declares its prefixes"))?;
    if !matches!(
        (text.property(), &query),
        (Some("select"), Query::Select { .. }) | (Some("ask"), Query::Ask { .. })
    ) {
        return Err(text.error(
            "this is the wrong form of query",
            "give sh:select a SELECT, and sh:ask an ASK",
        ));
    }
    regex::check_calls(Part::Pattern(pattern_of(&mut query)))
        .map_err(|cause| text.error(cause, "write it as XPath does"))?;
    let usage = Usage::of(Part::Pattern(pattern_of(&mut query)));
    let is_unusable = |function: &&Function| match function {
        Function::Custom(iri) => !is_known_function(iri.as_ref()),
        function => is_random(function),
    };
    if let Some(function) = usage.functions.iter().find(is_unusable) {
        let help = "use the functions of SPARQL that always give the same result, and XSD casts";
        return Err(text.error(format!("a shape's query cannot use {function}"), help));
    }
    let is_graph =
        |pattern: &GraphPattern| matches!(pattern, GraphPattern::Graph { .. }).then_some(());
    let names_graph = find_pattern(&mut query, is_graph).is_some();
    if usage.service || names_graph || query.dataset().is_some() || usage.mentions("shapesGraph") {
        let message = "a shape's query cannot use GRAPH, FROM, SERVICE or $shapesGraph";
        return Err(text.error(message, "remove it; the query reads the data graph"));
    }
    Ok(query)
}

/// Refuses what SHACL's appendix on pre-binding does not allow.
fn check_pre_binding(text: Node<'_>, query: &mut Query, pre_bound: &[&str]) -> Result<()> {
    let assigned = Usage::of(Part::Pattern(pattern_of(query))).assigned;
    if let Some(name) = pre_bound.iter().find(|name| assigned.contains(**name)) {
        return Err(text.error(
            format!("${name} is pre-bound, so AS cannot assign it"),
            "choose another name",
        ));
    }
    let mut is_outermost = true;
    let forbidden = find_pattern(query, |pattern| match pattern {
        GraphPattern::Minus { .. } => Some(("MINUS", "use FILTER NOT EXISTS")),
        GraphPattern::Values { .. } => Some(("VALUES", "use FILTER with IN")),
        GraphPattern::Lateral { .. } => Some(("LATERAL", "use a subquery that selects $this")),
        GraphPattern::Project { variables, .. } if !std::mem::take(&mut is_outermost) => {
            let lacks = |name: &str| {
                pre_bound.contains(&name) && variables.iter().all(|own| own.as_str() != name)
            };
            (lacks("this") || lacks("value")).then_some((
                "a subquery that does not select $this, or in sh:ask $value",
                "select them",
            ))
        }
        _ => None,
    });
    forbidden.map_or(Ok(()), |(what, help)| {
        Err(text.error(format!("SHACL does not allow {what}"), help))
    })
}

/// Tries each pattern of a query, before those inside it.
fn find_pattern<T>(
    query: &mut Query,
    mut test: impl FnMut(&GraphPattern) -> Option<T>,
) -> Option<T> {
    let mut parts = vec![Part::Pattern(pattern_of(query))];
    while let Some(part) = parts.pop() {
        if let Part::Pattern(pattern) = &part
            && let Some(found) = test(pattern)
        {
            return Some(found);
        }
        parts.extend(part.children());
    }
    None
}

/// The prefixes that `sh:prefixes` leads to.
fn prefixes<'g>(owner: Node<'g>) -> Result<BTreeMap<&'g str, &'g str>> {
    let mut prefixes = BTreeMap::new();
    let mut seen = HashSet::new();
    let mut unvisited = owner.all("prefixes");
    while let Some(holder) = unvisited.pop() {
        if !seen.insert(holder.term) {
            continue;
        }
        unvisited.extend(holder.values_of(IMPORTS));
        for declaration in holder.all("declare") {
            let Some((name, namespace)) =
                declaration.one("prefix")?.zip(declaration.one("namespace")?)
            else {
                return Err(declaration.wrong("a node with sh:prefix and sh:namespace"));
            };
            let iri = namespace.iri().map(NamedNode::as_str).or_else(|_| namespace.text())?;
            if let Some(other) = prefixes.insert(name.text()?, iri).filter(|other| *other != iri) {
                let message = format!("the prefix {name} stands for both <{other}> and <{iri}>");
                return Err(declaration.error(message, "use another prefix"));
            }
        }
    }
    Ok(prefixes)
}
