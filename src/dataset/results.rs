//! The results of a query.

use oxrdf::{Triple, Variable};
/// One row of a `SELECT`. Its `get` method returns the term of a variable, by name or by position.
pub use spareval::QuerySolution as Solution;

use super::Result;
use crate::store::QueryError;

/// All results of a SPARQL query.
#[derive(Debug, PartialEq)]
pub enum QueryResults {
    /// The result of a `SELECT`.
    Solutions {
        /// The selected variables, in order.
        variables: Vec<Variable>,
        /// The rows, in order.
        rows: Vec<Solution>,
    },
    /// The result of an `ASK`.
    Boolean(bool),
    /// The result of a `CONSTRUCT` or a `DESCRIBE`.
    Graph(Vec<Triple>),
}

impl QueryResults {
    pub(super) fn collect(results: spareval::QueryResults<'_>) -> Result<Self> {
        Ok(match results {
            spareval::QueryResults::Boolean(answer) => Self::Boolean(answer),
            spareval::QueryResults::Solutions(rows) => Self::Solutions {
                variables: rows.variables().to_vec(),
                rows: rows.collect::<Result<_, _>>().map_err(QueryError::from)?,
            },
            spareval::QueryResults::Graph(triples) => {
                Self::Graph(triples.collect::<Result<_, _>>().map_err(QueryError::from)?)
            }
        })
    }
}
