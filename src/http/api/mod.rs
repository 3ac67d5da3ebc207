//! Triplewire's own paths.
//!
//! `openapi.toml` describes each one and names the right that it needs. The routes are made from it,
//! so none can be missing there.

mod accounts;
mod chronicle;
mod console;
mod deliveries;
mod documents;
mod events;
mod feeds;
mod filter;
mod forwarded;
mod metrics;
mod outline;
mod page;
mod patch;
mod rules;
mod status;
mod timeline;

use std::sync::{Arc, LazyLock};
use std::time::SystemTime;

use axum::extract::{FromRequestParts, Path, State};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, MethodRouter, any, on};
use axum::{Json, Router, middleware};
use http::request::Parts;
use http::{Method, StatusCode as Status};
use serde::Deserialize;
use serde_json::Value;
use triplewire_sparql::guard::Cancel;
use triplewire_sparql::term::Time;

use super::access::{self, Need};
use super::failure::{HttpError, Problem, Result};
use super::graphs::Graphs;
use super::incoming::Incoming;
use super::stream::stream;
use super::{App, graph_store, protocol};
use crate::store::upstream::StoreLocation;
pub use chronicle::HistoryGraph;
pub use metrics::observe;

type Answer = Result<Response, Problem>;
type Shared = State<Arc<App>>;

static DOCUMENT: LazyLock<Value> =
    LazyLock::new(|| toml::from_str(include_str!("openapi.toml")).expect("the tests read it"));

pub fn router(app: &Arc<App>) -> Router<Arc<App>> {
    let guard = |need| middleware::from_fn_with_state((app.clone(), need), access::own);
    let mut router = Router::new();
    // The dataset's paths are told apart by more than a router sees.
    for (path, item) in members(&DOCUMENT["paths"])
        .filter(|(path, _)| path.starts_with("/-/") || path.starts_with("/$/"))
    {
        let operations =
            members(item).filter(|(key, _)| *key != "parameters").map(|(method, operation)| {
                let method = method.to_uppercase().parse::<Method>().ok()?.try_into().ok()?;
                let need = Need::deserialize(&operation["x-right"]).ok()?;
                Some(handler(method, operation["operationId"].as_str()?)?.route_layer(guard(need)))
            });
        let wrong_method = any(async |method: Method| {
            Problem::from(HttpError::new(
                Status::METHOD_NOT_ALLOWED,
                format!("this path does not take {method}"),
            ))
        });
        let routes = operations
            .map(|route| route.expect("the tests call every operation"))
            .fold(MethodRouter::new(), MethodRouter::merge);
        router = router.route(path, routes.fallback_service(wrong_method.layer(guard(Need::Any))));
    }
    let unknown = any(async || {
        Problem::from(HttpError::new(
            Status::NOT_FOUND,
            "this version has no such path; /-/api/openapi.json lists them",
        ))
    });
    let unknown = unknown.layer(guard(Need::Any));
    router.route("/-/", unknown.clone()).route("/-/{*rest}", unknown)
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn handler(method: MethodFilter, operation: &str) -> Option<MethodRouter<Arc<App>>> {
    Some(match operation {
        "ping" | "postPing" => on(method, async || format!("{}\n", Time::from(SystemTime::now()))),
        "healthy" => on(method, "ok\n"),
        "ready" => on(method, ready),
        "metrics" => on(method, metrics::show),
        "backup" => on(method, backup),
        "describe" => on(method, describe),
        "console" => on(method, console::page),
        "toConsole" => on(method, console::to_page),
        "consoleFile" => on(method, console::file),
        "getServer" => on(method, status::server),
        "getStatus" => on(method, status::status),
        "getCluster" => on(method, status::cluster),
        "listDocuments" => on(method, documents::list),
        "checkDraft" => on(method, documents::check),
        "tryDraft" => on(method, documents::try_out),
        "getFiring" => on(method, timeline::firing),
        "listFiringDeliveries" => on(method, timeline::deliveries),
        "postEvents" => on(method, events::post),
        "postForwarded" => on(method, forwarded::post),
        "queryRules" | "postRulesQuery" => {
            on(method, async |app, request| query(app, Graphs::Rules, request).await)
        }
        "queryHistory" | "postHistoryQuery" => {
            on(method, async |app, request| query(app, Graphs::History, request).await)
        }
        "updateRules" => on(method, update_rules),
        "getRuleGraph" | "putRuleGraph" | "postRuleGraph" | "deleteRuleGraph" => {
            on(method, rule_graph)
        }
        "listRules" => on(method, rules::list),
        "getRule" => on(method, rules::get),
        "activateRule" => on(method, async |app, name| rules::switch(app, name, true).await),
        "deactivateRule" => on(method, async |app, name| rules::switch(app, name, false).await),
        "backfillRule" => on(method, rules::backfill),
        "listInstances" => on(method, rules::instances),
        "abortInstance" => on(method, rules::abort),
        "listFirings" => on(method, feeds::firings),
        "streamFirings" => on(method, feeds::stream),
        "listChanges" => on(method, feeds::changes),
        "listDeliveries" => on(method, deliveries::list),
        "retryDelivery" => on(method, deliveries::retry),
        "discardDelivery" => on(method, deliveries::discard),
        "retryDeadLetters" => {
            on(method, async |app, it| deliveries::order_dead(app, it, true).await)
        }
        "discardDeadLetters" => {
            on(method, async |app, it| deliveries::order_dead(app, it, false).await)
        }
        "listSources" => on(method, accounts::sources),
        "addSource" => on(method, accounts::add_source),
        "changeSource" => on(method, accounts::change_source),
        "removeSource" => on(method, accounts::remove_source),
        "renewToken" => on(method, accounts::renew_token),
        "listUsers" => on(method, accounts::users),
        "addUser" => on(method, accounts::add_user),
        "changeUser" => on(method, accounts::change_user),
        "removeUser" => on(method, accounts::remove_user),
        _ => return None,
    })
}

/// The one parameter of a path.
pub struct Segment<T = String>(T);

impl<T: std::str::FromStr> FromRequestParts<Arc<App>> for Segment<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Problem> {
        let Path(text) =
            Path::<String>::from_request_parts(parts, app).await.map_err(HttpError::bad_request)?;
        Ok(Self(
            text.parse()
                .map_err(|_| HttpError::new(Status::NOT_FOUND, format!("{text:?} is not an id")))?,
        ))
    }
}

