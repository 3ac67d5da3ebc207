//! The bytes of a reply, as text.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use http::HeaderMap;
use http::header::CONTENT_TYPE;
use mediatype::names::{CHARSET, HTML, JSON, TEXT, XHTML};
use mediatype::{MediaType, ReadParams};

use crate::xml::{self, XmlError};

/// Decodes by the byte order mark, the `charset`, or an XML declaration, and else as UTF-8.
pub fn decode(headers: &HeaderMap, bytes: &[u8]) -> Result<String, XmlError> {
    Ok(xml::decode(bytes, label(headers, bytes).as_deref())?.into_owned())
}

/// Puts U+FFFD in place of what cannot be decoded, which leaves the markup readable.
pub fn decode_lossy(headers: &HeaderMap, bytes: &[u8]) -> String {
    let encoding = label(headers, bytes).and_then(|label| Encoding::for_label(label.as_bytes()));
    encoding.unwrap_or(UTF_8).decode(bytes).0.into_owned()
}

/// The name of the encoding, as far as the `charset` and the first character tell it.
fn label(headers: &HeaderMap, bytes: &[u8]) -> Option<String> {
    // XML and JSON start with an ASCII character, which shows UTF-16 and its byte order.
    match bytes {
        [0, 1..=0x7F, ..] => return Some(UTF_16BE.name().into()),
        [1..=0x7F, 0, ..] => return Some(UTF_16LE.name().into()),
        _ => {}
    }
    let media_type = media_type(headers)?;
    let charset = media_type.get_param(CHARSET)?.unquoted_str().into_owned();
    let encoding = Encoding::for_label(charset.as_bytes())?;
    let is_utf16 = encoding == UTF_16BE || encoding == UTF_16LE;
    // JSON must be UTF-8, and some servers add their default charset to it all the same.
    let is_utf8_json = is_json(&media_type) && str::from_utf8(bytes).is_ok();
    (!is_utf16 && !is_utf8_json).then_some(charset)
}

pub fn is_html(headers: &HeaderMap) -> bool {
    media_type(headers).is_some_and(|media_type| {
        media_type.subty == XHTML || media_type.ty == TEXT && media_type.subty == HTML
    })
}

fn is_json(media_type: &MediaType<'_>) -> bool {
    media_type.subty == JSON || media_type.suffix == Some(JSON)
}

pub fn media_type(headers: &HeaderMap) -> Option<MediaType<'_>> {
    MediaType::parse(headers.get(CONTENT_TYPE)?.to_str().ok()?).ok()
}
