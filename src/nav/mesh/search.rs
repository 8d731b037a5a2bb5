//! A* over the mesh's portals and links.
//!
//! Detour measures a corridor from one portal's middle to the next, and so picks a poor one among large
//! polygons. Here each node carries a [`Cone`], and its cost is that of the taut way. Polyanya does the same, but
//! keeps a node for each part of a portal; keeping only the best makes the search nearly exact and much shorter.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::crossings::Crossing;
use super::funnel::{Cone, Gate, best_point};
use super::links::{LinkKinds, Network};
use super::locate::MeshPoint;
use super::portals::{PolygonId, Portal};
use crate::geometry::{Vec2, nearest_on_edge};
use crate::nav::open_list::OpenList;

#[derive(Clone, Copy)]
pub struct Query {
    pub start: MeshPoint,
    pub goal: MeshPoint,
    pub kinds: LinkKinds,
    /// No ground costs less.
    pub min_rate: f64,
    /// Dearer ways are not looked for.
    pub max_cost: f64,
}

/// One step of a corridor.
#[derive(Clone, Copy)]
pub enum Step {
    Portal(Portal),
    /// A link, and where it lands.
    Link(Crossing, MeshPoint),
}

pub enum Outcome {
    Found,
    /// Every way has been tried.
    Exhausted,
    /// The search has done as much as it was asked to, and can be run on.
    Paused,
}

#[derive(Clone, Copy, PartialEq)]
enum Arrival {
    Start,
    Portal,
    /// By this one of the links from the parent's polygon. The node's cost assumes the best of it.
    UntestedLink(u32),
    Link(u32),
    Goal,
}

#[derive(Clone, Copy)]
struct Node {
    cone: Cone,
    entry: Gate,
    polygon: PolygonId,
    parent: u32,
    /// What the polygon's ground costs.
    rate: f32,
    arrival: Arrival,
    /// The estimated cost of the whole way. Negative once the node has been expanded or replaced.
    total: f64,
}

const CLOSED: f64 = -1.0;

/// Working memory that is kept between searches.
#[derive(Default)]
pub struct Search {
    nodes: Vec<Node>,
    /// For the polygons on the two sides of a portal, the best node that crosses it either way.
    by_portal: FxHashMap<[PolygonId; 2], u32>,
    /// For a polygon, the first node that was expanded in it.
    by_polygon: FxHashMap<PolygonId, u32>,
    /// For a polygon and the number of one of its links, the least cost at which the link has been tested.
    by_link: FxHashMap<(PolygonId, u32), f64>,
    open_list: OpenList,
    /// The goal and the starts of the shortcuts towards it, each with the least cost from there.
    targets: SmallVec<[(Vec2, f64); 4]>,
    last: u32,
}

impl Search {
    pub fn begin(&mut self, network: &Network, query: &Query) {
        self.nodes.clear();
        self.by_portal.clear();
        self.by_polygon.clear();
        self.by_link.clear();
        self.open_list.clear();
        self.find_targets(network, query);
        let cone = Cone::open(query.start.pos.truncate(), 0.0);
        let polygon = query.start.polygon;
        let rate = network.tiles.cost(polygon);
        self.push(Node {
            cone,
            entry: [cone.root; 2],
            polygon,
            parent: 0,
            rate,
            arrival: Arrival::Start,
            total: 0.0,
        });
    }

    /// Takes at most `max_nodes` from the open list.
    pub fn run(&mut self, network: &Network, query: &Query, max_nodes: usize) -> Outcome {
        for _ in 0..max_nodes {
            let Some((_, index)) = self.open_list.pop() else { return Outcome::Exhausted };
            let node = self.nodes[index as usize];
            if node.total == CLOSED {
                continue;
            } else if node.total > query.max_cost {
                return Outcome::Exhausted;
            }
            match node.arrival {
                Arrival::Goal => {
                    self.last = index;
                    return Outcome::Found;
                }
                Arrival::UntestedLink(link) => self.test_link(network, query, index, link),
                Arrival::Link(_) if self.is_reached_as_cheaply(node.polygon, node.cone) => {}
                _ => self.expand(network, query, index),
            }
        }
        Outcome::Paused
    }

