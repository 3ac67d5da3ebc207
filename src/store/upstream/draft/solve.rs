//! Decides who evaluates a `WHERE`.
//!
//! Triplewire does, since only it sees the changes that are not sent yet. The store does if those
//! changes cannot matter to the clause, and it has expressions on which stores differ or reads many
//! quads.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use oxrdf::{Literal, NamedNode, Term, Variable};
use sha2::{Digest, Sha256};
use spareval::QueryEvaluator;
use spargebra::algebra::{Expression, Function, GraphPattern as P, QueryDataset};
use triplewire_sparql::term::Value;
use triplewire_sparql::{Part, Usage, regex};
use uuid::Builder;

use super::SpeculativeTxn;
use super::clause::{
    RANDOM, Reads, each_expression, foreign_function, foreign_regex, is_debatable,
};
use super::facts::Question;
use crate::store::quads::{Item, Purpose};
use crate::store::upstream::session::Select;
use crate::store::{Context, Grounded, Modify, Unnamed, UpdateError};

impl SpeculativeTxn<'_> {
    pub(super) fn solve(
        &self,
        mut modify: Modify,
        context: &Context<'_>,
    ) -> Result<Grounded, UpdateError> {
        let usage = Usage::of(Part::Pattern(&mut modify.pattern));
        let magic = self.magic(&modify);
        let foreign = magic.clone().or_else(|| usage.functions.iter().find_map(foreign_function));
        each_expression(&mut modify.pattern, |expression| {
            if let Expression::FunctionCall(Function::Regex | Function::Replace, arguments) =
                expression
            {
                let flavor = self.session.dialect().regex_flavor(arguments);
                regex::set_flavor(expression, flavor);
            }
        });
        let foreign = foreign.or_else(|| foreign_regex(&mut modify.pattern));
        let asked = self.questions.borrow().len();
        let select = |modify: &mut _| self.select(modify, &usage, magic.is_some());
        if foreign.is_none()
            && !(is_debatable(&mut modify.pattern, &usage) && select(&mut modify).is_ok())
        {
            self.round.went_wide.set(false);
            let own = self.solve_here(modify.clone(), &usage, context);
            if !self.round.went_wide.get() || !self.is_guessing || select(&mut modify).is_err() {
                return own;
            }
        }
        let select = select(&mut modify).map_err(|cause| {
            let foreign = foreign.unwrap_or_default();
            UpdateError::Unsupported(format!(
                "only the upstream store can evaluate {foreign}, but {cause}"
            ))
        })?;
        self.questions.borrow_mut().truncate(asked);
        let variables = select.variables.iter().map(Variable::new_unchecked).collect();
        let question = Question::Solutions(self.round.clauses, select.into());
        if !self.facts.borrow().solutions.contains_key(&question) {
            self.ask(Purpose::Request, question.clone());
        }
        let pattern = triplewire_sparql::table(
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
    ) -> Result<Grounded, UpdateError> {
        let is_union = || self.facts.borrow().is_union;
        if modify.using.is_none() && is_union().is_none() {
            self.ask(Purpose::Request, Question::Union);
        }
        let unnamed =
            if is_union() == Some(true) { Unnamed::AllGraphs } else { Unnamed::DefaultGraph };
        each_expression(&mut modify.pattern, |expression| {
            if let Expression::Literal(literal) = expression
                && literal.language().is_some()
            {
                let id = self.stored(&Value::new(literal.clone()));
                if let Term::Literal(stored) = &*self.facts.borrow().terms.value(id).term() {
                    *literal = stored.clone();
                }
            }
        });
        if usage.functions.iter().any(|function| RANDOM.contains(function)) {
            let evaluator = &self.repeatable(&mut modify.pattern, context.evaluator);
            return modify.ground(self, unnamed, &Context { evaluator, ..context.clone() });
        }
        modify.ground(self, unnamed, context)
    }

    /// Replaces the random functions by ones that give this clause the same values in every round.
    fn repeatable(&self, pattern: &mut P, evaluator: &QueryEvaluator) -> QueryEvaluator {
        let name = |function: &Function| NamedNode::new_unchecked(format!("repeatable {function}"));
        each_expression(pattern, |expression| {
            if let Expression::FunctionCall(function, _) = expression
                && RANDOM.contains(function)
            {
                *function = Function::Custom(name(function))
            }
        });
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
        triplewire_sparql::Tokens::new(&text).find(is_magic).map(str::to_owned)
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
                    || reads.predicates.contains(&*facts.terms.value(ids[2]).term())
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
            prologue: format!("BASE <{}> {}", triplewire_sparql::BASE, source.prologue),
            variables,
            pattern: format!("{dataset} WHERE {}", source.pattern()),
        })
    }
}
