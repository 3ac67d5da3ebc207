//! Turns every error into a status and a message that names the cause.

use axum::body::Body;
use axum::response::{AppendHeaders, IntoResponse, Response};
use http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use http::{HeaderName, HeaderValue, StatusCode};
use serde::Serialize;
use spareval::QueryEvaluationError;
use triplewire_engine::rules::UnknownExternal;
use triplewire_sparql::SyntaxError;
use triplewire_sparql::guard::Stopped;
use triplewire_sparql::limits::{LimitExceeded, LimitKind};
use utoipa::ToSchema;

use super::accounts::{AccessError, AccountError};
use crate::cluster::ClusterError;
use crate::config::Counted;
use crate::disk::DiskError;
use crate::pipeline::{CommitError, ReconcileError, UpstreamWriteError};
use crate::rulebook::RuleError;
use crate::store::upstream::UpstreamError;
use crate::store::{QueryError, UpdateError};

pub type Result<T, E = HttpError> = std::result::Result<T, E>;

/// An error that is answered in plain text, as SPARQL clients expect.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct HttpError {
    pub status: StatusCode,
    pub message: String,
    pub headers: Vec<(HeaderName, HeaderValue)>,
    /// A media type and a body, which a client of the dataset gets in place of the message.
    pub document: Option<Box<(&'static str, Vec<u8>)>>,
}

impl HttpError {
    pub fn new(status: StatusCode, message: impl ToString) -> Self {
        Self { status, message: message.to_string(), headers: Vec::new(), document: None }
    }

    /// The upstream store has not answered in the time that this setting allows.
    pub fn upstream_timeout(setting: &'static str, error: UpstreamError) -> Self {
        Self::new(
            StatusCode::GATEWAY_TIMEOUT,
            LimitExceeded::new(LimitKind::Busy, setting, error).counted(),
        )
    }

    pub fn bad_request(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn not_found(message: impl ToString) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }

    pub fn internal(cause: impl ToString) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, cause)
    }

    fn respond(self, content_type: &'static str, body: impl Into<Body>) -> Response {
        if self.status == StatusCode::INTERNAL_SERVER_ERROR {
            tracing::error!("{}", self.message);
        }
        let retry =
            (self.status == StatusCode::SERVICE_UNAVAILABLE).then_some([(RETRY_AFTER, "1")]);
        (
            self.status,
            [(CONTENT_TYPE, content_type)],
            retry,
            AppendHeaders(self.headers),
            body.into(),
        )
            .into_response()
    }
}

impl IntoResponse for HttpError {
    fn into_response(mut self) -> Response {
        if let Some(document) = self.document.take() {
            return self.respond(document.0, document.1);
        }
        let body = format!("{}\n", self.message);
        self.respond("text/plain; charset=utf-8", body)
    }
}

/// An error that is answered as RFC 9457 says. All errors under `/-/` are.
pub struct Problem(HttpError);

impl<E: Into<HttpError>> From<E> for Problem {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

/// An error, as RFC 9457 says
#[derive(Serialize, ToSchema)]
pub struct ProblemDetails<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    /// The name of the status
    #[schema(required)]
    title: Option<&'a str>,
    status: u16,
    /// The cause
    detail: &'a str,
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let HttpError { status, message, .. } = &self.0;
        let details = ProblemDetails {
            kind: "about:blank",
            title: status.canonical_reason(),
            status: status.as_u16(),
            detail: message,
        };
        let body = serde_json::to_string(&details).expect("strings and numbers always serialise");
        self.0.respond("application/problem+json", body)
    }
}

