//! Triples, with their lists of properties, objects and members.

use oxrdf::BlankNode;
use oxrdf::vocab::rdf;
use spargebra::algebra::{GraphPattern, PropertyPathExpression as Path};
use spargebra::term::{NamedNodePattern, TermPattern, TriplePattern};

use super::pattern::join;
use super::term::LiteralUse;
use super::{Reader, Result};
use crate::algebra::leaves;

/// Where triples stand, which decides what they may have.
#[derive(Clone, Copy, PartialEq)]
pub enum Block {
    Pattern,
    /// The template of `CONSTRUCT` or `INSERT`.
    Template,
    DeleteTemplate,
    /// The triples of `DELETE WHERE`, which are both a template and a pattern.
    DeleteWhere,
    InsertData,
    DeleteData,
}

impl Block {
    fn name(self) -> &'static str {
        match self {
            Self::InsertData => "INSERT DATA",
            Self::DeleteData => "DELETE DATA",
            Self::DeleteWhere => "DELETE WHERE",
            Self::DeleteTemplate => "DELETE",
            Self::Pattern | Self::Template => "a pattern",
        }
    }

    pub fn is_data(self) -> bool {
        matches!(self, Self::InsertData | Self::DeleteData)
    }
}

/// What has been read of a block of triples.
pub struct Triples {
    pub block: Block,
    /// The paths so far, joined with the triples between them.
    earlier: GraphPattern,
    /// The triples since the last path.
    pub plain: Vec<TriplePattern>,
}

impl Triples {
    pub fn new(block: Block) -> Self {
        Self { block, earlier: GraphPattern::default(), plain: Vec::new() }
    }

    pub fn into_pattern(self) -> GraphPattern {
        join(self.earlier, GraphPattern::Bgp { patterns: self.plain })
    }

    /// Sequences and reversals become plain triples, as in section 18.2.2.4 of the standard.
    fn add_path(&mut self, subject: TermPattern, path: Path, object: TermPattern) {
        match path {
            Path::NamedNode(iri) => self.plain.push(triple(subject, iri, object)),
            Path::Reverse(inner) => self.add_path(object, *inner, subject),
            Path::Sequence(first, second) => {
                let middle = TermPattern::from(BlankNode::default());
                self.add_path(subject, *first, middle.clone());
                self.add_path(middle, *second, object);
            }
            path => {
                let before = std::mem::replace(self, Self::new(self.block)).into_pattern();
                self.earlier = join(before, GraphPattern::Path { subject, path, object });
            }
        }
    }
}

#[derive(Clone)]
enum Verb {
    Plain(NamedNodePattern),
    Path(Path),
}

impl Verb {
    fn predicate(&self) -> Option<NamedNodePattern> {
        match self {
            Self::Plain(predicate) => Some(predicate.clone()),
            Self::Path(Path::NamedNode(iri)) => Some(iri.clone().into()),
            Self::Path(_) => None,
        }
    }
}

