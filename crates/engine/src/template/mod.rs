//! Jinja templates, whose values are escaped for the kind of text that they become part of.

mod error;
mod escape;
mod rdf;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::io;
use std::sync::LazyLock;

pub use minijinja::Value as Context;
use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, ErrorKind};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::limits::{MESSAGE_BYTES, TEMPLATE_CODE_BYTES, TEMPLATE_STEPS};
pub use error::TemplateError;
use escape::Output;
pub use escape::{EscapeContext, escape_xml, is_forbidden_in_xml, is_subject};

const TAG_OPENERS: [&str; 3] = ["{{", "{%", "{#"];

thread_local! {
    /// The value whose text is being written. Jinja passes both values and the template's own text to one
    /// writer, and this is how the writer tells them apart.
    static WRITING: Cell<Option<Context>> = const { Cell::new(None) };
}

static JINJA: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut jinja = Environment::new();
    jinja.set_fuel(Some(TEMPLATE_STEPS));
    jinja.set_syntax(
        SyntaxConfig::builder().keep_trailing_newline(true).build().unwrap_or_default(),
    );
    jinja.remove_global("debug");
    // `namespace` lets a value contain itself, which printing would follow until the stack ends.
    jinja.remove_global("namespace");
    jinja.add_filter("urlencode", |text: String| Context::from_safe_string(escape::percent(&text)));
    jinja.set_formatter(|output, state, value| {
        let text = match value.as_str() {
            Some(text) => text.to_owned(),
            None if value.is_undefined() || value.is_none() => String::new(),
            None => state.apply_filter("tojson", std::slice::from_ref(value))?.to_string(),
        };
        WRITING.set(Some(value.clone()));
        let written = output.write_str(&text);
        WRITING.set(None);
        Ok(written?)
    });
    jinja
});

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Template(String);

