//! The data directory, and its backups.

pub mod backup;
mod directory;

pub use directory::{Directory, DirectoryError, Files, Manifest};
