//! Triplewire's own credentials for the store.

use std::sync::Mutex;

use http::header::WWW_AUTHENTICATE;
use http::{HeaderValue, Method, Response, StatusCode, Uri};
use http_auth::{PasswordClient, PasswordParams};
use percent_encoding::percent_decode_str;
use url::Url;

use super::Options;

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
    pub fn new(options: &Options, url: &Url) -> Result<Option<Self>, &'static str> {
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let in_url = Some(url.username()).filter(|user| !user.is_empty()).map(decode);
        let user = options.upstream_user.clone().or(in_url);
        let password = options.upstream_password.clone().or(url.password().map(decode));
        match (user, password, &options.upstream_token) {
            (None, None, None) => Ok(None),
            (Some(user), Some(password), None) => {
                Ok(Some(Self::Password { user, password, scheme: Box::default() }))
            }
            (None, None, Some(token)) => HeaderValue::try_from(format!("Bearer {}", token.trim()))
                .map(|header| Some(Self::Token(header)))
                .map_err(|_| "upstream-token holds characters that no header may"),
            _ => Err("give upstream-user with upstream-password, or else upstream-token"),
        }
    }

    pub fn header(&self, method: &Method, uri: &Uri) -> Option<HeaderValue> {
        match self {
            Self::Token(header) => Some(header.clone()),
            Self::Password { user, password, scheme } => {
                let (method, uri) = (method.as_str(), uri.path_and_query()?.as_str());
                let params = PasswordParams { username: user, password, uri, method, body: None };
                scheme.lock().ok()?.as_mut()?.respond(&params).ok()?.try_into().ok()
            }
        }
    }

    /// Learns the scheme from an answer, and tells whether to send the request again.
    pub fn learn<B>(&self, answer: &Response<B>, was_sent: bool) -> bool {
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
        scheme.lock().map(|mut scheme| *scheme = chosen.ok()).is_ok()
    }
}
