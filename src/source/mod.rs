//! Where events come from, other than writes to the store.

pub mod postgres;
