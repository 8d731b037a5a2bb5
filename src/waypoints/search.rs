//! The cheapest chain of links from any of several waypoints to any of several others.
//!
//! This is A* with an admissible heuristic, so costs equal Dijkstra's. Ties go to the
//! lower id, so the chain does not depend on the order in which the graph was built.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::Direction::Incoming;
use petgraph::stable_graph::{EdgeIndex, NodeIndex};
use petgraph::visit::{EdgeRef, NodeIndexable};
use rustc_hash::FxHashSet;

use super::graph::Graph;
use super::landmarks::Landmarks;
use super::link::{Cost, Link};
use super::link_tolls::LinkTolls;
use super::waypoint::{Pair, Waypoint, WaypointId};
use crate::body::Move;
use crate::geometry::horizontal_distance;
use crate::level::FixtureSet;
use crate::nav::open_list::OpenList;

/// A search that has to avoid something, and has settled this many waypoints, floods so many back from its goals.
const DOUBT_AFTER: usize = 512;
const MAX_FLOODED: usize = 256;

/// What a route must keep away from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct RouteFilter {
    pub ids: BTreeSet<WaypointId>,
    /// Tags and link kinds.
    pub names: BTreeSet<String>,
    pub links: BTreeSet<Pair>,
    /// A search of the graph knows only `links`, so the cache adds those that use these.
    pub fixtures: FixtureSet,
    /// Whether every kind of link that a script travels is avoided.
    pub scripted: bool,
    /// What links cost beyond their own costs.
    pub surcharges: BTreeMap<Pair, Cost>,
}

impl RouteFilter {
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
            && self.names.is_empty()
            && self.links.is_empty()
            && self.surcharges.is_empty()
            && !self.scripted
    }

    /// Whether a path over the grid may use its drops and jumps, whose kinds it cannot choose between.
    pub fn allows_leaps(&self) -> bool {
        !["drop", "jump", "swim", "door"].iter().any(|&kind| self.names.contains(kind))
    }

    /// Whether there are ids, or names that may be tags.
    pub fn may_exclude_waypoints(&self) -> bool {
        !self.ids.is_empty() || self.names.iter().any(|name| !Move::KINDS.contains(&name.as_str()))
    }

    pub fn excludes_move(&self, movement: Move) -> bool {
        self.names.contains(movement.kind()) || self.scripted && matches!(movement, Move::Custom(_))
    }

    pub fn excludes_waypoint(&self, waypoint: &Waypoint) -> bool {
        self.ids.contains(&waypoint.id) || !self.names.is_disjoint(&waypoint.tags)
    }

    pub fn excludes_link(&self, from: &Waypoint, to: &Waypoint, link: &Link) -> bool {
        self.excludes_waypoint(to)
            || self.excludes_move(link.movement)
            || self.links.contains(&(from.id, to.id))
    }
}

/// A waypoint at which a chain may start or end, and what it costs to do so.
pub type Terminal = (WaypointId, Cost);

#[derive(Clone, Debug, PartialEq)]
pub struct Chain {
    pub ids: Vec<WaypointId>,
    /// Includes the cost of both terminals.
    pub cost: Cost,
}

#[derive(Clone, Copy, Default)]
struct Visit {
    /// The search that made this visit. Older visits count as blank, which saves clearing them.
    generation: u64,
    cost: Cost,
    heuristic: Cost,
    parent: Option<NodeIndex>,
}

/// Working memory that is kept between searches.
#[derive(Default)]
pub struct GraphSearch {
    visits: Vec<Visit>,
    open_list: OpenList,
    generation: u64,
    pub(super) landmarks: Landmarks,
    /// How many waypoints the last search settled.
    pub(super) settled: usize,
}

