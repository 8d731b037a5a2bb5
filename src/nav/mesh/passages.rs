//! The crossings over restricted floor, which the mesh leaves out: under low ceilings, and through what hurts.
//!
//! That floor is on a second mesh, for a body that goes wherever it can. Most of it is nooks that lead nowhere, so only
//! the ways are kept that join one open floor to another, or lead to a place or a door.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::algo::astar;
use petgraph::graph::{DiGraph, EdgeReference, NodeIndex};
use petgraph::unionfind::UnionFind;
use petgraph::visit::EdgeRef;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::crossings::Crossing;
use super::islands::Islands;
use super::ledges::find_leaps;
use super::locate::MeshPoint;
use super::portals::PolygonId;
use super::spots::link_end;
use super::tiles::Tiles;
use crate::body::{Move, prove_straight};
use crate::geometry::{Aabb, Vec2, Vec3, bounds_of, bounds_overlap, nearest_on_edge};
use crate::nav::navcells::string_pull;

/// In body widths: how far in from the open floor's edge an entrance is, and how far out a crossing starts.
const ENTRANCE_DEPTH: f64 = 0.3;
const RUN_UP: f64 = 0.75;
/// In body widths, the distance between the entrances along a wide opening.
const ENTRANCE_SPACING: f64 = 2.0;
/// The most half widths for which a way straight on from an entrance is followed.
const MAX_STRAIGHT_STEPS: usize = 64;
/// In body widths. Two entrances need no crossing if a walk joins them within this of the restricted floor.
const WALK_MARGIN: f64 = 4.0;
/// Between two floors, at most so many crossings are tried, and those that are kept end so many body widths apart.
const MAX_TRIES: usize = 12;
const SPACING: f64 = 8.0;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// On the open floor.
    Entrance,
    /// A place, or the end of a way through a door.
    Place,
    Inner,
}

struct PassageGraph<'a> {
    open: &'a Tiles,
    /// The mesh that has the restricted floor too.
    whole: &'a Tiles,
    graph: DiGraph<(Vec3, Role), ()>,
    by_polygon: FxHashMap<PolygonId, Vec<NodeIndex>>,
}

/// `known` are the crossings through fixtures.
pub fn passage_crossings(open: &Tiles, known: &[Crossing]) -> Vec<Crossing> {
    let physics = &open.physics;
    let may_crouch = physics.class.can_crouch() && !physics.level.has_one_floor();
    if !may_crouch && physics.level.fixtures.hurts.is_empty() || !open.tiling.is_small_enough_to_prepare() {
        return Vec::new();
    }
    let whole = &Tiles::new(physics.unrestricted());
    open.build(open.tiling.all());
    whole.build(whole.tiling.all());
    let mut passages = PassageGraph { open, whole, graph: DiGraph::new(), by_polygon: FxHashMap::default() };
    passages.add_inner_points();
    passages.add_places(known);
    passages.add_leaps();
    passages.add_entrances();
    passages.join_within_polygons();
    let mut crossings: Vec<_> =
        passages.components().par_iter().flat_map_iter(|nodes| passages.crossings_of(nodes)).collect();
    let mut seen = BTreeSet::new();
    crossings.retain(|Crossing { leg, .. }| {
        seen.insert([leg.from, leg.to].map(|end| end.to_array().map(f64::to_bits)))
    });
    crossings
}

