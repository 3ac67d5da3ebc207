//! The Oxigraph server.

use oxrdf::{Literal, Term, TermRef};
use spargebra::algebra::Expression;
use triplewire_sparql::regex::Flavor;
use triplewire_sparql::term::{Quad, Value, nested};

use super::check::Check;
use super::text::{self, Shape, TermRow, VARIABLES};
use super::{DefaultGraph, Dialect, Features, Profile, Verb, numbered};
use crate::store::upstream::error::UpstreamError;

/// How many rows one chain of `UNION` has. The planner is slow on long ones.
const UNITED_ROWS: usize = 20;

pub struct Oxigraph(pub Features);

impl Oxigraph {
    /// An expression whose value is the stored term. `BNODE` of a label gives the stored node with that label.
    fn expression(&self, term: TermRef<'_>) -> Result<String, UpstreamError> {
        Ok(match term {
            TermRef::BlankNode(node) => format!("BNODE({})", self.blank_node(node.as_str())),
            TermRef::Triple(triple) => {
                let [subject, predicate, object] =
                    nested::parts(triple).map(|part| self.expression(part));
                format!("TRIPLE({}, {}, {})", subject?, predicate?, object?)
            }
            _ => text::term(self, &term.into())?,
        })
    }

    /// A group that binds the positions that a row fixes.
    fn bindings(&self, row: &TermRow<'_>) -> Result<String, UpstreamError> {
        let fixed =
            VARIABLES.iter().zip(row).filter_map(|(variable, term)| Some((variable, (*term)?)));
        let binds = fixed.map(|(variable, term)| {
            Ok(format!("BIND({} AS ?{variable}) ", self.expression(Term::as_ref(&term.term()))?))
        });
        Ok(format!("{{ {}}}", binds.collect::<Result<String, UpstreamError>>()?))
    }
}

impl Dialect for Oxigraph {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "Oxigraph",
            has_other_paths: false,
            queries_at_once: 4,
            takes_forms: false,
            takes_large_updates: true,
            takes_datasets: true,
            is_atomic: true,
            needs_read_back: false,
            has_stable_labels: true,
            has_property_functions: false,
            is_unknown: false,
            may_cap_rows: false,
            respells_inside_triple_terms: true,
            has_exact_results: true,
            refuses_wrong_regexes: false,
            queries_can_write: false,
            keeps_empty_graphs: true,
            clears_missing_graphs: false,
            default_graph: DefaultGraph::Own,
            extension_iris: &[],
        }
    }

    fn features(&self) -> Features {
        self.0
    }

    fn check_way(&self) -> Option<Check> {
        Some(Check::UnboundService)
    }

    fn regex_flavor(&self, _: &[Expression]) -> Flavor {
        Flavor::Rust
    }

    fn blank_node(&self, label: &str) -> String {
        Literal::from(label).to_string()
    }

    fn values(&self, shape: Shape, rows: &[TermRow<'_>]) -> Result<String, UpstreamError> {
        if shape.has_nested_blank {
            let groups = rows.iter().map(|row| self.bindings(row));
            return Ok(groups.collect::<Result<Vec<_>, _>>()?.join(" UNION "));
        }
        let labels =
            VARIABLES.into_iter().zip(shape.variables()).filter(|(own, label)| own != label);
        let nodes =
            labels.map(|(variable, label)| format!(" BIND(BNODE(?{label}) AS ?{variable})"));
        Ok(text::values(self, shape.variables(), rows)? + &nodes.collect::<String>())
    }

    fn quads(&self, shape: Shape, rows: &[TermRow<'_>]) -> Result<String, UpstreamError> {
        Ok(format!("{} LATERAL {{ {} }}", self.values(shape, rows)?, shape.triple()))
    }

    fn needs_own_query(&self, shape: Shape) -> bool {
        shape.has_nested_blank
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
            .partition(|quad| quad.terms().iter().flatten().any(|term| term.has_blank_node()));
        let mut operations = text::data(self, verb, &named)?;
        for (shape, rows) in text::by_shape(&blank) {
            let template = shape.triple();
            for rows in rows.chunks(if shape.has_nested_blank { UNITED_ROWS } else { rows.len() }) {
                let values = self.values(shape, rows)?;
                operations.push(format!("{verb} {{ {template} }} WHERE {{ {values} }}"));
            }
        }
        Ok(operations)
    }
}
