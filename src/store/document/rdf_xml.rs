//! The grammar of RDF/XML, section 7 of its standard, over a tree that an XML library has read.

use std::collections::HashSet;
use std::fmt::Display;
use std::rc::Rc;

use oxiri::Iri;
use oxrdf::vocab::rdf;
use oxrdf::{
    BlankNode, GraphName, Literal, NamedNode, NamedNodeRef, NamedOrBlankNode, Quad, Term, Triple,
};
use roxmltree::{Attribute, Children, Document, NS_XML_URI, Node};
use triplewire_sparql::limits::{Syntax, memory};
use triplewire_sparql::term::lexical::{self, is_name_char, is_name_start};

use super::{Collector, ParseError, xml_literal};
use crate::xml::ITS;

const RDF: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";
/// The names in RDF's namespace that are neither classes nor properties.
const SYNTAX_NAMES: [&str; 13] = [
    "version",
    "annotation",
    "annotationNodeID",
    "RDF",
    "ID",
    "about",
    "parseType",
    "resource",
    "nodeID",
    "datatype",
    "aboutEach",
    "aboutEachPrefix",
    "bagID",
];
/// The attributes that old documents write without a namespace.
const UNQUALIFIED_NAMES: [&str; 5] = ["ID", "about", "resource", "parseType", "type"];

type Result<T> = std::result::Result<T, ParseError>;

pub fn read(tree: &Document<'_>, base: Iri<String>, quads: &mut Collector<'_>) -> Result<()> {
    let mut reader =
        TreeReader { quads, ids: HashSet::new(), open: Vec::new(), quoted: Vec::new() };
    let root = tree.root_element();
    let scope = XmlScope { base: base.into(), language: None, direction: None, has_version: false };
    if rdf_name(root) != Some("RDF") {
        reader.node(root, &scope)?;
        return reader.finish();
    }
    let scope = scope.inside(root)?;
    for element in elements(root)? {
        reader.node(element, &scope)?;
        reader.finish()?;
    }
    Ok(())
}

/// What `xml:base`, `xml:lang`, `its:dir` and `rdf:version` say of an element.
#[derive(Clone)]
struct XmlScope<'a> {
    base: Rc<Iri<String>>,
    language: Option<&'a str>,
    direction: Option<&'a str>,
    /// Without `rdf:version`, a direction is ignored.
    has_version: bool,
}

impl<'a> XmlScope<'a> {
    fn inside(&self, element: Node<'a, '_>) -> Result<Self> {
        let mut scope = self.clone();
        if let Some(base) = element.attribute((NS_XML_URI, "base")) {
            scope.base = Iri::parse_unchecked(self.resolve(element, base)?.into_string()).into();
        }
        if let Some(language) = element.attribute((NS_XML_URI, "lang")) {
            scope.language = Some(language).filter(|tag| !tag.is_empty());
        }
        match element.attribute((ITS, "dir")) {
            Some(direction @ ("ltr" | "rtl")) => scope.direction = Some(direction),
            Some("") => scope.direction = None,
            Some(other) => {
                return Err(error_at(element, format!("its:dir is {other:?}, not ltr or rtl")));
            }
            None => {}
        }
        scope.has_version |= element.has_attribute((RDF, "version"));
        Ok(scope)
    }

    fn resolve(&self, element: Node<'_, '_>, reference: &str) -> Result<NamedNode> {
        lexical::resolve(&self.base, reference).map_err(|cause| error_at(element, cause))
    }

    fn literal(&self, text: &str) -> Literal {
        match (self.language, self.direction.filter(|_| self.has_version)) {
            (Some(tag), Some(direction)) => {
                lexical::with_full_tag(text, &format!("{tag}--{direction}"))
            }
            (Some(tag), None) => Literal::new_language_tagged_literal_unchecked(text, tag),
            (None, _) => text.into(),
        }
    }
}

/// An element whose children are the properties of a subject.
struct Description<'a, 'input> {
    subject: NamedOrBlankNode,
    scope: XmlScope<'a>,
    children: Children<'a, 'input>,
    /// How many of the children so far were `rdf:li`.
    items: usize,
}

struct TreeReader<'a, 'input, 'q, 'd> {
    quads: &'q mut Collector<'d>,
    /// The IRIs that `rdf:ID` has given.
    ids: HashSet<NamedNode>,
    /// The descriptions whose properties are not all read. A list lets them nest without recursion.
    open: Vec<Description<'a, 'input>>,
    /// The triples so far of each triple term that is being read. They are not asserted.
    quoted: Vec<Vec<Triple>>,
}

