//! The form of a `*.test.toml` file.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use toml::{Spanned, Table, Value};

use super::error::{Result, TestError};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TestFile {
    /// The rule files and folders, relative to the test file.
    #[serde(default)]
    pub rules: Vec<PathBuf>,
    pub(super) turtle: Option<Spanned<String>>,
    #[serde(rename = "test", default)]
    pub(super) tests: Vec<Test>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Test {
    pub name: String,
    pub turtle: Option<Spanned<String>>,
    pub data: Option<String>,
    #[serde(default)]
    pub watch: Vec<String>,
    #[serde(default)]
    pub steps: Vec<Step>,
    pub invalid: Option<String>,
    /// What each Webhook or Soap action gets back: a string as it is, and all else as JSON.
    #[serde(default)]
    pub replies: Table,
    /// The actions that their receiver refuses.
    #[serde(default)]
    pub fails: Vec<String>,
    /// The TriG that each other endpoint holds, by its URL.
    #[serde(default)]
    pub endpoints: BTreeMap<String, String>,
}

/// The fields expected of each firing or run, by the name of the rule or action.
pub type Expected = BTreeMap<String, Vec<Table>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    pub wait: Option<Value>,
    pub update: Option<String>,
    pub origin: Option<String>,
    pub user: Option<String>,
    pub event: Option<String>,
    pub fields: Option<Value>,
    /// The text of a posted body, or of a message.
    pub body: Option<String>,
    #[serde(rename = "type")]
    pub content_type: Option<String>,
    pub topic: Option<String>,
    pub row: Option<Row>,
    #[serde(default)]
    pub refused: Refused,
    #[serde(default)]
    pub fires: Expected,
    #[serde(default)]
    pub calls: Expected,
}

/// Whether a step must be refused, or else a text that the message of its refusal must contain.
#[derive(Deserialize)]
#[serde(untagged, expecting = "refused must be true, false, or a part of the message")]
pub enum Refused {
    Whether(bool),
    With(String),
}

impl Default for Refused {
    fn default() -> Self {
        Self::Whether(false)
    }
}

impl Refused {
    pub fn is_expected(&self) -> bool {
        !matches!(self, Self::Whether(false))
    }
}

/// A changed row of a table.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Row {
    pub table: String,
    pub database: Option<String>,
    pub old: Option<Value>,
    pub new: Option<Value>,
}

impl TestFile {
    pub fn parse(text: &str) -> Result<Self> {
        let file: Self = toml::from_str(text)?;
        if file.tests.is_empty() {
            return Err(TestError::Malformed("the file has no [[test]]"));
        }
        Ok(file)
    }
}

impl Step {
    /// What the step does, in one line.
    pub fn describe(&self) -> String {
        let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let parts = [
            self.wait.as_ref().map(|wait| format!("wait {wait}")),
            self.update.as_ref().map(|update| format!("update {}", one_line(update))),
            self.event.as_ref().map(|event| format!("event {event}")),
            self.fields.as_ref().map(|fields| format!("fields {fields}")),
            self.topic.as_ref().map(|topic| format!("topic {topic}")),
            self.body.as_ref().map(|body| format!("body {}", one_line(body))),
            self.row.as_ref().map(|row| format!("a row of {}", row.table)),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}
