//! The links that obstructions block. Only routes keep off them: the graph and its file are unchanged.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use super::graph::Graph;
use super::link_bounds::LinkBounds;
use super::search::RouteFilter;
use super::waypoint::Pair;
use crate::level::{Obstruction, ObstructionId};
use crate::nav::navcells::Navcells;

/// Checking a cached route against more would take longer than a search.
const MAX_OPENINGS: usize = 256;

struct Blockage {
    obstructions: Vec<ObstructionId>,
    /// The [`BlockedLinks::revision`] in which the link was first blocked.
    since: u64,
}

/// A link that was blocked from one [`BlockedLinks::revision`] until another.
struct Opening {
    link: Pair,
    blocked: Range<u64>,
}

#[derive(Default)]
pub struct BlockedLinks {
    blockages: BTreeMap<Pair, Blockage>,
    /// The same links, in the form that a search takes. A search keeps a reference while it runs unlocked.
    pub avoid: Arc<RouteFilter>,
    /// How many obstructions have been added or removed.
    pub revision: u64,
    /// Oldest first. All are here that came after the revision `forgotten_until`.
    openings: VecDeque<Opening>,
    forgotten_until: u64,
    pub bounds: LinkBounds,
}

impl BlockedLinks {
    /// Starts afresh, for another graph.
    pub fn reset(&mut self, navcells: &Navcells, graph: &Graph) {
        let avoid =
            Arc::new(RouteFilter { surcharges: self.avoid.surcharges.clone(), ..RouteFilter::default() });
        *self = Self { bounds: std::mem::take(&mut self.bounds), avoid, ..Self::default() };
        for obstruction in navcells.physics.level.obstructions().all() {
            self.add(navcells, graph, &obstruction);
        }
    }

    pub fn blocker(&self, link: Pair) -> Option<ObstructionId> {
        self.blockages.get(&link).map(|blockage| blockage.obstructions[0])
    }

    /// Blocks the links that meet an obstruction.
    pub fn add(&mut self, navcells: &Navcells, graph: &Graph, obstruction: &Obstruction) {
        self.revision += 1;
        let network = graph.network();
        let area = obstruction.footprint.bounds(navcells.physics.class.size());
        for edge in self.bounds.overlapping(&navcells.physics, graph, area) {
            let ends = network.edge_endpoints(edge).expect("the bounds are of this graph");
            let [from, to] = [ends.0, ends.1].map(|node| &network[node]);
            if navcells.hits_obstruction(&graph.leg(edge), obstruction) {
                let new = Blockage { obstructions: Vec::new(), since: self.revision };
                self.blockages.entry((from.id, to.id)).or_insert(new).obstructions.push(obstruction.id);
                Arc::make_mut(&mut self.avoid).links.insert((from.id, to.id));
            }
        }
    }

    /// Opens the links that only this obstruction blocked.
    pub fn remove(&mut self, obstruction: ObstructionId) {
        self.revision += 1;
        self.blockages.retain(|&link, blockage| {
            blockage.obstructions.retain(|&id| id != obstruction);
            if blockage.obstructions.is_empty() {
                self.openings.push_back(Opening { link, blocked: blockage.since..self.revision });
                Arc::make_mut(&mut self.avoid).links.remove(&link);
            }
            !blockage.obstructions.is_empty()
        });
        if let Some(last) =
            self.openings.drain(..self.openings.len().saturating_sub(MAX_OPENINGS)).next_back()
        {
            self.forgotten_until = last.blocked.end;
        }
    }

    /// The links that were blocked in a revision and have opened since. `None` if that was too long ago to tell.
    pub fn opened_since(&self, revision: u64) -> Option<impl Iterator<Item = Pair>> {
        let later = self.openings.iter().rev().take_while(move |opening| opening.blocked.end > revision);
        let links =
            later.filter(move |opening| opening.blocked.contains(&revision)).map(|opening| opening.link);
        (revision >= self.forgotten_until).then_some(links)
    }
}
