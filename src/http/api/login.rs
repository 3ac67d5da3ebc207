//! Begins and ends the sessions of the console.

use std::net::SocketAddr;

use axum::Json;
use axum::extract::{ConnectInfo, State};
use http::header::AUTHORIZATION;
use http::{HeaderMap, StatusCode};
use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;

use super::extract::{ApiResult, AppState, SmallJson};
use crate::http::accounts::{Authorization, Oidc};
use crate::http::error::{HttpError, Result};
use crate::http::{App, access};

/// How one can log in
#[derive(Serialize, ToSchema)]
pub struct LoginWays {
    /// False if the server is open, or the request's own credentials are good
    needed: bool,
    /// Whether there are local users
    password: bool,
    /// Whether there is an OIDC provider
    provider: bool,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PasswordLogin {
    name: String,
    password: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProviderStart {
    /// The address of the console
    redirect: String,
    /// Whether the provider must ask for a login even if it knows the browser
    #[serde(default)]
    fresh: bool,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProviderLogin {
    redirect: String,
    code: String,
    verifier: String,
}

#[derive(Serialize, ToSchema)]
pub struct NewSession {
    /// It goes into `Authorization: Bearer`
    token: String,
}

/// Whether the caller must log in, and how
#[utoipa::path(get, path = "/-/api/session", operation_id = "getLoginWays",
    responses((status = 200, description = "The ways to log in", body = LoginWays)))]
pub async fn ways(
    State(app): AppState,
    ConnectInfo(client): ConnectInfo<SocketAddr>,
    headers: HeaderMap,
) -> ApiResult<Json<LoginWays>> {
    let needed = match access::identify(&app, client, &headers).await {
        Err(error) if error.status.is_server_error() => return Err(error.into()),
        caller => !caller.is_ok_and(|caller| caller.require_any().is_ok()),
    };
    let password = !app.accounts.roster().users.is_empty();
    Ok(Json(LoginWays { needed, password, provider: app.accounts.oidc.is_some() }))
}

/// Log in with a name and a password
#[utoipa::path(post, path = "/-/api/session", operation_id = "logIn", request_body = PasswordLogin,
    responses((status = 200, description = "A session", body = NewSession)))]
pub async fn with_password(
    State(app): AppState,
    ConnectInfo(client): ConnectInfo<SocketAddr>,
    headers: HeaderMap,
    SmallJson(PasswordLogin { name, password }): SmallJson<PasswordLogin>,
) -> ApiResult<Json<NewSession>> {
    let token = app.accounts.log_in(client.ip(), &name, &password).await;
    Ok(Json(NewSession { token: token.map_err(|error| access::refusal(error, &headers))? }))
}

/// End the session whose token the request has
#[utoipa::path(delete, path = "/-/api/session", operation_id = "logOut",
    responses((status = 204, description = "Done")))]
pub async fn end(State(app): AppState, headers: HeaderMap) -> StatusCode {
    let header = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok());
    if let Some((_, token)) = header.and_then(|header| header.split_once(' ')) {
        app.accounts.log_out(token.trim());
    }
    StatusCode::NO_CONTENT
}

/// Begin a login at the OIDC provider
#[utoipa::path(post, path = "/-/api/session/authorization", operation_id = "beginProviderLogin",
    request_body = ProviderStart,
    responses((status = 200, description = "Where to send the browser", body = Authorization)))]
pub async fn to_provider(
    State(app): AppState,
    SmallJson(ProviderStart { redirect, fresh }): SmallJson<ProviderStart>,
) -> ApiResult<Json<Authorization>> {
    Ok(Json(provider(&app)?.authorize(&parse_redirect(&redirect)?, fresh).await?))
}

/// Log in with the code that the OIDC provider has given the browser
#[utoipa::path(post, path = "/-/api/session/code", operation_id = "finishProviderLogin",
    request_body = ProviderLogin,
    responses((status = 200, description = "A session", body = NewSession)))]
pub async fn from_provider(
    State(app): AppState,
    SmallJson(ProviderLogin { redirect, code, verifier }): SmallJson<ProviderLogin>,
) -> ApiResult<Json<NewSession>> {
    let grant = provider(&app)?.redeem(&code, &verifier, &parse_redirect(&redirect)?).await?;
    Ok(Json(NewSession { token: app.accounts.log_in_with(grant) }))
}

fn provider(app: &App) -> Result<&Oidc> {
    app.accounts
        .oidc
        .as_ref()
        .ok_or_else(|| HttpError::not_found("this server has no OIDC provider (oidc-issuer)"))
}

fn parse_redirect(text: &str) -> Result<Url> {
    Url::parse(text).map_err(|error| HttpError::bad_request(format!("redirect is no URL: {error}")))
}