impl GraphSearch {
    /// With no `tolls`, all ground is plain.
    pub fn run(
        &mut self,
        graph: &Graph,
        [starts, goals]: [&[Terminal]; 2],
        avoid: &RouteFilter,
        tolls: Option<&LinkTolls>,
        limit: Cost,
    ) -> Option<Chain> {
        let network = graph.network();
        self.generation += 1;
        self.open_list.clear();
        self.visits.resize(network.node_bound(), Visit::default());

        let terminals = goals;
        let goals: Vec<_> = goals.iter().map(|&(id, cost)| (graph.node(id), graph.pos(id), cost)).collect();
        let cost_per_unit = graph.min_cost_per_unit();
        let mut landmarks = std::mem::take(&mut self.landmarks);
        landmarks.update(graph, std::mem::take(&mut self.settled));
        let target = landmarks.target(goals.iter().map(|&(node, _, cost)| (node, cost)));
        let straight = |node: NodeIndex| {
            let to_each = goals.iter().map(|&(_, pos, cost)| {
                Cost((horizontal_distance(network[node].pos, pos) * cost_per_unit) as u64) + cost
            });
            to_each.min().unwrap_or(Cost::UNLIMITED)
        };
        let on_plain_ground = |node: NodeIndex| match &target {
            None => straight(node),
            Some(target) if landmarks.is_full() => landmarks.lower_bound(node, target),
            Some(target) => landmarks.lower_bound(node, target).max(straight(node)),
        };
        let min_rate = tolls.map_or(1.0, |tolls| tolls.min_rate);
        let heuristic =
            |node| if min_rate < 1.0 { on_plain_ground(node).times(min_rate) } else { on_plain_ground(node) };
        let priced = |edge: EdgeIndex, cost: Cost| match tolls {
            Some(tolls) => Some(cost.times(tolls.rate(edge)?).max(Cost(1))),
            None => Some(cost),
        };
        for &(id, cost) in starts {
            self.relax(graph, graph.node(id), cost, None, heuristic);
        }

        let has_avoid = !avoid.is_empty();
        let mut best: Option<(Cost, WaypointId)> = None;
        while let Some((total, node)) = self.open_list.pop() {
            let (total, node) = (Cost(total), NodeIndex::from(node));
            if total > best.map_or(limit, |(cost, _)| cost) {
                break;
            }
            let visit = self.visits[node.index()];
            if total > visit.cost + visit.heuristic {
                continue;
            }
            self.settled += 1;
            if has_avoid && self.settled == DOUBT_AFTER && is_hemmed_in(graph, starts, terminals, avoid) {
                break;
            }
            if let Some(&(_, _, rest)) = goals.iter().find(|goal| goal.0 == node) {
                let finish = (visit.cost + rest, network[node].id);
                if finish.0 <= limit && best.is_none_or(|known| finish < known) {
                    best = Some(finish);
                }
            }
            if let Some(compact) = &landmarks.compact
                && !has_avoid
            {
                for &(next, edge, cost) in compact.steps(node) {
                    if let Some(cost) = priced(edge, cost) {
                        self.relax(graph, next, visit.cost + cost, Some(node), heuristic);
                    }
                }
                continue;
            }
            for edge in network.edges(node) {
                if !(has_avoid && avoid.excludes_link(&network[node], &network[edge.target()], edge.weight()))
                    && let Some(cost) = priced(edge.id(), edge.weight().cost)
                {
                    let pair = || (network[node].id, network[edge.target()].id);
                    let surcharge = if has_avoid { avoid.surcharges.get(&pair()).copied() } else { None };
                    let cost = visit.cost + cost + surcharge.unwrap_or_default();
                    self.relax(graph, edge.target(), cost, Some(node), heuristic);
                }
            }
        }

        self.landmarks = landmarks;
        let (cost, last) = best?;
        let nodes = std::iter::successors(Some(graph.node(last)), |node| self.visits[node.index()].parent);
        let mut ids: Vec<_> = nodes.map(|node| network[node].id).collect();
        ids.reverse();
        Some(Chain { ids, cost })
    }

    #[inline]
    fn relax(
        &mut self,
        graph: &Graph,
        node: NodeIndex,
        cost: Cost,
        parent: Option<NodeIndex>,
        heuristic: impl Fn(NodeIndex) -> Cost,
    ) {
        let visit = &mut self.visits[node.index()];
        if visit.generation != self.generation {
            let generation = self.generation;
            *visit = Visit { generation, cost: Cost::UNLIMITED, heuristic: heuristic(node), parent: None };
        }
        let id = |parent: Option<NodeIndex>| parent.map(|node| graph.network()[node].id);
        if cost < visit.cost {
            visit.cost = cost;
            visit.parent = parent;
            self.open_list.push((cost + visit.heuristic).0, node.index() as u32);
        } else if cost == visit.cost && id(parent) < id(visit.parent) {
            visit.parent = parent;
        }
    }
}

/// Whether so few waypoints lead to the goals that all can be found quickly, and no start is among them.
fn is_hemmed_in(graph: &Graph, starts: &[Terminal], goals: &[Terminal], avoid: &RouteFilter) -> bool {
    let network = graph.network();
    let mut pending: Vec<_> = goals.iter().map(|&(id, _)| graph.node(id)).collect();
    let mut found: FxHashSet<_> = pending.iter().copied().collect();
    while let Some(node) = pending.pop() {
        if found.len() > MAX_FLOODED {
            return false;
        }
        for (from, link) in graph.neighbors(node, Incoming) {
            if !avoid.excludes_link(&network[from], &network[node], link) && found.insert(from) {
                pending.push(from);
            }
        }
    }
    starts.iter().all(|&(id, _)| !found.contains(&graph.node(id)))
}