impl From<CommitError> for HttpError {
    fn from(error: CommitError) -> Self {
        let status = match error {
            CommitError::Refused(error) => return error.into(),
            CommitError::Upstream(UpstreamWriteError::Upstream(error)) => return error.into(),
            CommitError::Upstream(UpstreamWriteError::Limit(exceeded)) => return exceeded.into(),
            CommitError::Upstream(UpstreamWriteError::InDoubt(UpstreamError::Timeout(_))) => {
                StatusCode::GATEWAY_TIMEOUT
            }
            CommitError::Upstream(UpstreamWriteError::InDoubt(_)) => StatusCode::BAD_GATEWAY,
            CommitError::HoldsState(_) => StatusCode::CONFLICT,
            CommitError::Stopped | CommitError::Upstream(UpstreamWriteError::Peers(_)) => {
                StatusCode::SERVICE_UNAVAILABLE
            }
            CommitError::Journal(_) | CommitError::Upstream(UpstreamWriteError::Journal(_)) => {
                StatusCode::INSUFFICIENT_STORAGE
            }
        };
        Self::new(status, error)
    }
}

impl From<ReconcileError> for HttpError {
    fn from(error: ReconcileError) -> Self {
        match error {
            ReconcileError::Upstream(error) => error.into(),
            ReconcileError::Commit(error) => error.into(),
            ReconcileError::Limit(exceeded) => exceeded.into(),
            ReconcileError::Disk(error) => error.into(),
            ReconcileError::Forgotten => Self::new(StatusCode::SERVICE_UNAVAILABLE, error),
        }
    }
}

impl From<UnknownExternal> for HttpError {
    fn from(error: UnknownExternal) -> Self {
        Self::not_found(error)
    }
}

impl From<RuleError> for HttpError {
    fn from(error: RuleError) -> Self {
        match error {
            RuleError::Invalid(reasons) => Self::new(StatusCode::UNPROCESSABLE_ENTITY, reasons),
            RuleError::Commit(error) => error.into(),
            RuleError::Precondition(_) => Self::new(StatusCode::PRECONDITION_FAILED, error),
            RuleError::Cluster(_) => Self::new(StatusCode::SERVICE_UNAVAILABLE, error),
        }
    }
}

impl From<ClusterError> for HttpError {
    fn from(error: ClusterError) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, format!("the cluster is not whole: {error}"))
    }
}

impl From<AccessError> for HttpError {
    fn from(error: AccessError) -> Self {
        let basic = (WWW_AUTHENTICATE, "Basic realm=\"Triplewire\", charset=\"UTF-8\"");
        let (status, headers) = match error {
            AccessError::Unauthenticated(_) => (StatusCode::UNAUTHORIZED, vec![basic]),
            AccessError::NoToken => (
                StatusCode::UNAUTHORIZED,
                vec![basic, (WWW_AUTHENTICATE, "Bearer realm=\"Triplewire\"")],
            ),
            AccessError::InvalidToken(_) | AccessError::LoginRefused(_) => {
                let challenge = "Bearer realm=\"Triplewire\", error=\"invalid_token\"";
                (StatusCode::UNAUTHORIZED, vec![(WWW_AUTHENTICATE, challenge)])
            }
            AccessError::Forbidden(_) => (StatusCode::FORBIDDEN, Vec::new()),
            AccessError::Provider(_) => (StatusCode::SERVICE_UNAVAILABLE, Vec::new()),
            AccessError::Throttled => (StatusCode::TOO_MANY_REQUESTS, vec![(RETRY_AFTER, "10")]),
        };
        let headers =
            headers.into_iter().map(|(name, value)| (name, HeaderValue::from_static(value)));
        Self { headers: headers.collect(), ..Self::new(status, error) }
    }
}

impl From<AccountError> for HttpError {
    fn from(error: AccountError) -> Self {
        let status = match error {
            AccountError::Invalid(_) => StatusCode::BAD_REQUEST,
            AccountError::Conflict(_) => StatusCode::CONFLICT,
            AccountError::Missing(_) => StatusCode::NOT_FOUND,
            AccountError::Io(_) => StatusCode::INSUFFICIENT_STORAGE,
        };
        Self::new(status, error)
    }
}