    /// The cost of the way to the goal, once it is found.
    pub fn cost(&self) -> f64 {
        self.nodes[self.last as usize].total
    }

    /// The steps from the start to the goal, once it is found.
    pub fn corridor(&self, network: &Network) -> Vec<Step> {
        let mut steps = Vec::with_capacity(64);
        let mut node = &self.nodes[self.last as usize];
        while node.arrival != Arrival::Start {
            let parent = &self.nodes[node.parent as usize];
            if node.arrival == Arrival::Portal {
                steps.push(Step::Portal(Portal::new(node.entry, node.polygon, node.rate)));
            } else if let Arrival::Link(index) = node.arrival {
                let link = &network.links_from(parent.polygon)[index as usize];
                let crossing = link.crossing(&network.tiles.physics).expect("the search has tested the link");
                let landing = MeshPoint { polygon: node.polygon, pos: node.cone.root.extend(link.to.z) };
                steps.push(Step::Link(crossing, landing));
            }
            node = parent;
        }
        steps.reverse();
        steps
    }

    /// A teleporter makes the straight line no lower bound, so the way may also be estimated through those.
    fn find_targets(&mut self, network: &Network, query: &Query) {
        self.targets.clear();
        self.targets.push((query.goal.pos.truncate(), 0.0));
        let mut has_changed = !query.kinds.is_none();
        while std::mem::take(&mut has_changed) {
            for link in &network.fixtures().shortcuts {
                let from = link.from.truncate();
                let rest = link.min_cost * query.min_rate + self.estimate_from(link.to.truncate(), query);
                if rest < self.estimate_from(from, query) {
                    self.targets.retain(|&mut (target, _)| target != from);
                    self.targets.push((from, rest));
                    has_changed = true;
                }
            }
        }
    }

    #[inline]
    fn estimate_from(&self, point: Vec2, query: &Query) -> f64 {
        let each = self.targets.iter().map(|&(target, rest)| query.min_rate * point.distance(target) + rest);
        each.fold(f64::INFINITY, f64::min)
    }

    /// Goes on from a node. Where a polygon has only one way on, it is taken at once, which spares the open list.
    #[inline]
    fn expand(&mut self, network: &Network, query: &Query, mut index: u32) {
        let mut node = self.nodes[index as usize];
        self.nodes[index as usize].total = CLOSED;
        let first_polygon = node.polygon;
        let mut came_from = if node.arrival == Arrival::Portal {
            self.nodes[node.parent as usize].polygon
        } else {
            node.polygon
        };
        loop {
            self.queue_goal_and_links(network, query, &node, index);
            let portals = network.tiles.portals(node.polygon);
            let only_way = match portals {
                [back, on] | [on, back] if back.to == came_from => Some(on),
                _ => None,
            };
            let is_plain = |on: &&Portal| {
                on.cost == node.rate && on.to.tile() == node.polygon.tile() && on.to != first_polygon
            };
            let Some(on) = only_way.filter(is_plain) else {
                for portal in portals.iter().filter(|portal| portal.to != came_from) {
                    self.queue_portal(network, query, &node, index, portal);
                }
                return;
            };
            let entry = [on.left, on.right];
            let cone = node.cone.through(node.entry, entry, node.rate.into());
            came_from = node.polygon;
            node = Node { cone, entry, polygon: on.to, parent: index, total: CLOSED, ..node };
            index = self.nodes.len() as u32;
            self.nodes.push(node);
        }
    }

    #[inline]
    fn queue_portal(&mut self, network: &Network, query: &Query, node: &Node, parent: u32, portal: &Portal) {
        if portal.is_to_dead_end
            && portal.to != query.goal.polygon
            && (query.kinds.is_none() || network.links_from(portal.to).is_empty())
        {
            return;
        }
        let (cone, total) = self.cross(node, portal, query);
        let new_index = self.nodes.len() as u32;
        match self.by_portal.entry([node.polygon.min(portal.to), node.polygon.max(portal.to)]) {
            Entry::Occupied(known) if self.nodes[*known.get() as usize].total <= total => return,
            Entry::Occupied(mut known) => self.nodes[known.insert(new_index) as usize].total = CLOSED,
            Entry::Vacant(slot) => drop(slot.insert(new_index)),
        }
        let entry = [portal.left, portal.right];
        let arrival = Arrival::Portal;
        self.push(Node { cone, entry, polygon: portal.to, parent, rate: portal.cost, arrival, total });
    }

