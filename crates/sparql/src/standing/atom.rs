//! A triple pattern, and the patterns of named graphs alone.

use std::ops::ControlFlow;

use indexmap::IndexSet;
use oxrdf::Term;

use super::difference::Bag;
use super::given::{Given, agree};
use super::node::Names;
use super::{Emit, Evaluation, Graph, Side};
use crate::term::{Fields, Name, Quad, Value, nested};

/// One position of a pattern.
#[derive(Clone, Debug, PartialEq)]
pub enum Slot {
    Term(Value),
    Variable(Name),
    Triple(Box<[Self; 3]>),
}

impl Slot {
    pub fn variables<'s>(slots: impl IntoIterator<Item = &'s Self>) -> Names {
        let of_one = |slot: &Self| match slot {
            Self::Term(_) => Names::new(),
            Self::Variable(name) => [name.clone()].into(),
            Self::Triple(parts) => Self::variables(&parts[..]),
        };
        slots.into_iter().flat_map(of_one).collect()
    }

    /// The term that it stands for, if these values settle that.
    pub fn value(&self, values: &Fields) -> Option<Value> {
        match self {
            Self::Term(term) => Some(term.clone()),
            Self::Variable(name) => values.get(name).cloned(),
            Self::Triple(parts) => {
                let [subject, predicate, object] =
                    parts.each_ref().map(|part| part.value(values).map(Value::into_term));
                nested::triple_term(subject?, predicate?, object?).map(Value::new)
            }
        }
    }

    /// Binds its variables so that it stands for a term, and tells whether that is possible.
    pub fn bind(&self, term: &Value, row: &mut Fields) -> bool {
        self.bind_by(term, row, Value::eq)
    }

    fn bind_by(&self, term: &Value, row: &mut Fields, fits: fn(&Value, &Value) -> bool) -> bool {
        match (self, term.shared()) {
            (Self::Term(constant), _) => fits(constant, term),
            (Self::Variable(name), _) => match row.get(name) {
                Some(earlier) => earlier == term,
                None => {
                    row.set(name.clone(), term.clone());
                    true
                }
            },
            (Self::Triple(slots), Some(Term::Triple(triple))) => (slots.iter())
                .zip(nested::parts(triple))
                .all(|(slot, part)| slot.bind_by(&Value::new(part), row, fits)),
            (Self::Triple(_), _) => false,
        }
    }
}

/// The graphs that a pattern reads, given its `GRAPH` and the value of that.
pub fn graph_choice<'v>(slot: &Option<Slot>, name: &'v Option<Value>) -> Graph<'v> {
    match (slot, name) {
        (None, _) => Graph::Unnamed,
        (_, Some(name)) => Graph::Named(name),
        (_, None) => Graph::AnyNamed,
    }
}

#[derive(Debug)]
pub struct Atom {
    pub graph: Option<Slot>,
    pub triple: [Slot; 3],
}

impl Atom {
    /// The solution that a quad may be. Only the store can tell whether it has a literal, or a graph under that name.
    pub fn solution_of(&self, quad: &Quad) -> Option<Fields> {
        let may_fit =
            |constant: &Value, term: &Value| !constant.is_named_node() || constant == term;
        let mut row = Fields::default();
        if let Some(graph @ Slot::Variable(_)) = &self.graph {
            graph.bind(quad.graph.as_ref()?, &mut row);
        }
        let mut pairs = self.triple.iter().zip([&quad.subject, &quad.predicate, &quad.object]);
        pairs.all(|(slot, term)| slot.bind_by(term, &mut row, may_fit)).then_some(row)
    }

    /// The graph and the triple, as far as some values settle them.
    pub fn terms(&self, values: &Fields) -> (Option<Value>, [Option<Value>; 3]) {
        let graph = self.graph.as_ref().and_then(|graph| graph.value(values));
        (graph, self.triple.each_ref().map(|slot| slot.value(values)))
    }
}

impl Evaluation<'_> {
    pub(super) fn atom_solutions(
        &self,
        atom: &Atom,
        side: Side,
        given: &Given,
        emit: Emit<'_>,
    ) -> ControlFlow<()> {
        let (graph, triple) = atom.terms(&given.values);
        let choice = graph_choice(&atom.graph, &graph);
        let is_one_quad = !matches!(choice, Graph::AnyNamed) && triple.iter().all(Option::is_some);
        for found in self.state(side).quads(choice, triple.each_ref().map(Option::as_ref)) {
            let slots = [atom.graph.as_ref()].into_iter().chain(atom.triple.iter().map(Some));
            let terms = [&graph].into_iter().chain(&triple).zip(&found);
            let mut row = Fields::with_capacity(4);
            let fits = slots.zip(terms).all(|(slot, (known, found))| {
                slot.zip(known.as_ref().or(found.as_ref()))
                    .is_none_or(|(slot, term)| slot.bind(term, &mut row))
            });
            if fits && agree(&row, &given.values) {
                emit(&row)?;
                if is_one_quad {
                    break;
                }
            }
        }
        ControlFlow::Continue(())
    }

    pub(super) fn atom_estimate(
        &self,
        atom: &Atom,
        side: Side,
        given: &Given,
        most: usize,
    ) -> usize {
        let (graph, triple) = atom.terms(&given.values);
        if triple.iter().all(Option::is_some) {
            return 1;
        }
        let triple = triple.each_ref().map(Option::as_ref);
        self.state(side).estimate(graph_choice(&atom.graph, &graph), triple, most)
    }

    /// A changed quad changes nothing if the pattern does not read its graph, or also finds its triple in another.
    pub(super) fn atom_difference(&self, atom: &Atom) -> Bag {
        let rows = self.changed.quads.iter().filter_map(|(_, quad)| atom.solution_of(quad));
        let mut bag = Bag::new();
        for row in IndexSet::<_>::from_iter(rows) {
            let given = Given::fitting(row);
            for side in Side::BOTH {
                if self
                    .atom_solutions(atom, side, &given, &mut |_| ControlFlow::Break(()))
                    .is_break()
                {
                    self.add(&mut bag, &given.values, side.sign());
                }
            }
        }
        bag
    }

    pub(super) fn named_graphs(
        &self,
        graph: &Slot,
        side: Side,
        given: &Given,
        emit: Emit<'_>,
    ) -> ControlFlow<()> {
        let state = self.state(side);
        let mut emit_graph = |name: Value| {
            let mut row = Fields::default();
            graph.bind(&name, &mut row);
            emit(&row)
        };
        match graph.value(&given.values) {
            Some(name) if state.has_graph(&name) => emit_graph(name),
            Some(_) => ControlFlow::Continue(()),
            None => state.named_graphs().try_for_each(emit_graph),
        }
    }

    pub(super) fn named_graphs_difference(&self, graph: &Slot) -> Bag {
        let mut bag = Bag::new();
        for name in self.changed_graphs() {
            let mut row = Fields::default();
            if graph.bind(name, &mut row) {
                for side in Side::BOTH.into_iter().filter(|side| self.state(*side).has_graph(name))
                {
                    self.add(&mut bag, &row, side.sign());
                }
            }
        }
        bag
    }

    /// The graphs that may have come or gone. In some stores a graph exists for as long as it has a quad.
    pub(super) fn changed_graphs(&self) -> IndexSet<&Value> {
        let of_quads = self.changed.quads.iter().filter_map(|(_, quad)| quad.graph.as_ref());
        of_quads.chain(self.changed.graphs.iter().copied()).collect()
    }
}
