//! Reads an `ev:ComplexEvent`, and checks it against the rules that it awaits.

use std::collections::HashSet;

use triplewire_sparql::term::Name;

use super::node::{Result, RuleNode};
use super::shape::Shape;
use super::stage::{self, OperandNodes, OperandRef, RuleName};
use super::{
    Completion, Complex, OCCURRENCE, Operand, Pattern, Problem, Set, Wait, collection, query,
};

/// A complex event whose variables are not checked yet.
pub struct UncheckedComplex<'g> {
    pub pattern: Pattern,
    rule: RuleNode<'g>,
    stage_nodes: Vec<RuleNode<'g>>,
    operand_nodes: Vec<Vec<OperandNodes<'g>>>,
}

pub fn read<'g>(rule: RuleNode<'g>, names: RuleName<'_, 'g>) -> Result<UncheckedComplex<'g>> {
    let stage_nodes = read_stage_nodes(rule)?;
    let stages =
        stage_nodes.iter().enumerate().map(|(index, node)| stage::read(*node, index == 0, names));
    let (stages, operand_nodes): (Vec<super::Stage>, _) = stages.collect::<Result<_>>()?;
    let pattern = Pattern {
        has_aliases: stages
            .iter()
            .flat_map(|stage| &stage.operands)
            .any(|operand| operand.alias.is_some()),
        stages,
        within: rule.get("within", Wait::read)?,
        overlapping: rule.get("overlappingEvent", RuleNode::flag)?.unwrap_or(false),
        contiguous: rule.get("contiguous", RuleNode::flag)?.unwrap_or(false),
    };
    check_sequence(&pattern, &stage_nodes)?;
    Ok(UncheckedComplex { pattern, rule, stage_nodes, operand_nodes })
}

