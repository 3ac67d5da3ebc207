//! The rules of a run, and what its clients send.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, LazyLock, Mutex};

use fastrand::Rng;
use oxrdf::{Literal, NamedNode};
use triplewire_engine::event::Event;
use triplewire_engine::rules::{RuleDocument, RuleSet};
use triplewire_sparql::Spelling;
use triplewire_sparql::term::{Time, Value};

use super::START;
use crate::action::KINDS;
use crate::pipeline::{CommitError, Origin, Proposal, StoreHandle, WriteRequest};
use crate::store::Request;
use crate::store::upstream::Credentials;

const PREFIXES: &str = "PREFIX ev: <http://EventFramework/Schema/> PREFIX : <urn:x:>\n";

/// Each write fires Marked, and each posted event Posted, with its number.
///
/// The second update to level 2 changes nothing. If it ran again after the one to level 3, the count
/// of changes would show it.
const RULES: &str = r#"
:Hook a ev:Webhook ; ev:url "http://receiver.invalid/" .
:Marked a ev:AtomicEvent ; ev:on ev:Insert ; ev:match ":log :n ?n" .
:Set a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?k :v ?v" ; ev:partitionBy "?k" ; ev:takeAction :Hook .
:Unset a ev:AtomicEvent ; ev:on ev:Delete ; ev:match "?k :v ?v" ; ev:ask "ASK { ?k :flag true }" .
:Bare a ev:AtomicEvent ; ev:on ev:Appear ; ev:select "SELECT * { ?k :v ?v FILTER NOT EXISTS { ?k :flag true } }" .
:Posted a ev:AtomicEvent ; ev:on ev:External ; ev:field "k", "n", "at" ; ev:partitionBy "?k" ; ev:takeAction
  [ a ev:Webhook ; ev:url "http://receiver.invalid/" ; ev:then [ a ev:Signal ; ev:event :Echo ] ],
  [ a ev:SparqlUpdate ; ev:update """DELETE { :total :is ?t } INSERT { :total :is ?u }
      WHERE { OPTIONAL { :total :is ?t } BIND(COALESCE(?t, 0) + 1 AS ?u) }""" ] .
:Posted ev:takeAction [ a ev:SparqlUpdate ; ev:forEach "SELECT ?level { VALUES ?level { 1 2 2 3 } }" ;
  ev:update """DELETE { ?k :level ?old ; :changes ?c } INSERT { ?k :level ?level ; :changes ?d }
      WHERE { OPTIONAL { ?k :level ?old ; :changes ?c } FILTER(COALESCE(?old, 0) != ?level)
              BIND(COALESCE(?c, 0) + 1 AS ?d) }""" ] .
:Echo a ev:AtomicEvent ; ev:on ev:External .
:Priced a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?k :v 4" ; ev:select "SELECT ?v { ?k :v ?v }" .
:Bare ev:takeAction [ a ev:SparqlUpdate ; ev:update "INSERT { ?k :isBare true } WHERE {}" ] .
:Covered a ev:AtomicEvent ; ev:on ev:Disappear ; ev:select "SELECT * { ?k :v ?v FILTER NOT EXISTS { ?k :flag true } }" ;
  ev:takeAction [ a ev:SparqlUpdate ; ev:update "DELETE { ?k :isBare true } WHERE {}" ] .
:Readings a ev:Stream ; ev:from :Posted ; ev:partitionBy "?k" ; ev:timeFrom "?at" ; ev:lateness 1 ; ev:idleAfter 3 ;
  ev:range 2 ; ev:slide 2 ; ev:select "SELECT (SUM(?n) AS ?sum) {}" .
:Silent a ev:ComplexEvent ; ev:partitionBy "?k" ; ev:timeFrom "?at" ; ev:idleAfter 3 ; ev:takeAction :Hook ;
  ev:stages ( [ ev:await :Posted ] [ ev:await [ ev:operator ev:Not ; ev:operands :Posted ] ; ev:within 3 ] ) .
"#;

/// How far the clock of each key's sender is ahead, in milliseconds.
const SKEWS: [i64; 3] = [0, 7_200_000, -10_800_000];

/// One of the forms that the rules take as they are edited.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Version {
    /// Whether deadlines and windows are longer, and rules have a further stage or condition.
    is_longer: bool,
    has_quiet: bool,
    pub has_conditions: bool,
}

impl Version {
    pub fn random(random: &mut Rng) -> Self {
        Self {
            is_longer: random.bool(),
            has_quiet: random.u8(..4) > 0,
            has_conditions: random.u8(..4) > 0,
        }
    }

    pub fn rules(self) -> Arc<RuleSet> {
        static LOADED: LazyLock<Mutex<HashMap<Version, Arc<RuleSet>>>> =
            LazyLock::new(Mutex::default);
        LOADED.lock().unwrap().entry(self).or_insert_with(|| load(&self.text()).into()).clone()
    }

