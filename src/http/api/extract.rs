//! Extractors that read the parts of a request as types, and refuse a wrong one with a [`Problem`].

use std::str::FromStr;
use std::sync::Arc;

use axum::body::HttpBody;
use axum::extract::{FromRequest, FromRequestParts, Path, Request, State};
use http::StatusCode;
use http::header::CONTENT_ENCODING;
use http::request::Parts;
use serde::de::DeserializeOwned;
use utoipa::IntoParams;
use utoipa::openapi::path::{Parameter, ParameterIn};

use crate::config::LOGIN_BYTES;
use crate::http::App;
use crate::http::error::{HttpError, Problem, Result};
use crate::http::request::HttpRequest;
use crate::http::shards::Shards;

pub type ApiResult<T> = Result<T, Problem>;
pub type AppState = State<Arc<App>>;

/// The one parameter of a path.
pub struct Segment<T = String>(pub T);

impl<T: FromStr> FromRequestParts<Arc<App>> for Segment<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> ApiResult<Self> {
        let Path(text) =
            Path::<String>::from_request_parts(parts, app).await.map_err(HttpError::bad_request)?;
        let value =
            text.parse().map_err(|_| HttpError::not_found(format!("{text:?} is not an id")));
        Ok(Self(value?))
    }
}

/// The whole request, for a handler that also needs its headers or its caller.
pub struct ApiRequest(pub HttpRequest);

impl FromRequest<Arc<App>> for ApiRequest {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &Arc<App>) -> ApiResult<Self> {
        Ok(Self(HttpRequest::from_request(request, app).await?))
    }
}

/// A body of `application/json`.
pub struct JsonBody<T>(pub T);

impl<T: DeserializeOwned> FromRequest<Arc<App>> for JsonBody<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &Arc<App>) -> ApiResult<Self> {
        Ok(Self(HttpRequest::from_request(request, app).await?.json()?))
    }
}

/// The same from a caller who is not known yet, and so may make the server hold only a little.
pub struct SmallJson<T>(pub T);

impl<T: DeserializeOwned> FromRequest<Arc<App>> for SmallJson<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &Arc<App>) -> ApiResult<Self> {
        let length = request.body().size_hint().exact();
        if length.is_none_or(|length| length > LOGIN_BYTES)
            || request.headers().contains_key(CONTENT_ENCODING)
        {
            let message = format!(
                "send a login with a Content-Length of at most {LOGIN_BYTES}, and with no Content-Encoding"
            );
            return Err(HttpError::new(StatusCode::PAYLOAD_TOO_LARGE, message).into());
        }
        Ok(Self(JsonBody::from_request(request, app).await?.0))
    }
}

/// The query parameters of an operation.
pub trait Parameters: IntoParams + Sized {
    /// Reads the parameters that the type describes. A cursor has a number for each of the `shards`.
    fn parse(request: &HttpRequest, shards: &Shards) -> Result<Self>;

    /// Reads the parameters, and refuses any that the OpenAPI document does not list for the type.
    fn read(request: &HttpRequest, shards: &Shards) -> Result<Self> {
        if request.has_parameters() {
            let described = Self::into_params(|| None);
            request.allow_only(&Vec::from_iter(described.iter().map(|known| &*known.name)))?;
        }
        Self::parse(request, shards)
    }
}

/// Two groups of parameters of one operation.
pub struct Both<A, B>(pub A, pub B);

impl<A: IntoParams, B: IntoParams> IntoParams for Both<A, B> {
    fn into_params(place: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        [A::into_params(&place), B::into_params(&place)].concat()
    }
}

impl<A: Parameters, B: Parameters> Parameters for Both<A, B> {
    fn parse(request: &HttpRequest, shards: &Shards) -> Result<Self> {
        Ok(Self(A::parse(request, shards)?, B::parse(request, shards)?))
    }
}

/// The query parameters, for a handler that needs nothing else of the request.
pub struct Params<T>(pub T);

impl<T: Parameters> FromRequest<Arc<App>> for Params<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &Arc<App>) -> ApiResult<Self> {
        Ok(Self(T::read(&HttpRequest::from_request(request, app).await?, &app.shards)?))
    }
}
