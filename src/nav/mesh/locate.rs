//! Finding positions on the mesh: the floor under a point, the nearest floor, and the nearest wall.

use std::collections::VecDeque;
use std::ops::Range;

use glam::IVec2;
use rustc_hash::FxHashSet;

use super::portals::PolygonId;
use super::tiles::Tiles;
use crate::geometry::{SortByNumber, Vec2, Vec3, bounds_overlap, contains, edges_of, nearest_on_edge};

/// In body widths, how far off the mesh a standing body may be: in a ledge's margin, or in a nook. A wall
/// is at least a width thick once it is grown, so this reaches through none.
const MAX_SNAP: f64 = 0.5;
/// In body widths, how far from the mesh a body may be that is in a doorway, on a deck or in a leap.
const ROUGH_RANGE: f64 = 6.0;

/// A point on the mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeshPoint {
    pub polygon: PolygonId,
    pub pos: Vec3,
}

impl Tiles {
    /// The highest floor straight under or over a point, of those within a range of heights.
    #[inline]
    pub fn floor_at(&self, point: Vec2, heights: Range<f64>) -> Option<MeshPoint> {
        let tile = self.tiling.tile_at(point);
        let polygons = self.polygons(tile);
        let mut highest: Option<MeshPoint> = None;
        for (number, layer) in self.layers(tile).iter().enumerate() {
            if layer.height_range.start > heights.end || layer.height_range.end < heights.start {
                continue;
            }
            if let Some(index) = polygons.find(number, point)
                && let Some(z) = layer.height(&self.physics, point)
                && (heights.start..=heights.end).contains(&z)
                && highest.is_none_or(|known| z > known.pos.z)
            {
                highest = Some(MeshPoint { polygon: PolygonId::new(tile, index), pos: point.extend(z) });
            }
        }
        highest
    }

    /// The floor under a position, or up to a step above it. A standing body's own floor comes first.
    #[inline]
    pub fn floor_under(&self, pos: Vec3) -> Option<MeshPoint> {
        self.locate(pos).or_else(|| self.floor_at(pos.truncate(), f64::NEG_INFINITY..pos.z))
    }

    /// Where on the mesh a standing body is.
    #[inline]
    pub fn locate(&self, feet: Vec3) -> Option<MeshPoint> {
        let rise = self.height_tolerance();
        self.floor_at(feet.truncate(), feet.z - rise..feet.z + rise).or_else(|| self.snap(feet))
    }

    /// Where on the mesh a body is, or is nearest to if it is in the air, in a doorway or in a nook.
    pub fn locate_roughly(&self, pos: Vec3) -> Option<MeshPoint> {
        let near = || {
            self.points_near(pos.truncate(), ROUGH_RANGE * self.physics.class.size())
                .min_by_key(|near| near.pos.distance_squared(pos).to_bits())
        };
        let is_near_under = |floor: &MeshPoint| pos.z - floor.pos.z <= self.physics.class.height;
        self.floor_under(pos).filter(is_near_under).or_else(near)
    }

    /// How far a standing body's feet may be from the mesh's height.
    #[inline]
    pub fn height_tolerance(&self) -> f64 {
        self.physics.class.step + 4.0 * self.physics.hull.skin
    }

    /// The nearest point of each polygon that comes within `range` of a point, seen from above.
    pub fn points_near(&self, point: Vec2, range: f64) -> impl Iterator<Item = MeshPoint> {
        let area = [point - range, point + range];
        let near = self.tiling.overlapping(area).flat_map(move |tile| self.ids_overlapping(tile, area));
        near.map(move |polygon| self.nearest_in(polygon, point))
            .filter(move |nearest| nearest.pos.truncate().distance(point) <= range)
    }

