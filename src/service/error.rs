//! Why a service did not start, or stopped by itself.

use std::error::Error;
use std::path::{Path, PathBuf};

use tokio::task::JoinError;
use triplewire_sparql::term::Name;

use crate::rulebook::RuleError;
use crate::settings::SettingsError;

#[derive(Debug, thiserror::Error)]
pub enum ServiceError {
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Rules(#[from] RuleError),
    #[error("cannot use the data directory {}: {cause}", path.display())]
    Directory { path: PathBuf, cause: Box<dyn Error + Send + Sync> },
    #[error(
        "rule {0} has open instances or windows, and no rules are given; give --rules again, and \
         deactivate the rule before you remove it"
    )]
    RulesOmitted(Name),
    #[error(transparent)]
    Panic(#[from] JoinError),
}

impl ServiceError {
    /// Returns a function for `map_err` that blames an error on the data directory.
    pub fn in_directory<E: Into<Box<dyn Error + Send + Sync>>>(path: &Path) -> impl Fn(E) -> Self {
        move |cause| Self::Directory { path: path.to_owned(), cause: cause.into() }
    }
}
