//! Any other SPARQL 1.1 store. What the standard leaves open is found out by trying.

use std::sync::Arc;

use oxrdf::{Literal, NamedNode, Term};
use spargebra::algebra::Expression;
use triplewire_sparql::regex::Flavor;
use triplewire_sparql::term::{Quad, Value};

use super::check::{self, Check};
use super::text::{self, Shape, TermRow, VARIABLES};
use super::{
    DefaultGraph, Dialect, Features, Probe, Profile, Verb, numbered, string_spellings,
    with_usual_tag,
};
use crate::store::upstream::delta::{PROBE, PROBE_LABEL};
use crate::store::upstream::endpoints::refusal_as_false;
use crate::store::upstream::precondition::Assertion;
use crate::store::upstream::{Session, UpstreamError};

/// The names under which rdflib, RDF4J, GraphDB, Blazegraph, QLever and Stardog show their default graphs alone.
const DEFAULT_GRAPH_NAMES: [&str; 6] = [
    "urn:x-rdflib:default",
    "http://rdf4j.org/schema/rdf4j#nil",
    "http://www.openrdf.org/schema/sesame#nil",
    "http://www.bigdata.com/rdf#nullGraph",
    "http://qlever.cs.uni-freiburg.de/builtin-functions/default-graph",
    "tag:stardog:api:context:default",
];

const PROFILE: Profile = Profile {
    name: "a SPARQL 1.1 store",
    has_other_paths: false,
    queries_at_once: 2,
    takes_forms: false,
    takes_large_updates: true,
    takes_datasets: false,
    is_atomic: false,
    needs_read_back: false,
    has_exact_results: true,
    has_stable_labels: false,
    has_property_functions: false,
    is_unknown: true,
    may_cap_rows: true,
    refuses_wrong_regexes: false,
    respells_inside_triple_terms: false,
    queries_can_write: false,
    keeps_empty_graphs: false,
    clears_missing_graphs: true,
    default_graph: DefaultGraph::OwnAndUnion,
    extension_iris: &[],
};

#[derive(Clone)]
pub struct Generic {
    features: Features,
    /// Whether patterns outside `GRAPH` read all graphs.
    is_union: bool,
    /// The name under which such a store shows its default graph alone.
    default_graph_name: Option<NamedNode>,
    /// Whether a label in `INSERT DATA` and `DELETE DATA` names a stored blank node, and `STR` gives that label.
    keeps_labels: bool,
    check: Option<Check>,
}

impl Generic {
    /// Until it is probed, it assumes nothing that could do harm.
    pub fn new(features: Features) -> Self {
        Self {
            features,
            is_union: true,
            default_graph_name: None,
            keeps_labels: false,
            check: None,
        }
    }

    /// Looks at a few triples of the named graphs. If there are none, it makes no difference.
    fn guess_from_data(&self, session: &Session<'_>) -> Result<Self, UpstreamError> {
        let sample = "{ SELECT * { GRAPH ?g { ?s ?p ?o } } LIMIT 20 }";
        let holds = |pattern: &str| refusal_as_false(session.ask(pattern));
        let is_union =
            holds(sample)? && !holds(&format!("{sample} FILTER NOT EXISTS {{ ?s ?p ?o }}"))?;
        let default_graph_name =
            if is_union { name_of_graph_with(session, "?s ?p ?o")? } else { None };
        Ok(Self { is_union, default_graph_name, ..self.clone() })
    }

