//! Finds the shapes that have targets, and reads them and all that they refer to.

mod core;
mod graph;
mod links;
mod paths;
mod sparql;

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use oxrdf::vocab::rdfs;
use oxrdf::{BlankNode, NamedNode, NamedNodeRef, Term};

use super::model::{Links, Shape, ShapeId, Shapes, Target};
use super::path::Path;
use super::sh;
use crate::term::{Value, digest};
use graph::{Node, Result};
pub use graph::{ShapeError, ShapesGraph};
use sparql::Component;

const OWL_CLASS: NamedNodeRef<'_> =
    NamedNodeRef::new_unchecked("http://www.w3.org/2002/07/owl#Class");

const TARGETS: [&str; 5] =
    ["targetNode", "targetClass", "targetSubjectsOf", "targetObjectsOf", "target"];

/// The properties of a shape that are no constraints by themselves. A shape may also be its own `sh:sparql`, and a
/// component's parameter.
const OTHER_TERMS: &str = "path property severity message deactivated flags ignoredProperties qualifiedValueShape \
    qualifiedValueShapesDisjoint sparql name description order group defaultValue rule select prefixes declare \
    optional labelTemplate";

impl<'g> ShapesGraph<'g> {
    /// Whether a term has a target, and so can be given to [`Self::load`].
    pub fn has_target(&'g self, shape: &Term) -> bool {
        self.find(shape).is_some_and(has_target)
    }

    /// Reads all shapes, or else validates only the targets of some.
    pub fn load(&'g self, only: Option<&[Term]>) -> Result<Shapes> {
        if let Some(regime) = self.subjects().flat_map(|node| node.all("entailment")).next() {
            return Err(
                regime.error("sh:entailment is not supported", "remove it, and infer with a view")
            );
        }
        let roots = match only {
            Some(shapes) => Vec::from_iter(shapes.iter().filter_map(|shape| self.find(shape))),
            None => {
                self.subjects().filter(|node| is_declared(*node)).try_for_each(check_terms)?;
                self.subjects().filter(|node| has_target(*node)).collect()
            }
        };
        let mut loader = Loader {
            components: sparql::components(self)?,
            found: IndexMap::new(),
            owner: String::new(),
            labels: HashMap::new(),
        };
        for root in roots {
            loader.shape_id(root)?;
        }
        let root_count = loader.found.len();
        let mut shapes = Vec::new();
        while let Some((_, (node, owner))) = loader.found.get_index(shapes.len()) {
            shapes.push(loader.read(*node, &owner.clone(), shapes.len() < root_count)?);
        }
        links::add(&mut shapes)?;
        Ok(Shapes(shapes))
    }
}

struct Loader<'g> {
    components: Vec<Component<'g>>,
    /// The shapes in the order of their ids, each with the name of the shape that first referred to it.
    found: IndexMap<&'g Term, (Node<'g>, String)>,
    /// The name of the shape that is being read.
    owner: String,
    /// How many blank shapes have each owner and path.
    labels: HashMap<[String; 2], usize>,
}

impl<'g> Loader<'g> {
    /// The id of a shape, which is read later if it is new.
    fn shape_id(&mut self, node: Node<'g>) -> Result<ShapeId> {
        if !node.term.is_named_node() && !node.term.is_blank_node() {
            return Err(node.wrong("a shape"));
        }
        let entry = self.found.entry(node.term);
        let id = entry.index();
        entry.or_insert_with(|| (node, self.owner.clone()));
        Ok(id)
    }

    fn read(&mut self, node: Node<'g>, owner: &str, is_root: bool) -> Result<Shape> {
        let path = node.one("path")?.map_or(Ok(Path::EMPTY), paths::read)?;
        let mut shape = Shape {
            node: self.name(node, owner, &path),
            triple: node.triple,
            is_defined: node.term.is_blank_node() || node.properties().next().is_some(),
            path: path.into(),
            targets: Vec::new(),
            constraints: Vec::new(),
            properties: Vec::new(),
            severity: node.one("severity")?.map_or(Ok(sh("Violation")), severity)?,
            messages: node.messages()?,
            links: Links::default(),
        };
        if node.is_set("deactivated")? {
            return Ok(shape);
        }
        check_terms(node)?;
        self.owner = shape.node.text();
        if is_root {
            shape.targets = targets(node)?;
        }
        shape.constraints = self.core_constraints(node, &shape.path)?;
        shape.constraints.extend(sparql::constraints(node, &shape, &self.components)?);
        for property in node.all("property") {
            if property.one("path")?.is_none() {
                let message = format!("the property shape {property} has no sh:path");
                return Err(property.error(message, "add one, or use sh:node"));
            }
            shape.properties.push(self.shape_id(property)?);
        }
        Ok(shape)
    }

