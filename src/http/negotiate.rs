//! Picks the format of an answer from `Accept`, or from Fuseki's `output` and `format` parameters.

use std::cmp::Reverse;

use http::StatusCode;
use http::header::ACCEPT;
use mediatype::names::Q;
use mediatype::{MediaTypeList, ReadParams};
use oxrdfio::{JsonLdProfileSet, RdfFormat as Rdf};
use sparesults::QueryResultsFormat as Results;

use super::failure::{HttpError, Result};
use super::incoming::Incoming;

/// A media type, the short names that parameters give it, and its format.
type Offer<F> = (&'static str, &'static [&'static str], F);

const JSON_LD: Rdf = Rdf::JsonLd { profile: JsonLdProfileSet::empty() };

/// The formats of one kind of answer, of which `*/*` gets the first, and Fuseki's default.
pub struct Menu<F: 'static> {
    offers: &'static [Offer<F>],
    /// For a client that sends no `Accept`, or one with only the formats of other kinds of answer.
    default: usize,
}

pub const TABLE: Menu<Results> = Menu { offers: RESULTS, default: 1 };
pub const CONSTRUCTED: Menu<Rdf> = Menu { offers: TRIPLES, default: 0 };
pub const GRAPH: Menu<Rdf> = Menu { offers: TRIPLES, default: 2 };
pub const DATASET: Menu<Rdf> = Menu { offers: QUADS, default: 1 };

const RESULTS: &[Offer<Results>] = &[
    ("application/sparql-results+json", &["json"], Results::Json),
    ("application/sparql-results+xml", &["xml", "sparql"], Results::Xml),
    ("text/csv", &["csv"], Results::Csv),
    ("text/tab-separated-values", &["tsv"], Results::Tsv),
    ("application/json", &[], Results::Json),
    ("application/xml", &[], Results::Xml),
    ("text/plain", &["text"], Results::Tsv),
];
const TRIPLES: &[Offer<Rdf>] = &[
    ("text/turtle", &["ttl", "turtle", "text"], Rdf::Turtle),
    ("application/n-triples", &["nt", "ntriples", "n-triples"], Rdf::NTriples),
    ("application/rdf+xml", &["xml", "rdf+xml", "rdfxml"], Rdf::RdfXml),
    ("application/ld+json", &["json", "jsonld", "json-ld"], JSON_LD),
    ("application/trig", &["trig"], Rdf::TriG),
    ("application/n-quads", &["nq", "nquads", "n-quads"], Rdf::NQuads),
    ("application/x-turtle", &[], Rdf::Turtle),
    ("text/n3", &["n3"], Rdf::Turtle),
    ("application/json", &[], JSON_LD),
    ("application/xml", &[], Rdf::RdfXml),
    ("text/plain", &[], Rdf::NTriples),
];
const QUADS: &[Offer<Rdf>] = &[
    ("application/trig", &["trig"], Rdf::TriG),
    ("application/n-quads", &["nq", "nquads", "n-quads"], Rdf::NQuads),
    ("application/ld+json", &["json", "jsonld", "json-ld"], JSON_LD),
    ("text/trig", &[], Rdf::TriG),
    ("application/json", &[], JSON_LD),
];

/// Gives the `Content-Type` and the format.
pub fn negotiate<F: Copy>(request: &Incoming, menu: &Menu<F>) -> Result<(String, F)> {
    let Menu { offers, default } = *menu;
    let values = request.head.headers.get_all(ACCEPT).iter();
    let accept = Vec::from_iter(values.filter_map(|value| value.to_str().ok())).join(",");
    let offer = named(request, offers).or_else(|| best(&accept, offers));
    let Some(&(media_type, _, format)) =
        offer.or_else(|| takes_default(&accept).then_some(&offers[default]))
    else {
        let offered = Vec::from_iter(offers.iter().map(|offer| offer.0)).join(", ");
        let message = format!("Accept names no format for this result; use one of {offered}");
        return Err(HttpError::new(StatusCode::NOT_ACCEPTABLE, message));
    };
    let charset = if media_type.starts_with("text/") { "; charset=utf-8" } else { "" };
    Ok(([media_type, charset].concat(), format))
}

fn named<'a, F>(request: &Incoming, offers: &'a [Offer<F>]) -> Option<&'a Offer<F>> {
    request.all("output").chain(request.all("format")).find_map(|name| {
        // A `+` that was not escaped has become a space.
        let name = name.replace(' ', "+");
        offers.iter().find(|(own, short, _)| *own == name || short.contains(&&*name))
    })
}

/// Many clients send one `Accept` with every query, whatever its form.
fn takes_default(accept: &str) -> bool {
    accept.is_empty()
        || accept.contains("text/html")
        || best(accept, RESULTS).is_some()
        || best(accept, TRIPLES).is_some()
}

/// The offer with the highest weight. Each is weighed by the most specific range that has it.
fn best<'a, F>(accept: &str, offers: &'a [Offer<F>]) -> Option<&'a Offer<F>> {
    let ranges = MediaTypeList::new(accept).flatten().map(|range| {
        let weight = range.get_param(Q).and_then(|q| q.as_str().parse().ok()).unwrap_or(1.0_f32);
        (range.essence().to_string().to_lowercase(), (weight * 1_000.0) as u32)
    });
    let ranges: Vec<_> = ranges.collect();

    let weighed = offers.iter().filter_map(|offer| {
        let forms = [offer.0, &format!("{}/*", offer.0.split('/').next()?), "*/*"];
        let (vagueness, position) = (0..3)
            .find_map(|form| Some((form, ranges.iter().position(|(it, _)| it == forms[form])?)))?;
        let weight = ranges[position].1;
        (weight > 0).then_some(((Reverse(weight), vagueness, position), offer))
    });
    weighed.min_by_key(|(rank, _)| *rank).map(|(_, offer)| offer)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weight_comes_first_then_specificity_then_order() {
        for (accept, wanted) in [
            ("*/*", Some("application/sparql-results+json")),
            ("text/html, image/gif, *; q=.2, */*; q=.2", Some("application/sparql-results+json")),
            ("text/html,application/xml;q=0.9,*/*;q=0.8", Some("application/xml")),
            ("*/*, Text/CSV", Some("text/csv")),
            ("text/*, text/csv;q=0", Some("text/tab-separated-values")),
            ("text/csv;q=0.5, application/json;charset=utf-8", Some("application/json")),
            ("image/png", None),
        ] {
            assert_eq!(best(accept, RESULTS).map(|offer| offer.0), wanted, "{accept}");
        }
    }
}
