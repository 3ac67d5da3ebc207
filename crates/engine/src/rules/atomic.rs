//! Reads an `ev:AtomicEvent`.

use std::collections::HashSet;

use oxrdf::{NamedNode, Term};
use spargebra::algebra::GraphPattern;
use spargebra::term::{TermPattern, TriplePattern};
use triplewire_sparql::Expr;
use triplewire_sparql::standing::{Standing, Unnamed};
use triplewire_sparql::term::{Name, POSITIONS, Value, json};

use super::node::{Result, RuleNode};
use super::shape::Shape;
use super::{External, Kind, On, Policy, Slot, Trigger, calendar, query, table, validation};

/// The XSD datatypes, other than the integers, that a field may be declared with.
const DATATYPES: &str = "string boolean decimal double float dateTime dateTimeStamp date time gYear \
    gYearMonth gMonth gMonthDay gDay duration dayTimeDuration yearMonthDuration anyURI language token \
    normalizedString hexBinary base64Binary Name NCName NMTOKEN";

const KINDS: &str = "ev:Insert, ev:Delete, ev:Update, ev:Change, ev:Appear, ev:Disappear, \
    ev:Violation, ev:Repair, ev:External or ev:Timer";

/// Gives the kind of the rule, and the fields that it can match. The events of a Change rule keep only
/// those of its key.
pub fn read(rule: RuleNode<'_>, policy: Policy<'_>) -> Result<(Kind, Shape)> {
    let help = format!("add ev:on with {KINDS}");
    let spellings = rule.all(&["on", "triggertype"]);
    let first =
        spellings.first().ok_or_else(|| rule.problem("it does not say what it watches", help))?;
    let on = watched(*first)?;
    for other in &spellings {
        if watched(*other)? != on {
            let help = "keep one; ev:Change watches both inserts and deletes";
            return Err(other.problem("ev:on has more than one value", help));
        }
    }
    if let Watched::Store(on) = &on
        && let Some(name) = rule.one(&["table"])?
    {
        return table::read(rule, name, *on, policy);
    }
    match on {
        Watched::Store(on @ (On::Appear | On::Disappear)) => standing(rule, on),
        Watched::Store(on @ (On::Violation | On::Repair)) => validation::read(rule, on),
        Watched::Store(On::Change) if rule.has("select") && !rule.has("match") => {
            standing(rule, On::Change)
        }
        Watched::Store(on) => trigger(rule, on),
        Watched::Posts => {
            let external = External::read(rule)?;
            let shape = Shape::of_declared(external.fields.keys());
            Ok((Kind::External(external.into()), shape))
        }
        Watched::Clock => Ok((Kind::Timer(calendar::read(rule)?.map(Box::new)), Shape::default())),
    }
}

#[derive(PartialEq)]
enum Watched {
    Store(On),
    Posts,
    Clock,
}

/// Reads a value of `ev:on` or `ev:triggertype`.
fn watched(value: RuleNode<'_>) -> Result<Watched> {
    let (word, help) = match value.via.term() {
        Some("on") => (value.ev_term(), KINDS),
        _ => (value.text().ok(), "\"INSERT\", \"DELETE\" or \"UPDATE\""),
    };
    match (word.unwrap_or_default().to_lowercase().as_str(), value.ev_term()) {
        ("insert", _) => Ok(Watched::Store(On::Insert)),
        ("delete", _) => Ok(Watched::Store(On::Delete)),
        ("update", _) => Ok(Watched::Store(On::Update)),
        ("change", Some(_)) => Ok(Watched::Store(On::Change)),
        ("appear", Some(_)) => Ok(Watched::Store(On::Appear)),
        ("disappear", Some(_)) => Ok(Watched::Store(On::Disappear)),
        ("violation", Some(_)) => Ok(Watched::Store(On::Violation)),
        ("repair", Some(_)) => Ok(Watched::Store(On::Repair)),
        ("external", Some(_)) => Ok(Watched::Posts),
        ("timer", Some(_)) => Ok(Watched::Clock),
        _ => Err(value.wrong("a kind of event", &format!("use {help}"))),
    }
}

