//! Decides who may do what. A request is identified before its body is read.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::extract::{ConnectInfo, Request, State};
use axum::middleware::Next;
use axum::response::Response;
use http::header::{AUTHORIZATION, HOST, ORIGIN, WWW_AUTHENTICATE};
use http::uri::Authority;
use http::{HeaderMap, HeaderValue, StatusCode};

use super::App;
use super::accounts::{AccessError, Caller, Right};
use super::error::{HttpError, Problem, Result};

/// What an operation under `/-/` requires of its caller.
#[derive(Clone, Copy, PartialEq)]
pub enum Requirement {
    /// Anybody may call it, from any host.
    Nothing,
    /// No credentials. While the server is open, it is for this machine only, as the rest is.
    NoLogin,
    /// Some right, whichever it is.
    AnyRight,
    /// The right `write`, or a source's token.
    PostEvents,
    /// The right `metrics`, `read` or `rules`.
    Metrics,
    Right(Right),
}

impl Requirement {
    /// The operation's `x-right` in the OpenAPI document.
    pub fn name(self) -> &'static str {
        match self {
            Self::Nothing | Self::NoLogin => "none",
            Self::AnyRight => "any",
            Self::PostEvents => "events",
            Self::Metrics => Right::Metrics.name(),
            Self::Right(right) => right.name(),
        }
    }
}

/// Refuses a write that a browser sends for a page of another origin.
pub fn check_origin(app: &App, headers: &HeaderMap) -> Result<()> {
    check_origin_to("write", app, headers)
}

pub fn check_origin_to(deed: &str, app: &App, headers: &HeaderMap) -> Result<()> {
    let Some(origin) = headers.get(ORIGIN) else { return Ok(()) };
    // Any site can point its own name at this server. Once there are users that is harmless,
    // since the browser has no password for that name.
    let is_ours = |host: &Authority| address(host).is_some() || app.accounts.is_closed();
    let is_own = host(headers).filter(is_ours).is_some_and(|host| {
        ["http", "https"].iter().any(|scheme| *origin == format!("{scheme}://{host}"))
    });
    if is_own || app.allowed_origins.contains(origin) {
        return Ok(());
    }
    let message = format!("a page of the origin {origin:?} may not {deed} here (allow-origins)");
    Err(HttpError::new(StatusCode::FORBIDDEN, message))
}

pub async fn identify(app: &App, client: SocketAddr, headers: &HeaderMap) -> Result<Caller> {
    let authorization = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok());
    app.accounts.identify(client.ip(), authorization).await.map_err(|error| refusal(error, headers))
}

/// A script that has a login of its own gets no challenge for which the browser would ask for a password.
pub fn refusal(error: AccessError, headers: &HeaderMap) -> HttpError {
    let mut refusal = HttpError::from(error);
    if refusal.status == StatusCode::UNAUTHORIZED && headers.contains_key("x-requested-with") {
        let challenge = HeaderValue::from_static("Bearer realm=\"Triplewire\"");
        refusal.headers = vec![(WWW_AUTHENTICATE, challenge)];
    }
    refusal
}

/// Identifies a caller of the dataset. The right that it needs depends on the body, and is checked later.
pub async fn dataset(app: &App, client: SocketAddr, request: &mut Request) -> Result<()> {
    let caller = identify(app, client, request.headers()).await?;
    caller.require_any()?;
    request.extensions_mut().insert(caller);
    Ok(())
}

/// Lets a request under `/-/` pass only if its caller meets the requirement.
pub async fn api(
    State((app, requirement)): State<(Arc<App>, Requirement)>,
    ConnectInfo(client): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Result<Response, Problem> {
    if requirement == Requirement::Nothing {
        return Ok(next.run(request).await);
    }
    if !is_local(client.ip(), request.headers()) && !app.accounts.is_closed() {
        let message = "while there are no users, this path answers only a loopback client that names a loopback Host; add one with `triplewire user add`";
        return Err(HttpError::new(StatusCode::FORBIDDEN, message).into());
    }
    let caller = match requirement {
        Requirement::NoLogin => Caller::nobody(),
        _ => identify(&app, client, request.headers()).await?,
    };
    match (requirement, &caller) {
        (Requirement::NoLogin, _) | (Requirement::PostEvents, Caller::Source { .. }) => {}
        // Its sender takes itself for a source, and must learn that it is none before the server gets users.
        (Requirement::PostEvents, Caller::Anybody) if has_token(request.headers()) => {
            return Err(AccessError::Unauthenticated("no source has this token").into());
        }
        (Requirement::PostEvents, _) => caller.require(Right::Write)?,
        (Requirement::Metrics, _) if caller.has(Right::Read) || caller.has(Right::Rules) => {}
        (Requirement::Metrics, _) => caller.require(Right::Metrics)?,
        (Requirement::Right(right), _) => caller.require(right)?,
        _ => caller.require_any()?,
    }
    if !request.method().is_safe() {
        check_origin(&app, request.headers())?;
    }
    request.extensions_mut().insert(caller);
    Ok(next.run(request).await)
}

/// Whether the request has credentials other than a name and a password.
fn has_token(headers: &HeaderMap) -> bool {
    let is_basic =
        |value: &[u8]| value.get(..6).is_some_and(|scheme| scheme.eq_ignore_ascii_case(b"basic "));
    headers.get(AUTHORIZATION).is_some_and(|value| !is_basic(value.as_bytes()))
}

/// Whether a loopback client names a loopback host.
pub fn is_local(client: IpAddr, headers: &HeaderMap) -> bool {
    let is_loopback = |address: IpAddr| address.to_canonical().is_loopback();
    is_loopback(client) && host(headers).and_then(|host| address(&host)).is_some_and(is_loopback)
}

fn host(headers: &HeaderMap) -> Option<Authority> {
    headers.get(HOST)?.as_bytes().try_into().ok()
}

/// The IP address that a host name stands for without DNS, if there is one.
fn address(host: &Authority) -> Option<IpAddr> {
    match host.host().trim_matches(['[', ']']) {
        name if name.eq_ignore_ascii_case("localhost") => Some([127, 0, 0, 1].into()),
        address => address.parse().ok(),
    }
}
