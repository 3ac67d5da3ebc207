//! Every error as a status and a message that names the cause.

use axum::response::{AppendHeaders, IntoResponse, Response};
use http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use http::{HeaderName, HeaderValue, StatusCode as Status};
use serde_json::json;
use spareval::QueryEvaluationError;
use triplewire_sparql::SyntaxError;
use triplewire_sparql::guard::Stopped;
use triplewire_sparql::limits::LimitExceeded;

use crate::cluster::ClusterError;
use crate::config::Counted;
use crate::disk::DiskError;
use crate::http::accounts::{AccountError, Denial};
use crate::intake::EventError;
use crate::pipeline::{CommitError, UpstreamWriteError};
use crate::rulebook::RuleError;
use crate::store::upstream::UpstreamError;
use crate::store::{QueryError, UpdateError};

pub type Result<T, E = HttpError> = std::result::Result<T, E>;

/// Answers in plain text, as SPARQL clients expect.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct HttpError {
    pub status: Status,
    pub message: String,
    pub headers: Vec<(HeaderName, HeaderValue)>,
}

impl HttpError {
    pub fn new(status: Status, message: impl ToString) -> Self {
        Self { status, message: message.to_string(), headers: Vec::new() }
    }

    /// The upstream store has not answered in the time of this setting.
    pub fn late(setting: &'static str, fault: UpstreamError) -> Self {
        Self::new(Status::GATEWAY_TIMEOUT, LimitExceeded::new(setting, fault).counted())
    }

    pub fn bad_request(message: impl ToString) -> Self {
        Self::new(Status::BAD_REQUEST, message)
    }

    fn respond(self, content_type: &'static str, body: String) -> Response {
        if self.status == Status::INTERNAL_SERVER_ERROR {
            tracing::error!("{}", self.message);
        }
        let retry = (self.status == Status::SERVICE_UNAVAILABLE).then_some([(RETRY_AFTER, "1")]);
        (self.status, [(CONTENT_TYPE, content_type)], retry, AppendHeaders(self.headers), body)
            .into_response()
    }
}

impl IntoResponse for HttpError {
    fn into_response(self) -> Response {
        let body = format!("{}\n", self.message);
        self.respond("text/plain; charset=utf-8", body)
    }
}

/// Answers as RFC 9457 says. Everything under `/-/` does.
pub struct Problem(HttpError);

impl<E: Into<HttpError>> From<E> for Problem {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let HttpError { status, message, .. } = &self.0;
        let body = json!({
            "type": "about:blank",
            "title": status.canonical_reason(),
            "status": status.as_u16(),
            "detail": message,
        });
        self.0.respond("application/problem+json", body.to_string())
    }
}

impl From<CommitError> for HttpError {
    fn from(error: CommitError) -> Self {
        let status = match error {
            CommitError::Refused(refusal) => return refusal.into(),
            CommitError::Upstream(UpstreamWriteError::Upstream(fault)) => return fault.into(),
            CommitError::Upstream(UpstreamWriteError::InDoubt(UpstreamError::Timeout(_))) => {
                Status::GATEWAY_TIMEOUT
            }
            CommitError::Upstream(UpstreamWriteError::InDoubt(_)) => Status::BAD_GATEWAY,
            CommitError::Stopped => Status::SERVICE_UNAVAILABLE,
            CommitError::Journal(_) | CommitError::Upstream(UpstreamWriteError::Journal(_)) => {
                Status::INSUFFICIENT_STORAGE
            }
        };
        Self::new(status, error)
    }
}

impl From<EventError> for HttpError {
    fn from(error: EventError) -> Self {
        Self::new(Status::NOT_FOUND, error)
    }
}

impl From<RuleError> for HttpError {
    fn from(error: RuleError) -> Self {
        match error {
            RuleError::Invalid(reasons) => Self::new(Status::UNPROCESSABLE_ENTITY, reasons),
            RuleError::Commit(error) => error.into(),
            RuleError::Cluster(_) => Self::new(Status::SERVICE_UNAVAILABLE, error),
        }
    }
}

impl From<ClusterError> for HttpError {
    fn from(trouble: ClusterError) -> Self {
        Self::new(Status::SERVICE_UNAVAILABLE, format!("the cluster is not whole: {trouble}"))
    }
}

