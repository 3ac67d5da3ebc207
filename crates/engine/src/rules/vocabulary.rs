//! The terms of the event ontology. Each kind of action adds its own.

use super::{ActionKinds, nearest};

pub const EV: &str = "http://EventFramework/Schema/";

const CLASSES_AND_VALUES: &str = "AtomicEvent ComplexEvent Action InitialStage Stage \
    EventSet InitialEventSet MultiEventSet Time Insert Delete Update Change External And Or Xor Not IRI \
    Timer ConditionQuery Stream Appear Disappear First Last View Violation Repair Arrival Departure";

const PROPERTIES: &str = "name ceName triggername isActive partitionBy takeAction on triggertype \
    match ask select field datatype stages initialStage transition overlappingEvent await \
    initialEventSet event where as minRecurrence maxRecurrence operator operands initialOr within \
    timeRestriction timeDuration waitTillEnd header secret timeout retryFor \
    initializeAt recurrences period throttle gather onTimeout hasCondition call endpoint onError value \
    forEach delay answer path then onFailure repeat optional contiguous timeFrom lateness maxAhead idleAfter \
    from range length slide distinctBy keep passive table database column into construct refuse shape graph \
    format each cron timeZone gap fireOn fireWhenEmpty fireEachTime pick nth maxRate per maxConcurrent";

/// The aggregates that a stream's SELECT has besides those of SPARQL.
pub const AGGREGATES: &str = "median stddev stddevPop";

/// The functions that rules have besides those of SPARQL and XPath.
const FUNCTIONS: &str = "mod distance";

/// The terms in which the history is told. They have no place in a rule.
const OF_HISTORY: &str = "Firing Cause Instance rule stage deadline commit origin user";

/// These terms may stand anywhere, and change nothing.
const DESCRIPTIVE: &str = "description createdby ceID stageID setId setID wsdladdress actionid triggerid \
    alternativename internalsource values created dsinstance paramtypes returntype";

pub fn is_descriptive(term: &str) -> bool {
    DESCRIPTIVE.split(' ').any(|descriptive| descriptive == term)
}

/// The local name of every term. One that several kinds of action have comes several times.
pub fn ontology_terms(kinds: ActionKinds) -> impl Iterator<Item = &'static str> {
    let lists = [CLASSES_AND_VALUES, PROPERTIES, AGGREGATES, FUNCTIONS, DESCRIPTIVE, OF_HISTORY];
    let of_actions = kinds.iter().flat_map(|kind| kind.terms().chain([kind.class]));
    lists.into_iter().flat_map(|terms| terms.split(' ')).chain(of_actions)
}

/// If the ontology has no term with this local name, says so, and what to do about it.
pub fn objection(term: &str, kinds: ActionKinds) -> Option<(String, String)> {
    if ontology_terms(kinds).any(|known| known == term) {
        return None;
    }
    let help = match nearest(term, ontology_terms(kinds)) {
        Some(nearest) => format!("did you mean ev:{nearest}?"),
        None => "use a term of the event ontology, or a namespace of your own".into(),
    };
    Some((format!("unknown term ev:{term}"), help))
}
