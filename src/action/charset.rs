//! The bytes of a reply, as text.

use encoding_rs::Encoding;
use http::HeaderMap;
use http::header::CONTENT_TYPE;
use mediatype::names::{CHARSET, HTML, JSON, TEXT, XHTML};
use mediatype::{MediaType, ReadParams};

use crate::xml::{self, XmlError};

/// Decodes by the byte order mark, the `charset`, or an XML declaration, and else as UTF-8.
pub fn decode(headers: &HeaderMap, bytes: &[u8]) -> Result<String, XmlError> {
    let media_type = media_type(headers);
    let charset = media_type.as_ref().and_then(|media_type| media_type.get_param(CHARSET));
    let charset = charset.map(|value| value.unquoted_str().into_owned());
    let encoding = charset.as_ref().and_then(|label| Encoding::for_label(label.as_bytes()));
    // JSON must be UTF-8, and some servers add their default charset to it all the same.
    let is_utf8_json = media_type.as_ref().is_some_and(is_json)
        && encoding.is_some_and(Encoding::is_ascii_compatible)
        && str::from_utf8(bytes).is_ok();
    let charset = charset.filter(|_| encoding.is_some() && !is_utf8_json);
    Ok(xml::decode(bytes, charset.as_deref())?.into_owned())
}

pub fn is_html(headers: &HeaderMap) -> bool {
    media_type(headers).is_some_and(|media_type| {
        media_type.subty == XHTML || media_type.ty == TEXT && media_type.subty == HTML
    })
}

fn is_json(media_type: &MediaType<'_>) -> bool {
    media_type.subty == JSON || media_type.suffix == Some(JSON)
}

fn media_type(headers: &HeaderMap) -> Option<MediaType<'_>> {
    MediaType::parse(headers.get(CONTENT_TYPE)?.to_str().ok()?).ok()
}