impl<'a, 'input> TreeReader<'a, 'input, '_, '_> {
    /// Reads the properties of all open descriptions.
    fn finish(&mut self) -> Result<()> {
        while let Some(description) = self.open.last_mut() {
            let Some(element) = description.children.find(Node::is_element) else {
                self.open.pop();
                continue;
            };
            let predicate = if rdf_name(element) == Some("li") {
                description.items += 1;
                NamedNode::new_unchecked(format!("{RDF}_{}", description.items))
            } else {
                element_iri(element, "Description")?
            };
            let subject = description.subject.clone();
            let scope = description.scope.inside(element)?;
            self.property(element, subject, predicate, scope)?;
        }
        Ok(())
    }

    /// Reads a node element, but for its children, and gives its subject.
    fn node(
        &mut self,
        element: Node<'a, 'input>,
        outer: &XmlScope<'a>,
    ) -> Result<NamedOrBlankNode> {
        let scope = outer.inside(element)?;
        let class = element_iri(element, "li")?;
        let attributes = Attributes::of(element, &["ID", "nodeID", "about"])?;
        let subject =
            match (attributes.get("ID"), attributes.get("nodeID"), attributes.get("about")) {
                (Some(id), None, None) => self.id(element, id, &scope)?.into(),
                (None, Some(label), None) => BlankNode::new_unchecked(name(element, label)?).into(),
                (None, None, Some(about)) => scope.resolve(element, about)?.into(),
                (None, None, None) => NamedOrBlankNode::from(BlankNode::default()),
                _ => {
                    return Err(error_at(
                        element,
                        "it has more than one of rdf:ID, rdf:nodeID and rdf:about",
                    ));
                }
            };
        if rdf_name(element) != Some("Description") {
            self.add(element, &subject, rdf::TYPE, class.into())?;
        }
        self.add_attributes(element, &subject, &attributes, &scope)?;
        self.describe(element, subject.clone(), scope)?;
        Ok(subject)
    }

    /// Queues the children of an element as the properties of a subject.
    fn describe(
        &mut self,
        element: Node<'a, 'input>,
        subject: NamedOrBlankNode,
        scope: XmlScope<'a>,
    ) -> Result<()> {
        elements(element).map(drop)?;
        self.open.push(Description { subject, scope, children: element.children(), items: 0 });
        Ok(())
    }

    fn property(
        &mut self,
        element: Node<'a, 'input>,
        subject: NamedOrBlankNode,
        predicate: NamedNode,
        scope: XmlScope<'a>,
    ) -> Result<()> {
        let allowed =
            ["ID", "parseType", "datatype", "resource", "nodeID", "annotation", "annotationNodeID"];
        let attributes = Attributes::of(element, &allowed)?;
        let object = self.object(element, &attributes, &scope)?;
        let reifier = match (attributes.get("annotation"), attributes.get("annotationNodeID")) {
            (Some(iri), None) => Some(NamedOrBlankNode::from(scope.resolve(element, iri)?)),
            (None, Some(label)) => Some(BlankNode::new_unchecked(name(element, label)?).into()),
            (None, None) => None,
            _ => {
                return Err(error_at(
                    element,
                    "it has both rdf:annotation and rdf:annotationNodeID",
                ));
            }
        };
        if let Some(reifier) = reifier {
            let triple = Triple::new(subject.clone(), predicate.clone(), object.clone());
            self.add(element, &reifier, rdf::REIFIES, triple.into())?;
        }
        if let Some(id) = attributes.get("ID") {
            let statement = self.id(element, id, &scope)?.into();
            self.add(element, &statement, rdf::TYPE, rdf::STATEMENT.into())?;
            self.add(element, &statement, rdf::SUBJECT, subject.clone().into())?;
            self.add(element, &statement, rdf::PREDICATE, predicate.clone().into())?;
            self.add(element, &statement, rdf::OBJECT, object.clone())?;
        }
        self.add(element, &subject, predicate.as_ref(), object)
    }