    #[inline]
    fn queue_goal_and_links(&mut self, network: &Network, query: &Query, node: &Node, parent: u32) {
        let rate = f64::from(node.rate);
        if node.polygon == query.goal.polygon {
            let total = node.cone.cost_to(node.entry, query.goal.pos.truncate(), rate);
            self.push(Node { arrival: Arrival::Goal, total, parent, ..*node });
        }
        if query.kinds.is_none() {
            return;
        }
        self.by_polygon.entry(node.polygon).or_insert(parent);
        for (number, link) in (0..).zip(network.links_from(node.polygon)) {
            if !link.has_failed() {
                let cost = node.cone.cost_to(node.entry, link.from.truncate(), rate) + link.min_cost * rate;
                let cone = Cone::open(link.to.truncate(), cost);
                let total = cost + self.estimate_from(cone.root, query);
                self.push(Node { cone, arrival: Arrival::UntestedLink(number), total, parent, ..*node });
            }
        }
    }

    /// The cone beyond a portal, and the estimated cost of the whole way through it.
    #[inline]
    fn cross(&self, node: &Node, portal: &Portal, query: &Query) -> (Cone, f64) {
        let rate = f64::from(node.rate);
        let gate = [portal.left, portal.right];
        let cone = node.cone.through(node.entry, gate, rate);
        if portal.cost != node.rate {
            // The way bends where the cost changes, as light does.
            let onward = f64::from(portal.cost);
            let cost_at = |point| node.cone.cost_to(node.entry, point, rate);
            let point =
                best_point(gate, |point| cost_at(point) + onward * point.distance(query.goal.pos.truncate()));
            return (Cone::open(point, cost_at(point)), cost_at(point) + self.estimate_from(point, query));
        }
        let mut total = f64::INFINITY;
        for &(target, rest) in &self.targets {
            total = total.min(cone.cost_by_way_of(gate, target, query.min_rate) + rest);
        }
        if rate > query.min_rate {
            total += (rate - query.min_rate) * nearest_on_edge(gate, cone.root).distance(cone.root);
        }
        (cone, total)
    }

    /// Proves a link, unless a walk or an earlier try has done as well, and queues it again at its true cost.
    fn test_link(&mut self, network: &Network, query: &Query, index: u32, number: u32) {
        let node = self.nodes[index as usize];
        let least_cost = self.by_link.entry((node.polygon, number)).or_insert(f64::INFINITY);
        if *least_cost <= node.cone.cost {
            return;
        }
        *least_cost = node.cone.cost;
        let link = &network.links_from(node.polygon)[number as usize];
        if let Some(landing) = network.landing(node.polygon, number)
            && !self.is_reached_as_cheaply(landing.polygon, node.cone)
            && let Some(crossing) = network.usable(link, query.kinds)
        {
            let extra = (network.cost(link, &crossing) - link.min_cost) * f64::from(node.rate);
            let cone = Cone::open(landing.pos.truncate(), node.cone.cost + extra);
            self.push(Node {
                cone,
                entry: [cone.root; 2],
                polygon: landing.polygon,
                parent: node.parent,
                rate: network.tiles.cost(landing.polygon),
                arrival: Arrival::Link(number),
                total: node.total + extra,
            });
        }
    }

    fn is_reached_as_cheaply(&self, polygon: PolygonId, landing: Cone) -> bool {
        self.by_polygon.get(&polygon).is_some_and(|&index| {
            let known = &self.nodes[index as usize];
            known.cone.cost_to(known.entry, landing.root, known.rate.into()) <= landing.cost
        })
    }

    #[inline]
    fn push(&mut self, node: Node) {
        // The bits of a float that is not negative sort as the float does.
        self.open_list.push(node.total.to_bits(), self.nodes.len() as u32);
        self.nodes.push(node);
    }
}
