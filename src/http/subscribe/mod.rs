//! Subscriptions: the result of a SELECT, and then its changes.

mod events;
mod sepa;

use std::sync::Arc;

use serde_json::{Value as Json, json};
use spargebra::Query;
use spargebra::algebra::Function;
use tokio::sync::OwnedSemaphorePermit;
use triplewire_sparql::guard::{Cancel, Deadline};
use triplewire_sparql::term::json::bindings;
use triplewire_sparql::term::{Fields, Name};
use triplewire_sparql::{Part, Usage, pattern_of};

use super::App;
use super::error::{HttpError, Result};
use super::stream::CancelOnDrop;
use crate::config::try_acquire;
use crate::pipeline::Subscribed;
use crate::store::upstream::Credentials;
pub use events::{is_wanted, serve};
pub use sepa::upgrade;

/// Who subscribes, once they are known to have the right `read`.
#[derive(Clone)]
struct Client {
    credentials: Credentials,
    is_local: bool,
}

/// The permit counts against `max-subscriptions`.
async fn start(
    app: &Arc<App>,
    mut query: Query,
    client: &Client,
) -> Result<(Subscribed, OwnedSemaphorePermit)> {
    check(&mut query)?;
    let permit = try_acquire(&app.subscriptions, "max-subscriptions", "subscriptions are open")?;
    if let (Some(proxy), Credentials::Client(_)) = (&app.data.proxy, &client.credentials) {
        proxy.upstream.check_may_read(&client.credentials).await?;
        if proxy.upstream.has_own_credentials() && !client.is_local {
            let message = "a subscription shows all that Triplewire's own credentials may read, so while there are no users it answers only a loopback client; add one with `triplewire user add`";
            return Err(HttpError::new(http::StatusCode::FORBIDDEN, message));
        }
    }
    let running = app.queries.clone().acquire_owned().await.map_err(HttpError::internal)?;
    let cancel = Cancel::default();
    let deadline = Deadline::after(app.limits.query_timeout).cancelled_by(&cancel);
    let _cancel_on_drop = CancelOnDrop(Some(cancel));
    let data = app.data.clone();
    let (subscribed, _) =
        tokio::task::spawn_blocking(move || (data.subscribe(query, &deadline), running)).await?;
    Ok((subscribed?, permit))
}

fn check(query: &mut Query) -> Result<()> {
    if !matches!(query, Query::Select { .. }) {
        return Err(HttpError::bad_request("a subscription must be a SELECT"));
    }
    let usage = Usage::of(Part::Pattern(pattern_of(query)));
    let obstacle = usage.functions.iter().find(|function| match function {
        Function::Now => true,
        Function::Custom(iri) => !triplewire_sparql::is_known_function(iri.as_ref()),
        function => triplewire_sparql::is_random(function),
    });
    match obstacle.map(ToString::to_string).or(usage.service.then(|| "SERVICE".into())) {
        Some(obstacle) => Err(HttpError::bad_request(format!(
            "a subscription cannot use {obstacle}; its result must follow from the store's quads by standard SPARQL"
        ))),
        None => Ok(()),
    }
}

/// A JSON array of bindings. It is written row by row, since a result may have millions.
fn array(rows: &[Fields]) -> String {
    let mut text = String::from("[");
    for (at, row) in rows.iter().enumerate() {
        text += if at > 0 { "," } else { "" };
        text += &bindings(row).to_string();
    }
    text + "]"
}

/// SPARQL's JSON results.
fn results(columns: &[Name], rows: &[Fields]) -> String {
    let head: Json = json!({"vars": columns});
    format!(r#"{{"head":{head},"results":{{"bindings":{}}}}}"#, array(rows))
}