impl Reader<'_> {
    /// Reads a subject and all its properties.
    pub(super) fn triples_of_subject(&mut self, triples: &mut Triples) -> Result<()> {
        let start = self.cursor.offset();
        let (subject, has_triples) = self.node(triples, "a subject")?;
        if triples.block.is_data() && matches!(subject, TermPattern::Literal(_)) {
            return Err(self.cursor.error(start, "a literal cannot be a subject"));
        }
        if triples.block.is_data() && matches!(subject, TermPattern::Triple(_)) {
            let cause =
                "a triple term cannot be a subject; to describe a triple, write << s p o >>";
            return Err(self.cursor.error(start, cause));
        }
        if has_triples && !self.sees_verb() {
            return Ok(());
        }
        self.properties(&subject, triples)
    }

    pub(super) fn properties(
        &mut self,
        subject: &TermPattern,
        triples: &mut Triples,
    ) -> Result<()> {
        loop {
            let before_verb = self.cursor.cost();
            let verb = self.verb(triples.block)?;
            let after_verb = self.cursor.cost();
            loop {
                let (object, _) = self.node(triples, "an object")?;
                self.cursor.reserve(size(subject))?;
                let annotated = self.sees_annotation().then(|| object.clone());
                match verb.clone() {
                    Verb::Plain(predicate) => {
                        triples.plain.push(triple(subject.clone(), predicate, object));
                    }
                    Verb::Path(path) => triples.add_path(subject.clone(), path, object),
                }
                if let Some(object) = annotated {
                    let predicate = verb.predicate().ok_or_else(|| {
                        self.cursor.error(self.cursor.offset(), "a path cannot be annotated")
                    })?;
                    self.annotations(&triple(subject.clone(), predicate, object), triples)?;
                }
                if !self.cursor.eat(",")? {
                    break;
                }
                self.cursor.repeat(before_verb, after_verb)?;
            }
            let mut has_semicolon = false;
            while self.cursor.eat(";")? {
                has_semicolon = true;
            }
            if !has_semicolon || !self.sees_verb() {
                return Ok(());
            }
        }
    }

    fn sees_verb(&self) -> bool {
        self.cursor.rest().starts_with(['<', 'a', '^', '!', '('])
            || self.sees_variable()
            || self.cursor.prefix().is_some()
    }

    fn verb(&mut self, block: Block) -> Result<Verb> {
        if block == Block::Pattern && !self.sees_variable() {
            return self.path().map(Verb::Path);
        }
        self.plain_verb(block).map(Verb::Plain)
    }

    pub(super) fn plain_verb(&mut self, block: Block) -> Result<NamedNodePattern> {
        if self.sees_variable() {
            self.allow_variable(block)?;
            return Ok(self.variable()?.into());
        }
        Ok(self.predicate()?.into())
    }

    /// Reads a subject or an object, and tells whether it brought triples of its own.
    pub(super) fn node(
        &mut self,
        triples: &mut Triples,
        role: &str,
    ) -> Result<(TermPattern, bool)> {
        let start = self.cursor.offset();
        let block = triples.block;
        let usage =
            if block == Block::Pattern { LiteralUse::Evaluated } else { LiteralUse::Stored };
        let (node, has_triples) = if self.cursor.sees("[") {
            self.anonymous_node(triples)?
        } else if self.cursor.sees("(") {
            self.collection(triples)?
        } else if self.cursor.sees("<<(") {
            (self.triple_term(triples)?.into(), false)
        } else if self.cursor.sees("<<") {
            (self.reified_triple(triples)?, true)
        } else if self.sees_variable() {
            self.allow_variable(block)?;
            (self.variable()?.into(), false)
        } else if let Some(node) = self.try_labelled_node()? {
            (node.into(), false)
        } else if let Some(iri) = self.try_iri()? {
            (iri.into(), false)
        } else if let Some(literal) = self.try_literal(usage)? {
            (literal.into(), false)
        } else {
            return Err(self.cursor.expected(role));
        };
        if let TermPattern::BlankNode(_) = node {
            self.allow_blank_node(block, start)?;
        }
        Ok((node, has_triples))
    }

    pub(super) fn allow_blank_node(&self, block: Block, start: usize) -> Result<()> {
        if !matches!(block, Block::DeleteData | Block::DeleteTemplate | Block::DeleteWhere) {
            return Ok(());
        }
        Err(self.cursor.error(start, format!("blank nodes are not allowed in {}", block.name())))
    }

    pub(super) fn allow_variable(&self, block: Block) -> Result<()> {
        if !block.is_data() {
            return Ok(());
        }
        let cause = format!("variables are not allowed in {}", block.name());
        Err(self.cursor.error(self.cursor.offset(), cause))
    }

    fn anonymous_node(&mut self, triples: &mut Triples) -> Result<(TermPattern, bool)> {
        let node = TermPattern::from(BlankNode::default());
        self.cursor.open("[")?;
        let has_triples = !self.cursor.sees("]");
        if has_triples {
            self.properties(&node, triples)?;
        }
        self.cursor.close("]", "`;`, `,` or ")?;
        Ok((node, has_triples))
    }

    fn collection(&mut self, triples: &mut Triples) -> Result<(TermPattern, bool)> {
        self.cursor.open("(")?;
        let next_cell = |reader: &Self| match reader.cursor.sees(")") {
            true => TermPattern::from(rdf::NIL.into_owned()),
            false => BlankNode::default().into(),
        };
        let head = next_cell(self);
        let mut cell = head.clone();
        while matches!(cell, TermPattern::BlankNode(_)) {
            let (member, _) = self.node(triples, "a member of the list, or `)`")?;
            let rest = next_cell(self);
            self.cursor.reserve(2 * size_of::<TriplePattern>())?;
            triples.plain.push(triple(cell.clone(), rdf::FIRST.into_owned(), member));
            triples.plain.push(triple(cell, rdf::REST.into_owned(), rest.clone()));
            cell = rest;
        }
        self.cursor.close(")", "")?;
        let has_triples = matches!(head, TermPattern::BlankNode(_));
        Ok((head, has_triples))
    }

    /// Reads triples with dots between them, up to a `}` or a `GRAPH`.
    pub(super) fn triples_template(&mut self, block: Block) -> Result<Vec<TriplePattern>> {
        let mut triples = Triples::new(block);
        let sees_end = |reader: &Self| reader.cursor.sees("}") || reader.sees_keyword("GRAPH");
        while !sees_end(self) {
            self.triples_of_subject(&mut triples)?;
            if !self.cursor.eat(".")? && !sees_end(self) && !self.cursor.is_stored() {
                return Err(self.cursor.expected("`.`, `;`, `,` or `}` after the triple"));
            }
        }
        Ok(triples.plain)
    }
}

pub fn triple(
    subject: TermPattern,
    predicate: impl Into<NamedNodePattern>,
    object: TermPattern,
) -> TriplePattern {
    TriplePattern { subject, predicate: predicate.into(), object }
}

/// The bytes that a copy of a term takes.
pub fn size(term: &TermPattern) -> usize {
    match term {
        TermPattern::NamedNode(iri) => iri.as_str().len(),
        TermPattern::BlankNode(node) => node.as_str().len(),
        TermPattern::Literal(literal) => literal.value().len() + literal.datatype().as_str().len(),
        TermPattern::Variable(variable) => variable.as_str().len(),
        TermPattern::Triple(_) => leaves(term).iter().map(size).sum(),
    }
}
