//! Users and event sources.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::response::IntoResponse;
use http::StatusCode as Status;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::task::spawn_blocking;

use super::{Answer, Segment, Shared};
use crate::http::App;
use crate::http::accounts::{self, AccountError, Right, Roster, Source, User};
use crate::http::failure::Result;
use crate::http::incoming::Incoming;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewUser {
    name: String,
    password: String,
    rights: BTreeSet<Right>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct UserChange {
    password: Option<String>,
    rights: Option<BTreeSet<Right>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewSource {
    name: String,
    events: BTreeSet<String>,
    active: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SourceChange {
    events: Option<BTreeSet<String>>,
    active: Option<bool>,
}

fn user((name, user): (&String, &User)) -> Value {
    json!({"name": name, "rights": user.rights})
}

fn source((name, source): (&String, &Source)) -> Value {
    json!({"name": name, "events": source.events, "active": source.active})
}

fn with_token(roster: &Roster, name: &String, token: String) -> Value {
    let mut body = source((name, &roster.sources[name]));
    body["token"] = token.into();
    body
}

pub async fn users(State(app): Shared) -> Json<Value> {
    Json(json!({"items": Value::from_iter(app.accounts.roster().users.iter().map(user))}))
}

pub async fn add_user(State(app): Shared, request: Result<Incoming>) -> Answer {
    let NewUser { name, password, rights } = request?.json()?;
    change(app, Status::CREATED, move |roster| {
        roster.add_user(&name, &password, rights)?;
        roster.check_keeper().map(|()| user((&name, &roster.users[&name])))
    })
    .await
}

pub async fn change_user(
    State(app): Shared,
    Segment(name): Segment,
    request: Result<Incoming>,
) -> Answer {
    let UserChange { password, rights } = request?.json()?;
    change(app, Status::OK, move |roster| {
        let found = find(&mut roster.users, &name)?;
        password.iter().try_for_each(|password| found.set_password(password))?;
        found.rights = rights.unwrap_or(found.rights.clone());
        roster.check_keeper().map(|()| user((&name, &roster.users[&name])))
    })
    .await
}

pub async fn remove_user(State(app): Shared, Segment(name): Segment) -> Answer {
    change(app, Status::NO_CONTENT, move |roster| {
        roster.users.remove(&name).ok_or(AccountError::Missing(name))?;
        roster.check_keeper().map(|()| Value::Null)
    })
    .await
}

pub async fn sources(State(app): Shared) -> Json<Value> {
    Json(json!({"items": Value::from_iter(app.accounts.roster().sources.iter().map(source))}))
}

pub async fn add_source(State(app): Shared, request: Result<Incoming>) -> Answer {
    let NewSource { name, events, active } = request?.json()?;
    change(app, Status::CREATED, move |roster| {
        let token = roster.add_source(&name, events, active.unwrap_or(true))?;
        Ok(with_token(roster, &name, token))
    })
    .await
}

pub async fn change_source(
    State(app): Shared,
    Segment(name): Segment,
    request: Result<Incoming>,
) -> Answer {
    let SourceChange { events, active } = request?.json()?;
    change(app, Status::OK, move |roster| {
        let found = find(&mut roster.sources, &name)?;
        (found.events, found.active) =
            (events.unwrap_or(found.events.clone()), active.unwrap_or(found.active));
        Ok(source((&name, found)))
    })
    .await
}

pub async fn renew_token(State(app): Shared, Segment(name): Segment) -> Answer {
    change(app, Status::OK, move |roster| {
        let token = find(&mut roster.sources, &name)?.new_token();
        Ok(with_token(roster, &name, token))
    })
    .await
}

pub async fn remove_source(State(app): Shared, Segment(name): Segment) -> Answer {
    change(app, Status::NO_CONTENT, move |roster| {
        roster.sources.remove(&name).map(|_| Value::Null).ok_or(AccountError::Missing(name))
    })
    .await
}

fn find<'a, T>(all: &'a mut BTreeMap<String, T>, name: &str) -> accounts::Result<&'a mut T> {
    all.get_mut(name).ok_or_else(|| AccountError::Missing(name.into()))
}

async fn change(
    app: Arc<App>,
    status: Status,
    edit: impl FnOnce(&mut Roster) -> accounts::Result<Value> + Send + 'static,
) -> Answer {
    let body = spawn_blocking(move || app.accounts.change(edit)).await??;
    Ok(if body.is_null() { status.into_response() } else { (status, Json(body)).into_response() })
}
