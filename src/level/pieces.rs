//! Splits a soup of triangles into its connected pieces, closed and open. Start at [`Pieces::find`].
//!
//! Half-edge `3 * t + i` runs from corner `i` of triangle `t` to its next corner.

use std::collections::VecDeque;
use std::f64::consts::TAU;

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::shell::Shell;
use crate::geometry::{Aabb, Vec3};

/// Corners are welded on a grid of this share of the level's size, which hides an exporter's rounding.
const WELD_SHARE: f64 = 1e-6;
/// A shell faces inward if more than this share of its area does. It is over a half so that rounding decides no tie.
const MIN_INWARD_SHARE: f64 = 0.501;
/// Faces on one edge coincide if they are within this angle. Solids are shrunk by it, so that two that touch stay apart.
const COPLANAR_RADIANS: f64 = 1e-4;

pub struct Pieces {
    pub shells: Vec<Shell>,
    /// The bounds of each piece that is not closed.
    pub open: Vec<Aabb>,
}

impl Pieces {
    /// `triangles` are wound counter-clockwise, seen from their fronts.
    pub fn find(triangles: impl Iterator<Item = [Vec3; 3]>, bounds: Aabb) -> Self {
        let mesh = WeldedMesh::new(triangles, bounds);
        let edges = Edges::new(&mesh);
        let is_peeled = edges.peel_open_sheets();
        let twins = edges.twins(&mesh, &is_peeled);

        let mut shells = Vec::new();
        let mut open_triangles = Vec::new();
        let mut is_flipped = vec![None; mesh.triangles.len()];
        for first in 0..mesh.triangles.len() {
            if is_peeled[first] {
                open_triangles.push(first);
            } else if is_flipped[first].is_none() {
                let (members, is_closed) = mesh.flood(first, &twins, &mut is_flipped);
                if is_closed {
                    shells.push(mesh.shell(&members, &is_flipped));
                } else {
                    open_triangles.extend(members);
                }
            }
        }
        Self { shells, open: mesh.connected_bounds(&open_triangles) }
    }
}

struct WeldedMesh {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl WeldedMesh {
    fn new(soup: impl Iterator<Item = [Vec3; 3]>, bounds: Aabb) -> Self {
        let cells_per_unit = 1.0 / (bounds.size().max_element() * WELD_SHARE);
        let mut vertex_in_cell = FxHashMap::default();
        let mut vertices = Vec::new();
        let mut triangles = Vec::new();
        for corners in soup {
            let [a, b, c] = corners.map(|corner| {
                let cell = ((corner - bounds.min) * cells_per_unit + 0.5).as_uvec3();
                *vertex_in_cell.entry(cell).or_insert_with(|| {
                    vertices.push(corner);
                    vertices.len() as u32 - 1
                })
            });
            if a != b && b != c && c != a {
                triangles.push([a, b, c]);
            }
        }
        Self { vertices, triangles }
    }

    fn ends(&self, half_edge: usize) -> (u32, u32) {
        let triangle = self.triangles[half_edge / 3];
        (triangle[half_edge % 3], triangle[(half_edge + 1) % 3])
    }

    /// Tells apart the two directions along an edge.
    fn is_forward(&self, half_edge: usize) -> bool {
        let (from, to) = self.ends(half_edge);
        from < to
    }

    fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|vertex| self.vertices[vertex as usize])
    }

    /// Sorts the half-edges of one edge by their faces' angles round it. A forward one's front is to greater angles.
    fn sort_round_edge(&self, fan: &mut [usize]) {
        let (a, b) = self.ends(fan[0]);
        let [low, high] = [a.min(b), a.max(b)].map(|vertex| self.vertices[vertex as usize]);
        let axis = (high - low).normalize();
        let across = axis.any_orthonormal_vector();
        fan.sort_by_cached_key(|&half_edge| {
            let wing = self.corners(half_edge / 3)[(half_edge + 2) % 3] - low;
            let angle = wing.dot(axis.cross(across)).atan2(wing.dot(across));
            // Faces that coincide go in the file's order on the way in and its reverse on the way out, so copies nest.
            let sign = if self.is_forward(half_edge) { -1 } else { 1 };
            let shrunk = (angle + sign as f64 * COPLANAR_RADIANS).rem_euclid(TAU);
            ((shrunk / COPLANAR_RADIANS).round() as i64, sign * half_edge as i64)
        });
    }

    /// The triangles that `twins` join to `first`, and whether they are closed. Notes in `is_flipped` which of them
    /// are wound against `first`.
    fn flood(
        &self,
        first: usize,
        twins: &[Option<u32>],
        is_flipped: &mut [Option<bool>],
    ) -> (Vec<usize>, bool) {
        let mut members = Vec::new();
        let mut is_closed = true;
        let mut pending = VecDeque::from([(first, false)]);
        is_flipped[first] = Some(false);
        while let Some((triangle, flip)) = pending.pop_front() {
            members.push(triangle);
            for (half_edge, twin) in (3 * triangle..).zip(&twins[3 * triangle..][..3]) {
                let Some(twin) = twin.map(|twin| twin as usize) else {
                    is_closed = false;
                    continue;
                };
                // Neighbours that are wound alike run along their edge in opposite directions.
                let twin_flip = flip ^ (self.is_forward(half_edge) == self.is_forward(twin));
                match is_flipped[twin / 3] {
                    Some(known) => is_closed &= known == twin_flip,
                    None => {
                        is_flipped[twin / 3] = Some(twin_flip);
                        pending.push_back((twin / 3, twin_flip));
                    }
                }
            }
        }
        (members, is_closed)
    }

    fn shell(&self, members: &[usize], is_flipped: &[Option<bool>]) -> Shell {
        let origin = self.corners(members[0])[0];
        let mut triangles = Vec::with_capacity(members.len());
        // These are multiples of the true measures: only a sign and a ratio are needed.
        let mut volume = 0.0;
        let mut area = 0.0;
        let mut flipped_area = 0.0;
        for &member in members {
            let [a, mut b, mut c] = self.corners(member);
            let face_area = (b - a).cross(c - a).length();
            area += face_area;
            if is_flipped[member] == Some(true) {
                flipped_area += face_area;
                std::mem::swap(&mut b, &mut c);
            }
            volume += (a - origin).dot((b - a).cross(c - a));
            triangles.push([a, b, c]);
        }
        let inward_area = if volume > 0.0 { flipped_area } else { area - flipped_area };
        Shell::new(triangles, inward_area > MIN_INWARD_SHARE * area)
    }

    /// The bounds of each group of `triangles` that share vertices.
    fn connected_bounds(&self, triangles: &[usize]) -> Vec<Aabb> {
        let mut groups = UnionFind::new(self.vertices.len());
        for &triangle in triangles {
            let [a, b, c] = self.triangles[triangle];
            groups.union(a, b);
            groups.union(a, c);
        }
        let mut bounds = FxHashMap::default();
        for &triangle in triangles {
            let group = bounds.entry(groups.find_mut(self.triangles[triangle][0])).or_insert(Aabb::EMPTY);
            *group = group.union(Aabb::from_points(self.corners(triangle)));
        }
        bounds.into_values().collect()
    }
}

