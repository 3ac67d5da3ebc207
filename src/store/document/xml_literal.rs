//! The lexical form of an XML literal: its content in Exclusive XML Canonicalization, with comments.

use std::collections::BTreeMap;

use roxmltree::{Node, NodeType};
use triplewire_sparql::limits::{LimitExceeded, memory};

/// An element whose end tag is not written yet.
struct OpenElement<'a, 'input> {
    element: Node<'a, 'input>,
    /// How many declarations were in force before its own.
    outer_declarations: usize,
}

#[derive(Default)]
struct CanonicalWriter<'a, 'input> {
    output: String,
    open: Vec<OpenElement<'a, 'input>>,
    /// The prefixes that the open elements declare, with their namespaces, the innermost last.
    declarations: Vec<(&'a str, &'a str)>,
}

pub fn canonical(parent: Node<'_, '_>) -> Result<String, LimitExceeded> {
    let mut writer = CanonicalWriter::default();
    for node in parent.descendants().skip(1) {
        writer.close_up_to(node.parent());
        match node.node_type() {
            NodeType::Element => writer.start(node),
            NodeType::Text => writer.escape(node.text().unwrap_or_default(), "&<>\r"),
            NodeType::Comment => {
                writer.output.extend(["<!--", node.text().unwrap_or_default(), "-->"])
            }
            NodeType::PI | NodeType::Root => {
                let Some(instruction) = node.pi() else { continue };
                let space = if instruction.value.is_some() { " " } else { "" };
                writer.output.extend([
                    "<?",
                    instruction.target,
                    space,
                    instruction.value.unwrap_or_default(),
                    "?>",
                ]);
            }
        }
        // Each element may repeat the declaration of a long namespace.
        memory::check_available(writer.output.len())?;
    }
    writer.close_up_to(None);
    Ok(writer.output)
}

/// The name of an element with the prefix that it was written with.
pub fn qualified_name<'input>(element: Node<'_, 'input>) -> &'input str {
    let tag = &element.document().input_text()[element.range().start + 1..];
    tag.split([' ', '\t', '\r', '\n', '/', '>']).next().unwrap_or_default()
}

impl<'a, 'input> CanonicalWriter<'a, 'input> {
    fn start(&mut self, element: Node<'a, 'input>) {
        let name = qualified_name(element);
        let own_prefix = name.split_once(':').map_or("", |(prefix, _)| prefix);
        let mut used =
            BTreeMap::from([(own_prefix, element.tag_name().namespace().unwrap_or_default())]);
        let mut attributes = BTreeMap::new();
        for attribute in element.attributes() {
            let written = &element.document().input_text()[attribute.range_qname()];
            let namespace = attribute.namespace().unwrap_or_default();
            if let Some((prefix, _)) =
                written.split_once(':').filter(|(prefix, _)| *prefix != "xml")
            {
                used.insert(prefix, namespace);
            }
            attributes.insert((namespace, attribute.name()), (written, attribute.value()));
        }
        self.open.push(OpenElement { element, outer_declarations: self.declarations.len() });
        self.output.extend(["<", name]);
        for (prefix, namespace) in used {
            let in_force = self.declarations.iter().rfind(|(declared, _)| *declared == prefix);
            if in_force.map_or("", |(_, namespace)| namespace) != namespace {
                self.declarations.push((prefix, namespace));
                let colon = if prefix.is_empty() { "" } else { ":" };
                self.attribute(&["xmlns", colon, prefix].concat(), namespace);
            }
        }
        for (name, value) in attributes.into_values() {
            self.attribute(name, value);
        }
        self.output.push('>');
    }

    fn attribute(&mut self, name: &str, value: &str) {
        self.output.extend([" ", name, "=\""]);
        self.escape(value, "&<\"\t\n\r");
        self.output.push('"');
    }

    /// Writes the end tags of the open elements inside `ancestor`.
    fn close_up_to(&mut self, ancestor: Option<Node<'a, 'input>>) {
        while let Some(closed) = self.open.pop_if(|open| Some(open.element) != ancestor) {
            self.declarations.truncate(closed.outer_declarations);
            self.output.extend(["</", qualified_name(closed.element), ">"]);
        }
    }

    fn escape(&mut self, text: &str, special: &str) {
        for c in text.chars() {
            match c {
                _ if !special.contains(c) => self.output.push(c),
                '&' => self.output.push_str("&amp;"),
                '<' => self.output.push_str("&lt;"),
                '>' => self.output.push_str("&gt;"),
                '"' => self.output.push_str("&quot;"),
                _ => self.output.push_str(&format!("&#x{:X};", u32::from(c))),
            }
        }
    }
}
