//! Works out how shapes use each other, and refuses the recursion that has no clear meaning.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::graph::{Result, ShapeError};
use crate::limits::SHAPE_DEPTH;
use crate::shacl::model::{Polarity, Shape, ShapeId};

pub fn add(shapes: &mut [Shape]) -> Result<()> {
    for id in 0..shapes.len() {
        for (other, _) in shapes[id].references() {
            shapes[other].links.referrers.push(id);
        }
        for property in shapes[id].properties.clone() {
            shapes[property].links.parents.push(id);
        }
    }
    add_strata(shapes)?;
    let properties = |shape: &Shape| shape.properties.clone();
    for component in components(shapes, properties)?.into_iter().rev() {
        let id = component[0];
        let shape = &shapes[id];
        if component.len() > 1 || shape.properties.contains(&id) {
            return Err(error(shape, "is its own sh:property", "use sh:node for the way back"));
        }
        let parents = || shape.links.parents.iter().map(|parent| &shapes[*parent].links);
        let is_reported = !shape.targets.is_empty() || parents().any(|parent| parent.is_reported);
        let is_tested =
            !shape.links.referrers.is_empty() || parents().any(|parent| parent.is_tested);
        shapes[id].links.is_reported = is_reported;
        shapes[id].links.is_tested = is_tested;
    }
    Ok(())
}

fn add_strata(shapes: &mut [Shape]) -> Result<()> {
    let successors = |shape: &Shape| shape.successors().collect();
    for (stratum, component) in components(shapes, successors)?.into_iter().enumerate() {
        for id in &component {
            let is_recursive =
                component.len() > 1 || shapes[*id].successors().any(|own| own == *id);
            shapes[*id].links.stratum = stratum;
            shapes[*id].links.is_recursive = is_recursive;
        }
    }
    for shape in &*shapes {
        let is_negated_in_cycle = |(id, polarity): (ShapeId, Polarity)| {
            polarity == Polarity::Negative && shapes[id].links.stratum == shape.links.stratum
        };
        if shape.references().into_iter().any(is_negated_in_cycle) {
            return Err(error(
                shape,
                "depends on itself through sh:not, sh:xone or a qualified shape that can have too many values",
                "break the cycle, since a node could conform just if it does not",
            ));
        }
    }
    Ok(())
}

/// The groups of shapes that lead to each other, each after all that it leads to.
fn components(
    shapes: &[Shape],
    edges: impl Fn(&Shape) -> Vec<ShapeId>,
) -> Result<Vec<Vec<ShapeId>>> {
    let mut graph = DiGraph::<(), ()>::new();
    let nodes = Vec::from_iter(shapes.iter().map(|_| graph.add_node(())));
    for (node, shape) in nodes.iter().zip(shapes) {
        graph.extend_with_edges(edges(shape).into_iter().map(|other| (*node, nodes[other])));
    }
    let mut depths = vec![0; shapes.len()];
    let mut components = Vec::new();
    for component in kosaraju_scc(&graph) {
        let below = component.iter().flat_map(|node| graph.neighbors(*node));
        let depth = 1 + below.map(|node| depths[node.index()]).max().unwrap_or_default();
        let component = Vec::from_iter(component.into_iter().map(NodeIndex::index));
        if depth > SHAPE_DEPTH {
            let cause = format!("has shapes nested deeper than the limit of {SHAPE_DEPTH}");
            return Err(error(&shapes[component[0]], &cause, "nest fewer"));
        }
        component.iter().for_each(|id| depths[*id] = depth);
        components.push(component);
    }
    Ok(components)
}

fn error(shape: &Shape, cause: &str, help: &str) -> ShapeError {
    let name = if shape.node.is_named_node() { shape.node.to_string() } else { "[ … ]".into() };
    ShapeError {
        triple: shape.triple,
        message: format!("the shape {name} {cause}"),
        help: help.into(),
    }
}
