//! How far it is to travel from some points to all the floor round them: Dijkstra's search over the portals and links.
//!
//! Each node carries a [`Cone`], as in `search`. A portal keeps every cone that is the best for its middle or for one of its ends.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::funnel::{Cone, Gate};
use super::links::{LinkKinds, Network};
use super::locate::MeshPoint;
use super::portals::PolygonId;
use crate::geometry::{Vec2, Vec3, nearest_on_edge};
use crate::nav::open_list::OpenList;

/// In body widths. A way that saves less is no better.
const MIN_SAVING: f64 = 1.0 / 8.0;
/// Two ways have come round a loop if they meet at more than the angle with this cosine, from corners so many body widths apart.
const LOOP_COSINE: f64 = 0.3;
const LOOP_WIDTHS: f64 = 8.0;

#[derive(Clone, Copy)]
struct Node {
    cone: Cone,
    entry: Gate,
    /// The polygon that the node leads into; or, with a `link`, the one that the link leaves.
    polygon: PolygonId,
    from: PolygonId,
    /// The number of a link that has yet to be tested.
    link: Option<u32>,
}

impl Node {
    fn at(point: MeshPoint, from: PolygonId, distance: f64) -> Self {
        let cone = Cone::open(point.pos.truncate(), distance);
        Self { cone, entry: [cone.root; 2], polygon: point.polygon, from, link: None }
    }

    #[inline]
    fn distance_to(&self, point: Vec2) -> f64 {
        self.cone.cost_to(self.entry, point)
    }
}

pub struct Flood<'a> {
    network: &'a Network,
    kinds: LinkKinds,
    nodes: Vec<Node>,
    open_list: OpenList,
    /// For the polygons on the two sides of a portal: the least distances to its ends and its middle, and the first way's last corner.
    portals: FxHashMap<[PolygonId; 2], ([f64; 3], Vec2)>,
    /// The nodes that have entered each polygon.
    entries: FxHashMap<PolygonId, SmallVec<[u32; 2]>>,
    /// Each polygon that has been reached, nearest first, with how far it is.
    reached: Vec<(PolygonId, f64)>,
    /// The portals at which two ways have met round a loop, once for each side.
    on_loops: Vec<(PolygonId, Gate)>,
}

impl<'a> Flood<'a> {
    pub fn new(network: &'a Network, kinds: LinkKinds, sources: impl IntoIterator<Item = MeshPoint>) -> Self {
        let mut flood = Self {
            network,
            kinds,
            nodes: Vec::new(),
            open_list: OpenList::default(),
            portals: FxHashMap::default(),
            entries: FxHashMap::default(),
            reached: Vec::new(),
            on_loops: Vec::new(),
        };
        for source in sources {
            flood.push(Node::at(source, source.polygon, 0.0), 0.0);
        }
        flood
    }

    /// Floods on until every distance up to `limit` is known. False if no floor lies further off.
    pub fn reach(&mut self, limit: f64) -> bool {
        while let Some((bits, index)) = self.open_list.pop() {
            let (distance, node) = (f64::from_bits(bits), self.nodes[index as usize]);
            if distance > limit {
                self.open_list.push(bits, index);
                return true;
            }
            if let Some(number) = node.link {
                self.test_link(node, number);
            } else if self.is_improvement(&node) {
                self.expand(index, distance);
            }
        }
        false
    }

    pub fn reached(&self) -> &[(PolygonId, f64)] {
        &self.reached
    }

    /// The distance to a point of a polygon, seen from above. Infinite if the flood has not got there.
    #[inline]
    pub fn distance_to(&self, polygon: PolygonId, point: Vec2) -> f64 {
        let entries = self.entries.get(&polygon).into_iter().flatten();
        entries.map(|&index| self.nodes[index as usize].distance_to(point)).fold(f64::INFINITY, f64::min)
    }

    /// The corners that the ways turn at, each with how far it is.
    pub fn corners(&self) -> Vec<(Vec3, f64)> {
        let mut seen = FxHashSet::default();
        let nodes = self.reached.iter().map(|(polygon, _)| &self.nodes[self.entries[polygon][0] as usize]);
        let new = nodes
            .filter(|node| seen.insert(node.cone.root.to_array().map(f64::to_bits)) && !node.from.is_spot());
        let tiles = &self.network.tiles;
        new.map(|node| {
            (node.cone.root.extend(tiles.nearest_in(node.from, node.cone.root).pos.z), node.cone.cost)
        })
        .collect()
    }

