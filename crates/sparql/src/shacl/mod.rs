//! SHACL Core and SHACL-SPARQL: whole validation, and the results that one change adds or removes.
//!
//! | Module | Job |
//! |---|---|
//! | [`load`] | Turns a shapes graph into the [`model`], or says why it cannot be checked. |
//! | [`validator`], [`constraints`] | Check a node against a shape, in one state of the data. |
//! | [`watchers`], [`dependencies`] | Say which triples matter to each shape, and how those lead to its focus nodes. |
//! | [`difference`] | Finds what a change can affect, and compares its results before and after. |
//! | [`report`] | Gives results as fields and as RDF. |
//!
//! Everything that reads data is used only inside [`crate::guard::run`].

mod constraints;
mod dependencies;
mod difference;
mod fixpoint;
mod literals;
mod load;
mod model;
mod path;
mod report;
mod validator;
mod watchers;

use oxrdf::NamedNode;
use spargebra::Query;

use crate::standing::State;
use crate::term::{Fields, Value};
pub use difference::WatchedShapes;
pub use load::{ShapeError, ShapesGraph};
pub use model::Shapes;
pub use report::{FIELDS, ValidationResult, is_violation, report};

pub const SH: &str = "http://www.w3.org/ns/shacl#";

/// One state of the data graph, which is the unnamed graph of the [`State`].
pub trait Data: State {
    /// The rows of a bound query. A true ASK has one empty row.
    fn rows(&self, query: Query) -> Vec<Fields>;

    /// Whether the store would keep a shape's constant as the term `stored`.
    fn keeps_as(&self, constant: &Value, stored: &Value) -> bool;
}

/// The graphs whose merge is the data graph.
#[derive(Clone, Debug, PartialEq)]
pub enum DataGraph {
    All,
    Default,
    AllNamed,
    Named(NamedNode),
}

/// Jena's names for the default graph and for the union of the others mean those.
impl From<NamedNode> for DataGraph {
    fn from(name: NamedNode) -> Self {
        match name.as_str() {
            "urn:x-arq:DefaultGraph" => Self::Default,
            "urn:x-arq:UnionGraph" => Self::AllNamed,
            _ => Self::Named(name),
        }
    }
}

/// The IRI of a term of SHACL.
fn sh(name: &str) -> NamedNode {
    NamedNode::new_unchecked([SH, name].concat())
}
