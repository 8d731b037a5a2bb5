//! The nodes of a graph that is being laid out, and the distances over their links.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec3 as Float3;
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use rstar::RTree;
use rstar::primitives::GeomWithData;
use rustc_hash::FxHashMap;

use crate::formats::waypoints::yapb::node::{Node, NodeFlags, NodeLink};
use crate::geometry::{SortByNumber, Vec3, offset_up};

#[derive(Clone, Default)]
pub struct Point {
    pub feet: Vec3,
    pub flags: NodeFlags,
    pub camp: [Float3; 2],
    /// Whether a bot has to come right to the node, and not only near it.
    pub is_exact: bool,
    /// Whether the node was added only as the end of a crossing.
    pub is_approach: bool,
    /// Whether a crossing starts here on which bots are often harmed or held up.
    pub is_risky: bool,
    /// Whether somebody placed or tagged it.
    pub is_given: bool,
    /// Whether bots can only leave the node's part of the level, so that none should be sent there.
    pub is_one_way: bool,
    /// The node as a file had it, if its origin and its radius still hold.
    pub as_read: Option<Node>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub to: usize,
    pub kind: EdgeKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum EdgeKind {
    /// A walk that may go again if others serve as well.
    Walk,
    /// A way through a door, or a walk that somebody asked for.
    Passage,
    /// Any other link that is no jump. A hostage cannot take it.
    Crossing,
    /// With the velocity of its take-off.
    Jump(Vec3),
    AsRead(NodeLink),
}

impl Edge {
    pub fn is_walk(&self) -> bool {
        match self.kind {
            EdgeKind::Walk | EdgeKind::Passage => true,
            EdgeKind::Crossing | EdgeKind::Jump(_) => false,
            EdgeKind::AsRead(link) => link.flags == 0,
        }
    }
}

impl Point {
    pub fn origin(&self) -> Vec3 {
        self.as_read
            .as_ref()
            .map_or(offset_up(self.feet, self.flags.origin_height()), |node| node.origin.as_dvec3())
    }

    pub fn starts_crossing(&self) -> bool {
        !self.is_on_fixture() && self.edges.iter().any(|edge| edge.kind != EdgeKind::Walk)
    }

    /// Whether the node may be given a role.
    pub fn is_plain(&self) -> bool {
        let jumps = self.edges.iter().any(|edge| matches!(edge.kind, EdgeKind::Jump(_)));
        self.flags.role().is_none() && !self.is_on_fixture() && !(self.is_exact || self.is_one_way || jumps)
    }

    /// Whether a bot only passes here on one particular way, so that no walk should lead to the node.
    pub fn is_on_fixture(&self) -> bool {
        // A waypoint that was only tagged so is on the floor.
        self.flags.intersects(NodeFlags::LADDER | NodeFlags::LIFT)
            && (!self.is_given || self.as_read.is_some())
    }
}

#[derive(Default)]
pub struct Layout {
    pub points: Vec<Point>,
    tree: RTree<GeomWithData<[f64; 3], usize>>,
}

impl Layout {
    pub fn add(&mut self, point: Point) -> usize {
        self.tree.insert(GeomWithData::new(point.feet.to_array(), self.points.len()));
        self.points.push(point);
        self.points.len() - 1
    }

    pub fn has_role(&self, role: NodeFlags) -> bool {
        self.points.iter().any(|point| point.flags.role() == Some(role))
    }

    pub fn feet(&self, index: usize) -> Vec3 {
        self.points[index].feet
    }

    /// The nodes within `range`, nearest first.
    pub fn near(&self, pos: Vec3, range: f64) -> Vec<usize> {
        let within = self.tree.locate_within_distance(pos.to_array(), range * range);
        let mut near: Vec<_> = within.map(|entry| entry.data).collect();
        near.sort_by_key(|&index| (self.feet(index).distance(pos).to_bits(), index));
        near
    }

    /// Replaces a plain walk between the same nodes. A link of any other kind stays as it is.
    pub fn link(&mut self, from: usize, to: usize, kind: EdgeKind) {
        let edges = &mut self.points[from].edges;
        match edges.iter_mut().find(|edge| edge.to == to) {
            _ if from == to => {}
            Some(edge) if edge.kind == EdgeKind::Walk => edge.kind = kind,
            Some(_) => {}
            None => edges.push(Edge { to, kind }),
        }
    }

    pub fn links(&self) -> impl Iterator<Item = (usize, Edge)> {
        self.points
            .iter()
            .enumerate()
            .flat_map(|(from, point)| point.edges.iter().map(move |&edge| (from, edge)))
    }

