//! A CONSTRUCT as a SELECT whose rows are its triples.

use oxrdf::Variable;
use spargebra::Query;
use spargebra::algebra::{Expression, Function, GraphPattern as P};
use spargebra::term::{TermPattern, TriplePattern};

use super::{Standing, Unnamed};
use crate::term::{Fields, Name, Quad, Value};

/// No query can name a variable with a space in it.
const COLUMNS: [&str; 3] = ["the subject", "the predicate", "the object"];

impl Standing {
    /// The triples of a CONSTRUCT over all graphs but one. It gives nothing for another form of query, or for a
    /// template with a blank node.
    pub fn of_construct(query: Query, hidden_graph: Value) -> Option<Self> {
        let Query::Construct { template, dataset, pattern, base_iri } = query else { return None };
        let columns = COLUMNS.map(Variable::new_unchecked);
        let mut branches = Vec::new();
        for triple in template {
            let extend = |inner, (variable, expression)| P::Extend {
                inner: Box::new(inner),
                variable,
                expression,
            };
            branches.push(
                columns.clone().into_iter().zip(expressions(triple)?).fold(pattern.clone(), extend),
            );
        }
        let union = |left, right| P::Union { left: Box::new(left), right: Box::new(right) };
        let nothing = P::Values { variables: Vec::new(), bindings: Vec::new() };
        let inner = Box::new(branches.into_iter().reduce(union).unwrap_or(nothing));
        let pattern = P::Project { inner, variables: columns.into() };
        Some(Self::over(
            Query::Select { dataset, pattern, base_iri },
            Unnamed::AllGraphs,
            Some(hidden_graph),
        ))
    }

    /// The quad of a row of [`Self::of_construct`], unless RDF has no such triple.
    pub fn quad_of(&self, row: &Fields) -> Option<Quad> {
        let [subject, predicate, object] = COLUMNS.map(|name| row.get(name).cloned());
        Some(Quad {
            graph: self.hidden_graph.clone(),
            subject: subject.filter(|term| term.is_named_node() || term.is_blank_node())?,
            predicate: predicate.filter(Value::is_named_node)?,
            object: object?,
        })
    }

    /// The columns of the subject and the predicate in a row of [`Self::of_construct`].
    pub fn property_columns(&self) -> &[Name] {
        &self.columns[..2]
    }

    pub fn row_of(&self, quad: &Quad) -> Fields {
        let terms = [&quad.subject, &quad.predicate, &quad.object];
        COLUMNS.into_iter().zip(terms).map(|(name, term)| (name.into(), term.clone())).collect()
    }
}

fn expressions(
    TriplePattern { subject, predicate, object }: TriplePattern,
) -> Option<[Expression; 3]> {
    let [subject, predicate, object] =
        [subject, predicate.into(), object].map(|position| match position {
            TermPattern::NamedNode(iri) => Some(iri.into()),
            TermPattern::Literal(literal) => Some(literal.into()),
            TermPattern::Variable(variable) => Some(variable.into()),
            TermPattern::Triple(triple) => {
                Some(Expression::FunctionCall(Function::Triple, expressions(*triple)?.into()))
            }
            TermPattern::BlankNode(_) => None,
        });
    Some([subject?, predicate?, object?])
}
