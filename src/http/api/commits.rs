//! Lists the commits with their writers, and reverts one.

use std::collections::HashSet;

use axum::Json;
use axum::extract::State;
use http::StatusCode;
use oxrdf::BlankNode;
use serde::Serialize;
use tokio::task::spawn_blocking;
use triplewire_sparql::term::{Quad, Value, lexical};
use utoipa::{IntoParams, ToSchema};

use super::extract::{ApiRequest, ApiResult, AppState, Parameters, Params, Segment};
use super::page::{self, Page};
use super::types::{Row, Timestamp};
use crate::config::{SHOWN_ITEMS, try_acquire};
use crate::history::{self, CommitFilter, Patch};
use crate::http::App;
use crate::http::error::{HttpError, Result};
use crate::http::graphs::{WriteHeaders, write_headers};
use crate::http::request::HttpRequest;
use crate::http::shards::{Cursor, MergedPage, Order, Shards};
use crate::pipeline::WriteRequest;
use crate::store::Change;

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct CommitParameters {
    /// An IRI without its brackets, or `_:` and a label. Only the commits that have it as a subject, an object or a
    /// graph are listed.
    #[param(value_type = Option<String>)]
    about: Option<Value>,
    /// Only the commits with this origin. The writes that went past Triplewire have `outside`.
    origin: Option<String>,
    #[param(inline, required = false)]
    order: Order,
    /// A commit's number
    #[param(value_type = Option<u64>)]
    after: u64,
    #[param(value_type = Option<usize>, minimum = 1)]
    limit: usize,
}

impl Parameters for CommitParameters {
    fn parse(request: &HttpRequest, _: &Shards) -> Result<Self> {
        let resource = |text: &str| match text.strip_prefix("_:") {
            Some(label) => Ok(Value::new(BlankNode::new_unchecked(label))),
            None => lexical::iri(text)
                .map(Value::new)
                .map_err(|error| HttpError::bad_request(format!("about {error}"))),
        };
        let after = request.one("after")?.map_or(Ok(0), str::parse);
        Ok(Self {
            about: request.one("about")?.map(resource).transpose()?,
            origin: request.one("origin")?.map(str::to_owned),
            order: page::order(request)?,
            after: after
                .map_err(|_| HttpError::bad_request("after must be the number of a commit"))?,
            limit: page::limit(request)?,
        })
    }
}

#[derive(Serialize, ToSchema)]
pub struct Commit {
    commit: u64,
    time: Timestamp,
    /// The authenticated name of the writer, or the empty string
    user: String,
    origin: String,
    /// How many quads it changed in all
    size: usize,
    /// The first of its quads that have the resource
    deleted: Vec<Row>,
    inserted: Vec<Row>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Commits {
    #[serde(flatten)]
    #[schema(inline)]
    page: Page<Commit>,
    /// Commits up to this one may be missing, since their changes are no longer kept or were never known
    complete_after: u64,
}

impl Commit {
    fn new(Patch { commit, time, origin, user, change }: Patch, about: Option<&Value>) -> Self {
        let shown = |quads: &[Quad]| {
            let quads = quads
                .iter()
                .filter(|quad| about.is_none_or(|resource| history::touches(quad, resource)));
            quads.take(SHOWN_ITEMS).map(|quad| Row::from(&quad.to_fields())).collect()
        };
        Self {
            commit,
            time: Timestamp(time),
            user: user.into(),
            origin: origin.into(),
            size: change.removed.len() + change.added.len(),
            deleted: shown(&change.removed),
            inserted: shown(&change.added),
        }
    }
}

/// The commits that changed quads, with who made each and when
#[utoipa::path(get, path = "/-/api/commits", operation_id = "listCommits", params(CommitParameters),
    responses((status = 200, description = "A page of commits", body = Commits)))]
pub async fn list(
    State(app): AppState,
    Params(CommitParameters { about, origin, order, after, limit }): Params<CommitParameters>,
) -> ApiResult<Json<Commits>> {
    let permit = try_acquire(&app.queries, "max-queries", "queries are running")?;
    let read = spawn_blocking(move || {
        let _permit = permit;
        let is_newest_first = order == Order::Newest;
        let filter = CommitFilter { about, origin: origin.map(Into::into), after, is_newest_first };
        let history::Page { items, next, has_gap } = app.history.find_changes(&filter, limit)?;
        let end = next.or(items.last().map(|patch| patch.commit)).unwrap_or(after);
        let page = MergedPage { items, end: Cursor(vec![end]), has_more: next.is_some(), has_gap };
        Ok::<_, HttpError>(Commits {
            page: Page::new(page, |patch| Commit::new(patch, filter.about.as_ref())),
            complete_after: app.history.progress.borrow().retention.forgotten_commit,
        })
    });
    Ok(Json(read.await??))
}

#[derive(Serialize, ToSchema)]
pub struct Reverted {
    /// The number of the new commit
    #[schema(required)]
    commit: Option<u64>,
    inserted: usize,
    deleted: usize,
}

/// Apply the inverse of a commit as a new write. 409 if a later one has touched its quads, and 410 if that cannot be
/// told.
#[utoipa::path(post, path = "/-/api/commits/{n}/revert", operation_id = "revertCommit", params(("n" = u64, Path)),
    responses((status = 200, description = "The new commit", body = Reverted)))]
pub async fn revert(
    State(app): AppState,
    Segment(commit): Segment<u64>,
    ApiRequest(request): ApiRequest,
) -> ApiResult<(WriteHeaders, Json<Reverted>)> {
    let (undone, permit) = app.prepare(move |app| revertible_change(app, commit)).await?;
    let (inserted, deleted) = (undone.removed.len(), undone.added.len());
    let write = WriteRequest::revert(undone, request.origin()?, request.caller.user());
    let applied = app.data.write(write, request.credentials(), &[], Some(permit)).await?;
    Ok((write_headers(&applied), Json(Reverted { commit: applied.commit, inserted, deleted })))
}

/// The change of a commit outside the graphs of views, if the history shows that nobody has touched it since.
fn revertible_change(app: &App, commit: u64) -> Result<Change> {
    let conflict = |message| HttpError::new(StatusCode::CONFLICT, message);
    let patch = app.history.change(commit)?;
    let mut change = patch.map(|patch| patch.change).unwrap_or_default();
    for (_, view) in app.rulebook.rules().all_views() {
        change.leave_out(&view.graph);
    }
    let quads = HashSet::from_iter(change.quads().map(|(quad, _)| quad));
    if let Some((later, quad)) = app.history.next_change_of(&quads, commit)? {
        let Quad { subject, predicate, object, .. } = quad;
        return Err(conflict(format!(
            "commit {later} has since changed {subject} {predicate} {object}"
        )));
    }
    // This is read last, so that it covers whatever was forgotten during the search.
    let retention = app.history.progress.borrow().retention.clone();
    if !(1..=retention.last_commit).contains(&commit) {
        Err(HttpError::not_found(format!("there is no commit {commit}")))
    } else if commit <= retention.forgotten_commit {
        let kept = retention.forgotten_commit;
        let message = format!(
            "only the changes after commit {kept} are all kept (keep-changes, change-feed)"
        );
        Err(HttpError::new(StatusCode::GONE, message))
    } else if quads.is_empty() {
        Err(conflict(format!(
            "commit {commit} changed only empty graphs or views, and so has no quad to revert"
        )))
    } else {
        Ok(change)
    }
}
