//! The library's error, and how the errors of the inner modules map to it.

use std::io;
use std::path::PathBuf;

use tokio::task::JoinError;
use triplewire_engine::rules::UnknownExternal;
use triplewire_sparql::SyntaxError;
use triplewire_sparql::guard::Stopped;
use triplewire_sparql::limits::{LimitExceeded, LimitKind};

use crate::config::files::FileError;
use crate::disk::DiskError;
use crate::input::ReadError;
use crate::pipeline::CommitError;
use crate::rulebook::RuleError;
use crate::service::ServiceError;
use crate::settings::SettingsError;
use crate::store::{QueryError, UpdateError};

/// The result of the library's operations.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed. A write that fails has changed nothing, except that after
/// [`Error::Closed`], [`Error::Storage`] or [`Error::Internal`] it may have taken effect.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is unknown, or its value cannot be used.
    #[error("{0}")]
    Settings(String),
    /// The rules are wrong, and the message points at the lines that are.
    #[error("{0}")]
    Rules(String),
    /// The dataset was opened without rules, and this rule would have lost its state.
    #[error(
        "rule {0} has open instances or windows, and no rules are given; give the rules again, or \
         Rules::default() to drop them"
    )]
    RulesOmitted(String),
    /// Another process, or another `Dataset`, has this data directory open.
    #[error("the data directory {} is already open", .0.display())]
    Locked(PathBuf),
    /// The data directory cannot be read or written, is damaged, or belongs to an upstream store or
    /// a cluster.
    #[error(transparent)]
    Storage(Box<dyn std::error::Error + Send + Sync>),
    /// The journal cannot be written, usually because the disk is full. The dataset stays open, and
    /// takes writes again when there is room.
    #[error("{0}")]
    WritesSuspended(String),
    /// The text is not valid SPARQL.
    #[error("{0}")]
    Syntax(String),
    /// The request cannot be carried out, as when it clears a graph that does not exist, or posts an
    /// event with a wrong field.
    #[error("{0}")]
    Refused(String),
    /// No rule with `ev:on ev:External` has the name that events were posted to.
    #[error("{0}")]
    UnknownEvent(String),
    /// The request would pass a limit.
    #[error("{message}")]
    Limit {
        /// The name of the limit's setting, such as `max-quads` or `query-timeout`.
        setting: &'static str,
        /// What passed the limit.
        message: String,
    },
    /// The firings after this number are no longer all kept, or the dataset has not reached it.
    #[error("the firings after number {after} are no longer kept (keep-firings), or lie ahead")]
    FiringsUnavailable {
        /// The number that the follower has reached.
        after: u64,
    },
    /// The dataset is closed, or has stopped after a failure. [`close`](crate::Dataset::close)
    /// returns the cause.
    #[error("the dataset is closed")]
    Closed,
    /// A rule file cannot be read, or a thread cannot be started.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// Triplewire has a bug.
    #[error("{0}")]
    Internal(String),
}

impl Error {
    pub(super) fn refused(cause: impl ToString) -> Self {
        Self::Refused(cause.to_string())
    }
}

/// Implements `From` for errors of the inner modules, and hides that from the documentation.
macro_rules! convert {
    ($($error:ident: $source:ty => $body:expr;)*) => {$(
        #[doc(hidden)]
        impl From<$source> for Error {
            fn from($error: $source) -> Self {
                $body
            }
        }
    )*};
}

convert! {
    error: SettingsError => Self::Settings(error.to_string());
    error: UnknownExternal => Self::UnknownEvent(error.to_string());
    error: DiskError => Self::Storage(error.into());
    error: LimitExceeded => Self::Limit { setting: error.setting, message: error.to_string() };
    error: FileError => {
        let kind = match &error {
            FileError::Io { cause, .. } => cause.kind(),
            FileError::NotUtf8(_) => io::ErrorKind::InvalidData,
            FileError::Folder(_) => io::ErrorKind::Other,
        };
        Self::Io(io::Error::new(kind, error))
    };
    error: JoinError => match error.is_cancelled() {
        true => Self::Closed,
        false => Self::Internal(error.to_string()),
    };
    error: ServiceError => match error {
        ServiceError::Settings(error) => error.into(),
        ServiceError::Rules(error) => error.into(),
        ServiceError::RulesOmitted(rule) => Self::RulesOmitted(rule.into()),
        ServiceError::Panic(error) => error.into(),
        ServiceError::Directory { .. } => Self::Storage(error.into()),
    };
    error: RuleError => match error {
        RuleError::Commit(error) => error.into(),
        RuleError::Invalid(_) | RuleError::Precondition(_) | RuleError::Cluster(_) => {
            Self::Rules(error.to_string())
        }
    };
    error: CommitError => match error {
        CommitError::Refused(error) => error.into(),
        CommitError::Journal(_) => Self::WritesSuspended(error.to_string()),
        CommitError::HoldsState(_) => Self::Rules(error.to_string()),
        CommitError::Stopped => Self::Closed,
        CommitError::Upstream(_) => Self::Storage(error.into()),
    };
    error: UpdateError => match error {
        UpdateError::Syntax(error) => error.into(),
        UpdateError::Limit(error) => error.into(),
        UpdateError::Query(error) => error.into(),
        UpdateError::Disk(error) => error.into(),
        _ => Self::refused(error),
    };
    error: QueryError => match error {
        QueryError::Stopped(Stopped::Limit(error)) => error.into(),
        QueryError::Stopped(Stopped::Timeout(_)) => LimitExceeded::new(LimitKind::Busy, "query-timeout", error).into(),
        QueryError::Stopped(Stopped::Cancelled) => Self::Closed,
        QueryError::Stopped(Stopped::Upstream(_)) => Self::Internal(error.to_string()),
        _ => Self::refused(error),
    };
    error: SyntaxError => match error {
        SyntaxError::Limit(error) => error.into(),
        _ => Self::Syntax(error.to_string()),
    };
    error: ReadError => match error {
        ReadError::Limit(error) => error.into(),
        error => Self::Refused(error.to_string()),
    };
}
