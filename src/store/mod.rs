//! Runs a [`Request`] and tells its net [`Change`]. It knows nothing of rules or the log.
//!
//! The code directly in this folder works on any store that implements [`Edit`] and [`Quads`].
//! There are two: [`Store`] in `embedded/` has quad indexes in redb, and [`upstream`] stands for
//! another server's store. Neither of them knows of the other.

pub mod alias;
mod batch;
mod change;
pub mod document;
mod edit;
mod embedded;
mod error;
mod execute;
#[cfg(test)]
mod join_order_tests;
mod live;
mod modify;
mod pattern_index;
mod quads;
mod request;
pub mod upstream;
mod view;

pub use batch::{Batch, Pending};
pub use change::Change;
pub use edit::Edit;
pub use embedded::{Editor, Known, Snapshot, Store, layouts};
pub use error::{QueryError, Refusal, UpdateError};
pub use live::{LiveQuery, States, Subscription};
pub use pattern_index::{PartialQuad, PatternIndex, however_spelled};
pub use quads::{Quads, Target};
pub use request::{Load, Operation, Request};
pub use triplewire_sparql::standing::{Side, Unnamed};
pub use view::rows;
