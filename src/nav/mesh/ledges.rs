//! Where a body might drop or jump: from points along the floor's edge, straight out to the floors beyond.
//!
//! These are only candidates. A proof is dear, so each is proved when a search first wants it.

use glam::IVec2;

use super::layer::Layer;
use super::tiles::Tiles;
use super::tiling::{Lattice, is_along_side};
use crate::geometry::{Vec2, Vec3, bounds_of, edges_of};

/// In body widths, the distance between take-offs along an edge.
const SPACING: f64 = 2.0;
/// In body widths, the shortest edge that is sure of a take-off of its own.
const MIN_EDGE: f64 = 0.45;

/// In body widths, how far beyond the mesh's edge a body has to go before it falls.
const OVERHANG: f64 = 0.25;

/// The stretch of a line that lies over one layer, as distances along the line.
#[derive(Clone, Copy)]
struct Stretch<'a> {
    start: f64,
    end: f64,
    layer: &'a Layer,
}

/// The start and the end of each leap that starts in a tile, and rises by at most `max_rise`.
pub fn find_leaps(tiles: &Tiles, tile: IVec2, max_rise: f64) -> Vec<[Vec3; 2]> {
    let physics = &tiles.physics;
    let width = physics.class.size();
    let mut leaps = Vec::new();
    if physics.level.has_one_floor() {
        return leaps;
    }
    let [min, max] = tiles.tiling.bounds(tile);
    // A run-up may start in this tile though the edge is in the next.
    for other in tiles.tiling.around(tile) {
        for layer in tiles.layers(other) {
            for (point, outward) in takeoffs(layer, tiles.tiling.lattice(other), width) {
                if point.distance(point.clamp(min, max)) <= physics.class.run_up()
                    && let Some(z) = layer.height(physics, point)
                {
                    leaps.extend(LeapFinder { tiles, edge: point.extend(z), outward, max_rise }.leaps());
                }
            }
        }
    }
    leaps.retain(|[from, _]| tiles.tiling.tile_at(from.truncate()) == tile);
    leaps
}

/// Points along a layer's edges, each with the direction that leads off the floor.
fn takeoffs(layer: &Layer, lattice: Lattice, width: f64) -> Vec<(Vec2, Vec2)> {
    let mut takeoffs = Vec::new();
    for contour in layer.shapes.iter().flatten() {
        let mut skipped = 0.0;
        for edge in edges_of(contour).filter(|&edge| !is_along_side(layer.rect, edge)) {
            let [from, to] = edge.map(|corner| lattice.to_world(corner));
            let (direction, length) = (to - from).normalize_and_length();
            skipped += length;
            if length >= MIN_EDGE * width || skipped >= width {
                skipped = 0.0;
                let count = (length / (SPACING * width)).ceil();
                let points = (0..count as u32).map(|index| from.lerp(to, (f64::from(index) + 0.5) / count));
                takeoffs.extend(points.map(|point| (point, -direction.perp())));
            }
        }
    }
    takeoffs
}

struct LeapFinder<'a> {
    tiles: &'a Tiles,
    edge: Vec3,
    outward: Vec2,
    max_rise: f64,
}

