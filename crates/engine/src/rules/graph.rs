//! The triples of all rule files, each with the place where it was written.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use oxrdf::vocab::rdf;
use oxrdf::{BlankNode, NamedNode, NamedNodeRef, Term, Triple};
use oxttl::TurtleParser;
use triplewire_sparql::limits::Syntax;

use super::node::RuleNode;
use super::vocabulary::EV;
use super::{Problem, Problems, RuleDocument};

/// How SHACL spells a prefix in RDF.
pub const DECLARE: NamedNodeRef<'_> =
    NamedNodeRef::new_unchecked("http://www.w3.org/ns/shacl#declare");
pub const PREFIX: NamedNodeRef<'_> =
    NamedNodeRef::new_unchecked("http://www.w3.org/ns/shacl#prefix");
pub const NAMESPACE: NamedNodeRef<'_> =
    NamedNodeRef::new_unchecked("http://www.w3.org/ns/shacl#namespace");

pub type Prefixes = BTreeMap<String, String>;

pub struct Statement {
    pub subject: Term,
    pub predicate: NamedNode,
    pub object: Term,
    pub source: usize,
    /// The end of the line on which the parser completed the triple.
    pub offset: usize,
    /// The prefixes that were in force on that line.
    pub prefixes: Arc<Prefixes>,
    /// Whether the loader has given the triple a meaning. An `ev:` triple without one is reported.
    pub read: Cell<bool>,
}

impl Statement {
    /// The predicate's local name, if it is of the event ontology.
    pub fn term(&self) -> Option<&str> {
        self.predicate.as_str().strip_prefix(EV)
    }

    /// Whether it may be part of a SHACL shape, whose own components can give any predicate a meaning.
    pub fn may_be_of_shape(&self) -> bool {
        !self.may_be_read() || self.predicate == DECLARE
    }

    /// Whether the loader may look at it for anything but a shape.
    pub fn may_be_read(&self) -> bool {
        let is_class = matches!(&self.object, Term::NamedNode(iri) if iri.as_str().starts_with(EV));
        self.term().is_some()
            || (self.predicate == rdf::TYPE && is_class)
            || [rdf::FIRST, rdf::REST, DECLARE, PREFIX, NAMESPACE]
                .contains(&self.predicate.as_ref())
    }
}

pub struct Graph {
    pub sources: Vec<Arc<RuleDocument>>,
    /// The prefixes that hold at the end of each source, and those of its `sh:declare`s.
    pub prefixes: Vec<Arc<Prefixes>>,
    /// The limits that the SPARQL of each source is held to.
    pub syntax: Vec<&'static Syntax>,
    /// Faults in the SPARQL of stored sources, which would be errors in new ones.
    pub tolerated: RefCell<BTreeMap<String, Problem>>,
    pub statements: Vec<Statement>,
    by_subject: HashMap<Term, Vec<usize>>,
    first_use: HashMap<Term, usize>,
}

impl Graph {
    /// The blank nodes differ from those of the `earlier` sources that were parsed before these.
    pub fn parse(sources: Vec<Arc<RuleDocument>>, earlier: usize) -> Result<Self, Problems> {
        let count = sources.len();
        let mut graph = Self {
            sources,
            prefixes: Vec::new(),
            syntax: vec![Syntax::configured(); count],
            tolerated: RefCell::default(),
            statements: Vec::new(),
            by_subject: HashMap::new(),
            first_use: HashMap::new(),
        };
        let mut seen = HashSet::new();
        Problems::check(
            (0..count).filter_map(|source| graph.add(source, earlier, &mut seen).err()),
        )?;
        for (source, name, iri) in
            graph.declarations().map_err(|problem| Problems(vec![problem]))?
        {
            Arc::make_mut(&mut graph.prefixes[source]).entry(name).or_insert(iri);
        }
        Ok(graph)
    }