impl From<Denial> for HttpError {
    fn from(denial: Denial) -> Self {
        let challenge = HeaderValue::from_static("Basic realm=\"Triplewire\", charset=\"UTF-8\"");
        match denial {
            Denial::Unknown(_) => Self {
                headers: vec![(WWW_AUTHENTICATE, challenge)],
                ..Self::new(Status::UNAUTHORIZED, denial)
            },
            Denial::Forbidden(_) => Self::new(Status::FORBIDDEN, denial),
        }
    }
}

impl From<AccountError> for HttpError {
    fn from(error: AccountError) -> Self {
        let status = match error {
            AccountError::Invalid(_) => Status::BAD_REQUEST,
            AccountError::Conflict(_) => Status::CONFLICT,
            AccountError::Missing(_) => Status::NOT_FOUND,
            AccountError::Io(_) => Status::INSUFFICIENT_STORAGE,
        };
        Self::new(status, error)
    }
}

impl From<UpstreamError> for HttpError {
    fn from(fault: UpstreamError) -> Self {
        let status = match fault {
            UpstreamError::Refused { status, headers, message } => {
                let relayed = headers
                    .iter()
                    .filter(|(name, _)| [WWW_AUTHENTICATE, RETRY_AFTER].contains(name));
                let headers = relayed.map(|(name, value)| (name.clone(), value.clone())).collect();
                return Self { status, message, headers };
            }
            UpstreamError::Timeout(_) => return Self::late("upstream-timeout", fault),
            UpstreamError::Inexact(_) => Status::BAD_REQUEST,
            UpstreamError::Limit(excess) => return excess.into(),
            UpstreamError::Unreachable(_)
            | UpstreamError::Cut(_)
            | UpstreamError::Unusable(_)
            | UpstreamError::Empty => Status::BAD_GATEWAY,
        };
        Self::new(status, fault)
    }
}

impl From<UpdateError> for HttpError {
    fn from(refusal: UpdateError) -> Self {
        match refusal {
            UpdateError::Query(error) => error.into(),
            UpdateError::Disk(error) => error.into(),
            UpdateError::Syntax(error) => error.into(),
            UpdateError::Limit(excess) => excess.into(),
            _ => Self::bad_request(refusal),
        }
    }
}

impl From<QueryError> for HttpError {
    fn from(error: QueryError) -> Self {
        let status = match error {
            QueryError::Stopped(Stopped::Limit(excess)) => return excess.into(),
            QueryError::Stopped(Stopped::Timeout(_)) => {
                return LimitExceeded::new("query-timeout", error).into();
            }
            QueryError::Stopped(Stopped::Cancelled) => Status::SERVICE_UNAVAILABLE,
            QueryError::Stopped(Stopped::Unsupported(_)) => Status::BAD_REQUEST,
            QueryError::Stopped(Stopped::Upstream(_)) => Status::INTERNAL_SERVER_ERROR,
            QueryError::Evaluation(_) => Status::BAD_REQUEST,
        };
        Self::new(status, error)
    }
}

impl From<QueryEvaluationError> for HttpError {
    fn from(error: QueryEvaluationError) -> Self {
        QueryError::from(error).into()
    }
}

impl From<SyntaxError> for HttpError {
    fn from(error: SyntaxError) -> Self {
        if let SyntaxError::Limit(excess) = error {
            excess.into()
        } else {
            Self::bad_request(error)
        }
    }
}

impl From<LimitExceeded> for HttpError {
    fn from(excess: LimitExceeded) -> Self {
        let status = match excess.setting {
            "max-body" | "max-quads" | "max_bytes" => Status::PAYLOAD_TOO_LARGE,
            "max-memory" => Status::INSUFFICIENT_STORAGE,
            "client-timeout" => Status::REQUEST_TIMEOUT,
            "query-timeout" | "max-queries" | "max-waiting-writes" | "max-followers"
            | "max-connections" | "max-backlog" => Status::SERVICE_UNAVAILABLE,
            _ => Status::BAD_REQUEST,
        };
        Self::new(status, excess.counted())
    }
}

macro_rules! internal {
    ($($error:ty),*) => {$(
        impl From<$error> for HttpError {
            fn from(error: $error) -> Self {
                Self::new(Status::INTERNAL_SERVER_ERROR, error)
            }
        }
    )*};
}
internal!(DiskError, tokio::task::JoinError, serde_json::Error, prometheus::Error);

/// Writing a result fails if its format cannot hold it, or if nobody reads it any more.
impl From<std::io::Error> for HttpError {
    fn from(error: std::io::Error) -> Self {
        Self::new(Status::NOT_ACCEPTABLE, format!("the result cannot be written: {error}"))
    }
}
