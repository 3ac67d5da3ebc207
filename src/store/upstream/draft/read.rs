//! Reading a draft: the store's facts, under the changes of the requests so far.

use std::iter;

use oxrdf::Term;
use triplewire_sparql::guard::{self, Stopped};
use triplewire_sparql::term::Value;

use super::SpeculativeTxn;
use super::facts::Question;
use crate::disk::Result;
use crate::store::Quads;
use crate::store::quads::{DEFAULT_GRAPH, Id, Ids, Item, Pattern, Purpose, Scan};

impl SpeculativeTxn<'_> {
    /// The number of a term's stored form.
    pub(super) fn stored(&self, term: &Value) -> Id {
        let id = || self.facts.borrow_mut().terms.id(term);
        id().unwrap_or_else(|_| {
            self.ask(Purpose::Change, Question::Form(term.clone()));
            id().unwrap_or_else(|guess| guess)
        })
    }

    /// The quad that the store takes for this one, if it has any. Nothing while that is unknown.
    pub(super) fn find(&self, ids: Ids) -> Option<Option<Ids>> {
        let is_known = self.is_decided(ids) || self.cover(ids.map(Some));
        let twins = self.facts.borrow().terms.twins(ids[3]).to_vec();
        let mut quads =
            iter::once(ids[3]).chain(twins).map(|object| [ids[0], ids[1], ids[2], object]);
        let found = quads.find(|ids| self.shows(*ids));
        (is_known || found.is_some()).then_some(found)
    }

    pub(super) fn has_graph(&self, graph: Id) -> Option<bool> {
        let known = || self.facts.borrow().graph_exists(graph);
        let own = self.round.items.get(&Item::Graph(graph)).copied();
        own.or((graph == DEFAULT_GRAPH).then_some(true)).or_else(known).or_else(|| {
            self.require(Question::Graph(graph));
            known()
        })
    }

    /// Asks for a whole graph, which is cheaper than asking for each of its quads.
    pub(in crate::store::upstream) fn knows_graph(&mut self, graph: &Option<Value>) -> bool {
        self.round.purpose = Some(Purpose::Change);
        self.cover([
            Some(graph.as_ref().map_or(DEFAULT_GRAPH, |it| self.stored(it))),
            None,
            None,
            None,
        ])
    }

    /// Whether a quad is known to be there.
    fn shows(&self, ids: Ids) -> bool {
        let own = self.round.items.get(&Item::Quad(ids)).copied();
        own.unwrap_or_else(|| self.facts.borrow().has(ids, self.purpose() == Purpose::Request))
    }

    /// Asks for all quads of a pattern, and tells whether they are known.
    fn cover(&self, pattern: Pattern) -> bool {
        let is_covered = || self.facts.borrow().covers(pattern, self.purpose() == Purpose::Request);
        // The first answer may be a sample.
        for _ in 0..if self.is_guessing { 1 } else { 2 } {
            if is_covered() {
                return true;
            }
            self.round
                .went_wide
                .update(|before| before || self.facts.borrow().wide.contains(&pattern));
            self.require(Question::Quads(pattern));
        }
        is_covered()
    }

    fn require(&self, question: Question) {
        let failure = || {
            self.facts
                .borrow()
                .failures
                .get(&question)
                .filter(|_| self.purpose() == Purpose::Rule)
                .cloned()
        };
        if failure().is_none() {
            self.ask(self.purpose(), question.clone());
        }
        if let Some(cause) = failure() {
            guard::stop(Stopped::Upstream(cause));
        }
    }

    fn is_system_graph(&self, graph: Id) -> bool {
        self.session.dialect().is_system_graph(&self.facts.borrow().terms.value(graph).term())
    }

    /// The known quads come first. So a reader that needs no more, such as an ASK, asks nothing.
    fn matching(&self, pattern: Pattern) -> impl Iterator<Item = Ids> {
        if !self.is_guessing {
            self.cover(pattern);
        }
        let next = move |after| self.facts.borrow().index.next(pattern, after);
        let is_wanted = move |graph| {
            pattern[0].is_some() || (graph != DEFAULT_GRAPH && !self.is_system_graph(graph))
        };
        let known = iter::successors(next(None), move |ids| next(Some(*ids)));
        let known = known.filter(move |ids| is_wanted(ids[0]) && self.shows(*ids));
        let is_whole = pattern.iter().all(Option::is_some);
        let rest = iter::once(()).filter_map(move |()| {
            let is_decided = is_whole && self.is_decided(pattern.map(Option::unwrap_or_default));
            if !is_decided {
                self.cover(pattern);
            }
            None
        });
        known.chain(rest)
    }

    fn is_decided(&self, ids: Ids) -> bool {
        self.round.items.contains_key(&Item::Quad(ids)) || self.shows(ids)
    }
}

impl Quads for SpeculativeTxn<'_> {
    fn id(&self, value: &Value) -> Result<Option<Id>> {
        Ok(Some(self.stored(value)))
    }

    fn value(&self, id: Id) -> Result<Value> {
        Ok(self.facts.borrow().terms.value(id).clone())
    }

    fn scan(&self, pattern: Pattern) -> Scan<'_> {
        let [graph, subject, predicate, object] = pattern;
        let object = object.filter(|_| self.purpose() == Purpose::Rule);
        let variant = object.and_then(|id| {
            self.session.dialect().variant(&self.facts.borrow().terms.value(id).term())
        });
        let variant =
            variant.map(|term| [graph, subject, predicate, Some(self.stored(&Value::new(term)))]);
        let variants = variant.into_iter().flat_map(|pattern| self.matching(pattern));
        let variants = variants.map(move |[g, s, p, o]| [g, s, p, object.unwrap_or(o)]);
        Box::new(self.matching(pattern).chain(variants).map(Ok))
    }

    fn computed(&self, term: Term) -> Term {
        self.session.dialect().computed(term)
    }

    fn contains(&self, ids: Ids) -> Result<bool> {
        Ok(self.matching(ids.map(Some)).next().is_some())
    }

    fn contains_graph(&self, graph: Id) -> Result<bool> {
        let is_literal = self.facts.borrow().terms.value(graph).is_literal();
        Ok(!is_literal && self.has_graph(graph).unwrap_or(true))
    }

    fn named_graphs(&self) -> Result<Scan<'_, Id>> {
        if !self.facts.borrow().has_all_graphs {
            self.require(Question::AllGraphs);
        }
        let mut graphs = self.facts.borrow().graphs.clone();
        graphs.extend(self.round.items.iter().filter_map(|(item, present)| match item {
            Item::Graph(graph) => Some((*graph, *present)),
            Item::Quad(_) => None,
        }));
        let graphs =
            graphs.into_iter().filter(|(graph, exists)| *exists && !self.is_system_graph(*graph));
        Ok(Box::new(graphs.map(|(graph, _)| Ok(graph))))
    }
}
