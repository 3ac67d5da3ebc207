//! Triplewire's own paths, under `/-/`.
//!
//! Each handler describes its operation in its `#[utoipa::path]`, and [`operations`] names the right
//! that it needs. The router and the OpenAPI document are both made from that list.

mod accounts;
mod backfill;
mod backup;
mod bulk;
mod changes;
mod commits;
mod console;
mod deliveries;
mod documents;
mod drafts;
mod events;
mod extract;
mod feed;
mod filter;
mod firings;
mod forwarded;
mod health;
mod hosts;
mod instances;
mod login;
mod metrics;
mod openapi;
mod outline;
mod page;
mod patch;
mod protocols;
mod reconcile;
mod refusals;
mod replay;
mod rules;
mod status;
mod timeline;
mod types;
mod versions;

use std::sync::Arc;

use axum::extract::State;
use axum::handler::Handler;
use axum::routing::any;
use axum::{Json, Router, middleware};
use http::{Method, StatusCode};
use utoipa::openapi::OpenApi;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::App;
use super::access::{self, Requirement};
use super::accounts::Right;
use super::error::{HttpError, Problem};
use extract::AppState;
pub use metrics::observe;
use openapi::Routes;

pub fn router(app: &Arc<App>) -> Router<Arc<App>> {
    // Only a caller with some right learns which paths and methods exist.
    let guard = middleware::from_fn_with_state((app.clone(), Requirement::AnyRight), access::api);
    let unknown = any(unknown_path).layer(guard.clone());
    Router::from(operations(app))
        .method_not_allowed_fallback(wrong_method.layer(guard))
        .route("/-/", unknown.clone())
        .route("/-/{*rest}", unknown)
}

/// Every operation, under what it requires of its caller once there are users.
fn operations(app: &Arc<App>) -> OpenApiRouter<Arc<App>> {
    let open = vec![
        routes!(health::ping, health::post_ping),
        routes!(health::healthy),
        routes!(health::ready),
    ];
    let before_login = vec![
        routes!(console::page),
        routes!(console::redirect),
        routes!(console::file),
        routes!(login::ways, login::with_password, login::end),
        routes!(login::to_provider),
        routes!(login::from_provider),
    ];
    let for_any_user = vec![routes!(describe), routes!(status::server)];
    let for_events = vec![routes!(events::post), routes!(forwarded::post)];
    let for_readers = vec![routes!(changes::list), routes!(commits::list)];
    let for_writers = vec![routes!(commits::revert)];
    let for_scrapers = vec![routes!(metrics::show)];
    let for_rules = vec![
        routes!(status::status),
        routes!(status::cluster),
        routes!(firings::list),
        routes!(firings::stream),
        routes!(timeline::get),
        routes!(timeline::deliveries),
        routes!(documents::list),
        routes!(drafts::check),
        routes!(drafts::try_out),
        routes!(drafts::replay),
        routes!(rules::list),
        routes!(rules::get),
        routes!(rules::activate),
        routes!(rules::deactivate),
        routes!(backfill::post),
        routes!(versions::list),
        routes!(refusals::list),
        routes!(reconcile::post),
        routes!(instances::list),
        routes!(instances::abort),
        routes!(instances::abort_all),
        routes!(deliveries::list),
        routes!(deliveries::retry),
        routes!(deliveries::discard),
        routes!(deliveries::retry_dead),
        routes!(deliveries::discard_dead),
        routes!(deliveries::retry_pending),
        routes!(deliveries::discard_pending),
        protocols::history_query(),
        protocols::rules_query(),
        protocols::rules_update(),
        protocols::rules_graph_store(),
    ];
    let for_sources = vec![
        routes!(accounts::list_sources, accounts::add_source),
        routes!(accounts::change_source, accounts::remove_source),
        routes!(accounts::renew_token),
    ];
    let for_accounts = vec![
        routes!(accounts::list_users, accounts::add_user),
        routes!(accounts::change_user, accounts::remove_user),
        routes!(backup::save),
        routes!(hosts::list, hosts::add, hosts::remove),
    ];

    let mut router = OpenApiRouter::with_openapi(openapi::base());
    for (requirement, group) in [
        (Requirement::Nothing, open),
        (Requirement::NoLogin, before_login),
        (Requirement::AnyRight, for_any_user),
        (Requirement::PostEvents, for_events),
        (Requirement::Right(Right::Read), for_readers),
        (Requirement::Right(Right::Write), for_writers),
        (Requirement::Metrics, for_scrapers),
        (Requirement::Right(Right::Rules), for_rules),
        (Requirement::Right(Right::Sources), for_sources),
        (Requirement::Right(Right::Accounts), for_accounts),
    ] {
        for routes in group {
            router = router.routes(guarded(app, requirement, routes));
        }
    }
    router
}

/// Enforces a requirement, and states it in the description of each operation.
fn guarded(app: &Arc<App>, requirement: Requirement, routes: Routes) -> Routes {
    let (schemas, mut paths, handlers) = routes;
    for operation in openapi::operations_of(&mut paths) {
        openapi::complete(operation, requirement, openapi::problem());
    }
    let guard = middleware::from_fn_with_state((app.clone(), requirement), access::api);
    (schemas, paths, handlers.route_layer(guard))
}

/// This document
#[utoipa::path(get, path = "/-/api/openapi.json", operation_id = "describe",
    responses((status = 200, description = "A JSON object", body = Object)))]
async fn describe(State(app): AppState) -> Json<OpenApi> {
    let mut document = operations(&app).into_openapi();
    document.paths.merge(protocols::dataset_paths(&app.dataset));
    Json(document)
}

async fn unknown_path() -> Problem {
    HttpError::not_found("this version has no such path; /-/api/openapi.json lists them").into()
}

async fn wrong_method(method: Method) -> Problem {
    let message = format!("this path does not take {method}");
    HttpError::new(StatusCode::METHOD_NOT_ALLOWED, message).into()
}
