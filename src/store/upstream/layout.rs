//! Where each product usually has its endpoints, and how its inference is turned off.

use url::Url;

use super::dialect::StoreKind;

/// The paths are inside the URL of the dataset.
#[derive(Clone, Copy, Default)]
pub struct Layout {
    /// With none, updates go to the query endpoint.
    pub update: Option<&'static str>,
    /// Whether whatever answers at that path is the update endpoint.
    pub is_certain: bool,
    /// The Graph Store endpoint.
    pub data: Option<&'static str>,
    /// The parameter with which a query shows only what the store holds.
    pub no_inference: Option<&'static str>,
}

impl Layout {
    pub fn of(kind: StoreKind, url: &Url) -> Self {
        let known =
            |update, data| Self { update, is_certain: true, data: Some(data), no_inference: None };
        let segments = Vec::from_iter(url.path().split('/').filter(|segment| !segment.is_empty()));
        match (kind, &segments[..]) {
            (StoreKind::Fuseki, _) => known(Some("update"), "data"),
            (StoreKind::Oxigraph, _) => known(Some("update"), "store"),
            (StoreKind::Virtuoso, _) => known(None, "sparql-graph-crud"),
            // RDF4J and GraphDB
            (_, [.., "repositories", _]) => Self {
                no_inference: Some("infer=false"),
                ..known(Some("statements"), "rdf-graphs/service")
            },
            // Blazegraph
            (
                _,
                ["blazegraph" | "bigdata", ..]
                | [.., "namespace", _]
                | [.., "namespace", _, "sparql"],
            ) => Self { no_inference: Some("includeInferred=false"), ..Self::default() },
            // Stardog has /update beside /query, and QLever takes both at its root. Neither infers unless it is asked to.
            _ => Self::default(),
        }
    }
}