    fn text(self) -> String {
        let (seconds, stage, condition) = if self.is_longer {
            (6, "[ ev:await :Set ; ev:within 5 ]", r#", "?v != 3""#)
        } else {
            (4, "", "")
        };
        let ask = r#"[ ev:ask "ASK { FILTER(?v > 1) }" ]"#;
        let mut text = format!(
            r#"{RULES}
:Answered a ev:ComplexEvent ; ev:partitionBy "?k" ; ev:overlappingEvent true ; ev:takeAction :Hook ;
  ev:stages ( [ ev:await :Set ] [ ev:await :Posted ; ev:within 2{seconds} ] {stage} ) .
:Sum a ev:Stream ; ev:from :Set ; ev:range {seconds} ; ev:slide 2 ; ev:select "SELECT (SUM(?v) AS ?sum) {{}}" .
"#
        );
        if self.has_quiet {
            text += r#":Quiet a ev:ComplexEvent ; ev:partitionBy "?k" ; ev:takeAction :Hook ;
  ev:stages ( [ ev:await :Set ] [ ev:await [ ev:operator ev:Not ; ev:operands :Set ] ; ev:within 2 ] ) .
"#;
        }
        if self.has_conditions {
            text += &format!(
                r#":Checked a ev:Stream ; ev:from :Set ; ev:partitionBy "?k" ; ev:takeAction :Hook ;
  ev:hasCondition {ask} {condition} .
:Confirmed a ev:ComplexEvent ; ev:partitionBy "?k" ;
  ev:stages ( [ ev:await :Set ; ev:hasCondition {ask} ] [ ev:await :Posted ; ev:within {seconds} ] {stage} ) .
:Even a ev:Stream ; ev:from :Posted ; ev:hasCondition [ ev:ask "ASK {{ FILTER(FLOOR(?n / 2) * 2 = ?n) }}" ] .
:NoEven a ev:ComplexEvent ; ev:partitionBy "?k" ; ev:overlappingEvent true ; ev:stages (
  [ ev:await [ ev:event :Posted ; ev:as "first" ] ]
  [ ev:await [ ev:operator ev:Not ; ev:operands [ ev:event :Even ; ev:where "?n > ?first_n" ] ] ; ev:within {seconds} ] ) .
"#
            );
        }
        text
    }
}

/// The rules that a run starts with.
pub fn rules() -> Arc<RuleSet> {
    Version { is_longer: false, has_quiet: true, has_conditions: true }.rules()
}

pub fn load(rules: &str) -> RuleSet {
    let source = RuleDocument {
        name: "rules".into(),
        base: "urn:x".into(),
        text: [PREFIXES, rules].concat(),
        is_file: true,
    };
    RuleSet::load(vec![source], KINDS).unwrap_or_else(|problems| panic!("{problems}"))
}

#[derive(Clone)]
pub enum Call {
    Update(String),
    /// An event with this key. Its client sends it again until it is accepted.
    Post(u8),
}

impl Call {
    pub fn random(random: &mut Rng, number: usize) -> Self {
        let key = random.u8(..3);
        let value = random.u8(..5);
        let change = match random.u8(..12) {
            0..4 => return Self::Post(key),
            4 => format!("INSERT DATA {{ :k{key} :flag true }}"),
            5 => format!("DELETE DATA {{ :k{key} :flag true }}"),
            6 => format!("INSERT DATA {{ :k{key} :v 99 }} ; COPY :missing TO DEFAULT"),
            7 => format!(
                "DELETE WHERE {{ :a :text ?x }} ; INSERT DATA {{ :a :text '{}' }}",
                "x".repeat(random.usize(..9_000))
            ),
            _ => format!("DELETE WHERE {{ :k{key} :v ?v }} ; INSERT DATA {{ :k{key} :v {value} }}"),
        };
        Self::update(number, &change)
    }

    /// An update that makes the change, and leaves its number in the store as a mark.
    pub fn update(number: usize, change: &str) -> Self {
        Self::Update(format!("{PREFIXES} INSERT DATA {{ :log :n {number} }} ; {change}"))
    }

    /// Whether the quads hold the mark of the update with this number.
    pub fn is_marked(number: usize, quads: &BTreeSet<String>) -> bool {
        let mark = format!("<urn:x:log> <urn:x:n> \"{number}\"");
        quads.iter().any(|quad| quad.starts_with(&mark))
    }

    /// Returns the number of the commit, if it makes one.
    pub async fn send(
        &self,
        number: usize,
        data: &StoreHandle,
    ) -> Result<Option<u64>, CommitError> {
        let applied = match self {
            Self::Update(text) => {
                let request = Request::parse(
                    &triplewire_sparql::parser(),
                    text,
                    Spelling::Normal,
                    None,
                    "".into(),
                    &|_, _| unreachable!(),
                );
                data.write(
                    WriteRequest::new(request.unwrap(), Origin::Client),
                    Credentials::NONE,
                    &[],
                    None,
                )
                .await
            }
            Self::Post(key) => {
                // Every seventh event is some seconds late.
                let delay = if number % 7 == 3 { 5_000 } else { 0 };
                let at =
                    START + SKEWS[usize::from(*key) % SKEWS.len()] + number as i64 * 500 - delay;
                let key = Value::new(NamedNode::new_unchecked(format!("urn:x:k{key}")));
                let fields = [
                    ("k".into(), key),
                    ("n".into(), Value::new(Literal::from(number as u64))),
                    ("at".into(), Value::new(Literal::from(at.0))),
                ];
                let event =
                    Event::new("Posted".into(), Time::default(), fields.into_iter().collect());
                data.commits
                    .submit(Proposal::Posted(Some(number as u128), vec![(None, vec![event])]), None)
                    .await
            }
        };
        Ok(applied?.commit)
    }
}
