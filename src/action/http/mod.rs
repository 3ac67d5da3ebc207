//! The HTTP requests of actions and conditions, and their replies.

mod charset;
mod client;
mod message;
mod multipart;
mod reply;

pub use client::HttpClient;
pub use message::Message;
pub use reply::Reply;
