//! How a call to the store fails.

use std::time::Duration;

use http::{HeaderMap, StatusCode};
use triplewire_sparql::limits::LimitExceeded;

#[derive(Clone, Debug, thiserror::Error)]
pub enum UpstreamError {
    /// Nothing was sent.
    #[error("the upstream store cannot be reached: {0}")]
    Unreachable(String),
    #[error("the connection to the upstream store failed: {0}")]
    Cut(String),
    #[error("the upstream store did not answer within {} s", .0.as_secs())]
    Timeout(Duration),
    /// The store's own answer, which the client gets as it is.
    #[error("the upstream store answered {status}: {message}")]
    Refused { status: StatusCode, headers: Box<HeaderMap>, message: String },
    #[error("the upstream store {0}")]
    Unusable(String),
    /// The store cannot do this exactly, and nothing was changed.
    #[error("{0}")]
    Inexact(String),
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
    /// Jena tells how it stores a literal only while it holds some quad.
    #[error("the upstream store shows no data, not even what was just written")]
    Empty,
}

impl UpstreamError {
    /// Whether the store was out of reach, whatever was asked of it.
    pub fn is_outage(&self) -> bool {
        matches!(self, Self::Unreachable(_) | Self::Cut(_) | Self::Timeout(_))
    }

    /// Whether the cause may lie in what was sent, so that it would come again and again.
    pub fn is_about_the_text(&self) -> bool {
        match self {
            Self::Refused { status, .. } => matches!(status.as_u16(), 400 | 413 | 414 | 422 | 500),
            fault => matches!(fault, Self::Inexact(_)),
        }
    }

    pub fn is_denial(&self) -> bool {
        matches!(
            self,
            Self::Refused { status: StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, .. }
        )
    }
}
