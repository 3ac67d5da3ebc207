//! What is wrong with a rule, where, and what to change.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use oxrdf::Term;

use super::RuleDocument;

/// How many problems a refusal shows. The rest are usually the same mistake again.
const SHOWN: usize = 20;

#[derive(Clone, Debug)]
pub struct Problem(Arc<Details>);

#[derive(Clone, Debug)]
struct Details {
    warning: bool,
    message: String,
    help: String,
    rule: Option<String>,
    file: String,
    line_number: usize,
    line: String,
    /// The part of `line` to point at.
    span: Range<usize>,
    /// The nodes of the rule graph that it is about.
    nodes: Vec<Term>,
}

impl Problem {
    /// An error at a range of bytes in `source`.
    pub(super) fn new(
        source: &RuleDocument,
        span: Range<usize>,
        message: String,
        help: String,
    ) -> Self {
        let text = &source.text;
        let (before, after) = text.split_at(text.floor_char_boundary(span.start));
        let line_start = before.rfind('\n').map_or(0, |end| end + 1);
        let line_end = before.len() + after.find(['\r', '\n']).unwrap_or(after.len());
        let end = text.floor_char_boundary(span.end.clamp(before.len(), line_end));
        Self(Arc::new(Details {
            warning: false,
            message,
            help,
            rule: None,
            file: source.name.clone(),
            line_number: before.matches('\n').count() + 1,
            line: text[line_start..line_end].to_owned(),
            span: before.len() - line_start..end - line_start,
            nodes: Vec::new(),
        }))
    }

    fn details(&mut self) -> &mut Details {
        Arc::make_mut(&mut self.0)
    }

    pub(super) fn about(mut self, nodes: Vec<Term>) -> Self {
        self.details().nodes = nodes;
        self
    }

    pub(super) fn nodes(&self) -> &[Term] {
        &self.0.nodes
    }

    /// Names the rule that the problem was found in, unless it names one already.
    pub(super) fn in_rule(mut self, rule: Option<&str>) -> Self {
        let own = &mut self.details().rule;
        *own = own.take().or(rule.map(str::to_owned));
        self
    }

    pub(super) fn into_warning(mut self) -> Self {
        self.details().warning = true;
        self
    }

    /// Keeps the line's text out of messages and logs.
    pub(super) fn without_excerpt(mut self) -> Self {
        self.details().line = "(not shown)".into();
        self.details().span = 0..0;
        self
    }

    /// The problem as an editor needs it. Lines and columns count from 1, and columns count characters.
    pub fn to_json(&self) -> serde_json::Value {
        let Details { warning, message, help, rule, file, line_number, line, span, .. } = &*self.0;
        let column = |byte: usize| line[..byte].chars().count() + 1;
        serde_json::json!({
            "severity": if *warning { "warning" } else { "error" },
            "message": message,
            "help": help,
            "rule": rule,
            "document": file,
            "line": line_number,
            "column": column(span.start),
            "endColumn": column(span.end),
        })
    }

    /// The words alone, without the quoted line.
    pub fn summary(&self) -> String {
        format!("{}: {}; {}", self.0.file, self.title(), self.0.help)
    }

    fn identity(&self) -> (&str, usize, &Option<String>, &str) {
        (&self.0.file, self.0.line_number, &self.0.rule, &self.0.message)
    }

    fn title(&self) -> String {
        match &self.0.rule {
            Some(rule) => format!("rule {rule}: {}", self.0.message),
            None => self.0.message.clone(),
        }
    }
}

/// Two problems are the same if they say the same at the same place.
impl PartialEq for Problem {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Problem {}

impl Hash for Problem {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { warning, help, file, line_number, line, span, .. } = &*self.0;
        let snippet = Snippet::source(line)
            .path(file)
            .line_start(*line_number)
            .annotation(AnnotationKind::Primary.span(span.clone()));
        let level = if *warning { Level::WARNING } else { Level::ERROR };
        let report =
            level.primary_title(self.title()).element(snippet).element(Level::HELP.message(help));
        formatter.write_str(&Renderer::plain().render(&[report]))
    }
}

/// The reasons why a set of rules was refused.
#[derive(Debug, thiserror::Error)]
pub struct Problems(pub Vec<Problem>);

impl Problems {
    /// Passes if there are no problems. It looks no further than those that will be shown.
    pub(super) fn check(problems: impl IntoIterator<Item = Problem>) -> Result<(), Self> {
        let problems: Vec<_> = problems.into_iter().take(SHOWN + 1).collect();
        if problems.is_empty() { Ok(()) } else { Err(Self(problems)) }
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown: Vec<_> = self.0.iter().take(SHOWN).map(Problem::to_string).collect();
        if self.0.len() > SHOWN {
            shown.push(format!("only the first {SHOWN} errors are shown"));
        }
        formatter.write_str(&shown.join("\n\n"))
    }
}
