//! Lists that come a page at a time.

use axum::Json;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::endpoint::failure::{Failure, Result};
use crate::endpoint::incoming::Incoming;
use crate::limits::PAGE_ITEMS;
use crate::outbox::Page;

/// The number to start after, and how many items to give.
pub fn range(request: &Incoming) -> Result<(u64, usize)> {
    // A firing's id ends in its number, so a poller can go on from the last item that it saw.
    let after =
        request.one("after")?.map_or(Some(0), |cursor| cursor.rsplit('-').next()?.parse().ok());
    let after = after
        .ok_or_else(|| Failure::bad_request("after must be a page's next, or a firing's id"))?;
    let limit = request
        .one("limit")?
        .map_or(Some(100), |limit| limit.parse().ok().filter(|limit| *limit > 0));
    let limit: usize =
        limit.ok_or_else(|| Failure::bad_request("limit must be a whole number, 1 or more"))?;
    Ok((after, limit.min(PAGE_ITEMS)))
}

pub fn respond<T>(page: Page<T>, item: impl Fn(T) -> Value) -> Response {
    Json(body(page, item)).into_response()
}

pub fn body<T>(page: Page<T>, item: impl Fn(T) -> Value) -> Value {
    let mut body = json!({"items": [], "next": page.next.map(|number| number.to_string())});
    body["items"] = page.items.into_iter().map(item).collect();
    body
}
