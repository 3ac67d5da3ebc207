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
use triplewire_sparql::{Part, SEEDED_FUNCTION, Usage, regex};
use uuid::Builder;

use super::SpeculativeTxn;
use super::cache::ReadRequest;
use super::clause::{
    Footprint, RANDOM, each_expression, makes_new_value, may_differ_between_stores,
    store_only_function, store_only_regex, volatile_variables,
};
use crate::store::edit::{Edit, Item, Purpose};
use crate::store::modify::{Context, Grounded, Modify};
use crate::store::upstream::UpstreamError;
use crate::store::upstream::dialect::DefaultGraph;
use crate::store::upstream::select::SelectQuery;
use crate::store::{Unnamed, UpdateError};

/// Why the store cannot evaluate a clause.
#[derive(Debug, thiserror::Error)]
enum CannotDelegate {
    #[error("its answer would not be exact")]
    Inexact,
    #[error("SERVICE is Triplewire's to call")]
    Service,
    #[error("it has not seen the earlier operations yet; send them as a request of their own")]
    UnsentChanges,
    #[error(
        "the update has \\u escapes, declarations after its first operation, or using-graph-uri"
    )]
    NoSourceText,
    #[error("the update has both WITH and GRAPH")]
    WithAndGraph,
    #[error("it may fetch the graphs of WITH and USING from the network; use GRAPH")]
    Dataset,
    #[error("another request of its transaction has other declarations")]
    OtherPrologue,
}

