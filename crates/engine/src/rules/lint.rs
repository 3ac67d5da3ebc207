//! Makes sure that no term of the event ontology is ignored.

use std::collections::HashSet;

use oxrdf::vocab::rdf;

use super::action_kind::kind_of;
use super::graph::{Graph, Statement};
use super::names::{CLASSES, is_rule, name_of};
use super::node::RuleNode;
use super::{ActionKinds, Problem, Problems, RegisteredKind, vocabulary};

/// The properties that only a rule has.
const OF_RULES: [&str; 6] = ["on", "triggertype", "match", "stages", "initialStage", "from"];

/// Finds the terms that are misspelt.
pub fn unknown_terms(graph: &Graph, kinds: ActionKinds) -> impl Iterator<Item = Problem> {
    let unknown = graph.statements.iter().filter_map(move |statement| {
        let value = RuleNode::object(graph, statement);
        let problem = match statement.term().and_then(|term| vocabulary::objection(term, kinds)) {
            Some((message, help)) => value.problem_with_property(message, help),
            None => {
                let (message, help) = vocabulary::objection(value.ev_term()?, kinds)?;
                value.problem(message, help)
            }
        };
        Some(problem.in_rule(owner(graph, statement)))
    });
    unknown.chain(mistyped_namespace(graph))
}

/// A graph that was written over HTTP may use what a file defines, but not add to it.
pub fn additions_to_files(graph: &Graph) -> impl Iterator<Item = Problem> {
    let has_meaning = move |statement: &&Statement| {
        statement.term().is_some_and(|term| !vocabulary::is_descriptive(term))
            || [rdf::FIRST, rdf::REST].contains(&statement.predicate.as_ref())
            || (statement.predicate == rdf::TYPE
                && RuleNode::object(graph, statement).ev_term().is_some())
    };
    let is_in_file = move |statement: &&Statement| graph.sources[statement.source].is_file;
    let written = graph.statements.iter().filter(move |statement| !is_in_file(statement));
    written.filter(has_meaning).filter_map(move |statement| {
        let definition = graph.about(&statement.subject).filter(has_meaning).find(is_in_file)?;
        let subject = RuleNode::subject(graph, statement);
        let file = &graph.sources[definition.source].name;
        Some(subject.problem(
            format!("{subject} is defined in the file {file}, and so is read-only"),
            "edit the file, or choose another IRI",
        ))
    })
}

/// With the namespace misspelt, every rule would pass as another vocabulary's data.
fn mistyped_namespace(graph: &Graph) -> Option<Problem> {
    graph.statements.iter().find_map(|statement| {
        let value = RuleNode::object(graph, statement);
        let class = value.local_name().filter(|name| CLASSES.contains(name))?;
        let namespace = value.iri()?.strip_suffix(class)?;
        let is_near =
            namespace.to_lowercase().contains("eventframework") && namespace != vocabulary::EV;
        let help = format!("write the prefix as <{}>", vocabulary::EV);
        is_near.then(|| value.problem(format!("<{namespace}> is not the event ontology"), help))
    })
}

/// Refuses the terms that the loader had no use for. Gives warnings about parts that no rule uses.
pub fn unread_terms<'g>(graph: &'g Graph, kinds: ActionKinds) -> Result<Vec<Problem>, Problems> {
    let mut errors = Vec::new();
    let mut warnings = Vec::new();
    let mut reported = HashSet::new();
    let problem_at = |statement: &'g Statement, message: String, help: String| {
        RuleNode::object(graph, statement)
            .problem_with_property(message, help)
            .in_rule(owner(graph, statement))
    };
    for statement in graph.statements.iter().filter(|statement| !statement.read.get()) {
        let Some(term) = statement.term().filter(|term| !vocabulary::is_descriptive(term)) else {
            continue;
        };
        let subject = RuleNode::subject(graph, statement);
        let is_action = kind_of(subject, kinds).is_some();
        if is_action || graph.about(subject.term).any(|other| other.read.get()) {
            // A name on a stage or a set only describes it.
            if term == "name" {
                continue;
            }
            let message = format!("ev:{term} has no meaning here");
            let help = where_it_belongs(term, kinds);
            // Earlier versions passed over some terms of one kind on an action of another, and what
            // they stored must go on loading.
            if is_action
                && graph.syntax[statement.source].is_stored
                && kinds.iter().any(|kind| has_term(kind, term))
            {
                warnings.push(problem_at(statement, message, help).into_warning());
            } else {
                errors.push((statement, message, help));
            }
        } else if OF_RULES.iter().any(|property| subject.has(property)) {
            if reported.insert(subject.term) {
                let message = format!("{subject} looks like a rule, but has no class");
                let help = "add `a ev:AtomicEvent`, `a ev:ComplexEvent` or `a ev:Stream`";
                errors.push((statement, message, help.into()));
            }
        } else if subject.iri().is_some() && reported.insert(subject.term) {
            let message = format!("no rule uses {subject}");
            warnings
                .push(subject.problem(message, "use it in a rule, or remove it").into_warning());
        }
    }
    let errors = errors.into_iter();
    Problems::check(errors.map(|(statement, message, help)| problem_at(statement, message, help)))?;
    Ok(warnings)
}