impl Template {
    pub fn new(text: &str) -> Result<Self, TemplateError> {
        let tags = TAG_OPENERS[..2].iter().zip(["}}", "%}"]).flat_map(|(open, close)| {
            text.split(close).filter_map(move |part| part.split_once(open))
        });
        if tags.map(|(_, code)| code.len()).sum::<usize>() > TEMPLATE_CODE_BYTES {
            return Err(TemplateError::TooMuchCode);
        }
        JINJA.template_from_str(text)?;
        Ok(Self(text.to_owned()))
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    /// The text before the first tag.
    pub fn start(&self) -> &str {
        let first_tag = TAG_OPENERS.iter().filter_map(|opener| self.0.find(opener)).min();
        &self.0[..first_tag.unwrap_or(self.0.len())]
    }

    pub fn is_fixed(&self) -> bool {
        self.start() == self.0
    }

    /// The name of the variable, if the template is one variable and nothing else.
    pub fn variable(&self) -> Option<&str> {
        let name = self.0.trim().strip_prefix("{{")?.strip_suffix("}}")?.trim();
        name.chars()
            .all(|character| character.is_alphanumeric() || character == '_')
            .then_some(name)
    }

    /// The name of the secret, if the template is one call of `secret` and nothing else.
    pub fn secret(&self) -> Option<&str> {
        let call = self.0.trim().strip_prefix("{{")?.strip_suffix("}}")?.trim();
        let argument =
            call.strip_prefix("secret")?.trim_start().strip_prefix('(')?.strip_suffix(')')?;
        let name = argument.trim().strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?;
        (!name.contains(['"', '\''])).then_some(name)
    }

    /// The names that the template reads from its context.
    pub fn variables(&self) -> BTreeSet<String> {
        let names =
            JINJA.template_from_str(&self.0).map(|parsed| parsed.undeclared_variables(false));
        let is_from_context = |name: &String| JINJA.globals().all(|(global, _)| global != name);
        names.unwrap_or_default().into_iter().filter(is_from_context).collect()
    }

    /// The names in the calls of `secret`, or nothing if one of them is not written out.
    pub fn secrets(&self) -> Option<Vec<&str>> {
        let tags = self.0[self.start().len()..].split("secret").skip(1);
        let calls = tags.filter_map(|rest| rest.trim_start().strip_prefix('('));
        let name = |call| {
            let (name, rest) =
                str::trim_start(call).strip_prefix(['"', '\''])?.split_once(['"', '\''])?;
            rest.trim_start().starts_with(')').then_some(name)
        };
        calls.map(name).collect()
    }

    pub fn render(
        &self,
        escape: EscapeContext,
        context: &Context,
    ) -> Result<String, TemplateError> {
        if self.is_fixed() {
            return Ok(self.0.clone());
        }
        let mut writer = Writer { output: Output::new(escape), error: None };
        let template = JINJA.template_from_str(&self.0)?;
        let result = template.render_captured_to(context.clone(), &mut writer).map(drop);
        match (writer.error, result) {
            (Some(error), _) => Err(error),
            // The details may quote a secret.
            (_, Err(error)) if escape == EscapeContext::Header => {
                Err(TemplateError::Jinja { kind: error.kind(), detail: None })
            }
            (_, Err(error)) => Err(error.into()),
            _ => writer.output.finish(),
        }
    }
}

struct Writer {
    output: Output,
    error: Option<TemplateError>,
}

impl io::Write for Writer {
    /// Unlike `write`, this is also called for a value whose text is empty.
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        let text = String::from_utf8_lossy(bytes);
        match WRITING.take() {
            Some(value) => self.error = self.output.push_value(&value, &text).err(),
            None => self.output.push_fixed(&text),
        }
        if self.output.len() > MESSAGE_BYTES {
            self.error = Some(TemplateError::TooMuchOutput);
        }
        self.error.as_ref().map_or(Ok(()), |_| Err(io::ErrorKind::InvalidData.into()))
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn context(json: &Json) -> Context {
    match json {
        Json::Null => ().into(),
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => {
            number.as_i64().map_or_else(|| number.as_f64().into(), Context::from)
        }
        Json::String(text) => text.into(),
        Json::Array(items) => items.iter().map(context).collect(),
        Json::Object(members) => {
            Context::from_pairs(members.iter().map(|(name, value)| (name, context(value))))
        }
    }
}

/// A context in which `secret` gives these values, and no others.
pub fn with_secrets(context: &Context, secrets: Vec<(String, String)>) -> Context {
    let secret = Context::from_function(move |name: &str| {
        let found = secrets.iter().find(|(known, _)| known == name);
        found
            .map(|(_, value)| value.clone())
            .ok_or(minijinja::Error::from(ErrorKind::UndefinedError))
    });
    minijinja::value::merge_maps([context.clone(), Context::from_pairs([("secret", secret)])])
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn render(escape: EscapeContext, text: &str, value: Json) -> Result<String, TemplateError> {
        Template::new(text)?.render(escape, &context(&json!({"x": value})))
    }

    #[test]
    fn a_value_stays_text_wherever_it_lands() {
        let value = "a\"<'&\r\n/../{{ x }}?#é";
        for (escape, text, wanted) in [
            (
                EscapeContext::Url,
                "/{{ x }}",
                "/a%22%3C%27%26%0D%0A%2F..%2F%7B%7B%20x%20%7D%7D%3F%23%C3%A9",
            ),
            (EscapeContext::Url, "/{{ x[:3] | urlencode }}/{{ x[7:9] | safe }}", "/a%22%3C/%2F."),
            (EscapeContext::Header, "{{ x | safe }}", "a\"<'&%0D%0A/../{{ x }}?#%C3%A9"),
            (
                EscapeContext::Json,
                r#"["\"{{ x[:7] }}", {{ x[:2] }}, {{ y }}]"#,
                r#"["\"a\"<'&\r\n", "a\"", null]"#,
            ),
            (
                EscapeContext::Json,
                r#"[{{ x[:2] | tojson }}, "{{ [x[0]] }}", {{ true }}]"#,
                r#"["a\"", "[\"a\"]", true]"#,
            ),
            (EscapeContext::Json, r#"{% set y %}{{ x[:2] }}!{% endset %}"{{ y }}""#, r#""a\"!""#),
            (EscapeContext::Xml, "<a>{{ x[:7] }}</a>", "<a>a&quot;&lt;&#39;&amp;&#13;&#10;</a>"),
            (EscapeContext::Xml, r#"<a b="{{ x[0] | tojson }}"/>"#, r#"<a b="&quot;a&quot;"/>"#),
            (EscapeContext::Json, "[{{ x[:2] | e }}]", r#"["a&quot;"]"#),
            (
                EscapeContext::Rdf,
                "# 5\" {{ x[5:7] }}\n<u:{{ x[:3] }}> :{{ x[0] }} '{{ x[:4] }}', \"\"\"\"{{ x[5] }}\"\"\", {{ x[:2] }}, {{ 1 }}.",
                "# 5\" \\r\\n\n<u:a%22%3C> :a 'a\\\"<\\'', \"\"\"\"\\r\"\"\", \"a\\\"\", 1.",
            ),
            (
                EscapeContext::Address,
                "{{ x[:3] }} <{{ 'mailto:a%2Bb@c.org?subject=d' }}>",
                r#""a\"<" <a+b@c.org>"#,
            ),
            (EscapeContext::Line, "{{ x[4:8] }}", "&\\r\\n/"),
            (EscapeContext::Text, "{{ x }}\n", &format!("{value}\n")),
        ] {
            assert_eq!(render(escape, text, value.into()).as_deref(), Ok(wanted), "{text}");
        }
    }

    #[test]
    fn what_cannot_stay_text_is_refused() {
        for (escape, text, value, cause) in [
            (EscapeContext::Url, "/a/{{ x }}/b", json!(".."), "path segment"),
            (EscapeContext::Url, "/a/{{ x }}{{ x }}?q", json!("."), "path segment"),
            (EscapeContext::Url, "/a/{{ x | safe }}", json!("%2e%2E"), "path segment"),
            (EscapeContext::Url, "/a/{{ x }}", json!(""), "path segment"),
            (EscapeContext::Url, "/a/{{ x }}/b", Json::Null, "path segment"),
            (EscapeContext::Address, "{{ x }}", json!("a@b.org, c@d.org"), "one address"),
            (EscapeContext::Xml, "{{ x }}", json!("\u{1}"), "XML cannot hold"),
            (
                EscapeContext::Text,
                "{% for i in range(9999) %}{% for j in range(9999) %}{% endfor %}{{ i }}{% endfor %}",
                json!(1),
                "steps",
            ),
            (EscapeContext::Text, "{{ x * 20000000 }}", json!("a"), "bytes"),
            (EscapeContext::Rdf, "?s :{{ x }} ?o", json!("p ?q ; :r"), "part of a name"),
            (
                EscapeContext::Text,
                "{% set n = namespace() %}{% set n.n = n %}{{ n }}",
                json!(1),
                "namespace",
            ),
            (
                EscapeContext::Text,
                &format!("{{{{ 1{} }}}}", "+x".repeat(30_000)),
                json!(1),
                "tags hold more",
            ),
            (EscapeContext::Text, "{% include 'other' %}", json!(1), "include"),
        ] {
            let error = render(escape, text, value).unwrap_err().to_string();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