    /// The polygons from which a way leads on, to the flood's edge or round a loop, each with how far its last such exit is. All other
    /// floor is a dead end. No way leads on past where the `rival` gets first.
    pub fn exits_leading_on(mut self, rival: &Flood) -> FxHashMap<PolygonId, f64> {
        let mut exits = FxHashMap::default();
        let mut gates = std::mem::take(&mut self.on_loops);
        while let Some((_, index)) = self.open_list.pop() {
            let node = self.nodes[index as usize];
            if node.link.is_none() && !self.entries.contains_key(&node.polygon) {
                gates.push((node.from, node.entry));
            }
        }
        let add = |exits: &mut FxHashMap<_, f64>, polygon, gate: Gate| {
            let [left, right] = gate.map(|end| self.distance_to(polygon, end));
            let exit = exits.entry(polygon).or_default();
            *exit = exit.max(left).max(right);
        };
        for (polygon, gate) in gates {
            if gate.iter().any(|&end| self.distance_to(polygon, end) < rival.distance_to(polygon, end)) {
                add(&mut exits, polygon, gate);
            }
        }
        let distances: FxHashMap<_, _> = self.reached.iter().copied().collect();
        for &(polygon, distance) in self.reached.iter().rev() {
            if exits.contains_key(&polygon) {
                for portal in self.network.tiles.portals(polygon) {
                    if distances.get(&portal.to).is_some_and(|&other| other < distance) {
                        add(&mut exits, portal.to, [portal.left, portal.right]);
                    }
                }
                let first = self.nodes[self.entries[&polygon][0] as usize];
                add(&mut exits, first.from, first.entry);
            }
        }
        exits
    }

    /// Whether a node is the best way to its point, or to some part of its portal.
    fn is_improvement(&mut self, node: &Node) -> bool {
        if node.entry[0] == node.entry[1] {
            return node.distance_to(node.entry[0]) < self.distance_to(node.polygon, node.entry[0]);
        }
        let size = self.network.tiles.physics.class.size();
        let (key, points) = portal_key(node);
        let (best, corner) = self.portals.entry(key).or_insert(([f64::INFINITY; 3], node.cone.root));
        let [own, other] = [node.cone.root, *corner].map(|root| (points[1] - root).normalize_or_zero());
        if own.dot(other) < LOOP_COSINE && corner.distance(node.cone.root) >= LOOP_WIDTHS * size {
            self.on_loops.extend([(node.from, node.entry), (node.polygon, node.entry)]);
        }
        let mut is_better = false;
        for (best, point) in best.iter_mut().zip(points) {
            let distance = node.distance_to(point);
            is_better |= distance < *best - MIN_SAVING * size;
            *best = best.min(distance);
        }
        is_better
    }

    fn expand(&mut self, index: u32, distance: f64) {
        let node = self.nodes[index as usize];
        let entries = self.entries.entry(node.polygon).or_default();
        entries.push(index);
        if entries.len() == 1 {
            self.reached.push((node.polygon, distance));
        }
        let has_crossed = node.entry[0] != node.entry[1];
        for portal in self.network.tiles.portals(node.polygon) {
            if !(has_crossed && portal.to == node.from) {
                let entry = [portal.left, portal.right];
                let next = Node {
                    cone: node.cone.through(node.entry, entry),
                    entry,
                    polygon: portal.to,
                    from: node.polygon,
                    link: None,
                };
                let nearest =
                    next.cone.cost + nearest_on_edge(entry, next.cone.root).distance(next.cone.root);
                self.push(next, nearest.max(distance));
            }
        }
        if !self.kinds.is_none() {
            for (number, link) in
                (0..).zip(self.network.links_from(node.polygon)).filter(|(_, link)| !link.has_failed())
            {
                let start = node.distance_to(link.from.truncate());
                let cone = Cone::open(link.from.truncate(), start);
                self.push(Node { cone, link: Some(number), ..node }, start);
            }
        }
    }

    /// Proves a link only if it may lead somewhere sooner.
    fn test_link(&mut self, node: Node, number: u32) {
        let network = self.network;
        let link = &network.links_from(node.polygon)[number as usize];
        let Some(landing) = network.landing(node.polygon, number) else { return };
        let to_beat =
            self.distance_to(landing.polygon, landing.pos.truncate()) - network.tiles.physics.class.size();
        let least = if link.is_leap { link.from.distance(link.to) } else { 0.0 };
        if node.cone.cost + least < to_beat
            && let Some(crossing) = network.usable(link, self.kinds)
            && let distance = node.cone.cost + crossing.leg.length()
            && distance < to_beat
        {
            self.push(Node::at(landing, node.polygon, distance), distance);
        }
    }

    fn push(&mut self, node: Node, distance: f64) {
        // The bits of a float that is not negative sort as the float does.
        self.open_list.push(distance.to_bits(), self.nodes.len() as u32);
        self.nodes.push(node);
    }
}

/// A node's portal, with its ends and its middle in the same order from either side.
fn portal_key(&Node { entry: [left, right], polygon, from, .. }: &Node) -> ([PolygonId; 2], [Vec2; 3]) {
    if from < polygon {
        ([from, polygon], [left, left.midpoint(right), right])
    } else {
        ([polygon, from], [right, left.midpoint(right), left])
    }
}
