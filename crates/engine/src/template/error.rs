//! Why a template cannot be parsed, or cannot be filled with the values at hand.

use minijinja::ErrorKind;

use crate::limits::{MESSAGE_BYTES, TEMPLATE_CODE_BYTES, TEMPLATE_STEPS};

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum TemplateError {
    #[error("{kind}{}", .detail.as_ref().map(|detail| format!(": {detail}")).unwrap_or_default())]
    Jinja { kind: ErrorKind, detail: Option<String> },
    #[error("its tags hold more than the limit of {TEMPLATE_CODE_BYTES} bytes")]
    TooMuchCode,
    #[error("it takes more than the limit of {TEMPLATE_STEPS} steps")]
    TooManySteps,
    #[error("it gives more than the limit of {MESSAGE_BYTES} bytes")]
    TooMuchOutput,
    #[error("{0:?} cannot be a path segment")]
    PathSegment(String),
    #[error("{0:?} has a token that is empty, or is no plain word")]
    Subject(String),
    #[error("XML cannot hold the control character in {0:?}")]
    XmlCharacter(String),
    #[error("{0:?} is not one address")]
    Address(String),
    #[error("{0:?} cannot be part of a name; put it in quotes, or in <…>")]
    RdfName(String),
}

impl From<minijinja::Error> for TemplateError {
    fn from(error: minijinja::Error) -> Self {
        match error.kind() {
            ErrorKind::OutOfFuel => Self::TooManySteps,
            kind => Self::Jinja { kind, detail: error.detail().map(str::to_owned) },
        }
    }
}
