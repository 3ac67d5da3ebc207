//! OpenLink Virtuoso.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

use http::HeaderMap;
use indexmap::IndexSet;
use oxrdf::vocab::{rdf, xsd};
use oxrdf::{BlankNode, Literal, NamedNode, Term};
use oxsdatatypes::{Date, DateTime, TimezoneOffset};
use spargebra::algebra::Expression;
use triplewire_sparql::BASE;
use triplewire_sparql::regex::{self, Flavor};
use triplewire_sparql::term::{Quad, Value, digest, json};

use super::check::{self, Check};
use super::text::{self, Shape, TermRow};
use super::{
    DefaultGraph, Dialect, Features, Profile, StoredForm, Verb, default_form, string_spellings,
};
use crate::store::UpdateError;
use crate::store::upstream::error::UpstreamError;

const NODE: &str = "nodeID://";
const SYSTEM_GRAPHS: [&str; 5] = [
    "http://www.openlinksw.com/schemas/",
    "http://www.w3.org/ns/ldp#",
    "http://localuriqaserver/",
    "urn:activitystreams-owl:map",
    "urn:core:services:sparql",
];
/// How many digits of a decimal's fraction Virtuoso shows.
const FRACTION_DIGITS: usize = 15;

/// The next blank node's number, far above the store's own and those of any earlier run.
static NEXT_NODE: LazyLock<AtomicU64> = LazyLock::new(|| {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    AtomicU64::new((now.as_micros() as u64) << 8)
});

#[derive(Default)]
pub struct Virtuoso(pub Features);

