//! The terms of the event ontology, and which of them this version runs.

use super::nearest;

pub const EV: &str = "http://EventFramework/Schema/";

const CLASSES_AND_VALUES: &str = "AtomicEvent ComplexEvent Action Webhook Log InitialStage Stage \
    EventSet InitialEventSet MultiEventSet Time Insert Delete Update Change External And Or Xor Not IRI \
    Timer ConditionQuery SparqlUpdate Mail Soap Signal";

const PROPERTIES: &str = "name ceName triggername isActive partitionBy takeAction on triggertype \
    match ask select field datatype stages initialStage transition overlappingEvent await \
    initialEventSet event where as minRecurrence maxRecurrence operator operands initialOr within \
    timeRestriction timeDuration waitTillEnd url method header secret body contentType timeout retryFor \
    initializeAt recurrences period throttle gather onTimeout hasCondition call endpoint onError \
    batch update to subject endpointaddress methodename namespace soapAction parameter value \
    forEach delay answer path then onFailure";

/// The terms in which the history is told. They have no place in a rule.
const OF_HISTORY: &str = "Firing Cause Instance rule stage deadline commit origin";

/// These may stand anywhere, and change nothing.
const DESCRIPTIVE: &str = "description createdby ceID stageID setId setID wsdladdress";

/// Terms of the language that this version refuses.
const UNSUPPORTED: &str = "Stream Appear Disappear Publish First Last repeat optional contiguous \
    timeFrom lateness maxAhead from range length slide distinctBy keep passive median stddev \
    stddevPop";

fn lists(terms: &str, term: &str) -> bool {
    terms.split(' ').any(|own| own == term)
}

pub fn is_descriptive(term: &str) -> bool {
    lists(DESCRIPTIVE, term)
}

pub fn supported() -> impl Iterator<Item = &'static str> {
    [CLASSES_AND_VALUES, PROPERTIES, DESCRIPTIVE, OF_HISTORY]
        .into_iter()
        .flat_map(|terms| terms.split(' '))
}

/// Why the term with this local name cannot be used, and what to do about it.
pub fn objection(term: &str) -> Option<(String, String)> {
    if supported().any(|own| own == term) {
        return None;
    }
    if lists(UNSUPPORTED, term) {
        let help = "remove it; docs/rule-language.md lists what is supported";
        return Some((format!("ev:{term} is not supported yet"), help.into()));
    }
    let help = match nearest(term, supported().chain(UNSUPPORTED.split(' '))) {
        Some(nearest) => format!("did you mean ev:{nearest}?"),
        None => "use a term of the event ontology, or a namespace of your own".into(),
    };
    Some((format!("unknown term ev:{term}"), help))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use oxrdf::vocab::rdfs;

    use super::*;

    #[test]
    fn the_ontology_has_a_label_and_a_comment_for_exactly_these_terms() {
        let ontology =
            oxttl::TurtleParser::new().for_slice(include_str!("../../shapes/ontology.ttl"));
        let triples: Vec<_> = ontology.map(Result::unwrap).collect();
        let known: BTreeSet<_> =
            supported().chain(UNSUPPORTED.split(' ')).map(|term| format!("<{EV}{term}>")).collect();
        for property in [rdfs::LABEL, rdfs::COMMENT] {
            let described = triples.iter().filter(|triple| triple.predicate == property);
            let mut described: BTreeSet<_> =
                described.map(|triple| triple.subject.to_string()).collect();
            described.remove(&format!("<{EV}>"));
            assert_eq!(described, known);
        }
    }
}
