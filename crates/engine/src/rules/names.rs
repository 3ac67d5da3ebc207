//! Which nodes of a graph are rules, and what they are called.

use std::collections::{BTreeMap, HashMap};

use oxrdf::Term;
use triplewire_sparql::term::Name;

use super::nearest;
use super::node::{Result, RuleNode};

pub const CLASSES: [&str; 4] = ["AtomicEvent", "ComplexEvent", "Stream", "View"];

pub fn is_rule(node: RuleNode<'_>) -> bool {
    CLASSES.iter().any(|class| node.is_a(class))
}

pub fn name_of<'g>(rule: RuleNode<'g>) -> Result<&'g str> {
    let given = rule.one(&["name", "ceName", "triggername"])?.map(RuleNode::text).transpose()?;
    let name = given.or(rule.local_name()).filter(|name| !name.trim().is_empty());
    name.ok_or_else(|| rule.problem("this rule has no name", "give it an IRI, or add ev:name"))
}

/// The rules of a graph, before any is read.
#[derive(Default)]
pub struct RuleIndex<'g> {
    pub nodes: BTreeMap<Name, RuleNode<'g>>,
    names: HashMap<&'g Term, Name>,
}

impl<'g> RuleIndex<'g> {
    pub fn declare(&mut self, node: RuleNode<'g>) -> Result<()> {
        let name = Name::from(name_of(node)?);
        let first = *self.nodes.entry(name.clone()).or_insert(node);
        // A view has no events, so it cannot be an operand.
        if !node.is_a("View") {
            self.names.insert(node.term, name.clone());
        }
        if first.term == node.term {
            return Ok(());
        }
        let file = &node.graph.sources[first.via.source].name;
        let help = format!("the other is {first} in {file}; give one of them another ev:name");
        Err(node.problem(format!("two rules are named {name}"), help))
    }

    pub fn name_of_operand(&self, operand: RuleNode<'g>) -> Result<Name> {
        self.names.get(operand.term).cloned().ok_or_else(|| {
            if operand.is_a("View") {
                let help = "await a trigger on the view's graph";
                return operand.problem(format!("the operand {operand} is a view, which has no events"), help);
            }
            let known = self.nodes.values().filter_map(|rule| rule.local_name());
            let like = operand.local_name().and_then(|name| nearest(name, known));
            let meant = self.nodes.values().find(|rule| like.is_some() && rule.local_name() == like);
let help = match meant {
                Some(rule) => format!("did you mean {}?", RuleNode { term: rule.term, ..operand }),
                None if operand.term.is_blank_node() => {
                    "give it ev:event, or ev:operator and ev:operands".into()
                }
                None => {
                    "define it as an ev:AtomicEvent, ev:ComplexEvent or ev:Stream, or load the file that does"
                        .into()
                }
            };
            operand.problem(format!("the operand {operand} is not a rule"), help)
        })
    }
}
