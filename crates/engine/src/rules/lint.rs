//! Makes sure that no term of the event ontology is ignored.

use std::collections::HashSet;

use oxrdf::vocab::rdf;

use super::graph::{Graph, Statement};
use super::names::{CLASSES, is_rule, name_of};
use super::node::Node;
use super::{Problem, Problems, effect, vocabulary};

/// Properties that only a rule has.
const OF_RULES: [&str; 6] = ["on", "triggertype", "match", "stages", "initialStage", "from"];

/// Terms that are misspelt.
pub fn unknown_terms<'g>(graph: &'g Graph<'g>) -> impl Iterator<Item = Problem> {
    graph
        .statements
        .iter()
        .filter_map(|statement| {
            let value = Node::object(graph, statement);
            let problem = match statement.term().and_then(vocabulary::objection) {
                Some((message, help)) => value.problem_with_property(message, help),
                None => {
                    let (message, help) = vocabulary::objection(value.ev_term()?)?;
                    value.problem(message, help)
                }
            };
            Some(problem.in_rule(owner(graph, statement)))
        })
        .chain(mistyped_namespace(graph))
}

/// A graph that was written over HTTP may use what a file defines, but not add to it.
pub fn intrusions<'g>(graph: &'g Graph<'g>) -> impl Iterator<Item = Problem> {
    let has_meaning = |it: &&Statement| {
        it.term().is_some_and(|term| !vocabulary::is_descriptive(term))
            || [rdf::FIRST, rdf::REST].contains(&it.predicate.as_ref())
            || (it.predicate == rdf::TYPE && Node::object(graph, it).ev_term().is_some())
    };
    let stored = graph.statements.iter().filter(|it| !graph.sources[it.source].is_file);
    stored.filter(has_meaning).filter_map(move |statement| {
        let own = graph
            .about(&statement.subject)
            .filter(has_meaning)
            .find(|it| graph.sources[it.source].is_file)?;
        let (subject, file) = (Node::subject(graph, statement), &graph.sources[own.source].name);
        Some(subject.problem(
            format!("{subject} is defined in the file {file}, and so is read-only"),
            "edit the file, or choose another IRI",
        ))
    })
}

/// With the namespace misspelt, every rule would pass as another vocabulary's data.
fn mistyped_namespace<'g>(graph: &'g Graph<'g>) -> Option<Problem> {
    graph.statements.iter().find_map(|statement| {
        let value = Node::object(graph, statement);
        let class = value.local_name().filter(|name| CLASSES.contains(name))?;
        let namespace = value.iri()?.strip_suffix(class)?;
        let is_near =
            namespace.to_lowercase().contains("eventframework") && namespace != vocabulary::EV;
        let help = format!("write the prefix as <{}>", vocabulary::EV);
        is_near.then(|| value.problem(format!("<{namespace}> is not the event ontology"), help))
    })
}

/// Refuses terms that the loader had no use for. Parts that no rule uses give warnings.
pub fn unread_terms<'g>(graph: &'g Graph<'g>) -> Result<Vec<Problem>, Problems> {
    let unread = graph.statements.iter().filter(|statement| !statement.read.get());
    let unread = unread
        .filter_map(|it| Some((it, it.term().filter(|term| !vocabulary::is_descriptive(term))?)));
    let (mut errors, mut warnings, mut reported) = (Vec::new(), Vec::new(), HashSet::new());
    for (statement, term) in unread {
        let subject = Node::subject(graph, statement);
        let is_used = effect::class(subject).is_some()
            || graph.about(subject.term).any(|other| other.read.get());
        if is_used {
            // A name on a stage or set only describes it.
            if term != "name" {
                errors.push((statement, format!("ev:{term} has no meaning here"), misplaced(term)));
            }
        } else if OF_RULES.iter().any(|property| subject.has(property)) {
            if reported.insert(subject.term) {
                let help = "add `a ev:AtomicEvent`, `a ev:ComplexEvent` or `a ev:Stream`";
                errors.push((
                    statement,
                    format!("{subject} looks like a rule, but has no class"),
                    help,
                ));
            }
        } else if subject.iri().is_some() && reported.insert(subject.term) {
            let problem = subject
                .problem(format!("no rule uses {subject}"), "use it in a rule, or remove it");
            warnings.push(problem.into_warning());
        }
    }
    Problems::check(errors.into_iter().map(|(statement, message, help)| {
        Node::object(graph, statement)
            .problem_with_property(message, help)
            .in_rule(owner(graph, statement))
    }))?;
    Ok(warnings)
}

/// Where a term belongs.
fn misplaced(term: &str) -> &'static str {
    match term {
        "match" => "it goes on an Insert, Delete, Update or Change rule without ev:table",
        "ask" => "it goes on an Insert, Delete, Update or Change rule, or in an ev:hasCondition",
        "select" => {
            "it goes on an Insert, Delete, Update, Appear or Disappear rule, on a stream, or in an ev:hasCondition"
        }
        "from" | "slide" => "it goes on an ev:Stream",
        "range" | "length" | "distinctBy" | "keep" => "it goes on an ev:Stream, or on one ev:from",
        "passive" => "it goes on one side of a join: ev:from [ ev:event :A ; … ]",
        "timeFrom" => "it goes on an ev:ComplexEvent or an ev:Stream",
        "lateness" | "maxAhead" => "it goes on a rule that has ev:timeFrom",
        "median" | "stddev" | "stddevPop" => "it is an aggregate of a stream's ev:select",
        "field" => "it goes on an External rule, or on one that has ev:table",
        "table" | "database" => "it goes on an Insert, Delete or Update rule that has ev:table",
        "column" => "it goes on an Update rule that has ev:table",
        "where" => "it goes on an operand, a condition, an action, or a rule that has ev:table",
        "as" | "minRecurrence" | "maxRecurrence" => {
            "it goes on an operand: ev:await [ ev:event :A ; … ]"
        }
        "call" | "onError" => "it goes on a condition that has ev:ask, ev:select or ev:call",
        "answer" => "it goes on an ev:Webhook or an ev:Soap",
        "qualified" => "it goes on an ev:Soap",
        "forEach" | "delay" | "then" | "onFailure" | "retryFor" => "it goes on an action",
        "within" => "it goes on a stage, or on a complex event",
        "await" | "onTimeout" | "waitTillEnd" | "timeRestriction" | "repeat" | "optional" => {
            "it goes on a stage"
        }
        "transition" => "use it with ev:initialStage; ev:stages gives the order by itself",
        "takeAction" | "hasCondition" => "it goes on a rule or a stage",
        "partitionBy" | "isActive" | "initializeAt" | "recurrences" | "period" | "throttle"
        | "gather" => "it goes on a rule",
        "stages" | "initialStage" | "overlappingEvent" | "contiguous" => {
            "it goes on an ev:ComplexEvent"
        }
        "url" | "method" | "header" | "secret" | "contentType" | "batch" => {
            "it goes on an ev:Webhook"
        }
        _ => "remove it; docs/rule-language.md says where it goes",
    }
}

/// The name of the rule that a statement is part of.
pub fn owner<'g>(graph: &'g Graph<'g>, statement: &'g Statement) -> Option<&'g str> {
    let outward = std::iter::successors(Some(statement), |inner| graph.first_use(&inner.subject));
    let mut nodes =
        outward.take(graph.statements.len()).map(|statement| Node::subject(graph, statement));
    name_of(nodes.find(|node| is_rule(*node))?).ok()
}
