//! The cheapest chain of links from any of several waypoints to any of several others.
//!
//! This is A* with an estimate that never overshoots, so costs equal Dijkstra's. Ties go to the
//! lower id, so the chain does not depend on the order in which the graph was built.

use std::collections::BTreeSet;

use petgraph::stable_graph::NodeIndex;
use petgraph::visit::{EdgeRef, NodeIndexable};

use super::graph::{Graph, Waypoint, WaypointId};
use super::landmarks::Landmarks;
use super::link::{Cost, Link};
use crate::geometry::horizontal_distance;
use crate::nav::open_list::OpenList;

/// What a route must keep away from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Avoid {
    pub ids: BTreeSet<WaypointId>,
    /// Tags and link kinds.
    pub names: BTreeSet<String>,
    pub links: BTreeSet<(WaypointId, WaypointId)>,
}

impl Avoid {
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty() && self.names.is_empty() && self.links.is_empty()
    }

    /// Whether a path over the grid may use its drops and jumps, whose kinds it cannot choose between.
    pub fn allows_leaps(&self) -> bool {
        !["drop", "jump", "swim", "door"].iter().any(|&kind| self.names.contains(kind))
    }

    pub fn bars_waypoint(&self, waypoint: &Waypoint) -> bool {
        self.ids.contains(&waypoint.id) || !self.names.is_disjoint(&waypoint.tags)
    }

    pub fn bars_link(&self, from: &Waypoint, to: &Waypoint, link: &Link) -> bool {
        self.bars_waypoint(to)
            || self.names.contains(link.movement.kind())
            || self.links.contains(&(from.id, to.id))
    }
}

/// A waypoint at which a chain may start or end, and what it costs to do so.
pub type Terminal = (WaypointId, Cost);

#[derive(Clone, Debug, PartialEq)]
pub struct Chain {
    pub ids: Vec<WaypointId>,
    /// With the cost of both terminals.
    pub cost: Cost,
}

#[derive(Clone, Copy, Default)]
struct Label {
    /// The search that wrote it. Older labels count as blank, which saves clearing them.
    round: u64,
    cost: Cost,
    estimate: Cost,
    parent: Option<NodeIndex>,
}

/// Working memory that is kept between searches.
#[derive(Default)]
pub struct Search {
    labels: Vec<Label>,
    frontier: OpenList,
    round: u64,
    landmarks: Landmarks,
    /// How many waypoints the last search settled.
    pub(super) settled: usize,
}

impl Search {
    pub fn run(
        &mut self,
        graph: &Graph,
        starts: &[Terminal],
        goals: &[Terminal],
        avoid: &Avoid,
        limit: Cost,
    ) -> Option<Chain> {
        let network = graph.network();
        self.round += 1;
        self.frontier.clear();
        self.labels.resize(network.node_bound(), Label::default());

        let goals: Vec<_> = goals.iter().map(|&(id, cost)| (graph.node(id), graph.pos(id), cost)).collect();
        let pace = graph.min_cost_per_unit();
        let mut landmarks = std::mem::take(&mut self.landmarks);
        landmarks.keep_up(graph, std::mem::take(&mut self.settled));
        let target = landmarks.target(goals.iter().map(|&(node, _, cost)| (node, cost)));
        let straight = |node: NodeIndex| {
            let to_each = goals.iter().map(|&(_, pos, cost)| {
                Cost((horizontal_distance(network[node].pos, pos) * pace) as u64) + cost
            });
            to_each.min().unwrap_or(Cost::UNLIMITED)
        };
        let estimate = |node: NodeIndex| match &target {
            None => straight(node),
            Some(target) if landmarks.are_complete() => landmarks.least_cost(node, target),
            Some(target) => landmarks.least_cost(node, target).max(straight(node)),
        };
        for &(id, cost) in starts {
            self.offer(graph, graph.node(id), cost, None, estimate);
        }

        let fussy = !avoid.is_empty();
        let mut best: Option<(Cost, WaypointId)> = None;
        while let Some((total, node)) = self.frontier.pop() {
            let (total, node) = (Cost(total), NodeIndex::from(node));
            if total > best.map_or(limit, |(cost, _)| cost) {
                break;
            }
            let label = self.labels[node.index()];
            if total > label.cost + label.estimate {
                continue;
            }
            self.settled += 1;
            if let Some(&(_, _, rest)) = goals.iter().find(|goal| goal.0 == node) {
                let finish = (label.cost + rest, network[node].id);
                best =
                    Some(best.map_or(finish, |known| known.min(finish))).filter(|&(cost, _)| cost <= limit);
            }
            if let Some(digest) = landmarks.digest.as_ref().filter(|_| !fussy) {
                for &(next, cost) in digest.steps(node) {
                    self.offer(graph, next, label.cost + cost, Some(node), estimate);
                }
                continue;
            }
            for edge in network.edges(node) {
                if !(fussy && avoid.bars_link(&network[node], &network[edge.target()], edge.weight())) {
                    self.offer(graph, edge.target(), label.cost + edge.weight().cost, Some(node), estimate);
                }
            }
        }

        self.landmarks = landmarks;
        let (cost, last) = best?;
        let nodes = std::iter::successors(Some(graph.node(last)), |node| self.labels[node.index()].parent);
        let mut ids: Vec<_> = nodes.map(|node| network[node].id).collect();
        ids.reverse();
        Some(Chain { ids, cost })
    }

    #[inline]
    fn offer(
        &mut self,
        graph: &Graph,
        node: NodeIndex,
        cost: Cost,
        parent: Option<NodeIndex>,
        estimate: impl Fn(NodeIndex) -> Cost,
    ) {
        let label = &mut self.labels[node.index()];
        if label.round != self.round {
            *label =
                Label { round: self.round, cost: Cost::UNLIMITED, estimate: estimate(node), parent: None };
        }
        let id = |parent: Option<NodeIndex>| parent.map(|node| graph.network()[node].id);
        if cost < label.cost {
            (label.cost, label.parent) = (cost, parent);
            self.frontier.push((cost + label.estimate).0, node.index() as u32);
        } else if cost == label.cost && id(parent) < id(label.parent) {
            label.parent = parent;
        }
    }
}