impl PassageGraph<'_> {
    fn is_restricted(&self, pos: Vec3) -> bool {
        let rise = self.open.height_tolerance();
        self.open.floor_at(pos.truncate(), pos.z - rise..pos.z + rise).is_none()
    }

    fn add(&mut self, MeshPoint { polygon, pos }: MeshPoint, role: Role) -> NodeIndex {
        let node = self.graph.add_node((pos, role));
        self.by_polygon.entry(polygon).or_default().push(node);
        node
    }

    fn add_entrance(&mut self, pos: Vec3) -> NodeIndex {
        self.graph.add_node((pos, Role::Entrance))
    }

    fn join(&mut self, a: NodeIndex, b: NodeIndex) {
        self.graph.add_edge(a, b, ());
        self.graph.add_edge(b, a, ());
    }

    /// The middles of polygons and of portals.
    fn add_inner_points(&mut self) {
        let whole = self.whole;
        for polygon in whole.tiling.all().flat_map(|tile| whole.ids_in(tile)) {
            let at = |point: Vec2| MeshPoint { polygon, pos: point.extend(whole.height(polygon, point)) };
            let center = at(whole.center(polygon));
            if self.open.locate(center.pos).is_none() {
                self.add(center, Role::Inner);
            }
            for portal in whole.portals(polygon).iter().filter(|portal| polygon < portal.to) {
                let middle = at(portal.left.midpoint(portal.right));
                if self.is_restricted(middle.pos) {
                    let node = self.add(middle, Role::Inner);
                    self.by_polygon.entry(portal.to).or_default().push(node);
                }
            }
        }
    }

    fn add_places(&mut self, known: &[Crossing]) {
        let (physics, whole) = (&self.open.physics, self.whole);
        let doors = known.iter().filter(|it| matches!(it.leg.movement, Move::Door | Move::Break));
        let mut ends: Vec<_> = doors.flat_map(|it| [it.leg.from, it.leg.to]).collect();
        ends.sort_by_key(|end| end.to_array().map(f64::to_bits));
        ends.dedup();
        let places = physics.level.places.iter().filter_map(|place| physics.snap_to_floor(place.pos).ok());
        for feet in places.chain(ends) {
            if let Some(point) = whole.locate(feet).filter(|_| self.open.locate(feet).is_none()) {
                self.add(MeshPoint { pos: feet, ..point }, Role::Place);
            }
        }
    }

    /// The drops and jumps that start or end well inside the restricted floor.
    fn add_leaps(&mut self) {
        let (open, whole) = (self.open, self.whole);
        let near = self.by_polygon.keys().flat_map(|polygon| whole.within_a_leap(polygon.tile()));
        let tiles: BTreeSet<_> = near.map(|tile| tile.to_array()).collect();
        let leaps_in = |tile: [i32; 2]| find_leaps(whole, tile.into(), open.physics.class.max_climb());
        let is_inside = |ends: &[Vec3; 2]| ends.iter().any(|&end| open.locate(end).is_none());
        let leaps: Vec<_> = tiles.into_par_iter().flat_map_iter(leaps_in).filter(is_inside).collect();
        for ends in leaps {
            let nodes = ends.map(|end| match open.locate(end) {
                Some(point) => Some(self.add_entrance(point.pos)),
                None => Some(self.add(whole.locate(end)?, Role::Inner)),
            });
            if let [Some(from), Some(to)] = nodes {
                self.graph.add_edge(from, to, ());
            }
        }
    }

    /// Points along an open polygon's walls, each with the direction that leads off it. The whole floor's corners cut the
    /// walls, so that even the narrowest opening has a point.
    fn edge_points(&self, polygon: PolygonId) -> Vec<(Vec3, Vec2)> {
        let (open, whole) = (self.open, self.whole);
        let size = open.physics.class.size();
        let tolerance = open.physics.hull.skin;
        let mut points = Vec::new();
        for wall @ [from, to] in open.walls(polygon) {
            let (direction, length) = (to - from).normalize_and_length();
            let [min, max] = bounds_of(&wall);
            let near = whole.ids_overlapping(polygon.tile(), [min - tolerance, max + tolerance]);
            let corners = near.flat_map(|id| whole.corners(id));
            let on_wall =
                corners.filter(|&&corner| nearest_on_edge(wall, corner).distance(corner) <= tolerance);
            let mut cuts: Vec<_> =
                on_wall.map(|&corner| (corner - from).dot(direction)).chain([0.0, length]).collect();
            cuts.sort_by(f64::total_cmp);
            for &[start, end] in cuts.array_windows().filter(|[start, end]| end - start > tolerance) {
                let count = ((end - start) / (ENTRANCE_SPACING * size)).ceil();
                for index in 0..count as u32 {
                    let point = from + direction * (start + (end - start) * (f64::from(index) + 0.5) / count);
                    points.push((point.extend(open.height(polygon, point)), -direction.perp()));
                }
            }
        }
        points
    }

    /// Where the open floor's edge is no edge of the whole floor.
    fn add_entrances(&mut self) {
        let (open, whole) = (self.open, self.whole);
        let size = open.physics.class.size();
        let polygons = open.tiling.all().flat_map(|tile| open.ids_in(tile));
        for (edge, outward) in polygons.flat_map(|polygon| self.edge_points(polygon)).collect::<Vec<_>>() {
            let step = |from: MeshPoint, distance: f64| {
                let (end, has_arrived) = whole.walk_towards(from, from.pos.truncate() + outward * distance);
                has_arrived.then_some(end)
            };
            let inner = whole.locate(edge).and_then(|start| step(start, ENTRANCE_DEPTH * size));
            let Some(inner) = inner.filter(|inner| self.is_restricted(inner.pos)) else { continue };
            let run_up = |point: MeshPoint, sense: f64| {
                open.walk_towards(point, point.pos.truncate() + outward * sense * RUN_UP * size).0.pos
            };
            let Some(start) = open.locate(edge) else { continue };
            let [outside, inside] = [self.add_entrance(run_up(start, -1.0)), self.add(inner, Role::Inner)];
            self.join(outside, inside);
            // A lintel may lie across polygons without any of their middles being under it.
            let mut ahead =
                std::iter::successors(Some(inner), |&point| step(point, size / 2.0)).take(MAX_STRAIGHT_STEPS);
            if let Some(beyond) =
                ahead.find(|point| !self.is_restricted(point.pos)).and_then(|point| open.locate(point.pos))
            {
                let exit = self.add_entrance(run_up(beyond, 1.0));
                self.join(inside, exit);
            }
        }
    }

    /// A polygon is convex, so its points lead straight to each other. Two with open floor between them are of different nooks.
    fn join_within_polygons(&mut self) {
        let polygons: BTreeMap<_, _> = std::mem::take(&mut self.by_polygon).into_iter().collect();
        for nodes in polygons.into_values() {
            for (count, &a) in nodes.iter().enumerate() {
                for &b in &nodes[..count] {
                    if [0.25, 0.5, 0.75]
                        .iter()
                        .all(|&share| self.is_restricted(self.graph[a].0.lerp(self.graph[b].0, share)))
                    {
                        self.join(a, b);
                    }
                }
            }
        }
    }

    fn components(&self) -> Vec<Vec<NodeIndex>> {
        let mut sets = UnionFind::new(self.graph.node_count());
        for edge in self.graph.edge_references() {
            sets.union(edge.source().index(), edge.target().index());
        }
        let mut components = BTreeMap::<_, Vec<_>>::new();
        for (node, set) in self.graph.node_indices().zip(sets.into_labeling()) {
            components.entry(set).or_default().push(node);
        }
        components.into_values().collect()
    }

    /// The entrances and places of a component, in groups that need no crossing among themselves.
    fn terminals(&self, nodes: &[NodeIndex]) -> Vec<Vec<NodeIndex>> {
        let margin = Vec3::splat(WALK_MARGIN * self.open.physics.class.size());
        let Aabb { min, max } =
            Aabb::from_points(nodes.iter().map(|&node| self.graph[node].0)).expanded(margin);
        let is_near =
            |polygon| bounds_overlap(self.open.polygon(polygon).bounds, [min.truncate(), max.truncate()]);
        let mut islands = Islands::default();
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for &node in nodes {
            let group = match self.graph[node] {
                (pos, Role::Entrance) => {
                    self.open.locate(pos).map(|point| Ok(islands.add(self.open, point.polygon, is_near)))
                }
                (_, Role::Place) => Some(Err(node)),
                (_, Role::Inner) => None,
            };
            if let Some(group) = group {
                groups.entry(group).or_default().push(node);
            }
        }
        groups.into_values().collect()
    }

    fn crossings_of(&self, nodes: &[NodeIndex]) -> Vec<Crossing> {
        let groups = self.terminals(nodes);
        let pairs = groups
            .iter()
            .flat_map(|from| groups.iter().filter(move |&to| to != from).map(move |to| (from, to)));
        pairs.flat_map(|(from, to)| self.crossings_between(from, to)).collect()
    }

    /// The shortest ways from one group to another that can be proved.
    fn crossings_between(&self, starts: &[NodeIndex], goals: &[NodeIndex]) -> Vec<Crossing> {
        let pos = |node: NodeIndex| self.graph[node].0;
        let mut starts = starts.to_vec();
        starts.sort_by_cached_key(|&start| {
            goals.iter().map(|&goal| pos(goal).distance(pos(start)).to_bits()).min()
        });
        let spacing = SPACING * self.open.physics.class.size();
        let (mut used, mut crossings, mut tries) = (Vec::<Vec3>::new(), Vec::new(), 0);
        for start in starts.into_iter().filter(|&start| self.graph.neighbors(start).next().is_some()) {
            if tries == MAX_TRIES || used.iter().any(|other| other.distance(pos(start)) < spacing) {
                continue;
            }
            tries += 1;
            let length = |edge: EdgeReference<()>| pos(edge.source()).distance(pos(edge.target()));
            let way = astar(&self.graph, start, |node| goals.contains(&node), length, |_| 0.0);
            if let Some(proved) = way.and_then(|(_, way)| self.prove(&way)) {
                used.push(pos(start));
                crossings.extend(proved);
            }
        }
        crossings
    }

    fn prove(&self, way: &[NodeIndex]) -> Option<Vec<Crossing>> {
        let physics = &self.open.physics;
        let end = |&node: &NodeIndex| match self.graph[node] {
            (pos, Role::Entrance) => link_end(physics, pos),
            (pos, _) => physics.class.round_position(pos),
        };
        let points: Vec<_> = way.iter().map(end).collect();
        let can_walk = |from: usize, to: usize| {
            let ends = self.whole.locate(points[from]).zip(self.whole.locate(points[to]));
            ends.is_some_and(|(from, to)| self.whole.is_straight_walk(from, to))
        };
        let corners = string_pull(points.len(), can_walk);
        let legs = corners
            .array_windows()
            .map(|&[from, to]| (points[from], points[to]))
            .filter(|(from, to)| from != to);
        legs.map(|(from, to)| Some(Crossing::new(from, to, prove_straight(physics, from, to).ok()?)))
            .collect()
    }
}
