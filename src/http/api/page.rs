//! Lists that come a page at a time.

use axum::Json;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::config::PAGE_ITEMS;
use crate::http::failure::{HttpError, Result};
use crate::http::incoming::Incoming;
use crate::http::parts::{Cursor, Merged, Shards};

/// Where to start, and how many items to give.
pub fn range(parts: &Shards, request: &Incoming) -> Result<(Cursor, usize)> {
    // A firing's id ends in its number, so a poller can go on from the last item that it saw.
    let after = request.one("after")?.and_then(|cursor| cursor.rsplit('-').next());
    let after = parts.cursor(after.unwrap_or("0")).ok_or_else(|| {
        HttpError::bad_request(match parts.count() {
            1 => "after must be a page's next, or a firing's id",
            _ => "in a cluster, after must be a page's next or its end",
        })
    })?;
    Ok((after, limit(request)?))
}

pub fn limit(request: &Incoming) -> Result<usize> {
    let limit = request.one("limit")?.map_or(Some(100), |it| it.parse().ok().filter(|it| *it > 0));
    let limit: usize =
        limit.ok_or_else(|| HttpError::bad_request("limit must be a whole number, 1 or more"))?;
    Ok(limit.min(PAGE_ITEMS))
}

pub fn respond<T>(page: Merged<T>, item: impl Fn(T) -> Value) -> Response {
    let end = page.end.to_string();
    let mut body = json!({"items": [], "next": page.has_more.then_some(&end), "end": end});
    body["items"] = page.items.into_iter().map(item).collect();
    Json(body).into_response()
}
