//! Who may do what while there are no users.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::extract::{ConnectInfo, Request, State};
use axum::middleware::Next;
use axum::response::Response;
use http::header::{HOST, ORIGIN};
use http::uri::Authority;
use http::{HeaderMap, StatusCode};

use super::App;
use super::failure::{Failure, Problem, Result};

/// Refuses a write that a browser sends for a page of another origin.
pub fn check_origin(app: &App, headers: &HeaderMap) -> Result<()> {
    let Some(origin) = headers.get(ORIGIN) else { return Ok(()) };
    // Any site can point its own name at this server, so only an address or `localhost` is ours.
    let is_own =
        host(headers).is_some_and(|(authority, _)| *origin == format!("http://{authority}"));
    if is_own || app.allowed_origins.contains(origin) {
        return Ok(());
    }
    let message = format!("a page of the origin {origin:?} may not write here (allow-origins)");
    Err(Failure::new(StatusCode::FORBIDDEN, message))
}

/// Lets through only a loopback client that names a loopback host.
pub async fn local_only(
    State(app): State<Arc<App>>,
    ConnectInfo(client): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let is_local = |address: IpAddr| address.to_canonical().is_loopback();
    if !is_local(client.ip())
        || !host(request.headers()).is_some_and(|(_, address)| is_local(address))
    {
        let message = "this path answers only a loopback client that names a loopback Host";
        return Err(Failure::new(StatusCode::FORBIDDEN, message).into());
    }
    if !request.method().is_safe() {
        check_origin(&app, request.headers())?;
    }
    Ok(next.run(request).await)
}

/// The `Host` header, if it means an address whatever DNS says.
fn host(headers: &HeaderMap) -> Option<(Authority, IpAddr)> {
    let authority = Authority::try_from(headers.get(HOST)?.as_bytes()).ok()?;
    let address = match authority.host().trim_matches(['[', ']']) {
        name if name.eq_ignore_ascii_case("localhost") => [127, 0, 0, 1].into(),
        address => address.parse().ok()?,
    };
    Some((authority, address))
}
