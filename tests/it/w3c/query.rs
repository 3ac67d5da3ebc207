//! Query evaluation. Tables become graphs, so that one comparison serves both.

use std::fs;

use http::Method;
use oxrdf::vocab::xsd;
use oxrdf::{BlankNode, Dataset, GraphName, Literal, NamedNode, Quad, Term};
use oxrdfio::{RdfFormat, RdfParser};
use sparesults::{
    QueryResultsFormat as Format, QueryResultsParser, SliceQueryResultsParserOutput as Parsed,
};

use super::manifest::{self, Node};
use super::{Verdict, ensure, isomorphic};
use crate::harness::{Server, send};

type Row = Vec<(String, Term)>;

pub fn evaluation(server: &Server, test: Node<'_>) -> Verdict {
    let (query, expected) = (test.get("action").get("query").sparql(), test.get("result").path());
    let is_ordered = query.rsplit('}').next().unwrap().to_uppercase().contains("ORDER BY");
    let ask = |accept: &str| {
        let request =
            server.with_body(Method::POST, "/ds/query", "application/sparql-query", &query);
        let answer = send(request.header("accept", accept));
        ensure(answer.status == 200, &answer).map(|()| answer.body)
    };
    let table = |format, text: &str| as_graph(rows(format, text), is_ordered);
    let text = fs::read_to_string(&expected).unwrap();
    match Format::from_extension(expected.extension().unwrap().to_str().unwrap()) {
        Some(Format::Csv) => {
            let lines = |csv: &str| {
                csv.lines()
                    .map(|line| line.split("_:").next().unwrap().to_owned())
                    .collect::<Vec<_>>()
            };
            let got = ask("text/csv")?;
            ensure(lines(&got) == lines(&text), got)
        }
        Some(format) => isomorphic(table(format, &ask(format.media_type())?), table(format, &text)),
        None => match manifest::instance(&manifest::graph_of(&expected), "ResultSet") {
            Some(set) => {
                let binding = |it: Node<'_>| {
                    (it.get("variable").text().to_owned(), it.get("value").term.into_owned())
                };
                let expected = set
                    .all("solution")
                    .into_iter()
                    .map(|row| row.all("binding").into_iter().map(binding).collect());
                isomorphic(
                    as_graph(rows(Format::Json, &ask("application/json")?), false),
                    as_graph(expected.collect(), false),
                )
            }
            None => {
                let got = ask("text/turtle")?;
                let got =
                    RdfParser::from_format(RdfFormat::Turtle).for_slice(&got).map(Result::unwrap);
                isomorphic(got.collect(), manifest::read(&expected).into_iter().collect())
            }
        },
    }
}

fn rows(format: Format, text: &str) -> Vec<Row> {
    match QueryResultsParser::from_format(format).for_slice(text).unwrap() {
        Parsed::Boolean(answer) => vec![vec![("answer".into(), Literal::from(answer).into())]],
        Parsed::Solutions(rows) => rows
            .map(|row| {
                row.unwrap()
                    .iter()
                    .map(|(name, term)| (name.as_str().into(), term.clone()))
                    .collect()
            })
            .collect(),
    }
}

fn as_graph(rows: Vec<Row>, is_ordered: bool) -> Dataset {
    let quads = rows.into_iter().zip(1_i64..).flat_map(|(row, position)| {
        let node = BlankNode::default();
        let position =
            ("(row)".to_owned(), Literal::from(if is_ordered { position } else { 0 }).into());
        row.into_iter().chain([position]).map(move |(name, term)| {
            Quad::new(
                node.clone(),
                NamedNode::new_unchecked(name),
                by_value(term),
                GraphName::DefaultGraph,
            )
        })
    });
    quads.collect()
}

/// SPARQL fixes the datatype and the value of a computed number, but not its spelling.
fn by_value(term: Term) -> Term {
    match &term {
        Term::Literal(literal)
            if [xsd::DECIMAL, xsd::DOUBLE, xsd::FLOAT].contains(&literal.datatype()) =>
        {
            let respelt = |value: f64| {
                Literal::new_typed_literal(value.to_string(), literal.datatype()).into()
            };
            literal.value().parse().map_or(term.clone(), respelt)
        }
        _ => term,
    }
}
