//! Why settings were refused.

use std::error::Error;
use std::path::PathBuf;

use triplewire_engine::rules::nearest;

use crate::config::files::FileError;

#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("unknown setting {name}; {}", match .suggestion {
        Some(suggestion) => format!("did you mean {suggestion}?"),
        None => "`triplewire serve --help` lists them".into(),
    })]
    Unknown { name: String, suggestion: Option<String> },
    #[error("{0} is a setting of the triplewire command, and not of the library")]
    NotForLibrary(String),
    #[error("{}", first_line(.0))]
    Value(clap::Error),
    #[error("{0} must be a string or a number")]
    Nested(String),
    #[error("the secret {0} must be a string, or {{ value = \"…\", hosts = [\"…\"] }}")]
    Secret(String),
    /// Some settings do not go together.
    #[error("{0}")]
    Conflict(&'static str),
    /// The part of the server that takes a setting cannot use its value.
    #[error(transparent)]
    Unusable(Box<dyn Error + Send + Sync>),
    #[error("line {line}: {message}")]
    Toml { line: usize, message: String },
    #[error("{}: {cause}", path.display())]
    InFile { path: PathBuf, cause: Box<Self> },
    #[error(transparent)]
    File(#[from] FileError),
}

impl SettingsError {
    pub fn unknown<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        Self::Unknown { name: name.to_owned(), suggestion: nearest(name, known).map(str::to_owned) }
    }

    pub fn unusable(cause: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self::Unusable(cause.into())
    }
}

/// The rest of clap's message is about the command line, where this value was not given.
fn first_line(error: &clap::Error) -> String {
    let message = error.to_string();
    message.lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned()
}
