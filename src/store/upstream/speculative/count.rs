//! Has the store count the solutions of a rule's aggregate, where evaluating it here would fetch many quads.
//!
//! The store has not seen the changes of this transaction. So the solutions that those add or remove are worked out
//! here, and correct its numbers.

use std::collections::HashSet;

use indexmap::IndexMap;
use oxrdf::{Term, Variable};
use spargebra::Query;
use spargebra::algebra::GraphPattern as P;
use spargebra::term::{NamedNodePattern, TermPattern, TriplePattern};
use triplewire_sparql::counting::{Conjunction, Counts, count_groups};
use triplewire_sparql::term::{Fields, Value};
use triplewire_sparql::{Binding, pattern_of, table};

use super::cache::ReadRequest;
use super::reader::Reader;
use crate::store::QueryError;
use crate::store::edit::{Item, Purpose};
use crate::store::quads::{Counter, Evaluate, Id};
use crate::store::upstream::dialect::{text, untyped};
use crate::store::upstream::select::{Row, SelectQuery};

impl Counter for Reader<'_> {
    fn rows(
        &self,
        mut query: Query,
        lookup: &dyn Fn(&str) -> Binding,
        evaluate: Evaluate<'_>,
    ) -> Result<Vec<Fields>, QueryError> {
        let txn = self.txn;
        if query.dataset().is_some() {
            return evaluate(self, query);
        }
        let count = |conjunction: &Conjunction, may_ask| self.count(conjunction, may_ask, evaluate);
        if !txn.cache.borrow().large_patterns.is_empty() {
            count_groups(pattern_of(&mut query), lookup, &|conjunction| count(conjunction, false));
        }
        let deferred_before = txn.deferred.borrow().len();
        let unconfirmed_before = txn.round.unconfirmed.borrow().len();
        txn.round.read_large_pattern.set(false);
        let local = evaluate(self, query.clone());
        if !txn.round.read_large_pattern.get() || !txn.defers_reads {
            return local;
        }
        let deferred = txn.deferred.borrow_mut().split_off(deferred_before);
        let unconfirmed = txn.round.unconfirmed.borrow_mut().split_off(unconfirmed_before);
        if count_groups(pattern_of(&mut query), lookup, &|conjunction| count(conjunction, true)) {
            return evaluate(self, query);
        }
        txn.deferred.borrow_mut().extend(deferred);
        txn.round.unconfirmed.borrow_mut().extend(unconfirmed);
        local
    }
}