fn has_term(kind: &RegisteredKind, term: &str) -> bool {
    kind.terms().any(|known| known == term) || (term == "answer" && kind.answer_path.is_some())
}

fn where_it_belongs(term: &str, kinds: ActionKinds) -> String {
    if let Some(owners) = owners_besides_actions(term) {
        return owners.into();
    }
    let classes = kinds.iter().filter(|kind| has_term(kind, term)).map(|kind| kind.class);
    match &Vec::from_iter(classes)[..] {
        [] => "remove it; docs/rule-language.md says where it goes".into(),
        [class] => format!("it goes on an ev:{class}"),
        [others @ .., last] => {
            format!("it goes on an ev:{} or an ev:{last}", others.join(", an ev:"))
        }
    }
}

/// Says where a term belongs, unless it is one that only some kinds of action have.
fn owners_besides_actions(term: &str) -> Option<&'static str> {
    Some(match term {
        "match" => "it goes on an Insert, Delete, Update or Change rule without ev:table",
        "ask" => "it goes on an Insert, Delete, Update or Change rule, or in an ev:hasCondition",
        "select" => {
            "it goes on an Insert, Delete, Update, Appear or Disappear rule, on a Change rule without ev:match, on a stream or an operand, or in an ev:hasCondition"
        }
        "shape" | "graph" => "it goes on a Violation or Repair rule",
        "refuse" => "it goes on a rule that watches the store",
        "from" | "slide" | "gap" | "fireOn" | "fireWhenEmpty" => "it goes on an ev:Stream",
        "cron" => "it goes on a timer or a stream",
        "timeZone" => "it goes beside ev:cron, or on an ev:field of an External rule",
        "format" => "it goes on an ev:field of an External rule",
        "each" => "it goes on an External rule",
        "topic" => "it goes on an External rule, or on an ev:Publish",
        "nth" => "it goes in an ev:pick",
        "mod" | "distance" => "it is a function of expressions",
        "per" => "it goes beside the ev:maxRate of an action",
        "range" | "length" | "distinctBy" | "keep" => "it goes on an ev:Stream, or on one ev:from",
        "passive" => "it goes on one side of a join: ev:from [ ev:event :A ; … ]",
        "timeFrom" => "it goes on an ev:ComplexEvent or an ev:Stream",
        "lateness" | "maxAhead" | "idleAfter" => "it goes on a rule that has ev:timeFrom",
        "median" | "stddev" | "stddevPop" => "it is an aggregate of a stream's ev:select",
        "field" => "it goes on an External rule, or on one that has ev:table",
        "table" | "database" => "it goes on an Insert, Delete or Update rule that has ev:table",
        "column" => "it goes on an Update rule that has ev:table",
        "where" => "it goes on an operand, a condition, an action, or a rule that has ev:table",
        "as" | "pick" | "minRecurrence" | "maxRecurrence" => {
            "it goes on an operand: ev:await [ ev:event :A ; … ]"
        }
        "call" | "onError" => "it goes on a condition that has ev:ask, ev:select or ev:call",
        "endpoint" => "it goes on a condition that has ev:ask or ev:select, or on an update",
        "forEach" | "delay" | "then" | "onFailure" | "retryFor" | "maxRate" | "maxConcurrent" => {
            "it goes on an action"
        }
        "within" => "it goes on a stage, or on a complex event",
        "await" | "onTimeout" | "waitTillEnd" | "timeRestriction" | "repeat" | "optional"
        | "fireEachTime" => "it goes on a stage",
        "transition" => "use it with ev:initialStage; ev:stages gives the order by itself",
        "takeAction" | "hasCondition" => "it goes on a rule or a stage",
        "partitionBy" | "isActive" | "initializeAt" | "recurrences" | "period" | "throttle"
        | "gather" => "it goes on a rule",
        "stages" | "initialStage" | "overlappingEvent" | "contiguous" => {
            "it goes on an ev:ComplexEvent"
        }
        _ => return None,
    })
}

/// The name of the rule that a statement is part of.
pub fn owner<'g>(graph: &'g Graph, statement: &'g Statement) -> Option<&'g str> {
    let outward = std::iter::successors(Some(statement), |inner| graph.first_use(&inner.subject));
    let mut nodes =
        outward.take(graph.statements.len()).map(|statement| RuleNode::subject(graph, statement));
    name_of(nodes.find(|node| is_rule(*node))?).ok()
}
