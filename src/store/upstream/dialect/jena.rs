//! Apache Jena, and so Fuseki.

use std::sync::Arc;

use oxrdf::vocab::xsd;
use oxrdf::{BlankNode, Literal, Term};
use spargebra::algebra::Expression;
use triplewire_sparql::regex::Flavor;
use triplewire_sparql::term::{Value, nested};

use super::text::{self, Shape, TermRow};
use super::{
    DefaultGraph, Dialect, Features, Probe, Profile, StoredForm, default_form, loose_iri, numbered,
    with_usual_tag,
};
use crate::store::upstream::select::SelectQuery;
use crate::store::upstream::{Session, UpstreamError};
use crate::store::{UpdateError, alias};

/// TDB2 packs the digits of a decimal into its index if they are less than this.
const PACKED_DIGITS: u64 = 1 << 47;

pub struct Jena {
    pub features: Features,
    /// TDB2 of Jena 5.1 to 5.6 keeps `19.90` apart from `19.9`, and shows both as `19.9`.
    pub hides_trailing_zeros: bool,
}

impl Dialect for Jena {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "Jena",
            has_other_paths: true,
            queries_at_once: 4,
            takes_forms: false,
            takes_large_updates: true,
            takes_datasets: true,
            is_atomic: true,
            needs_read_back: false,
            has_stable_labels: true,
            has_property_functions: true,
            is_unknown: false,
            may_cap_rows: false,
            respells_inside_triple_terms: false,
            has_exact_results: true,
            refuses_wrong_regexes: true,
            queries_can_write: false,
            keeps_empty_graphs: false,
            clears_missing_graphs: false,
            default_graph: DefaultGraph::OwnOrUnion(
                "{ SELECT ?o { \
                   { GRAPH ?g { ?s ?p ?x } \
                     FILTER NOT EXISTS { GRAPH <urn:x-arq:DefaultGraph> { ?s ?p [] } } \
                     BIND(EXISTS { ?s ?p [] } AS ?o) } \
                   UNION { GRAPH <urn:x-arq:DefaultGraph> { ?s ?p ?x } \
                     FILTER NOT EXISTS { GRAPH ?g { ?s ?p [] } } \
                     BIND(NOT EXISTS { ?s ?p [] } AS ?o) } \
                 } LIMIT 1 }",
            ),
            extension_iris: &[
                "http://jena.apache.org/",
                "http://jena.hpl.hp.com/",
                "java:",
                "urn:x-arq:",
            ],
        }
    }

    fn features(&self) -> Features {
        self.features
    }

    fn probe(&self, session: &Session<'_>, _: bool) -> Result<Probe, UpstreamError> {
        let padded = Value::new(Literal::new_typed_literal("1.50", xsd::DECIMAL));
        // A filter would be evaluated before the term takes its stored form.
        let form = SelectQuery::new(&["o"], &self.stored_forms(&[&padded])?);
        let Some(shown) = session.first_term(&form)? else { return Ok(Probe::Nothing) };
        let hides_trailing_zeros = shown != padded;
        Ok(Probe::Known(Arc::new(Self { hides_trailing_zeros, ..*self })))
    }

    fn regex_flavor(&self, _: &[Expression]) -> Flavor {
        Flavor::Java
    }

    fn blank_node(&self, label: &str) -> String {
        format!("<_:{label}>")
    }

    fn labelled_node(&self, label: &str) -> BlankNode {
        BlankNode::new_unchecked(label)
    }

    fn iri(&self, iri: &str) -> String {
        loose_iri::prefixed_name(iri).unwrap_or_else(|| format!("<{iri}>"))
    }

    fn declarations(&self, text: &str) -> String {
        loose_iri::declarations(text)
    }

    /// The labels of blank nodes in Jena's results hold for one answer only. For a triple term, this gives those of
    /// its subject and its object.
    fn exact(&self, variable: &str) -> Option<String> {
        let label = |term: &str, otherwise: &str| {
            format!("IF(isBlank({term}), STR(IRI({term})), {otherwise})")
        };
        let inside =
            ["SUBJECT", "OBJECT"].map(|part| label(&format!("{part}(?{variable})"), "\"-\""));
        let of_triple =
            format!("IF(isTRIPLE(?{variable}), CONCAT({}), 1/0)", inside.join(", \" \", "));
        let has_triples = self.features.has_triple_terms || self.features.has_quoted_triples;
        Some(label(&format!("?{variable}"), if has_triples { &of_triple } else { "1/0" }))
    }

    fn read(&self, shown: Term, exact: Option<Term>) -> Result<Term, UpstreamError> {
        let Some(Term::Literal(names)) = exact else { return Ok(shown) };
        let mut labels = names.value().split(' ').filter_map(|name| name.strip_prefix("_:"));
        let depth = nested::triples(&shown).count();
        if depth > 1 && nested::leaves(&shown).skip(2).any(|leaf| leaf.is_blank_node()) {
            let cause = "the store does not tell the labels of blank nodes that are inside two triple terms";
            return Err(UpstreamError::Inexact(cause.into()));
        }
        Ok(nested::map_leaves(
            shown,
            &mut |leaf| match leaf.is_blank_node().then(|| labels.next()) {
                Some(Some(label)) => BlankNode::new_unchecked(label).into(),
                _ => leaf,
            },
        ))
    }

    fn quads(&self, shape: Shape, rows: &[TermRow<'_>]) -> Result<String, UpstreamError> {
        let graph = if shape.in_default_graph { "<urn:x-arq:DefaultGraph>" } else { "?g" };
        let spelled = text::with_spellings(self, rows);
        let rows = Vec::from_iter(spelled.iter().map(|row| row.each_ref().map(Option::as_ref)));
        Ok(format!("{} GRAPH {graph} {{ ?s ?p ?o }}", self.values(shape, &rows)?))
    }

    fn in_any_graph(&self, triple: &str, graph: &str) -> String {
        let within = |graph| format!("{{ GRAPH {graph} {{ {triple} }} }}");
        ["<urn:x-arq:DefaultGraph>", graph].map(within).join(" UNION ")
    }

    fn graphs(&self, rows: Option<(Shape, &[TermRow<'_>])>) -> Result<String, UpstreamError> {
        rows.map_or(Ok("GRAPH ?g {}".into()), |_| text::graphs_with_quads(self, rows))
    }

    /// TDB turns every term of a solution into its stored form when the solution passes through a
    /// triple pattern. So each term is joined with one quad, whichever comes first. If that has a decimal,
    /// it may not be found again by what it shows, so any object will do.
    fn stored_forms(&self, terms: &[&Value]) -> Result<String, UpstreamError> {
        let values = numbered(self, terms)?;
        let object =
            format!("IF(isNumeric(?first) && DATATYPE(?first) = {}, 1/0, ?first)", xsd::DECIMAL);
        let through = |graph| {
            let first = format!(
                "SELECT ?g ?s ?p ({object} AS ?x) {{ GRAPH {graph} {{ ?s ?p ?first }} }} LIMIT 1"
            );
            format!("{{ {{ {first} }} {values} GRAPH {graph} {{ ?s ?p ?x }} }}")
        };
        let either = ["<urn:x-arq:DefaultGraph>", "?g"].map(through).join(" UNION ");
        Ok(format!("{{ SELECT DISTINCT ?i ?o {{ {either} }} }}"))
    }

    fn spellings(&self, object: &Value) -> Vec<Value> {
        if !self.keeps_spelling(&object.term()) {
            return vec![object.clone()];
        }
        let text = object.text();
        let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
        let fraction = fraction.trim_end_matches('0');
        let is_packed = |text: &String| {
            text.replace(['-', '+', '.'], "")
                .parse()
                .is_ok_and(|digits: u64| digits < PACKED_DIGITS)
        };
        let padded = (0..PACKED_DIGITS.ilog10() as usize + 1).map(|zeros| {
            format!("{whole}.{fraction}{}", "0".repeat(zeros)).trim_end_matches('.').to_owned()
        });
        let others = padded.take_while(is_packed).filter(|padded| *padded != text);
        let others = others.map(|text| Value::new(Literal::new_typed_literal(text, xsd::DECIMAL)));
        let digits = is_packed(&text).then_some(others).into_iter().flatten();
        [object.clone()].into_iter().chain(digits).collect()
    }

    fn keeps_spelling(&self, object: &Term) -> bool {
        self.hides_trailing_zeros
            && matches!(object, Term::Literal(literal) if literal.datatype() == xsd::DECIMAL)
    }

    fn form(&self, term: &Term) -> StoredForm {
        if is_rewritten(term) { StoredForm::Unknown } else { default_form(term) }
    }

    fn variant(&self, term: &Term) -> Option<Term> {
        with_usual_tag(term)
    }

    fn graph(&self, name: Option<Value>) -> Result<Option<Value>, UpdateError> {
        alias::written_graph(name)
    }

    fn computed(&self, term: Term) -> Term {
        match term {
            Term::Literal(literal)
                if literal.datatype() == xsd::DECIMAL && !literal.value().contains('.') =>
            {
                Literal::new_typed_literal(format!("{}.0", literal.value()), xsd::DECIMAL).into()
            }
            term => term,
        }
    }

    fn can_name(&self, term: &Term) -> bool {
        nested::leaves(term).all(|leaf| !leaf.is_named_node() || !is_rewritten(&leaf.into()))
    }
}

/// Whether Jena's SPARQL parser, which resolves every IRI, would change a term.
fn is_rewritten(term: &Term) -> bool {
    let Term::NamedNode(iri) = term else { return false };
    let Some((scheme, rest)) = iri.as_str().split_once(':') else { return true };
    let path = rest.split(['?', '#']).next().unwrap_or_default();
    path.split('/').any(|segment| matches!(segment, "." | ".."))
        || (matches!(scheme, "file" | "http") && !rest.starts_with("//"))
}
