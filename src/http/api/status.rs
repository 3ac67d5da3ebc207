//! Tells who is calling, and how the server and its cluster are doing.

use std::time::SystemTime;

use axum::extract::State;
use axum::{Extension, Json};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use triplewire_engine::event::FrontId;
use triplewire_sparql::term::Time;
use utoipa::ToSchema;

use super::extract::{ApiResult, AppState};
use super::metrics;
use super::types::Timestamp;
use crate::http::accounts::{Caller, Right};
use crate::http::error::HttpError;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Server {
    version: &'static str,
    dataset: String,
    /// The server's id in its cluster
    #[schema(required)]
    front_end: Option<u32>,
    /// Null while there are no users
    #[schema(required)]
    user: Option<String>,
    rights: Vec<Right>,
}

/// The server's version and dataset, and the caller's rights
#[utoipa::path(get, path = "/-/api/server", operation_id = "getServer",
    responses((status = 200, description = "The server and its caller", body = Server)))]
pub async fn server(State(app): AppState, Extension(caller): Extension<Caller>) -> Json<Server> {
    let rights = Right::ALL.into_iter().filter(|right| caller.has(*right)).collect();
    Json(Server {
        version: env!("CARGO_PKG_VERSION"),
        dataset: app.dataset.clone(),
        front_end: app.shards.front_id().map(FrontId::get),
        user: if let Caller::User { name, .. } = caller { Some(name) } else { None },
        rights,
    })
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    time: Timestamp,
    /// The number of the last commit
    commit: u64,
    /// False while the sums lack a partition of the cluster
    is_whole: bool,
    /// The sum over all rules, as are `delivered` and `failed`
    firings: u64,
    delivered: u64,
    failed: u64,
    pending: u64,
    dead: u64,
    /// False under no-actions
    actions: bool,
    disk_full: bool,
    store: StoreHealth,
    /// By the name of the setting
    limits: IndexMap<String, LimitUse>,
    /// The ids of the actions that have pending deliveries or dead letters
    busy_actions: Vec<String>,
}

#[derive(Default, Serialize, ToSchema)]
struct StoreHealth {
    /// The address of the upstream store, or null for the embedded one
    #[schema(required)]
    upstream: Option<String>,
    #[schema(required)]
    error: Option<String>,
    /// When the last whole scan for outside writes ended, if this process has made one
    #[schema(required)]
    reconciled: Option<Timestamp>,
}

#[derive(Serialize, ToSchema)]
struct LimitUse {
    used: u64,
    limit: u64,
}

/// Totals, the backlog, the store's health, and the use of limits
#[utoipa::path(get, path = "/-/api/status", operation_id = "getStatus",
    responses((status = 200, description = "How the server is doing", body = Status)))]
pub async fn status(State(app): AppState) -> ApiResult<Json<Status>> {
    let store = match &app.data.proxy {
        Some(proxy) => StoreHealth {
            upstream: Some(proxy.upstream.address()),
            error: proxy.upstream.readiness().await.err().map(|cause| cause.to_string()),
            reconciled: (proxy.reconciler.as_ref())
                .map(|reconciler| Timestamp(*reconciler.last_success.borrow()))
                .filter(|time| time.0 != Time::default()),
        },
        None => StoreHealth::default(),
    };
    let (own, survey) = tokio::join!(app.data.commits.counts(None), app.shards.totals());
    let disk_full = own?.is_journal_full;
    let survey = survey?;
    let totals = survey.value;
    let usage = metrics::usage(&app, &totals);
    let limits = app.limits.values().into_iter().filter_map(|(setting, limit)| {
        let &(_, used) = usage.iter().find(|(name, _)| *name == setting)?;
        Some((setting, LimitUse { used, limit }))
    });
    let commit = app.history.progress.borrow().retention.last_commit;
    Ok(Json(Status {
        time: Timestamp(SystemTime::now().into()),
        commit,
        is_whole: survey.is_whole,
        firings: totals.firings,
        delivered: totals.delivered,
        failed: totals.failed,
        pending: totals.pending,
        dead: totals.dead,
        actions: !totals.actions_disabled,
        disk_full,
        store,
        limits: limits.collect(),
        busy_actions: totals.busy_actions.iter().map(ToString::to_string).collect(),
    }))
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Cluster {
    name: String,
    id: String,
    /// The id of the front end that answers
    front_end: u32,
    front_ends: Vec<FrontEnd>,
    workers: Vec<String>,
    partitions: Vec<Partition>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct FrontEnd {
    id: u32,
    url: String,
    is_main: bool,
    /// JetStream has the front end's events up to this time
    #[schema(required)]
    relayed_until: Option<String>,
    /// Events that the front end still keeps
    unrelayed: u64,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Partition {
    number: u32,
    #[schema(required)]
    worker: Option<String>,
    /// Messages that its worker has yet to take
    #[schema(required)]
    behind: Option<u64>,
    /// The size of its stream
    #[schema(required)]
    bytes: Option<u64>,
}

/// The front ends, workers and partitions of the cluster. 404 on a single server.
#[utoipa::path(get, path = "/-/api/cluster", operation_id = "getCluster",
    responses((status = 200, description = "The cluster, as this front end sees it", body = Cluster)))]
pub async fn cluster(State(app): AppState) -> ApiResult<Json<Cluster>> {
    let Some(front) = &app.shards.front else {
        return Err(HttpError::not_found("this server is in no cluster (nats)").into());
    };
    let survey = front.survey(app.rulebook.rules().version.main).await?;
    Ok(Json(Cluster::deserialize(survey)?))
}
