//! The terms of the event ontology.

use super::nearest;

pub const EV: &str = "http://EventFramework/Schema/";

const CLASSES_AND_VALUES: &str = "AtomicEvent ComplexEvent Action Webhook Log InitialStage Stage \
    EventSet InitialEventSet MultiEventSet Time Insert Delete Update Change External And Or Xor Not IRI \
    Timer ConditionQuery SparqlUpdate Mail Soap Signal \
    Publish Forward Stream Appear Disappear First Last";

const PROPERTIES: &str = "name ceName triggername isActive partitionBy takeAction on triggertype \
    match ask select field datatype stages initialStage transition overlappingEvent await \
    initialEventSet event where as minRecurrence maxRecurrence operator operands initialOr within \
    timeRestriction timeDuration waitTillEnd url method header secret body contentType timeout retryFor \
    initializeAt recurrences period throttle gather onTimeout hasCondition call endpoint onError \
    batch update to subject endpointaddress methodename namespace soapAction qualified parameter value \
    forEach delay answer path then onFailure repeat optional contiguous timeFrom lateness maxAhead \
    from range length slide distinctBy keep passive table database column";

/// What a stream's SELECT has besides the aggregates of SPARQL.
pub const AGGREGATES: &str = "median stddev stddevPop";

/// The terms in which the history is told. They have no place in a rule.
const OF_HISTORY: &str = "Firing Cause Instance rule stage deadline commit origin";

/// These may stand anywhere, and change nothing.
const DESCRIPTIVE: &str = "description createdby ceID stageID setId setID wsdladdress";

pub fn is_descriptive(term: &str) -> bool {
    DESCRIPTIVE.split(' ').any(|own| own == term)
}

fn terms() -> impl Iterator<Item = &'static str> {
    [CLASSES_AND_VALUES, PROPERTIES, AGGREGATES, DESCRIPTIVE, OF_HISTORY]
        .into_iter()
        .flat_map(|terms| terms.split(' '))
}

/// Why the term with this local name cannot be used, and what to do about it.
pub fn objection(term: &str) -> Option<(String, String)> {
    if terms().any(|own| own == term) {
        return None;
    }
    let help = match nearest(term, terms()) {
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
            oxttl::TurtleParser::new().for_slice(include_str!("../../../../shapes/ontology.ttl"));
        let triples: Vec<_> = ontology.map(Result::unwrap).collect();
        let known: BTreeSet<_> = terms().map(|term| format!("<{EV}{term}>")).collect();
        for property in [rdfs::LABEL, rdfs::COMMENT] {
            let described = triples.iter().filter(|triple| triple.predicate == property);
            let mut described: BTreeSet<_> =
                described.map(|triple| triple.subject.to_string()).collect();
            described.remove(&format!("<{EV}>"));
            assert_eq!(described, known);
        }
    }
}
