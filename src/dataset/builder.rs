//! What a dataset is opened with: its rules, its settings and its secrets.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use triplewire_engine::rules::RuleDocument;

use super::{Dataset, Error, Host, Result};
use crate::action::Secrets;
use crate::config::files::rule_sources;
use crate::settings::Settings;
use crate::storage::Directory;

/// The characters of a document's name that are escaped in its base IRI.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

/// Turtle documents of rules. They are checked as one set when a dataset takes them.
///
/// They are trusted as the server's rule files are, so they may call any host and use any secret.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub(super) sources: Vec<RuleDocument>,
}

impl Rules {
    /// Reads a rule file, or all `*.ttl` files in a folder. Later changes of the files are not
    /// noticed; call [`Dataset::replace_rules`] for that.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self { sources: rule_sources(&[path.as_ref().to_owned()])? })
    }

    /// Takes rules from a string. Error messages call it `name`, and its relative IRIs are resolved
    /// against `file:///` followed by that name.
    pub fn from_turtle(name: &str, turtle: impl Into<String>) -> Self {
        let base = format!("file:///{}", utf8_percent_encode(name, ESCAPED));
        let source =
            RuleDocument { name: name.to_owned(), base, text: turtle.into(), is_file: true };
        Self { sources: vec![source] }
    }

    /// Adds the documents of `other`.
    #[must_use]
    pub fn and(mut self, other: Self) -> Self {
        self.sources.extend(other.sources);
        self
    }
}

/// The options for opening a [`Dataset`]. [`Dataset::builder`] makes one.
#[must_use]
pub struct Builder {
    directory: PathBuf,
    rules: Option<Rules>,
    settings: Vec<(String, String)>,
    secrets: Secrets,
}

impl Builder {
    pub(super) fn new(directory: &Path) -> Self {
        Self {
            directory: directory.to_owned(),
            rules: None,
            settings: Vec::new(),
            secrets: Secrets::default(),
        }
    }

    /// Adds rules. They replace those that the directory was last opened with, and a rule that is no
    /// longer among them loses its open instances. If this is never called, a directory whose rules
    /// would lose any is refused.
    pub fn rules(mut self, rules: Rules) -> Self {
        self.rules = Some(self.rules.unwrap_or_default().and(rules));
        self
    }

    /// Gives one of the settings of `triplewire serve`, such as `set("query-timeout", "PT5S")`.
    /// `docs/settings.md` lists them. Environment variables are not read.
    ///
    /// The settings of the HTTP server, the log, a cluster and an upstream store are refused. Some
    /// others hold for the whole process:
    ///
    /// - `max-nesting`, `max-data-nesting`, `max-sparql-chain` and `max-sparql-tokens` are fixed by
    ///   the first dataset that is opened, and a dataset that asks for other values is refused.
    /// - `max-memory` is that of the dataset that was opened last. It bounds the whole heap, and only
    ///   if the program's global allocator is a [`CountingAllocator`](crate::CountingAllocator).
    pub fn set(mut self, name: &str, value: impl ToString) -> Self {
        self.settings.push((name.to_owned(), value.to_string()));
        self
    }

    /// Gives the value of a secret that rules name, as in `ev:secret`.
    pub fn secret(mut self, name: &str, value: &str) -> Self {
        self.secrets.set(name, value);
        self
    }

    /// Locks the directory, recovers its state, puts the rules in force and resumes the deliveries
    /// that were waiting. Wrong settings or rules make no new directory.
    pub fn open(self) -> Result<Dataset> {
        let mut settings = Settings::from_pairs(&self.settings)?;
        if !settings.common.limits.syntax.install(Directory::syntax_scale(&self.directory)) {
            let message = "the syntax limits hold for the whole process, and are already fixed at \
                other values than this dataset needs; open it first";
            return Err(Error::Settings(message.into()));
        }
        settings.dataset.data = self.directory;
        let files = self.rules.map(|rules| rules.sources);
        Ok(Dataset { host: Host::start(settings, self.secrets, files)? })
    }
}
