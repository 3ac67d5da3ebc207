//! The operations of an update.

use std::collections::HashMap;
use std::sync::Arc;

use oxiri::Iri;
use oxrdf::{Literal, NamedNode};
use spargebra::GraphUpdateOperation as Operation;
use spargebra::algebra::{GraphPattern, GraphTarget, QueryDataset};
use spargebra::term::{
    GraphName, GraphNamePattern, GroundQuad, GroundQuadPattern, NamedNodePattern, Quad,
    QuadPattern, TermPattern, TriplePattern,
};

use super::pattern::join;
use super::triples::{Block, triple};
use super::{Reader, Result, Source, Spelling, TYPED_STRING};
use crate::compat::depth;

pub const UPDATE_KEYWORDS: [&str; 10] =
    ["INSERT", "DELETE", "WITH", "LOAD", "CLEAR", "CREATE", "DROP", "ADD", "COPY", "MOVE"];

/// One operation of an update.
pub enum Step {
    Plain {
        operation: Operation,
        base: Option<Iri<String>>,
        source: Option<Source>,
    },
    /// `ADD`, `COPY` or `MOVE`, for which the algebra has no operation.
    Transfer {
        from: GraphName,
        to: GraphName,
        silent: bool,
        clears_target: bool,
        drops_source: bool,
    },
}

impl<'t> Reader<'t> {
    pub(super) fn update(&mut self) -> Result<Vec<Step>> {
        let text = self.cursor.text();
        let mut steps = Vec::new();
        // One blank node label may not be in two `INSERT DATA` operations.
        let mut data_labels = HashMap::new();
        self.declarations()?;
        let keeps_source = self.spelling == Spelling::AsWritten;
        let mut prologue = keeps_source.then(|| Arc::from(&text[..self.cursor.offset()]));
        while !self.cursor.rest().is_empty() {
            let start = self.cursor.offset();
            if self.sees_transfer() {
                steps.extend(self.transfer()?);
            } else {
                let operation = self.operation(&mut data_labels)?;
                let written = &text[start..self.cursor.offset()];
                let has_pattern = matches!(operation, Operation::DeleteInsert { .. });
                let source = prologue.as_ref().filter(|_| has_pattern);
                let source = source.and_then(|prologue| Source::new(prologue, written));
                self.cursor.reserve(self.declared.base.len())?;
                let base = has_pattern.then(|| self.declared.base.clone());
                steps.push(Step::Plain { operation, base, source });
            }
            if !self.cursor.eat(";")? && !self.cursor.rest().is_empty() {
                return Err(self.cursor.expected("`;` or the end of the update"));
            }
            if self.declarations()? {
                prologue = None;
            }
        }
        Ok(steps)
    }

    /// Reads the declarations before an operation, and tells whether there were any.
    fn declarations(&mut self) -> Result<bool> {
        let start = self.cursor.offset();
        self.cursor.start_operation();
        self.prologue()?;
        self.cursor.start_operation();
        Ok(self.cursor.offset() > start)
    }

    fn sees_transfer(&self) -> bool {
        ["ADD", "COPY", "MOVE"].iter().any(|verb| self.sees_keyword(verb))
    }

    /// Gives nothing for a transfer from a graph to itself, which does nothing.
    fn transfer(&mut self) -> Result<Option<Step>> {
        let drops_source = self.keyword("MOVE")?;
        let clears_target = drops_source || self.keyword("COPY")?;
        if !clears_target {
            self.expect_keyword("ADD")?;
        }
        let silent = self.keyword("SILENT")?;
        let from = self.graph_or_default()?;
        self.expect_keyword("TO")?;
        let to = self.graph_or_default()?;
        Ok((from != to).then_some(Step::Transfer { from, to, silent, clears_target, drops_source }))
    }

    fn graph_or_default(&mut self) -> Result<GraphName> {
        if self.keyword("DEFAULT")? {
            return Ok(GraphName::DefaultGraph);
        }
        self.keyword("GRAPH")?;
        Ok(self.iri()?.into())
    }

    fn operation(&mut self, data_labels: &mut HashMap<&'t str, usize>) -> Result<Operation> {
        self.labels = HashMap::new();
        self.start_label_scope();
        if self.keyword("INSERT")? {
            if !self.keyword("DATA")? {
                return self.modify(None, false);
            }
            std::mem::swap(&mut self.labels, data_labels);
            let quads = self.quads(Block::InsertData)?;
            std::mem::swap(&mut self.labels, data_labels);
            let data = quads.into_iter().filter_map(|quad| Quad::try_from(quad).ok()).collect();
            Ok(Operation::InsertData { data })
        } else if self.keyword("DELETE")? {
            if self.keyword("DATA")? {
                let ground = |quad| GroundQuad::try_from(Quad::try_from(quad).ok()?).ok();
                let data = self.quads(Block::DeleteData)?.into_iter().filter_map(ground).collect();
                Ok(Operation::DeleteData { data })
            } else if self.keyword("WHERE")? {
                self.delete_where()
            } else {
                self.modify(None, true)
            }
        } else if self.keyword("WITH")? {
            let with = self.iri()?;
            let deletes = self.keyword("DELETE")?;
            if !deletes && !self.keyword("INSERT")? {
                return Err(self.cursor.expected("DELETE or INSERT"));
            }
            self.modify(Some(with), deletes)
        } else {
            self.graph_operation()
        }
    }

