//! Reads what one stage waits for, in the short form or the ontology's long form.

use triplewire_sparql::RangeFilter;
use triplewire_sparql::term::Name;

use super::node::{Result, RuleNode};
use super::set::{Operator, Set};
use super::{Operand, Stage, Wait, query};
use crate::limits::{NESTING, STAGE_OPERANDS};

/// Gives the name of the rule that a node is, or an error if the node is no rule.
pub type RuleName<'a, 'g> = &'a dyn Fn(RuleNode<'g>) -> Result<Name>;

/// A rule that another takes events from, and where that is said.
#[derive(Clone)]
pub struct OperandRef<'g> {
    pub name: Name,
    pub node: RuleNode<'g>,
    pub negated: bool,
}

/// Where an operand was written, for the checks that need the other rules.
#[derive(Clone, Copy)]
pub struct OperandNodes<'g> {
    pub event: RuleNode<'g>,
    pub filter: Option<RuleNode<'g>>,
    /// The operand's own node, if it is more than a rule's IRI.
    pub operand: Option<RuleNode<'g>>,
}

/// Gives the stage, and the nodes of its operands.
pub fn read<'g>(
    node: RuleNode<'g>,
    is_first: bool,
    names: RuleName<'_, 'g>,
) -> Result<(Stage, Vec<OperandNodes<'g>>)> {
    let awaited = node.one(&["await", "initialEventSet"])?.ok_or_else(|| {
        node.problem(
            format!("the stage {node} awaits nothing"),
            "write a stage as [ ev:await :SomeRule ]",
        )
    })?;
    let tree = SetReader { names, nodes: 0 }.tree(awaited, 0, false)?;
    let mut leaves = Vec::new();
    let set = tree.into_set(&mut leaves);
    let (operands, operand_nodes): (Vec<_>, _) = leaves.into_iter().unzip();

    let timing = match node.one(&["timeRestriction"])? {
        Some(long) if node.has("within") => {
            return Err(
                long.problem("the stage has two deadlines", "keep ev:within or ev:timeRestriction")
            );
        }
        Some(long) if !long.has("timeDuration") => {
            return Err(
                long.problem("ev:timeRestriction has no duration", "write [ ev:timeDuration 10 ]")
            );
        }
        long => long,
    };
    let mut within = match timing {
        Some(long) => long.get("timeDuration", RuleNode::duration)?.map(Wait::Fixed),
        None => node.get("within", Wait::read)?,
    };
    let mut wait_till_end = false;
    for owner in [Some(node), timing].into_iter().flatten() {
        wait_till_end |= owner.get("waitTillEnd", RuleNode::flag)? == Some(true);
    }
    let is_absence = set.holds(&operands, &vec![0; operands.len()]);
    // An absence needs a deadline, and rules that format 1 stored must go on loading with their 0.
    let is_stored_absence = is_absence && node.graph.syntax[node.via.source].is_stored;
    if timing.is_some() && within == Some(Wait::Fixed(0)) && !is_stored_absence {
        within = None;
        wait_till_end = false;
    }

    if set.is_unsatisfiable(&operands) {
        let help =
            "operands with the same event and ev:where share a count; make their bounds agree";
        return Err(awaited.problem("no counts of events can satisfy this stage", help));
    }
    if is_absence {
        if is_first {
            let help = "start with a stage that needs an event, and put the absence after it";
            return Err(awaited.problem("the first stage is true before any event", help));
        }
        wait_till_end = true;
    }
    if wait_till_end && within.is_none() {
        return Err(awaited.problem(
            "this stage waits till the end, but has no deadline",
            "add ev:within to the stage",
        ));
    }
    let flag = |term| Ok(node.get(term, RuleNode::flag)?.unwrap_or(false));
    // An absence that repeats has no event to end with, so it can only fire each time.
    let fires_each_time = flag("fireEachTime")? | (flag("repeat")? && is_absence);
    let repeats = flag("repeat")? && !fires_each_time;
    let optional = flag("optional")?;
    let stage = Stage { operands, set, within, wait_till_end, repeats, fires_each_time, optional };
    Ok((stage, operand_nodes))
}

