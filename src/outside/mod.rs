//! Requests to other servers: the HTTP client, the allow-list, and `LOAD` and `SERVICE`.

mod allow;
mod client;
mod context;
mod fetcher;
pub mod results;

pub use allow::{AllowList, Allowed, NotAllowed};
pub use client::{HttpClient, Redirects, RequestError, client, read_body};
pub use fetcher::{Fetcher, charset};
pub use results::RESULTS;