    /// The object of a property element.
    fn object(
        &mut self,
        element: Node<'a, 'input>,
        attributes: &Attributes<'a>,
        scope: &XmlScope<'a>,
    ) -> Result<Term> {
        let names_node = attributes.get("resource").or(attributes.get("nodeID")).is_some()
            || !attributes.properties.is_empty();
        let datatype = attributes.get("datatype");
        let parse_type = attributes.get("parseType");
        if usize::from(names_node) + datatype.iter().chain(&parse_type).count() > 1 {
            return Err(error_at(element, "its attributes give it two different kinds of object"));
        }
        match parse_type {
            Some("Resource") => {
                let node = BlankNode::default();
                self.describe(element, node.clone().into(), scope.clone())?;
                return Ok(node.into());
            }
            Some("Collection") => return self.collection(element, scope),
            Some("Triple") => return self.triple_term(element, scope),
            Some(_) => {
                let content = xml_literal::canonical(element)?;
                return Ok(Literal::new_typed_literal(content, rdf::XML_LITERAL).into());
            }
            None => {}
        }
        if element.first_element_child().is_some() {
            return match Vec::from_iter(elements(element)?)[..] {
                [only] if !names_node && datatype.is_none() => Ok(self.node(only, scope)?.into()),
                _ => Err(error_at(element, "it has more than one object")),
            };
        }
        if names_node {
            elements(element).map(drop)?;
            return self.named_object(element, attributes, scope).map(Term::from);
        }
        let texts = element.children().filter(Node::is_text).filter_map(|child| child.text());
        let text = String::from_iter(texts);
        Ok(match datatype {
            Some(datatype) => {
                Literal::new_typed_literal(text, scope.resolve(element, datatype)?).into()
            }
            None => scope.literal(&text).into(),
        })
    }

    /// The object of an empty property element, which its attributes name and describe.
    fn named_object(
        &mut self,
        element: Node<'a, 'input>,
        attributes: &Attributes<'a>,
        scope: &XmlScope<'a>,
    ) -> Result<NamedOrBlankNode> {
        let object = match (attributes.get("resource"), attributes.get("nodeID")) {
            (Some(resource), None) => scope.resolve(element, resource)?.into(),
            (None, Some(label)) => BlankNode::new_unchecked(name(element, label)?).into(),
            (None, None) => NamedOrBlankNode::from(BlankNode::default()),
            _ => return Err(error_at(element, "it has both rdf:resource and rdf:nodeID")),
        };
        self.add_attributes(element, &object, attributes, scope)?;
        Ok(object)
    }

    fn triple_term(&mut self, element: Node<'a, 'input>, scope: &XmlScope<'a>) -> Result<Term> {
        if !scope.has_version {
            return Err(error_at(element, "a triple term needs rdf:version=\"1.2\""));
        }
        let outer = std::mem::take(&mut self.open);
        self.quoted.push(Vec::new());
        Syntax::get().check_triple_depth(self.quoted.len())?;
        for child in elements(element)? {
            self.node(child, scope)?;
        }
        self.finish()?;
        self.open = outer;
        match <[Triple; 1]>::try_from(self.quoted.pop().unwrap_or_default()) {
            Ok([triple]) => Ok(triple.into()),
            Err(_) => Err(error_at(element, "a triple term must have exactly one triple")),
        }
    }

    fn collection(&mut self, element: Node<'a, 'input>, scope: &XmlScope<'a>) -> Result<Term> {
        let mut list = NamedOrBlankNode::from(rdf::NIL.into_owned());
        for member in elements(element)?.rev() {
            let cell = NamedOrBlankNode::from(BlankNode::default());
            let first = self.node(member, scope)?;
            self.add(member, &cell, rdf::FIRST, first.into())?;
            self.add(member, &cell, rdf::REST, list.into())?;
            list = cell;
        }
        Ok(list.into())
    }

    fn id(&mut self, element: Node<'_, '_>, id: &str, scope: &XmlScope<'_>) -> Result<NamedNode> {
        let iri = scope.resolve(element, &format!("#{}", name(element, id)?))?;
        if !self.ids.insert(iri.clone()) {
            return Err(error_at(element, format!("the rdf:ID {id:?} is used twice")));
        }
        Ok(iri)
    }

    fn add_attributes(
        &mut self,
        element: Node<'_, '_>,
        subject: &NamedOrBlankNode,
        attributes: &Attributes<'_>,
        scope: &XmlScope<'_>,
    ) -> Result<()> {
        for (predicate, value) in &attributes.properties {
            let is_class = *predicate == rdf::TYPE;
            let object = if is_class {
                scope.resolve(element, value)?.into()
            } else {
                scope.literal(value).into()
            };
            self.add(element, subject, predicate.as_ref(), object)?;
        }
        Ok(())
    }

    fn add(
        &mut self,
        element: Node<'_, '_>,
        subject: &NamedOrBlankNode,
        predicate: NamedNodeRef<'_>,
        object: Term,
    ) -> Result<()> {
        if let Some(triples) = self.quoted.last_mut() {
            triples.push(Triple::new(subject.clone(), predicate, object));
            return Ok(());
        }
        let quad = Quad::new(subject.clone(), predicate, object, GraphName::DefaultGraph);
        self.quads.add(quad).map_err(|error| match error {
            ParseError::Term(cause) => error_at(element, cause),
            other => other,
        })
    }
}