    /// A parser gives `[ … ]` a new label each time, but a result from before a reload must match its repair.
    fn name(&mut self, node: Node<'g>, owner: &str, path: &Path) -> Value {
        if node.term.is_named_node() {
            return node.value();
        }
        let place = [owner.to_owned(), path.to_string()];
        let count = self.labels.entry(place.clone()).or_default();
        *count += 1;
        let label = digest(place.into_iter().chain([count.to_string()]));
        Value::new(BlankNode::new_unchecked(format!("shape{:016x}", label as u64)))
    }
}

/// Only `sh:Violation` refuses a write, so a misspelling of it must not pass for a severity of the user's own.
fn severity(value: Node<'_>) -> Result<NamedNode> {
    match value.sh_name() {
        None | Some("Violation" | "Warning" | "Info") => value.iri().cloned(),
        Some(name) => Err(value.error(
            format!("SHACL has no severity sh:{name}"),
            "use sh:Violation, sh:Warning or sh:Info",
        )),
    }
}

fn is_declared(node: Node<'_>) -> bool {
    node.is_a_sh("NodeShape") || node.is_a_sh("PropertyShape")
}

/// Whether a shape is a class too, and so has its instances as targets.
fn is_class(node: Node<'_>) -> bool {
    let has_constraint = node.properties().filter_map(Node::property).any(|name| {
        ["property", "sparql"]
            .into_iter()
            .chain(core::PARAMETERS.split(' '))
            .any(|parameter| parameter == name)
    });
    (is_declared(node) || has_constraint) && (node.is_a(rdfs::CLASS) || node.is_a(OWL_CLASS))
}

fn has_target(node: Node<'_>) -> bool {
    node.properties().filter_map(Node::property).any(|name| TARGETS.contains(&name))
        || is_class(node)
}

/// Refuses a property of SHACL that is misspelt or from a later version, since its constraint would go unchecked.
fn check_terms(shape: Node<'_>) -> Result<()> {
    let known =
        || TARGETS.into_iter().chain(core::PARAMETERS.split(' ')).chain(OTHER_TERMS.split(' '));
    for value in shape.properties() {
        let Some(name) = value.property().filter(|name| known().all(|own| own != *name)) else {
            continue;
        };
        if shape.is_set("deactivated")? {
            break;
        }
        let help = match known().find(|own| own.eq_ignore_ascii_case(name)) {
            Some(meant) => format!("did you mean sh:{meant}?"),
            None => "use the terms of SHACL Core and SHACL-SPARQL".into(),
        };
        return Err(value.error(format!("a shape with sh:{name} cannot be checked"), help));
    }
    Ok(())
}

fn targets(shape: Node<'_>) -> Result<Vec<Target>> {
    let mut targets = Vec::from_iter(is_class(shape).then(|| Target::Class(shape.value())));
    let mut nodes = IndexSet::new();
    for value in shape.properties() {
        let iri = || value.iri().map(|_| value.value());
        match value.property() {
            Some("targetNode") => _ = nodes.insert(value.value()),
            Some("targetClass") => targets.push(Target::Class(iri()?)),
            Some("targetSubjectsOf") => targets.push(Target::SubjectsOf(iri()?)),
            Some("targetObjectsOf") => targets.push(Target::ObjectsOf(iri()?)),
            Some("target") => targets.push(sparql::target(value)?),
            _ => {}
        }
    }
    targets.extend((!nodes.is_empty()).then_some(Target::Nodes(nodes)));
    Ok(targets)
}