impl Reader<'_> {
    /// Gives nothing if the store cannot count these solutions exactly. Unless it `may_ask`, the store must have been asked
    /// for them before. While reads are deferred, the result is a guess.
    fn count(
        self,
        conjunction: &Conjunction,
        may_ask: bool,
        evaluate: Evaluate<'_>,
    ) -> Option<Counts> {
        let read = ReadRequest::Solutions(0, self.select(conjunction)?.into());
        let was_asked = self.txn.cache.borrow().solutions.contains_key(&read)
            || self.txn.deferred.borrow().contains(&(Purpose::Rule, read.clone()));
        if !may_ask && !was_asked {
            return None;
        }
        // Each quad of a load may fire for the same group.
        let key = (read.clone(), self.is_before());
        if let Some(counts) = self.txn.round.counts.borrow().get(&key) {
            return Some(counts.clone());
        }
        let counts = self.with_changes(self.stored_counts(read)?, conjunction, evaluate)?;
        self.txn.round.counts.borrow_mut().insert(key, counts.clone());
        Some(counts)
    }

    fn with_changes(
        self,
        mut counts: IndexMap<Row, i64>,
        conjunction: &Conjunction,
        evaluate: Evaluate<'_>,
    ) -> Option<Counts> {
        let [before, after] = [self.as_stored(), self]
            .map(|state| state.solutions_near_changes(conjunction, evaluate));
        for (solutions, change) in [(before?, -1), (after?, 1)] {
            for solution in solutions {
                let values = conjunction.variables.iter().zip(solution);
                let values = values.filter(|(name, _)| conjunction.columns.contains(name));
                *counts.entry(values.map(|(_, value)| value).collect()).or_default() += change;
            }
        }
        // Another writer may have come between the reads.
        let is_guess = !self.txn.deferred.borrow().is_empty();
        let is_sound = is_guess || counts.values().all(|count| *count >= 0);
        is_sound.then(|| counts.into_iter().filter(|(_, count)| *count > 0).collect())
    }

    fn stored_counts(self, read: ReadRequest) -> Option<IndexMap<Row, i64>> {
        if self.txn.cache.borrow().failures.contains_key(&read) {
            return None;
        }
        let Some(rows) = self.txn.cache.borrow().solutions.get(&read).cloned() else {
            self.txn.request_read(Purpose::Rule, read);
            return Some(IndexMap::new());
        };
        let has_stable_labels = self.txn.session.dialect().profile().has_stable_labels;
        let mut counts = IndexMap::new();
        for mut row in rows {
            // Some stores give an empty row for no groups.
            let Some(count) = row.pop()? else { continue };
            if !has_stable_labels && row.iter().flatten().any(Value::has_blank_node) {
                return None;
            }
            let row = row.iter().map(|value| value.as_ref().map(untyped)).collect();
            *counts.entry(row).or_default() += count.text().parse::<i64>().ok()?;
        }
        Some(counts)
    }

    /// At least the solutions that have a quad which the transaction has changed.
    fn solutions_near_changes(
        self,
        conjunction: &Conjunction,
        evaluate: Evaluate<'_>,
    ) -> Option<HashSet<Row>> {
        let mut solutions = HashSet::new();
        for (_, triple) in &conjunction.triples {
            let Some(changed) = self.changed_matches(triple) else { continue };
            let inner = P::Lateral { left: changed.into(), right: conjunction.pattern().into() };
            let pattern =
                P::Project { inner: inner.into(), variables: conjunction.variables.clone() };
            for row in
                evaluate(&self, Query::Select { dataset: None, pattern, base_iri: None }).ok()?
            {
                let values =
                    conjunction.variables.iter().map(|name| row.get(name.as_str()).cloned());
                solutions.insert(values.collect());
            }
        }
        Some(solutions)
    }

    /// A table of the values that a triple pattern's variables have in the changed quads, if any fits.
    fn changed_matches(self, triple: &TriplePattern) -> Option<P> {
        let terms =
            [triple.subject.clone(), triple.predicate.clone().into(), triple.object.clone()];
        let mut variables = IndexMap::<Variable, usize>::new();
        let mut constants = Vec::<(usize, Id)>::new();
        for (term, at) in terms.into_iter().zip(1..) {
            match term {
                TermPattern::Variable(name) => _ = variables.insert(name, at),
                term => {
                    constants.push((at, self.txn.stored(&Value::new(Term::try_from(term).ok()?))))
                }
            }
        }
        let cache = self.txn.cache.borrow();
        let rows = self.txn.round.items.keys().filter_map(|item| match item {
            Item::Quad(ids) if constants.iter().all(|(at, id)| ids[*at] == *id) => Some(
                variables.values().map(|at| Some(cache.terms.value(ids[*at]).clone())).collect(),
            ),
            _ => None,
        });
        let rows = Vec::from_iter(rows);
        (!rows.is_empty()).then(|| table(variables.into_keys().collect(), &rows))
    }

    /// The query for the columns and their counts. A triple that is in several graphs counts once outside `GRAPH`.
    fn select(self, conjunction: &Conjunction) -> Option<SelectQuery> {
        let dialect = self.txn.session.dialect();
        let profile = dialect.profile();
        // A store may tell apart two spellings of a literal that are one here, or the other way round.
        if conjunction.may_join_on_literals()
            || !(profile.has_exact_results || conjunction.columns.is_empty())
        {
            return None;
        }
        let name = |variable: &Variable| {
            Some(format!("v{}", conjunction.variables.iter().position(|own| own == variable)?))
        };
        let text = |term: TermPattern| match term {
            TermPattern::Variable(variable) => Some(format!("?{}", name(&variable)?)),
            term => self.constant(term.try_into().ok()?),
        };
        let mut patterns = String::new();
        for (number, (graph, triple)) in conjunction.triples.iter().enumerate() {
            let NamedNodePattern::NamedNode(predicate) = &triple.predicate else { return None };
            if self.txn.session.computes(predicate).ok()? {
                return None;
            }
            let terms = [triple.subject.clone(), predicate.clone().into(), triple.object.clone()];
            let triple = terms.map(text).into_iter().collect::<Option<Vec<_>>>()?.join(" ");
            patterns += &match graph {
                None => dialect.in_any_graph(&triple, &format!("?g{number}")) + " ",
                // Such stores may have graphs of their own, or name their default graph.
                Some(_) if profile.is_unknown => return None,
                Some(NamedNodePattern::Variable(_)) if !profile.has_exact_results => return None,
                Some(name) => format!("GRAPH {} {{ {triple} }} ", text(name.clone().into())?),
            };
        }
        let names = |variables: &[Variable]| Vec::from_iter(variables.iter().filter_map(name));
        let list =
            |variables| String::from_iter(names(variables).iter().map(|name| format!("?{name} ")));
        let (all, columns) = (list(&conjunction.variables), list(&conjunction.columns));
        let grouping = if columns.is_empty() { "" } else { "GROUP BY" };
        let solutions = format!("SELECT DISTINCT {all} WHERE {{ {patterns} }}");
        let variables = [names(&conjunction.columns), vec!["n".into()]].concat();
        (!all.is_empty()).then(|| SelectQuery {
            checked: variables.clone(),
            variables,
            pattern: format!(
                "{{ {{ SELECT {columns} (COUNT(*) AS ?n) WHERE {{ {{ {solutions} }} }} {grouping} {columns} }} }}"
            ),
            ..SelectQuery::default()
        })
    }

    /// A constant as text, if that matches exactly the stored terms that it matches here.
    fn constant(self, term: Term) -> Option<String> {
        let dialect = self.txn.session.dialect();
        let value = Value::new(term);
        if value.is_triple() || dialect.variant(&value.term()).is_some() {
            return None;
        }
        let id = self.txn.stored(&value);
        let stored = self.txn.cache.borrow().terms.value(id).clone();
        let mut extensions = dialect.profile().extension_iris.iter();
        let is_plain = dialect.spellings(&stored).len() == 1
            && (dialect.profile().has_exact_results || !stored.is_literal())
            && dialect.can_name(&stored.term())
            && !extensions.any(|start| stored.text().starts_with(start));
        is_plain.then(|| text::term(dialect, &stored.term()).ok())?
    }
}