    /// The nearest point of the mesh that `is_wanted`. Only the nearest point of each polygon is offered.
    pub fn nearest_where(&self, pos: Vec3, is_wanted: impl Fn(MeshPoint) -> bool) -> Option<MeshPoint> {
        let [min, max] = [IVec2::ZERO, self.tiling.size].map(|tile| self.tiling.bounds(tile)[0]);
        let point = pos.truncate();
        let gap = point.distance(point.clamp(min, max));
        let mut tried = -1.0;
        let mut range = gap + self.tiling.side() / 8.0;
        while tried < f64::INFINITY {
            let has_all = range >= gap + min.distance(max);
            let limit = if has_all { f64::INFINITY } else { range };
            let near = self.points_near(point, range).map(|near| (near.pos.distance(pos), near));
            let mut ring: Vec<_> =
                near.filter(|&(distance, _)| distance > tried && distance <= limit).collect();
            ring.sort_by_number(|it| it.0);
            if let Some((_, found)) = ring.into_iter().find(|&(_, near)| is_wanted(near)) {
                return Some(found);
            }
            tried = limit;
            range = gap + 2.0 * (range - gap);
        }
        None
    }

    pub fn ids_overlapping(&self, tile: IVec2, area: [Vec2; 2]) -> impl Iterator<Item = PolygonId> {
        let overlapping =
            (0..).zip(&self.polygons(tile).polygons).filter(move |(_, it)| bounds_overlap(it.bounds, area));
        overlapping.map(move |(index, _)| PolygonId::new(tile, index))
    }

    /// The point of a polygon that is nearest to `point`. It is a lattice unit inside, clear of rounding.
    pub fn nearest_in(&self, polygon: PolygonId, point: Vec2) -> MeshPoint {
        let nearest = self.nearest_from_above(polygon, point);
        MeshPoint { polygon, pos: nearest.extend(self.height(polygon, nearest)) }
    }

    /// As [`Self::nearest_in`], without the cost of a height.
    pub fn nearest_from_above(&self, polygon: PolygonId, point: Vec2) -> Vec2 {
        let corners = self.corners(polygon);
        let mut nearest = point;
        if !contains(corners, point) {
            let on_edges = edges_of(corners).map(|edge| nearest_on_edge(edge, point));
            nearest = on_edges.min_by_key(|other| other.distance_squared(point).to_bits()).unwrap_or(point);
            nearest = nearest.move_towards(self.center(polygon), self.tiling.unit);
        }
        nearest
    }

    /// The nearest point of the floor's edge that is within `range`, of those that can be walked to within it.
    pub fn nearest_wall(&self, from: MeshPoint, mut range: f64) -> Option<Vec3> {
        let center = from.pos.truncate();
        let mut nearest = None;
        let mut seen = FxHashSet::from_iter([from.polygon]);
        let mut pending = VecDeque::from([from.polygon]);
        while let Some(polygon) = pending.pop_front() {
            for wall in self.walls(polygon) {
                let point = nearest_on_edge(wall, center);
                if point.distance(center) <= range {
                    range = point.distance(center);
                    nearest = Some(point.extend(self.height(polygon, point)));
                }
            }
            for portal in self.portals(polygon) {
                let is_in_range =
                    nearest_on_edge([portal.right, portal.left], center).distance(center) < range;
                if is_in_range && seen.insert(portal.to) {
                    pending.push_back(portal.to);
                }
            }
        }
        nearest
    }

    /// The parts of a polygon's edges that no portal opens.
    pub fn walls(&self, polygon: PolygonId) -> Vec<[Vec2; 2]> {
        let tolerance = 4.0 * self.tiling.unit;
        let mut walls = Vec::new();
        for edge @ [mut from, to] in edges_of(self.corners(polygon)) {
            let is_on_edge = |point: Vec2| nearest_on_edge(edge, point).distance(point) <= tolerance;
            let mut portals: Vec<_> = self
                .portals(polygon)
                .iter()
                .filter(|portal| is_on_edge(portal.left) && is_on_edge(portal.right))
                .collect();
            portals.sort_by_number(|portal| portal.right.distance_squared(from));
            for [opens, closes] in portals.iter().map(|portal| [portal.right, portal.left]).chain([[to, to]])
            {
                if from.distance(opens) > tolerance {
                    walls.push([from, opens]);
                }
                from = closes;
            }
        }
        walls
    }

    #[cold]
    fn snap(&self, feet: Vec3) -> Option<MeshPoint> {
        let range = MAX_SNAP * self.physics.class.size();
        let max_rise = self.height_tolerance().max(self.physics.max_height_change(range));
        let level =
            self.points_near(feet.truncate(), range).filter(|near| (near.pos.z - feet.z).abs() <= max_rise);
        level.min_by_key(|near| near.pos.distance_squared(feet).to_bits())
    }
}