impl Dialect for Virtuoso {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "Virtuoso",
            has_other_paths: false,
            queries_at_once: 1,
            takes_forms: true,
            takes_large_updates: false,
            takes_datasets: true,
            is_atomic: false,
            needs_read_back: true,
            has_stable_labels: true,
            has_property_functions: false,
            is_unknown: false,
            may_cap_rows: true,
            respells_inside_triple_terms: false,
            has_exact_results: false,
            refuses_wrong_regexes: false,
            queries_can_write: true,
            keeps_empty_graphs: false,
            clears_missing_graphs: true,
            default_graph: DefaultGraph::Union,
            extension_iris: &["bif:", "sql:", "http://www.openlinksw.com/schemas/bif#"],
        }
    }

    fn features(&self) -> Features {
        self.0
    }

    fn check_way(&self) -> Option<Check> {
        Some(Check::NumberAsSubject)
    }

    /// Virtuoso turns a `REGEX` of plain text without flags into a `LIKE`. Its `$` is then the very
    /// end of the text, as in Rust.
    fn regex_flavor(&self, arguments: &[Expression]) -> Flavor {
        let is_plain = |pattern: &str| !pattern.contains(|c| r"\()[*+?{|.%_".contains(c));
        match arguments {
            [_, pattern] if regex::constant(pattern).is_some_and(is_plain) => Flavor::Rust,
            _ => Flavor::Pcre,
        }
    }

    fn blank_node(&self, label: &str) -> String {
        format!("<{NODE}{label}>")
    }

    /// A label must be a number. Those that are made here lie above [`NEXT_NODE`].
    fn labelled_node(&self, label: &str) -> BlankNode {
        let own = label.strip_prefix('b').and_then(|number| number.parse::<u64>().ok());
        let number =
            own.filter(|number| *number < 1 << 62).unwrap_or(digest([label]) as u64 >> 4 | 1 << 61);
        BlankNode::new_unchecked(format!("b{number}"))
    }

    /// Virtuoso 7.2.5 shows six digits of a double.
    fn exact(&self, variable: &str) -> Option<String> {
        (variable == "o").then(|| r#"IF(isNumeric(?o), bif:sprintf("%.17g", ?o), "")"#.into())
    }

    fn read(&self, shown: Term, exact: Option<Term>) -> Result<Term, UpstreamError> {
        Ok(match (shown, exact) {
            (Term::BlankNode(node), _) => {
                BlankNode::new_unchecked(node.as_str().trim_start_matches(NODE)).into()
            }
            (Term::Literal(shown), Some(Term::Literal(exact))) => {
                let rounded = shown.value();
                let exact = exact.value();
                let whole = match shown.datatype() {
                    xsd::DOUBLE => unrounded::<f64>(rounded, exact),
                    xsd::FLOAT => unrounded::<f32>(rounded, exact),
                    _ => None,
                };
                whole
                    .map_or(shown.clone(), |text| {
                        Literal::new_typed_literal(text, shown.datatype())
                    })
                    .into()
            }
            (shown, _) => shown,
        })
    }

    fn is_truncated(&self, headers: &HeaderMap) -> Result<bool, UpstreamError> {
        match headers.get("x-sql-state").filter(|state| *state != "00000") {
            Some(state) => {
                Err(UpstreamError::Unusable(format!("gave only part of an answer ({state:?})")))
            }
            None => Ok(headers.contains_key("x-sparql-maxrows")),
        }
    }

    /// Virtuoso loses rows of a `VALUES` that holds literals, and loses rows or hangs on a filter with
    /// several. So only a single literal is asked for, and otherwise all objects of the subjects.
    /// A list of one would come back in place of the stored term, so the list has another member.
    fn quads(&self, shape: Shape, rows: &[TermRow<'_>]) -> Result<String, UpstreamError> {
        if !shape.has_literal {
            return Ok(format!("{} {}", self.values(shape, rows)?, shape.triple()));
        }
        let rest: IndexSet<_> = rows.iter().map(|[g, s, p, _]| [*g, *s, *p, None]).collect();
        let mut pattern =
            format!("{} {}", self.values(shape, &Vec::from_iter(rest))?, shape.triple());
        if let Some(object) = rows[0][3].filter(|object| {
            is_comparable(&object.term()) && rows.iter().all(|row| row[3] == Some(object))
        }) {
            let objects = text::list(self, &self.spellings(object), ", ")?;
            pattern += &format!(" FILTER(?o IN ({objects}, <urn:triplewire:nothing>))");
        }
        Ok(pattern)
    }

    fn in_any_graph(&self, triple: &str, graph: &str) -> String {
        let is_other = SYSTEM_GRAPHS.map(|start| format!("!STRSTARTS(STR({graph}), \"{start}\")"));
        format!("GRAPH {graph} {{ {triple} }} FILTER({})", is_other.join(" && "))
    }

    fn needs_own_query(&self, shape: Shape) -> bool {
        shape.has_literal && shape.blank[1].is_none()
    }

    /// Even queries deadlock, when they name terms that are new to the store.
    fn is_transient(&self, message: &str) -> bool {
        message.starts_with("Virtuoso 40001")
    }

    fn stored_forms(&self, terms: &[&Value]) -> Result<String, UpstreamError> {
        let rows = terms.iter().enumerate().filter_map(|(i, term)| match &*term.term() {
            Term::Literal(literal) => {
                Some(format!("({i} {} {})\n", Literal::from(literal.value()), literal.datatype()))
            }
            _ => None,
        });
        Ok(format!(
            "VALUES (?i ?l ?d) {{\n{}}} BIND(STRDT(?l, ?d) AS ?o)",
            rows.collect::<String>()
        ))
    }

    fn form(&self, term: &Term) -> StoredForm {
        match term {
            Term::BlankNode(_) => {
                let number = NEXT_NODE.fetch_add(1, Ordering::Relaxed);
                StoredForm::Known(BlankNode::new_unchecked(format!("b{number}")).into())
            }
            Term::NamedNode(iri) => {
                match [NODE, BASE].map(|start| iri.as_str().strip_prefix(start)) {
                    [Some(label), _] => StoredForm::Known(BlankNode::new_unchecked(label).into()),
                    // Virtuoso has no base of its own, and keeps a relative IRI as it is.
                    [_, Some(relative)] => {
                        StoredForm::Known(NamedNode::new_unchecked(relative).into())
                    }
                    _ => StoredForm::AsGiven,
                }
            }
            Term::Triple(_) => StoredForm::AsGiven,
            Term::Literal(literal) => match literal.language().map(str::to_lowercase) {
                Some(tag) => StoredForm::Known(
                    Literal::new_language_tagged_literal_unchecked(literal.value(), tag).into(),
                ),
                None if self.check(literal).is_err() => StoredForm::AsGiven,
                None => match literal.value().parse::<i64>() {
                    // `STRDT` would make a decimal of it, where a write does not.
                    Ok(long) if i32::try_from(long).is_err() && is_long(literal) => {
                        StoredForm::Known(
                            Literal::new_typed_literal(long.to_string(), literal.datatype()).into(),
                        )
                    }
                    _ => default_form(term),
                },
            },
        }
    }

    /// Virtuoso compares numbers and times by value, whatever their datatype.
    fn value_key(&self, term: &Term) -> Option<String> {
        let Term::Literal(literal) = term else { return None };
        let text = literal.value();
        let instant = |time: DateTime| match time.timezone_offset() {
            Some(_) => time.adjust(Some(TimezoneOffset::UTC)).map(|utc| utc.to_string()),
            None => Some(time.to_string()),
        };
        let number = match literal.datatype() {
            xsd::DATE_TIME => return instant(text.parse().ok()?),
            xsd::DATE => return instant(text.parse::<Date>().ok()?.try_into().ok()?),
            xsd::DOUBLE => text.parse().ok()?,
            xsd::FLOAT => text.parse::<f32>().ok()?.into(),
            // A double cannot tell longer numbers apart.
            _ if is_exact_number(literal) && text.len() > 15 => return Some(text.to_owned()),
            datatype if is_exact_number(literal) || datatype == xsd::BOOLEAN => {
                text.parse::<f64>().ok()?
            }
            _ => return None,
        };
        Some((number + 0.0).to_string())
    }

    fn graph(&self, name: Option<Value>) -> Result<Option<Value>, UpdateError> {
        let help =
            "Virtuoso has no default graph to write to; use GRAPH, WITH or default-graph-uri";
        name.map(Some).ok_or_else(|| UpdateError::Unsupported(help.into()))
    }

    fn is_system_graph(&self, graph: &Term) -> bool {
        matches!(graph, Term::NamedNode(iri) if SYSTEM_GRAPHS.iter().any(|start| iri.as_str().starts_with(start)))
    }

    fn check(&self, literal: &Literal) -> Result<(), UpdateError> {
        let text = literal.value();
        let datatype = literal.datatype();
        let is_valid = match datatype {
            xsd::DOUBLE | xsd::FLOAT => text.parse::<f64>().is_ok_and(|number| !number.is_nan()),
            xsd::DECIMAL => text.parse::<f64>().is_ok_and(f64::is_finite),
            xsd::BOOLEAN => matches!(text, "true" | "false" | "1" | "0"),
            xsd::DURATION | xsd::DAY_TIME_DURATION | xsd::YEAR_MONTH_DURATION => false,
            _ => !is_exact_number(literal) || text.parse::<i64>().is_ok(),
        };
        if is_valid {
            return Ok(());
        }
        Err(UpdateError::Unsupported(format!("Virtuoso cannot store {literal} as it is")))
    }

    fn spellings(&self, object: &Value) -> Vec<Value> {
        string_spellings(object)
    }

    /// A decimal may have more digits than were shown.
    fn data(&self, verb: Verb, quads: &[&Quad]) -> Result<Vec<String>, UpstreamError> {
        let mut operations = text::data(self, verb, quads)?;
        for Quad { graph, subject, predicate, object } in
            quads.iter().filter(|quad| verb == Verb::Delete && is_rounded(&quad.object.term()))
        {
            let graph = text::graph(self, graph)?;
            let triple = text::list(self, [subject, predicate], " ")?;
            let quad = format!("{graph} {{ {triple} ?o }}");
            let shown = Literal::from(object.text());
            operations.push(format!(
                "DELETE {{ {quad} }} WHERE {{ {quad} FILTER(isNumeric(?o) && STR(?o) = {shown}) }}"
            ));
        }
        Ok(operations)
    }

    fn no_op_update(&self) -> &'static str {
        check::NO_OP
    }
}