    fn learn_from_probe_quads(&self, session: &Session<'_>) -> Result<Self, UpstreamError> {
        let in_default_graph = format!("{PROBE} {PROBE} {PROBE}");
        let blank = format!("{PROBE} {PROBE} ?o FILTER(isBlank(?o))");
        let in_named_graph = format!("GRAPH {PROBE} {{ {blank} }}");
        let is_union = session.ask(&blank)?;
        let default_graph_name = name_of_graph_with(session, &in_default_graph)?;
        let has_label = format!("{in_named_graph} FILTER(STR(?o) = \"{PROBE_LABEL}\")");
        let shows_label = refusal_as_false(session.ask(&has_label))?;
        if !session.ask(&format!("{in_default_graph} . {in_named_graph}"))? {
            return Err(UpstreamError::Unusable(
                "took an update, and does not show its quads".into(),
            ));
        }
        let deletion =
            format!("DELETE DATA {{ GRAPH {PROBE} {{ {PROBE} {PROBE} _:{PROBE_LABEL} }} }}");
        let keeps_labels = shows_label
            && refusal_as_false(session.update(&deletion, Default::default()).map(|()| true))?
            && !session.ask(&in_named_graph)?;
        Ok(Self {
            is_union,
            default_graph_name,
            keeps_labels,
            check: find_check(session)?,
            ..self.clone()
        })
    }

    /// A pattern that binds `?s ?p ?o`, and `?g` unless it reads the default graph.
    fn triple(&self, shape: Shape) -> String {
        match &self.default_graph_name {
            _ if !shape.in_default_graph || !self.is_union => shape.triple().into(),
            Some(name) => format!("GRAPH {name} {{ ?s ?p ?o }}"),
            None => "?s ?p ?o FILTER NOT EXISTS { GRAPH ?named { ?s ?p ?o } }".into(),
        }
    }

    fn check_nameable<'v>(
        &self,
        terms: impl IntoIterator<Item = &'v Value>,
    ) -> Result<(), UpstreamError> {
        match terms.into_iter().find(|term| term.has_blank_node()) {
            Some(term) if !self.keeps_labels || term.is_triple() => Err(unnameable(term)),
            _ => Ok(()),
        }
    }
}

pub fn unnameable(term: &Value) -> UpstreamError {
    UpstreamError::Inexact(format!(
        "the request must name the stored blank node {term}, and this store has no way to do that"
    ))
}

fn name_of_graph_with(
    session: &Session<'_>,
    triple: &str,
) -> Result<Option<NamedNode>, UpstreamError> {
    for name in DEFAULT_GRAPH_NAMES.map(NamedNode::new_unchecked) {
        if refusal_as_false(session.ask(&format!("GRAPH {name} {{ {triple} }}")))? {
            return Ok(Some(name));
        }
    }
    Ok(None)
}

/// The way of checking that fails an update if, and only if, its assertion does not hold.
fn find_check(session: &Session<'_>) -> Result<Option<Check>, UpstreamError> {
    for way in [Check::WrongRegex, Check::MissingGraph] {
        let run = |violation: &str| {
            let operations = way.operations(&[Assertion::unless(violation.into())]);
            session.update(&operations.join(" ;\n"), Default::default())
        };
        let fails = match run("?once = 1") {
            Err(UpstreamError::Refused { message, .. }) => way.is_failure(&message),
            sent => sent.map(|()| false)?,
        };
        if fails && refusal_as_false(run("?once = 2").map(|()| true))? {
            return Ok(Some(way));
        }
    }
    Ok(None)
}

