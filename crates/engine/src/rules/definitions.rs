//! The parsed triples of a rule set's sources, kept so that a new graph can be loaded without parsing the others.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use oxrdf::{NamedNode, Term};
use rpds::{HashTrieMapSync, HashTrieSetSync, VectorSync};
use triplewire_sparql::limits::Syntax;

use super::RuleDocument;
use super::graph::{DECLARE, Graph, Prefixes, Statement};

/// A clone shares nearly all of its memory with the original.
#[derive(Clone, Default)]
pub struct Definitions {
    /// Each source with its prefixes, in the order in which they were added.
    sources: VectorSync<(Arc<RuleDocument>, Arc<Prefixes>)>,
    by_subject: HashTrieMapSync<Term, Vec<Property>>,
    /// The IRIs that are the object of some triple.
    objects: HashTrieSetSync<Term>,
    /// The last source that declares each prefix, and its IRI there.
    prefixes: BTreeMap<String, (Arc<RuleDocument>, String)>,
}

/// A [`Statement`] without its subject.
struct Property {
    predicate: NamedNode,
    object: Term,
    source: usize,
    offset: usize,
    prefixes: Arc<Prefixes>,
}

impl Definitions {
    pub fn source_count(&self) -> usize {
        self.sources.len()
    }

    /// The prefixes of all sources. A later source wins.
    pub fn prefixes(&self) -> Prefixes {
        self.prefixes.iter().map(|(name, (_, iri))| (name.clone(), iri.clone())).collect()
    }

    /// Whether a statement of a new graph may change what the other sources mean, or takes a prefix from them.
    pub fn is_touched_by(&self, statement: &Statement) -> bool {
        let is_known = |term| self.by_subject.contains_key(term) || self.objects.contains(term);
        statement.may_be_read()
            && (is_known(&statement.subject)
                || (statement.predicate == DECLARE && is_known(&statement.object)))
    }

    /// Adds the first `count` sources of a graph, which must not touch what is here.
    pub fn add(&mut self, graph: Graph, count: usize) {
        let first = self.sources.len();
        for (source, prefixes) in graph.sources.into_iter().zip(graph.prefixes).take(count) {
            for (name, iri) in &*prefixes {
                let last = self.prefixes.get(name).map(|(last, _)| last);
                if first == 0 || last.is_none_or(|last| last.comes_before(&source)) {
                    self.prefixes.insert(name.clone(), (source.clone(), iri.clone()));
                }
            }
            self.sources.push_back_mut((source, prefixes));
        }
        let mut by_subject = HashMap::<_, Vec<_>>::new();
        for statement in graph
            .statements
            .into_iter()
            .filter(|statement| statement.source < count && statement.may_be_read())
        {
            let Statement { subject, predicate, object, source, offset, prefixes, .. } = statement;
            if object.is_named_node() && !self.objects.contains(&object) {
                self.objects.insert_mut(object.clone());
            }
            let property = Property { predicate, object, source: first + source, offset, prefixes };
            by_subject.entry(subject).or_default().push(property);
        }
        for (subject, properties) in by_subject {
            self.by_subject.insert_mut(subject, properties);
        }
    }

    /// Adds to a graph the triples of each node that it refers to, directly or not, and returns those nodes.
    pub fn complete(&self, graph: &mut Graph) -> HashSet<Term> {
        let mut reached = HashSet::new();
        let mut positions = HashMap::new();
        let mut next = 0;
        while let Some(subject) = graph.statements.get(next).map(|known| known.object.clone()) {
            next += 1;
            let Some(properties) = self.by_subject.get(&subject) else { continue };
            if !reached.insert(subject.clone()) {
                continue;
            }
            for property in properties {
                let source = *positions.entry(property.source).or_insert_with(|| {
                    let (source, prefixes) = self.sources[property.source].clone();
                    graph.sources.push(source);
                    graph.prefixes.push(prefixes);
                    graph.syntax.push(Syntax::stored());
                    graph.sources.len() - 1
                });
                graph.push(Statement {
                    subject: subject.clone(),
                    predicate: property.predicate.clone(),
                    object: property.object.clone(),
                    source,
                    offset: property.offset,
                    prefixes: property.prefixes.clone(),
                    read: Cell::new(false),
                });
            }
        }
        reached
    }
}
