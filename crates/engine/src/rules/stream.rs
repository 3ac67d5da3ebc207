//! Reads an `ev:Stream`, and checks it against the rules that it takes events from.

use triplewire_sparql::term::Name;

use super::node::{Result, RuleNode};
use super::shape::Shape;
use super::stage::{OperandRef, RuleName};
use super::{Extent, Select, Stream, StreamInput, query, select, stream_firing};

/// A stream whose variables are not checked yet.
pub struct UncheckedStream<'g> {
    rule: RuleNode<'g>,
    /// Each `ev:from`, with its own node if it is more than a rule's IRI.
    inputs: Vec<(OperandRef<'g>, Option<RuleNode<'g>>)>,
}

pub fn read<'g>(rule: RuleNode<'g>, names: RuleName<'_, 'g>) -> Result<UncheckedStream<'g>> {
    let mut inputs = Vec::new();
    for node in rule.each("from")? {
        if inputs.len() == 2 {
            let help = "join two in one stream, and that with the third in another";
            return Err(node.problem("a stream joins at most two ev:from", help));
        }
        let event = node.one(&["event"])?;
        let awaited = event.unwrap_or(node);
        let operand = OperandRef { name: names(awaited)?, node: awaited, negated: false };
        inputs.push((operand, event.and(Some(node))));
    }
    if inputs.is_empty() {
        return Err(rule.problem("it takes no events", "add ev:from :SomeRule"));
    }
    Ok(UncheckedStream { rule, inputs })
}

impl<'g> UncheckedStream<'g> {
    pub fn awaited(&self) -> Vec<OperandRef<'g>> {
        self.inputs.iter().map(|(awaited, _)| awaited.clone()).collect()
    }

    /// Gives the stream, and the fields of its firings.
    pub fn finish(self, key: &[Name], shape_of: impl Fn(&str) -> Shape) -> Result<(Stream, Shape)> {
        let rule = self.rule;
        let mut inputs = Vec::new();
        let mut rows = Shape::of(key);
        let alias = |side_node: &Option<RuleNode<'_>>| {
            side_node.map_or(Ok(None), |side_node| {
                side_node.get("as", |alias| alias.variable(alias.text()?))
            })
        };
        let aliases = self
            .inputs
            .iter()
            .map(|(_, side_node)| alias(side_node))
            .collect::<Result<Vec<_>>>()?;
        if let [left, right] = &aliases[..]
            && (left.is_none() || right.is_none() || left == right)
        {
            let help = "write each as [ ev:event :A ; ev:as \"a\" ]";
            return Err(rule.problem("each side of a join needs an ev:as of its own", help));
        }
        for ((awaited, side_node), alias) in self.inputs.iter().zip(&aliases) {
            let shape = shape_of(&awaited.name);
            inputs.push(
                Side { rule, side_node: *side_node, alias, aliases: &aliases }
                    .read(awaited, &shape)?,
            );
            rows = rows.with(&alias.as_ref().map_or(shape.clone(), |alias| shape.aliased(alias)));
        }
        if inputs.iter().all(|input| input.is_passive) {
            let help = "make only one side of a join passive";
            return Err(rule.problem("with ev:passive on every ev:from, it never fires", help));
        }
        inputs.sort_by(|left, right| left.alias.cmp(&right.alias));
        let slide = stream_firing::slide(rule, &mut inputs)?;
        let literal = rule.one(&["select"])?;
        let (mut select, fields) = match literal {
            Some(literal) => select::read(literal, rows, key)?,
            None => (Select::default(), rows),
        };
        if slide.is_none()
            && (!select.order.is_empty() || select.limit.is_some() || select.offset > 0)
        {
            return Err(literal.unwrap_or(rule).problem(
                "ORDER BY, LIMIT and OFFSET need a whole result, which only a slide fires",
                "add ev:slide, ev:cron or ev:gap, or remove them",
            ));
        }
        let fires = stream_firing::fires(rule, &inputs, slide.as_ref(), &select)?;
        if slide.is_some() {
            select.group_repeats();
        }
        Ok((Stream { inputs, slide, fires, select }, fields))
    }
}

/// One `ev:from`. The terms of its window are its own, else the rule's.
struct Side<'left, 'g> {
    rule: RuleNode<'g>,
    side_node: Option<RuleNode<'g>>,
    alias: &'left Option<Name>,
    aliases: &'left [Option<Name>],
}

impl<'g> Side<'_, 'g> {
    fn read(&self, awaited: &OperandRef<'g>, shape: &Shape) -> Result<StreamInput> {
        let of_side = |term| self.side_node.map_or(Ok(None), |side_node| side_node.one(&[term]));
        let either = |term| Ok(of_side(term)?.or(self.rule.one(&[term])?));
        let filter = of_side("where")?.map(|literal| {
            let filter = query::expression(literal)?;
            query::check_expression(literal, &filter, shape, &awaited.name).map(|()| filter)
        });
        let distinct = either("distinctBy")?;
        let keep = either("keep")?;
        if let (None, Some(keep)) = (distinct, keep) {
            return Err(keep.problem("ev:keep has no repeats to choose from", "add ev:distinctBy"));
        }
        let distinct_by = distinct.map(|literal| self.distinct_by(literal, &awaited.name, shape));
        let shared = extent(self.rule)?;
        Ok(StreamInput {
            event: awaited.name.clone(),
            filter: filter.transpose()?,
            alias: self.alias.clone(),
            extent: self
                .side_node
                .map_or(Ok(None), extent)?
                .or(shared)
                .unwrap_or(Extent::Unbounded),
            distinct_by: distinct_by.transpose()?.unwrap_or_default(),
            keeps_last: keep.map_or(Ok(false), keeps_last)?,
            is_passive: of_side("passive")?.map_or(Ok(false), RuleNode::flag)?,
        })
    }

    /// A name with an alias concerns that side alone.
    fn distinct_by(&self, literal: RuleNode<'_>, event: &str, shape: &Shape) -> Result<Vec<Name>> {
        let mut fields = Vec::new();
        for name in literal.variables()? {
            let plain =
                |alias: &Option<Name>| name.strip_prefix(alias.as_deref()?)?.strip_prefix('_');
            match plain(self.alias) {
                _ if shape.declares(&name) => fields.push(name.clone()),
                Some(plain) => fields.push(plain.into()),
                None if self.aliases.iter().any(|other| plain(other).is_some()) => {}
                None => fields.push(name.clone()),
            }
        }
        for field in &fields {
            shape.require(field, event, literal)?;
        }
        Ok(fields)
    }
}

fn extent(node: RuleNode<'_>) -> Result<Option<Extent>> {
    match (node.one(&["range"])?, node.one(&["length"])?) {
        (Some(_), Some(length)) => {
            Err(length.problem("the window has two bounds", "keep ev:range or ev:length"))
        }
        (Some(range), _) => Ok(Some(Extent::Range(range.positive_duration()?))),
        (_, length) => length.map(|length| length.positive_count().map(Extent::Length)).transpose(),
    }
}

fn keeps_last(value: RuleNode<'_>) -> Result<bool> {
    match value.ev_term() {
        Some(term @ ("First" | "Last")) => Ok(term == "Last"),
        _ => Err(value.wrong("ev:First or ev:Last", "use one of these")),
    }
}
