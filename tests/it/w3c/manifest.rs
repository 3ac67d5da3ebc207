//! Reads the suite's manifests and data.

use std::fs;
use std::path::{Path, PathBuf};

use oxrdf::vocab::rdf;
use oxrdf::{Dataset, Graph, GraphName, NamedNodeRef, NamedOrBlankNodeRef, Quad, TermRef};
use oxrdfio::{RdfFormat, RdfParser};
use url::Url;

/// A node of a manifest. The suite's vocabularies share no local name that matters here.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub graph: &'a Graph,
    pub term: TermRef<'a>,
}

fn local_name(iri: &str) -> &str {
    iri.rsplit(['#', '/']).next().unwrap()
}

impl<'a> Node<'a> {
    pub fn all(self, property: &str) -> Vec<Self> {
        let subject: NamedOrBlankNodeRef<'_> = match self.term {
            TermRef::NamedNode(iri) => iri.into(),
            TermRef::BlankNode(node) => node.into(),
            TermRef::Literal(_) | TermRef::Triple(_) => return Vec::new(),
        };
        let triples = self
            .graph
            .triples_for_subject(subject)
            .filter(|it| local_name(it.predicate.as_str()) == property);
        triples.map(|triple| Self { term: triple.object, ..self }).collect()
    }

    pub fn find(self, property: &str) -> Option<Self> {
        self.all(property).pop()
    }

    pub fn get(self, property: &str) -> Self {
        self.find(property).unwrap_or_else(|| panic!("{} has no {property}", self.term))
    }

    pub fn list(self, property: &str) -> Vec<Self> {
        let cells = std::iter::successors(self.find(property), |cell| cell.find("rest"));
        cells.filter_map(|cell| cell.find("first")).collect()
    }

    pub fn text(self) -> &'a str {
        match self.term {
            TermRef::NamedNode(iri) => iri.as_str(),
            TermRef::BlankNode(node) => node.as_str(),
            TermRef::Literal(literal) => literal.value(),
            TermRef::Triple(triple) => panic!("{triple} has no text"),
        }
    }

    pub fn local_name(self) -> &'a str {
        local_name(self.text())
    }

    pub fn path(self) -> PathBuf {
        Url::parse(self.text()).unwrap().to_file_path().unwrap()
    }

    /// A query or update, with its own location as its base.
    pub fn sparql(self) -> String {
        format!("BASE {} {}", self.term, fs::read_to_string(self.path()).unwrap())
    }

    /// The quads of this node's `data` and `graphData`.
    pub fn dataset(self) -> Dataset {
        let default = self.all("data").into_iter().map(|file| (file, GraphName::DefaultGraph));
        let named = self.all("graphData").into_iter().map(|graph| {
            let name = NamedNodeRef::new(graph.find("label").unwrap_or(graph).text()).unwrap();
            (graph.find("graph").unwrap_or(graph), name.into_owned().into())
        });
        let quads = default.chain(named).flat_map(|(file, graph_name)| {
            read(&file.path()).into_iter().map(move |quad| match quad.graph_name {
                GraphName::DefaultGraph => Quad { graph_name: graph_name.clone(), ..quad },
                _ => quad,
            })
        });
        quads.collect()
    }
}

pub fn read(path: &Path) -> Vec<Quad> {
    let format = RdfFormat::from_extension(path.extension().unwrap().to_str().unwrap()).unwrap();
    let parser =
        RdfParser::from_format(format).with_base_iri(Url::from_file_path(path).unwrap()).unwrap();
    parser.rename_blank_nodes().for_slice(&fs::read(path).unwrap()).map(Result::unwrap).collect()
}

pub fn graph_of(path: &Path) -> Graph {
    read(path).into_iter().map(oxrdf::Triple::from).collect()
}

pub fn instance<'a>(graph: &'a Graph, class: &str) -> Option<Node<'a>> {
    let mut typed = graph.triples_for_predicate(rdf::TYPE);
    let found = typed.find(|triple| Node { graph, term: triple.object }.local_name() == class)?;
    Some(Node { graph, term: found.subject.into() })
}

/// Visits each test of a manifest and of those that it includes, with a name such as `add/add01`.
pub fn visit(path: &Path, visitor: &mut dyn FnMut(String, Node<'_>)) {
    let graph = graph_of(path);
    let manifest = instance(&graph, "Manifest").unwrap();
    let folder = path.parent().unwrap().file_name().unwrap().display();
    for included in manifest.list("include") {
        // The suites of RDF 1.2 also name those of RDF 1.1, which are not among the test data.
        if !included.text().contains("/rdf11/rdf-") {
            visit(&included.path(), visitor);
        }
    }
    for test in manifest.list("entries") {
        visitor(format!("{folder}/{}", test.local_name()), test);
    }
}
