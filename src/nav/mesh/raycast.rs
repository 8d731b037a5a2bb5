//! A straight walk over the mesh, from polygon to polygon.

use super::locate::MeshPoint;
use super::portals::{PolygonId, Portal};
use super::tiles::Tiles;
use crate::geometry::{Vec2, edges_of};

/// In lattice units. A line that misses a portal by less goes through it.
const GRAZE: f64 = 1.0 / 64.0;
/// Rounding could send a line round and round a corner, so it gives up after this many polygons without getting on.
const MAX_STALLS: u32 = 64;
/// The most edges that one step slides along.
const MAX_SLIDES: usize = 4;

/// Where a straight walk ends.
pub struct RayEnd {
    pub polygon: PolygonId,
    pub point: Vec2,
    /// False if the floor's edge stopped the walk.
    pub has_arrived: bool,
    /// Along that edge, with the floor on its left.
    wall: Vec2,
}

impl Tiles {
    /// Walks from a point in a polygon until it is over `to`, or is stopped.
    #[inline]
    pub fn raycast(&self, polygon: PolygonId, from: Vec2, to: Vec2) -> RayEnd {
        self.raycast_with(polygon, from, to, |_, _| {})
    }

    /// As [`Self::raycast`], from any polygon that the line crosses. `visit` is given each portal on the way, and
    /// the fraction of the line at which it lies.
    #[inline]
    pub fn raycast_with(
        &self,
        mut polygon: PolygonId,
        from: Vec2,
        to: Vec2,
        mut visit: impl FnMut(&Portal, f64),
    ) -> RayEnd {
        let line = to - from;
        let graze = GRAZE * self.tiling.unit * line.abs().element_sum();
        let mut progress = 0.0;
        let mut stalls = 0;
        while stalls < MAX_STALLS {
            // Where the line passes through a corner two portals may do, so the better one is taken.
            let mut exit = None;
            let mut best_margin = -graze;
            for portal in self.portals(polygon) {
                let left = line.perp_dot(portal.left - from);
                let right = line.perp_dot(portal.right - from);
                let margin = if left < -right { left } else { -right };
                if margin >= best_margin && left - right > graze {
                    best_margin = margin;
                    exit = Some((portal, left - right));
                }
            }
            let Some((portal, width)) = exit else { break };
            let fraction = (portal.right - from).perp_dot(portal.left - portal.right) / width;
            if fraction >= 1.0 {
                return RayEnd { polygon, point: to, has_arrived: true, wall: Vec2::ZERO };
            }
            stalls = if fraction > progress { 0 } else { stalls + 1 };
            progress = fraction.max(progress);
            polygon = portal.to;
            visit(portal, progress);
        }
        let (mut fraction, mut wall) = (1.0, Vec2::ZERO);
        for [a, b] in edges_of(self.corners(polygon)) {
            let approach = line.perp_dot(b - a);
            let room = (a - from).perp_dot(b - a);
            if approach > graze && room < fraction * approach {
                (fraction, wall) = (room / approach, b - a);
            }
        }
        let has_arrived = (1.0 - fraction) * line.abs().element_sum() <= GRAZE * self.tiling.unit;
        RayEnd { polygon, point: from + line * fraction.max(progress), has_arrived, wall }
    }

    /// Whether a straight walk joins two points of the mesh.
    #[inline]
    pub fn is_straight_walk(&self, from: MeshPoint, to: MeshPoint) -> bool {
        if from.polygon == to.polygon {
            return true;
        }
        let end = self.raycast(from.polygon, from.pos.truncate(), to.pos.truncate());
        end.has_arrived
            && (end.polygon == to.polygon
                || (self.height(end.polygon, end.point) - to.pos.z).abs() <= self.height_tolerance())
    }

    /// Where a short step ends, that slides along the edges which it meets.
    pub fn slide(&self, from: MeshPoint, motion: Vec2) -> MeshPoint {
        let (mut polygon, mut point) = (from.polygon, from.pos.truncate());
        let mut target = point + motion;
        for _ in 0..MAX_SLIDES {
            let end = self.raycast(polygon, point, target);
            (polygon, point) = (end.polygon, end.point);
            let along = end.wall.normalize_or_zero();
            let rest = along * along.dot(target - point);
            if end.has_arrived || rest.dot(motion) <= 0.0 {
                break;
            }
            // A hair inside the edge, so that rounding does not stop the slide at once.
            target = point + rest + along.perp() * self.tiling.unit;
        }
        MeshPoint { polygon, pos: point.extend(self.height(polygon, point)) }
    }

    /// Where a straight walk towards `to` ends, and whether that is over `to`.
    #[inline]
    pub fn walk_towards(&self, from: MeshPoint, to: Vec2) -> (MeshPoint, bool) {
        let RayEnd { polygon, point, has_arrived, .. } = self.raycast(from.polygon, from.pos.truncate(), to);
        (MeshPoint { polygon, pos: point.extend(self.height(polygon, point)) }, has_arrived)
    }
}
