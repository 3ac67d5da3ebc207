//! Manages users and event sources.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use http::StatusCode;
use serde::{Deserialize, Serialize};
use tokio::task::spawn_blocking;
use triplewire_engine::rules::{Kind, RuleSet};
use utoipa::ToSchema;

use super::extract::{ApiResult, AppState, JsonBody, Segment};
use crate::http::App;
use crate::http::accounts::{self, AccountError, Right, Roster};

#[derive(Serialize, ToSchema)]
pub struct User {
    name: String,
    rights: BTreeSet<Right>,
}

#[derive(Serialize, ToSchema)]
pub struct Users {
    items: Vec<User>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewUser {
    name: String,
    #[schema(min_length = 8, write_only)]
    password: String,
    rights: BTreeSet<Right>,
}

/// What is left out stays as it is
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct UserChange {
    #[schema(min_length = 8, write_only)]
    password: Option<String>,
    /// Takes the place of all rights
    rights: Option<BTreeSet<Right>>,
    /// Rights to add. Unlike `rights`, this and `revoke` undo nobody else's change.
    grant: Option<BTreeSet<Right>>,
    revoke: Option<BTreeSet<Right>>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Source {
    name: String,
    /// Names of External rules
    events: BTreeSet<String>,
    /// Those of them that no External rule has as its name now
    unknown_events: Vec<String>,
    active: bool,
    /// Only in the answer to the request that made the token
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, read_only)]
    token: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Sources {
    items: Vec<Source>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSource {
    name: String,
    /// Names of External rules
    events: BTreeSet<String>,
    /// True unless it is given
    active: Option<bool>,
}

/// What is left out stays as it is
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SourceChange {
    /// Names of External rules, which take the place of all others
    events: Option<BTreeSet<String>>,
    /// Names to add. Unlike `events`, this and `revoke` undo nobody else's change.
    grant: Option<BTreeSet<String>>,
    revoke: Option<BTreeSet<String>>,
    active: Option<bool>,
}

impl User {
    fn new(name: &str, user: &accounts::User) -> Self {
        Self { name: name.into(), rights: user.rights.clone() }
    }
}

impl Source {
    fn new(name: &str, source: &accounts::Source, token: Option<String>, rules: &RuleSet) -> Self {
        let unknown = source.events.iter().filter(|event| is_external(event, rules) != Some(true));
        Self {
            name: name.into(),
            events: source.events.clone(),
            unknown_events: unknown.cloned().collect(),
            active: source.active,
            token,
        }
    }
}

/// Gives nothing if no rule has the name.
fn is_external(name: &str, rules: &RuleSet) -> Option<bool> {
    rules.get(name).map(|rule| matches!(rule.kind, Kind::External(_)))
}

/// A source may come before its rules. But nothing can be posted to a rule of another kind.
fn check_events<'e>(
    events: impl IntoIterator<Item = &'e String>,
    rules: &RuleSet,
) -> accounts::Result<()> {
    for event in events {
        if event.trim().is_empty() {
            return Err(AccountError::Invalid(
                "an event needs the name of an External rule".into(),
            ));
        } else if is_external(event, rules) == Some(false) {
            let cause = format!("{event} is not an External rule, so nothing can be posted to it");
            return Err(AccountError::Invalid(cause));
        }
    }
    Ok(())
}

/// Applies the members of a change that concern one set.
fn change_set<T: Ord>(set: &mut BTreeSet<T>, [whole, grant, revoke]: [Option<BTreeSet<T>>; 3]) {
    if let Some(whole) = whole {
        *set = whole;
    }
    set.extend(grant.into_iter().flatten());
    for member in revoke.iter().flatten() {
        set.remove(member);
    }
}

/// The users
#[utoipa::path(get, path = "/-/api/users", operation_id = "listUsers",
    responses((status = 200, description = "All users", body = Users)))]
pub async fn list_users(State(app): AppState) -> Json<Users> {
    let roster = app.accounts.roster();
    Json(Users { items: roster.users.iter().map(|(name, user)| User::new(name, user)).collect() })
}

/// Add a user
#[utoipa::path(post, path = "/-/api/users", operation_id = "addUser", request_body = NewUser,
    responses((status = 201, description = "The user", body = User)))]
pub async fn add_user(
    State(app): AppState,
    JsonBody(new): JsonBody<NewUser>,
) -> ApiResult<(StatusCode, Json<User>)> {
    let user = edit_users(app, move |roster| {
        roster.add_user(&new.name, &new.password, new.rights)?;
        Ok(User::new(&new.name, &roster.users[&new.name]))
    });
    Ok((StatusCode::CREATED, Json(user.await?)))
}

/// Change a user's password or rights
#[utoipa::path(patch, path = "/-/api/users/{name}", operation_id = "changeUser",
    params(("name" = String, Path)), request_body = UserChange,
    responses((status = 200, description = "The user", body = User)))]
