//! What must hold for all kinds of action together.

use std::collections::BTreeSet;
use std::num::NonZeroU32;

use oxrdf::vocab::rdfs;
use triplewire_engine::rules::{
    EV, Problems, RuleDocument, RuleSet, RulesVersion, StoredAction, Switches, ontology_terms,
};

use super::{KINDS, LoadedRules};
use crate::disk::{decode, encode};

/// Each action of `every_kind.ttl` as format 1 has it: a line of JSON, and one of MessagePack in hex.
const STORED_ACTIONS: &str = include_str!("every_kind.txt");
const STORED_RULE_SET: &str = "939184a46e616d65a972756c65732e74746ca462617365b3687474703a2f2f6578616d706c652e6f72672fa474657874d975407072656669782065763a203c687474703a2f2f4576656e744672616d65776f726b2f536368656d612f3e202e203c413e20612065763a41746f6d69634576656e74203b2065763a6f6e2065763a45787465726e616c203b2065763a74616b65416374696f6e205b20612065763a4c6f67205d202ea769735f66696c65c381a141c282a66e756d62657207a46d61696e02";

const RULE: &str = "@prefix ev: <http://EventFramework/Schema/> . \
    <A> a ev:AtomicEvent ; ev:on ev:External ; ev:takeAction";

fn source(base: &str, text: &str) -> RuleDocument {
    RuleDocument { name: "rules.ttl".into(), base: base.into(), text: text.into(), is_file: true }
}

fn every_kind() -> RuleSet {
    let source = source("urn:example:", include_str!("every_kind.ttl"));
    RuleSet::load(vec![source], KINDS).unwrap()
}

fn load(action: &str, switched: Switches) -> Result<RuleSet, Problems> {
    let source = source("http://example.org/", &format!("{RULE} {action} ."));
    RuleSet::load_under(vec![source.into()], KINDS, switched, &[], &|_, _| Ok(()))
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn bytes(hex: &str) -> Vec<u8> {
    let byte = |start| u8::from_str_radix(&hex[start..start + 2], 16).unwrap();
    (0..hex.len()).step_by(2).map(byte).collect()
}

#[test]
fn actions_keep_their_ids_and_their_stored_forms() {
    let rules = every_kind();
    let lines = Vec::from_iter(STORED_ACTIONS.lines());
    assert_eq!(lines.len(), 2 * rules.actions.size());
    for (action, forms) in rules.actions.values().zip(lines.chunks(2)) {
        assert_eq!(serde_json::to_string(action).unwrap(), forms[0]);
        assert_eq!(hex(&encode(action).unwrap()), forms[1], "{}", action.id);
        let restored = decode::<StoredAction>(&bytes(forms[1])).unwrap().restore(KINDS).unwrap();
        assert_eq!(restored, **action);
    }
}

#[test]
fn a_stored_action_of_an_unknown_kind_is_refused_by_name() {
    let rules = load("<Say> . <Say> a ev:Log", Switches::new()).unwrap();
    let stored = encode(rules.actions.values().next().unwrap()).unwrap();
    let error = decode::<StoredAction>(&stored).unwrap().restore(&[]).unwrap_err();
    assert!(error.to_string().contains("http://example.org/Say is of a kind"), "{error}");
}

#[test]
fn a_rule_set_keeps_its_stored_form() {
    let mut rules = load("[ a ev:Log ]", [("A".into(), false)].into()).unwrap();
    rules.version = RulesVersion { number: 7, main: NonZeroU32::new(2) };
    // Format 1 has a list of three. The fourth is the list of allowed hosts.
    let with_hosts = format!("94{}90", STORED_RULE_SET.strip_prefix("93").unwrap());
    assert_eq!(hex(&encode(&rules).unwrap()), with_hosts);
    let LoadedRules(restored) = decode(&bytes(STORED_RULE_SET)).unwrap();
    assert_eq!(hex(&encode(&restored).unwrap()), with_hosts);
    assert_eq!(restored.actions, rules.actions);
}

#[test]
fn a_term_of_another_kind_is_refused_unless_the_rule_was_stored_with_it() {
    let action = "[ a ev:Log ; ev:update 'CLEAR ALL' ]";
    let refusal = load(action, Switches::new()).err().unwrap().to_string();
    assert!(refusal.contains("it goes on an ev:SparqlUpdate"), "{refusal}");

    let sources = [source("http://example.org/", &format!("{RULE} {action} ."))];
    let LoadedRules(stored) = decode(&encode(&(sources, Switches::new())).unwrap()).unwrap();
    assert!(stored.warnings[0].summary().contains("ev:update has no meaning here"));
}

#[test]
fn the_ontology_has_a_label_and_a_comment_for_exactly_the_known_terms() {
    let ontology = include_str!("../../../shapes/ontology.ttl");
    let triples =
        Vec::from_iter(oxttl::TurtleParser::new().for_slice(ontology).map(Result::unwrap));
    let known = BTreeSet::from_iter(ontology_terms(KINDS).map(|term| format!("<{EV}{term}>")));
    for property in [rdfs::LABEL, rdfs::COMMENT] {
        let described = triples.iter().filter(|triple| triple.predicate == property);
        let mut described = BTreeSet::from_iter(described.map(|triple| triple.subject.to_string()));
        described.remove(&format!("<{EV}>"));
        assert_eq!(described, known);
    }
}
