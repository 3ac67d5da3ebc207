//! Triplewire's own credentials for the store.

use std::sync::Mutex;

use http::header::WWW_AUTHENTICATE;
use http::{HeaderValue, Method, Response, StatusCode, Uri};
use http_auth::{PasswordClient, PasswordParams};

use super::error::SetupError;

pub enum Login {
    Token(HeaderValue),
    /// The scheme is not known before the store's first answer, so that a store that wants Digest
    /// never sees the password.
    Password {
        user: String,
        password: String,
        scheme: Box<Mutex<Option<PasswordClient>>>,
    },
}

impl Login {
    pub fn token(token: &str) -> Result<Self, SetupError> {
        let header = HeaderValue::try_from(format!("Bearer {}", token.trim()));
        header.map(Self::Token).map_err(|_| SetupError::Token)
    }

    pub fn password(user: String, password: String) -> Self {
        Self::Password { user, password, scheme: Box::default() }
    }

    /// The `Authorization` header for a request, unless the scheme is not known yet.
    pub fn header(&self, method: &Method, uri: &Uri) -> Option<HeaderValue> {
        match self {
            Self::Token(header) => Some(header.clone()),
            Self::Password { user, password, scheme } => {
                let method = method.as_str();
                let uri = uri.path_and_query()?.as_str();
                let params = PasswordParams { username: user, password, uri, method, body: None };
                scheme.lock().ok()?.as_mut()?.respond(&params).ok()?.try_into().ok()
            }
        }
    }

    /// Learns the scheme from an answer, and tells whether to send the request again.
    pub fn learn_scheme<B>(&self, answer: &Response<B>, was_sent: bool) -> bool {
        let Self::Password { scheme, .. } = self else { return false };
        if was_sent && answer.status() != StatusCode::UNAUTHORIZED {
            return false;
        }
        let challenges = answer.headers().get_all(WWW_AUTHENTICATE).into_iter();
        let offered = challenges.fold(PasswordClient::builder(), |builder, challenge| {
            builder.challenges(challenge.to_str().unwrap_or_default())
        });
        // A store that lets everybody in may still show more to a user.
        let chosen = offered.build().or_else(|_| PasswordClient::try_from("Basic realm=\"\""));
        let Ok(mut scheme) = scheme.lock() else { return false };
        *scheme = chosen.ok();
        true
    }
}