impl<'a> LeapFinder<'a> {
    /// To the first floor beyond the edge that is not too far below it, and then to each that is higher.
    fn leaps(&self) -> Vec<[Vec3; 2]> {
        let class = &self.tiles.physics.class;
        let (overhang, run_up) = (OVERHANG * class.size(), class.run_up());
        let reach = self.clear_distance();
        if reach < overhang {
            return Vec::new();
        }
        let stretches = self.stretches(-2.0 * run_up, reach + 2.0 * run_up);
        let Some(from) = self.inset(&stretches, 0.0, self.edge.z, -run_up) else { return Vec::new() };

        let mut shores = Vec::new();
        for stretch in stretches.iter().filter(|stretch| stretch.end > overhang && stretch.start <= reach) {
            let distance = stretch.start.max(overhang);
            shores.extend(self.height(stretch, distance).map(|z| (distance, z)));
        }
        shores.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.total_cmp(&a.1)));
        let mut min_z = self.edge.z - class.max_drop - self.tiles.physics.hull.skin;
        let mut leaps = Vec::new();
        for (distance, z) in shores {
            if (min_z..=self.edge.z + self.max_rise).contains(&z) {
                min_z = z + self.tiles.height_tolerance();
                leaps.extend(self.inset(&stretches, distance, z, class.size()).map(|to| [from, to]));
            }
        }
        leaps
    }

    /// How far out the body can go, at the best of three heights, before it meets a wall or is out of range.
    fn clear_distance(&self) -> f64 {
        let physics = &self.tiles.physics;
        let class = &physics.class;
        let range = class.leap_range();
        let sweep = |from: Vec3, motion: Vec3| {
            physics
                .level
                .collision
                .geometry
                .sweep(&physics.hull, from, motion)
                .map_or(1.0, |hit| hit.fraction)
        };
        let headroom = self.max_rise * sweep(self.edge, Vec3::Z * self.max_rise);
        let mut farthest: f64 = 0.0;
        for lift in [headroom, class.step.min(headroom), 0.0] {
            if farthest < 1.0 {
                farthest = farthest.max(sweep(self.edge + Vec3::Z * lift, self.outward.extend(0.0) * range));
            }
        }
        farthest * range
    }

    /// The stretches of floor within a leap's height of the edge, that the line crosses between two distances.
    fn stretches(&self, near: f64, far: f64) -> Vec<Stretch<'a>> {
        let Tiles { physics, tiling, .. } = self.tiles;
        let heights = self.edge.z - physics.class.max_drop - physics.class.step..self.edge.z + self.max_rise;
        let mut stretches = Vec::new();
        let mut crossings = Vec::new();
        for tile in tiling.overlapping(bounds_of(&[self.point(near), self.point(far)])) {
            let lattice = tiling.lattice(tile);
            for layer in self.tiles.layers(tile) {
                if layer.height_range.start > heights.end || layer.height_range.end < heights.start {
                    continue;
                }
                crossings.clear();
                for edge in layer.shapes.iter().flatten().flat_map(|contour| edges_of(contour)) {
                    let [a, b] = edge.map(|corner| lattice.to_world(corner) - self.edge.truncate());
                    let [left_a, left_b] = [a, b].map(|end| self.outward.perp_dot(end));
                    if (left_a > 0.0) != (left_b > 0.0) {
                        crossings.push(self.outward.dot(a.lerp(b, left_a / (left_a - left_b))));
                    }
                }
                crossings.sort_by(f64::total_cmp);
                let all =
                    crossings.chunks_exact(2).map(|pair| Stretch { start: pair[0], end: pair[1], layer });
                stretches.extend(all.filter(|stretch| stretch.end > near && stretch.start < far));
            }
        }
        stretches
    }

    /// The spot that is `wanted` further along the line from a floor's edge, which is at `distance` and height
    /// `z`; or half way across a floor that is too narrow for that.
    fn inset(&self, stretches: &[Stretch], distance: f64, z: f64, wanted: f64) -> Option<Vec3> {
        let nudge = self.tiles.tiling.unit.copysign(wanted);
        let going_on = |at: f64, z: f64| {
            stretches.iter().find(|stretch| {
                (stretch.start..stretch.end).contains(&(at + nudge))
                    && self
                        .height(stretch, at)
                        .is_some_and(|own| (own - z).abs() <= self.tiles.height_tolerance())
            })
        };
        let far_end = |stretch: &Stretch| if wanted > 0.0 { stretch.end } else { stretch.start };
        let first = going_on(distance, z)?;
        // The floor may go on over a seam.
        let second = self.height(first, far_end(first)).and_then(|z| going_on(far_end(first), z));
        let room = (far_end(second.unwrap_or(first)) - distance).abs();
        let at = distance + wanted.abs().min(room / 2.0).copysign(wanted);
        let stretch = second.filter(|second| (second.start..second.end).contains(&at)).unwrap_or(first);
        Some(self.point(at).extend(self.height(stretch, at)?))
    }

    fn point(&self, distance: f64) -> Vec2 {
        self.edge.truncate() + self.outward * distance
    }

    fn height(&self, stretch: &Stretch, distance: f64) -> Option<f64> {
        stretch.layer.height(&self.tiles.physics, self.point(distance))
    }
}
