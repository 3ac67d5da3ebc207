//! Finds the live queries that a change concerns, without a look at the others.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use triplewire_sparql::Constants;
use triplewire_sparql::standing::{Changed, Route, Standing, Step};
use triplewire_sparql::term::Value;

use crate::disk::Result;
use crate::store::quads::{self, Quads};
use crate::store::{Change, PatternIndex};

/// About how many quads can be read in the time that it takes to evaluate one query.
const READS_PER_END: usize = 8;

/// What the routes of several queries have in common: all but the constants at their ends.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Shape {
    pattern: Constants,
    starts_at_subject: bool,
    steps: Vec<Step>,
}

struct SharedRoute {
    shape: Shape,
    queries_by_end: HashMap<Value, BTreeSet<u128>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    Query(u128),
    Route(u64),
}

/// It knows each query by its id.
#[derive(Default)]
pub struct QueryIndex {
    patterns: PatternIndex<Owner>,
    routes: HashMap<u64, SharedRoute>,
    numbers: HashMap<Shape, u64>,
    last_number: u64,
}

/// Each way of a route as a shape, with its ends.
fn shapes(route: &Route) -> impl Iterator<Item = (Shape, &[Value])> {
    route.ways.iter().map(|(starts_at_subject, way)| {
        let shape = Shape {
            pattern: route.pattern.clone(),
            starts_at_subject: *starts_at_subject,
            steps: way.steps.clone(),
        };
        (shape, &way.ends[..])
    })
}

impl QueryIndex {
    pub fn add(&mut self, standing: &Standing) {
        for route in &standing.routes {
            // The way that the fewest other queries have is the one that tells this one from them.
            let others = |(shape, ends): &(Shape, &[Value])| -> usize {
                let Some(shared) = self.numbers.get(shape).map(|number| &self.routes[number])
                else {
                    return 0;
                };
                ends.iter()
                    .filter_map(|end| shared.queries_by_end.get(end))
                    .map(BTreeSet::len)
                    .sum()
            };
            let Some((shape, ends)) = shapes(route).min_by_key(others) else {
                self.patterns.add(&route.pattern, Owner::Query(standing.id));
                continue;
            };
            self.last_number += 1;
            let number = *self.numbers.entry(shape.clone()).or_insert(self.last_number);
            self.patterns.add(&shape.pattern, Owner::Route(number));
            let shared = self
                .routes
                .entry(number)
                .or_insert(SharedRoute { shape, queries_by_end: HashMap::new() });
            for end in ends {
                shared.queries_by_end.entry(end.clone()).or_default().insert(standing.id);
            }
        }
    }

    pub fn remove(&mut self, standing: &Standing) {
        for route in &standing.routes {
            self.patterns.remove(&route.pattern, &Owner::Query(standing.id));
            for (shape, ends) in shapes(route) {
                let Some(&number) = self.numbers.get(&shape) else { continue };
                let Some(SharedRoute { queries_by_end, .. }) = self.routes.get_mut(&number) else {
                    continue;
                };
                for end in ends {
                    if queries_by_end
                        .get_mut(end)
                        .is_some_and(|it| it.remove(&standing.id) && it.is_empty())
                    {
                        queries_by_end.remove(end);
                    }
                }
                if queries_by_end.is_empty() {
                    self.routes.remove(&number);
                    self.numbers.remove(&shape);
                    self.patterns.remove(&shape.pattern, &Owner::Route(number));
                }
            }
        }
    }

    /// For each query, the part of a change that may concern it. `states` are the store before and after.
    pub fn affected<'c>(
        &self,
        change: &'c Change,
        states: [&dyn Quads; 2],
    ) -> Result<BTreeMap<u128, Changed<'c>>> {
        let mut all = BTreeMap::new();
        for (owner, changed) in self.patterns.affected(change) {
            let shared = match owner {
                // These come first.
                Owner::Query(id) => {
                    all.insert(id, changed);
                    continue;
                }
                Owner::Route(number) => &self.routes[&number],
            };
            for (side, quad) in changed.quads {
                let start =
                    if shared.shape.starts_at_subject { &quad.subject } else { &quad.object };
                for id in shared.queries_from(start, states)? {
                    all.entry(*id).or_default().quads.push((side, quad));
                }
            }
        }
        Ok(all)
    }
}

impl SharedRoute {
    /// If following the steps would cost more than to evaluate all queries, it gives those.
    fn queries_from(&self, start: &Value, states: [&dyn Quads; 2]) -> Result<BTreeSet<&u128>> {
        let mut reads_left = READS_PER_END * self.queries_by_end.len();
        let mut nodes = HashSet::from([start.clone()]);
        for (predicate, is_forward) in &self.shape.steps {
            let mut next = HashSet::new();
            for (node, state) in nodes.iter().flat_map(|node| states.map(|state| (node, state))) {
                let [subject, object] =
                    if *is_forward { [Some(node), None] } else { [None, Some(node)] };
                let found =
                    quads::matching(state, [None, subject, Some(predicate), object], reads_left)?;
                let Some(left) = reads_left.checked_sub(found.len()) else {
                    return Ok(self.queries_by_end.values().flatten().collect());
                };
                reads_left = left;
                next.extend(
                    found
                        .into_iter()
                        .map(|quad| if *is_forward { quad.object } else { quad.subject }),
                );
            }
            nodes = next;
        }
        Ok(nodes.iter().filter_map(|node| self.queries_by_end.get(node)).flatten().collect())
    }
}
