//! Who is asking, and how the server is doing.

use std::time::SystemTime;

use axum::extract::State;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use clap::ValueEnum;
use serde_json::{Value, json};

use super::{Answer, Shared, metrics};
use crate::accounts::{Caller, Right};
use crate::commit::{Core, RuleTally};
use crate::event::Time;

pub async fn server(State(app): Shared, Extension(caller): Extension<Caller>) -> Json<Value> {
    let rights = Right::value_variants().iter().filter(|right| caller.require(**right).is_ok());
    Json(json!({
        "version": env!("CARGO_PKG_VERSION"),
        "dataset": app.dataset,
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
    let of_rules = app.data.commits.inspect(|Core { engine, tally, is_jammed, .. }| {
        let sum = |count: fn(&RuleTally) -> u64| tally.0.values().map(count).sum::<u64>();
        let sums = [sum(|it| it.firings), sum(|it| it.delivered), sum(|it| it.failed)];
        (sums, *is_jammed, engine.fullest())
    });
    let ([firings, delivered, failed], is_jammed, fullest) = of_rules.await?;
    let (progress, (pending, dead)) =
        (app.history.progress.borrow().clone(), app.history.count_deliveries()?);
    let used = metrics::usage(&app, fullest)?;
    let limits = app.limits.values().into_iter().filter_map(|(setting, limit)| {
        let (_, used) = used.iter().find(|(own, _)| *own == setting)?;
        Some((setting, json!({"used": used, "limit": limit})))
    });
    Ok(Json(json!({
        "time": Time::from(SystemTime::now()).to_string(),
        "commit": progress.last_commit,
        "firings": firings,
        "delivered": delivered,
        "failed": failed,
        "pending": pending,
        "dead": dead,
        "actions": !progress.is_mute,
        "diskFull": is_jammed,
        "store": store,
        "limits": Value::from_iter(limits),
    }))
    .into_response())
}