/// Answers with JSON that takes a while to work out, and so counts as a query.
async fn compute(
    app: Arc<App>,
    work: impl FnOnce(&App, &Cancel) -> Result<Value> + Send + 'static,
) -> Answer {
    let answer = stream(app, |app, output| {
        output.choose(("application/json".into(), ()));
        let value = work(app, &output.cancel)?;
        Ok(serde_json::to_writer(output, &value)?)
    });
    Ok(answer.await?)
}

/// The server answers only between recovery and shutdown, so only an upstream can make it unready.
async fn ready(State(app): Shared) -> Answer {
    if let Some(proxy) = &app.data.proxy {
        proxy
            .upstream
            .check()
            .await
            .map_err(|cause| HttpError::new(Status::SERVICE_UNAVAILABLE, cause))?;
    }
    Ok("ok\n".into_response())
}

async fn backup(State(app): Shared) -> Answer {
    let frozen = app.data.commits.freeze().await?;
    let answer = stream(app, |app, output| {
        let accounts = toml::to_string(&*app.accounts.roster())
            .map_err(|error| HttpError::new(Status::INTERNAL_SERVER_ERROR, error))?;
        output.choose(("application/octet-stream".into(), ()));
        let upstream = app.data.proxy.as_ref().map(|proxy| &proxy.upstream.options);
        let store = upstream.map_or(StoreLocation::Embedded, StoreLocation::of);
        Ok(crate::storage::backup::save(frozen, &app.history.directory, accounts, store, output)?)
    });
    Ok(answer.await?)
}

async fn describe(State(app): Shared) -> Json<Value> {
    let mut document = DOCUMENT.clone();
    let own_name = |path: &str| {
        path.strip_prefix("/ds").map_or(path.to_owned(), |rest| format!("/{}{rest}", app.dataset))
    };
    document["paths"] =
        members(&DOCUMENT["paths"]).map(|(path, item)| (own_name(path), item.clone())).collect();
    document["info"]["version"] = env!("CARGO_PKG_VERSION").into();
    Json(document)
}

async fn query(State(app): Shared, graphs: Graphs, request: Result<Incoming>) -> Answer {
    Ok(protocol::query(app, graphs, request?).await?)
}

async fn update_rules(State(app): Shared, request: Result<Incoming>) -> Answer {
    Ok(protocol::update(app, Graphs::Rules, request?, false).await?)
}

async fn rule_graph(State(app): Shared, request: Result<Incoming>) -> Answer {
    let request = request?;
    let target = graph_store::indirect(&request)?;
    Ok(graph_store::serve(app, Graphs::Rules, request, target).await?)
}
