//! The `ev:topic` of an External rule: a topic filter of MQTT, whose levels may name fields.

use std::fmt;

use triplewire_sparql::term::Name;

use super::node::{Result, RuleNode};

#[derive(Clone, Debug, PartialEq)]
pub struct Topic(Vec<Level>);

#[derive(Clone, Debug, PartialEq)]
enum Level {
    Text(String),
    /// `+`, or `{{ name }}` with that name.
    Any(Option<Name>),
    /// `#`
    Rest,
}

impl Topic {
    pub(super) fn read(literal: RuleNode<'_>) -> Result<Self> {
        let text = literal.text()?;
        let wrong = || {
            let help = "make each level a text, + or {{ field }}, and perhaps the last one #";
            literal.wrong("an MQTT topic", help)
        };
        let mut levels = Vec::new();
        for level in text.split('/') {
            if levels.last() == Some(&Level::Rest) {
                return Err(wrong());
            }
            levels.push(match level {
                "+" => Level::Any(None),
                "#" => Level::Rest,
                _ if level.starts_with('{') && level.ends_with('}') => {
                    Level::Any(Some(literal.variable(level.trim_matches(['{', '}', ' ']))?))
                }
                _ if level.contains(['+', '#', '{', '}']) => return Err(wrong()),
                _ => Level::Text(level.into()),
            });
        }
        let is_sound = (1..=u16::MAX.into()).contains(&text.len())
            && !text.contains(char::is_control)
            && !text.starts_with("$share/");
        if is_sound { Ok(Self(levels)) } else { Err(wrong()) }
    }

    pub(super) fn fields(&self) -> impl Iterator<Item = &Name> {
        self.0
            .iter()
            .filter_map(|level| if let Level::Any(name) = level { name.as_ref() } else { None })
    }

    /// If the filter matches a message's topic, gives each field with its level of that topic.
    pub fn matches<'t>(&self, topic: &'t str) -> Option<Vec<(&Name, &'t str)>> {
        if topic.starts_with('$') && !self.is_reserved() {
            return None;
        }
        let mut fields = Vec::new();
        let mut parts = topic.split('/');
        for level in &self.0 {
            match (level, parts.next()) {
                (Level::Rest, _) => return Some(fields),
                (Level::Any(name), Some(part)) => {
                    fields.extend(name.iter().map(|name| (name, part)))
                }
                (Level::Text(text), Some(part)) if text == part => {}
                _ => return None,
            }
        }
        parts.next().is_none().then_some(fields)
    }

    /// Whether it matches a topic that a template can give.
    pub(super) fn may_match(&self, template: &str) -> bool {
        let level = |text: &str| match text.contains('{') {
            true => Level::Any(None),
            false => Level::Text(text.into()),
        };
        self.merged_with(&Self(template.split('/').map(level).collect())).is_some()
    }

    /// If some topic matches both filters, gives a filter that matches all that either does.
    pub fn merged_with(&self, other: &Self) -> Option<Self> {
        if self.is_reserved() != other.is_reserved() {
            return None;
        }
        let mut levels = Vec::new();
        loop {
            levels.push(match (self.0.get(levels.len()), other.0.get(levels.len())) {
                (None, None) => return Some(Self(levels)),
                (Some(Level::Rest), _) | (_, Some(Level::Rest)) => {
                    levels.push(Level::Rest);
                    return Some(Self(levels));
                }
                (Some(Level::Text(own)), Some(Level::Text(other))) => {
                    (own == other).then(|| Level::Text(own.clone()))?
                }
                (Some(_), Some(_)) => Level::Any(None),
                _ => return None,
            });
        }
    }

    /// No wildcard matches the first level of a broker's own topics.
    fn is_reserved(&self) -> bool {
        matches!(self.0.first(), Some(Level::Text(text)) if text.starts_with('$'))
    }
}

/// The filter as a broker takes it.
impl fmt::Display for Topic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let levels = self.0.iter().map(|level| match level {
            Level::Text(text) => text,
            Level::Any(_) => "+",
            Level::Rest => "#",
        });
        formatter.write_str(&Vec::from_iter(levels).join("/"))
    }
}