enum Tree<'g> {
    Leaf(Box<Operand>, OperandNodes<'g>),
    Of(Operator, Vec<Tree<'g>>),
    /// An Or of operands that share one count.
    Counted(Box<Tree<'g>>),
}

impl<'g> Tree<'g> {
    /// RDF gives members no order, so they get one that does not depend on how they were written.
    fn of(operator: Operator, mut members: Vec<Self>) -> Self {
        if members.len() == 1 && operator != Operator::Not {
            return members.remove(0);
        }
        members.sort_by_cached_key(Self::sort_key);
        Self::Of(operator, members)
    }

    /// Stored instances count their operands in this order, so it must stay as it is.
    fn sort_key(&self) -> String {
        match self {
            Self::Leaf(operand, nodes) => {
                let Operand { event, filter, alias, min, max, .. } = &**operand;
                let filter = filter.as_ref().map(|filter| filter.0.to_string());
                let select = nodes.operand.map(|operand| operand.all(&["select"]));
                let select: String = select.iter().flatten().map(RuleNode::to_string).collect();
                format!("{event} {alias:?} {min} {max:?} {filter:?}{select}")
            }
            Self::Counted(members) => format!("Counted({})", members.sort_key()),
            Self::Of(operator, members) => {
                format!(
                    "{}({})",
                    operator.name(),
                    members.iter().map(Self::sort_key).collect::<String>()
                )
            }
        }
    }

    fn into_set(self, leaves: &mut Vec<(Operand, OperandNodes<'g>)>) -> Set {
        match self {
            Self::Leaf(operand, operand_nodes) => {
                leaves.push((*operand, operand_nodes));
                Set::Operand(leaves.len() - 1)
            }
            Self::Counted(members) => {
                let start = leaves.len();
                let set = members.into_set(leaves);
                let positions = start..leaves.len();
                for (operand, _) in &mut leaves[start..] {
                    operand.counted_with = Some(positions.clone());
                }
                set
            }
            Self::Of(operator, members) => Set::Of(
                operator,
                members.into_iter().map(|member| member.into_set(leaves)).collect(),
            ),
        }
    }
}

struct SetReader<'a, 'g> {
    names: RuleName<'a, 'g>,
    nodes: usize,
}

impl<'g> SetReader<'_, 'g> {
    fn tree(&mut self, node: RuleNode<'g>, depth: usize, negated: bool) -> Result<Tree<'g>> {
        let (operator, property) = match node.get("operator", operator)? {
            Some(operator) => (operator, "operands"),
            None if node.has("initialOr") => (Operator::Or, "initialOr"),
            None if node.has("operands") && !node.has("event") => (Operator::Or, "operands"),
            None if node.is_list() => {
                let help = "write it as [ ev:operator ev:And ; ev:operands :A, :B ]";
                return Err(node.problem("this set has no ev:operator", help));
            }
            None => return self.operand(node, negated),
        };
        let is_counted = node.has("minRecurrence")
            || node.has("maxRecurrence")
            || (node.is_a("MultiEventSet") && property == "operands" && !node.has("operator"));
        if operator == Operator::Or && is_counted {
            return self.counted(node, property, depth, negated);
        }
        let negated = negated || operator == Operator::Not;
        let members = self.members(node, property, depth)?;
        let members = members.into_iter().map(|member| self.tree(member, depth + 1, negated));
        Ok(Tree::of(operator, members.collect::<Result<_>>()?))
    }

    fn members(
        &mut self,
        set: RuleNode<'g>,
        property: &str,
        depth: usize,
    ) -> Result<Vec<RuleNode<'g>>> {
        if depth >= NESTING {
            let message =
                format!("this set contains itself, or nests deeper than the limit of {NESTING}");
            return Err(set.problem(message, "check its ev:operands"));
        }
        let mut members = Vec::new();
        for value in set.all(&[property]) {
            for item in value.items()? {
                if property == "operands" && item.has("initialOr") && !item.has("operator") {
                    members.extend(self.members(item, "initialOr", depth + 1)?);
                } else {
                    members.push(item);
                    self.nodes += 1;
                }
            }
        }
        if self.nodes > STAGE_OPERANDS {
            let message =
                format!("the stage has more than the limit of {STAGE_OPERANDS} operands and sets");
            return Err(set.problem(message, "move some of them into a rule of their own"));
        }
        if members.is_empty() {
            return Err(set.problem("this set has no members", format!("give it ev:{property}")));
        }
        Ok(members)
    }

    fn operand(&self, node: RuleNode<'g>, negated: bool) -> Result<Tree<'g>> {
        let Some(event) = node.one(&["event"])? else { return self.leaf(node, None, negated) };
        self.leaf(event, Some(node), negated)
    }

    /// An `ev:MultiEventSet`, whose bounds count the events of all its members together.
    fn counted(
        &mut self,
        node: RuleNode<'g>,
        property: &str,
        depth: usize,
        negated: bool,
    ) -> Result<Tree<'g>> {
        let members = self.members(node, property, depth)?;
        if members.len() > 1 && (node.has("pick") || node.has("select")) {
            let message = "ev:pick and ev:select read the events of one rule";
            return Err(node.problem(message, "keep one ev:operands member"));
        }
        let leaves = members.into_iter().map(|event| self.leaf(event, Some(node), negated));
        Ok(match Tree::of(Operator::Or, leaves.collect::<Result<_>>()?) {
            leaf @ Tree::Leaf(..) => leaf,
            members => Tree::Counted(members.into()),
        })
    }

    /// The operand that takes the events of a rule, with the terms of `node`.
    fn leaf(
        &self,
        event: RuleNode<'g>,
        node: Option<RuleNode<'g>>,
        negated: bool,
    ) -> Result<Tree<'g>> {
        let mut operand = Operand {
            event: (self.names)(event)?,
            filter: None,
            range_filter: None,
            alias: None,
            min: 1,
            max: None,
            counted_with: None,
            collection: None,
            negated,
        };
        let mut operand_nodes = OperandNodes { event, filter: None, operand: node };
        if let Some(node) = node {
            operand_nodes.filter = node.one(&["where"])?;
            operand.filter = operand_nodes.filter.map(query::expression).transpose()?;
            operand.range_filter = operand.filter.as_ref().map(RangeFilter::new);
            operand.alias = node.get("as", |alias| alias.variable(alias.text()?))?;
            operand.min = node.get("minRecurrence", RuleNode::count)?.unwrap_or(1);
            operand.max = node.get("maxRecurrence", |bound| match bound.count()? {
                max if max < operand.min => Err(bound.problem(
                    format!("ev:maxRecurrence {max} is below the minimum of {}", operand.min),
                    "raise it, or lower ev:minRecurrence, which is 1 unless given",
                )),
                max => Ok(max),
            })?;
        }
        Ok(Tree::Leaf(operand.into(), operand_nodes))
    }
}

fn operator(value: RuleNode<'_>) -> Result<Operator> {
    match value.ev_term() {
        Some("And") => Ok(Operator::And),
        Some("Or") => Ok(Operator::Or),
        Some("Xor") => Ok(Operator::Xor),
        Some("Not") => Ok(Operator::Not),
        _ => Err(value.wrong("an operator", "use ev:And, ev:Or, ev:Xor or ev:Not")),
    }
}
