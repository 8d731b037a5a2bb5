//! A* over the mesh's portals and links.
//!
//! Detour measures a corridor from one portal's middle to the next, and so picks a poor one among large
//! polygons. Here each node carries a [`Cone`], and its cost is that of the taut way. Polyanya does the same, but
//! keeps a node for each part of a portal; keeping only the best makes the search nearly exact and much shorter.
//!
//! In a polygon whose cost varies, a node is one of the [`CostMap`]'s points, and its cone is open there.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::cost_map::{CostMap, CostlyPolygon};
use super::crossings::Crossing;
use super::funnel::{Cone, Gate};
use super::links::{LinkKinds, Network};
use super::locate::MeshPoint;
use super::portals::{PolygonId, Portal};
use crate::geometry::{Vec2, Vec3, nearest_on_edge};
use crate::nav::open_list::OpenList;

#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub start: MeshPoint,
    pub goal: MeshPoint,
    pub kinds: LinkKinds,
    /// With none, all ground is plain.
    pub cost_map: Option<&'a CostMap<'a>>,
    /// No ground costs less.
    pub min_rate: f64,
    /// Dearer ways are not looked for.
    pub max_cost: f64,
}

impl Query<'_> {
    #[inline]
    fn costly(&self, polygon: PolygonId) -> Option<Rc<CostlyPolygon>> {
        self.cost_map?.get(polygon)
    }
}