impl From<UpstreamError> for HttpError {
    fn from(error: UpstreamError) -> Self {
        let status = match error {
            UpstreamError::Refused { status, headers, message } => {
                let relayed = headers
                    .iter()
                    .filter(|(name, _)| [WWW_AUTHENTICATE, RETRY_AFTER].contains(name));
                let headers = relayed.map(|(name, value)| (name.clone(), value.clone())).collect();
                return Self { headers, ..Self::new(status, message) };
            }
            UpstreamError::Timeout(_) => return Self::upstream_timeout("upstream-timeout", error),
            UpstreamError::Inexact(_) => StatusCode::BAD_REQUEST,
            UpstreamError::Conflict => StatusCode::SERVICE_UNAVAILABLE,
            UpstreamError::ReadOnly(_) => StatusCode::FORBIDDEN,
            UpstreamError::Limit(exceeded) => return exceeded.into(),
            UpstreamError::Unreachable(_)
            | UpstreamError::Interrupted(_)
            | UpstreamError::Unusable(_)
            | UpstreamError::Empty => StatusCode::BAD_GATEWAY,
        };
        Self::new(status, error)
    }
}

impl From<UpdateError> for HttpError {
    fn from(error: UpdateError) -> Self {
        match error {
            UpdateError::Query(error) => error.into(),
            UpdateError::RuleQuery { rule, cause } => match cause {
                QueryError::Stopped(Stopped::Limit(exceeded)) => exceeded
                    .with_effect(format!(
                        "a query of the rule {rule} failed, so nothing was changed"
                    ))
                    .into(),
                cause => Self::new(
                    StatusCode::SERVICE_UNAVAILABLE,
                    UpdateError::RuleQuery { rule, cause },
                ),
            },
            UpdateError::Refused(_) => Self::new(StatusCode::UNPROCESSABLE_ENTITY, error),
            UpdateError::NotRevertible => Self::new(StatusCode::CONFLICT, error),
            UpdateError::ViewGraph(_) => Self::new(StatusCode::FORBIDDEN, error),
            UpdateError::Disk(error) => error.into(),
            UpdateError::Syntax(error) => error.into(),
            UpdateError::Limit(exceeded) => exceeded.into(),
            _ => Self::bad_request(error),
        }
    }
}

impl From<QueryError> for HttpError {
    fn from(error: QueryError) -> Self {
        let status = match error {
            QueryError::Stopped(Stopped::Limit(exceeded)) => return exceeded.into(),
            QueryError::Stopped(Stopped::Timeout(_)) => {
                return LimitExceeded::new(LimitKind::Busy, "query-timeout", error).into();
            }
            QueryError::Stopped(Stopped::Cancelled) => StatusCode::SERVICE_UNAVAILABLE,
            QueryError::Stopped(Stopped::Unsupported(_)) => StatusCode::BAD_REQUEST,
            QueryError::Stopped(Stopped::Upstream(_)) => StatusCode::INTERNAL_SERVER_ERROR,
            QueryError::Evaluation(_) => StatusCode::BAD_REQUEST,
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
        if let SyntaxError::Limit(exceeded) = error {
            exceeded.into()
        } else {
            Self::bad_request(error)
        }
    }
}

impl From<LimitExceeded> for HttpError {
    fn from(exceeded: LimitExceeded) -> Self {
        let status = match exceeded.kind {
            LimitKind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            LimitKind::TooComplex => StatusCode::BAD_REQUEST,
            LimitKind::OutOfMemory => StatusCode::INSUFFICIENT_STORAGE,
            LimitKind::SlowClient => StatusCode::REQUEST_TIMEOUT,
            LimitKind::Busy => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self::new(status, exceeded.counted())
    }
}

macro_rules! internal {
    ($($error:ty),*) => {$(
        impl From<$error> for HttpError {
            fn from(error: $error) -> Self {
                Self::internal(error)
            }
        }
    )*};
}
internal!(DiskError, tokio::task::JoinError, serde_json::Error, prometheus::Error);

/// Writing a result fails if its format cannot hold it, or if nobody reads it any more.
impl From<std::io::Error> for HttpError {
    fn from(error: std::io::Error) -> Self {
        Self::new(StatusCode::NOT_ACCEPTABLE, format!("the result cannot be written: {error}"))
    }
}
