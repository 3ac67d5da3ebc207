//! A query that starts from given rows, and looks its triple patterns up in the order that suits them.

use std::borrow::Cow;
use std::convert::Infallible;

use oxrdf::Variable;
use spargebra::algebra::GraphPattern as P;

use super::conjunction::{Atom, Variables, nested, ordered};
use crate::bind::table;
use crate::compat::plan::nest;
use crate::term::Fields;

/// How many matches of each pattern are counted to tell which has fewest: at first, and at most.
const SAMPLES: [usize; 2] = [30, Lookup::MOST_COUNTED];

pub struct Lookup {
    /// Each field of a given row, and the variable that it binds.
    given: Vec<(Variable, Variable)>,
    /// The order for every row, unless the order depends on the data.
    usual: Order,
    /// Whether two patterns lead to one variable, so that only the data can tell which is quicker.
    depends_on_data: bool,
    /// Puts the filters and assignments of the query around the nested lookups.
    finish: Box<dyn Fn(P) -> P + Send + Sync>,
    /// Each variable of a solution, and the field that it becomes.
    wanted: Vec<(Variable, Variable)>,
}

/// An order in which to look up the triple patterns.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Order(Vec<Atom>);

impl Lookup {
    /// The most solutions that [`Self::order`] has counted for one pattern.
    pub const MOST_COUNTED: usize = 900;

    pub(super) fn new(
        given: Vec<(Variable, Variable)>,
        atoms: &[Atom],
        finish: impl Fn(P) -> P + Send + Sync + 'static,
        wanted: Vec<(Variable, Variable)>,
    ) -> Self {
        let mut lookup = Self {
            given,
            usual: Order(atoms.to_vec()),
            depends_on_data: false,
            finish: Box::new(finish),
            wanted,
        };
        let mut depends_on_data = false;
        let Ok(usual) = lookup.arrange(|_, _| {
            depends_on_data = true;
            Ok::<_, Infallible>(0)
        });
        lookup.usual = usual;
        lookup.depends_on_data = depends_on_data;
        lookup
    }

    /// The order for one row. `count` tells how many solutions a pattern has.
    pub fn order<E>(
        &self,
        row: &Fields,
        mut count: impl FnMut(P) -> Result<usize, E>,
    ) -> Result<Cow<'_, Order>, E> {
        if !self.depends_on_data {
            return Ok(Cow::Borrowed(&self.usual));
        }
        self.arrange(|atoms, most| {
            let inner =
                P::Project { inner: self.start(&[row], nested(atoms)), variables: Vec::new() };
            count(P::Slice { inner: inner.into(), start: 0, length: Some(most) })
        })
        .map(Cow::Owned)
    }

    /// Orders the atoms. Where several bind the same variable, `count` decides for the one with the
    /// fewest matches.
    fn arrange<E>(
        &self,
        mut count: impl FnMut(&[Atom], usize) -> Result<usize, E>,
    ) -> Result<Order, E> {
        let mut bound =
            Variables::from_iter(self.given.iter().map(|(_, variable)| variable.clone()));
        let mut order = Vec::new();
        let mut rest = self.usual.0.clone();
        while !rest.is_empty() {
            rest = ordered(&rest, &bound);
            let open = &rest[0].variables() - &bound;
            let is_candidate = |own: Variables| !own.is_disjoint(&bound) && !own.is_disjoint(&open);
            let candidates =
                Vec::from_iter((0..rest.len()).filter(|at| is_candidate(rest[*at].variables())));
            let mut best = 0;
            if candidates.len() > 1 {
                for most in SAMPLES {
                    let mut sizes = Vec::new();
                    for &at in &candidates {
                        sizes.push((count(&[&order, &rest[at..=at]].concat(), most)?, at));
                    }
                    if let Some((size, at)) = sizes.into_iter().min()
                        && size < most
                    {
                        best = at;
                        break;
                    }
                }
            }
            bound.extend(rest[best].variables());
            order.push(rest.remove(best));
        }
        Ok(Order(order))
    }

    /// The pattern that looks up some rows in this order. It needs no planner.
    pub fn pattern(&self, Order(atoms): &Order, rows: &[&Fields]) -> P {
        let inner = self.start(rows, (self.finish)(nested(atoms)));
        let variables = self.wanted.iter().map(|(variable, _)| variable.clone()).collect();
        P::Distinct { inner: Box::new(P::Project { inner, variables }) }
    }

    fn start(&self, rows: &[&Fields], then: P) -> Box<P> {
        let cells = |row: &&Fields| {
            self.given.iter().map(|(field, _)| row.get(field.as_str()).cloned()).collect()
        };
        let given = self.given.iter().map(|(_, variable)| variable.clone()).collect();
        Box::new(nest([table(given, &rows.iter().map(cells).collect::<Vec<_>>()), then]))
    }

    /// A solution of [`Self::pattern`], under the names that the caller knows.
    pub fn row(&self, solution: &Fields) -> Fields {
        let field = |(own, name): &(Variable, Variable)| {
            Some((name.as_str().into(), solution.get(own.as_str())?.clone()))
        };
        self.wanted.iter().filter_map(field).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Method;
    use crate::Standing;
    use crate::parse_query;
    use crate::parser;

    #[test]
    fn of_two_ways_to_a_variable_the_narrower_goes_first_however_they_are_written() {
        for patterns in ["?o <urn:wide> ?a ; <urn:narrow> ?b", "?o <urn:narrow> ?b ; <urn:wide> ?a"]
        {
            let query = parse_query(&parser(), &format!("SELECT ?a ?b {{ {patterns} }}")).unwrap();
            let Method::Follow { absent, .. } = Standing::new(query).method else { panic!() };
            let count = |pattern: P| {
                let P::Slice { length: Some(most), inner, .. } = pattern else { panic!() };
                Ok::<_, Infallible>(most.min(if inner.to_string().contains("urn:wide") {
                    1_000_000
                } else {
                    200
                }))
            };
            let Ok(order) = absent.order(&Fields::default(), count);
            assert_eq!(order.0[0].triple.predicate.to_string(), "<urn:narrow>");
        }
    }
}