impl SpeculativeTxn<'_> {
    /// Gives the quads that an operation deletes and inserts, whoever evaluates its `WHERE`.
    pub(super) fn ground_anywhere(
        &self,
        mut modify: Modify,
        context: &Context<'_>,
    ) -> Result<Grounded, UpdateError> {
        let profile = self.session.dialect().profile();
        if self.session.dialect().check_way().is_none() && modify.pattern != P::default() {
            let cause = "the store cannot make an update depend on what was read before it, so a WHERE could lose the write of another client";
            return Err(UpdateError::Unsupported(cause.into()));
        }
        let usage = Usage::of(Part::Pattern(&mut modify.pattern));
        let extension =
            self.extension_iri(&modify).or_else(|| self.computed_predicate(&mut modify.pattern));
        let store_only =
            extension.clone().or_else(|| usage.functions.iter().find_map(store_only_function));
        each_expression(&mut modify.pattern, |expression| {
            if let Expression::FunctionCall(Function::Regex | Function::Replace, arguments) =
                expression
            {
                let flavor = self.session.dialect().regex_flavor(arguments);
                regex::set_flavor(expression, flavor);
            }
        });
        let store_only = store_only.or_else(|| store_only_regex(&mut modify.pattern));
        let deferred_before = self.deferred.borrow().len();
        let unconfirmed_before = self.round.unconfirmed.borrow().len();
        let select = |modify: &mut _| self.select(modify, &usage, extension.is_some());
        let prefers_store = may_differ_between_stores(&mut modify.pattern, &usage)
            || ((modify.prefers_store || profile.is_unknown)
                && !usage.functions.iter().any(makes_new_value));
        if store_only.is_none() && !(prefers_store && select(&mut modify).is_ok()) {
            self.round.read_large_pattern.set(false);
            let grounded = self.ground_locally(modify.clone(), &usage, context);
            if !self.round.read_large_pattern.get()
                || !self.defers_reads
                || select(&mut modify).is_err()
            {
                return grounded;
            }
        }
        let select = select(&mut modify).map_err(|cause| {
            let store_only = store_only.unwrap_or_default();
            UpdateError::Unsupported(format!(
                "only the upstream store can evaluate {store_only}, but {cause}"
            ))
        })?;
        // The reads that the local attempt deferred are no longer needed.
        self.deferred.borrow_mut().truncate(deferred_before);
        self.round.unconfirmed.borrow_mut().truncate(unconfirmed_before);
        let variables = select.variables.iter().map(Variable::new_unchecked).collect();
        let read = ReadRequest::Solutions(self.round.clauses, select.into());
        if !self.cache.borrow().solutions.contains_key(&read) {
            self.request_read(Purpose::Request, read.clone());
        }
        let pattern = triplewire_sparql::table(
            variables,
            self.cache.borrow().solutions.get(&read).map_or(&[], Vec::as_slice),
        );
        Modify { pattern, using: None, ..modify }.ground(
            &self.read(Purpose::Request),
            Unnamed::DefaultGraph,
            context,
        )
    }

    fn ground_locally(
        &self,
        mut modify: Modify,
        usage: &Usage,
        context: &Context<'_>,
    ) -> Result<Grounded, UpdateError> {
        let is_union = || self.cache.borrow().is_union;
        let was_asked = || self.cache.borrow().was_union_asked;
        if modify.using.is_none() && is_union().is_none() {
            if !was_asked() {
                self.request_read(Purpose::Request, ReadRequest::Union);
            }
            // Where the data cannot tell, both readings give the same until it changes.
            if was_asked() && is_union().is_none() && !self.round.items.is_empty() {
                self.fail(UpstreamError::Empty);
            }
        }
        let unnamed = self.unnamed().unwrap_or(Unnamed::DefaultGraph);
        each_expression(&mut modify.pattern, |expression| {
            if let Expression::Literal(literal) = expression
                && literal.language().is_some()
            {
                let id = self.stored(&Value::new(literal.clone()));
                if let Term::Literal(stored) = &*self.cache.borrow().terms.value(id).term() {
                    *literal = stored.clone();
                }
            }
        });
        if usage.functions.iter().any(|function| RANDOM.contains(function)) {
            let evaluator = &self.repeatable(&mut modify.pattern, context.evaluator);
            return modify.ground(
                &self.read(Purpose::Request),
                unnamed,
                &Context { evaluator, ..context.clone() },
            );
        }
        modify.ground(&self.read(Purpose::Request), unnamed, context)
    }

    /// What a pattern outside `GRAPH` reads, if that is known.
    pub(super) fn unnamed(&self) -> Option<Unnamed> {
        Some(
            match (self.cache.borrow().is_union?, self.session.dialect().profile().default_graph) {
                (true, DefaultGraph::OwnOrUnion(_)) => Unnamed::NamedGraphs,
                (true, _) => Unnamed::AllGraphs,
                (false, _) => Unnamed::DefaultGraph,
            },
        )
    }

    /// Replaces the random functions by ones that give this clause the same values in every round.
    fn repeatable(&self, pattern: &mut P, evaluator: &QueryEvaluator) -> QueryEvaluator {
        let name =
            |function: &Function| NamedNode::new_unchecked(format!("{SEEDED_FUNCTION}{function}"));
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
            let seed = seed.clone();
            let calls = calls.clone();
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
    fn extension_iri(&self, modify: &Modify) -> Option<String> {
        let starts = self.session.dialect().profile().extension_iris;
        let using = modify.using.as_ref().map(ToString::to_string).unwrap_or_default();
        let text = (!starts.is_empty()).then(|| format!("{using} {}", modify.pattern))?;
        let is_extension = |token: &&str| {
            token
                .strip_prefix('<')
                .is_some_and(|iri| starts.iter().any(|start| iri.starts_with(start)))
        };
        triplewire_sparql::Tokens::new(&text).find(is_extension).map(str::to_owned)
    }

    /// A predicate in the clause whose matches the store computes.
    fn computed_predicate(&self, pattern: &mut P) -> Option<String> {
        let is_computed = |predicate: &NamedNode| {
            self.error.borrow().is_none()
                && self.session.computes(predicate).unwrap_or_else(|error| {
                    self.fail(error);
                    false
                })
        };
        Footprint::of(pattern)
            .predicates
            .into_iter()
            .find(is_computed)
            .map(|predicate| predicate.to_string())
    }

    /// The clause as a query for the store, or why it cannot be one.
    fn select(
        &self,
        modify: &mut Modify,
        usage: &Usage,
        has_extension: bool,
    ) -> Result<SelectQuery, CannotDelegate> {
        let footprint = Footprint::of(&mut modify.pattern);
        let cache = self.cache.borrow();
        let matters = |(item, _): &(Item, bool)| match item {
            Item::Quad(ids) => {
                has_extension
                    || footprint.anything
                    || matches!(&*cache.terms.value(ids[2]).term(), Term::NamedNode(iri) if footprint.predicates.contains(iri))
            }
            Item::Graph(_) => footprint.anything,
        };
        if !cache.dialect.profile().has_exact_results {
            return Err(CannotDelegate::Inexact);
        }
        if usage.service {
            return Err(CannotDelegate::Service);
        }
        if self.changes().iter().any(matters) {
            return Err(CannotDelegate::UnsentChanges);
        }
        let source = modify.source.as_ref().ok_or(CannotDelegate::NoSourceText)?;
        if footprint.graphs && matches!(modify.using, Some(QueryDataset { named: None, .. })) {
            return Err(CannotDelegate::WithAndGraph);
        }
        if modify.using.is_some() && !cache.dialect.profile().takes_datasets {
            return Err(CannotDelegate::Dataset);
        }
        // Oxigraph takes declarations only at the start of an update, and the precondition repeats this query.
        if *self.prologue.borrow_mut().get_or_insert_with(|| source.prologue.clone())
            != source.prologue
        {
            return Err(CannotDelegate::OtherPrologue);
        }
        let dataset = modify.using.as_ref().map(ToString::to_string).unwrap_or_default();
        let mut variables = Vec::new();
        modify
            .pattern
            .on_in_scope_variable(|variable| variables.push(variable.as_str().to_owned()));
        variables.sort();
        variables.dedup();
        let volatile = volatile_variables(&mut modify.pattern);
        let is_checked = |name: &&String| !volatile.contains(&Variable::new_unchecked(*name));
        Ok(SelectQuery {
            checked: variables.iter().filter(is_checked).cloned().collect(),
            prologue: format!("BASE <{}> {}", triplewire_sparql::BASE, source.prologue),
            variables,
            dataset,
            pattern: source.pattern().into(),
        })
    }
}
