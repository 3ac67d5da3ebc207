//! How setting up the connection to the store fails, and how a call to it does.

use std::time::Duration;

use http::{HeaderMap, StatusCode};

use triplewire_sparql::limits::LimitExceeded;

use crate::tls::TlsError;

/// Why the settings give no usable store.
#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error("give only one of upstream, upstream-query and watch")]
    TwoUrls,
    #[error("give upstream or upstream-query as well")]
    NoUrl,
    #[error("give upstream-user with upstream-password, or else upstream-token")]
    Credentials,
    #[error("upstream-token holds characters that no header may")]
    Token,
    #[error(transparent)]
    Tls(#[from] TlsError),
}

/// Why a write would not get through now.
#[derive(Debug, thiserror::Error)]
pub enum NotReady {
    #[error(transparent)]
    Upstream(#[from] UpstreamError),
    #[error("writes are held until the upstream store tells what became of the last one")]
    InDoubt,
}

/// Why a call to the store failed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum UpstreamError {
    /// Nothing was sent.
    #[error("the upstream store cannot be reached: {0}")]
    Unreachable(String),
    /// The request may have reached the store, but no whole answer came.
    #[error("the connection to the upstream store failed: {0}")]
    Interrupted(String),
    #[error("the upstream store did not answer within {} s", .0.as_secs())]
    Timeout(Duration),
    /// The store's own answer, which the client gets as it is.
    #[error("the upstream store answered {status}: {message}")]
    Refused { status: StatusCode, headers: Box<HeaderMap>, message: String },
    /// The store answered in a way that Triplewire cannot work with.
    #[error("the upstream store {0}")]
    Unusable(String),
    /// The store cannot do this exactly, and nothing was changed.
    #[error("{0}")]
    Inexact(String),
    /// What a write relied on is no longer so, or the write came too late. Nothing was changed.
    #[error(
        "other writers kept changing what the request reads, so nothing was changed; send it again"
    )]
    Conflict,
    /// No update is sent to this store.
    #[error("the upstream store {0}")]
    ReadOnly(&'static str),
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
    /// The store must hold the probe quads to tell how it stores a literal, or what its default graph is.
    #[error("the upstream store shows no data, not even what was just written")]
    Empty,
}

impl UpstreamError {
    /// Whether the store was out of reach, whatever was asked of it.
    pub fn is_outage(&self) -> bool {
        matches!(self, Self::Unreachable(_) | Self::Interrupted(_) | Self::Timeout(_))
    }

    /// Whether the cause may lie in what was sent, so that it would come again and again.
    pub fn may_be_caused_by_request(&self) -> bool {
        match self {
            Self::Refused { status, .. } => matches!(status.as_u16(), 400 | 413 | 414 | 422 | 500),
            error => matches!(error, Self::Inexact(_)),
        }
    }

    /// Whether a read may succeed if it is tried again in a moment.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Refused { status, .. } => status.is_server_error(),
            error => matches!(error, Self::Unreachable(_) | Self::Interrupted(_)),
        }
    }

    /// Whether the store refused the credentials.
    pub fn is_denial(&self) -> bool {
        matches!(
            self,
            Self::Refused { status: StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, .. }
        )
    }
}
