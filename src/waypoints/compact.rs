//! A graph's links and costs in one array, for searches. In the graph itself, each link is a cache miss.

use petgraph::Direction;
use petgraph::stable_graph::{EdgeIndex, NodeIndex};
use petgraph::visit::{EdgeRef, NodeIndexable};

use super::graph::Graph;
use super::link::Cost;
use crate::nav::open_list::OpenList;

pub struct CompactGraph {
    /// Where each node's steps begin, and then where the last node's end.
    starts: Vec<u32>,
    steps: Vec<(NodeIndex, EdgeIndex, Cost)>,
}

impl CompactGraph {
    /// Packs the links that leave each waypoint, or those that come to it.
    pub fn new(graph: &Graph, direction: Direction) -> Self {
        let mut compact = Self { starts: vec![0], steps: Vec::new() };
        for node in (0..graph.network().node_bound()).map(NodeIndex::new) {
            for edge in graph.network().edges_directed(node, direction) {
                let other = if direction == Direction::Outgoing { edge.target() } else { edge.source() };
                compact.steps.push((other, edge.id(), edge.weight().cost));
            }
            compact.starts.push(compact.steps.len() as u32);
        }
        compact
    }

    #[inline]
    pub fn steps(&self, node: NodeIndex) -> &[(NodeIndex, EdgeIndex, Cost)] {
        &self.steps[self.starts[node.index()] as usize..self.starts[node.index() + 1] as usize]
    }

    /// Each node's cost from `source`. petgraph's `dijkstra` would give the same, in a hash map and several times slower.
    pub fn costs_from(&self, source: NodeIndex) -> Vec<Cost> {
        let mut costs = vec![Cost::UNLIMITED; self.starts.len() - 1];
        let mut open_list = OpenList::default();
        costs[source.index()] = Cost(0);
        open_list.push(0, source.index() as u32);
        while let Some((cost, node)) = open_list.pop() {
            if Cost(cost) > costs[node as usize] {
                continue;
            }
            for &(next, _, step) in self.steps(node.into()) {
                if Cost(cost) + step < costs[next.index()] {
                    costs[next.index()] = Cost(cost) + step;
                    open_list.push(costs[next.index()].0, next.index() as u32);
                }
            }
        }
        costs
    }
}
