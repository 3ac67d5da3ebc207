//! The HTTP requests of actions and conditions, and their replies.

mod charset;
mod message;
mod multipart;
mod reply;
mod sender;

pub use message::Message;
pub use reply::Reply;
pub use sender::HttpSender;
