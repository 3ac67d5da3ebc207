//! Adds a graph to a rule set, and reads again only the rules that it refers to.
//!
//! The result is always that of loading all sources. Wherever the graph could change what another source means, or
//! what is said about it, all sources are loaded instead. So is a graph with an error, for the sake of the message.

use std::sync::{Arc, Weak};

use triplewire_sparql::limits::Syntax;

use super::graph::{Graph, Statement};
use super::load::{self, Loaded};
use super::{Action, Kind, Policy, Problem, Problems, Rule, RuleDocument, RuleSet, loops, view};

/// How a rule set differs from the one that it was made from.
pub struct Addition {
    base: Weak<RuleSet>,
    pub graph: Arc<RuleDocument>,
    /// The new rules, and their positions in the new set, both in ascending order.
    pub rules: Vec<Arc<Rule>>,
    pub positions: Vec<usize>,
    pub actions: Vec<Arc<Action>>,
    /// Where each new rule comes among the old ones.
    old_positions: Vec<usize>,
}

impl Addition {
    /// The position in the new set of the rule that had this one.
    pub fn moved(&self, position: usize) -> usize {
        position + self.old_positions.partition_point(|inserted| *inserted <= position)
    }

    /// Turns a list with an item for each old rule into one for the new set. `new` has an item for each new rule.
    pub fn merge<T>(
        &self,
        old: impl IntoIterator<Item = T>,
        new: impl IntoIterator<Item = T>,
    ) -> Vec<T> {
        let mut old = old.into_iter();
        let mut all = Vec::with_capacity(old.size_hint().0 + self.positions.len());
        for (position, item) in self.positions.iter().zip(new) {
            all.extend(old.by_ref().take(position - all.len()));
            all.push(item);
        }
        all.extend(old);
        all
    }

    pub fn has_views(&self) -> bool {
        self.rules.iter().any(|rule| matches!(rule.kind, Kind::View(_)))
    }
}

impl RuleSet {
    /// These rules and those of a graph that is not yet among their sources.
    pub fn with_graph(
        self: &Arc<Self>,
        graph: Arc<RuleDocument>,
        policy: Policy<'_>,
    ) -> Result<Self, Problems> {
        self.with_graph_under(graph, Syntax::configured(), policy)
    }

    /// The same for a graph that was accepted before, and so loads whatever the settings now allow.
    pub fn with_stored_graph(self: &Arc<Self>, graph: Arc<RuleDocument>) -> Result<Self, Problems> {
        self.with_graph_under(graph, Syntax::stored(), &|_, _| Ok(()))
    }

    /// What was added, if these rules are those of `base` with more, and nothing else has changed.
    pub fn addition_to(&self, base: &Arc<Self>) -> Option<&Addition> {
        self.addition.as_ref().filter(|addition| addition.base.as_ptr() == Arc::as_ptr(base))
    }

    fn with_graph_under(
        self: &Arc<Self>,
        graph: Arc<RuleDocument>,
        syntax: &'static Syntax,
        policy: Policy<'_>,
    ) -> Result<Self, Problems> {
        let (before, after) =
            self.sources.split_at(self.sources.partition_point(|old| old.comes_before(&graph)));
        let sources = [before, std::slice::from_ref(&graph), after].concat();
        let hosts = self.hosts.clone();
        if let Some(set) = self.load_alone(&graph, syntax, policy) {
            return Ok(Self { sources, hosts, ..set });
        }
        let accepted = if syntax.is_stored { &sources } else { &self.sources };
        let set =
            Self::load_under(sources.clone(), self.kinds, self.switched.clone(), accepted, policy)?;
        Ok(Self { hosts, ..set })
    }

    /// Gives the new set without its sources, or nothing if all sources have to be loaded.
    fn load_alone(
        self: &Arc<Self>,
        document: &Arc<RuleDocument>,
        syntax: &'static Syntax,
        policy: Policy<'_>,
    ) -> Option<Self> {
        let mut graph =
            Graph::parse(vec![document.clone()], self.definitions.source_count()).ok()?;
        graph.syntax[0] = syntax;
        let changes_others = |statement: &Statement| {
            self.definitions.is_touched_by(statement)
                || (self.has_shapes && statement.may_be_of_shape())
        };
        if graph.statements.iter().any(changes_others) {
            return None;
        }
        let reached = self.definitions.complete(&mut graph);
        let loaded = load::load(&graph, self.kinds, self.switched.clone(), policy).ok()?;
        let warnings = [&self.warnings[..], &loaded.set.warnings].concat();
        if loaded.set.has_shapes
            || warnings.iter().flat_map(Problem::nodes).any(|node| reached.contains(node))
        {
            return None;
        }
        let addition = self.addition(document, loaded)?;
        let rules = addition.merge(self.rules.iter().cloned(), addition.rules.iter().cloned());
        let views = match addition.has_views() {
            true => view::order(&rules).ok()?,
            false => self.views.iter().map(|position| addition.moved(*position)).collect(),
        };
        let mut actions = self.actions.clone();
        for action in &addition.actions {
            actions.insert_mut(action.id.clone(), action.clone());
        }
        let mut definitions = self.definitions.clone();
        definitions.add(graph, 1);
        let set = Self {
            rules,
            views,
            actions,
            switched: self.switched.clone(),
            prefixes: definitions.prefixes(),
            warnings,
            kinds: self.kinds,
            has_shapes: self.has_shapes,
            definitions,
            ..Self::default()
        };
        // A loop through a new rule also changes the warnings about the old rules on it.
        let has_new_loop = !loops::find(&set, addition.positions.iter().copied()).is_empty();
        (!has_new_loop).then_some(Self { addition: Some(addition), ..set })
    }

    /// Picks what is new from the rules of a graph and those that it refers to, unless it conflicts with what is there.
    fn addition(self: &Arc<Self>, graph: &Arc<RuleDocument>, loaded: Loaded) -> Option<Addition> {
        let mut rules = loaded.set.rules;
        rules.retain(|rule| Arc::ptr_eq(&rule.source, graph));
        let old_positions = rules.iter().map(|rule| self.search(&rule.name).err());
        let old_positions = old_positions.collect::<Option<Vec<_>>>()?;
        let mut actions = Vec::new();
        for (action, kind, source) in loaded.actions {
            // The id of a blank action comes from its first user, which may be a new rule now.
            match self.actions.get(&action.id) {
                Some(old) if *old == action && source != 0 => {}
                None if source == 0 && !kind.compares_actions => actions.push(action),
                _ => return None,
            }
        }
        Some(Addition {
            base: Arc::downgrade(self),
            graph: graph.clone(),
            rules,
            positions: old_positions.iter().enumerate().map(|(count, at)| at + count).collect(),
            actions,
            old_positions,
        })
    }
}
