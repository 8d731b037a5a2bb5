//! Points spread over the floor, and its corners.

use std::hash::BuildHasher;

use glam::IVec2;
use rustc_hash::FxBuildHasher;

use crate::geometry::{CellGrid, SortByNumber, Vec2, Vec3, cells_in_rect, contains};
use crate::nav::mesh::{PolygonId, Tiles};

/// Body widths between samples of the floor. A large level has them further apart.
const SPACING: f64 = 1.4;
const MAX_SAMPLES: f64 = 100_000.0;
/// A corner counts if this many of sixteen points round it, a body's width away, can be walked to. Fewer can
/// from a kink in a wall.
const RING: u32 = 16;
const MIN_FREE: usize = 11;

/// About how far apart to sample a floor of these polygons.
pub fn spacing(tiles: &Tiles, polygons: impl Iterator<Item = PolygonId>) -> f64 {
    let area: f64 = polygons.map(|polygon| tiles.area(polygon)).sum();
    let class = &tiles.physics.class;
    ((SPACING * class.size()).max((area / MAX_SAMPLES).sqrt()) / class.cell()).ceil() * class.cell()
}

/// The samples that are in a polygon: of each square of side `spacing`, the center of one navcell. The seed picks which.
pub fn samples_in(tiles: &Tiles, polygon: PolygonId, spacing: f64, seed: u64) -> impl Iterator<Item = Vec3> {
    let cell = tiles.physics.class.cell();
    let origin = (tiles.physics.level.collision.bounds().min.truncate() / cell).floor() * cell;
    let squares = CellGrid { origin, cell_size: spacing, size: IVec2::ZERO };
    let cells_apart = (spacing / cell).round() as i32;
    let [low, high] = tiles.polygon(polygon).bounds.map(|corner| squares.cell_at(corner));
    let picked = cells_in_rect(low, high).map(move |square| {
        let mut random = fastrand::Rng::with_seed(FxBuildHasher.hash_one((square.to_array(), seed)));
        let offset = IVec2::new(random.i32(0..cells_apart), random.i32(0..cells_apart));
        squares.to_world(square.as_dvec2()) + (offset.as_dvec2() + 0.5) * cell
    });
    let inside = picked.filter(move |&point| contains(tiles.corners(polygon), point));
    inside.map(move |point| point.extend(tiles.height(polygon, point)))
}

/// Spots beside the corners that walks turn round, most open first.
pub fn corners(tiles: &Tiles, polygons: &[PolygonId]) -> Vec<Vec3> {
    let class = &tiles.physics.class;
    let radius = class.size().max(2.0 * class.cell());
    let directions: Vec<_> = (0..RING)
        .map(|turn| Vec2::from_angle(std::f64::consts::TAU * (f64::from(turn) + 0.5) / f64::from(RING)))
        .collect();
    let mut corners = Vec::new();
    for &polygon in polygons {
        for [corner, _] in tiles.walls(polygon) {
            let start = tiles.nearest_in(polygon, corner);
            let is_free = |direction: &&Vec2| tiles.walk_towards(start, corner + *direction * radius).1;
            let free: Vec<Vec2> = directions.iter().filter(is_free).copied().collect();
            if free.len() >= MIN_FREE {
                let away = free.iter().sum::<Vec2>().normalize_or_zero()
                    * class.cell()
                    * std::f64::consts::FRAC_1_SQRT_2;
                corners.push((free.len(), tiles.walk_towards(start, corner + away).0.pos));
            }
        }
    }
    corners.sort_by_number(|&(free, _)| -(free as f64));
    corners.into_iter().map(|(_, pos)| pos).collect()
}