/// One step of a corridor.
#[derive(Clone, Copy)]
pub enum Step {
    Portal(Portal),
    /// A point in the present polygon that the way goes by.
    Bend(MeshPoint),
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
    /// At a point on the portal, or inside the parent's polygon.
    PortalPoint,
    InnerPoint,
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
    /// For a polygon and the bits of a point in it, the best node there.
    by_point: FxHashMap<(PolygonId, [u64; 2]), u32>,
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
        self.by_point.clear();
        self.open_list.clear();
        self.find_targets(network, query);
        let cone = Cone::open(query.start.pos.truncate(), 0.0);
        let polygon = query.start.polygon;
        self.push(Node {
            cone,
            entry: [cone.root; 2],
            polygon,
            parent: 0,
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
                Arrival::Link(_) if self.is_reached_as_cheaply(query, node.polygon, node.cone) => {}
                _ if let Some(polygon) = query.costly(node.polygon) => {
                    self.expand_costly(network, query, index, &polygon)
                }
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
            if matches!(node.arrival, Arrival::PortalPoint | Arrival::InnerPoint) {
                let pos = node.cone.root.extend(network.tiles.height(node.polygon, node.cone.root));
                steps.push(Step::Bend(MeshPoint { polygon: node.polygon, pos }));
            }
            if matches!(node.arrival, Arrival::Portal | Arrival::PortalPoint) {
                steps.push(Step::Portal(Portal::new(node.entry, node.polygon)));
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
        let mut came_from = self.came_from(&node);
        loop {
            self.queue_goal_and_links(network, query, &node, index, |to| {
                node.cone.cost_to(node.entry, to.truncate())
            });
            let portals = network.tiles.portals(node.polygon);
            let only_way = match portals {
                [back, on] | [on, back] if back.to == came_from => Some(on),
                _ => None,
            };
            let is_plain = |on: &&Portal| {
                on.to.tile() == node.polygon.tile() && on.to != first_polygon && query.costly(on.to).is_none()
            };
            let Some(on) = only_way.filter(is_plain) else {
                for portal in portals.iter().filter(|portal| portal.to != came_from) {
                    self.queue_portal(network, query, &node, index, portal);
                }
                return;
            };
            let entry = [on.left, on.right];
            let cone = node.cone.through(node.entry, entry);
            came_from = node.polygon;
            node =
                Node { cone, entry, polygon: on.to, parent: index, arrival: Arrival::Portal, total: CLOSED };
            index = self.nodes.len() as u32;
            self.nodes.push(node);
        }
    }

    /// Goes on from a point of a polygon whose cost varies, to each of its other points.
    fn expand_costly(&mut self, network: &Network, query: &Query, index: u32, polygon: &CostlyPolygon) {
        let node = self.nodes[index as usize];
        self.nodes[index as usize].total = CLOSED;
        let here = network.tiles.roughly_on(node.polygon, node.cone.root);
        let cost_to = |to: Vec3| node.cone.cost + polygon.price(here, to);
        self.queue_goal_and_links(network, query, &node, index, cost_to);
        let inner = Node { parent: index, arrival: Arrival::InnerPoint, ..node };
        for &point in &polygon.inner_points {
            self.queue_point(query, inner, point, cost_to);
        }
        let came_from = self.came_from(&node);
        for (portal, points) in network.tiles.portals(node.polygon).iter().zip(&polygon.gate_points) {
            if portal.to != came_from {
                let entry = [portal.left, portal.right];
                let beyond = Node { entry, polygon: portal.to, arrival: Arrival::PortalPoint, ..inner };
                for &point in points {
                    self.queue_point(query, beyond, point, cost_to);
                }
            }
        }
    }

    /// The polygon that a node has entered its own from; or its own, if it has not.
    #[inline]
    fn came_from(&self, node: &Node) -> PolygonId {
        let has_crossed = matches!(node.arrival, Arrival::Portal | Arrival::PortalPoint);
        if has_crossed { self.nodes[node.parent as usize].polygon } else { node.polygon }
    }

    /// Queues a node like `node` at a point, unless that has been reached as cheaply. The cone of `node` is still its parent's.
    fn queue_point(&mut self, query: &Query, node: Node, point: Vec3, cost_to: impl Fn(Vec3) -> f64) {
        let root = point.truncate();
        let key = (node.polygon, root.to_array().map(f64::to_bits));
        let known = self.by_point.get(&key).map(|&index| index as usize);
        let to_beat = known.map_or(f64::INFINITY, |index| self.nodes[index].cone.cost);
        let estimate = self.estimate_from(root, query);
        let is_useful = |cost: f64| cost < to_beat && cost + estimate <= query.max_cost;
        if !is_useful(node.cone.cost + query.min_rate * node.cone.root.distance(root)) {
            return;
        }
        let cost = cost_to(point);
        if is_useful(cost) {
            if let Some(index) = known {
                self.nodes[index].total = CLOSED;
            }
            self.by_point.insert(key, self.nodes.len() as u32);
            self.push(Node { cone: Cone::open(root, cost), total: cost + estimate, ..node });
        }
    }

    #[inline]
    fn queue_portal(&mut self, network: &Network, query: &Query, node: &Node, parent: u32, portal: &Portal) {
        let entry = [portal.left, portal.right];
        if let Some(map) = query.cost_map
            && let Some(beyond) = map.get(portal.to)
        {
            let entering = Node { entry, polygon: portal.to, parent, arrival: Arrival::PortalPoint, ..*node };
            for point in map.points_on(portal.to, &beyond, entry) {
                self.queue_point(query, entering, point, |to| node.cone.cost_to(node.entry, to.truncate()));
            }
            return;
        }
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
        let arrival = Arrival::Portal;
        self.push(Node { cone, entry, polygon: portal.to, parent, arrival, total });
    }

    /// `cost_to` gives the cost of the way to a point in the node's polygon.
    #[inline]
    fn queue_goal_and_links(
        &mut self,
        network: &Network,
        query: &Query,
        node: &Node,
        parent: u32,
        cost_to: impl Fn(Vec3) -> f64,
    ) {
        if node.polygon == query.goal.polygon {
            let total = cost_to(query.goal.pos);
            self.push(Node { arrival: Arrival::Goal, total, parent, ..*node });
        }
        if query.kinds.is_none() {
            return;
        }
        self.by_polygon.entry(node.polygon).or_insert(parent);
        for (number, link) in (0..).zip(network.links_from(node.polygon)) {
            if !link.has_failed() {
                let cost = cost_to(link.from) + link.min_cost * query.min_rate;
                let cone = Cone::open(link.to.truncate(), cost);
                let total = cost + self.estimate_from(cone.root, query);
                self.push(Node { cone, arrival: Arrival::UntestedLink(number), total, parent, ..*node });
            }
        }
    }

    /// The cone beyond a portal, and the estimated cost of the whole way through it.
    #[inline]
    fn cross(&self, node: &Node, portal: &Portal, query: &Query) -> (Cone, f64) {
        let gate = [portal.left, portal.right];
        let cone = node.cone.through(node.entry, gate);
        let mut total = f64::INFINITY;
        for &(target, rest) in &self.targets {
            total = total.min(cone.cost_by_way_of(gate, target) + rest);
        }
        if query.min_rate < 1.0 {
            // Only the way beyond the portal can be on cheap ground.
            let to_gate = cone.cost + nearest_on_edge(gate, cone.root).distance(cone.root);
            total = to_gate + (total - to_gate) * query.min_rate;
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
            && !self.is_reached_as_cheaply(query, landing.polygon, node.cone)
            && let Some(crossing) = network.usable(link, query.kinds)
        {
            let excess =
                query.cost_map.map_or(0.0, |map| network.tiles.excess_under(&map.costs, &crossing.leg));
            let extra = network.cost(link, &crossing) * (1.0 + excess) - link.min_cost * query.min_rate;
            let cone = Cone::open(landing.pos.truncate(), node.cone.cost + extra);
            self.push(Node {
                cone,
                entry: [cone.root; 2],
                polygon: landing.polygon,
                parent: node.parent,
                arrival: Arrival::Link(number),
                total: node.total + extra,
            });
        }
    }

    fn is_reached_as_cheaply(&self, query: &Query, polygon: PolygonId, landing: Cone) -> bool {
        query.costly(polygon).is_none()
            && self.by_polygon.get(&polygon).is_some_and(|&index| {
                let known = &self.nodes[index as usize];
                known.cone.cost_to(known.entry, landing.root) <= landing.cost
            })
    }

    #[inline]
    fn push(&mut self, node: Node) {
        // The bits of a float that is not negative sort as the float does.
        self.open_list.push(node.total.to_bits(), self.nodes.len() as u32);
        self.nodes.push(node);
    }
}