/// Which half-edges lie along each edge.
struct Edges {
    /// Grouped by edge.
    half_edges: Vec<u32>,
    /// Where each edge's half-edges begin, and where the last one's end.
    starts: Vec<u32>,
    /// The edge of each half-edge.
    edge_of: Vec<u32>,
}

impl Edges {
    fn new(mesh: &WeldedMesh) -> Self {
        let with_key = |half_edge: usize| {
            let (from, to) = mesh.ends(half_edge);
            (u64::from(from.min(to)) << 32 | u64::from(from.max(to)), half_edge as u32)
        };
        let mut keyed: Vec<_> = (0..3 * mesh.triangles.len()).map(with_key).collect();
        keyed.sort_by_key(|&(key, _)| key);
        let mut edges = Self { half_edges: Vec::new(), starts: vec![0], edge_of: vec![0; keyed.len()] };
        for (edge, group) in (0..).zip(keyed.chunk_by(|a, b| a.0 == b.0)) {
            for &(_, half_edge) in group {
                edges.half_edges.push(half_edge);
                edges.edge_of[half_edge as usize] = edge;
            }
            edges.starts.push(edges.half_edges.len() as u32);
        }
        edges
    }

    fn count(&self) -> usize {
        self.starts.len() - 1
    }

    fn along(&self, edge: usize) -> impl Iterator<Item = usize> {
        let range = self.starts[edge] as usize..self.starts[edge + 1] as usize;
        self.half_edges[range].iter().map(|&half_edge| half_edge as usize)
    }

    /// Peels off triangles with a free edge until none is left, and says which went. That parts a block from a
    /// sheet of floor whose edges it shares.
    fn peel_open_sheets(&self) -> Vec<bool> {
        let mut is_peeled = vec![false; self.edge_of.len() / 3];
        let mut users: Vec<_> = self.starts.windows(2).map(|range| range[1] - range[0]).collect();
        let mut free: Vec<_> = (0..self.count()).filter(|&edge| users[edge] == 1).collect();
        while let Some(edge) = free.pop() {
            let mut triangles = self.along(edge).map(|half_edge| half_edge / 3);
            let Some(triangle) = triangles.find(|&triangle| !is_peeled[triangle]) else { continue };
            is_peeled[triangle] = true;
            for &edge in &self.edge_of[3 * triangle..][..3] {
                users[edge as usize] -= 1;
                if users[edge as usize] == 1 {
                    free.push(edge as usize);
                }
            }
        }
        is_peeled
    }

    /// Pairs the half-edges of each edge. Where more than two faces meet, a turn round the edge enters a solid at
    /// one face and leaves it at another, so they match as brackets do.
    fn twins(&self, mesh: &WeldedMesh, is_peeled: &[bool]) -> Vec<Option<u32>> {
        let mut twins = vec![None; self.edge_of.len()];
        let mut pair = |a: usize, b: usize| {
            twins[a] = Some(b as u32);
            twins[b] = Some(a as u32);
        };
        let mut fan = Vec::new();
        let mut entries = Vec::new();
        let mut exits = VecDeque::new();
        for edge in 0..self.count() {
            fan.extend(self.along(edge).filter(|half_edge| !is_peeled[half_edge / 3]));
            if fan.len() > 2 {
                mesh.sort_round_edge(&mut fan);
            }
            for half_edge in fan.drain(..) {
                if !mesh.is_forward(half_edge) {
                    entries.push(half_edge);
                } else if let Some(entry) = entries.pop() {
                    pair(entry, half_edge);
                } else {
                    exits.push_back(half_edge);
                }
            }
            // What is left belongs to solids in which the turn began, and then to faces that are wound wrongly.
            let mut next = |is_entry: bool| {
                if exits.is_empty() || (is_entry && !entries.is_empty()) {
                    entries.pop()
                } else {
                    exits.pop_front()
                }
            };
            while let (Some(a), Some(b)) = (next(true), next(false)) {
                pair(a, b);
            }
        }
        twins
    }
}
