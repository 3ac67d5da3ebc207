//! The log, whose record is the commit point of every write.

pub mod journal;
