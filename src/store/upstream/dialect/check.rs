//! The ways to make an update fail unless its assertions hold. SPARQL has no operation for that.

use crate::store::upstream::precondition::Assertion;

const GRAPH: &str = "urn:triplewire:precondition";
/// Deletes a quad that nobody has.
pub const NO_OP: &str =
    "DELETE DATA { GRAPH <urn:triplewire:nothing> { <urn:triplewire:nothing> a 0 } }";
/// How many assertions share an operation. Oxigraph's planner is slow on many joins, and rdflib's parser fails on
/// many operations.
const JOINED_ASSERTIONS: usize = 8;

#[derive(Clone, Copy)]
pub enum Check {
    /// A graph is made only if the assertions hold, and clearing it fails if it is missing.
    MissingGraph,
    /// If an assertion does not hold, a number becomes the subject of a triple, which Virtuoso refuses.
    NumberAsSubject,
    /// If an assertion does not hold, a regular expression does not compile.
    WrongRegex,
    /// Unless the assertions hold, a `SERVICE` has no name, which Oxigraph refuses. It writes nothing, whereas that
    /// store gets slower each time that one quad comes and goes.
    UnboundService,
}

impl Check {
    /// Operations that leave nothing behind, whether they fail or not.
    pub fn operations(self, assertions: &[Assertion]) -> Vec<String> {
        let size = if let Self::NumberAsSubject = self { 1 } else { JOINED_ASSERTIONS };
        let same_dataset = assertions.chunk_by(|one, next| one.dataset == next.dataset);
        same_dataset.flat_map(|all| all.chunks(size)).map(|joined| self.operation(joined)).collect()
    }

    fn operation(self, assertions: &[Assertion]) -> String {
        let Assertion { dataset, number, .. } = &assertions[0];
        let patterns =
            Vec::from_iter(assertions.iter().map(|assertion| &*assertion.pattern)).join("\n");
        let violated =
            Vec::from_iter(assertions.iter().map(|assertion| &*assertion.violation)).join(" || ");
        let insert = |subject: &str, filter: &str| {
            format!(
                "INSERT {{ GRAPH <{GRAPH}> {{ {subject} <{GRAPH}> 0 }} }}{dataset} WHERE {{ {patterns} FILTER({filter}) }}"
            )
        };
        match self {
            Self::MissingGraph => {
                let insert = insert(&format!("<{GRAPH}>"), &format!("!({violated})"));
                format!("{insert} ; CLEAR GRAPH <{GRAPH}> ; DROP SILENT GRAPH <{GRAPH}>")
            }
            Self::NumberAsSubject => insert(number, &violated),
            Self::UnboundService => format!(
                "INSERT {{ }}{dataset} WHERE {{ {{ FILTER NOT EXISTS {{ {patterns} FILTER(!({violated})) }} }} LATERAL {{ SERVICE ?unbound {{ }} }} }}"
            ),
            // The name is in two parts, since a store may quote the update in any error.
            Self::WrongRegex => {
                let wrong = "CONCAT(\"(?P<triplewire-\", \"precondition>)\")";
                insert(number, &format!("REGEX(\"\", IF({violated}, {wrong}, \"x\"))"))
            }
        }
    }

    /// Whether an error of the store says that an assertion did not hold.
    pub fn is_failure(self, message: &str) -> bool {
        match self {
            Self::MissingGraph => message.contains(GRAPH) && !message.contains("INSERT"),
            Self::NumberAsSubject => message.starts_with("Virtuoso RDF01 Error Bad variable value"),
            Self::WrongRegex => message.contains("triplewire-precondition"),
            Self::UnboundService => message.contains("the service name is unbound"),
        }
    }
}
