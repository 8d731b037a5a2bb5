//! The links that obstructions block. Only routes keep off them: the graph and its file are unchanged.

use std::collections::BTreeMap;
use std::sync::Arc;

use petgraph::visit::{EdgeRef, IntoEdgeReferences};

use super::graph::Graph;
use super::search::RouteFilter;
use super::waypoint::Pair;
use crate::body::Leg;
use crate::level::{Obstruction, ObstructionId};
use crate::nav::navcells::Navcells;

struct Blockage {
    obstructions: Vec<ObstructionId>,
    /// The [`BlockedLinks::revision`] in which the link was first blocked.
    since: u64,
}

#[derive(Default)]
pub struct BlockedLinks {
    blockages: BTreeMap<Pair, Blockage>,
    /// The same links, in the form that a search takes. A search keeps a reference while it runs unlocked.
    pub avoid: Arc<RouteFilter>,
    /// How many obstructions have been added or removed.
    pub revision: u64,
}

impl BlockedLinks {
    pub fn new(navcells: &Navcells, graph: &Graph) -> Self {
        let mut blocked = Self::default();
        for obstruction in navcells.physics.level.obstructions().all() {
            blocked.add(navcells, graph, &obstruction);
        }
        blocked
    }

    pub fn blocker(&self, link: Pair) -> Option<ObstructionId> {
        self.blockages.get(&link).map(|blockage| blockage.obstructions[0])
    }

    /// Blocks the links that meet an obstruction. True if any of them was open before.
    pub fn add(&mut self, navcells: &Navcells, graph: &Graph, obstruction: &Obstruction) -> bool {
        self.revision += 1;
        let count_before = self.blockages.len();
        let network = graph.network();
        for edge in network.edge_references() {
            let from = &network[edge.source()];
            let to = &network[edge.target()];
            let leg = Leg { from: from.pos, to: to.pos, movement: edge.weight().movement };
            if navcells.hits_obstruction(&leg, obstruction) {
                let new = Blockage { obstructions: Vec::new(), since: self.revision };
                self.blockages.entry((from.id, to.id)).or_insert(new).obstructions.push(obstruction.id);
                Arc::make_mut(&mut self.avoid).links.insert((from.id, to.id));
            }
        }
        self.blockages.len() > count_before
    }

    /// Gives the links that only this obstruction blocked, each with the revision since which it was blocked.
    pub fn remove(&mut self, obstruction: ObstructionId) -> Vec<(Pair, u64)> {
        self.revision += 1;
        let mut opened = Vec::new();
        self.blockages.retain(|&link, blockage| {
            blockage.obstructions.retain(|&id| id != obstruction);
            if blockage.obstructions.is_empty() {
                opened.push((link, blockage.since));
                Arc::make_mut(&mut self.avoid).links.remove(&link);
            }
            !blockage.obstructions.is_empty()
        });
        opened
    }
}
