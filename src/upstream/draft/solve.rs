//! Decides who evaluates a `WHERE`.
//!
//! Triplewire does, since only it sees the changes that are not sent yet. The store does if the
//! clause uses the store's own functions or reads many quads, and those changes cannot matter to it.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use oxrdf::{Literal, NamedNode, Term, Variable};
use sha2::{Digest, Sha256};
use spareval::QueryEvaluator;
use spargebra::algebra::{Expression, Function, GraphPattern as P, QueryDataset};
use spargebra::term::NamedNodePattern;
use uuid::Builder;

use super::Draft;
use super::facts::Question;
use crate::sparql::{self, Part, Usage};
use crate::store::quads::{Item, Purpose};
use crate::store::{Context, Grounded, Modify, Refusal, Unnamed};
use crate::upstream::session::Select;

const RANDOM: [Function; 3] = [Function::Rand, Function::Uuid, Function::StrUuid];

impl Draft<'_> {
    pub(super) fn solve(
        &self,
        mut modify: Modify,
        context: &Context<'_>,
    ) -> Result<Grounded, Refusal> {
        let usage = Usage::of(Part::Pattern(&mut modify.pattern));
        let magic = self.magic(&modify);
        let foreign = magic.clone().or_else(|| usage.functions.iter().find_map(foreign_function));
        let (mut grounded, asked) = (None, self.questions.borrow().len());
        if foreign.is_none() {
            self.round.went_wide.set(false);
            let own = self.solve_here(modify.clone(), &usage, context);
            if !self.round.went_wide.get() || !self.is_guessing {
                return own;
            }
            grounded = Some(own);
        }
        let select = match self.select(&mut modify, &usage, magic.is_some()) {
            Ok(select) => select,
            Err(cause) => {
                let foreign = foreign.unwrap_or_default();
                let refusal =
                    format!("only the upstream store can evaluate {foreign}, but {cause}");
                return grounded.unwrap_or(Err(Refusal::Unsupported(refusal)));
            }
        };
        self.questions.borrow_mut().truncate(asked);
        let variables = select.variables.iter().map(Variable::new_unchecked).collect();
        let question = Question::Solutions(self.round.clauses, select.into());
        if !self.facts.borrow().solutions.contains_key(&question) {
            self.ask(Purpose::Request, question.clone());
        }
        let pattern = sparql::table(
            variables,
            self.facts.borrow().solutions.get(&question).map_or(&[], Vec::as_slice),
        );
        Modify { pattern, using: None, ..modify }.ground(self, Unnamed::DefaultGraph, context)
    }

    fn solve_here(
        &self,
        mut modify: Modify,
        usage: &Usage,
        context: &Context<'_>,
    ) -> Result<Grounded, Refusal> {
        let is_union = || self.facts.borrow().is_union;
        if modify.using.is_none() && is_union().is_none() {
            self.ask(Purpose::Request, Question::Union);
        }
        let unnamed =
            if is_union() == Some(true) { Unnamed::AllGraphs } else { Unnamed::DefaultGraph };
        if usage.functions.iter().any(|function| RANDOM.contains(function)) {
            let evaluator = &self.repeatable(&mut modify.pattern, context.evaluator);
            return modify.ground(self, unnamed, &Context { evaluator, ..*context });
        }
        modify.ground(self, unnamed, context)
    }

    /// Replaces the random functions by ones that give this clause the same values in every round.
    fn repeatable(&self, pattern: &mut P, evaluator: &QueryEvaluator) -> QueryEvaluator {
        let name = |function: &Function| NamedNode::new_unchecked(format!("repeatable {function}"));
        let mut parts = vec![Part::Pattern(pattern)];
        while let Some(mut part) = parts.pop() {
            match &mut part {
                Part::Pattern(P::Service { .. }) => continue,
                Part::Expression(Expression::FunctionCall(function, _))
                    if RANDOM.contains(function) =>
                {
                    *function = Function::Custom(name(function))
                }
                _ => {}
            }
            parts.extend(part.children());
        }
        let seed =
            Sha256::new().chain_update(self.seed).chain_update(self.round.clauses.to_le_bytes());
        let calls = Arc::new(AtomicU64::new(0));
        RANDOM.into_iter().fold(evaluator.clone(), |evaluator, function| {
            let (seed, calls) = (seed.clone(), calls.clone());
            evaluator.with_custom_function(name(&function), move |_| {
                let hash = seed
                    .clone()
                    .chain_update(calls.fetch_add(1, Ordering::Relaxed).to_le_bytes())
                    .finalize();
                let uuid = Builder::from_random_bytes(*hash.first_chunk()?).into_uuid();
                let fraction =
                    (u64::from_le_bytes(*hash.last_chunk()?) >> 11) as f64 / (1_u64 << 53) as f64;
                Some(match function {
                    Function::Rand => Literal::from(fraction).into(),
                    Function::Uuid => NamedNode::new_unchecked(uuid.urn().to_string()).into(),
                    _ => Literal::from(uuid.to_string()).into(),
                })
            })
        })
    }

    /// An IRI in the clause that means more to the store than data.
    fn magic(&self, modify: &Modify) -> Option<String> {
        let starts = self.session.dialect().profile().magic;
        let using = modify.using.as_ref().map(ToString::to_string).unwrap_or_default();
        let text = (!starts.is_empty()).then(|| format!("{using} {}", modify.pattern))?;
        let is_magic = |token: &&str| {
            token.strip_prefix('<').is_some_and(|iri| starts.iter().any(|it| iri.starts_with(it)))
        };
        sparql::Tokens::new(&text).find(is_magic).map(str::to_owned)
    }

    /// The clause as a query for the store, or why it cannot be one.
    fn select(
        &self,
        modify: &mut Modify,
        usage: &Usage,
        has_magic: bool,
    ) -> Result<Select, &'static str> {
        let reads = Reads::of(&mut modify.pattern);
        let facts = self.facts.borrow();
        let matters = |(item, _): &(Item, bool)| match item {
            Item::Quad(ids) => {
                has_magic
                    || reads.anything
                    || reads.predicates.contains(&**facts.terms.value(ids[2]))
            }
            Item::Graph(_) => reads.anything,
        };
        let source = match &modify.source {
            _ if !facts.dialect.profile().evaluates => Err("its answer would not be exact"),
            _ if usage.service => Err("SERVICE is Triplewire's to call"),
            _ if self.changes().iter().any(matters) => {
                Err("it has not seen the earlier operations yet; send them as a request of their own")
            }
            source => source.as_ref().ok_or(
                "the update has \\u escapes, declarations after its first operation, or using-graph-uri",
            ),
        }?;
        let dataset = match &modify.using {
            Some(QueryDataset { named: None, .. }) if reads.graphs => {
                Err("the update has both WITH and GRAPH")
            }
            using => Ok(using.as_ref().map(ToString::to_string).unwrap_or_default()),
        }?;
        let mut variables = Vec::new();
        modify
            .pattern
            .on_in_scope_variable(|variable| variables.push(variable.as_str().to_owned()));
        variables.sort();
        variables.dedup();
        Ok(Select {
            prologue: format!("BASE <{}> {}", sparql::BASE, source.prologue),
            variables,
            pattern: format!("{dataset} WHERE {}", source.pattern()),
        })
    }
}

