//! The box round each of a graph's links, in one array. Scanning it is many times quicker than reading the links.

use glam::Vec2;
use petgraph::stable_graph::EdgeIndex;
use petgraph::visit::{EdgeRef, IntoEdgeReferences};

use super::graph::Graph;
use crate::body::{Leg, Physics};
use crate::geometry;

#[derive(Default)]
pub struct LinkBounds {
    boxes: Vec<(EdgeIndex, [Vec2; 2])>,
    /// The [`Graph::revision`] that the boxes hold for.
    revision: Option<u64>,
}

impl LinkBounds {
    pub fn update(&mut self, physics: &Physics, graph: &Graph) {
        if self.revision.replace(graph.revision()) == Some(graph.revision()) {
            return;
        }
        let network = graph.network();
        let boxes = network.edge_references().map(|edge| {
            let [from, to] = [edge.source(), edge.target()].map(|node| network[node].pos);
            (edge.id(), narrowed(physics.leg_bounds(&Leg { from, to, movement: edge.weight().movement })))
        });
        self.boxes = boxes.collect();
    }

    /// The links that may pass over a box.
    pub fn overlapping(
        &mut self,
        physics: &Physics,
        graph: &Graph,
        area: [geometry::Vec2; 2],
    ) -> impl Iterator<Item = EdgeIndex> {
        self.update(physics, graph);
        let [min, max] = narrowed(area);
        let overlaps = move |[low, high]: [Vec2; 2]| (low.cmple(max) & high.cmpge(min)).all();
        self.boxes.iter().filter(move |&&(_, bounds)| overlaps(bounds)).map(|&(edge, _)| edge)
    }
}

/// Rounding never swaps two numbers, so boxes that overlap still do.
fn narrowed(bounds: [geometry::Vec2; 2]) -> [Vec2; 2] {
    bounds.map(|corner| corner.as_vec2())
}
