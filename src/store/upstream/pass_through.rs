//! Requests that no trigger can match. They go to the store as they are, and nothing is read back.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use oxrdf::NamedNode;
use triplewire_sparql::term::{Quad, Value};
use triplewire_sparql::{Part, Tokens, Usage};

use super::dialect::{Dialect, StoredForm, Verb, text};
use super::script::SendError;
use super::session::Session;
use super::speculative::SpeculativeTxn;
use super::{Upstream, UpstreamError, WriteOutcome};
use crate::store::edit::Purpose;
use crate::store::modify::Modify;
use crate::store::{Edit, Operation, Quads, Request, Target};

/// A request as the store's own operations.
pub struct PassThroughUpdate {
    /// The client's `BASE` and `PREFIX` declarations. Only requests with the same ones can share an
    /// update.
    pub prologue: Option<Arc<str>>,
    operations: Vec<String>,
}

impl PassThroughUpdate {
    pub fn is_empty(&self) -> bool {
        self.operations.is_empty()
    }
}

impl Upstream {
    /// The request as it can go to the store unread, or nothing if only a speculative transaction
    /// gets it right.
    pub fn pass_through_update(&self, request: &Request) -> Option<PassThroughUpdate> {
        let dialect = &*self.endpoints.get()?.dialect;
        let profile = dialect.profile();
        // What an unknown store makes of a deletion from its default graph is known only from the client's own words.
        let is_exact =
            |quads: &[Quad]| !profile.is_unknown || quads.iter().all(|quad| quad.graph.is_some());
        let mut prologue = None;
        let mut operations = Vec::new();
        let silently = |silent: bool| if silent { "SILENT " } else { "" };
        let target = |target: &Target| match target {
            Target::Graph(Some(name)) if !dialect.can_name(&name.term()) => None,
            Target::Graph(None) if profile.is_unknown => None,
            Target::Graph(graph) => {
                text::graph(dialect, &graph.as_ref().map(|name| stored_form(name, dialect))).ok()
            }
            // Virtuoso does nothing for these.
            Target::Named => profile.is_atomic.then(|| "NAMED".into()),
            Target::All => profile.is_atomic.then(|| "ALL".into()),
        };
        for operation in &request.operations {
            match operation {
                Operation::Insert(quads) => operations.extend(data(Verb::Insert, quads, dialect)?),
                Operation::Delete(quads) if is_exact(quads) => {
                    operations.extend(data(Verb::Delete, quads, dialect)?)
                }
                Operation::Modify(modify) => {
                    let source = modify.source.as_ref().filter(|_| profile.has_exact_results)?;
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
                Operation::Delete(_) | Operation::Transfer { .. } | Operation::KeepLabels(_) => {
                    return None;
                }
            }
        }
        Some(PassThroughUpdate { prologue, operations })
    }
}

/// A term in the form that the store is known to give it, or else as it is.
fn stored_form(term: &Value, dialect: &dyn Dialect) -> Value {
    if let StoredForm::Known(stored_form) = dialect.form(&term.term()) {
        Value::new(stored_form)
    } else {
        term.clone()
    }
}

/// Whether the store reads the IRIs of the templates as they are written, which is how they were
/// checked against the triggers.
fn can_name_templates(Modify { delete, insert, .. }: &Modify, dialect: &dyn Dialect) -> bool {
    let quads =
        delete.iter().map(ToString::to_string).chain(insert.iter().map(ToString::to_string));
    let text = quads.collect::<Vec<_>>().join(" ");
    let mut iris =
        Tokens::new(&text).filter_map(|token| token.strip_prefix('<')?.strip_suffix('>'));
    iris.all(|iri| dialect.can_name(&NamedNode::new_unchecked(iri).into()))
}

fn data(verb: Verb, quads: &[Quad], dialect: &dyn Dialect) -> Option<Vec<String>> {
    let mut nodes = HashMap::new();
    if !quads.iter().flat_map(Quad::terms).flatten().all(|term| dialect.can_name(&term.term())) {
        return None;
    }
    let mut term = |term: &Value| {
        // A dialect may make a new label at each call, so each blank node keeps its first.
        if term.is_blank_node() {
            nodes.entry(term.clone()).or_insert_with(|| stored_form(term, dialect)).clone()
        } else {
            stored_form(term, dialect)
        }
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
    /// Sends requests together, and only once.
    pub fn pass_through(&self, updates: &[&PassThroughUpdate]) -> WriteOutcome {
        let prologue = updates.iter().find_map(|update| update.prologue.as_ref());
        let prologue = prologue
            .map(|declarations| format!("BASE <{}> {declarations}", triplewire_sparql::BASE))
            .unwrap_or_default();
        let operations: Vec<_> =
            updates.iter().flat_map(|update| &update.operations).cloned().collect();
        match self.send(&self.plain_script(prologue, &operations)) {
            Ok(()) => WriteOutcome::Applied,
            Err(SendError { cause, is_untouched: false }) if cause.is_outage() => {
                WriteOutcome::InDoubt(cause)
            }
            Err(SendError { cause, .. }) => WriteOutcome::NotApplied(cause),
        }
    }

    /// Those of some graphs that the store has.
    pub fn existing_graphs<'g>(
        &self,
        graphs: &[&'g Value],
    ) -> Result<HashSet<&'g Value>, UpstreamError> {
        let run = |txn: &mut SpeculativeTxn<'_>| {
            let store = txn.read(Purpose::Change);
            let exists = |graph: &&Value| {
                let found = store.graphs_of(&Target::Graph(Some((*graph).clone())));
                found.is_ok_and(|found| !found.is_empty())
            };
            graphs.iter().copied().filter(exists).collect()
        };
        SpeculativeTxn::new(self).run(run).map(|speculated| speculated.result)
    }
}