    fn graph_operation(&mut self) -> Result<Operation> {
        if self.keyword("LOAD")? {
            let silent = self.keyword("SILENT")?;
            let source = self.iri()?;
            let has_destination = self.keyword("INTO")?;
            let destination =
                if has_destination { self.named_graph()?.into() } else { GraphName::DefaultGraph };
            Ok(Operation::Load { silent, source, destination })
        } else if self.keyword("CREATE")? {
            Ok(Operation::Create { silent: self.keyword("SILENT")?, graph: self.named_graph()? })
        } else if self.keyword("CLEAR")? {
            Ok(Operation::Clear { silent: self.keyword("SILENT")?, graph: self.graph_target()? })
        } else if self.keyword("DROP")? {
            Ok(Operation::Drop { silent: self.keyword("SILENT")?, graph: self.graph_target()? })
        } else {
            Err(self.cursor.expected(format_args!("one of {}", UPDATE_KEYWORDS.join(", "))))
        }
    }

    fn named_graph(&mut self) -> Result<NamedNode> {
        self.expect_keyword("GRAPH")?;
        self.iri()
    }

    fn graph_target(&mut self) -> Result<GraphTarget> {
        if self.keyword("DEFAULT")? {
            Ok(GraphTarget::DefaultGraph)
        } else if self.keyword("NAMED")? {
            Ok(GraphTarget::NamedGraphs)
        } else if self.keyword("ALL")? {
            Ok(GraphTarget::AllGraphs)
        } else if self.keyword("GRAPH")? {
            Ok(self.iri()?.into())
        } else {
            Err(self.cursor.expected("GRAPH, DEFAULT, NAMED or ALL"))
        }
    }

    fn delete_where(&mut self) -> Result<Operation> {
        let quads = self.quads(Block::DeleteWhere)?;
        let mut pattern = quads.iter().map(matching).fold(GraphPattern::default(), join);
        depth::check(&mut pattern)?;
        let delete = without_blank_nodes(quads);
        Ok(Operation::DeleteInsert {
            delete,
            insert: Vec::new(),
            using: None,
            pattern: pattern.into(),
        })
    }

    /// Reads what follows the first `DELETE` or `INSERT` of an operation with a `WHERE` clause.
    fn modify(&mut self, with: Option<NamedNode>, deletes: bool) -> Result<Operation> {
        let mut delete = if deletes { self.quads(Block::DeleteTemplate)? } else { Vec::new() };
        let inserts = !deletes || self.keyword("INSERT")?;
        let mut insert = if inserts { self.quads(Block::Template)? } else { Vec::new() };
        // The template's blank nodes are new ones, and have nothing to do with the pattern's.
        self.labels = HashMap::new();
        let mut using = self.dataset("USING")?;
        self.expect_keyword("WHERE")?;
        let mut pattern = self.group()?;
        depth::check(&mut pattern)?;
        if let Some(with) = with {
            for quad in delete.iter_mut().chain(&mut insert) {
                if quad.graph_name == GraphNamePattern::DefaultGraph {
                    self.cursor.reserve(with.as_str().len())?;
                    quad.graph_name = with.clone().into();
                }
            }
            using.get_or_insert(QueryDataset { default: vec![with], named: None });
        }
        let delete = without_blank_nodes(delete);
        Ok(Operation::DeleteInsert { delete, insert, using, pattern: pattern.into() })
    }

    /// Reads triples and `GRAPH` blocks in braces. They have only the terms that `block` allows.
    fn quads(&mut self, block: Block) -> Result<Vec<QuadPattern>> {
        self.cursor.open("{")?;
        self.cursor.is_in_data = block != Block::DeleteWhere;
        let mut quads = Vec::new();
        while !self.cursor.sees("}") {
            let mut graph = GraphNamePattern::DefaultGraph;
            let is_named = self.keyword("GRAPH")?;
            if is_named {
                if self.sees_variable() {
                    self.allow_variable(block)?;
                }
                graph = self.variable_or_iri()?.into();
                self.cursor.open("{")?;
            }
            let triples = self.triples_template(block)?;
            self.cursor.reserve(triples.len().saturating_mul(graph.to_string().len()))?;
            quads.extend(triples.into_iter().map(
                |TriplePattern { subject, predicate, object }| QuadPattern {
                    subject,
                    predicate,
                    object,
                    graph_name: graph.clone(),
                },
            ));
            if is_named {
                self.cursor.close("}", "a triple or ")?;
                self.cursor.eat(".")?;
            }
        }
        self.cursor.is_in_data = false;
        self.cursor.close("}", "")?;
        Ok(quads)
    }
}

/// The pattern that matches a quad of `DELETE WHERE`. To the evaluator, a typed string is a string.
fn matching(quad: &QuadPattern) -> GraphPattern {
    let mut object = quad.object.clone();
    let mut innermost = &mut object;
    while let TermPattern::Triple(triple) = innermost {
        innermost = &mut triple.object;
    }
    if let TermPattern::Literal(literal) = innermost
        && literal.datatype() == TYPED_STRING
    {
        *literal = Literal::from(literal.value());
    }
    let patterns = vec![triple(quad.subject.clone(), quad.predicate.clone(), object)];
    let pattern = GraphPattern::Bgp { patterns };
    let name = match &quad.graph_name {
        GraphNamePattern::DefaultGraph => return pattern,
        GraphNamePattern::NamedNode(iri) => NamedNodePattern::from(iri.clone()),
        GraphNamePattern::Variable(variable) => variable.clone().into(),
    };
    GraphPattern::Graph { name, inner: pattern.into() }
}

/// Changes the type alone, since the blank nodes of a `DELETE` were refused when it was read.
fn without_blank_nodes(quads: Vec<QuadPattern>) -> Vec<GroundQuadPattern> {
    quads.into_iter().filter_map(|quad| quad.try_into().ok()).collect()
}