pub async fn change_user(
    State(app): AppState,
    Segment(name): Segment,
    JsonBody(change): JsonBody<UserChange>,
) -> ApiResult<Json<User>> {
    let user = edit_users(app, move |roster| {
        let user = find(&mut roster.users, &name)?;
        if let Some(password) = change.password {
            user.set_password(&password)?;
        }
        change_set(&mut user.rights, [change.rights, change.grant, change.revoke]);
        Ok(User::new(&name, &roster.users[&name]))
    });
    Ok(Json(user.await?))
}

/// Remove a user. 409 if nobody would be left to manage users.
#[utoipa::path(delete, path = "/-/api/users/{name}", operation_id = "removeUser",
    params(("name" = String, Path)), responses((status = 204, description = "Done")))]
pub async fn remove_user(State(app): AppState, Segment(name): Segment) -> ApiResult<StatusCode> {
    edit_users(app, move |roster| {
        roster.users.remove(&name).ok_or(AccountError::Missing(name))?;
        Ok(StatusCode::NO_CONTENT)
    })
    .await
}

/// The event sources
#[utoipa::path(get, path = "/-/api/sources", operation_id = "listSources",
    responses((status = 200, description = "All sources", body = Sources)))]
pub async fn list_sources(State(app): AppState) -> Json<Sources> {
    let roster = app.accounts.roster();
    let rules = app.rulebook.rules();
    let items = roster.sources.iter().map(|(name, source)| Source::new(name, source, None, &rules));
    Json(Sources { items: items.collect() })
}

/// Register a source. Its token is shown this once.
#[utoipa::path(post, path = "/-/api/sources", operation_id = "addSource", request_body = NewSource,
    responses((status = 201, description = "The source", body = Source)))]
pub async fn add_source(
    State(app): AppState,
    JsonBody(new): JsonBody<NewSource>,
) -> ApiResult<(StatusCode, Json<Source>)> {
    let rules = app.rulebook.rules();
    let source = edit_roster(app, move |roster| {
        check_events(&new.events, &rules)?;
        let token = roster.add_source(&new.name, new.events, new.active.unwrap_or(true))?;
        Ok(Source::new(&new.name, &roster.sources[&new.name], Some(token), &rules))
    });
    Ok((StatusCode::CREATED, Json(source.await?)))
}

/// Change a source's events, or switch it on or off
#[utoipa::path(patch, path = "/-/api/sources/{name}", operation_id = "changeSource",
    params(("name" = String, Path)), request_body = SourceChange,
    responses((status = 200, description = "The source", body = Source)))]
pub async fn change_source(
    State(app): AppState,
    Segment(name): Segment,
    JsonBody(change): JsonBody<SourceChange>,
) -> ApiResult<Json<Source>> {
    let rules = app.rulebook.rules();
    let source = edit_roster(app, move |roster| {
        let source = find(&mut roster.sources, &name)?;
        let before = source.events.clone();
        change_set(&mut source.events, [change.events, change.grant, change.revoke]);
        check_events(source.events.difference(&before), &rules)?;
        if let Some(active) = change.active {
            source.active = active;
        }
        Ok(Source::new(&name, source, None, &rules))
    });
    Ok(Json(source.await?))
}

/// Replace a source's token
#[utoipa::path(post, path = "/-/api/sources/{name}/token", operation_id = "renewToken",
    params(("name" = String, Path)),
    responses((status = 200, description = "The source", body = Source)))]
pub async fn renew_token(State(app): AppState, Segment(name): Segment) -> ApiResult<Json<Source>> {
    let rules = app.rulebook.rules();
    let source = edit_roster(app, move |roster| {
        let source = find(&mut roster.sources, &name)?;
        let token = source.new_token();
        Ok(Source::new(&name, source, Some(token), &rules))
    });
    Ok(Json(source.await?))
}

/// Remove a source
#[utoipa::path(delete, path = "/-/api/sources/{name}", operation_id = "removeSource",
    params(("name" = String, Path)), responses((status = 204, description = "Done")))]
pub async fn remove_source(State(app): AppState, Segment(name): Segment) -> ApiResult<StatusCode> {
    edit_roster(app, move |roster| {
        roster.sources.remove(&name).ok_or(AccountError::Missing(name))?;
        Ok(StatusCode::NO_CONTENT)
    })
    .await
}

fn find<'a, T>(all: &'a mut BTreeMap<String, T>, name: &str) -> accounts::Result<&'a mut T> {
    all.get_mut(name).ok_or_else(|| AccountError::Missing(name.into()))
}

/// Edits and saves the roster on a thread that may block, since hashing a password is slow.
async fn edit_roster<T: Send + 'static>(
    app: Arc<App>,
    edit: impl FnOnce(&mut Roster) -> accounts::Result<T> + Send + 'static,
) -> ApiResult<T> {
    Ok(spawn_blocking(move || app.accounts.change(edit)).await??)
}

/// As [`edit_roster`], but refuses an edit that would leave nobody to manage the users.
async fn edit_users<T: Send + 'static>(
    app: Arc<App>,
    edit: impl FnOnce(&mut Roster) -> accounts::Result<T> + Send + 'static,
) -> ApiResult<T> {
    edit_roster(app.clone(), move |roster| {
        let result = edit(roster)?;
        app.accounts.check_has_administrator(roster).map(|()| result)
    })
    .await
}
