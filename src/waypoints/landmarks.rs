//! The ALT heuristic: lower bounds on costs, from each waypoint's cost to and from a few distant landmarks.
//!
//! A landmark is added whenever the searches on an unchanged graph have done as much work as adding one
//! takes. So a graph that is being edited never pays for any, and no one route pays for all.

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::stable_graph::NodeIndex;

use super::compact::CompactGraph;
use super::graph::Graph;
use super::link::Cost;

const MAX_LANDMARKS: usize = 16;
/// How many waypoints are tried, to find one in the graph's main part.
const MAX_TRIES: usize = 4;

/// For each landmark, the cost to it and minus the cost from it, in coarse units. By the triangle
/// inequality, none of these falls along a route by more than the route costs.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Distances([i16; 2 * MAX_LANDMARKS]);

#[derive(Default)]
pub struct Landmarks {
    /// By node. Empty until the first landmark is added.
    distances: Vec<Distances>,
    /// The links that leave each waypoint. Built with the first landmark.
    pub compact: Option<CompactGraph>,
    /// The links that come to each waypoint, for as long as landmarks are being added.
    incoming: Option<CompactGraph>,
    count: usize,
    /// Microseconds to a coarse unit.
    unit: u64,
    revision: u64,
    /// How many waypoints searches have settled since the last landmark was added.
    work: usize,
}

impl Landmarks {
    /// Call this before each search, with the number of waypoints that the last one settled.
    pub fn update(&mut self, graph: &Graph, settled: usize) {
        if self.revision != graph.revision() {
            *self = Self { revision: graph.revision(), ..Self::default() };
        } else if self.count < MAX_LANDMARKS {
            self.work += settled;
            if self.work > 2 * graph.len() {
                self.add(graph);
                self.work = 0;
            }
        }
    }

    /// Adds all the landmarks at once.
    pub fn fill(&mut self, graph: &Graph) {
        self.update(graph, 0);
        for _ in self.count..MAX_LANDMARKS {
            self.add(graph);
        }
    }

    /// Whether there are so many landmarks that a straight-line bound would add little.
    pub fn is_full(&self) -> bool {
        self.count == MAX_LANDMARKS
    }

    /// One target that is no further from anywhere than the nearest of `goals`, each with its cost added.
    pub fn target(&self, goals: impl Iterator<Item = (NodeIndex, Cost)>) -> Option<Distances> {
        let lowered = |(node, cost): (NodeIndex, Cost)| {
            let Distances(own) = self.distances.get(node.index())?;
            let rest = coarse(cost, self.unit);
            Some(own.map(|distance| distance.saturating_sub(rest)))
        };
        let highest = |a: [i16; _], b: [i16; _]| std::array::from_fn(|lane| a[lane].max(b[lane]));
        goals.filter_map(lowered).reduce(highest).map(Distances)
    }

    #[inline]
    pub fn lower_bound(&self, from: NodeIndex, Distances(target): &Distances) -> Cost {
        let Distances(own) = &self.distances[from.index()];
        let fall = own.iter().zip(target).fold(1, |max, (a, b)| max.max(a.saturating_sub(*b)));
        // Rounding may have added one unit.
        Cost((fall as u64 - 1).saturating_mul(self.unit))
    }

    fn add(&mut self, graph: &Graph) {
        let outgoing = self.compact.take().unwrap_or_else(|| CompactGraph::new(graph, Outgoing));
        let Some(landmark) = self.farthest(graph, &outgoing) else { return };
        let to = self.incoming.get_or_insert_with(|| CompactGraph::new(graph, Incoming)).costs_from(landmark);
        let from = outgoing.costs_from(landmark);
        self.compact = Some(outgoing);
        if self.count == 0 {
            let longest = to.iter().chain(&from).filter(|&&cost| cost != Cost::UNLIMITED).max();
            // Later landmarks may be up to twice as far from things.
            self.unit = longest.map_or(0, |cost| cost.0) / (i16::MAX as u64 / 2) + 1;
            self.distances = vec![Distances([0; _]); to.len()];
        }
        for (Distances(own), (to, from)) in self.distances.iter_mut().zip(to.into_iter().zip(from)) {
            own[2 * self.count] = coarse(to, self.unit);
            own[2 * self.count + 1] = -coarse(from, self.unit);
        }
        self.count += 1;
        self.incoming.take_if(|_| self.count == MAX_LANDMARKS);
    }

    /// The waypoint that is farthest from the landmarks, of those that they lead to. So none is wasted on an island.
    fn farthest(&self, graph: &Graph, outgoing: &CompactGraph) -> Option<NodeIndex> {
        let nodes = graph.network().node_indices();
        if self.count == 0 {
            let reach = |costs: &Vec<Cost>| costs.iter().filter(|&&cost| cost != Cost::UNLIMITED).count();
            let tries = nodes.clone().step_by(graph.len().div_ceil(MAX_TRIES).max(1));
            let costs = tries.map(|node| outgoing.costs_from(node)).max_by_key(reach)?;
            let reached = nodes.filter(|node| costs[node.index()] != Cost::UNLIMITED);
            return reached.max_by_key(|node| costs[node.index()]);
        }
        nodes.max_by_key(|node| {
            let Distances(own) = &self.distances[node.index()];
            let nearest = (0..self.count).map(|landmark| own[2 * landmark].min(-own[2 * landmark + 1])).min();
            nearest.filter(|&cost| cost < i16::MAX)
        })
    }
}

fn coarse(cost: Cost, unit: u64) -> i16 {
    i16::try_from(cost.0 / unit).unwrap_or(i16::MAX)
}