/// The evaluator's only functions with an IRI are the casts.
fn foreign_function(function: &Function) -> Option<String> {
    const CASTS: &str = "string boolean double float decimal integer date time dateTime duration \
        yearMonthDuration dayTimeDuration gYear gYearMonth gMonth gMonthDay gDay";
    let Function::Custom(iri) = function else { return None };
    let name = iri.as_str().strip_prefix("http://www.w3.org/2001/XMLSchema#");
    (!CASTS.split(' ').any(|cast| name == Some(cast))).then(|| iri.to_string())
}

/// What a pattern's solutions depend on.
#[derive(Default)]
struct Reads {
    predicates: HashSet<Term>,
    anything: bool,
    graphs: bool,
}

impl Reads {
    fn of(pattern: &mut P) -> Self {
        let (mut reads, mut parts) = (Self::default(), vec![Part::Pattern(pattern)]);
        while let Some(part) = parts.pop() {
            match &part {
                Part::Pattern(P::Bgp { patterns }) => {
                    for triple in patterns {
                        match &triple.predicate {
                            NamedNodePattern::NamedNode(iri) => {
                                _ = reads.predicates.insert(iri.clone().into())
                            }
                            NamedNodePattern::Variable(_) => reads.anything = true,
                        }
                    }
                }
                Part::Pattern(P::Path { .. }) => reads.anything = true,
                Part::Pattern(P::Graph { inner, .. }) => {
                    // It may have solutions merely because a graph exists.
                    reads.anything |=
                        !matches!(&**inner, P::Bgp { patterns } if !patterns.is_empty());
                    reads.graphs = true;
                }
                _ => {}
            }
            parts.extend(part.children());
        }
        reads
    }
}
