//! Apache Jena, and so Fuseki.

use oxrdf::vocab::xsd;
use oxrdf::{BlankNode, Literal, Term};
use spargebra::algebra::Expression;
use triplewire_sparql::regex::Flavor;
use triplewire_sparql::term::Value;

use super::{DefaultGraph, Dialect, Form, Profile, loose_iri, numbered, usual_form};
use crate::store::alias;
use crate::store::upstream::UpstreamError;
use crate::store::upstream::text::{Shape, Terms};

pub struct Jena;

impl Dialect for Jena {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "Jena",
            proof: "ASK { FILTER(isBlank(<_:a>)) }",
            unfit: None,
            update_path: Some("update"),
            data_path: "data",
            has_other_paths: true,
            queries_at_once: 4,
            takes_forms: false,
            is_atomic: true,
            evaluates: true,
            refuses_wrong_regexes: true,
            queries_write: false,
            keeps_empty_graphs: false,
            clears_anything: false,
            default_graph: DefaultGraph::OwnOrUnion(
                "{ SELECT * { GRAPH ?g { ?s ?p ?x } \
                     FILTER NOT EXISTS { GRAPH <urn:x-arq:DefaultGraph> { ?s ?p ?x } } } LIMIT 1 } \
                 BIND(EXISTS { ?s ?p ?x } AS ?o)",
            ),
            magic: &["http://jena.apache.org/", "http://jena.hpl.hp.com/", "java:", "urn:x-arq:"],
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

    /// The labels in its results hold for one answer only.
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

    fn quads(&self, shape: Shape, rows: &[Terms<'_>]) -> Result<String, UpstreamError> {
        let graph = if shape.in_default_graph { "<urn:x-arq:DefaultGraph>" } else { "?g" };
        Ok(format!("{} GRAPH {graph} {{ ?s ?p ?o }}", self.values(shape, rows)?))
    }

    /// TDB turns every term of a solution into its stored form when the solution passes through a
    /// triple pattern. So each term is joined with one quad, whichever comes first.
    fn echo(&self, terms: &[&Value]) -> Result<String, UpstreamError> {
        let values = numbered(self, terms)?;
        let through = |quad| format!("{{ {{ SELECT * {{ {quad} }} LIMIT 1 }} {values} {quad} }}");
        Ok(["GRAPH <urn:x-arq:DefaultGraph> { ?s ?p ?x }", "GRAPH ?g { ?s ?p ?x }"]
            .map(through)
            .join(" UNION "))
    }

    fn form(&self, term: &Term) -> Form {
        if is_rewritten(term) { Form::Unknown } else { usual_form(term) }
    }

    /// It keeps the case of language tags, which rules lose. So they also stand for the usual case.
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

    fn graph(&self, name: Option<Value>) -> Result<Option<Value>, String> {
        alias::written_graph(name).map_err(|refusal| refusal.to_string())
    }

    fn computed(&self, term: Term) -> Term {
        match term {
            Term::Literal(it) if it.datatype() == xsd::DECIMAL && !it.value().contains('.') => {
                Literal::new_typed_literal(format!("{}.0", it.value()), xsd::DECIMAL).into()
            }
            term => term,
        }
    }

    fn can_name(&self, term: &Term) -> bool {
        !is_rewritten(term)
    }
}

/// Its SPARQL parser resolves every IRI, which changes these.
fn is_rewritten(term: &Term) -> bool {
    let Term::NamedNode(iri) = term else { return false };
    let Some((scheme, rest)) = iri.as_str().split_once(':') else { return true };
    let path = rest.split(['?', '#']).next().unwrap_or_default();
    path.split('/').any(|segment| matches!(segment, "." | ".."))
        || (matches!(scheme, "file" | "http") && !rest.starts_with("//"))
}