    fn declarations(&self) -> Result<Vec<(usize, String, String)>, Problem> {
        let mut found = BTreeMap::new();
        for statement in self.statements.iter().filter(|statement| statement.predicate == DECLARE) {
            let part = |property| {
                let value = RuleNode::object(self, statement).values(property).next()?;
                value.iri().or(value.text().ok())
            };
            let (Some(name), Some(iri)) = (part(PREFIX), part(NAMESPACE)) else { continue };
            if let Some(other) =
                found.insert((statement.source, name), iri).filter(|other| *other != iri)
            {
                let message = format!("the prefix {name}: stands for both <{other}> and <{iri}>");
                return Err(RuleNode::object(self, statement)
                    .problem(message, "use another prefix, or another graph"));
            }
        }
        Ok(found
            .into_iter()
            .map(|((source, name), iri)| (source, name.into(), iri.into()))
            .collect())
    }

    /// Feeds the parser a line at a time, since it tells positions only in errors.
    fn add(
        &mut self,
        index: usize,
        earlier: usize,
        seen: &mut HashSet<[Term; 3]>,
    ) -> Result<(), Problem> {
        let source = &self.sources[index].clone();
        let parser = TurtleParser::new().with_base_iri(&source.base).unwrap_or_default();
        let mut parser = parser.low_level();
        let mut offset = 0;
        let mut prefixes = Arc::<Prefixes>::default();
        for line in source.text.split_inclusive('\n').map(Some).chain([None]) {
            match line {
                Some(line) => parser.extend_from_slice(line.as_bytes()),
                None => parser.end(),
            }
            offset += line.map_or(0, str::len);
            let triples: Result<Vec<_>, _> = std::iter::from_fn(|| parser.parse_next()).collect();
            let triples = triples.map_err(|error| {
                let span =
                    error.location().start.offset as usize..error.location().end.offset as usize;
                let help =
                    "correct the Turtle here or just before; look for a missing `.`, `;` or prefix";
                Problem::new(
                    source,
                    span,
                    format!("Turtle syntax error: {}", error.message()),
                    help.into(),
                )
            })?;
            if parser
                .prefixes()
                .any(|(name, iri)| prefixes.get(name).is_none_or(|known| known != iri))
            {
                prefixes = Arc::new(
                    parser.prefixes().map(|(name, iri)| (name.into(), iri.into())).collect(),
                );
            }
            for Triple { subject, predicate, object } in triples {
                let [subject, object] =
                    [subject.into(), object].map(|term| local_to(earlier + index, term));
                if seen.insert([subject.clone(), predicate.clone().into(), object.clone()]) {
                    self.push(Statement {
                        subject,
                        predicate,
                        object,
                        source: index,
                        offset,
                        prefixes: prefixes.clone(),
                        read: Cell::new(false),
                    });
                }
            }
        }
        self.prefixes.push(prefixes);
        Ok(())
    }

    pub fn push(&mut self, statement: Statement) {
        let index = self.statements.len();
        self.by_subject.entry(statement.subject.clone()).or_default().push(index);
        self.first_use.entry(statement.object.clone()).or_insert(index);
        self.statements.push(statement);
    }

    pub fn all_prefixes(&self) -> Prefixes {
        self.prefixes.iter().flat_map(|prefixes| (**prefixes).clone()).collect()
    }

    pub fn about(&self, subject: &Term) -> impl Iterator<Item = &Statement> + use<'_> {
        self.by_subject.get(subject).into_iter().flatten().map(|index| &self.statements[*index])
    }

    /// The first statement that has `term` as its object.
    pub fn first_use(&self, term: &Term) -> Option<&Statement> {
        self.first_use.get(term).map(|index| &self.statements[*index])
    }
}

/// One label in two files names two blank nodes.
fn local_to(source: usize, term: Term) -> Term {
    match term {
        Term::BlankNode(node) => {
            BlankNode::new_unchecked(format!("f{source}_{}", node.as_str())).into()
        }
        term => term,
    }
}
