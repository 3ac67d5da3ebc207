//! Who is asking, and how the server is doing.

use std::time::SystemTime;

use axum::extract::State;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use clap::ValueEnum;
use http::StatusCode as Status;
use serde_json::{Value, json};
use triplewire_sparql::term::Time;

use super::{Answer, Shared, metrics};
use crate::http::accounts::{Caller, Right};
use crate::http::failure::HttpError;

pub async fn server(State(app): Shared, Extension(caller): Extension<Caller>) -> Json<Value> {
    let rights = Right::value_variants().iter().filter(|right| caller.require(**right).is_ok());
    Json(json!({
        "version": env!("CARGO_PKG_VERSION"),
        "dataset": app.dataset,
        "frontEnd": app.parts.front_id(),
        "user": if let Caller::User { name, .. } = &caller { Some(name) } else { None },
        "rights": Vec::from_iter(rights),
    }))
}

pub async fn status(State(app): Shared) -> Answer {
    let store = match &app.data.proxy {
        Some(proxy) => {
            json!({"upstream": proxy.upstream.address(), "error": proxy.upstream.check().await.err()})
        }
        None => json!({"upstream": null, "error": null}),
    };
    let is_journal_full = app.data.commits.inspect(|core| core.is_journal_full).await?;
    let (total, is_whole) = app.parts.total().await?;
    let (progress, used) = (app.history.progress.borrow().clone(), metrics::usage(&app, &total));
    let limits = app.limits.values().into_iter().filter_map(|(setting, limit)| {
        let (_, used) = used.iter().find(|(own, _)| *own == setting)?;
        Some((setting, json!({"used": used, "limit": limit})))
    });
    Ok(Json(json!({
        "time": Time::from(SystemTime::now()).to_string(),
        "commit": progress.last_commit,
        "isWhole": is_whole,
        "firings": total.firings,
        "delivered": total.delivered,
        "failed": total.failed,
        "pending": total.pending,
        "dead": total.dead,
        "actions": !total.actions_disabled,
        "diskFull": is_journal_full,
        "store": store,
        "limits": Value::from_iter(limits),
    }))
    .into_response())
}

pub async fn cluster(State(app): Shared) -> Answer {
    let alone = || HttpError::new(Status::NOT_FOUND, "this server is in no cluster (nats)");
    let survey =
        app.parts.front.as_ref().ok_or_else(alone)?.survey(app.rulebook.rules().edition.main);
    Ok(Json(survey.await?).into_response())
}