    /// The ends of each plain walk.
    pub fn walks_longest_first(&self) -> Vec<(usize, usize)> {
        let walks = self.links().filter(|(_, edge)| edge.kind == EdgeKind::Walk);
        let mut ends: Vec<_> = walks.map(|(from, edge)| (from, edge.to)).collect();
        ends.sort_by_number(|&(from, to)| -self.length(from, to));
        ends
    }

    pub fn length(&self, from: usize, to: usize) -> f64 {
        self.feet(from).distance(self.feet(to))
    }

    /// How far it is from one node to each that is within `limit`, over the links that are `allowed`.
    pub fn distances(
        &self,
        from: usize,
        limit: f64,
        allowed: impl Fn(usize, &Edge) -> bool,
    ) -> FxHashMap<usize, f64> {
        self.distances_until(from, limit, allowed, |_| false)
    }

    /// As [`Self::distances`], up to the first node that `is_last`.
    pub fn distances_until(
        &self,
        from: usize,
        limit: f64,
        allowed: impl Fn(usize, &Edge) -> bool,
        mut is_last: impl FnMut(usize) -> bool,
    ) -> FxHashMap<usize, f64> {
        let mut distances = FxHashMap::default();
        // Distances are not negative, so their bits sort as they do.
        let mut queue = BinaryHeap::from([Reverse((0, from))]);
        while let Some(Reverse((bits, at))) = queue.pop() {
            if distances.contains_key(&at) {
                continue;
            }
            let so_far = f64::from_bits(bits);
            distances.insert(at, so_far);
            if is_last(at) {
                break;
            }
            for edge in self.points[at].edges.iter().filter(|edge| allowed(at, edge)) {
                let distance = so_far + self.length(at, edge.to);
                if distance <= limit && !distances.contains_key(&edge.to) {
                    queue.push(Reverse((distance.to_bits(), edge.to)));
                }
            }
        }
        distances
    }

    /// The sets of nodes that all lead to each other by the links that are `allowed`.
    pub fn components(&self, allowed: impl Fn(&Edge) -> bool) -> Vec<Vec<usize>> {
        let links = self.links().filter(|(_, edge)| allowed(edge)).map(|(from, edge)| (from, edge.to));
        let mut network = DiGraphMap::<_, ()>::from_edges(links);
        for index in 0..self.points.len() {
            network.add_node(index);
        }
        tarjan_scc(&network)
    }

    pub fn leads_within(&self, from: usize, to: usize, limit: f64) -> bool {
        self.distances_until(from, limit, |_, _| true, |at| at == to).contains_key(&to)
    }

    /// The length of the best way between a link's ends that does not use it, if that is within `limit`.
    pub fn detour(&self, from: usize, to: usize, limit: f64, allowed: impl Fn(&Edge) -> bool) -> Option<f64> {
        self.distances_until(
            from,
            limit,
            |at, edge| (at, edge.to) != (from, to) && allowed(edge),
            |at| at == to,
        )
        .get(&to)
        .copied()
    }

    /// The view angles from a node towards a standing spot. They are never both zero, which YaPB takes for none.
    pub fn view(&self, index: usize, target: Vec3) -> Float3 {
        let line = target - self.feet(index);
        let pitch = -line.z.atan2(line.truncate().length()).to_degrees();
        let pitch = if pitch.abs() < 1.0 { 1.0 } else { pitch };
        Vec3::new(pitch, line.truncate().to_angle().to_degrees(), 0.0).as_vec3()
    }

    /// The views along a node's two longest links.
    pub fn view_along_links(&self, index: usize) -> [Float3; 2] {
        let mut ends: Vec<_> = self.points[index].edges.iter().map(|edge| edge.to).collect();
        ends.sort_by_number(|&to| -self.length(index, to));
        let longest = ends.first().copied().unwrap_or(index);
        [longest, ends.get(1).copied().unwrap_or(longest)].map(|to| self.view(index, self.feet(to)))
    }

    /// Removes the other nodes, and numbers these again in the same order.
    pub fn retain(&mut self, is_kept: impl Fn(usize) -> bool) {
        let kept: Vec<_> = (0..self.points.len()).filter(|&index| is_kept(index)).collect();
        let old = std::mem::take(self);
        for &index in &kept {
            let point = &old.points[index];
            let renumbered = |edge: &Edge| Some(Edge { to: kept.binary_search(&edge.to).ok()?, ..*edge });
            self.add(Point { edges: point.edges.iter().filter_map(renumbered).collect(), ..point.clone() });
        }
    }
}
