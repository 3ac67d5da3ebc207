//! The Oxigraph server.

use oxrdf::Literal;
use spargebra::algebra::Expression;
use triplewire_sparql::regex::Flavor;
use triplewire_sparql::term::{Quad, Value};

use super::text::{self, Shape, TermRow, VARIABLES};
use super::{DefaultGraph, Dialect, Profile, Verb, numbered};
use crate::store::upstream::error::UpstreamError;

const LABELS: [&str; 4] = ["g_label", "s_label", "p_label", "o_label"];

pub struct Oxigraph;

impl Dialect for Oxigraph {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "Oxigraph",
            detection_query: "ASK { { SELECT (BNODE('a') AS ?a) {} } { SELECT (BNODE('a') AS ?b) {} } \
                    LATERAL { FILTER(sameTerm(?a, ?b)) } }",
            unsupported_mode: Some((
                "UnionDefaultGraph",
                "runs with --union-default-graph, which hides what its default graph holds",
            )),
            update_path: Some("update"),
            data_path: "store",
            has_other_paths: false,
            queries_at_once: 4,
            takes_forms: false,
            is_atomic: true,
            has_exact_results: true,
            refuses_wrong_regexes: false,
            queries_can_write: false,
            keeps_empty_graphs: true,
            clears_missing_graphs: false,
            default_graph: DefaultGraph::Own,
            extension_iris: &[],
        }
    }

    fn regex_flavor(&self, _: &[Expression]) -> Flavor {
        Flavor::Rust
    }

    fn blank_node(&self, label: &str) -> String {
        Literal::from(label).to_string()
    }

    /// `BNODE` of a label gives the stored node with that label.
    fn values(&self, shape: Shape, rows: &[TermRow<'_>]) -> Result<String, UpstreamError> {
        let is_blank = |at: usize| shape.blank[at] == Some(true);
        let names = std::array::from_fn(|at| if is_blank(at) { LABELS[at] } else { VARIABLES[at] });
        let nodes = (0..4).filter(|at| is_blank(*at));
        let nodes = nodes.map(|at| format!(" BIND(BNODE(?{}) AS ?{})", LABELS[at], VARIABLES[at]));
        Ok(text::values(self, names, rows)? + &nodes.collect::<String>())
    }

    fn quads(&self, shape: Shape, rows: &[TermRow<'_>]) -> Result<String, UpstreamError> {
        Ok(format!("{} LATERAL {{ {} }}", self.values(shape, rows)?, shape.triple()))
    }

    fn graphs(&self, rows: Option<(Shape, &[TermRow<'_>])>) -> Result<String, UpstreamError> {
        let values = rows.map_or(Ok(String::new()), |(shape, rows)| self.values(shape, rows))?;
        Ok(format!("{values} LATERAL {{ GRAPH ?g {{}} }}"))
    }

    fn stored_forms(&self, terms: &[&Value]) -> Result<String, UpstreamError> {
        numbered(self, terms)
    }

    fn data(&self, verb: Verb, quads: &[&Quad]) -> Result<Vec<String>, UpstreamError> {
        let (blank, named): (Vec<_>, Vec<_>) = quads
            .iter()
            .partition(|quad| quad.terms().iter().flatten().any(|term| term.is_blank_node()));
        let mut operations = text::data(self, verb, &named)?;
        for (shape, rows) in text::by_shape(&blank) {
            let template = shape.triple();
            let values = self.values(shape, &rows)?;
            operations.push(format!("{verb} {{ {template} }} WHERE {{ {values} }}"));
        }
        Ok(operations)
    }
}