/// The attributes of an element, without those of XML itself.
struct Attributes<'a> {
    /// The attributes of RDF's syntax, by their local names.
    syntax: Vec<(&'a str, &'a str)>,
    properties: Vec<(NamedNode, &'a str)>,
}

impl<'a> Attributes<'a> {
    /// `allowed` are the attributes of RDF's syntax that this kind of element may have.
    fn of(element: Node<'a, '_>, allowed: &[&str]) -> Result<Self> {
        let mut attributes = Self { syntax: Vec::new(), properties: Vec::new() };
        for attribute in element.attributes().filter(|attribute| !is_reserved(element, attribute)) {
            let local = attribute.name();
            let namespace =
                attribute.namespace().or(UNQUALIFIED_NAMES.contains(&local).then_some(RDF));
            let Some(namespace) = namespace else {
                return Err(error_at(element, format!("its attribute {local} has no namespace")));
            };
            let is_syntax = SYNTAX_NAMES.contains(&local) || ["li", "Description"].contains(&local);
            if namespace != RDF || !is_syntax {
                let predicate = NamedNode::new_unchecked([namespace, local].concat());
                attributes.properties.push((predicate, attribute.value()));
            } else if allowed.contains(&local) {
                attributes.syntax.push((local, attribute.value()));
            } else {
                return Err(error_at(
                    element,
                    format!("it may not have the attribute rdf:{local}"),
                ));
            }
        }
        // A long namespace is copied into each of them.
        memory::check_available(
            attributes.properties.iter().map(|(iri, _)| iri.as_str().len()).sum(),
        )?;
        Ok(attributes)
    }

    fn get(&self, name: &str) -> Option<&'a str> {
        self.syntax.iter().find(|(local, _)| *local == name).map(|(_, value)| *value)
    }
}

/// Whether an attribute is one of the scope, or XML's own. XML keeps all names that start with `xml`.
fn is_reserved(element: Node<'_, '_>, attribute: &Attribute<'_, '_>) -> bool {
    if let (Some(RDF), "version") | (Some(ITS), "version" | "dir") =
        (attribute.namespace(), attribute.name())
    {
        return true;
    }
    let written = &element.document().input_text()[attribute.range_qname()];
    written.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("xml"))
}

/// The children of an element that may have only white space between them.
fn elements<'a, 'input>(
    parent: Node<'a, 'input>,
) -> Result<impl DoubleEndedIterator<Item = Node<'a, 'input>>> {
    let mut texts = parent.children().filter(Node::is_text).filter_map(|child| child.text());
    if let Some(text) = texts.find(|text| !text.trim_ascii().is_empty()) {
        let start: String = text.trim_ascii().chars().take(30).collect();
        let help = "markup in a literal needs rdf:parseType=\"Literal\"";
        return Err(error_at(parent, format!("it may not have the text {start:?} here; {help}")));
    }
    Ok(parent.children().filter(Node::is_element))
}

/// The local name of an element in RDF's namespace.
fn rdf_name<'a>(element: Node<'a, '_>) -> Option<&'a str> {
    (element.tag_name().namespace() == Some(RDF)).then(|| element.tag_name().name())
}

/// The class or property that an element names. `forbidden` is a name that only the other kind may have.
fn element_iri(element: Node<'_, '_>, forbidden: &str) -> Result<NamedNode> {
    if rdf_name(element).is_some_and(|name| name == forbidden || SYNTAX_NAMES.contains(&name)) {
        return Err(error_at(element, "it may not stand here"));
    }
    let name = element.tag_name();
    let namespace = name.namespace().ok_or_else(|| error_at(element, "it has no namespace"))?;
    Ok(NamedNode::new_unchecked([namespace, name.name()].concat()))
}

/// The value of `rdf:ID` or `rdf:nodeID`, which must be an XML name without a colon.
fn name<'v>(element: Node<'_, '_>, value: &'v str) -> Result<&'v str> {
    let is_name = value.starts_with(|c| is_name_start(c) || c == '_')
        && value.chars().all(|c| is_name_char(c) || c == '.');
    if is_name {
        Ok(value)
    } else {
        Err(error_at(element, format!("{value:?} is not an XML name")))
    }
}

fn error_at(element: Node<'_, '_>, cause: impl Display) -> ParseError {
    let line = element.document().text_pos_at(element.range().start).row as usize;
    let cause = format!("in <{}>: {cause}", xml_literal::qualified_name(element));
    ParseError::At { line, cause }
}
