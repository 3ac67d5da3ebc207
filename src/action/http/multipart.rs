//! The root part of a `multipart/related` reply, in which MTOM and SOAP with Attachments put the envelope.

use std::convert::Infallible;

use futures_util::{FutureExt, stream};
use http::HeaderMap;
use http::header::CONTENT_TYPE;
use mediatype::{Name, ReadParams};
use multer::Multipart;

use super::charset::media_type;

const RELATED: &[u8] = b"multipart/related";

pub struct Part {
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
}

/// The part that the parameter `start` names, or else the first, as RFC 2387 says.
/// Gives nothing for a reply of another type, or one whose parts cannot be read.
pub fn root(headers: &HeaderMap, bytes: &[u8]) -> Option<Part> {
    let content_type = headers.get(CONTENT_TYPE)?.as_bytes();
    if !content_type.get(..RELATED.len())?.eq_ignore_ascii_case(RELATED) {
        return None;
    }
    let media_type = media_type(headers);
    let parameter =
        |name| Some(media_type.as_ref()?.get_param(Name::new(name)?)?.unquoted_str().into_owned());
    let boundary = parameter("boundary").or_else(|| first_boundary(bytes))?;
    let start = parameter("start");
    let body = stream::iter([Ok::<_, Infallible>(bytes.to_vec())]);
    // The whole body is there, so nothing has to be waited for.
    find_root(Multipart::new(body, boundary), start.as_deref()).now_or_never()?
}

async fn find_root(mut parts: Multipart<'_>, start: Option<&str>) -> Option<Part> {
    let mut first = None;
    while let Ok(Some(field)) = parts.next_field().await {
        let headers = field.headers().clone();
        let Ok(bytes) = field.bytes().await else { break };
        let id = headers.get("content-id").and_then(|id| id.to_str().ok());
        let is_root = start.is_none() || id.map(without_brackets) == start.map(without_brackets);
        let part = Part { headers, bytes: bytes.into() };
        if is_root {
            return Some(part);
        }
        first.get_or_insert(part);
    }
    first
}

/// Some services leave out the quotes that their parameters need, so that the header cannot be parsed.
fn first_boundary(bytes: &[u8]) -> Option<String> {
    let line = bytes.split(|byte| *byte == b'\n').find_map(|line| line.strip_prefix(b"--"))?;
    Some(str::from_utf8(line).ok()?.trim_end().into())
}

fn without_brackets(id: &str) -> &str {
    id.trim().trim_matches(['<', '>'])
}