fn trigger(rule: RuleNode<'_>, on: On) -> Result<(Kind, Shape)> {
    let mut trigger = Trigger {
        on,
        slots: POSITIONS.map(|name| Slot::Field(name.into())),
        named_graphs_only: false,
        filters: Vec::new(),
        ask: None,
        select: None,
        has_old: false,
    };
    let pattern = rule.one(&["match"])?;
    if let Some(pattern) = pattern {
        trigger.slots[0] = Slot::Any;
        if fill(&mut trigger, query::body(query::parse(pattern, "ASK { ", "\n}")?)).is_none() {
            let help = "keep one, with GRAPH and FILTER if need be; move the rest to ev:ask";
            return Err(pattern.problem("ev:match must be one triple pattern", help));
        }
    }
    let mut fields =
        Shape::of(trigger.slots.iter().flat_map(Slot::leaves).filter_map(|slot| match slot {
            Slot::Field(name) => Some(name),
            _ => None,
        }));
    if let (On::Update, true, Some(pattern)) = (on, fields.declares("old"), pattern) {
        let help = "name the new value otherwise; ?old is bound by itself";
        return Err(pattern.problem("in an Update, ?old is the value that was replaced", help));
    }
    trigger.has_old = on == On::Update && !trigger.slots[3].hides();
    fields = fields.with(&Shape::of(trigger.has_old.then_some("old")));
    let bound = Shape::of(POSITIONS).with(&Shape::of_request()).with(&fields);
    for filter in &trigger.filters {
        query::check_expression(pattern.unwrap_or(rule), filter, &bound, "the match")?;
    }
    trigger.ask = rule.get("ask", |ask| query::of_trigger(ask, &bound))?;
    if on != On::Change {
        trigger.select = rule.get("select", |select| query::of_trigger(select, &bound))?;
    }
    fields = fields.with(&Shape::of(trigger.select.iter().flat_map(query::columns)));
    Ok((Kind::Trigger(Box::new(trigger)), fields))
}

/// Takes the slots and filters from an `ev:match`, if it has the right form.
fn fill(trigger: &mut Trigger, pattern: GraphPattern) -> Option<()> {
    match pattern {
        GraphPattern::Filter { expr, inner } => {
            trigger.filters.push(Expr::from(expr));
            fill(trigger, *inner)
        }
        GraphPattern::Graph { name, inner } if !trigger.named_graphs_only => {
            trigger.slots[0] = slot(name.into());
            trigger.named_graphs_only = true;
            fill(trigger, *inner)
        }
        GraphPattern::Bgp { patterns } => {
            let [TriplePattern { subject, predicate, object }] =
                <[_; 1]>::try_from(patterns).ok()?;
            trigger.slots[1..].clone_from_slice(&[subject, predicate.into(), object].map(slot));
            Some(())
        }
        _ => None,
    }
}

fn slot(position: TermPattern) -> Slot {
    match position {
        TermPattern::NamedNode(iri) => Slot::Term(Value::new(iri)),
        TermPattern::Literal(literal) => Slot::Term(Value::new(literal)),
        TermPattern::BlankNode(node) => Slot::Hidden(node.as_str().into()),
        TermPattern::Triple(triple) => {
            Slot::Triple([triple.subject, triple.predicate.into(), triple.object].map(slot).into())
        }
        TermPattern::Variable(variable) if variable.as_str() == "origin" => Slot::Origin,
        TermPattern::Variable(variable) => Slot::Field(variable.as_str().into()),
    }
}

fn standing(rule: RuleNode<'_>, on: On) -> Result<(Kind, Shape)> {
    let literal = rule.one(&["select"])?.ok_or_else(|| {
        rule.problem("it has no query whose rows to watch", "add ev:select \"SELECT ?x { … }\"")
    })?;
    let query = query::of_trigger(literal, &Shape::of_request())?;
    query::check_repeatable(literal, &query::usage(&query))?;
    let fields = Shape::of(query::columns(&query));
    Ok((Kind::Standing(on, Standing::new(query, Unnamed::AllGraphs).into()), fields))
}

/// The name of a field, and its datatype if it declares one.
type Field = (Name, Option<NamedNode>);

/// Each `ev:field`, with its declaration.
pub fn fields<'g>(rule: RuleNode<'g>) -> Result<Vec<(RuleNode<'g>, Field)>> {
    let mut names = HashSet::new();
    let read = |declaration: RuleNode<'g>| match field(declaration)? {
        (name, _) if !names.insert(name.clone()) => {
            Err(declaration.problem(format!("the field {name} is declared twice"), "keep one"))
        }
        field => Ok((declaration, field)),
    };
    rule.each("field")?.into_iter().map(read).collect()
}

pub fn field(declaration: RuleNode<'_>) -> Result<Field> {
    let name = if declaration.term.is_literal() {
        Some(declaration)
    } else {
        declaration.one(&["name"])?
    };
    let name = name.ok_or_else(|| declaration.problem("this field has no name", "add ev:name"))?;
    Ok((name.variable(name.text()?)?, declaration.get("datatype", datatype)?))
}

fn datatype(value: RuleNode<'_>) -> Result<NamedNode> {
    let known = |name| {
        json::integer_range(name).is_some() || DATATYPES.split(' ').any(|known| known == name)
    };
    match value.term {
        Term::NamedNode(iri)
            if iri.as_str().strip_prefix(json::XSD).is_none_or(known)
                && value.ev_term().is_none_or(|term| term == "IRI") =>
        {
            Ok(iri.clone())
        }
        _ => {
            Err(value.wrong("a datatype", "use one such as xsd:integer or xsd:dateTime, or ev:IRI"))
        }
    }
}
