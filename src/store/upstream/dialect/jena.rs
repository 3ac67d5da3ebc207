//! Apache Jena, and so Fuseki.

use oxrdf::vocab::xsd;
use oxrdf::{BlankNode, Literal, Term};
use spargebra::algebra::Expression;
use triplewire_sparql::regex::Flavor;
use triplewire_sparql::term::Value;

use super::text::{Shape, TermRow};
use super::{DefaultGraph, Dialect, Profile, StoredForm, default_form, loose_iri, numbered};
use crate::store::upstream::error::UpstreamError;
use crate::store::{UpdateError, alias};

pub struct Jena;

impl Dialect for Jena {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "Jena",
            detection_query: "ASK { FILTER(isBlank(<_:a>)) }",
            unsupported_mode: None,
            update_path: Some("update"),
            data_path: "data",
            has_other_paths: true,
            queries_at_once: 4,
            takes_forms: false,
            is_atomic: true,
            has_exact_results: true,
            refuses_wrong_regexes: true,
            queries_can_write: false,
            keeps_empty_graphs: false,
            clears_missing_graphs: false,
            default_graph: DefaultGraph::OwnOrUnion(
                "{ SELECT * { GRAPH ?g { ?s ?p ?x } \
                     FILTER NOT EXISTS { GRAPH <urn:x-arq:DefaultGraph> { ?s ?p ?x } } } LIMIT 1 } \
                 BIND(EXISTS { ?s ?p ?x } AS ?o)",
            ),
            extension_iris: &[
                "http://jena.apache.org/",
                "http://jena.hpl.hp.com/",
                "java:",
                "urn:x-arq:",
            ],
        }
    }

    fn regex_flavor(&self, _: &[Expression]) -> Flavor {
        Flavor::Java
    }

    fn blank_node(&self, label: &str) -> String {
        format!("<_:{label}>")
    }

    fn iri(&self, iri: &str) -> String {
        loose_iri::prefixed_name(iri).unwrap_or_else(|| format!("<{iri}>"))
    }

    fn declarations(&self, text: &str) -> String {
        loose_iri::declarations(text)
    }

    /// The labels of blank nodes in Jena's results hold for one answer only.
    fn exact(&self, variable: &str) -> Option<String> {
        Some(format!("IF(isBlank(?{variable}), STR(IRI(?{variable})), 1/0)"))
    }

    fn read(&self, shown: Term, exact: Option<Term>) -> Term {
        match exact {
            Some(Term::Literal(name)) => {
                BlankNode::new_unchecked(name.value().trim_start_matches("_:")).into()
            }
            _ => shown,
        }
    }

    fn quads(&self, shape: Shape, rows: &[TermRow<'_>]) -> Result<String, UpstreamError> {
        let graph = if shape.in_default_graph { "<urn:x-arq:DefaultGraph>" } else { "?g" };
        Ok(format!("{} GRAPH {graph} {{ ?s ?p ?o }}", self.values(shape, rows)?))
    }

    /// TDB turns every term of a solution into its stored form when the solution passes through a
    /// triple pattern. So each term is joined with one quad, whichever comes first.
    fn stored_forms(&self, terms: &[&Value]) -> Result<String, UpstreamError> {
        let values = numbered(self, terms)?;
        let through = |quad| format!("{{ {{ SELECT * {{ {quad} }} LIMIT 1 }} {values} {quad} }}");
        Ok(["GRAPH <urn:x-arq:DefaultGraph> { ?s ?p ?x }", "GRAPH ?g { ?s ?p ?x }"]
            .map(through)
            .join(" UNION "))
    }

    fn form(&self, term: &Term) -> StoredForm {
        if is_rewritten(term) { StoredForm::Unknown } else { default_form(term) }
    }

    /// Jena keeps the case of language tags, which rules lose. So a rule's tag also stands for the
    /// tag in its usual case.
    fn variant(&self, term: &Term) -> Option<Term> {
        let Term::Literal(literal) = term else { return None };
        let subtags =
            literal.language()?.split('-').enumerate().map(|(at, subtag)| match subtag.len() {
                2 if at > 0 => subtag.to_uppercase(),
                4 if at > 0 && subtag.is_ascii() => subtag[..1].to_uppercase() + &subtag[1..],
                _ => subtag.to_owned(),
            });
        let tag = subtags.collect::<Vec<_>>().join("-");
        let usual = Literal::new_language_tagged_literal_unchecked(literal.value(), tag);
        (usual != *literal).then(|| usual.into())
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
        !is_rewritten(term)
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
