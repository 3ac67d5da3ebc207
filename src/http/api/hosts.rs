//! Lets an administrator add hosts to the allow-list while the server runs.

use axum::Json;
use axum::extract::State;
use http::StatusCode;
use serde::{Deserialize, Serialize};
use tracing::info;
use utoipa::ToSchema;

use super::extract::{ApiRequest, ApiResult, AppState};
use crate::http::App;
use crate::http::error::{HttpError, Result};
use crate::outside::Allowed;

#[derive(Serialize, ToSchema)]
pub struct Hosts {
    /// The setting allow-hosts
    configured: Vec<String>,
    /// Those that administrators have added. They count for nothing while `fixed` is true.
    added: Vec<String>,
    /// The setting fixed-hosts
    fixed: bool,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewHost {
    /// A host name, an address, or a network such as 10.0.0.0/8
    host: String,
}

impl Hosts {
    fn of(app: &App) -> Self {
        Self {
            configured: app.allowed_hosts.configured.iter().map(ToString::to_string).collect(),
            added: app.rulebook.rules().hosts.iter().map(ToString::to_string).collect(),
            fixed: app.allowed_hosts.is_fixed,
        }
    }
}

/// The allow-list
#[utoipa::path(get, path = "/-/api/hosts", operation_id = "listHosts",
    responses((status = 200, description = "The allow-list", body = Hosts)))]
pub async fn list(State(app): AppState) -> Json<Hosts> {
    Json(Hosts::of(&app))
}

/// Let clients, and the rules that they write, make this server call a host
#[utoipa::path(post, path = "/-/api/hosts", operation_id = "allowHost", request_body = NewHost,
    responses((status = 200, description = "The allow-list", body = Hosts)))]
pub async fn add(State(app): AppState, ApiRequest(request): ApiRequest) -> ApiResult<Json<Hosts>> {
    if app.allowed_hosts.is_fixed {
        let message = "only the setting allow-hosts allows a host here (fixed-hosts)";
        return Err(HttpError::new(StatusCode::FORBIDDEN, message).into());
    }
    let host = canonical(&request.json::<NewHost>()?.host)?;
    let name = host.clone();
    let (is_new, _) = app.prepare(move |app| Ok(app.rulebook.set_host(&host, true)?)).await?;
    if is_new {
        info!(user = %request.caller.user(), "the host {name} was added to the allow-list");
    }
    Ok(Json(Hosts::of(&app)))
}

/// Take a host off the allow-list that an administrator has added
#[utoipa::path(delete, path = "/-/api/hosts", operation_id = "removeHost",
    params(("host" = String, Query)),
    responses((status = 200, description = "The allow-list", body = Hosts)))]
pub async fn remove(
    State(app): AppState,
    ApiRequest(request): ApiRequest,
) -> ApiResult<Json<Hosts>> {
    request.allow_only(&["host"])?;
    let host = canonical(request.one("host")?.unwrap_or_default())?;
    let name = host.clone();
    let (was_added, _) = app.prepare(move |app| Ok(app.rulebook.set_host(&host, false)?)).await?;
    if !was_added {
        let message =
            format!("no administrator has added {name}; allow-hosts is changed in the settings");
        return Err(HttpError::not_found(message).into());
    }
    info!(user = %request.caller.user(), "the host {name} was taken off the allow-list");
    Ok(Json(Hosts::of(&app)))
}

fn canonical(host: &str) -> Result<String> {
    let allowed = host
        .parse::<Allowed>()
        .map_err(|help| HttpError::bad_request(format!("{host:?} is no host; {help}")));
    Ok(allowed?.to_string())
}
