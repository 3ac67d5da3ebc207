//! Picks the format of an answer from `Accept`, or from Fuseki's `output` and `format` parameters.

use std::cmp::Reverse;

use http::StatusCode;
use http::header::ACCEPT;
use mediatype::names::Q;
use mediatype::{MediaTypeList, ReadParams};
use oxrdfio::{JsonLdProfileSet, RdfFormat as Rdf};
use sparesults::QueryResultsFormat as Results;

use super::error::{HttpError, Result};
use super::request::HttpRequest;

/// One format that an answer can have.
struct Offer<F> {
    media_type: &'static str,
    /// What the parameters `output` and `format` may call it.
    short_names: &'static [&'static str],
    format: F,
}

const fn offer<F>(
    media_type: &'static str,
    short_names: &'static [&'static str],
    format: F,
) -> Offer<F> {
    Offer { media_type, short_names, format }
}

const JSON_LD: Rdf = Rdf::JsonLd { profile: JsonLdProfileSet::empty() };

/// The formats of one kind of answer. `*/*` gets the first one.
pub struct Formats<F: 'static> {
    offers: &'static [Offer<F>],
    /// The index of Fuseki's default, for a client that sends no `Accept`, or one that has only the formats
    /// of other kinds of answer.
    default: usize,
}

pub const TABLE: Formats<Results> = Formats { offers: RESULTS, default: 1 };
pub const CONSTRUCTED: Formats<Rdf> = Formats { offers: TRIPLES, default: 0 };
pub const GRAPH: Formats<Rdf> = Formats { offers: TRIPLES, default: 2 };
pub const DATASET: Formats<Rdf> = Formats { offers: QUADS, default: 1 };

const RESULTS: &[Offer<Results>] = &[
    offer("application/sparql-results+json", &["json"], Results::Json),
    offer("application/sparql-results+xml", &["xml", "sparql"], Results::Xml),
    offer("text/csv", &["csv"], Results::Csv),
    offer("text/tab-separated-values", &["tsv"], Results::Tsv),
    offer("application/json", &[], Results::Json),
    offer("application/xml", &[], Results::Xml),
    offer("text/plain", &["text"], Results::Tsv),
];
const TRIPLES: &[Offer<Rdf>] = &[
    offer("text/turtle", &["ttl", "turtle", "text"], Rdf::Turtle),
    offer("application/n-triples", &["nt", "ntriples", "n-triples"], Rdf::NTriples),
    offer("application/rdf+xml", &["xml", "rdf+xml", "rdfxml"], Rdf::RdfXml),
    offer("application/ld+json", &["json", "jsonld", "json-ld"], JSON_LD),
    offer("application/trig", &["trig"], Rdf::TriG),
    offer("application/n-quads", &["nq", "nquads", "n-quads"], Rdf::NQuads),
    offer("application/x-turtle", &[], Rdf::Turtle),
    offer("text/n3", &["n3"], Rdf::Turtle),
    offer("application/json", &[], JSON_LD),
    offer("application/xml", &[], Rdf::RdfXml),
    offer("text/plain", &[], Rdf::NTriples),
];
/// How many of the last of those are for more than RDF.
const GENERAL_TYPES: usize = 3;
const QUADS: &[Offer<Rdf>] = &[
    offer("application/trig", &["trig"], Rdf::TriG),
    offer("application/n-quads", &["nq", "nquads", "n-quads"], Rdf::NQuads),
    offer("application/ld+json", &["json", "jsonld", "json-ld"], JSON_LD),
    offer("text/trig", &[], Rdf::TriG),
    offer("application/json", &[], JSON_LD),
];

/// Chooses one of the formats, and gives it with its `Content-Type`.
pub fn negotiate<F: Copy>(request: &HttpRequest, formats: &Formats<F>) -> Result<(String, F)> {
    let Formats { offers, default } = *formats;
    let accept = accept(request);
    let offer = named(request, offers).or_else(|| best(&accept, offers));
    let Some(&Offer { media_type, format, .. }) =
        offer.or_else(|| takes_default(&accept).then_some(&offers[default]))
    else {
        let offered = Vec::from_iter(offers.iter().map(|offer| offer.media_type)).join(", ");
        let message = format!("Accept names no format for this result; use one of {offered}");
        return Err(HttpError::new(StatusCode::NOT_ACCEPTABLE, message));
    };
    let charset = if media_type.starts_with("text/") { "; charset=utf-8" } else { "" };
    Ok(([media_type, charset].concat(), format))
}

/// The RDF format that a client asks for by its own media type, and not by a wildcard or as plain JSON, XML or text.
pub fn named_rdf_format(request: &HttpRequest) -> Option<(&'static str, Rdf)> {
    let accept = accept(request);
    let exact = Vec::from_iter(accept.split(',').filter(|range| !range.contains("/*"))).join(",");
    best(&exact, &TRIPLES[..TRIPLES.len() - GENERAL_TYPES])
        .map(|offer| (offer.media_type, offer.format))
}

fn accept(request: &HttpRequest) -> String {
    let values = request.head.headers.get_all(ACCEPT).iter();
    Vec::from_iter(values.filter_map(|value| value.to_str().ok())).join(",")
}

/// The offer that a parameter names.
fn named<'a, F>(request: &HttpRequest, offers: &'a [Offer<F>]) -> Option<&'a Offer<F>> {
    request.all("output").chain(request.all("format")).find_map(|name| {
        // A `+` that was not escaped has become a space.
        let name = name.replace(' ', "+");
        offers.iter().find(|offer| offer.media_type == name || offer.short_names.contains(&&*name))
    })
}

/// Whether a client that accepts none of the formats gets the default in place of a refusal.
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
        let forms =
            [offer.media_type, &format!("{}/*", offer.media_type.split('/').next()?), "*/*"];
        let (vagueness, position) = (0..3).find_map(|form| {
            Some((form, ranges.iter().position(|(range, _)| range == forms[form])?))
        })?;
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
            assert_eq!(best(accept, RESULTS).map(|offer| offer.media_type), wanted, "{accept}");
        }
    }
}