impl Dialect for Generic {
    fn profile(&self) -> &'static Profile {
        if self.is_union {
            &PROFILE
        } else {
            &Profile { default_graph: DefaultGraph::Own, ..PROFILE }
        }
    }

    fn features(&self) -> Features {
        self.features
    }

    fn probe(&self, session: &Session<'_>, has_probe_quads: bool) -> Result<Probe, UpstreamError> {
        Ok(match has_probe_quads {
            true => Probe::Known(Arc::new(self.learn_from_probe_quads(session)?)),
            false => Probe::Guessed(Arc::new(self.guess_from_data(session)?)),
        })
    }

    fn check_way(&self) -> Option<Check> {
        self.check
    }

    fn regex_flavor(&self, _: &[Expression]) -> Flavor {
        Flavor::XPath
    }

    fn blank_node(&self, label: &str) -> String {
        format!("_:{label}")
    }

    fn can_name_blank_nodes(&self) -> bool {
        self.keeps_labels
    }

    fn shows_default_graph_alone(&self) -> bool {
        !self.is_union || self.default_graph_name.is_some()
    }

    /// A blank node is looked for by its label, among all that the rest of its row matches.
    fn quads(&self, shape: Shape, rows: &[TermRow<'_>]) -> Result<String, UpstreamError> {
        self.check_nameable(rows.iter().flatten().flatten().copied())?;
        let spelled = text::with_spellings(self, rows);
        let label = |term: &Value| match &*term.term() {
            Term::BlankNode(node) => Value::new(Literal::from(node.as_str())),
            _ => term.clone(),
        };
        let spelled = Vec::from_iter(
            spelled.iter().map(|row| row.each_ref().map(|term| term.as_ref().map(label))),
        );
        let rows = Vec::from_iter(spelled.iter().map(|row| row.each_ref().map(Option::as_ref)));
        let mut pattern =
            format!("{} {}", text::values(self, shape.variables(), &rows)?, self.triple(shape));
        for (variable, label) in
            VARIABLES.iter().zip(shape.variables()).filter(|(own, label)| *own != label)
        {
            pattern += &format!(" FILTER(isBlank(?{variable}) && STR(?{variable}) = ?{label})");
        }
        Ok(pattern)
    }

    fn graphs(&self, rows: Option<(Shape, &[TermRow<'_>])>) -> Result<String, UpstreamError> {
        self.check_nameable(
            rows.iter().flat_map(|(_, rows)| rows.iter().flatten().flatten().copied()),
        )?;
        text::graphs_with_quads(self, rows)
    }

    fn stored_forms(&self, terms: &[&Value]) -> Result<String, UpstreamError> {
        numbered(self, terms)
    }

    fn spellings(&self, object: &Value) -> Vec<Value> {
        string_spellings(object)
    }

    fn variant(&self, term: &Term) -> Option<Term> {
        with_usual_tag(term)
    }

    fn is_system_graph(&self, graph: &Term) -> bool {
        matches!(graph, Term::NamedNode(name) if Some(name) == self.default_graph_name.as_ref())
    }

    /// Unless the store keeps labels, one operation has all new blank nodes, since a label holds no further.
    fn data(&self, verb: Verb, quads: &[&Quad]) -> Result<Vec<String>, UpstreamError> {
        if verb == Verb::Delete {
            self.check_nameable(quads.iter().flat_map(|quad| quad.terms()).flatten())?;
        }
        let is_joined = |quad: &Quad| !self.keeps_labels && quad.has_blank_node();
        let (joined, others): (Vec<&Quad>, Vec<_>) = quads.iter().partition(|quad| is_joined(quad));
        let others = others.into_iter().map(|quad| match &self.default_graph_name {
            Some(name) if self.keeps_labels && quad.graph.is_none() => {
                Quad { graph: Some(Value::new(name.clone())), ..quad.clone() }
            }
            _ => quad.clone(),
        });
        let others = Vec::from_iter(others);
        let (in_default_graph, named): (Vec<_>, Vec<_>) =
            others.iter().partition(|quad| quad.graph.is_none());
        let mut operations = text::data(self, verb, &named)?;
        // rdflib cannot run `INSERT DATA` on its default graph.
        let as_template =
            |operation: String| format!("{} WHERE {{ }}", operation.replacen(" DATA", "", 1));
        operations.extend(text::data(self, verb, &in_default_graph)?.into_iter().map(as_template));
        if !joined.is_empty() {
            let blocks = joined.iter().map(|quad| text::quad(self, quad));
            let blocks = blocks.collect::<Result<Vec<_>, _>>()?.join("\n");
            let operation = format!("{verb} DATA {{ {blocks} }}");
            let is_named = joined.iter().all(|quad| quad.graph.is_some());
            operations.push(if is_named { operation } else { as_template(operation) });
        }
        Ok(operations)
    }

    fn no_op_update(&self) -> &'static str {
        check::NO_OP
    }
}
