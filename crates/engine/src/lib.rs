//! The rules of Triplewire, and the engine that runs them. It does no I/O.

pub mod engine;
pub mod event;
pub mod explanation;
pub mod limits;
pub mod rules;
pub mod search;
pub mod state;
pub mod statistics;
pub mod template;
