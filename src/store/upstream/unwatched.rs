//! Requests that no trigger can match. They go to the store as they are, and nothing is read back.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use oxrdf::NamedNode;
use triplewire_sparql::term::{Quad, Value};
use triplewire_sparql::{Part, Tokens, Usage};

use super::dialect::{Dialect, Form};
use super::draft::SpeculativeTxn;
use super::{Outcome, Session, Upstream, UpstreamError, text};
use crate::store::quads::Purpose;
use crate::store::{Edit, Modify, Operation, Quads, Request, Target};

/// A request as the store's own operations.
pub struct PassThroughUpdate {
    /// Only scripts with the same one can share an update.
    pub prologue: Option<Arc<str>>,
    operations: Vec<String>,
}

impl PassThroughUpdate {
    pub fn is_empty(&self) -> bool {
        self.operations.is_empty()
    }
}

impl Upstream {
    /// Gives nothing for a request that only a draft gets right.
    pub fn script(&self, request: &Request) -> Option<PassThroughUpdate> {
        let dialect = self.site.get()?.dialect;
        let (profile, mut prologue, mut operations) = (dialect.profile(), None, Vec::new());
        let silently = |silent: bool| if silent { "SILENT " } else { "" };
        let target = |target: &Target| match target {
            Target::Graph(Some(name)) if !dialect.can_name(&name.term()) => None,
            Target::Graph(graph) => {
                text::graph(dialect, &graph.as_ref().map(|it| own(it, dialect))).ok()
            }
            // Virtuoso does nothing for these.
            Target::Named => profile.is_atomic.then(|| "NAMED".into()),
            Target::All => profile.is_atomic.then(|| "ALL".into()),
        };
        for operation in &request.operations {
            match operation {
                Operation::Insert(quads) => operations.extend(data("INSERT", quads, dialect)?),
                Operation::Delete(quads) => operations.extend(data("DELETE", quads, dialect)?),
                Operation::Modify(modify) => {
                    let source = modify.source.as_ref().filter(|_| profile.evaluates)?;
                    if Usage::of(Part::Pattern(&mut modify.pattern.clone())).service
                        || !can_name_templates(modify, dialect)
                    {
                        return None;
                    }
                    prologue = Some(source.prologue.clone());
                    operations.push(source.operation.clone());
                }
                Operation::Create { graph, silent } if profile.keeps_empty_graphs => operations
                    .push(format!(
                        "CREATE {}GRAPH {}",
                        silently(*silent),
                        text::term(dialect, &graph.term()).ok()?
                    )),
                Operation::Create { .. } | Operation::Require(_) => {}
                Operation::Clear { target: graphs, silent } => {
                    operations.push(format!("CLEAR {}{}", silently(*silent), target(graphs)?))
                }
                Operation::Drop(graphs) => {
                    operations.push(format!("DROP SILENT {}", target(graphs)?))
                }
                Operation::Transfer { .. } => return None,
            }
        }
        Some(PassThroughUpdate { prologue, operations })
    }
}

/// The form that a store is known to give a term.
fn own(term: &Value, dialect: &dyn Dialect) -> Value {
    if let Form::Known(own) = dialect.form(&term.term()) { Value::new(own) } else { term.clone() }
}

/// The triggers were checked against the IRIs as they are written.
fn can_name_templates(Modify { delete, insert, .. }: &Modify, dialect: &dyn Dialect) -> bool {
    let quads =
        delete.iter().map(ToString::to_string).chain(insert.iter().map(ToString::to_string));
    let text = quads.collect::<Vec<_>>().join(" ");
    let mut iris = Tokens::new(&text).filter_map(|it| it.strip_prefix('<')?.strip_suffix('>'));
    iris.all(|iri| dialect.can_name(&NamedNode::new_unchecked(iri).into()))
}

fn data(verb: &str, quads: &[Quad], dialect: &dyn Dialect) -> Option<Vec<String>> {
    let mut nodes = HashMap::new();
    if !quads.iter().flat_map(Quad::terms).flatten().all(|term| dialect.can_name(&term.term())) {
        return None;
    }
    let mut term = |term: &Value| match term.is_blank_node() {
        true => nodes.entry(term.clone()).or_insert_with(|| own(term, dialect)).clone(),
        false => own(term, dialect),
    };
    let quads = quads.iter().map(|quad| Quad {
        graph: quad.graph.as_ref().map(&mut term),
        subject: term(&quad.subject),
        predicate: term(&quad.predicate),
        object: term(&quad.object),
    });
    dialect.data(verb, &Vec::from_iter(&quads.collect::<Vec<_>>())).ok()
}

impl Session<'_> {
    /// Sends scripts once, together.
    pub fn pass(&self, scripts: &[&PassThroughUpdate]) -> Outcome {
        let prologue = scripts.iter().find_map(|script| script.prologue.as_ref());
        let prologue = prologue
            .map(|it| format!("BASE <{}> {it}", triplewire_sparql::BASE))
            .unwrap_or_default();
        let operations: Vec<_> = scripts.iter().flat_map(|it| &it.operations).cloned().collect();
        match self.send(&self.join(&prologue, &operations)) {
            Ok(()) => Outcome::Applied,
            Err((fault, false)) if fault.is_outage() => Outcome::InDoubt(fault),
            Err((fault, _)) => Outcome::NotApplied(fault),
        }
    }

    pub fn existing_graphs<'g>(
        &self,
        graphs: &[&'g Value],
    ) -> Result<HashSet<&'g Value>, UpstreamError> {
        let exists = |draft: &SpeculativeTxn<'_>, graph: &Value| {
            draft
                .graphs_of(&Target::Graph(Some(graph.clone())))
                .is_ok_and(|found| !found.is_empty())
        };
        let run = |draft: &mut SpeculativeTxn<'_>| {
            let draft = draft.read(Purpose::Change);
            graphs.iter().copied().filter(|graph| exists(draft, graph)).collect()
        };
        SpeculativeTxn::new(self).settle(run).map(|(existing, _)| existing)
    }
}