fn check_sequence(pattern: &Pattern, nodes: &[RuleNode<'_>]) -> Result<()> {
    let stages = &pattern.stages;
    if stages[0].optional {
        let help = "start with a stage that needs an event";
        return Err(nodes[0].problem("the first stage cannot be ev:optional", help));
    }
    for (index, (stage, node)) in stages.iter().zip(nodes).enumerate() {
        let is_plain = matches!(stage.operands[..], [Operand { min: 1, max: None, .. }])
            && stage.set == Set::Operand(0)
            && !stage.wait_till_end;
        if stage.fires_each_time && (index + 1 < stages.len() || stage.optional) {
            return Err(node.problem(
                "only a last stage that is not optional can have ev:fireEachTime, or repeat an absence",
                "end the rule with this stage, and await it in another",
            ));
        }
        if (stage.repeats || stage.optional) && !is_plain {
            return Err(node.problem(
                "a stage with ev:repeat or ev:optional must await one operand, without bounds or ev:waitTillEnd",
                "make the set a rule of its own and await that, or give the last stage ev:fireEachTime",
            ));
        }
    }
    let last = &stages[stages.len() - 1];
    let has_end = pattern.contiguous || pattern.within.is_some() || last.within.is_some();
    if (last.repeats || last.optional) && !has_end {
        return Err(nodes[stages.len() - 1].problem(
            "the last stage has ev:repeat or ev:optional, so the rule fires when an instance ends, but nothing ends one",
            "add ev:contiguous true or ev:within to the rule, or ev:within to the last stage",
        ));
    }
    Ok(())
}

fn read_stage_nodes(rule: RuleNode<'_>) -> Result<Vec<RuleNode<'_>>> {
    let mut stages = Vec::new();
    match rule.one(&["stages", "initialStage"])? {
        Some(list) if list.via.term() == Some("stages") => {
            if !list.is_list() {
                return Err(
                    list.wrong("an RDF list", "put the stages in parentheses: ( [ … ] [ … ] )")
                );
            }
            stages = list.items()?;
        }
        mut next => {
            let mut seen = HashSet::new();
            while let Some(stage) = next {
                if !seen.insert(stage.term) {
                    let help =
                        "the last stage has no ev:transition; the rule starts again by itself";
                    return Err(stage.problem(format!("ev:transition loops back to {stage}"), help));
                }
                stages.push(stage);
                next = stage.one(&["transition"])?;
            }
        }
    }
    if stages.is_empty() {
        return Err(rule.problem("it has no stages", "add ev:stages ( [ ev:await :SomeRule ] )"));
    }
    Ok(stages)
}

/// Reads an operand's collection, and gives the fields that the operand adds to an instance.
fn added_fields(operand: &mut Operand, nodes: &OperandNodes<'_>, events: Shape) -> Result<Shape> {
    if operand.negated {
        return Ok(Shape::default());
    }
    let own = match &operand.alias {
        Some(alias) => events.clone().with(&Shape::of(["count"])).aliased(alias),
        None => events.clone(),
    };
    let read = nodes.operand.map_or(Ok(None), |node| collection::read(node, &events))?;
    let Some((collection, collected)) = read else { return Ok(own) };
    operand.collection = Some(collection.into());
    Ok(own.with(&collected))
}

fn check_deadline(owner: RuleNode<'_>, within: &Option<Wait>, fields: &Shape) -> Result<()> {
    let Some(Wait::Computed(formula)) = within else { return Ok(()) };
    let literal = owner.required("within", "10")?;
    query::check_expression(literal, &formula.expr, fields, "the instance when its wait starts")
}

impl<'g> UncheckedComplex<'g> {
    pub fn awaited(&self) -> Vec<OperandRef<'g>> {
        let operands = self.pattern.stages.iter().flat_map(|stage| &stage.operands);
        let awaited = |(operand, operand_nodes): (&Operand, &OperandNodes<'g>)| OperandRef {
            name: operand.event.clone(),
            node: operand_nodes.event,
            negated: operand.negated,
        };
        operands.zip(self.operand_nodes.iter().flatten()).map(awaited).collect()
    }

    /// Checks each `ev:where`, reads the completion of each stage with `finish`, and gives the fields that
    /// an instance has after the last stage.
    pub fn finish(
        mut self,
        key: &[Name],
        shape_of: impl Fn(&str) -> Shape,
        mut finish: impl FnMut(RuleNode<'g>, usize, &mut Shape) -> Result<Completion>,
    ) -> Result<(Complex, Shape)> {
        let mut instance_fields = Shape::of(key);
        let mut completions = Vec::new();
        for (index, (stage, operand_nodes)) in
            self.pattern.stages.iter_mut().zip(&self.operand_nodes).enumerate()
        {
            instance_fields =
                instance_fields.with(&Shape::of(stage.fires_each_time.then_some(OCCURRENCE)));
            if index > 0 {
                check_deadline(self.stage_nodes[index], &stage.within, &instance_fields)?;
            }
            for (operand, nodes) in stage.operands.iter_mut().zip(operand_nodes) {
                let events = shape_of(&operand.event);
                instance_fields = instance_fields.with(&added_fields(operand, nodes, events)?);
            }
            if index == 0 {
                check_deadline(self.stage_nodes[0], &stage.within, &instance_fields)?;
                check_deadline(self.rule, &self.pattern.within, &instance_fields)?;
            }
            for (operand, operand_nodes) in stage.operands.iter().zip(operand_nodes) {
                if let (Some(filter), Some(literal)) = (&operand.filter, operand_nodes.filter) {
                    let bound = instance_fields.clone().with(&shape_of(&operand.event));
                    let whose = format!("{} or the instance", operand.event);
                    query::check_expression(literal, filter, &bound, &whose)?;
                }
            }
            completions.push(finish(self.stage_nodes[index], index + 1, &mut instance_fields)?);
        }
        Ok((Complex { pattern: self.pattern, completions }, instance_fields))
    }

    /// Warns of deadlines that no event can meet, and of stages that are always true.
    pub fn warnings(&self) -> Vec<Problem> {
        let mut warnings = Vec::new();
        let mut earliest = 0;
        let rule_within = self.pattern.within.as_ref().and_then(Wait::fixed);
        for (index, (stage, node)) in self.pattern.stages.iter().zip(&self.stage_nodes).enumerate()
        {
            let within = stage.within.as_ref().and_then(Wait::fixed);
            if index > 0 && (within == Some(0) || rule_within == Some(0)) {
                warnings.push(
                    node.problem("no event can arrive within a deadline of 0", "raise ev:within"),
                );
            }
            // An operand with an alias and no bounds is there to count.
            if stage.operands.iter().all(|operand| operand.alias.is_none())
                && !stage.fires_each_time
                && stage.set.is_always_true(&stage.operands)
            {
                warnings.push(node.problem(
                    "this stage is always true, whatever events come",
                    "check its operators and bounds; to wait, use ev:delay on an action",
                ));
            }
            if node.has("onTimeout") && stage.within.is_none() {
                warnings.push(node.problem(
                    "ev:onTimeout never runs, since the stage has no deadline of its own",
                    "add ev:within to the stage",
                ));
            }
            if node.has("onTimeout") && stage.optional {
                warnings.push(node.problem(
                    "ev:onTimeout never runs, since an optional stage's deadline discards nothing",
                    "remove it, or ev:optional",
                ));
            }
            earliest += within.filter(|_| stage.wait_till_end).unwrap_or(0);
            if rule_within.is_some_and(|within| within < earliest) {
                let message =
                    "the rule's ev:within ends every instance before this stage is judged";
                warnings.push(
                    node.problem(message, "raise the rule's ev:within, or lower the stage's"),
                );
                break;
            }
        }
        warnings
    }
}
