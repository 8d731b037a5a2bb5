//! Lower bounds on costs, from each waypoint's cost to and from a few far-flung others.
//!
//! Landmarks are earned: one is added whenever the searches on an unchanged graph have done as much work
//! as that takes. So a graph that is being edited never pays for any, and no one route pays for all.

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::stable_graph::NodeIndex;

use super::compact::CompactGraph;
use super::graph::Graph;
use super::link::Cost;

const MOST: usize = 16;
/// How many waypoints are tried, to find one in the graph's main part.
const TRIES: usize = 4;

/// For each landmark, the cost to it and minus the cost from it, in coarse units. By the triangle
/// inequality, none of these falls along a way by more than the way costs.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Bearings([i16; 2 * MOST]);

#[derive(Default)]
pub struct Landmarks {
    /// By node. Empty until the first has been earned.
    bearings: Vec<Bearings>,
    /// Of the links that leave each waypoint. It comes with the first landmark.
    pub digest: Option<CompactGraph>,
    count: usize,
    /// Microseconds to a coarse unit.
    unit: u64,
    revision: u64,
    /// Waypoints that searches have settled, and that no landmark has been bought with.
    savings: usize,
}

impl Landmarks {
    /// Call it before each search, with the number of waypoints that the last one settled.
    pub fn keep_up(&mut self, graph: &Graph, settled: usize) {
        if self.revision != graph.revision() {
            *self = Self { revision: graph.revision(), ..Self::default() };
        } else if self.count < MOST {
            self.savings += settled;
            if self.savings > 2 * graph.len() {
                self.add(graph);
                self.savings = 0;
            }
        }
    }

    /// Whether there are so many that the straight line would add little to what they tell.
    pub fn are_complete(&self) -> bool {
        self.count == MOST
    }

    /// One point that is no further from anywhere than the nearest of these, each with a cost to be added.
    pub fn target(&self, goals: impl Iterator<Item = (NodeIndex, Cost)>) -> Option<Bearings> {
        let lowered = |(node, cost): (NodeIndex, Cost)| {
            let Bearings(own) = self.bearings.get(node.index())?;
            let rest = i16::try_from(cost.0 / self.unit).unwrap_or(i16::MAX);
            Some(own.map(|bearing| bearing.saturating_sub(rest)))
        };
        let highest =
            |a: [i16; 2 * MOST], b: [i16; 2 * MOST]| std::array::from_fn(|lane| a[lane].max(b[lane]));
        goals.filter_map(lowered).reduce(highest).map(Bearings)
    }

    #[inline]
    pub fn least_cost(&self, from: NodeIndex, Bearings(target): &Bearings) -> Cost {
        let Bearings(own) = &self.bearings[from.index()];
        let fall = own.iter().zip(target).fold(1, |most, (a, b)| most.max(a.saturating_sub(*b)));
        // Rounding may have added one unit.
        Cost((fall as u64 - 1).saturating_mul(self.unit))
    }

    fn add(&mut self, graph: &Graph) {
        let onward = self.digest.take().unwrap_or_else(|| CompactGraph::new(graph, Outgoing));
        let Some(landmark) = self.remotest(graph, &onward) else { return };
        let (to, from) =
            (CompactGraph::new(graph, Incoming).costs_from(landmark), onward.costs_from(landmark));
        self.digest = Some(onward);
        if self.count == 0 {
            let longest = to.iter().chain(&from).filter(|&&cost| cost != Cost::UNLIMITED).max();
            // Later landmarks may be up to twice as far from things.
            self.unit = longest.map_or(0, |cost| cost.0) / (i16::MAX as u64 / 2) + 1;
            self.bearings = vec![Bearings([0; _]); to.len()];
        }
        let coarse = |cost: Cost| i16::try_from(cost.0 / self.unit).unwrap_or(i16::MAX);
        for (Bearings(own), (to, from)) in self.bearings.iter_mut().zip(to.into_iter().zip(from)) {
            (own[2 * self.count], own[2 * self.count + 1]) = (coarse(to), -coarse(from));
        }
        self.count += 1;
    }

    /// The waypoint that is farthest from the landmarks, of those that they lead to. So none is wasted on an island.
    fn remotest(&self, graph: &Graph, onward: &CompactGraph) -> Option<NodeIndex> {
        let nodes = graph.network().node_indices();
        if self.count == 0 {
            let reach = |costs: &Vec<Cost>| costs.iter().filter(|&&cost| cost != Cost::UNLIMITED).count();
            let tries = nodes.clone().step_by(graph.len().div_ceil(TRIES).max(1));
            let costs = tries.map(|node| onward.costs_from(node)).max_by_key(reach)?;
            return nodes
                .max_by_key(|node| Some(costs[node.index()]).filter(|&cost| cost != Cost::UNLIMITED));
        }
        nodes.max_by_key(|node| {
            let Bearings(own) = &self.bearings[node.index()];
            let nearest = (0..self.count).map(|landmark| own[2 * landmark].min(-own[2 * landmark + 1])).min();
            nearest.filter(|&cost| cost < i16::MAX)
        })
    }
}