/// The shortest text of the exact number, if the rounded one is another number.
fn unrounded<N>(rounded: &str, exact: &str) -> Option<String>
where
    N: std::str::FromStr + PartialOrd + std::fmt::Debug,
{
    let rounded = rounded.parse::<N>().ok()?;
    let exact = exact.parse::<N>().ok()?;
    rounded.partial_cmp(&exact)?.is_ne().then(|| format!("{exact:?}"))
}

fn is_exact_number(literal: &Literal) -> bool {
    let name =
        literal.datatype().as_str().strip_prefix(json::XSD).unwrap_or_default().to_lowercase();
    ["decimal", "integer", "int", "long", "short", "byte"].iter().any(|end| name.ends_with(end))
}

/// Whether the datatype is an integer type that reaches past 32 bits.
fn is_long(literal: &Literal) -> bool {
    let range = literal.datatype().as_str().strip_prefix(json::XSD).and_then(json::integer_range);
    range.is_some_and(|(least, most)| least < i32::MIN.into() || most > i32::MAX.into())
}

fn is_rounded(term: &Term) -> bool {
    matches!(term, Term::Literal(literal) if literal.datatype() == xsd::DECIMAL
        && literal.value().split_once('.').is_some_and(|(_, fraction)| fraction.len() >= FRACTION_DIGITS - 3))
}

/// Whether a filter finds the stored term.
fn is_comparable(term: &Term) -> bool {
    let Term::Literal(literal) = term else { return true };
    let datatype = literal.datatype();
    let is_special = [xsd::TIME, xsd::FLOAT, rdf::XML_LITERAL].contains(&datatype)
        || (datatype == xsd::DOUBLE && literal.value().parse().is_ok_and(f64::is_infinite))
        || ["#Geometry", "#wktLiteral"].iter().any(|end| datatype.as_str().ends_with(end));
    !is_special && !is_rounded(term) && Virtuoso::default().check(literal).is_ok()
}
