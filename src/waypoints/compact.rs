//! What a search reads of a graph, packed close. In the graph itself, each link is a miss of the processor's cache.

use petgraph::Direction;
use petgraph::stable_graph::NodeIndex;
use petgraph::visit::{EdgeRef, NodeIndexable};

use super::graph::Graph;
use super::link::Cost;
use crate::nav::open_list::OpenList;

pub struct CompactGraph {
    /// By node, where its steps begin; and where the last one's end.
    starts: Vec<u32>,
    steps: Vec<(NodeIndex, Cost)>,
}

impl CompactGraph {
    /// Of the links that leave each waypoint, or of those that come to it.
    pub fn new(graph: &Graph, direction: Direction) -> Self {
        let (network, mut digest) = (graph.network(), Self { starts: vec![0], steps: Vec::new() });
        for node in (0..network.node_bound()).map(NodeIndex::new) {
            digest.steps.extend(network.edges_directed(node, direction).map(|edge| {
                let other = if direction == Direction::Outgoing { edge.target() } else { edge.source() };
                (other, edge.weight().cost)
            }));
            digest.starts.push(digest.steps.len() as u32);
        }
        digest
    }

    #[inline]
    pub fn steps(&self, node: NodeIndex) -> &[(NodeIndex, Cost)] {
        &self.steps[self.starts[node.index()] as usize..self.starts[node.index() + 1] as usize]
    }

    /// By node. petgraph's `dijkstra` would give the same, in a hash map and several times slower.
    pub fn costs_from(&self, source: NodeIndex) -> Vec<Cost> {
        let (mut costs, mut frontier) = (vec![Cost::UNLIMITED; self.starts.len() - 1], OpenList::default());
        costs[source.index()] = Cost(0);
        frontier.push(0, source.index() as u32);
        while let Some((cost, node)) = frontier.pop() {
            if Cost(cost) > costs[node as usize] {
                continue;
            }
            for &(next, step) in self.steps(node.into()) {
                if Cost(cost) + step < costs[next.index()] {
                    costs[next.index()] = Cost(cost) + step;
                    frontier.push(costs[next.index()].0, next.index() as u32);
                }
            }
        }
        costs
    }
}
