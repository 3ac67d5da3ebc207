//! `DELETE … INSERT … WHERE`, and the quads that it comes to.

use indexmap::IndexSet;
use oxiri::Iri;
use spareval::{DeleteInsertQuad, QueryEvaluator};
use spargebra::algebra::{GraphPattern, QueryDataset};
use spargebra::term::{GroundQuadPattern, QuadPattern};
use triplewire_sparql::guard::{self, Deadline, Guard};
use triplewire_sparql::limits::{Cap, LimitExceeded};
use triplewire_sparql::term::{Quad, Scope, Time, Value};
use triplewire_sparql::{Part, Source};

use super::Unnamed;
use super::error::{QueryError, UpdateError};
use super::quads::Quads;
use super::view::View;

#[derive(Clone)]
pub struct Modify {
    pub delete: Vec<GroundQuadPattern>,
    pub insert: Vec<QuadPattern>,
    pub using: Option<QueryDataset>,
    pub pattern: GraphPattern,
    pub base: Option<Iri<String>>,
    /// The client's own text, if that says all of the above to another store.
    pub source: Option<Source>,
    /// Whether an upstream store evaluates the pattern whenever it can, and not only where it may differ.
    pub prefers_store: bool,
    /// What a rule has pre-bound.
    pub scope: Scope,
}

/// What holds for all operations of one request.
#[derive(Clone)]
pub struct Context<'a> {
    pub evaluator: &'a QueryEvaluator,
    pub now: Time,
    pub deadline: Deadline,
    /// How many quads and graphs the request may touch.
    pub max_items: Cap,
    /// Only their views change these.
    pub view_graphs: &'a [Value],
}

impl Context<'_> {
    /// Refuses a request that touches too many items.
    pub fn check(&self, items: usize) -> Result<(), LimitExceeded> {
        self.max_items.check(items, "the request touches", "quads")
    }
}

/// All the quads to delete and to insert, before any is applied.
#[derive(Default)]
pub struct Grounded {
    pub deletes: IndexSet<Quad>,
    pub inserts: IndexSet<Quad>,
}

impl Modify {
    /// Evaluates the pattern on a store, and fills the templates with each solution.
    pub fn ground(
        self,
        quads: &dyn Quads,
        unnamed: Unnamed,
        context: &Context<'_>,
    ) -> Result<Grounded, UpdateError> {
        let Self { mut delete, mut insert, using, mut pattern, base, scope, .. } = self;
        triplewire_sparql::regex::check_calls(Part::Pattern(&mut pattern))?;
        triplewire_sparql::bind(Part::Pattern(&mut pattern), context.now, &|name| {
            scope.lookup(name)
        });
        triplewire_sparql::fill_templates(&mut delete, &mut insert, &mut pattern, &scope);
        let evaluate = |guard: &Guard| {
            let view = View::new(quads, guard, unnamed, using);
            let evaluator =
                triplewire_sparql::plan(&mut pattern, true, context.evaluator, &view, guard);
            let update = evaluator.prepare_delete_insert(delete, insert, base, None, &pattern);
            let mut grounded = Grounded::default();
            for quad in update.execute(view).map_err(QueryError::from)? {
                match quad.map_err(QueryError::from)? {
                    DeleteInsertQuad::Delete(quad) => grounded.deletes.insert(quad.into()),
                    DeleteInsertQuad::Insert(quad) => grounded.inserts.insert(quad.into()),
                };
                context.check(grounded.deletes.len().max(grounded.inserts.len()))?;
            }
            Ok(grounded)
        };
        guard::run(context.deadline.clone(), evaluate).map_err(QueryError::from)?
    }
}
