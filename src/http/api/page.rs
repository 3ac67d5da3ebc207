//! Lists that come a page at a time.

use serde::Serialize;
use utoipa::ToSchema;

use crate::config::PAGE_ITEMS;
use crate::http::error::{HttpError, Result};
use crate::http::request::HttpRequest;
use crate::http::shards::{Cursor, MergedPage, Order, Shards};

const DEFAULT_LIMIT: usize = 100;

/// A page of a list
#[derive(Serialize, ToSchema)]
pub struct Page<T> {
    items: Vec<T>,
    /// The `after` of the next page, or null on the last one
    #[schema(required)]
    next: Option<String>,
    /// Where to go on, also once more has come
    end: String,
}

impl<T> Page<T> {
    pub fn new<S>(page: MergedPage<S>, convert: impl FnMut(S) -> T) -> Self {
        let end = page.end.to_string();
        let next = page.has_more.then(|| end.clone());
        Self { items: page.items.into_iter().map(convert).collect(), next, end }
    }
}

/// Reads the parameter `after`, which says where a page starts.
pub fn after(request: &HttpRequest, shards: &Shards) -> Result<Cursor> {
    // A firing's id ends in its number, so a poller can go on from the last item that it saw.
    let text = request.one("after")?.and_then(|cursor| cursor.rsplit('-').next());
    shards.cursor(text.unwrap_or("0")).ok_or_else(|| {
        HttpError::bad_request(match shards.count() {
            1 => "after must be a page's next, or a firing's id",
            _ => "in a cluster, after must be a page's next or its end",
        })
    })
}

/// Reads the parameter `limit`, which says how many items a page may have.
pub fn limit(request: &HttpRequest) -> Result<usize> {
    match request.one("limit")?.map(str::parse::<usize>) {
        None => Ok(DEFAULT_LIMIT),
        Some(Ok(limit @ 1..)) => Ok(limit.min(PAGE_ITEMS)),
        Some(_) => Err(HttpError::bad_request("limit must be a whole number, 1 or more")),
    }
}

/// Reads the parameter `order`.
pub fn order(request: &HttpRequest) -> Result<Order> {
    let orders = [("oldest", Order::Oldest), ("newest", Order::Newest)];
    Ok(request.either("order", orders)?.unwrap_or(Order::Oldest))
}
